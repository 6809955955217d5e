// Package external makes a Trace from another compiler: from a log of its IR dumps ([Import]), or
// by running it ([Compiler]). Neither needs to know the compiler's dialects.
//
// Both come down to a series of dumps (log.go), which an importer turns into steps (import.go).
// A live compiler's patterns are found by bisection (probe.go), or reported by a plugin (plugin/).
package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/internal/infer"
)

var errNoDumps = errors.New("no IR dump found: make the log with --mlir-print-ir-after-all, and keep stderr (2>&1)")

// Import writes the dumps of a --mlir-print-ir-* log to a new Builder, which the caller finishes.
func Import(ctx context.Context, b *snapshots.Builder, log io.Reader) error {
	im := newImporter(ctx, b)
	reader := logReader{emit: im.add}
	err := reader.read(log)
	return im.finish(reader.takeOutput(), err)
}

// importer turns dumps into steps.
type importer struct {
	ctx     context.Context
	builder *snapshots.Builder
	module  *infer.Module
	// wholeDumpsOnly leaves out the exact text of a single function, so that every snapshot prints
	// as a whole module.
	wholeDumpsOnly bool

	started bool
	running *dump           // the latest "Before", until its "After" comes
	inner   []*dump         // patterns and folds, waiting to learn which pass they are from
	output  []string        // text that no step has yet
	open    *snapshots.Step // the latest step, held back for any output that ends the log
}

func newImporter(ctx context.Context, b *snapshots.Builder) *importer {
	im := &importer{ctx: ctx, builder: b}
	im.module = infer.NewModule(im)
	return im
}

// Insert and Erase start a new step, so the one held back must end first.

func (im *importer) Insert(after snapshots.LineID, l snapshots.Line) snapshots.LineID {
	im.endStep()
	return im.builder.Insert(after, l)
}

func (im *importer) Erase(id snapshots.LineID) {
	im.endStep()
	im.builder.Erase(id)
}

func (im *importer) endStep() {
	if im.open != nil {
		im.builder.EndStep(*im.open)
		im.open = nil
	}
}

func (im *importer) start(input string, line int) {
	im.builder.EndDumpedInput(im.module.Apply(input, line).Ops, input)
	im.started = true
}

func (im *importer) add(d *dump) error {
	if err := im.ctx.Err(); err != nil {
		return context.Cause(im.ctx)
	}
	if d.truncated {
		im.builder.Warn(fmt.Sprintf("The log is truncated: the dump of %s stops short.", d.name))
	}
	if !im.started {
		if !d.before {
			im.builder.Warn("The log does not show the input, so snapshot 0 is its first dump. Add --mlir-print-ir-before-all to see what the first pass did.")
		}
		im.start(d.text, d.line)
	}
	switch {
	case d.kind != snapshots.KindPass:
		im.inner = append(im.inner, d)
	case d.before:
		im.addBefore(d)
	default:
		im.beginPass(d)
		im.addStep(d, im.module.Apply(d.text, 0))
		im.running = nil
	}
	return nil
}

// addBefore makes a step only of a dump that shows something new. That is the work of the pass
// before, if its own dump is missing and it ran on the same op.
func (im *importer) addBefore(d *dump) {
	cause := im.running
	begun := im.flushInner()
	change := im.module.Apply(d.text, 0)
	d.op, d.symbol = cmp.Or(d.op, change.Op), cmp.Or(d.symbol, change.Symbol)
	im.running = d
	if !change.Edited {
		im.keepOutput(d.output)
		return
	}
	shown := *d
	if cause != nil && cause.op == d.op && cause.symbol == d.symbol {
		shown.name, shown.flag = cause.name, cause.flag
	} else {
		shown.name, begun = "before "+d.name, false
		shown.flag = "before " + passName(d)
	}
	if !begun {
		im.beginPass(&shown)
	}
	im.addStep(&shown, change)
}

func passName(d *dump) string { return cmp.Or(d.flag, d.name) }

// beginPass starts the pass of a dump, with the patterns and folds that came before that dump.
func (im *importer) beginPass(d *dump) {
	im.endStep()
	im.builder.BeginPass(passName(d), passName(d))
	for _, inner := range im.inner {
		if change := im.module.Apply(inner.text, 0); change.Edited || inner.name != cleanUpName {
			im.addStep(inner, change)
		}
	}
	im.inner = nil
}

// flushInner makes steps of any patterns whose pass has no "After" dump.
func (im *importer) flushInner() bool {
	if len(im.inner) == 0 {
		return false
	}
	im.beginPass(cmp.Or(im.running, &dump{name: "unknown pass"}))
	return true
}

func (im *importer) keepOutput(text string) {
	if text != "" {
		im.output = append(im.output, text)
	}
}

// attachOutput gives the text gathered so far to the latest step.
func (im *importer) attachOutput(kind string) {
	if len(im.output) > 0 && im.open != nil {
		im.open.Notes = append(im.open.Notes, snapshots.Note{Kind: kind, Data: strings.Join(im.output, "\n")})
		im.output = nil
	}
}

func (im *importer) addStep(d *dump, change infer.Change) {
	im.endStep()
	step := &snapshots.Step{
		Kind: d.kind, Name: d.name, Op: d.op, Func: cmp.Or(d.symbol, change.Symbol),
		Ops: change.Ops, Events: change.Events,
	}
	if d.kind == snapshots.KindPass {
		step.Op = cmp.Or(d.op, change.Op)
	}
	if change.Whole || !im.wholeDumpsOnly {
		step.Dump = d.text
	}
	im.open = step
	im.keepOutput(d.output)
	if d.failed {
		step.Kind = snapshots.KindFailure
		im.attachOutput(snapshots.NoteDiagnostics)
	} else {
		im.attachOutput(snapshots.NoteOutput)
	}
}

var crashPattern = lazy.Regexp(`(?m)^(?:Stack dump|PLEASE submit a bug report|LLVM ERROR)|Assertion .*failed`)

// finish ends the last step, which gets the text that follows the last dump.
func (im *importer) finish(rest string, err error) error {
	if !im.started {
		return cmp.Or(err, errNoDumps)
	}
	im.flushInner()
	if crashPattern().MatchString(rest) {
		where := "after its last dump"
		if im.running != nil {
			where = "in " + im.running.name
		}
		im.builder.Warn("The compiler crashed " + where + ". The last step has its output.")
	}
	// The final output usually only repeats the last dump.
	if im.open == nil || rest+"\n" != im.open.Dump {
		im.keepOutput(rest)
	}
	if im.open == nil && len(im.output) > 0 {
		im.builder.Warn("The log has no steps. Beside its dump it says:\n" + strings.Join(im.output, "\n"))
	}
	im.attachOutput(snapshots.NoteOutput)
	im.endStep()
	return err
}
