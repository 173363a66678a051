package coverage_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/coverage"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/posts"
	"github.com/wordpress/wordpress/rest"
	"github.com/wordpress/wordpress/users"
)

func init() {
	const passwords = "/wp/v2/users/{user_id}/application-passwords"
	bind("users",
		coverage.Binding{
			Routes: []string{"/wp/v2/users", "/wp/v2/users/{id}", "/wp/v2/users/me"},
			Model:  users.User{}, Query: users.Query{}, Input: users.Input{}, Params: []string{"reassign"},
		},
		coverage.Binding{
			Routes: []string{passwords, passwords + "/{uuid}", passwords + "/introspect"},
			Model:  users.AppPassword{}, Input: users.AppPasswordInput{},
		},
	)
	exercise("users", "accounts", usersAccounts)
	exercise("users", "filters", usersFilters)
	exercise("users", "disposal", usersDisposal)
	exercise("users", "me", usersMe)
	exercise("users", "app-passwords", usersAppPasswords)
}

// usersAdd creates a user who is removed when the test ends, unless the test has done that.
func usersAdd(t *testing.T, client *wordpress.WordpressClient, login string, role users.Role) *users.User {
	t.Helper()
	user := expect.Must(client.Users.Create(t.Context(), users.Input{
		Username: &login, Email: new(login + "@example.test"), Password: new("a long pass phrase"), Roles: []users.Role{role},
	}))(t)
	t.Cleanup(func() { usersGone(t, client.Users.Delete(context.Background(), user.ID, users.DeleteContent())) })
	return user
}

// usersGone accepts the outcome of a cleanup that may find nothing left to delete.
func usersGone(t *testing.T, err error) {
	t.Helper()
	if err != nil && !errors.Is(err, rest.ErrNotFound) {
		t.Error(err)
	}
}

func usersLogin(t *testing.T, client *wordpress.WordpressClient, user *users.User) rest.Option {
	t.Helper()
	created := expect.Must(client.Users.AppPasswords(user.ID).Create(t.Context(), users.AppPasswordInput{Name: new("login")}))(t)
	return rest.As(auth.AppPassword(user.Username, created.Password.Reveal()))
}

func usersAccounts(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx := t.Context()
	user := usersAdd(t, client, "ada", users.RoleAuthor)
	expect.Equal(t, "roles", user.Roles, []users.Role{users.RoleAuthor})
	expect.Equal(t, "may upload, may manage", []bool{user.Capabilities["upload_files"], user.Capabilities["manage_options"]}, []bool{true, false})
	expect.Equal(t, "registered just now", time.Since(user.RegisteredDate.Time).Abs() < time.Minute, true)

	expect.Must(client.Users.Update(ctx, user.ID, users.Input{
		Name: new("Ada L."), FirstName: new("Ada"), LastName: new("Lovelace"), Nickname: new("countess"), Slug: new("lovelace"),
		URL: new("https://example.test/ada"), Description: new(`Notes A\G`), Locale: new("en_US"), Email: new("al@example.test"),
		Roles: []users.Role{users.RoleEditor}, Password: new("another pass phrase"),
	}))(t)
	expect.Must(client.Users.Update(ctx, user.ID, users.Input{LastName: new("")}))(t)
	got := expect.Must(client.Users.Get(ctx, user.ID, rest.Edit()))(t)
	expect.Equal(t, "fields", []string{got.Name, got.FirstName, got.LastName, got.Nickname, got.URL, got.Description, got.Locale, got.Email, string(got.Roles[0])},
		[]string{"Ada L.", "Ada", "", "countess", "https://example.test/ada", `Notes A\G`, "en_US", "al@example.test", "editor"})
	expect.Equal(t, "password", wp.PHP(t, `echo is_wp_error(wp_authenticate('ada', 'another pass phrase')) ? 'refused' : 'accepted';`), "accepted")
	expect.Equal(t, "by slug", expect.Must(client.Users.BySlug(ctx, "lovelace"))(t).ID, user.ID)
	expect.Equal(t, "a nested field", expect.Must(client.Users.Get(ctx, user.ID, rest.Fields("avatar_urls.96")))(t).AvatarURLs["96"], got.AvatarURLs["96"])
	expect.Equal(t, "roles when cleared", len(expect.Must(client.Users.Update(ctx, user.ID, users.Input{Roles: []users.Role{}}))(t).Roles), 0)
}

func usersFilters(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx := t.Context()
	writer := usersAdd(t, client, "pagewriter", users.RoleEditor)
	page := expect.Must(client.Pages.Create(ctx, posts.Input{Title: new("Mine"), Status: posts.StatusPublish, Author: writer.ID}))(t)
	t.Cleanup(func() { expect.NoError(t, client.Pages.Delete(context.Background(), page.ID)) })

	among := []int64{wp.Reader.ID, writer.ID}
	for name, tc := range map[string]struct {
		q    users.Query
		want []int64
	}{
		"roles":          {users.Query{Roles: []users.Role{users.RoleSubscriber}}, among[:1]},
		"capabilities":   {users.Query{Capabilities: []string{"edit_pages"}}, among[1:]},
		"who":            {users.Query{Who: users.WhoAuthors}, among[1:]},
		"published":      {users.Query{HasPublishedPosts: true}, among[1:]},
		"published page": {users.Query{PublishedIn: []string{"page"}}, among[1:]},
		"published post": {users.Query{HasPublishedPosts: true, PublishedIn: []string{"post"}}, nil},
		"search":         {users.Query{Search: "pagewr", SearchColumns: []users.SearchColumn{users.SearchUsername}}, among[1:]},
		"order":          {users.Query{OrderBy: users.OrderByID, Order: rest.OrderDesc}, []int64{writer.ID, wp.Reader.ID}},
	} {
		tc.q.Include = among
		if tc.q.SearchColumns != nil && !wp.AtLeast("6.8") {
			if _, err := client.Users.List(ctx, tc.q); !errors.Is(err, rest.ErrFilterIgnored) {
				t.Errorf("search columns before 6.8: error %v", err)
			}
			tc.q.SearchColumns = nil
		}
		var ids []int64
		for _, user := range expect.Must(client.Users.List(ctx, tc.q))(t).Items {
			ids = append(ids, user.ID)
		}
		expect.Equal(t, name, ids, tc.want)
	}
	var scanned []int64
	for user, err := range client.Users.Scan(ctx, users.Query{Include: among}) {
		scanned = append(scanned, expect.Must(user, err)(t).ID)
	}
	expect.Equal(t, "scan", scanned, among)
	expect.Equal(t, "many", expect.Must(client.Users.GetMany(ctx, []int64{writer.ID, 999999, wp.Admin.ID}))(t)[1].ID, wp.Admin.ID)
}

func usersDisposal(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx := t.Context()
	postAfter := func(login string, content users.Disposal) *posts.Post {
		user := usersAdd(t, client, login, users.RoleAuthor)
		post := expect.Must(client.Posts.Create(ctx, posts.Input{Title: &login, Author: user.ID}))(t)
		t.Cleanup(func() { expect.NoError(t, client.Posts.Delete(context.Background(), post.ID)) })
		expect.NoError(t, client.Users.Delete(ctx, user.ID, content))
		_, err := client.Users.Get(ctx, user.ID)
		expect.Equal(t, "the user is gone", errors.Is(err, rest.ErrNotFound), true)
		return expect.Must(client.Posts.Get(ctx, post.ID))(t)
	}
	kept := postAfter("leaver", users.ReassignTo(wp.Editor.ID))
	expect.Equal(t, "heir", kept.Author, wp.Editor.ID)
	expect.Equal(t, "status when reassigned", kept.Status, posts.StatusDraft)
	expect.Equal(t, "status when deleted", postAfter("spammer", users.DeleteContent()).Status, posts.StatusTrash)
}

func usersMe(t *testing.T, client *wordpress.WordpressClient, wp *livewp.Site) {
	ctx := t.Context()
	expect.Equal(t, "me", expect.Must(client.Users.Me(ctx))(t).ID, wp.Admin.ID)
	_, err := client.Users.Me(ctx, rest.Anonymous())
	expect.Equal(t, "a visitor is nobody", errors.Is(err, rest.ErrUnauthorized), true)

	user := usersAdd(t, client, "deputy", users.RoleAdministrator)
	deputy := usersLogin(t, client, user)
	renamed := expect.Must(client.Users.UpdateMe(ctx, users.Input{Name: new("The Deputy")}, deputy))(t)
	expect.Equal(t, "updated", []any{renamed.ID, renamed.Name}, []any{user.ID, "The Deputy"})
	expect.NoError(t, client.Users.DeleteMe(ctx, users.ReassignTo(wp.Admin.ID), deputy))
	_, err = client.Users.Get(ctx, user.ID)
	expect.Equal(t, "the user is gone", errors.Is(err, rest.ErrNotFound), true)
}

func usersAppPasswords(t *testing.T, client *wordpress.WordpressClient, _ *livewp.Site) {
	const appID = "6ba7b810-9dad-11d1-80b4-00c04fd430c8"
	ctx, user := t.Context(), usersAdd(t, client, "robot", users.RoleAuthor)
	passwords, own := client.Users.AppPasswords(user.ID), client.Users.MyAppPasswords()
	created := expect.Must(passwords.Create(ctx, users.AppPasswordInput{Name: new("Deploy"), AppID: appID}, rest.Fields("name")))(t)
	expect.Equal(t, "groups in the password", len(strings.Fields(created.Password.Reveal())), 6)

	stored := expect.Must(passwords.Get(ctx, created.UUID))(t)
	expect.Equal(t, "stored", []any{stored.Name, stored.AppID, stored.Password, stored.LastUsed.IsZero()}, []any{"Deploy", appID, users.Secret{}, true})
	expect.Equal(t, "created just now", time.Since(stored.Created.Time).Abs() < time.Minute, true)

	robot := rest.As(auth.AppPassword("robot", created.Password.Reveal()))
	inUse := expect.Must(own.Introspect(ctx, robot))(t)
	expect.Equal(t, "in use", []any{inUse.UUID, inUse.LastIP}, []any{created.UUID, "127.0.0.1"})
	expect.Equal(t, "renamed", expect.Must(own.Update(ctx, created.UUID, users.AppPasswordInput{Name: new("CI")}, robot))(t).Name, "CI")

	for _, name := range []string{"second", "third"} {
		expect.Must(own.Create(ctx, users.AppPasswordInput{Name: new(name)}, robot))(t)
	}
	expect.Equal(t, "listed", len(expect.Must(passwords.List(ctx))(t)), 3)
	expect.NoError(t, passwords.Delete(ctx, created.UUID))
	_, err := client.Users.Me(ctx, robot)
	expect.Equal(t, "revoked", errors.Is(err, rest.ErrUnauthorized), true)
	expect.Equal(t, "revoked at once", expect.Must(passwords.DeleteAll(ctx, rest.Fields("id")))(t), 2)
	expect.Equal(t, "left", len(expect.Must(passwords.List(ctx))(t)), 0)
}
