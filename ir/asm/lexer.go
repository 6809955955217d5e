package asm

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/irexplorer/irexplorer/internal/blob"
)

type tokenKind uint8

const (
	tokEOF         tokenKind = iota
	tokWord                  // a bare identifier, keyword or type like i32
	tokPunctuation           // including ->, ..., {-# and #-}
	tokInteger
	tokFloat
	tokString
	tokValue  // %name
	tokBlock  // ^name
	tokHash   // #name
	tokBang   // !name
	tokSymbol // @name or @"name"
)

// A Pos is a place in the text being parsed.
type Pos struct{ offset, line, lineStart int32 }

func (p Pos) column() int32 { return p.offset - p.lineStart + 1 }

func (p Pos) plus(bytes int) Pos {
	p.offset += int32(bytes)
	return p
}

type token struct {
	text string
	pos  Pos
	kind tokenKind
}

// A lexer is a value, so that the parser can go back to a copy.
type lexer struct {
	src     string
	tok     token
	prevEnd Pos // of the token before tok
}

const (
	startsWord = 1 << iota
	inWord
	inSuffix // of %, ^, # and ! names
	isDigit
	isHexDigit
	isUpperHex
	isSingle // punctuation that starts nothing longer
)

var charClass = func() (classes [256]uint8) {
	for chars, class := range map[string]uint8{
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_": startsWord | inWord | inSuffix,
		"0123456789":     isDigit | isHexDigit | isUpperHex | inWord | inSuffix,
		"abcdef":         isHexDigit,
		"ABCDEF":         isHexDigit | isUpperHex,
		"$.":             inWord | inSuffix,
		"-":              inSuffix,
		":,()}[]<>=+*?|": isSingle,
	} {
		for i := range len(chars) {
			classes[chars[i]] |= class
		}
	}
	return classes
}()

// commonClasses returns the classes that every byte of a text has. Weights make that long, so it takes eight at a time.
func commonClasses(text string) uint8 {
	class, common := &charClass, ^uint8(0)
	for ; len(text) >= 8; text = text[8:] {
		common &= class[text[0]] & class[text[1]] & class[text[2]] & class[text[3]] &
			class[text[4]] & class[text[5]] & class[text[6]] & class[text[7]]
	}
	for i := range len(text) {
		common &= class[text[i]]
	}
	return common
}

func (l *lexer) is(i int, class uint8) bool { return i < len(l.src) && charClass[l.src[i]]&class != 0 }

func (l *lexer) skip(i int, class uint8) int {
	for l.is(i, class) {
		i++
	}
	return i
}

// advance moves to the next token.
func (l *lexer) advance() { l.resumeAt(l.tok.pos.plus(len(l.tok.text))) }

// resumeAt makes the first token at or after pos the current one.
func (l *lexer) resumeAt(pos Pos) {
	l.prevEnd = pos
	src, i := l.src, int(pos.offset)
blanks:
	for ; i < len(src); i++ {
		switch src[i] {
		case ' ', '\t', '\r', 0:
		case '\n':
			pos.line, pos.lineStart = pos.line+1, int32(i+1)
		case '/':
			if !strings.HasPrefix(src[i:], "//") {
				break blanks
			}
			for i+1 < len(src) && src[i+1] != '\n' && src[i+1] != '\r' {
				i++
			}
		default:
			break blanks
		}
	}
	pos.offset = int32(i)
	kind, end := l.scan(pos)
	l.tok = token{src[i:end], pos, kind}
}

func (l *lexer) scan(pos Pos) (kind tokenKind, end int) {
	i := int(pos.offset)
	if i == len(l.src) {
		return tokEOF, i
	}
	c := l.src[i]
	switch class := charClass[c]; {
	case class&isSingle != 0:
		return tokPunctuation, i + 1
	case c == '%':
		return tokValue, l.scanSuffix(pos)
	case class&startsWord != 0:
		return tokWord, l.skip(i, inWord)
	case class&isDigit != 0:
		return l.scanNumber(i)
	}
	for _, long := range [...]string{"->", "{-#", "#-}", "...", "-", "{", "/"} {
		if c == long[0] && strings.HasPrefix(l.src[i:], long) {
			return tokPunctuation, i + len(long)
		}
	}
	switch c {
	case '"':
		return tokString, l.scanString(pos)
	case '\x1b':
		fail(pos, "this is a terminal's colour code; save the text again with colours off")
	case '^':
		return tokBlock, l.scanSuffix(pos)
	case '#':
		return tokHash, l.scanSuffix(pos)
	case '!':
		return tokBang, l.scanSuffix(pos)
	case '@':
		if strings.HasPrefix(l.src[i+1:], `"`) {
			return tokSymbol, l.scanString(pos.plus(1))
		}
		if !l.is(i+1, startsWord) {
			fail(pos, "a symbol's name starts with a letter or _, or is quoted")
		}
		return tokSymbol, l.skip(i+1, inWord)
	}
	r, _ := utf8.DecodeRuneInString(l.src[i:])
	fail(pos, "unexpected character %q (%U)", r, r)
	return tokEOF, i
}

func (l *lexer) scanSuffix(pos Pos) int {
	i := int(pos.offset) + 1
	if l.is(i, isDigit) {
		return l.skip(i, isDigit)
	}
	if !l.is(i, inSuffix) {
		fail(pos, "expected a name after '%c'", l.src[i-1])
	}
	return l.skip(i, inSuffix)
}

func (l *lexer) scanNumber(i int) (tokenKind, int) {
	src := l.src
	if strings.HasPrefix(src[i:], "0x") && l.is(i+2, isHexDigit) {
		return tokInteger, l.skip(i+2, isHexDigit)
	}
	if i = l.skip(i, isDigit); i == len(src) || src[i] != '.' {
		return tokInteger, i
	}
	if i = l.skip(i+1, isDigit); i+1 < len(src) && src[i]|0x20 == 'e' {
		digits := i + 1
		if src[digits] == '+' || src[digits] == '-' {
			digits++
		}
		if l.is(digits, isDigit) {
			i = l.skip(digits, isDigit)
		}
	}
	return tokFloat, i
}

// scanString returns the end of the string literal that starts at pos.
func (l *lexer) scanString(pos Pos) int {
	i := int(pos.offset) + 1
	if n := strings.IndexByte(l.src[i:], '"'); n >= blob.Least && blob.Plain(l.src[i:i+n]) {
		return i + n + 1
	}
	for ; i < len(l.src) && l.src[i] != '\n' && l.src[i] != '\v' && l.src[i] != '\f'; i++ {
		switch l.src[i] {
		case '"':
			return i + 1
		case '\\':
			simple := i+1 < len(l.src) && strings.IndexByte(`"\nt`, l.src[i+1]) >= 0
			if !simple && (!l.is(i+1, isHexDigit) || !l.is(i+2, isHexDigit)) {
				fail(pos.plus(i-int(pos.offset)), `unknown escape in a string; write \\, \", \n, \t or two hex digits`)
			}
			i++
		}
	}
	fail(pos, "this string is not closed on its line")
	return i
}

// unquote decodes a literal that scanString accepted.
func unquote(literal string) string {
	s := literal[1 : len(literal)-1]
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	decoded := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '\\' {
			i++
			if simple := strings.IndexByte(`"\nt`, s[i]); simple >= 0 {
				c = "\"\\\n\t"[simple]
			} else {
				n, _ := strconv.ParseUint(s[i:i+2], 16, 8)
				c = byte(n)
				i++
			}
		}
		decoded = append(decoded, c)
	}
	return string(decoded)
}
