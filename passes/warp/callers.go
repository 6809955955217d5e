package warp

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
)

// callers is what a module's calls tell about its functions.
type callers struct {
	// called has the functions that are called, or made into a value.
	called map[*ir.Op]bool
	// varying has the parameters that may differ from lane to lane.
	varying map[*ir.Value]bool
}

// A passing is an argument of a call, and the parameter that it becomes.
type passing struct {
	call                *ir.Op
	argument, parameter *ir.Value
}

// callersAround returns the callers in the module that holds op.
func (r *run) callersAround(op *ir.Op) *callers {
	if r.callers == nil {
		r.callers = findCallers(op.Root())
	}
	return r.callers
}

// hasCallers reports whether the lanes may run other code before and after a function or a launch.
func (r *run) hasCallers(op *ir.Op) bool {
	return r.callersAround(op).called[op] || !op.IsPublic() || gpu.IsDeviceFunction(op)
}

func findCallers(module *ir.Op) *callers {
	c := &callers{called: map[*ir.Op]bool{}, varying: map[*ir.Value]bool{}}
	var lanes []*ir.Value
	var passings []passing
	for op := range module.PreOrder() {
		if call, ok := ir.As[ir.Call](op); ok {
			for i, parameter := range c.noteUse(op, call.Callee) {
				if i < len(call.Args) {
					passings = append(passings, passing{op, call.Args[i], parameter})
				}
			}
		} else if op.Is(gpu.Warp) {
			lanes = append(lanes, op.Named("laneid"))
		} else if op.Def().Constant != nil {
			name, _ := op.Def().Constant(op).(ir.SymbolRef)
			for _, parameter := range c.noteUse(op, name) {
				c.varying[parameter] = true // Whoever calls the value may pass anything.
			}
		}
	}
	if len(lanes) > 0 {
		c.markLanes(lanes, passings)
		c.markVarying(passings)
	}
	return c
}

// noteUse marks the function of a name as called, and returns its parameters.
func (c *callers) noteUse(user *ir.Op, name ir.SymbolRef) []*ir.Value {
	if name.Name == "" {
		return nil
	}
	function := ir.LookupSymbol(user, name)
	if c.called[function] = true; function == nil || !function.Has(ir.FunctionLike) || function.Body() == nil {
		return nil
	}
	return function.Body().Args()
}

// markLanes marks the parameters that are a lane's number, up through the calls that pass them on.
func (c *callers) markLanes(lanes []*ir.Value, passings []passing) {
	arguments, seen := map[*ir.Value][]*ir.Value{}, map[*ir.Value]bool{}
	for _, p := range passings {
		arguments[p.parameter] = append(arguments[p.parameter], p.argument)
	}
	for ; len(lanes) > 0; lanes = lanes[1:] {
		if lane := lanes[0]; ir.IsParameter(lane) && !seen[lane] {
			seen[lane], c.varying[lane], lanes = true, true, append(lanes, arguments[lane]...)
		}
	}
}

// markVarying marks the parameters for which some call passes a value that may vary. Each round goes at least one call
// deeper. Past a depth that no kernel has, all may vary.
func (c *callers) markVarying(passings []passing) {
	const mostRounds = 32
	for round, changed := 0, true; changed; round++ {
		changed = false
		for _, p := range passings {
			if !c.varying[p.parameter] && (round == mostRounds || !c.isUniform(p.argument, p.call)) {
				c.varying[p.parameter], changed = true, true
			}
		}
	}
}
