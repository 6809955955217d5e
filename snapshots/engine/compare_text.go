package engine

import (
	"fmt"
	"strings"

	"github.com/irexplorer/irexplorer/internal/markdown"
	"github.com/irexplorer/irexplorer/snapshots"
)

// Text returns a comparison for a terminal.
func (c Comparison) Text() string {
	var text strings.Builder
	for _, sentence := range c.summary(func(text string) string { return text }) {
		text.WriteString(sentence + "\n")
	}
	if len(c.Patterns) > 0 {
		fmt.Fprintf(&text, "\n%6s %6s  %s\n", "old", "new", "applied")
	}
	for _, p := range c.Patterns {
		fmt.Fprintf(&text, "%6d %6d  %s\n", p.Old, p.New, p.Name)
	}
	if c.Diff != "" {
		text.WriteString("\n" + c.Diff)
	}
	return text.String()
}

// Markdown returns a comparison as a comment on a pull request.
func (c Comparison) Markdown() string {
	const mostRows = 40
	var text strings.Builder
	fmt.Fprintf(&text, "### %s → %s\n\n", markdown.Code(c.Old.Label), markdown.Code(c.New.Label))
	for _, sentence := range c.summary(markdown.Code) {
		text.WriteString("- " + sentence + "\n")
	}
	if len(c.Patterns) > 0 {
		text.WriteString("\n| Applied | Old | New |\n|---|--:|--:|\n")
	}
	for _, p := range c.Patterns[:min(len(c.Patterns), mostRows)] {
		fmt.Fprintf(&text, "| %s | %d | %d |\n", strings.ReplaceAll(markdown.Code(p.Name), "|", `\|`), p.Old, p.New)
	}
	if more := len(c.Patterns) - mostRows; more > 0 {
		fmt.Fprintf(&text, "| and %d more | | |\n", more)
	}
	if c.Diff != "" {
		text.WriteString("\n" + markdown.Block("diff", c.Diff, "explorer compare prints the rest"))
	}
	return text.String()
}

func (c Comparison) summary(code func(string) string) []string {
	sentences := []string{"The results differ."}
	if c.Diff == "" {
		sentences[0] = "The results are the same, but for names."
	}
	for _, side := range []Side{c.Old, c.New} {
		if side.Trace.Status().Failure != nil {
			sentences = append(sentences, code(side.Label)+" stopped early: "+code(gistOfFailure(side.Trace)))
		}
	}
	if c.InputsDiffer {
		sentences = append(sentences, "The inputs differ, so steps are compared by their rules alone.")
	}
	if !c.Diverged {
		return append(sentences, "They take the same steps.")
	}
	at := func(side Side, n int) string {
		if n > side.Trace.Len() {
			return code(side.Label) + " has ended"
		}
		return fmt.Sprintf("%s takes %s", code(side.Label), describeStep(side.Trace.Step(n), code))
	}
	parting := fmt.Sprintf("They part at step %d: %s, and %s.", c.Step, at(c.Old, c.Step), at(c.New, c.OtherStep))
	return append(sentences, parting)
}

// describeStep returns "FoldIdentity on arith.addi in @f (canonicalize)".
func describeStep(step snapshots.Step, code func(string) string) string {
	words := code(step.Name)
	if step.Op != "" {
		words += " on " + code(step.Op)
	}
	if step.Func != "" {
		words += " in " + code(step.Func)
	}
	return words + " (" + code(step.PassName) + ")"
}
