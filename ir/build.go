package ir

// A State describes an op to be made. [NewOp] keeps none of its slices.
type State struct {
	Def *OpDef
	// Loc is [Unknown] if nil.
	Loc      Loc
	Operands []*Value
	// Groups gives the operands by declared group instead, and sets the segment sizes of an op that has them.
	Groups [][]*Value
	// Types are the result types.
	Types []Type
	Attrs []NamedAttr
	// Properties is the <...> of an op that is not registered.
	Properties Attr
	// Regions are adopted. If nil, the op gets an empty region for each that it declares and that is not variadic.
	Regions    []*Region
	Successors []*Block
}

// NewOp makes an op that belongs to no block.
func NewOp(s *State) *Op {
	operands, attrs := s.Operands, s.Attrs
	if s.Groups != nil {
		operands, attrs = flattenGroups(s)
	}
	op := allocateOp(len(operands), len(s.Types))
	op.def, op.loc, op.attrs = s.Def, s.Loc, s.Def.withDefaults(attrs)
	if op.loc == nil {
		op.loc = Unknown
	}
	for i, v := range operands {
		op.operands[i].owner = op
		op.operands[i].Set(v)
	}
	for i, t := range s.Types {
		result := &op.results[i]
		result.typ, result.op, result.index = t, op, int32(i)
	}
	if len(s.Regions)+len(s.Def.Regions)+len(s.Successors) > 0 || s.Properties != nil {
		op.nested = &nested{properties: s.Properties}
		op.adoptRegions(s.Regions)
		op.SetSuccessors(s.Successors)
	}
	return op
}

func flattenGroups(s *State) ([]*Value, []NamedAttr) {
	var operands []*Value
	sizes := make([]int64, len(s.Def.Operands))
	for i, group := range s.Groups {
		operands, sizes[i] = append(operands, group...), int64(len(group))
	}
	if s.Def.Traits&SegmentedOperands == 0 {
		return operands, s.Attrs
	}
	return operands, append(frozen(s.Attrs), NamedAttr{OperandSegmentsAttr, DenseInts(I32, sizes)})
}

func (op *Op) adoptRegions(regions []*Region) {
	op.nested.regions = frozen(regions)
	if regions == nil {
		for _, spec := range op.def.Regions {
			if !spec.Variadic {
				op.nested.regions = append(op.nested.regions, &Region{})
			}
		}
	}
	for i, r := range op.nested.regions {
		r.parent, r.index = op, i
	}
}

// allocateOp puts the commonest shapes of op in one allocation with their operands and result.
func allocateOp(operands, results int) *Op {
	switch {
	case results == 1 && operands == 0:
		all := new(struct {
			op      Op
			results [1]Value
		})
		all.op.results = all.results[:]
		return &all.op
	case results == 1 && operands <= 2:
		all := new(struct {
			op       Op
			results  [1]Value
			operands [2]Use
		})
		all.op.results, all.op.operands = all.results[:], all.operands[:operands]
		return &all.op
	case results == 0 && operands <= 2:
		all := new(struct {
			op       Op
			operands [2]Use
		})
		all.op.operands = all.operands[:operands]
		return &all.op
	}
	return &Op{operands: make([]Use, operands), results: make([]Value, results)}
}

// State returns a description of op without its regions, from which a changed copy can be made.
func (op *Op) State() *State {
	s := &State{
		Def: op.def, Loc: op.loc, Operands: op.Operands(), Types: op.ResultTypes(), Attrs: frozen(op.attrs),
		Properties: op.Properties(), Successors: op.Successors(),
	}
	for range op.Regions() {
		s.Regions = append(s.Regions, &Region{})
	}
	return s
}

// A Mapping tells a clone which values and blocks to use in place of which. The zero value maps each to itself.
type Mapping struct {
	values map[*Value]*Value
	blocks map[*Block]*Block
}

// Map makes clones use to in place of from.
func (m *Mapping) Map(from, to *Value) {
	if m.values == nil {
		m.values = map[*Value]*Value{}
	}
	m.values[from] = to
}

// MapAll maps each value of from to the one at the same position of to.
func (m *Mapping) MapAll(from, to []*Value) {
	for i, v := range from {
		m.Map(v, to[i])
	}
}

// Lookup returns what v is mapped to, or v.
func (m *Mapping) Lookup(v *Value) *Value {
	if to, ok := m.values[v]; ok {
		return to
	}
	return v
}

// Clone copies op and all that it holds, and adds what it defines to m, which may be nil.
func (op *Op) Clone(m *Mapping) *Op {
	if m == nil {
		m = &Mapping{}
	}
	clone := op.cloneShell(m)
	linkClone(op, clone, m)
	return clone
}

// CloneNamed copies op and all that it holds, with the names of their values and blocks.
func (op *Op) CloneNamed() *Op {
	var m Mapping
	clone := op.Clone(&m)
	for from, to := range m.values {
		to.Name = from.Name
	}
	for from, to := range m.blocks {
		to.Name = from.Name
	}
	return clone
}

// cloneShell copies op without operands and successors, which may name what is yet to be copied.
func (op *Op) cloneShell(m *Mapping) *Op {
	s := op.State()
	clear(s.Operands)
	clear(s.Successors)
	clone := NewOp(s)
	for i := range op.results {
		m.Map(&op.results[i], &clone.results[i])
	}
	for i, r := range op.Regions() {
		r.cloneShells(clone.Region(i), m)
	}
	return clone
}

func (r *Region) cloneShells(dest *Region, m *Mapping) {
	if m.blocks == nil {
		m.blocks = map[*Block]*Block{}
	}
	for b := r.first; b != nil; b = b.next {
		clone, earlier := NewBlock(), m.blocks[b] // A mapping may serve for several copies, as in unrolling.
		m.blocks[b] = clone
		dest.Append(clone)
		for _, arg := range b.args {
			if to, ok := m.values[arg]; !ok || earlier != nil && to.Block() == earlier {
				m.Map(arg, clone.AddArg(arg.typ, arg.arg.loc))
			}
		}
		for op := b.first; op != nil; op = op.next {
			clone.Append(op.cloneShell(m))
		}
	}
}

func linkClone(op, clone *Op, m *Mapping) {
	for i := range op.operands {
		clone.operands[i].Set(m.Lookup(op.operands[i].value))
	}
	for i, target := range op.Successors() {
		if to, ok := m.blocks[target]; ok {
			target = to
		}
		clone.SetSuccessor(i, target)
	}
	for _, r := range op.Regions() {
		r.linkClones(m)
	}
}

func (r *Region) linkClones(m *Mapping) {
	for b := r.first; b != nil; b = b.next {
		for op, clone := b.first, m.blocks[b].first; op != nil; op, clone = op.next, clone.next {
			linkClone(op, clone, m)
		}
	}
}
