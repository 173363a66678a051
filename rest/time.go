package rest

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"time"
)

const wallClock = "2006-01-02T15:04:05"

// Time is an instant, such as a date_gmt field. It is zero when WordPress has no date.
// Its JSON is WordPress's: UTC without a zone, or null.
type Time struct{ time.Time }

// UnmarshalJSON reads a date without a zone as UTC.
func (t *Time) UnmarshalJSON(data []byte) error {
	parsed, err := parseDate(data)
	if err == nil {
		t.Time = parsed.UTC()
	}
	return err
}

// MarshalJSON writes the date as WordPress does.
func (t Time) MarshalJSON() ([]byte, error) { return formatDate(t.UTC()), nil }

// LocalTime is a reading of the site's wall clock, such as a date field. It is not an
// instant: use the _gmt field beside it, or [LocalTime.In] with the site's time zone.
type LocalTime struct{ wall time.Time }

// NewLocalTime returns the wall-clock reading of t in t's own zone.
func NewLocalTime(t time.Time) LocalTime { return LocalTime{sameClock(t, time.UTC)} }

// In returns the instant at which a clock in zone shows t, or the zero time if t is unset.
func (t LocalTime) In(zone *time.Location) time.Time { return sameClock(t.wall, zone) }

// IsZero reports that WordPress has no date.
func (t LocalTime) IsZero() bool { return t.wall.IsZero() }

// Equal reports whether t and other are the same reading.
func (t LocalTime) Equal(other LocalTime) bool { return t.wall.Equal(other.wall) }

// Format is time.Time.Format. The layout should not name a zone.
func (t LocalTime) Format(layout string) string { return t.wall.Format(layout) }

// String returns the reading as WordPress writes it, or "" if it is unset.
func (t LocalTime) String() string {
	if t.IsZero() {
		return ""
	}
	return t.Format(wallClock)
}

// UnmarshalJSON keeps the clock reading and drops any zone.
func (t *LocalTime) UnmarshalJSON(data []byte) error {
	parsed, err := parseDate(data)
	if err == nil {
		*t = NewLocalTime(parsed)
	}
	return err
}

// MarshalJSON writes the date as WordPress does.
func (t LocalTime) MarshalJSON() ([]byte, error) { return formatDate(t.wall), nil }

func sameClock(t time.Time, zone *time.Location) time.Time {
	if t.IsZero() {
		return time.Time{}
	}
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	return time.Date(year, month, day, hour, minute, second, 0, zone)
}

var errNotADate = errors.New("not a date")

func parseDate(data []byte) (time.Time, error) {
	var text string
	if len(data) == len(wallClock)+2 && data[0] == '"' && bytes.IndexByte(data, '\\') < 0 {
		text = string(data[1 : len(data)-1]) // the usual spelling needs no unquoting
	} else if json.Unmarshal(data, &text) != nil {
		switch string(data) {
		case "false", "0", "[]", "{}":
			return time.Time{}, nil
		}
		return time.Time{}, errNotADate
	}
	// MySQL's zero date comes out as itself, or as a day in the year -1.
	if text == "" || text == "0" || strings.HasPrefix(text, "0000-00-00") || strings.HasPrefix(text, "-0001-") || strings.HasPrefix(text, "-001-") {
		return time.Time{}, nil
	}
	for _, layout := range [...]string{wallClock, time.RFC3339, time.DateTime, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errNotADate
}

func formatDate(t time.Time) []byte {
	if t.IsZero() {
		return []byte("null")
	}
	return append(t.AppendFormat([]byte{'"'}, wallClock), '"')
}
