// Package syntax cuts a line of IR into tokens. It knows no op's syntax, so it reads any dialect.
package syntax

import "strings"

// First returns the first token of a class in a line, or "".
func First(line, wanted string) string {
	for line != "" {
		n, class := Next(line)
		if class == wanted {
			return line[:n]
		}
		line = line[n:]
	}
	return ""
}

// OpName returns the name of the op that starts on a line, or "".
func OpName(line string) string { return strings.Trim(First(line, "op"), `"`) }

// Next measures the first token of s, which is not empty. Its class is the one that the stylesheet colours; punctuation
// has none.
func Next(s string) (length int, class string) {
	switch c := s[0]; {
	case strings.HasPrefix(s, "//"):
		return len(s), "comment"
	case strings.HasPrefix(s, "->"):
		return 2, "arrow"
	case c == '"':
		n := stringLength(s)
		if strings.HasPrefix(s[n:], "(") && strings.Contains(s[:n], ".") {
			return n, "op"
		}
		return n, "string"
	case strings.HasPrefix(s, `@"`):
		return 1 + stringLength(s[1:]), "symbol"
	case c == '%', c == '^':
		return 1 + Span(s[1:], IsNameByte), sigils[c]
	case c == '@', c == '#', c == '!':
		return 1 + Span(s[1:], IsWordByte), sigils[c]
	case IsDigit(c), c == '-' && len(s) > 1 && IsDigit(s[1]):
		return numberLength(s), "number"
	case IsWordByte(c):
		return wordToken(s)
	case c == ' ':
		return Span(s, func(c byte) bool { return c == ' ' }), ""
	}
	return 1, ""
}

var sigils = [...]string{'%': "value", '^': "label", '@': "symbol", '#': "attr", '!': "type"}

func wordToken(s string) (length int, class string) {
	n := Span(s, IsWordByte)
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
		switch word[:Span(word, func(c byte) bool { return !IsDigit(c) })] {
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
	n := 1 + Span(s[1:], IsWordByte)
	if n < len(s) && (s[n] == '+' || s[n] == '-') && (s[n-1] == 'e' || s[n-1] == 'E') {
		n += 1 + Span(s[n+1:], IsDigit)
	}
	return n
}

// Span counts the bytes at the start of s that belong.
func Span(s string, belongs func(byte) bool) int {
	n := 0
	for n < len(s) && belongs(s[n]) {
		n++
	}
	return n
}

// IsDigit reports whether c is a decimal digit.
func IsDigit(c byte) bool { return '0' <= c && c <= '9' }

// IsWordByte reports whether c may stand in a keyword or a symbol.
// Bytes of other scripts count as letters, so that no token ends inside a character.
func IsWordByte(c byte) bool {
	return IsDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c == '$' || c == '.' || c >= 0x80
}

// IsNameByte reports whether c may stand in the name of a value or a block.
func IsNameByte(c byte) bool { return IsWordByte(c) || c == '-' }
