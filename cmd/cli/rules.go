package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/snapshots/check"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

func (a app) rulesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "rules FILE",
		Short: "Check rewrite rules of your own, and print an input for each that is wrong",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			var in engine.Input
			if err := readRules(cmd, a, paths[0], &in); err != nil {
				return err
			}
			verdicts, err := engine.New(engine.Config{Passes: a.passes}).CheckRules(cmd.Context(), in.Rules)
			if err == nil && len(verdicts) == 0 {
				err = fmt.Errorf("%s has no rule: one is a module with a name", paths[0])
			}
			for _, v := range verdicts {
				fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", v.Name, v.Sentence)
				if v.Kind == check.Differs {
					err = errReported
					fmt.Fprintf(cmd.OutOrStdout(), "  input:  %s\n  before: %s\n  after:  %s\n",
						strings.Join(v.Input, ", "), strings.Join(v.Before, ", "), strings.Join(v.After, ", "))
				}
			}
			return err
		},
	}
}

func defineRules(flags *pflag.FlagSet, path *string) {
	flags.StringVar(path, "rules", "", "add the rewrite rules in this `file` to canonicalize")
}

// readRules gives an input the rules of a file, if one is named, and reports their faults.
func readRules(cmd *cobra.Command, a app, path string, in *engine.Input) error {
	if path == "" {
		return nil
	}
	src, err := readSource(cmd, path, asm.DefaultMaxInput)
	if err != nil {
		return err
	}
	if in.Rules, err = asm.Decode(src.text, asm.DefaultMaxInput); err != nil {
		return src.fail(err)
	}
	in.RulesName = path
	_, err = engine.New(engine.Config{Passes: a.passes}).PassesWith(cmd.Context(), in.Rules)
	return src.fail(err)
}
