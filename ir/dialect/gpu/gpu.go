// Package gpu is the dialect of kernels: their modules and functions (modules.go), launching them (launch.go), device
// memory (memory.go, async.go), and what threads know and do together (gpu.go, reductions.go, warp.go, matrices.go).
// The calls of sparse matrix libraries are in sparse.go. Most attributes are carried as written.
package gpu

import (
	"fmt"
	"strings"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/rules"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// The dialect's enums.
var (
	dimensions    = &ir.Enum{Name: "gpu.dim", Spaced: true, Cases: ir.Cases("x", "y", "z")}
	ShuffleModes  = &ir.Enum{Name: "gpu.shuffle_mode", Spaced: true, Cases: ir.Cases("xor", "down", "up", "idx")}
	addressSpaces = &ir.Enum{Name: "gpu.address_space", Cases: []ir.EnumCase{
		{Keyword: "global", Value: 1}, {Keyword: "workgroup", Value: 2}, {Keyword: "private", Value: 3},
	}}
)

// The values of [ShuffleModes].
const (
	ShuffleXor = iota
	ShuffleDown
	ShuffleUp
	ShuffleIdx
)

// Dialect returns the gpu dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "gpu", Partial: true, VerifyAttr: verifyAttr, Enums: []*ir.Enum{
		dimensions, ShuffleModes, addressSpaces, reductionKinds, broadcastKinds, matrixFunctions,
		transposeModes, pruningModes, productPhases,
	}}
	asm.TypeSyntax.AttachTo(d, map[string]func(*asm.Parser) ir.Type{
		"async.token": func(*asm.Parser) ir.Type { return tokenType{} },
		"mma_matrix":  parseMatrixType,
	})
	for _, def := range []*ir.OpDef{
		threadID,
		gridIndex("gpu.block_id", "The number of the thread's block within the grid."),
		gridIndex("gpu.block_dim", "The number of threads in a block."),
		gridIndex("gpu.grid_dim", "The number of blocks in the grid."),
		globalID,
		gridIndex("gpu.cluster_id", "The number of the thread's cluster within the grid."),
		gridIndex("gpu.cluster_dim", "The number of clusters in the grid."),
		gridIndex("gpu.cluster_block_id", "The number of the thread's block within its cluster."),
		gridIndex("gpu.cluster_dim_blocks", "The number of blocks in a cluster."),
	} {
		d.Add(def, asm.ResultNames(nameAfterDimension))
	}
	const typed = " `:` type($result)"
	d.Add(LaneID)
	d.Add(warpIndex("gpu.subgroup_id", "The number of the thread's warp within its block.", typed))
	d.Add(warpIndex("gpu.num_subgroups", "The number of warps in a block.", typed))
	d.Add(warpIndex("gpu.subgroup_size", "The number of lanes in a warp.", typed))
	d.Add(Shuffle, asm.NamedResults("shuffleResult", "valid"))
	d.Add(Rotate, asm.NamedResults("rotateResult", "valid"))
	d.Add(Barrier, rewrite.Patterns(eraseRepeatedBarrier))
	for _, def := range []*ir.OpDef{threadID, globalID, LaneID, Shuffle, Rotate} {
		def.Attach(ir.Implements(func(*ir.Op) PerLane { return PerLane{} }))
	}
	Shuffle.Trap, Rotate.Trap = exchangeTrap, exchangeTrap
	registerWarp(d)
	registerModules(d)
	registerLaunches(d)
	registerMemory(d)
	registerReductions(d)
	registerMatrices(d)
	registerLibraryCalls(d)
	defineMeanings(d)
	return d
})

// PerLane is the interface of an op whose results may differ from lane to lane though its operands do not.
type PerLane struct{}

func exchangeTrap(*ir.Op) string { return "it is undefined unless the other lanes run it too" }

var (
	upperBound  = ir.AttrSpec{Name: "upper_bound", Kind: ir.IntKind(ir.Index), Optional: true}
	indexResult = []ir.ValueSpec{ir.One("result", ir.IndexOnly)}
	number      = ir.AnyOf(ir.SignlessInt, ir.AnyFloat)
	exchanged   = ir.AnyOf(number,
		ir.AnyVector.Of(number).Where("and that has one fixed dimension", func(t ir.Type) bool {
			return ir.DimsOf(t).Rank() == 1 && t.(*ir.VectorType).Scalable == nil
		}))
	exchangeResults = []ir.ValueSpec{ir.One("result", exchanged), ir.One("valid", ir.BoolOnly)}
)

var (
	threadID = gridIndex("gpu.thread_id", "The number of the thread within its block.")
	globalID = gridIndex("gpu.global_id", "The number of the thread within the grid.")
)

func gridIndex(name, summary string) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary, Results: indexResult, Traits: ir.Pure,
		Attrs:  []ir.AttrSpec{{Name: "dimension", Kind: dimensions.Kind()}, upperBound},
		Format: "$dimension (`upper_bound` $upper_bound^)? attr-dict",
	}
}

func nameAfterDimension(op *ir.Op) []string {
	dimension, _ := dimensions.Keywords(dimensions.Value(op.Attr("dimension")))
	return []string{strings.TrimPrefix(op.Name(), "gpu.") + "_" + dimension}
}

// warpIndex declares an op that tells of the thread's warp. Its format ends with types.
func warpIndex(name, summary, types string) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary, Results: indexResult, Traits: ir.Pure, Attrs: []ir.AttrSpec{upperBound},
		Format: "(`upper_bound` $upper_bound^)? attr-dict" + types,
	}
}

// LaneID is gpu.lane_id.
var LaneID = warpIndex("gpu.lane_id", "The number of the thread within its warp.", "")

// Shuffle is gpu.shuffle.
var Shuffle = &ir.OpDef{
	Name:    "gpu.shuffle",
	Summary: "Each lane receives the value of another lane of its warp.",
	Operands: []ir.ValueSpec{ir.One("value", exchanged), ir.One("offset", ir.Exactly(ir.I32)), ir.One("width",
		ir.Exactly(ir.I32))},
	Results:   exchangeResults,
	Attrs:     []ir.AttrSpec{{Name: "mode", Kind: ShuffleModes.Kind()}},
	Traits:    ir.Pure,
	TypeRules: ir.SameType("value", "result"),
	Format:    "$mode $value `,` $offset `,` $width attr-dict `:` type($value)",
}

// Rotate is gpu.rotate.
var Rotate = &ir.OpDef{
	Name:      "gpu.rotate",
	Summary:   "Each lane receives the value of the lane a fixed distance ahead, going round.",
	Operands:  []ir.ValueSpec{ir.One("value", exchanged)},
	Results:   exchangeResults,
	Attrs:     []ir.AttrSpec{{Name: "offset", Kind: ir.IntKind(ir.I32)}, {Name: "width", Kind: ir.IntKind(ir.I32)}},
	Traits:    ir.Pure,
	TypeRules: ir.SameType("value", "result"),
	Format:    "$value `,` $offset `,` $width attr-dict `:` type($value)",
	Verify: func(op *ir.Op) error {
		if offset, width := op.IntAttr("offset"), op.IntAttr("width"); offset < 0 || offset >= width ||
			width&(width-1) != 0 {
			return fmt.Errorf("needs a width that is a power of two and an offset below it, not %d and %d", width,
				offset)
		}
		return nil
	},
}

// Barrier is gpu.barrier.
var Barrier = &ir.OpDef{
	Name:    "gpu.barrier",
	Summary: "Waits for all threads of the block, and makes their writes visible.",
	Format:  "attr-dict",
}

var eraseRepeatedBarrier = rules.Needless("EraseRedundantGpuBarrierOps", "Of two barriers in a row, one is enough.",
	"the next op is not a barrier", func(op *ir.Op) bool { return op.Next().Is(Barrier) })
