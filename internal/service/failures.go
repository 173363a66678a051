package service

import "fmt"

// Failures is errors.Join with a text of one line, however many errors there are.
type Failures struct {
	// Noun names the parts, in the plural, and Total counts them.
	Noun  string
	Total int

	first string
	errs  []error
}

// Add notes the error of the named part, unless it is nil.
func (l *Failures) Add(name string, err error) {
	if err == nil {
		return
	}
	if l.errs = append(l.errs, err); len(l.errs) == 1 {
		l.first = name
	}
}

// Err returns nil if no part failed.
func (l *Failures) Err() error {
	if l.errs == nil {
		return nil
	}
	return l
}

func (l *Failures) Error() string {
	return fmt.Sprintf("wordpress: %d of %d %s failed; the first is %s: %v", len(l.errs), l.Total, l.Noun, l.first, l.errs[0])
}

// Unwrap returns every error.
func (l *Failures) Unwrap() []error { return l.errs }

// FailedOperations sums up a batch's results.
func FailedOperations[R any](results []R, errOf func(R) error) error {
	failed := &Failures{Noun: "operations", Total: len(results)}
	for i, result := range results {
		failed.Add(fmt.Sprintf("operation %d", i), errOf(result))
	}
	return failed.Err()
}
