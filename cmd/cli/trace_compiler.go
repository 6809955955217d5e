package cli

import (
	"flag"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

// compilerRun is what `explorer trace --compiler` is asked to do.
type compilerRun struct {
	path, input, output string
	options             external.Options
	passesOnly          bool
	flags               []string // for the compiler
}

// flagName returns the name in an argument such as --name=value, or "" if it is no flag.
func flagName(arg string) string {
	if !strings.HasPrefix(arg, "-") {
		return ""
	}
	name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	return name
}

func namesCompiler(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return flagName(arg) == "compiler" })
}

// traceWithCompiler is `explorer trace` for arguments that name a compiler.
func traceWithCompiler(cmd *cobra.Command, args []string) error {
	r, err := parseCompilerRun(args)
	if err != nil {
		return err
	}
	return r.record(cmd)
}

// parseCompilerRun takes our own flags out of args, and leaves the others for the compiler.
func parseCompilerRun(args []string) (compilerRun, error) {
	var r compilerRun
	set := flag.NewFlagSet("trace", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.StringVar(&r.path, "compiler", "", "")
	set.StringVar(&r.output, "o", "", "")
	set.StringVar(&r.options.Plugin, "plugin", "", "")
	set.BoolVar(&r.passesOnly, "passes-only", false, "")
	set.DurationVar(&r.options.Timeout, "compiler-timeout", external.DefaultTimeout, "")
	set.IntVar(&r.options.MaxOutput, "compiler-max-output", external.DefaultMaxOutput, "")
	var ours, files []string
	for i := 0; i < len(args); i++ {
		arg, name := args[i], flagName(args[i])
		takesNext := !strings.Contains(arg, "=") && i+1 < len(args)
		switch {
		case name == "":
			files = append(files, arg)
		case name == "pass-pipeline" && takesNext:
			i++
			r.flags = append(r.flags, arg+"="+args[i])
		case set.Lookup(name) == nil:
			r.flags = append(r.flags, arg)
		case name != "passes-only" && takesNext:
			i++
			ours = append(ours, arg, args[i])
		default:
			ours = append(ours, arg)
		}
	}
	if err := set.Parse(ours); err != nil {
		return r, usageError{err}
	}
	if len(files) != 1 || r.output == "" {
		return r, usagef("want one FILE and -o TRACE; the compiler's own flags take values as --flag=value")
	}
	if r.options.Timeout <= 0 || r.options.MaxOutput <= 0 {
		return r, usagef("the limits on a compiler must be positive")
	}
	r.input = files[0]
	return r, nil
}

// record runs the compiler and writes the trace.
func (r compilerRun) record(cmd *cobra.Command) error {
	compiler, err := external.NewCompiler(r.path, r.options)
	if err != nil {
		return err
	}
	var source []byte
	if r.input == "-" {
		source, err = io.ReadAll(cmd.InOrStdin())
	} else {
		source, err = os.ReadFile(r.input)
	}
	if err != nil {
		return err
	}
	// The compiler has a process group of its own, which the terminal's signals do not reach.
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	request := external.Request{Source: string(source), Flags: r.flags, Progress: progressReporter(cmd, "finding patterns")}
	if !r.passesOnly {
		request.Probe = func(int) bool { return true }
	}
	b := snapshots.NewBuilder(snapshots.Header{Name: r.input, Source: request.Source, Pipeline: strings.Join(r.flags, " "), Producer: compiler.Name()})
	return saveTrace(cmd, b, r.output, compiler.Record(ctx, b, request))
}
