package infer

import (
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
)

// bind links the line's names to values. Results and labels are plain to see; an unknown name on
// a line that opens a region is taken for one of its arguments.
func (p *parser) bind(l *line) {
	resultsEnd := 0
	if l.flags&snapshots.Head != 0 && l.text[0] == '%' {
		resultsEnd = strings.IndexByte(l.text, '=')
	}
	opens := l.flags&snapshots.Opens != 0
	var arguments []int
	for i := range l.tokens {
		t := &l.tokens[i]
		name := l.name(t)
		switch {
		case name[0] == '#' || name[0] == '!':
		case int(t.start) < resultsEnd || l.flags&snapshots.Label != 0:
			p.define(l, i)
		default:
			// A block of the same name in an outer region is never the one meant.
			if name[0] == '%' {
				t.value = p.visible[name]
			}
			if t.value == nil && opens && name[0] == '%' {
				arguments = append(arguments, i)
			} else if t.value == nil {
				s := &p.scopes[len(p.scopes)-1]
				s.forward = append(s.forward, useRef{name, t})
			}
		}
	}
	if opens {
		p.scopes = append(p.scopes, scope{opener: l, hidden: len(p.shadowed)})
	}
	for _, i := range arguments {
		if t := &l.tokens[i]; p.visible[l.name(t)] != nil {
			t.value = p.visible[l.name(t)]
		} else {
			p.define(l, i)
		}
	}
	p.hash(l)
}

func (l *line) name(t *token) string { return l.text[t.start:t.end] }

func (p *parser) define(l *line, i int) {
	if len(p.values) == cap(p.values) {
		p.values = make([]value, 0, slabSize/4)
	}
	p.values = append(p.values, value{def: l, index: uint64(i)})
	t := &l.tokens[i]
	t.value, t.defines = &p.values[len(p.values)-1], true
	name := l.name(t)
	p.shadowed = append(p.shadowed, binding{name, p.visible[name]})
	p.visible[name] = t.value
}

// leave closes the innermost region.
func (p *parser) leave() {
	s := p.scopes[len(p.scopes)-1]
	p.scopes = p.scopes[:len(p.scopes)-1]
	outer := &p.scopes[len(p.scopes)-1]
	for _, use := range s.forward {
		if use.token.value = p.visible[use.name]; use.token.value == nil {
			outer.forward = append(outer.forward, use)
		}
	}
	for i := len(p.shadowed) - 1; i >= s.hidden; i-- {
		if b := p.shadowed[i]; b.value == nil {
			delete(p.visible, b.name)
		} else {
			p.visible[b.name] = b.value
		}
	}
	p.shadowed = p.shadowed[:s.hidden]
}

// bindFree gives a value without a definition to each name that the dump only uses.
func (p *parser) bindFree() {
	for _, use := range p.scopes[0].forward {
		if p.visible[use.name] == nil {
			p.visible[use.name] = &value{}
		}
		use.token.value = p.visible[use.name]
	}
}
