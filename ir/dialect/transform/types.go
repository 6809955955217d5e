package transform

import (
	"fmt"

	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// plainType is a type with no parameter, like !transform.any_op.
type plainType struct {
	ir.TypeBase
	mnemonic string
	of       script.Kind
}

func (t plainType) Kind() script.Kind { return t.of }
func (t plainType) Print(w *ir.Text)  { w.Str("!transform." + t.mnemonic) }
func (t plainType) String() string    { return ir.Sprint(t) }

func (t plainType) Allows(e script.Entity) bool {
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

func (t opType) Kind() script.Kind           { return script.Ops }
func (t opType) Allows(e script.Entity) bool { return e.Op.Name() == t.name }
func (t opType) Print(w *ir.Text)            { w.Printf("!transform.op<%v>", ir.String(t.name)) }
func (t opType) String() string              { return ir.Sprint(t) }

// paramType is !transform.param<i64>.
type paramType struct {
	ir.TypeBase
	integer ir.Type
}

func (t paramType) Kind() script.Kind { return script.Params }
func (t paramType) Print(w *ir.Text)  { w.Printf("!transform.param<%v>", t.integer) }
func (t paramType) String() string    { return ir.Sprint(t) }

func (t paramType) Allows(e script.Entity) bool {
	n, ok := e.Param.(ir.IntAttr)
	return ok && n.Type == t.integer
}

func typeSyntax() map[string]func(*asm.Parser) ir.Type {
	syntax := map[string]func(*asm.Parser) ir.Type{
		"op": func(p *asm.Parser) ir.Type {
			p.Expect("<")
			t := opType{name: p.StringLiteral()}
			p.Expect(">")
			return t
		},
		"param": func(p *asm.Parser) ir.Type {
			p.Expect("<")
			t := paramType{integer: asm.TypeOf[*ir.IntType](p, "an integer type")}
			p.Expect(">")
			return t
		},
	}
	for mnemonic, kind := range map[string]script.Kind{
		"any_op": script.Ops, "any_value": script.Values, "any_param": script.Params, "type": script.Params,
		"affine_map": script.Params,
	} {
		syntax[mnemonic] = func(*asm.Parser) ir.Type { return plainType{mnemonic: mnemonic, of: kind} }
	}
	return syntax
}

// Each type must stand for ops, values or parameters.
var _, _, _ script.Type = plainType{}, opType{}, paramType{}

func typesOfKind(name string, kind script.Kind) ir.TypeKind {
	return ir.TypeKind{Name: name, Accepts: func(t ir.Type) bool { return script.KindOf(t) == kind }}
}

var (
	opHandle    = typesOfKind("a handle to ops", script.Ops)
	valueHandle = typesOfKind("a handle to values", script.Values)
	parameter   = typesOfKind("a parameter", script.Params)
	anyHandle   = ir.AnyOf(opHandle, valueHandle, parameter)
)

// sameKinds checks that two lists of types stand, pair by pair, for the same kind of thing.
func sameKinds(what string, got []ir.Type, other string, want []ir.Type) error {
	if len(got) != len(want) {
		return fmt.Errorf("needs as many %s as %s, but has %d and %d", what, other, len(got), len(want))
	}
	for i := range got {
		if script.KindOf(got[i]) != script.KindOf(want[i]) {
			return fmt.Errorf("has %s and %s that differ in kind at #%d: %v and %v", what, other, i, got[i], want[i])
		}
	}
	return nil
}
