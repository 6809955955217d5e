package external_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/snapshots/external/testcompiler"
)

// BenchmarkNamedLines reports, in percent, the kinds of step to which changed lines belong. It runs the programs that
// EXPLORER_BENCH_INPUT matches, each with the flags of its first line. A pass counts if it has any step but its own.
//
// A share such as "dead/under-rewrite" is the part of "dead" whose steps show under a pattern, fold or transform op.
func BenchmarkNamedLines(b *testing.B) {
	files, _ := filepath.Glob(os.Getenv("EXPLORER_BENCH_INPUT"))
	if len(files) == 0 {
		b.Skip("EXPLORER_BENCH_INPUT matches no program")
	}
	compiler, err := external.NewCompiler(testcompiler.MLIROpt(b), external.Options{})
	if err != nil {
		b.Fatal(err)
	}
	lines := map[string]map[snapshots.Kind]float64{} // by pass
	underRewrite := map[snapshots.Kind]float64{}
	for _, file := range files {
		source, _ := os.ReadFile(file)
		flags, _, _ := strings.Cut(strings.TrimPrefix(string(source), "// FLAGS:"), "\n")
		builder := snapshots.NewBuilder(snapshots.Header{})
		builder.Finish(compiler.Record(b.Context(), builder, external.Request{Source: string(source), Pipeline: flags}))
		trace := builder.Trace()
		if status := trace.Status(); status.Failure != nil || status.Warnings != nil {
			b.Fatal(file, status.Failure, status.Warnings)
		}
		for step := range trace.Steps(1, trace.Len()) {
			if lines[step.PassName] == nil {
				lines[step.PassName] = map[snapshots.Kind]float64{}
			}
			for _, row := range trace.Diff(step.Index-1, step.Index, 0) {
				if row.Kind == snapshots.Folded {
					continue
				}
				lines[step.PassName][step.Kind]++
				if step.Kind.TidyUp() && isUnderRewrite(trace, step) {
					underRewrite[step.Kind]++
				}
			}
		}
	}
	byKind, total := map[snapshots.Kind]float64{}, 0.0
	for _, kinds := range lines {
		for kind, n := range kinds {
			if len(kinds) > 1 || kind != snapshots.KindPass {
				byKind[kind], total = byKind[kind]+n, total+n
			}
		}
	}
	for kind, n := range byKind {
		b.ReportMetric(100*n/total, "%"+string(kind))
	}
	for kind, n := range underRewrite {
		b.ReportMetric(100*n/total, "%"+string(kind)+"/under-rewrite")
	}
	b.ReportMetric(total, "lines")
}

func isUnderRewrite(trace *snapshots.Trace, step snapshots.Step) bool {
	for step.Parent != 0 && step.Kind.TidyUp() {
		step = trace.Step(step.Parent)
	}
	return step.Kind == snapshots.KindPattern || step.Kind == snapshots.KindFold || step.Kind == snapshots.KindTransform
}
