package main

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress"
	"github.com/wordpress/wordpress/auth"
	"github.com/wordpress/wordpress/wptest"
)

func asAdmin(site *wptest.Server) *wordpress.Bootstrapper {
	return wordpress.Bootstrap(site.URL).WithHTTPClient(site.HTTPClient()).WithAuth(auth.AppPassword(site.Admin.Username, site.Admin.AppPassword))
}

func TestEachRowBecomesOnePost(t *testing.T) {
	const file = "\ufeffsku-1,Mug,\"White, tall\"\r\nSKU 2,Teapot,Round\r\n"
	synctest.Test(t, func(t *testing.T) {
		site := wptest.NewServer(t, wptest.InProcess())
		site.Inject(wptest.Fault{Method: "POST", DropReply: true})
		for _, want := range []string{
			"1/2 sku-1: created\n2/2 SKU 2: created\n  its slug is sku-2\n2 created, 0 there already\n",
			"1/2 sku-1: existing\n2/2 SKU 2: existing\n  its slug is sku-2\n0 created, 2 there already\n",
		} {
			var out strings.Builder
			if err := run(t.Context(), asAdmin(site), strings.NewReader(file), &out); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, out.String()); diff != "" {
				t.Errorf("output (-want +got):\n%s", diff)
			}
		}
		var got []string
		for _, post := range site.Posts("post") {
			got = append(got, post.Status+" "+post.Title+": "+post.Content)
		}
		if diff := cmp.Diff([]string{"draft Mug: White, tall", "draft Teapot: Round"}, got); diff != "" {
			t.Errorf("posts (-want +got):\n%s", diff)
		}
	})
}

func TestAFileWithAShortRowImportsNothing(t *testing.T) {
	site := wptest.NewServer(t, wptest.InProcess())
	err := run(t.Context(), asAdmin(site), strings.NewReader("sku-1,Mug,White\nsku-2,Teapot\n"), io.Discard)
	if err == nil || !strings.Contains(err.Error(), "line 2") || len(site.Requests()) > 0 {
		t.Errorf("%d requests, error %v", len(site.Requests()), err)
	}
}
