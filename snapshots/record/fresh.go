package record

import (
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/snapshots"
)

func isGone(v *ir.Value) bool {
	if v.Op() != nil {
		return v.Op().Erased()
	}
	return v.Block() == nil || v.Block().Erased()
}

// inheritNames passes the name of each value that is gone to the new value that replaces it, so that its users read
// as before.
func (l *listener) inheritNames() {
	var last event
	for _, r := range l.replaced {
		if r.with.Name == "" && isGone(r.old) && !misleads(r.old.Name, r.with) {
			r.with.Name, r.old.Name = r.old.Name, ""
		}
		if r.old.Op() == nil || !r.old.Op().Erased() {
			continue
		}
		e := event{kind: snapshots.OpReplaced, op: l.shadow(r.old.Op()), late: true, at: r.at}
		if r.with.Op() != nil {
			e.other = l.shadow(r.with.Op())
		}
		if e.op != last.op || e.other != last.other {
			l.events, last = append(l.events, e), e
		}
	}
	users := 0
	for _, r := range l.replaced {
		if r.with.Name == "" && r.old.Name != "" && !isGone(r.with) && !misleads(r.old.Name, r.with) {
			l.namesAt(r.with.Block().Parent()).nameValue(r.with, r.old.Name)
		}
		if r.name == "" || r.with.Name != r.name || r.with.Type() != r.old.Type() {
			for _, user := range l.users[users:r.usersEnd] {
				if !l.shadow(user).dirty {
					l.reprint(user).changedAt = r.at
				}
			}
		}
		users = r.usersEnd
	}
	l.replaced, l.users = l.replaced[:0], l.users[:0]
}

// nameFresh names what is new and inherited no name. Block arguments take after the step's group, such as a variable.
func (l *listener) nameFresh(group string) {
	if group = strings.TrimPrefix(group, "%"); group != "" && len(l.freshBlocks) > 0 {
		group = identifier(group)
	}
	for _, b := range l.freshBlocks {
		if b.Erased() || b.Parent() == nil {
			continue
		}
		names := l.namesAt(b.Parent())
		if b.Name == "" {
			names.nameBlock(b)
		}
		for i := range b.NumArgs() {
			if b.Arg(i).Name == "" {
				names.nameValue(b.Arg(i), group)
			}
		}
	}
	for _, op := range l.freshOps {
		for i := 0; !op.Erased() && i < op.NumResults(); i++ {
			if result := op.Result(i); result.Name == "" {
				l.namesAt(op).nameValue(result, yieldedName(op, i))
			}
		}
	}
	l.freshOps, l.freshBlocks = l.freshOps[:0], l.freshBlocks[:0]
}

// yieldedName returns the name of the value that op's first region yields as result i, or "".
func yieldedName(op *ir.Op, i int) string {
	if len(op.Regions()) == 0 || op.Body() == nil {
		return ""
	}
	if yield := op.Body().Last(); yield != nil && yield.NumOperands() == op.NumResults() {
		return yield.Operand(i).Name
	}
	return ""
}

// namesAt returns the namespace in force at op.
func (l *listener) namesAt(op *ir.Op) *namespace {
	for {
		s := l.shadow(op)
		if s.names == nil && (op.Parent() == nil || op.Has(ir.FunctionLike) && s.adrift) {
			s.names = newNamespace(0) // A function that a pass made.
		}
		if s.names != nil {
			return s.names
		}
		op = op.Parent()
	}
}
