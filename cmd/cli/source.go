package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unsafe"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// A source is an input file, which diagnostics quote.
type source struct {
	name   string
	text   string // as read, and not yet decoded
	stderr io.Writer
	lines  []string // once a diagnostic needs them
}

func isStdin(path string) bool { return path == "-" || path == "" }

// readSource reads a FILE argument, which may be "-", or one byte more of it than the limit allows.
func readSource(cmd *cobra.Command, path string, limit int) (*source, error) {
	return readSized(cmd, path, limit, func(int) {})
}

// readSoleInput is [readSource] for the module of a command that works on it and exits.
func readSoleInput(cmd *cobra.Command, path string, limit int) (*source, error) {
	return readSized(cmd, path, limit, func(size int) { postponeCollection(cmd, size) })
}

// readSized tells the input's size as soon as that is known.
func readSized(cmd *cobra.Command, path string, limit int, tell func(size int)) (*source, error) {
	name, in := "<stdin>", cmd.InOrStdin()
	size := 0
	if !isStdin(path) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil {
			size = int(min(info.Size(), int64(limit)))
		}
		name, in = path, file
	}
	if size > 0 {
		tell(size) // Before reading, so that the text can lie in huge pages too.
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := data.ReadFrom(io.LimitReader(in, int64(limit)+1))
	if size == 0 {
		tell(data.Len())
	}
	text := unsafe.String(unsafe.SliceData(data.Bytes()), data.Len())
	return &source{name: name, text: text, stderr: cmd.ErrOrStderr()}, err
}

// report prints a diagnostic and its notes, each with its line and a caret.
func (s *source) report(d *ir.Diagnostic) {
	d.File = cmp.Or(d.File, s.name)
	fmt.Fprintln(s.stderr, d.Error())
	if s.lines == nil {
		text, _ := asm.Decode(s.text, len(s.text)) // An input that does not decode has no lines to quote.
		s.lines = strings.Split(text, "\n")
	}
	if d.File == s.name && d.Line > 0 && d.Line <= len(s.lines) && d.Column > 0 {
		quote(s.stderr, strings.TrimSuffix(s.lines[d.Line-1], "\r"), d.Column-1)
	}
	for _, note := range d.Notes {
		s.report(note)
	}
}

// quote prints the part of a line around an offset, and a caret under that.
func quote(w io.Writer, line string, offset int) {
	const margin = 160
	offset = min(offset, len(line))
	before, after := line[max(0, offset-margin):offset], line[offset:min(len(line), offset+margin)]
	printable := func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return '?'
		}
		return r
	}
	blank := func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}
	fmt.Fprintf(w, "%s\n%s^\n", strings.Map(printable, before+after), strings.Map(blank, before))
}

// fail reports err if it is a diagnostic, and returns the error with which the command ends.
func (s *source) fail(err error) error {
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok {
		s.report(d)
		return reportedError{d.Error()}
	}
	return err
}

// A reportedError is [errReported] with the words of its diagnostic, which a watched page shows too.
type reportedError struct{ words string }

func (e reportedError) Error() string { return e.words }

func (reportedError) Unwrap() error { return errReported }
