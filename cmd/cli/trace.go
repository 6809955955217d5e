package cli

import (
	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/record"
)

func (a app) traceCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "trace PASSES [--compiler PATH] FILE -o TRACE", Short: "Record every step of some passes"}
	passCommand(cmd, func(f *passFlags) func() error {
		options := record.Options{Once: true}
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
			run, err := startRecording(cmd, f)
			if err != nil {
				return err
			}
			run.options = options
			return saveTrace(cmd, run.builder, *output, run.record(cmd, f))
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

// A recordingRun is an input on its way to a trace.
type recordingRun struct {
	source  *source
	file    *asm.File
	builder *snapshots.Builder
	options record.Options
}

// startRecording reads and parses the input, and reports its faults.
func startRecording(cmd *cobra.Command, f *passFlags) (*recordingRun, error) {
	src, file, err := parseSource(cmd, f.file, f.parse)
	if err != nil {
		return nil, err
	}
	header := snapshots.Header{Name: src.name, Source: file.Text, Pipeline: f.pipeline.String(), Producer: "explorer"}
	return &recordingRun{source: src, file: file, builder: snapshots.NewBuilder(header)}, nil
}

// record runs the flags' pipeline to the end of the trace, and reports its diagnostics.
func (r *recordingRun) record(cmd *cobra.Command, f *passFlags) error {
	r.options.Report, r.options.Stdout, r.options.Shared = r.source.report, cmd.ErrOrStderr(), &pass.Shared{AllowFiles: true}
	err := record.New(r.file, r.builder, r.options).Run(cmd.Context(), &f.pipeline)
	r.builder.Finish(err)
	return r.source.fail(err)
}
