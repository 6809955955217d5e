package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/snapshots/session"
)

const matmul = `func.func @product(%a: memref<4x8xf32>, %b: memref<8x4xf32>, %c: memref<4x4xf32>) {
  linalg.matmul ins(%a, %b : memref<4x8xf32>, memref<8x4xf32>) outs(%c : memref<4x4xf32>)
  return
}
`

// serveCompiler starts a server that has a compiler, and opens its editor.
func serveCompiler(t *testing.T, path string, options external.Options) (*server, *browser) {
	compiler, err := external.NewCompiler(path, options)
	must(t, err)
	s := &server{t: t, token: "for-this-test", config: session.Config{Workers: 1}}
	s.engine.Compilers = []*external.Compiler{compiler}
	s.start()
	b := openBrowser(t)
	b.visit(s.url("/?token=" + s.token))
	return s, b
}

// editWithCompiler chooses a compiler that shows nothing but its dumps.
func editWithCompiler(t *testing.T, path string) (*server, *browser) {
	s, b := serveCompiler(t, path, external.Options{Plugin: external.NoPlugin})
	b.waitFor("main[data-ready]")
	b.waitFor("#compiler")
	b.do(chromedp.Focus(chromedp.CSS("#compiler")))
	b.press(kb.ArrowDown)
	return s, b
}

func TestStepAndShareAnotherCompiler(t *testing.T) {
	_, b := editWithCompiler(t, testenv.Program(t, "mlir-opt-22"))
	b.write(matmul)
	b.click("#pass-field input", "")
	b.press(kb.Backspace + "convert-linalg-to-loops" + kb.Enter + "convert-scf-to-c")
	b.sees("#pass-field [aria-selected]", "convert-scf-to-cf")
	b.press(kb.Enter + "canonicalize" + kb.Enter)
	b.click("#run", "")
	b.waitForRun()
	b.sees("#heading", "matches inferred")
	b.sees(".line.removed", "linalg.matmul")
	b.sees(".line.added", "scf.for")

	b.press(kb.End + "P")
	b.sees("#forks [aria-current]", "opened")
	b.waitForRun()
	b.sees("#steps .group", "canonicalize")
	b.press("g2" + kb.Enter + "4")
	b.waitFor(".graph.placed")
	b.screenshot("graph")
	b.visit(b.share())
	b.atStep(2)
	b.sees(".block.changed", "cf.br")
}

const dumps = `// -----// IR Dump Before Tidy (tidy) //----- //
toy.func @main() {
  %0 = toy.one : !toy.int
  %1 = toy.one : !toy.int
  %2 = toy.add %1, %1 : !toy.int
  toy.print %2 : !toy.int
}

// -----// IR Dump After Tidy (tidy) //----- //
toy.func @main() {
  %0 = toy.one : !toy.int
  %1 = toy.add %0, %0 : !toy.int
  toy.print %1 : !toy.int
}
`

func TestPasteALog(t *testing.T) {
	s, b := serve(t), openBrowser(t)
	b.visit(s.url("/"))
	b.write(dumps)
	b.waitFor("#log-note")
	b.click("#run", "")
	b.waitForRun()
	b.sees("#step-name", "Tidy")
	b.sees(".line.removed", "toy.one")
	if b.count(".line.removed")-b.count(".line.added") != 1 {
		t.Errorf("erasing one op shows as\n%s", b.text("#view"))
	}
}

func TestFindThePassThatIntroducedAnOp(t *testing.T) {
	later := strings.Split(dumps, "\n\n")[1]
	log := later + "\n" + strings.ReplaceAll(later, "Tidy", "Idle") + "\n" +
		strings.NewReplacer("Tidy", "Shorten", "toy.one", "toy.unit").Replace(later) + "\n" +
		strings.NewReplacer("Tidy", "Strengthen", "toy.one", "toy.unit", "toy.add %0, %0", "toy.double %0").Replace(
			later)
	file := filepath.Join(t.TempDir(), "toy.log")
	must(t, os.WriteFile(file, []byte(log), 0o644))
	s, b := serve(t), openBrowser(t)
	b.visit(s.url("/"))
	b.waitFor("main[data-ready]")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{file}))
	b.sees("#step-name", "Shorten") // the first that changes anything
	b.sees("#verdict", "--mlir-print-op-generic")
	if reason := b.text("#verdict"); strings.Contains(reason, "import a log") {
		t.Errorf("the reader of a log is told: %s", reason)
	}

	b.press("/double" + kb.Enter)
	b.sees("#step-name", "Strengthen")
	b.sees(".line.added .found", "toy.double")

	b.press("/" + kb.Escape + "6v")
	b.click("#census tr:nth-child(2) p a", "")
	b.sees("#step-name", "Strengthen")
	b.visit(b.share())
	b.press(kb.ArrowLeft) // The sender's filter does not bind the reader.
	b.sees("#step-name", "Shorten")
}

// A compiler that never exits holds the server's only worker, so the second run begins after its page has loaded.
func TestCancelARunAndWatchTheNextArrive(t *testing.T) {
	stuck := filepath.Join(t.TempDir(), "stuck-opt")
	must(t, os.WriteFile(stuck, fmt.Appendf(nil, `#!/bin/sh
case "$*" in *--help*) exec '%s' "$@";; esac
exec sleep 60
`, testenv.Program(t, "mlir-opt-22")), 0o755))
	s, b := editWithCompiler(t, stuck)
	b.click("#run", "")
	b.sees("#progress", "so far")
	b.screenshot("running")

	second := openBrowser(t)
	second.visit(s.url("/?token=" + s.token))
	second.click("[data-example=constants]", "")
	second.sees("#progress", "Waiting for a turn")
	second.atStep(0)

	b.press("X")
	b.sees("#heading .notice", "cancelled")
	b.screenshot("cancelled")
	second.atStep(1)
	second.sees("#steps", "AddIAddConstant")
	second.waitForRun()
}
