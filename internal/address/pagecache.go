package address

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/wordpress/wordpress/internal/phpform"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/rest"
)

// mustPassCaches reports a request that a page cache must neither answer nor keep for others. Such caches
// go by the URL alone and ignore Cache-Control in both directions, and some take all but a POST for a GET.
func mustPassCaches(call pipeline.Call) bool {
	req := call.Request
	return req.Method != http.MethodPost && !req.Query.Has(pipeline.MethodParam) &&
		(call.HasCredentials() || call.MaybeSigned && req.Output == nil || req.NoCache || req.IsWrite())
}

// unique returns an address that no cache has seen and no visitor can guess, unless it has the parameter already.
func unique(address string) string {
	_, query, hasQuery := strings.Cut(address, "?")
	if strings.HasPrefix(query, phpform.UniqueParam+"=") || strings.Contains(query, "&"+phpform.UniqueParam+"=") {
		return address
	}
	separator := "?"
	if hasQuery {
		separator = "&"
	}
	var random [12]byte
	var text [2 * len(random)]byte
	_, _ = rand.Read(random[:]) // it never fails
	hex.Encode(text[:], random[:])
	return address + separator + phpform.UniqueParam + "=" + string(text[:])
}

var uniquePart = regexp.MustCompile(`[?&]` + phpform.UniqueParam + `=[0-9a-f]{24}$|([?&])` + phpform.UniqueParam + `=[0-9a-f]{24}&`)

// withoutUnique undoes [unique], wherever the site has since put the parameter.
func withoutUnique(address string) string { return uniquePart.ReplaceAllString(address, "$1") }

// checkFresh refuses a reply that is older than its unique address, as from a cache that ignores queries.
func checkFresh(resp *rest.Response, sent time.Time) error {
	const slack = 10 * time.Second // caches add the difference between their clock and the site's
	stated := resp.Header.Get("Age")
	if stated == "" {
		return nil
	}
	if age, _ := strconv.ParseInt(stated, 10, 32); time.Duration(age)*time.Second > time.Since(sent)+slack {
		return fmt.Errorf("%w: a page cache that ignores the query string answered with a copy %d s old; exclude the API from it", rest.ErrNotWordPress, age)
	}
	return nil
}
