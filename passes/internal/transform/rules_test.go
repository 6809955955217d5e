package transform_test

import (
	"bytes"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// Each file of an archive in testdata is one case. Its text takes the place of SCRIPT in the archive's template, and
// what follows a line "// and" that of MORE. Its comments say what must happen:
//
//	// options: TEXT           the interpreter's options
//	// remark: TEXT [@ PLACE]  the next remark, on this line or else on one that holds PLACE
//	// error: TEXT [@ PLACE]   the error holds TEXT
//	// has: TEXT, lacks: TEXT  what is printed, and the module afterwards, with spaces for line ends
var expectation = regexp.MustCompile(`// (options|remark|error|has|lacks): (.*?)(?: @ (.*))?$`)

func TestRules(t *testing.T) {
	archives, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(archives) == 0 {
		t.Fatal("no archives", err)
	}
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			script, more, _ := strings.Cut(string(file.Data), "// and\n")
			source := strings.NewReplacer("SCRIPT\n", script, "MORE\n", more).Replace(string(archive.Comment))
			t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar")+"/"+file.Name, func(t *testing.T) {
				checkCase(t, source)
			})
		}
	}
}

func checkCase(t *testing.T, source string) {
	_, options, _ := strings.Cut(source, "// options: ")
	options, _, _ = strings.Cut(options, "\n")
	got := interpret(t, source, options)
	lines := strings.Split(source, "\n")
	output := strings.Join(strings.Fields(got.output), " ")
	for i, line := range lines {
		want := expectation.FindStringSubmatch(line)
		if want == nil {
			continue
		}
		isPlaced := func(d *ir.Diagnostic) bool {
			if want[3] == "" || d.Line == 0 {
				return d.Line == i+1
			}
			code, _, _ := strings.Cut(lines[d.Line-1], "//")
			return strings.Contains(code, want[3])
		}
		switch kind, text := want[1], want[2]; kind {
		case "remark":
			if len(got.remarks) == 0 || got.remarks[0].Message != text || !isPlaced(got.remarks[0]) {
				t.Fatalf("line %d: want the remark %q, got %v and the error %v", i+1, text, got.remarks, got.err)
			}
			got.remarks = got.remarks[1:]
		case "error":
			if d, ok := errors.AsType[*ir.Diagnostic](got.err); !ok || !strings.Contains(d.Message, text) ||
				!isPlaced(d) {
				t.Fatalf("line %d: want an error with %q, got %v", i+1, text, got.err)
			}
			got.err = nil
		case "has", "lacks":
			if strings.Contains(output, text) != (kind == "has") {
				t.Errorf("want output that %s %q, got %v and\n%s", kind, text, got.err, got.output)
			}
		}
	}
	if got.err != nil || len(got.remarks) > 0 {
		t.Errorf("unexpected error %v or remarks %v", got.err, got.remarks)
	}
}

type outcome struct {
	output  string
	remarks []*ir.Diagnostic
	err     error
}

func interpret(t *testing.T, source, options string) (got outcome) {
	t.Helper()
	registry := passes.Registry()
	file, err := asm.Parse("in.mlir", []byte(source),
		asm.Config{Registry: registry.Dialects(), AllowUnregistered: true})
	if err != nil {
		return outcome{err: err}
	}
	stage, err := registry.Stage("transform-interpreter", options)
	if err != nil {
		t.Fatal(err)
	}
	var printed bytes.Buffer
	got.err = (&pass.Pipeline{Stages: []*pass.Stage{stage}}).Run(t.Context(), file.Module, pass.Config{
		Observer: &verifier{t: t, file: file}, Stdout: &printed,
		Report: func(d *ir.Diagnostic) {
			if d.Severity == ir.Remark {
				got.remarks = append(got.remarks, d)
			}
		},
	})
	got.output = printed.String() + string(asm.Print(file, asm.PrintOptions{LocalScope: true}))
	return got
}

// verifier checks the module after each step that is not just a part of another.
type verifier struct {
	rewrite.Deaf
	t     *testing.T
	file  *asm.File
	nests []bool // of the open steps
}

func (v *verifier) StageBegan(*pass.Stage, []*ir.Op, bool) {}
func (v *verifier) StageEnded(*pass.Stage, error)          {}
func (v *verifier) StepBegan(s *rewrite.Step)              { v.nests = append(v.nests, s.Nests) }

func (v *verifier) UnitBegan(int) (rewrite.Listener, func() error) {
	return v, func() error { return nil }
}

func (v *verifier) StepEnded(rewrite.Result) error {
	v.nests = v.nests[:len(v.nests)-1]
	if len(v.nests) == 0 || v.nests[len(v.nests)-1] {
		if err := ir.Verify(v.file.Module, v.file.Registry); err != nil {
			v.t.Errorf("a step left invalid IR: %v", err)
		}
	}
	return nil
}
