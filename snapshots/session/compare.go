package session

import "github.com/irexplorer/irexplorer/snapshots/engine"

// Sides returns two sessions as they are to be compared: a fork is read from where it left its parent.
func Sides(a, b *Session) (engine.Side, engine.Side) {
	x, y := a.Info(), b.Info()
	first, second := engine.Side{Label: x.Name, Trace: a.Trace()}, engine.Side{Label: y.Name, Trace: b.Trace()}
	switch {
	case y.Parent == x.ID:
		first.From = y.ParentStep
	case x.Parent == y.ID:
		second.From = x.ParentStep
	case x.Parent == y.Parent:
		first.From, second.From = max(0, y.ParentStep-x.ParentStep), max(0, x.ParentStep-y.ParentStep)
	}
	return first, second
}
