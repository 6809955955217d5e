package external

import (
	"strings"

	"github.com/irexplorer/irexplorer/internal/align"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/internal/infer"
	"github.com/irexplorer/irexplorer/snapshots/internal/mirror"
)

// linesAround returns what a compiler printed before and after a module: aliases and resources.
func linesAround(module string) (header, trailer []snapshots.Line) {
	into, inResources := &header, false
	for text := range strings.Lines(module) {
		text = strings.TrimRight(text, "\n")
		inResources = inResources || text == "{-#"
		if !inResources && !infer.DefinesAlias(text) {
			into = &trailer
			continue
		}
		line := snapshots.Line{Text: strings.TrimLeft(text, " ")}
		if strings.HasSuffix(text, "{") || text == "{-#" {
			line.Flags = snapshots.Opens
		} else if inResources && (strings.HasPrefix(line.Text, "}") || text == "#-}") {
			line.Flags = snapshots.Closes
		}
		*into = append(*into, line)
	}
	return header, trailer
}

// endInput closes snapshot 0, once each op knows its line in the input.
func (r *replayer) endInput() {
	source := r.Source
	if isBytecode(source) {
		source = r.builder.Trace().Unfold(r.input)
		r.builder.SetSource(source)
	}
	most := strings.Count(r.input, "\n")
	ids, ops := make([]snapshots.OpID, 0, most), make([]placedOp, 0, most)
	r.module.Walk(func(id mirror.ID, op mirror.Op) {
		ids, ops = append(ids, id), append(ops, placedOp{op.Name, op.Line, op.Column})
	})
	for i, at := range placesIn(source, ops) {
		r.module.SetInput(ids[i], at)
	}
	r.builder.EndDumpedInput(r.module.Flush().Ops, r.input)
}

// A placedOp is an op with the line and column that it claims.
type placedOp struct {
	name         string
	line, column int32
}

// placesIn returns where each op stands in a text. An op's location says so, unless the text gives it another with
// loc(...). Then the ops are aligned with the text by their names.
func placesIn(source string, ops []placedOp) []snapshots.Location {
	lines := strings.Split(source, "\n")
	places := make([]snapshots.Location, len(ops))
	placed := 0
	for i, op := range ops {
		line, column := int(op.line)-1, int(op.column)-1
		inText := line >= 0 && line < len(lines) && column >= 0 && column < len(lines[line])
		if inText && names(lines[line][column:], op.name) {
			places[i], placed = snapshots.Location{Line: op.line, Column: op.column}, placed+1
		}
	}
	if placed > 0 && !strings.Contains(source, "loc(") {
		return places
	}
	var written, wanted []string
	var starts []snapshots.Location
	for i, line := range lines {
		if name, column := infer.OpOn(line); name != "" {
			written = append(written, infer.WithoutDialect(name))
			starts = append(starts, snapshots.Location{Line: int32(i + 1), Column: int32(column + 1)})
		}
	}
	for _, op := range ops {
		wanted = append(wanted, infer.WithoutDialect(op.name))
	}
	for _, pair := range align.Common(wanted, written) {
		places[pair.A] = starts[pair.B]
	}
	return places
}

// names reports whether text starts with an op's name, in which the dialect may be left out.
func names(text, op string) bool {
	return strings.HasPrefix(strings.TrimPrefix(text, `"`), op) || strings.HasPrefix(text, infer.WithoutDialect(op))
}
