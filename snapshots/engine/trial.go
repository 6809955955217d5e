package engine

import (
	"context"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/check"
)

// A Trial is a run of one function of a snapshot.
type Trial struct {
	Functions []check.Function // all that could be run
	Function  check.Function
	Args      []string
	check.Execution
}

// Try runs a function of a snapshot, by default the first. Unless there is an argument for each
// parameter it uses examples. With an error, the Trial holds as much as was settled.
func (e *Engine) Try(ctx context.Context, trace *snapshots.Trace, step int, call check.Call) (t Trial, err error) {
	runner, err := e.runner(ctx, trace, step)
	if err != nil {
		return t, err
	}
	t.Functions = runner.Functions()
	if len(t.Functions) == 0 {
		return t, Invalid("function", "this snapshot has no function with a body")
	}
	t.Function = t.Functions[max(0, runner.Find(call.Function))]
	if len(call.Args) != len(t.Function.Params) {
		call.Args = nil
		for _, param := range t.Function.Params {
			call.Args = append(call.Args, param.Example)
		}
	}
	call.Function, t.Args = t.Function.Name, call.Args
	execution, err := runner.Watch(ctx, call)
	if ctx.Err() != nil {
		return t, ctx.Err()
	}
	if err != nil {
		return t, Invalid("args", "%v", err)
	}
	t.Execution = *execution
	return t, nil
}

func (e *Engine) runner(ctx context.Context, trace *snapshots.Trace, step int) (*check.Runner, error) {
	file, err := e.Snapshot(ctx, trace, step)
	if err != nil {
		return nil, err
	}
	input := file
	if step > 0 {
		// If the input cannot be read, functions are run as they stand.
		if first, err := e.Snapshot(ctx, trace, 0); err == nil {
			input = first
		}
	}
	return check.NewRunner(file.Module, input.Module, trace.Header().Source), nil
}
