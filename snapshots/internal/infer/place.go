package infer

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/snapshots"
)

const moduleOp = "builtin.module"

// site is the stretch of the module that a dump stands for: the lines between two others.
type site struct {
	before, after *line
	parent        *line // the line that opens the region around it
}

// place finds what a dump, whose op starts at root, is a new version of.
func (m *Module) place(root *line, lines []*line) site {
	everything := site{before: &m.ends, after: &m.ends}
	if root == nil {
		return site{before: m.ends.prev, after: &m.ends}
	}
	top := m.onlyOp()
	if old := mostAlike(m.candidates(root), lines, root); old == top && old != nil {
		// An op printed alone has its aliases inline, and the module's may all go.
		return everything
	} else if old != nil {
		return site{before: old.prev, after: old.last.next, parent: old.parent}
	}
	encloses := slices.ContainsFunc(lines, func(l *line) bool { return l != root && len(m.named(l)) > 0 })
	switch {
	case encloses || root.opName == moduleOp:
		return everything
	case top != nil && top.opName == moduleOp && top.last.flags&snapshots.Closes != 0:
		return site{before: top.last.prev, after: top.last, parent: top}
	}
	return site{before: m.ends.prev, after: &m.ends}
}

// onlyOp returns the op at the top level, if there is just one.
func (m *Module) onlyOp() *line {
	var only *line
	for l := m.ends.next; l != &m.ends; l = l.head.last.next {
		if l.opName != "" {
			if only != nil {
				return nil
			}
			only = l
		}
	}
	return only
}

// named returns the ops that define the same symbol as l, and are of its kind.
func (m *Module) named(l *line) []*line {
	return lists.Filter(m.symbols[l.symbol], func(old *line) bool {
		return old.opName == l.opName || strings.HasSuffix(old.opName, "func") && strings.HasSuffix(l.opName, "func")
	})
}

func (m *Module) candidates(root *line) []*line {
	if root.symbol != "" {
		return m.named(root)
	}
	var found []*line
	for l := m.ends.next; l != &m.ends; l = l.next {
		if l.opName == root.opName && l.symbol == "" {
			found = append(found, l)
		}
	}
	return found
}

// mostAlike returns the op of which a dump is likeliest a new version. A pass may change every line, but seldom
// the symbols that the op holds or its own attributes.
func mostAlike(candidates, lines []*line, root *line) *line {
	if len(candidates) == 1 {
		return candidates[0]
	}
	shapes, symbols := map[uint64]bool{}, map[string]bool{}
	for _, l := range lines {
		shapes[l.keys[keyShape]] = true
		if l.symbol != "" && l.parent == root {
			symbols[l.symbol] = true
		}
	}
	var best *line
	bestScore := -1.0
	for _, c := range candidates {
		var size, common, held, commonSymbols int
		for l := c; l != c.last.next; l = l.next {
			if size++; shapes[l.keys[keyShape]] {
				common++
			}
			if l.symbol != "" && l.parent == c {
				if held++; symbols[l.symbol] {
					commonSymbols++
				}
			}
		}
		score := float64(min(common, len(lines)))/float64(size+len(lines)) +
			2*float64(commonSymbols)/float64(max(held+len(symbols), 1))
		if strings.TrimPrefix(c.text, "builtin.") == strings.TrimPrefix(root.text, "builtin.") {
			score += 0.5
		}
		if score > bestScore {
			best, bestScore = c, score
		}
	}
	return best
}

// namesAround returns the value names in use in the function around a site that is only part of it.
func namesAround(s site) nameSet {
	function := s.parent.head
	for function.symbol == "" && function.parent != nil {
		function = function.parent.head
	}
	taken := nameSet{}
	for l := function; l != function.last.next; l = l.next {
		for _, t := range l.tokens {
			if t.defines && !l.stale {
				taken[t.value.name] = 0
			}
		}
	}
	return taken
}
