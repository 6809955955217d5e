package rewrite

import (
	"cmp"
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
)

// A Pattern is one rule of rewriting.
type Pattern struct {
	// Name is mlir-opt's name for the pattern, without its C++ namespaces.
	Name string
	// Summary is one sentence for learners.
	Summary string
	// Algebra is set for a rule that is a term.
	Algebra Algebra
	// Root is the kind of op that the pattern is offered, or nil for every op.
	Root *ir.OpDef
	// Benefit orders patterns, highest first. 0 is the usual, which is mlir-opt's 1.
	Benefit int
	// Kind is the kind of step that the pattern makes, if not [KindPattern].
	Kind Kind
	// Apply checks, then changes. It starts with the rewriter just before op, at op's location. If it declines, it
	// must have changed nothing.
	Apply func(rw *Rewriter, op *ir.Op) Result
}

// An Algebra is a rule written as equations.
type Algebra interface {
	// Sides spells each equation.
	Sides() []string
	// MayMatch is false only if no equation holds for op. It costs far less than an attempt.
	MayMatch(op *ir.Op) bool
}

// A Result says whether a pattern applied.
type Result struct {
	applied bool
	reason  string
}

// Applied is the result of a pattern that changed the IR.
var Applied = Result{applied: true}

// OK reports whether the pattern applied.
func (r Result) OK() bool { return r.applied }

// Reason says why the pattern declined, if the rewriter was asked to explain.
func (r Result) Reason() string { return r.reason }

// Decline is the result of a pattern that does not apply. The reason is a clause that a learner can read; it is
// formatted only if somebody asked.
func (rw *Rewriter) Decline(format string, args ...any) Result {
	if !rw.options.Explain {
		return Result{}
	}
	return Result{reason: fmt.Sprintf(format, args...)}
}

// Explains reports whether anybody reads the reasons for declining.
func (rw *Rewriter) Explains() bool { return rw.options.Explain }

// Try offers op to a pattern, as one step.
func (rw *Rewriter) Try(p *Pattern, op *ir.Op) Result {
	if rw.IsDisabled(p.Name) {
		return rw.Decline("it is disabled in this run")
	}
	if rw.options.Explain && p.Root != nil && new(Cycles).Behind(op) {
		return rw.Decline("it depends on a value that is defined in terms of itself")
	}
	rw.Begin(p.On(op))
	rw.Before(op)
	rw.Loc = op.Loc()
	result := p.Apply(rw, op)
	rw.end(result)
	return result
}

var canonicalPatterns = ir.NewHook[[]*Pattern]()

// Patterns attaches canonicalization patterns to an op, in the order that mlir-opt tries them. A pattern with no Root
// gets that op, so one pattern can serve several.
func Patterns(patterns ...Pattern) ir.Attachment {
	return func(def *ir.OpDef) {
		all := canonicalPatterns.Of(def)
		for _, p := range patterns {
			p.Root = cmp.Or(p.Root, def)
			all = append(all, &p)
		}
		def.Attach(canonicalPatterns.Attach(all))
	}
}

// patternsOf returns the canonicalization patterns attached to an op. Some may have another op as their Root.
func patternsOf(def *ir.OpDef) []*Pattern { return canonicalPatterns.Of(def) }

// On returns the step in which the pattern changes op.
func (p *Pattern) On(op *ir.Op) Step {
	return Step{Kind: cmp.Or(p.Kind, KindPattern), Name: p.Name, Summary: p.Summary, Op: op}
}
