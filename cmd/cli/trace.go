package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"
)

func (a app) traceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "trace PASSES [--compiler PATH] FILE -o TRACE", Short: "Record every step of some passes",
	}
	flags := runFlags{app: a}
	flags.define(cmd.Flags())
	output := cmd.Flags().StringP("output", "o", "", "write the trace to this `file`")
	return a.takingPasses(cmd, func(args passArguments) error {
		if *output == "" {
			return usagef("say where the trace goes, with -o TRACE")
		}
		if err := refuseOverwrite(cmd, *output, cmp.Or(args.file, "-"), flags.rules); err != nil {
			return err
		}
		job, err := flags.prepare(cmd, args)
		if err != nil {
			return err
		}
		ctx, stop := interruptible(cmd)
		defer stop()
		run, err := job.engine.Record(ctx, job.input)
		if err = job.source.fail(err); run.Trace == nil {
			return err
		}
		if failure := writeTrace(cmd, run.Trace, *output); failure != nil {
			return errors.Join(err, failure)
		}
		for _, compiler := range job.engine.Config().Compilers {
			plugin, tree := flags.external.Plugin, flags.external.BuildTree
			pastRun{compiler.Path(), plugin, tree, run.Pipeline, run.Flags, run.Disabled}.remember(*output)
		}
		return err
	})
}
