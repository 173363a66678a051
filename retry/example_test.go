package retry_test

import (
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/wordpress/wordpress/retry"
)

func ExampleNewTransport() {
	var tries atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if tries.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer site.Close()

	policy := &retry.Policy{MaxAttempts: 4, BaseDelay: time.Millisecond}
	client := &http.Client{Transport: retry.NewTransport(nil, policy)}
	resp, err := client.Get(site.URL)
	if err != nil {
		fmt.Println(err)
		return
	}
	defer resp.Body.Close()
	fmt.Println(resp.Status, "after", tries.Load(), "tries")
	// Output: 200 OK after 3 tries
}

func ExampleConfig() {
	var config retry.Config
	if err := json.Unmarshal([]byte(`{"enabled": true, "attempts": 5, "delay": "250ms"}`), &config); err != nil {
		log.Fatal(err)
	}
	policy, err := config.Policy()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(policy.MaxAttempts, policy.BaseDelay, policy.MaxDelay)
	// Output: 5 250ms 20s
}
