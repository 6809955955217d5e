package ir

import (
	"maps"
	"slices"
	"sync/atomic"
)

// A Dialect is a family of ops under one prefix. It is built once, and does not change after it is in a [Registry].
type Dialect struct {
	Name string
	// Partial dialects have ops, types and attributes beyond those added here, which are carried as written.
	Partial bool
	// Enums are the dialect's enum attributes, which the parser finds by name.
	Enums []*Enum
	// Materialize describes a constant op of that value and type, or returns nil if the dialect has none.
	Materialize func(value Attr, t Type) *State
	// VerifyAttr checks a discardable attribute whose name has the dialect's prefix, on any op.
	VerifyAttr func(op *Op, attr NamedAttr) error

	ops   []*OpDef
	hooks []any // by Hook.index; each Hook knows the type of its own
}

// An Attachment gives an op definition some behaviour; see [Hook].
type Attachment func(*OpDef)

// Add puts an op in the dialect, with its attachments.
func (d *Dialect) Add(def *OpDef, attachments ...Attachment) {
	def.dialect = d
	d.ops = append(d.ops, def)
	def.Attach(attachments...)
}

// Attach adds behaviour to a definition. It must happen before any op of the kind exists.
func (d *OpDef) Attach(attachments ...Attachment) {
	for _, attach := range attachments {
		attach(d)
	}
}

// Ops returns the dialect's ops, in the order they were added.
func (d *Dialect) Ops() []*OpDef { return slices.Clone(d.ops) }

// A Hook is a kind of behaviour that op definitions or dialects may carry. The package
// that asks for the behaviour declares the hook, in a variable.
type Hook[T any] struct{ index int }

var hookCount atomic.Int32

// NewHook declares a hook.
func NewHook[T any]() Hook[T] { return Hook[T]{int(hookCount.Add(1) - 1)} }

// Attach returns the attachment that gives an op this behaviour.
func (h Hook[T]) Attach(behaviour T) Attachment {
	return func(def *OpDef) { h.store(&def.hooks, behaviour) }
}

// Of returns an op definition's behaviour, or the zero value.
func (h Hook[T]) Of(def *OpDef) T { return h.load(def.hooks) }

// AttachTo gives a dialect this behaviour.
func (h Hook[T]) AttachTo(d *Dialect, behaviour T) { h.store(&d.hooks, behaviour) }

// OfDialect returns the behaviour of a dialect, which may be nil, or the zero value.
func (h Hook[T]) OfDialect(d *Dialect) (behaviour T) {
	if d != nil {
		behaviour = h.load(d.hooks)
	}
	return behaviour
}

func (h Hook[T]) store(hooks *[]any, behaviour T) {
	for len(*hooks) <= h.index {
		*hooks = append(*hooks, nil)
	}
	(*hooks)[h.index] = behaviour
}

func (h Hook[T]) load(hooks []any) (behaviour T) {
	if h.index < len(hooks) {
		behaviour, _ = hooks[h.index].(T)
	}
	return behaviour
}

// A Registry is the set of dialects that a parser knows.
type Registry struct {
	dialects map[string]*Dialect
	ops      map[string]*OpDef
}

// NewRegistry returns a registry of the given dialects.
func NewRegistry(dialects ...*Dialect) *Registry {
	r := &Registry{dialects: map[string]*Dialect{}, ops: make(map[string]*OpDef, 64*len(dialects))}
	for _, d := range dialects {
		r.dialects[d.Name] = d
		for _, def := range d.ops {
			r.ops[def.Name] = def
		}
	}
	return r
}

// Dialect returns the dialect of that name, or nil.
func (r *Registry) Dialect(name string) *Dialect { return r.dialects[name] }

// Dialects returns all dialects, sorted by name.
func (r *Registry) Dialects() []*Dialect {
	var all []*Dialect
	for _, name := range slices.Sorted(maps.Keys(r.dialects)) {
		all = append(all, r.dialects[name])
	}
	return all
}

// Op returns the definition of that name, or nil.
func (r *Registry) Op(name string) *OpDef { return r.ops[name] }
