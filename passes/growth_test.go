package passes

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// largeShapes are bodies of a function of %x and %c. What stands between « and » is repeated, with # for the
// repetition's number and ¶ for the next; § is the number of repetitions.
var largeShapes = map[string]string{
	"switch-with-dead-arguments": `%m = memref.alloca() : memref<i32>  memref.store %x, %m[] : memref<i32>
		cf.switch %x : i32, [default: ^b§(%x : i32) «, #: ^b#(%x : i32)»]
		«^b#(%dead#: i32): %l# = memref.load %m[] : memref<i32>  %a# = arith.addi %l#, %x : i32
		  memref.store %a#, %m[] : memref<i32>  cf.br ^b¶(%a# : i32)»
		^b§(%last: i32): %r = memref.load %m[] : memref<i32>  return %r : i32`,
	"switch-that-falls-through": `cf.switch %x : i32, [default: ^other «, #: ^b#»]
		«^b#: cf.br ^b¶» ^b§: %r = arith.muli %x, %x : i32  return %r : i32  ^other: return %x : i32`,
	"block-arguments": `«%k# = arith.constant # : i32» cf.cond_br %c, ^b(%x «, %k#» : i32 «, i32»), ^other
		^other: %y = arith.muli %x, %x : i32  cf.br ^b(%y «, %x» : i32 «, i32»)
		^b(%r: i32 «, %p#: i32»): %s = arith.addi %r, %p7 : i32  return %s : i32`,
	"carried-values": `%one = arith.constant 1 : i32  «%k# = arith.constant # : i32»
		%r, «%r#,» %s = scf.for %i = %one to %x step %one iter_args(%p = %x, «%p# = %k#,» %q = %x) -> (i32,
			«i32,» i32) : i32 {
		  «%a# = arith.addi %p#, %i : i32» scf.yield %q, «%a#,» %p : i32, «i32,» i32
		} return %r7 : i32`,
	"blocks-last-first": `cf.br ^b§(%x : i32)  ^b0(%r: i32): return %r : i32
		«^b¶(%p#: i32): %a# = arith.muli %p#, %x : i32  cf.br ^b#(%a# : i32)»`,
	"branches-on-one-condition": `cf.br ^b0(%x : i32)
		«^b#(%p#: i32): cf.cond_br %c, ^then#, ^b¶(%p# : i32)
		  ^then#: %e# = arith.extui %c : i1 to i32  %a# = arith.addi %p#, %e# : i32  cf.br ^b¶(%a# : i32)»
		^b§(%r: i32): return %r : i32`,
	"loop-that-stores-last": `%m = memref.alloc() : memref<i32>  %zero = arith.constant 0 : i32  %a0 = arith.muli %x,
		%x : i32
		affine.for %i = 0 to 2 {
		  «%s# = arith.addi %a#, %zero : i32  %a¶ = arith.muli %s#, %x : i32» affine.store %a§, %m[] : memref<i32>
		} %r = memref.load %m[] : memref<i32>  return %r : i32`,
	"cases-that-each-fold": `%zero = arith.constant 0 : i32  %i = arith.index_cast %x : i32 to index
		%r = scf.index_switch %i -> i32
		«case # { %k = arith.constant # : i32  %s = arith.addi %x, %zero : i32  %a = arith.muli %s, %k : i32
			scf.yield %a : i32 }»
		default { scf.yield %x : i32 } return %r : i32`,
	"ifs-on-one-condition": `%a0 = arith.muli %x, %x : i32
		«%v# = scf.if %c -> i32 { %e# = arith.extui %c : i1 to i32  %s# = arith.addi %a#, %e# : i32
			scf.yield %s# : i32 }
		  else { scf.yield %a# : i32 }  %a¶ = arith.muli %v#, %x : i32» return %a§ : i32`,
}

var growthPasses = []string{"canonicalize", "cse", "sccp", "mem2reg", "loop-invariant-code-motion"}

func largeModule(t testing.TB, shape string, n int) *ir.Op {
	t.Helper()
	var text strings.Builder
	for part := range strings.SplitSeq(strings.ReplaceAll(largeShapes[shape], "§", strconv.Itoa(n)), "»") {
		once, repeated, _ := strings.Cut(part, "«")
		text.WriteString(once)
		for i := range n {
			text.WriteString(strings.ReplaceAll(strings.ReplaceAll(repeated, "#", strconv.Itoa(i)), "¶",
				strconv.Itoa(i+1)) + "\n")
		}
	}
	source := "func.func @f(%x: i32, %c: i1) -> i32 {" + text.String() + "}"
	file, err := asm.Parse(shape, []byte(source), asm.Config{Registry: Registry().Dialects()})
	if err != nil {
		t.Fatal(err)
	}
	return file.Module
}

func runPass(t testing.TB, name string, module *ir.Op) {
	t.Helper()
	pipeline, err := Registry().Parse(name)
	if err == nil {
		err = pipeline.Run(t.Context(), module, pass.Config{})
	}
	if err != nil {
		t.Fatal(err)
	}
}

// At this size the passes handle long lists and chains in bulk.
func TestLargeShapesKeepTheirResults(t *testing.T) {
	results := func(module *ir.Op) (all string) {
		for _, x := range []int64{-1, 0, 3, 149} {
			for _, c := range []ir.Attr{ir.False, ir.True} {
				args := [][]interp.Value{{ir.IntOf(ir.I32, x), c}}
				outcome := interp.NewProgram(module).Run(t.Context(), module.Symbol("f"), args, interp.Config{})
				if outcome.Stop != nil {
					t.Fatal(outcome.Stop)
				}
				all += fmt.Sprint(outcome.Lanes[0].Results)
			}
		}
		return all
	}
	for shape := range largeShapes {
		for _, name := range growthPasses {
			module := largeModule(t, shape, 150)
			before := results(module)
			runPass(t, name, module)
			if err := ir.Verify(module, Registry().Dialects()); err != nil {
				t.Errorf("%s after %s: %v", shape, name, err)
			} else if after := results(module); after != before {
				t.Errorf("%s gave %s, and after %s gives %s", shape, before, name, after)
			}
		}
	}
}

// BenchmarkGrowth shows linear growth as a time per repetition that stays level.
func BenchmarkGrowth(b *testing.B) {
	for shape := range largeShapes {
		for _, name := range growthPasses {
			for _, n := range []int{4_000, 16_000} {
				b.Run(fmt.Sprintf("%s/%s/n=%d", shape, name, n), func(b *testing.B) {
					for b.Loop() {
						b.StopTimer()
						module := largeModule(b, shape, n)
						b.StartTimer()
						runPass(b, name, module)
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/repetition")
				})
			}
		}
	}
}
