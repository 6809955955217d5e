package canonicalize_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testir"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// chain returns a function in which each link has a constant to merge, a fold and a pattern.
func chain(links int) string {
	var text strings.Builder
	text.WriteString("func.func @chain(%v0: i32) -> i32 {\n")
	for i := range links {
		text.WriteString(strings.NewReplacer("#", strconv.Itoa(i), "@", strconv.Itoa(i+1), "$",
			strconv.Itoa(i%50+2)).Replace(`
			%c# = arith.constant $ : i32
			%square# = arith.muli %c#, %c# : i32
			%a# = arith.addi %v#, %square# : i32
			%b# = arith.addi %a#, %c# : i32
			%v@ = arith.shrui %b#, %v# : i32`))
	}
	fmt.Fprintf(&text, "\nreturn %%v%d : i32\n}", links)
	return text.String()
}

func BenchmarkCanonicalize(b *testing.B) {
	driver := rewrite.Greedy{
		Patterns: rewrite.NewPatternSet(rewrite.CanonicalPatterns(all.Dialects())...), TopDown: true,
		Regions: rewrite.Normal,
	}
	for _, links := range []int{2_000, 20_000} {
		b.Run(fmt.Sprintf("ops=%d", 5*links), func(b *testing.B) {
			text := chain(links)
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				module := testir.Module(b, text)
				b.StartTimer()
				if _, err := driver.Run(rewrite.New(b.Context(), rewrite.Options{}), module); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
