package batch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"maps"
	"strings"

	"github.com/wordpress/wordpress/internal/claim"
	"github.com/wordpress/wordpress/internal/phpjson"
	"github.com/wordpress/wordpress/internal/reply"
	"github.com/wordpress/wordpress/rest"
)

// maxKeyBytes leaves room in WordPress's 200 for the endings that it adds, which would otherwise cut the key short.
const maxKeyBytes = 185

// An entry is an item on its way through an import. Its Outcome is empty until decided.
type entry struct {
	Imported
	index int

	fields     claim.Fields // the input, without the slug
	wantedSlug string
	title      string
	parent     *int64
	key        *claim.Key // nil where the route has no drafts

	looked  int  // the importer's moment at the last look
	hidden  bool // the site counts an item with its slug, but does not show it
	begun   bool // it has had its turn to write
	claimed bool // it has had a claim

	ours        bool  // this run created it
	spared      bool  // this run only gave its slug to a claim that an editor had taken over
	inDoubt     bool  // a write may have run, and no lookup has told yet
	refused     error // the last write's refusal, until a lookup has told what that saved
	refusedLate bool  // that write was for the item itself, not for a claim
	setbacks    int   // requests that held only this item and failed in a way that it may have caused
}

// stored is an item as the site lists it.
type stored struct {
	ID     int64       `json:"id"`
	Slug   string      `json:"slug"`
	Status rest.Status `json:"status"`
	Parent *int64      `json:"parent"` // nil where the type has no hierarchy
	// Posts have a title, terms and users a name.
	Title rest.Rendered `json:"title"`
	Name  string        `json:"name"`
}

func (s stored) title() string {
	return strings.TrimSpace(html.UnescapeString(cmp.Or(s.Title.Raw, s.Name)))
}

func (e *entry) read(item Item) error {
	body, err := encodeBody(item.Input)
	if err != nil {
		return err
	}
	e.fields = claim.FieldsOf(body)
	var input stored
	_, _ = phpjson.Unmarshal(body, &input) // the site judges values of the wrong type
	_, _ = phpjson.Unmarshal(e.fields["title"], &input.Title.Raw)
	e.title, e.parent = input.title(), input.Parent

	slug := strings.TrimSpace(input.Slug)
	e.Key = cmp.Or(strings.TrimSpace(item.Key), slug)
	delete(e.fields, "slug")
	e.wantedSlug = slugOf(e.Key)
	switch size := len(e.wantedSlug); {
	case e.Key == "":
		return errors.New("it has neither a key nor a slug")
	case slug != "" && slugOf(slug) != e.wantedSlug:
		return fmt.Errorf("its key is sent as its slug, but the input has the slug %q", slug)
	case e.wantedSlug == "" || e.wantedSlug == "0":
		return errors.New("WordPress would take its key for no slug at all")
	case size > maxKeyBytes:
		return fmt.Errorf("its key takes %d bytes as a slug, and the limit is %d", size, maxKeyBytes)
	case e.fields["id"] != nil && string(e.fields["id"]) != "null":
		return errors.New("the input has an id, which WordPress would edit or refuse; leave the id out")
	}
	return nil
}

func (e *entry) refusal(err error) error {
	return fmt.Errorf("wordpress: cannot import %q: %w", e.Key, err)
}

// plainWrite creates the item outright or, once it has an id, updates it and leaves its slug alone.
func (e *entry) plainWrite() claim.Write {
	if e.ID != 0 {
		return claim.Write{Kind: claim.Publish, ID: e.ID, Body: e.fields}
	}
	fields := maps.Clone(e.fields)
	fields["slug"], _ = json.Marshal(e.wantedSlug) // a string always encodes
	return claim.Write{Kind: claim.Create, Body: fields}
}

func (e *entry) locate(item stored) {
	e.ID, e.Slug, e.Status = item.ID, item.Slug, item.Status
	e.Rewritten = unescaped(item.Slug) != unescaped(e.Key)
}

// mayBeSibling reports whether an item with the given parent can be at the entry's place in a hierarchy.
func (e *entry) mayBeSibling(parent *int64) bool {
	return e.parent == nil || parent == nil || *e.parent == *parent
}

// hasTitleOf tells an item from a stranger with a similar slug.
func (e *entry) hasTitleOf(item stored) bool { return e.title != "" && e.title == item.title() }

// abandon gives its outcome to an item that the import stopped short of.
func (e *entry) abandon() {
	switch {
	case e.inDoubt:
		e.Outcome, e.Err = Unknown, reply.Doubt(errors.New("wordpress: the import stopped before it could look for the item"))
	case e.ours:
		e.Outcome, e.Err = Partial, reply.Doubt(errors.New("wordpress: the import stopped before it could confirm that the new item is complete"))
	default:
		e.Outcome, e.Err = NotRun, fmt.Errorf("wordpress: %w: the import stopped before this item", ErrNotRun)
	}
}
