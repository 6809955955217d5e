package infer

import (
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
		for i := range l.tokens {
			if t := &l.tokens[i]; t.defines && t.value.name == "" {
				if s := spaceOf(l, l.name(t)); needy[s] == nil {
					needy[s] = nameSet{}
				}
			}
		}
	}
	if outside != nil {
		needy[space{}] = outside
	}
	for _, l := range lines {
		for _, t := range l.tokens {
			if t.defines && t.value.name != "" {
				if taken := needy[spaceOf(l, t.value.name)]; taken != nil {
					taken[t.value.name] = 0
				}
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
		for i := range l.tokens {
			switch t := &l.tokens[i]; {
			case t.value == nil || t.value.name != "":
			case t.defines:
				t.value.name = needy[spaceOf(l, l.name(t))].fresh(strings.Clone(l.name(t)))
			case t.value.def == nil:
				t.value.name = l.name(t)
			}
		}
	}
}

var spellsConstant = lazy.Regexp(`^%(c-?\d|(true|false)(_\d+)?$)`)

// suits reports whether a value's name may go to what another line defines. One like %c60_i32 would mislead, unless that
// is the same constant.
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
		for len(was) > 0 && !was[0].defines {
			was = was[1:]
		}
		if len(was) == 0 {
			return
		}
		if name := was[0].value.name; name[0] == l.text[t.start] && suits(was[0].value, l) {
			t.value.name = name
		}
		was = was[1:]
	}
}

// sameText reports whether two lines differ at most in how their dumps number and abbreviate things.
func sameText(a, b *line) bool {
	if a.keys[keyShape] != b.keys[keyShape] || a.flags != b.flags {
		return false
	}
	others := b.tokens
	for _, t := range a.tokens {
		if t.value == nil {
			continue
		}
		for len(others) > 0 && others[0].value == nil {
			others = others[1:]
		}
		if len(others) == 0 || others[0].value.name != t.value.name {
			return false
		}
		others = others[1:]
	}
	return true
}

// render returns a line with its stable names.
func (l *line) render(aliases map[string]alias) string {
	var b strings.Builder
	b.Grow(len(l.text))
	copied := int32(0)
	for i := range l.tokens {
		t := &l.tokens[i]
		b.WriteString(l.text[copied:t.start])
		if t.value != nil {
			b.WriteString(t.value.name)
		} else {
			b.WriteString(aliases[l.name(t)].name)
		}
		copied = t.end
	}
	b.WriteString(l.text[copied:])
	return b.String()
}
