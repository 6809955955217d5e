package llvm

import (
	"cmp"
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var nonNegative = prefixFlag("nneg", "nonNeg")

var dereferenceable = modifier{
	attrs: optional(recordKind("dereferenceable"), "dereferenceable"),
	after: " (`dereferenceable` `` $dereferenceable^)?",
}

var comparative = map[int]string{1: "wider", -1: "narrower"}

// cast declares a conversion of each element. If growth is not 0, the width must change with that sign.
func cast(name, summary string, from, to ir.TypeKind, m modifier, growth int) *ir.OpDef {
	return &ir.OpDef{
		Name: "llvm." + name, Summary: summary, Operands: values(from, "arg"), Results: values(to, "res"),
		Attrs: m.attrs, Traits: ir.Pure,
		Format: m.before + "$arg" + m.after + " attr-dict `:` type($arg) `to` type($res)",
		Verify: func(op *ir.Op) error {
			from, to := op.Operand(0).Type(), op.Type()
			if ir.WithElem(from, ir.ElemOf(to)) != to {
				return fmt.Errorf("cannot change the shape, as from %v to %v", from, to)
			}
			if growth != 0 && cmp.Compare(ir.BitWidth(ir.ElemOf(to)), ir.BitWidth(ir.ElemOf(from))) != growth {
				return fmt.Errorf("needs a result %s than %v, not %v", comparative[growth], from, to)
			}
			return nil
		},
	}
}

var (
	sextOp          = cast("sext", "Widens an integer, filling with its sign.", integers, integers, plain, 1)
	zextOp          = cast("zext", "Widens an integer, filling with zeros.", integers, integers, nonNegative, 1)
	truncOp         = cast("trunc", "Keeps the low bits of an integer.", integers, integers, wrapping, -1)
	sitofpOp        = cast("sitofp", "Converts a signed integer to a float.", integers, floats, plain, 0)
	uitofpOp        = cast("uitofp", "Converts an unsigned integer to a float.", integers, floats, nonNegative, 0)
	fptosiOp        = cast("fptosi", "Converts a float to a signed integer.", floats, integers, plain, 0)
	fptouiOp        = cast("fptoui", "Converts a float to an unsigned integer.", floats, integers, plain, 0)
	fpextOp         = cast("fpext", "Widens a float.", floats, floats, plain, 0)
	fptruncOp       = cast("fptrunc", "Rounds a float to a narrower type.", floats, floats, plain, 0)
	intToPtrOp      = cast("inttoptr", "Takes an integer as an address.", integers, pointers, dereferenceable, 0)
	ptrToIntOp      = cast("ptrtoint", "Takes an address as an integer.", pointers, integers, plain, 0)
	addrSpaceCastOp = cast("addrspacecast", "Converts a pointer to another address space.", pointers, pointers, plain,
		0)
)

var notAggregate = anyType.Where("and no struct or array", func(t ir.Type) bool { return !isAggregate(t) })

var bitcastOp = &ir.OpDef{
	Name: "llvm.bitcast", Summary: "Takes the same bits as another type.",
	Operands: values(notAggregate, "arg"), Results: values(notAggregate, "res"), Traits: ir.Pure,
	Format: "$arg attr-dict `:` type($arg) `to` type($res)",
	Verify: func(op *ir.Op) error {
		if from, to := op.Operand(0).Type(), op.Type(); from != to && (pointers.Allows(from) || pointers.Allows(to)) {
			return fmt.Errorf("cannot turn %v into %v; pointers have casts of their own", from, to)
		}
		return nil
	},
}

func registerCasts(d *ir.Dialect) {
	for _, def := range []*ir.OpDef{
		sextOp, truncOp, sitofpOp, uitofpOp, fptosiOp, fptouiOp, fpextOp, fptruncOp, intToPtrOp, ptrToIntOp,
	} {
		d.Add(def)
	}
	d.Add(zextOp, rewrite.Folds(extendConstant))
	d.Add(bitcastOp, rewrite.Folds(castChain))
	d.Add(addrSpaceCastOp, rewrite.Folds(castChain))
}

var extendConstant = rewrite.Fold{
	Name: "ZExtConstant", Summary: "A widened constant is a constant.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		n, ok := integerIn(constantAt(f.Constants, op, 0), op.Operand(0).Type())
		if !ok {
			return f.Decline("%v is not a constant integer", op.Operand(0))
		}
		return f.Constant(intAttr(n.ZeroExtend(ir.BitWidth(op.Type()))))
	},
}

var castChain = rewrite.Fold{
	Name:    "CastChain",
	Summary: "A cast to the same type does nothing, and a cast of a cast can start from the first value.",
	Apply: func(f *rewrite.Folding, op *ir.Op) rewrite.Result {
		arg := op.Operand(0)
		switch inner := arg.DefinedBy(op.Def()); {
		case arg.Type() == op.Type():
			return f.Value(arg)
		case inner == nil || inner == op:
			return f.Decline("it changes the type, and %v is not such a cast itself", arg)
		case inner.Operand(0).Type() == op.Type():
			return f.Value(inner.Operand(0))
		default:
			return rules.ReadInstead(f, op, inner.Operand(0))
		}
	},
}
