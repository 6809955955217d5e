package ir

import (
	"errors"
	"fmt"
)

// Severity is the word after a diagnostic's position.
type Severity string

// The severities. The zero value means [Error].
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Remark  Severity = "remark"
	Note    Severity = "note"
)

// A Diagnostic is a message about a place in the input. Line is 0 if the place is not known, and File is "" for the
// file being read.
type Diagnostic struct { //nolint:errname // It is also a remark or a note.
	Severity     Severity
	File         string
	Line, Column int
	Message      string
	Notes        []*Diagnostic
}

// Error formats the diagnostic as file:line:column: error: message.
func (d *Diagnostic) Error() string {
	severity := d.Severity
	if severity == "" {
		severity = Error
	}
	switch {
	case d.Line == 0:
		return fmt.Sprintf("<unknown>:0: %s: %s", severity, d.Message)
	case d.File == "":
		return fmt.Sprintf("%d:%d: %s: %s", d.Line, d.Column, severity, d.Message)
	}
	return fmt.Sprintf("%s:%d:%d: %s: %s", d.File, d.Line, d.Column, severity, d.Message)
}

// WithNote adds a note about another op and returns d.
func (d *Diagnostic) WithNote(op *Op, format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, op.Diagnose(Note, format, args...))
	return d
}

// Diagnose returns a diagnostic at the op's place in the input text or, for an op that a pass made, at its location.
func (op *Op) Diagnose(severity Severity, format string, args ...any) *Diagnostic {
	d := &Diagnostic{Severity: severity, Message: fmt.Sprintf(format, args...)}
	loc, located := FileLocOf(op.loc)
	if op.Pos.Line != 0 {
		d.Line, d.Column = int(op.Pos.Line), int(op.Pos.Column)
	}
	if located && (d.Line == 0 || d.Line == int(loc.Line) && d.Column == int(loc.Column)) {
		d.File, d.Line, d.Column = loc.File, int(loc.Line), int(loc.Column)
	}
	return d
}

// Errorf returns an error at op whose message starts with the op's name.
func (op *Op) Errorf(format string, args ...any) *Diagnostic {
	return op.Diagnose(Error, "'%s' op %s", op.Name(), fmt.Sprintf(format, args...))
}

// locate places an error at op, unless it has a place already.
func (op *Op) locate(err error) error {
	if err == nil {
		return nil
	}
	if located, ok := errors.AsType[*Diagnostic](err); ok {
		return located
	}
	return op.Errorf("%v", err)
}
