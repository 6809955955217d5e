package infer

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
)

// space is where a name must be unique: a function for values, a region for blocks.
type space struct {
	unit   uint64
	region *line
}

func spaceOf(l *line, name string) space {
	if name[0] == '^' {
		return space{region: l.parent}
	}
	return space{unit: l.unit}
}

// chooseNames gives each value the name that it had, or else that of the value it replaces, or else
// the dump's own if that is free. The names in outside are taken wherever no symbol encloses a line.
func chooseNames(lines []*line, replaced []replacement, outside nameSet) {
	needy := map[space]nameSet{} // the spaces in which a name is still to be chosen
	for _, l := range lines {
		inherit(l)
		for _, t := range l.tokens {
			if t.defines && t.value.name == "" && needy[spaceOf(l, t.name)] == nil {
				needy[spaceOf(l, t.name)] = nameSet{}
			}
		}
	}
	if outside != nil {
		needy[space{}] = outside
	}
	for _, l := range lines {
		for _, t := range l.tokens {
			if t.defines && t.value.name != "" && needy[spaceOf(l, t.name)] != nil {
				needy[spaceOf(l, t.name)][t.value.name] = 0
			}
		}
	}
	for _, r := range replaced {
		if r.new.name == "" && r.new.def != nil && suits(r.old, r.new.def) {
			if taken := needy[spaceOf(r.new.def, r.old.name)]; !taken.has(r.old.name) {
				r.new.name = taken.fresh(r.old.name)
			}
		}
	}
	for _, l := range lines {
		for _, t := range l.tokens {
			switch {
			case t.value.name != "":
			case t.defines:
				t.value.name = needy[spaceOf(l, t.name)].fresh(strings.Clone(t.name))
			case t.value.def == nil:
				t.value.name = t.name
			}
		}
	}
}

var spellsConstant = lazy.Regexp(`^%(c-?\d|(true|false)(_\d+)?$)`)

// suits reports whether a value's name may go to what another line defines. One like %c60_i32 would mislead, unless
// that is the same constant.
func suits(old *value, l *line) bool {
	return old.def == nil || old.def.keys[keyShape] == l.keys[keyShape] ||
		!strings.HasSuffix(old.def.opName, "constant") || !spellsConstant().MatchString(old.name)
}

// inherit passes on the names that a line's counterpart defined, where they are still unique.
func inherit(l *line) {
	old := l.match
	if old == nil || old.unit != l.unit {
		return
	}
	if l.text[0] == '^' && (l.parent == nil || l.parent.match != old.parent) {
		return
	}
	was := old.tokens
	for _, t := range l.tokens {
		if !t.defines {
			continue
		}
		next := slices.IndexFunc(was, func(t token) bool { return t.defines })
		if next < 0 {
			return
		}
		if v := was[next].value; v.name[0] == t.name[0] && suits(v, l) {
			t.value.name = v.name
		}
		was = was[next+1:]
	}
}

// sameText reports whether two lines differ at most in how their dumps number and abbreviate things.
func sameText(a, b *line) bool {
	sameName := func(x, y token) bool { return x.value.name == y.value.name }
	return a.keys[keyShape] == b.keys[keyShape] && a.flags == b.flags && slices.EqualFunc(a.tokens, b.tokens, sameName)
}

// render returns a line with its stable names.
func (l *line) render(aliases map[string]alias) string {
	tokens := l.tokens
	return substitute(l.text, func(name string) string {
		if isAlias(name) {
			return aliases[name].name
		}
		name, tokens = tokens[0].value.name, tokens[1:]
		return name
	})
}
