package check

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// A variation changes an input in a way that callers may, and that numbers alone never show.
type variation func(in *input)

// variations returns recipes with memory that overlaps, a global as an argument, and poison. The kinds take turns.
func (p *plan) variations(e entry, original snapshot) (recipes []recipe) {
	kinds := [...][]variation{p.overlaps(), p.globals(e, original), p.poisons(e)}
	styles := [...]interp.Style{interp.Small, interp.Equal, interp.Zeros, interp.Near, interp.Ones}
	const perKind, tries = 16, 4
	for i := range perKind {
		for _, kind := range kinds {
			if i < tries*len(kind) {
				// Few variations are each tried on several sorts of number, and many on the sort that is most often in
				// bounds.
				round := i / len(kind)
				recipes = append(recipes, recipe{ordinal: 1000 + 5*round + i, style: styles[round],
					vary: kind[i%len(kind)]})
			}
		}
	}
	return recipes
}

// inMemory returns the arguments that point to memory which something else may reach too.
func (p *plan) inMemory() (args []int) {
	for i, t := range p.signature.Inputs {
		_, isPointer := t.(interp.AddressType)
		if (isPointer || ir.Is[*ir.MemRefType](t)) && !slices.Contains(p.unshared, i) {
			args = append(args, i)
		}
	}
	return args
}

// sameSort reports whether two types of memory have the same elements in the same space, or are the same pointer.
func sameSort(a, b ir.Type) bool {
	x, isMemRef := a.(*ir.MemRefType)
	y, alsoMemRef := b.(*ir.MemRefType)
	return a == b || isMemRef && alsoMemRef && x.Elem == y.Elem && x.Space == y.Space
}

func (p *plan) overlaps() (all []variation) {
	const maxArgs = 8
	args := p.inMemory()
	args = args[:min(len(args), maxArgs)]
	for shift := range int64(2) {
		for _, second := range slices.Backward(args) {
			for _, first := range args {
				if first == second || first > second && shift == 0 ||
					!sameSort(p.signature.Inputs[first], p.signature.Inputs[second]) {
					continue
				}
				all = append(all, func(in *input) {
					in.args[first], in.args[second] = interp.Overlapping(in.args[first], in.args[second], shift)
					in.shown[second] = [...]string{"the memory of %s", "the memory of %s, a little further on"}[shift]
					in.shown[second] = fmt.Sprintf(in.shown[second], p.names[first])
				})
			}
		}
	}
	return all
}

func (p *plan) globals(e entry, original snapshot) (all []variation) {
	args := p.inMemory()
	if len(args) == 0 {
		return nil
	}
	for _, global := range globalsNear(e, original) {
		held, isMemRef := global.Attr("type").(ir.TypeAttr)
		for _, arg := range args {
			t := p.signature.Inputs[arg]
			view, takesMemRef := t.(*ir.MemRefType)
			if isMemRef != takesMemRef || isMemRef && !sameSort(t, held.Type) {
				continue
			}
			if isMemRef && ir.CompatibleShapes(t, held.Type) {
				t = ir.MemRef(ir.DimsOf(held.Type).Shape, view.Elem, view.Layout, view.Space)
			}
			all = append(all, func(in *input) {
				sized, _ := in.world.Value(t, p.names[arg], p.fuel)
				in.args[arg] = interp.InGlobal(sized, global.SymbolName())
				in.shown[arg] = partNamed(global.SymbolName())
			})
		}
	}
	return all
}

// globalsNear returns the variables that a function or its nearest callees name.
func globalsNear(e entry, original snapshot) (globals []*ir.Op) {
	const maxSymbols = 16
	queue := []*ir.Op{e.Op}
	for i := 0; i < len(queue) && i < maxSymbols; i++ {
		if interp.Globals.Of(queue[i].Def()) != nil && queue[i].Attr("constant") == nil {
			globals = append(globals, queue[i])
		}
		for _, name := range symbolsIn(queue[i]) {
			symbol := ir.LookupSymbol(queue[i], ir.SymbolRef{Name: name})
			if m, _ := original.module(partNamed(name)); symbol == nil && m != nil {
				symbol = m.root.Symbol(name)
			}
			if symbol != nil && len(queue) < maxSymbols && !slices.Contains(queue, symbol) {
				queue = append(queue, symbol)
			}
		}
	}
	return globals
}

func (p *plan) poisons(e entry) (all []variation) {
	for i, t := range p.signature.Inputs {
		holdsNumbers := ir.IsScalar(ir.ElemOf(t)) && !ir.Is[*ir.MemRefType](t)
		if holdsNumbers && !slices.Contains(p.LaneArgs, i) && !hasAttr(e.Op, i, "llvm.noundef") {
			all = append(all, func(in *input) { in.args[i] = interp.Poisoned(in.args[i]) })
		}
	}
	for op := range e.PreOrder() {
		_, isCall := ir.As[ir.Call](op)
		if (isCall || op.Has(ir.Unregistered)) && op.NumResults() > 0 && len(p.names) > 0 {
			return append(all, func(in *input) { in.world.Poisonous = true })
		}
	}
	return all
}
