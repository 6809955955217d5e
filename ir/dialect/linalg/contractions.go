package linalg

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// This file has the named ops that may be given other maps than their usual ones.

var elementwiseKinds = &ir.Enum{
	Name:  "linalg.elementwise_kind",
	Cases: ir.Cases(slices.Concat(unaryFunctions, binaryFunctions, []string{"select"})...),
}

var optionalMaps = ir.AttrSpec{Name: mapsAttr, Kind: mapsKind, Optional: true}

func registerContractions(d *ir.Dialect) {
	addMatmul(d, named{"matmul", "mnk", "mk,kn,mn", multiplyAdd},
		"Adds the product of two matrices to its output.", "mk km k", "kn nk k")
	addMatmul(d, named{"batch_matmul", "bmnk", "bmk,bkn,bmn", multiplyAdd},
		"Adds the product of each pair of matrices to a matrix of its output.", batchLeft, batchRight)
	addMatmul(d, named{"batch_reduce_matmul", "bmnk", "bmk,bkn,mn", multiplyAdd},
		"Adds the products of all pairs of matrices to its output.", batchLeft, batchRight)
	addStructured(d, &ir.OpDef{
		Name:    "linalg.contract",
		Summary: "Adds a product of two operands to its output, summing over the loops that the output's map lacks.",
		Attrs:   append([]ir.AttrSpec{{Name: mapsAttr, Kind: mapsKind}}, castAttr...),
		Verify:  verifyContraction,
	}, statedMaps, asm.Custom(parseContract, func(p *asm.Printer, op *ir.Op) { printWithMaps(p, op, nil) }))
	addStructured(d, &ir.OpDef{
		Name:    "linalg.elementwise",
		Summary: "Computes a function for each element. Its maps may transpose or broadcast the inputs.",
		Attrs:   []ir.AttrSpec{{Name: "kind", Kind: elementwiseKinds.Kind()}, optionalMaps},
		Verify:  func(op *ir.Op) error { return verifyCounts(op, arity(functionOf(op.Attr("kind")))) },
	}, statedMaps, asm.Custom(parseElementwise, printElementwise))
}

// The subscripts that the operands of a batch of products may have.
const (
	batchLeft  = "bmk bkm mk bk k"
	batchRight = "bkn bnk kn bk k"
)

// addMatmul adds a product whose inputs may be transposed or broadcast. Left and right list their possible subscripts.
func addMatmul(d *ir.Dialect, usual named, summary, left, right string) {
	maps := func(op *ir.Op) indexing {
		if op.Attr(mapsAttr) == nil {
			return usual.maps(nil, nil)
		}
		return statedMaps(op)
	}
	verify := func(op *ir.Op) error {
		stated := maps(op)
		if len(stated) != 3 {
			return fmt.Errorf("needs 3 indexing maps, but has %d", len(stated))
		}
		output := usual.subscripts[strings.LastIndex(usual.subscripts, ",")+1:]
		if usual.name == "matmul" {
			output += " nm"
		}
		for i, choices := range []string{left, right, output} {
			allowed := named{loops: usual.loops, subscripts: strings.ReplaceAll(choices, " ", ",")}.maps(nil, nil)
			if !slices.Contains(allowed, stated[i]) {
				return fmt.Errorf("cannot index operand %d by %v, only by one of %v", i, stated[i], allowed)
			}
		}
		return verifyCounts(op, 2)
	}
	parse := func(p *asm.OpParser) {
		parseMaps(p)
		parseNamed(p, 2, usual.body)
		if p.AttrNamed(mapsAttr) == nil {
			p.SetAttr(mapsAttr, usual.maps(nil, nil).attr())
		}
	}
	def := &ir.OpDef{
		Name: "linalg." + usual.name, Summary: summary, Verify: verify,
		Attrs: append([]ir.AttrSpec{optionalMaps}, castAttr...),
	}
	show := func(p *asm.Printer, op *ir.Op) { printWithMaps(p, op, usual.maps(nil, nil)) }
	addStructured(d, def, maps, asm.Custom(parse, show))
}

func parseMaps(p *asm.OpParser) {
	if p.Accept(mapsAttr) {
		p.Expect("=")
		p.DeclaredAttr(mapsAttr)
	}
}

func printWithMaps(p *asm.Printer, op *ir.Op, usual indexing, shown ...string) {
	if !slices.Equal(mapsOf(op), usual) {
		p.Str(" " + mapsAttr + " = ")
		p.Attr(op.Attr(mapsAttr))
	}
	printNamedWithout(p, op, append(shown, mapsAttr)...)
}

func parseContract(p *asm.OpParser) {
	if !p.At(mapsAttr) {
		p.Fail("expected '%s' before the operands", mapsAttr)
	}
	parseMaps(p)
	parseNamed(p, 2, multiplyAdd)
}

func verifyContraction(op *ir.Op) error {
	maps := statedMaps(op)
	if len(maps) != 3 {
		return fmt.Errorf("needs 3 indexing maps, but has %d", len(maps))
	}
	for _, m := range maps {
		if !m.IsProjectedPermutation(false) {
			return fmt.Errorf("needs maps that only pick loops, each at most once, unlike %v", m)
		}
	}
	sums := false
	for loop := range maps.loops() {
		has := func(operand int) bool { return maps[operand].Contains(affine.Dim(loop)) }
		if !has(2) && (!has(0) || !has(1)) {
			return fmt.Errorf("needs loop %d to index either its output or both its inputs", loop)
		}
		sums = sums || !has(2)
	}
	if !sums {
		return errors.New("needs a loop to sum over")
	}
	return verifyCounts(op, 2)
}

func functionOf(kind ir.Attr) string {
	function, _ := elementwiseKinds.Keywords(elementwiseKinds.Value(kind))
	return function
}

func identities(operands, loops int) indexing {
	return slices.Repeat(indexing{affine.Identity(loops)}, operands)
}

func parseElementwise(p *asm.OpParser) {
	p.Expect("kind", "=")
	function := functionOf(p.DeclaredAttr("kind"))
	parseMaps(p)
	parseNamed(p, arity(function), applying(function))
	if outputs := p.TypesOf("outputs"); p.AttrNamed(mapsAttr) == nil && len(outputs) > 0 && shaped.Allows(outputs[0]) {
		p.SetAttr(mapsAttr, identities(arity(function)+1, ir.DimsOf(outputs[0]).Rank()).attr())
	}
}

func printElementwise(p *asm.Printer, op *ir.Op) {
	p.Printf(" kind=%v", op.Attr("kind"))
	printWithMaps(p, op, identities(op.NumOperands(), len(shapeOf(op.Named("outputs")))), "kind")
}
