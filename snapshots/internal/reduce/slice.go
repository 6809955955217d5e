package reduce

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/ir"
)

// trySlices tries the suspect op with what feeds it, from ever further back: first with its block made a function,
// then within the ops that hold it, and at last in the whole of its function.
func (r *reducer) trySlices() bool {
	if r.Suspect == nil || r.Suspect.Parent() == nil {
		return false
	}
	position := slices.Index(slices.Collect(r.file.Module.PreOrder()), r.Suspect)
	attempt := func(narrow func(d *draft, suspect *ir.Op)) bool {
		d := r.copy()
		suspect := slices.Collect(d.module.PreOrder())[position]
		top := d.module.Body().Ancestor(suspect)
		narrow(d, suspect)
		d.cutSymbolsBeside(top)
		return r.try(d)
	}
	for _, alone := range []bool{true, false} {
		for depth := 1; depth <= 16; depth *= 2 {
			if attempt(func(d *draft, suspect *ir.Op) { d.slice(suspect, depth, alone) }) {
				return true
			}
		}
	}
	return attempt(func(*draft, *ir.Op) {})
}

// slice cuts all from a function but an op and what feeds it, to some depth.
func (d *draft) slice(op *ir.Op, depth int, alone bool) {
	function := functionAround(op)
	if function == nil {
		return
	}
	if alone && !isTerminator(op) {
		d.isolate(op.Block())
	}
	for op.Parent() != function {
		op = op.Parent()
	}
	kept := map[*ir.Op]bool{op: true}
	for layer := []*ir.Op{op}; len(layer) > 0; depth-- {
		var next []*ir.Op
		for _, source := range sourcesOf(layer) {
			if !kept[source] && source.Parent() == function && (depth > 0 || isLeaf(source)) {
				kept[source] = true
				next = append(next, source)
			}
		}
		layer = next
	}
	for _, other := range slices.Backward(slices.Collect(function.Region(0).PreOrder())) {
		if other.Parent() == function && !kept[other] && !isTerminator(other) {
			d.cut(other)
		}
	}
	for _, argument := range function.Body().Args() {
		d.standIns[argument], d.changed[function] = true, true
	}
}

// sourcesOf returns the ops whose results some ops, or those within them, use.
func sourcesOf(ops []*ir.Op) (sources []*ir.Op) {
	for _, op := range ops {
		for inner := range op.PreOrder() {
			for _, v := range inner.Operands() {
				if v.Op() != nil {
					sources = append(sources, v.Op())
				}
			}
		}
	}
	return sources
}

// cutSymbolsBeside cuts the top-level symbols that one top-level op does not need.
func (d *draft) cutSymbolsBeside(top *ir.Op) {
	unneeded := map[string]*ir.Op{}
	for symbol := range d.module.Body().Ops() {
		if name, ok := inherent(symbol, ir.SymbolNameAttr).(ir.StringAttr); ok && symbol != top {
			unneeded["@"+strings.Trim(ir.Sprint(name), `"`)] = symbol
		}
	}
	for pending := []*ir.Op{top}; len(pending) > 0; pending = pending[1:] {
		for _, name := range symbolsNamedIn(pending[0]) {
			if symbol := unneeded[name]; symbol != nil {
				pending = append(pending, symbol)
				delete(unneeded, name)
			}
		}
	}
	for _, symbol := range unneeded {
		d.cut(symbol)
	}
}

var symbolName = lazy.Regexp(`@[\w$.]+`)

func symbolsNamedIn(op *ir.Op) []string {
	text := ir.Text{Names: printedOnce{}}
	for inner := range op.PreOrder() {
		text.Attr(ir.Dict(inner.Attrs()...))
		if inner.Properties() != nil {
			text.Attr(inner.Properties())
		}
	}
	return symbolName().FindAllString(string(text.Buf), -1)
}

// printedOnce leaves out what has been printed before. Debug information shares its parts, and would grow
// exponentially if each use were spelt out.
type printedOnce map[ir.Printable]bool

func (seen printedOnce) PrintAlias(_ *ir.Text, x ir.Printable) bool {
	again := seen[x]
	seen[x] = true
	return again
}

func (printedOnce) DistinctID(*ir.DistinctAttr) int { return 0 }
