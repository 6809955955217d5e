package lessons

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// Kind is what an exercise asks for.
type Kind string

// The kinds of exercise.
const (
	Predict Kind = "predict" // which op changes next?
	Reach   Kind = "reach"   // get to this IR by applying rules by hand
	Edit    Kind = "edit"    // change the text so that a step happens, or that it means the same as another
	Rule    Kind = "rule"    // write a rule that is right, and brings a module to this IR
)

// An Exercise is a question that the engine judges. It keeps nothing of any student.
type Exercise struct {
	Number                int // in its lesson, from 1
	Kind                  Kind
	Question, Explanation string // HTML; the explanation is for after a right answer
	Source, Passes        string
	Solution              string          // the op's line, the moves or the edited MLIR, by kind
	Goal                  []snapshots.Row // of Reach and Rule
	Subject               []snapshots.Row // of Rule: the module to rewrite

	engine   *engine.Engine
	start    *snapshots.Trace // its snapshot `at` is what the student sees first
	at       int
	goal     string     // in normal form
	subject  string     // the text of Subject
	want     [][]string // of Edit: describes each step that must happen
	without  []string   // of Edit: the ops that an answer may not have
	original string     // of Edit: the module whose meaning must be kept
}

// An Answer is all that a student has done in an exercise.
type Answer struct {
	Line  int    `json:"line"`  // Predict and Reach: the line picked, from 1
	Moves []Move `json:"moves"` // Reach: the rules applied so far
	Text  string `json:"text"`  // Edit and Rule
}

// A Verdict is the engine's reply to an Answer.
type Verdict struct {
	Answer       // as far as it stands: a move that was refused is dropped
	Right, Wrong bool
	Sentence     string
	Refusals     []pass.Attempt // the engine's own reasons
	Evidence     []string       // an input on which the meaning differs, and both outcomes

	Rows  []snapshots.Row // the IR to pick a line from
	Rules []pass.Attempt  // Reach: those that can be tried on the picked op
}

// IsTyped reports whether an answer is a text, which starts as the Source.
func (e *Exercise) IsTyped() bool { return e.Kind == Edit || e.Kind == Rule }

// Opening is the exercise before any answer.
func (e *Exercise) Opening() Verdict {
	return Verdict{Answer: Answer{Text: e.Source}, Rows: rowsOf(e.start, e.at)}
}

func (v Verdict) right(format string, args ...any) Verdict {
	v.Right, v.Sentence = true, fmt.Sprintf(format, args...)
	return v
}

func (v Verdict) wrong(format string, args ...any) Verdict {
	v.Wrong, v.Sentence = true, fmt.Sprintf(format, args...)
	return v
}

// unreadable is the verdict on a text that the engine refused.
func (v Verdict) unreadable(err error) Verdict {
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok && d.Line > 0 {
		v.Line = d.Line
		return v.wrong("Line %d: %s", d.Line, d.Message)
	}
	return v.wrong("The run stopped: %s", messageOf(err))
}

// checkAnswers makes sure that the solution is a right answer, and that the untouched text is not.
func (e *Exercise) checkAnswers(ctx context.Context) error {
	solved, err := e.Judge(ctx, Answer{Text: e.Solution})
	if err != nil {
		return err
	}
	if !solved.Right {
		return fmt.Errorf("the solution is judged wrong: %s", solved.Sentence)
	}
	untouched, err := e.Judge(ctx, Answer{Text: e.Source})
	if untouched.Right {
		return errors.New("the exercise is solved before any edit")
	}
	return err
}

// Judge has the engine try an answer. A wrong answer is no error.
func (e *Exercise) Judge(ctx context.Context, answer Answer) (Verdict, error) {
	switch e.Kind {
	case Predict:
		return e.judgePrediction(ctx, answer)
	case Reach:
		return e.judgeMoves(ctx, answer)
	case Rule:
		return e.judgeRules(ctx, answer)
	}
	return e.judgeEdit(ctx, answer)
}

// setPredict stops the run just before the step that the words describe, or with none before the first.
func (e *Exercise) setPredict(ctx context.Context, words []string) (err error) {
	if e.start, err = e.run(ctx, e.Source, e.Passes, ""); err != nil {
		return err
	}
	next := 1
	if len(words) > 0 {
		if next, err = findStep(e.start, words); err != nil {
			return err
		}
	}
	e.at = next - 1
	row, ok := e.start.Locate(e.at, e.start.Step(next).OpID)
	if !ok || next < 1 || next > e.start.Len() {
		return fmt.Errorf("there is no step here that changes an op, and so nothing to predict")
	}
	e.Solution = row.Text + " // " + e.start.Step(next).Name
	return nil
}

func (e *Exercise) judgePrediction(ctx context.Context, answer Answer) (Verdict, error) {
	v, next := Verdict{Answer: answer, Rows: rowsOf(e.start, e.at)}, e.start.Step(e.at+1)
	if row, _ := e.start.Locate(e.at, next.OpID); row.New == answer.Line {
		return v.right("%s comes next. %s", next.Name, e.start.Summary(next.Name)), nil
	}
	attempts, err := e.explain(ctx, e.start, e.at, answer.Line)
	if i := slices.IndexFunc(attempts, func(a pass.Attempt) bool { return a.Applies }); i >= 0 {
		return v.wrong("%s does match this op, but the pass comes to another one first.", attempts[i].Name), err
	}
	if v.Refusals = attempts; len(attempts) == 0 {
		return v.wrong("The pass has no rule for this op."), err
	}
	return v.wrong("No rule matches this op as it stands."), err
}
