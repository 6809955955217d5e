package ir

import (
	"cmp"
	"slices"

	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
)

// An Attr is a value known at compile time. A dialect's own attribute embeds [AttrBase], and is either a
// comparable struct or a pointer from [Unique].
type Attr interface {
	Printable
	String() string
	isAttr()
}

// AttrBase marks a struct as an [Attr].
type AttrBase struct{}

func (AttrBase) isAttr() {}

// A DialectAttr has the syntax #dialect.mnemonic<body>, of which an op's custom syntax shows only the body.
type DialectAttr interface {
	Attr
	// PrintBody writes what follows the mnemonic, angle brackets included.
	PrintBody(w *Text)
}

// A NamedAttr is an entry of an op's attributes or of a dictionary.
type NamedAttr struct {
	Name  string
	Value Attr
}

// Named makes a [NamedAttr]. Ops and dictionaries drop entries whose value is nil.
func Named(name string, value Attr) NamedAttr { return NamedAttr{name, value} }

// UnitAttr is the type of [Unit].
type UnitAttr struct{ AttrBase }

// IntAttr is an integer, index (64 bits wide) or boolean.
type IntAttr struct {
	AttrBase
	Type  Type
	Value apint.Int
}

// FloatAttr is a floating-point number; its format gives its type.
type FloatAttr struct {
	AttrBase
	Value apfloat.Float
}

// StringAttr is a string of bytes. Type is usually nil.
type StringAttr struct {
	AttrBase
	Value string
	Type  Type
}

// TypeAttr holds a type.
type TypeAttr struct {
	AttrBase
	Type Type
}

// SymbolRef is @Name, or @Name::@nested.
type SymbolRef struct {
	AttrBase
	Name string
	// Nested is nil or a SymbolRef.
	Nested Attr
}

// MapAttr holds an affine map.
type MapAttr struct {
	AttrBase
	Map affine.Map
}

// SetAttr holds an integer set.
type SetAttr struct {
	AttrBase
	Set affine.Set
}

// ArrayAttr is [a, b].
type ArrayAttr struct {
	AttrBase
	Elems []Attr
}

// DictAttr is {name = a}, sorted by name.
type DictAttr struct {
	AttrBase
	Entries []NamedAttr
}

// StridedLayout is a memref's strided<[4, 1], offset: ?>.
type StridedLayout struct {
	AttrBase
	Offset  int64
	Strides []int64
}

// A DistinctAttr equals only itself; make one with &DistinctAttr{...}.
type DistinctAttr struct {
	AttrBase
	Referenced Attr
}

// OpaqueAttr is an attribute of a dialect that is not built in, carried as written, without its #. Type may be nil.
type OpaqueAttr struct {
	AttrBase
	Text string
	Type Type
}

// The attributes that most code names.
var (
	Unit  Attr = UnitAttr{}
	True  Attr = IntOf(I1, 1)
	False Attr = IntOf(I1, 0)
)

// IntOf returns n as an attribute of an integer or index type, truncated to its width.
func IntOf(t Type, n int64) IntAttr { return IntAttr{Type: t, Value: apint.New(BitWidth(t), n)} }

// FloatOf returns x, rounded to a float type.
func FloatOf(t Type, x float64) FloatAttr {
	return FloatAttr{Value: apfloat.FromFloat64(t.(*FloatType).Format, x)}
}

// Bool returns [True] or [False].
func Bool(b bool) Attr {
	if b {
		return True
	}
	return False
}

// String returns a string attribute.
func String(s string) StringAttr { return StringAttr{Value: s} }

// Array returns [elems...].
func Array(elems ...Attr) *ArrayAttr { return Unique(&ArrayAttr{Elems: frozen(elems)}) }

// IntArray returns an array of integer attributes of one type, like [1, 2].
func IntArray(t Type, ns []int64) *ArrayAttr {
	elems := make([]Attr, len(ns))
	for i, n := range ns {
		elems[i] = IntOf(t, n)
	}
	return Array(elems...)
}

// Dict returns a dictionary. Of entries with one name, the last counts.
func Dict(entries ...NamedAttr) *DictAttr { return Unique(&DictAttr{Entries: sortedAttrs(entries)}) }

// Strided returns a strided layout.
func Strided(offset int64, strides []int64) *StridedLayout {
	return Unique(&StridedLayout{Offset: offset, Strides: frozen(strides)})
}

// Get returns the entry of that name, or nil. The dictionary may be nil.
func (a *DictAttr) Get(name string) Attr {
	if a == nil {
		return nil
	}
	return findAttr(a.Entries, name)
}

func findAttr(attrs []NamedAttr, name string) Attr {
	for i := range attrs {
		if attrs[i].Name == name {
			return attrs[i].Value
		}
	}
	return nil
}

// sortedAttrs returns a sorted copy in which the last entry of each name counts and nil values are gone.
func sortedAttrs(attrs []NamedAttr) []NamedAttr {
	sorted := frozen(attrs)
	slices.SortStableFunc(sorted, func(a, b NamedAttr) int { return cmp.Compare(a.Name, b.Name) })
	kept := sorted[:0]
	for i, a := range sorted {
		if a.Value != nil && (i+1 == len(sorted) || sorted[i+1].Name != a.Name) {
			kept = append(kept, a)
		}
	}
	return slices.Clip(kept)
}

// Int64 returns the number: zero-extended for an unsigned type, else sign-extended.
func (a IntAttr) Int64() int64 {
	if isUnsigned(a.Type) {
		return int64(a.Value.Uint64())
	}
	return a.Value.Int64()
}

// TypeOf returns the type of an attribute that has one, and nil otherwise. A dialect's attribute has one through
// a method ValueType() Type.
func TypeOf(a Attr) Type {
	switch a := a.(type) {
	case IntAttr:
		return a.Type
	case FloatAttr:
		return Float(a.Value.Format())
	case StringAttr:
		return cmp.Or(a.Type, None)
	case OpaqueAttr:
		return cmp.Or(a.Type, None)
	case interface{ ValueType() Type }:
		return a.ValueType()
	}
	return nil
}

// IntsOf returns the numbers of a dense array, an array of integers or dense integer elements, and nil for
// anything else. The result must not be changed.
func IntsOf(a Attr) []int64 {
	switch a := a.(type) {
	case *DenseArray:
		return a.Ints
	case *ArrayAttr:
		return intsAt(len(a.Elems), func(i int) Attr { return a.Elems[i] })
	case *DenseElements:
		return intsAt(a.Len(), a.At)
	}
	return nil
}

func intsAt(n int, at func(int) Attr) []int64 {
	ns := make([]int64, n)
	for i := range ns {
		number, ok := at(i).(IntAttr)
		if !ok {
			return nil
		}
		ns[i] = number.Int64()
	}
	return ns
}
