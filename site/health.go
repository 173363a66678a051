package site

import (
	"context"
	"encoding/json"

	"github.com/wordpress/wordpress/rest"
)

const healthRoute = "/wp-site-health/v1"

// HealthTest names a Site Health test that has a route. The rest run only in the admin screens.
type HealthTest string

// The tests of WordPress core.
const (
	HealthBackgroundUpdates HealthTest = "background-updates"   // whether WordPress can update itself
	HealthDotOrg            HealthTest = "dotorg-communication" // whether it reaches WordPress.org
	HealthHTTPS             HealthTest = "https-status"
	HealthLoopback          HealthTest = "loopback-requests" // whether it reaches itself, as cron must
	HealthPageCache         HealthTest = "page-cache"
	// HealthAuthorizationHeader is good only for the dummy header that the admin screens send.
	// It finds fault with an application password even though the header arrived.
	HealthAuthorizationHeader HealthTest = "authorization-header"
)

// HealthStatus is the verdict of a test.
type HealthStatus string

// The verdicts.
const (
	HealthGood        HealthStatus = "good"
	HealthRecommended HealthStatus = "recommended" // could be improved
	HealthCritical    HealthStatus = "critical"
)

// HealthResult is the outcome of a test, in the user's language.
type HealthResult struct {
	// Test is WordPress's own name for the test, such as "loopback_requests".
	Test   string       `json:"test"`
	Status HealthStatus `json:"status"`
	// Label is the finding in one line.
	Label string      `json:"label"`
	Badge HealthBadge `json:"badge"`
	// Description explains the finding and Actions links to remedies, both in HTML.
	Description string `json:"description"`
	Actions     string `json:"actions"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// HealthBadge is the topic of a test, such as "Security".
type HealthBadge struct {
	Label string `json:"label"`
	Color string `json:"color"`
}

// DirectorySizes says how much space the parts of a site take.
type DirectorySizes struct {
	// WordPress leaves out the folders that are listed on their own.
	WordPress DiskUsage `json:"wordpress_size"`
	Themes    DiskUsage `json:"themes_size"`
	Plugins   DiskUsage `json:"plugins_size"`
	Uploads   DiskUsage `json:"uploads_size"`
	Fonts     DiskUsage `json:"fonts_size,omitzero"`
	Database  DiskUsage `json:"database_size"`
	Total     DiskUsage `json:"total_size"`

	Extra map[string]json.RawMessage `json:"_extra,omitzero"`
}

// DiskUsage is the size of one part of a site.
type DiskUsage struct {
	// Bytes is 0 when the size is unknown.
	Bytes int64 `json:"raw"`
	// Size is the size, or why it is unknown, for people to read. Debug is the same in English.
	Size  string `json:"size"`
	Debug string `json:"debug"`
}

// HealthService runs Site Health checks, which takes an administrator. Its calls skip the client's cache.
type HealthService struct{ client rest.Doer }

// NewHealth returns the service for /wp-site-health/v1.
func NewHealth(client rest.Doer) *HealthService { return &HealthService{client: client} }

// Run runs one test. A bad verdict is a result, not an error.
func (s *HealthService) Run(ctx context.Context, test HealthTest, opts ...rest.Option) (*HealthResult, error) {
	route, err := rest.Path(healthRoute+"/tests", string(test))
	if err != nil {
		return nil, err
	}
	return rest.Send[HealthResult](ctx, s.client, rest.Request{Route: route, NoCache: true}, opts...)
}

// DirectorySizes measures the site, which is slow on a large one. Sites in a network refuse it,
// and it fails with the code "not_available" if a folder cannot be measured.
func (s *HealthService) DirectorySizes(ctx context.Context, opts ...rest.Option) (*DirectorySizes, error) {
	return rest.Send[DirectorySizes](ctx, s.client, rest.Request{Route: healthRoute + "/directory-sizes", NoCache: true}, opts...)
}
