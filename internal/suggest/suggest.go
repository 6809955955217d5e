// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import "fmt"

// Hint returns "; did you mean 'x'?" for the candidate nearest to word, or "" if none is near.
func Hint(word string, candidates []string) string {
	best, limit := "", max(2, len(word)/3)
	for _, candidate := range candidates {
		if len(word) > len(candidate)+limit {
			continue
		}
		if d := distance(word, candidate); d <= limit {
			best, limit = candidate, d-1
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean '%s'?", best)
}

// distance is the Levenshtein distance, in bytes.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
