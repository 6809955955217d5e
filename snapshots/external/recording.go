package external

import (
	"context"
	"fmt"
	"sync"

	"github.com/irexplorer/irexplorer/snapshots"
)

// recordSteps makes a Trace with the recorder, or from dumps if the recorder cannot be trusted.
func (j *job) recordSteps(ctx context.Context, b *snapshots.Builder) error {
	// The recorder must not change the result, so the compiler also runs without it.
	var plain result
	var both sync.WaitGroup
	if len(j.Without) == 0 {
		both.Go(func() { plain = j.runPasses(ctx) })
	}
	recorded, report := j.runRecorder(ctx)
	both.Wait()
	if len(j.Without) > 0 {
		plain = recorded
	}
	if ctx.Err() != nil && report.input == "" {
		return context.Cause(ctx)
	}
	differs := func(other result) bool { return other.err == nil && plain.stdout != other.stdout }
	if plain.err == nil && differs(recorded) && differs(j.runPasses(ctx)) {
		b.Warn(j.Name() + " prints something else each time that it runs. This is one of those runs.")
		plain = recorded
	}
	if doubt := j.doubt(report, recorded, plain); doubt != "" && ctx.Err() == nil {
		if !recorded.exited {
			j.Probe = nil // If one run was too much, so are several for each pattern.
		}
		return j.recordDumps(ctx, b, doubt)
	}
	if report.input == "" { // the input does not parse, or no pass ran
		return j.recordDumps(ctx, b, "")
	}
	return j.replay(ctx, b, report, plain)
}

// doubt says why a report cannot be used, or returns "".
func (j *job) doubt(report *report, recorded, plain result) string {
	const consequence = ", so the trace is made from its dumps."
	switch {
	case report.greetings == 0 && recorded.exited:
		return j.Name() + " did not load the recorder" + consequence +
			" If it is linked statically, export its symbols (ENABLE_EXPORTS in CMake), or " + includeAdvice + "."
	case report.greetings > 0 && report.version != protocolVersion:
		return "The recorder in " + j.Name() + " is not from this explorer's `explorer plugin`" + consequence
	case report.inputs > 1:
		return "The recorder follows one module at a time" + consequence
	case recorded.err != nil && plain.exited && (plain.err == nil || plain.err.Error() != recorded.err.Error()):
		return fmt.Sprintf("Only with the recorder, %v%s", recorded.err, consequence)
	case (plain.err == nil) != (recorded.err == nil) || plain.err == nil && plain.stdout != recorded.stdout:
		return j.Name() + " gives another result with the recorder than without it" + consequence
	}
	return ""
}
