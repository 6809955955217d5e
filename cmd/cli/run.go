package cli

import (
	"fmt"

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
	cmd := &cobra.Command{
		Use:   "run FILE --entry NAME [--arg VALUE]...",
		Short: "Interpret a function and print its results",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			src, file, err := parseSource(cmd, paths[0], asm.Config{Registry: a.passes.Dialects(), AllowUnregistered: true, MaxInput: asm.DefaultMaxInput})
			if err != nil {
				return err
			}
			execution, err := check.RunFile(cmd.Context(), file, entry, args, config)
			if err != nil {
				return err
			}
			lines := execution.Results
			if effects {
				lines = execution.Outcome
			}
			for _, line := range lines {
				fmt.Fprintln(cmd.OutOrStdout(), line)
			}
			if execution.Failed {
				return src.fail(&ir.Diagnostic{Line: execution.Line, Column: execution.Column, Message: execution.Reason})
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
	flags.Uint64Var(&config.World.Seed, "seed", 0, "vary what functions with no body and unknown ops return")
	return cmd
}
