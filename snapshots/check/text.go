package check

import (
	"errors"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/snapshots"
)

// A chunk is the lines of one op directly in the module.
type chunk struct {
	lines       []string
	first, last snapshots.LineID
	op          snapshots.OpID
}

// A frame is the lines around the chunks: aliases, the module op itself, and the file's metadata.
type frame struct{ before, after []string }

func (f *frame) equals(other *frame) bool {
	return other != nil && slices.Equal(f.before, other.before) && slices.Equal(f.after, other.after)
}

// split cuts a snapshot into its top-level ops by how its lines nest, without parsing it. A log may have no module
// around them.
func split(trace *snapshots.Trace, step int) (f *frame, chunks []*chunk) {
	f = &frame{}
	var open *chunk
	around, depth, top := &f.before, 0, 0
	for id, line := range trace.Lines(step) {
		if line.Flags&snapshots.LocationOnly != 0 {
			continue
		}
		if line.Flags&snapshots.Closes != 0 && depth > 0 {
			depth--
		}
		starts := line.Flags&snapshots.Head != 0 && line.Flags&snapshots.Closes == 0
		switch {
		case depth < top || depth == 0 && line.Text == "{-#":
			open, around, top = nil, &f.after, 0
		case depth == 0 && (strings.HasPrefix(line.Text, "#") || strings.HasPrefix(line.Text, "!")):
			open = nil
		case depth == 0 && chunks == nil && around == &f.before && opensModule(line):
			top = 1
		case depth == top && starts && around == &f.before:
			open = &chunk{first: id, op: line.Op}
			chunks = append(chunks, open)
		}
		if open != nil {
			open.lines, open.last = append(open.lines, line.Text), id
		} else {
			*around = append(*around, line.Text)
		}
		if line.Flags&snapshots.Opens != 0 {
			depth++
		}
	}
	return f, chunks
}

func opensModule(line snapshots.Line) bool {
	name, _, _ := strings.Cut(line.Text, " ")
	return line.Flags&snapshots.Opens != 0 && (name == "module" || name == "builtin.module" || name == `"builtin.module"()`)
}

// An excerpt is chunks that were parsed in their frame.
type excerpt struct {
	*module
	chunks []*chunk
	// starts has the line on which each chunk starts in the text that was parsed.
	starts []int
}

func parseExcerpt(f *frame, chunks []*chunk, dialects *ir.Registry) (*excerpt, error) {
	e, lines := &excerpt{chunks: chunks}, slices.Clone(f.before)
	for _, c := range chunks {
		e.starts = append(e.starts, len(lines)+1)
		lines = append(lines, c.lines...)
	}
	// A snapshot in the middle of a conversion need not be valid, and an excerpt lacks the symbols that it uses.
	config := asm.Config{Registry: dialects, AllowUnregistered: true, SkipVerification: true}
	file, err := asm.ParseText("snapshot", strings.Join(append(lines, f.after...), "\n"), config)
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok {
		return nil, errors.New(d.Message) // Its position is in the excerpt.
	}
	if err != nil {
		return nil, err
	}
	e.module = newModule(file.Module)
	return e, nil
}

// chunkOf returns the chunk that holds an op, and how many lines into it the op starts.
func (e *excerpt) chunkOf(op *ir.Op) (*chunk, int) {
	i, starts := slices.BinarySearch(e.starts, int(op.Pos.Line))
	if !starts {
		i--
	}
	if i < 0 {
		return nil, 0
	}
	return e.chunks[i], int(op.Pos.Line) - e.starts[i]
}
