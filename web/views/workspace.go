package views

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web/internal/distribution"
)

// Workspace is a session or a share as one request sees it. Its methods are the debugger's page and its parts.
type Workspace struct {
	Site    Site
	Info    session.Info
	Trace   *snapshots.Trace
	Outline *Outline // of Trace, under the state's filter
	State   State

	Mine      bool           // it was made in this browser
	Unowned   bool           // whoever knows its address may change it
	Reading   *Reading       // the lesson that it stands beside, if any
	URL       string         // the page's absolute address
	LocalOnly bool           // links open on this machine only
	Forks     []session.Info // the tree that the session is in, oldest first

	Checks  *engine.Checks     // nil where there is no server to check
	Trial   engine.Trial       // for the views that run a function
	Lanes   distribution.Lanes // for the view of that name
	Answers *Answers           // about the selected op
	Trouble string             // why the engine could not give the open view its data

	Other    *Run // what the compare view compares with
	Diverged bool // the two differ, first at the step Here and at Other.Step
	Here     int

	offline bool // rendered for a file, with no server behind it
}

// Run is another session's side of a comparison.
type Run struct {
	Info  session.Info
	Trace *snapshots.Trace
	Step  int
}

// sessionPath is where a session or a share is shown.
func (site Site) sessionPath(info session.Info) string {
	if info.Shared {
		return site.Root + "s/" + info.ID
	}
	return site.Root + "sessions/" + info.ID
}

func (w *Workspace) path() string { return w.Site.sessionPath(w.Info) }

func (w *Workspace) api() string { return w.Site.Root + "api/v1/sessions/" + w.Info.ID }

func (w *Workspace) step() snapshots.Step { return w.Trace.Step(w.State.Step) }

func (w *Workspace) name() string { return cmp.Or(w.Info.Name, "input.mlir") }

func (w *Workspace) inferred() bool { return w.Trace.Header().Inferred }

// builtIn reports whether the built-in engine recorded the Trace, and so can be asked about its patterns.
func (w *Workspace) builtIn() bool { return !w.inferred() && w.Info.Compiler == "" }

// extendable reports whether there is an engine to run more passes.
func (w *Workspace) extendable() bool { return w.builtIn() || w.Info.Compiler != "" }

func (w *Workspace) running() bool { return w.Info.State == session.Running }

func (w *Workspace) editorPath(step int) string {
	return w.Site.Root + "?" + url.Values{"session": {w.Info.ID}, "step": {strconv.Itoa(step)}}.Encode()
}

// wholePass returns the pass whose steps are exactly those that the diff spans.
func (w *Workspace) wholePass() (snapshots.Pass, bool) {
	for _, pass := range w.Trace.Passes() {
		if w.State.ranged() && pass.First-1 == w.State.From && pass.Last == w.State.Step {
			return pass, true
		}
	}
	return snapshots.Pass{}, false
}

// headline says what the stage shows: its name, where it stands in the run, and a sentence about it.
func (w *Workspace) headline() (title, position, sentence string) {
	s, step, last := w.State, w.step(), w.Trace.Len()
	if pass, ok := w.wholePass(); ok {
		return pass.Name, fmt.Sprintf("steps %d to %d of %s", pass.First, pass.Last, grouped(last)), "All that this pass changed, as one diff."
	}
	switch {
	case s.ranged():
		return fmt.Sprintf("From step %d to step %d", s.From, s.Step), "of " + grouped(last), "All that differs between these two snapshots."
	case s.Step > 0:
		position = fmt.Sprintf("step %s of %s", grouped(s.Step), grouped(last))
		if step.Name == "failed" {
			return step.PassName + " failed", position, ""
		}
		if step.Name != step.PassName {
			position += " · " + step.PassName
		}
		return step.Name, position, cmp.Or(w.Trace.Summary(step.Name), plainSummary(step))
	case last > 0:
		sentence = "The module before any pass. Press → for the first step."
	case w.running():
		sentence = "Waiting for the first step."
	case w.Info.State == session.Failed:
		sentence = "The run stopped before its first step."
	case len(w.Trace.Passes()) == 0:
		sentence = "No pass has run yet. Add one with + Pass."
	default:
		sentence = "The passes changed nothing. Select an op to learn why it stayed."
	}
	if step.Ops == 0 {
		return "Input", "", sentence // another compiler has yet to print it
	}
	return "Input", plural(step.Ops, "op"), sentence
}

func plainSummary(step snapshots.Step) string {
	switch {
	case step.Kind == snapshots.KindFailure:
		return "The pass failed here."
	case step.Kind == snapshots.KindPass && !step.Changed:
		return "This pass changed nothing."
	case step.Kind == snapshots.KindPass:
		return "All that this pass changed."
	case step.Kind == snapshots.KindPatternAndCleanUp:
		return "The pattern's change, together with the folds and removals of dead ops around it."
	case step.Op != "":
		return "Applied to `" + step.Op + "`."
	}
	return ""
}

func (w *Workspace) title() string {
	title, _, _ := w.headline()
	if w.State.Step > 0 && !w.State.ranged() {
		title += ", step " + strconv.Itoa(w.State.Step)
	}
	return title + " · " + w.name()
}

// preview is what a chat or a review shows beside the link: the step's sentence and its first changed lines.
func (w *Workspace) preview() string {
	_, _, sentence := w.headline()
	lines := []string{sentence}
	for _, row := range w.Trace.Diff(w.State.From, w.State.Step, 0) {
		if isChange(row.Kind) && len(lines) <= 4 {
			lines = append(lines, fmt.Sprintf("%s %.120s", sign(row.Kind), row.Text))
		}
	}
	return strings.Join(lines, "\n")
}

type tab struct{ view, label string }

func (w *Workspace) tabs() []tab {
	tabs := []tab{{viewDiff, "Diff"}, {viewModule, "Module"}, {viewInput, "Input"}, {viewGraph, "Control flow"}}
	tabs = append(tabs, tab{viewEvents, "Events"}, tab{viewPatterns, "Patterns"}, tab{viewRun, "Run"})
	if w.hasWarp() {
		tabs = append(tabs, tab{viewLanes, "Lanes"})
	}
	if w.hasScript() {
		tabs = append(tabs, tab{viewScript, "Script"})
	}
	if w.Other != nil {
		tabs = append(tabs, tab{viewCompare, "Compare"})
	}
	return tabs
}

// passAt returns the pass that made the current snapshot.
func (w *Workspace) passAt() (snapshots.Pass, bool) {
	if w.State.Step == 0 {
		return snapshots.Pass{}, false
	}
	return w.Trace.Passes()[w.step().Pass], true
}
