package check

import (
	"flag"
	"testing"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/record"
)

var (
	programs  = flag.Int("programs", 120, "how many random programs to check")
	firstSeed = flag.Int("first", 0, "the seed of the first of them")
)

func traceOf(t testing.TB, registry *pass.Registry, source, pipelineText string) *snapshots.Trace {
	t.Helper()
	file, err := asm.Parse("test.mlir", []byte(source), asm.Config{Registry: all.Dialects(), AllowUnregistered: true})
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	pipeline, err := registry.Parse(pipelineText)
	if err != nil {
		t.Fatal(err)
	}
	b := snapshots.NewBuilder(snapshots.Header{Source: source})
	err = record.New(file, b, record.Options{}).Run(t.Context(), pipeline)
	if b.Finish(err); err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return b.Trace()
}

func verdictsOn(t testing.TB, trace *snapshots.Trace, options Options) []Verdict {
	t.Helper()
	checker, verdicts := New(trace, all.Dialects(), options), make([]Verdict, trace.Len())
	for i := range verdicts {
		var err error
		if verdicts[i], err = checker.Step(t.Context(), i+1); err != nil {
			t.Fatal(err)
		}
	}
	return verdicts
}

func differs(v Verdict) bool { return v.Kind == Differs }

var scalarPipelines = []string{
	"canonicalize", "loop-invariant-code-motion,cse,canonicalize", "sroa,mem2reg,sccp,canonicalize",
	"sccp,canonicalize{top-down=false}",
	"func.func(affine-loop-invariant-code-motion),loop-invariant-subset-hoisting,cse",
	"canonicalize,sroa,mem2reg,loop-invariant-code-motion,cse,canonicalize",
	"mem2reg,func.func(affine-loop-invariant-code-motion)",
}

func TestEveryStepOnRandomProgramsRefines(t *testing.T) {
	warpPipelines := []string{
		"func.func(warp-distribute{propagate-distribution})",
		"func.func(warp-distribute{hoist-uniform distribute-transfer-write propagate-distribution}),canonicalize",
		"func.func(warp-distribute{propagate-distribution},warp-distribute{rewrite-warp-ops-to-scf-if})",
	}
	registry, counts := passes.Registry(), map[Kind]int{}
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		source, pipeline := randomFunction("f", uint64(seed)), scalarPipelines[seed%len(scalarPipelines)]
		switch seed % 5 {
		case 0:
			source, pipeline = randomKernel(uint64(seed)), warpPipelines[seed%len(warpPipelines)]
		case 1:
			source = randomViews(uint64(seed))
		case 2:
			source, pipeline = randomAffineLoops(uint64(seed)),
				"func.func(affine-loop-invariant-code-motion),canonicalize"
		}
		trace := traceOf(t, registry, source, pipeline)
		for i, v := range verdictsOn(t, trace, Options{Inputs: 16, Seed: uint64(seed)}) {
			if counts[v.Kind]++; differs(v) {
				t.Errorf("seed %d, step %d (%s): %v on %v\n%s", seed, i+1, trace.Step(i+1).Name, v, v.Input,
					trace.Unified(i, i+1, 6))
			}
		}
	}
	if t.Log(counts); counts[Same] < 4*counts[NotChecked] {
		t.Errorf("too few steps have a verdict: %v", counts)
	}
}
