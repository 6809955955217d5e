package hoist

import (
	"fmt"

	"github.com/irexplorer/irexplorer/internal/departure"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// A motion moves ops out of one loop, and remembers what it has learnt of that.
type motion struct {
	rw   *rewrite.Rewriter
	loop *ir.Op
	ir.Loop
	*memory
	// stop is the first op of the body that may stop the run, if stopKnown is set.
	stop      *ir.Op
	stopKnown bool
}

func newMotion(rw *rewrite.Rewriter, loop *ir.Op) *motion {
	return &motion{rw: rw, loop: loop, Loop: loopOf(loop), memory: new(memory)}
}

func isLoop(op *ir.Op) bool { return ir.Declares[ir.Loop](op) }

func loopOf(op *ir.Op) ir.Loop {
	loop, _ := ir.As[ir.Loop](op)
	return loop
}

// A rule moves one op out of the loop that holds it.
type rule struct {
	name, summary string
	apply         func(m *motion, op *ir.Op) rewrite.Result
}

// in returns the rule as a pattern for the ops of one loop, or of any if m is nil.
func (r rule) in(m *motion) *rewrite.Pattern {
	apply := func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		switch {
		case !isLoop(op.Parent()):
			return rw.Decline("it lies within %v, and can leave the loop only along with that", op.Parent())
		case op.Has(ir.Terminator):
			return rw.Decline("it ends the loop's body")
		case m == nil:
			return r.apply(newMotion(rw, op.Parent()), op)
		}
		return r.apply(m, op)
	}
	return &rewrite.Pattern{Name: r.name, Summary: r.summary, Kind: rewrite.KindHoist, Apply: apply}
}

// complete makes p a pass that offers its loops, innermost first, to hoist, which applies the rule.
func (r rule) complete(p *pass.Pass, hoist func(*motion)) *pass.Pass {
	patterns := []*rewrite.Pattern{r.in(nil)}
	run := func(env *pass.Env, root *ir.Op) error {
		known := new(memory)
		for op := range root.PostOrder() {
			if op != root && isLoop(op) {
				hoist(&motion{rw: env.Rewriter, loop: op, Loop: loopOf(op), memory: known})
			}
		}
		return nil
	}
	rules := func(op *ir.Op) []*rewrite.Pattern {
		for parent := op.Parent(); parent != nil; parent = parent.Parent() {
			if isLoop(parent) {
				return patterns
			}
		}
		return nil
	}
	p.Patterns = func(*ir.Registry) []*rewrite.Pattern { return patterns }
	p.New = pass.Always(pass.Instance{Local: true, Run: run, Rules: rules})
	return p
}

// checkInvariant declines if op uses, in its regions too, a value that the loop defines outside op.
func (m *motion) checkInvariant(op *ir.Op) rewrite.Result {
	for user := range op.PostOrder() {
		for i := range user.NumOperands() {
			if v := user.Operand(i); v.Block() != nil && v.Block().Parent() == m.loop {
				return m.rw.Decline("%v is defined inside the loop, so it may differ in each iteration", v)
			}
		}
	}
	return rewrite.Applied
}

// checkReached declines unless op, which must not run where it would not have, is sure to run once the loop begins.
// Risk says what op may do; the departure is how mlir-opt goes wrong if the loop does not run.
func (m *motion) checkReached(op *ir.Op, risk any, wrong *departure.Departure) rewrite.Result {
	if !m.Runs {
		return m.rw.Decline("%v, and the loop is not known to run; %v", risk, wrong.With())
	}
	if op.Block() != m.Bodies[0].Entry() {
		return m.rw.Decline("%v, and the loop may end before it gets there; %v", risk, wrong.With())
	}
	if stop := m.firstStop(); stop != nil && stop.IsBefore(op) {
		const reason = "%v, and must not come before %v, which may print, stop the program or never end; %v"
		return m.rw.Decline(reason, risk, stop, departure.TrapPastGuard.With(stop))
	}
	return rewrite.Applied
}

// checkHarmless declines if op may trap, never end or branch on poison, and is not sure to run.
func (m *motion) checkHarmless(op *ir.Op) rewrite.Result {
	if culprit := ir.FirstTrapping(op); culprit != nil {
		return m.checkReached(op, trap{op, culprit}, departureFor(culprit))
	}
	if v := m.poisonousControl(op); v != nil {
		return m.checkReached(op, fmt.Sprintf("it branches on %v, which may be poison", v), departure.BranchOnPoison)
	}
	return rewrite.Applied
}

func departureFor(culprit *ir.Op) *departure.Departure {
	switch {
	case isLoop(culprit):
		return departure.EndlessLoop
	case culprit.Has(ir.AffineAccess):
		return departure.LoadInSkippedLoop
	}
	return departure.TrapInSkippedLoop
}

// poisonousControl returns a condition or loop bound, of op or within it, that may be poison, or nil.
func (m *motion) poisonousControl(op *ir.Op) *ir.Value {
	for inner := range op.PreOrder() {
		for _, v := range ir.Controls(inner) {
			if ir.MayBePoison(v, m.loop) {
				return v
			}
		}
	}
	return nil
}

func (m *motion) firstStop() *ir.Op {
	body := m.Bodies[0].Entry()
	if m.stopKnown && (m.stop == nil || m.stop.Block() == body) {
		return m.stop
	}
	m.stop, m.stopKnown = body.First(), true
	for m.stop != nil && !ir.MayStop(m.stop) {
		m.stop = m.stop.Next()
	}
	return m.stop
}
