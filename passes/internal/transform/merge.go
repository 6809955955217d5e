package transform

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	dialect "github.com/irexplorer/irexplorer/ir/dialect/transform"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A merge moves the symbols of one table into another. It is planned first, so that one that fails changes nothing.
type merge struct {
	into, from *ir.Op
	// renamed has, for each table, the new names of its private symbols.
	renamed map[*ir.Op]map[string]string
	// dropped are the declarations that give way, and marks the argument attributes of what they give way to.
	dropped map[*ir.Op]bool
	marks   map[*ir.Op]ir.Attr
}

func planMerge(into, from *ir.Op) (*merge, error) {
	m := &merge{
		into: into, from: from, renamed: map[*ir.Op]map[string]string{into: {}, from: {}},
		dropped: map[*ir.Op]bool{}, marks: map[*ir.Op]ir.Attr{},
	}
	for incoming := range from.Body().Ops() {
		var err error
		switch present := into.Symbol(incoming.SymbolName()); {
		case present == nil:
		case givesWay(incoming, present):
			err = m.drop(incoming, present)
		case givesWay(present, incoming):
			err = m.drop(present, incoming)
		case !present.IsPublic():
			m.rename(present)
		case !incoming.IsPublic():
			m.rename(incoming)
		default:
			err = incoming.Diagnose(ir.Error, "the public symbol @%s is defined twice", incoming.SymbolName()).
				WithNote(present, "this is the other definition")
		}
		if err != nil {
			return nil, err
		}
	}
	return m, nil
}

// givesWay reports whether op is a declaration that the other function of its name can stand for.
func givesWay(op, other *ir.Op) bool {
	isDeclaration := op.Has(ir.FunctionLike) && op.Body() == nil
	return isDeclaration && op.Def() == other.Def() && (other.IsPublic() || other.Body() == nil)
}

func (m *merge) rename(symbol *ir.Op) {
	for i := 0; ; i++ {
		name := fmt.Sprintf("%s_%d", symbol.SymbolName(), i)
		if m.into.Symbol(name) == nil && m.from.Symbol(name) == nil {
			m.renamed[symbol.Parent()][symbol.SymbolName()] = name
			return
		}
	}
}

// drop checks that a declaration agrees with what it gives way to, which takes its marks where it has none.
func (m *merge) drop(declaration, kept *ir.Op) error {
	disagree := func(how string) error {
		return declaration.Diagnose(ir.Error, "@%s is declared here with %s", kept.SymbolName(), how).WithNote(kept,
			"it must agree with this")
	}
	if t := kept.Attr("function_type"); declaration.Attr("function_type") != t {
		return disagree(fmt.Sprintf("the type %v instead of %v", declaration.Attr("function_type"), t))
	}
	m.dropped[declaration] = true
	declared, ok := declaration.Attr("arg_attrs").(*ir.ArrayAttr)
	if !ok || !kept.Is(dialect.NamedSequence) {
		return nil
	}
	merged := slices.Repeat([]ir.Attr{ir.Dict()}, len(declared.Elems))
	if own, ok := kept.Attr("arg_attrs").(*ir.ArrayAttr); ok {
		copy(merged, own.Elems)
	}
	for i, attrs := range merged {
		switch want, has := markOf(declared.Elems[i]), markOf(attrs); {
		case has == "":
			merged[i] = ir.Dict(append(slices.Clone(attrs.(*ir.DictAttr).Entries), ir.Named(want, ir.Unit))...)
		case has != want:
			return disagree(fmt.Sprintf("argument #%d as %s instead of %s", i, want, has))
		}
	}
	m.marks[kept] = ir.Array(merged...)
	return nil
}

func markOf(argAttrs ir.Attr) string {
	for _, mark := range []string{script.Consumed, script.ReadOnly} {
		if argAttrs.(*ir.DictAttr).Get(mark) != nil {
			return mark
		}
	}
	return ""
}

func (m *merge) apply(rw *rewrite.Rewriter) {
	// What is not in the observed module yet changes without a word to the rewriter.
	quietly := (*ir.Op).SetAttr
	m.adjust(m.into, rw.SetAttr)
	m.adjust(m.from, quietly)
	for present := range m.into.Body().Ops() {
		if m.dropped[present] {
			rw.Erase(present)
		}
	}
	rw.AtEnd(m.into.Body())
	if !m.into.Has(ir.NoTerminator) {
		rw.Before(m.into.Body().Last())
	}
	for incoming := range m.from.Body().Ops() {
		if incoming.SymbolName() != "" && !m.dropped[incoming] {
			incoming.Remove()
			rw.Insert(incoming)
		}
	}
}

// adjust renames and marks the symbols of one table, and makes its references follow.
func (m *merge) adjust(table *ir.Op, set func(*ir.Op, string, ir.Attr)) {
	names := m.renamed[table]
	table.Walk(func(op *ir.Op) bool {
		if op == table {
			return true
		}
		if name, ok := names[op.SymbolName()]; ok && op.Parent() == table {
			set(op, ir.SymbolNameAttr, ir.String(name))
		}
		if marks := m.marks[op]; marks != nil {
			set(op, "arg_attrs", marks)
		}
		for _, a := range op.Attrs() {
			if value := withNames(a.Value, names); value != a.Value {
				set(op, a.Name, value)
			}
		}
		return !op.Has(ir.SymbolTable)
	})
}

// withNames returns an attribute whose references to symbols use the new names.
func withNames(a ir.Attr, names map[string]string) ir.Attr {
	switch a := a.(type) {
	case ir.SymbolRef:
		if name, ok := names[a.Name]; ok {
			a.Name = name
		}
		return a
	case *ir.ArrayAttr:
		return ir.Array(lists.Map(a.Elems, func(elem ir.Attr) ir.Attr { return withNames(elem, names) })...)
	case *ir.DictAttr:
		renamed := func(entry ir.NamedAttr) ir.NamedAttr { return ir.Named(entry.Name, withNames(entry.Value, names)) }
		return ir.Dict(lists.Map(a.Entries, renamed)...)
	}
	return a
}
