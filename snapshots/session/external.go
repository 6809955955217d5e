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

// Compiler returns the one of [Config.Compilers] that has a name.
func (m *Manager) Compiler(name string) (*external.Compiler, error) {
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
