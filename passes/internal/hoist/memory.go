package hoist

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// A memory finds the ops that may touch a value's memory, without a search of the whole region for each access. It
// serves a whole run of the affine pass, which adds no use and moves only accesses. The zero value is ready.
type memory struct {
	aliases ir.Aliases
	indexes map[effectsIn]*index
	frees   map[*ir.Value]*ir.Op // what firstFree has found
}

type effectsIn struct {
	region *ir.Region
	kinds  ir.EffectKind
}

// An index has the ops of a region, nested ones too, that may have some kinds of effect, in the order of the text.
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

func (m *memory) index(region *ir.Region, kinds ir.EffectKind) *index {
	if m.indexes == nil {
		m.indexes, m.frees = map[effectsIn]*index{}, map[*ir.Value]*ir.Op{}
	}
	key := effectsIn{region, kinds}
	if m.indexes[key] == nil {
		m.indexes[key] = newIndex(region, kinds)
	}
	return m.indexes[key]
}

func newIndex(region *ir.Region, kinds ir.EffectKind) *index {
	x := &index{byOperand: map[*ir.Value][]*ir.Op{}, byObject: map[object][]*ir.Op{}, rivals: map[*ir.Value][]*ir.Op{}}
	for op := range region.PreOrder() {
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
	return x
}

// near returns lists that have, among others, every op that may touch v's memory.
func (x *index) near(v *ir.Value) [][]*ir.Op {
	if on := objectOf(v); on != (object{}) {
		return [][]*ir.Op{x.byObject[on], x.byObject[object{}]}
	}
	return [][]*ir.Op{x.all}
}

// rivals returns enough of the ops of a loop's body that may have such effects on v's memory to show each access to v a
// conflict, if it has one: the first two that are given v itself, and the first two of each other sort.
func (m *memory) rivals(body *ir.Region, kinds ir.EffectKind, v *ir.Value) []*ir.Op {
	x := m.index(body, kinds)
	found, known := x.rivals[v]
	if known {
		return found
	}
	for _, ops := range append([][]*ir.Op{x.byOperand[v]}, x.near(v)...) {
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
	x := m.index(allocation.Region(), ir.Frees)
	first, known := m.frees[allocation]
	if known {
		return first
	}
	for _, ops := range x.near(allocation) {
		for _, op := range ops {
			at := allocation.Block().Ancestor(op)
			if at == nil || at.IsBefore(allocation.Op()) || !m.aliases.MayTouch(op, ir.Frees, allocation) {
				continue
			}
			if first == nil || at.IsBefore(first) {
				first = at
			}
			break
		}
	}
	m.frees[allocation] = first
	return first
}
