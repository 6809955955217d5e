package ir

import (
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"
)

// An Op is one operation. Slices that its methods return are the caller's own unless they say otherwise.
type Op struct {
	def        *OpDef
	block      *Block
	prev, next *Op
	operands   []Use
	results    []Value
	attrs      []NamedAttr // sorted; shared between ops, so replaced and never changed
	loc        Loc
	nested     *nested
	order      uint64
	// Pos is where the op stood in the input text; it is zero for an op that a pass made.
	Pos Position
	// Scratch belongs to the greedy driver or the interpreter, whichever is running. A pass keeps a table of its own;
	// for the driver, that makes canonicalization a sixth slower and warp distribution a third.
	Scratch int32
	erased  bool
	// Shadow belongs to the recorder. It is untyped because an interface would put most ops in a larger size class.
	Shadow unsafe.Pointer
}

// nested holds what most ops lack.
type nested struct {
	regions    []*Region
	successors []Edge
	properties Attr // of an op that is not registered
	parts      atomic.Pointer[partStarts]
}

// A Position is a line and a column, both from 1.
type Position struct{ Line, Column int32 }

// Def returns the op's definition.
func (op *Op) Def() *OpDef { return op.def }

// Name returns the full name, like arith.addi.
func (op *Op) Name() string { return op.def.Name }

// Is reports whether op, which may be nil, is of that kind.
func (op *Op) Is(def *OpDef) bool { return op != nil && op.def == def }

// Has reports whether the op has all the given traits.
func (op *Op) Has(traits Trait) bool { return op.def.Traits&traits == traits }

// String names the op for a message.
func (op *Op) String() string {
	if len(op.results) > 0 && op.results[0].Name != "" {
		return "%" + op.results[0].Name + " = " + op.def.Name
	}
	return op.def.Name
}

// Loc returns the op's location.
func (op *Op) Loc() Loc { return op.loc }

// SetLoc changes the op's location.
func (op *Op) SetLoc(loc Loc) { op.loc = loc }

// Block returns the block that holds op, or nil.
func (op *Op) Block() *Block { return op.block }

// Prev returns the op before this one in its block, or nil.
func (op *Op) Prev() *Op { return op.prev }

// Next returns the op after this one in its block, or nil.
func (op *Op) Next() *Op { return op.next }

// Erased reports whether the op, or one that held it, was erased.
func (op *Op) Erased() bool { return op.erased }

// ParentRegion returns the region that holds op, or nil.
func (op *Op) ParentRegion() *Region {
	if op.block == nil {
		return nil
	}
	return op.block.region
}

// Parent returns the op that holds op, or nil.
func (op *Op) Parent() *Op {
	if op.block == nil {
		return nil
	}
	return op.block.Parent()
}

// Enclosing returns the nearest op around op that has all the given traits, or nil.
func (op *Op) Enclosing(traits Trait) *Op {
	parent := op.Parent()
	for parent != nil && !parent.Has(traits) {
		parent = parent.Parent()
	}
	return parent
}

// Root returns the outermost op around op, or op itself.
func (op *Op) Root() *Op {
	for op.Parent() != nil {
		op = op.Parent()
	}
	return op
}

// Contains reports whether other is op or lies within it.
func (op *Op) Contains(other *Op) bool {
	for other != nil && other != op {
		other = other.Parent()
	}
	return other != nil
}

// Defines reports whether v is defined within op's regions.
func (op *Op) Defines(v *Value) bool {
	b := v.Block()
	return b != nil && op.Contains(b.Parent())
}

// NumOperands counts the operands.
func (op *Op) NumOperands() int { return len(op.operands) }

// Operand returns the value of operand i.
func (op *Op) Operand(i int) *Value { return op.operands[i].value }

// Use returns operand i. It is good until the number of operands changes.
func (op *Op) Use(i int) *Use { return &op.operands[i] }

// Operands returns the values of all operands.
func (op *Op) Operands() []*Value { return op.operandRange(0, len(op.operands)) }

func (op *Op) operandRange(start, n int) []*Value {
	values := make([]*Value, n)
	for i := range values {
		values[i] = op.operands[start+i].value
	}
	return values
}

// OperandTypes returns the types of all operands.
func (op *Op) OperandTypes() []Type { return TypesOf(op.Operands()) }

// SetOperand changes operand i.
func (op *Op) SetOperand(i int, v *Value) { op.operands[i].Set(v) }

// SetOperands replaces all operands. It leaves segment sizes alone; see [Op.SetGroup].
func (op *Op) SetOperands(values []*Value) { op.spliceOperands(0, len(op.operands), values) }

// spliceOperands replaces n operands from start by values. It leaves segment sizes alone.
func (op *Op) spliceOperands(start, n int, values []*Value) {
	if old := op.operands; n != len(values) {
		size := len(old) - n + len(values)
		for i := min(n, len(values)); i < n; i++ {
			old[start+i].Set(nil)
		}
		if size <= cap(old) && (size < len(old) || start+n == len(old)) {
			op.operands = old[:size]
		} else {
			op.operands = make([]Use, size, size+size/2)
			for i := range start + n {
				old[i].moveTo(&op.operands[i])
			}
		}
		for i := start + n; i < len(old); i++ {
			old[i].moveTo(&op.operands[i-n+len(values)])
		}
	}
	for i, v := range values {
		op.operands[start+i].owner = op
		op.operands[start+i].Set(v)
	}
}

// NumResults counts the results.
func (op *Op) NumResults() int { return len(op.results) }

// ReplaceResults gives op new results of other types. It calls moveUses with them while op still has the old ones,
// which must have no uses afterwards, and which nothing defines from then on.
func (op *Op) ReplaceResults(types []Type, moveUses func(results []Value)) {
	results := make([]Value, len(types))
	for i, t := range types {
		results[i].typ, results[i].op, results[i].index = t, op, int32(i)
	}
	moveUses(results)
	for i := range op.results {
		op.results[i].op = nil
	}
	op.results = results
}

// Result returns result i.
func (op *Op) Result(i int) *Value { return &op.results[i] }

// Type returns the type of the first result.
func (op *Op) Type() Type { return op.results[0].typ }

// Results returns all results.
func (op *Op) Results() []*Value {
	values := make([]*Value, len(op.results))
	for i := range values {
		values[i] = &op.results[i]
	}
	return values
}

// ResultTypes returns the types of all results.
func (op *Op) ResultTypes() []Type { return TypesOf(op.Results()) }

// Unused reports whether no result has a use.
func (op *Op) Unused() bool {
	for i := range op.results {
		if op.results[i].uses != nil {
			return false
		}
	}
	return true
}

// Attrs returns the inherent and the discardable attributes, sorted by name. The slice must not be changed.
func (op *Op) Attrs() []NamedAttr { return op.attrs }

// Attr returns an attribute, or nil.
func (op *Op) Attr(name string) Attr { return findAttr(op.attrs, name) }

// IntAttr returns the number in an integer or enum attribute, or 0. A true boolean is 1.
func (op *Op) IntAttr(name string) int64 {
	switch a := op.Attr(name).(type) {
	case IntAttr:
		if a.Type == I1 {
			return int64(a.Value.Uint64())
		}
		return a.Int64()
	case EnumAttr:
		return int64(a.Value)
	}
	return 0
}

// IntsAttr returns [IntsOf] an attribute.
func (op *Op) IntsAttr(name string) []int64 { return IntsOf(op.Attr(name)) }

// StringAttr returns the text of a string attribute or the name in a symbol reference, or "".
func (op *Op) StringAttr(name string) string {
	switch a := op.Attr(name).(type) {
	case StringAttr:
		return a.Value
	case SymbolRef:
		return a.Name
	}
	return ""
}

// TypeAttr returns the type in a type attribute, or nil.
func (op *Op) TypeAttr(name string) Type {
	a, _ := op.Attr(name).(TypeAttr)
	return a.Type
}

// SetAttr sets an attribute, or removes it if value is nil.
func (op *Op) SetAttr(name string, value Attr) {
	op.attrs = op.def.withDefaults(append(slices.Clip(op.attrs), NamedAttr{name, value}))
	if name == SymbolNameAttr && op.block != nil {
		op.block.symbols.Store(nil)
	}
}

// DiscardableAttrs returns the attributes that the op's definition does not declare.
func (op *Op) DiscardableAttrs() []NamedAttr {
	return slices.DeleteFunc(slices.Clone(op.attrs), func(a NamedAttr) bool { return op.def.IsInherent(a.Name) })
}

// Properties returns the <...> of an op that is not registered, or nil.
func (op *Op) Properties() Attr {
	if op.nested == nil {
		return nil
	}
	return op.nested.properties
}

// SetProperties replaces the properties of an op that has some.
func (op *Op) SetProperties(properties Attr) { op.nested.properties = properties }

// Regions returns the op's regions. The slice must not be changed.
func (op *Op) Regions() []*Region {
	if op.nested == nil {
		return nil
	}
	return op.nested.regions
}

// Region returns region i.
func (op *Op) Region(i int) *Region { return op.nested.regions[i] }

// Body returns the entry block of the first region, or nil if that is empty.
func (op *Op) Body() *Block { return op.nested.regions[0].first }

// DialectName returns the part of the name before the first dot.
func (op *Op) DialectName() string {
	name, _, _ := strings.Cut(op.def.Name, ".")
	return name
}

// Erase removes op and all that it holds. Its results must have no uses outside it.
func (op *Op) Erase() {
	op.Remove()
	op.dropReferences()
}

func (op *Op) dropReferences() {
	op.erased = true
	for i := range op.operands {
		op.operands[i].Set(nil)
	}
	if op.nested == nil {
		return
	}
	for i := range op.nested.successors {
		op.nested.successors[i].set(nil)
	}
	for _, r := range op.nested.regions {
		for b := r.first; b != nil; b = b.next {
			b.dropReferences()
		}
	}
}
