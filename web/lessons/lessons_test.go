package lessons

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/ub"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/web/internal/reference"
)

var builtInEngine = engine.New(engine.Config{Passes: passes.Registry()})

func judge(t *testing.T, e *Exercise, answer Answer) Verdict {
	t.Helper()
	v, err := e.Judge(t.Context(), answer)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// Loading has run every module and resolved every link.
func TestEveryLessonHasRightAndWrongAnswers(t *testing.T) {
	all, err := BuiltIn(t.Context(), builtInEngine)
	if err != nil || len(all) < 12 {
		t.Fatalf("got %d lessons and the error %v", len(all), err)
	}
	try := map[Kind]func(*testing.T, *Exercise){Predict: tryEveryLine, Reach: tryMoves, Edit: tryEdits, Rule: tryEdits}
	for _, lesson := range all {
		t.Run(lesson.Name, func(t *testing.T) {
			if len(lesson.Exercises) == 0 || !strings.Contains(htmlOf(lesson), "step-link") {
				t.Error("it lacks an exercise or a link to a step")
			}
			for _, e := range lesson.Exercises {
				try[e.Kind](t, e)
			}
			for _, m := range lesson.Modules {
				for step := range m.Trace.Steps(1, m.Trace.Len()) {
					if m.Pipeline != "" && m.Rules == "" && step.Kind != snapshots.KindFailure &&
						reference.New(passes.Registry()).FindRule(step.Name) == nil {
						t.Errorf("the reference has no page for %s", step.Name)
					}
				}
			}
		})
	}
}

func tryEveryLine(t *testing.T, e *Exercise) {
	right, explained := 0, 0
	for _, row := range e.Opening().Rows {
		if v := judge(t, e, Answer{Line: row.New}); v.Right {
			right++
		} else if len(v.Refusals) > 0 || strings.Contains(v.Sentence, "does match") {
			explained++
		}
	}
	if right != 1 || explained == 0 {
		t.Errorf("exercise %d has %d right lines, and %d wrong ones with a rule's answer", e.Number, right, explained)
	}
}

func tryMoves(t *testing.T, e *Exercise) {
	v := e.Opening()
	for line := range strings.Lines(e.Solution) {
		rule, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		at := v.Rows[slices.IndexFunc(v.Rows, func(row snapshots.Row) bool {
			return strings.HasPrefix(row.Text, value+" = ")
		})].New
		made := slices.Clip(v.Moves)
		refused := judge(t, e, Answer{Moves: append(made, Move{len(v.Rows) - 2, "EraseDeadOp"})})
		if v.Right || !refused.Wrong || refused.Refusals[0].Reason == "" || len(refused.Moves) != len(made) {
			t.Errorf("exercise %d: erasing the return gave %+v", e.Number, refused)
		}
		v = judge(t, e, Answer{Moves: append(made, Move{at, rule})})
	}
	if !v.Right {
		t.Errorf("exercise %d: the solution does not reach the goal", e.Number)
	}
}

func tryEdits(t *testing.T, e *Exercise) {
	for _, text := range []string{e.Source, "", "%x = nonsense", emptied(t, e.Solution), expectedResult(t, e)} {
		if v := judge(t, e, Answer{Text: text}); v.Right || !v.Wrong {
			t.Errorf("exercise %d takes %q", e.Number, text)
		}
	}
	if !judge(t, e, Answer{Text: e.Solution}).Right {
		t.Errorf("exercise %d refuses its solution", e.Number)
	}
}

// emptied leaves of each function only what returns, and gives that poison.
func emptied(t *testing.T, text string) string {
	file, err := builtInEngine.Parse(t.Context(), "", text)
	if err != nil {
		t.Fatal(err)
	}
	for _, op := range slices.Collect(file.Module.PreOrder()) {
		if op.Name() != "func.func" && op.Name() != "llvm.func" || op.Body() == nil || op.SymbolName() == "before" {
			continue
		}
		exit := op.Body().Last()
		for i, v := range exit.Operands() {
			poison := ir.NewOp(ub.Materialize(ub.PoisonAttr{}, v.Type()))
			op.Body().InsertBefore(op.Body().First(), poison)
			exit.SetOperand(i, poison.Result(0))
		}
		for last := exit.Prev(); last != nil && last.Name() != "ub.poison"; last = exit.Prev() {
			last.Erase()
		}
	}
	return string(asm.Print(file, asm.PrintOptions{}))
}

// expectedResult is what the passes make of the solution, or the module whose meaning is wanted if there are none.
func expectedResult(t *testing.T, e *Exercise) string {
	trace, err := e.run(t.Context(), e.Solution, e.Passes, "")
	if e.Kind == Rule {
		trace, err = e.run(t.Context(), e.subject, e.Passes, e.Solution)
	} else if e.Passes == "" {
		return e.original
	}
	if err != nil {
		t.Fatal(err)
	}
	return trace.Text(trace.Len())
}

func TestAnAnswerCannotSkipTheTask(t *testing.T) {
	all, _ := BuiltIn(t.Context(), builtInEngine)
	for _, c := range []struct{ lesson, skipped, want string }{
		{"mem2reg", "llvm.call @show_value", "does not do what it should"},
		{"handles", "transform.loop.unroll", "no step transform.loop.unroll"},
		{"handles", "memref.store", "does not do what it should"},
	} {
		exercises := all[slices.IndexFunc(all, func(l *Lesson) bool { return l.Name == c.lesson })].Exercises
		e := exercises[slices.IndexFunc(exercises, (*Exercise).IsTyped)]
		if v := judge(t, e,
			Answer{Text: strings.Replace(e.Solution, c.skipped, "//", 1)}); !strings.Contains(v.Sentence, c.want) {
			t.Errorf("%s without %s got %q", c.lesson, c.skipped, v.Sentence)
		}
	}
}

func TestTheManualsLessonAndRuleWork(t *testing.T) {
	manual, err := os.ReadFile("../../docs/teaching.md")
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(manual), "````markdown\n")
	text, _, _ = strings.Cut(text, "````")
	lesson, err := load(t, text)
	if err != nil {
		t.Fatal(err)
	}
	e := lesson.Exercises[1]
	if v := judge(t, e, e.Opening().Answer); e.Kind != Rule || !v.Wrong || len(v.Evidence) != 3 {
		t.Errorf("the rule to start from got %+v", v)
	}
}

func TestAnEditMustKeepTheMeaning(t *testing.T) {
	all, _ := BuiltIn(t.Context(), builtInEngine)
	e := all[slices.IndexFunc(all, func(l *Lesson) bool { return l.Name == "hoisting" })].Exercises[1]
	if v := judge(t, e, Answer{Text: e.Source}); len(v.Refusals) != 1 ||
		!strings.Contains(v.Refusals[0].Reason, "%i is defined inside the loop") {
		t.Errorf("the untouched loop got %+v", v.Refusals)
	}
	cheat := strings.Replace(e.Source, "%a, %i", "%a, %a", 1)
	if v := judge(t, e, Answer{Text: cheat}); v.Right || len(v.Evidence) == 0 {
		t.Errorf("a loop that stores other numbers got %q", v.Sentence)
	}
	if v := judge(t, e, Answer{Text: strings.Replace(cheat, "@f", "@g", 1)}); v.Right {
		t.Errorf("that loop under another name got %q", v.Sentence)
	}
}

func TestTheOrderOfMovesDoesNotMatter(t *testing.T) {
	const two = "func.func @f(%x: i32, %y: i8) -> (i32, i8) {\n%a = arith.subi %x, %x : i32\n%b = arith.subi %y, %y " +
		": i8\nreturn %a, %b : i32, i8\n}\n"
	lesson, err := load(t, opening+"Fold.\n\n```mlir reach passes=canonicalize\n"+two+
		"// -----\nFoldSameOperands %a\nFoldSameOperands %b\n```\n")
	if err != nil {
		t.Fatal(err)
	}
	v := judge(t, lesson.Exercises[0], Answer{Moves: []Move{{4, "FoldSameOperands"}}})
	if v.Right || v.Wrong {
		t.Errorf("half of the way got %q", v.Sentence)
	}
	at := v.Rows[slices.IndexFunc(v.Rows, func(row snapshots.Row) bool {
		return strings.Contains(row.Text, "subi")
	})].New
	if !judge(t, lesson.Exercises[0], Answer{Moves: append(v.Moves, Move{at, "FoldSameOperands"})}).Right {
		t.Error("the other order is refused")
	}
}

const (
	function = "func.func @f(%x: i32) -> i32 {\n  %z = arith.subi %x, %x : i32\n  return %z : i32\n}\n"
	// opening is nine lines long.
	opening = "# Title\n\n```mlir module=m passes=canonicalize\n" + function + "```\n\n"
)

func load(t *testing.T, text string) (*Lesson, error) {
	all, err := Load(t.Context(), builtInEngine, fstest.MapFS{"1-own.md": {Data: []byte(text)}, "README.md": {}})
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

func htmlOf(lesson *Lesson) (html string) {
	for _, part := range lesson.Parts {
		html += part.HTML
	}
	return html
}

func TestABrokenLessonNamesItsLine(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"No title", "1:1: a lesson starts with its title"},
		{"# Title\n", "1:1: a lesson needs a module"},
		{"# Title\n\n[x](step:input)", "3:1: a step link points into the module above"},
		{
			opening + "One\nand [x](step:FoldSameOperand)",
			"11:5: no step matches 'FoldSameOperand'; did you mean 'FoldSameOperands'?",
		},
		{opening + "[x](step:1)", "10:1: no step matches '1'"},
		{opening + "[x](step:FoldSameOperands %z)", "needs angle brackets"},
		{opening + "[x](<step:input select=%q>)", "10:1: there is no op '%q'"},
		{opening + "[x](<step:input view=grph>)", "10:1: view takes one of"},
		{opening + "[x](rule:Nope)", "10:1: there is no rule"},
		{opening + "![x](x.png)", "10:1: the pages load no files"},
		{opening + "```mlir module=n passes=csee\n```", "10:4: "},
		{opening + "```mlir module=n pases=cse\n```", "10:4: this block has no setting 'pases'"},
		{opening + "```mlir module=n\n\nfunc.func @f() {\n  return %q : i32\n}\n```", "13:10: "},
		{opening + "Q\n\n```mlir predict passes=cse\n" + function + "```", "12:4: there is no step here"},
		{
			opening + "Q\n\n```mlir reach passes=canonicalize\n" + function + "// -----\nEraseDeadOp %z\n```",
			"18:1: EraseDeadOp does not apply",
		},
		{
			opening + "Q\n\n```mlir edit passes=cse want=EraseDeadOp\n" + function + "// -----\n" + function + "```",
			"12:4: the solution is judged wrong",
		},
	} {
		// An editor on Windows may save it so.
		for _, text := range []string{c.text, "\uFEFF" + strings.ReplaceAll(c.text, "\n", "\r\n")} {
			_, err := load(t, text)
			if fault, ok := errors.AsType[*Error](err); !ok || fault.File != "1-own.md" ||
				!strings.Contains(err.Error(), c.want) {
				t.Errorf("%q\ngave %v, want %s", strings.TrimPrefix(c.text, opening), err, c.want)
			}
		}
	}
}

func TestATeachersTextStaysText(t *testing.T) {
	lesson, err := load(t, opening+"A <b>fold</b> &amp; "+
		"[x](javascript:alert(1))\n\n<script>\nalert(1)\n</script>\n\n> <div onclick=x>\n\n|a|\n|-:|\n|1|\n")
	if err != nil {
		t.Fatal(err)
	}
	html := htmlOf(lesson)
	for _, banned := range []string{"<b>", "<script", "<div", "javascript:", "style="} {
		if strings.Contains(html, banned) {
			t.Errorf("%s got into %s", banned, html)
		}
	}
	for _, kept := range []string{
		"&lt;b&gt;<span class=\"term\"", "&lt;/script&gt;", "&lt;div onclick=x&gt;", " &amp; ",
	} {
		if !strings.Contains(html, kept) {
			t.Errorf("%s is missing from %s", kept, html)
		}
	}
}
