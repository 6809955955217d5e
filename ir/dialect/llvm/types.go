package llvm

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/datalayout"
)

// A dialectType is one of this dialect's types, which leave out their !llvm. prefix within each other.
type dialectType interface {
	ir.Type
	printBare(w *ir.Text)
}

// pointerType is !llvm.ptr<space>.
type pointerType struct {
	ir.TypeBase
	space uint32
}

// arrayType is !llvm.array<length x elem>.
type arrayType struct {
	ir.TypeBase
	length int64
	elem   ir.Type
}

// structType is !llvm.struct<"name", packed (fields...)>.
type structType struct {
	ir.TypeBase
	name          string
	named, packed bool
	fields        []ir.Type
	body          structBody
}

// structBody says whether a struct lists its fields.
type structBody uint8

const (
	listedBody structBody = iota
	opaqueBody
	// enclosingBody is that of a named struct where it is mentioned within itself. So types have no cycles.
	enclosingBody
)

// functionType is !llvm.func<result (params...)>.
type functionType struct {
	ir.TypeBase
	result   ir.Type
	params   []ir.Type
	variadic bool
}

// targetType is !llvm.target<"name", types..., numbers...>, whose meaning only a back end knows.
type targetType struct {
	ir.TypeBase
	name    string
	types   []ir.Type
	numbers []int64
}

// keywordType is a type without parameters.
type keywordType struct {
	ir.TypeBase
	keyword string
}

var (
	pointer   ir.Type = pointerType{}
	voidType  ir.Type = keywordType{keyword: "void"}
	tokenType ir.Type = keywordType{keyword: "token"}
	ppcFloat  ir.Type = keywordType{keyword: "ppc_fp128"}
)

func literalStruct(fields ...ir.Type) ir.Type { return ir.Unique(&structType{fields: fields}) }

func (t *functionType) results() []ir.Type {
	if t.result == voidType {
		return nil
	}
	return []ir.Type{t.result}
}

// isCompatible reports whether LLVM has such a type. Those of dialects that are not built in get the benefit of the
// doubt.
func isCompatible(t ir.Type) bool {
	switch t := t.(type) {
	case *ir.IntType:
		return t.Sign == ir.Signless
	case *ir.VectorType:
		return t.Rank() == 1 && isCompatible(t.Elem)
	case pointerType, dialectType, ir.OpaqueType:
		return true
	}
	return isFloat(t)
}

func isFloat(t ir.Type) bool {
	f, ok := t.(*ir.FloatType)
	return ok && f.Format.Width() >= 16 && f.Format != apfloat.TF32 || t == ppcFloat
}

func isAggregate(t ir.Type) bool { return ir.Is[*structType](t) || ir.Is[arrayType](t) }

// isStorable reports whether a type can be that of a field or of a value in memory.
func isStorable(t ir.Type) bool {
	switch t := t.(type) {
	case keywordType:
		return t == ppcFloat || t.keyword == "x86_amx"
	case *functionType:
		return false
	}
	return true
}

// numMembers counts the fields of a struct or the elements of an array. It is 0 for any other type.
func numMembers(t ir.Type) int64 {
	switch t := t.(type) {
	case arrayType:
		return t.length
	case *structType:
		return int64(len(t.fields))
	}
	return 0
}

// memberAt follows a path into an aggregate. It returns nil if that leads outside.
func memberAt(t ir.Type, path ...int64) ir.Type {
	for _, i := range path {
		if i < 0 || i >= numMembers(t) {
			return nil
		}
		if array, ok := t.(arrayType); ok {
			t = array.elem
		} else {
			t = t.(*structType).fields[i]
		}
	}
	return t
}

func orVector(scalar ir.TypeKind) ir.TypeKind {
	return ir.TypeKind{Name: scalar.Name + " or a 1-D vector of them", Accepts: func(t ir.Type) bool {
		if v, ok := t.(*ir.VectorType); ok {
			return v.Rank() == 1 && scalar.Allows(v.Elem)
		}
		return scalar.Allows(t)
	}}
}

var (
	anyType    = ir.TypeKind{Name: "a type that LLVM has", Accepts: isCompatible}
	anyPointer = ir.TypeOfKind[pointerType]("an !llvm.ptr")
	anyVector  = anyType.Where("and a vector", func(t ir.Type) bool { return ir.Is[*ir.VectorType](t) })
	aggregate  = ir.TypeKind{Name: "an !llvm.struct or !llvm.array", Accepts: isAggregate}
	loadable   = ir.TypeKind{Name: "a type that LLVM has, with a size", Accepts: func(t ir.Type) bool {
		s, isStruct := t.(*structType)
		return isCompatible(t) && isStorable(t) && (!isStruct || s.body == listedBody)
	}}
	integers = orVector(ir.SignlessInt)
	booleans = orVector(ir.BoolOnly)
	floats   = orVector(ir.TypeKind{Name: "a float", Accepts: isFloat})
	pointers = orVector(anyPointer)
)

// Footprint implements [datalayout.Sized]. An address space with no entry of its own is like space 0.
func (t pointerType) Footprint(l datalayout.Layout) (datalayout.Footprint, bool) {
	for _, key := range []ir.Type{t, pointer} {
		size, hasSize := l.Entry(key, 0)
		if align, hasAlign := l.Entry(key, 1); hasSize && hasAlign {
			return datalayout.Footprint{Bits: size, Align: align / 8}, true
		}
	}
	return datalayout.Footprint{Bits: 64, Align: 8}, true
}

// Footprint implements [datalayout.Sized].
func (t arrayType) Footprint(l datalayout.Layout) (datalayout.Footprint, bool) {
	if elem, ok := l.Of(t.elem); ok {
		return elem.Repeat(t.length)
	}
	return datalayout.Footprint{}, false
}

// Footprint implements [datalayout.Sized].
func (t *structType) Footprint(l datalayout.Layout) (datalayout.Footprint, bool) {
	_, whole, ok := t.arrange(l)
	return whole, ok
}

// A span is a run of bytes within an aggregate.
type span struct{ offset, size int64 }

// arrange places the fields.
func (t *structType) arrange(l datalayout.Layout) (fields []span, whole datalayout.Footprint, ok bool) {
	end, align := int64(0), int64(1)
	for _, field := range t.fields {
		f, ok := l.Of(field)
		if !ok || end > datalayout.MaxSize {
			return nil, whole, false
		}
		if !t.packed {
			end, align = datalayout.AlignUp(end, f.Align), max(align, f.Align)
		}
		fields, end = append(fields, span{end, f.Size()}), end+f.Stride()
	}
	return fields, datalayout.Footprint{Bits: 8 * datalayout.AlignUp(end, align), Align: align}, t.body == listedBody
}

// memberSpan returns the bytes that member i of an aggregate takes. An array's index may be past its end.
func memberSpan(l datalayout.Layout, t ir.Type, i int64) (span, bool) {
	switch t := t.(type) {
	case arrayType:
		if elem, ok := l.Of(t.elem); ok {
			before, ok := elem.Repeat(i)
			return span{before.Size(), elem.Size()}, ok
		}
	case *structType:
		if fields, _, ok := t.arrange(l); ok && i >= 0 && i < int64(len(fields)) {
			return fields[i], true
		}
	}
	return span{}, false
}

// sizeOf returns the number of bytes that an access of a type touches.
func sizeOf(l datalayout.Layout, t ir.Type) (int64, bool) {
	f, ok := l.Of(t)
	return f.Size(), ok
}

// sameBody reports whether two mentions of a named struct agree. Named structs within them are checked on their own.
func (t *structType) sameBody(other *structType) bool {
	return t.body == other.body && t.packed == other.packed && slices.EqualFunc(t.fields, other.fields, sameByName)
}

func sameByName(a, b ir.Type) bool {
	switch a := a.(type) {
	case arrayType:
		b, ok := b.(arrayType)
		return ok && a.length == b.length && sameByName(a.elem, b.elem)
	case *structType:
		b, ok := b.(*structType)
		return ok && a.named == b.named && a.name == b.name && (a.named || a.sameBody(b))
	}
	return a == b
}
