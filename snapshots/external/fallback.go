package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/internal/infer"
)

const (
	printAfterAll = "--mlir-print-ir-after-all"
	printGeneric  = "--mlir-print-op-generic"
)

// recordDumps makes a Trace with the flags that every compiler has. The warning says why.
func (j *job) recordDumps(ctx context.Context, b *snapshots.Builder, warning string) error {
	reading := slices.DeleteFunc(slices.Clone(j.args), isNoReadingFlag)
	parsed := j.run(ctx, j.command(reading...))
	if parsed.err != nil {
		return j.failure(parsed.err, parsed.stderr)
	}
	if err := j.disableInCanonicalizer(ctx); err != nil {
		return fmt.Errorf("%w. %s", err, warning)
	}
	if warning != "" && !j.PassesOnly {
		b.Warn(warning)
	}
	generic := j.run(ctx, j.command(append(reading, printGeneric)...))
	input := &dump{text: moduleText(parsed.stdout), generic: moduleText(generic.stdout)}
	im := newImporter(ctx, b)
	im.wholeDumpsOnly = true
	im.start(input, j.placer(b, input.text))
	script := im.module.Dumped()

	run := j.runPasses(ctx, printAfterAll)
	dumps, rest := run.completeDumps()
	j.describe(ctx, dumps, run)
	var p *prober
	if run.exited && (j.Probe != nil && len(dumps) > 0 || run.err != nil) {
		var err error
		if p, err = newProber(ctx, j, dumps); err != nil && j.Probe != nil {
			b.Warn("Steps are whole passes: " + err.Error())
		}
	}
	for i, d := range dumps {
		steps := j.transformSteps(ctx, input, script, dumps, i)
		if p != nil && steps == nil {
			var err error
			if steps, err = p.patterns(ctx, i); err != nil {
				b.Warn(fmt.Sprintf("%s is one step: %v", passName(d), err))
			}
		}
		if d.failed {
			return j.endAtFailedPass(ctx, im, p, i, d, run.err)
		}
		for _, step := range append(steps, d) {
			if err := im.add(step); err != nil {
				return im.finish("", err)
			}
		}
	}
	if run.err == nil {
		return im.finish(j.named(rest), nil)
	}
	return j.endAtCrash(im, p, rest, run.err)
}

// placer finds the ops of the input as the compiler prints it in the input as it was written.
func (j *job) placer(b *snapshots.Builder, printed string) infer.Placer {
	source := j.Source
	if isBytecode(source) {
		source = printed
		b.SetSource(source)
	}
	return func(dumped []infer.Op) []snapshots.Location {
		ops := make([]placedOp, len(dumped))
		for i, op := range dumped {
			ops[i].name = op.Name
		}
		return placesIn(source, ops)
	}
}

// completeDumps is dumps without one that a crash cut short.
func (r result) completeDumps() (dumps []*dump, rest string) {
	dumps, rest = r.dumps()
	if n := len(dumps); n > 0 && dumps[n-1].truncated {
		dumps = dumps[:n-1]
	}
	return dumps, rest
}

// describe runs the compiler again, to give each dump its generic form and its pass's nesting and options.
func (j *job) describe(ctx context.Context, dumps []*dump, run result) {
	if len(dumps) == 0 || !run.exited {
		return
	}
	again := j.runPasses(ctx, printAfterAll, printGeneric, "--dump-pass-pipeline")
	generic, _ := again.completeDumps()
	var spellings map[string][]string
	if len(generic) > 0 {
		spellings = nestedPasses(generic[0].output)
	}
	runs := map[string]int{}
	for i, d := range dumps[:min(len(dumps), len(generic))] {
		d.generic, d.output = generic[i].text, j.named(d.output)
		d.op, d.symbol = infer.Root(d.generic)
		if all := spellings[d.flag+" "+d.op]; all != nil {
			key := d.flag + d.op + d.symbol
			d.nested = all[min(runs[key], len(all)-1)]
			runs[key]++
		}
	}
	if last := dumps[len(dumps)-1]; run.err == nil && moduleText(run.stdout) != "" {
		last.final = moduleText(run.stdout)
	}
}

// nestedPasses reads what --dump-pass-pipeline prints. It returns the text of each pass, by its name and its op's.
func nestedPasses(printed string) map[string][]string {
	passes := map[string][]string{}
	var around []string
	_, printed, _ = strings.Cut(printed, " passes:\n")
	for line := range strings.Lines(printed) {
		line = strings.TrimSuffix(strings.TrimSpace(line), ",")
		switch name, _, _ := strings.Cut(line, "{"); {
		case strings.HasSuffix(line, "("):
			around = append(around, strings.TrimSuffix(line, "("))
		case len(around) == 0:
			return passes
		case line == ")":
			around = around[:len(around)-1]
		default:
			key := name + " " + around[len(around)-1]
			passes[key] = append(passes[key], nest(around[1:], line))
		}
	}
	return passes
}

// endAtFailedPass makes the failure step. If the verifier rejected what a pattern did, it is named for that.
func (j *job) endAtFailedPass(ctx context.Context, im *importer, p *prober, pass int, d *dump, cause error) error {
	cause = cmp.Or(cause, errors.New(j.Name()+" failed"))
	failure := j.failure(fmt.Errorf("%w in the pass %s", cause, passName(d)), d.output)
	pattern := p.firstToFail(ctx, pass)
	d.flag, d.name = passName(d), cmp.Or(pattern, passName(d))
	if pattern != "" {
		failure.Message += "\nThe pass fails once " + pattern + " has applied."
	}
	d.opID = im.builder.Trace().OpAtInputLine(failure.Line)
	return im.finish("", cmp.Or(im.add(d), error(failure)))
}

// firstToFail returns the pattern from which on a pass fails, or "". A nil prober knows of none.
func (p *prober) firstToFail(ctx context.Context, pass int) string {
	if p == nil || p.runs[pass].indivisible {
		return ""
	}
	attempts := p.runs[pass].attempts
	first := sort.Search(len(attempts)+1, func(n int) bool {
		_, _, err := p.cutShort(ctx, pass, n)
		return err != nil
	})
	if first == 0 || first > len(attempts) {
		return ""
	}
	return attempts[first-1].pattern
}

// endAtCrash makes a failure step, named for what the compiler's profile shows to have been running.
func (j *job) endAtCrash(im *importer, p *prober, stderr string, cause error) error {
	if p == nil || p.unfinished.pass == "" {
		return im.finish("", j.failure(cause, stderr))
	}
	at := p.unfinished
	where := " in the pass " + at.pass
	if at.pattern != "" {
		where = " in " + at.pattern + "," + where
	}
	failure := j.failure(errors.New(cause.Error()+where), stderr)
	im.endStep()
	im.builder.BeginPass(at.pass, at.pass)
	im.builder.EndStep(snapshots.Step{
		Kind: snapshots.KindFailure, Name: cmp.Or(at.pattern, at.pass), Notes: diagnostics(failure),
		Ops: im.builder.Trace().Step(im.builder.Steps()).Ops,
	})
	return failure
}

// isNoReadingFlag is false for the flags that say how IR is read and printed, which the run that
// prints the input needs too.
func isNoReadingFlag(flag string) bool {
	name := strings.TrimLeft(flag, "-")
	prefixes := []string{
		"allow-unregistered-dialect", "no-implicit-module", "load-dialect-plugin=", "irdl-file=",
		"mlir-print-", "mlir-elide-",
	}
	return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
