package auth

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// CheckStale recognises the replies by which WordPress and the REST JWT plugins turn down a token or nonce:
//
//   - status 401, also when it is stated in a body sent with status 200
//   - the plugins' own codes, such as jwt_auth_invalid_token, and rest_cookie_invalid_nonce
//   - status 400 for a parameter that needs a login, such as status=draft
//   - a batch with items that got one of these; it is replayed only if none of its items ran
//
// Any other 403 is a lack of rights, which a new login would not change.
func CheckStale(_ *rest.Request, resp *rest.Response) rest.GrantVerdict {
	if resp.StatusCode == http.StatusMultiStatus {
		return checkBatch(resp)
	}
	if showsStale(resp) {
		return rest.GrantStale
	}
	return rest.GrantAccepted
}

func showsStale(resp *rest.Response) bool { return errors.Is(resp.Err(), rest.ErrUnauthorized) }

func checkBatch(resp *rest.Response) rest.GrantVerdict {
	var batch struct {
		Failed    string `json:"failed"`
		Responses []struct {
			Status int             `json:"status"`
			Body   json.RawMessage `json:"body"`
		} `json:"responses"`
	}
	if !bytes.Contains(resp.Body, []byte("401")) || !peek(resp, &batch) {
		return rest.GrantAccepted
	}
	var stale, mayHaveRun bool
	for _, item := range batch.Responses {
		switch {
		case item.Status >= http.StatusBadRequest && showsStale(&rest.Response{StatusCode: item.Status, Body: item.Body}):
			stale = true
		case item.Status != http.StatusNotFound && batch.Failed != "validation":
			mayHaveRun = true
		}
	}
	return verdict(stale, mayHaveRun)
}

func verdict(stale, mayHaveRun bool) rest.GrantVerdict {
	switch {
	case !stale:
		return rest.GrantAccepted
	case mayHaveRun:
		return rest.GrantStaleNoReplay
	}
	return rest.GrantStale
}

// peek decodes a reply of any status without adding to its warnings, which are the caller's.
func peek(resp *rest.Response, v any) bool {
	reading := pipeline.Classify(resp, reply.Whole)
	if reading.Kind != reply.Data {
		return false
	}
	_, err := phpjson.Unmarshal(reading.Payload.JSON, v)
	return err == nil
}
