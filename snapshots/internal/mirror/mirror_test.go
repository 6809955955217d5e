package mirror

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/snapshots"
)

// A model is an op or label of a module that is changed at random, and printed whole.
type model struct {
	id, version       ID
	label, terminator bool
	hasBody, hidesIt  bool
	parent            *model
	body              []*model
}

func (m *model) op() Op {
	op := Op{Terminator: m.terminator, Custom: fmt.Sprint("op", m.id, " v", m.version)}
	op.Generic = `"` + op.Custom
	if m.hasBody {
		op.Generic += " {\n\x011110\n}"
	}
	if m.hasBody && !m.hidesIt {
		op.Custom += " {\n\x010000\n}"
	}
	return op
}

func (m *model) lines(generic bool) []string {
	if m.label {
		first := m.parent.body[0] == m
		if isEmpty := len(m.parent.body) == 1 || m.parent.body[1].label; first && (!generic || !isEmpty) {
			return nil
		}
		return []string{fmt.Sprint("^", m.id, ":")}
	}
	text := m.op().Custom
	if generic {
		text = m.op().Generic
	} else if m.terminator {
		return nil
	}
	first, _, opens := strings.Cut(text, "\n")
	if !opens {
		return []string{first}
	}
	lines := []string{first}
	for _, child := range m.body {
		lines = append(lines, child.lines(generic)...)
	}
	return append(lines, "}")
}

func (m *model) all() []*model {
	all := []*model{m}
	for _, child := range m.body {
		all = append(all, child.all()...)
	}
	return all
}

type scene struct {
	*testing.T
	*Module
	builder *snapshots.Builder
	root    *model
	last    ID
}

func newScene(t *testing.T) *scene {
	b := snapshots.NewBuilder(snapshots.Header{})
	s := &scene{T: t, Module: New(b, b.KeepGeneric(), nil, nil), builder: b, last: 1}
	s.root = &model{id: 1, hasBody: true}
	s.SetOp(1, s.root.op())
	if err := s.Place(1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	b.EndInput(s.Flush().Ops)
	return s
}

func (s *scene) add(m, parent *model, at int) *model {
	s.last++
	if m.id = s.last; m.label {
		s.SetLabel(m.id, fmt.Sprint("^", m.id, ":"))
	} else {
		s.SetOp(m.id, m.op())
	}
	s.move(m, parent, at)
	return m
}

func (m *model) leave() {
	if m.parent != nil {
		m.parent.body = slices.DeleteFunc(m.parent.body, func(other *model) bool { return other == m })
	}
}

func (s *scene) move(m, parent *model, at int) {
	m.leave()
	at = min(at, len(parent.body))
	var after ID
	if at > 0 {
		after = parent.body[at-1].id
	}
	m.parent, parent.body = parent, slices.Insert(parent.body, at, m)
	if err := s.Place(m.id, parent.id, 0, after); err != nil {
		s.Fatal(err)
	}
}

func (s *scene) erase(m *model) {
	m.leave()
	for _, gone := range m.all() {
		s.Erase(gone.id)
	}
}

func (s *scene) endStep() Change {
	change := s.Flush()
	s.builder.EndStep(snapshots.Step{})
	for generic, trace := range []*snapshots.Trace{s.builder.Trace(), s.builder.Trace().Generic()} {
		var got []string
		for _, line := range trace.Lines(trace.Len()) {
			got = append(got, line.Text)
		}
		if want := s.root.lines(generic == 1); !slices.Equal(got, want) {
			s.Fatalf("step %d:\n got %q\nwant %q", trace.Len(), got, want)
		}
	}
	return change
}

func TestBothFormsFollowRandomEdits(t *testing.T) {
	for seed := range uint64(200) {
		random, s := rand.New(rand.NewPCG(seed, 0)), newScene(t)
		for range 40 {
			for range 1 + random.IntN(5) {
				all := s.root.all()
				m, parent := all[random.IntN(len(all))], all[random.IntN(len(all))]
				if !parent.hasBody {
					parent = parent.parent
				}
				switch at, what := random.IntN(len(parent.body)+1), random.IntN(10); {
				case what < 5:
					s.add(&model{label: what == 0, terminator: what == 1, hasBody: what == 2}, parent, at)
				case m == s.root:
				case what < 7 && !slices.Contains(m.all(), parent):
					s.move(m, parent, at)
				case what == 7:
					s.erase(m)
				case !m.label:
					m.version, m.hidesIt = m.version+1, random.IntN(3) == 0
					s.SetOp(m.id, m.op())
				}
			}
			s.endStep()
		}
	}
}

func TestABodyKeepsItsLinesWhenItsOpIsReplaced(t *testing.T) {
	s := newScene(t)
	old := s.add(&model{hasBody: true}, s.root, 0)
	for i := range 5 {
		s.add(&model{}, old, i)
	}
	s.endStep()
	replacement := s.add(&model{hasBody: true}, s.root, 0)
	for i, m := range slices.Clone(old.body) {
		s.move(m, replacement, i)
	}
	s.erase(old)
	want := []snapshots.Event{{Kind: snapshots.OpInserted, Op: replacement.id}, {Kind: snapshots.OpErased, Op: old.id}}
	if change := s.endStep(); !slices.Equal(change.Events, want) || change.Ops != 7 {
		t.Errorf("the change is %+v", change)
	}
}
