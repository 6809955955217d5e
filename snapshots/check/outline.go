package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/snapshots"
)

// An outline is a snapshot split, without parsing it, into the parts that can be checked alone. It does not change.
type outline struct {
	step   int
	chunks []*chunk
	// parts has the chunks of each symbol (@f) and alias (#map), of the looseOps and of the frame.
	parts map[string][]int
	names []string // of the parts, in order
	// mentions has, for each part, those that refer to it.
	mentions func() map[string][]string
}

// A chunk is the lines of one op or alias, or some lines of the frame.
type chunk struct {
	lines       []string
	first, last snapshots.LineID
}

// frame names the lines that every excerpt needs: those of the module op itself, and the file's metadata.
const frame = ""

// looseOps names the ops directly in the module that are no symbols. They run as if they were a function's body.
const looseOps = "the module"

const symbolPattern = `@(?:"(?:[^"\\]|\\.)*"|[\w$.-]+)`

var (
	reference     = lazy.Regexp(symbolPattern + `|[#!][\w$.-]+`)
	alias         = lazy.Regexp(`^[#!][A-Za-z_][\w$.-]*`)
	genericSymbol = lazy.Regexp(`sym_name = "([^"]*)"`)
	// A symbol's op has no results, and nothing but keywords before its name.
	customSymbol = lazy.Regexp(`^(?:[\w.]*(?:func|global|module|alias|comdat|sequence)\b[^@%]*)(` + symbolPattern + `)`)
)

func outlineOf(trace *snapshots.Trace, step int) *outline {
	o := &outline{step: step, parts: map[string][]int{}}
	o.mentions = sync.OnceValue(o.findMentions)
	depth, inModule := 0, false
	for id, line := range trace.Lines(step) {
		if line.Flags&snapshots.LocationOnly != 0 {
			continue
		}
		if line.Flags&snapshots.Closes != 0 && depth > 0 {
			depth--
		}
		switch {
		case depth == 0 && alias().MatchString(line.Text):
			o.begin(alias().FindString(line.Text), id)
		case depth == 1 && inModule && line.Flags&snapshots.Head != 0:
			o.begin(symbolOn(line.Text), id)
		case depth == 0 && line.Flags&snapshots.Head != 0 && !opensModule(line.Text) && line.Text != "{-#": // A log may dump a function alone.
			inModule = false
			o.begin(symbolOn(line.Text), id)
		case depth == 0 && (inModule || line.Flags&snapshots.Closes == 0 || o.chunks == nil):
			inModule = opensModule(line.Text)
			o.begin(frame, id)
		}
		latest := o.chunks[len(o.chunks)-1]
		latest.lines, latest.last = append(latest.lines, line.Text), id
		if line.Flags&snapshots.Opens != 0 {
			depth++
		}
	}
	return o
}

func opensModule(line string) bool {
	return strings.HasPrefix(line, "module") || strings.HasPrefix(line, "builtin.module") || strings.HasPrefix(line, `"builtin.module"`)
}

func (o *outline) begin(name string, first snapshots.LineID) {
	if o.parts[name] == nil && name != frame {
		o.names = append(o.names, name)
	}
	o.parts[name], o.chunks = append(o.parts[name], len(o.chunks)), append(o.chunks, &chunk{first: first})
}

// symbolOn names the part that starts with a line.
func symbolOn(line string) string {
	if rest, ok := strings.CutPrefix(line, "func.func @"); ok && !strings.HasPrefix(rest, `"`) {
		name, _, _ := strings.Cut(rest, "(")
		return "@" + name
	}
	if match := customSymbol().FindStringSubmatch(line); match != nil {
		return match[1]
	}
	if match := genericSymbol().FindStringSubmatch(line); match != nil && strings.HasPrefix(line, `"`) {
		return ir.SymbolRef{Name: match[1]}.String()
	}
	return looseOps
}

// next returns the outline of the following snapshot, and the parts that are to be checked. A step within the function
// that it names costs only that function.
func (o *outline) next(trace *snapshots.Trace) (after *outline, changed []string) {
	step := trace.Step(o.step + 1)
	if part := o.parts[step.Func]; step.Func != frame && len(part) == 1 {
		old := o.chunks[part[0]]
		if lines, within := trace.Edited(step.Index, old.first, old.last); within {
			after = &outline{step.Index, slices.Clone(o.chunks), o.parts, o.names, o.mentions}
			after.chunks[part[0]] = &chunk{lines, old.first, old.last}
			return after, []string{step.Func}
		}
	}
	after = outlineOf(trace, step.Index)
	return after, changedParts(o, after)
}

// text returns the lines of a part.
func (o *outline) text(name string) (lines []string) {
	for _, i := range o.parts[name] {
		lines = append(lines, o.chunks[i].lines...)
	}
	return lines
}

// references visits the parts that one mentions.
func (o *outline) references(name string, visit func(used string)) {
	for _, line := range o.text(name) {
		if strings.ContainsAny(line, "@#!") {
			for _, used := range reference().FindAllString(line, -1) {
				if o.parts[used] != nil {
					visit(used)
				}
			}
		}
	}
}

// cut returns a module with one part and all that it needs, and the snapshot's index of each of its lines.
func (o *outline) cut(name string) (module string, lines []int) {
	taken, wanted := map[string]bool{}, make([]bool, len(o.chunks))
	var take func(name string)
	take = func(name string) {
		if !taken[name] {
			taken[name] = true
			for _, i := range o.parts[name] {
				wanted[i] = true
			}
			o.references(name, take)
		}
	}
	take(name)
	take(frame)
	var text strings.Builder
	start := 0
	for i, c := range o.chunks {
		if wanted[i] {
			for j, line := range c.lines {
				text.WriteString(line + "\n")
				lines = append(lines, start+j)
			}
		}
		start += len(c.lines)
	}
	return text.String(), lines
}

func (o *outline) findMentions() map[string][]string {
	mentions := map[string][]string{}
	for _, user := range o.names {
		o.references(user, func(used string) { mentions[used] = append(mentions[used], user) })
	}
	return mentions
}

// users returns the parts that mention a part, directly or not.
func (o *outline) users(name string) []string {
	found, seen := []string{name}, map[string]bool{name: true}
	for i := 0; i < len(found); i++ {
		for _, user := range o.mentions()[found[i]] {
			if !seen[user] {
				seen[user], found = true, append(found, user)
			}
		}
	}
	return found[1:]
}

// changedParts names the symbols and loose ops that differ between two outlines, and those that use changed data.
func changedParts(before, after *outline) (changed []string) {
	seen := map[string]bool{}
	add := func(names ...string) {
		for _, name := range names {
			if (name == looseOps || name[0] == '@') && !seen[name] {
				seen[name], changed = true, append(changed, name)
			}
		}
	}
	for _, name := range before.names {
		if old, kept := before.text(name), after.text(name); !slices.Equal(old, kept) {
			add(name)
			if isData := len(old) == 1 || strings.Contains(old[0], ".global "); isData && kept != nil {
				add(before.users(name)...)
			}
		}
	}
	if before.parts[looseOps] == nil && after.parts[looseOps] != nil {
		add(looseOps)
	}
	return changed
}
