// Package mixed handles lists like [0, %i, 4], which ops keep as an array of numbers plus the operands that stand in
// for its dynamic entries.
package mixed

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// An Index is a value, or else a number.
type Index struct {
	Value  *ir.Value
	Static int64
}

// Number returns a static index.
func Number(n int64) Index { return Index{Static: n} }

// Dynamic returns an index that is a value.
func Dynamic(v *ir.Value) Index { return Index{Value: v, Static: ir.Dynamic} }

// Constant returns the number that the index is, or that its value is known to be.
func (x Index) Constant() (int64, bool) {
	if x.Value == nil {
		return x.Static, true
	}
	return ir.ConstantInt(x.Value)
}

// Is reports whether the index is known to be n.
func (x Index) Is(n int64) bool {
	constant, ok := x.Constant()
	return ok && constant == n
}

// Equal reports whether two indices are known to be the same.
func (x Index) Equal(y Index) bool {
	n, ok := x.Constant()
	return x == y || ok && y.Is(n)
}

// A List is a list of indices.
type List []Index

// Join makes a list of numbers, with the next of values for each that is [ir.Dynamic].
func Join(static []int64, values []*ir.Value) List {
	list := make(List, len(static))
	for i, n := range static {
		list[i].Static = n
		if n == ir.Dynamic {
			list[i].Value, values = values[0], values[1:]
		}
	}
	return list
}

// Of returns the list that op keeps in an operand group and an attribute.
func Of(op *ir.Op, group, attr string) List { return Join(op.IntsAttr(attr), op.Group(group)) }

// Statics returns the numbers, with [ir.Dynamic] for each value.
func (l List) Statics() []int64 { return lists.Map(l, func(x Index) int64 { return x.Static }) }

// Values returns the entries that are values.
func (l List) Values() []*ir.Value {
	var values []*ir.Value
	for _, x := range l {
		if x.Value != nil {
			values = append(values, x.Value)
		}
	}
	return values
}

// Attr returns the numbers as an attribute.
func (l List) Attr(name string) ir.NamedAttr {
	return ir.Named(name, ir.DenseInts(ir.I64, l.Statics()))
}

// All reports whether every entry is known to be n.
func (l List) All(n int64) bool {
	return !slices.ContainsFunc(l, func(x Index) bool { return !x.Is(n) })
}

// Equal reports whether two lists are known to be the same.
func (l List) Equal(other List) bool { return slices.EqualFunc(l, other, Index.Equal) }

// Folded returns the list with numbers for the values that are constants of at least least.
func (l List) Folded(least int64) List {
	folded := slices.Clone(l)
	for i, x := range l {
		if n, ok := x.Constant(); ok && n >= least && n != ir.Dynamic {
			folded[i] = Number(n)
		}
	}
	return folded
}

// Verify checks that an operand group has a value for each dynamic entry of an attribute.
func Verify(op *ir.Op, group, attr string) error {
	want := (&ir.Shaped{Shape: op.IntsAttr(attr)}).NumDynamic()
	if got := len(op.Group(group)); got != want {
		return fmt.Errorf("has %d dynamic entries in '%s', but %d values for them", want, attr, got)
	}
	return nil
}

// StaticKind is the kind of a list's attribute.
var StaticKind = ir.DenseArrayKind(ir.I64)

// Syntax is the directive custom<DynamicIndexList>($group, $attr), in square brackets.
var Syntax = SyntaxIn("[", "]")

// SyntaxIn is [Syntax] with other brackets.
func SyntaxIn(open, close string) ir.Attachment {
	return asm.Directive("DynamicIndexList",
		func(p *asm.OpParser, args []string) { Parse(p, open, close, args[0], args[1]) },
		func(p *asm.Printer, op *ir.Op, args []string) { Of(op, args[0], args[1]).Print(p, open, close) })
}

// Parse reads a list between brackets into an operand group and an attribute.
func Parse(p *asm.OpParser, open, close, group, attr string) {
	var static []int64
	p.List(open, close, func() {
		if p.AtOperand() {
			p.AddOperands(group, p.Operand())
			static = append(static, ir.Dynamic)
		} else {
			static = append(static, p.Int())
		}
	})
	p.SetAttr(attr, ir.DenseInts(ir.I64, static))
}

// Print writes the list between brackets.
func (l List) Print(p *asm.Printer, open, close string) {
	p.Str(open)
	p.List(len(l), func(i int) {
		if l[i].Value != nil {
			p.Value(l[i].Value)
		} else {
			p.Int(l[i].Static)
		}
	})
	p.Str(close)
}
