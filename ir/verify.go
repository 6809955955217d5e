package ir

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/parallel"
)

// Verify checks op and all that it holds, and returns the first fault as a *[Diagnostic]. The registry, which may be
// nil, lets dialects check their discardable attributes.
func Verify(op *Op, registry *Registry) error {
	v := verifier{registry: registry}
	if err := v.op(op); err != nil {
		return err
	}
	return v.uses(op, op)
}

type verifier struct {
	registry  *Registry
	dominance Dominance
	verified  verifiedOps
}

func (v *verifier) op(op *Op) error {
	if err := op.locate(v.alone(op)); err != nil || op.nested == nil {
		return err
	}
	var isolated []*Op
	for _, r := range op.nested.regions {
		if r.first != nil && r.first.edges != nil {
			return op.Errorf("has a region whose entry block is the target of a branch")
		}
		for b := r.first; b != nil; b = b.next {
			if err := v.block(b, &isolated); err != nil {
				return err
			}
		}
	}
	if err := parallel.Each(len(isolated), func(i int) error { return Verify(isolated[i], v.registry) }); err != nil {
		return err
	}
	return op.locate(verifyAfterRegions(op))
}

// alone checks op without looking into the ops that it holds.
func (v *verifier) alone(op *Op) error {
	for i := range op.operands {
		if op.operands[i].value == nil {
			return fmt.Errorf("has no value for operand %d", i)
		}
	}
	for _, a := range op.attrs {
		if prefix, _, dotted := strings.Cut(a.Name, "."); dotted && v.registry != nil {
			if d := v.registry.Dialect(prefix); d != nil && d.VerifyAttr != nil {
				if err := d.VerifyAttr(op, a); err != nil {
					return err
				}
			}
		}
	}
	if op.Has(Unregistered) {
		return nil
	}
	if err := v.verified.verifyDeclared(op); err != nil || op.def.Verify == nil {
		return err
	}
	return op.def.Verify(op)
}

// block verifies the ops of b, except those isolated from above, which it adds to isolated.
func (v *verifier) block(b *Block, isolated *[]*Op) error {
	parent := b.Parent()
	needsTerminator := b.region.first != b.region.last || parent.def.Traits&(NoTerminator|Unregistered) == 0
	if b.first == nil && needsTerminator {
		return parent.Errorf("has an empty block, which needs at least a terminator")
	}
	for op := b.first; op != nil; op = op.next {
		if op.next != nil && op.NumSuccessors() > 0 {
			return op.Errorf("has successors, so it must end its block")
		}
		if op.Has(IsolatedFromAbove) && len(op.Regions()) > 0 {
			*isolated = append(*isolated, op)
		} else if err := v.op(op); err != nil {
			return err
		}
	}
	if b.last == nil {
		return nil
	}
	for i := range b.last.NumSuccessors() {
		if b.last.Successor(i).region != b.region {
			return b.last.Errorf("branches to a block of another region")
		}
	}
	if needsTerminator && b.last.def.Traits&(Terminator|Unregistered) == 0 {
		return b.last.Errorf("ends a block, but is no terminator")
	}
	return nil
}

func verifyAfterRegions(op *Op) error {
	if name := op.def.Terminator; name != "" {
		for _, r := range op.Regions() {
			if r.first != nil && r.first.last != nil && r.first.last.Name() != name {
				return fmt.Errorf("needs its regions to end with '%s', not '%s'", name, r.first.last.Name())
			}
		}
	}
	if op.def.VerifyRegions != nil {
		if err := op.def.VerifyRegions(op); err != nil {
			return err
		}
	}
	if err := verifyRegionFlow(op); err != nil || !op.Has(SymbolTable) {
		return err
	}
	return verifySymbolTable(op)
}

func verifyRegionFlow(op *Op) error {
	flow := RegionFlow.Of(op.def)
	if flow == nil {
		return nil
	}
	sources := []*Op{op}
	for _, r := range op.Regions() {
		for b := r.first; b != nil; b = b.next {
			if b.last != nil && b.last.Has(Terminator) && b.last.NumSuccessors() == 0 {
				sources = append(sources, b.last)
			}
		}
	}
	for _, from := range sources {
		for _, t := range flow(op, from, nil) {
			if len(t.Sources) != len(t.Targets) {
				return fmt.Errorf("gets %d values from '%s' where %d are needed", len(t.Sources), from.Name(),
					len(t.Targets))
			}
			for i, source := range t.Sources {
				if got, want := source.value.typ, t.Targets[i].typ; got != want {
					return fmt.Errorf("gets a value of type %v from '%s' where %v is needed", got, from.Name(), want)
				}
			}
		}
	}
	return nil
}

func verifySymbolTable(table *Op) error {
	if len(table.Regions()) != 1 || !table.Region(0).HasOneBlock() {
		return errors.New("is a symbol table, so it needs one region of one block")
	}
	for op := table.Body().first; op != nil; op = op.next {
		if name := op.SymbolName(); name != "" && table.Symbol(name) != op {
			return op.Diagnose(Error, "redefinition of symbol @%s", name).WithNote(table.Symbol(name),
				"it was first defined here")
		}
	}
	var err error
	table.Walk(func(op *Op) bool {
		if op != table && err == nil && op.def.VerifySymbols != nil {
			err = op.locate(op.def.VerifySymbols(op))
		}
		return err == nil && (op == table || !op.Has(SymbolTable))
	})
	return err
}

// uses checks that every operand within op is available where it is used. Root is the op being verified.
func (v *verifier) uses(op, root *Op) error {
	for _, r := range op.Regions() {
		for b := r.first; b != nil; b = b.next {
			reachable := b == r.first || v.dominance.Tree(r).Reachable(b)
			for user := b.first; user != nil; user = user.next {
				if err := v.operands(user, root, reachable); err != nil {
					return err
				}
				if user.nested != nil && !user.Has(IsolatedFromAbove) {
					if err := v.uses(user, root); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

func (v *verifier) operands(user, root *Op, reachable bool) error {
	for i := range user.operands {
		value := user.operands[i].value
		switch home := value.Block(); {
		case home == nil || home.erased:
			return user.Errorf("uses %v, which was erased", value)
		case home != user.block && root.Has(IsolatedFromAbove) && !root.Defines(value):
			return user.Errorf("uses %v, which is defined outside the region", value).
				WithNote(root, "this op is isolated from above")
		case reachable && !v.dominance.Available(value, user):
			err := user.Diagnose(Error, "operand %d (%v) does not dominate this use", i, value)
			if value.op != nil {
				return err.WithNote(value.op, "it is defined here")
			}
			return err
		}
	}
	return nil
}

func verifySymbol(op *Op) error {
	if op.Attr(SymbolNameAttr) == nil && op.def.AttrSpec(SymbolNameAttr) != nil {
		return nil // The name is optional, or its absence was reported with the other attributes.
	}
	if a := op.Attr(VisibilityAttr); a != nil {
		if s, _ := a.(StringAttr); !slices.Contains([]string{"public", "private", "nested"}, s.Value) {
			return fmt.Errorf(`needs a visibility of "public", "private" or "nested", not %v`, a)
		}
	}
	if parent := op.Parent(); parent != nil && parent.def.Traits&(SymbolTable|Unregistered) == 0 {
		return fmt.Errorf("is a symbol, but '%s' around it is no symbol table", parent.Name())
	}
	return nil
}
