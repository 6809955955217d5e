package external

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/internal/mirror"
)

// A replayer turns the records of a report into the steps of a Trace.
type replayer struct {
	*job
	report  *report
	builder *snapshots.Builder
	module  *mirror.Module

	shortForms []string // of the report's large constants
	input      string   // the report's, with those

	passes  map[int]reportedPass // by the recorder's number
	running int                  // the pass that began last
	open    int                  // the pass that the Builder is in
	indexes map[int]int          // of the steps that were kept, by the recorder's number
	undone  map[int]bool
	names   map[string]string // of patterns, without namespaces

	// For the next step.
	notes   []snapshots.Note
	handles []script.NotedHandle
	said    []string

	attempts map[snapshots.OpID][]Attempt // on the op that is watched, and those that a conversion could not rewrite
	watched  snapshots.OpID
	reached  bool // a pass ran on an op around the watched one
	disabled []string
}

type reportedPass struct {
	name, class, text string
	anchor            snapshots.OpID
}

func (j *job) newReplayer(b *snapshots.Builder, report *report) *replayer {
	b.MarkByIdentity()
	r := &replayer{
		job: j, report: report, builder: b,
		passes: map[int]reportedPass{}, indexes: map[int]int{}, undone: report.undone(), names: map[string]string{},
		attempts: map[snapshots.OpID][]Attempt{},
	}
	for _, digits := range report.constants {
		r.shortForms = append(r.shortForms, b.Shorten(digits))
	}
	r.input = r.withShortForms(report.input)
	header, trailer := linesAround(r.input)
	r.module = mirror.New(b, b.KeepGeneric(), header, trailer)
	return r
}

var constantNumber = lazy.Regexp(constantMark + `\d+`)

// withShortForms spells the large constants in the recorder's text as a Trace does.
func (r *replayer) withShortForms(text string) string {
	if r.shortForms == nil || !strings.Contains(text, constantMark) {
		return text
	}
	return constantNumber().ReplaceAllStringFunc(text, func(mark string) string {
		if n, err := strconv.Atoi(mark[len(constantMark):]); err == nil && n < len(r.shortForms) {
			return r.shortForms[n]
		}
		return mark
	})
}

// replay writes the steps of a report, and returns how the run ended. That is told by the run without the recorder.
func (j *job) replay(ctx context.Context, b *snapshots.Builder, report *report, plain result) error {
	r := j.newReplayer(b, report)
	if plain.err != nil {
		return r.playFailure(ctx, plain)
	}
	last := len(report.records) - 1
	for last > 0 && report.records[last].kind() != stepRecord {
		last--
	}
	if err := r.play(ctx, report.records[:last]); err != nil {
		return err
	}
	r.said = append(r.said, report.said...)
	err := r.addStep(report.records[last].step(), moduleText(plain.stdout))
	if len(r.passes) == 0 {
		b.Warn("No pass ran, as the module does not directly hold an op of the kind that they run on. " +
			"To reach a nested op, spell out the way to it, as in builtin.module(gpu.module(gpu.func(PASS))).")
	}
	for _, name := range j.Without {
		if !slices.Contains(r.disabled, name) {
			b.Warn(fmt.Sprintf("No pattern or fold named %s was tried, so leaving it out changed nothing.", name))
		}
	}
	return err
}

func (r *replayer) play(ctx context.Context, records []record) error {
	for i, rec := range records {
		if i%4096 == 4095 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := r.take(rec); err != nil {
			return fmt.Errorf("the recorder's report is damaged: %w", err)
		}
		if r.MaxSteps > 0 && r.builder.Steps() > r.MaxSteps {
			return fmt.Errorf("the trace has reached the limit of %d steps (--max-steps)", r.MaxSteps)
		}
	}
	return nil
}

// id reads the id of an op or label. Each has a record of its own, so a greater one can only be damage.
func (r *replayer) id(f *fields) snapshots.OpID { return r.checked(f.number()) }

func (r *replayer) checked(id int) snapshots.OpID {
	return snapshots.OpID(max(0, min(id, 2*len(r.report.records))))
}

func (r *replayer) take(rec record) error {
	switch f := rec.fields(); rec.kind() {
	case opRecord:
		id := r.id(&f)
		op := mirror.Op{Name: f.text(), Terminator: f.number() != 0, Symbol: f.text()}
		op.Line, op.Column = int32(f.number()), int32(f.number())
		op.Custom, op.Generic = r.withShortForms(f.text()), r.withShortForms(f.text())
		r.module.SetOp(id, op)
	case labelRecord:
		r.module.SetLabel(r.id(&f), r.withShortForms(f.text()))
	case aliasRecord:
		r.module.AddAlias(r.withShortForms(f.text()))
	case placeRecord:
		return r.module.Place(r.id(&f), r.id(&f), int(r.id(&f)), r.id(&f))
	case eraseRecord:
		r.module.Erase(r.id(&f))
	case replaceRecord:
		r.module.Replace(r.id(&f), r.id(&f))
	case passRecord:
		r.beginPass(&f)
	case stepRecord:
		return r.addStep(rec.step(), "")
	case noteRecord:
		r.notes = append(r.notes, snapshots.Note{Kind: f.text(), Data: r.named(f.text())})
	case handleRecord:
		r.addHandle(&f)
	case saidRecord:
		r.said, r.report.said = append(r.said, r.report.said[0]), r.report.said[1:]
	case attemptRecord:
		r.addAttempt(&f)
	case withoutRecord:
		r.disabled = append(r.disabled, f.text())
	}
	return nil
}

// beginPass gives the pass the text that runs it, with its nesting, in a pipeline on the root.
func (r *replayer) beginPass(f *fields) {
	r.running = f.number()
	p := reportedPass{name: f.text(), class: unqualified(f.text()), text: f.text(), anchor: r.id(f)}
	p.name = cmp.Or(p.name, p.class)
	var around []string
	for _, op := range r.module.Path(p.anchor) {
		around = append(around, r.module.Op(op).Name)
	}
	p.text = nest(around[min(1, len(around)):], p.text)
	r.passes[r.running] = p
	r.reached = r.reached || r.watched != 0 && slices.Contains(r.module.Path(r.watched), p.anchor)
}

func (r *replayer) enterPass(number int) {
	if number != r.open || number == 0 {
		p := r.passes[number]
		r.builder.BeginPass(cmp.Or(p.name, "between passes"), p.text)
		r.open = number
	}
}

// addStep ends a step. The last has the compiler's own output as its dump.
func (r *replayer) addStep(s reportedStep, dump string) error {
	switch {
	case r.undone[s.number]: // its edits are undone by those that follow
		return nil
	case s.kind == "input":
		r.endInput()
		return nil
	case !r.builder.Trace().Status().HasInput:
		return fmt.Errorf("%s comes before the input", s.name)
	}
	change := r.module.Flush()
	if _, isOwn := summaries[s.name]; isOwn && !change.Edited && dump == "" {
		return nil
	}
	step := r.describe(s)
	step.Ops, step.Events, step.Dump = change.Ops, change.Events, dump
	r.indexes[s.number] = r.builder.Steps() + 1
	if s.kind == snapshots.KindTransform {
		r.noteHandles()
	}
	wasUndone := func(a Attempt) bool { return a.Outcome == RolledBack && a.Pass == r.passes[s.pass].name }
	if tried := r.tried(step.OpID, wasUndone); tried != "" {
		r.notes = append(r.notes, snapshots.Note{Kind: snapshots.NoteTried, Data: tried})
	}
	if said := strings.Trim(strings.Join(r.said, ""), "\n"); said != "" {
		r.notes = append(r.notes, snapshots.Note{Kind: snapshots.NoteOutput, Data: r.named(said)})
	}
	step.Notes, r.notes, r.said = r.notes, nil, nil
	r.enterPass(s.pass)
	r.builder.EndStep(step)
	return nil
}

// summaries describe the steps that are a driver's own.
var summaries = map[string]string{
	"EraseDeadOp":        "An op without effects, whose results nobody uses, is erased.",
	"HoistConstant":      "Constants gather at the start of the function, where every op can share them.",
	"MergeConstant":      "An equal constant exists already, and takes over this one's uses.",
	"SimplifyRegions":    "Unreachable blocks, dead arguments and dead cycles go, and equal blocks are merged.",
	"CommitConversion":   "The conversion ends, and its type converter builds the casts that are still needed.",
	"RollBackConversion": "The conversion failed, so all that it did is undone.",
}

func (r *replayer) describe(s reportedStep) snapshots.Step {
	id := r.checked(s.subject)
	step := snapshots.Step{
		Kind: s.kind, Name: r.ruleName(s.kind, s.name), Parent: r.indexes[s.parent],
		OpID: id, Op: r.module.Op(id).Name, Value: s.value, Func: r.module.Function(id),
	}
	switch s.kind {
	case snapshots.KindTransform:
		step.Op = s.name // a library's op is not in the module
	case snapshots.KindPass, snapshots.KindCommit, snapshots.KindRollback, snapshots.KindSimplify:
		step.OpID = 0 // it is about no one op, so new ops do not descend from this one
	}
	return step
}

// ruleName returns the name by which users know a pattern, fold or pass.
func (r *replayer) ruleName(kind snapshots.Kind, full string) string {
	if name, known := r.names[full]; known {
		return name
	}
	name, summary := unqualified(full), summaries[full]
	switch kind {
	case snapshots.KindPattern:
		if name = patternName(full); name != unqualified(full) && full != "" {
			summary = "Its full name is " + unqualified(full) + "."
		}
	case snapshots.KindFold:
		summary = "The fold of " + strings.TrimSuffix(full, "::fold") + " simplifies the op with no pattern."
	}
	r.names[full] = name
	r.builder.Describe(name, summary)
	return name
}

func (r *replayer) addHandle(f *fields) {
	list := func() []string {
		return strings.FieldsFunc(r.withShortForms(f.text()), func(c rune) bool { return c == '\n' })
	}
	h := script.NotedHandle{Name: f.text(), Type: f.text(), ConsumedAt: f.number()}
	for _, op := range list() {
		id, _ := strconv.Atoi(op)
		h.Ops = append(h.Ops, id)
	}
	h.Values, h.Params, h.More = list(), list(), f.number()
	r.handles = append(r.handles, h)
}

func (r *replayer) noteHandles() {
	for i, h := range r.handles {
		if h.ConsumedAt != 0 {
			r.handles[i].ConsumedAt = cmp.Or(r.indexes[h.ConsumedAt], r.builder.Steps()+1)
		}
	}
	text, _ := json.Marshal(append([]script.NotedHandle{}, r.handles...)) // It always encodes.
	r.notes = slices.Insert(r.notes, 0, snapshots.Note{Kind: script.NoteHandles, Data: string(text)})
	r.handles = nil
}
