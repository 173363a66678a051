package phpjson

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// A Problem is a value that could not be read and was left out.
type Problem struct {
	Path    string // dotted, with the reply's own names and positions: "3.title.rendered"
	Message string // never quotes the value, which may be secret
}

const (
	maxProblems   = 100 // of one call; the last says how many more there were
	maxPathLength = 256 // names come from the site and end up in logs
)

var (
	errErrorObject = errors.New("a WordPress error stands in place of the item")
	errNotAnItem   = errors.New("an empty value stands in place of the item")
	errNoZone      = errors.New("a time without a zone cannot be read as time.Time")
	errUnexported  = errors.New("cannot set a field behind an unexported embedded type")
	errNoRoom      = errors.New("the list is longer than the array")
)

// A mismatch is a value that does not fit its Go type.
type mismatch struct {
	found string // such as "a list"
	want  reflect.Type
	cause error // from the type's own method; not printed, as it may quote the value
}

func (m *mismatch) Error() string {
	want := m.want.String()
	if strings.Contains(want, "struct {") {
		want = "a " + m.want.Kind().String()
	}
	return "cannot read " + m.found + " as " + want
}

func (m *mismatch) Unwrap() error { return m.cause }

func describe(raw []byte) string {
	switch raw[0] {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return "this string"
	case 't', 'f':
		return "a boolean"
	}
	return "this number"
}

// A step leads to a member or, when name is nil, to a position in a list.
type step struct {
	name  []byte
	index int
}

// A journal tracks where decoding is and what it had to leave out.
type journal struct {
	path     []step
	problems []Problem
	count    int // including those past maxProblems
}

func (j *journal) enter(s step) { j.path = append(j.path, s) }

// exit leaves the current step, noting err against it. It reports whether the
// value there was read.
func (j *journal) exit(err error) bool {
	read := err == nil || errors.Is(err, errUnset)
	if !read {
		if j.count++; j.count <= maxProblems {
			j.problems = append(j.problems, Problem{j.dottedPath(), err.Error()})
		}
	}
	j.path = j.path[:len(j.path)-1]
	return read
}

// rewind forgets the problems noted since there were count of them.
func (j *journal) rewind(count int) {
	j.count = count
	j.problems = j.problems[:min(count, len(j.problems))]
}

func (j *journal) dottedPath() string {
	var path []byte
	for i, s := range j.path {
		if i > 0 {
			path = append(path, '.')
		}
		if s.name == nil {
			path = strconv.AppendInt(path, int64(s.index), 10)
		}
		path = append(path, s.name...)
		if len(path) > maxPathLength {
			return strings.ToValidUTF8(string(path[:maxPathLength]), "") + "…"
		}
	}
	return string(path)
}

// memberName returns the name of the innermost member being read.
func (j *journal) memberName() []byte {
	for i := len(j.path) - 1; i >= 0; i-- {
		if name := j.path[i].name; name != nil && !isIndex(name) {
			return name
		}
	}
	return nil
}

func (j *journal) report() []Problem {
	if j.count == 0 {
		return nil
	}
	if more := j.count - maxProblems; more > 0 {
		j.problems[maxProblems-1].Message += fmt.Sprintf(" (and %d more unreadable values, not listed)", more)
	}
	return j.problems
}
