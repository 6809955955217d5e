package session

import "github.com/irexplorer/irexplorer/snapshots"

// noEngine serves logs and other compilers only, until the built-in recorder exists.
type noEngine struct{}

func newEngine(Config) engine { return noEngine{} }

func (noEngine) passes() []PassInfo { return []PassInfo{} }

func (noEngine) spell(pipeline string) (string, error) { return pipeline, nil }

func (noEngine) parse(Input) (func(*snapshots.Builder) recorder, error) {
	return nil, invalid("source", "the built-in passes cannot be recorded yet")
}
