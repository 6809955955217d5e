package check

import (
	"slices"
	"sync"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// A snapshot is a module whose parts can be had one by one.
type snapshot interface {
	// id tells it from the others that are compared on one bench.
	id() int
	// module returns a module that holds a part, or nil if there is no such part.
	module(part string) (*module, error)
	// line returns the line on which an op of those modules starts, or 0.
	line(op *ir.Op) int
}

// looseOps names the part that is the ops directly in a module which are no symbols. They run as if they were a
// function's body. Any other part is a symbol, and is named like @f.
const looseOps = "the module"

func partNamed(symbol string) string { return ir.SymbolRef{Name: symbol}.String() }

// A module is IR that is ready to run.
type module struct {
	root    *ir.Op
	program *interp.Program
	parts   map[string][]*ir.Op
	names   []string // of the parts, in order
	// entries has what can be run in each part.
	entries map[string][]entry
}

// An entry is a function, or a module with loose ops.
type entry struct {
	*ir.Op
	// path is like @inner::@f.
	part, path string
}

func newModule(root *ir.Op) *module {
	m := &module{root: root, program: interp.NewProgram(root), parts: map[string][]*ir.Op{},
		entries: map[string][]entry{}}
	if root.Body() == nil {
		return m
	}
	for op := range root.Body().Ops() {
		part := looseOps
		if op.SymbolName() != "" {
			part = partNamed(op.SymbolName())
		}
		if m.parts[part] == nil {
			m.names = append(m.names, part)
		}
		m.parts[part] = append(m.parts[part], op)
		m.collect(op, part, "")
	}
	if looseIn(root) != nil {
		m.add(entry{root, looseOps, looseOps})
	}
	return m
}

func (m *module) add(e entry) {
	for m.entry(e.part, e.path).Op != nil {
		e.path += "'"
	}
	m.entries[e.part] = append(m.entries[e.part], e)
}

// collect adds the entries in an op. A transform script is no code: it runs in the compiler.
func (m *module) collect(op *ir.Op, part, prefix string) {
	name := labelOf(op)
	switch {
	case len(op.Regions()) == 0 || op.Body() == nil || isScript(op):
	case op.Has(ir.SymbolTable):
		if looseIn(op) != nil {
			m.add(entry{op, part, prefix + name})
		}
		for inner := range op.Body().Ops() {
			m.collect(inner, part, prefix+name+"::")
		}
	case op.SymbolName() != "":
		m.add(entry{op, part, prefix + name})
	}
}

func isScript(op *ir.Op) bool { return op.DialectName() == "transform" }

func isLoose(op *ir.Op) bool {
	return op.SymbolName() == "" && !op.Has(ir.SymbolTable) && !isScript(op)
}

func looseIn(table *ir.Op) []*ir.Op { return lists.Filter(slices.Collect(table.Body().Ops()), isLoose) }

// entry returns the entry at a path, whose Op is nil if there is none. The module may be nil.
func (m *module) entry(part, path string) entry {
	if m != nil {
		for _, e := range m.entries[part] {
			if e.path == path {
				return e
			}
		}
	}
	return entry{}
}

// uses returns the parts that a part refers to.
func (m *module) uses(part string) (used []string) {
	for _, op := range m.parts[part] {
		used = append(used, lists.Map(symbolsIn(op), partNamed)...)
	}
	return used
}

// symbolsIn returns the outermost name of each symbol that an op, or one within it, refers to.
func symbolsIn(top *ir.Op) (names []string) {
	var visit func(a ir.Attr)
	visit = func(a ir.Attr) {
		switch a := a.(type) {
		case ir.SymbolRef:
			names = append(names, a.Name)
		case *ir.ArrayAttr:
			for _, element := range a.Elems {
				visit(element)
			}
		}
	}
	for op := range top.PreOrder() {
		for _, attr := range op.Attrs() {
			visit(attr.Value)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// whole is the [snapshot] that one module is.
type whole struct {
	all    *module
	number int
}

func (w whole) module(part string) (*module, error) {
	if w.all.parts[part] == nil {
		return nil, nil
	}
	return w.all, nil
}

func (w whole) id() int            { return w.number }
func (w whole) line(op *ir.Op) int { return int(op.Pos.Line) }

// linkTo returns the [interp.Config.Link] of a snapshot.
func linkTo(s snapshot) func(name string) (*interp.Program, error) {
	var mu sync.Mutex // An outcome keeps its link, and may be compared on several goroutines.
	known := map[string]*interp.Program{}
	return func(name string) (*interp.Program, error) {
		mu.Lock()
		defer mu.Unlock()
		if known[name] == nil {
			m, err := s.module(partNamed(name))
			if m == nil {
				return nil, err
			}
			known[name] = m.program
		}
		return known[name], nil
	}
}

// labelOf is an op's part in a path.
func labelOf(op *ir.Op) string {
	if op.SymbolName() == "" {
		return "module"
	}
	return partNamed(op.SymbolName())
}

// functions returns those that have a body, in order.
func (m *module) functions() (functions []entry) {
	for _, part := range m.names {
		functions = append(functions, m.entries[part]...)
	}
	return lists.Filter(functions, func(e entry) bool { return e.Has(ir.FunctionLike) })
}
