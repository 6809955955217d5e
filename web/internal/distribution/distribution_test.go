package distribution

import "testing"

func TestOwnerInSeveralDimensions(t *testing.T) {
	// 4 by 8 lanes hold a tile of 2 by 4 each.
	h := Holding{Spread: Distributed, Whole: []int64{8, 32}, Part: []int64{2, 4}}
	for _, c := range []struct{ row, column, lane, slot int64 }{{0, 0, 0, 0}, {0, 7, 1, 3}, {1, 4, 1, 4}, {2, 0, 8, 0}, {7, 31, 31, 7}} {
		if lane, slot := h.Owner(c.row*32 + c.column); lane != c.lane || slot != c.slot {
			t.Errorf("[%d, %d] is on lane %d in slot %d, want lane %d and slot %d", c.row, c.column, lane, slot, c.lane, c.slot)
		}
	}
}
