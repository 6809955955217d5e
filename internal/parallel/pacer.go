package parallel

import "runtime"

// A Pacer lets a long computation give way now and then. The scheduler alone would keep a server's requests waiting
// for 10 ms behind each one. The zero value is ready to use.
type Pacer struct{ ticks uint8 }

// Tick counts a unit of work of about a microsecond.
func (p *Pacer) Tick() {
	if p.ticks++; p.ticks == 0 {
		runtime.Gosched()
	}
}
