// Package testcompiler gives tests real compilers with the recorder. What it builds is kept in the user's cache, since
// compiling against MLIR is slow and every package's tests are a process of their own.
package testcompiler

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

func output(tb testing.TB, dir, program string, args ...string) string {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), program, args...)
	cmd.Dir = dir
	text, err := cmd.CombinedOutput()
	must(tb, err, string(text))
	return strings.TrimSpace(string(text))
}

func must(tb testing.TB, err error, details ...any) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err, details)
	}
}

// installation returns the folder of MLIR 22, if it has the headers and a C++ compiler is at hand.
func installation(tb testing.TB) string {
	tb.Helper()
	testenv.Program(tb, "c++")
	program, err := filepath.EvalSymlinks(testenv.Program(tb, "mlir-opt-22"))
	must(tb, err)
	root := filepath.Dir(filepath.Dir(program))
	for _, header := range []string{"mlir/IR/Action.h", "llvm/ADT/StringRef.h"} {
		if _, err := os.Stat(filepath.Join(root, "include", header)); err != nil {
			testenv.Missing(tb, "MLIR's headers are not installed (libmlir-22-dev and llvm-22-dev)")
		}
	}
	return root
}

// MLIROpt returns the path of mlir-opt 22, once its recorder is built.
func MLIROpt(tb testing.TB) string {
	tb.Helper()
	installation(tb)
	path := testenv.Program(tb, "mlir-opt-22")
	compiler, err := external.NewCompiler(path, external.Options{})
	must(tb, err)
	must(tb, compiler.Prepare(tb.Context()))
	return path
}

// Tally returns the path of examples/tally-opt, built with the recorder's header.
func Tally(tb testing.TB) string {
	tb.Helper()
	mlir := installation(tb)
	project := filepath.Dir(output(tb, "", "go", "env", "GOMOD"))
	source := filepath.Join(project, "examples/tally-opt/tally-opt.cpp")
	text, err := os.ReadFile(source)
	must(tb, err)
	cache, err := os.UserCacheDir()
	must(tb, err)
	header := external.Sources()[external.HeaderName]
	key := sha256.Sum256(fmt.Append(text, header, output(tb, "", "mlir-opt-22", "--version")))
	program := filepath.Join(cache, "irexplorer", fmt.Sprintf("tally-%x", key[:8]), "tally-opt")
	if _, err := os.Stat(program); err == nil {
		return program
	}
	must(tb, os.MkdirAll(filepath.Dir(program), 0o700))
	scratch, err := os.MkdirTemp(filepath.Dir(program), "build-")
	must(tb, err)
	defer os.RemoveAll(scratch)
	must(tb, os.WriteFile(filepath.Join(scratch, external.HeaderName), []byte(header), 0o600))
	output(tb, scratch, "c++", "-std=c++17", "-DNDEBUG", "-I.", "-I"+mlir+"/include", source, "-o", "tally-opt",
		"-L"+mlir+"/lib", "-Wl,-rpath,"+mlir+"/lib", "-lMLIR", "-lLLVM")
	must(tb, os.Rename(filepath.Join(scratch, "tally-opt"), program))
	return program
}
