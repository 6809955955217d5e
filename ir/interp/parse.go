package interp

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
)

// Parse reads an argument of type t: a number, true, false, poison, or elements in brackets. One element fills a static
// shape. A pointer takes the elements that it points to with their type, like "[1, 2] : i32". Memory gets the name.
func Parse(text string, t ir.Type, name string) (Value, error) {
	text, suffix, _ := strings.Cut(text, ":")
	text, suffix = strings.TrimSpace(text), strings.TrimSpace(suffix)
	if inner, ok := strings.CutPrefix(text, "dense<"); ok {
		text = strings.TrimSuffix(inner, ">")
	}
	if isAddress(t) {
		return parsePointee(text, suffix, name)
	}
	if suffix != "" && suffix != t.String() {
		return nil, fmt.Errorf("its type is %v, not %s", t, suffix)
	}
	dims := ir.DimsOf(t)
	if dims == nil {
		return parseScalar(text, t)
	}
	a, err := parseElements(text, dims.Elem)
	if err != nil {
		return nil, err
	}
	shape := ShapeOf(t)
	switch {
	case len(a.Shape) == 0 && dims.IsStatic():
	case dims.Unranked || slices.EqualFunc(a.Shape, shape, func(got, want int64) bool {
		return want == ir.Dynamic || got == want
	}):
		shape = a.Shape
	default:
		return nil, fmt.Errorf("the shape %v does not fit %v", a.Shape, t)
	}
	if memref, ok := t.(*ir.MemRefType); ok {
		return memoryOf(memref, shape, a, name), nil
	}
	if Count(shape) > DefaultMemory {
		return nil, fmt.Errorf("%v has more than %d elements", t, DefaultMemory)
	}
	if len(a.Shape) == 0 {
		a = &Array{Shape: shape, Elems: slices.Repeat(a.Elems, int(Count(shape)))}
	}
	return a, nil
}

func memoryOf(t *ir.MemRefType, shape []int64, a *Array, name string) *MemRef {
	view, span := layOut(t, shape)
	elements := map[int64]Value{}
	for at := range Positions(a.Shape) {
		elements[view.At(at).Offset/view.Elem.Stride] = a.At(at)
	}
	b := outsideBuffer(name, view.Elem, Count([]int64{span, view.Elem.Stride}))
	b.initial = view.Elem.Filler(0, func(i int64) Value {
		if len(a.Shape) == 0 {
			return a.Elems[0]
		}
		return elements[i]
	})
	view.Data.Buffer = b
	return view
}

func parsePointee(text, typeName, name string) (Value, error) {
	if text == "null" {
		return Pointer{}, nil
	}
	types := []ir.Type{ir.I8, ir.I16, ir.I32, ir.I64, ir.F16, ir.F32, ir.F64}
	i := slices.IndexFunc(types, func(t ir.Type) bool { return t.String() == typeName })
	if i < 0 {
		const forms = `a pointer is null, or the elements that it points to with their type, like "[1, 2] : i32"`
		return nil, fmt.Errorf("%s; the types are %v", forms, types)
	}
	a, err := parseElements(text, types[i])
	if err != nil {
		return nil, err
	}
	e := EncodingOf(types[i])
	b := outsideBuffer(name, nil, int64(len(a.Elems))*e.Stride)
	b.initial = e.Filler(0, func(i int64) Value { return a.Elems[i] })
	return Pointer{Buffer: b}, nil
}

// parseElements reads nested lists, or one element as an array of rank 0.
func parseElements(text string, elem ir.Type) (*Array, error) {
	inner, isList := strings.CutPrefix(strings.TrimSpace(text), "[")
	if !isList {
		v, err := parseScalar(strings.TrimSpace(text), elem)
		return &Array{Elems: []Value{v}}, err
	}
	inner, closed := strings.CutSuffix(inner, "]")
	if !closed || strings.HasPrefix(inner, strings.Repeat("[", 32)) {
		return nil, fmt.Errorf("the brackets of %q do not match, or nest too deep", text)
	}
	list, depth := &Array{Shape: []int64{0}}, 0
	for part := range strings.FieldsFuncSeq(strings.TrimSpace(inner), func(r rune) bool {
		depth += strings.Count(string(r), "[") - strings.Count(string(r), "]")
		return r == ',' && depth == 0
	}) {
		row, err := parseElements(part, elem)
		if err != nil {
			return nil, err
		}
		if list.Shape[0] > 0 && !slices.Equal(row.Shape, list.Shape[1:]) {
			return nil, fmt.Errorf("the rows of %q differ in length", text)
		}
		list.Shape, list.Elems = append([]int64{list.Shape[0] + 1}, row.Shape...), append(list.Elems, row.Elems...)
	}
	return list, nil
}

func parseScalar(text string, t ir.Type) (Value, error) {
	f, isFloat := t.(*ir.FloatType)
	switch {
	case text == "poison":
		return Poison, nil
	case t == ir.I1 && (text == "true" || text == "false"):
		return ir.Bool(text == "true"), nil
	case !ir.IsScalar(t):
		return nil, fmt.Errorf("a %v can only be given as poison", t)
	case isFloat && !strings.HasPrefix(text, "0x"):
		if x, err := strconv.ParseFloat(text, 64); err == nil {
			return ir.FloatAttr{Value: apfloat.FromFloat64(f.Format, x)}, nil
		}
		return nil, fmt.Errorf("%q is not an %v", text, t)
	}
	digits, isHex := strings.CutPrefix(text, "0x")
	base := 10
	if isHex {
		base = 16
	}
	n, ok := new(big.Int).SetString(digits, base)
	if !ok {
		return nil, fmt.Errorf("%q is not an %v", text, t)
	}
	bits := apint.FromBig(ir.BitWidth(t), n)
	if bits.Big(n.Sign() < 0).Cmp(n) != 0 {
		return nil, fmt.Errorf("%s does not fit %v", text, t)
	}
	return FromBits(t, bits), nil
}
