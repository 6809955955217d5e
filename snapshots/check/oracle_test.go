package check

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// pipe runs an outside program on an input.
func pipe(t *testing.T, input, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, program), args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, stderr.String())
	}
	return string(out)
}

// numbersFrom runs a function and returns its results without their types, or nil unless they are all defined.
func numbersFrom(t *testing.T, source, name string, args ...string) (numbers []string) {
	t.Helper()
	execution, err := NewRunner(parsed(t, source), nil, "").Run(t.Context(), Call{Function: name, Args: args}, interp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	for _, result := range execution.Results {
		number, _, _ := strings.Cut(strings.NewReplacer("true", "-1", "false", "0").Replace(result), " ")
		if numbers = append(numbers, number); number == "poison" {
			return nil
		}
	}
	return numbers
}

func TestRunAgreesWithMLIRRunner(t *testing.T) {
	var module, main strings.Builder
	var want []string
	for seed := range *programs {
		name, dice := fmt.Sprint("f", seed), rand.New(rand.NewPCG(uint64(seed), 2))
		source := randomFunction(name, uint64(seed), true)
		args := []string{strconv.Itoa(dice.IntN(256) - 128), fmt.Sprint(int32(dice.Uint32()) >> dice.IntN(32)), strconv.Itoa(dice.IntN(2)), strconv.Itoa(dice.IntN(9) - 2)}
		numbers := numbersFrom(t, source, name, args...)
		if numbers == nil {
			continue
		}
		want = append(want, name+" "+strings.Join(numbers, " "))
		fmt.Fprintf(&module, `%sfunc.func @show_%s() {
			%%a = arith.constant %s : i8  %%b = arith.constant %s : i32  %%c = arith.constant %s : i1  %%n = arith.constant %s : index
			%%seed = arith.constant %d : i64
			%%r:6 = call @%[2]s(%%a, %%b, %%c, %%n) : (i8, i32, i1, index) -> (i8, i32, i1, index, i32, i64)
			call @show(%%seed, %%r#0, %%r#1, %%r#2, %%r#3, %%r#4, %%r#5) : (i64, i8, i32, i1, index, i32, i64) -> ()
			return }
			`, source, name, args[0], args[1], args[2], args[3], seed)
		fmt.Fprintf(&main, "call @show_%s() : () -> ()\n", name)
	}
	module.WriteString(`llvm.func @printf(!llvm.ptr, ...) -> i32
		llvm.mlir.global constant @format("f%ld %ld %ld %ld %ld %ld %ld\0A\00")
		func.func @show(%seed: i64, %a: i8, %b: i32, %c: i1, %n: index, %d: i32, %e: i64) {
			%0 = arith.extsi %a : i8 to i64  %1 = arith.extsi %b : i32 to i64  %2 = arith.extsi %c : i1 to i64
			%3 = arith.index_cast %n : index to i64  %4 = arith.extsi %d : i32 to i64  %f = llvm.mlir.addressof @format : !llvm.ptr
			%5 = llvm.call @printf(%f, %seed, %0, %1, %2, %3, %4, %e) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64, i64, i64, i64, i64, i64, i64) -> i32
			return }
		func.func @main() {` + main.String() + "return }")
	lowered := pipe(t, module.String(), "mlir-opt-22", "--expand-strided-metadata", "--lower-affine", "--arith-expand", "--convert-scf-to-cf",
		"--convert-to-llvm", "--reconcile-unrealized-casts")
	got := strings.Split(strings.TrimSpace(pipe(t, lowered, "mlir-runner-22", "--entry-point-result=void")), "\n")
	if t.Logf("%d programs are defined", len(want)); len(got) != len(want) || len(want) < *programs/3 {
		t.Fatalf("%d programs are defined, and mlir-runner ran %d", len(want), len(got))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("mlir-runner gives %q, the interpreter %q", got[i], want[i])
		}
	}
}

const cProgram = `
struct item { char tag; long weight; short sides[3]; };
static const unsigned char primes[] = {2, 3, 5, 7, 11, 251};
static int calls;
static long twice(long x) { calls++; return 2 * x; }
static long gcd(long a, long b) { return b ? gcd(b, a % b) : a; }
long mix(int n) {
  struct item items[4] = {0}, copy;
  union { double real; unsigned long bits; } pun = {n / 3.0};
  long (*step)(long) = twice, total = pun.bits >> 48;
  for (struct item *p = items; p < items + 4; p++) {
    p->tag = n * 37 + (p - items);
    p->weight = step(p->tag) * primes[(unsigned)n % 6];
    p->sides[2] = (float)p->weight * 1.5f > 100;
  }
  copy = items[n & 3];
  switch (n % 3) { case -1: total -= copy.weight; break; case 2: total ^= copy.tag; default: total += copy.sides[2] + copy.sides[0]; }
  return total * 1000 + gcd(n, 36) + calls;
}`

func TestRunAgreesWithClang(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "mix")
	pipe(t, cProgram+`int printf(const char *, ...);
		int main() { for (int n = -7; n < 20; n++) { calls = 0; printf("%ld\n", mix(n)); } }`, "clang-22", "-xc", "-", "-o", binary)
	out, err := exec.CommandContext(t.Context(), binary).Output()
	if err != nil {
		t.Fatal(err)
	}
	source := pipe(t, pipe(t, cProgram, "clang-22", "-xc", "-", "-S", "-emit-llvm", "-o", "-"), "mlir-translate-22", "--import-llvm")
	for i, want := range strings.Fields(string(out)) {
		if got := numbersFrom(t, source, "mix", strconv.Itoa(i-7)); !slices.Equal(got, []string{want}) {
			t.Errorf("mix(%d) = %v, and clang's build gives %s", i-7, got, want)
		}
	}
}
