package rewrite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
)

// A PatternSet holds patterns by the op that they start from. It does not change, so runs may share it.
type PatternSet struct {
	byRoot map[*ir.OpDef][]*Pattern
	anyOp  []*Pattern
}

// NewPatternSet orders patterns by falling benefit, and otherwise as given.
func NewPatternSet(patterns ...*Pattern) *PatternSet {
	sorted := slices.Clone(patterns)
	slices.SortStableFunc(sorted, func(a, b *Pattern) int { return cmp.Compare(b.Benefit, a.Benefit) })
	s := &PatternSet{byRoot: map[*ir.OpDef][]*Pattern{}}
	for _, p := range sorted {
		if p.Root != nil {
			s.byRoot[p.Root] = append(s.rootedAt(p.Root), p)
			continue
		}
		s.anyOp = slices.Clip(append(s.anyOp, p))
		for root, list := range s.byRoot {
			s.byRoot[root] = append(list, p)
		}
	}
	return s
}

// rootedAt returns the patterns to offer a kind of op, in order. The set may be nil.
func (s *PatternSet) rootedAt(def *ir.OpDef) []*Pattern {
	if s == nil {
		return nil
	}
	if list, ok := s.byRoot[def]; ok {
		return list
	}
	return s.anyOp
}

// CanonicalPatterns returns the canonicalization patterns of all ops of the dialects.
func CanonicalPatterns(dialects *ir.Registry) []*Pattern {
	var all []*Pattern
	for _, d := range dialects.Dialects() {
		for _, def := range d.Ops() {
			all = append(all, patternsOf(def)...)
		}
	}
	return all
}

// Greedy erases dead ops, folds and applies patterns until nothing changes, in the order that mlir-opt does.
// The zero value has MLIR's defaults.
type Greedy struct {
	Patterns *PatternSet
	// First has the patterns that are tried even before an op is folded.
	First *PatternSet
	// TopDown visits ops first in the order of the text, instead of last first.
	TopDown bool
	Regions Simplification
	// MaxIterations bounds the sweeps over the region: 0 means 10, and a negative number no bound.
	MaxIterations int
	// MaxRewrites, if positive, bounds the patterns applied in one sweep.
	MaxRewrites int
	// MustConverge makes it an error to run out of iterations.
	MustConverge bool
	// NoFolds turns folding off, and KeepConstants the merging and hoisting of constants.
	NoFolds, KeepConstants bool
}

// EraseDead erases an op that nothing needs.
var EraseDead = &Pattern{
	Name: "EraseDeadOp", Kind: KindDead,
	Summary: "Nothing uses the op's results and it has no effect, so it goes.",
	Apply: func(rw *Rewriter, op *ir.Op) Result {
		for i := range op.NumResults() {
			if v := op.Result(i); !v.Unused() {
				return rw.Decline("%v is used by %v", v, v.FirstUse().Owner())
			}
		}
		switch {
		case ir.IsRemovable(op):
			return rw.Erase(op)
		case op.Has(ir.Terminator):
			return rw.Decline("it ends its block")
		case op.Has(ir.Symbol):
			return rw.Decline("it defines a symbol, which only symbol-dce removes")
		}
		return rw.Decline("it may have an effect, such as a write to memory")
	},
}

// Rules returns everything that the driver could do to op, in the order that it tries.
func (g *Greedy) Rules(op *ir.Op) []*Pattern {
	rules := append([]*Pattern{EraseDead}, g.First.rootedAt(op.Def())...)
	switch constant := op.Def().Constant != nil; {
	case constant && !g.KeepConstants:
		rules = append(rules, placeConstant)
	case !constant && !g.NoFolds:
		rules = append(rules, FoldsOf(op.Def())...)
	}
	return append(rules, g.Patterns.rootedAt(op.Def())...)
}

// Run rewrites what op holds, and reports whether anything but the place of constants changed. Rules that undo each
// other stop it with an error that names them; the steps made so far stand.
func (g *Greedy) Run(rw *Rewriter, op *ir.Op) (changed bool, err error) {
	for _, r := range op.Regions() {
		d := &driver{Greedy: g, rw: rw, folder: NewFolder(rw), work: worklist{scope: r}}
		changedRegion, err := d.run()
		changed = changed || changedRegion
		if err != nil {
			return changed, err
		}
	}
	return changed, nil
}

// driver is a run of [Greedy] on one region.
type driver struct {
	*Greedy
	rw     *Rewriter
	folder *Folder
	work   worklist
	// idle counts, for each large op, the visits in a row that did nothing. waiting has those that were put off for
	// that.
	idle    map[*ir.Op]int
	waiting []*ir.Op
	// cycles is set if a graph region may have one. Unreachable blocks are erased before any op is visited.
	cycles *Cycles
	// recent is a ring with the names of the last folds and patterns, of which there have been count.
	recent [64]string
	count  int
	// limit is the count that only a cycle reaches.
	limit int
}

// No set of rules that makes progress needs this many rewrites.
const (
	rewritesPerRun = 1000
	rewritesPerOp  = 200
)

func (d *driver) run() (changed bool, err error) {
	defer d.rw.Listen(&d.work)()
	defer d.work.clear()
	iterations := cmp.Or(d.MaxIterations, 10)
	for i := 0; i != iterations; i++ {
		hasBranches := d.seed()
		if i == 0 {
			d.limit = rewritesPerRun + rewritesPerOp*len(d.work.stack)
		}
		again := hasBranches && d.rw.eraseUnreachable(d.work.scope)
		again = d.drain() || again
		if d.count > d.limit {
			// Code that has become unreachable may use itself, and feed rules for ever.
			if !d.rw.eraseUnreachable(d.work.scope) {
				return true, d.cycleError()
			}
			d.count = 0
		}
		if !d.rw.simplifyRegion(d.work.scope, d.Regions) && !again {
			return changed, nil
		}
		changed = true
	}
	if d.MustConverge {
		return true, d.work.scope.Parent().Errorf("did not converge in %d iterations%s", iterations, d.lastRules())
	}
	return true, nil
}

// seed fills the worklist, and reports whether some region has several blocks.
func (d *driver) seed() (hasBranches bool) {
	d.work.clear()
	d.idle, d.waiting = map[*ir.Op]int{}, nil
	d.folder.Clear()
	d.cycles = nil
	visit := func(op *ir.Op) bool {
		hasBranches = hasBranches || !op.Block().IsEntry()
		if d.cycles == nil && op.NumOperands() > 0 && op.ParentRegion().IsGraph() {
			d.cycles = &Cycles{}
		}
		if op.Def().Constant == nil || d.KeepConstants || d.folder.InsertKnownConstant(op, nil) != Replaced {
			d.work.push(op)
		}
		return true
	}
	if d.TopDown {
		d.work.scope.PreOrder()(visit)
		d.work.reverse()
	} else {
		d.work.scope.PostOrder()(visit)
	}
	return hasBranches
}

func (d *driver) drain() (changed bool) {
	makeConstant := d.rw.constantBefore
	for rewrites := 0; d.count <= d.limit && (d.MaxRewrites <= 0 || rewrites < d.MaxRewrites); {
		op := d.next()
		switch {
		case op == nil:
			return changed
		case ir.IsTriviallyDead(op) && d.rw.Try(EraseDead, op).OK():
		case d.cycles != nil && d.cycles.Behind(op):
			continue
		case d.applyPattern(d.First, op):
			rewrites++
		case !d.NoFolds && op.Def().Constant == nil && d.rw.fold(op, makeConstant):
			d.remember(d.rw.step.Name)
		case d.applyPattern(d.Patterns, op):
			rewrites++
		default:
			if isLarge(op) {
				d.idle[op]++
			}
			continue
		}
		changed = true
		if isLarge(op) {
			delete(d.idle, op)
		}
	}
	return changed
}

// Each change within an op, or to one of its operands, brings the driver back to it, and a visit may take as long as
// the op is large. So after this many visits that did nothing, it waits until the worklist is empty.
const mostIdleVisits = 100

func isLarge(op *ir.Op) bool { return len(op.Regions()) > 0 || op.NumOperands() > mostIdleVisits }

// next returns the op to visit, or nil.
func (d *driver) next() *ir.Op {
	for op := d.work.pop(); op != nil; op = d.work.pop() {
		if !isLarge(op) || d.idle[op] < mostIdleVisits {
			return op
		}
		if d.idle[op] == mostIdleVisits {
			d.waiting = append(d.waiting, op)
			d.idle[op]++
		}
	}
	for len(d.waiting) > 0 {
		op := d.waiting[0]
		d.waiting = d.waiting[1:]
		if !op.Erased() {
			d.idle[op] = mostIdleVisits - 1
			return op
		}
	}
	return nil
}

func (d *driver) applyPattern(set *PatternSet, op *ir.Op) bool {
	for _, p := range set.rootedAt(op.Def()) {
		if p.Algebra != nil && !d.rw.Explains() && !p.Algebra.MayMatch(op) {
			continue
		}
		if d.rw.Try(p, op).OK() {
			d.remember(p.Name)
			return true
		}
	}
	return false
}

func (d *driver) remember(name string) {
	d.recent[d.count%len(d.recent)] = name
	d.count++
}

// history returns the last rules applied, oldest first.
func (d *driver) history() []string {
	var names []string
	for i := max(d.count-len(d.recent), 0); i < d.count; i++ {
		names = append(names, d.recent[i%len(d.recent)])
	}
	return names
}

func (d *driver) lastRules() string {
	names := d.history()
	if len(names) == 0 {
		return ""
	}
	return "; the last rules were " + strings.Join(names[max(len(names)-4, 0):], ", ")
}

func (d *driver) cycleError() error {
	owner, names := d.work.scope.Parent(), d.history()
	for period := 1; period <= len(names)/2; period++ {
		if slices.Equal(names[period:], names[:len(names)-period]) {
			start := slices.Index(names, slices.Min(names))
			cycle := strings.Join(names[start:start+period+1], " -> ")
			return owner.Errorf("did not converge after %d rewrites: these rules go round in a cycle: %s", d.count,
				cycle)
		}
	}
	return owner.Errorf("did not converge after %d rewrites%s", d.count, d.lastRules())
}
