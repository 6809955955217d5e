package llvm

import (
	"cmp"
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var constantOp = &ir.OpDef{
	Name: "llvm.mlir.constant", Summary: "A constant number, string or aggregate.",
	Results: values(anyType, "res"), Attrs: required(ir.AnyAttr, "value"), Traits: ir.Pure,
	Format:   "`(` $value `)` attr-dict `:` type($res)",
	Constant: func(op *ir.Op) ir.Attr { return op.Attr("value") },
	Verify:   func(op *ir.Op) error { return verifyConstant(op.Attr("value"), op.Type()) },
}

var (
	undefOp  = markerOp(undefined, "A value whose bits are not known.")
	poisonOp = markerOp(poison, "A value that spoils whatever is computed from it.")
	zeroOp   = markerOp(zero, "A value whose bits are all zero, such as the null pointer.")
)

func markerOp(value marker, summary string) *ir.OpDef {
	return &ir.OpDef{
		Name: "llvm.mlir." + value.name, Summary: summary, Results: values(anyType, "res"), Traits: ir.Pure,
		Format: "attr-dict `:` type($res)", Constant: func(*ir.Op) ir.Attr { return value },
	}
}

var addressOfOp = &ir.OpDef{
	Name: "llvm.mlir.addressof", Summary: "The address of a global or a function.",
	Results: values(anyPointer, "res"), Attrs: required(ir.FlatSymbolKind, "global_name"), Traits: ir.Pure,
	Format:   "$global_name attr-dict `:` type($res)",
	Constant: func(op *ir.Op) ir.Attr { return op.Attr("global_name") },
	VerifySymbols: func(op *ir.Op) error {
		target, err := require.Symbol(op, op.Attr("global_name"), globalOp, funcOp, aliasOp, ifuncOp)
		if space := op.Type().(pointerType).space; target.Is(globalOp) && target.IntAttr("addr_space") != int64(space) {
			return fmt.Errorf("points into address space %d, but the global is in %d", space,
				target.IntAttr("addr_space"))
		}
		return err
	},
}

var blockAddressKind = recordKind("blockaddress")

var blockAddressOp = &ir.OpDef{
	Name: "llvm.blockaddress", Summary: "The address of a tagged block.",
	Results: values(anyPointer, "res"), Attrs: required(blockAddressKind, "block_addr"), Traits: ir.Pure,
	Format:   "$block_addr attr-dict `:` type($res)",
	Constant: func(op *ir.Op) ir.Attr { return op.Attr("block_addr") },
}

func registerConstants(d *ir.Dialect) {
	for _, def := range []*ir.OpDef{constantOp, undefOp, poisonOp, zeroOp, addressOfOp, blockAddressOp} {
		d.Add(def)
	}
	d.Add(&ir.OpDef{
		Name: "llvm.mlir.none", Summary: "The empty token.",
		Results: values(ir.Exactly(tokenType), "res"), Traits: ir.Pure, Format: "attr-dict `:` type($res)",
	})
	d.Add(&ir.OpDef{
		Name:    "llvm.dso_local_equivalent",
		Summary: "The address of a function like the given one, in this linkage unit.",
		Results: values(anyPointer, "res"), Attrs: required(ir.FlatSymbolKind, "function_name"), Traits: ir.Pure,
		Format: "$function_name attr-dict `:` type($res)",
		VerifySymbols: func(op *ir.Op) error {
			_, err := require.Symbol(op, op.Attr("function_name"), funcOp, aliasOp)
			return err
		},
	})
}

func verifyConstant(value ir.Attr, t ir.Type) error {
	fits := false
	switch value := value.(type) {
	case ir.StringAttr:
		fits = t == stringType(value)
	case ir.IntAttr:
		fits = ir.Is[*ir.IntType](t)
	case ir.FloatAttr: // LLVM holds the floats that it lacks as integers.
		fits = isFloat(t) || t == ir.Int(value.Value.Format().Width())
	case *ir.ArrayAttr:
		if int64(len(value.Elems)) != numMembers(t) || !isAggregate(t) {
			break
		}
		for i, elem := range value.Elems {
			if ir.Is[marker](elem) {
				continue
			}
			if err := verifyConstant(elem, memberAt(t, int64(i))); err != nil {
				return err
			}
		}
		fits = true
	default:
		shaped, ok := ir.TypeOf(value).(ir.ShapedType)
		fits = ok && (ir.Is[arrayType](t) || ir.Is[*ir.VectorType](t)) && shaped.Dims().NumElements() == numScalars(t)
	}
	return require.That(fits, "cannot make a %v of %v", t, value)
}

func stringType(s ir.StringAttr) ir.Type { return arrayType{length: int64(len(s.Value)), elem: ir.I8} }

// numScalars counts the elements of nested arrays and vectors.
func numScalars(t ir.Type) int64 {
	switch t := t.(type) {
	case arrayType:
		return t.length * numScalars(t.elem)
	case *ir.VectorType:
		return t.NumElements()
	}
	return 1
}

func materialize(value ir.Attr, t ir.Type) *ir.State {
	s := &ir.State{Types: []ir.Type{t}}
	switch {
	case !isCompatible(t):
		return nil
	case ir.Is[marker](value):
		s.Def = map[ir.Attr]*ir.OpDef{undefined: undefOp, poison: poisonOp, zero: zeroOp}[value]
	case ir.FlatSymbolKind.Allows(value) && anyPointer.Allows(t):
		s.Def, s.Attrs = addressOfOp, []ir.NamedAttr{ir.Named("global_name", value)}
	case blockAddressKind.Allows(value) && anyPointer.Allows(t):
		s.Def, s.Attrs = blockAddressOp, []ir.NamedAttr{ir.Named("block_addr", value)}
	case ir.TypeOf(value) == t && verifyConstant(value, t) == nil:
		s.Def, s.Attrs = constantOp, []ir.NamedAttr{ir.Named("value", value)}
	default:
		return nil
	}
	return s
}

// integerIn returns a constant as a number of integer type t. The attribute of llvm.mlir.constant may have another
// width.
func integerIn(constant ir.Attr, t ir.Type) (apint.Int, bool) {
	n, isNumber := constant.(ir.IntAttr)
	integer, isInt := t.(*ir.IntType)
	switch {
	case !isNumber || !isInt:
		return apint.Int{}, false
	case n.Value.Width() >= integer.Width:
		return n.Value.Truncate(integer.Width), true
	case n.Type == ir.I1 || n.Int64() >= 0 && n.Value.FitsUint64():
		return n.Value.ZeroExtend(integer.Width), true
	}
	return n.Value.SignExtend(integer.Width), true
}

// constantOf is [ir.ConstantOf], but also gives an attribute whose type is not v's.
func constantOf(v *ir.Value) ir.Attr {
	if op := v.DefinedBy(constantOp); op != nil {
		return op.Attr("value")
	}
	return ir.ConstantOf(v)
}

// constantAt is [constantOf] for an operand of an op that is being folded.
func constantAt(known []ir.Attr, op *ir.Op, i int) ir.Attr {
	return cmp.Or(known[i], constantOf(op.Operand(i)))
}

// knownInteger returns the number that v is, if it is a constant.
func knownInteger(v *ir.Value) (apint.Int, bool) { return integerIn(constantOf(v), v.Type()) }

func intAttr(n apint.Int) ir.Attr { return ir.IntAttr{Type: ir.Int(n.Width()), Value: n} }

// createInteger makes a constant.
func createInteger(rw *rewrite.Rewriter, n apint.Int) *ir.Value {
	return rw.Value(constantOp, ir.Int(n.Width()), nil, ir.Named("value", intAttr(n)))
}
