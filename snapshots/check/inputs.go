package check

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// A warp says how a function is run on several lanes.
type warp struct {
	lanes int
	// laneArgs and sharedOut flag the arguments that are the lane's number, and those of which each lane has its own.
	laneArgs, sharedOut map[int]bool
}

// maxLanes is the size of the largest block of threads that GPUs have.
const maxLanes = 1024

// warpOf finds the warp that a function is written for.
func warpOf(function *ir.Op) warp {
	w := warp{lanes: 1, laneArgs: map[int]bool{}, sharedOut: map[int]bool{}}
	mark := func(flags map[int]bool, v *ir.Value) {
		if v.Op() == nil && v.Block() == function.Body() {
			flags[v.Index()] = true
		}
	}
	for op := range function.PreOrder() {
		switch {
		case op.Is(gpu.Warp):
			w.lanes = max(w.lanes, int(min(op.IntAttr("warp_size"), maxLanes)))
			mark(w.laneArgs, op.Operand(0))
			for i, whole := range op.Body().Args() {
				if share := op.Operand(i + 1); share.Type() != whole.Type() {
					mark(w.sharedOut, share)
				}
			}
		case op.Is(gpu.Shuffle) || op.Is(gpu.Rotate):
			width, known := ir.ConstantInt(op.Named("width"))
			if op.Is(gpu.Rotate) {
				width = op.IntAttr("width")
			} else if !known {
				width = 32
			}
			w.lanes = max(w.lanes, int(min(width, maxLanes)))
		}
	}
	return w
}

// spread returns each lane's arguments; own gives those that are shared out.
func (w warp) spread(args []interp.Value, own func(arg, lane int) interp.Value) [][]interp.Value {
	lanes := make([][]interp.Value, w.lanes)
	for lane := range lanes {
		lanes[lane] = slices.Clone(args)
		for i := range args {
			if w.laneArgs[i] {
				lanes[lane][i] = interp.Index(int64(lane))
			} else if w.sharedOut[i] && lane > 0 {
				lanes[lane][i] = own(i, lane)
			}
		}
	}
	return lanes
}

// A plan is the inputs of one function. It is made from snapshot 0, so that they are the same at every step.
type plan struct {
	warp
	options   Options
	types     []ir.Type
	names     []string
	constants []int64
	// all is the number of all the values that the arguments can have, if that is small, and otherwise 0.
	all int
	// made has the inputs that were asked for, or empty ones in place of those that are too large.
	made []input
}

// An input is the arguments of lane 0, and the world around the run.
type input struct {
	args  []interp.Value
	world interp.World
}

// exhaustiveBits is how many bits of arguments are few enough to try all their values.
const exhaustiveBits = 8

func newPlan(function *ir.Op, options Options) *plan {
	p := &plan{warp: warpOf(function), options: options, types: ir.TypesOf(function.Body().Args())}
	bits := 0
	for i, arg := range function.Body().Args() {
		p.names = append(p.names, "%"+arg.Name)
		if ir.Is[*ir.IntType](arg.Type()) {
			bits += ir.BitWidth(arg.Type())
		} else if !p.laneArgs[i] {
			bits += exhaustiveBits + 1
		}
	}
	if bits <= exhaustiveBits {
		p.all = 1 << bits
	}
	for op := range function.PreOrder() {
		p.constants = appendConstants(p.constants, op)
	}
	slices.Sort(p.constants)
	p.constants = slices.DeleteFunc(slices.Compact(p.constants), func(n int64) bool { return n == ir.Dynamic })
	return p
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

// planFor returns the plan for a function of the snapshot before a step.
func (c *Checker) planFor(part, path string, function *ir.Op) *plan {
	p, cached := c.plans.Get(path)
	if !cached && c.first.parts[part] != nil {
		if original, err := c.excerpt(c.first, part); err == nil && original.entries[path] != nil {
			p = newPlan(original.entries[path].op, c.options)
		}
	}
	if p == nil || !slices.Equal(p.types, ir.TypesOf(function.Body().Args())) {
		p = newPlan(function, c.options)
	}
	c.plans.Add(path, p)
	return p
}

var (
	firstStyles = [...]interp.Style{interp.Zeros, interp.Ones, interp.Small, interp.Zeros, interp.Equal, interp.Ones}
	laterStyles = [...]interp.Style{interp.Near, interp.Extreme, interp.Small, interp.Near, interp.Extreme}
	// Spare inputs are for functions that most inputs take out of bounds.
	spareStyles = [...]interp.Style{interp.Small, interp.Near, interp.Equal, interp.Near, interp.Near}
	// Each float argument takes each of these in turn, as chance would miss some.
	specialFloats = [...]float64{math.NaN(), math.Copysign(0, -1), 0, math.Inf(1), math.Inf(-1), 1, 0.1, -1}
)

// count is how many inputs to try, unless too few of them can be compared.
func (p *plan) count() int {
	if p.lanes > 1 {
		return max(p.options.Inputs/4, 1)
	}
	return max(p.options.Inputs, p.all)
}

// input returns input i, or false if its arguments are too large.
func (p *plan) input(i int) (input, bool) {
	for len(p.made) <= i {
		p.made = append(p.made, p.makeInput(len(p.made)))
	}
	return p.made[i], len(p.made[i].args) == len(p.types)
}

func (p *plan) makeInput(i int) input {
	in := input{world: interp.World{Seed: p.options.Seed<<32 + uint64(i), Constants: p.constants}}
	switch {
	case i < len(firstStyles):
		in.world.Style = firstStyles[i]
	case i < p.count():
		in.world.Style = laterStyles[i%len(laterStyles)]
	default:
		in.world.Style = spareStyles[i%len(spareStyles)]
	}
	digits, room := int64(i), p.options.Fuel
	for j, t := range p.types {
		value, size := in.world.Value(t, p.names[j], room)
		if room -= size; value == nil {
			return input{}
		}
		if p.all > 0 && !p.laneArgs[j] {
			value, digits = ir.IntOf(t, digits), digits>>ir.BitWidth(t)
		}
		if ir.Is[*ir.FloatType](t) && in.world.Style == interp.Extreme && i%len(laterStyles) == 1 {
			value = ir.FloatOf(t, specialFloats[(i/len(laterStyles)+j)%len(specialFloats)])
		}
		in.args = append(in.args, value)
	}
	return in
}

func (p *plan) run(ctx context.Context, program *interp.Program, function *ir.Op, in input, lenient bool) *interp.Outcome {
	args := p.spread(in.args, func(arg, lane int) interp.Value {
		value, _ := in.world.Value(p.types[arg], fmt.Sprint(p.names[arg], lane), p.options.Fuel)
		return value
	})
	fuel := p.options.Fuel * int64(min(p.lanes, 4))
	return program.Run(ctx, function, args, interp.Config{Fuel: fuel, Memory: fuel, World: in.world, Lenient: lenient})
}

// simpler returns numbers to try in place of an argument, the simplest first.
func simpler(v interp.Value) (candidates []interp.Value) {
	switch v := v.(type) {
	case ir.IntAttr:
		// Each is nearer to v than the last, as in a binary search.
		width := v.Value.Width()
		for gap := v.Value; !gap.IsZero() && len(candidates) < 64; gap = gap.DivSigned(apint.New(width, 2)) {
			if candidates = append(candidates, interp.FromBits(v.Type, v.Value.Sub(gap))); width <= 2 {
				break
			}
		}
	case ir.FloatAttr:
		for _, x := range [...]float64{0, 1} {
			if simple := ir.FloatOf(ir.TypeOf(v), x); simple != v {
				candidates = append(candidates, simple)
			} else {
				break
			}
		}
	}
	return candidates
}
