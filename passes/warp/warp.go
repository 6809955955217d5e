// Package warp turns code that lane 0 runs alone on whole vectors into code that all lanes of a warp run on their
// shares, by taking one op after another out of a gpu.warp_execute_on_lane_0.
//
// Start with region.go, the base of every pattern, and then elementwise.go. barriers.go keeps the lanes' accesses in
// order, with the help of races.go and exchange.go.
package warp

import (
	"slices"
	"sync"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/funcs"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// Pass is --warp-distribute.
var Pass = NewPass("warp-distribute", GPU)

// TestPass is --test-vector-warp-distribute, mlir-opt's spelling, which does nothing unless an option asks.
var TestPass = func() *pass.Pass {
	p := NewPass("test-vector-warp-distribute", GPU)
	p.Hidden = true
	p.New = func(s pass.Settings) (*pass.Instance, error) { return read(s, GPU).instance(), nil }
	return p
}()

// NewPass returns warp distribution for a target.
func NewPass(name string, target Target) *pass.Pass {
	return &pass.Pass{
		Name: name,
		Summary: "Takes ops out of regions that lane 0 runs alone, so that every lane works on its share of each " +
			"vector.",
		Options: []pass.Option{
			{
				Name: "hoist-uniform", Default: "false",
				Summary: "Move scalar ops that need nothing from the region to before it.",
			},
			{
				Name: "distribute-transfer-write", Default: "false",
				Summary: "Have each lane do its share of a write that ends the region.",
			},
			{
				Name: "max-transfer-write-elements", Default: "1",
				Summary: "The most elements of a write that cannot be shared and so gets a region of its own.",
			},
			{
				Name: "propagate-distribution", Default: "false",
				Summary: "Take the ops whose results the region yields out of it.",
			},
			{
				Name: "rewrite-warp-ops-to-scf-if", Default: "false",
				Summary: "Lower what is left to scf.if, shared memory and barriers.",
			},
		},
		Patterns: func(*ir.Registry) []*rewrite.Pattern {
			all := &config{Target: target, writes: true, propagate: true}
			r := all.blankRun()
			hoist := []*rewrite.Pattern{r.hoistUniform()}
			return slices.Concat(hoist, r.patterns(all.rules()...), r.patterns(&lowerToIf))
		},
		New: func(s pass.Settings) (*pass.Instance, error) {
			c := read(s, target)
			if !c.hoist && !c.writes && !c.propagate && !c.lower {
				c.hoist, c.writes, c.propagate = true, true, true
			}
			return c.instance(), nil
		},
	}
}

// config is one use of the pass.
type config struct {
	Target
	hoist, writes, propagate, lower bool
	maxWriteElements                int64
	spare                           sync.Pool // of *run, since a module may have thousands of small kernels
}

func read(s pass.Settings, target Target) *config {
	return &config{
		Target: target, hoist: s.Bool("hoist-uniform"), writes: s.Bool("distribute-transfer-write"),
		propagate: s.Bool("propagate-distribution"), lower: s.Bool("rewrite-warp-ops-to-scf-if"),
		maxWriteElements: int64(s.Int("max-transfer-write-elements")),
	}
}

func (c *config) instance() *pass.Instance {
	if c.writes && c.propagate {
		c.maxWriteElements = 2 // As in mlir-opt, whatever the option says.
	}
	return &pass.Instance{
		Run:     func(env *pass.Env, op *ir.Op) error { return c.run(env, op, nil) },
		Prepare: c.prepare,
		Local:   !c.lower, // The lowering adds globals to the module.
		Rules:   c.rulesFor,
	}
}

// rules returns the rules that take ops out of a region, in the order to try them.
func (c *config) rules() []*rule {
	var rules []*rule
	if c.writes {
		rules = append(rules, &sinkWrite)
	}
	if c.propagate {
		rules = append(rules,
			&sinkElementwise, &dropDeadResults, &sinkBroadcast, &sinkShapeCast, &sinkExtract, &forwardOperand,
			&sinkConstant, &sinkInsertScalar, &sinkInsert, &sinkCreateMask, &sinkConstantMask, &sinkExtractSlice,
			&sinkInsertSlice, &sinkStep, &sinkExtractScalar, &sinkFor, &sinkIf, &sinkReduction, &sinkRead,
			&copyElementwise)
	}
	return rules
}

// A run is what the patterns remember while they work on one op.
type run struct {
	*config
	symbols Symbols
	drivers []*rewrite.Greedy
	callers *callers // nil until it is needed, unless other functions are being changed meanwhile
	// dealt has the transfers of which each lane now does a box of its own, and buffers the memory of the lowering.
	dealt   map[*ir.Op]*box
	buffers map[*ir.Value]bool
	// dependences is scratch space for each search for a race.
	dependences map[*ir.Value]dependence
}

func (c *config) blankRun() *run {
	return &run{
		config: c, dealt: map[*ir.Op]*box{}, buffers: map[*ir.Value]bool{}, dependences: map[*ir.Value]dependence{},
	}
}

func (c *config) newRun() *run {
	r, reused := c.spare.Get().(*run)
	if reused {
		return r
	}
	r = c.blankRun()
	if rules := c.rules(); len(rules) > 0 {
		r.drivers = append(r.drivers, &rewrite.Greedy{Patterns: rewrite.NewPatternSet(r.patterns(rules...)...)})
	}
	if c.lower {
		r.drivers = append(r.drivers, &rewrite.Greedy{Patterns: rewrite.NewPatternSet(r.patterns(&lowerToIf)...)})
	}
	return r
}

func (c *config) prepare(module *ir.Op) func(*pass.Env, *ir.Op) error {
	known := findCallers(module)
	return func(env *pass.Env, root *ir.Op) error { return c.run(env, root, known) }
}

func (c *config) run(env *pass.Env, root *ir.Op, known *callers) error {
	r := c.newRun()
	r.callers = known
	defer func() {
		r.symbols, r.callers = Symbols{}, nil
		clear(r.dealt)
		clear(r.buffers)
		clear(r.dependences)
		c.spare.Put(r)
	}()
	for _, function := range functionsIn(root) {
		if c.hoist {
			r.hoistFromAll(env.Rewriter, function)
		}
		for _, driver := range r.drivers {
			if _, err := driver.Run(env.Rewriter, function); err != nil {
				return err
			}
		}
	}
	return nil
}

func functionsIn(root *ir.Op) (functions []*ir.Op) {
	root.Walk(func(op *ir.Op) bool {
		if op.Is(funcs.Func) || op.Is(gpu.Func) {
			functions = append(functions, op)
		}
		return !op.Has(ir.FunctionLike)
	})
	return functions
}

// patterns returns rules as patterns on warp ops.
func (r *run) patterns(rules ...*rule) []*rewrite.Pattern {
	return lists.Map(rules, func(u *rule) *rewrite.Pattern {
		return &rewrite.Pattern{
			Name: u.name, Summary: u.summary, Root: gpu.Warp,
			Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result { return region{r, rw, op}.attempt(u.try) },
		}
	})
}
