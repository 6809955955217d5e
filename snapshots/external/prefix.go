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

// prefixes are those of one log.
type prefixes struct {
	dump prefix // of the latest header, which may have a debug tag too
	pass prefix // of the latest header of a pass
	// unproven is what stood before the latest header, until the next line shows whether it is a prefix.
	unproven string
}

// readHeader takes what stands before a header, and brings up to date the output that has come since the last dump.
func (p *prefixes) readHeader(before string, ofPass bool, output *bytes.Buffer) {
	rest, known := p.pass.cut([]byte(before))
	switch {
	case !ofPass:
		p.dump.learn(before)
	case known:
		output.Write(rest)
		p.dump = p.pass
	default:
		p.pass.learn(before)
		p.dump, p.unproven = p.pass, before
		earlier := bytes.Clone(output.Bytes())
		output.Reset()
		for line := range bytes.Lines(earlier) {
			line, _ = p.pass.cut(bytes.TrimSuffix(line, []byte("\n")))
			keep(output, line)
		}
	}
}

// cut returns a line without its prefix. If the line shows that what stood before the header was only output that
// lacked its newline, that is stray.
func (p *prefixes) cut(line []byte) (rest []byte, stray string) {
	unproven := p.unproven
	p.unproven = ""
	if rest, found := p.dump.cut(line); found {
		return rest, ""
	}
	rest, _ = p.pass.cut(line)
	if unproven != "" {
		*p = prefixes{}
	}
	return rest, unproven
}

// streams are the programs that wrote to one log, by their tags.
type streams struct {
	own    string // the first that dumped anything
	others map[string]bool
}

// isOther reports whether a line is of another program, and warns once of each whose dumps are left out.
func (s *streams) isOther(line []byte, warn func(string)) bool {
	if s.own == "" {
		return false
	}
	tag := streamOf(line)
	if tag == "" || tag == s.own {
		return false
	}
	if bytes.Contains(line, []byte(headerMark)) && !s.others[tag] {
		if s.others == nil {
			s.others = map[string]bool{}
		}
		s.others[tag] = true
		warn("The log has dumps of several programs. These are those of " + s.own + ", not of " + tag + ".")
	}
	return true
}

func streamOf(line []byte) string {
	tag, _, _ := bytes.Cut(streamTag().Find(line[:min(len(line), 80)]), []byte("<"))
	return strings.TrimRight(string(tag), ": ")
}
