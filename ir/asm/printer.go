package asm

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
)

// A Printer writes ops. Hand-written syntax uses its exported methods, and those of [ir.Text].
type Printer struct {
	ir.Text
	options PrintOptions
	aliases *aliasTable
	// numbering is nil if values and blocks print by their own names.
	numbering *numbering
	// shallow, if set, takes each region in place of its text.
	shallow *LinePrinter
	// batches, if set, are the text of the one region that this printer meets.
	batches []batch
	indent  int
	types   []ir.Type // scratch
}

// A RegionStyle says what an op's syntax leaves out of a region.
type RegionStyle struct {
	// HideArguments is for an op that names the entry block's arguments itself.
	HideArguments bool
	// HideTerminator leaves out a terminator that has no operands and no attributes.
	HideTerminator bool

	labelEmptyEntry bool
}

// ShowsLabel reports whether a block of such a region has a line of its own.
func (s RegionStyle) ShowsLabel(b *ir.Block) bool {
	return !b.IsEntry() || !s.HideArguments && b.NumArgs() > 0 || s.labelEmptyEntry && b.First() == nil
}

// Shows reports whether an op of such a region is printed.
func (s RegionStyle) Shows(op *ir.Op) bool {
	return !s.HideTerminator || op.Next() != nil || !op.Has(ir.Terminator) || op.NumOperands()+len(op.Attrs()) > 0
}

// Newline starts a line at the op's own indentation.
func (p *Printer) Newline() {
	p.Str("\n")
	for range p.indent {
		p.Str("  ")
	}
}

// Value writes %name.
func (p *Printer) Value(v *ir.Value) {
	p.Str("%")
	if p.numbering == nil || !p.numbering.printUse(&p.Text, v) {
		p.Str(v.Name)
	}
}

// Values writes values with commas between.
func (p *Printer) Values(values []*ir.Value) { p.List(len(values), func(i int) { p.Value(values[i]) }) }

// Argument writes %name: type, then the attributes if there are any, then the location if locations are printed.
func (p *Printer) Argument(arg *ir.Value, attrs *ir.DictAttr) {
	p.Value(arg)
	p.Str(": ")
	p.Type(arg.Type())
	if attrs != nil && len(attrs.Entries) > 0 {
		p.Str(" ")
		p.Dict(attrs.Entries)
	}
	p.ArgumentLoc(arg)
}

// ArgumentLoc writes the location of an argument, if locations are printed.
func (p *Printer) ArgumentLoc(arg *ir.Value) {
	if p.options.Locations {
		p.Str(" ")
		p.aliases.visit(arg.Loc(), false) // It is defined before the module, though mlir-opt prints it in full here.
		arg.Loc().Print(&p.Text)
	}
}

// Assignments writes (%argument = %operand, ...).
func (p *Printer) Assignments(args, operands []*ir.Value) {
	p.Str("(")
	p.List(len(operands), func(i int) {
		p.Value(args[i])
		p.Str(" = ")
		p.Value(operands[i])
	})
	p.Str(")")
}

// ArrowTypes writes " -> types", or nothing if there are none.
func (p *Printer) ArrowTypes(types []ir.Type) {
	if len(types) > 0 {
		p.Str(" -> ")
		p.ResultTypes(types)
	}
}

// affineExpr writes an expression over values, like %i + symbol(%n).
func (p *Printer) affineExpr(e affine.Expr, dims, symbols []*ir.Value) {
	p.Buf = e.Append(p.Buf, func(buf []byte, position int, symbol bool) []byte {
		if p.Buf = buf; !symbol {
			p.Value(dims[position])
			return p.Buf
		}
		p.Str("symbol(")
		p.Value(symbols[position])
		return append(p.Buf, ')')
	})
}

// AffineMapOfValues writes a map's results over its operands, with commas between.
func (p *Printer) AffineMapOfValues(m affine.Map, operands []*ir.Value) {
	p.List(m.NumResults(), func(i int) { p.affineExpr(m.Result(i), operands, operands[m.NumDims():]) })
}

// successor writes ^name.
func (p *Printer) successor(b *ir.Block) {
	if p.numbering == nil {
		p.Str("^")
		p.Str(b.Name)
		return
	}
	p.Str("^bb")
	p.Int(int64(b.Scratch))
}

// SuccessorWithOperands writes ^name(%a, %b : i32, i32).
func (p *Printer) SuccessorWithOperands(b *ir.Block, operands []*ir.Value) {
	if p.successor(b); len(operands) > 0 {
		p.Str("(")
		p.Values(operands)
		p.Str(" : ")
		p.Types(ir.TypesOf(operands))
		p.Str(")")
	}
}

// attrOfKind writes an attribute as an op's custom syntax spells one of that kind.
func (p *Printer) attrOfKind(kind *ir.AttrKind, a ir.Attr) {
	switch {
	case kind.Spelling == ir.AsSymbolName:
		p.Symbol(a.(ir.StringAttr).Value)
	case kind.Spelling == ir.AsList:
		p.Str("[")
		a.(*ir.DenseArray).PrintElements(&p.Text)
		p.Str("]")
	case kind.Enum != nil && kind.Enum.Storage != nil:
		words, _ := kind.Enum.Keywords(kind.Enum.Value(a))
		if kind.Enum.Separator == "" {
			p.Keyword(words)
		} else {
			p.Str(words)
		}
	case kind.Enum != nil || kind.Mnemonic != "":
		if aliasName(a) == "" || !p.aliases.PrintAlias(&p.Text, a) {
			a.(ir.DialectAttr).PrintBody(&p.Text)
		}
	case kind.Type != nil:
		p.AttrWithoutType(a)
	default:
		p.Attr(a)
	}
}

// AttrDict writes " {...}" with op's attributes, less segment sizes, defaults and those named, if any are left.
func (p *Printer) AttrDict(op *ir.Op, shown ...string) { p.attrDict(" ", op, shown) }

// AttrDictWithKeyword is [Printer.AttrDict] with the word "attributes" first.
func (p *Printer) AttrDictWithKeyword(op *ir.Op, shown ...string) {
	p.attrDict(" attributes ", op, shown)
}

func (p *Printer) attrDict(prefix string, op *ir.Op, shown []string) {
	def := op.Def()
	var rest []ir.NamedAttr
	for _, a := range op.Attrs() {
		if slices.Contains(shown, a.Name) || a.Name == ir.OperandSegmentsAttr && op.Has(ir.SegmentedOperands) {
			continue
		}
		isParts := func(spec ir.ValueSpec) bool { return spec.Parts == a.Name }
		if spec := def.AttrSpec(a.Name); spec == nil ||
			spec.Default != a.Value && !slices.ContainsFunc(def.Operands, isParts) {
			rest = append(rest, a)
		}
	}
	if len(rest) > 0 {
		p.Str(prefix)
		p.Dict(rest)
	}
}

// Region writes {...}.
func (p *Printer) Region(r *ir.Region, style RegionStyle) {
	if p.Str("{"); p.shallow != nil {
		p.shallow.holes = append(p.shallow.holes, Hole{len(p.Buf), r, style})
		p.Str("}")
		return
	}
	if p.batches != nil {
		p.joinBatches()
		return
	}
	for b := r.Entry(); b != nil; b = b.Next() {
		if style.ShowsLabel(b) {
			p.Newline()
			p.label(b)
			p.predecessors(b)
		}
		p.indent++
		for op := b.First(); op != nil; op = op.Next() {
			if style.Shows(op) {
				p.Newline()
				p.op(op)
			}
		}
		p.indent--
	}
	p.Newline()
	p.Str("}")
}

// RegionOfOneOp writes { op } for a region whose terminator only yields its first op's results. In a snapshot, where
// every op has a line, it writes the region in full.
func (p *Printer) RegionOfOneOp(r *ir.Region) {
	if p.shallow != nil {
		p.Region(r, RegionStyle{})
		return
	}
	p.Str("{ ")
	p.opWithoutResults(r.Entry().First())
	p.Str(" }")
}

// ShowsEachOp reports whether the text is for a snapshot, where a region that passes may change needs lines of its own.
func (p *Printer) ShowsEachOp() bool { return p.shallow != nil }

func (p *Printer) label(b *ir.Block) {
	if p.successor(b); b.NumArgs() > 0 {
		p.Str("(")
		p.List(b.NumArgs(), func(i int) { p.Argument(b.Arg(i), nil) })
		p.Str(")")
	}
	p.Str(":")
}

func (p *Printer) predecessors(b *ir.Block) {
	switch from := b.Predecessors(); {
	case len(from) == 0 && !b.IsEntry():
		p.Str("  // no predecessors")
	case len(from) == 1:
		p.Str("  // pred: ")
		p.successor(from[0])
	case len(from) > 1:
		slices.SortFunc(from, func(x, y *ir.Block) int { return int(x.Scratch - y.Scratch) })
		p.Str("  // ")
		p.Int(int64(len(from)))
		p.Str(" preds: ")
		p.List(len(from), func(i int) { p.successor(from[i]) })
	}
}

func (p *Printer) op(op *ir.Op) {
	if p.options.Locations {
		p.aliases.visit(op.Loc(), true)
	}
	if op.NumResults() > 0 {
		if p.numbering != nil {
			p.numbering.printResults(&p.Text, op)
		} else {
			p.List(op.NumResults(), func(i int) { p.Value(op.Result(i)) })
		}
		p.Str(" = ")
	}
	if p.opWithoutResults(op); p.options.Locations {
		p.Str(" loc(")
		p.aliases.printTrailing(&p.Text, op.Loc())
		p.Str(")")
	}
}

func (p *Printer) opWithoutResults(op *ir.Op) {
	if text, isCarried := op.Properties().(carriedText); isCarried {
		p.opName(op)
		text.print(p, op)
	} else if def := op.Def(); p.options.Generic || !hasSyntax(def) {
		p.generic(op)
	} else if p.opName(op); def.Format != "" {
		formatOf(def).print(p, op)
	} else {
		customSyntax.Of(def).print(p, op)
	}
}

func (p *Printer) opName(op *ir.Op) {
	name, dialect := op.Name(), "builtin"
	if parent := op.Parent(); parent != nil {
		dialect = parent.Def().DefaultDialect
	}
	if dialect != "" && op.DialectName() == dialect && strings.Count(name, ".") == 1 {
		name = name[len(dialect)+1:]
	}
	p.Str(name)
}

func (p *Printer) generic(op *ir.Op) {
	p.Quoted(op.Name())
	p.Str("(")
	p.Values(op.Operands())
	p.Str(")")
	if op.NumSuccessors() > 0 {
		p.Str("[")
		p.List(op.NumSuccessors(), func(i int) { p.successor(op.Successor(i)) })
		p.Str("]")
	}
	// mlir-opt meets aliases in another order than it prints them: regions, types, then attributes.
	p.aliases.withoutVisiting(func() { p.properties(op) })
	if regions := op.Regions(); len(regions) > 0 {
		p.Str(" (")
		p.List(len(regions), func(i int) { p.Region(regions[i], RegionStyle{labelEmptyEntry: true}) })
		p.Str(")")
	}
	if attrs := op.DiscardableAttrs(); len(attrs) > 0 {
		p.Str(" ")
		p.aliases.withoutVisiting(func() { p.Dict(attrs) })
	}
	p.Str(" : ")
	p.Signature(op.OperandTypes(), op.ResultTypes())
	for _, a := range op.Attrs() {
		p.aliases.visit(a.Value, false)
	}
}

func (p *Printer) properties(op *ir.Op) {
	inherent := slices.DeleteFunc(slices.Clone(op.Attrs()), func(a ir.NamedAttr) bool {
		return !op.Def().IsInherent(a.Name)
	})
	if len(inherent) == 0 && op.Properties() == nil {
		return
	}
	if p.Str(" <"); len(inherent) > 0 {
		p.Dict(inherent)
	} else {
		p.aliases.printUnvisited(&p.Text, op.Properties())
	}
	p.Str(">")
}
