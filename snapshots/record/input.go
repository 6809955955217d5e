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
		j.ops = r.name(outer, module)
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
func (r *Recorder) recordFunctions(outer *listener, body *ir.Block) int {
	const longFunction, opsInRun = 8192, 1024
	functions := slices.Collect(body.Ops())
	sizes := make([]int, len(functions))
	isLong := func(i int) bool {
		return sizes[i] >= longFunction && len(functions[i].Regions()) == 1 && functions[i].Region(0).HasOneBlock()
	}
	r.printRuns(outer, body, 1, func(l *listener, i int) {
		if sizes[i] = r.name(l, functions[i]); isLong(i) {
			l.bare = functions[i]
		}
	})
	total := 0
	for i, function := range functions {
		if total += sizes[i]; isLong(i) && blockShadowOf(function.Body()) != nil {
			r.printRuns(outer, function.Body(), opsInRun, func(*listener, int) {})
		}
	}
	return total
}

// printRuns prints the ops of a block that was placed without them, side by side in runs of a length.
func (r *Recorder) printRuns(outer *listener, block *ir.Block, length int, prepare func(l *listener, run int)) {
	var firsts []*ir.Op
	for op, n := block.First(), 0; op != nil; op, n = op.Next(), n+1 {
		if n%length == 0 {
			firsts = append(firsts, op)
		}
	}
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
		for op, n := firsts[i], 0; op != nil && n < length; op, n = op.Next(), n+1 {
			cursor = l.op(op, cursor)
		}
		l.drain, l.bare = nil, nil
		return r.release(l)
	})
}

// name gives op a namespace and names all within it. It returns how many ops that covers.
func (r *Recorder) name(l *listener, op *ir.Op) (ops int) {
	for each := range op.PreOrder() {
		if ops++; each != op && each.Has(ir.IsolatedFromAbove) {
			r.sharesNames.Store(true)
		}
	}
	names := newNamespace(ops)
	names.nameInput(op)
	l.shadow(op).names = names
	return ops
}
