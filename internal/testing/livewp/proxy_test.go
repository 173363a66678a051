package livewp_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/wordpress/wordpress/internal/testing/livewp"
)

func TestLiveProxyFaults(t *testing.T) {
	site := livewp.Main(t)
	const form = "name=proxied"
	for name, c := range map[string]struct {
		fault   livewp.Fault
		status  int // 0 for no reply
		created bool
	}{
		"none":            {livewp.Fault{}, 201, true},
		"delay":           {livewp.Fault{Delay: 500 * time.Millisecond}, 201, true},
		"dropped request": {livewp.Fault{DropRequest: true}, 0, false},
		"dropped reply":   {livewp.Fault{DropReply: true}, 0, true},
		"status":          {livewp.Fault{Status: 503}, 503, false},
		"gateway timeout": {livewp.Fault{DropReply: true, Status: 504}, 504, true},
	} {
		t.Run(name, func(t *testing.T) {
			proxy := livewp.Proxy(t, site, func(*http.Request) livewp.Fault { return c.fault })
			began := time.Now()
			r, err := send(t, site.Admin, http.MethodPost, proxy.URL+"/wp-json/wp/v2/tags", strings.NewReader(form),
				"Content-Type", "application/x-www-form-urlencoded")
			if took := time.Since(began); r.status != c.status || took < c.fault.Delay {
				t.Errorf("status %d (%v) after %v, want %d", r.status, err, took, c.status)
			}
			deleted := site.PHP(t, `if ($tag = get_term_by('name', 'proxied', 'post_tag')) echo wp_delete_term($tag->term_id, 'post_tag');`)
			if created := deleted == "1"; created != c.created {
				t.Errorf("created = %t", created)
			}

			want := livewp.Traffic{Requests: 1}
			if c.created {
				want.RequestBytes = int64(len(form))
			}
			if c.status == http.StatusCreated {
				want.ResponseBytes = int64(len(r.body))
			}
			if got := proxy.Traffic(); got != want {
				t.Errorf("traffic = %+v, want %+v", got, want)
			}
		})
	}
}
