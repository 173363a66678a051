package pipeline_test

import (
	"context"
	"errors"
	"testing"

	"github.com/wordpress/wordpress/internal/pipeline"
	"github.com/wordpress/wordpress/rest"
)

// countingLife counts the functions that wait for its end, which context.AfterFunc hands to it.
type countingLife struct {
	context.Context
	waiting int
}

func (*countingLife) Value(any) any { return nil } // or package context would find the context inside

func (l *countingLife) AfterFunc(func()) func() bool {
	l.waiting++
	return func() bool { l.waiting--; return true }
}

func TestFinishedWorkLeavesNothingWithTheClient(t *testing.T) {
	life := &countingLife{Context: t.Context()}
	_, finish := pipeline.WithinLife(t.Context(), life)
	during := life.waiting
	finish()
	if during != 1 || life.waiting != 0 {
		t.Errorf("%d waited during the work and %d after it, want 1 and 0", during, life.waiting)
	}
}

func TestClosingTheClientEndsWork(t *testing.T) {
	life, closeClient := context.WithCancel(t.Context())
	ctx, finish := pipeline.WithinLife(t.Context(), life)
	defer finish()
	closeClient()
	<-ctx.Done()
	if cause := context.Cause(ctx); !errors.Is(cause, rest.ErrClosed) {
		t.Errorf("the cause is %v", cause)
	}
}
