// Package transform is the transform dialect: scripts that pick ops by handle and rewrite them.
//
// It has the syntax, the verifiers and the effects; the transform pass runs the ops, and internal/script has
// the terms that the two share. A handle's type says what it may stand for (types.go), and every op says which handles
// it reads, consumes and produces (effects.go).
package transform

import (
	"errors"
	"fmt"
	"iter"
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
	asm.TypeSyntax.AttachTo(e.dialect, typeSyntax())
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

// An extender adds families of ops to the dialect, and refuses those that the interpreter could not use.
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
	if role&script.ProducesParams != 0 {
		def.Verify = inOrder(verifyParamProducer, def.Verify)
	}
	if role&script.TopLevel != 0 {
		def.Verify = inOrder(verifyTopLevel, def.Verify)
	}
	switch {
	case role&script.Applies == 0:
	case len(def.Regions) == 0:
		def.Verify = inOrder(def.Verify, verifyEffects)
	default: // Its effects follow from the ops that it holds, so those are verified first.
		def.VerifyRegions = inOrder(def.VerifyRegions, verifyEffects)
	}
	e.dialect.Add(def, append(attachments, script.Roles.Attach(role))...)
}

// inOrder makes one check of several, of which any may be nil.
func inOrder(checks ...func(*ir.Op) error) func(*ir.Op) error {
	return func(op *ir.Op) (err error) {
		for _, check := range checks {
			if err == nil && check != nil {
				err = check(op)
			}
		}
		return err
	}
}

// verifyHolds checks that some ops within op play a role, but for a terminator. The description is of those that do.
func verifyHolds(op *ir.Op, inside iter.Seq[*ir.Op], role script.Role, description string) error {
	for inner := range inside {
		ends := inner.Next() == nil && !op.Has(ir.NoTerminator)
		if !ends && !script.Plays(inner, role) && !isForeign(inner) {
			return op.Errorf("can hold only %s", description).WithNote(inner, "this is none")
		}
	}
	return nil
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
