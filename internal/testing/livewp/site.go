// Package livewp gives tests the real WordPress sites that scripts/livewp/site starts.
//
// A test that asks for a site is skipped when LIVEWP_SET is not set, and fails
// when it is set but the site is missing or does not answer. Live tests share
// the sites: name them TestLive..., do not call t.Parallel, and remove what
// they create.
package livewp

import (
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

const dialTimeout = 10 * time.Second

// Kind names a way of hosting WordPress. Each has its own port, database and
// wp-content, and begins with the main site's accounts and content.
type Kind string

// The variants of the main site.
const (
	// PlainPermalinks has its API at /?rest_route=/; /wp-json/ leads to the home page.
	PlainPermalinks Kind = "plain-permalinks"
	// IndexPermalinks has its API at /index.php/wp-json/; /wp-json/ is the web server's 404.
	IndexPermalinks Kind = "index-permalinks"
	// Subdirectory lives under /blog; anything outside is the web server's 404.
	Subdirectory Kind = "subdirectory"
	// RenamedPrefix has its API at /api/.
	RenamedPrefix Kind = "renamed-prefix"
	// Warnings prints a PHP warning before and after every reply.
	Warnings Kind = "warnings"
	// Multisite is the root of a subdirectory network; see [Site.Members].
	Multisite Kind = "multisite"
)

// Account is a WordPress user.
type Account struct {
	ID          int64
	Login       string
	Password    string // for wp-login.php and JWT plugins
	AppPassword string
}

// Site is a running WordPress in the Asia/Kolkata time zone with a block theme.
// Besides WordPress's own samples it has 30 published posts, seed-1 to seed-30.
type Site struct {
	URL     string // the home address, without a trailing slash
	Version string // such as "6.8.3"

	Admin  Account
	Editor Account
	Reader Account // a subscriber

	// Members are a network's other sites, /alpha and /beta. They have the
	// same accounts in the same roles, and only WordPress's sample content.
	Members []*Site

	set    string // the set's folder
	dir    string // the site's folder in it
	path   string // where WordPress is installed, below the web root
	member string // a network member's path
}

// Main returns the ordinary site: pretty permalinks, at the root of its host.
func Main(t testing.TB) *Site {
	t.Helper()
	return Variant(t, "main")
}

// Variant returns the site of the given kind.
func Variant(t testing.TB, kind Kind) *Site {
	t.Helper()
	set := setDir(t)
	dir := filepath.Join(set, "sites", string(kind))
	var described struct {
		Site
		Members []string
	}
	if err := json.Unmarshal(readSetFile(t, filepath.Join(dir, "site.json")), &described); err != nil {
		t.Fatalf("livewp: reading the description of site %s: %v", kind, err)
	}
	root := described.Site
	home := root.home(t)
	root.set, root.dir, root.path = set, dir, home.Path
	mustListen(t, "site "+string(kind), home.Host)
	t.Cleanup(http.DefaultClient.CloseIdleConnections) // nginx keeps them open, which a check for leaks would report

	site := root
	for _, path := range described.Members {
		member := root
		member.URL += path
		member.member = path
		site.Members = append(site.Members, &member)
	}
	return &site
}

// AtLeast reports whether the site runs the given version, such as "6.9", or a
// later one. A pre-release counts as its release.
func (s *Site) AtLeast(version string) bool {
	return slices.Compare(versionNumbers(s.Version), versionNumbers(version)) >= 0
}

func versionNumbers(version string) []int {
	release, _, _ := strings.Cut(version, "-")
	numbers := make([]int, 3)
	for i, part := range strings.SplitN(release, ".", len(numbers)) {
		n, err := strconv.Atoi(part)
		if err != nil {
			panic("livewp: not a WordPress version: " + strconv.Quote(version))
		}
		numbers[i] = n
	}
	return numbers
}

func (s *Site) home(t testing.TB) *url.URL {
	t.Helper()
	home, err := url.Parse(s.URL)
	if err != nil {
		t.Fatalf("livewp: %v", err)
	}
	return home
}

func setDir(t testing.TB) string {
	t.Helper()
	set := os.Getenv("LIVEWP_SET")
	if set == "" {
		t.Skip("needs real WordPress sites: run scripts/test-live")
	}
	return set
}

func readSetFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatalf("livewp: LIVEWP_SET names a stopped or incomplete set: %v", err)
	}
	return data
}

func mustListen(t testing.TB, what, addr string) {
	t.Helper()
	conn, err := net.DialTimeout("tcp", addr, dialTimeout)
	if err != nil {
		t.Fatalf("livewp: %s is unreachable: %v", what, err)
	}
	conn.Close()
}
