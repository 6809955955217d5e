package external

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/internal/parallel"
	"github.com/irexplorer/irexplorer/snapshots"
)

// passRun is one execution of a pass, as the compiler's profile of actions tells it.
type passRun struct {
	begun       int       // how many passes, adaptors included, had begun once this one had
	attempts    []attempt // that are not inside another
	end         int       // how many attempts had begun in all when it ended
	indivisible bool      // it is a conversion, which rolls back if cut short, or runs other passes
}

// attempt is one try of a pattern on an op.
type attempt struct {
	pattern string
	number  int // how many attempts had begun before it
}

// An event is a line of the compiler's profile of actions.
type event struct {
	Name  string
	Phase string `json:"ph"`
	Args  struct{ Desc string }
}

// pass returns the C++ class of the pass that begins, or "".
func (e event) pass() string {
	_, rest, _ := strings.Cut(e.Args.Desc, "`pass-execution` running `")
	class, _, _ := strings.Cut(rest, "`")
	return unqualified(class)
}

// pattern returns the full name of the pattern that begins, or "".
func (e event) pattern() string {
	_, name, _ := strings.Cut(e.Args.Desc, "`apply-pattern pattern: ")
	return name
}

// profile runs the passes, and returns the actions that began and ended. A crash leaves those before it.
func (j *job) profile(ctx context.Context) ([]event, error) {
	run := j.runPasses(ctx, "--profile-actions-to=-", "-o", "output.mlir")
	var events []event
	for line := range strings.Lines(run.stdout) {
		var e event
		start := strings.Index(line, `{"name"`)
		if start >= 0 && json.NewDecoder(strings.NewReader(line[start:])).Decode(&e) == nil {
			events = append(events, e)
		}
	}
	if events == nil {
		return nil, cmp.Or(run.err, errors.New("its profile of actions is empty"))
	}
	return events, nil
}

// A standstill is what was running when a profile ends.
type standstill struct{ pass, pattern string }

// readProfile returns the passes in the order in which they end, which is that of their dumps.
func readProfile(events []event) ([]passRun, standstill) {
	type frame struct {
		passRun
		class    string
		patterns []string // that are under way
	}
	var runs []passRun
	stack := []frame{{}}
	passes, attempts := 0, 0
	for _, e := range events {
		top, begins := &stack[len(stack)-1], e.Phase == "B"
		switch {
		case e.Name == "pass-execution" && begins:
			passes++
			top.indivisible = true
			stack = append(stack, frame{passRun: passRun{begun: passes}, class: e.pass()})
		case e.Name == "pass-execution" && len(stack) > 1:
			if top.end = attempts; !strings.Contains(top.class, "OpToOpPassAdaptor") {
				runs = append(runs, top.passRun)
			}
			stack = stack[:len(stack)-1]
		case e.Name == "apply-pattern" && begins:
			if len(top.patterns) == 0 {
				top.attempts = append(top.attempts, attempt{patternName(e.pattern()), attempts})
			}
			top.patterns = append(top.patterns, patternName(e.pattern()))
			attempts++
		case e.Name == "apply-pattern" && len(top.patterns) > 0:
			top.patterns = top.patterns[:len(top.patterns)-1]
		case e.Name == "apply-conversion":
			top.indivisible = true
		}
	}
	top := stack[len(stack)-1]
	at := standstill{pass: top.class}
	if n := len(top.patterns); n > 0 {
		at.pattern = top.patterns[n-1]
	}
	return runs, at
}

// prober finds the attempts that changed the IR. A debug counter makes the compiler skip all
// attempts after the first K; where two values of K have one outcome, none between them did anything.
type prober struct {
	*job
	dumps      []*dump
	runs       []passRun
	unfinished standstill
	slots      chan struct{} // one for each compiler that may run at once

	progressMu  sync.Mutex
	done, total int
}

func newProber(ctx context.Context, j *job, dumps []*dump) (*prober, error) {
	p := &prober{job: j, dumps: dumps, slots: make(chan struct{}, parallel.Cores())}
	events, err := j.profile(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s does not report its patterns: %w", j.Name(), err)
	}
	p.runs, p.unfinished = readProfile(events)
	if len(p.runs) != len(dumps) {
		return nil, fmt.Errorf("%s profiled %d passes but dumped %d", j.Name(), len(p.runs), len(dumps))
	}
	for i, run := range p.runs {
		if p.wanted(i) {
			p.total += len(run.attempts)
		}
	}
	return p, nil
}

func (p *prober) wanted(pass int) bool {
	return len(p.runs[pass].attempts) > 0 && !p.runs[pass].indivisible && !p.dumps[pass].failed &&
		p.Probe != nil && p.Probe(pass)
}

func (p *prober) settle(attempts int) {
	p.progressMu.Lock()
	defer p.progressMu.Unlock()
	if p.done += attempts; p.Progress != nil {
		p.Progress(p.done, p.total)
	}
}

// patterns returns a dump for each change within a pass, or none if the pass is not to be probed.
func (p *prober) patterns(ctx context.Context, pass int) ([]*dump, error) {
	if !p.wanted(pass) {
		return nil, nil
	}
	attempts := len(p.runs[pass].attempts)
	first, err := p.outcome(ctx, pass, 0)
	if err != nil {
		return nil, err
	}
	last, err := p.outcome(ctx, pass, attempts)
	if err != nil {
		return nil, err
	}
	found, err := p.bisect(ctx, pass, 0, attempts, first, last)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	start, err := p.step(ctx, pass, 0, snapshots.KindFold, cleanUpName)
	return append(start, found...), err
}

// cleanUpName is that of the step for what a pass does when no pattern may apply.
const cleanUpName = "folds and clean-up"

// step returns the dump of a pass that is cut short, in both forms.
func (p *prober) step(ctx context.Context, pass, attempts int, kind snapshots.Kind, name string) ([]*dump, error) {
	text, _, err := p.cutShort(ctx, pass, attempts)
	if err != nil {
		return nil, err
	}
	generic, _, err := p.cutShort(ctx, pass, attempts, printGeneric)
	return []*dump{{kind: kind, name: name, text: text, generic: generic}}, err
}

// bisect returns the changes made by the attempts from low up to high, given the outcomes at both ends.
func (p *prober) bisect(ctx context.Context, pass, low, high int, before, after outcome) ([]*dump, error) {
	if before == after {
		p.settle(high - low)
		return nil, nil
	}
	if high-low == 1 {
		defer p.settle(1)
		return p.step(ctx, pass, high, snapshots.KindPatternAndCleanUp, p.runs[pass].attempts[low].pattern)
	}
	middle := (low + high) / 2
	between, err := p.outcome(ctx, pass, middle)
	if err != nil {
		return nil, err
	}
	var left, right []*dump
	halves, ctx := errgroup.WithContext(ctx)
	halves.Go(func() (err error) {
		left, err = p.bisect(ctx, pass, low, middle, before, between)
		return err
	})
	halves.Go(func() (err error) {
		right, err = p.bisect(ctx, pass, middle, high, between, after)
		return err
	})
	err = halves.Wait()
	return slices.Concat(left, right), err
}

// outcome is a digest of what comes of a pass that is cut short. Folds may do a skipped pattern's
// work and reach the same text, so it also covers locations and how many attempts the counter met.
type outcome [sha256.Size]byte

var counterReport = lazy.Regexp(`(?m)^apply-pattern *: \{\d+`)

func (p *prober) outcome(ctx context.Context, pass, attempts int) (outcome, error) {
	text, rest, err := p.cutShort(ctx, pass, attempts, "--mlir-print-debuginfo", "--mlir-print-debug-counter")
	return sha256.Sum256(fmt.Append(nil, text, counterReport().FindAllString(rest, -1))), err
}

// cutShort runs the pipeline up to a pass, which may make only so many attempts. It returns that
// pass's dump, and what the compiler printed last.
func (p *prober) cutShort(ctx context.Context, pass, attempts int, flags ...string) (text, rest string, err error) {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return "", "", context.Cause(ctx)
	}
	run := p.runs[pass]
	count := run.end
	if attempts < len(run.attempts) {
		count = run.attempts[attempts].number
	}
	counters := fmt.Sprintf("--mlir-debug-counter=apply-pattern-skip=0,apply-pattern-count=%d,"+
		"pass-execution-skip=0,pass-execution-count=%d", count, run.begun)
	r := p.runPasses(ctx, append(flags, printAfterAll, counters)...)
	if !r.exited {
		return "", "", r.err
	}
	dumps, rest := r.dumps()
	if pass >= len(dumps) || dumps[pass].failed || dumps[pass].truncated || dumps[pass].name != p.dumps[pass].name {
		return "", "", errors.New("it fails when it is cut short")
	}
	return dumps[pass].text, rest, nil
}
