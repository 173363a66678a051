package wptest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/wordpress/wordpress/wptest/internal/markup"
	"github.com/wordpress/wordpress/wptest/internal/php"
	"github.com/wordpress/wordpress/wptest/internal/schema"
)

const (
	usersRoute  = "/wp/v2/users"
	maxUsername = 60
)

// User is an account, with its credentials.
type User struct {
	// ID is set by the site.
	ID       int64
	Username string
	// Name is the display name, Username by default.
	Name string
	// Email is Username at example.test by default.
	Email string
	// Role is "subscriber" (the default), "contributor", "author", "editor" or "administrator".
	Role string
	// Password is the login password. It gets a token, but is no good for Basic authentication.
	// AppPassword is an application password, which is good for both. Both are made up by default.
	Password, AppPassword string
	Meta                  map[string]any
}

type user struct {
	User
	slug, firstName, lastName, nickname, url, description, locale string
	registered                                                    time.Time
}

// AddUser stores an account and returns it with its defaults filled in.
func (s *Server) AddUser(u User) User {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !validUsername.MatchString(u.Username) {
		s.misuse("%q is not a valid username", u.Username)
	}
	u.Email = cmp.Or(u.Email, markup.Slug(u.Username)+"@example.test")
	u.Password = cmp.Or(u.Password, u.Username+"-password")
	u.AppPassword = cmp.Or(u.AppPassword, fmt.Sprintf("test test test test test %04d", s.last.user+1))
	stored := &user{User: u}
	stored.ID, stored.Meta = 0, s.plainMap(u.Meta)
	if failure := s.storeUser(stored); failure != nil {
		s.misuse("user %q: %s", u.Username, failure.message())
	}
	return s.copyUser(stored)
}

// Users returns the stored accounts, ordered by ID.
func (s *Server) Users() []User {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return copies(rowsWhere(s.users, everyRow), s.copyUser)
}

func (s *Server) copyUser(stored *user) User {
	u := stored.User
	u.Meta = s.plainMap(u.Meta)
	return u
}

// userByLogin finds an account by its username or email address.
func (s *Server) userByLogin(login string) *user {
	for _, u := range s.users {
		if strings.EqualFold(u.Username, login) || strings.EqualFold(u.Email, login) {
			return u
		}
	}
	return nil
}

// storeUser saves u, which is new if it has no ID, unless it clashes with another account.
func (s *Server) storeUser(u *user) *reply {
	u.Role = cmp.Or(u.Role, "subscriber")
	switch other := s.userByLogin(u.Email); {
	case roleCapabilities[u.Role] == nil:
		return fail(http.StatusBadRequest, "rest_user_invalid_role", "There is no role "+u.Role+".")
	case len(u.Username) > maxUsername:
		return failWith(http.StatusInternalServerError, "user_login_too_long", "This username is too long.", nil)
	case u.ID == 0 && s.userByLogin(u.Username) != nil:
		return failWith(http.StatusInternalServerError, "existing_user_login", "This username is taken.", nil)
	case u.ID == 0 && other != nil:
		return failWith(http.StatusInternalServerError, "existing_user_email", "This email address is taken.", nil)
	case other != nil && other.ID != u.ID:
		return fail(http.StatusBadRequest, "rest_user_invalid_email", "This email address is taken.")
	}
	taken := func(slug string) bool {
		return len(rowsWhere(s.users, func(o *user) bool { return o.slug == slug && o.ID != u.ID })) > 0
	}
	if u.slug = markup.Slug(cmp.Or(u.slug, u.Username)); u.ID != 0 && taken(u.slug) {
		return fail(http.StatusBadRequest, "rest_user_invalid_slug", "This slug is taken.")
	}
	if u.ID == 0 {
		s.last.user++
		u.ID, u.registered = s.last.user, s.now()
		u.Name = cmp.Or(u.Name, strings.TrimSpace(u.firstName+" "+u.lastName))
	}
	u.Name, u.nickname = cmp.Or(u.Name, u.Username), cmp.Or(u.nickname, u.Username)
	for _, name := range []*string{&u.Name, &u.nickname, &u.firstName, &u.lastName} {
		*name = markup.Name(*name)
	}
	u.slug, u.url, u.description = numberedSlug(u.slug, taken), markup.URL(u.url), markup.FilterInline(u.description)
	s.users[u.ID] = u
	return nil
}

var (
	validUsername = regexp.MustCompile(`^[\w.@-]+(?: [\w.@-]+)*$`)
	userResource  = newUserResource()
	userChecks    = map[string]check{
		"username": func(_ *call, _ schema.Schema, _ string, value any) (any, *schema.Violation) {
			if name, _ := value.(string); !validUsername.MatchString(name) {
				return nil, &schema.Violation{Code: "rest_user_invalid_username", Message: "The username has characters that are not allowed.", Status: http.StatusBadRequest}
			}
			return value, nil
		},
		"password": func(_ *call, _ schema.Schema, _ string, value any) (any, *schema.Violation) {
			if password, _ := value.(string); password == "" || strings.Contains(password, `\`) {
				return nil, &schema.Violation{Code: "rest_user_invalid_password", Message: "A password cannot be empty or hold a backslash.", Status: http.StatusBadRequest}
			}
			return value, nil
		},
		"reassign": func(_ *call, arg schema.Schema, name string, value any) (any, *schema.Violation) {
			if value == false || value == "false" || value == "" {
				return int64(0), nil
			}
			return arg.Check(name, value)
		},
	}
)

func newUserResource() *resource[*user] {
	r := &resource[*user]{name: "user", links: func(c *call, u *user) php.Object {
		return php.Obj("self", c.links(itemRoute(usersRoute, u.ID)), "collection", c.links(usersRoute))
	}}
	r.add("id", everywhere, schema.Integer, func(_ *call, u *user) any { return u.ID })
	r.add("username", inEdit|writable, schema.String, func(_ *call, u *user) any { return u.Username })
	r.add("name", everywhere|writable, schema.String, func(_ *call, u *user) any { return u.Name })
	r.add("first_name", inEdit|writable, schema.String, func(_ *call, u *user) any { return u.firstName })
	r.add("last_name", inEdit|writable, schema.String, func(_ *call, u *user) any { return u.lastName })
	r.add("email", inEdit|writable, schema.Email, func(_ *call, u *user) any { return u.Email })
	r.add("url", everywhere|writable, schema.String, func(_ *call, u *user) any { return u.url })
	r.add("description", everywhere|writable, schema.String, func(_ *call, u *user) any { return u.description })
	r.add("link", everywhere, schema.String, func(c *call, u *user) any { return c.permalink("author/"+u.slug, "author="+itoa(u.ID)) })
	r.add("locale", inEdit|writable, schema.Enum("", "en_US"), func(_ *call, u *user) any { return cmp.Or(u.locale, "en_US") })
	r.add("nickname", inEdit|writable, schema.String, func(_ *call, u *user) any { return u.nickname })
	r.add("slug", everywhere|writable, schema.String, func(_ *call, u *user) any { return u.slug })
	r.add("roles", inEdit|writable, schema.Strings, func(_ *call, u *user) any { return []string{u.Role} })
	r.add("password", writable, schema.String, nil)
	r.add("registered_date", inEdit, schema.DateTime, func(_ *call, u *user) any { return wallClock(u.registered.UTC()) + "+00:00" })
	r.add("capabilities", inEdit, schema.Object, func(_ *call, u *user) any {
		var held php.Object
		for _, capability := range roleCapabilities[u.Role] {
			held = held.With(capability, true)
		}
		return held.With(u.Role, true)
	})
	r.add("extra_capabilities", inEdit, schema.Object, func(_ *call, u *user) any { return php.Obj(u.Role, true) })
	r.add("avatar_urls", everywhere, schema.Object, func(c *call, u *user) any { return c.avatars(u.Email) })
	r.add("meta", notEmbed|writable, schema.Object, func(c *call, u *user) any { return c.showMeta("user", u.Meta) })
	return r
}

// avatars point at the site rather than Gravatar, so that code which fetches them stays on this machine.
func (s *Server) avatars(email string) php.Object {
	var urls php.Object
	hash := sha256.Sum256([]byte(strings.ToLower(email)))
	for _, size := range []string{"24", "48", "96"} {
		urls = urls.With(size, fmt.Sprintf("%s/avatar/%x?s=%s&d=mm&r=g", s.URL, hash, size))
	}
	return urls
}

func (s *Server) routeUsers() {
	r := userResource
	filters := listArgs(args{
		"offset": schema.Integer, "order": orderArg("asc"), "slug": schema.Strings, "roles": schema.Strings,
		"capabilities": schema.Strings, "who": schema.Enum("authors"), "has_published_posts": schema.Boolean.Or("array"),
		"search_columns": schema.List(schema.Enum("email", "name", "id", "username", "slug")),
		"orderby":        schema.Enum("id", "include", "name", "registered_date", "slug", "include_slugs", "email", "url").Default("name"),
	})
	s.addRoute(route{namespace: "wp/v2", pattern: usersRoute, item: r, batch: true, endpoints: []*endpoint{
		{methods: reading, args: filters, permit: (*call).mayListUsers, handle: (*call).listUsers},
		{methods: creating, args: r.writeArgs("username", "email", "password"), checks: userChecks, handle: (*call).createUser,
			permit: func(c *call) *reply { return c.require(c.can("create_users"), "rest_cannot_create_user") }},
	}})
	item := []*endpoint{
		{methods: reading, args: args{"context": contextArg}, permit: (*call).mayGetUser,
			handle: func(c *call) *reply { return success(r.render(c, c.targetUser())) }},
		{methods: updating, args: r.writeArgs(), checks: userChecks, permit: (*call).mayUpdateUser, handle: (*call).updateUser},
		{methods: deleting, args: args{"force": forceArg, "reassign": schema.Integer.Required()}, checks: userChecks, handle: (*call).deleteUser,
			permit: func(c *call) *reply { return c.guardUser(c.can("delete_users"), "rest_user_cannot_delete") }},
	}
	s.addRoute(route{namespace: "wp/v2", pattern: usersRoute + idPattern, item: r, batch: true, endpoints: item})
	s.addRoute(route{namespace: "wp/v2", pattern: usersRoute + "/me", item: r, endpoints: item})
}

func (c *call) aboutMe() bool { return c.route == usersRoute+"/me" }

func (c *call) targetUser() *user {
	if c.aboutMe() && c.user != nil {
		return c.users[c.user.ID]
	}
	return c.users[c.num("id")]
}

// guardUser answers 404 for a user who is not there, and otherwise refuses with code unless allowed.
func (c *call) guardUser(allowed bool, code string) *reply {
	if c.aboutMe() && c.user == nil && (c.method == http.MethodGet || c.method == http.MethodHead) {
		return fail(http.StatusUnauthorized, "rest_not_logged_in", "Nobody is logged in.")
	}
	if c.targetUser() == nil {
		return fail(http.StatusNotFound, "rest_user_invalid_id", "There is no such user.")
	}
	return c.require(allowed, code)
}

func (c *call) mayGetUser() *reply {
	u := c.targetUser()
	if u == nil || c.is(u.ID) || c.can("list_users") {
		return c.guardUser(true, "")
	}
	known := c.publishedBy[u.ID] > 0 ||
		len(rowsWhere(c.posts, func(p *post) bool { return p.Author == u.ID && p.Status == "private" && c.canRead(p) })) > 0
	return cmp.Or(c.require(!c.editing(), "rest_forbidden_context"), c.require(known, "rest_user_cannot_view"))
}

func (c *call) mayUpdateUser() *reply {
	u := c.targetUser()
	return cmp.Or(
		c.guardUser(c.list("roles") == nil || c.can("promote_users"), "rest_cannot_edit_roles"),
		c.guardUser(u != nil && c.is(u.ID) || c.can("edit_users"), "rest_cannot_edit"))
}

func (c *call) mayListUsers() *reply {
	trusted, orderby := c.can("list_users"), c.str("orderby")
	return cmp.Or(
		c.require(trusted || c.list("roles") == nil && c.list("capabilities") == nil, "rest_user_cannot_view"),
		c.require(trusted || !c.editing(), "rest_forbidden_context"),
		c.require(trusted || orderby != "email" && orderby != "registered_date", "rest_forbidden_orderby"),
		c.require(!c.has("who") || c.can("edit_posts"), "rest_forbidden_who"))
}

func userID(u *user) int64    { return u.ID }
func userSlug(u *user) string { return u.slug }

func (c *call) listUsers() *reply {
	var f filter[*user]
	f.included(c, userID)
	f.slugged(c, userSlug)
	f.searched(strings.Trim(c.str("search"), "*"), func(u *user) []string {
		texts := map[string]string{"username": u.Username, "slug": u.slug, "name": u.Name}
		if c.can("list_users") {
			texts["email"], texts["url"] = u.Email, u.url
		}
		if c.str("search") == itoa(u.ID) {
			texts["id"] = itoa(u.ID)
		}
		return c.searchedColumns(texts)
	})
	if roles := c.list("roles"); roles != nil {
		f.add(func(u *user) bool { return slices.Contains(roles, u.Role) })
	}
	if capabilities := c.list("capabilities"); capabilities != nil {
		f.add(func(u *user) bool { return slices.ContainsFunc(capabilities, u.can) })
	}
	if c.has("who") {
		f.add(func(u *user) bool { return u.can("edit_posts") })
	}
	if c.flag("has_published_posts") || !c.has("who") && !c.can("list_users") {
		f.add(func(u *user) bool { return c.publishedBy[u.ID] > 0 })
	}
	if types := elements[string](c.params["has_published_posts"]); types != nil {
		f.add(func(u *user) bool {
			return len(rowsWhere(c.posts, func(p *post) bool { return p.Author == u.ID && p.Status == "publish" && slices.Contains(types, p.Type) })) > 0
		})
	}
	users := rowsWhere(c.users, f.matches)
	sortRows(c, users, map[string]func(a, b *user) int{
		"id":              by(userID),
		"include":         byPosition(c.ids("include"), userID),
		"include_slugs":   byPosition(c.slugs(markup.Slug), userSlug),
		"name":            by(func(u *user) string { return fold(u.Name) }),
		"registered_date": by(func(u *user) int64 { return u.registered.Unix() }),
		"slug":            by(userSlug),
		"email":           by(func(u *user) string { return fold(u.Email) }),
		"url":             by(func(u *user) string { return u.url }),
	}[c.str("orderby")])
	return c.paged(userResource.renderAll(c, pageOf(c, users)), len(users))
}

func (c *call) createUser() *reply {
	if c.num("id") != 0 {
		return fail(http.StatusBadRequest, "rest_user_exists", "A new user cannot have an id.")
	}
	u := &user{User: User{Username: c.str("username")}}
	answer := c.saveUser(u)
	return c.created(answer, itemRoute(usersRoute, u.ID))
}

func (c *call) updateUser() *reply {
	u := *c.targetUser()
	if c.has("username") && c.str("username") != u.Username {
		return fail(http.StatusBadRequest, "rest_user_invalid_argument", "A username cannot be changed.")
	}
	if roles := c.list("roles"); c.is(u.ID) && roles != nil && roles[0] != "administrator" {
		return c.require(false, "rest_user_invalid_role")
	}
	return c.saveUser(&u)
}

func (c *call) saveUser(u *user) *reply {
	for name, field := range map[string]*string{
		"name": &u.Name, "first_name": &u.firstName, "last_name": &u.lastName, "email": &u.Email, "url": &u.url,
		"description": &u.description, "locale": &u.locale, "nickname": &u.nickname, "slug": &u.slug, "password": &u.Password,
	} {
		assign(c, name, field)
	}
	if roles := c.list("roles"); c.has("roles") && len(roles) != 1 {
		return c.notModelled("users with no role or with several")
	} else if len(roles) == 1 {
		u.Role = roles[0]
	}
	if failure := c.storeUser(u); failure != nil {
		return failure
	}
	return cmp.Or(c.writeMeta("user", &u.Meta), userResource.saved(c, u))
}

func (c *call) deleteUser() *reply {
	u, heir := c.targetUser(), c.num("reassign")
	if !c.flag("force") {
		return trashNotSupported()
	}
	if heir != 0 && (heir == u.ID || c.users[heir] == nil) {
		return fail(http.StatusBadRequest, "rest_user_invalid_reassign", "The posts cannot go to that user.")
	}
	owned := func(p *post) bool { return p.Author == u.ID }
	if heir != 0 {
		c.rewritePosts(owned, func(p *post) { p.Author = heir })
	}
	for _, p := range rowsWhere(c.posts, owned) {
		if p = c.posts[p.ID]; (p.Type == "post" || p.Type == "page") && p.Status != "trash" {
			c.trash(p)
		} else {
			c.removePost(p)
		}
	}
	delete(c.users, u.ID)
	return userResource.deleted(c, u, "edit")
}
