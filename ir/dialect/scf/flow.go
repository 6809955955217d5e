package scf

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A flowGraph tells which operands may reach each input of an op: a result, or an argument of one of its regions.
type flowGraph struct {
	inputs  []*ir.Value
	sources map[*ir.Value][]*ir.Use // in the same order of senders for the inputs of one block, and for all results
}

func flowOf(op *ir.Op) *flowGraph {
	g := &flowGraph{sources: map[*ir.Value][]*ir.Use{}}
	add := func(from *ir.Op) {
		for _, transfer := range ir.RegionFlow.Of(op.Def())(op, from, nil) {
			for i, target := range transfer.Targets {
				if g.sources[target] == nil {
					g.inputs = append(g.inputs, target)
				}
				g.sources[target] = append(g.sources[target], transfer.Sources[i])
			}
		}
	}
	add(op)
	for _, r := range op.Regions() {
		for b := range r.Blocks() {
			if b.Last().Is(Yield) || b.Last().Is(condition) {
				add(b.Last())
			}
		}
	}
	return g
}

// onlyOrigin returns the one value that reaches input, however often it is handed on, or nil if there are several.
func (g *flowGraph) onlyOrigin(input *ir.Value) (origin *ir.Value) {
	for seen, i := []*ir.Value{input}, 0; i < len(seen); i++ {
		for _, source := range g.sources[seen[i]] {
			switch v := source.Value(); {
			case g.sources[v] == nil && origin != nil && v != origin:
				return nil
			case g.sources[v] == nil:
				origin = v
			case !slices.Contains(seen, v):
				seen = append(seen, v)
			}
		}
	}
	return origin
}

var flowPatterns = rewrite.Patterns(forwardInvariants, shareDuplicates, dropDeadInputs)

var forwardInvariants = rewrite.Pattern{
	Name:    "MakeRegionBranchOpSuccessorInputsDead",
	Summary: "A result or region argument can only ever be one value from outside, so its users take that value.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		g, changed := flowOf(op), false
		for _, input := range g.inputs {
			if origin := g.onlyOrigin(input); origin != nil && !input.Unused() && !op.Defines(origin) {
				rw.ReplaceUses(input, origin)
				changed = true
			}
		}
		return rules.Outcome(rw, changed, "no result or region argument that is used is always one value from outside")
	},
}

var shareDuplicates = rewrite.Pattern{
	Name:    "RemoveDuplicateSuccessorInputUses",
	Summary: "Two results, or two arguments of a region, always get the same value, so the first serves for both.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		g, changed := flowOf(op), false
		sameValue := func(a, b *ir.Use) bool { return a.Owner() == b.Owner() && a.Value() == b.Value() }
		alike := map[[2]*ir.Value][]*ir.Value{} // by the first and the last value that they get
		for _, input := range g.inputs {
			sources := g.sources[input]
			ends := [2]*ir.Value{sources[0].Value(), sources[len(sources)-1].Value()}
			at := slices.IndexFunc(alike[ends], func(earlier *ir.Value) bool {
				return earlier.Block() == input.Block() && slices.EqualFunc(g.sources[earlier], sources, sameValue)
			})
			if at < 0 {
				alike[ends] = append(alike[ends], input)
			} else if !input.Unused() {
				rw.ReplaceUses(input, alike[ends][at])
				changed = true
			}
		}
		return rules.Outcome(rw, changed, "no result or region argument that is used always equals an earlier one")
	},
}

var dropDeadInputs = rewrite.Pattern{
	Name:    "RemoveDeadRegionBranchOpSuccessorInputs",
	Summary: "Results and region arguments that nothing uses go, with the operands that feed them.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		g, needed := flowOf(op), map[*ir.Use]bool{}
		for _, input := range g.inputs {
			for _, source := range g.sources[input] {
				needed[source] = needed[source] || !input.Unused()
			}
		}
		// An operand may feed an argument and a result, which then stay or go together.
		gone := map[*ir.Value]bool{}
		var senders []*ir.Op
		for _, input := range g.inputs {
			gone[input] = !slices.ContainsFunc(g.sources[input], func(use *ir.Use) bool { return needed[use] })
			for _, source := range g.sources[input] {
				if gone[input] && !slices.Contains(senders, source.Owner()) {
					senders = append(senders, source.Owner())
				}
			}
		}
		if senders == nil {
			return rw.Decline("every value that it hands on is used")
		}
		for _, sender := range senders {
			var kept []*ir.Value
			for _, use := range usesFrom(sender, 0) {
				if need, handedOn := needed[use]; need || !handedOn {
					kept = append(kept, use.Value())
				}
			}
			setOperands(rw, sender, kept)
		}
		isGone := func(v *ir.Value) bool { return gone[v] }
		for _, r := range op.Regions() {
			if !r.Empty() {
				rw.EraseArgs(r.Entry(), isGone)
			}
		}
		if slices.ContainsFunc(op.Results(), isGone) {
			keepResults(rw, op, isGone)
		}
		return rewrite.Applied
	},
}
