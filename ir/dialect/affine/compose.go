package affine

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// An application is a map with its operands: the dimensions, then the symbols.
type application struct {
	affine.Map
	operands []*ir.Value
}

func (a application) equal(b application) bool {
	return a.Map == b.Map && slices.Equal(a.operands, b.operands)
}

// inputs gathers the operands of a new map.
type inputs struct{ dims, symbols []*ir.Value }

func (a application) inputs() inputs {
	return inputs{slices.Clone(a.operands[:a.NumDims()]), slices.Clone(a.operands[a.NumDims():])}
}

func (in *inputs) add(v *ir.Value, symbol, reuse bool) affine.Expr {
	list, expr := &in.dims, affine.Dim
	if symbol {
		list, expr = &in.symbols, affine.Symbol
	}
	i := slices.Index(*list, v)
	if i < 0 || !reuse {
		i, *list = len(*list), append(*list, v)
	}
	return expr(i)
}

// adopt adds the operands of a, and returns its results as expressions over them.
func (in *inputs) adopt(a application, reuse bool) []affine.Expr {
	exprs := make([]affine.Expr, len(a.operands))
	for i, v := range a.operands {
		exprs[i] = in.add(v, i >= a.NumDims(), reuse)
	}
	return slices.Clone(a.rebuilt(exprs, *in).Results())
}

func (in *inputs) apply(results []affine.Expr) application {
	return application{affine.NewMap(len(in.dims), len(in.symbols), results...), slices.Concat(in.dims, in.symbols)}
}

// rebuilt returns a with each input replaced by an expression over other operands.
func (a application) rebuilt(exprs []affine.Expr, in inputs) application {
	m := a.Replace(exprs[:a.NumDims()], exprs[a.NumDims():], len(in.dims), len(in.symbols))
	return application{m, slices.Concat(in.dims, in.symbols)}
}

// reclassified turns the inputs of one class that pass a test into inputs of the other, after those that it has.
func (a application) reclassified(fromSymbols bool, test func(*ir.Value) bool) application {
	var in inputs
	exprs := make([]affine.Expr, len(a.operands))
	var moved []int
	for i, v := range a.operands {
		if symbol := i >= a.NumDims(); symbol == fromSymbols && test(v) {
			moved = append(moved, i)
		} else {
			exprs[i] = in.add(v, symbol, false)
		}
	}
	for _, i := range moved {
		exprs[i] = in.add(a.operands[i], !fromSymbols, false)
	}
	if moved == nil {
		return a
	}
	return a.rebuilt(exprs, in)
}

func (a application) input(i int) affine.Expr {
	if i < a.NumDims() {
		return affine.Dim(i)
	}
	return affine.Symbol(i - a.NumDims())
}

// canonical makes a symbol of whatever can be one, writes constants into the map, and drops unused and repeated
// operands.
func (a application) canonical() application {
	if len(a.operands) == 0 {
		return a
	}
	a = a.reclassified(false, func(v *ir.Value) bool { return scopeOfValue(v).isSymbol(v) })
	a = a.reclassified(true, func(v *ir.Value) bool {
		s := scopeOfValue(v)
		return !s.isSymbol(v) && s.isDim(v)
	})
	var in inputs
	exprs := make([]affine.Expr, len(a.operands))
	for i, v := range a.operands {
		symbol := i >= a.NumDims()
		if n, constant := ir.ConstantInt(v); !a.Contains(a.input(i)) || symbol && constant {
			exprs[i] = affine.Const(n)
		} else {
			exprs[i] = in.add(v, symbol, true)
		}
	}
	return a.rebuilt(exprs, in)
}

func applicationOf(op *ir.Op) application { return application{mapOf(op, "map"), op.Group("inputs")} }

// maxCompositions bounds how many affine.apply ops one composition absorbs, as a shared one is absorbed at each use.
const maxCompositions = 256

// composed absorbs the affine.apply ops that give a's operands, and simplifies.
func (a application) composed() application {
	for range maxCompositions {
		var changed bool
		a, changed = a.absorbedOne()
		if !changed {
			break
		}
	}
	a = a.canonical()
	a.Map = a.Simplify()
	return a
}

func (a application) absorbedOne() (application, bool) {
	for i, v := range a.operands {
		if rejoined, ok := a.rejoined(i); ok {
			return rejoined, true
		}
		if v.DefinedBy(Apply) == nil {
			continue
		}
		var in inputs
		exprs := make([]affine.Expr, len(a.operands))
		for j, v := range a.operands {
			if j != i {
				exprs[j] = in.add(v, j >= a.NumDims(), false)
			}
		}
		exprs[i] = in.adopt(applicationOf(v.Op()).canonical(), false)[0]
		return a.rebuilt(exprs, in), true
	}
	return a, false
}

// store puts the map and its operands in an op.
func (a application) store(op *ir.Op, group, attr string) {
	op.SetGroup(group, a.operands...)
	op.SetAttr(attr, ir.MapAttr{Map: a.Map})
}

// create makes the affine.apply of a map with one result.
func (a application) create(rw *rewrite.Rewriter) *ir.Value {
	return rw.Value(Apply, ir.Index, a.operands, ir.Named("map", ir.MapAttr{Map: a.Map}))
}

// ComposedApply makes an affine.apply of a map with one result, absorbing those that give its operands.
func ComposedApply(rw *rewrite.Rewriter, m affine.Map, operands []*ir.Value) *ir.Value {
	return application{m, operands}.composed().create(rw)
}
