package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// A Function is something that can be run.
type Function struct {
	Name   string  `json:"name"`
	Params []Param `json:"params"`
	// Lanes is the size of its warp, or 1.
	Lanes int `json:"lanes"`
}

// A Param is an argument that the user gives. A warp's lane number is none.
type Param struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Example string `json:"example"`
}

// A Call says what to run.
type Call struct {
	// Function is a name, with or without the @ and the modules around it.
	Function string
	// Args are as [interp.Parse] reads them.
	Args []string
	// World, if set, is that of a [Verdict]: it makes up what comes from outside as the check did.
	World string
}

// An Execution is what one run did.
type Execution struct {
	Lanes int
	// Output is what the program printed.
	Output string
	// Results are like "42 : i32", and Outcome has the events, results and memory, a line each.
	Results, Outcome []string
	// Failed is set if the run went wrong, at the op on Line, for the Reason.
	Failed       bool
	Line, Column int
	Reason       string
	// Warning, if set, is undefined behaviour past which the run went on.
	Warning string
	Values  []Value
}

// A Runner runs the functions of a module for a user.
type Runner struct {
	module *module
	bench  *bench
}

// NewRunner prepares a module, which it takes over. If that is a snapshot, input is snapshot 0: functions keep the
// arguments and the warp that they had there. Source is the text that the input was read from.
func NewRunner(snapshot, input *ir.Op, source string) *Runner {
	r := &Runner{module: newModule(snapshot)}
	original := r.module
	if input != nil && input != snapshot {
		original = newModule(input)
	}
	r.bench = newBench(Options{}, whole{all: original}, source)
	return r
}

// Functions lists the functions that have a body.
func (r *Runner) Functions() (functions []Function) {
	for _, e := range r.module.functions() {
		model, _ := r.bench.modelOf(e)
		w := warpFor(model, r.bench.warps)
		f := Function{Name: shortName(e), Lanes: w.Lanes}
		for i, t := range interp.SignatureOf(model.Op).Inputs {
			if !slices.Contains(w.LaneArgs, i) {
				f.Params = append(f.Params, Param{nameOf(model.Body().Arg(i)), t.String(), example(t)})
			}
		}
		functions = append(functions, f)
	}
	return functions
}

func shortName(e entry) string { return e.path[strings.Index(e.path, "@")+1:] }

// Find returns the place of a function among [Runner.Functions], or -1.
func (r *Runner) Find(name string) int {
	functions, name := r.module.functions(), strings.TrimPrefix(name, "@")
	if i := slices.IndexFunc(functions, func(e entry) bool { return shortName(e) == name || e.path == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(functions, func(e entry) bool { return e.SymbolName() == name })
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

// Run runs a function. It fails if the call does not fit, or if ctx ends.
func (r *Runner) Run(ctx context.Context, call Call, config interp.Config) (*Execution, error) {
	functions, i := r.module.functions(), r.Find(call.Function)
	if i < 0 {
		const listed = 20
		paths := lists.Map(functions[:min(len(functions), listed)], func(e entry) string { return e.path })
		return nil, fmt.Errorf("no function with a body is named @%s; there are %v",
			strings.TrimPrefix(call.Function, "@"), paths)
	}
	s := &side{snapshot: whole{all: r.module}, module: r.module, entry: functions[i]}
	model, _ := r.bench.modelOf(s.entry)
	signature := interp.SignatureOf(model.Op)
	args, world, err := r.arguments(model, call)
	if err != nil {
		return nil, err
	}
	config.World, config.Declared = cmp.Or(world, config.World), r.bench.declared
	config.Convention = interp.NewConvention(signature, interp.SignatureOf(s.entry.Op))
	outcome := r.module.program.Run(ctx, s.entry.Op, args, config)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return s.execution(signature, outcome), nil
}

func (s *side) execution(signature *ir.FunctionType, o *interp.Outcome) *Execution {
	e := &Execution{Lanes: len(o.Lanes), Output: string(o.Output), Outcome: s.describeEffects(signature, o)}
	e.Results = byLane(o, func(lane interp.Lane) []string { return resultsOf(signature, lane, interp.FormatAll) })
	if len(e.Outcome) == 0 {
		e.Outcome = []string{"returns nothing"}
	}
	if o.Breach != nil {
		e.Warning = s.describeStop(o.Breach)
	} else if o.Unset != nil {
		const format = "on line %d, %s prints a value that is poison or was never set"
		e.Warning = fmt.Sprintf(format, s.snapshot.line(o.Unset), o.Unset.Name())
	}
	if stop := o.Stop; stop != nil && stop.Kind != interp.Exited {
		e.Failed, e.Reason = true, stop.String()
		e.Line, e.Column = int(stop.Op.Pos.Line), int(stop.Op.Pos.Column)
	}
	return e
}
