package check

import (
	"context"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/snapshots"
)

// A step is a change to judge.
type step struct {
	before, after snapshot
	// parts are those that have changed, and users returns those that refer directly to one.
	parts []string
	users func(part string) []string
	// narrowIndices is set if the pass is told to assume that indices fit in 32 bits.
	narrowIndices bool
}

// assumesNarrowIndices reports whether a pass, written with its options, may assume that indices fit in 32 bits.
func assumesNarrowIndices(pass snapshots.Pass) bool {
	return pass.Name == "convert-vector-to-llvm" && !strings.Contains(pass.Text, "force-32bit-vector-indices=false") &&
		!strings.Contains(pass.Text, "force-32bit-vector-indices=0")
}

// A judgement is the making of the verdict on a step: which functions to compare, and what follows from theirs.
type judgement struct {
	*bench
	step
	ctx      context.Context
	compared map[string]result // by path
}

// A result is the verdict on one function, and the functions that ran on the inputs which were compared.
type result struct {
	Verdict
	called map[string]bool
}

// judge checks what a change did to some parts of a module.
func (b *bench) judge(ctx context.Context, s step) (v Verdict) {
	defer func() {
		// A snapshot is not verified, and IR that breaks its ops' rules must not end a server.
		if cause := recover(); cause != nil {
			v = notChecked("the IR is not valid: %v", cause)
		}
	}()
	j := judgement{b, s, ctx, map[string]result{}}
	v = Verdict{Kind: Same}
	for _, part := range s.parts {
		if v = v.and(j.part(part)); v.Kind == Differs {
			return v
		}
	}
	if v.Kind == Same {
		v.Inputs = 0
		for _, r := range j.compared {
			v.Inputs += r.Inputs
		}
	}
	return v
}

func (j *judgement) part(part string) Verdict {
	old, err := j.before.module(part)
	if err != nil {
		return notChecked("%v", err)
	}
	changed, err := j.after.module(part)
	switch {
	case err != nil:
		return notChecked("%v", err)
	case old == nil && part != looseOps:
		return Verdict{Kind: Same} // It matters only to those that use it, which have changed too.
	case old == nil && changed != nil && changed.entry(looseOps, looseOps).Op != nil:
		return notChecked("the module had no ops of its own to run, and now has")
	case old == nil:
		return Verdict{Kind: Same}
	}
	verdict := Verdict{Kind: Same}
	for _, e := range edited(old, changed, part) {
		switch {
		case changed.entry(part, e.path).Op != nil && isFunction(e):
			verdict = verdict.and(j.function(e))
		case changed == nil && e.IsPublic() || changed != nil && e.IsPublic() && isFunction(e):
			verdict = verdict.and(notChecked("%s is gone", e.path))
		}
	}
	if changed != nil && !slices.ContainsFunc(old.entries[part], isFunction) {
		// It is data or a declaration, which shows in what uses it.
		for _, user := range j.callers(part, false) {
			verdict = verdict.and(j.function(user))
		}
	}
	return verdict
}

// isFunction reports whether an entry is code, and not what gives a global or an alias its value.
func isFunction(e entry) bool {
	return e.Has(ir.FunctionLike) || e.Has(ir.SymbolTable) || e.Has(ir.Unregistered)
}

// edited returns the entries of a part that have changed. In a nested module where none has, data has, so it is all.
func edited(old, changed *module, part string) []entry {
	entries := slices.DeleteFunc(slices.Clone(old.entries[part]), func(e entry) bool {
		return len(old.entries[part]) > 1 && sameCode(e, changed.entry(part, e.path))
	})
	if len(entries) == 0 {
		return old.entries[part]
	}
	return entries
}

// maxCallers is how many of a function's callers are run for it, besides whole programs.
const maxCallers = 4

// callers returns the entries that may reach a part: all that are whole programs and, unless only those are wanted, the
// nearest that are public.
func (j *judgement) callers(part string, onlyPrograms bool) (callers []entry) {
	others, queue, seen := 0, []string{part}, map[string]bool{part: true}
	for i := 0; i < len(queue); i++ {
		users := j.users(queue[i])
		for _, user := range users {
			if !seen[user] {
				seen[user], queue = true, append(queue, user)
			}
		}
		// Whether it is a program is asked of the input, which is parsed already.
		original, _ := j.original.module(queue[i])
		hasProgram := len(users) == 0 && original != nil &&
			slices.ContainsFunc(original.entries[queue[i]], takesNothing)
		if !hasProgram && (onlyPrograms || others >= maxCallers) {
			continue
		}
		for _, e := range j.entriesOnBothSides(queue[i]) {
			if hasProgram && takesNothing(e) {
				callers = append(callers, e)
			} else if !onlyPrograms && e.IsPublic() && (i > 0 || e.path != part) {
				callers = append(callers, e)
				others++
			}
		}
	}
	return callers
}

func takesNothing(e entry) bool {
	return e.Has(ir.FunctionLike) && len(interp.SignatureOf(e.Op).Inputs) == 0
}

func (j *judgement) entriesOnBothSides(part string) []entry {
	old, _ := j.before.module(part)
	changed, _ := j.after.module(part)
	if old == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(old.entries[part]), func(e entry) bool {
		return !isFunction(e) || changed.entry(part, e.path).Op == nil
	})
}

// function judges a function by itself and through its callers. A whole program that calls it is always run, for its
// data may show what made-up inputs do not. Others are run if the function cannot be judged alone, or if it is private,
// so that a pass may rely on what they pass.
func (j *judgement) function(e entry) Verdict {
	own := j.compare(e).Verdict
	if own.Kind == Differs && e.IsPublic() {
		return own
	}
	var called, covered, coveredWholly bool
	for _, caller := range j.callers(e.part, own.Kind == Same || own.Kind == NotChecked && j.thrifty) {
		if caller.path == e.path {
			continue
		}
		through := j.compare(caller)
		if through.Kind == Differs {
			return through.Verdict
		}
		reached := through.Kind == Same && through.called[e.SymbolName()]
		called, covered, coveredWholly = true, covered || reached, coveredWholly || reached && takesNothing(caller)
	}
	switch {
	case own.Kind == NotChecked && covered, own.Kind == Differs && coveredWholly:
		return Verdict{Kind: Same}
	case own.Kind == Differs && (called || len(j.users(e.part)) > 0):
		return notChecked("%s is private, and differs only on arguments that no caller was seen to pass", e.path)
	}
	return own
}

func (j *judgement) compare(e entry) result {
	r, known := j.compared[e.path]
	if !known {
		r = j.bench.compare(j.ctx, j.step, e)
		j.compared[e.path] = r
	}
	return r
}

// Compare judges a change from one module to another as if it were a step. It takes the modules over.
func Compare(ctx context.Context, before, after *ir.Op, options Options) (Verdict, error) {
	old, changed := newModule(before), newModule(after)
	var parts []string
	users := map[string][]string{}
	for _, part := range old.names {
		if !slices.EqualFunc(old.parts[part], changed.parts[part], sameIR) {
			parts = append(parts, part)
		}
		for _, used := range old.uses(part) {
			users[used] = append(users[used], part)
		}
	}
	s := step{before: whole{old, 0}, after: whole{changed, 1}, parts: parts}
	s.users = func(part string) []string { return users[part] }
	return newBench(options, s.before, "").judge(ctx, s), ctx.Err()
}

// CompareFunctions tells whether one function refines another of the same type. Both are in one module, which it takes
// over. If their arguments have at most 16 bits in all, it tries every value. Only the arguments that admit accepts
// count, unless that is nil.
func CompareFunctions(
	ctx context.Context, before, after *ir.Op, admit func([]interp.Value) bool, options Options,
) (Verdict, error) {
	m := whole{all: newModule(before.Root())}
	b := newBench(options, m, "")
	p := b.newPlan(entry{Op: before}, thoroughBits)
	p.admit = admit
	c := comparison{bench: b, plan: p}
	for i, function := range [...]*ir.Op{before, after} {
		c.sides[i] = &side{snapshot: m, module: m.all, entry: entry{Op: function}}
	}
	verdict := c.verdict(ctx).Verdict
	verdict.Function = partNamed(before.SymbolName())
	return verdict, ctx.Err()
}
