package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/irexplorer/irexplorer/internal/lit"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// litFlags choose among what a lit test or a crash reproducer holds.
type litFlags struct {
	run, part int // from 1, or 0
	// line, if set, chooses the part that has it.
	line int
}

func (f *litFlags) define(flags *pflag.FlagSet) {
	flags.IntVar(&f.run, "run", 0, "with no PASSES, take those of the file's `N`th RUN line, and not its first")
	flags.IntVar(&f.part, "part", 0, "take only the `N`th of the parts between lines of // -----")
}

// choose returns the part of a source that is to be run, with its lines in their places. If no passes are given, it
// also returns the file's own command.
func (f litFlags) choose(cmd *cobra.Command, src *source, hasPasses bool) (text string, own lit.Command, err error) {
	if hasPasses && f.run > 0 {
		return "", own, usagef("give PASSES or --run, but not both")
	}
	if hasPasses && f.part == 0 {
		return src.text, own, nil
	}
	if text, err = asm.Decode(src.text, len(src.text)); err != nil {
		return "", own, err
	}
	if !hasPasses {
		if own, err = f.command(cmd, src.name, text); err != nil {
			return "", own, err
		}
	}
	if own.Marker == "" && f.part == 0 {
		return text, own, nil
	}
	parts := lit.Split(text, cmp.Or(own.Marker, lit.Marker))
	if f.part > len(parts) {
		return "", own, fmt.Errorf("%s has no part %d: it has %d", src.name, f.part, len(parts))
	}
	chosen := f.part - 1
	if f.part == 0 {
		chosen = defaultPart(parts, f.line)
		if len(parts) > 1 {
			cmd.PrintErrf("note: this is part %d of %d; --part N takes another\n", chosen+1, len(parts))
		}
	}
	return strings.Repeat("\n", parts[chosen].FirstLine-1) + parts[chosen].Text, own, nil
}

func (f litFlags) command(cmd *cobra.Command, name, text string) (lit.Command, error) {
	commands, err := lit.Commands(name, text)
	switch {
	case err != nil:
		return lit.Command{}, err
	case f.run > len(commands):
		return lit.Command{}, fmt.Errorf("--run %d: %s has %d RUN lines with passes", f.run, name, len(commands))
	case len(commands) == 0:
		return lit.Command{}, nil
	}
	own, others := commands[max(f.run, 1)-1], ""
	if f.run == 0 && len(commands) > 1 {
		others = fmt.Sprintf("; --run N takes another of the %d", len(commands))
	}
	cmd.PrintErrf("note: the passes are those of line %d: %s%s\n", own.Line, strings.Join(own.Flags, " "), others)
	return own, nil
}

// defaultPart returns the part that has a line, or without one the first that is more than comments.
func defaultPart(parts []lit.Part, line int) int {
	if line > 0 {
		after, _ := slices.BinarySearchFunc(parts, line+1, func(p lit.Part, n int) int { return p.FirstLine - n })
		return after - 1
	}
	isCode := func(line string) bool { return line != "" && !strings.HasPrefix(line, "//") }
	for i, part := range parts {
		for line := range strings.Lines(part.Text) {
			if isCode(strings.TrimSpace(line)) {
				return i
			}
		}
	}
	return 0
}
