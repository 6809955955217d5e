// Package uses finds the uses of a value in one part of a function, for the patterns that know more about it there.
package uses

import (
	"iter"

	"github.com/irexplorer/irexplorer/ir"
)

// few is how many uses are cheaper to look at than any ops.
const few = 32

// Among returns the uses of v by ops, which are the ops that pass the test isAmong. It takes time for the ops or for
// the uses of v, whichever are fewer.
func Among(v *ir.Value, ops iter.Seq[*ir.Op], isAmong func(*ir.Op) bool) (found []*ir.Use) {
	rest := v.FirstUse()
	advance := func() {
		if isAmong(rest.Owner()) {
			found = append(found, rest)
		}
		rest = rest.Next()
	}
	for i := 0; i < few && rest != nil; i++ {
		advance()
	}
	var byOps []*ir.Use
	for op := range ops {
		if rest == nil {
			return found
		}
		advance()
		for i := range op.NumOperands() {
			if op.Operand(i) == v {
				byOps = append(byOps, op.Use(i))
			}
		}
	}
	if rest == nil {
		return found
	}
	return byOps
}
