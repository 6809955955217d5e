package affine

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// scopeOf returns the region around op that belongs to a function or another affine scope, or nil.
func scopeOf(op *ir.Op) *ir.Region {
	for ; op.Parent() != nil; op = op.Parent() {
		if op.Parent().Has(ir.AffineScope) {
			return op.ParentRegion()
		}
	}
	return nil
}

func isTopLevel(v *ir.Value) bool {
	return v.Block() != nil && v.Block().Parent() != nil && v.Block().Parent().Has(ir.AffineScope)
}

func isInductionVariable(v *ir.Value) bool {
	if v.Op() != nil || v.Block() == nil || v.Block().Parent() == nil {
		return false
	}
	loop := v.Block().Parent()
	carried := 0
	if loop.Def().OperandIndex("inits") >= 0 {
		carried = loop.NumResults()
	}
	return loop.Has(ir.AffineLoop) && v.Index() < v.Block().NumArgs()-carried
}

// An affineScope says which values are fixed throughout a scope, and so may be symbols, and which may be dimensions.
type affineScope struct {
	scope         *ir.Region
	symbols, dims map[*ir.Value]bool // what is known so far
}

func scopeAt(op *ir.Op) *affineScope { return &affineScope{scope: scopeOf(op)} }

// scopeOfValue returns the scope in which a value is defined.
func scopeOfValue(v *ir.Value) *affineScope {
	if v.Op() != nil {
		return scopeAt(v.Op())
	}
	if isTopLevel(v) {
		return &affineScope{scope: v.Region()}
	}
	return &affineScope{}
}

// all reports whether a test holds for every operand of v's op. It remembers, as such ops form a graph and not a tree.
func all(known *map[*ir.Value]bool, v *ir.Value, test func(*ir.Value) bool) bool {
	if holds, ok := (*known)[v]; ok {
		return holds
	}
	if *known == nil {
		*known = map[*ir.Value]bool{}
	}
	(*known)[v] = false
	holds := !slices.ContainsFunc(v.Op().Operands(), func(operand *ir.Value) bool { return !test(operand) })
	(*known)[v] = holds
	return holds
}

func (s *affineScope) isSymbol(v *ir.Value) bool {
	if v.Type() != ir.Index {
		return false
	}
	for r := s.scope; r != nil; r = r.Parent().ParentRegion() {
		if v.Region() == r {
			return true
		}
		if r.Parent().Has(ir.IsolatedFromAbove) {
			break
		}
	}
	op := v.Op()
	if op == nil {
		return false
	}
	if query, ok := ir.As[ir.DimQuery](op); ok {
		return s.isFixedSize(query.Source, query.Dim)
	}
	return (op.Has(ir.Pure) || ir.IsPure(op)) && all(&s.symbols, v, s.isSymbol)
}

// isFixedSize reports whether a dimension of a memref or tensor is the same throughout the scope.
func (s *affineScope) isFixedSize(shaped, dim *ir.Value) bool {
	n, constant := ir.ConstantInt(dim)
	dims, maker := ir.DimsOf(shaped.Type()), shaped.Op()
	switch {
	case isTopLevel(shaped):
		return true
	case maker == nil || !constant || dims == nil || n < 0 || n >= int64(dims.Rank()):
		return false
	case !ir.Is[*ir.MemRefType](shaped.Type()):
		return false
	case ir.Uncast(shaped) != nil:
		return s.isFixedSize(ir.Uncast(shaped), dim)
	}
	sized, ok := ir.As[ir.Sized](maker)
	return ok && (sized.Sizes[n] == nil || s.isSymbol(sized.Sizes[n]))
}

func (s *affineScope) isDim(v *ir.Value) bool {
	switch op := v.Op(); {
	case v.Type() != ir.Index:
		return false
	case isInductionVariable(v) || s.isSymbol(v):
		return true
	case op == nil:
		return false
	default:
		computed := []string{"affine.apply", "affine.delinearize_index", "affine.linearize_index"}
		return slices.Contains(computed, op.Name()) && all(&s.dims, v, s.isDim)
	}
}

// verify checks the operands of a map or set of op.
func (a application) verify(op *ir.Op) error {
	if len(a.operands) != a.NumInputs() {
		return fmt.Errorf("needs %d operands for its map or set, but has %d", a.NumInputs(), len(a.operands))
	}
	s, dims := scopeAt(op), a.NumDims()
	for i, v := range a.operands {
		if i < dims && !s.isDim(v) {
			return fmt.Errorf(
				"cannot use %v as a dimension: it is no induction variable, symbol or affine function of those", v)
		}
		if i >= dims && !s.isSymbol(v) {
			return fmt.Errorf("cannot use %v as a symbol: it may change within the function", v)
		}
	}
	return nil
}

// parseInputs reads (dims)[symbols] into an operand group.
func parseInputs(p *asm.OpParser, group string, m affine.Map) {
	dims, symbols := m.NumDims(), m.NumSymbols()
	operands := p.OperandList("(", ")")
	given := len(operands)
	if p.At("[") {
		operands = append(operands, p.OperandList("[", "]")...)
	}
	if given != dims || len(operands) != dims+symbols {
		p.FailAt(p.Start(), "expected %d dimensions and %d symbols, found %d and %d", dims, symbols, given,
			len(operands)-given)
	}
	p.AddOperands(group, operands...)
	p.AddTypes(group, slices.Repeat([]ir.Type{ir.Index}, len(operands))...)
}

func printInputs(p *asm.Printer, operands []*ir.Value, dims int) {
	p.Str("(")
	p.Values(operands[:dims])
	p.Str(")")
	if len(operands) > dims {
		p.Str("[")
		p.Values(operands[dims:])
		p.Str("]")
	}
}

// appliedMap is the directive custom<Applied>($map, $operands): #map(dims)[symbols]. It takes a set too.
var appliedMap = asm.Directive("Applied",
	func(p *asm.OpParser, args []string) { parseInputs(p, args[1], mapIn(p.DeclaredAttr(args[0]))) },
	func(p *asm.Printer, op *ir.Op, args []string) {
		p.Attr(op.Attr(args[0]))
		printInputs(p, op.Group(args[1]), mapIn(op.Attr(args[0])).NumDims())
	})

// mapIn returns a map, or the constraints of a set as one.
func mapIn(a ir.Attr) affine.Map {
	if set, ok := a.(ir.SetAttr); ok {
		return set.Set.Map()
	}
	return a.(ir.MapAttr).Map
}

// subscripts is the directive custom<Subscripts>($map, $operands): [%i + 1, symbol(%n)].
var subscripts = asm.Directive("Subscripts",
	func(p *asm.OpParser, args []string) {
		m, operands := p.AffineMapOfValues("[", "]")
		p.SetAttr(args[0], ir.MapAttr{Map: m})
		p.AddOperands(args[1], operands...)
	},
	func(p *asm.Printer, op *ir.Op, args []string) {
		p.Str("[")
		p.AffineMapOfValues(mapOf(op, args[0]), op.Group(args[1]))
		p.Str("]")
	})
