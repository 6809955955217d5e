package engine

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/check"
	"github.com/irexplorer/irexplorer/snapshots/internal/infer"
)

// RuleFrom writes a step as a user's rule, if it replaces one op without regions or effects by others.
//
// A step does not tell how much its rule looked at. So the rule starts with the ops that lead from the root to the
// values which its replacement uses, and takes in more of what feeds the root until the check finds it right.
func (e *Engine) RuleFrom(ctx context.Context, run Run, n int) (string, error) {
	s, err := e.replacementAt(ctx, run.Trace, n)
	if err != nil {
		return "", err
	}
	var first string
	for depth := 1; depth <= 4; depth++ {
		text := s.rule(depth)
		verdicts, err := e.CheckRules(ctx, text)
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		if err == nil && verdicts[0].Kind != check.Differs {
			return text, nil
		}
		if err == nil && first == "" {
			first = text
		}
	}
	if first == "" {
		return "", errNotPlain(n)
	}
	return first, nil // The step may well be a miscompile.
}

func errNotPlain(n int) error {
	return Invalid("step", "step %d is no plain rewrite, which replaces one op without regions or effects", n)
}

// A replacement is a step that gives the uses of one op's results to other values.
type replacement struct {
	name string
	root *ir.Op      // in the snapshot before
	with []*ir.Value // in the snapshot after
	// earlier maps each value after the step that it did not make to itself before.
	earlier map[*ir.Value]*ir.Value
	// lines has the text of each op of both snapshots, and aliases the lines that define those.
	lines   map[*ir.Op]string
	aliases []string
}

func (e *Engine) replacementAt(ctx context.Context, trace *snapshots.Trace, n int) (*replacement, error) {
	if n < 1 || n > trace.Len() {
		return nil, errNotPlain(n)
	}
	step := trace.Step(n)
	s := &replacement{name: "My" + ruleWord().ReplaceAllString(step.Name, ""), lines: map[*ir.Op]string{}}
	before, err := s.read(ctx, e, trace, n-1)
	if err != nil {
		return nil, err
	}
	after, err := s.read(ctx, e, trace, n)
	if err != nil {
		return nil, err
	}
	s.root = before[step.OpID]
	if s.root == nil || s.root.NumResults() == 0 || !isPlain(s.root) {
		return nil, errNotPlain(n)
	}
	s.earlier, s.with = map[*ir.Value]*ir.Value{}, make([]*ir.Value, s.root.NumResults())
	for id, old := range before {
		now := after[id]
		if now == nil || old == s.root {
			continue
		}
		s.pair(now, old)
		for i, operand := range old.Operands() {
			if operand.Op() == s.root && i < now.NumOperands() {
				s.with[operand.Index()] = now.Operand(i)
			}
		}
	}
	if slices.Contains(s.with, nil) {
		return nil, errNotPlain(n)
	}
	return s, nil
}

var ruleWord = lazy.Regexp(`\W`)

func isPlain(op *ir.Op) bool { return len(op.Regions()) == 0 && ir.IsEffectFree(op) }

// read parses a snapshot, and returns its ops by their ids.
func (s *replacement) read(
	ctx context.Context, e *Engine, trace *snapshots.Trace, n int,
) (map[snapshots.OpID]*ir.Op, error) {
	file, err := e.Snapshot(ctx, trace, n)
	if err != nil {
		return nil, err
	}
	rows, _ := trace.Rows(n, 0, math.MaxInt)
	ops := map[snapshots.OpID]*ir.Op{}
	for op := range file.Module.PreOrder() {
		if op.Pos.Line > 0 && ops[rows[op.Pos.Line-1].Op] == nil {
			row := rows[op.Pos.Line-1]
			ops[row.Op], s.lines[op] = op, trace.Unfold(row.Text)
		}
	}
	for _, row := range rows {
		if infer.DefinesAlias(row.Text) {
			s.aliases = append(s.aliases, row.Text)
		}
	}
	return ops, nil
}

// pair notes the values that an op, which stands in both snapshots, defines.
func (s *replacement) pair(now, old *ir.Op) {
	defined := func(op *ir.Op) []*ir.Value {
		values := op.Results()
		for _, region := range op.Regions() {
			for block := range region.Blocks() {
				values = append(values, block.Args()...)
			}
		}
		return values
	}
	if values, olds := defined(now), defined(old); len(values) == len(olds) {
		for i, v := range values {
			s.earlier[v] = olds[i]
		}
	}
}

// rule spells the replacement with so many levels of the ops that feed the root, and whatever more it needs.
func (s *replacement) rule(depth int) string {
	// The new side comes first, since what it uses must be known on the old.
	used := map[*ir.Value]bool{}
	after := collect(s.with, func(v *ir.Value, _ int) bool {
		isNew := s.earlier[v] == nil || ir.ConstantOf(v) != nil
		used[s.earlier[v]] = !isNew
		return isNew
	})
	var leadsToUsed func(v *ir.Value, levels int) bool
	leadsToUsed = func(v *ir.Value, levels int) bool {
		leads := func(operand *ir.Value) bool { return used[operand] || leadsToUsed(operand, levels-1) }
		return levels > 0 && v.Op() != nil && slices.ContainsFunc(v.Op().Operands(), leads)
	}
	before := collect(s.root.Results(), func(v *ir.Value, level int) bool {
		if used[v] || v.Op() == nil || !isPlain(v.Op()) {
			return false
		}
		return level < depth || ir.ConstantOf(v) != nil || leadsToUsed(v, 3)
	})
	var arguments []*ir.Value
	for _, op := range before {
		for _, v := range op.Operands() {
			if !slices.Contains(before, v.Op()) && !slices.Contains(arguments, v) {
				arguments = append(arguments, v)
			}
		}
	}
	text := fmt.Sprintf("module @%s {\n%s%s}\n", s.name,
		s.function("before", arguments, before, s.root.Results()), s.function("after", arguments, after, s.with))
	for _, definition := range slices.Backward(s.aliases) {
		if name, _, _ := strings.Cut(definition, " "); strings.Contains(text, name) &&
			!strings.Contains(text, definition) {
			text = definition + "\n" + text
		}
	}
	return text
}

// collect returns the ops behind some values, each after those that it uses, as far as takes accepts their results.
func collect(values []*ir.Value, takes func(v *ir.Value, level int) bool) (ops []*ir.Op) {
	seen := map[*ir.Op]bool{}
	var visit func(v *ir.Value, level int)
	visit = func(v *ir.Value, level int) {
		if seen[v.Op()] || !takes(v, level) || v.Op() == nil {
			return
		}
		seen[v.Op()] = true
		for _, operand := range v.Op().Operands() {
			visit(operand, level+1)
		}
		ops = append(ops, v.Op())
	}
	for _, v := range values {
		visit(v, 0)
	}
	return ops
}

// function prints a function of some ops. A value has the same name in both snapshots, so their lines fit together.
func (s *replacement) function(name string, arguments []*ir.Value, ops []*ir.Op, results []*ir.Value) string {
	spelled := func(values []*ir.Value, format func(*ir.Value) string) string {
		texts := make([]string, len(values))
		for i, v := range values {
			texts[i] = format(v)
		}
		return strings.Join(texts, ", ")
	}
	typeOf := func(v *ir.Value) string { return ir.Sprint(v.Type()) }
	declared := func(v *ir.Value) string { return v.String() + ": " + typeOf(v) }
	var text strings.Builder
	fmt.Fprintf(&text, "  func.func @%s(%s) -> (%s) {\n", name, spelled(arguments, declared), spelled(results, typeOf))
	for _, op := range ops {
		fmt.Fprintf(&text, "    %s\n", s.lines[op])
	}
	fmt.Fprintf(&text, "    return %s : %s\n  }\n", spelled(results, (*ir.Value).String), spelled(results, typeOf))
	return text.String()
}
