// Package slot says what ops do to pieces of memory, so that mem2reg and sroa need know no dialect.
//
// Asking whether a change is possible is apart from making it. The functions that ask change nothing, and answer with
// an objection: a clause about the op that a learner can read, like "it is volatile", or "" if there is none. Start
// with [Allocator] and [Accessor]; split.go has the hooks of sroa.
package slot

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A Slot is a piece of memory that holds one value of a type.
type Slot struct {
	Ptr  *ir.Value
	Type ir.Type
}

// An Allocator is an op whose first result points to a slot that nothing else can reach. Once that has no use, the op
// is erased.
type Allocator struct {
	// Slot returns the slot, or an objection to promoting it whatever its uses are.
	Slot func(op *ir.Op) (s Slot, objection string)
	// Default makes one op, whose result is the value that the slot has before any store.
	Default func(rw *rewrite.Rewriter, s Slot) *ir.Value
}

// An Access is what an op does to a slot.
type Access uint8

// The kinds of access.
const (
	Load Access = iota
	// Store replaces the whole value.
	Store
	// Update replaces a part of the value, so it also depends on the value before.
	Update
)

// An Accessor is an op that loads from or stores to a slot. It is erased when the slot is promoted.
type Accessor struct {
	// Access says what the op does through this use of the slot's pointer, or objects.
	Access func(use *ir.Use, s Slot) (access Access, objection string)
	// Stored returns the value that the slot has after a store or an update; before is nil for a store. The rewriter is
	// just before op.
	Stored func(rw *rewrite.Rewriter, op *ir.Op, s Slot, before *ir.Value) *ir.Value
	// Forward does the work of a load without the slot, which holds value. It returns what replaces the op's result, if
	// it has one. The rewriter is just before op.
	Forward func(rw *rewrite.Rewriter, op *ir.Op, s Slot, value *ir.Value) *ir.Value
}

// A User is an op that takes a slot's pointer without touching the memory, and can go when the slot goes, provided
// that all uses of its results can. Every field may be nil.
type User struct {
	// Objection says why this op cannot go.
	Objection func(op *ir.Op) string
	// Detach makes the op stop using the pointer, instead of its being erased. The rewriter is just before op.
	Detach func(rw *rewrite.Rewriter, op *ir.Op)
	// Variable returns the name that the slot has in the source program, or "".
	Variable func(op *ir.Op) string

	// RequiresDefinitions reports whether AmendStores and AmendMerge must be called for op.
	RequiresDefinitions func(op *ir.Op) bool
	// AmendStores is called once the removal of all the slot's uses is settled and before any store is erased, with the
	// rewriter just after op. It changes the IR only through the rewriter, and erases nothing; mem2reg fails if it
	// does.
	AmendStores func(rw *rewrite.Rewriter, op *ir.Op, s Slot, stores []Definition)
	// AmendMerge is called in the same way for each block argument that takes the slot's place, with the rewriter at
	// the start of its block.
	AmendMerge func(rw *rewrite.Rewriter, op *ir.Op, s Slot, arg *ir.Value)
}

// A Definition is a store, and the value that the slot has after it.
type Definition struct {
	Store *ir.Op
	Value *ir.Value
}

// The hooks of mem2reg. sroa asks Users too.
var (
	Allocators = ir.NewHook[*Allocator]()
	Accessors  = ir.NewHook[*Accessor]()
	Users      = ir.NewHook[*User]()
)
