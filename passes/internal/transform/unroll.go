package transform

import (
	"math/big"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/affine"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/scf"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// maxUnrolledOps bounds the size of an unrolled body.
const maxUnrolledOps = 1 << 20

var countedLoop = targetKind{"scf.for and affine.for", func(op *ir.Op) bool {
	return op.Is(scf.For) || op.Is(affine.For)
}}

// An unrolling makes a loop do the work of several iterations in each. A copy of the loop after it does those that are
// left over, and either gives way to its body if it runs once.
type unrolling struct {
	rw     *rewrite.Rewriter
	loop   *ir.Op
	factor int64
}

func (s *state) unroll(op, loop *ir.Op) error {
	u := unrolling{rw: s.rw, loop: loop, factor: op.IntAttr("factor")}
	size := int64(len(slices.Collect(loop.Region(0).PreOrder())))
	if u.factor > maxUnrolledOps/size {
		return op.Errorf("would make a body past the limit of %d ops", maxUnrolledOps).WithNote(loop,
			"this is the loop")
	}
	plan := u.planSCF
	if loop.Is(affine.For) {
		plan = u.planAffine
	}
	change, obstacle := plan()
	if change == nil {
		return silenceable(op.Errorf("cannot unroll a loop by %d: %s", u.factor, obstacle).WithNote(loop,
			"this is the loop"))
	}
	if size > 1 {
		s.rw.Loc = loop.Loc()
		s.rw.Do(unrollStep.On(loop), change)
	}
	return nil
}

// addRemainder puts a copy of the loop after it, which goes on from its results, and returns that.
func (u unrolling) addRemainder() *ir.Op {
	u.rw.After(u.loop)
	rest := u.rw.Clone(u.loop, nil)
	for i, result := range u.loop.Results() {
		u.rw.ReplaceUses(result, rest.Result(i))
		u.rw.SetOperand(rest, rest.NumOperands()-rest.NumResults()+i, result)
	}
	return rest
}

// repeatBody appends the further copies of the body. Advance returns the induction variable of copy i.
func (u unrolling) repeatBody(advance func(iv *ir.Value, i int64) *ir.Value) {
	body := u.loop.Body()
	yield, iv, usesIV := body.Last(), body.Arg(0), !body.Arg(0).Unused()
	original, carried := slices.Collect(body.Ops()), yield.Operands()
	u.rw.Before(yield)
	for i := int64(1); i < u.factor; i++ {
		var m ir.Mapping
		m.MapAll(body.Args()[1:], carried)
		if usesIV {
			m.Map(iv, advance(iv, i))
		}
		for _, op := range original[:len(original)-1] {
			u.rw.Clone(op, &m)
		}
		for j, v := range yield.Operands() {
			carried[j] = m.Lookup(v)
		}
	}
	u.rw.Modify(yield, func() { yield.SetOperands(carried) })
}

// inline replaces a loop that runs once by its body.
func (u unrolling) inline(loop *ir.Op, iv *ir.Value) {
	yield := loop.Body().Last()
	inits := loop.Operands()[loop.NumOperands()-loop.NumResults():]
	u.rw.InlineBlock(loop.Body(), loop.Block(), loop, append([]*ir.Value{iv}, inits...)...)
	results := yield.Operands()
	u.rw.Erase(yield)
	u.rw.Replace(loop, results...)
}

// planSCF returns the change that unrolls an scf.for, or else what stands in its way.
func (u unrolling) planSCF() (change func(), obstacle string) {
	lower, upper, step := u.bound("lowerBound"), u.bound("upperBound"), u.bound("step")
	factor := big.NewInt(u.factor)
	if step != nil && step.Sign() <= 0 {
		return nil, "its step is not positive"
	}
	if !u.fits(factor) || step != nil && !u.fits(new(big.Int).Mul(step, factor)) {
		return nil, "the new step would not fit the type of its bounds"
	}
	if lower == nil || upper == nil || step == nil {
		return u.unrollDynamic, ""
	}
	trips := new(big.Int).Sub(upper, lower)
	trips.Add(trips, step).Sub(trips, big.NewInt(1)).Quo(trips, step)
	if trips.Sign() < 0 {
		trips.SetInt64(0)
	}
	rounds, left := new(big.Int).QuoRem(trips, factor, new(big.Int))
	wideStep := new(big.Int).Mul(step, factor)
	split := new(big.Int).Mul(rounds, wideStep)
	split.Add(split, lower)
	return func() {
		u.rw.Before(u.loop)
		newUpper, newStep := u.loop.Named("upperBound"), u.loop.Named("step")
		if left.Sign() > 0 {
			newUpper = u.constant(split)
		}
		if u.factor > 1 {
			newStep = u.constant(wideStep)
		}
		if left.Sign() > 0 {
			rest := u.addRemainder()
			u.rw.SetNamed(rest, "lowerBound", newUpper)
			if left.Int64() == 1 {
				u.inline(rest, newUpper)
			}
		}
		u.widen(newUpper, newStep)
		if rounds.IsInt64() && rounds.Int64() == 1 {
			u.inline(u.loop, u.loop.Named("lowerBound"))
		}
	}, ""
}

func (u unrolling) isSigned() bool { return u.loop.Attr("unsignedCmp") == nil }

// bound returns the number that an operand of an scf.for is, or nil.
func (u unrolling) bound(name string) *big.Int {
	if n, ok := ir.ConstantOf(u.loop.Named(name)).(ir.IntAttr); ok {
		return n.Value.Big(u.isSigned())
	}
	return nil
}

func (u unrolling) fits(positive *big.Int) bool {
	width := ir.BitWidth(u.loop.Named("lowerBound").Type())
	return positive.BitLen() < width || !u.isSigned() && positive.BitLen() == width
}

func (u unrolling) constant(n *big.Int) *ir.Value {
	t := u.loop.Named("lowerBound").Type()
	return arith.Const(u.rw, ir.IntAttr{Type: t, Value: apint.FromBig(ir.BitWidth(t), n)})
}

// unrollDynamic gives the first loop only strides that end at or below the upper bound, so that nothing overflows.
func (u unrolling) unrollDynamic() {
	do := func(def *ir.OpDef, a, b *ir.Value) *ir.Value { return arith.Binary(u.rw, def, a, b) }
	lower, upper, step := u.loop.Named("lowerBound"), u.loop.Named("upperBound"), u.loop.Named("step")
	larger, width := arith.MaxUI, ir.BitWidth(step.Type())
	if u.isSigned() {
		larger, width = arith.MaxSI, width-1
	}
	u.rw.Before(u.loop)
	strides := do(arith.DivUI, do(arith.SubI, do(larger, upper, lower), lower), step)
	factor := u.constant(big.NewInt(u.factor))
	whole := do(arith.SubI, strides, do(arith.RemUI, strides, factor))
	split, wideStep := do(arith.AddI, lower, do(arith.MulI, whole, step)), do(arith.MulI, step, factor)
	if u.bound("step") == nil { // A step too large to multiply leaves all the work to the second loop.
		limit := new(big.Int).Lsh(big.NewInt(1), uint(width))
		limit.Sub(limit, big.NewInt(1)).Quo(limit, big.NewInt(u.factor))
		fits := arith.Compare(u.rw, arith.ULE, step, u.constant(limit))
		split, wideStep = arith.Choose(u.rw, fits, split, lower), arith.Choose(u.rw, fits, wideStep, step)
	}
	u.rw.SetNamed(u.addRemainder(), "lowerBound", split)
	u.widen(split, wideStep)
}

// widen gives an scf.for its new bound and step, and the body to go with them.
func (u unrolling) widen(upper, wideStep *ir.Value) {
	step := u.loop.Named("step")
	u.rw.SetNamed(u.loop, "upperBound", upper)
	u.rw.SetNamed(u.loop, "step", wideStep)
	u.repeatBody(func(iv *ir.Value, i int64) *ir.Value {
		return arith.Binary(u.rw, arith.AddI, iv, arith.Binary(u.rw, arith.MulI, step, u.constant(big.NewInt(i))))
	})
}
