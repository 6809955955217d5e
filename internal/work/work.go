// Package work lets a long computation be stopped within a moment, however deep its calls, and tells a server which
// computation has taken the most memory. Start with [Meter].
package work

import (
	"context"
	"runtime"

	"github.com/irexplorer/irexplorer/internal/panics"
)

// OpBytes is about what an op takes in memory, to make or to record.
const OpBytes = 256

// A Meter counts what one goroutine allocates. The zero value never stops anything.
type Meter struct {
	ctx     context.Context
	pending int
}

// NewMeter returns a Meter that stops its goroutine once ctx, which may be nil, is done.
func NewMeter(ctx context.Context) Meter { return Meter{ctx: ctx} }

// Spend counts some bytes. Now and then it looks at the context, and if that is done, unwinds to [Run].
func (m *Meter) Spend(bytes int) {
	const batch = 64 << 10
	m.pending += bytes
	if m.pending >= batch {
		m.settle()
	}
}

func (m *Meter) settle() {
	spent := m.pending
	m.pending = 0
	if m.ctx == nil {
		return
	}
	if account, ok := m.ctx.Value(accountKey{}).(*Account); ok {
		account.Spent.Add(int64(spent))
		account.Gate.pass(m.ctx)
		// Only a server keeps accounts. Its requests would else wait 10 ms behind each computation.
		runtime.Gosched()
	}
	if m.ctx.Err() != nil {
		Stop(context.Cause(m.ctx))
	}
}

type stopped struct{ cause error }

// Stop does not return, but unwinds to [Run], which returns the cause.
func Stop(cause error) { panic(stopped{cause}) }

// Run returns the error of do, or the cause for which it was stopped, on this goroutine or on one of package parallel.
func Run(do func() error) (err error) {
	defer func() {
		value := recover()
		reason := value
		if relayed, ok := value.(*panics.Error); ok {
			reason = relayed.Value
		}
		if stop, ok := reason.(stopped); ok {
			err = stop.cause
		} else if value != nil {
			panic(value)
		}
	}()
	return do()
}
