package affine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

const address = "$memref `` custom<Subscripts>($map, $inputs) "

var (
	buffer     = ir.One("memref", ir.RankedMemRef)
	inputsSpec = ir.Variadic("inputs", ir.IndexOnly)
)

// The accesses.
var (
	Load        = accessOp("affine.load", "Reads the element at affine indices.", ir.Reads, false)
	Store       = accessOp("affine.store", "Writes the element at affine indices.", ir.Writes, false)
	VectorLoad  = accessOp("affine.vector_load", "Reads a vector that starts at affine indices.", ir.Reads, true)
	VectorStore = accessOp("affine.vector_store", "Writes a vector that starts at affine indices.", ir.Writes, true)
)

// accessOp declares a read or write of a "value", which is one element or else a vector of them.
func accessOp(name, summary string, effect ir.EffectKind, ofVector bool) *ir.OpDef {
	def := &ir.OpDef{
		Name: name, Summary: summary, Operands: []ir.ValueSpec{buffer.With(effect), inputsSpec},
		Attrs: []ir.AttrSpec{mapSpec}, Format: address + "attr-dict `:` type($memref)", Verify: verifyAccess,
	}
	value := ir.One("value", ir.AnyType)
	if ofVector {
		value.Type, def.Verify = ir.AnyVector, verifyVectorAccess
		def.Format += " `,` type($value)"
	} else {
		def.TypeRules = []ir.TypeRule{shapes.ElementRule("memref", "value")}
	}
	if effect == ir.Reads {
		def.Results = []ir.ValueSpec{value}
	} else {
		def.Operands, def.Format = slices.Insert(def.Operands, 0, value), "$value `,` "+def.Format
	}
	return def
}

var prefetch = &ir.OpDef{
	Name:     "affine.prefetch",
	Summary:  "Hints that the element at affine indices will be needed soon.",
	Operands: []ir.ValueSpec{buffer, inputsSpec},
	Attrs:    append(access.PrefetchAttrs(), mapSpec),
	Format:   address + access.PrefetchFormat,
	Verify:   verifyAccess,
}

func verifyAccess(op *ir.Op) error { return verifyAddress(op, op.Named("memref"), applicationOf(op)) }

func verifyAddress(op *ir.Op, memref *ir.Value, a application) error {
	if dims := shapes.Of(memref); !ir.RankedMemRef.Allows(memref.Type()) || a.NumResults() != dims.Rank() {
		return fmt.Errorf("needs a subscript for each dimension of %v, but has %d", memref.Type(), a.NumResults())
	}
	return a.verify(op)
}

func verifyVectorAccess(op *ir.Op) error {
	if shapes.Of(op.Named("value")).Elem != shapes.Of(op.Named("memref")).Elem {
		return errors.New("needs a vector of the memref's element type")
	}
	return verifyAccess(op)
}

// A transfer's operands are, for each of its maps, a memref and the map's inputs; then counts of type index.
var (
	dmaStart = transfer("affine.dma_start", "Starts copying elements in the background.", []int{1, 3}, "src_map",
		"dst_map", "tag_map")
	dmaWait = transfer("affine.dma_wait", "Waits for a copy in the background to finish.", []int{1}, "tag_map")
)

type transferOp struct {
	*ir.OpDef
	maps []string
}

func transfer(name, summary string, counts []int, maps ...string) transferOp {
	t := transferOp{
		&ir.OpDef{Name: name, Summary: summary, Operands: []ir.ValueSpec{ir.Variadic("operands", ir.AnyType)}}, maps,
	}
	t.Verify = func(op *ir.Op) error {
		rest := op.Operands()
		for _, name := range maps {
			m, ok := op.Attr(name).(ir.MapAttr)
			if !ok || len(rest) <= m.Map.NumInputs() {
				return fmt.Errorf("needs the map '%s', a memref and the map's operands", name)
			}
			if err := verifyAddress(op, rest[0], application{m.Map, rest[1:][:m.Map.NumInputs()]}); err != nil {
				return err
			}
			rest = rest[1+m.Map.NumInputs():]
		}
		if !slices.Contains(counts, len(rest)) ||
			slices.ContainsFunc(rest, func(v *ir.Value) bool { return v.Type() != ir.Index }) {
			return errors.New("needs a number of elements after its addresses, of type index")
		}
		return nil
	}
	return t
}

func (t transferOp) parse(p *asm.OpParser) {
	access.ParseTransfer(p, len(t.maps), func(memref int) []asm.Operand {
		m, operands := p.AffineMapOfValues("[", "]")
		p.SetAttr(t.maps[memref], ir.MapAttr{Map: m})
		return operands
	})
}

func (t transferOp) print(p *asm.Printer, op *ir.Op) {
	rest := op.Operands()
	var types []ir.Type
	p.Str(" ")
	for _, name := range t.maps {
		m := mapOf(op, name)
		p.Value(rest[0])
		p.Str("[")
		p.AffineMapOfValues(m, rest[1:])
		p.Str("], ")
		types, rest = append(types, rest[0].Type()), rest[1+m.NumInputs():]
	}
	p.Values(rest)
	p.AttrDict(op, t.maps...)
	p.Str(" : ")
	p.Types(types)
}

func registerAccesses(d *ir.Dialect) {
	skipCast, simplify := rewrite.Folds(access.SkipCast), rewrite.Patterns(simplerMap)
	d.Add(Load, subscripts, skipCast, rewrite.Folds(constantElement), simplify)
	d.Add(Store, subscripts, skipCast, simplify)
	d.Add(VectorLoad, subscripts, simplify)
	d.Add(VectorStore, subscripts, simplify)
	d.Add(prefetch, subscripts, access.PrefetchSyntax, skipCast, simplify)
	for _, t := range []transferOp{dmaStart, dmaWait} {
		d.Add(t.OpDef, asm.Custom(t.parse, t.print), skipCast)
	}
}
