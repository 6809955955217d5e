package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/snapshots/record"
)

// runFlags are the flags that say how to run some passes on a file.
type runFlags struct {
	app
	config            engine.Config
	allowUnregistered bool
	without           []string
	rules             string
	lit               litFlags
	needsNoPasses     bool

	compiler   string
	external   external.Options
	passesOnly bool
}

func defineInputLimits(flags *pflag.FlagSet, config *engine.Config) {
	flags.IntVar(&config.MaxInput, "max-input", asm.DefaultMaxInput, "refuse an input of more `bytes`")
	flags.IntVar(&config.MaxNesting, "max-nesting", asm.DefaultMaxNesting, "refuse an input nested more `levels` deep")
}

// defineRecorder declares the flags that say how a compiler gets the recorder.
func defineRecorder(flags *pflag.FlagSet, options *external.Options) {
	flags.StringVar(&options.BuildTree, "compiler-build", "", "find the headers of the compiler's MLIR from this `DIR`")
	flags.StringVar(&options.Plugin, "plugin", "", "load this `LIBRARY` as the recorder, or none; see explorer plugin")
}

// defineBuiltIn declares the flags for running the built-in passes.
func (f *runFlags) defineBuiltIn(flags *pflag.FlagSet) {
	defineInputLimits(flags, &f.config)
	flags.BoolVar(&f.allowUnregistered, "allow-unregistered-dialect", false, "carry unknown dialects in generic form")
	flags.BoolVar(&f.config.Serial, "mlir-disable-threading", false, "run passes on one function at a time")
	defineRules(flags, &f.rules)
	flags.StringArrayVar(&f.without, "without", nil, "leave out the pattern or fold of this `name`; may be repeated")
}

// define declares the flags for recording the built-in passes or a compiler's.
func (f *runFlags) define(flags *pflag.FlagSet) {
	f.defineBuiltIn(flags)
	f.lit.define(flags)
	flags.IntVar(&f.config.MaxSteps, "max-steps", record.DefaultMaxSteps, "stop after so many `steps`")
	flags.StringVar(&f.compiler, "compiler", "",
		"run the passes with the *-opt at `PATH`, which gets all unknown flags")
	defineRecorder(flags, &f.external)
	flags.BoolVar(&f.passesOnly, "passes-only", false, "do not look for that compiler's patterns")
	flags.DurationVar(&f.external.Timeout, "compiler-timeout", external.DefaultTimeout, "limit each of its runs")
	flags.IntVar(&f.external.MaxOutput, "compiler-max-output", external.DefaultMaxOutput, "limit its output's `bytes`")
}

// A job is an input from the command line, with the engine that is to record it.
type job struct {
	engine *engine.Engine
	input  engine.Input
	source *source
}

// prepare checks the passes and reads the file.
func (f *runFlags) prepare(cmd *cobra.Command, args passArguments) (*job, error) {
	config, in := f.config, engine.Input{Disabled: f.without, IsModule: true}
	if f.compiler == "" {
		// The passes are checked first, since reading a terminal would wait.
		if _, err := f.pipeline(cmd, args.others); err != nil {
			return nil, err
		}
	}
	src, err := readSoleInput(cmd, args.file, config.MaxInput)
	if err != nil {
		return nil, err
	}
	text, own, err := f.lit.choose(cmd, src, len(args.others) > 0)
	if err != nil {
		return nil, src.fail(err)
	}
	if len(args.others)+len(own.Flags) == 0 && !f.needsNoPasses {
		cmd.PrintErrf("warning: no pass was given, and %s names none in a RUN line, so there are no steps\n", src.name)
	}
	in.Name, in.Source = src.name, text
	if err := readRules(cmd, f.app, f.rules, &in); err != nil {
		return nil, err
	}
	allowUnregistered := f.allowUnregistered || own.AllowUnregistered
	config.Passes, config.AllowFiles, config.KnownDialectsOnly = f.passes, true, !allowUnregistered
	config.Report, config.Stdout = src.report, cmd.ErrOrStderr()
	config.Progress = progressReporter(cmd, "finding patterns")
	if f.compiler == "" {
		pipeline, err := f.pipeline(cmd, append(args.others, own.Flags...))
		if err != nil {
			return nil, err
		}
		in.Pipeline = pipeline.String()
		j := &job{engine.New(config), in, src}
		return j, j.engine.CheckRulesApply(in)
	}

	f.external.Say = func(line string) { cmd.PrintErrln(line) }
	compiler, err := external.NewCompiler(f.compiler, f.external)
	if err != nil {
		return nil, err
	}
	config.Compilers = []*external.Compiler{compiler}
	// What a file names is a pipeline, which can hold only passes. Flags could load a library.
	in.Compiler, in.Flags, in.Pipeline = compiler.Name(), args.others, passArguments{others: own.Flags}.list()
	in.PassesOnly, in.ProbeAll = f.passesOnly, !f.passesOnly
	if allowUnregistered {
		in.Flags = append(in.Flags, "--allow-unregistered-dialect")
	}
	return &job{engine.New(config), in, src}, nil
}

// interruptible returns a context that a signal cancels. A compiler has a process group of its own, which the
// terminal's signals do not reach. A second signal ends the process at once.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
