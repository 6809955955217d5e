package record

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/snapshots"
)

// A listener records a pass on one op, usually a function. Events only mark what changed; the text is printed when the
// step ends and the IR is valid again.
type listener struct {
	layout
	joiner *joiner
	pass   string
	root   *ir.Op
	index  int // of root among the ops that the pass runs on
	// alone is set if no other listener is at work, so that each step is in the trace as soon as it ends.
	alone bool

	open []frame
	// absorbed counts the open steps that are only part of another.
	absorbed int
	growth   int
	replaced []replacement
	users    []*ir.Op // of the replaced values
	// fresh has the ops and blocks that may have values with no name.
	freshOps    []*ir.Op
	freshBlocks []*ir.Block
	// cause is the last step, counted from 1, that was no tidying up; function is where the last step was.
	cause        int
	function     *ir.Op
	functionName string
}

type frame struct {
	rewrite.Step
	result   *ir.Value // of Op, which names the step; Op may lose it during the step
	function *ir.Op
	notes    []rewrite.Note
	// number is the step's own, counted from 1, once it is logged.
	number int
}

type replacement struct {
	old, with *ir.Value
	// name is what the users, which end at usersEnd, still call the old value.
	name     string
	usersEnd int
	at       int32 // how many events came before
}

func (l *listener) event(kind snapshots.EventKind, op *ir.Op) {
	l.events = append(l.events, event{kind: kind, op: l.shadow(op), at: int32(len(l.events))})
}

func (l *listener) OpInserted(op *ir.Op) {
	l.reprint(op)
	l.event(snapshots.OpInserted, op)
	l.growth++
	l.freshOps = append(l.freshOps, op)
	for _, r := range op.Regions() {
		for b := range r.Blocks() {
			l.freshBlocks = append(l.freshBlocks, b)
		}
	}
	l.relabel(op.Block())
}

func (l *listener) OpMoved(op *ir.Op, from *ir.Block) {
	l.reprint(op).adrift = true
	l.event(snapshots.OpMoved, op)
	l.relabel(from)
	l.relabel(op.Block())
}

// relabel covers the generic form, which labels an entry block only while it is empty.
func (l *listener) relabel(b *ir.Block) {
	if b != nil && b.First() == b.Last() {
		l.labels = append(l.labels, b)
	}
}

func (l *listener) OpModified(op *ir.Op) {
	l.reprint(op)
	if op.NumResults() > 0 && op.Result(0).Name == "" { // It has new results.
		l.freshOps = append(l.freshOps, op)
	}
}

func (l *listener) ValueReplaced(old, with *ir.Value) {
	l.replaced = append(l.replaced, replacement{old, with, old.Name, len(l.users), int32(len(l.events))})
}

func (l *listener) UseReplaced(user *ir.Op) {
	l.users = append(l.users, user)
	l.replaced[len(l.replaced)-1].usersEnd++
}

func (l *listener) OpErasing(op *ir.Op) {
	l.removeOp(l.shadow(op))
	l.event(snapshots.OpErased, op)
	l.growth--
	l.relabel(op.Block())
}

func (l *listener) BlockInserted(b *ir.Block, from *ir.Region) {
	l.freshBlocks = append(l.freshBlocks, b)
	if from != nil && from.Parent() != nil {
		l.reprint(from.Parent())
	}
	if b.Parent() != nil {
		l.reprint(b.Parent())
		l.event(snapshots.BlockInserted, b.Parent())
	}
}

func (l *listener) BlockErasing(b *ir.Block) {
	if s := blockShadowOf(b); s != nil {
		l.remove(&s.begin)
		l.remove(&s.end)
	}
	l.blockChanged(b, snapshots.BlockErased)
}

func (l *listener) BlockArgumentsChanged(b *ir.Block) {
	l.freshBlocks, l.labels = append(l.freshBlocks, b), append(l.labels, b)
	l.blockChanged(b, snapshots.BlockArgumentsChanged)
}

// blockChanged prints the op around a block again only for its entry, which its own syntax may show.
func (l *listener) blockChanged(b *ir.Block, kind snapshots.EventKind) {
	if b.Parent() == nil {
		return
	}
	if l.event(kind, b.Parent()); b.IsEntry() {
		l.reprint(b.Parent())
	}
}

func (l *listener) pending() bool { return len(l.dirty)+len(l.changes)+len(l.labels)+len(l.users) > 0 }

func (l *listener) StepBegan(step *rewrite.Step) {
	depth := len(l.open)
	switch {
	case depth > 0 && !l.open[depth-1].Nests:
		l.absorbed++
		return
	case depth > 0:
		l.flush()
	case l.pending():
		l.flushUnnamed()
	}
	function := step.Op
	if l.root.Has(ir.FunctionLike) {
		function = l.root
	} else if function != nil && !function.Has(ir.FunctionLike) {
		function = function.Enclosing(ir.FunctionLike)
	}
	l.open = append(l.open, frame{Step: *step, function: function, result: resultOf(step.Op, 0)})
}

func resultOf(op *ir.Op, i int) *ir.Value {
	if op == nil || i >= op.NumResults() {
		return nil
	}
	return op.Result(i)
}

func (l *listener) StepNoted(note rewrite.Note) {
	if len(l.open) > 0 {
		top := &l.open[len(l.open)-1]
		top.notes = append(top.notes, note)
	}
}

func (l *listener) StepConcerns(op *ir.Op, result int) {
	if len(l.open) > 0 && l.absorbed == 0 {
		top := &l.open[len(l.open)-1]
		top.Op, top.result = op, resultOf(op, result)
	}
}

func (l *listener) StepEnded(rewrite.Result) error {
	if l.absorbed > 0 {
		l.absorbed--
		return nil
	}
	if top := &l.open[len(l.open)-1]; top.Nests || l.pending() {
		l.flush()
	}
	if l.open, l.replaced = l.open[:len(l.open)-1], l.replaced[:0]; len(l.steps) == 0 {
		return nil
	}
	return l.joiner.offer(l.index, &l.log)
}

// flushUnnamed keeps the text right after a pass that changed the IR outside any step.
func (l *listener) flushUnnamed() {
	l.open = append(l.open, frame{Step: rewrite.Step{Kind: rewrite.Kind(snapshots.KindPass), Name: l.pass}})
	l.flush()
	l.open = l.open[:0]
}

// flush logs what the innermost open step has done so far, if that is anything.
func (l *listener) flush() {
	f := &l.open[len(l.open)-1]
	kept := f.Nests && (f.number == 0 || len(f.notes) > 0)
	if !kept && !l.pending() {
		l.replaced = l.replaced[:0]
		return
	}
	s := loggedStep{kind: snapshots.Kind(f.Kind), name: f.Name, summary: f.Summary, group: f.Group, growth: l.growth}
	if f.Op != nil {
		if s.op, s.opName = l.shadow(f.Op), f.Op.Name(); f.result != nil {
			s.value = f.result.Name
		}
	}
	eventsMark, editsMark := 0, len(l.edits)
	if len(l.steps) > 0 {
		eventsMark = l.steps[len(l.steps)-1].eventsEnd
	}
	l.inheritNames()
	l.nameFresh(f.Group)
	l.settle(l.root)
	if l.commit(); len(l.edits) == editsMark && !kept && l.growth == 0 {
		l.events = l.events[:eventsMark]
		return
	}
	slices.SortStableFunc(l.events[eventsMark:], byTime)
	s.editsEnd, s.eventsEnd, l.growth = len(l.edits), len(l.events), 0
	l.place(f, &s)
	s.notes = l.takeNotes(f)
	l.steps = append(l.steps, s)
}

// byTime orders events as they happened.
func byTime(a, b event) int {
	if a.at == b.at && a.late != b.late {
		if a.late {
			return -1
		}
		return 1
	}
	return int(a.at - b.at)
}

// place gives a step its function and its parent.
func (l *listener) place(f *frame, s *loggedStep) {
	if f.function != l.function {
		if l.function, l.functionName, l.cause = f.function, "", 0; f.function != nil {
			l.functionName = "@" + f.function.SymbolName()
		}
	}
	s.function = l.functionName
	number := l.dropped + len(l.steps) + 1
	switch {
	case f.number != 0:
		s.parent = f.number
	case s.kind.TidyUp() && l.cause != 0:
		s.parent = l.cause
	case len(l.open) > 1:
		s.parent = l.open[len(l.open)-2].number
	}
	if f.number == 0 {
		f.number = number
	}
	if !s.kind.TidyUp() {
		l.cause = number
	}
}

func (l *listener) takeNotes(f *frame) (notes []snapshots.Note) {
	if len(f.notes) == 0 {
		return nil
	}
	context := rewrite.NoteContext{OpID: func(*ir.Op) int { return 0 }}
	if l.alone {
		l.joiner.playing.Wait()
		l.joiner.playSteps(&l.log)
		context.Step = l.joiner.builder.Steps() + 1
		context.OpID = func(op *ir.Op) int { return int(l.joiner.id((*opShadow)(op.Shadow))) }
	}
	for _, note := range f.notes {
		notes = append(notes, snapshots.Note{Kind: note.Kind, Data: note.Data(context)})
	}
	f.notes = nil
	return notes
}
