package warp_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testir"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/dialect/vector"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/passes/warp"
)

// A dealing is a vector, each lane's share of it, and one lane with the position at which its share starts.
type dealing struct {
	whole, part, start []int64
	lanes, lane        int64
}

// dealings returns random dealings over up to four dimensions, among at least two lanes.
func dealings(n int) (found []dealing) {
	random := rand.New(rand.NewPCG(1, 2))
	for len(found) < n {
		d := dealing{lanes: 1}
		for range 1 + random.IntN(4) {
			parts, size := 1+random.Int64N(3), 1+random.Int64N(3)
			coordinate := random.Int64N(parts)
			d.whole, d.part, d.start = append(d.whole, parts*size), append(d.part, size), append(d.start,
				coordinate*size)
			d.lanes, d.lane = d.lanes*parts, d.lane*parts+coordinate
		}
		if d.lanes > 1 {
			found = append(found, d)
		}
	}
	return found
}

// kernel returns a function in which the lane's number is a constant, and whose region yields the %v of body.
func (d dealing) kernel(body string) string {
	text := fmt.Sprintf(`func.func @f(%%m: MEMORY, %%x: f32) -> PART {
		%%lane = arith.constant %d : index
		%%c0 = arith.constant 0 : index
		%%r = gpu.warp_execute_on_lane_0(%%lane)[%d] -> (PART) {
			%s
			gpu.yield %%v : WHOLE
		}
		return %%r : PART
	}`, d.lane, d.lanes, body)
	return strings.NewReplacer(
		"WHOLE", ir.Vector(d.whole, ir.F32).String(), "PART", ir.Vector(d.part, ir.F32).String(),
		"MEMORY", ir.MemRef(d.whole, ir.F32, nil, nil).String(), "ORIGIN",
		"%c0"+strings.Repeat(", %c0", len(d.whole)-1),
	).Replace(text)
}

// last runs passes on text, and returns the last op of a kind that is left outside any warp region.
func last(t *testing.T, passNames, text string, def *ir.OpDef) (found *ir.Op) {
	t.Helper()
	module := testir.Module(t, text)
	run(t, passes.Registry(), passNames, module)
	module.Walk(func(op *ir.Op) bool {
		if op.Is(def) {
			found = op
		}
		return !op.Is(gpu.Warp)
	})
	return found
}

func constants(t *testing.T, values []*ir.Value) (ns []int64) {
	t.Helper()
	for _, v := range values {
		n, ok := ir.ConstantInt(v)
		if !ok {
			t.Fatalf("%v is not a constant", v)
		}
		ns = append(ns, n)
	}
	return ns
}

func TestEachLaneReadsItsOwnBox(t *testing.T) {
	for _, d := range dealings(100) {
		text := d.kernel("%v = vector.transfer_read %m[ORIGIN], %x : MEMORY, WHOLE")
		for _, options := range []string{"propagate-distribution", "rewrite-warp-ops-to-scf-if"} {
			read := last(t, "warp-distribute{"+options+"},canonicalize", text, vector.TransferRead)
			if got := constants(t, read.Group("indices")); !slices.Equal(got, d.start) {
				t.Errorf("%s: %+v reads at %v", options, d, got)
			}
		}
	}
}

func TestOnlyTheOwnerInserts(t *testing.T) {
	for _, d := range dealings(100) {
		slot, position := make([]int64, len(d.part)), make([]string, len(d.part))
		for i, size := range d.part {
			slot[i], position[i] = size-1, fmt.Sprint(d.start[i]+size-1)
		}
		body := fmt.Sprintf(`%%old = "some.vector"() : () -> WHOLE
			%%v = vector.insert %%x, %%old[%s] : f32 into WHOLE`, strings.Join(position, ", "))
		single := ir.Vector(d.part, ir.F32).NumElements() == 1
		inserted := map[bool]*ir.OpDef{true: vector.Broadcast, false: vector.Insert}[single]
		insert := last(t, "warp-distribute,canonicalize", d.kernel(body), inserted)
		if insert == nil || !single && !slices.Equal(insert.IntsAttr("static_position"), slot) {
			t.Errorf("%+v does not insert at %v", d, slot)
		}
		d.lane = (d.lane + 1) % d.lanes
		if last(t, "warp-distribute,canonicalize", d.kernel(body), inserted) != nil {
			t.Errorf("%+v inserts at %v, which another lane holds", d, position)
		}
	}
}

// owners lists the lane that holds each element, in row-major order.
func owners(whole, part []int64) []int64 {
	lanes := []int64{0}
	for d, size := range whole {
		var next []int64
		for _, outer := range lanes {
			for i := range size {
				next = append(next, outer*(size/part[d])+i/part[d])
			}
		}
		lanes = next
	}
	return lanes
}

func TestShapeCastKeepsEachElementOnItsLane(t *testing.T) {
	distributed, all := 0, dealings(300)
	for i, d := range all {
		source := slices.Clone(d.whole)
		if at := i % len(source); at > 0 && i%3 > 0 {
			source = slices.Replace(source, at-1, at+1, source[at-1]*source[at])
		} else {
			slices.Reverse(source)
		}
		from := ir.Vector(source, ir.F32)
		body := fmt.Sprintf("%%old = \"some.vector\"() : () -> %v\n%%v = vector.shape_cast %%old : %[1]v to WHOLE",
			from)
		if cast := last(t, "warp-distribute", d.kernel(body), vector.ShapeCast); cast != nil {
			distributed++
			if part := ir.DimsOf(cast.Operand(0).Type()).Shape; !slices.Equal(owners(source, part),
				owners(d.whole, d.part)) {
				t.Errorf("%+v comes from %v dealt out as %v", d, source, part)
			}
		}
	}
	if distributed < len(all)/5 {
		t.Errorf("only %d of %d casts left the region", distributed, len(all))
	}
}

func TestAnotherTargetSuppliesItsOwnOps(t *testing.T) {
	allReduce := ir.UnregisteredOp("other.all_reduce")
	target := warp.GPU
	target.Dims = func(v *ir.Value) []int { return []int{ir.DimsOf(v.Type()).Rank() - 1} }
	target.Reduce = func(rw *rewrite.Rewriter, share *ir.Value, _ ir.Attr, _ int64) *ir.Value {
		return rw.Value(allReduce, ir.ElemOf(share.Type()), []*ir.Value{share})
	}
	module := testir.Module(t, `func.func @f(%lane: index, %i: index, %m: memref<?x?xf32>, %row: vector<8xf32>) {
		gpu.warp_execute_on_lane_0(%lane)[4] {
			%squares = arith.mulf %row, %row : vector<8xf32>
			%sum = vector.reduction <add>, %squares : vector<8xf32> into f32
			%tile = vector.broadcast %sum : f32 to vector<4x8xf32>
			vector.transfer_write %tile, %m[%i, %i] : vector<4x8xf32>, memref<?x?xf32>
		}
		return
	}`)
	run(t, pass.NewRegistry(all.Dialects(), warp.NewPass("other", target)), "other", module)
	written := module.Body().First().Body().Last().Prev().Operand(0)
	if got := written.Type().String(); got != "vector<4x2xf32>" || written.Op().Operand(0).DefinedBy(allReduce) == nil {
		t.Errorf("a lane writes %v, made of %v", got, written.Op().Operand(0))
	}
}
