package check

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// A module is parsed text that is ready to run.
type module struct {
	program *interp.Program
	// entries has what can be run, by paths like @inner::@f.
	entries map[string]*entry
	paths   []string
}

// An entry is a function, or a module with loose ops.
type entry struct {
	op   *ir.Op
	part string
	// outcomes are those of plan's inputs, as far as they were run.
	plan     *plan
	outcomes map[int]*interp.Outcome
}

func parse(text string, dialects *ir.Registry) (*module, error) {
	file, err := asm.Parse("snapshot", []byte(text), asm.Config{Registry: dialects, AllowUnregistered: true})
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok {
		return nil, errors.New(d.Message) // Its position is in the excerpt.
	} else if err != nil {
		return nil, err
	}
	return moduleOf(file), nil
}

func moduleOf(file *asm.File) *module {
	m := &module{program: interp.NewProgram(file.Module), entries: map[string]*entry{}}
	m.add(looseOps, looseOps, file.Module)
	m.collect(file.Module, "", "")
	return m
}

func (m *module) add(path, part string, op *ir.Op) {
	for m.entries[path] != nil {
		path += "'"
	}
	m.entries[path], m.paths = &entry{op: op, part: part}, append(m.paths, path)
}

func (m *module) collect(table *ir.Op, prefix, part string) {
	for op := range table.Body().Ops() {
		name, owner := "", cmp.Or(part, looseOps)
		if op.SymbolName() != "" {
			name = ir.SymbolRef{Name: op.SymbolName()}.String()
			owner = cmp.Or(part, name)
		}
		switch {
		case len(op.Regions()) == 0 || op.Body() == nil:
		case op.Has(ir.SymbolTable):
			m.add(prefix+cmp.Or(name, "module"), owner, op)
			m.collect(op, prefix+cmp.Or(name, "module")+"::", owner)
		case name != "":
			m.add(prefix+name, owner, op)
		}
	}
}

func (m *module) entriesIn(part string) []string {
	return slices.DeleteFunc(slices.Clone(m.paths), func(path string) bool {
		e := m.entries[path]
		return e.part != part || path != looseOps && e.op.Has(ir.SymbolTable) && !hasLooseOps(e.op)
	})
}

func hasLooseOps(table *ir.Op) bool {
	for op := range table.Body().Ops() {
		if op.SymbolName() == "" && !op.Has(ir.SymbolTable) {
			return true
		}
	}
	return false
}

// sameText reports whether two entries run the same ops.
func sameText(a, b *ir.Op) bool {
	text := func(entry *ir.Op) (text []byte) {
		if !entry.Has(ir.SymbolTable) {
			return asm.PrintOp(entry, asm.PrintOptions{})
		}
		for op := range entry.Body().Ops() {
			if op.SymbolName() == "" && !op.Has(ir.SymbolTable) {
				text = append(text, asm.PrintOp(op, asm.PrintOptions{})...)
			}
		}
		return text
	}
	return bytes.Equal(text(a), text(b))
}

// An excerpt is a module that was cut from a snapshot.
type excerpt struct {
	*module
	lines []int // nil if the module is the whole snapshot
}

// lineOf returns the line of the snapshot, from 1, on which an op starts.
func (e excerpt) lineOf(op *ir.Op) int {
	if e.lines == nil {
		return int(op.Pos.Line)
	}
	return e.lines[max(op.Pos.Line, 1)-1] + 1
}
