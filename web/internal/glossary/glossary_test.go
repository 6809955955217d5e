package glossary

import (
	"slices"
	"testing"
)

func TestFindMarksTheLongestFormOnce(t *testing.T) {
	const text = "Block arguments stand at the frontier. A blocked block unfolds, and the next block folds."
	var got []string
	for _, m := range (Finder{}).Find(text) {
		got = append(got, text[m.Start:m.End]+": "+m.Name)
	}
	want := []string{"Block arguments: block argument", "frontier: dominance frontier", "block: block", "folds: fold"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
