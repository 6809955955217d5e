package record

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/parallel"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/snapshots"
)

// recordInput writes snapshot 0: the aliases, the module with its functions printed side by side, and the metadata.
func (r *Recorder) recordInput() {
	module, j := r.file.Module, &r.joiner
	var aliases []asm.Alias
	r.printer, aliases = asm.NewLinePrinter(r.file, j.builder.Shorten)
	for _, alias := range aliases {
		ln := snapshots.Line{Text: alias.Text}
		if alias.ForLocations {
			ln.Flags = snapshots.LocationOnly
		}
		j.lastLine = j.builder.Insert(j.lastLine, ln)
	}

	outer := r.listener(0, module)
	start, end := &node{id: j.lastLine}, &node{}
	start.next, end.prev = end, start
	separate := hasNoValues(module)
	if separate {
		outer.bare, module.Body().Name = module, "bb0"
	} else {
		j.ops = r.name(outer, module).ops
	}
	outer.drain = func() { j.play(&outer.log) }
	outer.op(module, start)
	j.play(&outer.log)
	for text := range strings.Lines(string(r.printer.Metadata())) {
		j.lastLine = j.builder.Insert(j.lastLine, snapshots.Line{Text: strings.TrimSuffix(text, "\n")})
	}
	if separate {
		j.ops = 1 + r.recordFunctions(outer, module.Body())
	}
	j.builder.EndInput(j.ops)
}

// hasNoValues reports whether the ops of a module share nothing but symbols, so that each can have its own names.
func hasNoValues(module *ir.Op) bool {
	for op := range module.Body().Ops() {
		if op.NumResults() > 0 {
			return false
		}
	}
	return true
}

// recordFunctions prints the ops of a module's body, and returns how many ops they are and hold.
func (r *Recorder) recordFunctions(outer *listener, body *ir.Block) (ops int) {
	functions := slices.Collect(body.Ops())
	extents := make([]extent, len(functions))
	r.printRuns(outer, body, functions, func(l *listener, i int) {
		if extents[i] = r.name(l, functions[i]); extents[i].runs != nil {
			l.bare = functions[i]
		}
	})
	for i, function := range functions {
		if ops += extents[i].ops; extents[i].runs != nil && blockShadowOf(function.Body()) != nil {
			r.printRuns(outer, function.Body(), extents[i].runs, func(*listener, int) {})
		}
	}
	return ops
}

// printRuns prints the ops of a block that was placed without them, side by side in runs that start at some of them.
func (r *Recorder) printRuns(outer *listener, block *ir.Block, firsts []*ir.Op, prepare func(l *listener, run int)) {
	// A mark stands on both sides of each run, so that no two goroutines link to the same side of a node.
	marks := []*node{&blockShadowOf(block).begin}
	for range firsts {
		mark := &node{}
		marks = append(marks, outer.put(marks[len(marks)-1], mark, mark))
	}
	above := marks[0]
	for !above.shown {
		above = above.prev
	}
	r.joiner.lastLine = above.id
	r.joiner.restart(false)
	_ = parallel.Each(len(firsts), func(i int) error { // Nothing here fails: only steps have a limit.
		l, cursor := r.listener(i, firsts[i]), marks[i]
		prepare(l, i)
		l.drain = func() { _ = r.joiner.offer(i, &l.log) }
		for op := firsts[i]; op != nil && (i+1 == len(firsts) || op != firsts[i+1]); op = op.Next() {
			cursor = l.op(op, cursor)
		}
		l.drain, l.bare = nil, nil
		return r.release(l)
	})
}

// An extent is how large an op is, with all that it holds.
type extent struct {
	ops int
	// runs is set for an op with one long block, and has where the runs start in which that is printed.
	runs []*ir.Op
}

// name gives op a namespace and names all within it.
func (r *Recorder) name(l *listener, op *ir.Op) (e extent) {
	const longFunction, opsInRun = 8192, 1024
	nextRun := 0
	for each := range op.PreOrder() {
		if e.ops++; each != op && each.Has(ir.IsolatedFromAbove) {
			r.sharesNames.Store(true)
		}
		if e.ops >= nextRun && each.Parent() == op {
			e.runs, nextRun = append(e.runs, each), e.ops+opsInRun
		}
	}
	if e.ops < longFunction || len(op.Regions()) != 1 || !op.Region(0).HasOneBlock() {
		e.runs = nil
	}
	names := newNamespace(e.ops)
	names.nameInput(op)
	l.shadow(op).names = names
	return e
}
