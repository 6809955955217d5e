package main

import (
	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/record"
)

func traceCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "trace PASSES [--compiler PATH] FILE -o TRACE", Short: "Record every step of some passes"}
	passCommand(cmd, func(f *passFlags) func() error {
		var options record.Options
		output := f.String("o", "", "write the trace to this `file`")
		f.String("compiler", "", "step through the passes of another `*-opt`; see docs/compilers.md for its flags")
		f.IntVar(&options.MaxSteps, "max-steps", record.DefaultMaxSteps, "stop after so many `steps`")
		f.BoolVar(&options.Serial, "mlir-disable-threading", false, "run passes on one function at a time")
		f.Func("without", "run without the pattern or fold of this `name`; may be repeated", func(name string) error {
			options.Disabled = append(options.Disabled, name)
			return nil
		})
		return func() error {
			if *output == "" {
				return usagef("say where the trace goes, with -o TRACE")
			}
			src, err := f.source(cmd)
			if err != nil {
				return err
			}
			b, _, err := recordSource(cmd, f, src, options)
			if b == nil {
				return err
			}
			return saveTrace(cmd, b, *output, err)
		}
	})
	builtIn := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if namesCompiler(args) {
			return traceWithCompiler(cmd, args)
		}
		return builtIn(cmd, args)
	}
	return cmd
}

// recordSource records the flags' pipeline, and reports diagnostics. The Builder is nil if the input does not parse.
func recordSource(cmd *cobra.Command, f *passFlags, src *source, options record.Options) (*snapshots.Builder, *asm.File, error) {
	file, err := asm.Parse(src.name, src.data, f.parse)
	if err != nil {
		return nil, nil, src.fail(err)
	}
	text, err := asm.Decode(src.data)
	if err != nil {
		return nil, nil, err
	}
	b := snapshots.NewBuilder(snapshots.Header{Name: src.name, Source: text, Pipeline: f.pipeline.String(), Producer: "explorer"})
	options.Report, options.Stdout, options.Shared = src.report, cmd.ErrOrStderr(), &pass.Shared{AllowFiles: true}
	err = record.New(file, b, options).Run(cmd.Context(), &f.pipeline)
	b.Finish(err)
	return b, file, src.fail(err)
}
