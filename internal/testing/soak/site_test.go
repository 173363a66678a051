package soak

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	postsRoute    = "/wp/v2/posts"
	pagesRoute    = "/wp/v2/pages"
	meRoute       = "/wp/v2/users/me"
	settingsRoute = "/wp/v2/settings"
	loginRoute    = "/jwt-auth/v1/token"

	postCount = 6
	perPage   = 2
	// pageCount is roughly how many pages there are, while the second writer deletes and adds them.
	pageCount = 13
	// tokenLife is counted in the user's requests, so that tokens expire and passwords are revoked as often on any machine.
	tokenLife = 200
	// versionHeader tells the version that an update made, even when the proxy replaces the reply.
	versionHeader = "X-Version"
	// visitor is the user of a request without valid credentials.
	visitor = ""
)

var (
	loggedIn        = newEvent("login")
	tokenExpired    = newEvent("request refused for an expired token")
	passwordRevoked = newEvent("revoked password served as a visitor")
	postEdited      = newEvent("post changed by the second writer")
	pageDeleted     = newEvent("page deleted by the second writer")
)

// post is what the site says of a post or a page, and whom and what it is answering.
type post struct {
	ID    int64 `json:"id"`
	Title struct {
		Raw string `json:"raw"`
	} `json:"title"`
	Status  string `json:"status"`
	Version int64  `json:"version"`
	Reader  string `json:"reader"`
	Asked   string `json:"asked"`  // the search text of a read, or the slug of a create
	Picked  bool   `json:"picked"` // from a list, by its id
}

// site is as much of WordPress as the checks need. Its memory does not grow, and its
// versions only rise, so that an abandoned update which lands late cannot look like a stale read.
type site struct {
	*http.ServeMux
	writes *ledger

	mu       sync.Mutex
	dice     *rand.Rand // the second writer's, who acts between two requests
	posts    [postCount + 1]post
	pages    []int64        // ascending
	requests map[string]int // by user
}

func newSite(writes *ledger, dice *rand.Rand) *site {
	s := &site{ServeMux: http.NewServeMux(), writes: writes, dice: dice, requests: map[string]int{}}
	for id := range int64(pageCount) {
		s.pages = append(s.pages, id+1)
	}
	s.HandleFunc("POST /wp-json"+loginRoute, s.login)
	s.handle("GET", postsRoute, s.listPosts)
	s.handle("GET", pagesRoute, s.listPages)
	s.handle("GET", postsRoute+"/{id}", s.get)
	s.handle("POST", postsRoute, usersOnly("rest_cannot_create", s.create))
	s.handle("PUT", postsRoute+"/{id}", usersOnly("rest_cannot_edit", s.update))
	s.handle("DELETE", postsRoute+"/{id}", usersOnly("rest_cannot_delete", s.update))
	something := func(w http.ResponseWriter, _ *http.Request, _ string) { answer(w, http.StatusOK, post{ID: 1}) }
	s.handle("GET", meRoute, usersOnly("rest_not_logged_in", something))
	s.handle("GET", settingsRoute, usersOnly("rest_forbidden", something))
	return s
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, status int, code string) {
	answer(w, status, map[string]any{"code": code, "message": code, "data": map[string]int{"status": status}})
}

// issue returns a new token or password.
func (s *site) issue(user string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return fmt.Sprintf("%s-%d", user, s.requests[user])
}

func (s *site) login(w http.ResponseWriter, r *http.Request) {
	var account struct{ Username string }
	if json.NewDecoder(r.Body).Decode(&account) != nil {
		refuse(w, http.StatusBadRequest, "rest_invalid_json")
		return
	}
	loggedIn.note()
	answer(w, http.StatusOK, map[string]string{"token": s.issue(account.Username)})
}

// An endpoint runs under the site's lock.
type endpoint func(w http.ResponseWriter, r *http.Request, user string)

func (s *site) handle(method, route string, next endpoint) {
	s.HandleFunc(method+" /wp-json"+route, func(w http.ResponseWriter, r *http.Request) {
		_, secret, isPassword := r.BasicAuth()
		if !isPassword {
			secret = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		}
		user, serial, _ := strings.Cut(secret, "-")
		issued, _ := strconv.Atoi(serial)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests[user]++
		switch {
		case user == visitor:
			next(w, r, visitor)
		case s.requests[user] <= issued+tokenLife:
			w.Header().Set("Cache-Control", "no-cache, must-revalidate, max-age=0, no-store, private")
			w.Header().Set("Expires", "Wed, 11 Jan 1984 05:00:00 GMT")
			next(w, r, user)
		case isPassword:
			passwordRevoked.note()
			next(w, r, visitor)
		default:
			tokenExpired.note()
			s.writes.record(r, func(entry *write) { entry.expired++ })
			refuse(w, http.StatusForbidden, "jwt_auth_invalid_token")
		}
	})
}

func usersOnly(code string, next endpoint) endpoint {
	return func(w http.ResponseWriter, r *http.Request, user string) {
		if user == visitor {
			refuse(w, http.StatusUnauthorized, code)
		} else {
			next(w, r, user)
		}
	}
}

func (s *site) read(id int64, r *http.Request, user string) post {
	p := s.posts[id]
	p.ID, p.Status, p.Reader, p.Asked = id, "publish", user, r.FormValue("search")
	return p
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

func (s *site) get(w http.ResponseWriter, r *http.Request, user string) {
	answer(w, http.StatusOK, s.read(number(r.PathValue("id")), r, user))
}

func (s *site) listPosts(w http.ResponseWriter, r *http.Request, user string) {
	var all []post
	include := r.FormValue("include")
	for id := int64(1); id <= postCount; id++ {
		if p := s.read(id, r, user); include == "" || slices.Contains(strings.Split(include, ","), strconv.FormatInt(id, 10)) {
			p.Picked = include != ""
			all = append(all, p)
		}
	}
	answerPage(w, r, all)
}

// listPages hides every other page from a visitor.
func (s *site) listPages(w http.ResponseWriter, r *http.Request, user string) {
	var all []post
	for _, id := range s.pages {
		if user != visitor || id%2 == 0 {
			all = append(all, post{ID: id, Reader: user})
		}
	}
	answerPage(w, r, all)
	if s.dice.IntN(4) > 0 {
		return
	}
	// The second writer deletes pages, which moves the rest up, and adds others.
	for range 1 + s.dice.IntN(3) {
		pageDeleted.note()
		at := s.dice.IntN(len(s.pages) - 1)
		s.pages = slices.Delete(s.pages, at, at+1)
	}
	for wanted := pageCount - s.dice.IntN(3); len(s.pages) < wanted; {
		s.pages = append(s.pages, s.pages[len(s.pages)-1]+1)
	}
}

func (s *site) currentPages() []int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.pages)
}

func answerPage(w http.ResponseWriter, r *http.Request, all []post) {
	size := int(number(r.FormValue("per_page")))
	start := int(max(number(r.FormValue("page"))-1, 0)) * size
	if start >= len(all) {
		refuse(w, http.StatusBadRequest, "rest_post_invalid_page_number")
		return
	}
	w.Header().Set("X-WP-Total", strconv.Itoa(len(all)))
	w.Header().Set("X-WP-TotalPages", strconv.Itoa((len(all)+size-1)/size))
	answer(w, http.StatusOK, all[start:min(start+size, len(all))])
}

// update also trashes. The second writer restores each trashed post at once, and retitles half of the updated ones.
func (s *site) update(w http.ResponseWriter, r *http.Request, user string) {
	var in struct{ Title string }
	trashes, id := r.Method == http.MethodDelete, number(r.PathValue("id"))
	if !trashes && json.NewDecoder(r.Body).Decode(&in) != nil {
		refuse(w, http.StatusBadRequest, "rest_invalid_json")
		return
	}
	stored := &s.posts[id]
	stored.Version++
	stored.Title.Raw = in.Title
	result := s.read(id, r, user)
	if trashes {
		result.Status = "trash"
	}
	w.Header().Set(versionHeader, strconv.FormatInt(stored.Version, 10))
	answer(w, http.StatusOK, result)

	overtaken := trashes || s.dice.IntN(2) == 0
	if overtaken {
		postEdited.note()
		stored.Title.Raw = "by the second writer"
	}
	s.writes.record(r, func(entry *write) {
		entry.stored++
		entry.undid, entry.overtaken = entry.overtaken, entry.overtaken || overtaken
	})
}

func (s *site) create(w http.ResponseWriter, r *http.Request, user string) {
	var in struct{ Slug string }
	if json.NewDecoder(r.Body).Decode(&in) != nil {
		refuse(w, http.StatusBadRequest, "rest_invalid_json")
		return
	}
	s.writes.record(r, func(entry *write) { entry.stored++ })
	answer(w, http.StatusCreated, post{ID: postCount + 1, Reader: user, Asked: in.Slug})
}
