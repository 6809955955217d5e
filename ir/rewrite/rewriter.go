// Package rewrite changes IR where it can be seen. Every change goes through a [Rewriter], which tells its
// [Listener]s, and belongs to a named [Step]. A [Pattern] is one rule; drivers apply them.
package rewrite

import (
	"context"
	"slices"

	"github.com/irexplorer/irexplorer/internal/work"
	"github.com/irexplorer/irexplorer/ir"
)

// Options configure a [Rewriter].
type Options struct {
	// Explain makes patterns say why they decline.
	Explain bool
	// Disabled names patterns, folds and other rules that must not apply.
	Disabled []string
}

// A Rewriter makes ops at an insertion point, and changes and erases them. One goroutine uses it at a time.
type Rewriter struct {
	// Loc is the location that new ops get.
	Loc ir.Loc

	at        InsertionPoint
	listeners []Listener
	options   Options
	step      Step
	folding   Folding     // reused by each attempt to fold
	constants []*ir.State // the constant op, or nil, for each result of folding
	ctx       context.Context
	done      <-chan struct{}
	meter     work.Meter
}

// New returns a rewriter with no listener. Its steps stop once ctx is done.
func New(ctx context.Context, options Options) *Rewriter {
	return &Rewriter{Loc: ir.Unknown, options: options, ctx: ctx, done: ctx.Done(), meter: work.NewMeter(ctx)}
}

// Listen adds a listener until the function that it returns is called.
func (rw *Rewriter) Listen(l Listener) (remove func()) {
	rw.listeners = append(rw.listeners, l)
	return func() {
		rw.listeners = slices.DeleteFunc(rw.listeners, func(other Listener) bool { return other == l })
	}
}

// IsDisabled reports whether the user asked for a run without the rule of that name.
func (rw *Rewriter) IsDisabled(name string) bool { return slices.Contains(rw.options.Disabled, name) }

// An InsertionPoint is the place before Next, or the end of Block if Next is nil.
type InsertionPoint struct {
	Block *ir.Block
	Next  *ir.Op
}

// Point returns the insertion point.
func (rw *Rewriter) Point() InsertionPoint { return rw.at }

// SetPoint returns to an insertion point: defer rw.SetPoint(rw.Point()).
func (rw *Rewriter) SetPoint(at InsertionPoint) { rw.at = at }

// Before puts the insertion point just before op.
func (rw *Rewriter) Before(op *ir.Op) { rw.at = InsertionPoint{op.Block(), op} }

// After puts the insertion point just after op.
func (rw *Rewriter) After(op *ir.Op) { rw.at = InsertionPoint{op.Block(), op.Next()} }

// AtStart puts the insertion point at the start of a block.
func (rw *Rewriter) AtStart(b *ir.Block) { rw.at = InsertionPoint{b, b.First()} }

// AtEnd puts the insertion point at the end of a block.
func (rw *Rewriter) AtEnd(b *ir.Block) { rw.at = InsertionPoint{b, nil} }

// Insert puts an op that is in no block at the insertion point, and returns it.
func (rw *Rewriter) Insert(op *ir.Op) *ir.Op {
	rw.meter.Spend(work.OpBytes)
	rw.at.Block.InsertBefore(rw.at.Next, op)
	for _, l := range rw.listeners {
		for inserted := range op.PreOrder() {
			l.OpInserted(inserted)
		}
	}
	return op
}

// Create makes an op at the insertion point, at rw.Loc unless the state has a location.
func (rw *Rewriter) Create(s *ir.State) *ir.Op {
	op := ir.NewOp(s)
	if s.Loc == nil {
		op.SetLoc(rw.Loc)
	}
	return rw.Insert(op)
}

// Value makes an op with one result of type t, and returns that result.
func (rw *Rewriter) Value(def *ir.OpDef, t ir.Type, operands []*ir.Value, attrs ...ir.NamedAttr) *ir.Value {
	return rw.Create(&ir.State{Def: def, Types: []ir.Type{t}, Operands: operands, Attrs: attrs}).Result(0)
}

// Clone inserts a copy of op; see [ir.Op.Clone].
func (rw *Rewriter) Clone(op *ir.Op, m *ir.Mapping) *ir.Op { return rw.Insert(op.Clone(m)) }

// Modify runs a change to op's own operands, attributes, successors or location.
func (rw *Rewriter) Modify(op *ir.Op, change func()) {
	change()
	rw.modified(op)
}

func (rw *Rewriter) modified(op *ir.Op) {
	for _, l := range rw.listeners {
		l.OpModified(op)
	}
}

// SetNamed changes the operand that op's definition declares under a name.
func (rw *Rewriter) SetNamed(op *ir.Op, name string, v *ir.Value) {
	rw.SetOperand(op, op.NamedUse(name).Index(), v)
}

// SetOperand changes one operand of op.
func (rw *Rewriter) SetOperand(op *ir.Op, i int, v *ir.Value) {
	op.SetOperand(i, v)
	rw.modified(op)
}

// SetAttr sets an attribute of op, or removes it if value is nil.
func (rw *Rewriter) SetAttr(op *ir.Op, name string, value ir.Attr) {
	op.SetAttr(name, value)
	rw.modified(op)
}

// SetType changes the type of a value, and so the text of its definition and its users.
func (rw *Rewriter) SetType(v *ir.Value, t ir.Type) {
	v.SetType(t)
	if v.Op() != nil {
		rw.modified(v.Op())
	} else {
		rw.argumentsChanged(v.Block())
	}
	for use := range v.Uses() {
		rw.modified(use.Owner())
	}
}

// ReplaceUses makes every use of old a use of with.
func (rw *Rewriter) ReplaceUses(old, with *ir.Value) { rw.ReplaceUsesIf(old, with, nil) }

// ReplaceUsesIf makes the uses of old that pass a test, or all if it is nil, uses of with.
func (rw *Rewriter) ReplaceUsesIf(old, with *ir.Value, test func(*ir.Use) bool) {
	if old == with {
		return
	}
	for _, l := range rw.listeners {
		l.ValueReplaced(old, with)
	}
	for use := range old.Uses() {
		if test == nil || test(use) {
			use.Set(with)
			for _, l := range rw.listeners {
				l.UseReplaced(use.Owner())
			}
		}
	}
}

// Replace puts values in place of op's results and erases op. An unused result's value may be nil.
// It returns [Applied], so that a pattern can end with it.
func (rw *Rewriter) Replace(op *ir.Op, with ...*ir.Value) Result {
	for i := range op.NumResults() {
		if with[i] != nil {
			rw.ReplaceUses(op.Result(i), with[i])
		}
	}
	return rw.Erase(op)
}

// Erase removes an op whose results are unused, and all that it holds. It returns [Applied].
func (rw *Rewriter) Erase(op *ir.Op) Result {
	for _, r := range slices.Backward(op.Regions()) {
		for !r.Empty() {
			rw.EraseBlock(r.Last())
		}
	}
	for _, l := range rw.listeners {
		l.OpErasing(op)
	}
	rw.stepAside(op)
	op.Erase()
	return Applied
}

// stepAside keeps the insertion point where it is when op leaves its place.
func (rw *Rewriter) stepAside(op *ir.Op) {
	if rw.at.Next == op {
		rw.at.Next = op.Next()
	}
}

// Move puts op in a block before next, or at its end if next is nil.
func (rw *Rewriter) Move(op *ir.Op, to *ir.Block, next *ir.Op) {
	from := op.Block()
	if next != op {
		rw.stepAside(op)
	}
	to.InsertBefore(next, op)
	for _, l := range rw.listeners {
		l.OpMoved(op, from)
	}
}

// MoveBefore puts op just before another.
func (rw *Rewriter) MoveBefore(op, other *ir.Op) { rw.Move(op, other.Block(), other) }

// MoveAfter puts op just after another.
func (rw *Rewriter) MoveAfter(op, other *ir.Op) { rw.Move(op, other.Block(), other.Next()) }
