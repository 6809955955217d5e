package library

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// Punctuation is what the runner prints for each of vector.print's keywords.
var Punctuation = map[string]string{"newline": "\n", "comma": ", ", "open": "( ", "close": " )"}

// Number returns a number as the runner prints it.
func Number(m *interp.Machine, v interp.Value, unsigned bool) string {
	switch v := v.(type) {
	case ir.IntAttr:
		return string(v.Value.AppendDecimal(nil, !unsigned))
	case ir.FloatAttr:
		return conversion{verb: 'g', precision: -1}.float(v.Value.Float64(), v.Value.IsNegative())
	}
	return m.Unprintable(v)
}

func printFunctions() map[string]function {
	printing := func(signature string, text func(c call) string) function {
		return function{signature, func(c call) interp.Value {
			printed := text(c)
			c.Print(printed)
			return c.returns(int64(len(printed)))
		}}
	}
	number := func(signature string, unsigned bool) function {
		return printing(signature, func(c call) string { return Number(c.Machine, c.args[0], unsigned) })
	}
	half := func(t ir.Type) function {
		return printing("h:", func(c call) string {
			return Number(c.Machine, interp.Repack(c.args, c.inputs[0], t)[0], false)
		})
	}
	mark := func(keyword string) function { return printing(":", func(call) string { return Punctuation[keyword] }) }
	return map[string]function{
		"printI64": number("i:", false), "printU64": number("i:", true),
		"printF32": number("f:", false), "printF64": number("d:", false),
		"printF16": half(ir.F16), "printBF16": half(ir.BF16),
		"printNewline": mark("newline"), "printComma": mark("comma"), "printOpen": mark("open"),
		"printClose":  mark("close"),
		"printString": printing("p:", func(c call) string { return c.text(0) }),
		"printFlops":  printing("d:", func(call) string { return "" }), // The runner writes this to stderr.
		"puts":        printing("p:i", func(c call) string { return c.text(0) + "\n" }),
		"printf":      printing("p:i", func(c call) string { return Sprintf(c.Machine, c.text(0), c.args[1:]) }),
		"putchar": {"i:i", func(c call) interp.Value {
			c.Print(string([]byte{byte(c.number(0))}))
			return c.returns(c.number(0) & 0xff)
		}},
		"sprintf":    {"pp:i", func(c call) interp.Value { return c.printInto(1, math.MaxInt64) }},
		"snprintf":   {"pip:i", func(c call) interp.Value { return c.printInto(2, c.size(1)) }},
		"memrefCopy": {"ipp:", memrefCopy},
	}
}

// printInto formats into the first argument, which has room for so many bytes.
func (c call) printInto(format int, room int64) interp.Value {
	text := Sprintf(c.Machine, c.text(format), c.args[format+1:])
	if room > 0 {
		c.put(c.pointer(0), text[:min(int64(len(text)), room-1)]+"\x00")
	}
	return c.returns(int64(len(text)))
}

func memrefCopy(c call) interp.Value {
	size := c.number(0)
	if size <= 0 {
		c.Undefined("its elements have %d bytes", size)
	}
	var views [2]*interp.MemRef
	for i := range views {
		views[i] = c.definite(c.Descriptor(ir.UnrankedMemRef(ir.I8, nil), c.pointer(1+i)))
		views[i].Elem = &interp.Encoding{Size: size, Stride: size}
	}
	c.CopyMemRef(views[0], views[1])
	return nil
}

func (c call) definite(v interp.Value) *interp.MemRef {
	view, ok := v.(*interp.MemRef)
	if !ok {
		c.Undefined("it is given a memref that is %s", interp.Format(v))
	}
	return view
}

// elementTypes are those that end the names of the runner's functions on memrefs.
var elementTypes = map[string]ir.Type{
	"I8": ir.I8, "I16": ir.I16, "I32": ir.I32, "I64": ir.I64, "Ind": ir.Index,
	"F16": ir.F16, "BF16": ir.BF16, "F32": ir.F32, "F64": ir.F64, "C32": ir.Complex(ir.F32), "C64": ir.Complex(ir.F64),
}

// memrefNamed returns the type that the end of a name like printMemref1dF32 stands for, or nil.
func memrefNamed(suffix string) *ir.MemRefType {
	if suffix == "Vector4x4xf32" {
		return ir.MemRef([]int64{ir.Dynamic, ir.Dynamic}, ir.Vector([]int64{4, 4}, ir.F32), nil, nil)
	}
	if elem := elementTypes[suffix]; elem != nil {
		return ir.UnrankedMemRef(elem, nil)
	}
	digits, name, _ := strings.Cut(suffix, "d")
	rank, err := strconv.ParseUint(digits, 10, 3)
	if err != nil || elementTypes[name] == nil {
		return nil
	}
	unknown := slices.Repeat([]int64{ir.Dynamic}, int(rank))
	return ir.MemRef(unknown, elementTypes[name], ir.Strided(ir.Dynamic, unknown), nil)
}

// onMemRefs runs one of the runner's functions on memrefs, if the name and the types are those of one.
func (c call) onMemRefs(name string) (result interp.Value, known bool) {
	name, byPointer := strings.CutPrefix(name, interp.CInterface)
	for _, family := range [...]string{"printMemrefShape", "printMemref", "verifyMemRef"} {
		suffix, ok := strings.CutPrefix(name, family)
		if !ok || memrefNamed(suffix) == nil {
			continue
		}
		t := memrefNamed(suffix)
		views := c.memrefs(t, byPointer)
		if family == "verifyMemRef" && len(views) == 2 {
			return c.returns(c.countDifferences(views[0], views[1])), true
		}
		if family != "verifyMemRef" && len(views) == 1 && len(c.results) == 0 {
			c.printMemRef(views[0], t, family == "printMemref")
			return nil, true
		}
	}
	return nil, false
}

// memrefs returns the arguments as memrefs of type t, however far they are lowered, or nil if they are something else.
func (c call) memrefs(t *ir.MemRefType, byPointer bool) (views []*interp.MemRef) {
	for i := 0; i < len(c.inputs); i++ {
		var view interp.Value
		switch input := c.inputs[i].(type) {
		case *ir.TensorType:
			view = c.Lower(c.args[i], input, []ir.Type{t})[0]
		case *ir.MemRefType:
			view = c.Lower(c.args[i], input, []ir.Type{t})[0]
		default:
			if pair := c.inputs[i:min(i+2, len(c.inputs))]; !byPointer && t.Unranked && typesFit("ip", pair) {
				view = c.Raise(c.args[i:i+2], pair, t)
				i++
			} else if byPointer && typeFits('p', input) {
				view = c.Descriptor(t, c.pointer(i))
			} else {
				return nil
			}
		}
		views = append(views, c.definite(view))
	}
	return views
}

func (c call) printMemRef(view *interp.MemRef, t *ir.MemRefType, withData bool) {
	list := func(ns []int64) string { return strings.ReplaceAll(fmt.Sprint(ns), " ", ", ") }
	if t.Unranked {
		c.Print("Unranked ")
	}
	if c.Comparing {
		c.Print("Memref sizes = " + list(view.Sizes))
	} else {
		c.Print(fmt.Sprintf("Memref base@ = %#x rank = %d offset = %d sizes = %s strides = %s",
			c.Address(view.Data), len(view.Sizes), view.Offset, list(view.Sizes), list(view.Strides)))
	}
	switch {
	case !withData:
	case len(view.Sizes) == 0:
		c.Print(" data = \n[" + c.element(c.Load(view, nil), t.Elem) + "]")
	default:
		c.Print(" data = \n")
		c.printRows(view, t.Elem, nil)
	}
	c.Print("\n")
}

// printRows prints the part of a memref whose positions start with at.
func (c call) printRows(view *interp.MemRef, elem ir.Type, at []int64) {
	depth, rank := len(at), len(view.Sizes)
	if depth == rank {
		c.Print(c.element(c.Load(view, at), elem))
		return
	}
	separator := ", "
	if depth+1 < rank {
		separator += "\n"
	}
	c.Print("[")
	for i := range view.Sizes[depth] {
		if i > 0 {
			c.Print(separator + strings.Repeat(" ", depth+1))
		}
		c.printRows(view, elem, append(at, i))
	}
	c.Print("]")
}

// element returns an element as C++ prints it.
func (c call) element(v interp.Value, t ir.Type) string {
	a, _ := v.(*interp.Array)
	n, isInteger := v.(ir.IntAttr)
	switch {
	case ir.Is[*ir.ComplexType](t):
		return "(" + c.element(a.Elems[0], nil) + "," + c.element(a.Elems[1], nil) + ")"
	case a != nil:
		rows := make([]string, a.Shape[0])
		for i := range rows {
			var row []string
			for _, x := range a.Elems[int64(i)*a.Shape[1]:][:a.Shape[1]] {
				row = append(row, c.element(x, nil))
			}
			rows[i] = "(" + strings.Join(row, ", ") + ")"
		}
		return "(" + strings.Join(rows[:len(rows)-1], ",   ") + ",  " + rows[len(rows)-1] + ")"
	case isInteger && t == ir.I8:
		return string([]byte{byte(n.Int64())})
	}
	return Number(c.Machine, v, t == ir.Index)
}

// countDifferences returns how many elements are not close to those expected, or -1 if the shapes differ.
func (c call) countDifferences(actual, expected *interp.MemRef) (count int64) {
	if !slices.Equal(actual.Sizes, expected.Sizes) {
		return -1
	}
	tolerance := map[ir.Type]float64{ir.F32: 1e-6, ir.F64: 1e-12}[actual.Elem.Type]
	for at := range interp.Positions(actual.Sizes) {
		got, want := c.Load(actual, at), c.Load(expected, at)
		if ir.Is[ir.IntAttr](got) && ir.Is[ir.IntAttr](want) {
			if got != want {
				count++
			}
			continue
		}
		x, y := c.asComplex(got), c.asComplex(want)
		near := x == y
		if tolerance > 0 {
			near = !cmplx.IsInf(y) && cmplx.Abs(x-y) <= tolerance*cmplx.Abs(y)
		}
		if !near {
			count++
		}
	}
	return count
}

func (c call) asComplex(v interp.Value) complex128 {
	switch v := v.(type) {
	case ir.FloatAttr:
		return complex(v.Value.Float64(), 0)
	case *interp.Array:
		return complex(real(c.asComplex(v.Elems[0])), real(c.asComplex(v.Elems[1])))
	}
	c.Undefined("it compares an element that is %s", interp.Format(v))
	return 0
}
