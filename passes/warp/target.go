package warp

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/dialect/memref"
	"github.com/irexplorer/irexplorer/ir/dialect/vector"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A Target is what differs from one machine to another. Its functions make ops at the rewriter's insertion point.
type Target struct {
	// Dims chooses the dimensions of a vector that the lanes share out, in the order to use them, where no result type
	// decides. With none, every lane gets a copy.
	Dims func(v *ir.Value) []int
	// ShuffleFrom gives every lane the value that v has on one of them, whose number is an index.
	ShuffleFrom func(rw *rewrite.Rewriter, v, lane *ir.Value, lanes int64) *ir.Value
	// Reduce gives every lane the combination, by one of [vector.Kinds], of the elements of all lanes' shares.
	Reduce func(rw *rewrite.Rewriter, share *ir.Value, kind ir.Attr, lanes int64) *ir.Value
	// Allocate returns a memref of its own that all lanes see: of a vector's shape, or of one element for any other
	// type.
	Allocate func(rw *rewrite.Rewriter, module *Symbols, t ir.Type) *ir.Value
	// Barrier makes the lanes wait for each other's writes.
	Barrier func(rw *rewrite.Rewriter)
}

// GPU is the target that mlir-opt's pass has: gpu.shuffle, gpu.barrier, and globals in memory space 3.
var GPU = Target{
	Dims:        outermostFirst,
	ShuffleFrom: shuffleFrom,
	Reduce:      reduceByButterfly,
	Allocate:    allocateGlobal,
	Barrier:     func(rw *rewrite.Rewriter) { rw.Create(&ir.State{Def: gpu.Barrier}) },
}

func outermostFirst(v *ir.Value) []int {
	dims := make([]int, vectorType(v).Rank())
	for d := range dims {
		dims[d] = d
	}
	return dims
}

func shuffle(rw *rewrite.Rewriter, mode uint64, v, offset, width *ir.Value) *ir.Value {
	return rw.Create(&ir.State{
		Def: gpu.Shuffle, Operands: []*ir.Value{v, offset, width}, Types: []ir.Type{v.Type(), ir.I1},
		Attrs: []ir.NamedAttr{ir.Named("mode", gpu.ShuffleModes.Attr(mode))},
	}).Result(0)
}

func shuffleFrom(rw *rewrite.Rewriter, v, lane *ir.Value, lanes int64) *ir.Value {
	number := rw.Value(arith.IndexCast, ir.I32, []*ir.Value{lane})
	return shuffle(rw, gpu.ShuffleIdx, v, number, arith.Const(rw, ir.IntOf(ir.I32, lanes)))
}

func reduceByButterfly(rw *rewrite.Rewriter, share *ir.Value, kind ir.Attr, lanes int64) *ir.Value {
	total := rw.Value(vector.Reduction, vectorType(share).Elem, []*ir.Value{share}, ir.Named("kind", kind))
	width := arith.Const(rw, ir.IntOf(ir.I32, lanes))
	for offset := int64(1); offset < lanes; offset *= 2 {
		partner := shuffle(rw, gpu.ShuffleXor, total, arith.Const(rw, ir.IntOf(ir.I32, offset)), width)
		total = vector.Combine(rw, kind, total, partner, nil)
	}
	return total
}

const sharedMemorySpace = 3

func allocateGlobal(rw *rewrite.Rewriter, module *Symbols, t ir.Type) *ir.Value {
	shape, elem := []int64{1}, t
	if v, ok := t.(*ir.VectorType); ok {
		shape, elem = v.Shape, v.Elem
	}
	sizes := lists.Map(shape, func(size int64) string { return strconv.FormatInt(size, 10) })
	name := module.Unique(fmt.Sprintf("__shared_%sx%v", strings.Join(sizes, "x"), elem))
	buffer := ir.MemRef(shape, elem, nil, ir.IntOf(ir.I64, sharedMemorySpace))
	here := rw.Point()
	rw.AtStart(module.Op.Body())
	rw.Create(&ir.State{Def: memref.Global, Attrs: []ir.NamedAttr{
		ir.Named(ir.SymbolNameAttr, ir.String(name)), ir.Named("sym_visibility", ir.String("private")),
		ir.Named("type", ir.TypeAttr{Type: buffer}),
	}})
	rw.SetPoint(here)
	return rw.Value(memref.GetGlobal, buffer, nil, ir.Named("name", ir.SymbolRef{Name: name}))
}

// Symbols hands out names that are free in a module.
type Symbols struct {
	// Op is the module.
	Op *ir.Op
	// suffixes has, for each name in use, the next suffix to try.
	suffixes map[string]int
}

func (s *Symbols) turnTo(module *ir.Op) {
	if s.Op == module {
		return
	}
	s.Op, s.suffixes = module, map[string]int{}
	for op := range module.Body().Ops() {
		s.suffixes[op.SymbolName()] = 0
	}
}

// Unique returns base, or else base_0, base_1 and so on, and counts that name as taken.
func (s *Symbols) Unique(base string) string {
	for name := base; ; s.suffixes[base]++ {
		if _, taken := s.suffixes[name]; !taken {
			s.suffixes[name] = 0
			return name
		}
		name = fmt.Sprintf("%s_%d", base, s.suffixes[base])
	}
}
