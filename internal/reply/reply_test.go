package reply_test

import (
	"errors"
	"io"
	"net/http"
	"testing"

	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/testing/expect"
)

func TestClassify(t *testing.T) {
	const page = "<!DOCTYPE html><html><body>A page</body></html>"
	refusal := func(code, message, data string) string {
		return `{"code":"` + code + `","message":"` + message + `","data":` + data + `}`
	}
	for name, test := range map[string]struct {
		status int
		body   string
		kind   reply.Kind
		effect reply.Effect
	}{
		"item":                   {201, `{"id":7,"code":"A1"}`, reply.Data, reply.Claimed},
		"item after a warning":   {200, "<b>Warning</b>: x on line 3<br />\n{\"id\":7}", reply.Data, reply.Claimed},
		"nothing":                {200, "", reply.Empty, reply.Claimed},
		"page":                   {200, page, reply.HTML, reply.Claimed},
		"cut short":              {200, `{"id":7,"title":{`, reply.Broken, reply.Claimed},
		"text":                   {200, "hello there", reply.Other, reply.Claimed},
		"refusal":                {400, refusal("rest_invalid_param", "Invalid parameter(s): meta.", `{"status":400}`), reply.Refusal, reply.TurnedAway},
		"refusal sent as 200":    {200, refusal("rest_forbidden", "No.", `{"status":403}`), reply.Refusal, reply.TurnedAway},
		"refusal sent as 500":    {500, refusal("existing_user_login", "Taken.", "null"), reply.Refusal, reply.TurnedAway},
		"no right to the item":   {403, refusal("rest_cannot_delete", "No.", `{"status":403}`), reply.Refusal, reply.TurnedAway},
		"maintenance":            {503, refusal("wp_die", "Soon.", `{"status":503}`), reply.Refusal, reply.TurnedAway},
		"firewall":               {403, page, reply.HTML, reply.TurnedAway},
		"method not implemented": {501, page, reply.HTML, reply.TurnedAway},
		"meta not stored":        {500, refusal("rest_meta_database_error", "No.", `{"key":"a","status":500}`), reply.Refusal, reply.Partial},
		"meta of the wrong type": {400, refusal("rest_invalid_type", "meta.a is not of type integer.", `{"status":400}`), reply.Refusal, reply.Partial},
		"meta against a format":  {400, refusal("rest_invalid_email", "Invalid.", `{"status":400}`), reply.Refusal, reply.Partial},
		"no right to the meta":   {403, refusal("rest_cannot_update", "No.", `{"key":"a","status":403}`), reply.Refusal, reply.Partial},
		"PHP fatal error":        {500, refusal("internal_server_error", "Critical.", `{"status":500}`), reply.Refusal, reply.Unknown},
		"wp_die":                 {500, refusal("wp_die", "Stop.", `{"status":500}`), reply.Refusal, reply.Unknown},
		"gateway's page":         {504, page, reply.HTML, reply.Unknown},
		"gateway's JSON":         {502, `{"code":"upstream","message":"x"}`, reply.Refusal, reply.Unknown},
		"blank 500":              {500, "", reply.Empty, reply.Unknown},
	} {
		for _, depth := range []reply.Depth{reply.Glance, reply.Whole} {
			got := reply.Classify(test.status, http.Header{}, []byte(test.body), depth)
			expect.Equal(t, name+": kind", got.Kind, test.kind)
			expect.Equal(t, name+": effect", got.Effect, test.effect)
		}
	}
}

func TestReadingIsRenewedOnlyForAnotherReplyOrADeeperLook(t *testing.T) {
	body := []byte(`{"code":"rest_forbidden","message":"No.","data":{"status":403}}`)
	first := reply.Classify(403, nil, body, reply.Glance)
	expect.Equal(t, "same reply is not parsed again", first.Renewed(403, nil, body, reply.Whole).Fault == first.Fault, true)
	expect.Equal(t, "another body", first.Renewed(403, nil, []byte("<html></html>"), reply.Glance).Kind, reply.HTML)
	expect.Equal(t, "another status", first.Renewed(200, nil, body, reply.Glance).Fault == first.Fault, false)

	hollow := []byte(`{"a": <p> }`)
	glanced := reply.Classify(200, nil, hollow, reply.Glance)
	expect.Equal(t, "data at a glance, and whole", []bool{glanced.FromAPI(), glanced.Renewed(200, nil, hollow, reply.Whole).FromAPI()}, []bool{true, false})
}

func TestDoubtKeepsTheCauseAndIsSaidOnce(t *testing.T) {
	err := reply.Doubt(reply.Doubt(io.EOF))
	expect.Equal(t, "text", err.Error(), "EOF; the write may have run")
	expect.Equal(t, "matches both", errors.Is(err, io.EOF) && errors.Is(err, reply.ErrOutcomeUnknown), true)
}
