package warp

import (
	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

func (r *run) hoistUniform() *rewrite.Pattern {
	const summary = "A scalar op that needs nothing from the region gives every lane the same result, so it moves to " +
		"before it."
	return &rewrite.Pattern{Name: "HoistUniform", Summary: summary, Kind: rewrite.KindHoist, Apply: r.hoistOp}
}

func (r *run) hoistOp(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	warp := op.Parent()
	for _, v := range op.Results() {
		if ir.Is[*ir.VectorType](v.Type()) {
			return rw.Decline("%v is a vector, which is better dealt out than computed by every lane", v)
		}
	}
	for _, v := range op.Operands() {
		if warp.Defines(v) {
			return rw.Decline("%v is defined inside the region", v)
		}
	}
	switch {
	case len(op.Regions()) > 0:
		return rw.Decline("it holds a region")
	case !ir.IsEffectFree(op):
		return rw.Decline("it may touch memory, which every lane would then do")
	}
	if ir.MayTrap(op) {
		if safe := r.checkSafeOnAllLanes(rw, op); !safe.OK() {
			return safe
		}
	}
	rw.MoveBefore(op, warp)
	return rewrite.Applied
}

// checkSafeOnAllLanes declines unless op, which may trap, would do on every lane what lane 0 is sure to do.
func (r *run) checkSafeOnAllLanes(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	for _, v := range op.Operands() {
		if !r.callersAround(op).isUniform(v, op.Parent()) {
			const reason = "it may trap, and %v may differ from lane to lane; %v"
			return rw.Decline(reason, v, departure.WarpHoistedTrap.With(v))
		}
	}
	if ir.Declares[gpu.PerLane](op) {
		return rw.Decline("it exchanges values among lanes, and only lane 0 runs it here")
	}
	for earlier := op.Prev(); earlier != nil; earlier = earlier.Prev() {
		if ir.MayStop(earlier) {
			const reason = "it may trap, and must follow %v, which may print, stop the run or never end; %v"
			return rw.Decline(reason, earlier, departure.TrapPastGuard.With(earlier))
		}
	}
	return rewrite.Applied
}

func (r *run) hoistFromAll(rw *rewrite.Rewriter, function *ir.Op) {
	hoist := r.hoistUniform()
	for op := range function.PostOrder() {
		if op.Is(gpu.Warp) {
			hoistFrom(rw, hoist, op)
		}
	}
}

func hoistFrom(rw *rewrite.Rewriter, hoist *rewrite.Pattern, warp *ir.Op) {
	loc := rw.Loc
	for op := range warp.Body().Ops() {
		if !op.Is(gpu.Yield) {
			rw.Try(hoist, op)
		}
	}
	rw.Loc = loc
}
