package record

import (
	"strings"
	"sync/atomic"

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
		j.lastLine = outer.shadow(module).first.id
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
	// A mark stands on both sides of each op, so that no two goroutines link to the same side of a node.
	var ops []*ir.Op
	marks := []*node{&blockShadowOf(body).begin}
	for op := range body.Ops() {
		mark := &node{}
		ops, marks = append(ops, op), append(marks, outer.put(marks[len(marks)-1], mark, mark))
	}
	var total atomic.Int64
	r.joiner.restart(len(ops) == 1 && !r.options.Serial)
	_ = parallel.Each(len(ops), func(i int) error { // Nothing here fails: only steps have a limit.
		l := r.listener(i, ops[i])
		total.Add(int64(r.name(l, ops[i])))
		l.drain = func() { _ = r.joiner.offer(i, &l.log) }
		l.op(ops[i], marks[i])
		l.drain = nil
		return r.release(l)
	})
	return int(total.Load())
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
