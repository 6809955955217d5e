package slot

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// An Offer changes the slot of an allocation and returns the allocations that take its place, or returns what prevents
// that.
type Offer func(allocation *ir.Op) (parts []*ir.Op, obstacle *Obstacle, err error)

// InRounds offers the allocations within root that have a hook, in the order of the text. Changing one slot may set
// another free, so those that are left are offered again, round after round, until a round changes nothing.
//
// A chain of slots takes a round for each link. So that this is not quadratic, a round passes over the slots whose
// obstacle has not changed; only the last round offers them all.
func InRounds[T any](rw *rewrite.Rewriter, root *ir.Op, hook ir.Hook[*T], offer Offer) error {
	s := &schedule{waiting: map[*ir.Op][]*turn{}}
	for op := range root.PreOrder() {
		if op != root && hook.Of(op.Def()) != nil {
			s.due = append(s.due, &turn{allocation: op, place: []int{len(s.due)}})
		}
	}
	defer rw.Listen(s)()
	for changed := false; len(s.due) > 0; {
		s.now = heap.Pop(&s.due).(*turn)
		parts, obstacle, err := offer(s.now.allocation)
		if err != nil {
			return err
		}
		if obstacle != nil {
			s.waitFor(cmp.Or(obstacle.Op, s.now.allocation))
		} else {
			changed = true
		}
		for i, part := range parts {
			place := append(slices.Clip(s.now.place), i)
			heap.Push(&s.due, &turn{allocation: part, round: s.now.round + 1, place: place})
		}
		if len(s.due) == 0 && changed {
			changed = false
			s.wakeAll()
		}
	}
	return nil
}

// A turn is when an allocation is next offered.
type turn struct {
	allocation *ir.Op
	round      int
	// place orders the turns of a round. The parts of a slot come where it came.
	place  []int
	asleep bool
}

// A schedule listens for changes to the ops that keep slots waiting.
type schedule struct {
	rewrite.Deaf
	due     turns
	now     *turn
	waiting map[*ir.Op][]*turn
}

// waitFor puts the present turn off until an op changes, or a user of the pointer that it makes.
func (s *schedule) waitFor(obstacle *ir.Op) {
	s.now.asleep = true
	s.waiting[obstacle] = append(s.waiting[obstacle], s.now)
	if obstacle.NumResults() == 1 && Users.Of(obstacle.Def()) != nil {
		for _, user := range obstacle.Result(0).Users() {
			s.waiting[user] = append(s.waiting[user], s.now)
		}
	}
}

func (s *schedule) OpModified(op *ir.Op)  { s.wake(op) }
func (s *schedule) UseReplaced(op *ir.Op) { s.wake(op) }
func (s *schedule) OpErasing(op *ir.Op)   { s.wake(op) }

func (s *schedule) wake(changed *ir.Op) {
	for _, t := range s.waiting[changed] {
		if !t.asleep {
			continue
		}
		t.asleep, t.round = false, s.now.round
		if slices.Compare(t.place, s.now.place) < 0 {
			t.round++
		}
		heap.Push(&s.due, t)
	}
	delete(s.waiting, changed)
}

func (s *schedule) wakeAll() {
	for obstacle := range s.waiting {
		s.wake(obstacle)
	}
}

// turns is a heap, with the earliest on top.
type turns []*turn

func (h turns) Len() int      { return len(h) }
func (h turns) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *turns) Push(t any)   { *h = append(*h, t.(*turn)) }

func (h turns) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].round, h[j].round), slices.Compare(h[i].place, h[j].place)) < 0
}

func (h *turns) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
