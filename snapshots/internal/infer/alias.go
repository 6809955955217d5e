package infer

import (
	"fmt"
	"hash/maphash"
	"strings"
)

// alias is an attribute, type or location that a dump defines at its top level.
type alias struct {
	name    string // stable from dump to dump
	meaning string // as a dump without aliases would spell it, or a hash of that if it is long
}

// maxMeaning stops aliases of aliases from expanding exponentially.
const maxMeaning = 1 << 10

// DefinesAlias reports whether a line is the definition of an alias.
func DefinesAlias(text string) bool {
	return text != "" && isAlias(text) && strings.HasPrefix(text[nameEnd(text, 1):], " = ")
}

func isAlias(name string) bool { return name[0] == '#' || name[0] == '!' }

// readAliases returns a dump's aliases by the names that it gives them.
func (m *Module) readAliases(lines []*line) map[string]alias {
	aliases := map[string]alias{}
	seen := map[string]int{}
	for _, l := range lines {
		if l.indent > 0 || !DefinesAlias(l.text) {
			continue
		}
		name, body, _ := strings.Cut(l.text, " = ")
		if inner, ok := strings.CutPrefix(body, "loc("); ok {
			body = strings.TrimSuffix(inner, ")")
		}
		meaning := substitute(body, func(name string) string { return aliases[name].meaning })
		if len(meaning) > maxMeaning {
			meaning = fmt.Sprintf("#%x", maphash.String(m.seed, meaning))
		}
		if aliases[name].meaning == meaning {
			continue
		}
		// Two aliases of one meaning still need a name each.
		identity := fmt.Sprint(name[:1], meaning, " ", seen[meaning])
		seen[meaning]++
		if m.aliasNames[identity] == "" {
			m.aliasNames[identity] = m.takenAliases.fresh(strings.Clone(name))
		}
		aliases[name] = alias{m.aliasNames[identity], meaning}
	}
	return aliases
}

// substitute replaces each name in text for which replacement gives something.
func substitute(text string, replacement func(name string) string) string {
	var b strings.Builder
	b.Grow(len(text))
	copied := 0
	for start, end := range names(text) {
		if s := replacement(text[start:end]); s != "" {
			b.WriteString(text[copied:start])
			b.WriteString(s)
			copied = end
		}
	}
	b.WriteString(text[copied:])
	return b.String()
}

// nameSet holds the names in use, each with the last suffix that was tried on it.
type nameSet map[string]int

func (s nameSet) has(name string) bool {
	_, ok := s[name]
	return ok
}

// fresh takes and returns the wanted name, or one like it.
func (s nameSet) fresh(wanted string) string {
	name := wanted
	for s.has(name) {
		s[wanted]++
		if c := wanted[1]; c >= '0' && c <= '9' { // %5_1 does not parse
			name = fmt.Sprintf("%cv%s_%d", wanted[0], wanted[1:], s[wanted])
		} else {
			name = fmt.Sprintf("%s_%d", wanted, s[wanted])
		}
	}
	s[name] = 0
	return name
}
