package transform

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

var comparisons = &ir.Enum{Name: "transform.match_cmpi", Storage: ir.I32, Cases: ir.Cases("eq", "ne", "lt", "le", "gt",
	"ge")}

func addMatching(e *extender) {
	symbols := ir.ArrayKind(ir.SymbolRefKind)
	e.op(&ir.OpDef{
		Name:     "transform.foreach_match",
		Summary:  "Offers each op under a root to matchers, and runs the action of the first that accepts it.",
		Operands: []ir.ValueSpec{ir.One("root", opHandle), ir.Variadic("forwarded_inputs", anyHandle)},
		Results:  []ir.ValueSpec{ir.One("updated", opHandle), ir.Variadic("forwarded_outputs", anyHandle)},
		Attrs: []ir.AttrSpec{
			flag("restrict_root"), flag("flatten_results"), {Name: "matchers", Kind: symbols},
			{Name: "actions", Kind: symbols},
		},
		Format: "oilist(`restrict_root` $restrict_root | `flatten_results` $flatten_results) `in` $root (`,` " +
			"$forwarded_inputs^)? custom<Pairs>($matchers, $actions) " + functionalType,
		Effects: replaces,
		Verify: func(op *ir.Op) error {
			if n := len(elements(op, "matchers")); n == 0 || n != len(elements(op, "actions")) {
				return errors.New("needs at least one matcher, and one action for each")
			}
			return nil
		},
		VerifySymbols: func(op *ir.Op) error {
			for i, matcher := range elements(op, "matchers") {
				if err := verifyPair(op, matcher, elements(op, "actions")[i]); err != nil {
					return err
				}
			}
			return nil
		},
	}, script.Applies|script.RepeatsHandles, asm.Directive("Pairs", parsePairs, printPairs),
		asm.ResultNames(func(op *ir.Op) []string {
			return append([]string{"updated_root"}, slices.Repeat([]string{"yielded"}, op.NumResults()-1)...)
		}))
	e.op(&ir.OpDef{
		Name:     "transform.collect_matching",
		Summary:  "Gathers what a matcher yields for each op under a root that it accepts.",
		Operands: []ir.ValueSpec{ir.One("root", opHandle)},
		Results:  []ir.ValueSpec{ir.Variadic("results", anyHandle)},
		Attrs:    []ir.AttrSpec{{Name: "matcher", Kind: ir.SymbolRefKind}},
		Format:   "$matcher `in` $root " + functionalType,
		Effects:  navigates,
		VerifySymbols: func(op *ir.Op) error {
			matcher, err := resolve(op, op.Attr("matcher"))
			if err != nil {
				return err
			}
			return cmp.Or(verifyMatcher(op, matcher),
				sameKinds("results", op.ResultTypes(), "results of its matcher", typeOf(matcher).Results))
		},
	}, script.Applies)

	e.op(onTarget("match.operation_empty", "Succeeds if a handle points to no op.", "$target", navigates), matcher)
	e.op(onTarget("match.operation_name", "Succeeds if an op has one of the given names.", "$target $op_names",
		navigates, ir.AttrSpec{Name: "op_names", Kind: stringsKind}), matcher)
	e.op(&ir.OpDef{
		Name:     "transform.match.param.cmpi",
		Summary:  "Succeeds if two lists of integers compare as asked, pair by pair.",
		Operands: []ir.ValueSpec{ir.One("param", parameter), ir.One("reference", parameter)},
		Attrs:    []ir.AttrSpec{{Name: "predicate", Kind: comparisons.Kind()}},
		Traits:   ir.SameOperandTypes, Effects: handlesOnly,
		Format: "$predicate $param `,` $reference attr-dict `:` type($param)",
	}, matcher)
}

func elements(op *ir.Op, name string) []ir.Attr { return op.Attr(name).(*ir.ArrayAttr).Elems }

func parsePairs(p *asm.OpParser, _ []string) {
	var matchers, actions []ir.Attr
	p.Commas(func() {
		matchers = append(matchers, ir.SymbolRef{Name: p.SymbolName()})
		p.Expect("->")
		actions = append(actions, ir.SymbolRef{Name: p.SymbolName()})
	})
	p.SetAttr("matchers", ir.Array(matchers...))
	p.SetAttr("actions", ir.Array(actions...))
}

func printPairs(p *asm.Printer, op *ir.Op, _ []string) {
	matchers, actions := elements(op, "matchers"), elements(op, "actions")
	p.List(len(matchers), func(i int) {
		p.Newline()
		p.Printf("    %v -> %v", matchers[i], actions[i])
	})
}

// verifyMatcher checks that a named sequence takes op's operands, and only reads them.
func verifyMatcher(op, matcher *ir.Op) error {
	if err := sameKinds("operands", op.OperandTypes(), "arguments of its matcher", typeOf(matcher).Inputs); err != nil {
		return err
	}
	for i := range op.NumOperands() {
		if !isMarked(matcher, i, script.ReadOnly) {
			return fmt.Errorf("needs {%s} on argument #%d of its matcher @%s", script.ReadOnly, i, matcher.SymbolName())
		}
	}
	return nil
}

func verifyPair(op *ir.Op, matcherRef, actionRef ir.Attr) error {
	matcher, noMatcher := resolve(op, matcherRef)
	action, noAction := resolve(op, actionRef)
	if err := cmp.Or(noMatcher, noAction); err != nil {
		return err
	}
	return cmp.Or(verifyMarks(matcher, true), verifyMarks(action, true), verifyMatcher(op, matcher),
		sameKinds("results of a matcher", typeOf(matcher).Results, "arguments of its action", typeOf(action).Inputs),
		sameKinds("results of an action", typeOf(action).Results, "forwarded results", op.ResultTypes()[1:]))
}
