package infer

import (
	"github.com/irexplorer/irexplorer/internal/align"
	"github.com/irexplorer/irexplorer/snapshots"
)

// gap is a stretch of unmatched lines between two matched ones.
type gap struct{ old, new []*line }

// match pairs the lines of two dumps. Each round aligns by a looser key, from the first on, within the gaps that the
// rounds before left, so a sure match is never given up for a doubtful one.
func match(first int, old, new []*line, common func(a, b []uint64) []align.Pair) {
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
			if t.defines || was.defines || t.name[0] != was.name[0] {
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
