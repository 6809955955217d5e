package engine

import (
	"context"
	"slices"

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
func (e *Engine) Try(
	ctx context.Context, trace *snapshots.Trace, step int, function string, args []string,
) (t Trial, err error) {
	if t.Functions, err = check.Functions(trace, e.Dialects(), step); err != nil {
		return t, Invalid("step", "%v", err)
	}
	if len(t.Functions) == 0 {
		return t, Invalid("function", "this snapshot has no function with a body")
	}
	named := slices.IndexFunc(t.Functions, func(f check.Function) bool { return f.Name == function })
	t.Function, t.Args = t.Functions[max(0, named)], args
	if len(args) != len(t.Function.Params) {
		t.Args = nil
		for _, param := range t.Function.Params {
			t.Args = append(t.Args, param.Example)
		}
	}
	execution, err := check.Run(ctx, trace, e.Dialects(), step, t.Function.Name, t.Args)
	if err != nil {
		return t, Invalid("args", "%v", err)
	}
	t.Execution = *execution
	return t, nil
}
