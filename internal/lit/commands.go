package lit

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/shlex"

	"github.com/irexplorer/irexplorer/internal/lazy"
)

// A Command is a way to run an *-opt that a file names for itself.
type Command struct {
	Line int
	// Flags name the passes, in mlir-opt's spelling and in order.
	Flags []string
	// AllowUnregistered and Marker are those of --allow-unregistered-dialect and --split-input-file.
	AllowUnregistered bool
	Marker            string
}

var (
	directive  = lazy.Regexp(`^\s*//.*?\b(RUN|DEFINE|REDEFINE|END)[:.](.*)`)
	reproducer = lazy.Regexp(`mlir_reproducer:\s*\{[^"]*\bpipeline:\s*("(?:[^"\\]|\\.)*")`)
	driverFlag = lazy.Regexp(
		`^(o$|verify-|mlir-|no-implicit-module|emit-bytecode|debug|dump-pass|output-split|run-repro)`)
)

// Commands returns the commands with passes that a file names: a crash reproducer's, or those of its RUN lines. The
// file's path is for %s and %S.
func Commands(path, text string) ([]Command, error) {
	var commands []Command
	if command, ok := Reproducer(text); ok {
		commands = append(commands, command)
	}
	defined := map[string]string{}
	number, start, pending := 0, 0, ""
	for line := range strings.Lines(text) {
		number++
		if !strings.Contains(line, "//") {
			continue
		}
		match := directive().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		if match[1] == "END" {
			break
		}
		part, continues := strings.CutSuffix(strings.TrimSpace(match[2]), `\`)
		start, pending = cmp.Or(start, number), pending+part+" "
		if continues {
			continue
		}
		if match[1] != "RUN" {
			name, value, _ := strings.Cut(pending, "=")
			defined[strings.TrimSpace(name)] = strings.TrimSpace(value)
		} else if command, err := readRun(pending, path, defined); err != nil {
			return nil, fmt.Errorf("%s:%d: cannot read this RUN line: %w", path, start, err)
		} else if len(command.Flags) > 0 {
			command.Line = start
			commands = append(commands, command)
		}
		start, pending = 0, ""
	}
	return commands, nil
}

// Reproducer returns the pipeline that a crash reproducer holds among its resources.
func Reproducer(text string) (Command, bool) {
	start := strings.LastIndex(text, "mlir_reproducer:")
	if start < 0 {
		return Command{}, false
	}
	match := reproducer().FindStringSubmatch(text[start:])
	if match == nil {
		return Command{}, false
	}
	// MLIR writes a byte that needs escaping as two hexadecimal digits, where Go wants an x before them.
	pipeline, err := strconv.Unquote(hexEscape().ReplaceAllString(match[1], `${1}\x${2}`))
	line := strings.Count(text[:start], "\n") + 1
	return Command{Line: line, Flags: []string{"--pass-pipeline=" + pipeline}, AllowUnregistered: true}, err == nil
}

var hexEscape = lazy.Regexp(`((?:\\\\)*)\\([[:xdigit:]]{2})`)

// readRun collects the passes of every *-opt in the first pipe of a RUN line.
func readRun(line, path string, defined map[string]string) (c Command, err error) {
	if line, err = expand(line, defined); err != nil {
		return c, err
	}
	words, err := shlex.Split(line)
	folder, _ := filepath.Abs(filepath.Dir(path))
	paths := strings.NewReplacer("%%", "%", "%s", path, "%S", folder, "%p", folder)
	inOpt := false
	for i := 0; i < len(words); i++ {
		word := paths.Replace(words[i])
		name, value, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		switch {
		case (word == "&&" || word == ";") && len(c.Flags) > 0:
			return c, err
		case word == "|" || word == "&&" || word == ";":
			inOpt = false
		case !strings.HasPrefix(word, "-") || word == "-":
			inOpt = inOpt || optProgram().MatchString(word)
		case !inOpt || driverFlag().MatchString(name):
		case name == "allow-unregistered-dialect":
			c.AllowUnregistered = true
		case name == "split-input-file":
			c.Marker = cmp.Or(value, Marker)
		case (name == "pass-pipeline" || name == "p") && !hasValue && i+1 < len(words):
			i++
			c.Flags = append(c.Flags, "--pass-pipeline="+paths.Replace(words[i]))
		case name == "p":
			c.Flags = append(c.Flags, "--pass-pipeline="+value)
		default:
			c.Flags = append(c.Flags, word)
		}
	}
	return c, err
}

var optProgram = lazy.Regexp(`(^|[-_/%])opt(-\d+)?(\.exe)?$`)

// expand replaces each %{name} by what it is defined as, which may hold others.
func expand(line string, defined map[string]string) (string, error) {
	const deepest, longest = 20, 1 << 20
	names := slices.Sorted(maps.Keys(defined))
	for range deepest {
		before := line
		for _, name := range names {
			if len(line)+strings.Count(line, name)*len(defined[name]) > longest {
				return "", fmt.Errorf("%s makes it longer than %d bytes", name, longest)
			}
			line = strings.ReplaceAll(line, name, defined[name])
		}
		if line == before {
			return line, nil
		}
	}
	return "", fmt.Errorf("its definitions nest more than %d deep", deepest)
}
