package web

import (
	"context"
	"slices"

	"github.com/irexplorer/irexplorer/snapshots/check"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/session"
	"github.com/irexplorer/irexplorer/web/views"
)

// view fills the model of the open view. One of an unknown name is empty.
func (v visit) view() views.View {
	switch f := v.frame; f.State.View() {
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
		return views.Script(f, slices.Concat(v.session.Run().Libraries, v.engine.Config().Libraries))
	case views.ViewGraph:
		graph, err := v.graph(v.Context(), f.Trace, f.State.From, f.State.Step, f.State.Op)
		return views.Graph(f, graph, v.describe(err))
	case views.ViewRun:
		return v.run().View()
	case views.ViewLanes:
		return v.lanesView().View()
	case views.ViewCompare:
		return v.comparison().View()
	}
	return views.View{}
}

func (v visit) trial() (engine.Trial, error) {
	return v.runFunction(v.Context(), v.session, v.frame.State.Step, v.frame.Call())
}

// run makes the same call on both sides of the diff, so that a step that changes the outcome is seen to.
func (v visit) run() views.Run {
	trial, err := v.trial()
	model, state := views.Run{Frame: v.frame, Trial: trial, Error: v.describe(err)}, v.frame.State
	if err == nil && state.From != state.Step {
		call := check.Call{Function: trial.Function.Name, Args: trial.Args, World: v.frame.Call().World}
		before, err := v.runFunction(v.Context(), v.session, state.From, call)
		if err == nil && before.Function.Name == trial.Function.Name && slices.Equal(before.Args, trial.Args) {
			model.Before = &before.Execution
		}
	}
	return model
}

func (v visit) lanesView() views.Lanes {
	state := v.frame.State
	found, err := v.lanes(v.Context(), v.session, state.From, state.Step, state.Op)
	model := views.Lanes{Frame: v.frame, Lanes: found, Error: v.describe(err)}
	// Who holds what is known even of a function that cannot be run.
	if trial, err := v.trial(); err == nil && trial.Function.Name == found.Function {
		model.Values = trial.Values
	}
	return model
}

func (v visit) comparison() views.Comparison {
	c := views.Comparison{Frame: v.frame}
	if other, err := v.sessions.Get(v.Context(), v.frame.State.With()); err == nil {
		c.Other = sessionModel(other.Info())
		c.Result, err = v.compare(v.Context(), other, v.session, c.Labels())
		c.Error = v.describe(err)
	}
	return c
}

// why asks the session's producer about the selected op, if there is one.
func (v visit) why() views.Why {
	why := views.Why{Frame: v.frame}
	if question, ok := why.Question(); ok {
		answer, err := ask(v.Context(), v.Server, func(ctx context.Context) (engine.Explanation, error) {
			return v.engine.Explain(ctx, v.session.Run(), question)
		})
		if err != nil {
			answer.Note = v.describe(err)
		}
		why.Answer = &answer
	}
	return why
}

// describe words an error for a part of the page that shows it in place of its content.
func (v visit) describe(err error) string {
	if err == nil {
		return ""
	}
	return v.report(v.Request, err).Detail
}

func sessionModel(info session.Info) views.Session {
	return views.Session{
		ID: info.ID, Name: info.Name, Pipeline: info.Pipeline, Compiler: info.Compiler, Disabled: info.Disabled,
		Steps: info.Steps, Updated: info.Updated, Parent: info.Parent, Origin: info.Origin, Label: info.Label,
		Running: info.State == session.Running, Queued: info.Queued, Failed: info.State == session.Failed,
		Error: info.Error, Shared: info.Shared, SharedStep: info.Step, Unfinished: info.Unfinished,
	}
}
