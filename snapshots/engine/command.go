package engine

import (
	"cmp"
	"context"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/google/shlex"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots/external"
)

// Version is the tag or commit that the Go toolchain stamped on the program.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// command spells, for a shell, the command with which a producer runs an input's passes on a file.
func (e *Engine) command(in Input, producer, file string) string {
	words := []string{producer}
	if producer == builtInName {
		words = append(words, "opt")
		// A fork or a reduced input may have lost the pass that took its rules.
		if pipeline, _ := e.pipeline(in.Pipeline); in.Rules != "" && (pipeline == nil || pipeline.TakesRules()) {
			words = append(words, "--rules="+cmp.Or(in.RulesName, defaultRulesName))
		}
		for _, name := range in.Disabled {
			words = append(words, "--without="+name)
		}
	}
	words = slices.Concat(words, passFlags(in.Pipeline), in.Flags)
	if producer == builtInName && e.needsUnregistered(in.Source) {
		words = append(words, "--allow-unregistered-dialect")
	}
	for i, word := range words {
		words[i] = shellQuote(word)
	}
	return strings.Join(append(words, file), " ")
}

func (e *Engine) needsUnregistered(text string) bool {
	_, err := asm.ParseText("", text, e.syntax(context.Background(), false))
	return err != nil && strings.Contains(err.Error(), "--allow-unregistered-dialect")
}

// passFlags spells a pipeline as one flag for each pass, unless it nests.
func passFlags(pipeline string) (flags []string) {
	if strings.HasPrefix(strings.TrimSpace(pipeline), "-") {
		flags, _ = shlex.Split(pipeline) // It was spelled for a shell.
		return flags
	}
	stages := pass.Split(pipeline)
	for _, stage := range stages {
		name, options, hasOptions := strings.Cut(stage, "{")
		switch {
		case strings.Contains(name, "("):
			return []string{"--pass-pipeline=builtin.module(" + strings.Join(stages, ",") + ")"}
		case hasOptions:
			name += "=" + strings.TrimSuffix(options, "}")
		}
		flags = append(flags, "--"+name)
	}
	return flags
}

var plainWord = lazy.Regexp(`^[\w.,/=:+-]*`)

// shellQuote quotes what follows a flag's name, if a shell would read anything into it.
func shellQuote(word string) string {
	plain := plainWord().FindString(word)
	if plain == word {
		return word
	}
	name := plain[:strings.IndexByte(plain, '=')+1]
	return name + "'" + strings.ReplaceAll(word[len(name):], "'", `'"'"'`) + "'"
}

// LitFile returns a reduction as a file whose RUN line shows its fault.
func (e *Engine) LitFile(r Reduction) string {
	const placeholder = "\x00"
	command := strings.ReplaceAll(e.command(r.Input, cmp.Or(r.Compiler, builtInName), placeholder), "%", "%%")
	command = strings.Replace(strings.Join(strings.Fields(command), " "), placeholder, "%s", 1)
	return "// RUN: " + command + "\n" + r.Source
}

// Stored returns a reduction's input with its compiler's flags spelled in its pipeline, where a session keeps them.
func (r Reduction) Stored() Input {
	if len(r.Flags) > 0 {
		r.Pipeline, r.Flags = external.JoinFlags(append(passFlags(r.Pipeline), r.Flags...)), nil
	}
	return r.Input
}
