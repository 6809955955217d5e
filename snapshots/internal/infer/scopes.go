package infer

import (
	"slices"

	"github.com/irexplorer/irexplorer/snapshots"
)

// bind links the line's names to values. Results and labels are plain to see; an unknown name on
// a line that opens a region is taken for one of its arguments.
func (p *parser) bind(l *line) {
	hasResults := l.flags&snapshots.Head != 0 && l.text[0] == '%'
	opens := l.flags&snapshots.Opens != 0
	var arguments []int
	for i := range l.tokens {
		switch t := &l.tokens[i]; {
		case hasResults && t.leads || l.flags&snapshots.Label != 0:
			p.define(l, i)
		case t.name[0] == '%' && p.visible[t.name] != nil: // A block of that name in an outer region is never meant.
			t.value = p.visible[t.name]
		case t.name[0] == '%' && opens:
			arguments = append(arguments, i)
		default:
			s := &p.scopes[len(p.scopes)-1]
			s.forward = append(s.forward, t)
		}
	}
	if opens {
		p.scopes = append(p.scopes, scope{opener: l, hidden: len(p.shadowed)})
	}
	for _, i := range arguments {
		t := &l.tokens[i]
		if t.value = p.visible[t.name]; t.value == nil {
			p.define(l, i)
		}
	}
	p.hash(l)
}

func (p *parser) define(l *line, i int) {
	if len(p.values) == cap(p.values) {
		p.values = make([]value, 0, slabSize/4)
	}
	p.values = append(p.values, value{def: l, index: uint64(i)})
	t := &l.tokens[i]
	t.value, t.defines = &p.values[len(p.values)-1], true
	p.shadowed = append(p.shadowed, binding{t.name, p.visible[t.name]})
	p.visible[t.name] = t.value
}

// leave closes the innermost region.
func (p *parser) leave() {
	s := p.scopes[len(p.scopes)-1]
	p.scopes = p.scopes[:len(p.scopes)-1]
	outer := &p.scopes[len(p.scopes)-1]
	for _, use := range s.forward {
		if use.value = p.visible[use.name]; use.value == nil {
			outer.forward = append(outer.forward, use)
		}
	}
	for _, b := range slices.Backward(p.shadowed[s.hidden:]) {
		p.visible[b.name] = b.value
	}
	p.shadowed = p.shadowed[:s.hidden]
}

// bindFree gives a value without a definition to each name that the dump only uses.
func (p *parser) bindFree() {
	for _, use := range p.scopes[0].forward {
		if p.visible[use.name] == nil {
			p.visible[use.name] = &value{}
		}
		use.value = p.visible[use.name]
	}
}
