package lists

import (
	"slices"
	"strconv"
	"testing"
)

func TestTheResultsAreNewSlices(t *testing.T) {
	numbers := []int{1, 2, 3}
	odd := Filter(numbers, func(n int) bool { return n%2 == 1 })
	if got := Map(odd, strconv.Itoa); !slices.Equal(got, []string{"1", "3"}) || !slices.Equal(numbers, []int{1, 2, 3}) {
		t.Errorf("got %v, and left %v", got, numbers)
	}
}
