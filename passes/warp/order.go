package warp

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
)

// A yieldOrder remembers where values stood among a region's results.
//
// mlir-opt keeps a result that has lost its uses until no elementwise op is left to take out, and gives it back to an
// op that needs the value again. That decides the order of its output, and makes it quadratic. Here such a result goes
// at once, and returns to the same place.
type yieldOrder struct {
	body *ir.Block
	// ranks has a rising number for each result, and removed those of the values that may return.
	ranks   []int
	removed map[share]int
	next    int
}

// fewRemoved is the size up to which clearing a map is cheaper than making another.
const fewRemoved = 64

// follow turns to a warp op's region, forgetting any other.
func (o *yieldOrder) follow(warp *ir.Op) {
	if o.body == warp.Body() {
		return
	}
	if len(o.removed) > fewRemoved {
		o.removed = nil
	}
	clear(o.removed)
	o.body, o.ranks, o.next = warp.Body(), o.ranks[:0], warp.NumResults()
	for rank := range o.next {
		o.ranks = append(o.ranks, rank)
	}
}

func (o *yieldOrder) forget() { o.body = nil }

// remove drops result i, which the region still yields.
func (o *yieldOrder) remove(i int, s share) {
	if !s.value.HasOneUse() {
		if o.removed == nil {
			o.removed = map[share]int{}
		}
		if _, known := o.removed[s]; !known {
			o.removed[s] = o.ranks[i]
		}
	}
	o.ranks = slices.Delete(o.ranks, i, i+1)
}

// insert adds a result, and returns its place.
func (o *yieldOrder) insert(s share) int {
	rank, returning := o.removed[s]
	if !returning {
		rank, o.next = o.next, o.next+1
	}
	at, _ := slices.BinarySearch(o.ranks, rank)
	o.ranks = slices.Insert(o.ranks, at, rank)
	return at
}
