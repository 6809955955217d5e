package pass

import (
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
)

const blanks = " \t\r\n"

// spansOutsideBrackets cuts text at the separators that lie outside brackets and quotes, and returns the parts that
// are not blank, trimmed. Unbalanced is the offset of a bracket or quote with no partner, or -1.
func spansOutsideBrackets(text, separators string) (parts []span, unbalanced int) {
	var open []int
	start := 0
	cut := func(end int) {
		part := strings.TrimLeft(text[start:end], blanks)
		if from := end - len(part); part != "" {
			parts = append(parts, span{from, from + len(strings.TrimRight(part, blanks))})
		}
		start = end + 1
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' || c == '\'':
			length := strings.IndexByte(text[i+1:], c)
			if length < 0 {
				return nil, i
			}
			i += length + 1
		case c == '(' || c == '{':
			open = append(open, i)
		case c == ')' || c == '}':
			if len(open) == 0 || (text[open[len(open)-1]] == '(') != (c == ')') {
				return nil, i
			}
			open = open[:len(open)-1]
		case len(open) == 0 && strings.IndexByte(separators, c) >= 0:
			cut(i)
		}
	}
	if len(open) > 0 {
		return nil, open[len(open)-1]
	}
	cut(len(text))
	return parts, -1
}

// splitOutsideBrackets is spansOutsideBrackets for text that is one part if it is unbalanced.
func splitOutsideBrackets(text, separators string) []string {
	spans, unbalanced := spansOutsideBrackets(text, separators)
	if unbalanced >= 0 {
		return []string{text}
	}
	return lists.Map(spans, func(s span) string { return text[s.start:s.end] })
}

// unquote removes one pair of quotes or braces that encloses all of text.
func unquote(text string) string {
	for _, pair := range [...]string{`""`, `''`, `{}`} {
		if len(text) >= 2 && text[0] == pair[0] && strings.IndexByte(text[1:], pair[1]) == len(text)-2 {
			return text[1 : len(text)-1]
		}
	}
	return text
}

// Split returns the items of a pipeline's list, without the module that is spelled around them all.
func Split(pipeline string) []string {
	items := splitOutsideBrackets(pipeline, ",")
	if len(items) == 1 && strings.HasPrefix(items[0], moduleOp+"(") {
		return splitOutsideBrackets(strings.TrimSuffix(items[0][len(moduleOp)+1:], ")"), ",")
	}
	return items
}

// Join is the inverse of [Split]. It spells the module only where a nested one would else be taken for it.
func Join(items []string) string {
	list := strings.Join(items, ",")
	for _, item := range items {
		if strings.HasPrefix(item, moduleOp+"(") || strings.HasPrefix(item, anyOp+"(") {
			return moduleOp + "(" + list + ")"
		}
	}
	return list
}
