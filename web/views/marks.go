package views

import (
	"context"
	"io"
	"strings"

	"github.com/a-h/templ"

	"github.com/irexplorer/irexplorer/internal/syntax"
)

const (
	// longestLine is where a line is cut. A constant of a few megabytes would otherwise stall the browser.
	longestLine = 4000
	// largestAlignment bounds the table that aligns two lines; past it, all between their common ends is marked.
	largestAlignment = 1 << 16
)

// A token is a piece of a line of IR with the CSS class that colours it. Punctuation and spaces have none.
type token struct {
	text    string
	class   string
	changed bool // differs from the line that it replaced, or that replaced it
	found   bool // overlaps the text searched for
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
	for len(line) > 0 && len(other) > 0 && line[0].text == other[0].text {
		line, other = line[1:], other[1:]
	}
	for len(line) > 0 && len(other) > 0 && line[len(line)-1].text == other[len(other)-1].text {
		line, other = line[:len(line)-1], other[:len(other)-1]
	}
	for i := range line {
		line[i].changed = true
	}
	if len(line)*len(other) > largestAlignment {
		return
	}

	width := len(other) + 1
	common := make([]int32, (len(line)+1)*width) // of line[i:] and other[j:], at i*width+j
	for i := len(line) - 1; i >= 0; i-- {
		for j := len(other) - 1; j >= 0; j-- {
			if at := i*width + j; line[i].text == other[j].text {
				common[at] = common[at+width+1] + 1
			} else {
				common[at] = max(common[at+width], common[at+1])
			}
		}
	}
	for i, j := 0, 0; i < len(line) && j < len(other); {
		switch at := i*width + j; {
		case line[i].text == other[j].text:
			line[i].changed = false
			i, j = i+1, j+1
		case common[at+width] >= common[at+1]:
			i++
		default:
			j++
		}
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
			tokens[next].found = start > i
		}
	}
}

// colored renders a line of IR, with what differs from counterpart and what matches search marked.
func colored(line, counterpart, search string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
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
			class := t.class
			if t.found {
				class += " found"
			}
			if class == "" {
				html.WriteString(templ.EscapeString(t.text))
			} else {
				html.WriteString(`<span class="` + class + `">` + templ.EscapeString(t.text) + "</span>")
			}
			if t.changed && (i == len(tokens)-1 || !tokens[i+1].changed) {
				html.WriteString("</mark>")
			}
		}
		_, err := io.WriteString(w, html.String())
		return err
	})
}

func shorten(line string) string {
	if len(line) <= longestLine {
		return line
	}
	return strings.ToValidUTF8(line[:longestLine], "") + "… and " + plural(len(line)-longestLine, "more byte")
}
