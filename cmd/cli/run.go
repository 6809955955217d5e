package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/snapshots/check"
)

func (a app) runCommand() *cobra.Command {
	var entry string
	var args []string
	var effects bool
	var config interp.Config
	var world interp.World
	cmd := &cobra.Command{
		Use:   "run FILE --entry NAME [--arg VALUE]...",
		Short: "Interpret a function, and print its output and its results",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			src, err := readSoleInput(cmd, paths[0], asm.DefaultMaxInput)
			if err != nil {
				return err
			}
			syntax := asm.Config{Registry: a.passes.Dialects(), AllowUnregistered: true}
			file, err := asm.ParseContents(src.name, src.text, syntax)
			if err != nil {
				return src.fail(err)
			}
			if cmd.Flags().Changed("seed") {
				config.World = &world
			}
			runner := check.NewRunner(file.Module, nil, file.Text)
			execution, err := runner.Run(cmd.Context(), check.Call{Function: entry, Args: args}, config)
			if err != nil {
				return err
			}
			printExecution(cmd, execution, effects)
			if execution.Failed {
				return src.fail(&ir.Diagnostic{Line: execution.Line, Column: execution.Column,
					Message: execution.Reason})
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&entry, "entry", "main", "the function's `name`")
	flags.StringArrayVar(&args, "arg", nil, "the next argument: a `value` like 42, -1.5, true, poison or [1, 2]")
	flags.BoolVar(&effects, "effects", false, "also print the events and the memory that was written")
	flags.Int64Var(&config.Fuel, "fuel", interp.DefaultFuel, "stop after so many `operations`")
	flags.Int64Var(&config.Memory, "memory", interp.DefaultMemory, "stop after so many `elements` of memory")
	flags.Uint64Var(&world.Seed, "seed", 0, "make up from this `number` what unknown ops and functions do")
	return cmd
}

func printExecution(cmd *cobra.Command, execution *check.Execution, effects bool) {
	text, lines := execution.Output, execution.Results
	if effects {
		lines = execution.Outcome
	}
	if len(lines) > 0 {
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		text += strings.Join(lines, "\n") + "\n"
	}
	fmt.Fprint(cmd.OutOrStdout(), text)
	if execution.Warning != "" {
		cmd.PrintErrln("warning:", execution.Warning)
	}
}
