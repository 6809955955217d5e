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

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// A source is an input file, which diagnostics quote.
type source struct {
	name string
	// data is the file as read, until text, which is decoded, takes its place.
	data   []byte
	text   string
	stderr io.Writer
	lines  []string // once a diagnostic needs them
}

// readSource reads a FILE argument, which may be "-", or one byte more of it than the limit allows.
func readSource(cmd *cobra.Command, path string, limit int) (*source, error) {
	name, in := "<stdin>", cmd.InOrStdin()
	var data bytes.Buffer
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil {
			data.Grow(int(min(info.Size(), int64(max(limit, 0)))) + bytes.MinRead)
		}
		name, in = path, file
	}
	_, err := data.ReadFrom(io.LimitReader(in, int64(limit)+1))
	postponeCollection(data.Len())
	return &source{name: name, data: data.Bytes(), stderr: cmd.ErrOrStderr()}, err
}

// parseSource reads and parses a FILE argument, and reports its faults.
func parseSource(cmd *cobra.Command, path string, config asm.Config) (*source, *asm.File, error) {
	src, err := readSource(cmd, path, config.MaxInput)
	if err != nil {
		return nil, nil, err
	}
	file, err := asm.Parse(src.name, src.data, config)
	if err != nil {
		return nil, nil, src.fail(err)
	}
	src.data, src.text = nil, file.Text
	return src, file, nil
}

// report prints a diagnostic and its notes, each with its line and a caret.
func (s *source) report(d *ir.Diagnostic) {
	d.File = cmp.Or(d.File, s.name)
	fmt.Fprintln(s.stderr, d.Error())
	if s.lines == nil {
		text, _ := asm.Decode(s.data) // An input that does not decode has no lines to quote.
		s.lines = strings.Split(cmp.Or(text, s.text), "\n")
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
		return errReported
	}
	return err
}
