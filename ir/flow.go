package ir

// A Transfer is one way for control to enter a region of an op, or to leave the op.
type Transfer struct {
	// To is the region entered, or nil for the point after the op.
	To *Region
	// Sources are the operands handed over, of the op itself or of the terminator that control leaves.
	Sources []*Use
	// Targets receive them, pairwise: arguments of the region's entry block, or results of the op.
	Targets []*Value
}

// RegionFlow is how control and values move through an op's regions. It lists the transfers out of from, which is the
// op itself or a terminator directly within it. Constants is nil, or has what is known of each operand of from.
var RegionFlow = NewHook[func(op, from *Op, constants []Attr) []Transfer]()

// A Loop describes an op that runs regions repeatedly.
type Loop struct {
	// Bodies are the regions that repeat.
	Bodies []*Region
	// Inits, Carried and Yielded are, for each value carried round the loop, the operand that starts it, its block
	// argument, and the terminator's operand that continues it.
	Inits   []*Use
	Carried []*Value
	Yielded []*Use
	// Results has the final value of each, or is nil if the loop's results are something else.
	Results []*Value
	// Runs is set if the body is known to run at least once.
	Runs bool
}

// LoopOf describes the ops that are loops.
var LoopOf = NewHook[func(op *Op) Loop]()

// UsesIn returns n operands of op from start.
func (op *Op) UsesIn(start, n int) []*Use {
	uses := make([]*Use, n)
	for i := range uses {
		uses[i] = &op.operands[start+i]
	}
	return uses
}
