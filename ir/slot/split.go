package slot

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// An Aggregate is an op whose first result points to a slot with numbered parts.
type Aggregate struct {
	// Slot returns the whole slot, or an objection to splitting it whatever its uses are.
	Slot func(op *ir.Op) (s Slot, objection string)
	// Allocate makes a slot for one part.
	Allocate func(rw *rewrite.Rewriter, op *ir.Op, whole Slot, part int64) Slot
	// Finish, which may be nil, adjusts a part once all its users are rewired. The whole slot is still there.
	Finish func(rw *rewrite.Rewriter, whole Slot, position int64, part Slot)
}

// A Plan gathers what the uses of a slot need if it is to be split.
type Plan interface {
	// Need asks for a slot for a part.
	Need(part int64)
	// Confine asks that no more than size bytes be reached through a pointer.
	Confine(ptr *ir.Value, size int64)
}

// A PartAccessor is an op that can use the parts of a slot in place of the whole. Every field may be nil, but Rewire
// goes with Parts.
type PartAccessor struct {
	// Parts adds to the plan what this use of the whole slot needs, or objects and adds nothing.
	Parts func(use *ir.Use, whole Slot, plan Plan) (objection string)
	// Rewire changes or replaces op, so that it no longer uses the whole slot. Only the parts that some op needed
	// exist. The rewriter is just before op.
	Rewire func(rw *rewrite.Rewriter, op *ir.Op, whole Slot, parts map[int64]Slot)
	// Within objects unless this use of a pointer reaches at most size bytes. It may confine pointers that the op
	// makes.
	Within func(use *ir.Use, size int64, plan Plan) (objection string)
}

// The hooks of sroa.
var (
	Aggregates    = ir.NewHook[*Aggregate]()
	PartAccessors = ir.NewHook[*PartAccessor]()
)
