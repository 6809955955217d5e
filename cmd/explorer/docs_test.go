package main

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/testenv"
	"github.com/irexplorer/irexplorer/snapshots/external/testcompiler"
)

// The fences of a page are carried out in order, in a folder of its own:
//
//	LANGUAGE NAME.EXT  is a file.
//	sh                 has commands, one to a line, which must succeed.
//	console            has commands after "$ ", each followed by its standard output; "..." stands for any text.
//	shell              is not run: it needs the reader's own compiler or hosts, or is what CI itself does.
//
// A command that is meant to fail ends in "# fails".
var fence = regexp.MustCompile("(?ms)^```(\\w+ \\w+\\.\\w+|sh|console)\n(.*?)^```$")

var (
	outsideProgram  = regexp.MustCompile(`\b([\w-]+-22|curl|jq)\b`)
	startsServer    = regexp.MustCompile(`^explorer( serve\b| \w+\.\w+| *$| *#)`)
	indentedCommand = regexp.MustCompile(`(?m)^    (\$ )?explorer\b.*`)
)

const documentedServer = "http://127.0.0.1:8080"

func TestCommandsInTheDocs(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range append(pages, "../../README.md") {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		page := strings.ReplaceAll(string(data), "\r\n", "\n")
		if command := indentedCommand.FindString(page); command != "" {
			t.Errorf("%s has a command outside a fence, where nothing runs it: %s", path, command)
		}
		if blocks := fence.FindAllStringSubmatch(page, -1); blocks != nil {
			t.Run(filepath.Base(path), func(t *testing.T) {
				r := &reader{T: t, shell: testenv.Program(t, "sh"), folder: t.TempDir()}
				for _, block := range blocks {
					r.follow(block[1], block[2])
				}
			})
		}
	}
}

// A reader does what a page shows.
type reader struct {
	*testing.T
	shell, folder string
	server        string // the address of the last server that the page started
}

func (r *reader) follow(kind, text string) {
	switch _, file, isFile := strings.Cut(kind, " "); {
	case isFile:
		r.must(os.WriteFile(filepath.Join(r.folder, file), []byte(text), 0o666))
	case kind == "sh":
		for command := range strings.Lines(text) {
			r.run(strings.TrimSpace(command))
		}
	default:
		for _, exchange := range strings.Split("\n"+text, "\n$ ")[1:] {
			command, want, _ := strings.Cut(exchange, "\n")
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(want)), `\.\.\.`, ".*")
			if got := strings.TrimSpace(r.run(command)); !regexp.MustCompile("(?s)^" + pattern + "$").MatchString(got) {
				r.Errorf("$ %s\nprints\n%s\nbut the page shows\n%s", command, got, want)
			}
		}
	}
}

func (r *reader) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// run returns what a command prints. The variables that it sets are kept for the next.
func (r *reader) run(command string) string {
	if strings.HasPrefix(command, "go test") {
		return "" // It is running.
	}
	command, comment, _ := strings.Cut(strings.Replace(command, "go run ./cmd/explorer", "explorer", 1), " # ")
	for _, program := range outsideProgram.FindAllString(command, -1) {
		testenv.Program(r, program)
	}
	if strings.Contains(command, "./tally-opt") {
		_ = os.Symlink(testcompiler.Tally(r), filepath.Join(r.folder, "tally-opt")) // It may be there already.
	}
	if startsServer.MatchString(command) {
		return r.serve(strings.Fields(command)[1:])
	}
	if r.server == "" && strings.Contains(command, documentedServer) {
		r.Fatalf("$ %s\nneeds a server, and the page has started none", command)
	}
	shell := exec.CommandContext(r.Context(), r.shell, "-c",
		"set -ae; touch .variables; . ./.variables; "+strings.ReplaceAll(command, documentedServer,
			r.server)+"\nexport -p >.variables")
	var complaints strings.Builder
	shell.Dir, shell.Stderr = r.folder, &complaints
	output, err := shell.Output()
	if (err != nil) != (comment == "fails") {
		r.Fatalf("$ %s\nends with the error %v:\n%s%s", command, err, output, &complaints)
	}
	return r.asDocumented(string(output))
}

// serve starts a server on a free port, with a database of its own, and returns the line that it prints.
func (r *reader) serve(args []string) string {
	server := exec.Command("explorer",
		append(args, "--addr", "127.0.0.1:0", "--db", filepath.Join(r.TempDir(), "explorer.db"))...)
	server.Env = append(os.Environ(), "XDG_DATA_HOME="+r.TempDir())
	var complaints strings.Builder
	server.Dir, server.Stderr = r.folder, &complaints
	output, err := server.StdoutPipe()
	r.must(errors.Join(err, server.Start()))
	r.Cleanup(func() {
		_, _ = server.Process.Kill(), server.Wait() // Its exit status is that of the kill.
	})
	line, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		r.Fatalf("explorer %s ends with %v:\n%s", args, server.Wait(), &complaints)
	}
	if r.server = regexp.MustCompile(`http://[\d.:]+`).FindString(line); r.server == "" {
		r.Fatalf("explorer %s prints no address: %s", args, line)
	}
	return r.asDocumented(line)
}

func (r *reader) asDocumented(output string) string {
	if r.server == "" {
		return output
	}
	return strings.ReplaceAll(output, r.server, documentedServer)
}
