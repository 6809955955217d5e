// Package ub is the dialect of poison and undefined behaviour.
package ub

import (
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// PoisonAttr is #ub.poison: a value whose use in a branch, a division or an address is undefined behaviour.
type PoisonAttr struct{ ir.AttrBase }

// Print writes the attribute.
func (PoisonAttr) Print(w *ir.Text) { w.Str("#ub.poison") }

func (a PoisonAttr) String() string { return ir.Sprint(a) }

// IsPoison reports whether a, which may be nil, is poison.
func IsPoison(a ir.Attr) bool {
	_, ok := a.(PoisonAttr)
	return ok
}

// Poison is ub.poison.
var Poison = &ir.OpDef{
	Name:     "ub.poison",
	Summary:  "A value that may be anything, and spoils what is computed from it.",
	Results:  []ir.ValueSpec{ir.One("result", ir.AnyType)},
	Attrs:    []ir.AttrSpec{{Name: "value", Kind: ir.AttrOfKind[PoisonAttr]("#ub.poison"), Default: PoisonAttr{}}},
	Traits:   ir.Pure,
	Format:   "attr-dict (`<` $value^ `>`)? `:` type($result)",
	Constant: func(*ir.Op) ir.Attr { return PoisonAttr{} },
}

// Unreachable is ub.unreachable.
var Unreachable = &ir.OpDef{
	Name:    "ub.unreachable",
	Summary: "Ends a block that control never reaches.",
	Traits:  ir.Terminator,
	Format:  "attr-dict",
}

// Materialize describes ub.poison if value is poison, and is nil otherwise.
func Materialize(value ir.Attr, t ir.Type) *ir.State {
	if !IsPoison(value) {
		return nil
	}
	return &ir.State{Def: Poison, Types: []ir.Type{t}}
}

// Dialect returns the ub dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "ub", Materialize: Materialize}
	asm.AttrSyntax.AttachTo(d, map[string]func(*asm.Parser) ir.Attr{
		"poison": func(*asm.Parser) ir.Attr { return PoisonAttr{} },
	})
	d.Add(Poison)
	d.Add(Unreachable)
	return d
})
