package cli

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
	"github.com/irexplorer/irexplorer/snapshots/external"
	"github.com/irexplorer/irexplorer/web/views"
)

// exportRun is one `explorer export`.
type exportRun struct {
	app
	step                        stepFlag
	html, test, report, lessons bool
	compiler, output            string
	external                    external.Options
}

func (a app) exportCommand() *cobra.Command {
	e := &exportRun{app: a}
	cmd := &cobra.Command{
		Use:   "export TRACE --html | --test --step N | --report [--step N] | --lessons [DIR] -o SITE",
		Short: "Print a page that steps offline, a step as a lit and FileCheck test, a bug report, or a course",
		Args: func(cmd *cobra.Command, args []string) error {
			if e.lessons {
				return cobra.MaximumNArgs(1)(cmd, args)
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return e.run(cmd, append(args, "")[0]) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&e.html, "html", false, "print one HTML file that needs no server")
	flags.BoolVar(&e.test, "test", false, "print a test of the step, on a reduced input")
	flags.BoolVar(&e.report, "report", false,
		"print Markdown on the step: by default the failure, or the first to differ")
	flags.BoolVar(&e.lessons, "lessons", false, "write the lessons of DIR, or the built-in ones, as static pages")
	flags.Var(&e.step, "step", "the step to test or report, or at which the page opens")
	flags.StringVarP(&e.output, "output", "o", "-", "write to this `file`")
	flags.StringVar(&e.compiler, "compiler", "", "reduce a trace that was recorded elsewhere with the *-opt at `PATH`")
	defineRecorder(flags, &e.external)
	return cmd
}

func (e *exportRun) run(cmd *cobra.Command, path string) error {
	hasStep := cmd.Flags().Changed("step")
	switch {
	case count(e.html, e.test, e.report, e.lessons) != 1:
		return usagef("give one of --html, --test, --report and --lessons")
	case e.lessons:
		return e.course(cmd, path)
	case e.test && !hasStep:
		return usagef("--test needs --step")
	}
	if err := refuseOverwrite(cmd, e.output, path); err != nil {
		return err
	}
	trace, err := openTrace(cmd, path)
	if err != nil {
		return err
	}
	step, err := e.step.in(trace)
	if err != nil {
		return err
	}
	if e.html {
		if !hasStep {
			step = 1
		}
		return e.page(cmd, trace, step)
	}
	eng, run, err := e.engineFor(cmd, path, trace)
	if err != nil {
		return err
	}
	export := eng.Test
	if e.report {
		export = eng.Report
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	text, err := export(ctx, run, step)
	if err != nil {
		return err
	}
	return writeOutput(cmd, e.output, writing(text))
}

func count(flags ...bool) (n int) {
	for _, set := range flags {
		if set {
			n++
		}
	}
	return n
}

func (e *exportRun) page(cmd *cobra.Command, trace *snapshots.Trace, step int) error {
	if trace.Len() > views.OfflineSteps {
		cmd.PrintErrf("warning: a page holds %d steps; of these %d it has those around step %d (--step)\n",
			views.OfflineSteps, trace.Len(), step)
	}
	return writeOutput(cmd, e.output, func(w io.Writer) error { return views.Export(cmd.Context(), w, trace, step) })
}

// engineFor returns an engine that can run a trace's passes again, if their compiler is known.
func (e *exportRun) engineFor(
	cmd *cobra.Command, path string, trace *snapshots.Trace,
) (*engine.Engine, engine.Run, error) {
	config, run, past := engine.Config{Passes: e.passes}, engine.RunOf(trace), recallRun(path)
	if past.Compiler != "" {
		run.Pipeline, run.Flags, run.Disabled = past.Pipeline, past.Flags, past.Without
	}
	options := e.external
	options.Plugin, options.BuildTree = cmp.Or(options.Plugin, past.Plugin), cmp.Or(options.BuildTree, past.BuildTree)
	compiler, err := external.NewCompiler(cmp.Or(e.compiler, past.Compiler), options)
	switch producer := trace.Header().Producer; {
	case err == nil && compiler.Name() == producer:
		config.Compilers = []*external.Compiler{compiler}
	case e.compiler != "":
		return nil, run, cmp.Or(err, usagef("the trace was made by %s, not %s", cmp.Or(producer, "a log"), e.compiler))
	case trace.Header().Inferred && producer != "":
		cmd.PrintErrf("note: with --compiler and the path of %s, the input would be reduced\n", producer)
	}
	return engine.New(config), run, nil
}
