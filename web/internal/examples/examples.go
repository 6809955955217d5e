// Package examples holds the modules of the first page's gallery.
package examples

import "embed"

//go:embed *.mlir
var files embed.FS

// Example is a module with the passes that it shows off. Its text is in the file Name.mlir.
type Example struct {
	Name, Pipeline, Title, Summary string
}

// Family is the examples of one kind of pass.
type Family struct {
	Title    string
	View     string // the view that its examples open in
	Examples []Example
}

// Families returns the gallery. The first example is the one that the editor opens with.
func Families() []Family {
	return []Family{
		{"Folding and patterns", "", []Example{
			{
				"constants", "canonicalize", "Constants fold away",
				"Twelve ops become four, one fold or pattern at a time.",
			},
			{
				"branches", "canonicalize,cse", "A branch that is never taken",
				"Blocks die and merge, and a repeated sum is shared.",
			},
			{
				"layer", "canonicalize,cse", "A linalg layer learns its sizes",
				"Casts go, sizes spread, and two transposes cancel.",
			},
		}},
		{"Hoisting", "", []Example{
			{
				"loop-nest", "loop-invariant-code-motion", "Out of a loop nest",
				"Each op climbs as far as its operands allow.",
			},
			{
				"division", "loop-invariant-code-motion", "The division that must stay",
				"One division is safe to run early. The other may trap.",
			},
		}},
		{"Memory to registers", "", []Example{
			{"gcd", "mem2reg", "Euclid's algorithm", "Stack slots become block arguments at the loop's head."},
			{"escape", "mem2reg", "A slot that escapes", "One variable is promoted, and a call pins the other."},
			{"struct", "sroa,mem2reg", "A struct, field by field", "The aggregate is split first, and then promoted."},
		}},
		{"Warp distribution", "lanes", []Example{
			{
				"softmax", "warp-distribute,canonicalize", "Softmax across 32 lanes",
				"From all on lane 0 to two elements a lane, with shuffles.",
			},
			{
				"tile", "warp-distribute,canonicalize", "A tile, a column for each lane",
				"Reads and a sum in two dimensions leave the warp region.",
			},
			{
				"row-norms", "warp-distribute,canonicalize", "A reduction in a gpu.func",
				"One thread's sum becomes five shuffles.",
			},
		}},
		{"Transform scripts", "script", []Example{
			{
				"handles", "transform-interpreter", "One loop of two",
				"Handles pick which loop is hoisted and which unrolled.",
			},
			{
				"consumed", "transform-interpreter", "A handle used too late",
				"Follow the error back to the op that consumed it.",
			},
		}},
	}
}

// Find returns the example of a name.
func Find(name string) (Example, bool) {
	for _, family := range Families() {
		for _, example := range family.Examples {
			if example.Name == name {
				return example, true
			}
		}
	}
	return Example{}, false
}

// Source returns the example's MLIR.
func (e Example) Source() string {
	text, _ := files.ReadFile(e.Name + ".mlir") // a test runs every example
	return string(text)
}
