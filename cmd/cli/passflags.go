package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/irexplorer/irexplorer/internal/suggest"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/passes/pass"
)

const pipelineFlag = "pass-pipeline"

// passArguments is what is left of a command line in mlir-opt's spelling once the command has taken its own flags.
type passArguments struct {
	file string // the one argument that is no flag, or ""
	// others are the flags that the command does not know, in order: passes, and with a compiler its other flags.
	others []string
}

// takingPasses completes a command whose arguments may name passes. Those are not known in advance, their order
// matters, and any flag may have one dash or two, so cobra must not parse them.
func (a app) takingPasses(cmd *cobra.Command, run func(passArguments) error) *cobra.Command {
	cmd.DisableFlagParsing = true
	cmd.SetUsageTemplate(cmd.UsageTemplate() + "{{.Annotations.passes}}")
	cmd.SetHelpFunc(func(*cobra.Command, []string) {
		cmd.Annotations = map[string]string{"passes": a.passHelp()}
		fmt.Fprintf(cmd.OutOrStdout(), "%s\n\n%s", cmd.Short, cmd.UsageString())
	})
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		rest, err := takeOwnFlags(cmd.Flags(), args)
		if help, _ := cmd.Flags().GetBool("help"); help {
			return cmd.Help()
		}
		if err != nil {
			return usageError{err}
		}
		return run(rest)
	}
	return cmd
}

// takeOwnFlags sets the flags that are in the set, and returns the other arguments.
func takeOwnFlags(flags *pflag.FlagSet, args []string) (rest passArguments, err error) {
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if len(arg) < 2 || arg[0] != '-' {
			if rest.file != "" {
				return rest, fmt.Errorf("expected one input file, but got %s and %s", rest.file, arg)
			}
			rest.file = arg
			continue
		}
		name, value, hasValue := cutFlag(arg)
		own := flags.Lookup(name)
		if len(name) == 1 {
			own = flags.ShorthandLookup(name)
		}
		isPipeline := name == pipelineFlag || name == "p"
		switch {
		case own == nil && !isPipeline:
			rest.others = append(rest.others, arg)
			continue
		case hasValue:
		case own != nil && own.NoOptDefVal != "":
			value = own.NoOptDefVal
		case i+1 == len(args):
			return rest, fmt.Errorf("%s needs a value", arg)
		default:
			i++
			value = args[i]
		}
		if isPipeline {
			rest.others = append(rest.others, "--"+pipelineFlag+"="+value)
		} else if err := setFlag(flags, own, value); err != nil {
			return rest, err
		}
	}
	return rest, nil
}

func cutFlag(arg string) (name, value string, hasValue bool) {
	return strings.Cut(strings.TrimLeft(arg, "-"), "=")
}

func setFlag(flags *pflag.FlagSet, flag *pflag.Flag, value string) error {
	if err := flags.Set(flag.Name, value); err != nil {
		return err
	}
	kind, value := flag.Value.Type(), flag.Value.String()
	if (kind == "int" || kind == "duration") && (value[0] == '-' || value == "0" || value == "0s") {
		return fmt.Errorf("--%s must be greater than zero", flag.Name)
	}
	return nil
}

// list spells the flags, all taken for passes, as a pipeline with commas.
func (p passArguments) list() string {
	stages := make([]string, len(p.others))
	for i, flag := range p.others {
		name, value, hasValue := cutFlag(flag)
		switch {
		case name == pipelineFlag:
			stages[i] = value
		case hasValue:
			stages[i] = name + "{" + value + "}"
		default:
			stages[i] = name
		}
	}
	return strings.Join(stages, ",")
}

// pipeline reads flags as built-in passes.
func (a app) pipeline(cmd *cobra.Command, flags []string) (*pass.Pipeline, error) {
	var whole pass.Pipeline
	for _, flag := range flags {
		name, value, _ := cutFlag(flag)
		switch {
		case name == pipelineFlag:
			part, err := a.passes.Parse(value)
			if d, located := errors.AsType[*ir.Diagnostic](err); located {
				return nil, usagef("--%s, column %d: %s", pipelineFlag, d.Column, d.Message)
			} else if err != nil {
				return nil, usageError{err}
			}
			whole.Stages = append(whole.Stages, part.Stages...)
		case a.passes.Lookup(name) == nil:
			return nil, a.unknownFlag(cmd, name)
		default:
			stage, err := a.passes.Stage(name, value)
			if err != nil {
				return nil, usageError{err}
			}
			whole.Stages = append(whole.Stages, stage)
		}
	}
	return &whole, nil
}

func (a app) unknownFlag(cmd *cobra.Command, name string) error {
	names := []string{pipelineFlag}
	cmd.Flags().VisitAll(func(known *pflag.Flag) { names = append(names, known.Name) })
	for _, p := range a.passes.All() {
		names = append(names, p.Name)
	}
	hint := suggest.Hint(name, names)
	if hint == "" {
		hint = "; to step through another compiler's passes, use `explorer trace --compiler PATH`"
	}
	return usagef("no pass or flag '%s' is built in%s", name, hint)
}

func (a app) passHelp() string {
	var help strings.Builder
	help.WriteString(
		"\nPasses run in the order given. Options go in quotes, as in --canonicalize=\"top-down=false\".\n")
	help.WriteString("  -p, --pass-pipeline\n    \tRuns a pipeline like 'builtin.module(func.func(cse))'.\n")
	for _, p := range a.passes.All() {
		fmt.Fprintf(&help, "  --%s\n    \t%s\n", p.Name, p.Summary)
		for _, o := range p.Options {
			fmt.Fprintf(&help, "      %s=%s\n    \t  %s\n", o.Name, o.Default, o.Summary)
		}
	}
	return help.String()
}
