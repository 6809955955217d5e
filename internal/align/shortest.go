package align

import "slices"

// maxEdits bounds the time and memory of [Shortest], which grow with its square.
const maxEdits = 500

// Shortest returns a longest common subsequence if few edits lead from a to b, and otherwise what [Common] does.
// It is the greedy algorithm of Myers, "An O(ND) Difference Algorithm and Its Variations" (1986).
func Shortest[T comparable](a, b []T) []Pair {
	// reach[d][i] is how far into a a path with d edits gets, on the diagonal x - y = 2i - d.
	var reach [][]int
	for d := range min(maxEdits, len(a)+len(b)) + 1 {
		row := make([]int, d+1)
		reach = append(reach, row)
		for i := range row {
			x, _ := afterEdit(reach, d, i)
			y := x - (2*i - d)
			for x < len(a) && y < len(b) && a[x] == b[y] {
				x, y = x+1, y+1
			}
			if row[i] = x; x >= len(a) && y >= len(b) {
				return pathTo(reach, i)
			}
		}
	}
	return Common(a, b)
}

// afterEdit returns where in a the furthest path onto a diagonal is after its last edit, and the diagonal before that.
func afterEdit(reach [][]int, d, i int) (x, from int) {
	if d == 0 {
		return 0, 0
	}
	above := reach[d-1]
	if i == 0 || i < d && above[i-1] < above[i] {
		return above[i], i
	}
	return above[i-1] + 1, i - 1
}

func pathTo(reach [][]int, i int) []Pair {
	var pairs []Pair
	for d := len(reach) - 1; d >= 0; d-- {
		start, from := afterEdit(reach, d, i)
		for x := reach[d][i] - 1; x >= start; x-- {
			pairs = append(pairs, Pair{x, x - (2*i - d)})
		}
		i = from
	}
	slices.Reverse(pairs)
	return pairs
}
