package views

import (
	"strings"

	"github.com/a-h/templ"

	"github.com/irexplorer/irexplorer/internal/align"
	"github.com/irexplorer/irexplorer/internal/syntax"
)

// longestLine is where a line is cut. A constant of a few megabytes would otherwise stall the browser.
const longestLine = 4000

// A token is a piece of a line of IR with the CSS class that colours it. Punctuation and spaces have none.
type token struct {
	text    string
	class   string
	changed bool // differs from the line that it replaced, or that replaced it
}

// tokenize cuts a line into tokens that join to it again.
func tokenize(line string) []token {
	var tokens []token
	for line != "" {
		n, class := syntax.Next(line)
		tokens = append(tokens, token{text: line[:n], class: class})
		line = line[n:]
	}
	return tokens
}

// markChanges marks the tokens of line that are not in its longest common subsequence with other.
func markChanges(line, other []token) {
	kept := align.Shortest(line, other)
	for i := range line {
		line[i].changed = true
	}
	for _, pair := range kept {
		line[pair.A].changed = false
	}
	// A space joins two changes into one mark, but neither starts nor ends one.
	for i := range line {
		if line[i].text == " " {
			line[i].changed = i > 0 && i < len(line)-1 && line[i-1].changed && line[i+1].changed
		}
	}
}

// markFound marks the tokens of line that overlap an occurrence of search.
func markFound(tokens []token, line, search string) {
	next, start := 0, 0 // a token, and where it starts
	for from := 0; search != ""; {
		i := strings.Index(line[from:], search)
		if i < 0 {
			return
		}
		i, from = from+i, from+i+len(search)
		for ; next < len(tokens) && start < from; next++ {
			start += len(tokens[next].text)
			if start > i {
				tokens[next].class += " found"
			}
		}
	}
}

// colored renders a line of IR, with what differs from counterpart and what matches search marked.
func colored(line, counterpart, search string) templ.Component {
	shown := shorten(line)
	tokens := tokenize(shown)
	if counterpart != "" {
		markChanges(tokens, tokenize(shorten(counterpart)))
	}
	markFound(tokens, shown, search)

	var html strings.Builder
	for i, t := range tokens {
		if t.changed && (i == 0 || !tokens[i-1].changed) {
			html.WriteString("<mark>")
		}
		if t.class == "" {
			html.WriteString(templ.EscapeString(t.text))
		} else {
			html.WriteString(`<span class="` + t.class + `">` + templ.EscapeString(t.text) + "</span>")
		}
		if t.changed && (i == len(tokens)-1 || !tokens[i+1].changed) {
			html.WriteString("</mark>")
		}
	}
	return templ.Raw(html.String())
}

func shorten(line string) string { return shortenTo(longestLine, line, "") }

// shortenTo cuts a text after so many bytes, and after a separator says how many more there are.
func shortenTo(most int, text, separator string) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + separator + "… and " + plural(len(text)-most, "more byte")
}
