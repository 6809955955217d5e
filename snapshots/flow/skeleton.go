package flow

import (
	"strings"

	"github.com/irexplorer/irexplorer/internal/syntax"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/snapshots"
)

// OpensFunction reports whether a row is the first of a function with a body.
func OpensFunction(row snapshots.Row) bool {
	const opens = snapshots.Head | snapshots.Opens
	return row.Flags&opens == opens && strings.Contains(syntax.OpName(row.Text), "func")
}

// skeleton stands in for a log in a dialect whose syntax is unknown. It has the functions and their blocks, and in each
// block one op that branches to the labels that the block's own ops mention.
func skeleton(rows []snapshots.Row) *ir.Op {
	top := &ir.Region{}
	top.Append(ir.NewBlock())
	for i, row := range rows {
		if OpensFunction(row) {
			body := skeletonBody(row, rows[i+1:])
			function := ir.NewOp(&ir.State{Def: ir.UnregisteredOp("log.func"), Regions: []*ir.Region{body}})
			function.Pos.Line = int32(row.New)
			top.Entry().Append(function)
		}
	}
	return ir.NewOp(&ir.State{Def: ir.UnregisteredOp("log.module"), Regions: []*ir.Region{top}})
}

func skeletonBody(head snapshots.Row, rows []snapshots.Row) *ir.Region {
	body := &ir.Region{}
	blocks, lastOp := map[string]*ir.Block{}, map[*ir.Block][]string{}
	for i, row := range rows {
		if i == 0 || isLabelOf(head, row) {
			body.Append(ir.NewBlock())
		}
		if row.Depth <= head.Depth && !isLabelOf(head, row) {
			break
		}
		switch {
		case isLabelOf(head, row):
			blocks[syntax.First(row.Text, "label")] = body.Last()
		case row.Flags&snapshots.Head != 0:
			lastOp[body.Last()] = []string{row.Text}
		default:
			lastOp[body.Last()] = append(lastOp[body.Last()], row.Text)
		}
	}
	for block := range body.Blocks() {
		branch := &ir.State{Def: ir.UnregisteredOp("log.branch")}
		for text := strings.Join(lastOp[block], " "); text != ""; {
			n, _ := syntax.Next(text)
			if to := blocks[text[:n]]; to != nil {
				branch.Successors = append(branch.Successors, to)
			}
			text = text[n:]
		}
		block.Append(ir.NewOp(branch))
	}
	return body
}
