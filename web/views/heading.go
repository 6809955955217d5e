package views

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
)

// heading is the part above the stage, which says what that shows.
type heading struct{ *Frame }

// wholePass returns the pass whose steps are exactly those that the diff spans.
func (h heading) wholePass() (snapshots.Pass, bool) {
	for _, pass := range h.Trace.Passes() {
		if h.State.ranged() && pass.First-1 == h.State.From && pass.Last == h.State.Step {
			return pass, true
		}
	}
	return snapshots.Pass{}, false
}

// headline says what the stage shows: its name, where it stands in the run, and a sentence about it.
func (h heading) headline() (title, position, sentence string) {
	s, step, last := h.State, h.step(), h.Trace.Len()
	if pass, ok := h.wholePass(); ok {
		position = fmt.Sprintf("steps %d to %d of %s", pass.First, pass.Last, grouped(last))
		return pass.Name, position, "All that this pass changed, as one diff."
	}
	switch {
	case s.ranged():
		title = fmt.Sprintf("From step %d to step %d", s.From, s.Step)
		return title, "of " + grouped(last), "All that differs between these two snapshots."
	case s.Step > 0:
		position = fmt.Sprintf("step %s of %s", grouped(s.Step), grouped(last))
		if step.Name == "failed" || step.Kind == snapshots.KindFailure && step.Name == step.PassName {
			return step.PassName + " failed", position, ""
		}
		if step.Name != step.PassName {
			position += " · " + step.PassName
		}
		return step.Name, position, h.summary(step)
	case last > 0:
		sentence = "The module before any pass. Press → for the first step."
	case h.Session.Running:
		sentence = "Waiting for the first step."
	case h.Session.Failed:
		sentence = "The run stopped before its first step."
	case len(h.Trace.Passes()) == 0:
		sentence = "No pass has run yet. Add one with + Pass."
	default:
		sentence = "The passes changed nothing. Select an op to learn why it stayed."
	}
	if step.Ops == 0 {
		return "Input", "", sentence // another compiler has yet to print it
	}
	return "Input", plural(step.Ops, "op"), sentence
}

func (h heading) summary(step snapshots.Step) string {
	switch {
	case step.Kind == snapshots.KindPass && !step.Changed:
		return h.idleSummary(step)
	case h.Trace.Summary(step.Name) != "" && step.Kind != snapshots.KindFailure:
		return h.Trace.Summary(step.Name)
	case step.Kind == snapshots.KindFailure:
		return "The pass failed here."
	case step.Kind == snapshots.KindCommit:
		return "Every op is legal now, so the conversion makes its casts real, or removes them."
	case step.Kind == snapshots.KindRollback:
		return "The conversion failed, so all that it changed is undone."
	case step.Kind == snapshots.KindPass && h.Trace.Passes()[step.Pass].First < step.Index:
		return "What this pass changed outside its earlier steps."
	case step.Kind == snapshots.KindPass:
		return "All that this pass changed."
	case step.Kind == snapshots.KindPatternAndCleanUp:
		return "The pattern's change, together with the folds and removals of dead ops around it."
	case step.Kind == snapshots.KindTransform:
		return "This op of the script runs."
	case step.Op != "":
		return "Applied to `" + step.Op + "`."
	}
	return ""
}

// idleSummary speaks of a pass's own step that has no diff, which need not mean that the pass did nothing.
func (h heading) idleSummary(step snapshots.Step) string {
	if inputUnknown(h.Trace, step) {
		return "The log does not show the module before this pass, so what it changed is not known."
	}
	pass := h.Trace.Passes()[step.Pass]
	for other := range h.Trace.Steps(pass.First, pass.Last) {
		if other.Changed {
			return "This pass made its changes in other steps."
		}
	}
	if step.Func != "" {
		return "This pass changed nothing in " + step.Func + "."
	}
	return "This pass changed nothing."
}

// inputUnknown reports whether a step is the first of a log that begins after a pass.
func inputUnknown(t *snapshots.Trace, step snapshots.Step) bool {
	says := func(warning string) bool { return strings.Contains(warning, "does not show the input") }
	return step.Index == 1 && slices.ContainsFunc(t.Status().Warnings, says)
}

func (h heading) title() string {
	title, _, _ := h.headline()
	if h.State.Step > 0 && !h.State.ranged() {
		title += ", step " + strconv.Itoa(h.State.Step)
	}
	return title + " · " + h.Session.fileName()
}

// preview is what a chat or a review shows beside the link: the step's sentence and its first changed lines.
func (h heading) preview() string {
	_, _, sentence := h.headline()
	lines := []string{sentence}
	for _, row := range h.Trace.Diff(h.State.From, h.State.Step, 0) {
		if isChange(row.Kind) && len(lines) <= 4 {
			lines = append(lines, fmt.Sprintf("%s %.120s", sign(row.Kind), row.Text))
		}
	}
	return strings.Join(lines, "\n")
}
