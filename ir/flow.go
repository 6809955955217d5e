package ir

import "slices"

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

// A Loop is the interface of an op that runs regions repeatedly.
type Loop struct {
	// Bodies are the regions that repeat.
	Bodies []*Region
	// Counters are the block arguments that count the iterations.
	Counters []*Value
	// Inits, Carried and Yielded are, for each value carried round the loop, the operand that starts it, its block
	// argument, and the terminator's operand that continues it. A parallel loop has only the first.
	Inits   []*Use
	Carried []*Value
	Yielded []*Use
	// Results has the final value of each, or is nil if the loop's results are something else.
	Results []*Value
	// Runs is set if the first body is known to run at least once.
	Runs bool
	// Ends is set if the number of iterations is known to be finite.
	Ends bool
}

// Controls returns the operands by which a loop or an op with a [RegionFlow] decides what runs: those that it does not
// hand on. It is undefined behaviour for one to be poison.
func Controls(op *Op) []*Value {
	if len(op.Regions()) == 0 {
		return nil
	}
	var handedOn []*Use
	if loop, ok := As[Loop](op); ok {
		handedOn = loop.Inits
	} else if flow := RegionFlow.Of(op.def); flow != nil {
		for _, transfer := range flow(op, op, nil) {
			handedOn = append(handedOn, transfer.Sources...)
		}
	} else {
		return nil
	}
	var controls []*Value
	for _, use := range op.UsesIn(0, op.NumOperands()) {
		if !slices.Contains(handedOn, use) {
			controls = append(controls, use.value)
		}
	}
	return controls
}

// UsesIn returns n operands of op from start.
func (op *Op) UsesIn(start, n int) []*Use {
	uses := make([]*Use, n)
	for i := range uses {
		uses[i] = &op.operands[start+i]
	}
	return uses
}
