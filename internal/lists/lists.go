// Package lists has the two operations on slices that package slices lacks.
package lists

// Map returns a new slice with what to gives for each item.
func Map[From, To any](items []From, to func(From) To) []To {
	mapped := make([]To, len(items))
	for i, item := range items {
		mapped[i] = to(item)
	}
	return mapped
}

// Filter returns a new slice with the items that keep accepts, or nil if there are none.
func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
