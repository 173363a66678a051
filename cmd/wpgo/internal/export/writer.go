package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/wordpress/wordpress/cmd/wpgo/internal/text"
)

const flushSize = 64 << 10

// A lineWriter buffers whole lines, so that neither a failure nor the progress bar can split one.
// It ignores errors in drawing the bar, which must not end an export.
type lineWriter struct {
	out     *os.File
	line    bytes.Buffer // the latest, before escaping
	pending bytes.Buffer
	count   int

	terminal io.Writer // nil for no bar
	bar      *progressbar.ProgressBar
}

func newLineWriter(out *os.File, terminal io.Writer) *lineWriter {
	return &lineWriter{out: out, terminal: terminal}
}

// expect starts the bar. A total of 0 is unknown.
func (w *lineWriter) expect(total int) {
	if w.terminal == nil || w.bar != nil {
		return
	}
	if total <= 0 {
		total = -1
	}
	w.bar = progressbar.NewOptions(total,
		progressbar.OptionSetWriter(w.terminal),
		progressbar.OptionSetDescription("exporting"),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(30),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0), // no goroutine that draws between our writes
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish(),
	)
}

func (w *lineWriter) write(value any) error {
	w.line.Reset()
	encoder := json.NewEncoder(&w.line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	w.pending.Write(text.AppendJSON(w.pending.AvailableBuffer(), w.line.Bytes()))
	w.count++
	if w.expect(0); w.bar != nil {
		_ = w.bar.Add(1)
	}
	if w.pending.Len() < flushSize {
		return nil
	}
	return w.flush()
}

func (w *lineWriter) flush() error {
	if w.bar != nil && term.IsTerminal(int(w.out.Fd())) {
		w.wipeBar()
	}
	if _, err := w.pending.WriteTo(w.out); err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}

// commit flushes and, if the output is a file, waits for the disk: a checkpoint must not outlive its lines.
func (w *lineWriter) commit() error {
	if err := w.flush(); err != nil {
		return err
	}
	if info, err := w.out.Stat(); err == nil && info.Mode().IsRegular() {
		return w.out.Sync()
	}
	return nil
}

func (w *lineWriter) wipeBar() {
	if w.bar != nil {
		_ = w.bar.Clear()
	}
}
