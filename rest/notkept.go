package rest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// NotKeptError reports a write that WordPress carried out only in part, although it answered with success.
// The call returns the stored item with it. Sending the same write again changes nothing.
type NotKeptError struct {
	// Route is that of the request, and ID the item's, if it has one.
	Route string
	ID    int64
	// Created reports that the write made the item. The error then matches [ErrOutcomeUnknown], since a repeat would make another.
	Created bool
	// Fields maps each field that was not kept, such as "tags" or "meta.price", to what became of it.
	Fields map[string]string
}

func (e *NotKeptError) Error() string {
	const maxListed = 10
	var listed []string
	for _, path := range slices.Sorted(maps.Keys(e.Fields))[:min(len(e.Fields), maxListed)] {
		listed = append(listed, oneLine(path+": "+e.Fields[path]))
	}
	done := "saved"
	if e.Created {
		done = fmt.Sprintf("created item %d", e.ID)
	}
	return fmt.Sprintf("wordpress: %s: the site %s, but did not keep all that was sent (%s)", e.Route, done, strings.Join(listed, "; "))
}

// Is matches [ErrOutcomeUnknown] after a create.
func (e *NotKeptError) Is(target error) bool { return e.Created && target == ErrOutcomeUnknown }
