package check

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// A plan is the inputs of one function. It is safe for many goroutines.
type plan struct {
	warp
	seed      uint64
	fuel      int64
	signature *ir.FunctionType
	names     []string
	constants []int64
	// unshared has the arguments whose memory nothing else may reach.
	unshared []int
	// recipes has the usual inputs. Spare ones follow them.
	recipes []recipe
	// all is the number of all the values that the arguments can have, if that is small, and otherwise 0. Then the
	// first distinct inputs are those and their variations, and the rest differ only in their worlds.
	all, distinct int
	// thorough is set if the usual inputs are all tried, whatever they cost.
	thorough bool
	admit    func(args []interp.Value) bool
	// original is the function in the input, if the plan was made from that.
	original *side

	mu    sync.Mutex
	made  map[int]input
	ample func() bool
}

// A recipe says how to make an input.
type recipe struct {
	// ordinal picks the numbers.
	ordinal int
	style   interp.Style
	vary    variation
}

// An input is the arguments of lane 0, and the world around the run.
type input struct {
	number int
	args   []interp.Value
	world  interp.World
	// shown describes the arguments whose elements do not say all.
	shown map[int]string
	// size is the number of elements in the arguments, unless they are tooLarge.
	size     int64
	tooLarge bool
	// unusual is set if many ops promise little for such an input.
	unusual bool
}

// The numbers of bits of arguments that are few enough to try all their values, in a step and in a rule.
const exhaustiveBits, thoroughBits = 8, 16

var (
	firstStyles = [...]interp.Style{interp.Zeros, interp.Ones, interp.Small, interp.Zeros, interp.Equal, interp.Ones}
	laterStyles = [...]interp.Style{interp.Near, interp.Extreme, interp.Small, interp.Near, interp.Extreme}
	// Spare inputs are for functions that most inputs take out of bounds.
	spareStyles = [...]interp.Style{interp.Small, interp.Near, interp.Equal, interp.Near, interp.Near}
	// Each float argument takes each of these in turn, as chance would miss some.
	specialFloats = [...]float64{math.NaN(), math.Copysign(0, -1), 0, math.Inf(1), math.Inf(-1), 1, 0.1, -1}
)

func (b *bench) newPlan(e entry, fewBits int) *plan {
	p := &plan{warp: warpFor(e, b.warps), seed: b.options.Seed, signature: interp.SignatureOf(e.Op),
		made: map[int]input{}}
	p.fuel, p.thorough = b.options.Fuel*int64(min(p.Lanes, 4)), fewBits > exhaustiveBits
	bits := 0
	for i, t := range p.signature.Inputs {
		p.names = append(p.names, nameOf(e.Body().Arg(i)))
		if hasAttr(e.Op, i, "llvm.noalias") || hasAttr(e.Op, i, "llvm.byval") {
			p.unshared = append(p.unshared, i)
		}
		if ir.IsScalar(t) && !slices.Contains(p.LaneArgs, i) {
			bits += ir.BitWidth(t)
		} else if !slices.Contains(p.LaneArgs, i) {
			bits += fewBits + 1
		}
	}
	if bits <= fewBits {
		p.all = 1 << bits
	}
	for op := range e.PreOrder() {
		p.constants = appendConstants(p.constants, op)
	}
	slices.Sort(p.constants)
	p.constants = slices.DeleteFunc(slices.Compact(p.constants), func(n int64) bool { return n == ir.Dynamic })
	count := b.options.Inputs
	if p.Lanes > 1 {
		count = max(count/4, 1)
	}
	p.schedule(count, p.variations(e, b.original))
	return p
}

func nameOf(arg *ir.Value) string {
	if arg.Name == "" {
		return fmt.Sprint("%arg", arg.Index())
	}
	return "%" + arg.Name
}

// hasAttr reports whether an argument of a function has an attribute.
func hasAttr(function *ir.Op, arg int, name string) bool {
	all, _ := function.Attr("arg_attrs").(*ir.ArrayAttr)
	return all != nil && arg < len(all.Elems) && all.Elems[arg].(*ir.DictAttr).Get(name) != nil
}

// schedule puts the variations among the plain inputs, early enough that a costly function gets some.
func (p *plan) schedule(count int, variations []recipe) {
	for i := range max(count, p.all) {
		style := laterStyles[i%len(laterStyles)]
		if i < len(firstStyles) {
			style = firstStyles[i]
		}
		p.recipes = append(p.recipes, recipe{ordinal: i, style: style})
		if p.all == 0 && i%2 == 0 && i > 0 && len(variations) > 0 {
			p.recipes, variations = append(p.recipes, variations[0]), variations[1:]
		}
		if i+1 == p.all {
			p.recipes, variations = append(p.recipes, variations...), nil
			p.distinct = len(p.recipes)
		}
	}
	p.recipes = append(p.recipes, variations[:min(len(variations), count/2)]...)
}

func appendConstants(constants []int64, op *ir.Op) []int64 {
	for _, attr := range op.Attrs() {
		value := attr.Value
		elements, dense := value.(*ir.DenseElements)
		if dense {
			value = elements.Splat()
		}
		if n, ok := value.(ir.IntAttr); ok {
			constants = append(constants, n.Int64())
		} else if attr.Name != ir.OperandSegmentsAttr && (!dense || elements.Len() < 64) {
			constants = append(constants, ir.IntsOf(attr.Value)...)
		}
	}
	for _, result := range op.Results() {
		if dims := ir.DimsOf(result.Type()); dims != nil {
			constants = append(constants, dims.Shape...)
		}
	}
	return constants
}

// input returns the input of a number.
func (p *plan) input(number int) input {
	p.mu.Lock()
	defer p.mu.Unlock()
	in, known := p.made[number]
	if known {
		return in
	}
	switch {
	case number == ampleInput:
		in = p.follow(recipe{style: interp.Small}, checkMemory/4)
	case number < len(p.recipes):
		in = p.follow(p.recipes[number], p.fuel)
	default:
		in = p.follow(recipe{ordinal: number, style: spareStyles[number%len(spareStyles)]}, p.fuel)
	}
	in.number = number
	if !p.thorough {
		p.made[number] = in
	}
	return in
}

// follow makes an input whose arguments have at most so many elements.
func (p *plan) follow(r recipe, room int64) input {
	in := input{shown: map[int]string{}, unusual: r.style == interp.Extreme || r.vary != nil}
	in.world = interp.World{Seed: p.seed<<32 + uint64(r.ordinal), Style: r.style, Constants: p.constants}
	digits := int64(r.ordinal)
	for i, t := range p.signature.Inputs {
		value, size := in.world.Value(t, p.names[i], room-in.size)
		if value == nil {
			return input{tooLarge: true}
		}
		switch {
		case slices.Contains(p.LaneArgs, i):
		case p.all > 0:
			value, digits = interp.FromBits(t, apint.New(ir.BitWidth(t), digits)), digits>>ir.BitWidth(t)
		case ir.Is[*ir.FloatType](t) && r.style == interp.Extreme && r.ordinal%len(laterStyles) == 1:
			value = ir.FloatOf(t, specialFloats[(r.ordinal/len(laterStyles)+i)%len(specialFloats)])
		case slices.Contains(p.unshared, i):
			value = interp.Unshared(value)
		}
		in.args, in.size = append(in.args, value), in.size+size
	}
	if r.vary != nil {
		r.vary(&in)
	}
	return in
}

// spread returns each lane's arguments.
func (p *plan) spread(in input) [][]interp.Value {
	return p.lanesFor(in.args, func(arg, lane int) interp.Value {
		value, _ := in.world.Value(p.signature.Inputs[arg], fmt.Sprint(p.names[arg], lane), checkMemory)
		return value
	})
}

// worldOf names an input, so that a user can run it again.
func (p *plan) worldOf(in input) string { return fmt.Sprintf("%d.%d", p.seed, in.number) }

// simpler returns numbers to try in place of an argument of type t, the simplest first.
func simpler(v interp.Value, t ir.Type) (candidates []interp.Value) {
	switch v := v.(type) {
	case ir.IntAttr:
		// Each is nearer to v than the last, as in a binary search.
		width := v.Value.Width()
		for gap := v.Value; !gap.IsZero() && len(candidates) < 64; gap = gap.DivSigned(apint.New(width, 2)) {
			candidates = append(candidates, interp.FromBits(t, v.Value.Sub(gap)))
			if width <= 2 {
				break
			}
		}
	case ir.FloatAttr:
		for _, x := range [...]float64{0, 1} {
			if ir.FloatOf(t, x) == v {
				break
			}
			candidates = append(candidates, ir.FloatOf(t, x))
		}
	}
	return candidates
}
