package web

import (
	"fmt"
	"math"
	"net/http"

	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/web/views"
)

const unifiedContext = 3

func apiSnapshot(w http.ResponseWriter, r *http.Request, trace *snapshots.Trace, n int) error {
	w.Header().Set("Content-Type", plainText)
	_ = trace.WriteText(w, n, r.URL.Query().Get("locations") == "true") // It fails only if the client has gone.
	return nil
}

func apiDiff(w http.ResponseWriter, r *http.Request, trace *snapshots.Trace, n int) error {
	q := queryReader{request: r}
	from, context := q.number("from", max(n-1, 0), 0, trace.Len()), q.number("context", unifiedContext, 0, 1<<30)
	if q.err == nil {
		writeText(w, trace.Unified(from, n, context))
	}
	return q.err
}

type lineJSON struct {
	Line  int            `json:"line"`
	Depth int            `json:"depth"`
	Text  string         `json:"text"`
	Op    snapshots.OpID `json:"op,omitempty"`
	Step  int            `json:"step"`
}

// apiLines gives a snapshot's lines, or those with some text, each with its op and the step that wrote it.
func apiLines(w http.ResponseWriter, r *http.Request, trace *snapshots.Trace, n int) error {
	q := queryReader{request: r}
	offset, limit := q.page()
	if q.err != nil {
		return q.err
	}
	rows, total := trace.Search(n, r.URL.Query().Get("q"), offset+limit)
	lines := []lineJSON{}
	for _, row := range rows[min(offset, len(rows)):] {
		lines = append(lines, lineJSON{Line: row.New, Depth: row.Depth, Text: row.Text, Op: row.Op, Step: row.Birth})
	}
	writeJSON(w, http.StatusOK, struct {
		Lines []lineJSON `json:"lines"`
		Total int        `json:"total"`
	}{lines, total})
	return nil
}

func (s *Server) apiGraph(w http.ResponseWriter, r *http.Request, trace *snapshots.Trace, n int) error {
	q := queryReader{request: r}
	from, op := q.comparison(trace, n)
	if q.err != nil {
		return q.err
	}
	graph, err := s.graph(r.Context(), trace, from, n, op)
	if err == nil {
		writeJSON(w, http.StatusOK, graph)
	}
	return err
}

func apiOfflinePage(w http.ResponseWriter, r *http.Request, trace *snapshots.Trace, n int) error {
	saveAs(w, trace.Header().Name, fmt.Sprintf("-step-%d.html", n))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	return views.Export(r.Context(), w, trace, n)
}

// comparison reads the snapshot that step n is compared with, and the op that is selected, if any.
func (q *queryReader) comparison(trace *snapshots.Trace, n int) (from int, op snapshots.OpID) {
	return q.number("from", max(n-1, 0), 0, trace.Len()), snapshots.OpID(q.number("op", 0, 1, math.MaxInt32))
}
