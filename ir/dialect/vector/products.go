package vector

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var (
	iteratorTypes     = &ir.Enum{Name: "vector.iterator_type", Cases: ir.Cases("parallel", "reduction")}
	reductionIterator = iteratorTypes.Attr(1)
	floatVector       = ir.AnyVector.Of(ir.AnyFloat)
)

var fma = &ir.OpDef{
	Name:     "vector.fma",
	Summary:  "Multiplies and adds, element by element, with one rounding.",
	Operands: []ir.ValueSpec{ir.One("lhs", floatVector), ir.One("rhs", floatVector), ir.One("acc", floatVector)},
	Results:  []ir.ValueSpec{ir.One("result", floatVector)},
	Traits:   ir.Pure | ir.Elementwise | ir.SameOperandAndResultTypes,
	Format:   "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)",
}

var contract = &ir.OpDef{
	Name:     "vector.contract",
	Summary:  "A sum of products over some dimensions, such as a matrix product.",
	Operands: []ir.ValueSpec{ir.One("lhs", nonZeroRank), ir.One("rhs", nonZeroRank), ir.One("acc", ir.AnyType)},
	Results:  []ir.ValueSpec{ir.One("result", ir.AnyType)},
	Attrs: []ir.AttrSpec{
		{Name: "indexing_maps", Kind: ir.ArrayKind(ir.MapKind)},
		{Name: "iterator_types", Kind: ir.ArrayKind(iteratorTypes.Kind())},
		defaultKind,
	},
	Traits:    ir.Pure,
	TypeRules: ir.SameType("result", "acc"),
	Verify:    verifyContract,
}

var outerProduct = &ir.OpDef{
	Name:    "vector.outerproduct",
	Summary: "Multiplies each element of a row by each of another, or by a scalar.",
	Operands: []ir.ValueSpec{ir.One("lhs", oneDimensional), ir.One("rhs", ir.AnyType), ir.Optional("acc",
		nonZeroRank)},
	Results:   []ir.ValueSpec{ir.One("result", nonZeroRank)},
	Attrs:     []ir.AttrSpec{defaultKind},
	Traits:    ir.Pure,
	TypeRules: []ir.TypeRule{{From: "result", To: "acc"}},
	Verify: func(op *ir.Op) error {
		lhs, rhs := op.Operand(0).Type(), op.Operand(1).Type()
		switch {
		case rhs != ir.ElemOf(lhs) && !oneDimensional.Allows(rhs):
			return fmt.Errorf("needs a row or a scalar of type %v as its second operand, not %v", ir.ElemOf(lhs), rhs)
		case isScalable(lhs) && isVector(rhs) && !isScalable(rhs):
			return errors.New("can have a scalable first operand only if the second is scalable too")
		}
		return cmp.Or(sameElements(op, "lhs", "rhs"), expectResult(op, outerType(lhs, rhs)), verifyKind(op))
	},
}

func registerProducts(d *ir.Dialect) {
	d.Add(fma)
	d.Add(contract, asm.Custom(parseContract, printContract), maskedBy(func(op *ir.Op) ir.Type {
		space, _ := iterationSpace(op) // The op was verified.
		return vectorOf(space, ir.I1)
	}), rewrite.Patterns(
		addIntoContraction("CanonicalizeContractAdd<AddIOp>", arith.AddI),
		addIntoContraction("CanonicalizeContractAdd<AddFOp>", arith.AddF)))
	d.Add(outerProduct, asm.Custom(parseOuterProduct, printOuterProduct), maskedBy(resultMask))
}

func resultMask(op *ir.Op) ir.Type { return maskFor(op.Type()) }

// indexingMapsOf returns the maps from the iterators of a vector.contract to its left, right and accumulator operands.
func indexingMapsOf(op *ir.Op) []affine.Map {
	var maps []affine.Map
	for _, m := range op.Attr("indexing_maps").(*ir.ArrayAttr).Elems {
		maps = append(maps, m.(ir.MapAttr).Map)
	}
	return maps
}

func iteratorsOf(op *ir.Op) []ir.Attr { return op.Attr("iterator_types").(*ir.ArrayAttr).Elems }

// iterationSpace returns the extent of each iterator of a contraction.
func iterationSpace(op *ir.Op) ([]dim, error) {
	space := make([]dim, len(iteratorsOf(op)))
	for operand, m := range indexingMapsOf(op)[:2] {
		for i, d := range dimsOf(op.Operand(operand).Type()) {
			extent := &space[m.Result(i).Position()]
			if extent.size != 0 && extent.size != d.size {
				return nil, fmt.Errorf("gives %v the size %d on the left, but %d on the right", m.Result(i),
					extent.size, d.size)
			}
			*extent = cmp.Or(*extent, d)
		}
	}
	if i := slices.Index(space, dim{}); i >= 0 {
		return nil, fmt.Errorf("uses d%d in neither the left nor the right operand", i)
	}
	return space, nil
}

func verifyContract(op *ir.Op) error {
	maps, iterators := indexingMapsOf(op), iteratorsOf(op)
	if elem := typeOf(op.Operand(0)).Elem; ir.Is[*ir.IntType](elem) && !ir.IsSignlessInt(elem) {
		return errors.New("supports only signless integers")
	}
	if len(maps) != 3 {
		return fmt.Errorf("needs an indexing map for each of its 3 operands, but has %d", len(maps))
	}
	for i, m := range maps {
		rank := rankOf(op.Operand(i).Type())
		if m.NumSymbols() != 0 || m.NumDims() != len(iterators) || m.NumResults() != rank ||
			!m.IsProjectedPermutation(false) {
			return fmt.Errorf("needs map %d to pick %d distinct iterators of its %d, without symbols, but it is %v", i,
				rank, len(iterators), m)
		}
	}
	contracted := 0
	for i, kind := range iterators {
		if kind == reductionIterator && maps[0].Contains(affine.Dim(i)) && maps[1].Contains(affine.Dim(i)) {
			contracted++
		}
	}
	if contracted == 0 {
		return errors.New("needs a reduction iterator that both operands use")
	}
	space, err := iterationSpace(op)
	if err != nil {
		return err
	}
	if free := len(iterators) - contracted; free > 0 != isVector(op.Type()) {
		return fmt.Errorf("leaves %d dimensions uncontracted, which does not fit the result type %v", free, op.Type())
	}
	var dims []dim
	for _, iterator := range maps[2].Results() {
		dims = append(dims, space[iterator.Position()])
	}
	return cmp.Or(sameElements(op, "lhs", "rhs"), expectResult(op, vectorOrScalar(dims, ir.ElemOf(op.Type()))),
		verifyKind(op))
}

func parseContract(p *asm.OpParser) {
	traits, ok := p.Attr().(*ir.DictAttr)
	if !ok {
		p.FailAt(p.Start(), "expected a dictionary with indexing_maps and iterator_types")
	}
	operands := p.Operands()
	for _, a := range traits.Entries {
		p.SetAttr(a.Name, a.Value)
	}
	p.AttrDict()
	p.Expect(":")
	types := p.Types()
	p.Expect("into")
	p.AddTypes("result", p.Type())
	names, ok := traits.Get("iterator_types").(*ir.ArrayAttr)
	if !ok || len(operands) != 3 || len(types) != 2 {
		p.FailAt(p.Start(), "'vector.contract' needs iterator_types, three operands and the types of the first two")
	}
	iterators := slices.Clone(names.Elems)
	for i, a := range iterators {
		if name, ok := a.(ir.StringAttr); ok {
			if kind, known := iteratorTypes.Lookup(name.Value); known {
				iterators[i] = iteratorTypes.Attr(kind)
			}
		}
	}
	p.SetAttr("iterator_types", ir.Array(iterators...))
	addFactors(p, operands, types[0], types[1])
}

func addFactors(p *asm.OpParser, operands []asm.Operand, lhs, rhs ir.Type) {
	p.AddOperands("lhs", operands[0])
	p.AddOperands("rhs", operands[1])
	p.AddOperands("acc", operands[2:]...)
	p.AddTypes("lhs", lhs)
	p.AddTypes("rhs", rhs)
}

func printContract(p *asm.Printer, op *ir.Op) {
	var names []ir.Attr
	for _, kind := range iteratorsOf(op) {
		name, _ := iteratorTypes.Keywords(iteratorTypes.Value(kind))
		names = append(names, ir.String(name))
	}
	p.Str(" ")
	p.Dict([]ir.NamedAttr{
		ir.Named("indexing_maps", op.Attr("indexing_maps")), ir.Named("iterator_types", ir.Array(names...)),
		ir.Named("kind", op.Attr("kind")),
	})
	p.Str(" ")
	p.Values(op.Operands())
	p.AttrDict(op, "indexing_maps", "iterator_types", "kind")
	p.Printf(" : %v, %v into %v", op.Operand(0).Type(), op.Operand(1).Type(), op.Type())
}

func outerType(lhs, rhs ir.Type) ir.Type {
	return vectorOf(append(dimsOf(lhs), dimsOf(rhs)...), ir.ElemOf(lhs))
}

func parseOuterProduct(p *asm.OpParser) {
	operands := p.Operands()
	p.AttrDict()
	p.Expect(":")
	lhs := p.Type()
	p.Expect(",")
	rhs := p.Type()
	if len(operands) < 2 || len(operands) > 3 || !isVector(lhs) {
		p.FailAt(p.Start(), "'vector.outerproduct' needs two or three operands, of which the first is a vector")
	}
	addFactors(p, operands, lhs, rhs)
	p.AddTypes("result", outerType(lhs, rhs))
}

func printOuterProduct(p *asm.Printer, op *ir.Op) {
	p.Str(" ")
	p.Values(op.Operands())
	if op.Named("acc") != nil {
		p.Str(" ")
		p.Dict(op.Attrs())
	} else {
		p.AttrDict(op)
	}
	p.Printf(" : %v, %v", op.Operand(0).Type(), op.Operand(1).Type())
}
