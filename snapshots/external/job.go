package external

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// job is a Request on its way.
type job struct {
	*Compiler
	Request
	setup recorderSetup
	input command  // with what gives the compiler its input
	args  []string // the passes
}

func (c *Compiler) newJob(ctx context.Context, request Request) (*job, error) {
	args, err := c.pipelineFlags(ctx, request.Pipeline)
	if err != nil {
		return nil, err
	}
	j := &job{Compiler: c, Request: request, args: append(args, request.Flags...)}
	j.supplyInput()
	j.supplyLibraries()
	j.setup, err = c.recorder(ctx)
	return j, err
}

// supplyInput gives the input its own name where that is safe, since passes copy locations into their results.
func (j *job) supplyInput() {
	name := j.File
	j.input.files = map[string]string{}
	switch {
	case !j.OnDisk || strings.IndexAny(name, "-@<") == 0:
	case filepath.IsLocal(name) && name == filepath.Clean(name):
		j.input.files[name], j.input.args = j.Source, []string{name}
	case filepath.IsAbs(name) && holds(name, j.Source):
		j.input.args = []string{name}
	}
	if j.input.args == nil {
		j.input.stdin = j.Source
	}
}

func holds(path, text string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || strings.HasPrefix(path, "/dev/") {
		return false
	}
	content, err := os.ReadFile(path)
	return err == nil && string(content) == text
}

// supplyLibraries puts a pass that loads the libraries before all others.
func (j *job) supplyLibraries() {
	runsScript := func(arg string) bool { return strings.Contains(arg, "transform-interpreter") }
	i := slices.IndexFunc(j.args, runsScript)
	if i < 0 || len(j.Libraries) == 0 {
		return
	}
	var paths []string
	for n, library := range j.Libraries {
		paths = append(paths, libraryFile(n))
		j.input.files[paths[n]] = library.Source
	}
	const pass = "transform-preload-library"
	option := "transform-library-paths=" + strings.Join(paths, ",")
	if strings.HasPrefix(strings.TrimLeft(j.args[i], "-"), pipelineFlag) {
		j.args[i] = strings.Replace(j.args[i], "(", "("+pass+"{"+option+"},", 1)
	} else {
		j.args = slices.Insert(j.args, 0, spellFlag(pass, option))
	}
}

// libraryFile names a library on disk. Its own name comes from a client.
func libraryFile(n int) string { return fmt.Sprintf("explorer-library-%d.mlir", n+1) }

// command returns the way to run the compiler on the input with some flags.
func (j *job) command(flags ...string) command {
	c := j.input
	c.expected = len(j.Source) + len(j.Source)/8
	c.args = slices.Concat(c.args, flags, []string{"--mlir-disable-threading"}) // Threads would shuffle the steps.
	return c
}

func (j *job) runPasses(ctx context.Context, extra ...string) result {
	return j.run(ctx, j.command(slices.Concat(j.args, extra)...))
}

const recorderSwitch = "IR_EXPLORER=1"

// runRecorder runs the passes with the recorder. The result's stderr has only what the compiler itself said.
func (j *job) runRecorder(ctx context.Context, settings ...string) (result, *report) {
	c := j.command(j.args...)
	if j.setup.plugin != "" {
		c.args = append(c.args, "--load-dialect-plugin="+j.setup.plugin)
	}
	c.env = append([]string{recorderSwitch, "IR_EXPLORER_WITHOUT=" + strings.Join(j.Without, "\n")}, settings...)
	if j.PassesOnly {
		c.env = append(c.env, "IR_EXPLORER_PASSES_ONLY=1")
	}
	report := &report{}
	c.stderr = report
	r := j.run(ctx, c)
	report.end()
	r.stderr = strings.Join(report.said, "")
	return r, report
}

// named gives the input and the libraries their names in what the compiler said.
func (j *job) named(said string) string {
	for n, library := range j.Libraries {
		said = strings.ReplaceAll(said, libraryFile(n), library.Name)
	}
	return strings.ReplaceAll(said, "<stdin>", cmp.Or(j.File, "<stdin>"))
}
