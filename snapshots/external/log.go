package external

import (
	"bufio"
	"bytes"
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
	flagPattern    = lazy.Regexp(`(?: \(([^()]*)\)|: ([\w-]+)(?:\{.*\})?)$`)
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
	}
	return d
}

var anonymousNamespaces = strings.NewReplacer(
	"(anonymous namespace)::", "", "{anonymous}::", "", "`anonymous-namespace'::", "",
)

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
	warn func(string) // may be nil

	line    int
	section section
	current *dump
	text    bytes.Buffer
	output  bytes.Buffer
	// The pattern that a debug build last tried, and its op.
	pattern, root string

	dumpPrefix prefix // of the latest header, which may have a debug tag too
	passPrefix prefix // of the latest header of a pass
	// beforeHeader is the latest header's prefix, until the next line shows whether it is one.
	beforeHeader string
	stream       string // the tag of the program whose dumps are read
	others       map[string]bool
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
	if l.stream != "" && l.isFromOtherStream(line) {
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
			l.caution(fmt.Sprintf("Line %d looks like the header of a dump, but cannot be read as one.", l.line))
		}
	}
	line, prefixed := l.dumpPrefix.cut(line)
	if !prefixed {
		line, _ = l.passPrefix.cut(line)
		if l.beforeHeader != "" { // it was output that lacked its newline
			l.current.output = strings.TrimLeft(l.current.output+"\n"+l.beforeHeader, "\n")
			l.dumpPrefix, l.passPrefix = prefix{}, prefix{}
		}
	}
	l.beforeHeader = ""
	if l.section == openOp && len(line) > 0 && line[0] == ' ' {
		keep(&l.text, line)
		return nil
	}
	return l.take(string(line))
}

func (l *logReader) caution(warning string) {
	if l.warn != nil {
		l.warn(warning)
	}
}

// isFromOtherStream reports whether a line is of another program than the first that dumped anything.
func (l *logReader) isFromOtherStream(line []byte) bool {
	tag := streamOf(line)
	if tag == "" || tag == l.stream {
		return false
	}
	if !l.others[tag] && bytes.Contains(line, []byte(headerMark)) {
		l.others[tag] = true
		l.caution("The log has dumps of several programs. These are those of " + l.stream + ", not of " + tag + ".")
	}
	return true
}

func streamOf(line []byte) string {
	tag, _, _ := bytes.Cut(streamTag().Find(line[:min(len(line), 80)]), []byte("<"))
	return strings.TrimRight(string(tag), ": ")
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
	if strings.Contains(line, "* Pattern ") {
		if m := attemptPattern().FindStringSubmatch(line); m != nil {
			l.pattern, l.root = patternName(m[1]), m[2]
		}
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
	rest, known := l.passPrefix.cut([]byte(before))
	switch {
	case known && d.kind == snapshots.KindPass:
		l.output.Write(rest)
		l.dumpPrefix = l.passPrefix
	case d.kind == snapshots.KindPass:
		l.passPrefix.learn(before)
		l.dumpPrefix, l.beforeHeader = l.passPrefix, before
		l.cutPrefixFromOutput()
	default:
		l.dumpPrefix.learn(before)
	}
	if l.stream == "" {
		l.stream, l.others = streamOf([]byte(before)), map[string]bool{}
	}
	d.output = l.takeOutput()
	l.current, l.section = d, preamble
	return nil
}

// cutPrefixFromOutput deals with the lines that came before the prefix was known.
func (l *logReader) cutPrefixFromOutput() {
	before := bytes.Clone(l.output.Bytes())
	l.output.Reset()
	for line := range bytes.Lines(before) {
		line, _ = l.passPrefix.cut(bytes.TrimSuffix(line, []byte("\n")))
		keep(&l.output, line)
	}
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
	l.current, l.section, l.beforeHeader = nil, outside, ""
	l.text.Reset()
	return l.emit(d)
}
