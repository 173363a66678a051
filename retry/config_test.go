package retry_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/wordpress/wordpress/internal/testing/expect"
	"github.com/wordpress/wordpress/retry"
)

// load reads a retry section, as JSON too where it is JSON, and expects both to agree.
func load(t *testing.T, section string) (*retry.Policy, error) {
	t.Helper()
	decode := func(unmarshal func([]byte, any) error) (*retry.Policy, error) {
		var file struct {
			Retry retry.Config `json:"retry" yaml:"retry"`
		}
		if err := unmarshal([]byte(`{"retry": `+section+`}`), &file); err != nil {
			return nil, err
		}
		return file.Retry.Policy()
	}
	p, err := decode(yaml.Unmarshal)
	if json.Valid([]byte(section)) {
		fromJSON, _ := decode(json.Unmarshal)
		expect.Equal(t, "JSON against YAML for "+section, fromJSON, p)
	}
	return p, err
}

func TestConfigReadsWhatPeopleType(t *testing.T) {
	want := retry.Standard()
	want.MaxAttempts, want.BaseDelay, want.Multiplier, want.MaxDelay = 5, 250*ms, 1.5, 90*time.Second
	want.Jitter, want.IgnoreRetryAfter = retry.SpreadJitter(0.25), true
	for _, section := range []string{
		`{"enabled": true, "attempts": 5, "delay": "250ms", "multiplier": 1.5, "max-delay": "90s", "jitter": 0.25, "respect-retry-after": false}`,
		`{"Enabled": "TRUE", "maxAttempts": "5", "baseDelay": " 250 ms", "multiplier": "1.5", "maxDelay": "1m 30s", "jitter": "25 %", "respectRetryAfter": 0}`,
		`{enabled: yes, attempts: 5.0, delay: 0.25s, multiplier: 1.5, max_delay: 1 m 30 s, jitter: .25, respect_retry_after: off}`,
	} {
		got, err := load(t, section)
		expect.Equal(t, "error", err, nil)
		expect.Equal(t, section, got, want)
	}
}

func TestConfigIsOffUnlessEnabled(t *testing.T) {
	for section, want := range map[string]*retry.Policy{
		`null`:                             retry.None(),
		`{"attempts": 5}`:                  retry.None(),
		`{"enabled": false}`:               retry.None(),
		`{"enabled": true}`:                retry.Standard(),
		`{"enabled": true, "delay": null}`: retry.Standard(),
	} {
		got, _ := load(t, section)
		expect.Equal(t, section, got, want)
	}
}

func TestConfigZeroMeansNone(t *testing.T) {
	for settings, want := range map[string][]time.Duration{
		`"delay": 0`:                   {0, 0},
		`"delay": "0ms"`:               {0, 0},
		`"delay": 0.0, "max-delay": 0`: {0, 0},
		`"jitter": 0`:                  {500 * ms, time.Second},
		`"jitter": false`:              {500 * ms, time.Second},
		`"jitter": "None"`:             {500 * ms, time.Second},
	} {
		p, _ := load(t, `{"enabled": true, `+settings+`}`)
		expect.Equal(t, settings, simulate(t, p, get(), outcome{status: 503}).waits, want)
	}
}

func TestConfigNamesTheJitters(t *testing.T) {
	for text, want := range map[string]retry.Jitter{"true": retry.HalfJitter, "half": retry.HalfJitter, "FULL": retry.FullJitter, "1": retry.SpreadJitter(1)} {
		p, _ := load(t, `{enabled: on, jitter: `+text+`}`)
		expect.Equal(t, text, p.Jitter, want)
	}
}

func TestConfigRefusesNonsenseByName(t *testing.T) {
	for key, values := range map[string][]string{
		"enabled":             {`"maybe"`, `2`},
		"attempts":            {`0`, `-1`, `2.5`, `"many"`, `[3]`, `99999999999999999999`},
		"delay":               {`500`, `"-1s"`, `"1 5s"`, `"soon"`, `true`, `{"s": 1}`},
		"multiplier":          {`0`, `0.5`, `"NaN"`, `"Inf"`},
		"max-delay":           {`0`, `"-1s"`, `20`},
		"jitter":              {`-0.1`, `25`, `"150%"`, `"lots"`, `"NaN"`},
		"respect-retry-after": {`"sometimes"`},
		"atempts":             {`3`},
	} {
		for _, value := range values {
			_, err := load(t, `{"`+key+`": `+value+`}`)
			mentions(t, err, key)
		}
	}
	_, err := load(t, `{"attempts": 0, "delay": 5, "jitter": 7}`)
	mentions(t, err, "attempts", "delay", "jitter")
	_, err = load(t, `{"max-delay": "1s", "max_delay": "2s"}`)
	mentions(t, err, "max-delay", "max_delay")
	_, err = load(t, `true`)
	mentions(t, err, "enabled")
}

func TestConfigSurvivesSavingAndLoading(t *testing.T) {
	want := retry.Config{Enabled: "true", Attempts: "4", Delay: "0", Multiplier: "3", MaxDelay: "2s", Jitter: "10%", RespectRetryAfter: "no"}
	var fromJSON, fromYAML retry.Config
	saved, _ := json.Marshal(want)
	expect.Equal(t, "JSON error", json.Unmarshal(saved, &fromJSON), nil)
	saved, _ = yaml.Marshal(want)
	expect.Equal(t, "YAML error", yaml.Unmarshal(saved, &fromYAML), nil)
	expect.Equal(t, "loaded", []retry.Config{fromJSON, fromYAML}, []retry.Config{want, want})
}

func TestConfigAdjustsThePresetThatItNames(t *testing.T) {
	patient := retry.Broad()
	patient.MaxAttempts = 6
	for section, want := range map[string]*retry.Policy{
		`{"enabled": true, "preset": "broad"}`:                  retry.Broad(),
		`{"enabled": true, "attempts": 6, "Preset": " Broad "}`: patient,
		`{"enabled": true, "preset": "STANDARD"}`:               retry.Standard(),
		`{"enabled": false, "preset": "broad"}`:                 retry.None(),
	} {
		got, _ := load(t, section)
		expect.Equal(t, section, got, want)
	}
	_, err := load(t, `{"enabled": true, "preset": "wide"}`)
	expect.Equal(t, "error", fmt.Sprint(err), `retry: preset: got "wide", want standard or broad`)
}
