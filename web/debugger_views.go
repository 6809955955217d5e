package web

import (
	"slices"

	"github.com/irexplorer/irexplorer/snapshots/check"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web/views"
)

// view fills the model of the open view. One of an unknown name is empty.
func (c *call) view() views.View {
	switch f := c.frame; f.State.View() {
	case views.ViewDiff:
		return views.Diff(f)
	case views.ViewModule:
		return views.Module(f)
	case views.ViewInput:
		return views.Input(f)
	case views.ViewEvents:
		return views.Events(f)
	case views.ViewPatterns:
		return views.Patterns(f)
	case views.ViewScript:
		return views.Script(f, slices.Concat(c.session.Run().Libraries, c.engine.Config().Libraries))
	case views.ViewGraph:
		graph, err := c.graph(f.State.From, f.State.Step, f.State.Op)
		return views.Graph(f, graph, c.describe(err))
	case views.ViewRun:
		return c.run().View()
	case views.ViewLanes:
		return c.lanesView().View()
	case views.ViewCompare:
		return c.comparison().View()
	}
	return views.View{}
}

func (c *call) trial() (engine.Trial, error) {
	return c.runFunction(c.step, c.frame.Call())
}

// run makes the same call on both sides of the diff, so that a step that changes the outcome is seen to.
func (c *call) run() views.Run {
	trial, err := c.trial()
	model, state := views.Run{Frame: c.frame, Trial: trial, Error: c.describe(err)}, c.frame.State
	if err == nil && state.From != state.Step {
		call := check.Call{Function: trial.Function.Name, Args: trial.Args, World: c.frame.Call().World}
		before, err := c.runFunction(state.From, call)
		if err == nil && before.Function.Name == trial.Function.Name && slices.Equal(before.Args, trial.Args) {
			model.Before = &before.Execution
		}
	}
	return model
}

func (c *call) lanesView() views.Lanes {
	state := c.frame.State
	found, err := c.lanes(state.From, state.Step, state.Op)
	model := views.Lanes{Frame: c.frame, Lanes: found, Error: c.describe(err)}
	// Who holds what is known even of a function that cannot be run.
	if trial, err := c.trial(); err == nil && trial.Function.Name == found.Function {
		model.Values = trial.Values
	}
	return model
}

func (c *call) comparison() views.Comparison {
	model := views.Comparison{Frame: c.frame}
	if other, err := c.sessions.Get(c.ctx, c.frame.State.With()); err == nil {
		model.Other = sessionModel(other.Info())
		model.Result, err = c.compare(other, c.session, model.Labels())
		model.Error = c.describe(err)
	}
	return model
}

// why asks the session's producer about the selected op, if there is one.
func (c *call) why() views.Why {
	why := views.Why{Frame: c.frame}
	if question, ok := why.Question(); ok {
		answer, err := c.explain(question)
		if err != nil {
			answer.Note = c.describe(err)
		}
		why.Answer = &answer
	}
	return why
}

// describe words an error for a part of the page that shows it in place of its content.
func (c *call) describe(err error) string {
	if err == nil {
		return ""
	}
	return c.report(c.request, err).Detail
}

func sessionModel(info session.Info) views.Session {
	return views.Session{
		ID: info.ID, Name: info.Name, Pipeline: info.Pipeline, Compiler: info.Compiler, Disabled: info.Disabled,
		Steps: info.Steps, Updated: info.Updated, Parent: info.Parent, Origin: info.Origin, Label: info.Label,
		Running: info.State == session.Running, Queued: info.Queued, Failed: info.State == session.Failed,
		Error: info.Error, Shared: info.Shared, SharedStep: info.Step, Unfinished: info.Unfinished,
	}
}
