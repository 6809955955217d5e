package external

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
)

var (
	colourCode = lazy.Regexp("\x1b\\[[0-9;]*[mK]")
	// streamTag is how MPI and ctest tell apart the lines of programs that run side by side.
	streamTag = lazy.Regexp(`\[\d+,\d+\]<std(?:err|out)>:|^\[(?:rank ?)?\d+\]:? |^\d+: `)
	variable  = lazy.Regexp(` *\d+`)
)

func withoutColour(line []byte) []byte {
	if bytes.IndexByte(line, '\x1b') < 0 {
		return line
	}
	return colourCode().ReplaceAll(line, nil)
}

// A prefix is what a log has before each line of the compiler's: a time stamp, a debug tag, lit's "# | ". It is learnt
// from what stands before a dump's header, and its numbers may differ from line to line.
type prefix struct {
	shape   string
	pattern *regexp.Regexp // nil if there is none
}

// learn takes the prefix from one example.
func (p *prefix) learn(example string) {
	body := strings.TrimRight(example, " \t")
	shape := variable().ReplaceAllString(regexp.QuoteMeta(strings.ToValidUTF8(body, "\uFFFD")), ` *\d+`)
	// A blank line may have lost the prefix's last space.
	shape = `^` + shape + `(?:` + example[len(body):] + `|$)`
	switch {
	case example == "":
		*p = prefix{}
	case shape != p.shape:
		p.shape = shape
		p.pattern, _ = regexp.Compile(shape) // One that is too long to compile is no prefix.
	}
}

func (p *prefix) cut(line []byte) (rest []byte, found bool) {
	if p.pattern == nil {
		return line, false
	}
	at := p.pattern.FindIndex(line)
	if at == nil {
		return line, false
	}
	return line[at[1]:], true
}
