package views

import (
	"regexp"
	"strings"
)

var (
	limitFlag = regexp.MustCompile(`\(--([a-z-]+)\)`)
	passFlag  = regexp.MustCompile(`--(canonicalize|sroa)\b`)
	otherWays = strings.NewReplacer(
		"run your own compiler with --compiler", "choose your own compiler if the server has one",
		"pass --compiler", "choose your own compiler if the server has one",
		"add the library to the input, or start the server with --transform-library",
		"add it with + Library in the editor",
	)
)

// WithoutFlags rewords the advice in a message that was written for the command line, whose flags no page can set.
// The flags of the user's own compiler stay.
func WithoutFlags(message string) string {
	message = limitFlag.ReplaceAllString(message, "(the server's $1 setting)")
	return otherWays.Replace(passFlag.ReplaceAllString(message, "the $1 pass"))
}
