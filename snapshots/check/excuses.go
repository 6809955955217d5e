package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// excuseFor returns why a correct step might make a difference, or "".
func (c comparison) excuseFor(f finding) string {
	switch caveat := cmp.Or(f.before.Caveat, f.after.Caveat, c.foreignOp(f.before), c.foreignOp(f.after)); {
	case caveat != "":
		return caveat
	case f.before.Breach != nil:
		return "before the step, " + f.before.Breach.String()
	case f.after.Stopped(interp.Undefined) && c.foreign && !c.isValid(c.sides[1].entry):
		return "the function is not valid at this point of the pass"
	case c.narrowIndices && slices.ContainsFunc(f.in.args, isWide):
		return "the pass takes it that indices fit in 32 bits"
	}
	return ""
}

// isWide reports whether a value is a number that, with a small one added, may not fit in 32 bits.
func isWide(v interp.Value) bool {
	n, ok := v.(ir.IntAttr)
	return ok && (n.Int64() >= 1<<30 || n.Int64() <= -1<<30)
}

// foreignOp is the excuse of a compiler that rewrites an op of its own, which here is only an event.
func (c comparison) foreignOp(o *interp.Outcome) string {
	for _, event := range o.Lanes[0].Events {
		if c.foreign && event.Op.Has(ir.Unregistered) && strings.Contains(event.Name, ".") {
			return "the compiler may know what " + event.Name + " means, and the check does not"
		}
	}
	return ""
}
