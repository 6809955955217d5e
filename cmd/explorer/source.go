package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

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
