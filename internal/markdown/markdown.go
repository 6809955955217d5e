// Package markdown puts users' text into Markdown as code, so that nothing in it is read as markup.
package markdown

import "strings"

// Code returns text as a span of code on one line.
func Code(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	quote := backticksAround(text, 1)
	if len(quote) > 1 || text == "" {
		text = " " + text + " "
	}
	return quote + text + quote
}

// longestBlock keeps a comment with a few blocks within the 65,536 characters that GitHub takes.
const longestBlock = 16 << 10

// Block returns lines as a fenced block of a language. If they are too many, it ends with the words for the rest.
func Block(language, lines, rest string) string {
	if len(lines) > longestBlock {
		lines = lines[:strings.LastIndexByte(lines[:longestBlock], '\n')+1] + "(" + rest + ")"
	}
	fence := backticksAround(lines, 3)
	return fence + language + "\n" + strings.TrimSuffix(lines, "\n") + "\n" + fence + "\n"
}

// backticksAround returns a run of backticks that is longer than any in text.
func backticksAround(text string, least int) string {
	run := 0
	for _, c := range []byte(text) {
		if c != '`' {
			run = 0
			continue
		}
		run++
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
