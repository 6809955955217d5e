package views

import (
	"cmp"
	"slices"
	"strings"
)

func describeBreakpoint(breakpoint string) string {
	kind, value, _ := strings.Cut(breakpoint, ":")
	return map[string]string{"inputLine": "Input line ", "op": "Any "}[kind] + value
}

// forkShelf lists the tree of forks that the session is in.
type forkShelf struct {
	*Frame
	family []Session
}

type forkNode struct {
	Session
	children []forkNode
}

// deepestFork is the level past which forks are indented no further. Each save of a watched file adds one.
const deepestFork = 3

// forksOf returns the forks of a session, or with "" those whose parent is not in the tree.
func (s forkShelf) forksOf(parent string, level int) []forkNode {
	var forks []forkNode
	for _, fork := range s.family {
		known := slices.ContainsFunc(s.family, func(other Session) bool { return other.ID == fork.Parent })
		if known && fork.Parent != parent || !known && parent != "" {
			continue
		}
		if children := s.forksOf(fork.ID, level+1); level < deepestFork {
			forks = append(forks, forkNode{fork, children})
		} else {
			forks = append(append(forks, forkNode{Session: fork}), children...)
		}
	}
	return forks
}

// forkLabel is the name that a session was given, or the first sentence of how it was forked.
func forkLabel(info Session) string {
	sentence, _, _ := strings.Cut(info.Origin, ". ")
	return cmp.Or(info.Label, strings.TrimSuffix(sentence, "."), "Original run")
}
