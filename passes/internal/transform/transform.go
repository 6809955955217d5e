// Package transform runs transform scripts, and loads the libraries that they draw on.
//
// Each transform op is one step, with the rewrites that it causes nested under it and the script's handles as a note.
// Start with apply.go, which runs one op. The state maps handles to what they point to (state.go), follows the payload
// as it is rewritten (tracking.go) and invalidates what an op consumes (consume.go).
package transform

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/internal/suggest"
	"github.com/irexplorer/irexplorer/ir"
	dialect "github.com/irexplorer/irexplorer/ir/dialect/transform"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

const interpreterName = "transform-interpreter"

// Interpreter is --transform-interpreter.
var Interpreter = &pass.Pass{
	Name:    interpreterName,
	Summary: "Runs a transform script, which picks ops by handle and rewrites them.",
	Options: []pass.Option{
		{Name: "entry-point", Default: "__transform_main", Summary: "The named sequence to start from."},
		{Name: "debug-payload-root-tag", Summary: "Take the op with this transform.target_tag as the payload's root."},
		{
			Name:    "debug-bind-trailing-args",
			Summary: "Further arguments: ops by name, ^name for their results, or #1;2 for integers.",
		},
		{
			Name: "disable-expensive-checks", Default: "false",
			Summary: "Invalidate only a consumed handle, and not others into its payload.",
		},
	},
	Patterns:   listRules,
	TakesRules: true, // A script can run canonicalize.
	New: func(s pass.Settings) (*pass.Instance, error) {
		return &pass.Instance{Run: func(env *pass.Env, op *ir.Op) error { return interpret(s, env, op) }}, nil
	},
}

func interpret(settings pass.Settings, env *pass.Env, anchor *ir.Op) error {
	root, err := payloadRoot(anchor, settings.String("debug-payload-root-tag"))
	if err != nil {
		return err
	}
	library, err := link(env.Shared.Libraries, settings.Dialects)
	if err != nil {
		return err
	}
	entry, err := entryPoint(anchor, library, settings.String("entry-point"))
	if err != nil {
		return err
	}
	s := newState(env, settings.Passes, root)
	s.ownHandlesOnly = settings.Bool("disable-expensive-checks")
	for _, spec := range settings.List("debug-bind-trailing-args") {
		bound, err := trailingArgument(root, spec)
		if err != nil {
			return err
		}
		s.trailing = append(s.trailing, bound)
	}
	if library != nil && !library.Contains(entry) {
		entry, err = importLibrary(env.Rewriter, entry, library, settings.Dialects)
		if err != nil {
			return err
		}
	}
	warnOfIdleMarks(env, entry.Parent())
	return s.run(entry)
}

// importLibrary merges a library into the module of the entry point, and returns what then stands for that.
func importLibrary(rw *rewrite.Rewriter, entry, library *ir.Op, dialects *ir.Registry) (*ir.Op, error) {
	table := entry.Enclosing(ir.SymbolTable)
	if table == nil {
		return nil, entry.Errorf("needs a module around it, to take in the libraries")
	}
	plan, err := planMerge(table, library)
	if err != nil {
		return nil, err
	}
	rw.Begin(mergeLibraryStep.On(table))
	plan.apply(rw)
	rw.End()
	if entry.Erased() {
		entry = table.Symbol(entry.SymbolName())
	}
	return entry, ir.Verify(table, dialects)
}

// warnOfIdleMarks points out arguments that cost their callers a handle for nothing.
func warnOfIdleMarks(env *pass.Env, table *ir.Op) {
	for sequence := range table.Region(0).PreOrder() {
		if !sequence.Is(dialect.NamedSequence) {
			continue
		}
		for _, i := range dialect.NeedlesslyConsumed(sequence) {
			env.Report(sequence.Diagnose(ir.Warning,
				"argument #%d of @%s is marked as consumed, but nothing consumes it", i, sequence.SymbolName()))
		}
	}
}

func payloadRoot(anchor *ir.Op, tag string) (*ir.Op, error) {
	if tag == "" {
		return anchor, nil
	}
	isTagged := func(op *ir.Op) bool { return op.StringAttr(script.TargetTag) == tag }
	switch tagged := lists.Filter(slices.Collect(anchor.PostOrder()), isTagged); len(tagged) {
	case 0:
		return nil, anchor.Diagnose(ir.Error, "no op has the attribute %s = %q", script.TargetTag, tag)
	case 1:
		return tagged[0], nil
	default:
		d := tagged[1].Diagnose(ir.Error, "two ops have the target tag %q", tag)
		return nil, d.WithNote(tagged[0], "this is the other")
	}
}

// entryPoint looks among the anchor's own ops, then deeper within it, and then in the library, which may be nil.
func entryPoint(anchor, library *ir.Op, name string) (*ir.Op, error) {
	var names []string
	for _, holder := range []*ir.Op{anchor, library} {
		if holder == nil {
			continue
		}
		if op := holder.Symbol(name); op.Is(dialect.NamedSequence) {
			return op, nil
		}
		for op := range holder.PreOrder() {
			if op == holder || !op.Is(dialect.NamedSequence) {
				continue
			}
			if op.SymbolName() == name {
				return op, nil
			}
			names = append(names, op.SymbolName())
		}
	}
	return nil, anchor.Diagnose(ir.Error, "neither the input nor a library has a named sequence @%s to start from%s",
		name, suggest.Hint(name, names))
}

// trailingArgument returns what one item of debug-bind-trailing-args stands for.
func trailingArgument(root *ir.Op, spec string) (bound payload, err error) {
	if numbers, ok := strings.CutPrefix(spec, "#"); ok {
		for text := range strings.SplitSeq(numbers, ";") {
			n, err := strconv.ParseInt(text, 10, 64)
			if err != nil {
				return nil, fmt.Errorf("debug-bind-trailing-args: '%s' is no integer", text)
			}
			bound = append(bound, number(n))
		}
		return bound, nil
	}
	name, wantsResults := strings.CutPrefix(spec, "^")
	for op := range root.PostOrder() {
		switch {
		case op.Name() != name:
		case wantsResults:
			bound = append(bound, ofValues(op.Results()...)...)
		default:
			bound = append(bound, entity{Op: op})
		}
	}
	return bound, nil
}
