package mem2reg

import (
	"cmp"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/slot"
)

// The stages of a promotion, in order.
var (
	placeArguments = stage("PlaceBlockArguments",
		"Where paths with different stores meet and the slot is still read, the block gets an argument, and each "+
			"branch passes what the slot holds.")
	computeStored = stage("ComputeStoredValues",
		"A store of another type, or of bytes, is worked out as a value of the slot's own type.")
	forwardLoad = stage("ForwardLoad", "A load gives the value of the one definition that reaches it.")
	amend       = stage("AddDebugValues",
		"The variable will have no address, so a debugger is told each value that it takes.")
	eraseStore = stage("EraseStore", "Nothing reads the slot any more, so a store to it does nothing.")
	removeUse  = stage("RemoveSlotUse", "An op that only mentions the slot's address lets go of it.")
	eraseSlot  = stage("EraseSlot", "The slot has no use left.")
)

func stage(name, summary string) *rewrite.Pattern {
	return &rewrite.Pattern{Name: name, Summary: summary, Kind: rewrite.KindPromote}
}

// step makes a change one step of the slot's group. The first step that is sure to be kept carries the note.
func (p *promotion) step(stage *rewrite.Pattern, op *ir.Op, change func()) {
	p.rw.Begin(rewrite.Step{Kind: stage.Kind, Name: stage.Name, Summary: stage.Summary, Op: op, Group: p.group})
	if !p.noted && !p.asOneStep && stage != computeStored && len(p.graph.blocks) <= mostNotedBlocks {
		p.noted = true
		p.rw.Note("slot", p.note)
	}
	change()
	p.rw.End()
}

// promote carries out what analyze prepared.
func (p *promotion) promote() error {
	p.group, p.noted, p.initial = p.others.Name(p.slot), false, nil
	p.forwarded = map[*ir.Value]*ir.Value{}
	first := computeStored
	if slices.ContainsFunc(p.sites, func(s site) bool { return s.merges }) {
		first = placeArguments
	}
	p.step(first, p.allocation, func() {
		p.findDefinitions()
		p.passDefinitions()
	})
	for i := range p.accesses {
		if a := &p.accesses[i]; a.kind == slot.Load {
			p.step(forwardLoad, a.op, func() { p.forward(a) })
		}
	}
	if err := p.amendDefinitions(); err != nil {
		return err
	}
	for _, a := range p.accesses {
		if a.kind != slot.Load {
			p.step(eraseStore, a.op, func() { p.rw.Erase(a.op) })
		}
	}
	for _, op := range p.others.Ops {
		p.step(removeUse, op, func() { slot.Remove(p.rw, op) })
	}
	p.step(eraseSlot, p.allocation, func() {
		p.rw.Erase(p.allocation)
		if p.initial != nil && p.initial.Unused() {
			p.rw.Erase(p.initial.Op())
		}
	})
	return nil
}

// current returns the value that stands for a definition now. A load of the slot that was stored back may be gone.
func (p *promotion) current(definition *ir.Value) *ir.Value {
	if definition == nil {
		if p.initial == nil {
			p.rw.AtStart(p.allocation.Block())
			p.rw.Loc = p.allocation.Loc()
			p.initial = slot.Allocators.Of(p.allocation.Def()).Default(p.rw, p.slot)
		}
		return p.initial
	}
	return cmp.Or(p.forwarded[definition], definition)
}

// findDefinitions adds the block arguments, and carries definitions down the dominator tree.
func (p *promotion) findDefinitions() {
	for i := range p.sites {
		s := &p.sites[i]
		definition := p.sites[s.above].leaving
		if s.merges {
			s.arg = p.rw.AddArg(p.graph.blocks[s.node], p.slot.Type, p.allocation.Loc())
			definition = s.arg
		}
		for j := range s.accesses {
			if a := &s.accesses[j]; a.kind != slot.Load {
				definition = p.stored(a, definition)
			}
			s.accesses[j].value = definition
		}
		s.leaving = definition
	}
}

func (p *promotion) stored(a *access, definition *ir.Value) *ir.Value {
	var before *ir.Value
	if a.kind == slot.Update {
		before = p.current(definition)
	}
	p.rw.Before(a.op)
	p.rw.Loc = a.op.Loc()
	return slot.Accessors.Of(a.op.Def()).Stored(p.rw, a.op, p.slot, before)
}

// passDefinitions gives each branch to a merge point the definition at the end of its block.
func (p *promotion) passDefinitions() {
	var switches []*ir.Op
	listed := map[*ir.Op]bool{}
	for _, s := range p.sites {
		if !s.merges {
			continue
		}
		for edge := range s.arg.Block().Edges() {
			if branch := edge.From(); branch.NumSuccessors() <= mostSplicedSuccessors {
				passed := []*ir.Value{p.leavingBy(branch)}
				p.rw.Modify(branch, func() { branch.SpliceSuccessorOperands(edge.Index(), s.arg.Index(), 0, passed) })
			} else if !listed[branch] {
				switches, listed[branch] = append(switches, branch), true
			}
		}
	}
	for _, branch := range switches {
		p.passToAll(branch, p.leavingBy(branch))
	}
}

// Adding operands edge by edge keeps mlir-opt's order of uses, but takes quadratic time on a large switch.
const mostSplicedSuccessors = 16

func (p *promotion) leavingBy(branch *ir.Op) *ir.Value {
	return p.current(p.sites[p.siteOver(branch.Block())].leaving)
}

// passToAll passes a value along each of a branch's edges whose block has gained an argument.
func (p *promotion) passToAll(branch *ir.Op, value *ir.Value) {
	p.rw.Modify(branch, func() {
		branch.EditSuccessorOperands(func(i int, passed []*ir.Value) []*ir.Value {
			if len(passed) < branch.Successor(i).NumArgs() {
				return append(passed, value)
			}
			return passed
		})
	})
}

func (p *promotion) forward(load *access) {
	value := p.current(load.value)
	p.rw.Before(load.op)
	p.rw.Loc = load.op.Loc()
	load.value = slot.Accessors.Of(load.op.Def()).Forward(p.rw, load.op, p.slot, value)
	if load.op.NumResults() > 0 && isStoredBack(load.op.Result(0)) {
		p.forwarded[load.op.Result(0)] = load.value
	}
	p.rw.Replace(load.op, load.value)
}

func isStoredBack(loaded *ir.Value) bool {
	for use := range loaded.Uses() {
		if slot.Accessors.Of(use.Owner().Def()) != nil {
			return true
		}
	}
	return false
}

// amendDefinitions shows the slot's definitions to the users that require them.
func (p *promotion) amendDefinitions() (err error) {
	users := lists.Filter(p.others.Ops, func(op *ir.Op) bool {
		requires := slot.Users.Of(op.Def()).RequiresDefinitions
		return requires != nil && requires(op)
	})
	if len(users) == 0 {
		return nil
	}
	var stores []slot.Definition
	for _, a := range p.reachable() {
		if a.kind != slot.Load {
			stores = append(stores, slot.Definition{Store: a.op, Value: p.current(a.value)})
		}
	}
	if len(stores) == 0 {
		return nil
	}
	p.step(amend, users[0], func() {
		// Each user inserts in front of what the one before inserted. These two orders give mlir-opt's.
		for i, op := range users {
			err = cmp.Or(err, p.amendStores(op, stores), p.amendMerges(users[len(users)-1-i]))
		}
	})
	return err
}

func (p *promotion) amendStores(op *ir.Op, stores []slot.Definition) error {
	hook := slot.Users.Of(op.Def()).AmendStores
	if hook == nil {
		return nil
	}
	return p.withoutErasing(op, func() {
		p.rw.After(op)
		hook(p.rw, op, p.slot, stores)
	})
}

func (p *promotion) amendMerges(op *ir.Op) error {
	hook := slot.Users.Of(op.Def()).AmendMerge
	return p.withoutErasing(op, func() {
		for i := range p.sites {
			if arg := p.sites[i].arg; arg != nil && hook != nil {
				p.rw.AtStart(arg.Block())
				hook(p.rw, op, p.slot, arg)
			}
		}
	})
}

// withoutErasing runs one of op's hooks, and fails if it erased something that the promotion may still refer to.
func (p *promotion) withoutErasing(op *ir.Op, hook func()) error {
	var watch erasureWatch
	defer p.rw.Listen(&watch)()
	p.rw.Loc = op.Loc()
	hook()
	bypassed := op.Erased() || slices.ContainsFunc(p.accesses, func(a access) bool {
		return a.kind != slot.Load && a.op.Erased()
	})
	if watch.erased || bypassed {
		return p.allocation.Errorf("cannot be promoted: '%s' erased IR while it amended the slot's definitions",
			op.Name())
	}
	return nil
}

type erasureWatch struct {
	rewrite.Deaf
	erased bool
}

func (w *erasureWatch) OpErasing(*ir.Op)       { w.erased = true }
func (w *erasureWatch) BlockErasing(*ir.Block) { w.erased = true }
