package external

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/internal/infer"
)

// dump is one printing of the IR in a log.
type dump struct {
	before bool // it was printed before its pass, not after
	failed bool
	kind   snapshots.Kind // KindPass, unless it is from within a pass
	name   string         // Canonicalizer, or the pattern
	flag   string         // canonicalize
	nested string         // func.func(canonicalize{top-down=true}), if the compiler could be asked
	op     string         // what the pass or pattern ran on, if the log says
	symbol string
	opID   snapshots.OpID

	text      string
	final     string // the compiler's output, if this is its last dump
	generic   string // the same in generic form, if the compiler could be asked
	line      int    // of the log, on which text starts
	truncated bool   // the op never ends
	output    string // what the log has between the dump before and this one
}

var (
	headerPattern = lazy.Regexp(`(?:// )?(?:-----//|\*\*\*) IR Dump (Before|After) (.*?) ` +
		`(?://-----(?: //)?|\*\*\*)\s*`)
	headerStart    = lazy.Regexp(`(?:--//|\*\*) IR Dump `)
	scopePattern   = lazy.Regexp(` \('([^']+)' operation(?:: (@.*))?\)$`)
	flagPattern    = lazy.Regexp(`( Failed)?(?: \(([^()]*)\)|: ([\w-]+)(?:\{.*\})?)?( Failed)?$`)
	attemptPattern = lazy.Regexp(`\* Pattern (.*?) ?: '(\S*) -> \(.*\)' \{$`)
	tryingPattern  = lazy.Regexp(`Trying to match "(.*)"$`)
	opStartPattern = lazy.Regexp(`^(?:%[\w$.-]|"[\w$.]+"\(|module\b|func\b|\w+\.[\w.]+(?:$|[ (<]))`)
)

const headerMark = " IR Dump "

// IsLog reports whether text has a header of an IR dump.
func IsLog(text string) bool {
	if !strings.Contains(text, headerMark) {
		return false
	}
	for line := range strings.Lines(text) {
		if strings.Contains(line, headerMark) && headerPattern().Match(withoutColour([]byte(line))) {
			return true
		}
	}
	return false
}

// parseHeader reads the title of a dump, which stands between "Before" or "After" and the dashes.
func parseHeader(when, title string) *dump {
	d := &dump{before: when == "Before", kind: snapshots.KindPass}
	if m := scopePattern().FindStringSubmatch(title); m != nil {
		title, d.op, d.symbol = strings.TrimSuffix(title, m[0]), m[1], m[2]
	}
	if m := flagPattern().FindStringSubmatch(title); m != nil {
		title, d.flag, d.failed = strings.TrimSuffix(title, m[0]), m[2]+m[3], m[1]+m[4] != ""
	}
	d.name = unqualified(title)
	switch title {
	case "Pattern Application":
		d.kind = snapshots.KindPattern
	case "Successful Folding":
		d.kind, d.name = snapshots.KindFold, "fold"
	}
	return d
}

var anonymousNamespaces = strings.NewReplacer(
	"(anonymous namespace)::", "", "{anonymous}::", "", "`anonymous-namespace'::", "",
)

func unqualified(name string) string { return anonymousNamespaces.Replace(name) }

// section is the part of a dump that a log reader is in.
type section int

const (
	outside   section = iota
	preamble          // aliases before the op
	openOp            // an op whose closing brace is still to come
	closedOp          // which indented lines and aliases may still follow
	afterGap          // a blank line after the op, which only resources may follow
	resources         // between {-# and #-}
)

// logReader splits a log into dumps and the text between them.
type logReader struct {
	emit func(*dump) error
	warn func(string)

	line    int
	section section
	current *dump
	text    bytes.Buffer
	output  bytes.Buffer
	// The pattern that a debug build last tried, and its op.
	pattern, root string

	prefixes prefixes
	streams  streams
}

// read emits each dump in r. Text after the last stays in l.output.
func (l *logReader) read(r io.Reader) error {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(make([]byte, 64<<10), math.MaxInt)
	for l.line = 1; lines.Scan(); l.line++ {
		if err := l.readLine(withoutColour(lines.Bytes())); err != nil {
			return err
		}
	}
	return errors.Join(l.endDump(), lines.Err())
}

func (l *logReader) readLine(line []byte) error {
	if l.streams.isOther(line, l.warn) {
		return nil
	}
	if bytes.Contains(line, []byte(headerMark)) {
		if at := headerPattern().FindSubmatchIndex(line); at != nil {
			d := parseHeader(string(line[at[2]:at[3]]), string(line[at[4]:at[5]]))
			if err := l.beginDump(string(line[:at[0]]), d); err != nil || at[1] == len(line) {
				return err
			}
			return l.readLine(line[at[1]:]) // the header lacked its newline
		}
		if headerStart().Match(line) {
			l.warn(fmt.Sprintf("Line %d looks like the header of a dump, but cannot be read as one.", l.line))
		}
	}
	line, stray := l.prefixes.cut(line)
	if stray != "" {
		l.current.output = strings.TrimLeft(l.current.output+"\n"+stray, "\n")
	}
	if l.section == openOp && len(line) > 0 && line[0] == ' ' {
		keep(&l.text, line)
		return nil
	}
	return l.take(string(line))
}

func keep(to *bytes.Buffer, line []byte) {
	to.Write(line)
	to.WriteByte('\n')
}

func (l *logReader) take(line string) error {
	if l.isIR(line) {
		if l.text.Len() == 0 {
			l.current.line = l.line
		}
		keep(&l.text, []byte(line))
		return nil
	}
	if l.section > openOp {
		if err := l.endDump(); err != nil {
			return err
		}
	}
	if m := attemptPattern().FindStringSubmatch(line); m != nil {
		l.pattern, l.root = patternName(m[1]), m[2]
	} else if m := tryingPattern().FindStringSubmatch(line); m != nil {
		l.pattern = patternName(m[1])
	}
	keep(&l.output, []byte(line))
	return nil
}

// isIR reports whether a line goes on with the current dump, and moves on to its section.
func (l *logReader) isIR(line string) bool {
	code := infer.StripComment(line)
	blank := strings.TrimSpace(line) == ""
	opened := closedOp
	if strings.HasSuffix(code, "{") {
		opened = openOp
	}
	switch l.section {
	case preamble:
		if opStartPattern().MatchString(code) {
			l.section = opened
			return true
		}
		return infer.DefinesAlias(code) || blank && l.text.Len() > 0
	case openOp:
		if strings.HasPrefix(code, "}") {
			l.section = opened
		}
		// Some compilers print a nested module as if it stood alone, aliases and all.
		return code == "" || strings.IndexByte(" \t^}", code[0]) >= 0 || infer.DefinesAlias(code)
	case closedOp, afterGap:
		switch {
		case blank:
			l.section = afterGap
		case code == "{-#":
			l.section = resources
		case l.section == closedOp && code != "" && (infer.DefinesAlias(code) || strings.IndexByte(" {", code[0]) >= 0):
			l.section = opened
		default:
			return false
		}
		return true
	case resources:
		if code == "#-}" {
			l.section = afterGap
		}
		return true
	default:
		return false
	}
}

// beginDump starts a dump. What stands before its header is the log's prefix, or output that lacked its newline.
func (l *logReader) beginDump(before string, d *dump) error {
	if err := l.endDump(); err != nil {
		return err
	}
	if d.kind == snapshots.KindPattern && l.pattern != "" {
		d.name, d.op = l.pattern, l.root
	}
	l.prefixes.readHeader(before, d.kind == snapshots.KindPass, &l.output)
	l.streams.own = cmp.Or(l.streams.own, streamOf([]byte(before)))
	d.output = l.takeOutput()
	l.current, l.section = d, preamble
	return nil
}

func (l *logReader) takeOutput() string {
	defer l.output.Reset()
	return strings.TrimRight(strings.TrimLeft(l.output.String(), "\n"), " \n")
}

func (l *logReader) endDump() error {
	d := l.current
	if d == nil {
		return nil
	}
	d.truncated = l.section == preamble || l.section == openOp || l.section == resources
	if text := bytes.TrimRight(l.text.Bytes(), "\n"); len(text) > 0 {
		d.text = string(l.text.Bytes()[:len(text)+1])
	}
	l.current, l.section, l.prefixes.unproven = nil, outside, ""
	l.text.Reset()
	return l.emit(d)
}
