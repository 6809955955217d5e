package rewrite

import (
	"github.com/irexplorer/irexplorer/ir"
)

// A Fold is a rule that makes no op: it finds that an op's results are constants or values that exist, or that
// the op can be simplified in place.
type Fold struct {
	Name string
	// Summary is one sentence for learners.
	Summary string
	// Algebra is set for a rule that is a term.
	Algebra Algebra
	// Apply must not change the IR, since analyses call it too, with constants that they only assume. It ends with
	// one of the methods of f.
	Apply func(f *Folding, op *ir.Op) Result
}

// Folded is what a result folds to: a value or else a constant.
type Folded struct {
	Value    *ir.Value
	Constant ir.Attr
}

// A Folding is one attempt to fold an op. It is good until the next attempt.
type Folding struct {
	// Constants has, for each operand, the attribute that it is known to be, or nil.
	Constants []ir.Attr

	rw      *Rewriter
	results []Folded
	change  func()
}

// Decline is the result of a fold that does not apply; see [Rewriter.Decline].
func (f *Folding) Decline(format string, args ...any) Result { return f.rw.Decline(format, args...) }

// Explains is [Rewriter.Explains].
func (f *Folding) Explains() bool { return f.rw.Explains() }

// Spend counts the bytes that a long fold makes, and like [Rewriter.Begin] unwinds if the run was cancelled.
func (f *Folding) Spend(bytes int) { f.rw.meter.Spend(bytes) }

// Value folds the only result to a value that exists.
func (f *Folding) Value(v *ir.Value) Result { return f.Results(Folded{Value: v}) }

// Constant folds the only result to an attribute, for which the op's dialect will make a constant.
func (f *Folding) Constant(a ir.Attr) Result { return f.Results(Folded{Constant: a}) }

// Results folds every result.
func (f *Folding) Results(results ...Folded) Result {
	f.results, f.change = append(f.results[:0], results...), nil
	return Applied
}

// InPlace keeps the op, and has change, which may alter only its operands and attributes, called later.
func (f *Folding) InPlace(change func()) Result {
	f.results, f.change = f.results[:0], change
	return Applied
}

// A FoldInterface is how a whole dialect takes part in folding. Either field may be nil.
type FoldInterface struct {
	// Fallback is tried on an op of the dialect when its own folds and those of its traits decline.
	Fallback *Fold
	// ShouldMaterializeInto reports whether constants stay in a region of one of the dialect's ops, although it is
	// not isolated from above.
	ShouldMaterializeInto func(r *ir.Region) bool
}

// DialectFolding attaches a [FoldInterface] to a dialect.
var DialectFolding = ir.NewHook[*FoldInterface]()

var ownFolds = ir.NewHook[[]*Fold]()

// Folds attaches folds to an op, in the order to try them.
func Folds(folds ...Fold) ir.Attachment {
	return func(def *ir.OpDef) {
		all := ownFolds.Of(def)
		for _, fold := range folds {
			all = append(all, &fold)
		}
		def.Attach(ownFolds.Attach(all))
	}
}

// appendFolds appends an op's own folds, those of its traits, and its dialect's fallback.
func appendFolds(folds []*Fold, def *ir.OpDef) []*Fold {
	folds = append(folds, ownFolds.Of(def)...)
	if def.Traits&ir.Commutative != 0 {
		folds = append(folds, &constantsLast)
	}
	if def.Traits&ir.Idempotent != 0 {
		folds = append(folds, &idempotent)
	}
	if def.Traits&ir.Involution != 0 {
		folds = append(folds, &involution)
	}
	if dialect := DialectFolding.OfDialect(def.Dialect()); dialect != nil && dialect.Fallback != nil {
		folds = append(folds, dialect.Fallback)
	}
	return folds
}

// FoldsOf returns each fold of a kind of op as a pattern, to be listed or tried alone.
func FoldsOf(def *ir.OpDef) []*Pattern {
	var patterns []*Pattern
	for _, fold := range appendFolds(nil, def) {
		apply := func(rw *Rewriter, op *ir.Op) Result {
			f := rw.newFolding(op)
			result := f.try(fold, op)
			if result.OK() {
				result = f.materializable(op)
			}
			if result.OK() {
				f.commit(op, rw.constantBefore)
			}
			return result
		}
		patterns = append(patterns, &Pattern{
			Name: fold.Name, Summary: fold.Summary, Algebra: fold.Algebra, Root: def, Kind: KindFold, Apply: apply,
		})
	}
	return patterns
}

func (rw *Rewriter) newFolding(op *ir.Op) *Folding {
	f := &rw.folding
	f.rw, f.Constants = rw, f.Constants[:0]
	for i := range op.NumOperands() {
		f.Constants = append(f.Constants, ir.ConstantOf(op.Operand(i)))
	}
	return f
}

func (f *Folding) try(fold *Fold, op *ir.Op) Result {
	result := fold.Apply(f, op)
	if !result.OK() {
		return result
	}
	for i, folded := range f.results {
		switch v := folded.Value; {
		case v != nil && v.Op() == op:
			return f.Decline("%v would stand for itself", v)
		case v != nil && v.Type() != op.Result(i).Type():
			return f.Decline("%v has another type than the result", v)
		}
	}
	return result
}

// find returns the first fold that applies, or nil.
func (f *Folding) find(op *ir.Op) *Fold {
	var space [16]*Fold
	for _, fold := range appendFolds(space[:0], op.Def()) {
		if f.try(fold, op).OK() && !f.rw.IsDisabled(fold.Name) {
			return fold
		}
	}
	return nil
}

// materializable declines unless the op's dialect can make each constant that was found. It keeps their descriptions.
func (f *Folding) materializable(op *ir.Op) Result {
	f.rw.constants = f.rw.constants[:0]
	for i, folded := range f.results {
		var state *ir.State
		if folded.Value == nil {
			state = describeConstant(op.Def().Dialect(), folded.Constant, op.Result(i).Type())
			if state == nil {
				return f.Decline("the %s dialect has no constant op for %v", op.DialectName(), folded.Constant)
			}
		}
		f.rw.constants = append(f.rw.constants, state)
	}
	return Applied
}

func describeConstant(d *ir.Dialect, value ir.Attr, t ir.Type) *ir.State {
	if d == nil || d.Materialize == nil {
		return nil
	}
	return d.Materialize(value, t)
}

// A constantMaker returns a constant, described by state, that is available at user.
type constantMaker func(user *ir.Op, value ir.Attr, state *ir.State) *ir.Value

func (rw *Rewriter) constantBefore(user *ir.Op, _ ir.Attr, state *ir.State) *ir.Value {
	state.Loc = user.Loc()
	defer rw.SetPoint(rw.Point())
	rw.Before(user)
	return rw.Create(state).Result(0)
}

// commit makes the change that was found. Afterwards each of f.results has its Value.
func (f *Folding) commit(op *ir.Op, constant constantMaker) {
	if f.change != nil {
		f.rw.Modify(op, f.change)
		return
	}
	for i := range f.results {
		if folded := &f.results[i]; folded.Value == nil {
			folded.Value = constant(op, folded.Constant, f.rw.constants[i])
		}
	}
	for i, folded := range f.results {
		f.rw.ReplaceUses(op.Result(i), folded.Value)
	}
	f.rw.Erase(op)
}

// fold applies the first fold that can, as one step, and reports whether there was one.
func (rw *Rewriter) fold(op *ir.Op, constant constantMaker) bool {
	f := rw.newFolding(op)
	fold := f.find(op)
	if fold == nil || !f.materializable(op).OK() {
		return false
	}
	rw.Begin(Step{Kind: KindFold, Name: fold.Name, Summary: fold.Summary, Op: op})
	f.commit(op, constant)
	rw.End()
	return true
}

// Evaluate returns what op's results fold to if its operands are these constants (nil where not known), or nil.
// It changes nothing.
func (rw *Rewriter) Evaluate(op *ir.Op, constants []ir.Attr) []Folded {
	f := &Folding{rw: rw, Constants: constants}
	if f.find(op) == nil || f.change != nil {
		return nil
	}
	return f.results
}

// CreateOrFold makes an op, folds it at once as part of the open step, and returns what stands for its results.
func (rw *Rewriter) CreateOrFold(s *ir.State) []*ir.Value {
	op := rw.Create(s)
	f := rw.newFolding(op)
	if f.find(op) == nil || !f.materializable(op).OK() {
		return op.Results()
	}
	f.commit(op, rw.constantBefore)
	if !op.Erased() {
		return op.Results()
	}
	values := make([]*ir.Value, len(f.results))
	for i, folded := range f.results {
		values[i] = folded.Value
	}
	return values
}

// FoldedValue is [Rewriter.Value] through [Rewriter.CreateOrFold].
func (rw *Rewriter) FoldedValue(def *ir.OpDef, t ir.Type, operands []*ir.Value, attrs ...ir.NamedAttr) *ir.Value {
	return rw.CreateOrFold(&ir.State{Def: def, Types: []ir.Type{t}, Operands: operands, Attrs: attrs})[0]
}
