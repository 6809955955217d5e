package views

import "strings"

// A token is a piece of a line of IR with the CSS class that colours it. Punctuation and spaces have none.
type token struct {
	text    string
	class   string
	changed bool // differs from the line that it replaced, or that replaced it
	found   bool // overlaps the text searched for
}

// tokenize cuts a line into tokens that join to it again. It knows no op's syntax, so any dialect gets colours.
func tokenize(line string) []token {
	var tokens []token
	for line != "" {
		n, class := nextToken(line)
		tokens = append(tokens, token{text: line[:n], class: class})
		line = line[n:]
	}
	return tokens
}

func nextToken(s string) (length int, class string) {
	switch c := s[0]; {
	case strings.HasPrefix(s, "//"):
		return len(s), "comment"
	case c == '"':
		n := stringLength(s)
		if strings.HasPrefix(s[n:], "(") && strings.Contains(s[:n], ".") {
			return n, "op"
		}
		return n, "string"
	case strings.HasPrefix(s, `@"`):
		return 1 + stringLength(s[1:]), "symbol"
	case c == '%':
		return 1 + run(s[1:], isNameByte), "value"
	case c == '^':
		return 1 + run(s[1:], isNameByte), "label"
	case c == '@':
		return 1 + run(s[1:], isWordByte), "symbol"
	case c == '#':
		return 1 + run(s[1:], isWordByte), "attr"
	case c == '!':
		return 1 + run(s[1:], isWordByte), "type"
	case isDigit(c), c == '-' && len(s) > 1 && isDigit(s[1]):
		return numberLength(s), "number"
	case isWordByte(c):
		return wordToken(s)
	case c == ' ':
		return run(s, func(c byte) bool { return c == ' ' }), ""
	}
	return 1, ""
}

func wordToken(s string) (length int, class string) {
	n := run(s, isWordByte)
	switch word := s[:n]; word {
	case "vector", "tensor", "memref", "complex", "tuple":
		return n + bracketedLength(s[n:]), "type"
	case "index", "none":
		return n, "type"
	case "true", "false":
		return n, "number"
	case "module", "return", "call":
		return n, "op"
	default:
		if strings.Contains(word, ".") {
			return n, "op"
		}
		switch word[:run(word, func(c byte) bool { return !isDigit(c) })] {
		case word:
		case "i", "si", "ui", "f", "bf", "tf":
			return n, "type"
		}
		return n, ""
	}
}

// bracketedLength measures the <...> at the start of s, if there is one.
func bracketedLength(s string) int {
	if !strings.HasPrefix(s, "<") {
		return 0
	}
	depth := 0
	for i := range len(s) {
		if s[i] == '<' {
			depth++
		} else if s[i] == '>' && s[i-1] != '-' {
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(s)
}

func stringLength(s string) int {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(s)
}

func numberLength(s string) int {
	n := 1 + run(s[1:], isWordByte)
	if n < len(s) && (s[n] == '+' || s[n] == '-') && (s[n-1] == 'e' || s[n-1] == 'E') {
		n += 1 + run(s[n+1:], isDigit)
	}
	return n
}

// run counts the bytes at the start of s that belong.
func run(s string, belongs func(byte) bool) int {
	n := 0
	for n < len(s) && belongs(s[n]) {
		n++
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// Bytes of other scripts count as letters, so that no token ends inside a character.
func isWordByte(c byte) bool {
	return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c == '.' || c >= 0x80
}

func isNameByte(c byte) bool { return isWordByte(c) || c == '-' }
