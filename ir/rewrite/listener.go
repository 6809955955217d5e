package rewrite

import "github.com/irexplorer/irexplorer/ir"

// A Listener hears of every change that a [Rewriter] makes. It may read the IR but not change it, and between
// StepBegan and StepEnded the IR need not be valid.
type Listener interface {
	// OpInserted follows the insertion of a new op. It comes for the op and then for each op that it holds.
	OpInserted(op *ir.Op)
	// OpMoved follows the move of an op, with all that it holds, out of a block.
	OpMoved(op *ir.Op, from *ir.Block)
	// OpModified follows a change to an op's operands, attributes, successors, result types or location.
	OpModified(op *ir.Op)
	// ValueReplaced comes before uses of old become uses of with.
	ValueReplaced(old, with *ir.Value)
	// UseReplaced follows for each of those uses, with the op that has it. It comes instead of OpModified.
	UseReplaced(user *ir.Op)
	// OpErasing comes just before an op is erased, and after it came for each op that it holds.
	OpErasing(op *ir.Op)

	// BlockInserted follows the insertion of a block, or its move out of the region from, which is otherwise nil.
	BlockInserted(b *ir.Block, from *ir.Region)
	// BlockErasing comes just before a block is erased, and after OpErasing came for its ops.
	BlockErasing(b *ir.Block)
	// BlockArgumentsChanged follows a change to the number or types of a block's arguments.
	BlockArgumentsChanged(b *ir.Block)

	// StepBegan opens a step: a pattern about to be tried, or any other named change.
	StepBegan(step *Step)
	// StepNoted adds a note to the open step.
	StepNoted(note Note)
	// StepConcerns names the op that the open step is about, and which of its results.
	StepConcerns(op *ir.Op, result int)
	// StepEnded closes the innermost open step, after which the IR is valid. A pattern that changed nothing has
	// declined; result has its reason if the rewriter explains. An error stops the pass.
	StepEnded(result Result) error
}

// Deaf ignores everything. Embed it in a listener that cares for a few events.
type Deaf struct{}

func (Deaf) OpInserted(*ir.Op)                   {}
func (Deaf) OpMoved(*ir.Op, *ir.Block)           {}
func (Deaf) OpModified(*ir.Op)                   {}
func (Deaf) ValueReplaced(_, _ *ir.Value)        {}
func (Deaf) UseReplaced(*ir.Op)                  {}
func (Deaf) OpErasing(*ir.Op)                    {}
func (Deaf) BlockInserted(*ir.Block, *ir.Region) {}
func (Deaf) BlockErasing(*ir.Block)              {}
func (Deaf) BlockArgumentsChanged(*ir.Block)     {}
func (Deaf) StepBegan(*Step)                     {}
func (Deaf) StepConcerns(*ir.Op, int)            {}
func (Deaf) StepNoted(Note)                      {}
func (Deaf) StepEnded(Result) error              { return nil }
