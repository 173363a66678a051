package main

import (
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/livewp"
	"github.com/wordpress/wordpress/wptest"
)

func TestOneBadSiteDoesNotStopTheOthers(t *testing.T) {
	full, empty := wptest.NewServer(t), wptest.NewServer(t)
	full.AddPost(wptest.Post{Title: "Hello"})
	var out strings.Builder
	err := run(t.Context(), &out, "", []string{"not a site", full.URL, empty.URL})
	if want := full.URL + ": \"Hello\"\n" + empty.URL + ": no posts\n"; out.String() != want {
		t.Errorf("printed %q, want %q", out.String(), want)
	}
	if err == nil || !strings.HasPrefix(err.Error(), "not a site: ") {
		t.Errorf("error %v", err)
	}
}

func TestLiveSecondRunOverANetworkComesFromRedis(t *testing.T) {
	network, redisURL := livewp.Variant(t, livewp.Multisite), "redis://"+livewp.StartRedis(t).Addr
	sites := []string{network.URL, network.Members[0].URL, network.Members[1].URL}
	for _, want := range []int{0, len(sites)} {
		var out strings.Builder
		if err := run(t.Context(), &out, redisURL, sites); err != nil || strings.Count(out.String(), "(cached)") != want {
			t.Errorf("error %v; want %d cached in:\n%s", err, want, out.String())
		}
	}
}
