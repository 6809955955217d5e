package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/snapshots"
)

// A Function is something that can be run.
type Function struct {
	Name   string
	Params []Param
	// Lanes is the size of its warp, or 1.
	Lanes int
}

// A Param is an argument that the user gives. A warp's lane number is none.
type Param struct{ Name, Type, Example string }

// An Execution is what one run did.
type Execution struct {
	Lanes int
	// Output is what the program printed.
	Output string
	// Results are like "42 : i32", and Outcome has the events, results and memory, a line each.
	Results, Outcome []string
	// Failed is set if the run stopped early, at the op on Line, for the Reason.
	Failed       bool
	Line, Column int
	Reason       string
	Values       []Value
}

// A Value is what an SSA value held in a run.
type Value struct {
	Name string
	// Line is that of the op that defines it, or whose region does.
	Line int
	// Lanes has the last value on each lane, or "" where it was never computed.
	Lanes []string
	// Count is how often the busiest lane computed it.
	Count int
}

// Functions lists the functions of snapshot n that have a body.
func Functions(trace *snapshots.Trace, dialects *ir.Registry, n int) ([]Function, error) {
	m, err := parse(trace.Text(n), dialects)
	if err != nil {
		return nil, err
	}
	first := outlineOf(trace, 0)
	var functions []Function
	for _, path := range m.paths {
		if e := m.entries[path]; e.op.Has(ir.FunctionLike) {
			w := originalWarp(dialects, first, path, e)
			f := Function{Name: path[strings.Index(path, "@")+1:], Lanes: w.lanes}
			for i, arg := range e.op.Body().Args() {
				if !w.laneArgs[i] {
					f.Params = append(f.Params, Param{"%" + arg.Name, arg.Type().String(), example(arg.Type())})
				}
			}
			functions = append(functions, f)
		}
	}
	return functions, nil
}

// originalWarp looks in snapshot 0, since a function that is fully distributed no longer shows its warp.
func originalWarp(dialects *ir.Registry, first *outline, path string, e *entry) warp {
	text, _ := first.cut(e.part)
	if strings.Contains(text, "gpu.") {
		if m, err := parse(text, dialects); err == nil && m.entries[path] != nil && m.entries[path].op.Body().NumArgs() == e.op.Body().NumArgs() {
			return warpOf(m.entries[path].op)
		}
	}
	return warpOf(e.op)
}

func example(t ir.Type) string {
	if _, isPointer := t.(interp.AddressType); isPointer {
		return "[1, 2, 3, 4] : i32"
	}
	dims := ir.DimsOf(t)
	switch {
	case !ir.IsScalar(ir.ElemOf(t)):
		return "poison"
	case dims == nil || dims.IsStatic() && dims.NumElements() > 128:
		return "1"
	}
	shape := interp.ShapeOf(t)
	for i, size := range shape {
		if size == ir.Dynamic {
			shape[i] = 4
		}
	}
	if interp.Count(shape) > 1024 {
		return ""
	}
	counting := &interp.Array{Shape: shape}
	for i := range interp.Count(shape) {
		if ir.Is[*ir.FloatType](dims.Elem) {
			counting.Elems = append(counting.Elems, ir.FloatOf(dims.Elem, float64(i+1)))
		} else {
			counting.Elems = append(counting.Elems, ir.IntOf(dims.Elem, i+1))
		}
	}
	return interp.FormatAll(counting)
}

// runFuel is the budget of [Run], which a server does for anyone who asks.
const runFuel = 4_000_000

// Run runs a function of snapshot n on arguments as [interp.Parse] reads them, and keeps every value.
func Run(ctx context.Context, trace *snapshots.Trace, dialects *ir.Registry, n int, name string, args []string) (*Execution, error) {
	m, err := parse(trace.Text(n), dialects)
	if err != nil {
		return nil, err
	}
	path, err := m.find(name)
	if err != nil {
		return nil, err
	}
	w := originalWarp(dialects, outlineOf(trace, 0), path, m.entries[path])
	type history struct {
		last  []interp.Value
		count []int
	}
	seen := map[*ir.Value]history{}
	var order []*ir.Value
	observe := func(v *ir.Value, lane int, value interp.Value) {
		if seen[v].last == nil {
			seen[v], order = history{make([]interp.Value, w.lanes), make([]int, w.lanes)}, append(order, v)
		}
		seen[v].last[lane] = value
		seen[v].count[lane]++
	}
	execution, err := m.execute(ctx, path, w, args, interp.Config{Fuel: runFuel, Memory: runFuel, Observe: observe})
	if err != nil {
		return nil, err
	}
	for _, v := range order {
		op := cmp.Or(v.Op(), v.Block().Parent())
		value := Value{Name: "%" + v.Name, Line: int(op.Pos.Line), Lanes: make([]string, w.lanes), Count: slices.Max(seen[v].count)}
		if v.Op() == nil && !v.Block().IsEntry() {
			value.Line = int(v.Block().First().Pos.Line) - 1
		}
		for lane, last := range seen[v].last {
			if last != nil {
				value.Lanes[lane] = interp.Format(last)
			}
		}
		execution.Values = append(execution.Values, value)
	}
	return execution, nil
}

// RunFile is [Run] for a parsed file, which it takes over. It keeps no values.
func RunFile(ctx context.Context, file *asm.File, name string, args []string, config interp.Config) (*Execution, error) {
	m := moduleOf(file)
	path, err := m.find(name)
	if err != nil {
		return nil, err
	}
	return m.execute(ctx, path, warpOf(m.entries[path].op), args, config)
}

// find returns the path of a function, by its name with or without the @ and the modules around it.
func (m *module) find(name string) (string, error) {
	var functions []string
	for _, path := range m.paths {
		if m.entries[path].op.Has(ir.FunctionLike) {
			functions = append(functions, path)
		}
	}
	name = strings.TrimPrefix(name, "@")
	for _, matches := range [...]func(path string) bool{
		func(path string) bool { return path[strings.Index(path, "@")+1:] == name },
		func(path string) bool { return m.entries[path].op.SymbolName() == name },
	} {
		if i := slices.IndexFunc(functions, matches); i >= 0 {
			return functions[i], nil
		}
	}
	return "", fmt.Errorf("no function with a body is named @%s; there are %v", name, functions[:min(len(functions), 20)])
}

func (m *module) execute(ctx context.Context, path string, w warp, texts []string, config interp.Config) (*Execution, error) {
	function := m.entries[path].op
	params := function.Body().Args()
	want := len(params) - len(w.laneArgs)
	if len(texts) != want {
		return nil, fmt.Errorf("%s takes %d arguments, not %d", path, want, len(texts))
	}
	args := make([]interp.Value, len(params))
	for i, param := range params {
		if !w.laneArgs[i] {
			var err error
			name := "%" + cmp.Or(param.Name, fmt.Sprint("arg", i))
			if args[i], err = interp.Parse(texts[0], param.Type(), name); err != nil {
				return nil, fmt.Errorf("argument %s: %w", name, err)
			}
			texts = texts[1:]
		}
	}
	outcome := m.program.Run(ctx, function, w.spread(args, func(arg, _ int) interp.Value { return args[arg] }), config)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	execution := &Execution{
		Lanes: w.lanes, Outcome: excerpt{module: m}.describe(function, outcome),
		Results: byLane(outcome, func(lane interp.Lane) []string { return resultsOf(function, lane, interp.FormatAll) }),
	}
	if stop := outcome.Stop; stop != nil {
		execution.Failed, execution.Reason = true, stop.String()
		execution.Line, execution.Column = int(stop.Op.Pos.Line), int(stop.Op.Pos.Column)
	}
	return execution, nil
}
