package asm

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// An OpParser reads one op's custom syntax. Operands, types and attributes are set by their declared names and in any
// order; when the syntax ends, missing types are derived and segment sizes are set.
type OpParser struct {
	*Parser
	// Arguments is where directives keep the block arguments that they have read, until another reads the region.
	Arguments []Argument

	start   Pos
	results []resultName
	state   ir.State

	groups []group // of operands, then of results
	// operands and types are the space that groups point into, kept from op to op.
	operands []Operand
	types    []ir.Type
}

type group struct {
	operands []Operand
	types    []ir.Type
	typed    bool
}

func (o *OpParser) reset() {
	s := &o.state
	*s = ir.State{Operands: s.Operands[:0], Types: s.Types[:0], Attrs: s.Attrs[:0], Successors: s.Successors[:0]}
	o.results, o.operands, o.types, o.Arguments = o.results[:0], o.operands[:0], o.types[:0], nil
}

func (o *OpParser) begin(def *ir.OpDef) {
	o.state.Def = def
	n := len(def.Operands) + len(def.Results)
	o.groups = slices.Grow(o.groups[:0], n)[:n]
	clear(o.groups)
}

// Def returns the definition of the op being read.
func (o *OpParser) Def() *ir.OpDef { return o.state.Def }

// Start is the place of the op's name.
func (o *OpParser) Start() Pos { return o.start }

// groupIndex counts operand groups and then result groups. It is -1 for any other name.
func groupIndex(def *ir.OpDef, name string) int {
	if i := def.ResultIndex(name); i >= 0 {
		return len(def.Operands) + i
	}
	return def.OperandIndex(name)
}

func groupSpec(def *ir.OpDef, i int) *ir.ValueSpec {
	if i < len(def.Operands) {
		return &def.Operands[i]
	}
	return &def.Results[i-len(def.Operands)]
}

func (o *OpParser) group(name string) *group { return &o.groups[groupIndex(o.Def(), name)] }

// AddOperands appends to an operand group.
func (o *OpParser) AddOperands(name string, operands ...Operand) {
	g := o.group(name)
	g.operands = append(slices.Clip(g.operands), operands...)
}

// AddTypes appends to the types of an operand or result group.
func (o *OpParser) AddTypes(name string, types ...ir.Type) {
	g := o.group(name)
	g.types, g.typed = append(slices.Clip(g.types), types...), true
}

// OperandsOf returns what an operand group has so far.
func (o *OpParser) OperandsOf(name string) []Operand { return o.group(name).operands }

// TypesOf returns the types that a group has so far.
func (o *OpParser) TypesOf(name string) []ir.Type { return o.group(name).types }

// SetAttr sets an attribute. A nil value sets none.
func (o *OpParser) SetAttr(name string, value ir.Attr) {
	if value != nil {
		o.state.Attrs = append(o.state.Attrs, ir.Named(name, value))
	}
}

// AttrNamed returns an attribute that was set, or nil.
func (o *OpParser) AttrNamed(name string) ir.Attr {
	for _, a := range slices.Backward(o.state.Attrs) {
		if a.Name == name {
			return a.Value
		}
	}
	return nil
}

// DeclaredAttr reads a declared attribute as its kind spells it, and sets it.
func (o *OpParser) DeclaredAttr(name string) ir.Attr { return o.declaredAttr(o.Def().AttrSpec(name)) }

func (o *OpParser) declaredAttr(spec *ir.AttrSpec) ir.Attr {
	pos, a := o.Pos(), o.AttrOfKind(&spec.Kind)
	if !spec.Kind.Allows(a) {
		fail(pos, "'%s' must be %s, not %v", spec.Name, spec.Kind.Name, a)
	}
	o.SetAttr(spec.Name, a)
	return a
}

// AttrDict reads the op's attribute dictionary, if one comes next.
func (o *OpParser) AttrDict() {
	if !o.At("{") {
		return
	}
	pos, before := o.Pos(), o.state.Attrs
	for _, a := range o.dict() {
		if slices.ContainsFunc(before, func(other ir.NamedAttr) bool { return other.Name == a.Name }) {
			fail(pos, "the op's syntax gives '%s' already", a.Name)
		}
		o.SetAttr(a.Name, a.Value)
	}
}

// checkedAttrDict is AttrDict that reports a declared attribute of the wrong kind at the dictionary.
func (o *OpParser) checkedAttrDict() {
	pos, before := o.Pos(), len(o.state.Attrs)
	o.AttrDict()
	for _, a := range o.state.Attrs[before:] {
		if spec := o.Def().AttrSpec(a.Name); spec != nil && !spec.Kind.Allows(a.Value) {
			fail(pos, "'%s' op attribute '%s' must be %s, not %v", o.Def().Name, a.Name, spec.Kind.Name, a.Value)
		}
	}
}

// AttrDictWithKeyword reads attributes {...}, if that comes next.
func (o *OpParser) AttrDictWithKeyword() {
	if o.Accept("attributes") {
		if !o.At("{") {
			o.Missing("'{'")
		}
		o.AttrDict()
	}
}

// Region reads the op's next region. The arguments, if any, are those of its entry block.
func (o *OpParser) Region(args ...Argument) *ir.Region {
	r := o.region(args)
	o.state.Regions = append(o.state.Regions, r)
	return r
}

// EmptyRegion gives the op a next region that has no block.
func (o *OpParser) EmptyRegion() *ir.Region {
	r := &ir.Region{}
	o.state.Regions = append(o.state.Regions, r)
	return r
}

// Regions returns the regions so far. The caller may reorder them in place.
func (o *OpParser) Regions() []*ir.Region { return o.state.Regions }

// EnsureTerminator ends a region with the op's implicit terminator, in a new block if need be, unless it has one.
func (o *OpParser) EnsureTerminator(r *ir.Region) {
	if r.Empty() {
		r.Append(ir.NewBlock())
	}
	def := o.config.Registry.Op(o.Def().Terminator)
	if last := r.Last().Last(); def == nil || last != nil && last.Has(ir.Terminator) {
		return
	}
	terminator := ir.NewOp(&ir.State{Def: def, Loc: o.fileLoc(o.start), Groups: [][]*ir.Value{}})
	r.Last().Append(terminator)
}

// atSuccessor reports whether a ^name comes next.
func (p *Parser) atSuccessor() bool { return p.tok.kind == tokBlock }

// successor reads the op's next successor.
func (o *OpParser) successor() {
	if !o.atSuccessor() {
		o.Missing("a block like ^bb1")
	}
	o.state.Successors = append(o.state.Successors, o.label(o.tok).block)
	o.advance()
}

// SuccessorWithOperands reads ^name(%a, %b : i32, i32), adds the operands to a group, and returns their number.
func (o *OpParser) SuccessorWithOperands(name string) int {
	if o.successor(); !o.Accept("(") {
		return 0
	}
	operands := o.Operands()
	if len(operands) > 0 {
		o.Expect(":")
		pos, types := o.Pos(), o.Types()
		if len(types) != len(operands) {
			fail(pos, "there are %d operands, but %d types", len(operands), len(types))
		}
		g := o.group(name)
		g.operands, g.types, g.typed = append(g.operands, operands...), append(g.types, types...), true
	}
	o.Expect(")")
	return len(operands)
}

// finish turns what the syntax gave into the op's state.
func (o *OpParser) finish() {
	s, def := &o.state, o.Def()
	o.deriveTypes()
	for i := range def.Operands {
		g := &o.groups[i]
		if !g.typed && len(g.operands) > 0 {
			fail(o.start, "the type of '%s' does not follow from the types given", def.Operands[i].Name)
		}
		if len(g.types) != len(g.operands) {
			fail(o.start, "'%s' needs %d values for '%s', but has %d", def.Name, len(g.types), def.Operands[i].Name,
				len(g.operands))
		}
		for j, operand := range g.operands {
			s.Operands = append(s.Operands, o.resolve(operand, g.types[j]))
		}
	}
	if def.Traits&ir.SegmentedOperands != 0 {
		sizes := make([]int64, len(def.Operands))
		for i := range sizes {
			sizes[i] = int64(len(o.groups[i].operands))
		}
		o.SetAttr(ir.OperandSegmentsAttr, ir.DenseInts(ir.I32, sizes))
	}
	for i := len(s.Regions); i < len(def.Regions) && !def.Regions[i].Variadic; i++ {
		o.EmptyRegion()
	}
	for i, g := range o.groups[len(def.Operands):] {
		if !g.typed && def.Infer != nil {
			o.inferResults()
			return
		}
		if !g.typed && def.Results[i].Arity == ir.Single {
			fail(o.start, "the type of '%s' does not follow from the types given", def.Results[i].Name)
		}
		s.Types = append(s.Types, g.types...)
	}
}
