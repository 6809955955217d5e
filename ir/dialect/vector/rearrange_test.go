package vector

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/builtin"
	"github.com/irexplorer/irexplorer/ir/dialect/funcs"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// elementAt follows one element of v back to the argument or constant that it is, by the definition of each op.
func elementAt(v *ir.Value, at []int64) string {
	op := v.Op()
	if op == nil {
		return fmt.Sprint(v.Index(), at)
	}
	switch constant := ir.ConstantOf(v).(type) {
	case *ir.DenseElements:
		return constant.At(int(linear(at, shapeOf(v.Type())))).String()
	case ir.IntAttr:
		return constant.String()
	}
	source, from := op.Operand(0), shapeOf(op.Operand(0).Type())
	switch position := op.IntsAttr("static_position"); op.Def() {
	case Extract:
		return elementAt(source, slices.Concat(position, at))
	case Insert:
		if slices.Equal(at[:len(position)], position) {
			return elementAt(source, at[len(position):])
		}
		return elementAt(op.Operand(1), at)
	case ExtractStridedSlice:
		return elementAt(source, shifted(at, slices.Concat(op.IntsAttr("offsets"), make([]int64, len(at))), 1))
	case InsertStridedSlice:
		within := shifted(at, op.IntsAttr("offsets"), -1)
		sizes := slices.Concat(slices.Repeat([]int64{1}, len(at)-len(from)), from)
		if slices.EqualFunc(within, sizes, func(i, size int64) bool { return i >= 0 && i < size }) {
			return elementAt(source, within[len(at)-len(from):])
		}
		return elementAt(op.Operand(1), at)
	case Broadcast:
		within := slices.Clone(at[len(at)-len(from):])
		for d, size := range from {
			within[d] %= size
		}
		return elementAt(source, within)
	case transpose:
		within := make([]int64, len(at))
		for d, was := range op.IntsAttr("permutation") {
			within[was] = at[d]
		}
		return elementAt(source, within)
	case ShapeCast:
		return elementAt(source, delinearized(linear(at, shapeOf(v.Type())), from))
	case fromElements:
		return elementAt(op.Operand(int(linear(at, shapeOf(v.Type())))), nil)
	case toElements:
		return elementAt(source, delinearized(int64(v.Index()), from))
	}
	panic("no definition for " + op.Name())
}

// A chain builds a function that rearranges its arguments at random.
type chain struct {
	*rand.Rand
	rw   *rewrite.Rewriter
	body *ir.Block
}

func (c chain) shape(rank int) []int64 {
	shape := make([]int64, rank)
	for d := range shape {
		shape[d] = max(1, c.Int64N(4))
	}
	return shape
}

func (c chain) input(shape []int64) *ir.Value {
	if len(shape) == 0 {
		return c.body.AddArg(ir.I32, ir.Unknown)
	}
	t := ir.Vector(shape, ir.I32)
	if c.IntN(4) > 0 {
		return c.body.AddArg(t, ir.Unknown)
	}
	elements := make([]ir.Attr, t.NumElements())
	for i := range elements {
		elements[i] = ir.IntOf(ir.I32, c.Int64N(1000))
	}
	return arith.Const(c.rw, ir.Dense(t, elements...))
}

// box returns the offsets and sizes of a box within a shape.
func (c chain) box(shape []int64) (offsets, sizes []int64) {
	for _, size := range shape {
		offset := c.Int64N(size)
		offsets, sizes = append(offsets, offset), append(sizes, 1+c.Int64N(size-offset))
	}
	return offsets, sizes
}

func (c chain) extend(v *ir.Value) *ir.Value {
	shape := shapeOf(v.Type())
	if len(shape) == 0 {
		return c.rw.Value(Broadcast, ir.Vector(c.shape(1+c.IntN(2)), ir.I32), []*ir.Value{v})
	}
	depth := 1 + c.IntN(len(shape))
	offsets, sizes := c.box(shape)
	order := make([]int64, len(shape))
	for d, from := range c.Perm(len(shape)) {
		order[d] = int64(from)
	}
	switch c.IntN(7) {
	case 0:
		return c.rw.Create(ExtractAt(v, numbers(offsets[:depth])...)).Result(0)
	case 1:
		return c.rw.Create(InsertAt(c.input(shape[depth:]), v, numbers(offsets[:depth])...)).Result(0)
	case 2:
		return c.rw.Create(SliceOf(v, offsets[:depth], sizes[:depth])).Result(0)
	case 3:
		part := sizes[depth-1:]
		return c.rw.Value(InsertStridedSlice, v.Type(), []*ir.Value{c.input(part), v}, intArray("offsets", offsets),
			unitStrides(len(part)))
	case 4:
		return transposed(c.rw, v, order)
	case 5:
		return c.rw.Value(ShapeCast, ir.Vector(permuted(shape, order), ir.I32), []*ir.Value{v})
	}
	wider := c.shape(len(shape) + c.IntN(2))
	for d, size := range shape {
		if size > 1 {
			wider[len(wider)-len(shape)+d] = size
		}
	}
	return c.rw.Value(Broadcast, ir.Vector(wider, ir.I32), []*ir.Value{v})
}

func allElements(v *ir.Value) (elements []string) {
	for at := range interp.Positions(shapeOf(v.Type())) {
		elements = append(elements, elementAt(v, at))
	}
	return elements
}

func TestRulesKeepEveryElementInItsPlace(t *testing.T) {
	dialects := ir.NewRegistry(builtin.Dialect(), funcs.Dialect(), arith.Dialect(), ub.Dialect(), Dialect())
	driver := rewrite.Greedy{
		Patterns: rewrite.NewPatternSet(rewrite.CanonicalPatterns(dialects)...), MustConverge: true,
	}
	const chains = 5000
	changes := 0
	for seed := range uint64(chains) {
		c := chain{Rand: rand.New(rand.NewPCG(seed, 0)), rw: rewrite.New(t.Context(), rewrite.Options{})}
		function := ir.NewOp(&ir.State{
			Def: funcs.Func, Attrs: []ir.NamedAttr{ir.Named(ir.SymbolNameAttr, ir.String("f"))},
		})
		c.body = c.rw.CreateBlock(function.Region(0))
		v := c.input(c.shape(c.IntN(4)))
		for range 2 + c.IntN(4) {
			v = c.extend(v)
		}
		end := c.rw.Create(&ir.State{Def: funcs.Return, Operands: []*ir.Value{v}})
		function.SetAttr("function_type", ir.TypeAttr{Type: ir.Function(ir.TypesOf(c.body.Args()), end.OperandTypes())})
		before, want := asm.PrintOp(function, asm.PrintOptions{}), allElements(v)
		changed, err := driver.Run(c.rw, function)
		if err == nil {
			err = ir.Verify(function, dialects)
		}
		if err != nil {
			t.Fatalf("%v\n%s", err, before)
		}
		if !slices.Equal(allElements(end.Operand(0)), want) {
			t.Fatalf("%s\nbecame\n%s", before, asm.PrintOp(function, asm.PrintOptions{}))
		}
		if changed {
			changes++
		}
	}
	if changes < chains/2 {
		t.Errorf("rules applied to only %d of %d chains", changes, chains)
	}
}
