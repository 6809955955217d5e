package check

import (
	"context"
	"sync"

	"github.com/irexplorer/irexplorer/ir/interp"
)

// ampleInput is the number of the one input of a function that needs ample fuel.
const ampleInput = -1

// endsWithAmpleFuel reports whether the function, as it is in the input, ends when it is given far more fuel. That is
// tried only for a whole program, or if the loops that used up the usual fuel are of the kind that always ends.
func (p *plan) endsWithAmpleFuel(ctx context.Context, b *bench) bool {
	in := p.input(ampleInput)
	if p.original == nil || in.tooLarge {
		return false
	}
	p.mu.Lock()
	if p.ample == nil {
		p.ample = sync.OnceValue(func() bool {
			o := b.run(ctx, p, p.original, in, interp.Config{Fuel: p.fuel})
			doesMore := len(o.Output) > 0 || len(o.Called) > 1 && !o.Invented
			isProgram := len(in.args) == 0 && (doesMore || p.original.entry.SymbolName() == "main")
			if o.Stopped(interp.Exhausted) && (o.Laps == 0 || isProgram) {
				o = b.run(ctx, p, p.original, in, interp.Config{Fuel: ampleFuel})
			}
			return !o.Stopped(interp.Exhausted, interp.Undefined, interp.Unsupported)
		})
	}
	ample := p.ample
	p.mu.Unlock()
	return ample()
}
