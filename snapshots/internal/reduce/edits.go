package reduce

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// An edit lists the sites of a draft at which it can be made, each as the function that makes it.
type edit func(d *draft) []func()

// edits has those that remove most first.
var edits = []edit{
	eachOp(cutSymbol),
	eachOp(isolateBlocks),
	eachOp(cutOp),
	eachOp(bypassOp),
	eachOp(takeOneBranch),
	eachOp(mergeWithSuccessor),
	eachOp(dropResults),
	eachOp(dropArguments),
	eachOp(dropBody),
	eachOp(dropAttributes),
}

// eachOp makes an edit of a function that lists the sites at one op.
func eachOp(sitesAt func(d *draft, op *ir.Op) []func()) edit {
	return func(d *draft) (sites []func()) {
		for op := range d.module.PreOrder() {
			for _, apply := range sitesAt(d, op) {
				sites = append(sites, func() {
					if !op.Erased() {
						apply()
					}
				})
			}
		}
		return sites
	}
}

func onlyIf(possible bool, apply func()) []func() {
	if !possible {
		return nil
	}
	return []func(){apply}
}

func cutSymbol(d *draft, op *ir.Op) []func() {
	return onlyIf(op != d.module && inherent(op, ir.SymbolNameAttr) != nil, func() { d.cut(op) })
}

func cutOp(d *draft, op *ir.Op) []func() {
	return onlyIf(op != d.module && !isTerminator(op) && !isFunction(op), func() { d.cut(op) })
}

// bypassOp gives the uses of an op's results to its operands, which keeps a chain together where cutting would not.
func bypassOp(d *draft, op *ir.Op) (sites []func()) {
	for i := range op.NumOperands() {
		fits := op.NumResults() > 0 && op.Result(0).Type() == op.Operand(i).Type()
		sites = append(sites, onlyIf(fits, func() {
			if op.Operand(i).Op() != op {
				op.Result(0).ReplaceAllUses(op.Operand(i))
				d.cut(op)
			}
		})...)
	}
	return sites
}

// isolateBlocks has a site for each of an op's blocks that is not already all of its function.
func isolateBlocks(d *draft, op *ir.Op) (sites []func()) {
	for _, region := range op.Regions() {
		for block := range region.Blocks() {
			isPart := functionAround(op) != nil || isFunction(op) && !region.HasOneBlock()
			sites = append(sites, onlyIf(isPart, func() { d.isolate(block) })...)
		}
	}
	return sites
}

// isolate makes a block the whole body of its function. What it uses from outside becomes an argument, but for
// constants, and what it passed on is returned.
func (d *draft) isolate(block *ir.Block) {
	if block.Erased() || block.Last() == nil {
		return
	}
	last := block.Last()
	function := functionAround(last)
	if function == nil || len(exits(function)) == 0 {
		return
	}
	body := function.Region(0)
	if block.Region() == body && body.HasOneBlock() {
		return
	}
	exit := exits(function)[0].Def()
	block.Remove()
	others := slices.Collect(body.Blocks())
	body.InsertBefore(body.Entry(), block)
	for _, op := range slices.Collect(block.Ops()) {
		d.detach(op, function)
		d.released = append(d.released, op.Results()...)
	}
	if isTerminator(last) {
		last.Erase()
	}
	block.Append(ir.NewOp(&ir.State{Def: exit}))
	for _, other := range others {
		other.Erase()
	}
	d.changed[function] = true
}

// detach replaces what an op of a function's first block uses from beyond that block.
func (d *draft) detach(op, function *ir.Op) {
	block := function.Body()
	for inner := range op.PreOrder() {
		for _, v := range inner.Operands() {
			home := v.Block()
			if home == block || home.Parent() != nil && block.Ancestor(home.Parent()) != nil {
				continue
			}
			if v.Op() != nil && isLeaf(v.Op()) {
				v.Op().Remove()
				block.InsertBefore(block.First(), v.Op())
			} else {
				v.ReplaceAllUses(d.addArgument(function, v.Type()))
			}
		}
	}
}

func takeOneBranch(d *draft, op *ir.Op) (sites []func()) {
	jump := d.dialects.Op(op.DialectName() + ".br")
	for i := range op.NumSuccessors() {
		sites = append(sites, onlyIf(jump != nil && op.NumSuccessors() > 1 && op.IsBranch(), func() {
			state := &ir.State{Def: jump, Operands: op.SuccessorOperands(i), Successors: []*ir.Block{op.Successor(i)}}
			block := op.Block()
			block.Append(ir.NewOp(state))
			d.cut(op)
			eraseUnreachable(block.Region())
		})...)
	}
	return sites
}

func eraseUnreachable(region *ir.Region) {
	reached := map[*ir.Block]bool{}
	for pending := []*ir.Block{region.Entry()}; len(pending) > 0; pending = pending[1:] {
		if block := pending[0]; !reached[block] {
			reached[block] = true
			pending = append(pending, block.Successors()...)
		}
	}
	for _, block := range slices.Collect(region.Blocks()) {
		if !reached[block] {
			block.Erase()
		}
	}
}

func mergeWithSuccessor(_ *draft, op *ir.Op) []func() {
	isOnlyWayIn := op.NumSuccessors() == 1 && op.IsBranch() && op.Successor(0).SinglePredecessor() != nil
	return onlyIf(isOnlyWayIn, func() {
		block, next, passed := op.Block(), op.Successor(0), op.SuccessorOperands(0)
		if block == next || len(passed) != next.NumArgs() {
			return
		}
		for i, v := range passed {
			next.Arg(i).ReplaceAllUses(v)
		}
		op.Erase()
		for _, moved := range slices.Collect(next.Ops()) {
			moved.Remove()
			block.Append(moved)
		}
		next.Erase()
	})
}

func dropResults(d *draft, op *ir.Op) (sites []func()) {
	if !isFunction(op) || len(exits(op)) == 0 {
		return nil
	}
	for i := range exits(op)[0].NumOperands() {
		sites = append(sites, func() {
			for _, exit := range exits(op) {
				if i < exit.NumOperands() {
					exit.SetOperands(slices.Delete(exit.Operands(), i, i+1))
				}
			}
			d.changed[op] = true
		})
	}
	return sites
}

func dropArguments(d *draft, op *ir.Op) (sites []func()) {
	if !isFunction(op) {
		return nil
	}
	for _, argument := range op.Body().Args() {
		sites = append(sites, onlyIf(argument.Unused(), func() { d.standIns[argument], d.changed[op] = true, true })...)
	}
	return sites
}

// dropBody makes a function that must stay for its callers a declaration.
func dropBody(_ *draft, op *ir.Op) []func() {
	return onlyIf(isFunction(op), func() {
		if hasBuiltinType(op) {
			setInherent(op, ir.VisibilityAttr, ir.String("private"))
		}
		for _, block := range slices.Collect(op.Region(0).Blocks()) {
			block.Erase()
		}
	})
}

func dropAttributes(_ *draft, op *ir.Op) (sites []func()) {
	for _, attr := range op.DiscardableAttrs() {
		sites = append(sites, func() { op.SetAttr(attr.Name, nil) })
	}
	return sites
}
