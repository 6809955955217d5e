package external

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
)

// An Outcome is what came of trying a pattern or fold.
type Outcome string

// The outcomes.
const (
	Applied    Outcome = "applied"
	Declined   Outcome = "declined"
	RolledBack Outcome = "rolled back"
	Disabled   Outcome = "disabled"
)

// An Attempt is one try of a pattern or fold on an op.
type Attempt struct {
	Pass, Name string
	Kind       snapshots.Kind
	Outcome    Outcome
	Reason     string // why it did not apply, as a clause
	Step       int    // the last before it; or, if it applied, its own
}

// An Explanation tells what a run tried on an op.
type Explanation struct {
	Attempts []Attempt // in order, so a pattern may be there more than once
	Note     string    // a sentence on what is not there
}

// Explain runs the compiler again, and tells what it tries on an op of the Trace that the request gave.
func (c *Compiler) Explain(
	ctx context.Context, request Request, trace *snapshots.Trace, op snapshots.OpID,
) (Explanation, error) {
	j, err := c.newJob(ctx, request)
	if err != nil {
		return Explanation{}, err
	}
	if j.setup.missing != "" || !trace.Header().ByIdentity {
		return j.explainFromActions(ctx, trace, op)
	}
	j.PassesOnly = false
	run, report := j.runRecorder(ctx, fmt.Sprint("IR_EXPLORER_WATCH=", op))
	if report.input == "" || ctx.Err() != nil {
		return Explanation{}, j.failure(cmp.Or(run.err, fmt.Errorf("%s ran no pass", c.Name())), run.stderr)
	}
	r := j.newReplayer(snapshots.NewBuilder(snapshots.Header{}), report)
	r.watched = op
	kept, cause := report.records, record("")
	if run.err != nil {
		kept, cause = report.ending()
	}
	if err := r.play(ctx, kept); err != nil {
		return Explanation{}, err
	}
	name := r.module.Op(r.checked(int(op))).Name
	versions := trace.Generic().History(op).Changes
	if len(versions) == 0 || !strings.Contains(versions[0].Text, name) {
		return Explanation{Note: c.Name() + " no longer does what this trace shows, so it cannot be asked."}, nil
	}
	answer := Explanation{Attempts: r.attempts[op]}
	if cause.kind() == exitRecord {
		if at := r.readExit(cause); at.op == op && at.rule != "" {
			answer.Attempts = append(answer.Attempts, Attempt{
				Pass: r.passes[at.pass].name, Name: at.rule, Kind: at.kind,
				Outcome: Declined, Reason: "the compiler stopped in it", Step: trace.Len(),
			})
		}
	}
	isPattern := func(a Attempt) bool { return a.Kind == snapshots.KindPattern }
	switch {
	case slices.ContainsFunc(answer.Attempts, isPattern):
	case len(answer.Attempts) > 0:
		answer.Note = "No pattern that these passes tried has " + name + " as its root."
	case run.err != nil:
		answer.Note = "Nothing was tried on it before the run failed."
	case !r.reached:
		answer.Note = "With this pipeline's nesting, no pass reaches " + cmp.Or(r.module.Function(op), "this op") + "."
	default:
		answer.Note = "No pattern was tried on it: none has " + name + " as its root, " +
			"or a conversion counts it as legal."
	}
	return answer, nil
}

func (r *replayer) addAttempt(f *fields) {
	op := r.id(f)
	a := Attempt{Pass: r.passes[f.number()].name, Kind: snapshots.Kind(f.text()), Step: r.builder.Steps()}
	a.Name, a.Outcome = r.ruleName(a.Kind, f.text()), Outcome(f.text())
	a.Reason = strings.Join(strings.Fields(f.text()), " ")
	culprit, culpritName := r.id(f), f.text()
	switch {
	case a.Outcome == Applied && a.Kind == snapshots.KindFold:
		a.Step++ // a fold is recorded once its driver has used its results
	case a.Outcome == Disabled:
		a.Reason = "it is disabled in this run"
	case a.Outcome == RolledBack:
		a.Reason = r.whyRolledBack(op, culprit, cmp.Or(culpritName, a.Reason))
	case a.Outcome == Declined && a.Kind == snapshots.KindFold:
		a.Reason = "the op does not fold"
	case a.Outcome == Declined && a.Reason == "":
		a.Reason = "it did not match, and gave no reason"
	}
	r.attempts[op] = append(r.attempts[op], a)
}

// whyRolledBack names the illegal op that a pattern made, and what was tried on that in turn.
func (r *replayer) whyRolledBack(op, culprit snapshots.OpID, name string) string {
	const opening = "it matched, but was rolled back: "
	switch {
	case culprit == op:
		return opening + "it left the op illegal"
	case name == "":
		return opening + "what it made is not legal"
	}
	var tried []string
	for _, a := range r.attempts[culprit] {
		tried = append(tried, a.Name+": "+a.Reason)
	}
	if len(tried) == 0 {
		return opening + "it made " + name + ", which is not legal, and no pattern has that as its root"
	}
	return opening + "it made " + name + ", which is not legal (" + strings.Join(tried, "; ") + ")"
}

// tried lists some of the attempts on an op that came to nothing, one a line.
func (r *replayer) tried(op snapshots.OpID, wanted func(Attempt) bool) string {
	var lines []string
	for _, a := range r.attempts[op] {
		if line := a.Name + ": " + a.Reason; wanted(a) && a.Outcome != Applied && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}
