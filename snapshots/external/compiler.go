// Package external makes a Trace from another compiler: by running it ([Compiler]), or from a log of its IR dumps
// ([Import]). Neither needs to know the compiler's dialects.
//
// A compiler is run with the recorder, a C++ header (recorder/) that is built as a plugin (build.go) or included in
// the compiler. It reports each op that changes (report.go). That is checked against a plain run (recording.go) and
// replayed into steps (replay.go).
//
// A log, and a compiler without the recorder (fallback.go), come down to a series of dumps (log.go), between which
// ops are matched (import.go).
package external

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/irexplorer/irexplorer/snapshots"
)

// The limits on one run of a compiler, unless [Options] say otherwise.
const (
	DefaultTimeout   = time.Minute
	DefaultMaxOutput = 256 << 20
)

// NoPlugin, as [Options.Plugin], runs a compiler without the recorder.
const NoPlugin = "none"

// Options configure a Compiler. The zero value has the default limits, and builds the recorder if it can.
type Options struct {
	Plugin    string        // a library built from [Sources]
	BuildTree string        // where the compiler or its MLIR was built, if the headers are not found beside it
	Timeout   time.Duration // of each run
	MaxOutput int           // bytes on stdout, and on stderr, in each run
	// Say, if set, is told when the recorder is being built.
	Say func(line string)
}

// Compiler is a program that takes mlir-opt's flags. It is safe for concurrent use.
type Compiler struct {
	path    string
	options Options

	mu     sync.Mutex
	passes []PassInfo

	setupLock chan struct{} // for which one can stop waiting
	setup     *recorderSetup
}

// NewCompiler finds a compiler by its path, or by its name on the PATH. It does not run it.
func NewCompiler(path string, options Options) (*Compiler, error) {
	found, err := exec.LookPath(path)
	if err == nil {
		found, err = filepath.Abs(found)
	}
	if err == nil && options.Plugin != "" && options.Plugin != NoPlugin {
		options.Plugin, err = filepath.Abs(options.Plugin)
	}
	if err == nil && options.BuildTree != "" {
		options.BuildTree, err = filepath.Abs(options.BuildTree)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the compiler %s: %w", path, err)
	}
	if options.BuildTree != "" && findHeaders(found, options.BuildTree) == nil {
		return nil, fmt.Errorf("%s does not lead to MLIR's headers: name an installation of MLIR, "+
			"or a build tree, which has a %s", options.BuildTree, cmakeCache)
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	options.MaxOutput = cmp.Or(options.MaxOutput, DefaultMaxOutput)
	return &Compiler{path: found, options: options, setupLock: make(chan struct{}, 1)}, nil
}

// Name returns the compiler's file name.
func (c *Compiler) Name() string { return filepath.Base(c.path) }

// Request is a run to record.
type Request struct {
	File   string // the input's name, for the compiler's messages
	Source string // text or bytecode
	// OnDisk lets the compiler read the file of that name, if it holds the source. It must not come from a client.
	OnDisk bool
	// Pipeline is "canonicalize,cse", "builtin.module(cse)" or "--canonicalize --cse". It can name
	// only passes, so it may come from a client.
	Pipeline string
	// Flags go to the compiler as they are, so they must not come from a client.
	Flags     []string
	Libraries []Library
	// Without names patterns and folds that may not apply.
	Without []string
	// PassesOnly makes each pass one step.
	PassesOnly bool
	// MaxSteps, unless it is 0, ends a trace that has more.
	MaxSteps int

	// Probe tells whether to find the patterns of a pass without the recorder, given its index in
	// [snapshots.Trace.Passes]. That takes several runs for each pattern. If nil, none is probed.
	Probe func(pass int) bool
	// Progress, if set, hears how many of the pattern attempts to probe are settled.
	Progress func(done, total int)
}

// A Library is a module of transform sequences, which a script may include.
type Library struct{ Name, Source string }

// Record runs the compiler and writes its steps to a new Builder, which the caller finishes. If the
// compiler fails, the steps so far are written and the error quotes it.
func (c *Compiler) Record(ctx context.Context, b *snapshots.Builder, request Request) error {
	j, err := c.newJob(ctx, request)
	if err != nil {
		return err
	}
	if j.setup.missing != "" {
		return j.recordDumps(ctx, b, "With the recorder, each fold, conversion pattern and transform op would be a "+
			"step, and patterns would give their reasons. To get it, "+j.setup.missing+".")
	}
	return j.recordSteps(ctx, b)
}

func isBytecode(data string) bool { return strings.HasPrefix(data, "ML\xefR") }

// moduleText returns what a compiler printed as its result, or "" if that is no text.
func moduleText(stdout string) string {
	text := strings.TrimRight(stdout, "\n")
	switch {
	case strings.TrimSpace(text) == "" || isBytecode(text):
		return ""
	case text == stdout:
		return text + "\n"
	}
	return stdout[:len(text)+1]
}
