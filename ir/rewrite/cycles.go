package rewrite

import "github.com/irexplorer/irexplorer/ir"

// In a graph region, and in a block that nothing leads to, an op may use its own result, directly or through others.
// A rule that follows definitions would go round such a cycle for ever, so no rule is offered an op that leads to one.

// Cycles finds the ops whose operands lead to a cycle. The zero value is ready. Rewriting other ops makes no new
// cycle, so its answers stay good.
type Cycles struct{ leadsToOne map[*ir.Op]bool }

// Behind reports whether following definitions from op's operands comes to a cycle.
func (c *Cycles) Behind(op *ir.Op) bool {
	if answer, known := c.leadsToOne[op]; known {
		return answer
	}
	if c.leadsToOne == nil {
		c.leadsToOne = map[*ir.Op]bool{}
	}
	c.leadsToOne[op] = true // A search that comes back here has found one.
	for i := range op.NumOperands() {
		if definition := op.Operand(i).Op(); definition != nil && c.Behind(definition) {
			return true
		}
	}
	c.leadsToOne[op] = false
	return false
}

// MayBeInCycle reports whether op uses a value and lies where a use need not come after its definition.
func MayBeInCycle(op *ir.Op) bool {
	b := op.Block()
	return op.NumOperands() > 0 && (!b.IsEntry() || b.Region().IsGraph())
}
