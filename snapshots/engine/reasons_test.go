package engine_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// ownCases returns each input of the command line's scripts, with each list of passes that its script gives it.
func ownCases(t *testing.T) (cases []engine.Input) {
	command := regexp.MustCompile(`(?m)^exec explorer (?:opt|trace|why) (.*)`)
	word := regexp.MustCompile(`(?:[^\s']|'[^']*')+`)
	err := filepath.WalkDir("../../cmd/explorer/testdata/script", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".txtar" {
			return err
		}
		data, err := os.ReadFile(path)
		archive := txtar.Parse(data)
		for _, match := range command.FindAllStringSubmatch(string(archive.Comment), -1) {
			var flags []string
			words := word.FindAllString(match[1], -1)
			for _, w := range words {
				if _, err := passes.Registry().Parse(w); err == nil && w[0] == '-' {
					flags = append(flags, w)
				}
			}
			for _, file := range archive.Files {
				if len(flags) == 0 || !slices.Contains(words, file.Name) {
					continue
				}
				for part := range strings.SplitSeq(string(file.Data), "// -----\n") {
					in := engine.Input{Name: path + "/" + file.Name, Source: part, Pipeline: strings.Join(flags, " ")}
					same := func(c engine.Input) bool { return c.Source == in.Source && c.Pipeline == in.Pipeline }
					if !slices.ContainsFunc(cases, same) {
						cases = append(cases, in)
					}
				}
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

// A trier presses Apply, as the page does, on the rules that it is told about.
type trier struct {
	*testing.T
	engine *engine.Engine
	// tried counts the answers of each rule that were put to the test, and applied has the rules that did apply.
	tried   map[pass.Attempt]int
	applied map[string]bool
}

func (t trier) ask(run engine.Run, step int, op snapshots.OpID) {
	row, found := run.Trace.Locate(step, op)
	if !found {
		return
	}
	answer, err := t.engine.Explain(t.Context(), run, engine.Question{Step: step, Op: op})
	if err != nil {
		t.Errorf("%s, step %d, %s: %v", run.Name, step, row.Text, err)
	}
	for _, a := range answer.Attempts {
		const oftenEnough = 4
		kind := pass.Attempt{Name: a.Name, Summary: a.Summary, Applies: a.Applies}
		if t.tried[kind]++; t.tried[kind] > oftenEnough {
			continue
		}
		change := engine.Change{Step: &step, Pipeline: a.Pass, Apply: &engine.Apply{Line: row.New, Pattern: a.Name}}
		fork, err := t.engine.Fork(run, change)
		if err != nil {
			t.Fatal(err)
		}
		after, err := t.engine.Record(t.Context(), fork.Input)
		switch changed := after.Trace.Text(0) != after.Trace.Text(after.Trace.Len()); {
		case a.Applies && (err != nil || !changed):
			t.Errorf("%s, step %d: %s is said to apply to %s, and changes nothing: %v", run.Name, step, a.Name,
				row.Text, err)
		case !a.Applies && (a.Reason == "" || changed || err == nil ||
			!strings.Contains(err.Error(), "does not apply")):
			t.Errorf("%s, step %d: %s declines %s since %q, yet: %v", run.Name, step, a.Name, row.Text, a.Reason, err)
		case a.Applies:
			t.applied[a.Name] = true
		}
	}
}

func TestARuleAppliesExactlyWhereItIsSaidTo(t *testing.T) {
	registry := passes.Registry()
	try := trier{t, engine.New(engine.Config{Passes: registry}), map[pass.Attempt]int{}, map[string]bool{}}
	fired := map[string]int{}
	for _, in := range ownCases(t) {
		run, _ := try.engine.Record(t.Context(), in) // some are meant to fail
		if run.Trace == nil {
			continue
		}
		for step := range run.Trace.Steps(1, run.Trace.Len()) {
			if fired[step.Name]++; fired[step.Name] <= 3 || !try.applied[step.Name] && fired[step.Name] <= 20 {
				try.ask(run, step.Index-1, step.OpID)
			}
			// A rule may be offered on another op than the one that names its step.
			for _, event := range step.Events {
				if !try.applied[step.Name] && fired[step.Name] <= 3 {
					try.ask(run, step.Index-1, event.Op)
				}
			}
		}
		// The ops that are left over are those of which one asks why.
		rows, _ := run.Trace.Rows(run.Trace.Len(), 0, 12)
		for _, row := range rows {
			try.ask(run, run.Trace.Len(), row.Op)
		}
	}
	var missing []string
	for _, p := range registry.All() {
		if p.Patterns == nil {
			continue
		}
		for _, rule := range p.Patterns(registry.Dialects()) {
			if rule.Apply != nil && fired[rule.Name] > 0 && !try.applied[rule.Name] &&
				!slices.Contains(missing, rule.Name) {
				missing = append(missing, rule.Name)
			}
		}
	}
	if len(missing) > 0 {
		t.Errorf("%d rules were applied, but these never: %v", len(try.applied), missing)
	}
}
