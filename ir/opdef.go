package ir

import (
	"slices"
	"sync"
	"sync/atomic"
)

// An OpDef declares a kind of op. The parser, the printer and the verifier all work from it.
type OpDef struct {
	Name string
	// Summary is one sentence for the list of supported ops.
	Summary    string
	Operands   []ValueSpec
	Results    []ValueSpec
	Attrs      []AttrSpec
	Regions    []RegionSpec
	Successors []SuccessorSpec
	Traits     Trait
	// Parents, if any, names the ops that may hold this one.
	Parents []string
	// Terminator names the op that must end each of the op's regions, and that its custom syntax may leave out.
	Terminator string
	// DefaultDialect is the prefix that ops directly within this one may leave out.
	DefaultDialect string

	// Format is the custom syntax; package asm describes the language.
	Format string
	// TypeRules tie the types of operands and results to each other. The parser fills in types by them, and the
	// verifier checks them.
	TypeRules []TypeRule
	// Infer gives the result types that neither the syntax nor a rule gives. Operands and attributes are not yet
	// verified when it runs.
	Infer func(s *State) ([]Type, error)

	// Verify checks what the declarations above do not, and may trust them. It runs before the op's regions are
	// verified. An error that is no *Diagnostic is reported at the op.
	Verify func(op *Op) error
	// VerifyRegions runs after the ops in the op's regions are verified.
	VerifyRegions func(op *Op) error
	// VerifySymbols checks the op's symbol references. It runs after all ops of the enclosing symbol table are
	// verified.
	VerifySymbols func(op *Op) error

	// Constant is set for ops that only stand for an attribute, and returns it.
	Constant func(op *Op) Attr
	// Effects lists the op's effects on memory, for an op whose value specs cannot say them all.
	// It reports false if they are not known.
	Effects func(op *Op) ([]Effect, bool)
	// Trap says, as a clause, how op might trap or not return ("it divides by %n, which may be zero"), or returns "".
	// If set, it decides instead of [Speculatable]. An op keeps that trait beside it only if mlir-opt moves it anyway.
	Trap func(op *Op) string
	// TakenSuccessor returns the position of the successor that a branch takes when its operands are these
	// constants (nil where not known), or -1.
	TakenSuccessor func(op *Op, constants []Attr) int

	dialect *Dialect
	hooks   []any // by Hook.index; each Hook knows the type of its own
	// interfaces has a func(*Op) (T, bool) for each interface T; see [As].
	interfaces []any
	once       sync.Once
	defaults   []NamedAttr
	// Compiled belongs to package asm, which keeps the parsed Format there.
	Compiled atomic.Value
}

// A Trait is a set of facts that hold for every op of a kind.
type Trait uint32

// The traits.
const (
	// Terminator ops end a block.
	Terminator Trait = 1 << iota
	// ReturnLike terminators hand all their operands to the op that holds them.
	ReturnLike
	// NoEffects ops touch no memory.
	NoEffects
	// RecursiveEffects ops have the effects of the ops that they hold.
	RecursiveEffects
	// Speculatable ops cannot trap, and always return.
	Speculatable
	// RecursivelySpeculatable ops are speculatable if the ops that they hold are.
	RecursivelySpeculatable
	// Commutative ops do not care for the order of their operands.
	Commutative
	// Idempotent ops have f(f(x)) = f(x), or f(x, x) = x.
	Idempotent
	// Involution ops have f(f(x)) = x.
	Involution
	// Elementwise ops treat each element of their vectors or tensors alone, and so need equal shapes.
	Elementwise
	// SameOperandTypes ops have operands of one type.
	SameOperandTypes
	// SameOperandAndResultTypes ops have operands and results of one type.
	SameOperandAndResultTypes
	// SameOperandAndResultShapes ops have operands and results of compatible shapes.
	SameOperandAndResultShapes
	// SegmentedOperands ops keep the size of each operand group in [OperandSegmentsAttr].
	SegmentedOperands
	// IsolatedFromAbove ops use no outer value in their regions.
	IsolatedFromAbove
	// SingleBlock ops have at most one block in each region.
	SingleBlock
	// NoTerminator ops hold blocks that need no terminator.
	NoTerminator
	// GraphRegions ops hold regions in which a use may come before its definition.
	GraphRegions
	// SymbolTable ops hold symbols with unique names.
	SymbolTable
	// Symbol ops have a [SymbolNameAttr].
	Symbol
	// FunctionLike symbols have a body in their first region, which is empty for a declaration.
	FunctionLike
	// AllocationScope ops free what is allocated on the stack within them.
	AllocationScope
	// AffineScope ops make the values defined directly in them affine symbols.
	AffineScope
	// Predicating ops change what the ops that they hold compute, as a mask does, so those equal no op outside.
	Predicating
	// AffineLoop ops are loops whose counters are affine dimensions.
	AffineLoop
	// AffineAccess ops read or write one place of one memref, and do nothing else.
	AffineAccess
	// Tileable ops can be computed one part of their result at a time.
	Tileable
	// Unregistered ops belong to no dialect that is built in, and nothing may be assumed of them.
	Unregistered

	// Pure ops may be erased, repeated or run early.
	Pure = NoEffects | Speculatable
)

// Arity is how many values a declared operand or result stands for.
type Arity uint8

// The arities.
const (
	Single Arity = iota
	ZeroOrOne
	ZeroOrMore
)

// A ValueSpec declares a group of operands or results.
type ValueSpec struct {
	Name  string
	Type  TypeKind
	Arity Arity
	// Effects is what the op does to the memory that these values point to.
	Effects EffectKind
	// Parts names an array<i32> attribute that splits the group further, as a switch does among its cases.
	Parts string
}

// One declares a single operand or result.
func One(name string, t TypeKind) ValueSpec { return ValueSpec{Name: name, Type: t} }

// Optional declares an operand or result that may be absent.
func Optional(name string, t TypeKind) ValueSpec {
	return ValueSpec{Name: name, Type: t, Arity: ZeroOrOne}
}

// Variadic declares any number of operands or results.
func Variadic(name string, t TypeKind) ValueSpec {
	return ValueSpec{Name: name, Type: t, Arity: ZeroOrMore}
}

// With adds effects on the memory that the values point to.
func (s ValueSpec) With(effects EffectKind) ValueSpec {
	s.Effects |= effects
	return s
}

// An AttrSpec declares an inherent attribute.
type AttrSpec struct {
	Name     string
	Kind     AttrKind
	Optional bool
	// Default is left out of the custom syntax. Unless the attribute is also Optional, an op made without it gets it.
	Default Attr
}

// A RegionSpec declares a region.
type RegionSpec struct {
	Name string
	// MinBlocks and MaxBlocks bound the number of blocks; a MaxBlocks of 0 is no bound.
	MinBlocks, MaxBlocks int
	// Variadic stands for any number of regions, and comes last.
	Variadic bool
}

// A SuccessorSpec declares a successor.
type SuccessorSpec struct {
	Name string
	// Operands names the operand group that becomes the block's arguments; for a variadic successor, one with Parts.
	Operands string
	// Variadic stands for any number of successors, and comes last.
	Variadic bool
}

// UnregisteredOp returns a definition that carries ops of that name in generic form.
func UnregisteredOp(name string) *OpDef { return &OpDef{Name: name, Traits: Unregistered} }

// String returns the name, for a message.
func (d *OpDef) String() string { return d.Name }

// Dialect returns the dialect that the op was added to, or nil if it is not registered.
func (d *OpDef) Dialect() *Dialect { return d.dialect }

// OperandIndex returns the position of a declared operand group, or -1.
func (d *OpDef) OperandIndex(name string) int { return specIndex(d.Operands, name) }

// ResultIndex returns the position of a declared result group, or -1.
func (d *OpDef) ResultIndex(name string) int { return specIndex(d.Results, name) }

func (d *OpDef) mustResultIndex(name string) int {
	i := d.ResultIndex(name)
	if i < 0 {
		panic(d.Name + " declares no operand or result " + name)
	}
	return i
}

func specIndex(specs []ValueSpec, name string) int {
	for i := range specs {
		if specs[i].Name == name {
			return i
		}
	}
	return -1
}

// AttrSpec returns the declaration of an attribute, or nil.
func (d *OpDef) AttrSpec(name string) *AttrSpec {
	for i := range d.Attrs {
		if d.Attrs[i].Name == name {
			return &d.Attrs[i]
		}
	}
	return nil
}

// IsInherent reports whether an attribute is part of the op, and so prints among its properties.
func (d *OpDef) IsInherent(name string) bool {
	return d.AttrSpec(name) != nil || name == OperandSegmentsAttr && d.Traits&SegmentedOperands != 0
}

// withDefaults returns attrs sorted, with the defaults that they lack.
func (d *OpDef) withDefaults(attrs []NamedAttr) []NamedAttr {
	d.once.Do(func() {
		for _, spec := range d.Attrs {
			if spec.Default != nil && !spec.Optional {
				d.defaults = append(d.defaults, NamedAttr{spec.Name, spec.Default})
			}
		}
		d.defaults = sortedAttrs(d.defaults)
	})
	if len(attrs) == 0 || slices.Equal(attrs, d.defaults) {
		return d.defaults
	}
	sorted := sortedAttrs(attrs)
	for _, a := range d.defaults {
		if findAttr(sorted, a.Name) == nil {
			sorted = sortedAttrs(append(sorted, a))
		}
	}
	return sorted
}
