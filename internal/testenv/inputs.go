package testenv

import (
	"fmt"
	"strings"
)

// AdditionChain is a function that adds one to its argument so many times.
func AdditionChain(length int) string {
	var text strings.Builder
	text.WriteString("func.func @chain(%v0: i32) -> i32 {\n  %one = arith.constant 1 : i32\n")
	for i := range length {
		fmt.Fprintf(&text, "  %%v%d = arith.addi %%v%d, %%one : i32\n", i+1, i)
	}
	fmt.Fprintf(&text, "  return %%v%d : i32\n}\n", length)
	return text.String()
}
