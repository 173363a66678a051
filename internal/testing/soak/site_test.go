package soak

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

const (
	postsRoute = "/wp/v2/posts"
	loginRoute = "/jwt-auth/v1/token"

	postCount = 6
	perPage   = 2
	// tokenLife is counted in the user's requests, so that tokens expire as often on any machine.
	tokenLife = 200
	// versionHeader tells the version that an update made, even when the proxy replaces the reply.
	versionHeader = "X-Version"
)

var (
	loggedIn     = newEvent("login")
	tokenExpired = newEvent("request refused for an expired token")
)

// post is what the site says of a post, and whom and what it is answering.
type post struct {
	ID      int64  `json:"id"`
	Version int64  `json:"version"`
	Reader  string `json:"reader"`
	Asked   string `json:"asked"` // the search text of a read, or the slug of a create
}

// site is as much of WordPress as the checks need. Its memory does not grow, and its
// versions only rise, so that an abandoned update which lands late cannot look like a stale read.
type site struct {
	creates *ledger

	mu       sync.Mutex
	versions [postCount + 1]int64
	requests map[string]int // by user
}

func newSite(creates *ledger) http.Handler {
	s := &site{creates: creates, requests: map[string]int{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /wp-json"+loginRoute, s.login)
	mux.HandleFunc("GET /wp-json"+postsRoute, s.authenticated(s.list))
	mux.HandleFunc("POST /wp-json"+postsRoute, s.authenticated(s.create))
	mux.HandleFunc("GET /wp-json"+postsRoute+"/{id}", s.authenticated(s.item))
	mux.HandleFunc("PUT /wp-json"+postsRoute+"/{id}", s.authenticated(s.item))
	return mux
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, status int, code string) {
	answer(w, status, map[string]any{"code": code, "message": code, "data": map[string]int{"status": status}})
}

func (s *site) login(w http.ResponseWriter, r *http.Request) {
	var account struct{ Username string }
	if json.NewDecoder(r.Body).Decode(&account) != nil {
		refuse(w, http.StatusBadRequest, "rest_invalid_json")
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	loggedIn.note()
	answer(w, http.StatusOK, map[string]string{"token": fmt.Sprintf("%s-%d", account.Username, s.requests[account.Username])})
}

// authenticated runs next under the site's lock.
func (s *site) authenticated(next func(w http.ResponseWriter, r *http.Request, user string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		user, serial, _ := strings.Cut(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), "-")
		issued, _ := strconv.Atoi(serial)
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.requests[user]++; s.requests[user] > issued+tokenLife {
			tokenExpired.note()
			refuse(w, http.StatusForbidden, "jwt_auth_invalid_token")
			return
		}
		next(w, r, user)
	}
}

func (s *site) read(id int, r *http.Request, user string) post {
	return post{ID: int64(id), Version: s.versions[id], Reader: user, Asked: r.FormValue("search")}
}

func (s *site) item(w http.ResponseWriter, r *http.Request, user string) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	if r.Method == http.MethodPut {
		s.versions[id]++
		w.Header().Set(versionHeader, strconv.FormatInt(s.versions[id], 10))
	}
	answer(w, http.StatusOK, s.read(id, r, user))
}

func (s *site) list(w http.ResponseWriter, r *http.Request, user string) {
	number, _ := strconv.Atoi(r.FormValue("page"))
	page := []post{}
	for id := max(number-1, 0)*perPage + 1; id <= postCount && len(page) < perPage; id++ {
		page = append(page, s.read(id, r, user))
	}
	w.Header().Set("X-WP-Total", strconv.Itoa(postCount))
	w.Header().Set("X-WP-TotalPages", strconv.Itoa(postCount/perPage))
	answer(w, http.StatusOK, page)
}

func (s *site) create(w http.ResponseWriter, r *http.Request, user string) {
	var in struct{ Slug string }
	if json.NewDecoder(r.Body).Decode(&in) != nil {
		refuse(w, http.StatusBadRequest, "rest_invalid_json")
		return
	}
	s.creates.update(in.Slug, func(c *create) { c.stored++ })
	answer(w, http.StatusCreated, post{ID: postCount + 1, Reader: user, Asked: in.Slug})
}
