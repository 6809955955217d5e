// Package rules reads a user's rewrite rules, which are plain MLIR, and makes patterns of them. docs/teaching.md has
// the format. Start with [Read]; apply.go has what a rule does.
package rules

import (
	"slices"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/term"
)

// ConstantAttr marks an argument of @before that matches only constants.
const ConstantAttr = "rule.constant"

// A Rule is a named module with the functions @before and @after, and perhaps @when.
type Rule struct {
	Module, Before, After *ir.Op
	Pattern               *rewrite.Pattern

	root      *term.Op
	arguments []*term.Term
	when      *ir.Op
	// A program runs one call at a time, and functions are rewritten side by side.
	mu      sync.Mutex
	program *interp.Program
}

// Read returns the rules of a file. An error is an *[ir.Diagnostic].
func Read(file *asm.File) ([]*Rule, error) {
	modules := slices.Collect(file.Module.Body().Ops())
	if file.Module.SymbolName() != "" {
		modules = []*ir.Op{file.Module}
	}
	var all []*Rule
	for _, module := range modules {
		r, err := read(module)
		if err != nil {
			return nil, file.Locate(err)
		}
		all = append(all, r)
	}
	return all, nil
}

func fault(at *ir.Op, format string, args ...any) error {
	return at.Diagnose(ir.Error, format, args...)
}

func read(module *ir.Op) (*Rule, error) {
	if module.Name() != "builtin.module" || module.SymbolName() == "" {
		return nil, fault(module, "a rule is a module with a name, as in 'module @MyRule { ... }'")
	}
	r := &Rule{
		Module: module, Before: module.Symbol("before"), After: module.Symbol("after"), when: module.Symbol("when"),
	}
	for op := range module.Body().Ops() {
		if op != r.Before && op != r.After && op != r.when || op.Name() != "func.func" || op.Region(0).Empty() {
			return nil, fault(op, "a rule holds only the functions @before, @after and @when, each with a body")
		}
	}
	if r.Before == nil || r.After == nil {
		return nil, fault(module, "a rule needs the functions @before and @after")
	}
	if want, got := interp.SignatureOf(r.Before), interp.SignatureOf(r.After); got != want {
		return nil, fault(r.After, "@after has the type %v, but must have that of @before, %v", got, want)
	}
	for _, check := range []func() error{r.readBefore, r.checkAfter, r.checkWhen} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	r.Pattern = &rewrite.Pattern{Name: module.SymbolName(), Summary: r.summary(), Root: r.root.Def, Apply: r.apply}
	return r, nil
}

// checkPlain makes sure that a function is one block of ops without effects.
func checkPlain(function *ir.Op) error {
	if !function.Region(0).HasOneBlock() {
		return fault(function, "@%s must be one block", function.SymbolName())
	}
	for op := range function.Body().Ops() {
		if op != function.Body().Last() && !ir.IsEffectFree(op) {
			return fault(op, "%s may have an effect, which the ops of a rule must not", op.Name())
		}
	}
	return nil
}

func (r *Rule) readBefore() error {
	if err := checkPlain(r.Before); err != nil {
		return err
	}
	exit := r.Before.Body().Last()
	if exit.NumOperands() == 0 || exit.Operand(0).Op() == nil ||
		!slices.Equal(exit.Operands(), exit.Operand(0).Op().Results()) {
		return fault(exit, "@before must return the results of one op, its root")
	}
	terms := map[*ir.Value]*term.Term{}
	for i, argument := range r.Before.Body().Args() {
		if argument.Unused() {
			return fault(r.Before, "%v is not used, so nothing would tell what it stands for", argument)
		}
		terms[argument] = &term.Term{Type: argument.Type()}
		if r.isConstant(i) {
			terms[argument].Constant = anyConstant
		}
		r.arguments = append(r.arguments, terms[argument])
	}
	for op := r.Before.Body().First(); op != exit; op = op.Next() {
		switch {
		case len(op.Regions()) > 0:
			return fault(op, "an op of @before cannot have regions")
		case op.Unused():
			return fault(op, "this op does not feed the root, and @before can have only one")
		}
		r.root = &term.Op{Def: op.Def(), Like: op}
		for _, operand := range op.Operands() {
			r.root.Operands = append(r.root.Operands, terms[operand])
		}
		for i, result := range op.Results() {
			terms[result] = &term.Term{Op: r.root, Result: i}
			if value := ir.ConstantOf(result); value != nil {
				terms[result] = &term.Term{Type: result.Type(), Constant: exactly(value)}
			}
		}
	}
	return nil
}

var anyConstant = &term.Constant{Description: "a constant", Is: func(a ir.Attr) bool { return valueOf(a) != nil }}

func exactly(value ir.Attr) *term.Constant {
	return &term.Constant{Description: "the constant " + ir.Sprint(value), Is: func(a ir.Attr) bool {
		return a == value
	}}
}

// isConstant reports whether the argument at a position matches only constants.
func (r *Rule) isConstant(position int) bool {
	attrs, ok := r.Before.Attr("arg_attrs").(*ir.ArrayAttr)
	return ok && attrs.Elems[position].(*ir.DictAttr).Get(ConstantAttr) != nil
}

func (r *Rule) checkAfter() error { return checkPlain(r.After) }

func (r *Rule) checkWhen() error {
	if r.when == nil {
		return nil
	}
	var constants []ir.Type
	for i, argument := range r.arguments {
		if r.isConstant(i) {
			constants = append(constants, argument.Type)
		}
	}
	if want, got := ir.Function(constants, []ir.Type{ir.I1}), interp.SignatureOf(r.when); got != want {
		return fault(r.when, "@when has the type %v, but must take the arguments marked %s: %v", got, ConstantAttr,
			want)
	}
	r.program = interp.NewProgram(r.Module)
	return nil
}
