package ir

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/blob"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
)

// DenseArray is array<i32: 1, 2>. It has Ints or Floats, by its element type.
type DenseArray struct {
	AttrBase
	Elem   Type
	Ints   []int64
	Floats []apfloat.Float
}

// DenseInts returns array<elem: ns...>. An i1 is 0 or 1.
func DenseInts(elem Type, ns []int64) *DenseArray {
	return Unique(&DenseArray{Elem: elem, Ints: frozen(ns)})
}

// DenseFloats returns array<elem: xs...>.
func DenseFloats(elem Type, xs []apfloat.Float) *DenseArray {
	return Unique(&DenseArray{Elem: elem, Floats: frozen(xs)})
}

func (a *DenseArray) Print(w *Text) {
	w.Str("array<")
	w.Type(a.Elem)
	if len(a.Ints)+len(a.Floats) > 0 {
		w.Str(": ")
	}
	a.PrintElements(w)
	w.Str(">")
}

// PrintElements writes the elements alone, with commas between.
func (a *DenseArray) PrintElements(w *Text) {
	w.List(len(a.Ints), func(i int) { IntOf(a.Elem, a.Ints[i]).printValue(w) })
	w.List(len(a.Floats), func(i int) { w.Buf = a.Floats[i].Append(w.Buf) })
}

// DenseElements is dense<[1, 2]> : tensor<2xi32>. An element is an [IntAttr], a [FloatAttr], an array of two of
// those for a complex number, or a [StringAttr]. If all elements are equal, one is stored.
type DenseElements struct {
	AttrBase
	Type ShapedType
	data string // little-endian numbers, each padded to whole bytes
	// digits has those bytes instead if they are many, as they print. So the input, the IR and a trace share them.
	digits  string
	strings []string
	splat   bool
}

// Dense returns the elements of a static shape, in row-major order. A single element fills the shape.
func Dense(t ShapedType, elems ...Attr) *DenseElements {
	if ElementBytes(t.Dims().Elem) < 0 {
		texts := make([]string, len(elems))
		for i, e := range elems {
			texts[i] = e.(StringAttr).Value
		}
		splat := len(texts) > 0 && !slices.ContainsFunc(texts, func(s string) bool { return s != texts[0] })
		if splat {
			texts = texts[:1]
		}
		return Unique(&DenseElements{Type: t, strings: texts, splat: splat})
	}
	var data []byte
	for _, e := range elems {
		data = AppendElement(data, e)
	}
	return DenseFromBytes(t, string(data))
}

// ElementBytes is the size of a number of that type in [DenseFromBytes], or -1 if the type is no number.
func ElementBytes(elem Type) int {
	if c, ok := elem.(*ComplexType); ok {
		return 2 * ElementBytes(c.Elem)
	}
	if !IsScalar(elem) {
		return -1
	}
	return (BitWidth(elem) + 7) / 8
}

// AppendElement appends a number as [DenseFromBytes] reads it.
func AppendElement(data []byte, number Attr) []byte {
	switch number := number.(type) {
	case IntAttr:
		return number.Value.AppendBytes(data)
	case FloatAttr:
		return number.Value.Bits().AppendBytes(data)
	}
	parts := number.(*ArrayAttr).Elems
	return AppendElement(AppendElement(data, parts[0]), parts[1])
}

// DenseFromBytes is [Dense] for little-endian numbers, each padded to whole bytes.
func DenseFromBytes(t ShapedType, data string) *DenseElements {
	size := ElementBytes(t.Dims().Elem)
	// Data that equals itself shifted by one element is one element repeated.
	splat := len(data) >= size && data[size:] == data[:len(data)-size] && (size > 0 || t.Dims().NumElements() > 0)
	if splat {
		data = strings.Clone(data[:size])
	} else if keepsDigits(t, 2*len(data)) {
		return Unique(&DenseElements{Type: t, digits: upperHex(data)})
	}
	return Unique(&DenseElements{Type: t, data: data, splat: splat})
}

// DenseFromHex is [DenseFromBytes] for bytes that are spelled in upper-case hex digits.
func DenseFromHex(t ShapedType, digits string) *DenseElements {
	size := 2 * ElementBytes(t.Dims().Elem)
	if keepsDigits(t, len(digits)) && digits[size:] != digits[:len(digits)-size] {
		return Unique(&DenseElements{Type: t, digits: digits})
	}
	return DenseFromBytes(t, fromHex(digits))
}

// keepsDigits reports whether elements that are not all equal print as so many digits, and those are many.
func keepsDigits(t ShapedType, digits int) bool {
	return digits >= blob.Least && t.Dims().NumElements() > hexThreshold && BitWidth(t.Dims().Elem) != 1
}

func upperHex(data string) string { return strings.ToUpper(hex.EncodeToString([]byte(data))) }

func fromHex(digits string) string {
	data, _ := hex.DecodeString(digits) // The parser has checked them.
	return string(data)
}

// Len is the number of elements. It can be huge for a splat, so ask [DenseElements.Splat] first.
func (a *DenseElements) Len() int { return int(a.Type.Dims().NumElements()) }

// Splat returns the element if all are equal, and nil otherwise.
func (a *DenseElements) Splat() Attr {
	if !a.splat {
		return nil
	}
	return a.At(0)
}

// At returns the element at a row-major position.
func (a *DenseElements) At(i int) Attr {
	if a.splat {
		i = 0
	}
	elem := a.Type.Dims().Elem
	size := ElementBytes(elem)
	if size < 0 {
		return String(a.strings[i])
	}
	var data string
	if a.digits != "" {
		data = fromHex(a.digits[2*i*size : 2*(i+1)*size])
	} else {
		data = a.data[i*size : (i+1)*size]
	}
	if c, ok := elem.(*ComplexType); ok {
		return Array(decodeNumber(c.Elem, data[:size/2]), decodeNumber(c.Elem, data[size/2:]))
	}
	return decodeNumber(elem, data)
}

func decodeNumber(t Type, data string) Attr {
	bits := apint.FromBytes(BitWidth(t), []byte(data))
	if f, ok := t.(*FloatType); ok {
		return FloatAttr{Value: apfloat.FromBits(f.Format, bits)}
	}
	return IntAttr{Type: t, Value: bits}
}

// Reshape returns the same elements in a shape of the same element type and, unless a is a splat, the same size.
func (a *DenseElements) Reshape(t ShapedType) *DenseElements {
	return Unique(&DenseElements{Type: t, data: a.data, digits: a.digits, strings: a.strings, splat: a.splat})
}

// ValueType returns the shaped type.
func (a *DenseElements) ValueType() Type { return a.Type }

// hexThreshold is the number of elements past which mlir-opt prints bytes instead of numbers.
const hexThreshold = 100

// elides prints what stands for a constant of so many elements, if that is to be left out.
func (w *Text) elides(elements int64) bool {
	if w.ElideAbove == nil || elements <= int64(*w.ElideAbove) {
		return false
	}
	w.Str("dense_resource<__elided__>")
	return true
}

func (a *DenseElements) printValue(w *Text) {
	if !a.splat && w.elides(int64(a.Len())) {
		return
	}
	w.Str("dense<")
	a.printLiteral(w, true)
	w.Str(">")
}

func (a *DenseElements) printLiteral(w *Text, allowHex bool) {
	switch n := a.Len(); {
	case a.splat:
		printElement(w, a.At(0))
	case allowHex && a.digits != "":
		w.Hex(a.digits)
	case allowHex && n > hexThreshold && a.strings == nil:
		w.Hex(upperHex(a.packed()))
	case n > 0:
		next := 0
		a.printNested(w, a.Type.Dims().Shape, &next)
	}
}

// packed returns the bytes as the hexadecimal form has them, where eight booleans share one.
func (a *DenseElements) packed() string {
	if BitWidth(a.Type.Dims().Elem) != 1 {
		return a.data
	}
	bits := make([]byte, (len(a.data)+7)/8)
	for i := range len(a.data) {
		bits[i/8] |= a.data[i] << (i % 8)
	}
	return string(bits)
}

func (a *DenseElements) printNested(w *Text, shape []int64, next *int) {
	if len(shape) == 0 {
		printElement(w, a.At(*next))
		*next++
		return
	}
	w.Str("[")
	w.List(int(shape[0]), func(int) { a.printNested(w, shape[1:], next) })
	w.Str("]")
}

func printElement(w *Text, element Attr) {
	switch e := element.(type) {
	case *ArrayAttr:
		w.Str("(")
		printElement(w, e.Elems[0])
		w.Str(",")
		printElement(w, e.Elems[1])
		w.Str(")")
	case IntAttr:
		if BitWidth(e.Type) == 1 {
			e.Type = I1
		}
		e.printValue(w)
	default:
		w.AttrWithoutType(e)
	}
}

// SparseElements is sparse<indices, values> : tensor<...>, zero wherever no index points.
type SparseElements struct {
	AttrBase
	Type            ShapedType
	Indices, Values *DenseElements
}

// ValueType returns the shaped type.
func (a SparseElements) ValueType() Type { return a.Type }

func (a SparseElements) printValue(w *Text) {
	if w.elides(a.Type.Dims().NumElements()) {
		return
	}
	w.Str("sparse<")
	if a.Indices.Len() != 0 {
		a.Indices.printLiteral(w, false)
		w.Str(", ")
		a.Values.printLiteral(w, true)
	}
	w.Str(">")
}

// A Resource is a named blob from a file's metadata.
type Resource struct {
	Name string
	// Digits spell the blob in upper-case hex, its alignment first. They are "" if the file does not define it.
	Digits string
}

// ResourceElements is dense_resource<name> : tensor<...>.
type ResourceElements struct {
	AttrBase
	Type     ShapedType
	Resource *Resource
}

// ValueType returns the shaped type.
func (a ResourceElements) ValueType() Type { return a.Type }

func (a ResourceElements) printValue(w *Text) {
	w.Str("dense_resource<")
	w.Keyword(a.Resource.Name)
	w.Str(">")
}

func (a *DenseElements) Print(w *Text)   { a.printValue(w); w.typeSuffix(a.Type) }
func (a SparseElements) Print(w *Text)   { a.printValue(w); w.typeSuffix(a.Type) }
func (a ResourceElements) Print(w *Text) { a.printValue(w); w.typeSuffix(a.Type) }

func (a *DenseArray) String() string      { return Sprint(a) }
func (a *DenseElements) String() string   { return Sprint(a) }
func (a SparseElements) String() string   { return Sprint(a) }
func (a ResourceElements) String() string { return Sprint(a) }
