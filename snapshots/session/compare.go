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
	return snapshots.Divergence(a.Trace(), b.Trace(), stepA, stepB)
}
