package engine

import (
	"context"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

// A producer makes Traces, and answers what it can about them: the built-in passes, another compiler, or a log.
type producer interface {
	abilities() Abilities
	// passes lists what a pipeline may name.
	passes(ctx context.Context) ([]PassInfo, error)
	// otherFlags returns the flags of an input that name no pass.
	otherFlags(ctx context.Context, in Input) []string
	// read checks an input, and returns the way to record it. Its errors are *InputError.
	read(ctx context.Context, in Input) (*reading, error)
	explain(ctx context.Context, run Run, q Question) (Explanation, error)
}

// A reading is an input that a producer has accepted.
type reading struct {
	producer string // for the Trace's header
	// start returns what performs actions into a Builder. With once, there is only one.
	start func(b *snapshots.Builder, once bool) (performer, error)
}

type performer func(context.Context, Action) error

// Abilities tell what the producer of a run can do besides recording it. Views ask these, never which producer it is.
type Abilities struct {
	Explain bool // say why a rule does not apply to an op
	Apply   bool // apply one rule by hand
	Without bool // run again without some rules
	Extend  bool // add passes to the end of the same Trace
	Repeat  bool // run its passes on other inputs, as reducing does
	Rules   bool // take a user's rules
	Probe   bool // open a pass into its patterns on request
}

// Abilities tells what can be asked about a run.
func (e *Engine) Abilities(run Run) Abilities { return e.producerOf(run).abilities() }

// producerFor returns the producer that is to record an input.
func (e *Engine) producerFor(in Input) (producer, error) {
	if in.isLog() {
		return logReader{}, nil
	}
	return e.producerNamed(in.Compiler)
}

func (e *Engine) producerNamed(name string) (producer, error) {
	if name == "" {
		return builtIn{e}, nil
	}
	for _, c := range e.config.Compilers {
		if c.Name() == name {
			return compiler{Engine: e, program: c}, nil
		}
	}
	return nil, Invalid("compiler", "this server has no compiler %q: its operator names them when starting it", name)
}

// producerOf returns the producer that made a run. That of a compiler which is not at hand tells no more than a log.
func (e *Engine) producerOf(run Run) producer {
	header := run.Trace.Header()
	name := header.Producer
	switch {
	case name == builtInName, name == "" && !header.Inferred && !run.isLog():
		return builtIn{e}
	case name == "":
		return logReader{}
	}
	found, _ := e.producerNamed(name)
	if own, ok := found.(compiler); ok {
		own.byDumps = !header.ByIdentity
		return own
	}
	return logReader{absent: name}
}

// PassInfo describes a pass that a pipeline may name.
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

// Passes lists the passes of a compiler, or with "" the built-in ones.
func (e *Engine) Passes(ctx context.Context, compiler string) ([]PassInfo, error) {
	p, err := e.producerNamed(compiler)
	if err != nil {
		return nil, err
	}
	return p.passes(ctx)
}

// logReader makes a Trace of a log of IR dumps.
type logReader struct {
	absent string // the compiler that made the trace, if it is no log
}

func (logReader) abilities() Abilities { return Abilities{} }

func (logReader) passes(context.Context) ([]PassInfo, error) { return nil, nil }

func (logReader) otherFlags(context.Context, Input) []string { return nil }

func (logReader) read(_ context.Context, in Input) (*reading, error) {
	return &reading{start: func(b *snapshots.Builder, _ bool) (performer, error) {
		return func(ctx context.Context, _ Action) error {
			return external.Import(ctx, b, strings.NewReader(in.Source))
		}, nil
	}}, nil
}

func (l logReader) explain(context.Context, Run, Question) (Explanation, error) {
	if l.absent != "" {
		return Explanation{Note: "Only " + l.absent + " can tell which patterns it tried, and it is not at hand."}, nil
	}
	return Explanation{Note: "A log does not tell which patterns were tried. The compiler that printed it can."}, nil
}
