package main

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wordpress/wordpress/internal/testing/expect"
)

func TestDoctorSaysWhyAConsumerKeyFails(t *testing.T) {
	t.Parallel()
	shop := func(plain bool) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			key, secret, sent := r.BasicAuth()
			switch toShop := strings.HasPrefix(r.URL.Path, "/wp-json/wc/"); {
			case sent && (!toShop || plain || r.TLS == nil):
				t.Errorf("the key went to %s, where it cannot count", r.URL)
			case plain && !r.URL.Query().Has("rest_route"):
				w.Header().Set("Content-Type", "text/html")
				fmt.Fprint(w, "<html></html>")
			case r.URL.Query().Get("per_page") == "0":
				http.Error(w, `{"code":"rest_invalid_param","message":"No.","data":{"status":400}}`, http.StatusBadRequest)
			case !toShop:
				fmt.Fprint(w, `{"namespaces":["wp/v2","wc/v3"],"routes":{}}`)
			case key != "ck_right":
				http.Error(w, `{"code":"woocommerce_rest_cannot_view","message":"No.","data":{"status":401}}`, http.StatusUnauthorized)
			case secret != "cs_right":
				http.Error(w, `{"code":"woocommerce_rest_authentication_error","message":"No.","data":{"status":401}}`, http.StatusUnauthorized)
			default:
				w.Header().Set("Cache-Control", "no-cache, must-revalidate, max-age=0, no-store, private")
				fmt.Fprint(w, `{"code":"EUR"}`)
			}
		}
	}
	pretty, plain := httptest.NewTLSServer(shop(false)), httptest.NewTLSServer(shop(true))
	t.Cleanup(pretty.Close)
	t.Cleanup(plain.Close)
	trusted := filepath.Join(t.TempDir(), "trusted.pem")
	expect.NoError(t, os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pretty.Certificate().Raw}), 0o600))
	for want, e := range map[string]env{
		"ok":                           login(pretty.URL, "ck_right", "cs_right"),
		"problem wrong":                login(pretty.URL, "ck_right", "cs_wrong"),
		"problem wrong_or_stripped":    login(pretty.URL, "ck_wrong", "cs_right"),
		"problem key_plain_permalinks": login(plain.URL, "ck_right", "cs_right"),
		"problem key_over_http":        login(serve(t, shop(false)), "ck_right", "cs_right"),
	} {
		_, found := append(e, "SSL_CERT_FILE="+trusted).diagnose(t, strings.Count(want, "problem"))
		expect.Equal(t, "credentials", found["credentials"], want)
	}
}

func TestGenKeepsAShopsFractionalQuantity(t *testing.T) {
	t.Parallel()
	const lines = `{"line_items":{"type":"array","items":{"type":"object","properties":{"quantity":{"type":"integer"}}}}}`
	const route = `{"namespace":%q,"methods":["GET","POST"],"endpoints":[{"methods":["GET"],"args":{}},{"methods":["POST"],"args":` + lines + `}],
		"schema":{"title":"order","type":"object","properties":` + lines + `}}`
	for namespace, want := range map[string]int{"wc/v3": 2, "acme/v1": 0} {
		schema := filepath.Join(t.TempDir(), "schema.json")
		expect.NoError(t, os.WriteFile(schema, fmt.Appendf(nil, `{"routes":{"/%s/orders":`+route+`}}`, namespace, namespace), 0o600))
		code := env{}.run(t, 0, "gen", "--schema", schema).stdout
		expect.Equal(t, "exact quantities in the model and input of "+namespace, strings.Count(code, "Quantity json.Number"), want)
	}
}
