// Package pass defines what a pass is, reads pipelines in mlir-opt's spellings, and runs them.
//
// Start with [Pass]. A [Registry] turns text into a [Pipeline], and [Pipeline.Run] is the pass manager.
package pass

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/suggest"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

// A Pass is a transformation that users can name in a pipeline.
type Pass struct {
	// Name is the flag, without dashes.
	Name string
	// Summary is one sentence for learners.
	Summary string
	Options []Option
	// Anchor names the only kind of op that the pass runs on, like "func.func". If "", it runs on any.
	Anchor string
	// Hidden keeps a second spelling of a pass out of lists.
	Hidden bool
	// TakesRules is set if the pass may apply the rules of [Registry.WithRules].
	TakesRules bool
	// Patterns lists the rules that the pass may apply, for the reference pages; only Name, Summary and Root matter.
	Patterns func(*ir.Registry) []*rewrite.Pattern
	// New configures the pass. It runs once, when the pipeline is read.
	New func(Settings) (*Instance, error)
}

func (p *Pass) runsOn(op *ir.Op) bool { return p.Anchor == "" || op.Name() == p.Anchor }

// An Instance is a configured pass. Its functions may be called from several goroutines, on different ops.
type Instance struct {
	// Run transforms what op holds. Every change goes through env.Rewriter, within a step.
	Run func(env *Env, op *ir.Op) error
	// Prepare, if set, reads the module before the pass runs on any part of it, and returns a Run that knows what it
	// found. That is how a Local pass learns of other functions.
	Prepare func(module *ir.Op) func(env *Env, op *ir.Op) error
	// Local promises that running on each function of a module alone gives the same result as running on the module,
	// and that nothing outside the function changes. Functions then run side by side.
	Local bool
	// Rules returns, as patterns, everything that the pass could do to op: folds, hoists and promotions too. Trying
	// them on a copy of the IR answers "why not?", and trying one applies it by hand.
	Rules func(op *ir.Op) []*rewrite.Pattern
}

// Always returns the New of a pass whose options, if it has any, change nothing.
func Always(instance Instance) func(Settings) (*Instance, error) {
	return func(Settings) (*Instance, error) { return &instance, nil }
}

// An Option is a setting of a pass.
type Option struct {
	Name, Summary string
	// Default also gives the option's type: "true" and "false" make it a boolean, and a number an integer.
	Default string
	// Choices, if any, are the values allowed.
	Choices []string
}

func (o *Option) isBool() bool { return o.Default == "true" || o.Default == "false" }

func (o *Option) check(value string) error {
	_, notNumeric := strconv.Atoi(o.Default)
	_, notBool := strconv.ParseBool(value)
	_, notInt := strconv.Atoi(value)
	switch {
	case o.isBool() && notBool != nil:
		return fmt.Errorf("option '%s' takes true or false, not '%s'", o.Name, value)
	case notNumeric == nil && notInt != nil:
		return fmt.Errorf("option '%s' takes a whole number, not '%s'", o.Name, value)
	case len(o.Choices) > 0 && !slices.Contains(o.Choices, value):
		return fmt.Errorf("option '%s' takes one of %s, not '%s'%s",
			o.Name, strings.Join(o.Choices, ", "), value, suggest.Hint(value, o.Choices))
	}
	return nil
}

// Settings are the checked options of one use of a pass.
type Settings struct {
	// Dialects are those of the IR that the pass will see.
	Dialects *ir.Registry
	// Passes is the registry that the pass came from, for a pass that runs others.
	Passes *Registry

	values map[string]string
}

// String returns an option's value.
func (s Settings) String(name string) string { return s.values[name] }

// Bool returns a boolean option.
func (s Settings) Bool(name string) bool {
	value, _ := strconv.ParseBool(s.String(name)) // Checked when it was read.
	return value
}

// Int returns an integer option.
func (s Settings) Int(name string) int {
	value, _ := strconv.Atoi(s.String(name)) // Checked when it was read.
	return value
}

// List returns an option's comma-separated values.
func (s Settings) List(name string) []string {
	return lists.Map(splitOutsideBrackets(s.String(name), ","), unquote)
}

// A Registry is the set of passes that pipelines may name.
type Registry struct {
	dialects *ir.Registry
	passes   []*Pass
	rules    []*rewrite.Pattern
}

// NewRegistry returns a registry of passes for IR of the given dialects.
func NewRegistry(dialects *ir.Registry, passes ...*Pass) *Registry {
	return &Registry{dialects: dialects, passes: slices.Clone(passes)}
}

// With returns a registry that also has some more dialects and passes.
func (r *Registry) With(dialects []*ir.Dialect, passes ...*Pass) *Registry {
	all := ir.NewRegistry(slices.Concat(r.dialects.Dialects(), dialects)...)
	return &Registry{all, slices.Concat(r.passes, passes), r.rules}
}

// WithRules returns a registry whose canonicalize tries a user's rules ahead of its own.
func (r *Registry) WithRules(rules []*rewrite.Pattern) *Registry {
	return &Registry{r.dialects, r.passes, rules}
}

// Rules returns the user's rules.
func (r *Registry) Rules() []*rewrite.Pattern { return r.rules }

// Dialects returns the dialects that the passes work on.
func (r *Registry) Dialects() *ir.Registry { return r.dialects }

// Lookup returns the pass of that name, or nil.
func (r *Registry) Lookup(name string) *Pass {
	if i := slices.IndexFunc(r.passes, func(p *Pass) bool { return p.Name == name }); i >= 0 {
		return r.passes[i]
	}
	return nil
}

// All returns the passes that are not hidden.
func (r *Registry) All() []*Pass {
	return lists.Filter(r.passes, func(p *Pass) bool { return !p.Hidden })
}
