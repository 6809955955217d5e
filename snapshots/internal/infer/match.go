package infer

import (
	"slices"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/internal/align"
)

// gap is a stretch of unmatched lines between two matched ones.
type gap struct{ old, new []*line }

// match pairs the lines of two dumps. Each round aligns by a looser key within the gaps that the
// rounds before left, so a sure match is never given up for a doubtful one.
//
// After a rewrite, the deep keys of all that depends on it are new, and in repetitive code the few that are left can
// mislead. So each function that changed is also matched by the shortest edit, and the smaller diff wins.
func match(old, new []*line) {
	matchFrom(keyPlaced, old, new, align.Common)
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

func matchFrom(first int, old, new []*line, common func(a, b []uint64) []align.Pair) {
	gaps := []gap{{old, new}}
	for key := first; key < keyCount; key++ {
		var rest []gap
		for _, g := range gaps {
			rest = g.align(key, common, rest)
		}
		gaps = rest
		switch key {
		case keyShallow:
			matchMoves(gaps, keyDeep)
		case keyShape:
			matchMoves(gaps, keyShallow)
		}
	}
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
	matchFrom(key, old, new, align.Shortest)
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
	if now.value == nil || was.value == nil || now.value.def == nil || was.value.def == nil || now.defines {
		return true
	}
	def, oldDef := now.value.def, was.value.def
	return def.match == oldDef && now.value.index == was.value.index || def.match == nil && oldDef.match == nil
}

// align pairs what it can by one key, and appends the gaps that remain.
func (g gap) align(key int, common func(a, b []uint64) []align.Pair, rest []gap) []gap {
	old, oldKeys := unmatched(g.old, key)
	new, newKeys := unmatched(g.new, key)
	i, j := 0, 0
	for _, pair := range common(oldKeys, newKeys) {
		if pair.A > i || pair.B > j {
			rest = append(rest, gap{old[i:pair.A], new[j:pair.B]})
		}
		old[pair.A].match, new[pair.B].match = new[pair.B], old[pair.A]
		i, j = pair.A+1, pair.B+1
	}
	return append(rest, gap{old[i:], new[j:]})
}

func unmatched(lines []*line, key int) ([]*line, []uint64) {
	left, keys := make([]*line, 0, len(lines)), make([]uint64, 0, len(lines))
	for _, l := range lines {
		if l.match == nil {
			left, keys = append(left, l), append(keys, l.keys[key])
		}
	}
	return left, keys
}

// matchMoves pairs equal ops in different gaps. It keeps to ops with a result or a symbol: two bare
// terminators are alike without being the same.
func matchMoves(gaps []gap, key int) {
	movable := func(l *line) bool {
		return l.match == nil && l.flags&snapshots.Head != 0 && (l.text[0] == '%' || l.symbol != "")
	}
	left := map[uint64][]*line{}
	for _, g := range gaps {
		for _, l := range g.old {
			if movable(l) {
				left[l.keys[key]] = append(left[l.keys[key]], l)
			}
		}
	}
	for _, g := range gaps {
		for _, l := range g.new {
			if same := left[l.keys[key]]; len(same) > 0 && movable(l) {
				l.match, same[0].match, l.moved = same[0], l, true
				left[l.keys[key]] = same[1:]
			}
		}
	}
}

// replacement says that the uses of one value went to another.
type replacement struct{ old, new *value }

// replacements finds the operands of matched lines whose old definition is gone.
func replacements(lines []*line) []replacement {
	var found []replacement
	seen := map[*value]bool{}
	for _, l := range lines {
		if l.match == nil || len(l.tokens) != len(l.match.tokens) {
			continue
		}
		for i, t := range l.tokens {
			was := l.match.tokens[i]
			if t.value == nil || was.value == nil || t.defines || was.defines ||
				l.text[t.start] != l.match.text[was.start] {
				continue
			}
			def := was.value.def
			if t.value.def == nil && t.value.name == "" {
				t.value.name = was.value.name // both are the same value from outside the dump
			} else if def != nil && def.stale && def.match == nil && !seen[was.value] {
				seen[was.value] = true
				found = append(found, replacement{was.value, t.value})
			}
		}
	}
	return found
}
