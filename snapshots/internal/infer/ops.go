package infer

import (
	"strings"

	"github.com/irexplorer/irexplorer/internal/align"
	"github.com/irexplorer/irexplorer/snapshots"
)

// An Op is an op of a dump.
type Op struct {
	ID           snapshots.OpID
	Name         string // without its dialect, if the dump leaves that out
	Line, Column int32  // in the dump, from 1
	LastLine     int32
}

// A Placer says where in the input each op of the first dump stands.
type Placer func([]Op) []snapshots.Location

// From is the Placer for a dump that is the input itself, and starts on a line of its file.
func From(firstLine int) Placer {
	return func(ops []Op) []snapshots.Location {
		places := make([]snapshots.Location, len(ops))
		for i, op := range ops {
			places[i] = snapshots.Location{Line: int32(firstLine) + op.Line - 1, Column: op.Column}
		}
		return places
	}
}

// Dumped returns the ops of the latest dump.
func (m *Module) Dumped() []Op { return opsOf(m.dumped) }

func opsOf(lines []*line) []Op {
	var ops []Op
	for _, l := range lines {
		if l.opName != "" {
			ops = append(ops, Op{l.op, l.opName, l.number + 1, l.indent + 1, l.last.number + 1})
		}
	}
	return ops
}

// adoptIDs pairs ops by their names. Those that custom syntax hides keep ids of their own, which are negative.
func adoptIDs(lines []*line, shown []Op) {
	var heads []*line
	var own, others []string
	for _, l := range lines {
		if l.opName != "" {
			heads, own = append(heads, l), append(own, WithoutDialect(l.opName))
			if l.match == nil {
				l.op = -l.op
			}
		}
	}
	for _, op := range shown {
		others = append(others, WithoutDialect(op.Name))
	}
	for _, pair := range align.Common(own, others) {
		heads[pair.A].op = shown[pair.B].ID
	}
	for _, l := range lines {
		l.op = l.head.op
	}
}

// WithoutDialect returns the part of an op's name that custom syntax always prints.
func WithoutDialect(op string) string { return op[strings.IndexByte(op, '.')+1:] }

// placeOps gives each line the place of its op in the input.
func placeOps(lines []*line, place Placer) {
	var places []snapshots.Location
	if place != nil {
		places = place(opsOf(lines))
	}
	for _, l := range lines {
		switch {
		case l.opName == "":
			l.input = l.head.input
		case place != nil:
			l.input, places = places[0], places[1:]
		case l.match != nil:
			l.input = l.match.input
		}
	}
}

// OpOn returns the name of the op that a line of any MLIR text may start, and where that name stands; or "".
func OpOn(text string) (name string, offset int) {
	code := strings.TrimLeft(StripComment(text), " \t")
	if code == "" {
		return "", 0
	}
	name, _ = identify(code)
	results := 0
	if code[0] == '%' {
		results = max(strings.Index(text, "= "), 0)
	}
	return name, results + max(strings.Index(text[results:], strings.TrimPrefix(name, "builtin.")), 0)
}

// Root returns the name of the op that a dump is of, and its symbol if it has one.
func Root(dump string) (name, symbol string) {
	for text := range strings.Lines(dump) {
		if text = strings.TrimSpace(text); text != "" && !DefinesAlias(text) {
			return identify(text)
		}
	}
	return "", ""
}
