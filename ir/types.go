package ir

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir/apfloat"
)

// A Type is the type of a value. A dialect's own type embeds [TypeBase], and is either a comparable struct or a
// pointer from [Unique].
type Type interface {
	Printable
	String() string
	isType()
}

// TypeBase marks a struct as a [Type].
type TypeBase struct{}

func (TypeBase) isType() {}

// MaxIntWidth is the widest integer type, in bits.
const MaxIntWidth = 1<<24 - 1

// Signedness tells i32 from si32 and ui32.
type Signedness uint8

// The three kinds of integer type.
const (
	Signless Signedness = iota
	Signed
	Unsigned
)

// IntType is an integer of any width.
type IntType struct {
	TypeBase
	Width int
	Sign  Signedness
}

// IndexType is the type of [Index].
type IndexType struct {
	TypeBase
	_ byte // Pointers to empty structs need not compare equal.
}

// FloatType is a floating-point type.
type FloatType struct {
	TypeBase
	Format apfloat.Format
}

// NoneType is the type of [None].
type NoneType struct {
	TypeBase
	_ byte
}

// ComplexType is complex<Elem>.
type ComplexType struct {
	TypeBase
	Elem Type
}

// TupleType is tuple<Elems...>.
type TupleType struct {
	TypeBase
	Elems []Type
}

// FunctionType is (Inputs) -> Results.
type FunctionType struct {
	TypeBase
	Inputs, Results []Type
}

// OpaqueType is a type of a dialect that is not built in, carried as written, without its !.
type OpaqueType struct {
	TypeBase
	Text string
}

// The types that most code names.
var (
	I1    Type = Int(1)
	I8    Type = Int(8)
	I16   Type = Int(16)
	I32   Type = Int(32)
	I64   Type = Int(64)
	Index Type = &IndexType{}
	F16   Type = Float(apfloat.F16)
	BF16  Type = Float(apfloat.BF16)
	F32   Type = Float(apfloat.F32)
	F64   Type = Float(apfloat.F64)
	None  Type = &NoneType{}
)

var narrowInts = func() *[129]IntType {
	var all [129]IntType
	for width := range all {
		all[width].Width = width
	}
	return &all
}()

var floats = func() *[256]FloatType {
	var all [256]FloatType
	for format := range all {
		all[format].Format = apfloat.Format(format)
	}
	return &all
}()

// Int returns the signless integer type of a width.
func Int(width int) *IntType { return IntWithSign(width, Signless) }

// IntWithSign returns an integer type.
func IntWithSign(width int, sign Signedness) *IntType {
	if sign == Signless && width < len(narrowInts) {
		return &narrowInts[width]
	}
	return Unique(&IntType{Width: width, Sign: sign})
}

// Float returns the type of a floating-point format.
func Float(format apfloat.Format) *FloatType { return &floats[format] }

// Complex returns complex<elem>.
func Complex(elem Type) *ComplexType { return Unique(&ComplexType{Elem: elem}) }

// Tuple returns tuple<elems...>.
func Tuple(elems ...Type) *TupleType { return Unique(&TupleType{Elems: frozen(elems)}) }

// Function returns (inputs) -> results.
func Function(inputs, results []Type) *FunctionType {
	return Unique(&FunctionType{Inputs: frozen(inputs), Results: frozen(results)})
}

// frozen copies s with no spare capacity, so that neither the caller's writes nor a reader's append reach it.
func frozen[T any](s []T) []T {
	if len(s) == 0 {
		return nil
	}
	return slices.Clip(slices.Clone(s))
}

// BitWidth is the width of an integer, index (64) or float type, and 0 for any other.
func BitWidth(t Type) int {
	switch t := t.(type) {
	case *IntType:
		return t.Width
	case *FloatType:
		return t.Format.Width()
	case *IndexType:
		return 64
	}
	return 0
}

// IsSignlessInt reports whether t is like i32.
func IsSignlessInt(t Type) bool {
	i, ok := t.(*IntType)
	return ok && i.Sign == Signless
}

// IsScalar reports whether t is an integer, index or float type.
func IsScalar(t Type) bool { return Is[*IntType](t) || Is[*FloatType](t) || t == Index }

func isUnsigned(t Type) bool {
	i, ok := t.(*IntType)
	return ok && i.Sign == Unsigned
}

func (t *IntType) Print(w *Text) {
	w.Str([...]string{"i", "si", "ui"}[t.Sign])
	w.Int(int64(t.Width))
}

func (t *IndexType) Print(w *Text)    { w.Str("index") }
func (t *FloatType) Print(w *Text)    { w.Str(t.Format.String()) }
func (t *NoneType) Print(w *Text)     { w.Str("none") }
func (t *ComplexType) Print(w *Text)  { w.Printf("complex<%v>", t.Elem) }
func (t *FunctionType) Print(w *Text) { w.Signature(t.Inputs, t.Results) }
func (t OpaqueType) Print(w *Text)    { w.Str("!" + t.Text) }

func (t *TupleType) Print(w *Text) {
	w.Str("tuple<")
	w.Types(t.Elems)
	w.Str(">")
}

// AliasName abbreviates long tuples.
func (t *TupleType) AliasName() string {
	if len(t.Elems) > 16 {
		return "tuple"
	}
	return ""
}

func (t *IntType) String() string      { return Sprint(t) }
func (t *IndexType) String() string    { return Sprint(t) }
func (t *FloatType) String() string    { return Sprint(t) }
func (t *NoneType) String() string     { return Sprint(t) }
func (t *ComplexType) String() string  { return Sprint(t) }
func (t *TupleType) String() string    { return Sprint(t) }
func (t *FunctionType) String() string { return Sprint(t) }
func (t OpaqueType) String() string    { return Sprint(t) }
