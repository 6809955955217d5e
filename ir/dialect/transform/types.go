package transform

import (
	"errors"
	"fmt"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// A Kind is what the values of a script's type stand for.
type Kind uint8

// The kinds. A type of no other is [NoKind].
const (
	NoKind Kind = iota
	Ops
	Values
	Params
)

// String returns the plural that messages use.
func (k Kind) String() string { return [...]string{"nothing", "ops", "values", "parameters"}[k] }

// An Entity is one thing that a handle stands for. One field is set, or none for a null entity.
type Entity struct {
	Op    *ir.Op
	Value *ir.Value
	Param ir.Attr
}

// Kind says which field is set.
func (e Entity) Kind() Kind {
	switch {
	case e.Op != nil:
		return Ops
	case e.Value != nil:
		return Values
	case e.Param != nil:
		return Params
	}
	return NoKind
}

// String names the entity for a message.
func (e Entity) String() string {
	switch e.Kind() {
	case Ops:
		return "'" + e.Op.Name() + "'"
	case Values:
		return e.Value.String()
	case Params:
		return e.Param.String()
	}
	return "null"
}

// A handleType is the type of a script's value.
type handleType interface {
	ir.Type
	kind() Kind
	// allows is asked only of entities of the type's kind.
	allows(Entity) bool
}

// KindOf returns what values of a type stand for.
func KindOf(t ir.Type) Kind {
	if h, ok := t.(handleType); ok {
		return h.kind()
	}
	return NoKind
}

// Allows reports whether a handle of type t may stand for e.
func Allows(t ir.Type, e Entity) bool {
	h, ok := t.(handleType)
	return ok && h.kind() == e.Kind() && h.allows(e)
}

// plainType is a type with no parameter, like !transform.any_op.
type plainType struct {
	ir.TypeBase
	mnemonic string
	of       Kind
}

func (t plainType) kind() Kind       { return t.of }
func (t plainType) Print(w *ir.Text) { w.Str("!transform." + t.mnemonic) }
func (t plainType) String() string   { return ir.Sprint(t) }

func (t plainType) allows(e Entity) bool {
	switch t.mnemonic {
	case "type":
		return ir.Is[ir.TypeAttr](e.Param)
	case "affine_map":
		return ir.Is[ir.MapAttr](e.Param)
	}
	return true
}

// opType is !transform.op<"name">.
type opType struct {
	ir.TypeBase
	name string
}

func (t opType) kind() Kind           { return Ops }
func (t opType) allows(e Entity) bool { return e.Op.Name() == t.name }
func (t opType) Print(w *ir.Text)     { w.Printf("!transform.op<%v>", ir.String(t.name)) }
func (t opType) String() string       { return ir.Sprint(t) }

// paramType is !transform.param<i64>.
type paramType struct {
	ir.TypeBase
	integer ir.Type
}

func (t paramType) kind() Kind       { return Params }
func (t paramType) Print(w *ir.Text) { w.Printf("!transform.param<%v>", t.integer) }
func (t paramType) String() string   { return ir.Sprint(t) }

func (t paramType) allows(e Entity) bool {
	n, ok := e.Param.(ir.IntAttr)
	return ok && n.Type == t.integer
}

// typeTable holds the syntax of the dialect's types, by mnemonic.
type typeTable map[string]func(*asm.Parser) ir.Type

// addType adds the type T, which must be that of a handle or a parameter.
func addType[T ir.Type](e *extender, mnemonic string, parse func(*asm.Parser) T) {
	if !ir.Is[handleType](*new(T)) {
		e.err = errors.Join(e.err, fmt.Errorf("!transform.%s must stand for ops, values or parameters", mnemonic))
		return
	}
	table := extra[typeTable](e.dialect)
	if *table == nil {
		*table = typeTable{}
		asm.TypeSyntax.AttachTo(e.dialect, *table)
	}
	(*table)[mnemonic] = func(p *asm.Parser) ir.Type { return parse(p) }
}

func addTypes(e *extender) {
	for mnemonic, kind := range map[string]Kind{"any_op": Ops, "any_value": Values, "any_param": Params, "type": Params, "affine_map": Params} {
		addType(e, mnemonic, func(*asm.Parser) plainType { return plainType{mnemonic: mnemonic, of: kind} })
	}
	addType(e, "op", func(p *asm.Parser) opType {
		p.Expect("<")
		t := opType{name: p.StringLiteral()}
		p.Expect(">")
		return t
	})
	addType(e, "param", func(p *asm.Parser) paramType {
		p.Expect("<")
		t := paramType{integer: asm.TypeOf[*ir.IntType](p, "an integer type")}
		p.Expect(">")
		return t
	})
}

func typesOfKind(name string, kind Kind) ir.TypeKind {
	return ir.TypeKind{Name: name, Accepts: func(t ir.Type) bool { return KindOf(t) == kind }}
}

var (
	opHandle    = typesOfKind("a handle to ops", Ops)
	valueHandle = typesOfKind("a handle to values", Values)
	parameter   = typesOfKind("a parameter", Params)
	anyHandle   = ir.AnyOf(opHandle, valueHandle, parameter)
)

// sameKinds checks that two lists of types stand, pair by pair, for the same kind of thing.
func sameKinds(what string, got []ir.Type, other string, want []ir.Type) error {
	if len(got) != len(want) {
		return fmt.Errorf("needs as many %s as %s, but has %d and %d", what, other, len(got), len(want))
	}
	for i := range got {
		if KindOf(got[i]) != KindOf(want[i]) {
			return fmt.Errorf("has %s and %s that differ in kind at #%d: %v and %v", what, other, i, got[i], want[i])
		}
	}
	return nil
}
