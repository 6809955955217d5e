package engine_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/ir/term"
	"github.com/irexplorer/irexplorer/snapshots/check"
)

// An odometer leads a function that makes choices through every combination of them.
type odometer struct {
	digits, bases []int
	at            int
}

func choose[T any](o *odometer, choices []T) T {
	if o.at == len(o.digits) {
		o.digits, o.bases = append(o.digits, 0), append(o.bases, len(choices))
	}
	o.at++
	return choices[o.digits[o.at-1]]
}

func (o *odometer) next() bool {
	o.at = 0
	for last := len(o.digits) - 1; last >= 0; last-- {
		if o.digits[last]++; o.digits[last] < o.bases[last] {
			return true
		}
		o.digits, o.bases = o.digits[:last], o.bases[:last]
	}
	return false
}

var types = []ir.Type{ir.I1, ir.Int(4), ir.I64, ir.Index, ir.Float(apfloat.TF32), ir.F32, ir.F64, ir.Complex(ir.F32)}

var vectors = []ir.Type{ir.Vector([]int64{2}, ir.I1), ir.Vector([]int64{2}, ir.Int(2))}

// constantsOf lists every integer of at most 4 bits, and the edges of other types.
func constantsOf(t ir.Type) []ir.Attr {
	constants := []ir.Attr{ub.PoisonAttr{}}
	switch t := t.(type) {
	case *ir.FloatType:
		for _, x := range []float64{0, math.Copysign(0, -1), 1, 2.5, math.Inf(1), math.Inf(-1), math.NaN()} {
			value, _ := apfloat.FromFloat64(apfloat.F64, x).Convert(t.Format, apfloat.NearestEven)
			constants = append(constants, ir.FloatAttr{Value: value})
		}
	case *ir.ComplexType:
		parts := constantsOf(t.Elem)[1:]
		for i, re := range parts {
			constants = append(constants, ir.Array(re, parts[(i+1)%len(parts)]), ir.Array(re, parts[0]))
		}
		constants = append(constants, ir.Array(parts[1], parts[1]))
	case *ir.VectorType:
		elements := constantsOf(t.Elem)[1:]
		for _, first := range elements {
			for _, second := range elements {
				constants = append(constants, ir.Dense(t, first, second))
			}
		}
	default:
		numbers := []int64{0, 1, -1, 60, math.MinInt64, math.MaxInt64}
		if width := ir.BitWidth(t); width <= 4 {
			numbers = nil
			for n := range int64(1) << width {
				numbers = append(numbers, n)
			}
		}
		for _, n := range numbers {
			constants = append(constants, ir.IntAttr{Type: t, Value: apint.New(ir.BitWidth(t), n)})
		}
	}
	return constants
}

// valuesOf lists what an attribute can be. Of fast-math flags it has none, and those that rules ask for.
func valuesOf(spec ir.AttrSpec) (values []ir.Attr) {
	switch enum := spec.Kind.Enum; {
	case enum == arith.Overflow:
		return []ir.Attr{enum.Attr(0), enum.Attr(1), enum.Attr(2), enum.Attr(3)}
	case enum == arith.FastMath:
		return []ir.Attr{enum.Attr(0), enum.Attr(2 | 8), enum.Attr(32), enum.Attr(1 | 8)}
	case enum != nil:
		for _, c := range enum.Cases {
			values = append(values, enum.Attr(c.Value))
		}
	default:
		values = []ir.Attr{ir.Unit}
	}
	if spec.Optional {
		values = append(values, nil)
	}
	return values
}

// An instance is a function whose body is the left side of an equation.
type instance struct {
	*odometer
	types  []ir.Type
	body   *ir.Block
	values map[*term.Term]*ir.Value
	terms  []*term.Term
}

func (in *instance) typeOf(spec ir.ValueSpec) ir.Type {
	return choose(in.odometer, slices.DeleteFunc(slices.Clone(in.types), func(t ir.Type) bool {
		return !spec.Type.Allows(t)
	}))
}

// add appends the ops of t, in which constants are arguments still.
func (in *instance) add(t *term.Term, typ func() ir.Type) *ir.Value {
	if in.values[t] != nil {
		return in.values[t]
	}
	in.terms = append(in.terms, t)
	if t.Op == nil {
		in.values[t] = in.body.AddArg(typ(), ir.Unknown)
		return in.values[t]
	}
	def := t.Op.Def
	state := &ir.State{Def: def, Types: []ir.Type{typ()}}
	for _, spec := range def.Results[1:] {
		state.Types = append(state.Types, in.typeOf(spec))
	}
	for i, operand := range t.Op.Operands {
		state.Operands = append(state.Operands, in.add(operand, func() ir.Type {
			if def.Traits&ir.SameOperandAndResultTypes != 0 || def == arith.Select && i > 0 {
				return state.Types[0]
			}
			return in.typeOf(def.Operands[i])
		}))
	}
	for _, spec := range def.Attrs {
		state.Attrs = append(state.Attrs, ir.Named(spec.Name, valuesOf(spec)[0]))
	}
	op := ir.NewOp(state)
	in.body.InsertBefore(in.body.Last(), op)
	in.values[t] = op.Result(t.Result)
	return in.values[t]
}

// instantiate returns a module whose function holds one instance of e, and its root. It returns nil for choices that
// do not fit together. A special instance may hold vectors, and has constants for its variables too.
func instantiate(t *testing.T, o *odometer, e term.Equation, special bool) (module, root *ir.Op) {
	file, err := asm.Parse("term.mlir", []byte("func.func @before() { return }"), asm.Config{Registry: all.Dialects()})
	if err != nil {
		t.Fatal(err)
	}
	function := file.Module.Body().First()
	in := &instance{odometer: o, types: types, body: function.Body(), values: map[*term.Term]*ir.Value{}}
	if special {
		in.types = slices.Concat(types, vectors)
	}
	root = in.add(e.Before, func() ir.Type { return in.typeOf(e.Before.Op.Def.Results[0]) }).Op()
	var results []*ir.Value
	for i, after := range e.After {
		if after != nil {
			results = append(results, root.Result(i))
		}
	}
	in.body.Last().SetOperands(results)
	retype := func() {
		function.SetAttr("function_type",
			ir.TypeAttr{Type: ir.Function(ir.TypesOf(in.body.Args()), ir.TypesOf(results))})
	}
	retype()
	if ir.Verify(file.Module, all.Dialects()) != nil {
		return nil, nil
	}
	for _, each := range in.terms {
		v := in.values[each]
		if each.Op != nil {
			for _, spec := range each.Op.Def.Attrs {
				v.Op().SetAttr(spec.Name, choose(o, valuesOf(spec)))
			}
		} else if each.Constant != nil || special {
			fitting := slices.DeleteFunc(constantsOf(v.Type()), func(a ir.Attr) bool {
				return each.Constant != nil && !each.Matches(a)
			})
			if len(fitting) == 0 {
				return nil, nil
			}
			constant := ir.NewOp(root.Def().Dialect().Materialize(choose(o, fitting), v.Type()))
			in.body.InsertBefore(in.body.First(), constant)
			v.ReplaceAllUses(constant.Result(0))
			in.body.EraseArgs(func(arg *ir.Value) bool { return arg == v })
		}
	}
	retype()
	return file.Module, root
}

// try applies a rule to one instance, and fails if that changes the meaning.
func try(t *testing.T, rule *rewrite.Pattern, module, root *ir.Op) (fired bool) {
	after := module.Body().First()
	before := after.Clone(new(ir.Mapping))
	after.SetAttr(ir.SymbolNameAttr, ir.String("after"))
	module.Body().InsertBefore(after, before)
	rw := rewrite.New(t.Context(), rewrite.Options{})
	if err := rw.Run(func() error { fired = rw.Try(rule, root).OK(); return nil }); err != nil {
		t.Fatal(err)
	}
	if !fired {
		return false
	}
	if err := ir.Verify(module, all.Dialects()); err != nil {
		t.Fatalf("%v\n%s", err, asm.PrintOp(module, asm.PrintOptions{}))
	}
	verdict, err := check.CompareFunctions(t.Context(), before, after, nil, check.Options{Inputs: 32})
	if err != nil || verdict.Kind == check.Differs {
		t.Fatalf("%v %v\n%s", verdict, err, asm.PrintOp(module, asm.PrintOptions{}))
	}
	return verdict.Kind == check.Same
}

func TestEveryTermIsRight(t *testing.T) {
	rules := rewrite.CanonicalPatterns(all.Dialects())
	for _, dialect := range all.Dialects().Dialects() {
		for _, def := range dialect.Ops() {
			rules = append(rules, rewrite.FoldsOf(def)...)
		}
	}
	for _, rule := range rules {
		equations, _ := rule.Algebra.(term.Equations)
		for i, e := range equations {
			t.Run(fmt.Sprint(rule.Root, "/", rule.Name, "/", i), func(t *testing.T) {
				t.Parallel()
				checks := func(special bool) (fired bool) {
					for o, more := new(odometer), true; more; more = o.next() {
						if module, root := instantiate(t, o, e, special); module != nil && try(t, rule, module, root) {
							fired = true
						}
					}
					return fired
				}
				// A few rules are only for vectors, or only for constants.
				if !checks(false) && !checks(true) {
					t.Errorf("no instance of %s was checked", equations.Sides()[i])
				}
			})
		}
	}
}
