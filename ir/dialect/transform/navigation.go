package transform

import (
	"errors"
	"slices"

	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// navigation declares an op that leads from one handle to another. Its format starts with head.
func navigation(name, summary string, from, to ir.TypeKind, head string, attrs ...ir.AttrSpec) *ir.OpDef {
	return &ir.OpDef{
		Name: "transform." + name, Summary: summary,
		Operands: []ir.ValueSpec{ir.One("target", from)}, Results: []ir.ValueSpec{ir.One("result", to)}, Attrs: attrs,
		Format: head + " " + functionalType, Effects: navigates,
	}
}

func addNavigation(e *extender) {
	e.op(navigation("get_consumers_of_result", "The users of one result of an op.", opHandle, opHandle,
		"$target `[` $result_number `]`", ir.AttrSpec{Name: "result_number", Kind: i64Kind}), script.Applies)
	e.op(navigation("get_producer_of_operand", "The op that defines one operand of each op.", opHandle, opHandle,
		"$target `[` $operand_number `]`", ir.AttrSpec{Name: "operand_number", Kind: i64Kind}), matcher)
	e.op(navigation("get_defining_op", "The op that defines each value.", valueHandle, opHandle, "$target"), matcher)
	e.op(navigation("get_parent_op", "An op around each op: the nearest that meets the conditions.", opHandle, opHandle,
		"$target",
		flag("isolated_from_above"), flag("allow_empty_results"), optional("op_name", ir.StringKind),
		flag("deduplicate"),
		ir.AttrSpec{Name: "nth_parent", Kind: positiveKind, Default: ir.IntOf(ir.I64, 1)}), matcher)
	e.op(navigation("get_type", "The type of each value, or of its elements.", valueHandle, parameter,
		"(`elemental` $elemental^)? $target", flag("elemental")), matcher)
	e.op(navigation("select", "The ops of a handle that have a given name.", opHandle, opHandle,
		"$op_name `in` $target", ir.AttrSpec{Name: "op_name", Kind: ir.StringKind}), script.Applies)

	positions := asm.Directive("Positions", parsePositions, printPositions)
	e.op(byPosition("get_operand", "Some operands of each op."), matcher, positions)
	e.op(byPosition("get_result", "Some results of each op."), script.Applies, positions)
}

const positionsAttr = "raw_position_list"

func byPosition(name, summary string) *ir.OpDef {
	def := navigation(name, summary, opHandle, valueHandle,
		"$target `[` custom<Positions>($raw_position_list, $is_inverted, $is_all) `]`",
		ir.AttrSpec{Name: positionsAttr, Kind: ir.DenseArrayKind(ir.I64)}, flag("is_inverted"), flag("is_all"))
	def.Verify = func(op *ir.Op) error {
		listed := slices.Sorted(slices.Values(op.IntsAttr(positionsAttr)))
		switch all := op.Attr("is_all") != nil; {
		case all && (op.Attr("is_inverted") != nil || len(listed) > 0):
			return errors.New("asks for all positions, so it can neither list nor exclude any")
		case !all && len(listed) == 0:
			return errors.New("needs a list of positions, or 'all'")
		case len(slices.Compact(listed)) != len(listed):
			return errors.New("lists a position twice")
		}
		return nil
	}
	return def
}

func parsePositions(p *asm.OpParser, _ []string) {
	var listed []int64
	position := func() { listed = append(listed, p.Int()) }
	switch {
	case p.Accept("all"):
		p.SetAttr("is_all", ir.Unit)
	case p.Accept("except"):
		p.SetAttr("is_inverted", ir.Unit)
		p.List("(", ")", position)
	default:
		p.Commas(position)
	}
	p.SetAttr(positionsAttr, ir.DenseInts(ir.I64, listed))
}

func printPositions(p *asm.Printer, op *ir.Op, _ []string) {
	switch {
	case op.Attr("is_all") != nil:
		p.Str("all")
	case op.Attr("is_inverted") != nil:
		p.Str("except(")
		p.Ints(op.IntsAttr(positionsAttr))
		p.Str(")")
	default:
		p.Ints(op.IntsAttr(positionsAttr))
	}
}
