package lessons

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
)

// A fence is a block of MLIR, with the settings that follow ```mlir.
type fence struct {
	start    int // the offset of "mlir" in the file
	settings map[string]string
	body     string
}

// fenceOf returns nil for a node that is no block of MLIR.
func (r *reader) fenceOf(node ast.Node) *fence {
	block, ok := node.(*ast.FencedCodeBlock)
	if !ok || string(block.Language(r.source)) != "mlir" {
		return nil
	}
	f := &fence{
		start: block.Info.Segment.Start, settings: map[string]string{}, body: string(block.Lines().Value(r.source)),
	}
	setting := regexp.MustCompile(`([^\s=]+)(?:=(?:"([^"]*)"|(\S*)))?`)
	for _, match := range setting.FindAllStringSubmatch(string(block.Info.Value(r.source)), -1)[1:] {
		f.settings[match[1]] = match[2] + match[3]
	}
	return f
}

func (f *fence) has(setting string) bool {
	_, ok := f.settings[setting]
	return ok
}

func (f *fence) exerciseKind() Kind {
	for _, kind := range []Kind{Predict, Reach, Edit, Rule} {
		if f != nil && f.has(string(kind)) {
			return kind
		}
	}
	return ""
}

// checkSettings makes sure that a block has passes that exist, and no other setting but those allowed.
func (r *reader) checkSettings(f *fence, allowed ...string) error {
	for _, key := range slices.Sorted(maps.Keys(f.settings)) {
		if key != "passes" && !slices.Contains(allowed, key) {
			return r.errorAt(f.start, "this block has no setting '%s': it takes %s and passes", key,
				strings.Join(allowed, ", "))
		}
	}
	if _, err := r.engine.JoinPipelines(f.settings["passes"]); err != nil {
		return r.errorAt(f.start, "%s", messageOf(err))
	}
	return nil
}

func messageOf(err error) string {
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok {
		return d.Message
	}
	return err.Error()
}

// errorIn places the engine's error in the file, given how many lines of the block come before the text that it read.
func (r *reader) errorIn(f *fence, skipped int, err error) *Error {
	fault := r.errorAt(f.start, "%s", messageOf(err))
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok && d.Line > 0 {
		fault.Line, fault.Column = fault.Line+skipped+d.Line, max(d.Column, 1)
	}
	return fault
}

var moduleName = regexp.MustCompile(`^[\w-]+$`)

func (r *reader) module(f *fence) (*Module, error) {
	name := f.settings["module"]
	if !moduleName.MatchString(name) || r.lesson.Module(name) != nil {
		return nil, r.errorAt(f.start, "a block with settings is an exercise (predict, reach, edit or rule), or has "+
			"module=NAME, with a name of its own in letters, digits, - and _")
	}
	if err := r.checkSettings(f, "module", "fails", "rules", "trace"); err != nil {
		return nil, err
	}
	var m *Module
	var err error
	if f.has("trace") {
		m, err = storedModule(r.folder, name, f.settings["trace"])
	} else {
		written := Module{Name: name, Source: f.body, Pipeline: f.settings["passes"]}
		if f.has("rules") {
			written.Source, written.Rules, _ = strings.Cut(f.body, solutionMark)
		}
		m, err = written.recorded(r.ctx, r.engine)
	}
	switch {
	case err != nil && (m == nil || !f.has("fails")):
		return nil, r.errorIn(f, 0, err)
	case err == nil && f.has("fails"):
		return nil, r.errorAt(f.start, "the module is marked 'fails', but its passes succeed")
	}
	r.lesson.Modules = append(r.lesson.Modules, m)
	return m, nil
}

// solutionMark parts an exercise's module from its solution.
const solutionMark = "// -----\n"

func (r *reader) exercise(f *fence) (*Exercise, error) {
	e := &Exercise{Number: len(r.lesson.Exercises) + 1, Kind: f.exerciseKind(), engine: r.engine}
	r.lesson.Exercises = append(r.lesson.Exercises, e)
	allowed := map[Kind][]string{
		Predict: {"predict", "at"}, Reach: {"reach"}, Rule: {"rule"},
		Edit: {"edit", "want", "same", "same-as-solution", "without"},
	}
	err := r.checkSettings(f, allowed[e.Kind]...)
	if err != nil {
		return nil, err
	}
	e.Passes = f.settings["passes"]
	e.Source, e.Solution, _ = strings.Cut(f.body, solutionMark)
	if e.start, err = e.run(r.ctx, e.Source, "", ""); err != nil {
		return nil, r.errorIn(f, 0, err)
	}
	if (e.Kind == Predict) != (e.Solution == "") {
		return nil, r.errorAt(f.start, "every exercise but predict has its solution after a line '// -----'")
	}
	skipped := strings.Count(e.Source, "\n") + 1
	switch e.Kind {
	case Predict:
		skipped, err = 0, e.setPredict(r.ctx, strings.Fields(f.settings["at"]))
	case Reach:
		err = e.setReach(r.ctx)
	case Rule:
		err = e.setRule(r.ctx)
	case Edit:
		wanted := lists.Map(strings.Split(f.settings["want"], ","), strings.Fields)
		e.want = lists.Filter(wanted, func(words []string) bool { return len(words) > 0 })
		e.without = strings.Fields(strings.ReplaceAll(f.settings["without"], ",", " "))
		switch name := f.settings["same"]; {
		case r.lesson.Module(name) != nil:
			e.original = r.lesson.Module(name).Trace.Generic().Text(0)
		case name != "":
			return nil, r.errorAt(f.start, "there is no module '%s' above this exercise", name)
		case f.has("same"):
			e.original = e.start.Text(0)
		case f.has("same-as-solution"):
			e.original = e.Solution
		}
		err = e.checkEdit(r.ctx)
	}
	if err != nil {
		return nil, r.errorIn(f, skipped, err)
	}
	return e, nil
}
