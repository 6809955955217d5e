package rules

import (
	"context"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/term"
)

func (r *Rule) apply(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	match, result := (&term.Term{Op: r.root}).Match(rw, op)
	if !result.OK() {
		return result
	}
	var mapping ir.Mapping
	arguments := make([]interp.Value, len(r.arguments))
	for i, argument := range r.arguments {
		mapping.Map(r.After.Body().Arg(i), match.Value(argument))
		if r.isConstant(i) {
			arguments[i] = valueOf(ir.ConstantOf(match.Value(argument)))
		}
	}
	if refusal := r.Refusal(arguments); refusal != "" {
		return rw.Decline("%s", refusal)
	}
	block, last := op.Block(), op.Prev()
	exit := r.After.Body().Last()
	for model := r.After.Body().First(); model != exit; model = model.Next() {
		mapping.MapAll(model.Results(), inline(rw, model, &mapping))
	}
	first := block.First()
	if last != nil {
		first = last.Next()
	}
	var made []*ir.Op
	for each := first; each != op; each = each.Next() {
		made = append(made, each)
	}
	rw.Replace(op, lookUp(&mapping, exit.Operands())...)
	for _, each := range slices.Backward(made) {
		if ir.IsTriviallyDead(each) {
			rw.Erase(each)
		}
	}
	return rewrite.Applied
}

func lookUp(mapping *ir.Mapping, values []*ir.Value) []*ir.Value {
	for i, v := range values {
		values[i] = mapping.Lookup(v)
	}
	return values
}

// inline copies an op of @after to the insertion point, and folds it if all its operands are constants.
func inline(rw *rewrite.Rewriter, model *ir.Op, mapping *ir.Mapping) []*ir.Value {
	operands := lookUp(mapping, model.Operands())
	isVariable := func(v *ir.Value) bool { return ir.ConstantOf(v) == nil }
	if len(operands) > 0 && len(model.Regions()) == 0 && !slices.ContainsFunc(operands, isVariable) {
		state := model.State()
		state.Operands, state.Loc = operands, rw.Loc
		return rw.CreateOrFold(state)
	}
	copied := model.Clone(mapping)
	for op := range copied.PreOrder() {
		op.SetLoc(rw.Loc)
	}
	return rw.Insert(copied).Results()
}

// mostElements bounds a constant that a rule takes as an argument.
const mostElements = 1 << 16

// valueOf returns a constant as the interpreter holds it, or nil if its numbers are not known.
func valueOf(a ir.Attr) interp.Value {
	switch a := a.(type) {
	case ir.IntAttr, ir.FloatAttr:
		return a
	case *ir.DenseElements:
		if a.Len() > mostElements || !ir.IsScalar(a.Type.Dims().Elem) {
			return nil
		}
		array := &interp.Array{Shape: a.Type.Dims().Shape, Elems: make([]interp.Value, a.Len())}
		for i := range array.Elems {
			array.Elems[i] = a.At(i)
		}
		return array
	}
	return nil
}

// Refusal says why the rule does not apply with these values of its arguments, or returns "". It reads only those that
// are constants.
func (r *Rule) Refusal(arguments []interp.Value) string {
	var constants []interp.Value
	var texts []string
	for i, value := range arguments {
		if !r.isConstant(i) {
			continue
		}
		text := interp.FormatAll(value)
		if strings.Contains(text, "poison") {
			return "poison is no constant"
		}
		constants, texts = append(constants, value), append(texts, text)
	}
	if r.when == nil {
		return ""
	}
	const fuel = 100_000 // It is so little that the run need not be cancelled.
	r.mu.Lock()
	defer r.mu.Unlock()
	outcome := r.program.Run(context.Background(), r.when, [][]interp.Value{constants}, interp.Config{Fuel: fuel})
	switch call := "@when(" + strings.Join(texts, ", ") + ")"; {
	case outcome.Stop != nil:
		return call + " does not return: " + outcome.Stop.Reason
	case outcome.Lanes[0].Results[0] != ir.True:
		return call + " is " + interp.Format(outcome.Lanes[0].Results[0])
	}
	return ""
}

// summary spells the rule as algebra.
func (r *Rule) summary() string {
	sentence := "Your rule: " + expression(r.Before) + " becomes " + expression(r.After)
	if r.when != nil {
		sentence += ", if @when holds"
	}
	return sentence + "."
}

// expression spells what a function returns, like muli(x, 2), as far as that is short.
func expression(function *ir.Op) string {
	room := 24
	var spell func(v *ir.Value) string
	spell = func(v *ir.Value) string {
		room--
		switch op := v.Op(); {
		case ir.ConstantOf(v) != nil:
			number, _, _ := strings.Cut(ir.Sprint(ir.ConstantOf(v)), " : ")
			return number
		case op == nil || room < 0:
			return v.Name
		default:
			var operands []string
			for _, operand := range op.Operands() {
				operands = append(operands, spell(operand))
			}
			return strings.TrimPrefix(op.Name(), op.DialectName()+".") + "(" + strings.Join(operands, ", ") + ")"
		}
	}
	return spell(function.Body().Last().Operand(0))
}
