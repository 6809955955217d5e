package transform

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

var anyLoop = targetKind{"loops", ir.Declares[ir.Loop]}

// rewriting returns the behaviour of an op that changes each of its targets, and has no results.
func rewriting(kind targetKind, change func(s *state, op, target *ir.Op) error) behaviour {
	return onEach(kind, func(s *state, op, target *ir.Op) (payload, error) {
		if err := s.checkApart(op, target); err != nil {
			return nil, err
		}
		return nil, change(s, op, target)
	})
}

func (s *state) annotate(op *ir.Op) ([]payload, error) {
	targets, values := s.payloadOf(op.Operand(0)), payload{{Param: ir.Unit}}
	if param := op.Named("param"); param != nil {
		values = s.payloadOf(param)
	}
	if len(values) != 1 && len(values) != len(targets) {
		return nil, failf(op, "has %d values for %d ops", len(values), len(targets))
	}
	name := op.StringAttr("name")
	if name == "" {
		return nil, op.Errorf("needs a name for the attribute")
	}
	for i, target := range targets {
		value := values[i%len(values)].Param
		if err := s.checkAnnotation(op, target.Op, name, value); err != nil {
			return nil, err
		}
		s.rw.SetAttr(target.Op, name, value)
	}
	return nil, nil
}

// checkAnnotation refuses an attribute that would make the IR invalid, which no snapshot may be.
func (s *state) checkAnnotation(op, target *ir.Op, name string, value ir.Attr) error {
	prefix, _, dotted := strings.Cut(name, ".")
	check := func() error { return ir.Verify(target, s.passes.Dialects()) }
	switch {
	case target.Def().IsInherent(name) || name == ir.SymbolNameAttr || name == ir.VisibilityAttr:
		if err := s.checkApart(op, target); err != nil && script.Plays(target, script.Applies) {
			return err
		}
		// Other ops may rely on what this one says.
		check = func() error { return ir.Verify(target.Root(), s.passes.Dialects()) }
	case dotted && s.passes.Dialects().Dialect(prefix) != nil:
	case target.Def().Verify != nil:
		check = func() error { return target.Def().Verify(target) }
	default:
		return nil
	}
	old := target.Attr(name)
	target.SetAttr(name, value)
	defer target.SetAttr(name, old)
	if err := check(); err != nil {
		return withCause(op.Errorf("would make the payload invalid"), target, err)
	}
	return nil
}

// withCause adds an error as a note, at its own place or else at the target.
func withCause(d *ir.Diagnostic, target *ir.Op, err error) *ir.Diagnostic {
	cause, ok := errors.AsType[*ir.Diagnostic](err)
	if !ok {
		return d.WithNote(target, "%v", err)
	}
	note := *cause
	note.Severity, note.Notes = ir.Note, nil
	d.Notes = slices.Concat(d.Notes, []*ir.Diagnostic{&note}, cause.Notes)
	return d
}

func (s *state) verify(op, target *ir.Op) (payload, error) {
	if err := ir.Verify(target, s.passes.Dialects()); err != nil {
		return nil, withCause(op.Errorf("finds the payload invalid"), target, err)
	}
	return nil, nil
}

// hoisting returns the behaviour of an op that hoists out of each of its loops.
func hoisting(from func(*rewrite.Rewriter, *ir.Op)) behaviour {
	return rewriting(anyLoop, func(s *state, _, loop *ir.Op) error {
		from(s.rw, loop)
		return nil
	})
}

func (s *state) applyCSE(_, target *ir.Op) error {
	stage, err := s.passes.Stage("cse", "")
	if err != nil {
		return err
	}
	return stage.Instance.Run(s.env, target)
}

// applyDCE visits users before what they use, and again any op that loses a user.
func (s *state) applyDCE(_, target *ir.Op) error {
	work := slices.Collect(target.PreOrder())[1:]
	for len(work) > 0 {
		op := work[len(work)-1]
		work = work[:len(work)-1]
		if op.Erased() || !ir.IsTriviallyDead(op) {
			continue
		}
		var definers []*ir.Op
		for user := range op.PreOrder() {
			for _, v := range user.Operands() {
				if v.Op() != nil && target.Defines(v) {
					definers = append(definers, v.Op())
				}
			}
		}
		if s.rw.Try(rewrite.EraseDead, op).OK() {
			work = append(work, definers...)
		}
	}
	return nil
}

// maxRounds bounds how often patterns and CSE take turns.
const maxRounds = 50

func (s *state) applyPatterns(op, target *ir.Op) error {
	driver := &rewrite.Greedy{
		MaxIterations: int(op.IntAttr("max_iterations")), MaxRewrites: int(op.IntAttr("max_num_rewrites")),
		MustConverge: true,
	}
	for descriptor := range op.Region(0).PreOrder() {
		if !script.Plays(descriptor, script.DescribesPatterns) {
			return descriptor.Errorf("names patterns that are not built in; run your own compiler (--compiler)")
		}
		if s.canonical == nil {
			s.canonical = rewrite.NewPatternSet(rewrite.CanonicalPatterns(s.passes.Dialects())...)
		}
		driver.Patterns = s.canonical
	}
	if driver.MaxRewrites == 0 { // To the driver that means no bound.
		driver.Patterns = nil
	}
	// Constants and blocks belong to the region around a target that is not isolated, which must stay as it is.
	if !target.Has(ir.IsolatedFromAbove) {
		driver.KeepConstants, driver.Regions = true, rewrite.Disabled
	}
	for range maxRounds {
		if _, err := driver.Run(s.rw, target); err != nil {
			return silenceable(withCause(op.Errorf("could not apply its patterns until nothing changed"), target, err))
		}
		if op.Attr("apply_cse") == nil {
			return nil
		}
		before := s.tracker.changes
		if err := s.applyCSE(op, target); err != nil || s.tracker.changes == before {
			return err
		}
	}
	return op.Errorf("still finds work for patterns and CSE after %d rounds", maxRounds)
}

func (s *state) applyPass(op *ir.Op) ([]payload, error) {
	name := op.StringAttr("pass_name")
	if name == interpreterName {
		return nil, op.Errorf("cannot start another interpreter; use transform.include")
	}
	var options []string
	for _, option := range op.Attr("options").(*ir.DictAttr).Entries {
		value := s.optionText(op, option.Value)
		if strings.ContainsAny(value, " \t\n") {
			value = "{" + value + "}"
		}
		options = append(options, option.Name+"="+value)
	}
	stage, err := s.passes.Stage(name, strings.Join(options, " "))
	if err != nil {
		return nil, op.Errorf("cannot set up its pass: %v", err)
	}
	targets := s.payloadOf(op.Named("target"))
	if prepare := stage.Instance.Prepare; prepare != nil {
		stage.Instance.Run = prepare(s.root.Root())
	}
	for _, target := range targets {
		if target.Op.Erased() {
			continue
		}
		if err := s.runPass(op, stage, target.Op); err != nil {
			return nil, err
		}
	}
	return []payload{targets}, nil
}

func (s *state) runPass(op *ir.Op, stage *pass.Stage, target *ir.Op) error {
	refuse := func(reason string) error {
		return target.Errorf("%s, so '%s' cannot run on it", reason, stage.Pass.Name).WithNote(op,
			"this op applies the pass")
	}
	switch anchor := stage.Pass.Anchor; {
	case !target.Has(ir.IsolatedFromAbove):
		return refuse("is not isolated from above")
	case anchor != "" && anchor != target.Name():
		return refuse(fmt.Sprintf("is no '%s'", anchor))
	}
	if err := s.checkApart(op, target); err != nil {
		return err
	}
	if err := stage.Instance.Run(s.env, target); err != nil {
		return silenceable(withCause(op.Errorf("ran '%s', which failed", stage.Pass.Name), target, err))
	}
	return nil
}

// optionText spells the value of a pass's option as a command line would.
func (s *state) optionText(op *ir.Op, value ir.Attr) string {
	switch value := value.(type) {
	case ir.StringAttr:
		return value.Value
	case script.ParamOperand:
		if op == nil { // It is the value of a parameter, and so refers to none.
			return value.String()
		}
		params := s.payloadOf(op.Operand(1 + int(value.Index)))
		return strings.Join(lists.Map(params, func(e entity) string { return s.optionText(nil, e.Param) }), ",")
	case *ir.ArrayAttr:
		return strings.Join(lists.Map(value.Elems, func(item ir.Attr) string { return s.optionText(op, item) }), ",")
	}
	var text ir.Text
	text.AttrWithoutType(value)
	return string(text.Buf)
}
