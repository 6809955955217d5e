package interp

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
)

// outputs compares printed text word by word. A program that aborts may say why first, once it is lowered.
func (c *comparer) outputs(before, after string, aborted bool) {
	if before == after || aborted && strings.HasPrefix(after, before) {
		return
	}
	old, changed := strings.Split(before, "\n"), strings.Split(after, "\n")
	for i := 0; i < min(len(old), len(changed)) && !c.done; i++ {
		if old[i] != changed[i] {
			c.line(i+1, old[i], changed[i])
		}
	}
	if len(old) != len(changed) && !aborted {
		c.reportAt(named("the output"), "had %d lines and has %d", len(old)-1, len(changed)-1)
	}
}

// shownLine is how much of a line a mismatch quotes.
const shownLine = 200

func (c *comparer) line(number int, before, after string) {
	where := fmt.Sprintf("line %d of the output", number)
	sentence := fmt.Sprintf("%s was %.*q and is %.*q", where, shownLine, before, shownLine, after)
	old, changed := words(before), words(after)
	if len(old) != len(changed) {
		c.report(Mismatch{Place: where, sentence: sentence})
		return
	}
	for i, word := range old {
		if word == changed[i] || word == "poison" || word == "undef" && changed[i] != "poison" {
			continue
		}
		mismatch := Mismatch{Place: fmt.Sprint(where, ", word ", i), Printed: true, sentence: sentence}
		mismatch.Before, mismatch.After = printedNumber(word), printedNumber(changed[i])
		bothNaN := strings.HasSuffix(word, "nan") && strings.HasSuffix(changed[i], "nan")
		if !bothNaN {
			c.report(mismatch)
		}
	}
}

// words cuts a line into numbers or names, and the marks between them.
func words(line string) (list []string) {
	for line != "" {
		end := strings.IndexAny(line, " \t,;:=()[]{}")
		if end < 0 {
			end = len(line)
		}
		list, line = append(list, line[:max(end, 1)]), line[max(end, 1):]
	}
	return list
}

func printedNumber(word string) Value {
	x, err := strconv.ParseFloat(word, 64)
	if err != nil {
		return ir.String(word)
	}
	return ir.FloatOf(ir.F64, x)
}

// Unprintable returns the word that is printed in place of an indefinite value.
func (m *Machine) Unprintable(v Value) string {
	if m.outcome.Unset == nil {
		m.outcome.Unset = m.op
	}
	if v == Poison {
		return "poison"
	}
	return "undef"
}

// Print adds to the run's output.
func (m *Machine) Print(text string) {
	m.Spend(int64(len(text) / 16))
	m.occupy(int64(len(text)+3) / 4)
	m.outcome.Output = append(m.outcome.Output, text...)
}
