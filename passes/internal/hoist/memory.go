package hoist

import (
	"slices"
	"sort"

	"github.com/irexplorer/irexplorer/ir"
)

// A memory finds the ops that may touch a value's memory, without a search of the whole block for each access. It
// serves a whole run of the affine pass, which adds no use and moves only accesses. The zero value is ready.
type memory struct {
	aliases ir.Aliases
	indexes map[effectsIn]*index
	frees   map[*ir.Value]*ir.Op // what firstFree has found
}

type effectsIn struct {
	block *ir.Block
	kinds ir.EffectKind
}

// An index has the ops of a block, nested ones too, that may have some kinds of effect, in the order of the text.
type index struct {
	all       []*ir.Op
	byOperand map[*ir.Value][]*ir.Op
	byObject  map[object][]*ir.Op
	rivals    map[*ir.Value][]*ir.Op // what memory.rivals has found
}

// An object is an allocation or a global, which are apart from each other. The zero object stands for all other memory.
type object struct {
	allocation *ir.Value
	global     ir.SymbolRef
}

func objectOf(v *ir.Value) object {
	if v == nil {
		return object{}
	}
	origin := ir.Origin(v)
	if ir.IsAllocation(origin) {
		return object{allocation: origin}
	}
	address, _ := ir.As[ir.GlobalAddress](origin.Op())
	return object{global: address.Global}
}

func (m *memory) index(block *ir.Block, kinds ir.EffectKind) *index {
	if m.indexes == nil {
		m.indexes, m.frees = map[effectsIn]*index{}, map[*ir.Value]*ir.Op{}
	}
	key := effectsIn{block, kinds}
	if m.indexes[key] == nil {
		m.indexes[key] = newIndex(block, kinds)
	}
	return m.indexes[key]
}

func newIndex(block *ir.Block, kinds ir.EffectKind) *index {
	x := &index{byOperand: map[*ir.Value][]*ir.Op{}, byObject: map[object][]*ir.Op{}, rivals: map[*ir.Value][]*ir.Op{}}
	for outer := range block.Ops() {
		for op := range outer.PreOrder() {
			x.add(op, kinds)
		}
	}
	return x
}

func (x *index) add(op *ir.Op, kinds ir.EffectKind) {
	effects, known := ir.OwnEffects(op)
	if !known {
		effects = []ir.Effect{{Kind: kinds}}
	}
	touches := false
	for _, e := range effects {
		if e.Kind&kinds != 0 && !e.External {
			on := objectOf(e.On)
			x.byObject[on], touches = append(x.byObject[on], op), true
		}
	}
	if touches {
		x.all = append(x.all, op)
		for _, v := range op.Operands() {
			x.byOperand[v] = append(x.byOperand[v], op)
		}
	}
}

// near returns lists of an index that have, among others, every op that may touch v's memory.
func (m *memory) near(x *index, v *ir.Value) [][]*ir.Op {
	switch on := objectOf(v); {
	case on == object{}:
		return [][]*ir.Op{x.all}
	case on.allocation != nil && m.aliases.IsPrivate(on.allocation):
		return [][]*ir.Op{x.byObject[on]}
	default:
		return [][]*ir.Op{x.byObject[on], x.byObject[object{}]}
	}
}

// rivals returns enough of the ops of a loop's body that may have such effects on v's memory to show each access to v a
// conflict, if it has one: the first two that are given v itself, and the first two of each other sort.
func (m *memory) rivals(body *ir.Block, kinds ir.EffectKind, v *ir.Value) []*ir.Op {
	x := m.index(body, kinds)
	found, known := x.rivals[v]
	if known {
		return found
	}
	for _, ops := range append([][]*ir.Op{x.byOperand[v]}, m.near(x, v)...) {
		start := len(found)
		for i := 0; i < len(ops) && len(found) < start+2; i++ {
			op := ops[i]
			if body.Parent().Contains(op) && !slices.Contains(found[start:], op) && m.aliases.MayTouch(op, kinds, v) {
				found = append(found, op)
			}
		}
	}
	x.rivals[v] = found
	return found
}

// firstFree returns the first op of an allocation's block, from it on, that may free it or holds one that may; or nil.
func (m *memory) firstFree(allocation *ir.Value) *ir.Op {
	block := allocation.Block()
	x := m.index(block, ir.Frees)
	first, known := m.frees[allocation]
	if known {
		return first
	}
	for _, ops := range m.near(x, allocation) {
		start := sort.Search(len(ops), func(i int) bool { return !block.Ancestor(ops[i]).IsBefore(allocation.Op()) })
		later := ops[start:]
		i := slices.IndexFunc(later, func(op *ir.Op) bool { return m.aliases.MayTouch(op, ir.Frees, allocation) })
		if i >= 0 && (first == nil || block.Ancestor(later[i]).IsBefore(first)) {
			first = block.Ancestor(later[i])
		}
	}
	m.frees[allocation] = first
	return first
}
