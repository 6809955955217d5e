package external

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
)

const printAfterAll = "--mlir-print-ir-after-all"

// recordDumps makes a Trace with the flags that every compiler has. The warning says why.
func (j *job) recordDumps(ctx context.Context, b *snapshots.Builder, warning string) error {
	parsed := j.run(ctx, j.command(slices.DeleteFunc(slices.Clone(j.args), isNoReadingFlag)...))
	if parsed.err != nil {
		return j.failure(parsed.err, string(parsed.stderr))
	}
	if len(j.Without) > 0 {
		return fmt.Errorf("leaving out a pattern needs the recorder. %s", warning)
	}
	if warning != "" && !j.PassesOnly {
		b.Warn(warning)
	}
	im := newImporter(ctx, b)
	im.wholeDumpsOnly = true
	im.start(moduleText(parsed.stdout), 0)

	run := j.runPasses(ctx, printAfterAll)
	dumps, rest := run.dumps()
	if n := len(dumps); n > 0 && dumps[n-1].truncated {
		dumps = dumps[:n-1]
	} else if n > 0 && run.err == nil && moduleText(run.stdout) != "" {
		dumps[n-1].text = moduleText(run.stdout)
	}
	var p *prober
	var err error
	if run.exited && j.Probe != nil && len(dumps) > 0 {
		if p, err = newProber(ctx, j, dumps); err != nil {
			b.Warn("Steps are whole passes: " + err.Error())
		}
	}
	stderr := rest
	for i, d := range dumps {
		var steps []*dump
		if p != nil {
			if steps, err = p.patterns(ctx, i); err != nil {
				b.Warn(fmt.Sprintf("%s is one step: %v", passName(d), err))
			}
		}
		for _, step := range append(steps, d) {
			if err := im.add(step); err != nil {
				return im.finish("", err)
			}
		}
		if d.failed {
			stderr = d.output + "\n" + rest
		}
	}
	if run.err != nil {
		return im.finish(rest, j.failure(run.err, stderr))
	}
	return im.finish(rest, nil)
}

// isNoReadingFlag is false for the flags that say how IR is read and printed, which the run that
// prints the input needs too.
func isNoReadingFlag(flag string) bool {
	name := strings.TrimLeft(flag, "-")
	prefixes := []string{
		"allow-unregistered-dialect", "no-implicit-module", "load-dialect-plugin=", "irdl-file=", "mlir-print-", "mlir-elide-",
	}
	return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func (j *job) explainFromActions(context.Context, *snapshots.Trace, snapshots.OpID) (Explanation, error) {
	return Explanation{Note: j.Name() + " does not tell which patterns it tried."}, nil
}
