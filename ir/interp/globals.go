package interp

import (
	"cmp"

	"github.com/irexplorer/irexplorer/ir"
)

// A Global describes the memory of a symbol.
type Global struct {
	Size, Align int64
	Elem        *Encoding
	ReadOnly    bool
	// Scratch is set if nobody may look at it once the function has returned, as for a GPU's workgroup memory.
	Scratch bool
	// Exported is set if other modules can name it.
	Exported bool
	// Contents may run ops. If it is nil, another module gives them.
	Contents func() Filler
}

// Globals describes the memory of an op that defines a global variable.
var Globals = ir.NewHook[func(m *Machine, op *ir.Op) Global]()

// AddressOf returns the address of a global variable or a function.
func (m *Machine) AddressOf(name ir.SymbolRef) Pointer {
	symbol := m.Lookup(name)
	if symbol == nil {
		m.Unsupported("there is no %v", name)
	}
	b := m.globals[symbol]
	if b != nil {
		return Pointer{Buffer: b}
	}
	b = &Buffer{Name: name.String(), Align: HeapAlign, outside: true, symbol: symbol}
	if m.globals == nil {
		m.globals = map[*ir.Op]*Buffer{}
	}
	m.globals[symbol] = b // first, as the contents may point to it
	if describe := Globals.Of(symbol.Def()); describe != nil {
		m.initialize(b, describe(m, symbol))
	} else if !symbol.Has(ir.FunctionLike) {
		m.Unsupported("what %v stands for is not built in", name)
	}
	return Pointer{Buffer: b}
}

// Undeclared returns the memory of a global variable that the module lacks, as when a log shows a function alone.
func (m *Machine) Undeclared(name ir.SymbolRef, g Global) Pointer {
	if m.undeclared[name] == nil {
		if m.undeclared == nil {
			m.undeclared = map[ir.SymbolRef]*Buffer{}
		}
		m.undeclared[name] = &Buffer{Name: name.String(), Align: outsideAlign, outside: true}
		m.initialize(m.undeclared[name], g)
	}
	return Pointer{Buffer: m.undeclared[name]}
}

func (m *Machine) initialize(b *Buffer, g Global) {
	b.Size, b.Align, b.Elem, b.ReadOnly = g.Size, cmp.Or(g.Align, b.Align), g.Elem, g.ReadOnly
	b.shared, b.symbol = g.Exported && !g.ReadOnly && !g.Scratch, nil
	if !g.Scratch {
		m.outcome.Memory[b.Name] = b
	}
	switch {
	case g.Contents != nil:
		b.initial = g.Contents()
	case m.World == nil:
		m.Unsupported("another module gives the contents of %s", b.Name)
	default:
		b.initial, m.outcome.Invented = m.World.contents(g.Elem, b.Name, 0), true
	}
}

// Function returns the function that a pointer is the address of, or nil.
func (p Pointer) Function() *ir.Op {
	if p.Buffer == nil || p.Offset != 0 {
		return nil
	}
	return p.Buffer.symbol
}
