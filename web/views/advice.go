package views

import "github.com/irexplorer/irexplorer/internal/lazy"

// A message that concerns one of the explorer's own flags cites it in parentheses, and else reads the same anywhere.
var citedFlag = lazy.Regexp(`\(--(compiler|transform-library|memory|run-time|max-(?:input|nesting|steps|store))\)`)

// WithoutFlags cites those flags as the server's settings, since no page can set them. All other text stays, such as
// what the user's own compiler says.
func WithoutFlags(message string) string {
	return citedFlag().ReplaceAllString(message, "(the server's $1 setting)")
}
