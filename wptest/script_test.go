package wptest_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A conformance script holds one exchange a line:
//
//	[version] name := caller METHOD target body | picks => reply
//
// version is the first WordPress that behaves so; alone on a line it covers the rest of the file.
// name becomes $name, the id in the reply. target starts at /wp/v2/, at the API root if it begins
// with a slash, or is a URL. body is JSON or a quoted Go string. A line "+ Name: value" adds a header
// to the next request. The reply is its status, an error's code, and the value of each pick: a
// @Header, or a dotted path into the body in which * is every element and #keys, #len and #text
// are an object's names, a list's length and the undecoded body.
var exchangeLine = regexp.MustCompile(`^((?:\[([\d.]+)\] )?(?:(\w+) := )?(\w+) ([A-Z]+) (\S+)(?: ([^|=].*?))??(?: \| (.+?))?)(?: => (.*))?$`)

var (
	sinceLine = regexp.MustCompile(`^\[([\d.]+)\]$`)
	variable  = regexp.MustCompile(`\$[a-zA-Z]\w*`)
	longID    = regexp.MustCompile(`\b\d{6}\b`)
)

// subject is a site under test. The scripts cannot tell which kind it is.
type subject struct {
	client  *http.Client
	atLeast func(version string) bool
	callers map[string][2]string // Basic credentials
	vars    map[string]string
}

// play runs a script. With record it rewrites the replies instead of checking them.
func (s subject) play(t *testing.T, path string, record bool) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	s.vars = maps.Clone(s.vars)
	lines, header := strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n"), http.Header{}
	for i, line := range lines {
		if line == "" || line[0] == '#' {
			continue
		}
		if field, ok := strings.CutPrefix(line, "+ "); ok {
			name, value, _ := strings.Cut(field, ": ")
			header.Set(name, s.expand(t, value))
			continue
		}
		if m := sinceLine.FindStringSubmatch(line); m != nil {
			if !s.atLeast(m[1]) {
				t.Skipf("the rest needs WordPress %s", m[1])
			}
			continue
		}
		m := exchangeLine.FindStringSubmatch(line)
		if m == nil {
			t.Fatalf("%s:%d is not an exchange", path, i+1)
		}
		request, since, name, picks, want := m[1], m[2], m[3], m[8], m[9]
		if since == "" || s.atLeast(since) {
			got := s.send(t, m[4], m[5], m[6], m[7], header)
			if name != "" {
				s.vars[name] = fmt.Sprint(pick(got.body, []string{"id"}))
			}
			if summary := got.summary(picks); record {
				lines[i] = request + " => " + s.abstract(summary)
			} else if want = s.expand(t, want); summary != want {
				t.Errorf("%s:%d: %s\n got %s\nwant %s", path, i+1, request, summary, want)
			}
		}
		header = http.Header{}
	}
	if record {
		if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func (s subject) expand(t *testing.T, text string) string {
	return variable.ReplaceAllStringFunc(text, func(name string) string {
		value, ok := s.vars[name[1:]]
		if !ok {
			t.Fatalf("%s is not set in %q", name, text)
		}
		return value
	})
}

// abstract undoes expand, which it can because ids are long and distinct while recording.
func (s subject) abstract(text string) string {
	text = strings.NewReplacer(s.vars["site"], "$site", s.vars["month"], "$month").Replace(text)
	return longID.ReplaceAllStringFunc(text, func(id string) string {
		for name, value := range s.vars {
			if value == id {
				return "$" + name
			}
		}
		return id
	})
}

func (s subject) send(t *testing.T, caller, method, target, body string, header http.Header) answer {
	switch target[0] {
	case '$':
	case '/':
		target = "$site/wp-json" + target
	default:
		target = "$site/wp-json/wp/v2/" + target
	}
	if unquoted, err := strconv.Unquote(body); err == nil {
		body = unquoted
	} else if body != "" && header.Get("Content-Type") == "" {
		header.Set("Content-Type", "application/json")
	}
	req, err := http.NewRequestWithContext(t.Context(), method, s.expand(t, target), strings.NewReader(s.expand(t, body)))
	if err != nil {
		t.Fatal(err)
	}
	req.Header = header
	if credentials, ok := s.callers[caller]; ok {
		req.SetBasicAuth(credentials[0], credentials[1])
	} else if caller != "anon" {
		t.Fatalf("there is no caller %q", caller)
	}
	got, err := exchange(s.client, req)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

type answer struct {
	status int
	header http.Header
	text   string
	body   any // nil unless text is JSON
}

func exchange(client *http.Client, req *http.Request) (answer, error) {
	resp, err := client.Do(req)
	if err != nil {
		return answer{}, err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	got := answer{status: resp.StatusCode, header: resp.Header, text: string(text)}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&got.body) // pages and files are not JSON
	return got, err
}

func (a answer) summary(picks string) string {
	parts := []string{strconv.Itoa(a.status)}
	if code, ok := pick(a.body, []string{"code"}).(string); ok && a.status >= http.StatusBadRequest {
		parts = append(parts, code)
	}
	for path := range strings.FieldsSeq(picks) {
		var value any
		switch {
		case path[0] == '@':
			value = a.header.Get(path[1:])
		case path == "#text":
			value = a.text
		default:
			value = pick(a.body, strings.FieldsFunc(path, func(r rune) bool { return r == '.' }))
		}
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(value); err != nil {
			panic(err) // it was decoded from JSON
		}
		parts = append(parts, strings.TrimSpace(text.String()))
	}
	return strings.Join(parts, " ")
}

type missing string

func pick(value any, path []string) any {
	if len(path) == 0 {
		return value
	}
	switch value := value.(type) {
	case map[string]any:
		if path[0] == "#keys" {
			return strings.Join(slices.Sorted(maps.Keys(value)), " ")
		}
		if member, ok := value[path[0]]; ok {
			return pick(member, path[1:])
		}
	case []any:
		if path[0] == "#len" {
			return len(value)
		}
		if path[0] == "*" {
			picked := make([]any, len(value))
			for i, element := range value {
				picked[i] = pick(element, path[1:])
			}
			return picked
		}
		if i, err := strconv.Atoi(path[0]); err == nil && i < len(value) {
			return pick(value[i], path[1:])
		}
	}
	return missing("(absent)")
}
