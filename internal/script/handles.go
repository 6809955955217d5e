package script

import (
	"github.com/irexplorer/irexplorer/ir"
)

// A Kind is what the values of a script's type stand for.
type Kind uint8

// The kinds. A type of no other is [NoKind].
const (
	NoKind Kind = iota
	Ops
	Values
	Params
)

// String returns the plural that messages use.
func (k Kind) String() string { return [...]string{"nothing", "ops", "values", "parameters"}[k] }

// An Entity is one thing that a handle stands for. One field is set, or none for a null entity.
type Entity struct {
	Op    *ir.Op
	Value *ir.Value
	Param ir.Attr
}

// Kind says which field is set.
func (e Entity) Kind() Kind {
	switch {
	case e.Op != nil:
		return Ops
	case e.Value != nil:
		return Values
	case e.Param != nil:
		return Params
	}
	return NoKind
}

// String names the entity for a message.
func (e Entity) String() string {
	switch e.Kind() {
	case Ops:
		return "'" + e.Op.Name() + "'"
	case Values:
		return e.Value.String()
	case Params:
		return e.Param.String()
	}
	return "null"
}

// A Type is the type of a script's value.
type Type interface {
	ir.Type
	Kind() Kind
	// Allows is asked only of entities of the type's kind.
	Allows(Entity) bool
}

// KindOf returns what values of a type stand for.
func KindOf(t ir.Type) Kind {
	if h, ok := t.(Type); ok {
		return h.Kind()
	}
	return NoKind
}

// Allows reports whether a handle of type t may stand for e.
func Allows(t ir.Type, e Entity) bool {
	h, ok := t.(Type)
	return ok && h.Kind() == e.Kind() && h.Allows(e)
}

// NoteHandles is the kind of note in which a step lists the live handles, as JSON. Stored traces hold it.
const NoteHandles = "handles"

// A NotedHandle is a row of that note, whichever compiler ran the script.
type NotedHandle struct {
	Name       string   `json:"name"`
	Type       string   `json:"type"`
	Ops        []int    `json:"ops,omitempty"`
	Values     []string `json:"values,omitempty"`
	Params     []string `json:"params,omitempty"`
	More       int      `json:"more,omitempty"`       // how many are not listed
	ConsumedAt int      `json:"consumedAt,omitempty"` // the step that invalidated it, or 0
}
