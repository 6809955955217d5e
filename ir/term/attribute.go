package term

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// An Attribute is computed for an op that a rule makes.
type Attribute func(m Match) ir.NamedAttr

// Fixed is an attribute that is always the same.
func Fixed(name string, value ir.Attr) Attribute {
	return func(Match) ir.NamedAttr { return ir.Named(name, value) }
}

// Kept is an attribute as the outermost matched op that declares it has it.
func Kept(name string) Attribute {
	return func(m Match) ir.NamedAttr { return ir.Named(name, m.declaring(name).Attr(name)) }
}

// Changed is [Kept] for an enum attribute that gets another value.
func Changed[E ~uint64](name string, change func(E) E) Attribute {
	return func(m Match) ir.NamedAttr {
		op := m.declaring(name)
		return ir.Named(name, op.Def().AttrSpec(name).Kind.Enum.Attr(uint64(change(E(op.IntAttr(name))))))
	}
}

// Shared is an attribute of flags, with those that all matched ops have.
func Shared(name string) Attribute {
	return func(m Match) ir.NamedAttr {
		return ir.Named(name, m.Root().Def().AttrSpec(name).Kind.Enum.Attr(m.SharedFlags(name)))
	}
}

// SharedFlags returns the flags that all matched ops have in an attribute.
func (m Match) SharedFlags(name string) uint64 {
	flags := ^uint64(0)
	for _, b := range m {
		if b.term.Op != nil {
			flags &= uint64(b.value.Op().IntAttr(name))
		}
	}
	return flags
}

func (m Match) declaring(name string) *ir.Op {
	i := slices.IndexFunc(m, func(b binding) bool { return b.term.Op != nil && b.term.Op.Def.AttrSpec(name) != nil })
	return m[i].value.Op()
}
