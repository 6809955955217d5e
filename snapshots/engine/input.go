package engine

import (
	"errors"
	"fmt"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

// Input is all that decides a Trace. The fields with JSON names may come from a client.
type Input struct {
	Name      string    `json:"name"`
	Source    string    `json:"source"`             // a module or a log
	Bytecode  []byte    `json:"bytecode,omitempty"` // takes the source's place, for a compiler
	Pipeline  string    `json:"pipeline"`
	Disabled  []string  `json:"disabled"` // patterns that may not apply
	Compiler  string    `json:"compiler"` // "" for the built-in passes
	Probe     []int     `json:"probe"`    // the passes of that compiler, counted from 0, to open into patterns
	Libraries []Library `json:"libraries"`
	Rules     string    `json:"rules"` // the user's own, for canonicalize

	// RulesName is the name of the rules' file.
	RulesName string `json:"-"`
	// Actions, if there are any, take the pipeline's place.
	Actions []Action `json:"-"`
	// Flags go to the compiler as they are.
	Flags []string `json:"-"`
	// ProbeAll opens every pass of the compiler.
	ProbeAll bool `json:"-"`
	// PassesOnly makes each pass of the compiler one step.
	PassesOnly bool `json:"-"`
	// IsModule says that the source is no log, whatever comments it has.
	IsModule bool `json:"-"`
}

// A Library is a module of transform sequences, which the input's script may include or start from.
type Library struct {
	Name   string `json:"name"`
	Source string `json:"source"`
}

// An Action runs a pipeline, or else applies one of its patterns to the op on a line of the input. Sessions store it.
type Action struct {
	Pipeline string `json:"pipeline"`
	Pattern  string `json:"pattern,omitempty"`
	Line     int    `json:"line,omitempty"`
}

// DefaultName is the name of an input that was given none.
const DefaultName = "input.mlir"

// Plan returns the actions that lead from the input to the last step.
func (in Input) Plan() []Action {
	if in.Actions != nil {
		return in.Actions
	}
	return []Action{{Pipeline: in.Pipeline}}
}

// isLog tells a log from a module. One dump with its header is a module, if there are passes to run on it.
func (in Input) isLog() bool {
	if in.IsModule || !external.IsLog(in.Source) {
		return false
	}
	return isBlank(in.Pipeline) || strings.Count(in.Source, "IR Dump ") > 1
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// A Run is a Trace with the input that it was made from. Questions are put about a Run.
type Run struct {
	Input
	Trace *snapshots.Trace
}

// RunOf returns the run of a trace that was made elsewhere, as far as the trace itself tells it.
func RunOf(trace *snapshots.Trace) Run {
	header := trace.Header()
	return Run{Input{Name: header.Name, Source: header.Source, Pipeline: header.Pipeline, Rules: header.Rules}, trace}
}

// An InputError is a fault in what the user gave.
type InputError struct {
	Field        string // the part of the request, such as "source" or "pipeline"
	Line, Column int    // from 1, or 0
	Message      string

	cause error
}

func (e *InputError) Error() string {
	if e.Line > 0 {
		return fmt.Sprintf("%s:%d:%d: %s", e.Field, e.Line, e.Column, e.Message)
	}
	return e.Field + ": " + e.Message
}

// Unwrap returns the parser's diagnostic, if the fault is one.
func (e *InputError) Unwrap() error { return e.cause }

// Invalid returns an *[InputError] about a field.
func Invalid(field, format string, args ...any) error {
	return &InputError{Field: field, Message: fmt.Sprintf(format, args...)}
}

// faultIn makes an error the fault of a field, and keeps its place.
func faultIn(field string, err error) error {
	d, ok := errors.AsType[*ir.Diagnostic](err)
	if !ok {
		return Invalid(field, "%v", err)
	}
	fault := &InputError{Field: field, Line: d.Line, Column: d.Column, Message: d.Message, cause: d}
	for _, note := range d.Notes {
		fault.Message += "\nnote: " + note.Message
	}
	return fault
}

// CheckStep fails unless a trace has a snapshot of that number.
func CheckStep(trace *snapshots.Trace, step int) error {
	if last := trace.Len(); step < 0 || step > last {
		return Invalid("step", "there is no step %d: the last is %d", step, last)
	}
	return nil
}

// OpAt returns the op on a line, from 1, of a step's text.
func OpAt(trace *snapshots.Trace, step, line int) (snapshots.OpID, error) {
	rows, _ := trace.Rows(step, max(line, 1)-1, 1)
	if line < 1 || len(rows) == 0 || rows[0].Op == 0 {
		return 0, Invalid("line", "there is no op on line %d of step %d", line, step)
	}
	return rows[0].Op, nil
}
