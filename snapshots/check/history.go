package check

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/snapshots"
)

// A history has the versions of each part of a module: each symbol at its top, and its loose ops. A step within one
// function costs only that function, and text is parsed only if it has changed. While a history reads further, nobody
// else may use it.
type history struct {
	shown, text *snapshots.Trace
	dialects    *ir.Registry
	// ctx is that of the job in progress. Any use of a snapshot may have to parse.
	ctx context.Context

	// step is how far it has read, or -1. The frame and the parts are those of that snapshot.
	step  int
	frame *frame
	parts map[string][]*chunk
	// broken has the chunks that do not parse, and why, by their text.
	broken map[string]error

	// cutShort is set if the job ended in the middle of a step.
	cutShort bool

	changes  []change
	versions map[string][]version
	// failures has why some chunk does not parse, from each step at which that changes.
	failures []version
	// mentions has, for each part, the step from which another has referred to it.
	mentions map[string]map[string]int

	parsed      *lru.Cache[*source, *excerpt]
	parsedLines atomic.Int64
}

// A change is what one step did.
type change struct {
	step, pass int
	// previous is the last step before it that changed anything, or 0.
	previous int
	parts    []string
	// unreadable is set if the step touched text that does not parse.
	unreadable error
}

// A version is a part from some step on. Without a source, the part is gone.
type version struct {
	step   int
	source *source
	err    error
}

// A source is text that can be parsed when it is needed.
type source struct {
	frame  *frame
	chunks func() []*chunk
	// kept is set for the input, which is needed throughout.
	kept *excerpt
}

// keptLines is how many lines of the latest excerpts stay parsed.
const keptLines = 200_000

func newHistory(trace *snapshots.Trace, dialects *ir.Registry) *history {
	h := &history{shown: trace, dialects: dialects}
	h.rewind()
	evicted := func(_ *source, e *excerpt) { h.parsedLines.Add(-e.lines) }
	h.parsed, _ = lru.NewWithEvict(keptLines, evicted) // It fails only for a size below 1.
	return h
}

// rewind forgets all that was read.
func (h *history) rewind() {
	h.step, h.frame, h.parts, h.broken, h.changes, h.failures = -1, nil, nil, nil, nil, nil
	h.versions, h.mentions = map[string][]version{}, map[string]map[string]int{}
}

// read reads the steps up to last.
func (h *history) read(last int) error {
	h.text = h.shown.Generic()
	for h.step < last && h.ctx.Err() == nil {
		h.step++
		step := h.shown.Step(h.step)
		if h.step == 0 {
			_, _ = h.readWhole() // What does not parse is told at the steps that touch it.
		} else if step.Changed {
			c := change{step: h.step, pass: step.Pass, parts: []string{step.Func}}
			if len(h.changes) > 0 {
				c.previous = h.changes[len(h.changes)-1].step
			}
			if !h.readWithin(step.Func) {
				c.parts, c.unreadable = h.readWhole()
			}
			h.changes = append(h.changes, c)
		}
		if h.cutShort {
			h.cutShort = false
			h.rewind()
		}
	}
	return h.ctx.Err()
}

// indexOf returns the place of a step among the changes.
func (h *history) indexOf(step int) int {
	i, _ := slices.BinarySearchFunc(h.changes, step, func(c change, step int) int { return cmp.Compare(c.step, step) })
	return i
}

// readWithin reads a step, if that changes nothing but the inside of one symbol.
func (h *history) readWithin(part string) bool {
	if part == looseOps || len(h.parts[part]) != 1 {
		return false
	}
	text, step, old := h.text, h.step, h.parts[part][0]
	if !text.EditsBetween(step, old.first, old.last) {
		return false
	}
	// The lines are fetched only when they are needed, as those of every step would cost the function's size each time.
	bare := chunk{first: old.first, last: old.last, op: old.op}
	fetch := func() []*chunk {
		filled := bare
		filled.lines = text.Between(step, bare.first, bare.last)
		return []*chunk{&filled}
	}
	h.parts[part] = []*chunk{&bare}
	h.versions[part] = append(h.versions[part], version{step: step, source: &source{frame: h.frame, chunks: fetch}})
	return true
}

// readWhole reads a step that may have changed anything, and returns the parts that it did change.
func (h *history) readWhole() (changed []string, unreadable error) {
	f, chunks := split(h.text, h.step)
	sameFrame, old, oldBroken := f.equals(h.frame), h.parts, h.broken
	if !sameFrame {
		h.frame = f
	}
	h.parts, h.broken = map[string][]*chunk{}, map[string]error{}
	fresh := chunks
	if sameFrame {
		fresh = h.carryOver(old, chunks)
	}
	before := h.at(h.step - 1)
	for _, s := range h.parse(fresh) {
		e, err := h.load(s)
		if err != nil {
			break // The job has ended.
		}
		for _, part := range e.names {
			for _, op := range e.parts[part] {
				if c, _ := e.chunkOf(op); c != nil && !slices.Contains(h.parts[part], c) {
					h.parts[part] = append(h.parts[part], c)
				}
			}
			if was, _ := before.module(part); was == nil || !slices.EqualFunc(was.parts[part], e.parts[part], sameIR) {
				changed = append(changed, part)
			}
			h.versions[part] = append(h.versions[part], version{step: h.step, source: s})
			h.noteMentions(e.module, part)
		}
	}
	for _, part := range slices.Sorted(maps.Keys(old)) {
		if h.parts[part] == nil {
			changed = append(changed, part)
			h.versions[part] = append(h.versions[part], version{step: h.step})
		}
	}
	h.cutShort = h.ctx.Err() != nil
	return changed, h.noteFailures(oldBroken)
}

// carryOver keeps the symbols whose text is as it was, and returns the other chunks.
func (h *history) carryOver(old map[string][]*chunk, chunks []*chunk) (fresh []*chunk) {
	byHead := map[string]string{}
	for part, its := range old {
		if part == looseOps || len(its) != 1 {
			continue
		}
		if its[0].lines == nil { // It was edited since the last step that was read whole.
			its[0] = latest(h.versions[part], h.step).source.chunks()[0]
		}
		byHead[its[0].lines[0]] = part
	}
	for _, c := range chunks {
		part, known := byHead[c.lines[0]]
		if known && old[part][0].first == c.first && old[part][0].last == c.last &&
			slices.Equal(old[part][0].lines, c.lines) {
			h.parts[part] = []*chunk{c}
		} else {
			fresh = append(fresh, c)
		}
	}
	return fresh
}

// parse returns one source for all the chunks or, if they do not parse together, one for each that parses alone.
func (h *history) parse(chunks []*chunk) (sources []*source) {
	if len(chunks) == 0 {
		return nil
	}
	s := &source{frame: h.frame, chunks: func() []*chunk { return chunks }}
	e, err := h.load(s)
	switch {
	case err == nil:
		if h.step == 0 {
			s.kept = e
		}
		return []*source{s}
	case h.ctx.Err() != nil:
		return nil
	case len(chunks) == 1:
		h.broken[strings.Join(chunks[0].lines, "\n")] = fmt.Errorf("snapshot %d does not parse: %w", h.step, err)
		return nil
	}
	for i := range chunks {
		sources = append(sources, h.parse(chunks[i:i+1])...)
	}
	return sources
}

// noteFailures returns why a chunk that the step added or removed does not parse.
func (h *history) noteFailures(old map[string]error) (touched error) {
	current := version{step: h.step}
	for _, sides := range [...][2]map[string]error{{old, h.broken}, {h.broken, old}} {
		for _, text := range slices.Sorted(maps.Keys(sides[0])) {
			current.err = cmp.Or(current.err, h.broken[text])
			if sides[1][text] == nil {
				touched = cmp.Or(touched, sides[0][text])
			}
		}
	}
	h.failures = append(h.failures, current)
	return touched
}

func (h *history) noteMentions(m *module, user string) {
	for _, used := range m.uses(user) {
		if h.mentions[used] == nil {
			h.mentions[used] = map[string]int{}
		}
		if _, known := h.mentions[used][user]; !known {
			h.mentions[used][user] = h.step
		}
	}
}

// users returns the parts that have referred directly to a part, up to a step.
func (h *history) users(part string, step int) []string {
	users := slices.Sorted(maps.Keys(h.mentions[part]))
	return slices.DeleteFunc(users, func(user string) bool { return h.mentions[part][user] > step })
}

func (h *history) load(s *source) (*excerpt, error) {
	if s.kept != nil {
		return s.kept, nil
	}
	if e, cached := h.parsed.Get(s); cached {
		return e, nil
	}
	config := asm.Config{Registry: h.dialects, Context: h.ctx, Constant: h.shown.Constant}
	e, err := parseExcerpt(s.frame, s.chunks(), config)
	if err != nil {
		return nil, err
	}
	if cached, _ := h.parsed.ContainsOrAdd(s, e); !cached {
		h.parsedLines.Add(e.lines)
	}
	// What a step leaves and what it starts from both stay, however large.
	for h.parsedLines.Load() > keptLines && h.parsed.Len() > 2 {
		h.parsed.RemoveOldest()
	}
	return e, nil
}

// latest returns the version that holds at a step.
func latest(versions []version, step int) version {
	i, _ := slices.BinarySearchFunc(versions, step+1, func(v version, step int) int {
		return cmp.Compare(v.step, step)
	})
	if i == 0 {
		return version{}
	}
	return versions[i-1]
}

// A moment is the [snapshot] after one step of a history. It keeps what it has parsed.
type moment struct {
	*history
	step int

	mu       sync.Mutex
	excerpts map[*source]*excerpt
}

func (h *history) at(step int) *moment {
	return &moment{history: h, step: step, excerpts: map[*source]*excerpt{}}
}

func (m *moment) id() int { return m.step }

func (m *moment) module(part string) (*module, error) {
	s := latest(m.versions[part], m.step).source
	if s == nil {
		return nil, latest(m.failures, m.step).err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.excerpts[s] == nil {
		e, err := m.load(s)
		if err != nil {
			return nil, fmt.Errorf("snapshot %d does not parse: %w", m.step, err)
		}
		m.excerpts[s] = e
	}
	return m.excerpts[s].module, nil
}

func (m *moment) line(op *ir.Op) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range m.excerpts {
		if c, offset := e.chunkOf(op); e.root == op.Root() && c != nil {
			return m.lineIn(c, offset)
		}
	}
	return 0
}

// lineIn returns the line, as the user sees it, of the op that starts so many lines into a chunk.
func (m *moment) lineIn(c *chunk, offset int) int {
	if head, found := m.shown.Locate(m.step, c.op); found && m.text == m.shown {
		return head.New + offset
	}
	number, left := 0, -1
	for id, line := range m.text.Lines(m.step) {
		if line.Flags&snapshots.LocationOnly == 0 {
			number++
		}
		if id == c.first {
			left = offset
		}
		if left == 0 && m.text == m.shown {
			return number
		}
		if left == 0 {
			row, _ := m.shown.Locate(m.step, line.Op)
			return row.New
		}
		left--
	}
	return 0
}
