package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/wordpress/wordpress/cmd/wpgo/internal/progress"
	"github.com/wordpress/wordpress/cmd/wpgo/internal/text"
)

const flushSize = 64 << 10

// A lineWriter buffers whole lines, so that neither a failure nor the progress bar can split one.
type lineWriter struct {
	out     *os.File
	line    bytes.Buffer // the latest, before escaping
	pending bytes.Buffer
	count   int

	terminal io.Writer // nil for no bar
	bar      *progress.Bar
}

func newLineWriter(out *os.File, terminal io.Writer) *lineWriter {
	return &lineWriter{out: out, terminal: terminal}
}

// expect starts the bar. A total of 0 is unknown.
func (w *lineWriter) expect(total int) {
	if w.bar == nil {
		w.bar = progress.New(w.terminal, "exporting", total)
	}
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
	w.expect(0)
	w.bar.Step()
	if w.pending.Len() < flushSize {
		return nil
	}
	return w.flush()
}

func (w *lineWriter) flush() error {
	if w.bar != nil && term.IsTerminal(int(w.out.Fd())) {
		w.bar.Wipe()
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
