package ir

import (
	"fmt"
	"strconv"

	"github.com/irexplorer/irexplorer/internal/blob"
	"github.com/irexplorer/irexplorer/ir/apfloat"
)

// Text is the buffer into which types and attributes print themselves.
type Text struct {
	Buf []byte
	// Names, if set, abbreviates attributes and types.
	Names Namer
	// ElideAbove, if set, is the number of elements past which a constant that is no splat is not printed.
	ElideAbove *int
	// Shorten, if set, gives what to print in place of the hex digits of a large constant.
	Shorten func(digits string) string

	distinct map[*DistinctAttr]int
}

// A Namer gives a printed module its aliases.
type Namer interface {
	// PrintAlias prints an alias in place of a type or attribute and reports whether it did.
	PrintAlias(w *Text, x Printable) bool
	// DistinctID numbers a distinct attribute.
	DistinctID(a *DistinctAttr) int
}

// Printable is a [Type] or an [Attr].
type Printable interface {
	// Print writes the full syntax. Nested types and attributes go through [Text.Type] and [Text.Attr].
	Print(w *Text)
}

// Aliased is a type or attribute that mlir-opt prints once, at the top of the file, under a name like #map.
type Aliased interface {
	// AliasName is the stem of that name, or "" for none.
	AliasName() string
}

// SourceNamed is an [Aliased] attribute that stands for a variable of the source program. In a snapshot its alias is
// like #var_sum, which tells a reader more than a number does.
type SourceNamed interface {
	// SourceName is the variable's name, or "".
	SourceName() string
}

// Sprint returns the syntax of a type or attribute, with no aliases.
func Sprint(x Printable) string {
	var w Text
	x.Print(&w)
	return string(w.Buf)
}

// Str writes s as it is.
func (w *Text) Str(s string) { w.Buf = append(w.Buf, s...) }

// Int writes n in decimal.
func (w *Text) Int(n int64) { w.Buf = strconv.AppendInt(w.Buf, n, 10) }

// dim writes a size, stride or offset: n, or ? if it is [Dynamic].
func (w *Text) dim(n int64) {
	if n == Dynamic {
		w.Str("?")
	} else {
		w.Int(n)
	}
}

// Printf formats as package fmt does, but writes types and attributes with their aliases. Only %v is understood.
func (w *Text) Printf(format string, args ...any) {
	for i := 0; i < len(format); i++ {
		if format[i] != '%' || i+1 == len(format) || format[i+1] != 'v' {
			w.Buf = append(w.Buf, format[i])
			continue
		}
		switch arg := args[0].(type) {
		case Type:
			w.Type(arg)
		case Attr:
			w.Attr(arg)
		default:
			w.Buf = fmt.Append(w.Buf, arg)
		}
		args = args[1:]
		i++
	}
}

// Quoted writes s as a string literal.
func (w *Text) Quoted(s string) {
	const hex = "0123456789ABCDEF"
	w.Str(`"`)
	for i := range len(s) {
		switch c := s[i]; {
		case c == '\\':
			w.Str(`\\`)
		case c >= ' ' && c <= '~' && c != '"':
			w.Buf = append(w.Buf, c)
		default:
			w.Buf = append(w.Buf, '\\', hex[c>>4], hex[c&15])
		}
	}
	w.Str(`"`)
}

// Hex writes a string literal of 0x and some digits.
func (w *Text) Hex(digits string) {
	if w.Shorten != nil && len(digits) >= blob.Least {
		digits = w.Shorten(digits)
	}
	w.Str(`"0x`)
	w.Str(digits)
	w.Str(`"`)
}

// Keyword writes s bare if it is an identifier, and quoted otherwise.
func (w *Text) Keyword(s string) {
	for i := range len(s) {
		c := s[i]
		letter := c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_'
		if follower := c >= '0' && c <= '9' || c == '$' || c == '.'; !letter && (i == 0 || !follower) {
			w.Quoted(s)
			return
		}
	}
	if s == "" {
		w.Quoted(s)
	}
	w.Str(s)
}

// Symbol writes @name.
func (w *Text) Symbol(name string) {
	w.Str("@")
	w.Keyword(name)
}

// List calls item for 0 to n-1, with commas between.
func (w *Text) List(n int, item func(i int)) {
	for i := range n {
		if i > 0 {
			w.Str(", ")
		}
		item(i)
	}
}

// Ints writes numbers with commas between.
func (w *Text) Ints(ns []int64) { w.List(len(ns), func(i int) { w.Int(ns[i]) }) }

// Type writes a type.
func (w *Text) Type(t Type) {
	switch t := t.(type) {
	case nil:
		w.Str("<<no type>>")
	case *IntType, *FloatType, *IndexType:
		t.Print(w)
	default:
		if w.Names == nil || !w.Names.PrintAlias(w, t) {
			t.Print(w)
		}
	}
}

// Types writes types with commas between.
func (w *Text) Types(ts []Type) { w.List(len(ts), func(i int) { w.Type(ts[i]) }) }

// ResultTypes writes what follows an arrow: one type bare, any other number in parentheses.
func (w *Text) ResultTypes(ts []Type) {
	if len(ts) == 1 && !Is[*FunctionType](ts[0]) {
		w.Type(ts[0])
		return
	}
	w.Str("(")
	w.Types(ts)
	w.Str(")")
}

// Signature writes (inputs) -> results.
func (w *Text) Signature(inputs, results []Type) {
	w.Str("(")
	w.Types(inputs)
	w.Str(") -> ")
	w.ResultTypes(results)
}

// Attr writes an attribute, with its type if it has one.
func (w *Text) Attr(a Attr) {
	switch a := a.(type) {
	case nil:
		w.Str("<<no attribute>>")
	case IntAttr, FloatAttr, EnumAttr:
		a.Print(w)
	default:
		if w.Names == nil || !w.Names.PrintAlias(w, a) {
			a.Print(w)
		}
	}
}

// AttrWithoutType writes an attribute whose type the reader knows already.
func (w *Text) AttrWithoutType(a Attr) {
	if typed, ok := a.(interface{ printValue(w *Text) }); ok {
		typed.printValue(w)
	} else {
		w.Attr(a)
	}
}

// attrElidingDefaultType writes an attribute as an array does, where i64 and f64 go without saying.
func (w *Text) attrElidingDefaultType(a Attr) {
	switch a := a.(type) {
	case IntAttr:
		if a.Type == I64 {
			a.printValue(w)
			return
		}
	case FloatAttr:
		if a.Value.Format() == apfloat.F64 {
			start := len(w.Buf)
			a.printValue(w)
			if isHex := len(w.Buf) > start+1 && w.Buf[start+1] == 'x'; isHex {
				w.Str(" : f64")
			}
			return
		}
	}
	w.Attr(a)
}

// Dict writes {name = value, ...}.
func (w *Text) Dict(attrs []NamedAttr) {
	w.Str("{")
	w.List(len(attrs), func(i int) {
		w.Keyword(attrs[i].Name)
		if attrs[i].Value != Unit {
			w.Str(" = ")
			w.Attr(attrs[i].Value)
		}
	})
	w.Str("}")
}

func (w *Text) typeSuffix(t Type) {
	if t != nil && t != None {
		w.Str(" : ")
		w.Type(t)
	}
}

func (w *Text) distinctID(a *DistinctAttr) int {
	if w.Names != nil {
		return w.Names.DistinctID(a)
	}
	if _, ok := w.distinct[a]; !ok {
		if w.distinct == nil {
			w.distinct = map[*DistinctAttr]int{}
		}
		w.distinct[a] = len(w.distinct)
	}
	return w.distinct[a]
}

// Is reports whether a type or attribute is a T.
func Is[T Printable](x Printable) bool {
	_, ok := x.(T)
	return ok
}
