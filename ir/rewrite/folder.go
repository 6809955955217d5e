package rewrite

import "github.com/irexplorer/irexplorer/ir"

// A Folder folds ops, and keeps one copy of each constant at the start of its home: the entry block of the nearest
// region that is isolated from above, belongs to an unregistered op, or is picked by its dialect's [FoldInterface].
//
// A constant that is merged or leaves its block gives up its location, since it no longer stands for one place in
// the source. The listeners of the Folder's [Rewriter] hear of every change.
type Folder struct {
	rw        *Rewriter
	constants map[constantKey]*ir.Op
	held      map[*ir.Op]constantKey
}

type constantKey struct {
	home    *ir.Block
	dialect *ir.Dialect
	number  int64 // stands for value if that is a small integer, since it is much cheaper to hash
	value   ir.Attr
	t       ir.Type
}

func keyOf(home *ir.Block, dialect *ir.Dialect, value ir.Attr, t ir.Type) constantKey {
	if n, ok := value.(ir.IntAttr); ok && n.Type == t && n.Value.FitsInt64() {
		return constantKey{home: home, dialect: dialect, number: n.Value.Int64(), t: t}
	}
	return constantKey{home: home, dialect: dialect, value: value, t: t}
}

// NewFolder returns a Folder that holds no constant.
func NewFolder(rw *Rewriter) *Folder {
	return &Folder{rw: rw, constants: map[constantKey]*ir.Op{}, held: map[*ir.Op]constantKey{}}
}

// An Outcome is what a [Folder] did to an op.
type Outcome uint8

// The outcomes.
const (
	Unchanged Outcome = iota
	// Updated ops were folded in place.
	Updated
	// Hoisted constants moved to the start of their home.
	Hoisted
	// Replaced ops are erased.
	Replaced
)

var (
	hoistConstant = Step{
		Kind: KindConstantHoist, Name: "HoistConstant",
		Summary: "Constants gather at the start of the function, where every op can share them.",
	}
	mergeConstant = Step{
		Kind: KindConstantMerge, Name: "MergeConstant",
		Summary: "An equal constant exists already, and takes over this one's uses.",
	}
)

func (s Step) about(op *ir.Op) Step {
	s.Op = op
	return s
}

// TryToFold folds op until it is replaced or no fold applies, at most maxIterations times. Each fold is a step.
// A constant folds to the Folder's own copy of it.
func (f *Folder) TryToFold(op *ir.Op, maxIterations int) Outcome {
	if _, held := f.held[op]; held {
		return f.hoist(op, op.Block())
	}
	if op.Def().Constant != nil {
		return f.remake(op)
	}
	outcome := Unchanged
	for i := 0; i < maxIterations && f.rw.fold(op, f.constantFor); i++ {
		if op.Erased() {
			return Replaced
		}
		outcome = Updated
	}
	return outcome
}

func (f *Folder) remake(constant *ir.Op) Outcome {
	value := constant.Def().Constant(constant)
	state := describeConstant(constant.Def().Dialect(), value, constant.Type())
	if state == nil {
		return Unchanged
	}
	step := hoistConstant
	if f.lookup(keyOf(homeOf(constant.Block()), state.Def.Dialect(), value, constant.Type())) != nil {
		step = mergeConstant
	}
	if !f.rw.Do(step.about(constant), func() { f.rw.Replace(constant, f.constantFor(constant, value, state)) }) {
		return Unchanged
	}
	return Replaced
}

// constantFor returns the Folder's constant, which it moves to the front if user might come before it.
func (f *Folder) constantFor(user *ir.Op, value ir.Attr, state *ir.State) *ir.Value {
	constant := f.getOrCreate(user.Block(), value, state)
	if b := constant.Block(); b.First() != constant && (b == user.Block() ||
		b.Ancestor(user) != nil && !constant.IsBefore(b.Ancestor(user))) {
		f.rw.Move(constant, b, b.First())
	}
	return constant.Result(0)
}

// InsertKnownConstant hands the Folder a constant op that exists. Its value may be nil, to be looked up. If the
// Folder holds an equal one, op is [Replaced] by that; otherwise it is kept, and [Hoisted] unless it is in place.
func (f *Folder) InsertKnownConstant(op *ir.Op, value ir.Attr) Outcome {
	if _, held := f.held[op]; held {
		return f.hoist(op, op.Block())
	}
	if value == nil {
		value = op.Def().Constant(op)
	}
	key := keyOf(homeOf(op.Block()), op.Def().Dialect(), value, op.Type())
	existing := f.lookup(key)
	if existing == nil {
		outcome := f.hoist(op, key.home)
		if op.Block() == key.home {
			f.constants[key], f.held[op] = op, key
		}
		return outcome
	}
	merged := f.rw.Do(mergeConstant.about(op), func() {
		f.rw.Replace(op, existing.Result(0))
		f.dropLocation(existing)
	})
	if !merged {
		return Unchanged
	}
	return Replaced
}

// hoist moves a constant to the front of home, unless it is there or follows another that the Folder holds.
func (f *Folder) hoist(op *ir.Op, home *ir.Block) Outcome {
	if _, followsHeld := f.held[op.Prev()]; op.Block() == home && (op.Prev() == nil || followsHeld) {
		return Unchanged
	}
	moved := f.rw.Do(hoistConstant.about(op), func() {
		if op.Block() != home {
			f.dropLocation(op)
		}
		f.rw.Move(op, home, home.First())
	})
	if !moved {
		return Unchanged
	}
	return Hoisted
}

func (f *Folder) dropLocation(op *ir.Op) {
	if op.Loc() != ir.Unknown {
		f.rw.Modify(op, func() { op.SetLoc(ir.Unknown) })
	}
}

// GetOrCreateConstant returns a constant for use in b, which may lie in a block around b, or nil if the dialect has
// none of that value and type. A new one is part of the open step.
func (f *Folder) GetOrCreateConstant(b *ir.Block, d *ir.Dialect, value ir.Attr, t ir.Type) *ir.Value {
	state := describeConstant(d, value, t)
	if state == nil {
		return nil
	}
	return f.getOrCreate(b, value, state).Result(0)
}

func (f *Folder) getOrCreate(b *ir.Block, value ir.Attr, state *ir.State) *ir.Op {
	key := keyOf(homeOf(b), state.Def.Dialect(), value, state.Types[0])
	if existing := f.lookup(key); existing != nil {
		f.dropLocation(existing)
		return existing
	}
	defer f.rw.SetPoint(f.rw.Point())
	f.rw.AtStart(key.home)
	state.Loc = ir.Unknown
	op := f.rw.Create(state)
	f.constants[key], f.held[op] = op, key
	return op
}

func (f *Folder) lookup(key constantKey) *ir.Op {
	op := f.constants[key]
	if op != nil && op.Erased() {
		f.NotifyRemoval(op)
		return nil
	}
	return op
}

// NotifyRemoval makes the Folder forget a constant that is to be erased or moved away.
func (f *Folder) NotifyRemoval(op *ir.Op) {
	if key, held := f.held[op]; held {
		delete(f.constants, key)
		delete(f.held, op)
	}
}

// Clear makes the Folder forget all constants.
func (f *Folder) Clear() {
	clear(f.constants)
	clear(f.held)
}

// homeOf returns the block where constants for use in b belong.
func homeOf(b *ir.Block) *ir.Block {
	for {
		owner := b.Parent()
		if owner.Def().Traits&(ir.IsolatedFromAbove|ir.Unregistered) != 0 || owner.Block() == nil {
			return b.Region().Entry()
		}
		dialect := DialectFolding.OfDialect(owner.Def().Dialect())
		if dialect != nil && dialect.ShouldMaterializeInto != nil && dialect.ShouldMaterializeInto(b.Region()) {
			return b.Region().Entry()
		}
		b = owner.Block()
	}
}

// placeConstant is what a fresh [Folder] that has seen the constants before op does to it, as a pattern.
var placeConstant = &Pattern{
	Name: hoistConstant.Name, Summary: hoistConstant.Summary, Kind: KindConstantHoist,
	Apply: func(rw *Rewriter, op *ir.Op) Result {
		if op.Def().Constant == nil {
			return rw.Decline("it is not a constant")
		}
		f, home := NewFolder(rw), homeOf(op.Block())
		for c := home.First(); c != op && c.Def().Constant != nil; c = c.Next() {
			key := keyOf(home, c.Def().Dialect(), c.Def().Constant(c), c.Type())
			f.constants[key], f.held[c] = c, key
		}
		if f.InsertKnownConstant(op, nil) == Unchanged {
			return rw.Decline("it is among the constants at the start already, and none before it is equal")
		}
		return Applied
	},
}
