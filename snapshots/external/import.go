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
	reader := logReader{emit: im.add, warn: im.warn}
	err := reader.read(log)
	return im.finish(reader.takeOutput(), err)
}

// importer turns dumps into steps.
type importer struct {
	ctx     context.Context
	builder *snapshots.Builder
	module  *infer.Module
	generic *infer.Module // or nil
	// wholeDumpsOnly leaves out the exact text of a single function, so that every snapshot prints
	// as a whole module.
	wholeDumpsOnly bool

	started  bool
	warnings int
	running  *dump           // the latest "Before", until its "After" comes
	inner    []*dump         // patterns and folds, waiting to learn which pass they are from
	output   []string        // text that no step has yet
	open     *snapshots.Step // the latest step, held back for any output that ends the log
}

func newImporter(ctx context.Context, b *snapshots.Builder) *importer {
	im := &importer{ctx: ctx, builder: b}
	im.module = infer.NewModule(stepEditor{im, b})
	return im
}

// A stepEditor's first edit starts a new step, so the one held back must end first.
type stepEditor struct {
	importer *importer
	snapshots.Editor
}

func (e stepEditor) Insert(after snapshots.LineID, l snapshots.Line) snapshots.LineID {
	e.importer.endStep()
	return e.Editor.Insert(after, l)
}

func (e stepEditor) Erase(id snapshots.LineID) {
	e.importer.endStep()
	e.Editor.Erase(id)
}

// warn keeps the first few warnings, as a log may have a great many faults.
func (im *importer) warn(warning string) {
	if im.warnings++; im.warnings <= maxWarnings {
		im.builder.Warn(warning)
	}
}

const maxWarnings = 10

// apply brings both forms up to date with a dump.
func (im *importer) apply(d *dump, place infer.Placer) infer.Change {
	change := im.module.Apply(d.text, place)
	if im.generic != nil {
		im.generic.Follow(cmp.Or(d.generic, d.text), place, im.module)
	}
	return change
}

func (im *importer) endStep() {
	if im.open != nil {
		im.builder.EndStep(*im.open)
		im.open = nil
	}
}

func (im *importer) start(input *dump, place infer.Placer) {
	if input.generic != "" {
		im.generic = infer.NewModule(stepEditor{im, im.builder.KeepGeneric()})
	}
	im.builder.EndDumpedInput(im.apply(input, place).Ops, input.text)
	im.started = true
}

func (im *importer) add(d *dump) error {
	if im.ctx.Err() != nil {
		return context.Cause(im.ctx)
	}
	if d.truncated {
		im.warn(fmt.Sprintf("The log is truncated: the dump of %s stops short.", d.name))
	}
	if !im.started {
		if !d.before {
			im.builder.Warn("The log does not show the input, so snapshot 0 is its first dump. " +
				"Add --mlir-print-ir-before-all to see what the first pass did.")
		}
		im.start(d, infer.From(d.line))
	}
	switch {
	case d.kind != snapshots.KindPass:
		im.inner = append(im.inner, d)
	case d.before:
		im.addBefore(d)
	default:
		im.beginPass(d)
		im.addStep(d, im.apply(d, nil))
		im.running = nil
	}
	return nil
}

// addBefore makes a step only of a dump that shows something new. That is the work of the pass
// before, if its own dump is missing and it ran on the same op.
func (im *importer) addBefore(d *dump) {
	cause := im.running
	begun := im.flushInner()
	change := im.apply(d, nil)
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
	im.builder.BeginPass(passName(d), cmp.Or(d.nested, passName(d)))
	for _, inner := range im.inner {
		if change := im.apply(inner, nil); change.Edited || inner.name != cleanUpName {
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
		Kind: d.kind, Name: d.name, Op: d.op, OpID: d.opID, Func: cmp.Or(d.symbol, change.Symbol),
		Ops: change.Ops, Events: change.Events, Dump: d.final,
	}
	if d.kind == snapshots.KindPass {
		step.Op = cmp.Or(d.op, change.Op)
	}
	if change.Whole || !im.wholeDumpsOnly {
		step.Dump = cmp.Or(d.final, d.text)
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
	if im.warnings > maxWarnings {
		im.builder.Warn(fmt.Sprintf("There are %d more such faults.", im.warnings-maxWarnings))
	}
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
