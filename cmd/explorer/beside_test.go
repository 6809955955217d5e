package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/irexplorer/irexplorer/internal/testenv"
)

// functions returns a module of so many copies of a body, which may use %x, %n and %buffer and must define %r.
func functions(count int, body string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text,
			"func.func @f%d(%%x: i8, %%n: index, %%buffer: memref<?xi8>) -> i8 {\n%s\nreturn %%r : i8\n}\n", i, body)
	}
	return text.String()
}

const foldable = `%zero = arith.constant 0 : i8
%three = arith.constant 3 : i8
%nine = arith.muli %three, %three : i8
%a = arith.addi %x, %nine : i8
%b = arith.addi %a, %three : i8
%c = arith.ori %b, %zero : i8
%d = arith.muli %c, %x : i8
%r = arith.xori %d, %a : i8`

const hoistable = `%zero = arith.constant 0 : index
%one = arith.constant 1 : index
%r = scf.for %i = %zero to %n step %one iter_args(%sum = %x) -> i8 {
  %square = arith.muli %x, %x : i8
  %item = memref.load %buffer[%i] : memref<?xi8>
  %term = arith.muli %item, %square : i8
  %next = arith.addi %sum, %term : i8
  scf.yield %next : i8
}`

const promotable = `%slot = memref.alloca() : memref<i8>
memref.store %x, %slot[] : memref<i8>
%odd = arith.trunci %x : i8 to i1
cf.cond_br %odd, ^change, ^end
^change:
%twice = arith.addi %x, %x : i8
memref.store %twice, %slot[] : memref<i8>
cf.br ^end
^end:
%r = memref.load %slot[] : memref<i8>`

func saved(b *testing.B, name, text string) string {
	path := filepath.Join(b.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		b.Fatal(err)
	}
	return path
}

// fastest runs some commands in turn, b.N times, and returns the best time of each in seconds.
func fastest(b *testing.B, commands ...[]string) []float64 {
	best := make([]float64, len(commands))
	for b.Loop() {
		for i, command := range commands {
			start := time.Now()
			if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
				b.Fatalf("%v: %v\n%s", command, err, output)
			}
			if took := time.Since(start).Seconds(); best[i] == 0 || took < best[i] {
				best[i] = took
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	return best
}

// BenchmarkBesideMLIROpt reports the time of opt and of trace over that of mlir-opt, on about 100,000 ops.
func BenchmarkBesideMLIROpt(b *testing.B) {
	explorer, peer := testenv.Explorer(b), testenv.Program(b, "mlir-opt-22")
	for _, w := range [][2]string{
		{"canonicalize", foldable}, {"loop-invariant-code-motion", hoistable}, {"mem2reg", promotable},
	} {
		b.Run(w[0], func(b *testing.B) {
			rest := []string{"--" + w[0], saved(b, "in.mlir", functions(10_000, w[1])), "-o", os.DevNull}
			best := fastest(b, append([]string{peer}, rest...),
				append([]string{explorer, "opt"}, rest...), append([]string{explorer, "trace"}, rest...))
			b.ReportMetric(best[1]/best[0], "opt/mlir-opt")
			b.ReportMetric(best[2]/best[0], "trace/mlir-opt")
		})
	}
}

// BenchmarkReduce hides a crash and a miscompile of mlir-opt 22 in 10,000 ops each. It reports the lines that are left,
// and the time over that which mlir-reduce takes on the crash.
func BenchmarkReduce(b *testing.B) {
	// The zero is a constant only after mem2reg, since mlir-reduce folds too and would crash itself.
	const crashing = `%zero = arith.constant 0 : index
%slot = memref.alloca() : memref<index>
memref.store %zero, %slot[] : memref<index>
%none = memref.load %slot[] : memref<index>
%seven = arith.constant 7 : index
%row, %column = affine.delinearize_index %seven into (4, %none) : index, index
%r = arith.index_cast %column : index to i8`
	const miscompiled = `%much = arith.constant 80 : i8
%once = arith.addi %x, %much overflow<nsw> : i8
%r = arith.addi %once, %much overflow<nsw> : i8`
	hidden := func(body string) string {
		half := functions(500, foldable)
		return half + strings.Replace(functions(1, body), "@f0", "@odd", 1) + strings.ReplaceAll(half, "@f", "@g")
	}
	explorer, compiler := testenv.Explorer(b), testenv.Program(b, "mlir-opt-22")
	crash, wrong := saved(b, "crash.mlir", hidden(crashing)), saved(b, "wrong.mlir", hidden(miscompiled))
	script := saved(b, "crashes",
		"#!/bin/sh\n"+compiler+` --mem2reg --canonicalize "$1" >/dev/null 2>&1; [ $? -lt 128 ]`)
	reduce := func(input string) []string {
		return []string{
			explorer, "reduce", "--mem2reg", "--canonicalize", "--compiler", compiler, input, "-o", input + ".ours",
		}
	}
	best := fastest(b, reduce(crash), reduce(wrong), []string{
		testenv.Program(b, "mlir-reduce-22"), crash, "--reduction-tree=traversal-mode=0 test=" + script, "-o",
		crash + ".theirs",
	})
	b.ReportMetric(best[2], "mlir-reduce-s")
	b.ReportMetric(best[0]/best[2], "crash/mlir-reduce")
	b.ReportMetric(best[1]/best[2], "miscompile/mlir-reduce")
	for unit, path := range map[string]string{
		"crash": crash + ".ours", "miscompile": wrong + ".ours", "mlir-reduce": crash + ".theirs",
	} {
		text, _ := os.ReadFile(path) // The command that wrote it succeeded.
		b.ReportMetric(float64(strings.Count(string(text), "\n")), unit+"-lines")
	}
}
