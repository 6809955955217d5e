package views

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/internal/syntax"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// A handle is a value of a transform script, as the interpreter notes it on a step.
type handle struct {
	Name       string           `json:"name"`
	Type       string           `json:"type"`
	Ops        []snapshots.OpID `json:"ops"`
	Values     []string         `json:"values"`
	Params     []string         `json:"params"`
	More       int              `json:"more"`       // how many are not listed
	ConsumedAt int              `json:"consumedAt"` // the step that invalidated it, or 0
}

// A scriptScene is a transform script beside its payload, at one step.
type scriptScene struct {
	*Frame
	script, payload *sheet
	library         string // the file of the running op, if that is not in the snapshot
	handles         []handle
	heads           map[snapshots.OpID]snapshots.Row // the first line of each op
}

func hasScript(f *Frame) bool {
	runsScript := func(p snapshots.Pass) bool {
		return p.First <= p.Last && f.Trace.Step(p.First).Kind == snapshots.KindTransform
	}
	return slices.ContainsFunc(f.Trace.Passes(), runsScript) ||
		strings.Contains(f.Trace.Header().Pipeline, "transform-interpreter")
}

// scriptStep returns the step of the transform op that is running: this one, or one that it is nested in.
func (v *scriptScene) scriptStep() snapshots.Step {
	step := v.step()
	if step.Kind == snapshots.KindFailure {
		step = v.Trace.Step(step.Index - 1)
	}
	for step.Index > 0 && step.Kind != snapshots.KindTransform {
		step = v.Trace.Step(step.Parent)
	}
	return step
}

// Script is the view of a transform script beside its payload.
func Script(f *Frame, libraries []engine.Library) View {
	v := &scriptScene{Frame: f, heads: map[snapshots.OpID]snapshots.Row{}}
	running := v.scriptStep()
	_ = json.Unmarshal([]byte(noteOf(running, script.NoteHandles)), &v.handles) // with no note there are none

	var script, payload []snapshots.Row
	depth := -1 // of the transform op that the rows are in
	for _, row := range v.Trace.Diff(v.State.From, v.State.Step, -1) {
		head := row.Flags&snapshots.Head != 0
		if head && v.heads[row.Op].New == 0 {
			v.heads[row.Op] = row
		}
		if depth < 0 && head && strings.HasPrefix(syntax.OpName(row.Text), "transform.") {
			depth = row.Depth
		}
		if depth < 0 {
			payload = append(payload, row)
			continue
		}
		ends := row.Depth == depth && row.Flags&snapshots.Tail != 0
		row.Depth -= depth
		if script = append(script, row); ends {
			depth = -1
		}
	}

	var lit []snapshots.OpID
	for _, h := range v.handles {
		if h.Name == v.State.get("handle") {
			lit = h.Ops
		}
	}
	v.script, v.payload = v.column(script, []snapshots.OpID{running.OpID}), v.column(payload, lit)
	if _, inSnapshot := v.heads[running.OpID]; !inSnapshot {
		v.showLibrary(running, libraries)
	}
	return View{body: v.render()}
}

// showLibrary puts the library that holds the running op in the place of the snapshot's own script.
func (v *scriptScene) showLibrary(running snapshots.Step, libraries []engine.Library) {
	place := noteOf(running, "script-at")
	colon := strings.LastIndexByte(place, ':')
	line, _ := strconv.Atoi(place[colon+1:]) // without the note no line is pointed at
	i := slices.IndexFunc(libraries, func(l engine.Library) bool { return colon < 0 || l.Name == place[:colon] })
	if i < 0 || colon < 0 && len(v.script.rows) > 0 {
		return
	}
	v.library, v.script = libraries[i].Name, v.window(textRows(libraries[i].Source), line-1)
	v.script.foreign, v.script.pointedLine = true, line
}

// column is a sheet of rows with some ops pointed at. A long one is cut to the rows around those, or around its first
// change.
func (v *scriptScene) column(rows []snapshots.Row, ops []snapshots.OpID) *sheet {
	pointed := map[snapshots.OpID]bool{}
	for _, op := range ops {
		pointed[op] = op != 0
	}
	focus := slices.IndexFunc(rows, func(row snapshots.Row) bool { return pointed[row.Op] })
	if focus < 0 {
		focus = slices.IndexFunc(rows, func(row snapshots.Row) bool { return isChange(row.Kind) })
	}
	sh := v.window(rows, focus)
	sh.pointed = pointed
	return sh
}

func (v *scriptScene) window(rows []snapshots.Row, focus int) *sheet {
	sh := &sheet{Frame: v.Frame}
	sh.total, sh.offset = len(rows), centred(focus, longListing, len(rows))
	sh.focus = max(focus-sh.offset, 0)
	for _, l := range pairLines(rows[sh.offset:min(sh.offset+longListing, len(rows))]) {
		sh.rows = append(sh.rows, entry{right: l, selected: l.key() == v.State.get("lines")})
	}
	return sh
}
