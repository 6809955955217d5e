package check

import (
	"errors"
	"math"
	"slices"
	"strings"
	"sync"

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

// A frame is the lines that are in no chunk.
type frame struct {
	// definitions are the aliases and the file's metadata, which may be far longer than a function.
	definitions []string
	// before and after are the lines of the module op itself.
	before, after []string

	once    sync.Once
	defined *asm.File
	err     error
}

func (f *frame) equals(other *frame) bool {
	return other != nil && slices.Equal(f.definitions, other.definitions) &&
		slices.Equal(f.before, other.before) && slices.Equal(f.after, other.after)
}

// split cuts a snapshot into its top-level ops by how its lines nest, without parsing it. A log may have no module
// around them.
func split(trace *snapshots.Trace, step int) (f *frame, chunks []*chunk) {
	f = &frame{}
	var open *chunk
	into := &f.definitions
	depth, top, ended := 0, 0, false
	for id, line := range trace.Lines(step) {
		if line.Flags&snapshots.LocationOnly != 0 {
			continue
		}
		if line.Flags&snapshots.Closes != 0 && depth > 0 {
			depth--
		}
		starts := line.Flags&snapshots.Head != 0 && line.Flags&snapshots.Closes == 0
		switch {
		case ended:
		case depth == 0 && line.Text == "{-#":
			open, into, ended = nil, &f.definitions, true
		case depth < top:
			open, into, top = nil, &f.after, 0
		case depth == 0 && (strings.HasPrefix(line.Text, "#") || strings.HasPrefix(line.Text, "!")):
			open, into = nil, &f.definitions
		case depth == 0 && chunks == nil && f.before == nil && opensModule(line):
			into, top = &f.before, 1
		case depth == top && starts:
			open = &chunk{first: id, op: line.Op}
			chunks, into = append(chunks, open), &open.lines
		}
		*into = append(*into, line.Text)
		if open != nil {
			open.last = id
		}
		if line.Flags&snapshots.Opens != 0 {
			depth++
		}
	}
	return f, chunks
}

func opensModule(line snapshots.Line) bool {
	name, _, _ := strings.Cut(line.Text, " ")
	return line.Flags&snapshots.Opens != 0 && (name == "module" || name == "builtin.module" ||
		name == `"builtin.module"()`)
}

// An excerpt is chunks that were parsed in their frame.
type excerpt struct {
	*module
	chunks []*chunk
	// starts has the line on which each chunk starts in the text that was parsed.
	starts []int
	lines  int64
}

func parseExcerpt(f *frame, chunks []*chunk, config asm.Config) (*excerpt, error) {
	e, lines := &excerpt{chunks: chunks}, slices.Clone(f.before)
	for _, c := range chunks {
		e.starts = append(e.starts, len(lines)+1)
		lines = append(lines, c.lines...)
	}
	f.once.Do(func() { f.defined, f.err = parseLines(f.definitions, config) })
	if f.err != nil {
		return nil, f.err
	}
	config.Within = f.defined
	file, err := parseLines(append(lines, f.after...), config)
	if err != nil {
		return nil, err
	}
	e.module, e.lines = newModule(file.Module), int64(len(lines))
	return e, nil
}

func parseLines(lines []string, config asm.Config) (*asm.File, error) {
	// A snapshot in the middle of a conversion need not be valid, and an excerpt lacks the symbols that it uses.
	config.AllowUnregistered, config.SkipVerification, config.MaxInput = true, true, math.MaxInt32
	file, err := asm.ParseText("snapshot", strings.Join(lines, "\n"), config)
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok {
		return nil, errors.New(d.Message) // Its position is in the excerpt.
	}
	return file, err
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
