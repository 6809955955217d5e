package transform

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/funclike"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
)

const (
	yieldName = "transform.yield"
	modeAttr  = "failure_propagation_mode"
	suppress  = 2
)

var modes = &ir.Enum{
	Name: "transform.failure_propagation_mode", Storage: ir.I32,
	Cases: []ir.EnumCase{{Keyword: "propagate", Value: 1}, {Keyword: "suppress", Value: suppress}},
}

// Suppresses reports whether op says failures(suppress).
func Suppresses(op *ir.Op) bool { return op.IntAttr(modeAttr) == suppress }

func oneBlock(name string) []ir.RegionSpec {
	return []ir.RegionSpec{{Name: name, MinBlocks: 1, MaxBlocks: 1}}
}

// NamedSequence is transform.named_sequence.
var NamedSequence = &ir.OpDef{
	Name:    "transform.named_sequence",
	Summary: "A list of transform ops that others can run by name, or the declaration of one.",
	Attrs:   funclike.Attrs(funclike.BuiltinType),
	Regions: []ir.RegionSpec{{Name: "body", MaxBlocks: 1}},
	Traits:  ir.IsolatedFromAbove | ir.Symbol | ir.FunctionLike,
	Effects: handlesOnly,
	Verify:  verifyNamedSequence,
	VerifyRegions: func(op *ir.Op) error {
		for i := range typeOf(op).Inputs {
			if op.Body() == nil || !isMarked(op, i, script.ReadOnly) {
				continue
			}
			if consumers := consumersOf(op.Body().Arg(i)); len(consumers) > 0 {
				return op.Errorf("marks argument #%d as read-only, but consumes it", i).WithNote(consumers[0],
					"it is consumed here")
			}
		}
		return nil
	},
}

func yield(name, summary string, effects func(*ir.Op) ([]ir.Effect, bool)) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary, Operands: []ir.ValueSpec{ir.Variadic("handles", anyHandle)},
		Traits: ir.Terminator, Format: "$handles attr-dict (`:` type($handles)^)?", Effects: effects,
	}
}

func addSequences(e *extender) {
	e.op(NamedSequence, script.Applies, funclike.Syntax)
	e.op(yield(yieldName, "Ends a sequence, and hands back handles.", handlesOnly), 0)
	e.op(&ir.OpDef{
		Name:     "transform.sequence",
		Summary:  "Runs its ops in order, and propagates or suppresses their failures.",
		Operands: []ir.ValueSpec{ir.Optional("root", opHandle), ir.Variadic("extra_bindings", anyHandle)},
		Results:  []ir.ValueSpec{ir.Variadic("results", opHandle)},
		Attrs:    []ir.AttrSpec{{Name: modeAttr, Kind: modes.Kind()}},
		Regions:  oneBlock("body"), Terminator: yieldName, DefaultDialect: "transform",
		Traits: ir.SegmentedOperands | ir.SingleBlock,
		Format: "`` custom<Bindings>($root, type($root), $extra_bindings, type($extra_bindings)) (`->` " +
			"type($results)^)? `failures` `(` $failure_propagation_mode `)` attr-dict-with-keyword regions",
		Effects: likeBody, VerifyRegions: verifySequence,
	}, matcher|script.TopLevel, asm.Directive("Bindings", parseBindings, printBindings))
	e.op(&ir.OpDef{
		Name:     "transform.include",
		Summary:  "Runs a named sequence.",
		Operands: []ir.ValueSpec{ir.Variadic("operands", anyHandle)},
		Results:  []ir.ValueSpec{ir.Variadic("results", anyHandle)},
		Attrs: append(funclike.SignatureAttrs(),
			ir.AttrSpec{Name: "target", Kind: ir.SymbolRefKind}, ir.AttrSpec{Name: modeAttr, Kind: modes.Kind()}),
		Format: "$target `failures` `(` $failure_propagation_mode `)` `(` $operands `)` attr-dict `:` " +
			"functional-type($operands, $results)",
		Effects: effects(always(modifies), likeCallee), VerifySymbols: verifyInclude,
	}, matcher)
	e.op(&ir.OpDef{
		Name:     "transform.foreach",
		Summary:  "Runs its body for each entity of its handles in turn.",
		Operands: []ir.ValueSpec{ir.Variadic("targets", anyHandle)},
		Results:  []ir.ValueSpec{ir.Variadic("results", anyHandle)},
		Attrs:    []ir.AttrSpec{flag("with_zip_shortest")},
		Regions:  oneBlock("body"), Terminator: yieldName, Traits: ir.SingleBlock,
		Format: "$targets oilist(`with_zip_shortest` $with_zip_shortest) `:` type($targets) (`->` " +
			"type($results)^)? $body attr-dict",
		Effects: likeBody,
		VerifyRegions: func(op *ir.Op) error {
			return cmp.Or(require.SameTypes("targets", op.Operands(), "block arguments", op.Body().Args()),
				verifyYields(op, op.Body()))
		},
	}, script.Applies)
	e.op(&ir.OpDef{
		Name:     "transform.alternatives",
		Summary:  "Tries its regions in order, undoing each that fails, until one succeeds.",
		Operands: []ir.ValueSpec{ir.Optional("scope", opHandle)},
		Results:  []ir.ValueSpec{ir.Variadic("results", opHandle)},
		Regions:  []ir.RegionSpec{{Name: "alternatives", MinBlocks: 1, MaxBlocks: 1, Variadic: true}},
		Traits:   ir.IsolatedFromAbove | ir.SingleBlock, Terminator: yieldName,
		Format:  "($scope^ `:` type($scope))? (`->` type($results)^)? attr-dict-with-keyword regions",
		Effects: replaces,
		VerifyRegions: func(op *ir.Op) error {
			for _, r := range op.Regions() {
				if got := ir.TypesOf(r.Entry().Args()); !slices.Equal(got, ir.TypesOf(op.Body().Args())) {
					return fmt.Errorf("needs the same block arguments in each region, but region #%d has %v", r.Index(),
						got)
				}
				if err := verifyYields(op, r.Entry()); err != nil {
					return err
				}
			}
			return nil
		},
	}, script.Applies|script.TopLevel)
}

func parseBindings(p *asm.OpParser, _ []string) {
	if !p.AtOperand() {
		return
	}
	operands := p.Operands()
	p.Expect(":")
	parenthesized := p.Accept("(")
	types := p.Types()
	if parenthesized {
		p.Expect(")")
	}
	p.AddOperands("root", operands[0])
	p.AddOperands("extra_bindings", operands[1:]...)
	p.AddTypes("root", types[0])
	p.AddTypes("extra_bindings", types[1:]...)
}

func printBindings(p *asm.Printer, op *ir.Op, _ []string) {
	p.Str(" ")
	if op.NumOperands() == 0 {
		return
	}
	p.Values(op.Operands())
	if op.NumOperands() == 1 {
		p.Printf(" : %v", op.Operand(0).Type())
		return
	}
	p.Str(" : (")
	p.Types(op.OperandTypes())
	p.Str(")")
}

// verifyTopLevel checks that the block arguments of op can be bound, to its operands or else by the interpreter.
func verifyTopLevel(op *ir.Op) error {
	if len(op.Regions()) == 0 {
		return errors.New("needs at least one region")
	}
	args := ir.TypesOf(op.Body().Args())
	switch {
	case len(args) == 0 || script.KindOf(args[0]) != script.Ops:
		return errors.New("needs a handle to ops as its first block argument")
	case slices.ContainsFunc(args, func(t ir.Type) bool { return script.KindOf(t) == script.NoKind }):
		return fmt.Errorf("needs handles or parameters as block arguments, not %v", args)
	case op.NumOperands() > 0 && !slices.Equal(args, op.OperandTypes()):
		return fmt.Errorf("has operands of types %v, but block arguments of types %v", op.OperandTypes(), args)
	}
	if outer := enclosing(op, script.TopLevel); outer != nil && op.NumOperands() == 0 {
		return op.Errorf("is nested, so it needs an operand for each block argument").WithNote(outer,
			"it is nested in this op")
	}
	return nil
}

func enclosing(op *ir.Op, role script.Role) *ir.Op {
	parent := op.Parent()
	for parent != nil && !script.Plays(parent, role) {
		parent = parent.Parent()
	}
	return parent
}

func verifyYields(op *ir.Op, b *ir.Block) error {
	if got := b.Last().OperandTypes(); !slices.Equal(got, op.ResultTypes()) {
		return op.Errorf("has results of types %v, but yields %v", op.ResultTypes(), got).WithNote(b.Last(),
			"it yields here")
	}
	return nil
}

func verifySequence(op *ir.Op) error {
	err := cmp.Or(verifyOneConsumer(op, "block argument", op.Body().Args()),
		verifyHolds(op, op.Body().Ops(), script.Applies, "transform ops"))
	for inner := range op.Body().Ops() {
		err = cmp.Or(err, verifyOneConsumer(inner, "result", inner.Results()))
	}
	return cmp.Or(err, verifyYields(op, op.Body()))
}

// typeOf returns the type of a named sequence, which is empty if that is not yet verified and has none.
func typeOf(sequence *ir.Op) *ir.FunctionType {
	if t, ok := sequence.TypeAttr(funclike.TypeAttr).(*ir.FunctionType); ok {
		return t
	}
	return ir.Function(nil, nil)
}

func isMarked(sequence *ir.Op, arg int, mark string) bool {
	return funclike.AttrsAt(sequence, funclike.ArgAttrs, arg).Get(mark) != nil
}

func verifyNamedSequence(op *ir.Op) error {
	t := typeOf(op)
	if err := funclike.Verify(op, t.Inputs, t.Results); err != nil {
		return err
	}
	if table := op.Enclosing(ir.SymbolTable); table != nil && table.Attr(script.WithNamedSequence) == nil {
		return op.Errorf("needs the attribute '%s' on the module around it", script.WithNamedSequence).WithNote(table,
			"this module lacks it")
	}
	if outer := enclosing(op, script.Applies); outer != nil {
		return op.Errorf("cannot be defined inside another transform op").WithNote(outer, "it is inside this op")
	}
	if body := op.Body(); body != nil {
		switch last := body.Last(); {
		case last == nil || last.Name() != yieldName:
			return fmt.Errorf("needs its body to end with '%s'", yieldName)
		case !slices.Equal(last.OperandTypes(), t.Results):
			return last.Errorf("yields %v, but @%s is declared to give %v", last.OperandTypes(), op.SymbolName(),
				t.Results)
		}
	}
	return verifyMarks(op, op.Body() == nil)
}

// verifyMarks checks that no argument is both read-only and consumed, and if required that each is one.
func verifyMarks(sequence *ir.Op, required bool) error {
	for i := range typeOf(sequence).Inputs {
		switch consumed, readOnly := isMarked(sequence, i, script.Consumed), isMarked(sequence, i, script.ReadOnly); {
		case consumed && readOnly:
			return sequence.Errorf("marks argument #%d as both read-only and consumed", i)
		case required && !consumed && !readOnly:
			return sequence.Errorf("is declared or called, so argument #%d needs {%s} or {%s}", i, script.ReadOnly,
				script.Consumed)
		}
	}
	return nil
}

// Callee returns the named sequence that a reference from op means, or nil.
func Callee(op *ir.Op, ref ir.Attr) *ir.Op {
	if symbol, ok := ref.(ir.SymbolRef); ok {
		if callee := ir.LookupSymbol(op, symbol); callee.Is(NamedSequence) {
			return callee
		}
	}
	return nil
}

func resolve(op *ir.Op, ref ir.Attr) (*ir.Op, error) {
	if callee := Callee(op, ref); callee != nil {
		return callee, nil
	}
	return nil, fmt.Errorf(
		"refers to %v, which is no named sequence of this module; one from a library must be declared here", ref)
}

func likeCallee(op *ir.Op, i int) ir.EffectKind {
	switch callee := Callee(op, op.Attr("target")); {
	case callee == nil || i >= len(typeOf(callee).Inputs) || isMarked(callee, i, script.ReadOnly):
		return reads // A faulty reference is reported with the other symbols.
	case isMarked(callee, i, script.Consumed):
		return consumes
	}
	return 0
}

func verifyInclude(op *ir.Op) error {
	callee, err := resolve(op, op.Attr("target"))
	if err != nil {
		return err
	}
	t := typeOf(callee)
	if !slices.Equal(op.OperandTypes(), t.Inputs) {
		return fmt.Errorf("passes %v, but @%s takes %v", op.OperandTypes(), callee.SymbolName(), t.Inputs)
	}
	return cmp.Or(sameKinds("results", op.ResultTypes(), "results of its callee", t.Results), verifyMarks(callee, true))
}

// verifyNoRecursion refuses sequences of a table that include each other.
func verifyNoRecursion(table *ir.Op) error {
	if len(table.Regions()) == 0 || table.Body() == nil {
		return nil
	}
	open := map[*ir.Op]bool{} // false for a sequence that is done
	var err error
	var visit func(sequence *ir.Op)
	visit = func(sequence *ir.Op) {
		if _, seen := open[sequence]; seen || !sequence.Is(NamedSequence) {
			return
		}
		open[sequence] = true
		for op := range sequence.PreOrder() {
			if err != nil || op.Name() != "transform.include" {
				continue
			}
			callee := Callee(op, op.Attr("target"))
			if open[callee] {
				err = sequence.Errorf("is recursive, which a named sequence may not be").
					WithNote(op, "this closes the cycle")
			}
			visit(callee)
		}
		open[sequence] = false
	}
	for op := range table.Body().Ops() {
		visit(op)
	}
	return err
}

// NeedlesslyConsumed returns the arguments that a named sequence marks as consumed though its body consumes none of
// them.
func NeedlesslyConsumed(sequence *ir.Op) (positions []int) {
	for i := range typeOf(sequence).Inputs {
		if sequence.Body() != nil && isMarked(sequence, i, script.Consumed) &&
			len(consumersOf(sequence.Body().Arg(i))) == 0 {
			positions = append(positions, i)
		}
	}
	return positions
}
