package check

import (
	"context"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// A bench runs the functions of several snapshots of one module. It is safe for many goroutines.
type bench struct {
	options Options
	// original is the input, in whose terms the functions are run however far they are lowered.
	original snapshot
	warps    map[string]warp // those that the input's text notes, by path
	// foreign is set if the steps are those of a compiler that may know ops which the interpreter does not.
	foreign bool
	// thrifty is set if there are too many functions to spend much on one that is hard to run.
	thrifty bool

	types sync.Map // what declared has found, by name

	mu    sync.Mutex
	plans *lru.Cache[string, *plan]
	// sides has the latest: what one step leaves is what the next starts from.
	sides *lru.Cache[sideKey, *side]
}

type sideKey struct {
	plan     *plan
	snapshot int
}

func newBench(options Options, original snapshot, source string) *bench {
	const keptPlans, keptSides = 64, 16
	b := &bench{options: options.orDefaults(), original: original, warps: notedWarps(source)}
	b.plans, _ = lru.New[string, *plan](keptPlans) // It fails only for a size below 1.
	b.sides, _ = lru.New[sideKey, *side](keptSides)
	return b
}

// forget drops the runs so far.
func (b *bench) forget() {
	b.plans.Purge()
	b.sides.Purge()
}

// modelOf returns the function from which the inputs of an entry are made. That is the one in the input, with its
// module, so that they are the same at every step, unless it is not there or its type has changed in an unknown way.
func (b *bench) modelOf(e entry) (entry, *module) {
	m, _ := b.original.module(e.part)
	first := m.entry(e.part, e.path)
	if first.Op == nil || interp.NewConvention(interp.SignatureOf(first.Op), interp.SignatureOf(e.Op)) == nil {
		return e, nil
	}
	return first, m
}

func (b *bench) planFor(e entry) *plan {
	model, m := b.modelOf(e)
	key := e.path + " " + interp.SignatureOf(model.Op).String()
	b.mu.Lock()
	defer b.mu.Unlock()
	p, cached := b.plans.Get(key)
	if !cached {
		p = b.newPlan(model, exhaustiveBits)
		if m != nil {
			p.original = &side{snapshot: b.original, module: m, entry: model}
		}
		b.plans.Add(key, p)
	}
	return p
}

// A side is a function in one snapshot.
type side struct {
	snapshot   snapshot
	module     *module
	entry      entry
	convention *interp.Convention

	linked sync.Once
	link   func(name string) (*interp.Program, error)

	mu sync.Mutex
	// outcomes are those of the plan's inputs, as far as they were run. It is nil if none is kept.
	outcomes map[int]*interp.Outcome
}

// sideOf returns a function in a snapshot, or nil if its type does not fit the plan.
func (b *bench) sideOf(p *plan, s snapshot, part, path string) *side {
	if known, cached := b.sides.Get(sideKey{p, s.id()}); cached {
		return known
	}
	m, _ := s.module(part)
	fresh := &side{snapshot: s, module: m, entry: m.entry(part, path), outcomes: map[int]*interp.Outcome{}}
	fresh.convention = interp.NewConvention(p.signature, interp.SignatureOf(fresh.entry.Op))
	if fresh.convention == nil {
		return nil
	}
	if known, cached, _ := b.sides.PeekOrAdd(sideKey{p, s.id()}, fresh); cached {
		return known
	}
	return fresh
}

// declared returns the type that a function has in the input, or nil.
func (b *bench) declared(name string) *ir.FunctionType {
	if known, ok := b.types.Load(name); ok {
		return known.(*ir.FunctionType)
	}
	part := partNamed(name)
	m, _ := b.original.module(part)
	if m == nil {
		return nil
	}
	t := interp.SignatureOf(m.parts[part][0])
	b.types.Store(name, t)
	return t
}

// isValid verifies a function. That numbers its ops and blocks, so only one goroutine does it at a time.
func (b *bench) isValid(e entry) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return ir.Verify(e.Op, nil) == nil
}

// checkMemory is the most elements that one run of the check may hold.
const checkMemory = 1 << 22

// run runs a side on an input. The config needs only what is particular to this run.
func (b *bench) run(ctx context.Context, p *plan, s *side, in input, config interp.Config) *interp.Outcome {
	config.World, config.Comparing, config.Convention = &in.world, true, s.convention
	config.Memory = max(min(config.Fuel, checkMemory), b.options.Fuel)
	s.linked.Do(func() { s.link = linkTo(s.snapshot) })
	config.Link, config.Declared = s.link, b.declared
	return s.module.program.Run(ctx, s.entry.Op, p.spread(in), config)
}
