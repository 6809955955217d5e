package infer

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/align"
	"github.com/irexplorer/irexplorer/snapshots"
)

// After a rewrite, the deep keys of all that depends on it are new, and in repetitive code the few that are left can
// mislead. So each function that changed is also matched by the shortest edit, and the smaller diff wins.

func matchFunctionsAgain(old, new []*line) {
	starts := map[*line]int{}
	for i, l := range old {
		if l.symbol != "" {
			starts[l] = i
		}
	}
	functions := 0
	for i, l := range new {
		if start, found := starts[l.match]; found && l.symbol != "" {
			before, after := functionAt(old[start:]), functionAt(new[i:])
			if len(before) > 1 && len(after) > 1 {
				functions++
				matchAgain(keyShallow, before[1:], after[1:])
				matchAgain(keyShape, before[1:], after[1:])
			}
		}
	}
	if functions == 0 {
		matchAgain(keyShallow, old, new)
		matchAgain(keyShape, old, new)
	}
}

// functionAt returns the lines of the op that lines start with, or nil if it holds other symbols.
func functionAt(lines []*line) []*line {
	for i, l := range lines {
		if i > 0 && l.symbol != "" && l.flags&snapshots.Opens != 0 {
			return nil
		}
		if l == lines[0].last {
			return lines[:i+1]
		}
	}
	return nil
}

// matchAgain matches some lines by the shortest edit between their keys, and keeps that if it changes fewer of them.
func matchAgain(key int, old, new []*line) {
	cost := changedLines(old, new)
	if cost <= max(len(old)-len(new), len(new)-len(old), 2) {
		return
	}
	type pairing struct {
		match *line
		moved bool
	}
	all := slices.Concat(old, new)
	saved := make(map[*line]pairing, len(all))
	for _, l := range all {
		saved[l] = pairing{l.match, l.moved}
	}
	for _, l := range all {
		if _, inside := saved[l.match]; !inside && l.match != nil {
			return
		}
	}
	for _, l := range all {
		l.match, l.moved = nil, false
	}
	match(key, old, new, align.Shortest)
	if changedLines(old, new) >= cost {
		for l, was := range saved {
			l.match, l.moved = was.match, was.moved
		}
	}
}

// changedLines returns the size of the diff that a matching would give.
func changedLines(old, new []*line) int {
	changed := len(old) + len(new)
	for _, l := range new {
		if l.match != nil && !l.moved && l.keys[keyShape] == l.match.keys[keyShape] &&
			slices.EqualFunc(l.tokens, l.match.tokens, keepsName) {
			changed -= 2
		}
	}
	return changed
}

// keepsName reports whether a use will read as it did: its value is the same one, or a new one in place of one that
// is gone.
func keepsName(now, was token) bool {
	if now.value.def == nil || was.value.def == nil || now.defines {
		return true
	}
	def, oldDef := now.value.def, was.value.def
	return def.match == oldDef && now.value.index == was.value.index || def.match == nil && oldDef.match == nil
}
