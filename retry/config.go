package retry

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Config is a [Policy] as written in JSON or YAML:
//
//	retry:
//	  enabled: true
//	  preset: broad
//	  attempts: 4
//	  delay: 500ms
//
// Its fields hold the text as typed, so they can also be filled from flags or
// the environment; an empty one takes the value of the preset. In a file, values
// may be quoted or bare, max-delay may be spelled max_delay or maxDelay, and an
// unknown key is an error. Give Config a named field in your own struct:
// embedded, it would decode the whole struct.
type Config struct {
	// Enabled is true or false (or yes, no, on, off, 1, 0). Empty means false.
	Enabled string `json:"enabled,omitempty" yaml:"enabled,omitempty"`
	// Preset names the policy that the other settings adjust: standard for
	// [Standard] or broad for [Broad]. Empty means standard.
	Preset string `json:"preset,omitempty" yaml:"preset,omitempty"`
	// Attempts counts all tries, the first included.
	Attempts string `json:"attempts,omitempty" yaml:"attempts,omitempty"`
	// Delay is the first wait, such as "500ms". 0 means none.
	Delay string `json:"delay,omitempty" yaml:"delay,omitempty"`
	// Multiplier, at least 1, scales each wait to give the next.
	Multiplier string `json:"multiplier,omitempty" yaml:"multiplier,omitempty"`
	// MaxDelay caps each wait before jitter.
	MaxDelay string `json:"max-delay,omitempty" yaml:"max-delay,omitempty"`
	// Jitter is none, half, full, or a spread such as 0.25 or 25%. 0 and false
	// mean none; true means half.
	Jitter string `json:"jitter,omitempty" yaml:"jitter,omitempty"`
	// RespectRetryAfter is true or false. Empty means true.
	RespectRetryAfter string `json:"respect-retry-after,omitempty" yaml:"respect-retry-after,omitempty"`
}

// Policy returns the policy that c describes, which is [None] unless c is
// enabled. Every nonsense value is reported by its key, enabled or not.
func (c Config) Policy() (*Policy, error) {
	p := Standard()
	err := read(&p, "preset", c.Preset, parsePreset, "standard or broad")
	enabled, respectRetryAfter := false, true
	const wantSwitch, wantDuration = "true or false", "a duration with a unit, such as 500ms or 2s"
	err = errors.Join(err,
		read(&enabled, "enabled", c.Enabled, parseSwitch, wantSwitch),
		read(&p.MaxAttempts, "attempts", c.Attempts, parseAttempts, "a whole number of at least 1"),
		read(&p.BaseDelay, "delay", c.Delay, parseDelay, wantDuration),
		read(&p.Multiplier, "multiplier", c.Multiplier, parseMultiplier, "a number of at least 1"),
		read(&p.MaxDelay, "max-delay", c.MaxDelay, parseDelay, wantDuration),
		read(&p.Jitter, "jitter", c.Jitter, parseJitter, "none, half, full, or a spread from 0 to 1 (or 0% to 100%)"),
		read(&respectRetryAfter, "respect-retry-after", c.RespectRetryAfter, parseSwitch, wantSwitch),
	)
	if p.MaxDelay == NoDelay && p.BaseDelay != NoDelay {
		err = errors.Join(err, errors.New(
			"retry: max-delay: 0 could mean no cap or no wait; give a duration, or set delay to 0"))
	}
	if err != nil {
		return nil, err
	}
	if !enabled {
		return None(), nil
	}
	p.IgnoreRetryAfter = !respectRetryAfter
	return p, nil
}

// read stores the parsed text in target, unless it is blank.
func read[T any](target *T, key, text string, parse func(string) (T, bool), want string) error {
	clean := strings.ToLower(strings.TrimSpace(text))
	if clean == "" {
		return nil
	}
	value, ok := parse(clean)
	if !ok {
		return fmt.Errorf("retry: %s: got %q, want %s", key, text, want)
	}
	*target = value
	return nil
}

func parsePreset(text string) (*Policy, bool) {
	if text == "broad" {
		return Broad(), true
	}
	return Standard(), text == "standard"
}

func parseSwitch(text string) (on, ok bool) {
	switch text {
	case "true", "yes", "on", "1":
		return true, true
	case "false", "no", "off", "0":
		return false, true
	}
	return false, false
}

func parseAttempts(text string) (int, bool) {
	n, err := strconv.Atoi(strings.TrimSuffix(text, ".0"))
	return n, err == nil && n >= 1
}

func parseMultiplier(text string) (float64, bool) {
	m, err := strconv.ParseFloat(text, 64)
	return m, err == nil && validMultiplier(m)
}

// unitSpace closes the gap in "500 ms" and "1m 30s", but not in "1 5s".
var unitSpace = strings.NewReplacer(" h", "h", " m", "m", " s", "s", "h ", "h", "m ", "m", "s ", "s")

func parseDelay(text string) (time.Duration, bool) {
	if n, err := strconv.ParseFloat(text, 64); text == "none" || err == nil && n == 0 {
		return NoDelay, true
	}
	d, err := time.ParseDuration(unitSpace.Replace(unitSpace.Replace(text)))
	return cmp.Or(d, NoDelay), err == nil && d >= 0
}

func parseJitter(text string) (Jitter, bool) {
	number, isPercent := strings.CutSuffix(text, "%")
	jitter := Jitter(text)
	if spread, err := strconv.ParseFloat(strings.TrimSpace(number), 64); err == nil {
		if isPercent {
			spread /= 100
		}
		jitter = SpreadJitter(spread)
	} else if on, ok := parseSwitch(text); ok {
		jitter = NoJitter
		if on {
			jitter = HalfJitter
		}
	}
	_, _, ok := jitter.bounds()
	return jitter, ok
}

// UnmarshalJSON sets the fields that data names and leaves the rest alone.
func (c *Config) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return c.UnmarshalYAML(decoder.Decode)
}

// UnmarshalYAML is [Config.UnmarshalJSON] for YAML libraries, in the form that
// needs none of their types.
func (c *Config) UnmarshalYAML(unmarshal func(any) error) error {
	var settings map[string]any
	if err := unmarshal(&settings); err != nil {
		return fmt.Errorf("retry: want settings such as enabled and attempts: %w", err)
	}
	var errs []error
	setBy := map[*string]string{}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		field := c.field(key)
		switch {
		case field == nil:
			errs = append(errs, fmt.Errorf("retry: unknown setting %q, want enabled, preset, attempts, delay, "+
				"multiplier, max-delay, jitter or respect-retry-after", key))
		case setBy[field] != "":
			errs = append(errs, fmt.Errorf("retry: %q and %q are the same setting", setBy[field], key))
		case settings[key] != nil:
			*field, setBy[field] = fmt.Sprint(settings[key]), key
		}
	}
	return errors.Join(errs...)
}

var keySeparators = strings.NewReplacer("-", "", "_", "", " ", "")

func (c *Config) field(key string) *string {
	switch strings.ToLower(keySeparators.Replace(key)) {
	case "enabled":
		return &c.Enabled
	case "preset":
		return &c.Preset
	case "attempts", "maxattempts":
		return &c.Attempts
	case "delay", "basedelay":
		return &c.Delay
	case "multiplier":
		return &c.Multiplier
	case "maxdelay":
		return &c.MaxDelay
	case "jitter":
		return &c.Jitter
	case "respectretryafter":
		return &c.RespectRetryAfter
	}
	return nil
}
