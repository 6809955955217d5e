package check

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/all"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/snapshots"
)

// An outline is a snapshot split, without parsing it, into the parts that can be checked alone.
type outline struct {
	step  int
	lines []string
	// frame has the lines that every excerpt needs: those of the module op, and the file's metadata.
	frame []int
	// parts has the lines of each symbol (@f) and alias (#map), and of the looseOps.
	parts map[string][]int
	names []string // of the parts, in order
}

// looseOps names the ops directly in the module that are no symbols. They run as if they were a function's body.
const looseOps = "the module"

const symbolPattern = `@(?:"(?:[^"\\]|\\.)*"|[\w$.-]+)`

var (
	reference     = regexp.MustCompile(symbolPattern + `|[#!][\w$.-]+`)
	genericSymbol = regexp.MustCompile(`sym_name = "([^"]*)"`)
	// A symbol's op has no results, and nothing but keywords before its name.
	customSymbol = regexp.MustCompile(`^(?:[\w.]*(?:func|global|module|alias|comdat|sequence)\b[^@%]*)(` + symbolPattern + `)`)
)

func outlineOf(trace *snapshots.Trace, step int) *outline {
	o := &outline{step: step, parts: map[string][]int{}}
	var name string
	var part []int
	flush := func() {
		if len(part) > 0 {
			if o.parts[name] == nil {
				o.names = append(o.names, name)
			}
			o.parts[name], part = append(o.parts[name], part...), part[:0]
		}
	}
	depth, inModule := 0, false
	bare := false // in an op that stands outside any module, as in a log of one function's dumps
	for _, line := range trace.Lines(step) {
		if line.Flags&snapshots.LocationOnly != 0 {
			continue
		}
		closes := line.Flags&snapshots.Closes != 0
		if closes {
			depth--
		}
		alias := depth == 0 && (strings.HasPrefix(line.Text, "#") || strings.HasPrefix(line.Text, "!")) && line.Text != "#-}"
		inModule = inModule && depth > 0
		switch {
		case alias:
			flush()
			name, _, _ = strings.Cut(line.Text, " ")
		case depth == 1 && inModule && line.Flags&snapshots.Head != 0:
			flush()
			name = symbolOn(line.Text)
		case depth == 0 && !closes:
			inModule = strings.HasPrefix(line.Text, "module") || strings.HasPrefix(line.Text, `"builtin.module"`)
			if bare = !inModule && line.Flags&snapshots.Head != 0 && !strings.HasPrefix(line.Text, "{-#"); bare {
				flush()
				name = symbolOn(line.Text)
			}
		}
		if alias || bare || inModule && depth > 0 {
			part = append(part, len(o.lines))
		} else {
			o.frame = append(o.frame, len(o.lines))
		}
		o.lines = append(o.lines, line.Text)
		if line.Flags&snapshots.Opens != 0 {
			depth++
		}
	}
	flush()
	return o
}

// symbolOn names the part that starts with a line.
func symbolOn(line string) string {
	if rest, ok := strings.CutPrefix(line, "func.func @"); ok && !strings.HasPrefix(rest, `"`) {
		name, _, _ := strings.Cut(rest, "(")
		return "@" + name
	}
	if match := customSymbol.FindStringSubmatch(line); match != nil {
		return match[1]
	}
	if match := genericSymbol.FindStringSubmatch(line); match != nil && strings.HasPrefix(line, `"`) {
		return ir.SymbolRef{Name: match[1]}.String()
	}
	return looseOps
}

// references visits the parts that some lines mention.
func (o *outline) references(lines []int, visit func(name string)) {
	for _, i := range lines {
		if strings.ContainsAny(o.lines[i], "@#!") {
			for _, name := range reference.FindAllString(o.lines[i], -1) {
				if o.parts[name] != nil {
					visit(name)
				}
			}
		}
	}
}

// cut returns a module with one part and all that it needs, and the snapshot's index of each of its lines.
func (o *outline) cut(name string) (string, []int) {
	lines, taken := slices.Clone(o.frame), map[string]bool{}
	var take func(name string)
	take = func(name string) {
		if !taken[name] {
			taken[name], lines = true, append(lines, o.parts[name]...)
			o.references(o.parts[name], take)
		}
	}
	take(name)
	o.references(o.frame, take)
	slices.Sort(lines)
	var text strings.Builder
	for _, i := range lines {
		text.WriteString(o.lines[i])
		text.WriteByte('\n')
	}
	return text.String(), lines
}

// users returns the parts that mention a part, directly or not.
func (o *outline) users(name string) []string {
	direct := map[string][]string{}
	for _, user := range o.names {
		o.references(o.parts[user], func(used string) { direct[used] = append(direct[used], user) })
	}
	found, seen := []string{name}, map[string]bool{name: true}
	for i := 0; i < len(found); i++ {
		for _, user := range direct[found[i]] {
			if !seen[user] {
				seen[user], found = true, append(found, user)
			}
		}
	}
	return found[1:]
}

// changedParts names the symbols and loose ops that differ between two outlines, and those that use changed data.
func changedParts(before, after *outline) (changed []string) {
	add := func(names ...string) {
		for _, name := range names {
			if (name == looseOps || name[0] == '@') && !slices.Contains(changed, name) {
				changed = append(changed, name)
			}
		}
	}
	for _, name := range before.names {
		old, kept := before.parts[name], after.parts[name]
		if !slices.EqualFunc(old, kept, func(i, j int) bool { return before.lines[i] == after.lines[j] }) {
			if add(name); kept != nil && name != looseOps && (len(old) == 1 || strings.Contains(before.lines[old[0]], ".global ")) {
				add(before.users(name)...)
			}
		}
	}
	if before.parts[looseOps] == nil && after.parts[looseOps] != nil {
		add(looseOps)
	}
	return changed
}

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

func parse(text string) (*module, error) {
	file, err := asm.Parse("snapshot", []byte(text), asm.Config{Registry: all.Dialects(), AllowUnregistered: true})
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
