package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/internal/suggest"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// passFlags reads a command line in mlir-opt's spelling: one dash or two, and passes in order.
type passFlags struct {
	*flag.FlagSet
	pipeline pass.Pipeline
	parse    asm.Config
	// file is the one argument that is no flag, or "-".
	file string
	// fault is the error of a pass's flag, without package flag's wording around it.
	fault error
}

func newPassFlags(cmd *cobra.Command) *passFlags {
	registry := passes.Registry()
	f := &passFlags{FlagSet: flag.NewFlagSet(cmd.Name(), flag.ContinueOnError), parse: asm.Config{Registry: registry.Dialects()}}
	f.SetOutput(io.Discard)
	addPipeline := func(text string) error {
		pipeline, err := registry.Parse(text)
		if d, located := errors.AsType[*ir.Diagnostic](err); located {
			err = fmt.Errorf("--pass-pipeline, column %d: %s", d.Column, d.Message)
		} else if err == nil {
			f.pipeline.Stages = append(f.pipeline.Stages, pipeline.Stages...)
		}
		f.fault = err
		return err
	}
	f.Func("pass-pipeline", "run a `pipeline` like 'builtin.module(func.func(cse))'", addPipeline)
	f.Func("p", "short for --pass-pipeline", addPipeline)
	f.BoolVar(&f.parse.AllowUnregistered, "allow-unregistered-dialect", false, "carry ops of unknown dialects in generic form")
	f.IntVar(&f.parse.MaxInput, "max-input", asm.DefaultMaxInput, "refuse an input of more `bytes`")
	f.IntVar(&f.parse.MaxNesting, "max-nesting", asm.DefaultMaxNesting, "refuse an input nested more `levels` deep")
	return f
}

// read parses the arguments. It returns flag.ErrHelp once it has printed the help that they ask for.
func (f *passFlags) read(cmd *cobra.Command, args []string) error {
	registry := passes.Registry()
	for len(args) > 0 {
		name, options, _ := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		var err error
		switch isFlag := len(args[0]) > 1 && args[0][0] == '-'; {
		case !isFlag && f.file != "":
			err = fmt.Errorf("expected one input file, but got %s and %s", f.file, args[0])
		case !isFlag:
			f.file, args = args[0], args[1:]
		case name == "h" || name == "help":
			f.help(cmd)
			return flag.ErrHelp
		case f.Lookup(name) != nil:
			args, err = f.readFlag(f.Lookup(name), args)
		case registry.Lookup(name) == nil:
			err = f.unknown(name)
		default:
			var stage *pass.Stage
			stage, err = registry.Stage(name, options)
			f.pipeline.Stages, args = append(f.pipeline.Stages, stage), args[1:]
		}
		if err != nil {
			return usageError{err}
		}
	}
	if f.file == "" {
		f.file = "-"
	}
	return nil
}

// readFlag parses the first flag of args, with its value, and returns the rest.
func (f *passFlags) readFlag(known *flag.Flag, args []string) ([]string, error) {
	n := 1
	if b, ok := known.Value.(interface{ IsBoolFlag() bool }); (!ok || !b.IsBoolFlag()) && !strings.Contains(args[0], "=") {
		n = min(2, len(args))
	}
	err := f.Parse(args[:n])
	if f.fault != nil {
		err = f.fault
	}
	return args[n:], err
}

func (f *passFlags) unknown(name string) error {
	var names []string
	f.VisitAll(func(known *flag.Flag) { names = append(names, known.Name) })
	for _, p := range passes.Registry().All() {
		names = append(names, p.Name)
	}
	hint := suggest.Hint(name, names)
	if hint == "" {
		hint = "; to step through another compiler's passes, use `explorer trace --compiler PATH`"
	}
	return fmt.Errorf("no pass or flag '%s' is built in%s", name, hint)
}

func (f *passFlags) help(cmd *cobra.Command) {
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "%s\n\nUsage:\n  explorer %s\n\nFlags:\n", cmd.Short, cmd.Use)
	f.SetOutput(out)
	f.PrintDefaults()
	fmt.Fprintln(out, "\nPasses, which run in the order given; options go in quotes, as in --canonicalize=\"top-down=false\":")
	for _, p := range passes.Registry().All() {
		fmt.Fprintf(out, "  --%s\n    \t%s\n", p.Name, p.Summary)
		for _, o := range p.Options {
			fmt.Fprintf(out, "      %s=%s\n    \t  %s\n", o.Name, o.Default, o.Summary)
		}
	}
}

// passCommand completes a command whose flags are passFlags. Define declares its own, and returns what it does.
func passCommand(cmd *cobra.Command, define func(*passFlags) func() error) *cobra.Command {
	cmd.DisableFlagParsing = true
	cmd.SetHelpFunc(func(*cobra.Command, []string) {
		f := newPassFlags(cmd)
		define(f)
		f.help(cmd)
	})
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		f := newPassFlags(cmd)
		do := define(f)
		if err := f.read(cmd, args); errors.Is(err, flag.ErrHelp) {
			return nil
		} else if err != nil {
			return err
		}
		return do()
	}
	return cmd
}
