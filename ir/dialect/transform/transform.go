// Package transform is the transform dialect: scripts that pick ops by handle and rewrite them.
//
// It has the syntax, the verifiers and the effects; the transform pass runs the ops, and internal/script has
// the terms that the two share. A handle's type says what it may stand for (types.go), and every op says which handles
// it reads, consumes and produces (effects.go).
package transform

import (
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// matcher is the role of an op that may stand in a matcher too.
const matcher = script.Applies | script.Matches

// isForeign reports whether op is a transform op that is not built in. It is trusted until it is run.
func isForeign(op *ir.Op) bool { return op.Has(ir.Unregistered) && op.DialectName() == "transform" }

// Dialect returns the transform dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	e := newExtender()
	asm.CarriesOps.AttachTo(e.dialect, true)
	addTypes(e)
	addSequences(e)
	addMatching(e)
	addNavigation(e)
	addHandles(e)
	addRewrites(e)
	addStructured(e)
	if e.err != nil {
		panic(e.err)
	}
	return e.dialect
})

// An extender adds families of ops and types to the dialect, and refuses those that the interpreter could not use.
type extender struct {
	dialect *ir.Dialect
	err     error
}

func newExtender() *extender {
	return &extender{dialect: &ir.Dialect{Name: "transform", Partial: true, VerifyAttr: verifyAttr}}
}

// op adds an op, with the checks that its roles call for ahead of its own.
func (e *extender) op(def *ir.OpDef, role script.Role, attachments ...ir.Attachment) {
	switch {
	case role&(script.Applies|script.DescribesPatterns) == 0 && def.Traits&ir.Terminator == 0:
		e.err = errors.Join(e.err, fmt.Errorf("%s must apply, describe patterns or end a block", def.Name))
		return
	case role&script.DescribesPatterns == 0 && def.Effects == nil:
		e.err = errors.Join(e.err, fmt.Errorf("%s must declare its effects", def.Name))
		return
	}
	def.Verify = inOrder(
		when(role&script.TopLevel != 0, verifyTopLevel), when(role&script.ProducesParams != 0, verifyParamProducer),
		def.Verify,
		when(role&script.Applies != 0 && len(def.Regions) == 0, verifyEffects))
	// The effects of an op with regions follow from the ops that it holds, so those are verified first.
	def.VerifyRegions = inOrder(def.VerifyRegions, when(role&script.Applies != 0, verifyEffects))
	e.dialect.Add(def, append(attachments, script.Roles.Attach(role))...)
}

type check = func(*ir.Op) error

func when(needed bool, c check) check {
	if needed {
		return c
	}
	return nil
}

func inOrder(checks ...check) check {
	return func(op *ir.Op) error {
		for _, c := range checks {
			if c == nil {
				continue
			}
			if err := c(op); err != nil {
				return err
			}
		}
		return nil
	}
}

var extras = ir.NewHook[map[reflect.Type]any]()

// extra returns the one T that an extension keeps on the dialect, made on first use while the dialect is built.
func extra[T any](d *ir.Dialect) *T {
	all := extras.OfDialect(d)
	if all == nil {
		all = map[reflect.Type]any{}
		extras.AttachTo(d, all)
	}
	data, ok := all[reflect.TypeFor[T]()].(*T)
	if !ok {
		data = new(T)
		all[reflect.TypeFor[T]()] = data
	}
	return data
}

func verifyAttr(op *ir.Op, a ir.NamedAttr) error {
	switch a.Name {
	case script.WithNamedSequence:
		if !op.Has(ir.SymbolTable) {
			return fmt.Errorf("is no symbol table, so it cannot have '%s'", a.Name)
		}
		return verifyNoRecursion(op)
	case script.TargetTag:
		if !ir.Is[ir.StringAttr](a.Value) {
			return fmt.Errorf("needs a string for '%s', not %v", a.Name, a.Value)
		}
	case script.Consumed, script.ReadOnly, script.SilenceTracking:
		if a.Value != ir.Unit {
			return fmt.Errorf("can give '%s' no value", a.Name)
		}
	default:
		return fmt.Errorf("has '%s', which is no attribute of the transform dialect", a.Name)
	}
	return nil
}

func flag(name string) ir.AttrSpec { return ir.AttrSpec{Name: name, Kind: ir.UnitKind, Optional: true} }

func optional(name string, kind ir.AttrKind) ir.AttrSpec {
	return ir.AttrSpec{Name: name, Kind: kind, Optional: true}
}

var (
	i64Kind      = ir.IntKind(ir.I64)
	positiveKind = i64Kind.Where("that is positive", func(a ir.Attr) bool { return a.(ir.IntAttr).Int64() > 0 })
	stringsKind  = ir.ArrayKind(ir.StringKind)
)

// functionalType ends the format of an op that spells all its types.
const functionalType = "attr-dict `:` functional-type(operands, results)"
