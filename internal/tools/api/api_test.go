// Package api holds the exported Go names to a recorded baseline, since programs built on a release must keep working.
package api

import (
	"bytes"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/printer"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add the new exported names to the baseline")

const baselineFile = "baseline.txt"

func TestExportedNamesMatchTheBaseline(t *testing.T) {
	recorded, err := os.ReadFile(baselineFile)
	if err != nil {
		t.Fatal(err)
	}
	baseline, current := strings.FieldsFunc(string(recorded), func(r rune) bool { return r == '\n' || r == '\r' }), exported(t)
	for _, line := range baseline {
		if _, kept := slices.BinarySearch(current, line); !kept {
			t.Errorf("a promise is broken: %s", line)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(baselineFile, []byte(strings.Join(current, "\n")+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range current {
		if _, known := slices.BinarySearch(baseline, line); !known {
			t.Errorf("a new promise; unexport it, or run go test ./internal/tools/api -update: %s", line)
		}
	}
}

// exported lists the declarations that other modules can name, sorted.
func exported(t *testing.T) (lines []string) {
	root := os.DirFS("../../..")
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"internal", "testdata", "node_modules", "cmd", ".git"}, entry.Name()):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.SkipObjectResolution)
		if err != nil || !ast.FileExports(file) {
			return err
		}
		for _, decl := range file.Decls {
			for _, line := range describe(decl) {
				lines = append(lines, path.Dir(name)+": "+line)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func describe(decl ast.Decl) (lines []string) {
	if f, ok := decl.(*ast.FuncDecl); ok {
		receiver := ""
		if f.Recv != nil {
			if receiver = spell(f.Recv.List[0].Type); !token.IsExported(strings.TrimPrefix(receiver, "*")) {
				return nil
			}
			receiver = "(" + receiver + ") "
		}
		return []string{"func " + receiver + f.Name.Name + strings.TrimPrefix(spell(f.Type), "func")}
	}
	group := decl.(*ast.GenDecl)
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				lines = append(lines, fmt.Sprintf("%v %s", group.Tok, name))
			}
		case *ast.TypeSpec:
			lines = append(lines, describeType(spec)...)
		}
	}
	return lines
}

// describeType gives a struct a line for each field, since it may gain more. An interface may not.
func describeType(spec *ast.TypeSpec) []string {
	fields, ok := spec.Type.(*ast.StructType)
	if !ok {
		return []string{"type " + spec.Name.Name + " " + spell(spec.Type)}
	}
	lines := []string{"type " + spec.Name.Name + " struct"}
	for _, field := range fields.Fields.List {
		if field.Names == nil {
			lines = append(lines, lines[0]+", embeds "+spell(field.Type))
		}
		for _, name := range field.Names {
			lines = append(lines, lines[0]+", "+name.Name+" "+spell(field.Type))
		}
	}
	return lines
}

// spell prints a type on one line, without the names of parameters, which callers cannot see.
func spell(t ast.Expr) string {
	ast.Inspect(t, func(n ast.Node) bool {
		if f, ok := n.(*ast.FuncType); ok {
			f.Params, f.Results = unnamed(f.Params), unnamed(f.Results)
		}
		return true
	})
	var text bytes.Buffer
	_ = printer.Fprint(&text, token.NewFileSet(), t) // A buffer takes all.
	return strings.Join(strings.Fields(text.String()), " ")
}

func unnamed(fields *ast.FieldList) *ast.FieldList {
	if fields == nil {
		return nil
	}
	var list []*ast.Field
	for _, field := range fields.List {
		list = append(list, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(len(field.Names), 1))...)
	}
	return &ast.FieldList{List: list}
}
