package external

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
)

// PassInfo describes a pass or a named pipeline of a compiler.
type PassInfo struct {
	Name, Summary string
	Options       []OptionInfo
}

// OptionInfo describes an option of a pass.
type OptionInfo struct {
	Name, Summary string
	Choices       []string
}

// Passes lists the compiler's passes, from its --help. Do not modify the result.
func (c *Compiler) Passes(ctx context.Context) ([]PassInfo, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.passes == nil {
		help := c.run(ctx, command{args: []string{"--help"}})
		if help.err != nil {
			return nil, quoting(help.err, help.stderr)
		}
		if c.passes = parseHelp(help.stdout); c.passes == nil {
			return nil, fmt.Errorf("%s lists no passes in its --help: is it built on MlirOptMain?", c.Name())
		}
	}
	return c.passes, nil
}

var helpEntry = lazy.Regexp(`^( +)(--?|=)([\w.-]+)\S*(?: <\w+>)? *(?:-(?: +(.*))?)?$`)

// parseHelp reads the lists under "Passes:" and "Pass Pipelines:", where indentation tells a pass
// from its options, and from the compiler's other flags that follow.
func parseHelp(help string) []PassInfo {
	var passes []PassInfo
	passIndent := 0
	for line := range strings.Lines(help) {
		line = strings.TrimRight(line, " \r\n")
		if title := strings.TrimLeft(line, " "); title == "Passes:" || title == "Pass Pipelines:" {
			passIndent = len(line) - len(title) + 2
		}
		m := helpEntry().FindStringSubmatch(line)
		if m == nil || passIndent == 0 {
			continue
		}
		indent, isChoice, name, summary := len(m[1]), m[2] == "=", m[3], m[4]
		switch {
		case !isChoice && indent < passIndent:
			passIndent = 0
		case !isChoice && indent == passIndent:
			passes = append(passes, PassInfo{Name: name, Summary: summary})
		case len(passes) > 0:
			options := &passes[len(passes)-1].Options
			if !isChoice {
				*options = append(*options, OptionInfo{Name: name, Summary: summary})
			} else if n := len(*options); n > 0 {
				(*options)[n-1].Choices = append((*options)[n-1].Choices, name)
			}
		}
	}
	return passes
}

const pipelineFlag = "pass-pipeline"

// pipelineFlags spells a pipeline as flags. It refuses any that is not a pass, such as -o or
// --load-pass-plugin.
func (c *Compiler) pipelineFlags(ctx context.Context, pipeline string) ([]string, error) {
	pipeline = strings.TrimSpace(pipeline)
	var flags []string
	if strings.HasPrefix(strings.TrimLeft(pipeline, `"'`), "-") {
		for _, word := range splitOutside(pipeline, " \t\r\n") {
			name, value, _ := strings.Cut(strings.TrimLeft(unquote(word), "-"), "=")
			flags = append(flags, spellFlag(name, unquote(value)))
		}
	} else {
		// As flags, passes nest by themselves on the ops that they need.
		elements := splitOutside(pipeline, ",")
		for _, element := range elements {
			name, options, _ := strings.Cut(element, "{")
			if strings.Contains(name, "(") {
				if len(elements) > 1 || !strings.HasPrefix(pipeline, "builtin.module(") {
					pipeline = "builtin.module(" + pipeline + ")"
				}
				return []string{spellFlag(pipelineFlag, pipeline)}, nil
			}
			flags = append(flags, spellFlag(strings.TrimSpace(name), strings.TrimSuffix(options, "}")))
		}
	}
	for _, flag := range flags {
		name, _, _ := strings.Cut(flag[len("--"):], "=")
		if name == pipelineFlag || flag == "--allow-unregistered-dialect" {
			continue
		}
		passes, err := c.Passes(ctx)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(passes, func(p PassInfo) bool { return p.Name == name }) {
			return nil, fmt.Errorf("%s has no pass named %q", c.Name(), name)
		}
	}
	return flags, nil
}

// JoinFlags spells a command line's flags as a pipeline.
func JoinFlags(flags []string) string {
	words := slices.Clone(flags)
	for i, flag := range flags {
		if name, value, _ := strings.Cut(flag, "="); len(splitOutside(value, " \t\r\n")) > 1 {
			words[i] = name + "='" + value + "'"
		}
	}
	return strings.Join(words, " ")
}

func spellFlag(name, value string) string {
	if value == "" {
		return "--" + name
	}
	return "--" + name + "=" + value
}

func unquote(s string) string {
	if len(s) >= 2 && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0] {
		return s[1 : len(s)-1]
	}
	return s
}

// splitOutside splits at the separators that are outside quotes and brackets, and drops empty parts.
func splitOutside(s, separators string) []string {
	var quote rune
	depth := 0
	var parts []string
	start := 0
	for i, c := range s {
		switch {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '(' || c == '{':
			depth++
		case c == ')' || c == '}':
			depth--
		case depth == 0 && strings.ContainsRune(separators, c):
			parts, start = append(parts, strings.TrimSpace(s[start:i])), i+1
		}
	}
	parts = append(parts, strings.TrimSpace(s[start:]))
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
}
