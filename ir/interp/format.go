package interp

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
)

// shownElements is how many elements [Format] writes.
const shownElements = 128

// Format writes a value without its type, and elides what is past the first elements.
func Format(v Value) string { return format(v, shownElements) }

// FormatAll is Format with no element of an array left out.
func FormatAll(v Value) string {
	if ir.Is[*Array](v) {
		return format(v, math.MaxInt)
	}
	return format(v, 1<<16)
}

func format(v Value, limit int) string {
	f := formatter{left: limit}
	f.value(v)
	return f.String()
}

type formatter struct {
	strings.Builder
	left int
}

func (f *formatter) value(v Value) {
	f.left--
	switch v := v.(type) {
	case ir.IntAttr:
		if t, ok := v.Type.(*ir.IntType); v.Type == ir.I1 {
			fmt.Fprint(f, v == ir.True)
		} else {
			f.Write(v.Value.AppendDecimal(nil, !ok || t.Sign != ir.Unsigned))
		}
	case ir.FloatAttr:
		f.WriteString(formatFloat(v.Value))
	case *Array:
		f.left++
		f.elements(v.Shape, nil, v.At)
	case *MemRef:
		f.elements(v.Sizes, nil, v.peek)
	case *tuple:
		f.elements([]int64{int64(len(v.values))}, nil, func(at []int64) Value { return v.values[at[0]] })
	case Pointer:
		if v.Buffer == nil {
			fmt.Fprintf(f, "%#x", uint64(v.Offset))
		} else {
			fmt.Fprintf(f, "&%s[%d]", v.Buffer.Name, v.Offset)
		}
	case Partial:
		if v.Known.IsZero() {
			f.WriteString("undef")
		} else {
			fmt.Fprintf(f, "undef but for %#x under the mask %#x", v.Bits.Big(false), v.Known.Big(false))
		}
	case poison:
		f.WriteString("poison")
	case token:
		fmt.Fprintf(f, "opaque<%d>", v.id)
	default:
		f.WriteString(v.String())
	}
}

// formatFloat gives the shortest decimal that reads back as x.
func formatFloat(x apfloat.Float) string {
	if x.IsFinite() && x.Format().Width() > 64 {
		return x.String()
	}
	size := 32
	if x.Format().Width() > 32 {
		size = 64
	}
	text := strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(x.Float64(), 'g', -1, size), "+"))
	if !strings.ContainsAny(text, ".en") {
		text += ".0"
	}
	return text
}

func (f *formatter) elements(shape, at []int64, element func([]int64) Value) {
	if len(at) == len(shape) {
		f.value(element(at))
		return
	}
	f.WriteByte('[')
	for i := range shape[len(at)] {
		if i > 0 {
			f.WriteString(", ")
		}
		if f.left <= 0 {
			f.WriteString("...")
			break
		}
		f.elements(shape, append(at, i), element)
	}
	if f.WriteByte(']'); shape[len(at)] == 0 {
		f.left--
	}
}

// As attributes, the values print as [Format] has them.

func (a *Array) Print(w *ir.Text)  { w.Str(Format(a)) }
func (r *MemRef) Print(w *ir.Text) { w.Str(Format(r)) }
func (p Pointer) Print(w *ir.Text) { w.Str(Format(p)) }
func (p Partial) Print(w *ir.Text) { w.Str(Format(p)) }
func (t *tuple) Print(w *ir.Text)  { w.Str(Format(t)) }
func (t token) Print(w *ir.Text)   { w.Str(Format(t)) }
func (a *Array) String() string    { return Format(a) }
func (r *MemRef) String() string   { return Format(r) }
func (p Pointer) String() string   { return Format(p) }
func (t *tuple) String() string    { return Format(t) }
func (p Partial) String() string   { return Format(p) }
func (t token) String() string     { return Format(t) }

func (e Event) String() string {
	return e.Name + "(" + strings.Join(lists.Map(e.Args, Format), ", ") + ")"
}

// Written lists the elements that were written as "offset: value", or returns "".
func (b *Buffer) Written() string {
	var listed []string
	elem, last := cmp.Or(b.Elem, byteEncoding), int64(-1)
	for index, p := range b.writtenPages() {
		for bit := range int64(pageSize) {
			i := (index*pageSize + bit) / elem.Stride
			if p.written>>bit&1 == 0 || i == last {
				continue
			}
			if len(listed) == shownElements {
				return strings.Join(listed, ", ") + ", ..."
			}
			listed, last = append(listed, fmt.Sprintf("%d: %s", i, Format(b.elementAs(elem, i)))), i
		}
	}
	return strings.Join(listed, ", ")
}
