package ir

import (
	"math/bits"
	"strings"
)

// An Enum declares a closed set of keywords, or of flags that combine.
type Enum struct {
	// Name is the attribute's dialect and mnemonic, like "arith.overflow". For an enum that is stored as an integer
	// it serves in messages only.
	Name string
	// Cases are the keywords. A case that stands for several flags comes before them, and one of value 0 names none.
	Cases []EnumCase
	// Separator, like ", ", stands between flags. It is "" for an enum whose cases do not combine.
	Separator string
	// Storage, if set, makes values plain integer attributes of that type, as the predicate of arith.cmpi is.
	Storage Type
	// Spaced gives the syntax #gpu<shuffle_mode xor>, and a bare keyword in an op's custom syntax, instead of
	// #arith.overflow<nsw> and <nsw>.
	Spaced bool
}

// An EnumCase is a keyword and its number.
type EnumCase struct {
	Keyword string
	Value   uint64
}

// Cases numbers keywords from 0.
func Cases(keywords ...string) []EnumCase {
	cases := make([]EnumCase, len(keywords))
	for i, keyword := range keywords {
		cases[i] = EnumCase{keyword, uint64(i)}
	}
	return cases
}

// EnumAttr is a value of an [Enum] that has no Storage.
type EnumAttr struct {
	AttrBase
	Enum  *Enum
	Value uint64
}

// Attr returns the attribute for a number.
func (e *Enum) Attr(value uint64) Attr {
	if e.Storage != nil {
		return IntOf(e.Storage, int64(value))
	}
	return EnumAttr{Enum: e, Value: value}
}

// Value returns the number in an attribute of this enum, and 0 for nil.
func (e *Enum) Value(a Attr) uint64 {
	switch a := a.(type) {
	case EnumAttr:
		return a.Value
	case IntAttr:
		return a.Value.Uint64()
	}
	return 0
}

// Lookup returns the number of a keyword.
func (e *Enum) Lookup(keyword string) (uint64, bool) {
	for _, c := range e.Cases {
		if c.Keyword == keyword {
			return c.Value, true
		}
	}
	return 0, false
}

// Keywords spells a number. It reports false if no case or combination has it.
func (e *Enum) Keywords(value uint64) (string, bool) {
	for _, c := range e.Cases {
		if c.Value == value {
			return c.Keyword, true
		}
	}
	if e.Separator == "" {
		return "", false
	}
	var words []string
	for _, c := range e.Cases {
		if bits.OnesCount64(c.Value) > 0 && value&c.Value == c.Value {
			words = append(words, c.Keyword)
			value &^= c.Value
		}
	}
	return strings.Join(words, e.Separator), value == 0
}

// Kind constrains an op's attribute to this enum.
func (e *Enum) Kind() AttrKind {
	return AttrKind{Name: "a value of " + e.Name, Enum: e, Accepts: func(a Attr) bool {
		if n, ok := a.(IntAttr); ok && n.Type == e.Storage {
			_, known := e.Keywords(n.Value.Uint64())
			return known
		}
		value, ok := a.(EnumAttr)
		return ok && value.Enum == e
	}}
}

// PrintBody writes <nsw>, or the bare keyword of a spaced enum.
func (a EnumAttr) PrintBody(w *Text) {
	words, _ := a.Enum.Keywords(a.Value)
	if a.Enum.Spaced {
		w.Str(words)
		return
	}
	w.Str("<")
	if a.Enum.Separator == "" {
		w.Keyword(words)
	} else {
		w.Str(words)
	}
	w.Str(">")
}

func (a EnumAttr) Print(w *Text) {
	if a.Enum.Spaced {
		words, _ := a.Enum.Keywords(a.Value)
		w.Str("#" + strings.Replace(a.Enum.Name, ".", "<", 1) + " " + words + ">")
		return
	}
	w.Str("#" + a.Enum.Name)
	a.PrintBody(w)
}

func (a EnumAttr) String() string { return Sprint(a) }
