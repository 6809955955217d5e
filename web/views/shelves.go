package views

import (
	"cmp"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots/session"
)

func describeBreakpoint(breakpoint string) string {
	switch kind, value, _ := strings.Cut(breakpoint, ":"); kind {
	case "inputLine":
		return "Input line " + value
	case "op":
		return "Any " + value
	default:
		return value
	}
}

type forkNode struct {
	session.Info
	children []forkNode
}

// forksOf returns the forks of a session, or with "" those whose parent is not in the tree.
func (w *Workspace) forksOf(parent string) []forkNode {
	var forks []forkNode
	for _, fork := range w.Forks {
		known := slices.ContainsFunc(w.Forks, func(other session.Info) bool { return other.ID == fork.Parent })
		if known && fork.Parent == parent || !known && parent == "" {
			forks = append(forks, forkNode{fork, w.forksOf(fork.ID)})
		}
	}
	return forks
}

// forkLabel is the first sentence of how a session was forked.
func forkLabel(info session.Info) string {
	sentence, _, _ := strings.Cut(info.Origin, ". ")
	return cmp.Or(strings.TrimSuffix(sentence, "."), "Original run")
}
