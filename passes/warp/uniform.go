package warp

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
)

// isUniform reports whether v is known to be the same on all lanes when they come to a warp op or a call. The lanes of
// a kernel get the same arguments, but for the one that is their number; so it is, unless it depends on that number.
func (c *callers) isUniform(v *ir.Value, at *ir.Op) bool {
	var lane *ir.Value
	if at.Is(gpu.Warp) {
		lane = at.Named("laneid")
	}
	launch := at
	for launch != nil && !launch.Is(gpu.Launch) {
		launch = launch.Parent()
	}
	seen := map[*ir.Value]bool{}
	for pending := []*ir.Value{v}; len(pending) > 0; pending = pending[1:] {
		v := pending[0]
		if seen[v] || ir.ConstantOf(v) != nil || launch != nil && !launch.Defines(v) {
			continue
		}
		seen[v] = true
		sources, known := uniformIf(v)
		if v == lane || c.varying[v] || !known || len(seen) > mostSources {
			return false
		}
		pending = append(pending, sources...)
	}
	return true
}

// mostSources bounds the search, so that a long chain does not make the pass quadratic.
const mostSources = 1024

// uniformIf returns the values that make v uniform if they all are. It reports false if v may vary anyway.
func uniformIf(v *ir.Value) ([]*ir.Value, bool) {
	op := v.Op()
	switch {
	case op == nil && v.Block().IsEntry() && (v.Block().Parent().Is(gpu.Launch) || v.Block().Parent().Is(gpu.Func)):
		return nil, gpu.IsSameInBlock(v)
	case ir.IsParameter(v):
		return nil, true
	case op == nil && v.Block().IsEntry():
		return regionSources(v.Block().Parent(), v)
	case op == nil:
		return nil, false
	case op.Is(gpu.Warp):
		return nil, op.Body().Last().Operand(v.Index()).Type() == v.Type()
	case len(op.Regions()) > 0:
		return regionSources(op, v)
	case ir.Declares[gpu.PerLane](op):
		return nil, false
	}
	return op.Operands(), writesNothing(op)
}

func writesNothing(op *ir.Op) bool {
	effects, known := ir.OwnEffects(op)
	return known && !slices.ContainsFunc(effects, func(e ir.Effect) bool { return e.Kind != ir.Reads })
}

// regionSources is uniformIf for a result of a loop or branch, or an argument of its regions.
func regionSources(op *ir.Op, v *ir.Value) ([]*ir.Value, bool) {
	sources := ir.Controls(op)
	if loop, _ := ir.As[ir.Loop](op); slices.Contains(loop.Counters, v) {
		return sources, true
	}
	flow := ir.RegionFlow.Of(op.Def())
	if flow == nil {
		return nil, false
	}
	senders := []*ir.Op{op}
	for _, r := range op.Regions() {
		if r.HasOneBlock() {
			senders = append(senders, r.Entry().Last())
		} else if !r.Empty() {
			return nil, false
		}
	}
	for _, sender := range senders {
		if sender != op && !sender.Has(ir.ReturnLike) {
			sources = append(sources, sender.Operands()...) // It chooses where to go.
		}
		for _, transfer := range flow(op, sender, nil) {
			if i := slices.Index(transfer.Targets, v); i >= 0 {
				sources = append(sources, transfer.Sources[i].Value())
			}
		}
	}
	return sources, true
}
