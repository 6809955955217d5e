package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/snapshots"
)

// quoting adds what the compiler said to why it stopped.
func quoting(cause error, said string) *snapshots.Failure {
	const maxQuote = 8 << 10
	said = strings.TrimSpace(said)
	if said == "" {
		return &snapshots.Failure{Message: cause.Error()}
	}
	if len(said) > maxQuote {
		said = strings.ToValidUTF8(said[:maxQuote], "") + "\n..."
	}
	return &snapshots.Failure{Message: fmt.Sprintf("%v:\n%s", cause, said)}
}

var errorPosition = lazy.Regexp(`(?m)^(.*?):(\d+):(\d+): error: `)

// failure is [quoting] with the place of the first error in the input.
func (j *job) failure(cause error, stderr string) *snapshots.Failure {
	said := j.named(stderr)
	f := quoting(cause, said)
	if m := errorPosition().FindStringSubmatch(said); m != nil && m[1] == cmp.Or(j.File, "<stdin>") {
		f.Line, _ = strconv.Atoi(m[2])
		f.Column, _ = strconv.Atoi(m[3])
	}
	return f
}

var stackDump = lazy.Regexp(`(?m)^(?:PLEASE submit a bug report|Stack dump)`)

// diagnostics returns the note of a failure. The stack is left to the failure's message, so that it shows once.
func diagnostics(failure *snapshots.Failure) []snapshots.Note {
	said := strings.TrimSuffix(strings.TrimSpace(stackDump().Split(failure.Message, 2)[0]), ":")
	return []snapshots.Note{{Kind: snapshots.NoteDiagnostics, Data: said}}
}

// ending returns the records that lead up to a failure, and the one that tells of it, or "".
//
// That is the exit in a pass, or else the first error in the last of the outermost passes. What its pass did after
// the error is kept, but not the rolling back of a conversion, which would hide how far that had come.
func (r *report) ending() (kept []record, cause record) {
	first := -1
	for i, rec := range r.records {
		switch kind := rec.kind(); {
		case kind == exitRecord:
			return r.records[:i], rec
		case kind == pipelineRecord:
			first = -1
		case kind == errorRecord && first < 0:
			first = i
		}
	}
	if first < 0 {
		return r.records, ""
	}
	end := first
	for i := first; i < len(r.records) && r.records[i].kind() != passRecord; i++ {
		if r.records[i].kind() != stepRecord {
			continue
		}
		kind := r.records[i].step().kind
		if kind == snapshots.KindRollback {
			break
		}
		if end = i + 1; kind == snapshots.KindPass {
			end = i // its changes are the failure's
			break
		}
	}
	return r.records[:end], r.records[first]
}

// playFailure writes the steps of a run that failed, and a last one that says where.
func (r *replayer) playFailure(ctx context.Context, run result) error {
	kept, cause := r.report.ending()
	if err := r.play(ctx, kept); err != nil {
		return err
	}
	if !r.builder.Trace().Status().HasInput {
		return r.failure(run.err, run.stderr)
	}
	r.notes = nil
	pass := r.running
	step := snapshots.Step{Kind: snapshots.KindFailure, Name: r.passes[pass].name}
	var where, why string
	switch cause.kind() {
	case exitRecord:
		at := r.readExit(cause)
		pass, step.OpID = at.pass, at.op
		if step.Name = cmp.Or(at.rule, r.passes[pass].name); at.rule != "" {
			where = fmt.Sprintf(" in %s, on %s,", at.rule, r.opInWords(at.op))
		}
	case errorRecord:
		f := cause.fields()
		byVerifier := f.number() != 0
		if step.OpID = r.id(&f); byVerifier {
			why = r.blameInvalidStep(ctx, &step)
		} else {
			why = r.whyNotRewritten(step.OpID, step.Name, f.text())
		}
	}
	if name := r.passes[pass].name; name != "" {
		where += " in the pass " + name
	}
	failure := r.failure(errors.New(run.err.Error()+where), run.stderr)
	if why != "" {
		failure.Message += "\n" + why
	}
	step.OpID = cmp.Or(step.OpID, r.passes[pass].anchor)
	change := r.module.Flush()
	step.Op, step.Func = r.module.Op(step.OpID).Name, r.module.Function(step.OpID)
	step.Ops, step.Events, step.Notes = change.Ops, change.Events, append(diagnostics(failure), r.notes...)
	r.enterPass(pass)
	r.builder.EndStep(step)
	if failure.Line == 0 {
		failure.Line = r.builder.Trace().History(step.OpID).InputLine
		failure.Column = min(failure.Line, 1)
	}
	return failure
}

// An exit is what was running when the compiler crashed, gave up or was stopped.
type exit struct {
	pass int
	kind snapshots.Kind
	rule string // a pattern, fold or transform op, or "" if it was the pass's own code
	op   snapshots.OpID
}

func (r *replayer) readExit(rec record) exit {
	f := rec.fields()
	at := exit{pass: f.number(), kind: snapshots.Kind(f.text())}
	name := f.text()
	if at.kind == snapshots.KindPattern || at.kind == snapshots.KindFold || at.kind == snapshots.KindTransform {
		at.rule = r.ruleName(at.kind, name)
	}
	at.op = r.id(&f)
	return at
}

// whyNotRewritten tells what a pass tried on the op that an error is about.
func (r *replayer) whyNotRewritten(op snapshots.OpID, pass, message string) string {
	tried := r.tried(op, func(a Attempt) bool { return a.Pass == pass })
	switch {
	case tried != "":
		r.notes = []snapshots.Note{{Kind: snapshots.NoteTried, Data: tried}}
		return "Tried on " + r.opInWords(op) + ":\n" + indented(tried)
	case strings.HasPrefix(message, "failed to legalize operation"):
		return "No pattern of " + pass + " has " + r.module.Op(op).Name + " as its root."
	}
	return ""
}

func indented(lines string) string { return "  " + strings.ReplaceAll(lines, "\n", "\n  ") }

// opInWords returns "'arith.addi' in @f (line 3)".
func (r *replayer) opInWords(id snapshots.OpID) string {
	words := "'" + r.module.Op(id).Name + "'"
	if function := r.module.Function(id); function != "" {
		words += " in " + function
	}
	if line := r.builder.Trace().History(id).InputLine; line > 0 {
		words += fmt.Sprintf(" (line %d)", line)
	}
	return words
}

// blameInvalidStep finds the first step after which the IR does not verify any more, and names the failure for it.
// The compiler runs again, and verifies after each step of the pass. In a conversion it cannot, so there it is the
// step that last wrote the op which the verifier rejects.
func (r *replayer) blameInvalidStep(ctx context.Context, failure *snapshots.Step) string {
	_, again := r.runRecorder(ctx, fmt.Sprint("IR_EXPLORER_VERIFY=", r.running))
	since := map[int]int{} // by the op that was verified
	for _, rec := range again.records {
		if f := rec.fields(); rec.kind() == verifiedRecord {
			step, op, valid := r.indexes[f.number()], f.number(), f.number() != 0
			if since[op] = cmp.Or(since[op], step); valid {
				delete(since, op)
			}
		}
	}
	trace := r.builder.Trace()
	first := trace.Len() + 1
	for _, step := range since {
		first = min(first, cmp.Or(step, first))
	}
	changes := trace.Generic().History(failure.OpID).Changes
	if (first > trace.Len() || trace.Step(first).Kind == snapshots.KindCommit) && len(changes) > 0 {
		isCommit := func(c snapshots.Change) bool { return trace.Step(c.Step).Kind == snapshots.KindCommit }
		changes = slices.DeleteFunc(changes, isCommit)
		if n := len(changes); n > 0 && trace.Step(changes[n-1].Step).PassName == failure.Name {
			first = changes[n-1].Step
		}
	}
	if first > trace.Len() {
		return ""
	}
	culprit := trace.Step(first)
	failure.Parent = first
	if culprit.Kind != snapshots.KindPass {
		failure.Name = culprit.Name
	}
	return fmt.Sprintf("The IR does not verify since step %d, %s.", first, culprit.Name)
}
