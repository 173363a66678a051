package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/internal/testing/fakesite"
)

func TestTheFolderFollowsTheShop(t *testing.T) {
	folder, status := t.TempDir(), ""
	site := fakesite.New(func(r fakesite.Request) fakesite.Reply {
		if r.URL.Path != "/wp-json/wc/v3/orders" {
			return fakesite.Reply{}
		}
		return fakesite.Reply{
			Header: map[string]string{"X-WP-Total": "1"},
			Body:   fmt.Sprintf(`[{"id":7,"status":%q,"total":"1.23500000","currency":"KWD","date_modified_gmt":"2020-01-01T00:00:00"}]`, status),
		}
	})
	var out strings.Builder
	for _, status = range []string{"pending", "pending", "completed"} {
		expect.NoError(t, run(t.Context(), site.Bootstrap().WithAuth(auth.ConsumerKey("ck_1", "cs_1")), folder, &out))
	}
	expect.Equal(t, "output", out.String(), "added 7 pending 1.235 KWD\nchanged 7 completed 1.235 KWD\n")
	if data := expect.Must(os.ReadFile(filepath.Join(folder, "7.json")))(t); !strings.Contains(string(data), `"total": "1.235"`) {
		t.Errorf("7.json holds %s", data)
	}
}
