package transform

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/builtin"
	dialect "github.com/irexplorer/irexplorer/ir/dialect/transform"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// Preload is --transform-preload-library.
var Preload = &pass.Pass{
	Name:    "transform-preload-library",
	Summary: "Loads files of named sequences for the transform scripts that run after it.",
	Options: []pass.Option{
		{Name: "transform-library-paths", Summary: "Files, and directories of .mlir files, with commas between."},
	},
	New: func(s pass.Settings) (*pass.Instance, error) {
		return &pass.Instance{Run: func(env *pass.Env, _ *ir.Op) error {
			return preload(env.Shared, s.List("transform-library-paths"), s.Dialects)
		}}, nil
	},
}

func preload(shared *pass.Shared, paths []string, dialects *ir.Registry) error {
	if len(paths) > 0 && !shared.AllowFiles {
		return errors.New("a pipeline on the server cannot read files: add the library to the input, " +
			"or with + Library in the editor, or give it to the server (--transform-library)")
	}
	files, err := ReadLibraries(paths, asm.Config{Registry: dialects, AllowUnregistered: true})
	for _, file := range files {
		shared.Libraries = append(shared.Libraries, file.Module)
	}
	return err
}

// ReadLibraries parses and verifies files, and the .mlir files of directories, and checks that they can be merged.
func ReadLibraries(paths []string, config asm.Config) ([]*asm.File, error) {
	names, err := expand(paths)
	if err != nil {
		return nil, err
	}
	var files []*asm.File
	var modules []*ir.Op
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		file, err := asm.Parse(name, data, config)
		if err != nil {
			return nil, err
		}
		files, modules = append(files, file), append(modules, file.Module)
	}
	if _, err := link(modules, config.Registry); err != nil {
		return nil, err
	}
	return files, nil
}

// expand replaces each directory among paths by its regular .mlir files, in the order of their names.
func expand(paths []string) ([]string, error) {
	var files []string
	for _, path := range paths {
		if isRegular(path) {
			files = append(files, path)
			continue
		}
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("the transform library '%s' is neither a file nor a directory", path)
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if name := filepath.Join(path, entry.Name()); filepath.Ext(name) == ".mlir" && isRegular(name) {
				files = append(files, name)
			}
		}
	}
	return files, nil
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// link merges copies of the libraries into one module, which is nil if there are none.
func link(libraries []*ir.Op, dialects *ir.Registry) (*ir.Op, error) {
	if len(libraries) == 0 {
		return nil, nil
	}
	linked := ir.NewOp(&ir.State{
		Def: builtin.Module, Attrs: []ir.NamedAttr{ir.Named(script.WithNamedSequence, ir.Unit)},
	})
	linked.Region(0).Append(ir.NewBlock())
	unobserved := rewrite.New(context.Background(), rewrite.Options{})
	for _, library := range libraries {
		plan, err := planMerge(linked, copyOf(library))
		if err != nil {
			return nil, err
		}
		plan.apply(unobserved)
	}
	return linked, ir.Verify(linked, dialects)
}

// copyOf clones a library. Its values keep their names, made unique in each sequence as a snapshot needs them.
func copyOf(library *ir.Op) *ir.Op {
	var copies ir.Mapping
	clone := library.Clone(&copies)
	for symbol := range library.Body().Ops() {
		if !symbol.Is(dialect.NamedSequence) {
			continue
		}
		taken := map[string]bool{"": true}
		for op := range symbol.PreOrder() {
			for _, v := range ownValues(op) {
				name := v.Name
				for n := len(taken) - 1; taken[name] || strings.Contains(name, "#"); n++ {
					name = fmt.Sprintf("handle%d", n)
				}
				copies.Lookup(v).Name, taken[name] = name, true
			}
		}
	}
	return clone
}
