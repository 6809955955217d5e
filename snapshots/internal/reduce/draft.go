package reduce

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// A draft is a copy of the module that edits are being made to.
type draft struct {
	module   *ir.Op
	dialects *ir.Registry
	// standIns are the arguments that were made for values that were cut.
	standIns map[*ir.Value]bool
	// released are the values that have lost a use.
	released []*ir.Value
	// changed are the functions whose arguments or results are no longer what their types say.
	changed map[*ir.Op]bool
	// broken is set by an edit that could not be made.
	broken bool
}

func newDraft(module *ir.Op, dialects *ir.Registry) *draft {
	return &draft{module: module, dialects: dialects, standIns: map[*ir.Value]bool{}, changed: map[*ir.Op]bool{}}
}

// cut erases an op. What still uses one of its results gets an argument of the function in its place.
func (d *draft) cut(op *ir.Op) {
	if op.Erased() {
		return
	}
	for _, result := range op.Results() {
		if result.Unused() {
			continue
		}
		function := functionAround(op)
		if function == nil {
			d.broken = true
			return
		}
		result.ReplaceAllUses(d.addArgument(function, result.Type()))
	}
	for inner := range op.PreOrder() {
		d.released = append(d.released, inner.Operands()...)
	}
	op.Erase()
}

func (d *draft) addArgument(function *ir.Op, t ir.Type) *ir.Value {
	argument := function.Body().AddArg(t, ir.Unknown)
	d.standIns[argument], d.changed[function] = true, true
	return argument
}

// finish makes the functions whole again, and reports whether the draft is valid.
func (d *draft) finish() bool {
	if d.broken {
		return false
	}
	for _, v := range d.released {
		d.keepAlive(v)
	}
	for function := range d.changed {
		if function.Erased() || function.Region(0).Empty() {
			continue
		}
		if exit := onlyExit(function); exit != nil {
			exit.SetOperands(slices.DeleteFunc(exit.Operands(), func(v *ir.Value) bool { return d.standIns[v] }))
		}
		function.Body().EraseArgs(func(v *ir.Value) bool { return d.standIns[v] && v.Unused() })
		if !retype(function, d.dialects) {
			return false
		}
	}
	return ir.Verify(d.module, d.dialects) == nil
}

// keepAlive returns a value that has lost its last use from its function. Else a pass would erase its op before the
// fault could show, and a check would not see what it computes.
func (d *draft) keepAlive(v *ir.Value) {
	op := v.Op()
	if op == nil || op.Erased() || !v.Unused() || isLeaf(op) {
		return
	}
	function := op.Parent()
	if !isFunction(function) {
		return
	}
	exit := onlyExit(function)
	if exit == nil || op.Block() != exit.Block() && !op.Block().IsEntry() {
		return
	}
	results := slices.DeleteFunc(exit.Operands(), func(v *ir.Value) bool { return d.standIns[v] })
	if len(results) == 0 || hasBuiltinType(function) {
		exit.SetOperands(append(results, v))
		d.changed[function] = true
	}
}

// isLeaf reports whether an op depends on nothing, as a constant does.
func isLeaf(op *ir.Op) bool { return op.NumOperands()+len(op.Regions()) == 0 }

// isTerminator takes the last op of a block for one, unless its dialect is known to say otherwise.
func isTerminator(op *ir.Op) bool {
	if op.Has(ir.Unregistered) {
		return op.Next() == nil && op.NumResults()+len(op.Regions()) == 0 && !op.Parent().Has(ir.NoTerminator)
	}
	return op.Has(ir.Terminator)
}
