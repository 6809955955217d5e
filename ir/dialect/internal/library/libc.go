package library

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

var char = interp.EncodingOf(ir.I8)

func memoryFunctions() map[string]function {
	malloc := function{"i:p", func(c call) interp.Value { return c.allocate(c.number(0), interp.HeapAlign) }}
	aligned := function{"ii:p", func(c call) interp.Value { return c.allocate(c.number(1), c.number(0)) }}
	free := function{"p:", func(c call) interp.Value {
		c.free(c.pointer(0))
		return nil
	}}
	move := func(mayOverlap bool) function {
		return function{"ppi:p", func(c call) interp.Value {
			Copy(c.Machine, c.pointer(0), c.pointer(1), c.number(2), mayOverlap)
			return c.args[0]
		}}
	}
	compare := function{"ppi:i", func(c call) interp.Value { return c.compare(c.number(2), false) }}
	return map[string]function{
		"malloc": malloc, "mlirAlloc": malloc, "aligned_alloc": aligned, "mlirAlignedAlloc": aligned,
		"free": free, "mlirFree": free, "mlirAlignedFree": free, "realloc": {"pi:p", realloc},
		"calloc": {"ii:p", func(c call) interp.Value {
			p := c.allocate(interp.Count([]int64{c.size(0), c.size(1)}), interp.HeapAlign)
			if p.Buffer != nil {
				p.Buffer.StartWith(interp.Zeroed)
			}
			return p
		}},
		"memcpy": move(false), "memmove": move(true), "memcmp": compare, "bcmp": compare,
		"memset": {"pii:p", func(c call) interp.Value {
			if n := c.number(2); n != 0 {
				c.SetBytes(c.pointer(0), n, ir.IntOf(ir.I8, c.number(1)))
			}
			return c.args[0]
		}},
		"memchr": {"pii:p", func(c call) interp.Value {
			for i := range c.size(2) {
				if c.byteAt(c.pointer(0), i) == byte(c.number(1)) {
					return c.pointer(0).Plus(i)
				}
			}
			return interp.Pointer{}
		}},
	}
}

// size returns an unsigned argument. It saturates.
func (c call) size(i int) int64 {
	c.number(i)
	return int64(min(interp.Bits(c.args[i]).Uint64(), math.MaxInt64))
}

// maxAllocation is the size of a processor's address space, past which malloc fails.
const maxAllocation = 1 << 47

func (c call) allocate(size, align int64) interp.Pointer {
	if size < 0 || size > maxAllocation {
		c.Caveat("an allocation that is too large may fail or not")
		return interp.Pointer{}
	}
	if align <= 0 || align&(align-1) != 0 || align > 1<<30 {
		c.Undefined("%d is no alignment", align)
	}
	return interp.Pointer{Buffer: c.Allocate(size, max(align, interp.HeapAlign))}
}

func (c call) free(p interp.Pointer) {
	if p.Buffer != nil && p.Offset != 0 {
		c.Undefined("%v is not where an allocation starts", p)
	}
	c.Free(p)
}

func realloc(c call) interp.Value {
	old, fresh := c.pointer(0), c.allocate(c.number(1), interp.HeapAlign)
	if old.Buffer == nil && old.Offset != 0 {
		c.Unsupported("the size of the allocation at %v is not known", old)
	}
	if old.Buffer != nil && fresh.Buffer != nil {
		Copy(c.Machine, fresh, old, min(old.Buffer.Size, fresh.Buffer.Size), false)
		c.free(old)
	}
	return fresh
}

// Copy is memmove or, if the two places must be the same or apart, memcpy.
func Copy(m *interp.Machine, to, from interp.Pointer, n int64, mayOverlap bool) {
	if n == 0 {
		return
	}
	bytes := m.ReadBytes(from, n)
	gap := max(to.Offset-from.Offset, from.Offset-to.Offset)
	if !mayOverlap && to.Buffer == from.Buffer && gap > 0 && gap < n {
		m.Undefined("it copies between places that overlap")
	}
	m.WriteBytes(to, bytes)
}

func (c call) byteAt(p interp.Pointer, i int64) byte { return byte(c.Number(c.Read(p.Plus(i), char))) }

// textAt reads a string up to its zero, or to at most limit bytes.
func (c call) textAt(p interp.Pointer, limit int64) string {
	var text []byte
	for i := range limit {
		b := c.byteAt(p, i)
		if b == 0 {
			break
		}
		text = append(text, b)
	}
	return string(text)
}

func (c call) text(i int) string { return c.textAt(c.pointer(i), math.MaxInt64) }

func (c call) put(p interp.Pointer, text string) { c.WriteBytes(p, interp.BytesOf(text)) }

// compare compares at most limit bytes of the first two arguments.
func (c call) compare(limit int64, endsAtZero bool) interp.Value {
	for i := int64(0); i != limit; i++ {
		a, b := c.byteAt(c.pointer(0), i), c.byteAt(c.pointer(1), i)
		if a != b || a == 0 && endsAtZero {
			return c.returns(int64(a) - int64(b))
		}
	}
	return c.returns(0)
}

// found returns the place in the first argument that a search gave, or null for -1.
func (c call) found(at int) interp.Value {
	if at < 0 {
		return interp.Pointer{}
	}
	return c.pointer(0).Plus(int64(at))
}

func stringFunctions() map[string]function {
	writing := func(signature string, write func(c call) (skip int, text string)) function {
		return function{signature, func(c call) interp.Value {
			skip, text := write(c)
			c.put(c.pointer(0).Plus(int64(skip)), text)
			return c.args[0]
		}}
	}
	search := func(index func(text string, b byte) int) function {
		return function{"pi:p", func(c call) interp.Value {
			return c.found(index(c.text(0)+"\x00", byte(c.number(1))))
		}}
	}
	span := func(inside bool) function {
		return function{"pp:i", func(c call) interp.Value {
			text, set, n := c.text(0), c.text(1), 0
			for n < len(text) && strings.IndexByte(set, text[n]) >= 0 == inside {
				n++
			}
			return c.returns(int64(n))
		}}
	}
	return map[string]function{
		"strlen": {"p:i", func(c call) interp.Value { return c.returns(int64(len(c.text(0)))) }},
		"strnlen": {"pi:i", func(c call) interp.Value {
			return c.returns(int64(len(c.textAt(c.pointer(0), c.size(1)))))
		}},
		"strcmp":  {"pp:i", func(c call) interp.Value { return c.compare(-1, true) }},
		"strncmp": {"ppi:i", func(c call) interp.Value { return c.compare(c.size(2), true) }},
		"strcpy":  writing("pp:p", func(c call) (int, string) { return 0, c.text(1) + "\x00" }),
		"strcat":  writing("pp:p", func(c call) (int, string) { return len(c.text(0)), c.text(1) + "\x00" }),
		"strncat": writing("ppi:p", func(c call) (int, string) {
			return len(c.text(0)), c.textAt(c.pointer(1), c.size(2)) + "\x00"
		}),
		"strncpy": writing("ppi:p", func(c call) (int, string) {
			text := c.textAt(c.pointer(1), c.size(2))
			c.SetBytes(c.pointer(0), c.size(2), ir.IntOf(ir.I8, 0))
			return 0, text
		}),
		"strchr": search(strings.IndexByte), "strrchr": search(strings.LastIndexByte),
		"strstr": {"pp:p", func(c call) interp.Value { return c.found(strings.Index(c.text(0), c.text(1))) }},
		"strspn": span(true), "strcspn": span(false),
		"strdup":  {"p:p", func(c call) interp.Value { return c.duplicate(c.text(0)) }},
		"strndup": {"pi:p", func(c call) interp.Value { return c.duplicate(c.textAt(c.pointer(0), c.size(1))) }},
		"atoi":    {"p:i", atoi}, "atol": {"p:i", atoi}, "atoll": {"p:i", atoi},
	}
}

func (c call) duplicate(text string) interp.Value {
	p := c.allocate(int64(len(text)+1), interp.HeapAlign)
	c.put(p, text+"\x00")
	return p
}

func atoi(c call) interp.Value {
	text := strings.TrimLeft(c.text(0), " \t\n\v\f\r")
	sign := len(text) - len(strings.TrimPrefix(strings.TrimPrefix(text, "+"), "-"))
	rest := strings.TrimLeft(text[sign:], "0123456789")
	n, _ := strconv.ParseInt(text[:len(text)-len(rest)], 10, 64) // No digits give 0.
	return c.returns(n)
}

func processFunctions() map[string]function {
	abs := function{"i:i", func(c call) interp.Value {
		n := c.number(0)
		if interp.Bits(c.args[0]).IsMinSigned() {
			c.Undefined("the magnitude of %d does not fit its type", n)
		}
		return c.returns(max(n, -n))
	}}
	exit := function{"i:", func(c call) interp.Value {
		if status := c.number(0); status != 0 {
			c.Abort("it exits with status %d", status)
		}
		c.Exit()
		return nil
	}}
	nanoTime := function{":i", func(c call) interp.Value { return c.returns(c.now().UnixNano()) }}
	return map[string]function{
		"abs": abs, "labs": abs, "llabs": abs, "exit": exit, "_Exit": exit,
		"abort": {":", func(c call) interp.Value {
			c.Abort("it aborts")
			return nil
		}},
		"__assert_fail": {"ppip:", func(c call) interp.Value {
			c.Abort("the assertion %q fails", c.text(0))
			return nil
		}},
		"nanoTime": nanoTime, interp.CInterface + "nanoTime": nanoTime,
		"rtclock": {":d", func(c call) interp.Value { return ir.FloatOf(ir.F64, float64(c.now().UnixMicro())/1e6) }},
	}
}

// now is the time. When runs are compared, a second passes between two looks at the clock.
func (c call) now() time.Time {
	if c.Comparing {
		return time.Unix(int64(c.Occurrence("the time")), 0)
	}
	return time.Now()
}
