package linalg

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
)

const iteratorsAttr = "iterator_types"

var iteratorTypes = &ir.Enum{Name: "linalg.iterator_type", Cases: ir.Cases("parallel", "reduction")}

func registerGeneric(d *ir.Dialect) {
	addStructured(d, generic, statedMaps, asm.Custom(parseGeneric, printGeneric))
	d.Add(yield)
	d.Add(index)
}

var generic = &ir.OpDef{
	Name:    "linalg.generic",
	Summary: "A nest of loops whose body gets an element of each operand, by its map, and gives one for each output.",
	Attrs: []ir.AttrSpec{
		{Name: "doc", Kind: ir.StringKind, Optional: true},
		{Name: mapsAttr, Kind: mapsKind},
		{Name: iteratorsAttr, Kind: ir.ArrayKind(iteratorTypes.Kind())},
		{Name: "library_call", Kind: ir.StringKind, Optional: true},
	},
	Verify: func(op *ir.Op) error {
		if maps := statedMaps(op); len(maps) > 0 && maps.loops() != len(iteratorsOf(op)) {
			return fmt.Errorf("has %d loops, but maps of %d dimensions", len(iteratorsOf(op)), maps.loops())
		}
		return nil
	},
}

func iteratorsOf(op *ir.Op) []ir.Attr { return op.Attr(iteratorsAttr).(*ir.ArrayAttr).Elems }

var errOutsideNest = errors.New("must be directly in the body of a structured linalg op")

var yield = &ir.OpDef{
	Name:     "linalg.yield",
	Summary:  "Gives an element of each output.",
	Operands: []ir.ValueSpec{ir.Variadic("values", ir.AnyType)},
	Traits:   ir.Pure | ir.Terminator,
	Format:   "$values attr-dict (`:` type($values)^)?",
	Verify: func(op *ir.Op) error {
		if !ir.Declares[indexing](op.Parent()) {
			return errOutsideNest
		}
		var want []ir.Type
		for _, output := range op.Parent().Group("outputs") {
			want = append(want, elementOf(output.Type()))
		}
		if !slices.Equal(op.OperandTypes(), want) {
			return fmt.Errorf("must give an element of each output, %v, not %v", want, op.OperandTypes())
		}
		return nil
	},
}

var index = &ir.OpDef{
	Name:    "linalg.index",
	Summary: "The counter of one loop of the nest around it.",
	Results: []ir.ValueSpec{ir.One("result", ir.IndexOnly)},
	Attrs:   []ir.AttrSpec{{Name: "dim", Kind: ir.IntKind(ir.I64)}},
	Traits:  ir.Pure,
	Format:  "$dim attr-dict `:` type($result)",
	// In a nest within another, it must not be taken for the counter of the outer one.
	Effects: func(op *ir.Op) ([]ir.Effect, bool) { return nil, op.Parent().Enclosing(ir.Tileable) == nil },
	Verify: func(op *ir.Op) error {
		if !ir.Declares[indexing](op.Parent()) {
			return errOutsideNest
		}
		dim, loops := op.IntAttr("dim"), mapsOf(op.Parent()).loops()
		return require.That(dim >= 0 && dim < int64(loops), "asks for loop %d, but there are %d", dim, loops)
	},
}

// parseOperands reads ins(...) and outs(...), either of which may be missing, and returns the operands' types.
func parseOperands(p *asm.OpParser) []ir.Type {
	p.AttrDict()
	for _, part := range [][2]string{{"ins", "inputs"}, {"outs", "outputs"}} {
		if !p.Accept(part[0]) {
			continue
		}
		p.Expect("(")
		p.AddOperands(part[1], p.Operands()...)
		p.Expect(":")
		p.AddTypes(part[1], p.Types()...)
		p.Expect(")")
	}
	return slices.Concat(p.TypesOf("inputs"), p.TypesOf("outputs"))
}

func printOperands(p *asm.Printer, op *ir.Op) {
	for _, part := range [][2]string{{" ins(", "inputs"}, {" outs(", "outputs"}} {
		if values := op.Group(part[1]); len(values) > 0 {
			p.Str(part[0])
			p.Values(values)
			p.Str(" : ")
			p.Types(ir.TypesOf(values))
			p.Str(")")
		}
	}
}

func parseGeneric(p *asm.OpParser) {
	start := p.Pos()
	traits := asm.AttrOf[*ir.DictAttr](p.Parser, "a dictionary with indexing_maps and iterator_types")
	names, ok := traits.Get(iteratorsAttr).(*ir.ArrayAttr)
	if !ok {
		p.FailAt(start, "expected an array '%s' in this dictionary", iteratorsAttr)
	}
	iterators := slices.Clone(names.Elems)
	for i, name := range iterators {
		keyword, _ := name.(ir.StringAttr)
		value, known := iteratorTypes.Lookup(keyword.Value)
		if !known {
			p.Fail(`an iterator is "parallel" or "reduction", not %v`, name)
		}
		iterators[i] = iteratorTypes.Attr(value)
	}
	p.SetAttr(iteratorsAttr, ir.Array(iterators...))
	for _, a := range traits.Entries {
		if a.Name != iteratorsAttr {
			p.SetAttr(a.Name, a.Value)
		}
	}
	parseOperands(p)
	if p.Accept("attrs") {
		p.Expect("=")
		p.AttrDict()
	}
	p.Region()
	p.AddTypes("results", p.ArrowTypes()...)
}

func printGeneric(p *asm.Printer, op *ir.Op) {
	var names []ir.Attr
	for _, iterator := range iteratorsOf(op) {
		keyword, _ := iteratorTypes.Keywords(iteratorTypes.Value(iterator))
		names = append(names, ir.String(keyword))
	}
	p.Str(" ")
	p.Dict(ir.Dict(
		ir.Named("doc", op.Attr("doc")), ir.Named(mapsAttr, op.Attr(mapsAttr)),
		ir.Named(iteratorsAttr, ir.Array(names...)), ir.Named("library_call", op.Attr("library_call"))).Entries)
	printOperands(p, op)
	if others := op.DiscardableAttrs(); len(others) > 0 {
		p.Str(" attrs = ")
		p.Dict(others)
	}
	p.Str(" ")
	p.Region(op.Region(0), asm.RegionStyle{})
	p.ArrowTypes(op.ResultTypes())
}
