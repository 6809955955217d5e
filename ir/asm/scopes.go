package asm

import (
	"strconv"

	"github.com/irexplorer/irexplorer/ir"
)

// An Operand is a use of a value by name, whose type is not yet known.
type Operand struct {
	name   string // without its %
	number int32
	pos    Pos
}

// String spells the use.
func (o Operand) String() string {
	if o.number == 0 {
		return "%" + o.name
	}
	return "%" + o.name + "#" + strconv.Itoa(int(o.number))
}

// A definition is what a name stands for: an argument, or count results that follow each other.
type definition struct {
	first *ir.Value
	count int32
	pos   Pos
}

func (d definition) value(number int32) *ir.Value {
	if number == 0 {
		return d.first
	}
	return d.first.Op().Result(d.first.Index() + int(number))
}

// A forwardUse is the first use of a value that is defined further down.
type forwardUse struct {
	Operand
	placeholder *ir.Value
}

type label struct {
	block   *ir.Block
	pos     Pos
	defined bool
}

// scopes holds the names in force. A name is visible to the end of its region, and cannot be shadowed.
type scopes struct {
	values  map[string]definition
	forward map[string][]forwardUse
	defined []string // the names in values, oldest first
	labels  map[string]*label
	// endedNames has the names of the regions that have ended, if keepsEnded is set.
	endedNames []string
	keepsEnded bool
}

// inRegion runs read with the names that it defines confined to it.
func (s *scopes) inRegion(read func()) {
	outerLabels, mark := s.labels, len(s.defined)
	s.labels = nil
	read()
	var missing *label
	for _, l := range s.labels {
		if !l.defined && (missing == nil || l.pos.offset < missing.pos.offset) {
			missing = l
		}
	}
	if missing != nil {
		fail(missing.pos, "there is no block %v in this region", missing.block)
	}
	if s.keepsEnded {
		s.endedNames = append(s.endedNames, s.defined[mark:]...)
	}
	switch {
	case mark == 0 && len(s.defined) < 1024:
		clear(s.values)
	case mark == 0:
		s.values = map[string]definition{} // Clearing a large map would slow every small function after it.
	default:
		for _, name := range s.defined[mark:] {
			delete(s.values, name)
		}
	}
	s.labels, s.defined = outerLabels, s.defined[:mark]
}

func (s *scopes) label(name token) *label {
	l := s.labels[name.text]
	if l == nil {
		if s.labels == nil {
			s.labels = map[string]*label{}
		}
		l = &label{block: ir.NewBlock(), pos: name.pos}
		l.block.Name = name.text[1:]
		s.labels[name.text] = l
	}
	return l
}

func (s *scopes) define(name string, d definition) {
	if earlier, taken := s.values[name]; taken {
		failWithNote(d.pos, earlier.pos, "it was first defined here", "%%%s is defined twice", name)
	}
	s.values[name], s.defined = d, append(s.defined, name)
	if d.first.Name = name; d.count > 1 {
		for i := range d.count {
			d.value(i).Name = name + "#" + strconv.Itoa(int(i))
		}
	}
	if len(s.forward) == 0 {
		return
	}
	for _, use := range s.forward[name] {
		value := d.checked(use.Operand)
		if got, want := value.Type(), use.placeholder.Type(); got != want {
			failWithNote(d.pos, use.pos, "it was used here", "%v is of type %v, but was used as %v", use.Operand, got,
				want)
		}
		use.placeholder.ReplaceAllUses(value)
	}
	delete(s.forward, name)
}

func (d definition) checked(o Operand) *ir.Value {
	if o.number >= d.count {
		fail(o.pos, "%%%s has no result %d", o.name, o.number)
	}
	return d.value(o.number)
}

func (s *scopes) resolve(o Operand, t ir.Type) *ir.Value {
	value, earlier := s.lookUp(o, t)
	if value.Type() != t {
		failWithNote(o.pos, earlier, "it got its type here", "%v is of type %v, but is used here as %v", o,
			value.Type(), t)
	}
	return value
}

func (s *scopes) lookUp(o Operand, t ir.Type) (value *ir.Value, earlier Pos) {
	if d, ok := s.values[o.name]; ok {
		return d.checked(o), d.pos
	}
	for _, use := range s.forward[o.name] {
		if use.number == o.number {
			return use.placeholder, use.pos
		}
	}
	use := forwardUse{o, ir.Placeholder(t)}
	s.forward[o.name] = append(s.forward[o.name], use)
	return use.placeholder, o.pos
}

func (s *scopes) checkAllDefined() {
	var first *forwardUse
	for _, uses := range s.forward {
		if first == nil || uses[0].pos.offset < first.pos.offset {
			first = &uses[0]
		}
	}
	if first != nil {
		fail(first.pos, "%v is not defined", first.Operand)
	}
}
