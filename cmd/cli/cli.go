// Package cli is the explorer's command line: flags and output, with a file for each subcommand. Start with [Main].
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// The exit statuses, apart from 0.
const (
	exitFault = 1 // in the input, or a failed check
	exitUsage = 2
)

// A usageError is a fault in the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errReported ends a command that has printed its own diagnostics.
var errReported = errors.New("the errors have been reported")

// A statusError ends a command that has said all that it has to.
type statusError int

func (s statusError) Error() string { return fmt.Sprint("exit status ", int(s)) }

// app holds what all commands share.
type app struct {
	passes *pass.Registry
}

func (a app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "explorer",
		Short:         "See what an MLIR pass does, one change at a time",
		Version:       engine.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.CompletionOptions.DisableDefaultCmd = true
	root.AddCommand(
		a.serveCommand(),
		a.optCommand(),
		a.traceCommand(),
		a.importCommand(),
		a.stepsCommand(),
		a.showCommand(),
		a.diffCommand(),
		a.whyCommand(),
		a.runCommand(),
		a.checkCommand(),
		a.rulesCommand(),
		a.compareCommand(),
		a.reduceCommand(),
		a.exportCommand(),
		a.shareCommand(),
		a.pluginCommand(),
	)
	return root
}

// withDefaultCommand puts "serve" before arguments that name no command. A bare word that is no file
// is left for cobra, as a misspelt command.
func withDefaultCommand(root *cobra.Command, args []string) []string {
	if len(args) > 0 {
		first := args[0]
		if cmd, _, _ := root.Find(args[:1]); cmd != root || first == "help" || first == "--help" || first == "-h" ||
			first == "--version" || first == "-v" {
			return args
		}
		if _, err := os.Stat(first); err != nil && !strings.HasPrefix(first, "-") &&
			!strings.ContainsAny(first, `./\`) {
			return args
		}
	}
	return append([]string{"serve"}, args...)
}

// Main runs a command line with some passes and their dialects, and returns its exit status.
func Main(passes *pass.Registry, args []string) int {
	root := app{passes}.rootCommand()
	started := false // Until a command runs, an error is cobra's, about flags or arguments.
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	root.SetArgs(withDefaultCommand(root, args))
	stdout := &checkedWriter{Writer: os.Stdout}
	root.SetOut(stdout)
	cmd, err := root.ExecuteContextC(context.Background())
	if !errors.Is(err, stdout.err) {
		err = errors.Join(err, stdout.err)
	}
	_, wrongUsage := errors.AsType[usageError](err)
	status, hasStatus := errors.AsType[statusError](err)
	switch {
	case err == nil:
		return 0
	case hasStatus && stdout.err == nil:
		return int(status)
	case wrongUsage || !started:
		cmd.PrintErrf("explorer: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	}
	printError(cmd, err)
	return exitFault
}

// printError prints each of some joined errors that has not been reported.
func printError(cmd *cobra.Command, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok && errors.Is(err, errReported) {
		for _, each := range joined.Unwrap() {
			printError(cmd, each)
		}
	} else if err != nil && !errors.Is(err, errReported) {
		cmd.PrintErrln("explorer:", withoutField(err))
	}
}

// withoutField drops the name of the request's field from a fault in it, since a command line has none.
func withoutField(err error) string {
	if fault, ok := errors.AsType[*engine.InputError](err); ok {
		return strings.Replace(err.Error(), fault.Error(), fault.Message, 1)
	}
	return err.Error()
}
