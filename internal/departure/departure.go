// Package departure is the table of the places where a built-in pass does not do what mlir-opt 22 does, because that
// would change a program's meaning. The reason that a rule gives for declining, the caveat in an exported test and
// docs/differences.md all come from it. Each other file holds one area, and testdata a counterexample for each entry.
package departure

import (
	"fmt"
	"strings"
)

// An Area is a part of the table.
type Area struct {
	Title      string
	Departures []*Departure
}

// Table has every departure.
var Table = []Area{folding, hoisting, shapes, structured, slots, vectors, warps, scripts}

// A Departure is one way in which mlir-opt 22 is wrong.
type Departure struct {
	// Name is that of the counterexample in testdata.
	Name string
	// Rules names the steps that differ. A flag stands for every step of that pass.
	Rules []string
	// Given is text without which an input cannot be such a case, if there is any.
	Given string
	// When ends the sentence "mlir-opt is wrong when". A reason puts a name in place of each part in braces.
	When string
	// Theirs and Ours say what mlir-opt and the explorer do.
	Theirs, Ours string
}

// With returns what a rule adds to its reason for declining, with names for the parts of When that are in braces.
// The sentence is put together only if it is printed.
func (d *Departure) With(names ...fmt.Stringer) fmt.Stringer { return reason{d, names} }

type reason struct {
	*Departure
	names []fmt.Stringer
}

func (r reason) String() string {
	return "mlir-opt 22 does this, and is wrong when " + r.Condition(r.names...)
}

// Condition returns When, with names for the first of its parts that are in braces.
func (d *Departure) Condition(names ...fmt.Stringer) string {
	var text strings.Builder
	for i, piece := range strings.Split(d.When, "{") {
		part, rest, _ := strings.Cut(piece, "}")
		if i > 0 && i <= len(names) {
			part = names[i-1].String()
		}
		text.WriteString(part + rest)
	}
	return text.String()
}
