package infer

import (
	"cmp"
	"hash/maphash"
	"iter"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
)

// line is a line of a dump, understood as far as is possible without knowing its op.
type line struct {
	text   string
	tokens []token
	flags  snapshots.LineFlags
	number int32 // in the dump, from 0
	indent int32
	input  snapshots.Location // of its op

	head   *line  // the first line of its op
	parent *line  // the line that opened its region
	last   *line  // on a head: the op's last line
	opName string // on a head
	symbol string // on a head: the symbol that it defines, with its @

	unit uint64 // the nearest symbol around it, within which value names are unique
	keys [keyCount]uint64

	match      *line // its counterpart in the other dump, while two are being compared
	moved      bool
	stale      bool // a later dump has taken its place
	op         snapshots.OpID
	id         snapshots.LineID
	prev, next *line
}

// The keys by which lines are matched, from the strictest to the loosest. None depends on how
// values, blocks or aliases are numbered.
const (
	keyPlaced  = iota // keyDeep, inside the same kind of op
	keyDeep           // the shape, and the deep keys of the operands
	keyShallow        // the shape, and the shapes of the operands
	keyShape          // the text without names
	keyName           // the op's name
	keyCount
)

// token is the name of a value or block within a line's text.
type token struct {
	name    string
	value   *value
	defines bool
	leads   bool // it comes before any "=", as a result does
}

// value is an SSA value or a block.
type value struct {
	name  string // stable from dump to dump; "" until chosen
	def   *line  // nil if it is defined outside the dump
	index uint64 // among the tokens of def
}

// scope is a region being read.
type scope struct {
	opener   *line
	previous *line    // the head of its latest op
	hidden   int      // where its part of parser.shadowed starts
	forward  []*token // uses that came before any definition
}

type binding struct {
	name  string
	value *value
}

// parser reads one dump.
type parser struct {
	seed     maphash.Seed
	aliases  map[string]alias
	visible  map[string]*value
	shadowed []binding // what to restore in visible as scopes close
	scopes   []scope
	tokens   []token
	values   []value
	shape    []byte
}

const slabSize = 256

func (m *Module) parse(dump string) ([]*line, map[string]alias) {
	slab := make([]line, 0, strings.Count(dump, "\n")+1)
	lines := make([]*line, 0, cap(slab))
	number := int32(-1)
	for raw := range strings.Lines(dump) {
		number++
		text := strings.TrimLeft(raw, " \t")
		indent := len(raw) - len(text)
		if text = StripComment(text); text != "" {
			slab = append(slab, line{text: text, indent: int32(indent), number: number})
			lines = append(lines, &slab[len(slab)-1])
		}
	}
	p := parser{seed: m.seed, aliases: m.readAliases(lines), visible: map[string]*value{}, scopes: []scope{{}}}
	for _, l := range lines {
		p.nest(l)
		p.scan(l)
		p.bind(l)
	}
	for len(p.scopes) > 1 {
		p.leave()
	}
	p.bindFree()
	for i, l := range lines {
		if l.flags&snapshots.Head != 0 {
			l.last.flags |= snapshots.Tail
		}
		if l.flags&snapshots.Label != 0 && i+1 < len(lines) { // labels are all alike but for what follows
			for key := range keyShape {
				l.keys[key] = mix(l.keys[key], lines[i+1].keys[keyShape])
			}
		}
	}
	return lines, p.aliases
}

// StripComment removes a line's comment and the white space before its end.
func StripComment(text string) string {
	if strings.Contains(text, "//") {
		for i := 0; i < len(text); i++ {
			if text[i] == '"' {
				i = stringEnd(text, i) - 1
			} else if strings.HasPrefix(text[i:], "//") {
				text = text[:i]
			}
		}
	}
	return strings.TrimRight(text, " \t\r\n")
}

// stringEnd returns the index after the string literal that starts at i.
func stringEnd(text string, i int) int {
	for i++; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(text)
}

// nameEnd returns the index after the identifier characters that start at i.
func nameEnd(text string, i int) int {
	for ; i < len(text); i++ {
		c := text[i]
		if letter := c | 0x20; (letter < 'a' || letter > 'z') && (c < '0' || c > '9') && c != '_' && c != '.' &&
			c != '$' && c != '-' {
			break
		}
	}
	return i
}

// nest works out which op and region a line belongs to.
func (p *parser) nest(l *line) {
	if strings.HasSuffix(l.text, "{") || l.text == "{-#" {
		l.flags |= snapshots.Opens
	}
	s := &p.scopes[len(p.scopes)-1]
	switch first := l.text[0]; {
	case s.opener != nil && (first == '}' || l.text == "#-}"):
		l.flags |= snapshots.Closes
		l.head = s.opener.head
		p.leave()
		s = &p.scopes[len(p.scopes)-1]
	case s.opener != nil && first == '^' && l.indent <= s.opener.indent:
		l.flags |= snapshots.Label
		l.head, s.previous = s.opener.head, nil
	case DefinesAlias(l.text):
		l.flags |= snapshots.Head
		l.head, s.previous = l, nil
	case s.previous != nil && l.text != "{-#" && (l.indent > s.previous.indent ||
		strings.IndexByte("{])>", first) >= 0):
		l.head = s.previous
	default:
		l.flags |= snapshots.Head
		l.head, s.previous = l, l
		l.opName, l.symbol = identify(l.text)
	}
	l.head.last, l.parent = l, s.opener
	if l.head.symbol != "" {
		l.unit = maphash.String(p.seed, l.head.symbol)
	} else if l.parent != nil {
		l.unit = l.parent.unit
	}
}

// identify returns the name of the op that a line starts, and the symbol that it defines, if any.
// The name is "" if the line starts no op.
func identify(text string) (name, symbol string) {
	hasResults := text[0] == '%'
	if hasResults {
		_, text, _ = strings.Cut(text, "= ")
	}
	generic := strings.HasPrefix(text, `"`)
	text = strings.TrimPrefix(text, `"`)
	name = text[:nameEnd(text, 0)]
	rest := text[len(name):]
	if name == "module" {
		name = moduleOp
	}
	if hasResults || strings.HasSuffix(name, "call") {
		return name, ""
	}
	if generic {
		if _, after, ok := strings.Cut(rest, `sym_name = "`); ok {
			symbol, _, _ = strings.Cut(after, `"`)
			return name, "@" + symbol
		}
		return name, ""
	}
	// Only keywords such as `private` may stand between an op's name and its symbol.
	rest = strings.TrimLeft(rest, " abcdefghijklmnopqrstuvwxyz_")
	switch {
	case strings.HasPrefix(rest, `@"`):
		return name, "@" + strings.Trim(rest[1:stringEnd(rest, 1)], `"`)
	case strings.HasPrefix(rest, "@"):
		return name, rest[:nameEnd(rest, 1)]
	}
	return name, ""
}

// scan finds the names in a line, and hashes what is left as its shape.
func (p *parser) scan(l *line) {
	if cap(p.tokens)-len(p.tokens) < slabSize/8 {
		p.tokens = make([]token, 0, slabSize)
	}
	first, shape, copied := len(p.tokens), p.shape[:0], 0
	equals := strings.IndexByte(l.text, '=')
	for start, end := range names(l.text) {
		name := l.text[start:end]
		replacement := name[:1]
		if isAlias(name) {
			replacement = cmp.Or(p.aliases[name].meaning, name)
		} else {
			p.tokens = append(p.tokens, token{name: name, leads: start < equals})
		}
		shape = append(append(shape, l.text[copied:start]...), replacement...)
		copied = end
	}
	l.tokens = p.tokens[first:len(p.tokens):len(p.tokens)]
	shape = append(shape, l.text[copied:]...)
	l.keys[keyShape], p.shape = maphash.Bytes(p.seed, shape), shape
}

// names yields the extent of each name with a sigil that is outside a string.
func names(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for i := 0; i < len(text); i++ {
			switch text[i] {
			case '"':
				i = stringEnd(text, i) - 1
			case '%', '^', '#', '!':
				end := nameEnd(text, i+1)
				if end > i+1 && !yield(i, end) {
					return
				}
				i = end - 1
			}
		}
	}
}

func mix(a, b uint64) uint64 {
	a = (a ^ b) * 0x9E3779B97F4A7C15
	return a ^ a>>29
}

func (p *parser) hash(l *line) {
	k := &l.keys
	k[keyName] = mix(mix(maphash.String(p.seed, l.head.opName), uint64(l.flags)), maphash.String(p.seed, l.head.symbol))
	if l.head.opName == "" {
		k[keyName] = k[keyShape]
	}
	k[keyDeep] = mix(k[keyShape], l.unit)
	k[keyShallow] = k[keyDeep]
	if l.head != l {
		k[keyDeep], k[keyShallow] = mix(k[keyDeep], l.head.keys[keyDeep]), mix(k[keyShallow], l.head.keys[keyShape])
	}
	for _, t := range l.tokens {
		if t.defines || t.value == nil || t.value.def == l {
			continue
		}
		def := t.value.def
		deep, shape := def.keys[keyDeep], def.keys[keyShape]
		if def.symbol != "" { // a function's arguments outlast changes to its signature
			deep, shape = def.unit, def.unit
		}
		k[keyDeep], k[keyShallow] = mix(k[keyDeep], deep+t.value.index), mix(k[keyShallow], shape+t.value.index)
	}
	k[keyPlaced] = k[keyDeep]
	if l.parent != nil {
		k[keyPlaced] = mix(k[keyDeep], l.parent.keys[keyName])
	}
}
