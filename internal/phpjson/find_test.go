package phpjson_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/wordpress/wordpress/internal/phpjson"
)

const htmlWarning = "<br />\n<b>Warning</b>:  {closure}(): offset [0] is not set in <b>/srv/a.php</b> on line <b>41</b><br />\n"

// noises may stand on either side of a payload.
var noises = []string{
	"\uFEFF",
	"\uFEFF\uFEFF\r\n",
	htmlWarning,
	"<br />\n<b>Notice</b>:  got {\"id\":1,\"title\":\"a longer one\"} in <b>/srv/a.php</b> on line <b>2</b><br />\n",
	"\nWarning: Undefined array key \"x\" in /srv/a.php on line 3\n",
	"\nDeprecated: use [] or {} or [1,2] instead in /srv/a.php on line 3\n",
	"\nNotice: bad reply {\"id\":1,\"title\":\"cut he in /srv/a.php on line 3\n",
	"\nNotice: bad reply [{\"id\":1},{\"id\":2}, in /srv/a.php on line 3\n",
	"\nNotice: the reply was\n{\"id\":1}\n in /srv/a.php on line 3\n",
	"\nWarning: misplaced <body> tag, stray <script> and a < b in /srv/a.php on line 3\n",
	"\n[25-Dec-2026 10:00:00 UTC] PHP Warning:  x in C:\\www\\a.php on line 3\nStack trace:\n#0 [internal function]: f(Array)\n#1 {main}\n",
	"<br />\n<font size='1'><table class='xdebug-error' dir='ltr'>\n<tr><th>( ! ) Notice: [1]</th></tr>\n<tr><td title='{\"id\":1}'>{main}( )</td><td>[]</td></tr>\n</table></font>\n",
	"\narray(3) {\n  [0]=>\n  int(1)\n  [\"json\"]=>\n  string(8) \"{\"id\":1}\"\n  [\"none\"]=>\n  array(0) {\n  }\n}\n",
	"\nobject(Cart)#1 (2) {\n  [\"items\":protected]=>\n  NULL\n  [\"a_rather_long_name\":\"Cart\":private]=>\n  bool(true)\n}\n",
	"\nArray\n(\n    [0] => {\"id\":1}\n    [1] => []\n    [tags] => Array\n        (\n        )\n\n)\n",
	"<pre>\n{\"id\":1,\"debug\":true}\n</pre>",
	"<pre>{\"id\":1,\"debug\":\"cut\n</pre>",
	"<div class=\"notice\" data-x='{\"id\":1}'>[1]<br></div>",
	"<style>a{}\n[hidden]{display:none}</style>",
	"<SCRIPT type=\"application/ld+json\">\n[{\"id\":1,\"html\":\"<html>\"}]\n</SCRIPT>",
	"<!-- cached [disk]\n{\"id\":1,\"hit\":true}\n-->",
}

var payloads = []string{
	`{"id":7,"content":"<p>a<\/p></b></pre> <!-- [1] --> <html> on line 3","tags":[3,{"id":9}]}`,
	`[{"id":1,"tags":[]},{"id":2,"title":{"rendered":"\"}]"}}]`,
	"[\n  {\n    \"id\": 1\n  },\n  {\n    \"id\": 2\n  }\n]",
	`{"title":"Site"}`,
	`[]`,
	`{}`,
	`[1,2]`,
}

func wantPayload(t rapid.TB, before, payload, after string) {
	t.Helper()
	got, err := phpjson.Find([]byte(before + payload + after))
	if err != nil || string(got.JSON) != payload {
		t.Errorf("Find(%q) = %q, %v; want %q", before+payload+after, got.JSON, err, payload)
		return
	}
	for _, side := range []struct {
		got  []byte
		want string
	}{{got.Before, before}, {got.After, after}} {
		if want := strings.TrimSpace(side.want); string(side.got) != want || (want == "") != (side.got == nil) {
			t.Errorf("noise = %q, want %q", side.got, want)
		}
	}
}

func TestFindSeparatesThePayloadFromNoise(t *testing.T) {
	for _, payload := range append([]string{`true`, `null`, `-3.5`, `"see [1] <b>"`}, payloads...) {
		wantPayload(t, " \n", payload, "\r\n")
		for _, noise := range noises {
			wantPayload(t, noise, payload, "")
			wantPayload(t, "", payload, noise)
		}
	}
}

func TestFindChoosesAmongRivals(t *testing.T) {
	for _, c := range [][3]string{
		{"Hello", `{"id":7}`, ""},
		{"debug: ", `{"ok":true}`, "\n"},
		{"Hello", `[]`, ""},
		{"Hello", `["a","b"]`, ""},
		{"array (\n  0 => '[1]',\n)", `{}`, ""},
		{"", `[]`, "\nStack trace:\n#0 /srv/a.php(3): save('{\"id\":1,\"title\"...')\n#1 {main}\n"},
		{"", `[]`, "0"},
		{"", `[1,2]`, "Array\n(\n)\n"},
		{"", `{"id":7}`, "0"},
		{"", `{"id":7}`, "\n0"},
		{"", `{"id":7}`, "}"},
		{"", `{"id":7}`, "\x00\x00"},
		{"", `[{"id":7}]`, "Page generated in 0.2s"},
		{"<pre>Array\n(\n)\n", `{"id":7}`, ""},
		{`{"debug":"longer than the reply"}`, `[]`, ""},
		{"{\"id\":1,\"dumped\":true}\n", `{"id":7}`, ""},
		{"[]\n", `{"title":"Site"}`, ""},
		{"{\"a\":1}\nHello", `{"id":7,"slug":"a"}`, ""},
		{"{\"debug\": undefined}\n", `{"id":7}`, ""},
		{"", `[{"id":7,"slug":"harbour"}]`, "\n{\"cache\":\"hit\"}"},
		{"", `{"title":"Site"}`, "\nsaved post {\"id\":1,\"slug\":\"a-long-one\"}\n"},
		{"", `{"id":7}`, "<!DOCTYPE html><html><body>\n[1]\n</body></html>"},
		{"", `{"id":7}`, "<!-- never closed [1]"},
	} {
		wantPayload(t, c[0], c[1], c[2])
	}
}

func TestFindRefusesBodiesWithoutAPayload(t *testing.T) {
	for want, bodies := range map[error][]string{
		phpjson.ErrEmpty: {"", " \r\n", "\uFEFF\n"},
		phpjson.ErrHTML: {
			"<!DOCTYPE html>\n<html><script>[{\"id\":1}]</script></html>",
			"\uFEFF<HTML lang=en>\n{\"id\":1}\n",
			"<html></html>\n{\"id\":1}",
			htmlWarning + "<!doctype html>\n{\"id\":1}",
			"{\"debug\":1}\n<!doctype html><p>Home</p>",
			"<?xml version=\"1.0\"?>\n<error>\n{\"id\":1}\n</error>",
			"<div>\n{\"id\":1}\n<br></div>",
			"<h1>Bad gateway</h1>\n502",
			"<script>\n[{\"id\":1}]\n",
			"<!-- {\"id\":1} -->",
			htmlWarning,
		},
		phpjson.ErrNotJSON: {
			"Forbidden", "404 Not Found", "Error\n503", "[404] Not found", "Undefined offset [0]", "Undefined $a[0]", "null pointer",
			"Warning: got {\"id\":1} in /srv/a.php on line 3\n",
			"array(0) {\n}\n",
			`{"id":1,"tags":[{"id":2}],}`,
			"{\"a\":1}\n[{\"id\":1},\nWarning: x\n{\"id\":2}\n]",
			strings.Repeat("[1,x] ", 100_001) + "\n{\"id\":1}",
		},
		phpjson.ErrTruncated: {
			`"cut [1]`,
			"[{\"id\":1},\nWarning: x\n{\"id\":2}",
			"{\"debug\":1}\nHello[{\"id\":1},{\"id\":2}<!-- cache -->",
		},
		phpjson.ErrTooDeep: {nested(phpjson.MaxDepth + 1), htmlWarning + strings.Repeat(`{"a":`, 1e6)},
	} {
		for _, body := range bodies {
			if got, err := phpjson.Find([]byte(body)); !errors.Is(err, want) {
				t.Errorf("Find(%.80q) = %.40q, %v; want %v", body, got.JSON, err, want)
			}
		}
	}
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestFindNeverTakesACutBodyForASmallerValue(t *testing.T) {
	for _, before := range append([]string{"", "{\"id\":1}\n"}, noises...) {
		for _, after := range []string{"", "\n", "<!-- cache -->", "\n<!-- {\"id\":1} -->\n", htmlWarning} {
			for _, payload := range payloads {
				for n := 1; n < len(payload); n++ {
					body := before + payload[:n] + after
					if got, err := phpjson.Find([]byte(body)); !errors.Is(err, phpjson.ErrTruncated) {
						t.Fatalf("Find(%q) = %q, %v; want ErrTruncated", body, got.JSON, err)
					}
				}
			}
		}
	}
}

func TestFindRecoversAnyPayloadFromAnyMixOfNoise(t *testing.T) {
	noise := rapid.SliceOfN(rapid.SampledFrom(noises), 0, 4)
	rapid.Check(t, func(t *rapid.T) {
		payload := mustMarshal(t, rapid.OneOf(anyList(3), anyObject(3)).Draw(t, "payload"))
		before := strings.Join(noise.Draw(t, "before"), "")
		wantPayload(t, before, string(payload), strings.Join(noise.Draw(t, "after"), ""))

		cut := payload[:rapid.IntRange(1, len(payload)-1).Draw(t, "cut")]
		if got, err := phpjson.Find([]byte(before + string(cut))); !errors.Is(err, phpjson.ErrTruncated) {
			t.Fatalf("cut to %q: got %q, %v", cut, got.JSON, err)
		}
	})
}

func TestLooksCleanJudgesByTheEnds(t *testing.T) {
	for body, want := range map[string]bool{
		" {}\n": true, "[1]": true, "{oops}": true,
		"": false, "[": false, "[}": false, "true": false, "\uFEFF{}": false, "{}<!-- -->": false,
	} {
		if got := phpjson.LooksClean([]byte(body)); got != want {
			t.Errorf("LooksClean(%q) = %v", body, got)
		}
	}
}

func FuzzFind(f *testing.F) {
	for i, noise := range noises {
		f.Add([]byte(noise + payloads[i%len(payloads)] + noise))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		original := bytes.Clone(body)
		got, err := phpjson.Find(body)
		if !bytes.Equal(body, original) {
			t.Fatal("the body was changed")
		}
		if err == nil && (!json.Valid(got.JSON) || !bytes.Contains(body, got.JSON)) {
			t.Fatalf("found %q", got.JSON)
		}
		if json.Valid(body) && (err != nil || got.Before != nil || got.After != nil) {
			t.Fatalf("clean JSON gave %q, %v", got, err)
		}
		if _, err := phpjson.Find(append([]byte("<!DOCTYPE html>"), body...)); !errors.Is(err, phpjson.ErrHTML) {
			t.Fatalf("as a page: %v", err)
		}
	})
}
