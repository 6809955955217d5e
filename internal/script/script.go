// Package script has the terms in which the transform dialect, which declares ops, speaks to the pass that
// runs them: the roles of an op, and what a handle stands for (handles.go).
package script

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// The attributes that scripts put on other ops.
const (
	// WithNamedSequence marks a symbol table that may hold named sequences.
	WithNamedSequence = "transform.with_named_sequence"
	// TargetTag names an op, so that the interpreter can take it as the payload's root.
	TargetTag = "transform.target_tag"
	// SilenceTracking lets a transform op replace payload that a live handle then loses.
	SilenceTracking = "transform.silence_tracking_failures"
	// Consumed and ReadOnly say what a named sequence does with an argument.
	Consumed = "transform.consumed"
	ReadOnly = "transform.readonly"
)

// A Role is a set of parts that an op can play in a script: what MLIR calls its interfaces and traits.
type Role uint8

// The roles.
const (
	// Applies marks an op that the interpreter runs.
	Applies Role = 1 << iota
	// Matches marks an op that may stand in a matcher.
	Matches
	// DescribesPatterns marks an op that stands in transform.apply_patterns.
	DescribesPatterns
	// RepeatsHandles lets an op consume a handle that it also takes as a later operand.
	RepeatsHandles
	// ProducesParams marks an op that only reads, and gives only parameters.
	ProducesParams
	// TopLevel marks an op whose block argument is its operand or, if it has none, the payload's root.
	TopLevel
)

// Roles gives an op its roles.
var Roles = ir.NewHook[Role]()

// Plays reports whether op has a role.
func Plays(op *ir.Op, role Role) bool { return Roles.Of(op.Def())&role != 0 }

// ConsumedOperands returns the positions of the operands whose handles op consumes.
func ConsumedOperands(op *ir.Op) []int {
	all, _ := ir.OwnEffects(op)
	all = slices.DeleteFunc(all, func(e ir.Effect) bool { return e.Kind != ir.Frees })
	var consumed []int
	for i, operand := range op.Operands() {
		if slices.Contains(all, ir.Effect{Kind: ir.Frees, On: operand}) {
			consumed = append(consumed, i)
		}
	}
	return consumed
}

// ParamOperand stands, among the options of a pass, for one of the op's parameters.
type ParamOperand struct {
	ir.AttrBase
	// Index counts from the operand after the target.
	Index int64
}

func (a ParamOperand) Print(w *ir.Text) {
	w.Printf("#transform.param_operand<index = %v>", ir.IntOf(ir.I64, a.Index))
}

func (a ParamOperand) String() string { return ir.Sprint(a) }
