package claim

import (
	"encoding/json"
	"maps"
	"time"

	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/rest"
)

// Fields is an input's members, by their JSON names.
type Fields map[string]json.RawMessage

// FieldsOf splits a JSON object.
func FieldsOf(object []byte) Fields {
	fields := Fields{}
	for name, value := range phpjson.Members(object) {
		fields[name] = value()
	}
	return fields
}

func memberOf[T any](f Fields, name string) (value T) {
	_, _ = phpjson.Unmarshal(f[name], &value) // the site judges values of the wrong type
	return value
}

func (f Fields) parent() int64 { return memberOf[int64](f, "parent") }

// Language returns the language that the input states for a multilingual plugin, or "".
func (f Fields) Language() string { return memberOf[string](f, "lang") }

// Publishes reports whether the input would publish a post that has the given status.
func (f Fields) Publishes(current rest.Status) bool {
	isOut := func(status rest.Status) bool { return status == rest.StatusPublish || status == rest.StatusFuture }
	return isOut(memberOf[rest.Status](f, "status")) && !isOut(current)
}

func (f Fields) set(name, text string) {
	f[name], _ = json.Marshal(text) // a string always encodes
}

// Kind is what a [Write] does.
type Kind int

// The kinds of write.
const (
	Create  Kind = iota // makes a claim
	Publish             // updates the post with the id, to whatever status the input has
	Delete              // removes a claim for good
)

// A Write is a request for the caller to send, and then to [Key.Record].
type Write struct {
	Kind Kind
	ID   int64
	Body Fields
	// Creates marks a publish that turns a claim into the post. Whole marks one that carries all of the input,
	// and so may run in part. Edited marks one of a claim that an editor has saved.
	Creates, Whole, Edited bool
}

func (k *Key) create(exists bool) Write {
	date := k.run.siteTime().Add(-time.Duration(k.run.days) * day).Format(zoneless)
	k.own, k.dates = ownClaim{date: date, since: time.Now()}, append(k.dates, date)
	body := Fields{}
	maps.Copy(body, k.input)
	// A post is a draft by default. If that is stated, WordPress numbers a slug that another claim has.
	delete(body, "status")
	delete(body, "date")
	body.set("date_gmt", date)
	body.set("slug", k.Mark)
	if k.Title != "" {
		body.set("title", k.Title)
	} else if exists { // the input of an update may have no text, and WordPress refuses an empty post
		body.set("title", k.Slug)
	}
	return Write{Kind: Create, Body: body}
}

// resent are the members that a claim lacks, or that decide what becomes of its slug and status.
var resent = []string{"status", "date", "date_gmt", "title", "parent", "password", "lang"}

func (k *Key) publish(target Row, exists bool) Write {
	if exists {
		return Write{Kind: Publish, ID: target.ID, Body: k.input, Whole: true}
	}
	w := Write{Kind: Publish, ID: target.ID, Body: Fields{}, Creates: true, Edited: k.isEdited(target)}
	names, spared := resent, w.Edited && k.SpareEdits
	if spared {
		names = []string{"parent", "lang"}
	} else if w.Whole = target.ID != k.own.id || !k.own.whole; w.Whole {
		maps.Copy(w.Body, k.input)
	}
	for _, name := range names {
		if value := k.input[name]; value != nil {
			w.Body[name] = value
		}
	}
	w.Body.set("slug", k.Slug)
	if w.Body["date"] == nil && w.Body["date_gmt"] == nil && (!spared || target.Status == rest.StatusDraft) {
		w.Body["date"] = json.RawMessage("null") // as if it never had one
	}
	if title := w.Body["title"]; (title == nil || string(title) == "null") && !spared && (k.Title != "" || w.Whole) {
		w.Body.set("title", "")
	}
	return w
}
