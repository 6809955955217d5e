package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var fence = regexp.MustCompile("(?ms)^```(mlir [\\w.]+|console)\n(.*?)^```$")

// scriptOf turns a page into a test. A fence marked "mlir NAME" is a file, and one marked "console" has commands
// after "$ ", each followed by all that it prints.
func scriptOf(page string) string {
	var commands, files strings.Builder
	for _, block := range fence.FindAllStringSubmatch(page, -1) {
		if name, isFile := strings.CutPrefix(block[1], "mlir "); isFile {
			files.WriteString("-- " + name + " --\n" + block[2])
			continue
		}
		for _, run := range strings.Split("\n"+block[2], "\n$ ")[1:] {
			command, output, _ := strings.Cut(run, "\n")
			name := "output" + strconv.Itoa(commands.Len())
			command, redirected, _ := strings.Cut(command, " > ")
			if commands.WriteString("exec " + command + "\n"); redirected != "" {
				commands.WriteString("cp stdout " + redirected + "\n")
				continue
			}
			commands.WriteString("cmp stdout " + name + ".txt\n")
			if files.WriteString("-- " + name + ".txt --\n"); output != "" {
				files.WriteString(strings.TrimSuffix(output, "\n") + "\n")
			}
		}
	}
	if commands.Len() == 0 {
		return ""
	}
	return commands.String() + files.String()
}

func TestCommandsInTheDocs(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	scripts := t.TempDir()
	for _, path := range append(pages, "../../README.md") {
		page, err := os.ReadFile(path)
		if script := scriptOf(strings.ReplaceAll(string(page), "\r\n", "\n")); err == nil && script != "" {
			err = os.WriteFile(filepath.Join(scripts, filepath.Base(path)+".txtar"), []byte(script), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, testscript.Params{Dir: scripts})
}
