package external

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"strings"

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
	op     string         // what the pass or pattern ran on, if the log says
	symbol string

	text      string
	line      int    // of the log, on which text starts
	truncated bool   // the op never ends
	output    string // what the log has between the dump before and this one
}

var (
	headerPattern  = lazy.Regexp(`(?:// )?(?:-----//|\*\*\*) IR Dump (Before|After) (.*?) (?://-----(?: //)?|\*\*\*)\s*$`)
	scopePattern   = lazy.Regexp(` \('([^']+)' operation(?:: (@.*))?\)$`)
	flagPattern    = lazy.Regexp(`(?: \(([^()]*)\)|: ([\w-]+)(?:\{.*\})?)$`)
	attemptPattern = lazy.Regexp(`\* Pattern (.*?) ?: '(\S*) -> \(.*\)' \{$`)
	opStartPattern = lazy.Regexp(`^(?:%[\w$.-]|"[\w$.]+"\(|module\b|func\b|\w+\.[\w.]+(?:$|[ (<]))`)
)

const headerMark = " IR Dump "

// IsLog reports whether text has a header of an IR dump.
func IsLog(text string) bool {
	if !strings.Contains(text, headerMark) {
		return false
	}
	for line := range strings.Lines(text) {
		if strings.Contains(line, headerMark) && headerPattern().MatchString(line) {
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
	title, d.failed = strings.CutSuffix(title, " Failed")
	if m := flagPattern().FindStringSubmatch(title); m != nil {
		title, d.flag = strings.TrimSuffix(title, m[0]), m[1]+m[2]
	}
	if name, failed := strings.CutSuffix(title, " Failed"); failed {
		title, d.failed = name, true
	}
	d.name = unqualified(title)
	switch title {
	case "Pattern Application":
		d.kind = snapshots.KindPattern
	case "Successful Folding":
		d.kind, d.name = snapshots.KindFold, "fold"
	case cleanUpTitle:
		d.kind, d.name = snapshots.KindFold, cleanUpName
	}
	return d
}

// What happens between two patterns, as the plugin heads it and as its step is named.
const (
	cleanUpTitle = "Folding And Clean-Up"
	cleanUpName  = "folds and clean-up"
)

var anonymousNamespaces = strings.NewReplacer("(anonymous namespace)::", "", "{anonymous}::", "", "`anonymous-namespace'::", "")

func unqualified(name string) string { return anonymousNamespaces.Replace(name) }

// withoutNamespaces makes "mlir::Convert<mlir::tosa::AbsOp>" into "Convert<AbsOp>", as the recorder does too.
func withoutNamespaces(name string) string {
	var brief []byte
	starts := []int{0} // of the name being read, at each depth of brackets
	for i := 0; i < len(name); i++ {
		if strings.HasPrefix(name[i:], "::") {
			brief, i = brief[:starts[len(starts)-1]], i+1
			continue
		}
		switch brief = append(brief, name[i]); {
		case strings.IndexByte("<({", name[i]) >= 0:
			starts = append(starts, len(brief))
		case strings.IndexByte(">)}", name[i]) >= 0 && len(starts) > 1:
			starts = starts[:len(starts)-1]
		case name[i] == ' ':
			starts[len(starts)-1] = len(brief)
		}
	}
	return string(brief)
}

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

	line    int
	section section
	current *dump
	text    bytes.Buffer
	output  bytes.Buffer
	attempt []string // the latest match of attemptPattern
}

// read emits each dump in r. Text after the last stays in l.output.
func (l *logReader) read(r io.Reader) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), math.MaxInt)
	for l.line = 1; lines.Scan(); l.line++ {
		line := lines.Bytes()
		if l.line == 1 {
			if bytes.HasPrefix(line, []byte("\xff\xfe")) || bytes.HasPrefix(line, []byte("\xfe\xff")) {
				return errors.New("the log is in UTF-16: save it as UTF-8")
			}
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		if l.section == openOp && len(line) > 0 && line[0] == ' ' && !bytes.Contains(line, []byte(headerMark)) {
			l.keep(&l.text, line)
		} else if err := l.take(string(line)); err != nil {
			return err
		}
	}
	return errors.Join(l.endDump(), lines.Err())
}

func (*logReader) keep(to *bytes.Buffer, line []byte) {
	to.Write(line)
	to.WriteByte('\n')
}

func (l *logReader) take(line string) error {
	if strings.Contains(line, headerMark) {
		if m := headerPattern().FindStringSubmatch(line); m != nil {
			return l.beginDump(strings.TrimSuffix(line, m[0]), parseHeader(m[1], m[2]))
		}
	}
	if l.isIR(line) {
		if l.text.Len() == 0 {
			l.current.line = l.line
		}
		l.keep(&l.text, []byte(line))
		return nil
	}
	if l.section > openOp {
		if err := l.endDump(); err != nil {
			return err
		}
	}
	if strings.Contains(line, "* Pattern ") {
		l.attempt = attemptPattern().FindStringSubmatch(line)
		if l.attempt != nil && l.attempt[0] == line { // the plugin's, which says nothing more
			return nil
		}
	}
	l.keep(&l.output, []byte(line))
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

// beginDump starts a dump whose header follows prefix, which is output that lacked its newline.
func (l *logReader) beginDump(prefix string, d *dump) error {
	if err := l.endDump(); err != nil {
		return err
	}
	l.output.WriteString(prefix)
	if d.kind == snapshots.KindPattern && l.attempt != nil {
		d.name, d.op = patternName(l.attempt[1]), l.attempt[2]
	}
	d.output = l.takeOutput()
	l.current, l.section = d, preamble
	return nil
}

func patternName(debugName string) string {
	if debugName == "" {
		return "unnamed pattern"
	}
	return withoutNamespaces(unqualified(debugName))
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
	l.current, l.section = nil, outside
	l.text.Reset()
	return l.emit(d)
}
