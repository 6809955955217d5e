package pass

import (
	"context"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// What it counts for that a rule got past a check on how an operand is computed, or past one on a constant, or that
// it is the very job of its pass and no general clean-up.
const (
	sawProducer = 4
	ownJob      = 3
	sawConstant = 2
)

// measureCloseness finds out how far each rule came before it declined. It hides from the rules how op's operands are
// computed, and then their constants too: a rule that now gives another reason had got further before.
func (p *Pipeline) measureCloseness(ctx context.Context, op *ir.Op, attempts []Attempt) {
	var hidden *ir.Op
	for _, points := range []int{sawProducer, sawConstant} {
		rw := rewrite.New(ctx, rewrite.Options{Explain: true})
		// This only orders the answers, so they stand even if a rule cannot cope with what is hidden.
		_ = rw.Run(func() error {
			for i := range attempts {
				a := &attempts[i]
				if a.Applies || a.Closeness >= sawProducer {
					continue
				}
				if hidden == nil {
					hidden = twinOf(op)
				}
				hideOperands(hidden, points == sawConstant)
				rule := p.ruleOf(*a, hidden)
				if rule == nil {
					continue
				}
				if result := rw.Try(rule, hidden); result.OK() {
					hidden = nil
				} else if result.Reason() != a.Reason {
					a.Closeness = points
				}
			}
			return nil
		})
	}
	general := []rewrite.Kind{rewrite.KindFold, rewrite.KindDead, rewrite.KindCSE}
	for i, a := range attempts {
		if rule := p.ruleOf(a, op); rule != nil && a.Pass != "canonicalize" && !slices.Contains(general, rule.Kind) {
			attempts[i].Closeness += ownJob
		}
	}
}

func (p *Pipeline) ruleOf(a Attempt, op *ir.Op) *rewrite.Pattern {
	stage := p.Stages[slices.IndexFunc(p.Stages, func(s *Stage) bool { return s.Pass.Name == a.Pass })]
	for _, rule := range stage.RulesFor(op) {
		if rule.Name == a.Name {
			return rule
		}
	}
	return nil
}

// hideOperands puts an unknown op of the same name and place between op and each op that it uses.
func hideOperands(op *ir.Op, constantsToo bool) {
	unknown := ir.UnregisteredOp("why.hidden")
	for _, v := range slices.Clone(op.Operands()) {
		producer := v.Op()
		if producer == nil || producer.Name() == unknown.Name || ir.ConstantOf(v) != nil && !constantsToo {
			continue
		}
		standIn := ir.NewOp(&ir.State{Def: unknown, Operands: []*ir.Value{v}, Types: []ir.Type{v.Type()}})
		standIn.Pos, standIn.Result(0).Name = producer.Pos, v.Name
		producer.Block().InsertBefore(producer.Next(), standIn)
		for i := range op.NumOperands() {
			if op.Operand(i) == v {
				op.SetOperand(i, standIn.Result(0))
			}
		}
	}
}
