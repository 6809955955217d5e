package check

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/internal/testir"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/passes"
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
	execution, err := NewRunner(testir.Module(t, source), nil, "").Run(t.Context(), Call{Function: name, Args: args},
		interp.Config{})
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

// lowering takes every op of the random programs to the llvm dialect. It has no canonicalize, whose folds are not all
// right.
var lowering = strings.Fields(`--one-shot-bufferize --convert-vector-to-scf --expand-strided-metadata --lower-affine
	--arith-expand --convert-scf-to-cf --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts`)

// mlirRunner runs the function main of a module in the llvm dialect.
func mlirRunner(t *testing.T, lowered string) string {
	t.Helper()
	runner, err := filepath.EvalSymlinks(testenv.Program(t, "mlir-runner-22"))
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"--entry-point-result=void"}
	for _, name := range [...]string{"runner_utils", "c_runner_utils", "apfloat_wrappers"} {
		args = append(args, "--shared-libs="+filepath.Join(filepath.Dir(runner), "../lib/libmlir_"+name+".so"))
	}
	return pipe(t, lowered, "mlir-runner-22", args...)
}

// randomProgram returns a random function, and one named show and the seed that prints six results of it.
func randomProgram(seed int) string {
	dice := rand.New(rand.NewPCG(uint64(seed), 2))
	a, b, c, n := dice.IntN(256)-128, int32(dice.Uint32())>>dice.IntN(32), dice.IntN(2), dice.IntN(9)-2
	return randomFunction(fmt.Sprint("f", seed), uint64(seed)) + fmt.Sprintf(`func.func @show%d() {
		%%a = arith.constant %d : i8
		%%b = arith.constant %d : i32
		%%c = arith.constant %d : i1
		%%n = arith.constant %d : index
		%%r:6 = call @f%[1]d(%%a, %%b, %%c, %%n) : (i8, i32, i1, index) -> (i8, i32, i1, index, i32, i64)
		vector.print %%r#0 : i8  vector.print %%r#1 : i32  vector.print %%r#2 : i1
		vector.print %%r#3 : index  vector.print %%r#4 : i32  vector.print %%r#5 : i64
		return
	}
	`, seed, a, b, c, n)
}

func printedBy(t *testing.T, source, function string) []string {
	t.Helper()
	runner := NewRunner(testir.Module(t, source), nil, "")
	execution, err := runner.Run(t.Context(), Call{Function: function}, interp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(execution.Output)
}

// TestRandomProgramsAgreeWithMLIRRunner has a judge that shares no meanings with the folds, as the check does.
func TestRandomProgramsAgreeWithMLIRRunner(t *testing.T) {
	const batch = 200 // Starting the two programs costs more than most of these.
	var defined, numbers int
	for first, end := *firstSeed, *firstSeed+*programs; first < end; first += batch {
		programs, compared := judgeOutside(t, first, min(first+batch, end))
		defined, numbers = defined+programs, numbers+compared
	}
	t.Logf("of %d programs %d are defined, and print %d numbers that are not poison", *programs, defined, numbers)
	if defined < *programs/2 || numbers < 4*defined {
		t.Error("that is too few")
	}
}

func judgeOutside(t *testing.T, first, end int) (defined, numbers int) {
	const results = 6
	type program struct {
		seed          int
		before, after []string
	}
	var list []program
	var module, main strings.Builder
	for seed := first; seed < end; seed++ {
		source, show := randomProgram(seed), fmt.Sprint("show", seed)
		before := printedBy(t, source, show)
		if len(before) != results {
			continue // It has undefined behaviour, or fails an assertion.
		}
		trace := traceOf(t, passes.Registry(), source, scalarPipelines[seed%len(scalarPipelines)])
		list = append(list, program{seed, before, printedBy(t, trace.Text(trace.Len()), show)})
		module.WriteString(source)
		fmt.Fprintf(&main, "call @%s() : () -> ()\n", show)
	}
	module.WriteString("func.func @main() {" + main.String() + "return }")
	printed := strings.Fields(mlirRunner(t, pipe(t, module.String(), "mlir-opt-22", lowering...)))
	if len(printed) != results*len(list) {
		t.Fatalf("mlir-runner prints %d numbers for %d programs", len(printed), len(list))
	}
	for i, p := range list {
		for j, want := range printed[i*results:][:results] {
			if p.before[j] == "poison" {
				continue
			}
			numbers++
			if p.before[j] != want || len(p.after) != results || p.after[j] != want {
				t.Errorf("seed %d, result %d: mlir-runner prints %s; the interpreter %v, and after the passes %v",
					p.seed, j, want, p.before, p.after)
			}
		}
	}
	return len(list), numbers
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
  switch (n % 3) { case -1: total -= copy.weight; break; case 2: total ^= copy.tag;
	default: total += copy.sides[2] + copy.sides[0]; }
  return total * 1000 + gcd(n, 36) + calls;
}`

// TestPrintsWhatTheRealProgramPrints runs each program in testdata/printing for real and in the interpreter.
func TestPrintsWhatTheRealProgramPrints(t *testing.T) {
	paths, err := filepath.Glob("testdata/printing/*")
	if err != nil || len(paths) == 0 {
		t.Fatal(paths, err)
	}
	address := regexp.MustCompile(`base@ = 0x[0-9a-f]+`)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			var forms []string
			var want string
			if filepath.Ext(path) == ".c" {
				forms, want = []string{importC(t, string(data))}, runC(t, string(data))
			} else {
				forms = []string{string(data), pipe(t, string(data), "mlir-opt-22",
					append(lowering[1:], "--mlir-print-op-generic")...)}
				want = address.ReplaceAllString(mlirRunner(t, forms[1]), "")
			}
			for _, text := range forms {
				execution, err := NewRunner(testir.Module(t, text), nil, "").Run(t.Context(), Call{Function: "main"},
					interp.Config{})
				if err != nil || execution.Failed || address.ReplaceAllString(execution.Output, "") != want {
					t.Errorf("got %v %s\n%s\nwant\n%s", err, execution.Reason, execution.Output, want)
				}
			}
		})
	}
}

func runC(t *testing.T, program string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "program")
	pipe(t, program, "clang-22", "-xc", "-", "-lm", "-o", binary)
	out, err := exec.CommandContext(t.Context(), binary).Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func importC(t *testing.T, program string) string {
	t.Helper()
	compiled := pipe(t, program, "clang-22", "-xc", "-", "-S", "-emit-llvm", "-fno-builtin", "-o", "-")
	return pipe(t, compiled, "mlir-translate-22", "--import-llvm")
}

func TestRunAgreesWithClang(t *testing.T) {
	out := runC(t, cProgram+`int printf(const char *, ...);
		int main() { for (int n = -7; n < 20; n++) { calls = 0; printf("%ld\n", mix(n)); } }`)
	source := importC(t, cProgram)
	for i, want := range strings.Fields(out) {
		if got := numbersFrom(t, source, "mix", strconv.Itoa(i-7)); !slices.Equal(got, []string{want}) {
			t.Errorf("mix(%d) = %v, and clang's build gives %s", i-7, got, want)
		}
	}
}
