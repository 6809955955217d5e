package session

import (
	"context"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

// An outsideRecorder writes a whole trace, snapshot 0 included, from a log or another compiler.
type outsideRecorder func(context.Context) error

func (record outsideRecorder) perform(ctx context.Context, _ action) error { return record(ctx) }

// isLog tells a log from a module. One dump with its header is a module, if there are passes to run on it.
func (in Input) isLog() bool {
	return external.IsLog(in.Source) && (strings.TrimSpace(in.Pipeline) == "" || strings.Count(in.Source, "IR Dump ") > 1)
}

func importLog(log string) func(*snapshots.Builder) recorder {
	return func(b *snapshots.Builder) recorder {
		return outsideRecorder(func(ctx context.Context) error { return external.Import(ctx, b, strings.NewReader(log)) })
	}
}

func (m *Manager) compiler(name string) (*external.Compiler, error) {
	for _, c := range m.config.Compilers {
		if c.Name() == name {
			return c, nil
		}
	}
	return nil, invalid("compiler", "this server has no compiler %q: they are named on its command line, with --compiler", name)
}

func runCompiler(c *external.Compiler, in Input) func(*snapshots.Builder) recorder {
	request := external.Request{Source: in.Source, Pipeline: in.Pipeline}
	if len(in.Probe) > 0 {
		request.Probe = func(pass int) bool { return slices.Contains(in.Probe, pass) }
	}
	return func(b *snapshots.Builder) recorder {
		return outsideRecorder(func(ctx context.Context) error { return c.Record(ctx, b, request) })
	}
}

// A Catalog lists what a session can run.
type Catalog struct {
	Passes    []PassInfo `json:"passes"`
	Compilers []string   `json:"compilers"`
}

// PassInfo describes a pass.
type PassInfo struct {
	Name    string       `json:"name"`
	Summary string       `json:"summary"`
	Options []OptionInfo `json:"options"`
}

// OptionInfo describes an option of a pass.
type OptionInfo struct {
	Name    string   `json:"name"`
	Default string   `json:"default"`
	Summary string   `json:"summary"`
	Choices []string `json:"choices,omitempty"`
}

// Catalog returns the passes of a compiler, or the built-in ones for "", and the names of all compilers.
func (m *Manager) Catalog(ctx context.Context, compiler string) (Catalog, error) {
	catalog := Catalog{Passes: []PassInfo{}, Compilers: []string{}}
	for _, c := range m.config.Compilers {
		catalog.Compilers = append(catalog.Compilers, c.Name())
	}
	if compiler == "" {
		catalog.Passes = m.engine.passes()
		return catalog, nil
	}
	c, err := m.compiler(compiler)
	if err != nil {
		return catalog, err
	}
	passes, err := c.Passes(ctx)
	for _, p := range passes {
		info := PassInfo{Name: p.Name, Summary: p.Summary, Options: []OptionInfo{}}
		for _, o := range p.Options {
			info.Options = append(info.Options, OptionInfo{Name: o.Name, Summary: o.Summary, Choices: o.Choices})
		}
		catalog.Passes = append(catalog.Passes, info)
	}
	return catalog, err
}
