package session

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// BoundMemory holds the whole process to [Config.Memory], until the Manager closes. It is for a process that does
// nothing else.
//
// The collector is told to keep the process within a little more than that. Once what is still in use passes it,
// sessions leave memory, and if that is not enough, the task that has taken the most is stopped.
func (m *Manager) BoundMemory() {
	idle, limit := liveBytes(), int64(m.config.Memory)
	before := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(before, heldBytes()+limit+limit/8))
	m.goroutines.Go(func() {
		defer debug.SetMemoryLimit(before)
		for ticks := time.Tick(10 * time.Millisecond); ; {
			select {
			case <-m.lifetime.Done():
				return
			case <-ticks:
			}
			// While the collector is at work, what was last found to be in use is out of date.
			if liveBytes() > idle+limit*7/8 || heldBytes() > idle+limit*5/4 {
				m.makeRoom(idle + limit*3/4)
			}
		}
	})
}

// makeRoom frees what it can, and stops a task if more than so many bytes are still in use.
func (m *Manager) makeRoom(enough int64) {
	if m.cache.shed() {
		runtime.GC()
	}
	if t := m.tasks.greediest(); t != nil && liveBytes() > enough {
		t.stop(m.config.memoryLimit())
		select {
		case <-t.ended:
		case <-time.After(patience):
		}
	}
	debug.FreeOSMemory()
}

func liveBytes() int64 { return readMetric("/gc/heap/live:bytes") }

// heldBytes is what Go's runtime keeps resident.
func heldBytes() int64 {
	return readMetric("/memory/classes/total:bytes") - readMetric("/memory/classes/heap/released:bytes")
}

func readMetric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// Receive waits until there is room for a request of so many bytes, which is copied a few times before the engine has
// it. Release gives the room back.
func (m *Manager) Receive(ctx context.Context, size int64) (release func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, m.config.RunTime)
	defer cancel()
	size = min(size, m.config.receivable())
	if m.receiving.Acquire(ctx, size) != nil {
		return nil, ErrBusy
	}
	return func() { m.receiving.Release(size) }, nil
}

// receivable is how many bytes of requests may be on their way in at once.
func (c Config) receivable() int64 { return int64(c.Memory / 8) }
