package session

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// BoundMemory holds the whole process to [Config.Memory], until the Manager closes. It is for a process that does
// nothing else.
//
// The collector is told to keep the process within a little more than that. Once what is in use nears it,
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
			if heapBytes() > idle+limit*7/8 || heldBytes() > idle+limit*5/4 {
				m.makeRoom(idle + limit*3/4)
			}
		}
	})
}

// makeRoom frees what it can, and stops a task if more than so many bytes are still in use. Tasks wait meanwhile:
// if they used up the collector's last headroom, Go would make every request that allocates help it.
func (m *Manager) makeRoom(enough int64) {
	defer m.tasks.gate.Close()()
	debug.FreeOSMemory()
	// Viewers may bring back what is shed, so there is an end to trying.
	for tries := 3; tries > 0 && liveBytes() > enough && m.cache.shed(); tries-- {
		runtime.GC()
	}
	if t := m.tasks.greediest(); t != nil && liveBytes() > enough {
		t.stop(m.config.memoryLimit())
		select {
		case <-t.ended:
		case <-time.After(patience):
		}
		debug.FreeOSMemory()
	}
}

// liveBytes is what the last collection found in use, and heapBytes that with all that was allocated since.
func liveBytes() int64 { return readMetric("/gc/heap/live:bytes") }
func heapBytes() int64 { return readMetric("/memory/classes/heap/objects:bytes") }

// heldBytes is what Go's runtime keeps resident.
func heldBytes() int64 {
	return readMetric("/memory/classes/total:bytes") - readMetric("/memory/classes/heap/released:bytes")
}

func readMetric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
