package comments_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wordpress/wordpress/comments"
	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/rest"
)

func TestUpdateKeepsWhereACommentCameFrom(t *testing.T) {
	const stored = `{"author_ip":"203.0.113.9","author_user_agent":"Browser"}`
	for name, tc := range map[string]struct {
		status int // of the read
		body   string
		in     comments.Input
		want   []any // the bodies written
	}{
		"both":            {http.StatusOK, stored, comments.Input{}, []any{comments.Input{AuthorIP: "203.0.113.9", AuthorUserAgent: "Browser"}}},
		"one is given":    {http.StatusOK, stored, comments.Input{AuthorIP: "::1"}, []any{comments.Input{AuthorIP: "::1", AuthorUserAgent: "Browser"}}},
		"both are given":  {http.StatusBadGateway, "", comments.Input{AuthorIP: "::1", AuthorUserAgent: "Mine"}, []any{comments.Input{AuthorIP: "::1", AuthorUserAgent: "Mine"}}},
		"not an address":  {http.StatusOK, `{"author_ip":"unknown, 10.0.0.1"}`, comments.Input{}, []any{comments.Input{}}},
		"not a moderator": {http.StatusForbidden, `{"code":"rest_forbidden_context","message":"No.","data":{"status":403}}`, comments.Input{}, []any{comments.Input{}}},
		"the read fails":  {http.StatusBadGateway, "", comments.Input{}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var written []any
			service := comments.New(rest.DoerFunc(func(_ context.Context, req *rest.Request) (*rest.Response, error) {
				if req.IsWrite() {
					written = append(written, req.Body)
					return &rest.Response{StatusCode: http.StatusOK, Body: []byte(`{"id":7}`)}, nil
				}
				if !req.NoCache || req.Query.Encode() != "_fields=author_ip%2Cauthor_user_agent&context=edit" {
					t.Errorf("read with %v, NoCache %v", req.Query, req.NoCache)
				}
				return &rest.Response{StatusCode: tc.status, Body: []byte(tc.body)}, nil
			}))
			if _, err := service.Update(t.Context(), 7, tc.in, rest.Fields("id"), rest.Embed()); (err != nil) != (tc.want == nil) {
				t.Errorf("got the error %v", err)
			}
			if diff := cmp.Diff(tc.want, written); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestStatusAndNestedFieldsAreRespelled(t *testing.T) {
	var asked string
	service := comments.New(rest.DoerFunc(func(_ context.Context, req *rest.Request) (*rest.Response, error) {
		asked = req.Query.Encode()
		return expect.Strictly(&rest.Response{StatusCode: http.StatusOK, Body: []byte(`[{"id":11,"date_gmt":"-0001-11-30T00:00:00","meta":[]}]`)}), nil
	}))
	page, err := service.List(t.Context(), comments.Query{Status: comments.StatusApproved}, rest.Fields("id", "content.rendered", "content.raw"))
	if err != nil || len(page.Items) != 1 || !page.Items[0].DateGMT.IsZero() {
		t.Errorf("got %v, %v; want one comment without a date", page, err)
	}
	if want := "_fields=id%2Ccontent&status=approve"; asked != want {
		t.Errorf("asked for %s, want %s", asked, want)
	}
}

func TestMissingRelationsAndFieldsAreNotFound(t *testing.T) {
	comment := comments.Comment{
		Embedded: json.RawMessage(`{"author":[{"code":"rest_user_cannot_view","message":"No.","data":{"status":401}}]}`),
		Extra:    map[string]json.RawMessage{"rating": json.RawMessage(`"4"`)},
	}
	var rating int
	if err := comment.Field("rating", &rating); err != nil || rating != 4 {
		t.Errorf("rating = %d, %v; want 4", rating, err)
	}
	_, hidden := comment.EmbeddedAuthor()
	_, absent := comment.EmbeddedParent()
	for _, err := range []error{hidden, absent, comment.Field("votes", &rating)} {
		if !errors.Is(err, rest.ErrNotFound) {
			t.Errorf("error = %v, want ErrNotFound", err)
		}
	}
}
