package asm

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// values is a run of an op's operand or result groups, counted as by groupIndex.
type values struct {
	def      *ir.OpDef
	first, n int
	// all is set for `operands` and `results`, which are lists whatever the groups are.
	all bool
}

func (v values) areOperands() bool { return v.first < len(v.def.Operands) || v.n == 0 }

func (v values) arity() ir.Arity {
	if v.all {
		return ir.ZeroOrMore
	}
	return groupSpec(v.def, v.first).Arity
}

// span returns which of op's operands, or results, these are.
func (v values) span(op *ir.Op) (start, n int) {
	switch {
	case v.n == 0:
		return 0, 0
	case v.all && v.areOperands():
		return 0, op.NumOperands()
	case v.all:
		return 0, op.NumResults()
	case v.areOperands():
		return op.OperandRange(v.first)
	}
	return op.ResultRange(v.first - len(v.def.Operands))
}

func (v values) present(op *ir.Op) bool {
	_, n := v.span(op)
	return n > 0
}

func (v values) appendTypes(types []ir.Type, op *ir.Op) []ir.Type {
	start, n := v.span(op)
	for i := start; i < start+n; i++ {
		if v.areOperands() {
			types = append(types, op.Operand(i).Type())
		} else {
			types = append(types, op.Result(i).Type())
		}
	}
	return types
}

// deal shares a list of total items among the groups, calling give with each group's part.
func (v values) deal(o *OpParser, total int, noun string, give func(g *group, start, end int)) {
	open := 0
	for i := range v.n {
		if groupSpec(v.def, v.first+i).Arity != ir.Single {
			open++
		}
	}
	spare := total - (v.n - open)
	if spare < 0 || open == 0 && spare > 0 {
		fail(o.start, "'%s' needs %d %s, but has %d", v.def.Name, v.n-open, noun, total)
	}
	start := 0
	for i := range v.n {
		size := 1
		if g := &o.groups[v.first+i]; groupSpec(v.def, v.first+i).Arity != ir.Single {
			size = (spare + open - 1) / open
			if open > 1 && len(g.operands) <= spare && noun == "types" && v.areOperands() {
				size = len(g.operands)
			}
			spare, open = spare-size, open-1
		}
		give(&o.groups[v.first+i], start, start+size)
		start += size
	}
}

func (v values) setTypes(o *OpParser, types []ir.Type) {
	v.deal(o, len(types), "types", func(g *group, start, end int) {
		g.types, g.typed = slices.Clip(types[start:end]), true
	})
}

func operandsElement(v values) element {
	arity := v.arity()
	return element{
		parse: func(o *OpParser) {
			mark := len(o.operands)
			if arity == ir.ZeroOrMore {
				o.operands = o.appendOperands(o.operands)
			} else if arity == ir.Single || o.AtOperand() {
				o.operands = append(o.operands, o.Operand())
			}
			read := slices.Clip(o.operands[mark:])
			if !v.all {
				o.groups[v.first].operands = read
				return
			}
			v.deal(o, len(read), "operands", func(g *group, start, end int) {
				g.operands = slices.Clip(read[start:end])
			})
		},
		print: func(p *Printer, op *ir.Op) {
			start, n := v.span(op)
			p.List(n, func(i int) { p.Value(op.Operand(start + i)) })
		},
		starts:  func(o *OpParser) bool { return o.AtOperand() },
		present: v.present,
	}
}

func typesElement(v values, mayBeEmpty bool) element {
	arity := v.arity()
	return element{
		parse: func(o *OpParser) {
			mark := len(o.types)
			if arity == ir.ZeroOrMore && (!mayBeEmpty || o.AtType()) {
				o.types = o.appendTypes(o.types)
			} else if arity == ir.Single || o.AtType() {
				o.types = append(o.types, o.Type())
			}
			if !v.all {
				g := &o.groups[v.first]
				g.types, g.typed = slices.Clip(o.types[mark:]), true
			} else {
				v.setTypes(o, o.types[mark:])
			}
		},
		print: func(p *Printer, op *ir.Op) {
			p.types = v.appendTypes(p.types[:0], op)
			p.Types(p.types)
		},
		starts:  func(o *OpParser) bool { return o.AtType() },
		present: v.present,
	}
}

func signatureElement(inputs, results values) element {
	return element{
		parse: func(o *OpParser) {
			in, out := o.signature()
			inputs.setTypes(o, in)
			results.setTypes(o, out)
		},
		print: func(p *Printer, op *ir.Op) {
			p.types = inputs.appendTypes(p.types[:0], op)
			n := len(p.types)
			p.types = results.appendTypes(p.types, op)
			p.Signature(p.types[:n], p.types[n:])
		},
		starts:  func(o *OpParser) bool { return o.At("(") },
		present: func(op *ir.Op) bool { return inputs.present(op) || results.present(op) },
	}
}

func attrElement(spec *ir.AttrSpec, qualified bool) element {
	e := element{
		starts: func(o *OpParser) bool { return o.atAttrOfKind(&spec.Kind) },
		present: func(op *ir.Op) bool {
			a := op.Attr(spec.Name)
			return a != nil && a != spec.Default
		},
	}
	e.parse = func(o *OpParser) {
		if !spec.Optional || spec.Kind.Spelling == ir.AsFlag || e.starts(o) {
			o.declaredAttr(spec)
		}
	}
	if spec.Kind.Spelling == ir.AsFlag {
		return e
	}
	e.print = func(p *Printer, op *ir.Op) {
		if a := op.Attr(spec.Name); a != nil && qualified {
			p.Attr(a)
		} else if a != nil {
			p.attrOfKind(&spec.Kind, a)
		}
	}
	return e
}

func regionsElement(def *ir.OpDef, index int, variadic bool) element {
	read := func(o *OpParser) {
		if r := o.Region(); def.Terminator != "" || def.Traits&ir.SingleBlock != 0 {
			o.EnsureTerminator(r)
		}
	}
	style := RegionStyle{HideTerminator: def.Terminator != ""}
	shown := func(op *ir.Op) []*ir.Region {
		if variadic {
			return op.Regions()[index:]
		}
		return op.Regions()[index : index+1]
	}
	return element{
		parse: func(o *OpParser) {
			for len(o.Regions()) < index {
				o.EmptyRegion()
			}
			if !variadic {
				read(o)
			} else if o.At("{") {
				o.Commas(func() { read(o) })
			}
		},
		print: func(p *Printer, op *ir.Op) {
			regions := shown(op)
			p.List(len(regions), func(i int) { p.Region(regions[i], style) })
		},
		starts: func(o *OpParser) bool { return o.At("{") },
		present: func(op *ir.Op) bool {
			regions := shown(op)
			return len(regions) > 0 && (variadic || !regions[0].Empty())
		},
	}
}

func successorsElement(index int, variadic bool) element {
	count := func(op *ir.Op) int {
		if variadic {
			return op.NumSuccessors() - index
		}
		return 1
	}
	return element{
		parse: func(o *OpParser) {
			if !variadic {
				o.successor()
			} else if o.atSuccessor() {
				o.Commas(o.successor)
			}
		},
		print: func(p *Printer, op *ir.Op) {
			p.List(count(op), func(i int) { p.successor(op.Successor(index + i)) })
		},
		starts:  func(o *OpParser) bool { return o.atSuccessor() },
		present: func(op *ir.Op) bool { return count(op) > 0 },
	}
}
