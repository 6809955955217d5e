package views

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/internal/syntax"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/web/internal/glossary"
)

// grouped spells a count with commas between its thousands.
func grouped(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func plural(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "ch"):
		return grouped(n) + " " + noun + "es"
	}
	return grouped(n) + " " + noun + "s"
}

func ago(then time.Time) string {
	switch age := time.Since(then); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return plural(int(age.Minutes()), "minute") + " ago"
	case age < 24*time.Hour:
		return plural(int(age.Hours()), "hour") + " ago"
	default:
		return plural(int(age.Hours()/24), "day") + " ago"
	}
}

// opLabel shortens an op's first line to its results and name, with the symbol that it defines or calls.
func opLabel(line string) string {
	length := 0
	for _, t := range tokenize(shorten(line)) {
		if length += len(t.text); t.class == "op" {
			rest := line[min(length, len(line)):]
			keywords := syntax.Span(rest, func(c byte) bool { return c == ' ' || syntax.IsWordByte(c) })
			if strings.HasPrefix(rest[keywords:], "@") {
				length += keywords + len(syntax.First(rest[keywords:], "symbol"))
			}
			break
		}
	}
	return line[:min(length, len(line))]
}

// hump matches each word of a name such as WarpOpBroadcast.
var hump = lazy.Regexp(`[A-Z]*[^A-Z]*`)

// subject names what a step was about, as briefly as tells it from its neighbours.
func subject(step snapshots.Step) string {
	if step.Kind == snapshots.KindPass {
		return step.Func
	}
	if step.Op == step.Name {
		return step.Value
	}
	return cmp.Or(step.Value, step.Op)
}

// noun is what a sentence calls the thing that took a step.
func noun(step snapshots.Step) string {
	switch step.Kind {
	case snapshots.KindPattern, snapshots.KindPatternAndCleanUp:
		return "pattern"
	case snapshots.KindFold, snapshots.KindPass:
		return string(step.Kind)
	}
	return "rule"
}

// failed reports whether a step ended in an error, even one that its script went on from.
func failed(step snapshots.Step) bool {
	return step.Kind == snapshots.KindFailure || noteOf(step, snapshots.NoteDiagnostics) != ""
}

// tone is the class that colours a step's dot.
func tone(step snapshots.Step) string {
	switch {
	case step.Kind == snapshots.KindFailure:
		return "failed"
	case noteOf(step, snapshots.NoteDiagnostics) != "":
		return "warned"
	case step.Kind == snapshots.KindTransform:
		return "script"
	case step.Kind.TidyUp(), !step.Changed:
		return "tidy"
	case step.Kind == snapshots.KindFold:
		return "fold"
	case step.Kind == snapshots.KindPattern, step.Kind == snapshots.KindPatternAndCleanUp:
		return "pattern"
	}
	return "other"
}

// eventCounts sums up a step's events, as in "2 ops inserted".
func eventCounts(events []snapshots.Event) []string {
	var counts [snapshots.BlockArgumentsChanged + 1]int
	for _, e := range events {
		counts[e.Kind]++
	}
	var parts []string
	for kind, n := range counts {
		if n > 0 {
			noun, verb, _ := strings.Cut(snapshots.EventKind(kind).String(), " ")
			if snapshots.EventKind(kind) == snapshots.BlockArgumentsChanged {
				verb = "with new arguments"
			}
			parts = append(parts, plural(n, noun)+" "+verb)
		}
	}
	return parts
}

// A phrase is part of a sentence: plain words, or a name from the IR.
type phrase struct {
	text       string
	code       bool
	definition string // if it is a term of the glossary
}

// phrases picks out of a sentence the names of values, blocks and symbols, and what stands in backticks.
func phrases(sentence string) []phrase {
	var parts []phrase
	for {
		i := strings.IndexAny(sentence, "`%^@")
		if i < 0 {
			return append(parts, phrase{text: sentence})
		}
		parts = append(parts, phrase{text: sentence[:i]})
		if quoted, rest, closed := strings.Cut(sentence[i+1:], "`"); sentence[i] == '`' && closed {
			parts, sentence = append(parts, phrase{text: quoted, code: true}), rest
			continue
		}
		name := strings.TrimRight(sentence[i:i+1+syntax.Span(sentence[i+1:], syntax.IsWordByte)], ".")
		parts, sentence = append(parts, phrase{text: name, code: len(name) > 1}), sentence[i+len(name):]
	}
}

// withTerms cuts the first mention of each of the glossary's terms out of the plain phrases.
func withTerms(phrases []phrase) (parts []phrase) {
	terms := glossary.Finder{}
	for _, part := range phrases {
		done := 0
		if !part.code {
			for _, m := range terms.Find(part.text) {
				term := phrase{text: part.text[m.Start:m.End], definition: m.Definition}
				parts, done = append(parts, phrase{text: part.text[done:m.Start]}, term), m.End
			}
		}
		parts = append(parts, phrase{text: part.text[done:], code: part.code})
	}
	return parts
}

// prose is a sentence with the names from the IR set as code.
func prose(text string) templ.Component { return sentence(phrases(text)) }

// glossed is prose in which the glossary's terms explain themselves.
func glossed(text string) templ.Component { return sentence(withTerms(phrases(text))) }

// cutAtLine cuts a sentence around the first line number that it names, if it names one.
func cutAtLine(sentence string) (before, number, after string) {
	before, rest, _ := strings.Cut(sentence, " line ")
	digits := syntax.Span(rest, syntax.IsDigit)
	return before + " ", rest[:digits], rest[digits:]
}

// either chooses between two wordings.
func either(condition bool, then, otherwise string) string {
	if condition {
		return then
	}
	return otherwise
}

func noteOf(step snapshots.Step, kind string) string {
	for _, note := range step.Notes {
		if note.Kind == kind {
			return note.Data
		}
	}
	return ""
}

func signed(n int) string {
	switch {
	case n > 0:
		return "+" + grouped(n)
	case n < 0:
		return "−" + grouped(-n)
	}
	return "0"
}

// snapshotName places something in a snapshot.
func snapshotName(step int) string {
	return either(step == 0, "in the input", "after step "+grouped(step))
}
