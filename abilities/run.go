package abilities

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/internal/service"
	"github.com/wordpress/wordpress/internal/sitepin"
	"github.com/wordpress/wordpress/rest"
)

const runSuffix = "/run"

// Run runs an ability and decodes its result into out. Input is encoded as JSON would be, and is
// nil for none. Out is a pointer, or nil to discard the result; a null result sets it to its zero value.
//
// The first run reads the ability's annotations, which decide between GET, DELETE and POST, and its
// input schema. Both are remembered for an hour, or until the site shows that they have changed.
// Results skip the cache unless [rest.CacheFor] is given, and only those of read-only abilities are ever cached.
//
// By GET and DELETE the input travels in the URL, as text that the schema converts back. Input that
// would not survive, such as a null, is refused before it is sent. A number or boolean that the schema
// does not declare arrives as numeric text, and adds to the response's Warnings. WordPress 6.9 and
// 7.0 convert nothing, so there a destructive ability is refused a boolean or an empty list or object too.
//
// https://developer.wordpress.org/apis/abilities-api/rest-api-endpoints/
func (s *Service) Run(ctx context.Context, name string, input, out any, opts ...rest.Option) error {
	name, err := cleanName(name)
	if err != nil {
		return err
	}
	if target := reflect.ValueOf(out); out != nil && (target.Kind() != reflect.Pointer || target.IsNil()) {
		return fmt.Errorf("wordpress: ability %q: the result needs a non-nil pointer, not %T", name, out)
	}
	encoded, err := phpjson.Marshal(input)
	if err != nil {
		return fmt.Errorf("wordpress: ability %q: cannot encode the input: %w", name, err)
	}
	r := run{service: s, name: name, input: encoded, opts: opts}
	resp, err := r.dispatch(sitepin.Hold(ctx))
	if err != nil {
		return explainOldSite(err)
	}
	return decodeResult(resp, out)
}

// A plan is how to run one ability.
type plan struct {
	method string
	input  *schema // nil when the caller may not read the ability's description
	// staysText reports a WordPress before 7.1, which hands the ability a URL's text unconverted.
	staysText bool
}

type run struct {
	service *Service
	name    string
	input   json.RawMessage
	opts    []rest.Option
}

// dispatch returns the response of the one request that ran the ability. Every other request
// that it sends was turned away by WordPress before the ability began.
func (r *run) dispatch(ctx context.Context) (*rest.Response, error) {
	plans := r.service.plans.For(r.service.client)
	if remembered, ok := plans.Load(r.name); ok {
		resp, err := r.send(ctx, remembered.(plan))
		if service.HasCode(err, "rest_ability_not_found", "ability_missing_input_schema", "ability_invalid_input") {
			plans.Delete(r.name) // its schema may have changed
		}
		if !needsOtherMethod(err) {
			return resp, err
		}
		plans.Delete(r.name)
	}

	candidates, err := r.candidates(ctx)
	if err != nil {
		return nil, err
	}
	var misfit error
	for _, candidate := range candidates {
		var resp *rest.Response
		resp, err = r.send(ctx, candidate)
		if !needsOtherMethod(err) {
			if err == nil || candidate.input != nil {
				plans.Store(r.name, candidate)
			}
			return resp, err
		}
		if errors.Is(err, ErrNotExpressible) {
			misfit = err
		}
	}
	return nil, cmp.Or(misfit, err)
}

// candidates returns the plan that the ability's description gives or, since an ability can
// be open to callers who may not read descriptions, a plan for each method.
func (r *run) candidates(ctx context.Context) ([]plan, error) {
	var description *rest.Response
	ability, err := r.service.Get(ctx, r.name,
		append(service.Lookup(r.opts, "name", "input_schema", "meta"), rest.Param("context"), rest.Capture(&description))...)
	if errors.Is(err, rest.ErrUnauthorized) || errors.Is(err, rest.ErrForbidden) || errors.Is(err, rest.ErrNoRoute) {
		// POST comes first, so that input meant for a body never shows in the site's access log.
		return []plan{{method: http.MethodPost}, {method: http.MethodGet}, {method: http.MethodDelete}}, nil
	} else if err != nil {
		return nil, err
	}
	return []plan{{method: ability.Meta.Annotations.Method(), input: readSchema(ability.InputSchema), staysText: isBefore71(description)}}, nil
}

// isBefore71 reads a description, or a list of them. Since 7.1 each has meta.public.
func isBefore71(resp *rest.Response) bool {
	description, _ := resp.JSON() // it has just been decoded
	for first := range phpjson.Elements(description) {
		description = first
		break
	}
	var ability struct{ Meta struct{ Public *bool } }
	_, err := phpjson.Unmarshal(description, &ability)
	return err == nil && ability.Meta.Public == nil
}

// send returns a refusal as an error.
func (r *run) send(ctx context.Context, p plan) (*rest.Response, error) {
	req := (&rest.Request{Method: p.method, Route: abilitiesRoute + "/" + r.name + runSuffix, NoCache: true}).With(r.opts...).With(service.Once())
	input := p.input.spellEmpty(r.input)
	var warnings []rest.Warning
	if p.method == http.MethodPost {
		req.Body = struct {
			Input json.RawMessage `json:"input"`
		}{input}
	} else {
		encoded, err := encodeInput(input, p)
		if err != nil {
			return nil, fmt.Errorf("wordpress: ability %q: %w", r.name, err)
		}
		maps.Copy(req.Query, encoded.query)
		warnings = encoded.warnings
	}
	resp, err := r.service.client.Do(ctx, req)
	if err != nil {
		return nil, err
	}
	if err = resp.Err(); err == nil {
		for _, warning := range warnings {
			resp.Warn(warning)
		}
	} else if len(warnings) > 0 && resp.StatusCode == http.StatusInternalServerError {
		err = fmt.Errorf("%w (the likely cause is %s)", err, warnings[0])
	}
	if req.IsWrite() && service.HasCode(err, "ability_invalid_output", "ability_callback_exception") {
		err = reply.Doubt(err) // these come after the ability has begun
	}
	return resp, err
}

func needsOtherMethod(err error) bool {
	return errors.Is(err, ErrNotExpressible) || service.HasCode(err, "rest_ability_invalid_method") && !errors.Is(err, rest.ErrOutcomeUnknown)
}

// isNullResult tells WordPress's spelling of null, an empty body, from a host's blank page.
func isNullResult(resp *rest.Response) bool {
	return reply.IsSuccess(resp.StatusCode) && len(bytes.Trim(resp.Body, " \t\r\n\ufeff")) == 0 &&
		(resp.StatusCode == http.StatusNoContent || reply.Labelled(resp.Header, "json"))
}

func decodeResult(resp *rest.Response, out any) error {
	switch {
	case !isNullResult(resp):
		if out == nil {
			out = new(json.RawMessage)
		}
		return resp.Decode(out)
	case out != nil:
		reflect.ValueOf(out).Elem().SetZero()
	}
	return nil
}
