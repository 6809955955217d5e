package external

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/snapshots"
)

// The limits on one run of a compiler, unless [Options] say otherwise.
const (
	DefaultTimeout   = time.Minute
	DefaultMaxOutput = 256 << 20
)

// Options configure a Compiler. The zero value has the default limits and no plugin.
type Options struct {
	Plugin    string        // the library built from [PluginSource]
	Timeout   time.Duration // of each run
	MaxOutput int           // bytes on stdout, and on stderr, in each run
}

// Compiler is a program that takes mlir-opt's flags. It is safe for concurrent use.
type Compiler struct {
	path    string
	options Options

	mu     sync.Mutex
	passes []PassInfo
}

// NewCompiler finds a compiler by its path, or by its name on the PATH. It does not run it.
func NewCompiler(path string, options Options) (*Compiler, error) {
	found, err := exec.LookPath(path)
	if err == nil {
		found, err = filepath.Abs(found)
	}
	if err == nil && options.Plugin != "" {
		options.Plugin, err = filepath.Abs(options.Plugin)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the compiler %s: %w", path, err)
	}
	options.Timeout, options.MaxOutput = cmp.Or(options.Timeout, DefaultTimeout), cmp.Or(options.MaxOutput, DefaultMaxOutput)
	return &Compiler{path: found, options: options}, nil
}

// Name returns the compiler's file name.
func (c *Compiler) Name() string { return filepath.Base(c.path) }

// Request is a run to record.
type Request struct {
	Source string // text or bytecode
	// Pipeline is "canonicalize,cse", "builtin.module(cse)" or "--canonicalize --cse". It can name
	// only passes, so it may come from a client.
	Pipeline string
	// Flags go to the compiler as they are, so they must not come from a client.
	Flags []string
	// Probe tells whether to find the patterns of a pass, given its index in [snapshots.Trace.Passes].
	// That takes several runs for each pattern. If nil, none is probed.
	Probe func(pass int) bool
	// Progress, if set, hears how many of the pattern attempts to probe are settled.
	Progress func(done, total int)
}

// job is a Request on its way.
type job struct {
	*Compiler
	Request
	args []string
}

func (j *job) runPasses(ctx context.Context, extra ...string) result {
	// Threads would shuffle the dumps and the order in which patterns are counted.
	return j.run(ctx, j.Source, slices.Concat(j.args, []string{"--mlir-disable-threading"}, extra)...)
}

const printAfterAll = "--mlir-print-ir-after-all"

// Record runs the compiler and writes its steps to a new Builder, which the caller finishes. If the
// compiler fails, the steps so far are written and the error quotes it.
func (c *Compiler) Record(ctx context.Context, b *snapshots.Builder, request Request) error {
	args, err := c.pipelineFlags(ctx, request.Pipeline)
	if err != nil {
		return err
	}
	j := &job{Compiler: c, Request: request, args: append(args, request.Flags...)}
	parsed := c.run(ctx, request.Source, slices.DeleteFunc(slices.Clone(request.Flags), isNoReadingFlag)...)
	if parsed.err != nil {
		return failure(parsed.err, string(parsed.stderr))
	}
	im := newImporter(ctx, b)
	im.wholeDumpsOnly = true
	im.start(moduleText(parsed.stdout), 0)

	run, exact := j.runWithPlugin(ctx, b)
	if !exact {
		run = j.runPasses(ctx, printAfterAll)
	}
	dumps, rest := run.dumps()
	if n := len(dumps); n > 0 && dumps[n-1].truncated {
		dumps = dumps[:n-1]
	} else if n > 0 && run.err == nil && isText(run.stdout) {
		dumps[n-1].text = moduleText(run.stdout)
	}
	var p *prober
	if !exact && run.exited && request.Probe != nil {
		if p, err = newProber(ctx, j, dumps); err != nil {
			b.Warn("Steps are whole passes: " + err.Error())
		}
	}
	stderr := rest
	for i, d := range dumps {
		var steps []*dump
		if p != nil {
			if steps, err = p.patterns(ctx, i); err != nil {
				b.Warn(fmt.Sprintf("%s is one step: %v", passName(d), err))
			}
		}
		for _, step := range append(steps, d) {
			if err := im.add(step); err != nil {
				return im.finish("", err)
			}
		}
		if d.failed {
			stderr = d.output + "\n" + rest
		}
	}
	if run.err != nil {
		return im.finish(rest, failure(run.err, stderr))
	}
	return im.finish(rest, nil)
}

// isNoReadingFlag is false for the flags that say how IR is read and printed, which the run that
// prints the input needs too.
func isNoReadingFlag(flag string) bool {
	name := strings.TrimLeft(flag, "-")
	return !slices.ContainsFunc([]string{"allow-unregistered-dialect", "no-implicit-module", "load-dialect-plugin=", "irdl-file=", "mlir-print-", "mlir-elide-"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

func isText(stdout []byte) bool {
	return len(bytes.TrimSpace(stdout)) > 0 && !bytes.HasPrefix(stdout, []byte("ML\xefR"))
}

func moduleText(stdout []byte) string { return string(bytes.TrimRight(stdout, "\n")) + "\n" }

var errorPosition = lazy.Regexp(`(?m)^<stdin>:(\d+):(\d+): error: `)

// failure adds what the compiler said to why it stopped.
func failure(cause error, stderr string) error {
	const maxQuote = 8 << 10
	stderr = strings.TrimSpace(stderr)
	if stderr == "" {
		return cause
	}
	if len(stderr) > maxQuote {
		stderr = strings.ToValidUTF8(stderr[:maxQuote], "") + "\n..."
	}
	f := &snapshots.Failure{Message: fmt.Sprintf("%v:\n%s", cause, stderr)}
	if m := errorPosition().FindStringSubmatch(stderr); m != nil {
		f.Line, _ = strconv.Atoi(m[1])
		f.Column, _ = strconv.Atoi(m[2])
	}
	return f
}
