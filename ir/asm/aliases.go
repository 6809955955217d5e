package asm

import (
	"cmp"
	"slices"
	"strconv"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
)

// aliasTable is the [ir.Namer] of a module. While it collects, it notes what is printed; once name is called, it
// prints aliases, and may be used from several goroutines.
type aliasTable struct {
	local, named bool
	// paused stops collecting; missed is set if something that may get an alias was printed meanwhile.
	paused, missed bool
	// deferring is set while visiting an op's location, whose alias may follow the module.
	deferring bool
	// A listing table looks into nothing, and only lists the visits that the module's table is to make.
	listing bool
	listed  []aliasVisit
	// hasDistinct is set once a distinct attribute is visited.
	hasDistinct bool

	entries   map[ir.Printable]*aliasEntry
	order     []*aliasEntry // of those that get an alias
	parent    *aliasEntry   // whose parts are being visited
	scratch   ir.Text
	resources []*ir.Resource

	mu       sync.Mutex
	distinct map[*ir.DistinctAttr]int
}

type aliasVisit struct {
	value    ir.Printable
	deferred bool
}

type aliasEntry struct {
	value ir.Printable
	// name is the stem while collecting, and then the whole alias. It is "" for something that only holds others.
	name string
	// depth is 0 if there is no alias in it, and else one more than the deepest of its parts.
	depth    int
	deferred bool
	parts    []*aliasEntry
}

func newAliasTable(local bool) *aliasTable {
	t := &aliasTable{local: local, entries: map[ir.Printable]*aliasEntry{}, distinct: map[*ir.DistinctAttr]int{}}
	t.scratch.Names, t.scratch.ElideAbove = t, new(0) // Elements hold no aliases.
	return t
}

func aliasName(x ir.Printable) string {
	if aliased, ok := x.(ir.Aliased); ok {
		return aliased.AliasName()
	}
	return ""
}

// PrintAlias implements [ir.Namer].
func (t *aliasTable) PrintAlias(w *ir.Text, x ir.Printable) bool {
	switch {
	case t.local:
		return false
	case t.named:
		if len(t.order) == 0 || aliasName(x) == "" {
			return false
		}
		e := t.entries[x]
		if e != nil {
			w.Str(e.name)
		}
		return e != nil
	case t.paused || t.listing:
		if !t.paused {
			t.visit(x, false)
		}
		t.missed = t.missed || aliasName(x) != ""
		return aliasName(x) != ""
	}
	// The text is thrown away if it holds an alias, and a visit's text always is.
	e := t.visit(x, t.deferring)
	return e != nil && (e.depth > 0 || w == &t.scratch)
}

// visit notes x and its parts while collecting.
func (t *aliasTable) visit(x ir.Printable, deferred bool) *aliasEntry {
	if t.local || t.named || isLeaf(x) {
		return nil
	}
	e := t.entries[x]
	if t.listing {
		if e == nil || e.deferred && !deferred {
			t.entries[x], t.listed = &aliasEntry{deferred: deferred}, append(t.listed, aliasVisit{x, deferred})
		}
		t.missed = t.missed || aliasName(x) != ""
		return nil
	}
	if e == nil {
		e = t.add(x, deferred)
	} else if !deferred {
		e.undefer()
	}
	if t.parent != nil && e.depth > 0 {
		t.parent.parts = append(t.parent.parts, e)
		t.parent.depth = max(t.parent.depth, e.depth+1)
	}
	return e
}

// isLeaf picks out common types and attributes that neither get nor hold an alias.
func isLeaf(x ir.Printable) bool {
	switch x := x.(type) {
	case ir.IntAttr, ir.FloatAttr, ir.UnitAttr, ir.EnumAttr, ir.SymbolRef, *ir.DenseArray, *ir.StridedLayout:
		return true
	case ir.StringAttr:
		return x.Type == nil
	case *ir.VectorType:
		return ir.IsScalar(x.Elem)
	case *ir.MemRefType:
		return x.Layout == nil && x.Space == nil && ir.IsScalar(x.Elem)
	case *ir.TensorType:
		return x.Encoding == nil && ir.IsScalar(x.Elem)
	case *ir.DenseElements:
		return isLeaf(x.Type)
	}
	return false
}

func (t *aliasTable) add(x ir.Printable, deferred bool) *aliasEntry {
	e := &aliasEntry{value: x, name: aliasName(x), deferred: deferred}
	if t.entries[x] = e; e.name != "" {
		e.depth, t.order = 1, append(t.order, e)
	}
	if r, ok := x.(ir.ResourceElements); ok && !slices.Contains(t.resources, r.Resource) {
		t.resources = append(t.resources, r.Resource)
	}
	parent, deferring, mark := t.parent, t.deferring, len(t.scratch.Buf)
	t.parent, t.deferring = e, deferred
	x.Print(&t.scratch)
	t.parent, t.deferring, t.scratch.Buf = parent, deferring, t.scratch.Buf[:mark]
	return e
}

func (e *aliasEntry) undefer() {
	if e.deferred {
		e.deferred = false
		for _, part := range e.parts {
			part.undefer()
		}
	}
}

// withoutVisiting prints something whose aliases are met elsewhere, or not at all.
func (t *aliasTable) withoutVisiting(print func()) {
	if t.named {
		print()
		return
	}
	t.paused = true
	print()
	t.paused = false
}

// printUnvisited writes an attribute that gets no aliases of its own. It may use those that others got, except a
// location's that is defined after the module, where mlir-opt prints text that it cannot read.
func (t *aliasTable) printUnvisited(w *ir.Text, a ir.Attr) {
	w.Names = definedBefore{t}
	w.Attr(a)
	w.Names = t
}

type definedBefore struct{ *aliasTable }

func (t definedBefore) PrintAlias(w *ir.Text, x ir.Printable) bool {
	return (!t.named || aliasName(x) == "" || t.entries[x] == nil || !t.entries[x].deferred) &&
		t.aliasTable.PrintAlias(w, x)
}

// printTrailing writes the inside of an op's loc(...).
func (t *aliasTable) printTrailing(w *ir.Text, loc ir.Loc) {
	if t.local || t.named {
		w.InnerLoc(loc)
	}
}

// DistinctID implements [ir.Namer]: attributes are numbered as they are first printed.
func (t *aliasTable) DistinctID(a *ir.DistinctAttr) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.named {
		t.hasDistinct, t.missed = true, t.missed || !t.local
	}
	id, ok := t.distinct[a]
	if !ok {
		id = len(t.distinct)
		t.distinct[a] = id
	}
	return id
}

// name ends collecting. It reports whether the text printed meanwhile must be printed again.
func (t *aliasTable) name() bool {
	sigil := func(e *aliasEntry) string {
		if ir.Is[ir.Type](e.value) {
			return "!"
		}
		return "#"
	}
	slices.SortStableFunc(t.order, func(a, b *aliasEntry) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(sigil(a), sigil(b)), cmp.Compare(a.name, b.name))
	})
	counts := map[string]int{}
	for _, e := range t.order {
		stem := e.name
		if e.name = sigil(e) + stem; counts[stem] > 0 {
			e.name += strconv.Itoa(counts[stem])
		}
		counts[stem]++
	}
	t.named = true
	return len(t.order) > 0 || t.missed
}

// print writes the definitions that come before the module, or those that come after.
func (t *aliasTable) print(w *ir.Text, deferred bool) {
	for _, e := range t.order {
		if e.deferred == deferred {
			e.print(w)
			w.Str("\n")
		}
	}
}

func (e *aliasEntry) print(w *ir.Text) {
	w.Str(e.name)
	w.Str(" = ")
	e.value.Print(w)
}
