package affine

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/mixed"
)

func attachInterfaces() {
	for _, def := range []*ir.OpDef{Apply, minimum, maximum} {
		def.Trap = func(op *ir.Op) string { return divisionTrap(applicationOf(op)) }
		def.Attach(ir.PassesPoisonOn)
	}
	Apply.Attach(ir.ImplementsIf(addsConstant))
	for _, def := range []*ir.OpDef{Load, Store, VectorLoad, VectorStore} {
		def.Traits |= ir.AffineAccess
		def.Trap = accessTrap
	}
	ifOp.Trap = func(op *ir.Op) string {
		set := conditionOf(op)
		return divisionTrap(application{set.Map(), op.Operands()})
	}
	DelinearizeIndex.Trap = func(op *ir.Op) string {
		basis := basisOf(op).Folded(1)
		if i := slices.IndexFunc(basis, func(size mixed.Index) bool { return size.Value != nil }); i >= 0 {
			return fmt.Sprintf("it divides by %v, which is not known to be positive", basis[i].Value)
		}
		return ""
	}
}

func addsConstant(op *ir.Op) (ir.Sum, bool) {
	e := mapOf(op, "map").Result(0)
	if op.NumOperands() != 1 || e.Kind() != affine.KindAdd || e.LHS().IsBinary() {
		return ir.Sum{}, false
	}
	n, known := e.RHS().Constant()
	return ir.Sum{Base: op.Operand(0), Plus: n}, known
}

// divisionTrap says which divisor of some maps is not known to be positive, or returns "".
func divisionTrap(maps ...application) string {
	for _, a := range maps {
		for _, result := range a.Results() {
			for e := range result.All() {
				divides := e.IsBinary() && e.Kind() != affine.KindAdd && e.Kind() != affine.KindMul
				if !divides {
					continue
				}
				if n, known := a.valueOf(e.RHS()); !known || n <= 0 {
					return fmt.Sprintf("it divides by %v, which is not known to be positive", a.describe(e.RHS()))
				}
			}
		}
	}
	return ""
}

// valueOf returns the number that an expression of the map is, if all the operands in it are constants.
func (a application) valueOf(e affine.Expr) (int64, bool) {
	if n, ok := e.Constant(); ok {
		return n, true
	}
	values := make([]int64, len(a.operands))
	for i, operand := range a.operands {
		n, known := ir.ConstantInt(operand)
		if !known && e.Contains(a.input(i)) {
			return 0, false
		}
		values[i] = n
	}
	return e.Eval(values[:a.NumDims()], values[a.NumDims():])
}

// describe names an expression of the map for a message: by its operand, if it is just one.
func (a application) describe(e affine.Expr) fmt.Stringer {
	for i, operand := range a.operands {
		if e == a.input(i) {
			return operand
		}
	}
	return e
}

// accessTrap lets only an access to a fixed element of a static shape count as safe.
func accessTrap(op *ir.Op) string {
	memory, subscripts := op.Named("memref"), applicationOf(op)
	shaped := ir.DimsOf(memory.Type())
	inside := func(e affine.Expr, size int64) bool {
		n, known := subscripts.valueOf(e)
		return known && n >= 0 && n < size
	}
	if op.Named("value").Type() != shaped.Elem || !slices.EqualFunc(subscripts.Results(), shaped.Shape, inside) {
		return fmt.Sprintf("it is not known to stay within %v", memory)
	}
	return ""
}
