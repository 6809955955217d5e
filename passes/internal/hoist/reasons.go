package hoist

import (
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
)

// The types here word a reason only when somebody reads it. The culprit is the op itself or one that it holds.

type effect struct{ op, culprit *ir.Op }

type trap struct{ op, culprit *ir.Op }

func subject(op, culprit *ir.Op) string {
	if op == culprit {
		return ""
	}
	return fmt.Sprintf("it holds %v; ", culprit)
}

func (e effect) String() string {
	effects, known := ir.OwnEffects(e.culprit)
	if !known || len(effects) == 0 {
		return subject(e.op, e.culprit) + "its effects on memory are not known"
	}
	first, what := effects[0], "memory"
	if first.External {
		return subject(e.op, e.culprit) + "it may print or stop the program"
	}
	if first.On != nil {
		what = first.On.String()
	}
	return fmt.Sprintf("%sit %s %s", subject(e.op, e.culprit), verbs[first.Kind], what)
}

var verbs = map[ir.EffectKind]string{
	ir.Reads: "reads", ir.Writes: "writes", ir.Allocates: "allocates", ir.Frees: "frees",
}

func (t trap) String() string {
	if explain := t.culprit.Def().Trap; explain != nil {
		return subject(t.op, t.culprit) + explain(t.culprit)
	}
	return subject(t.op, t.culprit) + "it is not declared safe from trapping or never ending"
}
