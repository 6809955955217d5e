package vector

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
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
	Format: "custom<Traits>($indexing_maps, $iterator_types, $kind) $lhs `,` $rhs `,` $acc attr-dict " +
		"`:` type($lhs) `,` type($rhs) `into` type($result)",
	Verify: verifyContract,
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
	Format:    "$lhs `,` $rhs (`,` $acc^)? `` custom<Factors>(attr-dict)",
	Verify: func(op *ir.Op) error {
		lhs, rhs := op.Operand(0).Type(), op.Operand(1).Type()
		switch {
		case rhs != ir.ElemOf(lhs) && !oneDimensional.Allows(rhs):
			return fmt.Errorf("needs a row or a scalar of type %v as its second operand, not %v", ir.ElemOf(lhs), rhs)
		case isScalable(lhs) && isVector(rhs) && !isScalable(rhs):
			return errors.New("can have a scalable first operand only if the second is scalable too")
		}
		return cmp.Or(sameElements(op, "lhs", "rhs"), require.Result(op, outerType(lhs, rhs)), verifyKind(op))
	},
}

func registerProducts(d *ir.Dialect) {
	d.Add(fma)
	d.Add(contract, asm.Directive("Traits", parseTraits, printTraits), maskedBy(func(op *ir.Op) ir.Type {
		space, _ := iterationSpace(op) // The op was verified.
		return vectorOf(space, ir.I1)
	}), rewrite.Patterns(
		addIntoContraction("CanonicalizeContractAdd<AddIOp>", arith.AddI),
		addIntoContraction("CanonicalizeContractAdd<AddFOp>", arith.AddF)))
	d.Add(outerProduct, asm.Directive("Factors", parseFactors, printFactors), maskedBy(resultMask))
}

func resultMask(op *ir.Op) ir.Type { return maskFor(op.Type()) }

// indexingMapsOf returns the maps from the iterators of a vector.contract to its left, right and accumulator operands.
func indexingMapsOf(op *ir.Op) []affine.Map {
	maps := op.Attr("indexing_maps").(*ir.ArrayAttr).Elems
	return lists.Map(maps, func(m ir.Attr) affine.Map { return m.(ir.MapAttr).Map })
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
	dims := lists.Map(maps[2].Results(), func(iterator affine.Expr) dim { return space[iterator.Position()] })
	return cmp.Or(sameElements(op, "lhs", "rhs"), require.Result(op, vectorOrScalar(dims, ir.ElemOf(op.Type()))),
		verifyKind(op))
}

func outerType(lhs, rhs ir.Type) ir.Type {
	return vectorOf(append(dimsOf(lhs), dimsOf(rhs)...), ir.ElemOf(lhs))
}

// parseFactors reads the attributes and the types of the two factors, from which that of the result follows.
func parseFactors(p *asm.OpParser, _ []string) {
	p.AttrDict()
	p.Expect(":")
	lhs := asm.TypeOf[*ir.VectorType](p.Parser, "a vector")
	p.Expect(",")
	rhs := p.Type()
	p.AddTypes("lhs", lhs)
	p.AddTypes("rhs", rhs)
	p.AddTypes("result", outerType(lhs, rhs))
}

// printFactors shows even the default kind if there is an accumulator.
func printFactors(p *asm.Printer, op *ir.Op, _ []string) {
	if op.Named("acc") != nil {
		p.Str(" ")
		p.Dict(op.Attrs())
	} else {
		p.AttrDict(op)
	}
	p.Printf(" : %v, %v", op.Operand(0).Type(), op.Operand(1).Type())
}

// parseTraits reads the attributes of a contraction, among which the iterators are spelled as strings.
func parseTraits(p *asm.OpParser, _ []string) {
	for _, a := range asm.AttrOf[*ir.DictAttr](p.Parser, "a dictionary with indexing_maps and iterator_types").Entries {
		if names, ok := a.Value.(*ir.ArrayAttr); ok && a.Name == "iterator_types" {
			iterators := slices.Clone(names.Elems)
			for i, elem := range iterators {
				name, _ := elem.(ir.StringAttr)
				if kind, known := iteratorTypes.Lookup(name.Value); known {
					iterators[i] = iteratorTypes.Attr(kind)
				}
			}
			a.Value = ir.Array(iterators...)
		}
		p.SetAttr(a.Name, a.Value)
	}
}

func printTraits(p *asm.Printer, op *ir.Op, _ []string) {
	var names []ir.Attr
	for _, kind := range iteratorsOf(op) {
		names = append(names, ir.String(iteratorTypes.Cases[iteratorTypes.Value(kind)].Keyword))
	}
	p.Dict([]ir.NamedAttr{
		ir.Named("indexing_maps", op.Attr("indexing_maps")), ir.Named("iterator_types", ir.Array(names...)),
		ir.Named("kind", op.Attr("kind")),
	})
}
