package interp

import (
	"cmp"
	"context"
	"strings"
	"sync/atomic"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/work"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apint"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/ir/internal/scalar"
)

// A Program is a module that is ready to run, any number of times at once. It owns the Scratch of the module's ops and
// values, and the module must not change.
type Program struct {
	module *ir.Op
	// code has an entry for each op, in the order of the text. An op's Scratch is its index.
	code []instruction
}

// An instruction is what is worked out about an op before it runs.
type instruction struct {
	meaning Meaning
	// last is the index of the last op within this one.
	last int32
	// slots is the size of the frame of an op that is isolated from above. A value's Scratch is its slot.
	slots    int32
	fastMath bool
	// effort is the fuel for each element, beyond the usual, of numbers that take long to compute with.
	effort int64
	// returns is set for a terminator whose operands are not yet of the types that its function returns.
	returns   *Convention
	signature *ir.FunctionType // of a function
	prepared  atomic.Value
}

// NewProgram prepares a module.
func NewProgram(module *ir.Op) *Program {
	count := 0
	for range module.PreOrder() {
		count++
	}
	p := &Program{module: module, code: make([]instruction, 0, count+1)}
	p.add(module, new(int32))
	return p
}

func (p *Program) add(op *ir.Op, slots *int32) {
	op.Scratch = int32(len(p.code))
	p.code = append(p.code, instruction{meaning: meaningOf(op), fastMath: hasFastMath(op), effort: effortOf(op),
		returns: returnOf(op)})
	if op.Has(ir.FunctionLike) {
		p.code[op.Scratch].signature = SignatureOf(op)
	}
	take := func(v *ir.Value) {
		v.Scratch = *slots
		*slots++
	}
	for i := range op.NumResults() {
		take(op.Result(i))
	}
	if op.Has(ir.IsolatedFromAbove) {
		slots = &p.code[op.Scratch].slots
	}
	for _, r := range op.Regions() {
		for b := range r.Blocks() {
			for _, arg := range b.Args() {
				take(arg)
			}
			for inner := range b.Ops() {
				p.add(inner, slots)
			}
		}
	}
	p.code[op.Scratch].last = int32(len(p.code) - 1)
}

// tooWide is the effort of an op on integers of which one division could take minutes.
const tooWide = -1

func effortOf(op *ir.Op) int64 {
	if op.NumOperands() == 0 {
		return 0
	}
	t := ir.ElemOf(op.Operand(0).Type())
	if !ir.IsScalar(t) {
		return 0
	}
	if ir.Is[*ir.FloatType](t) && t != ir.F16 && t != ir.BF16 && t != ir.F32 && t != ir.F64 {
		return 16
	}
	if ir.BitWidth(t) > apint.WidestComputed {
		return tooWide
	}
	words := int64(ir.BitWidth(t)-1) / 64
	return words + words*words/16
}

func meaningOf(op *ir.Op) Meaning {
	def := op.Def()
	switch meaning := meanings.Of(def); {
	case meaning != nil:
		return meaning
	case scalar.HasMeaning(def):
		return Elementwise
	case def.Constant != nil:
		return runConstant
	case def.TakenSuccessor != nil:
		return runBranch
	case def == ub.Unreachable:
		return Unreachable
	case op.Has(ir.Unregistered):
		return runUnknown
	case op.Has(ir.Symbol) || op.Has(ir.SymbolTable) || op.Has(ir.Terminator) && op.NumSuccessors() == 0:
		return Nothing
	}
	return runByInterface
}

func runBranch(m *Machine, op *ir.Op) Value {
	constants := make([]ir.Attr, op.NumOperands())
	if op.NumSuccessors() > 1 {
		constants[0] = m.Known(op.Operand(0))
	}
	m.Jump(max(op.Def().TakenSuccessor(op, constants), 0))
	return nil
}

// Unreachable is the meaning of an op that control must not reach.
func Unreachable(m *Machine, _ *ir.Op) Value {
	m.Undefined("control reaches it")
	return nil
}

func runByInterface(m *Machine, op *ir.Op) Value {
	call, isCall := ir.As[ir.Call](op)
	if !isCall {
		m.Unsupported("its meaning is not built in")
	}
	return m.CallSymbol(call.Callee, m.All(call.Args))
}

// Prepared returns what prepare works out from the op that is running, which it does only once. It must not look at
// other symbols, as those may differ from one run to the next.
func Prepared[T any](m *Machine, prepare func() T) T {
	slot := &m.program.code[m.op.Scratch].prepared
	if done, ok := slot.Load().(*T); ok {
		return *done
	}
	// It costs no fuel, or the first run would differ from the others.
	fuel := m.outcome.Fuel
	done := prepare()
	m.outcome.Fuel = fuel
	slot.Store(&done)
	return done
}

// Run runs a function, or the ops directly in a module, with one list of arguments for each lane. Memory among the
// arguments is copied first, so they can be used again.
func (p *Program) Run(ctx context.Context, entry *ir.Op, args [][]Value, config Config) *Outcome {
	config.Fuel, config.Memory = cmp.Or(config.Fuel, DefaultFuel), cmp.Or(config.Memory, DefaultMemory)
	outcome := &Outcome{Lanes: make([]Lane, len(args)), Memory: map[string]*Buffer{}, Called: map[string]bool{}}
	outcome.defines = func(name string) bool {
		symbol, _, _ := p.find(entry, ir.SymbolRef{Name: strings.TrimPrefix(name, "@")}, config.Link)
		return symbol != nil
	}
	r := &run{Config: config, ctx: ctx, meter: work.NewMeter(ctx), outcome: outcome}
	one, size := [3]int64{1, 1, 1}, [3]int64{int64(len(args)), 1, 1}
	host := &Machine{run: r, program: p, op: entry}
	host.runBlock(Thread{Grid: one, Cluster: one, BlockSize: size, WarpSize: len(args)}, func(m *Machine) {
		m.report = &outcome.Lanes[m.lane]
		m.report.Results = m.CallBy(config.Convention, entry, lists.Map(args[m.lane], m.adopt))
	})
	for _, b := range outcome.Memory {
		r.refresh(b)
	}
	return outcome
}

// find resolves a symbol as seen from one of p's ops, and returns the program that holds it.
func (p *Program) find(from *ir.Op, name ir.SymbolRef, link func(string) (*Program, error)) (*ir.Op, *Program, error) {
	if link == nil || from != p.module && (from.Has(ir.SymbolTable) || from.Enclosing(ir.SymbolTable) != p.module) {
		return ir.LookupSymbol(from, name), p, nil
	}
	holder, err := link(name.Name)
	if holder == nil {
		return nil, nil, err
	}
	return ir.LookupSymbol(holder.module, name), holder, nil
}

// Lookup returns the op that a symbol names, as seen from the op that is running, or nil.
func (m *Machine) Lookup(name ir.SymbolRef) *ir.Op {
	symbol, holder, err := m.program.find(m.op, name, m.Link)
	if err != nil {
		m.Unsupported("it needs %v, and %v", name, err)
	}
	if m.Link != nil && symbol != nil {
		if m.holders == nil {
			m.holders = map[*ir.Op]*Program{}
		}
		m.holders[symbol] = holder
	}
	return symbol
}
