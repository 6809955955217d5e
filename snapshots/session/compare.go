package session

import "github.com/irexplorer/irexplorer/snapshots"

// Divergence returns the first steps at which two sessions differ. A fork is read from where it left
// its parent, so the two numbers need not be equal. One past a session's last step means that it has ended.
func Divergence(a, b *Session) (stepA, stepB int, found bool) {
	x, y := a.Info(), b.Info()
	switch {
	case y.Parent == x.ID:
		stepA = y.ParentStep
	case x.Parent == y.ID:
		stepB = x.ParentStep
	case x.Parent == y.Parent:
		stepA, stepB = max(0, y.ParentStep-x.ParentStep), max(0, x.ParentStep-y.ParentStep)
	}
	s, t := a.Trace(), b.Trace()
	if stepA == 0 && stepB == 0 {
		n, found := snapshots.Divergence(s, t)
		return n, n, found
	}
	if stepA > s.Len() || stepB > t.Len() || s.Text(stepA) != t.Text(stepB) {
		return stepA, stepB, true
	}
	// A fork names its new values afresh, so steps are told apart by what they do and not by their text.
	for {
		stepA, stepB = stepA+1, stepB+1
		if stepA > s.Len() && stepB > t.Len() {
			return 0, 0, false
		}
		p, q := s.Step(stepA), t.Step(stepB)
		if stepA > s.Len() || stepB > t.Len() || p.Kind != q.Kind || p.Name != q.Name || p.Op != q.Op || p.Func != q.Func || p.Ops != q.Ops {
			return stepA, stepB, true
		}
	}
}
