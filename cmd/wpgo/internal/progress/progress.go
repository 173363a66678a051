// Package progress draws the commands' progress bar.
package progress

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// Bar is a progress bar, or none if it is nil. It ignores errors in drawing, which must not end a job.
type Bar struct{ bar *progressbar.ProgressBar }

// New starts a bar on terminal, unless that is nil. With a total of 0 it only counts.
func New(terminal io.Writer, activity string, total int) *Bar {
	if terminal == nil {
		return nil
	}
	if total <= 0 {
		total = -1
	}
	return &Bar{progressbar.NewOptions(total,
		progressbar.OptionSetWriter(terminal),
		progressbar.OptionSetDescription(activity),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0), // no goroutine that draws between our writes
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish(),
	)}
}

// Step counts one item.
func (b *Bar) Step() {
	if b != nil {
		_ = b.bar.Add(1)
	}
}

// Wipe frees the line for other output, until the next step.
func (b *Bar) Wipe() {
	if b != nil {
		_ = b.bar.Clear()
	}
}
