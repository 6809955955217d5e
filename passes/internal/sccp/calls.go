package sccp

import (
	"github.com/irexplorer/irexplorer/ir"
)

// A callee is a function whose calls the analysis follows.
type callee struct {
	function *ir.Op
	// closed is set if only those calls can run it.
	closed bool
	// returned has a placeholder for each result, whose fact is what the function may return.
	returned []*ir.Value
	calls    []*ir.Op
}

// findCalls fills in a.callees, for the functions of a module and for each call to one.
func (a *analysis) findCalls(module *ir.Op) {
	anyClosed := false
	for op := range module.PreOrder() {
		if function := calledBy(op, module); function != nil {
			c := a.calleeOf(function)
			for _, result := range op.Results()[min(len(c.returned), op.NumResults()):] {
				c.returned = append(c.returned, ir.Placeholder(result.Type()))
			}
			c.calls, a.called[op] = append(c.calls, op), c
		} else if op.Parent() == module && op.Has(ir.FunctionLike) && op.Body() != nil {
			anyClosed = a.calleeOf(op).closed || anyClosed
		}
	}
	if anyClosed {
		a.openMentioned(module)
	}
}

// openMentioned finds the functions that are named other than in a call that is followed, and so may run with any
// arguments.
func (a *analysis) openMentioned(module *ir.Op) {
	mentions, seen := symbolGraph{needs: map[*ir.Op][]*ir.Op{}}, map[ir.Attr]bool{}
	for op := range module.PreOrder() {
		var followed ir.Attr
		if call, ok := ir.As[ir.Call](op); ok && a.called[op] != nil {
			followed = call.Callee
		}
		for _, attr := range op.Attrs() {
			if attr.Value == followed {
				followed = nil
			} else if !seen[attr.Value] {
				seen[attr.Value] = true
				mentions.addReferences(nil, module, attr.Value)
			}
		}
		mentions.addReferences(nil, module, op.Properties())
	}
	for _, symbol := range mentions.needs[nil] {
		if c := a.callees[symbol]; c != nil {
			c.closed = false
		}
	}
}

func (a *analysis) calleeOf(function *ir.Op) *callee {
	if a.callees[function] == nil {
		// An attribute such as llvm.byval makes an argument differ from what was passed.
		closed := isPrivate(function) && function.Attr("arg_attrs") == nil
		a.callees[function] = &callee{function: function, closed: closed}
	}
	return a.callees[function]
}

// calledBy returns the function of the module that op does nothing but call, if its body is the one that will run.
func calledBy(op, module *ir.Op) *ir.Op {
	call, ok := ir.As[ir.Call](op)
	if !ok {
		return nil
	}
	function := ir.LookupSymbol(op, call.Callee)
	if function == nil || function.Parent() != module || !function.Has(ir.FunctionLike) || function.Body() == nil {
		return nil
	}
	_, overridable := ir.As[ir.Overridable](function)
	if overridable || function.Body().NumArgs() != len(call.Args) {
		return nil
	}
	return function
}

func (a *analysis) call(op *ir.Op, c *callee) {
	if c.closed {
		a.enter(c.function.Body())
		call, _ := ir.As[ir.Call](op)
		for i, arg := range c.function.Body().Args() {
			a.learn(arg, a.facts[call.Args[i]])
		}
	}
	for i, result := range op.Results() {
		if f, reached := a.facts[c.returned[i]]; reached {
			a.learn(result, f)
		}
	}
}

// leave follows a terminator that ends a function back to its calls.
func (a *analysis) leave(op *ir.Op, c *callee) {
	changed := false
	for i, returned := range c.returned {
		var f fact
		if op.Has(ir.ReturnLike) && op.NumOperands() == len(c.returned) {
			f = a.facts[op.Operand(i)]
		}
		changed = a.learn(returned, f) || changed
	}
	if changed {
		for _, call := range c.calls {
			a.revisit(call)
		}
	}
}
