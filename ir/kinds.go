package ir

import (
	"slices"
	"strings"
)

// A TypeKind constrains the type of an operand or result. The zero value accepts any.
type TypeKind struct {
	// Name completes "must be ...".
	Name    string
	Accepts func(Type) bool
	// Only is set if one type alone is accepted, which the syntax then need not spell.
	Only Type
}

// Allows reports whether t is of this kind.
func (k *TypeKind) Allows(t Type) bool {
	if k.Only != nil {
		return t == k.Only
	}
	return k.Accepts == nil || k.Accepts(t)
}

// Exactly accepts one type.
func Exactly(t Type) TypeKind { return TypeKind{Name: t.String(), Only: t} }

// TypeOfKind accepts the types that are a T.
func TypeOfKind[T Type](name string) TypeKind {
	return TypeKind{Name: name, Accepts: func(t Type) bool { return Is[T](t) }}
}

// AnyOf accepts what any of the kinds accepts.
func AnyOf(kinds ...TypeKind) TypeKind {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.Name
	}
	return TypeKind{Name: strings.Join(names, " or "), Accepts: func(t Type) bool {
		for i := range kinds {
			if kinds[i].Allows(t) {
				return true
			}
		}
		return false
	}}
}

// Of narrows a kind of shaped type to those whose elements are of a kind.
func (k TypeKind) Of(elem TypeKind) TypeKind {
	return k.Where("whose elements are each "+elem.Name, func(t Type) bool { return elem.Allows(ElemOf(t)) })
}

// Where narrows a kind; the description follows its name.
func (k TypeKind) Where(description string, holds func(Type) bool) TypeKind {
	return TypeKind{Name: k.Name + " " + description, Accepts: func(t Type) bool { return k.Allows(t) && holds(t) }}
}

// Like accepts a scalar of the given kind, or a vector or tensor of them.
func Like(scalar TypeKind) TypeKind {
	return TypeKind{Name: scalar.Name + ", or a vector or tensor of them", Accepts: func(t Type) bool {
		return !Is[*MemRefType](t) && scalar.Allows(ElemOf(t))
	}}
}

func isRanked(t Type) bool { return !DimsOf(t).Unranked }

// The kinds of type that several dialects ask for.
var (
	AnyType            = TypeKind{Name: "any type"}
	IndexOnly          = Exactly(Index)
	BoolOnly           = Exactly(I1)
	AnyInt             = TypeOfKind[*IntType]("an integer")
	SignlessInt        = TypeKind{Name: "a signless integer", Accepts: IsSignlessInt}
	SignlessIntOrIndex = AnyOf(SignlessInt, IndexOnly)
	AnyFloat           = TypeOfKind[*FloatType]("a float")
	AnyVector          = TypeOfKind[*VectorType]("a vector")
	AnyTensor          = TypeOfKind[*TensorType]("a tensor")
	AnyMemRef          = TypeOfKind[*MemRefType]("a memref")
	RankedTensor       = AnyTensor.Where("of known rank", isRanked)
	RankedMemRef       = AnyMemRef.Where("of known rank", isRanked)
)

// An AttrKind constrains an attribute, and tells the custom syntax how it is spelled. The zero value accepts any.
type AttrKind struct {
	// Name completes "must be ...".
	Name    string
	Accepts func(Attr) bool
	// Spelling is set for attributes that the custom syntax abbreviates.
	Spelling Spelling
	// Type is the type that the custom syntax leaves out: of a number, or of the elements of a dense array.
	Type Type
	// Enum is set for the kind of an [Enum].
	Enum *Enum
	// Mnemonic, like "llvm.linkage", is set for a [DialectAttr], of which the custom syntax shows the body only.
	Mnemonic string
}

// Spelling is how an attribute appears in an op's custom syntax.
type Spelling uint8

// The spellings.
const (
	// InFull is the attribute's own syntax, less a type that the kind gives.
	InFull Spelling = iota
	// AsFlag is a unit attribute, shown by the presence of an optional group.
	AsFlag
	// AsSymbolName is a string, shown as @name.
	AsSymbolName
	// AsList is a dense array, shown as [1, 2].
	AsList
	// AsType is a type attribute.
	AsType
)

// AttrOfKind accepts the attributes that are a T.
func AttrOfKind[T Attr](name string) AttrKind {
	return AttrKind{Name: name, Accepts: func(a Attr) bool { return Is[T](a) }}
}

// DialectAttrKind accepts the dialect attribute T, whose mnemonic is like "llvm.linkage".
func DialectAttrKind[T DialectAttr](mnemonic string) AttrKind {
	kind := AttrOfKind[T]("a #" + mnemonic)
	kind.Mnemonic = mnemonic
	return kind
}

// IntKind accepts integer attributes of one type.
func IntKind(t Type) AttrKind {
	return AttrKind{Name: "an integer of type " + t.String(), Type: t, Accepts: func(a Attr) bool {
		n, ok := a.(IntAttr)
		return ok && n.Type == t
	}}
}

// DenseArrayKind accepts array<elem: ...>.
func DenseArrayKind(elem Type) AttrKind {
	return AttrKind{Name: "an array<" + elem.String() + ">", Spelling: AsList, Type: elem, Accepts: func(a Attr) bool {
		array, ok := a.(*DenseArray)
		return ok && array.Elem == elem
	}}
}

// ArrayKind accepts arrays whose elements are all of a kind.
func ArrayKind(elem AttrKind) AttrKind {
	return AttrKind{Name: "an array whose elements are each " + elem.Name, Accepts: func(a Attr) bool {
		array, ok := a.(*ArrayAttr)
		return ok && !slices.ContainsFunc(array.Elems, func(e Attr) bool { return !elem.Allows(e) })
	}}
}

// Allows reports whether a is of this kind.
func (k *AttrKind) Allows(a Attr) bool { return k.Accepts == nil || k.Accepts(a) }

// Where narrows a kind; the description follows its name.
func (k AttrKind) Where(description string, holds func(Attr) bool) AttrKind {
	narrow := k
	narrow.Name += " " + description
	narrow.Accepts = func(a Attr) bool { return k.Allows(a) && holds(a) }
	return narrow
}

func (k AttrKind) spelled(spelling Spelling, t Type) AttrKind {
	k.Spelling, k.Type = spelling, t
	return k
}

// The kinds of attribute that several dialects ask for.
var (
	AnyAttr        = AttrKind{Name: "any attribute"}
	UnitKind       = AttrOfKind[UnitAttr]("a unit attribute").spelled(AsFlag, nil)
	BoolKind       = IntKind(I1)
	StringKind     = AttrOfKind[StringAttr]("a string").spelled(InFull, None)
	SymbolNameKind = StringKind.spelled(AsSymbolName, nil)
	SymbolRefKind  = AttrOfKind[SymbolRef]("a symbol reference").spelled(InFull, None)
	FlatSymbolKind = SymbolRefKind.Where("that is not nested", func(a Attr) bool { return a.(SymbolRef).Nested == nil })
	TypeAttrKind   = AttrOfKind[TypeAttr]("a type").spelled(AsType, nil)
	MapKind        = AttrOfKind[MapAttr]("an affine map")
	DictKind       = AttrOfKind[*DictAttr]("a dictionary")
	TypedKind      = AttrKind{Name: "an attribute with a type", Accepts: func(a Attr) bool { return TypeOf(a) != nil }}
)
