package interp

import "github.com/irexplorer/irexplorer/ir"

// This file varies arguments that a [World] made, in the ways that callers may.

// startOf returns where the memory of an argument starts, or false if it has none.
func startOf(arg Value) (Pointer, bool) {
	if view, ok := arg.(*MemRef); ok {
		arg = view.Data
	}
	p, ok := arg.(Pointer)
	return p, ok && p.Buffer != nil
}

func movedTo(arg Value, p Pointer) Value {
	if view, ok := arg.(*MemRef); ok {
		moved := *view
		moved.Data = p
		return &moved
	}
	return p
}

// Overlapping returns two arguments in one buffer, the second so many elements into it. Those of a pointer are words.
func Overlapping(first, second Value, shift int64) (Value, Value) {
	p, inMemory := startOf(first)
	q, alsoInMemory := startOf(second)
	if !inMemory || !alsoInMemory {
		return first, second
	}
	if q.Buffer.Elem != nil {
		shift *= q.Buffer.Elem.Stride
	} else {
		shift *= wordSize
	}
	both := *p.Buffer
	both.Size = max(both.Size, q.Buffer.Size+shift)
	return movedTo(first, Pointer{Buffer: &both}), movedTo(second, Pointer{Buffer: &both, Offset: shift})
}

// InGlobal returns an argument whose memory is the global variable of that name.
func InGlobal(arg Value, name string) Value {
	p, inMemory := startOf(arg)
	if !inMemory {
		return arg
	}
	b := &Buffer{Name: ir.SymbolRef{Name: name}.String(), inGlobal: name, initial: p.Buffer.initial}
	if ir.Is[*MemRef](arg) {
		b.Size = p.Buffer.Size
	}
	return movedTo(arg, Pointer{Buffer: b})
}

// Unshared returns an argument whose memory no other function can reach, unless it is given to it.
func Unshared(arg Value) Value {
	return replaceBuffer(arg, func(b *Buffer) *Buffer {
		own := *b
		own.shared = false
		return &own
	})
}

// Poisoned returns poison in place of a number, or of every other element of an array.
func Poisoned(arg Value) Value {
	a, ok := arg.(*Array)
	if !ok {
		return Poison
	}
	poisoned := &Array{Shape: a.Shape, Elems: make([]Value, len(a.Elems))}
	for i, element := range a.Elems {
		poisoned.Elems[i] = element
		if i%2 == 0 {
			poisoned.Elems[i] = Poisoned(element)
		}
	}
	return poisoned
}
