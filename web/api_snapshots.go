package web

import (
	"fmt"
	"io"
	"math"
	"net/http"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/snapshots"
	"github.com/irexplorer/irexplorer/web/views"
)

const unifiedContext = 3

func apiSnapshot(c *call) (any, error) {
	locations := c.query.Get("locations") == "true"
	return stream{plainText, func(w io.Writer) error { return c.trace.WriteText(w, c.step, locations) }}, nil
}

func apiDiff(c *call) (any, error) {
	from, context := c.from(), c.number("context", unifiedContext, 0, 1<<30)
	if c.fault != nil {
		return nil, c.fault
	}
	return c.trace.Unified(from, c.step, context), nil
}

// apiConstant gives a large constant in full, by the short form that lines and diffs have in its place.
func apiConstant(c *call) (any, error) {
	digits, ok := c.trace.Constant(c.query.Get("short"))
	if !ok {
		return nil, newProblem(http.StatusNotFound, "this run has no such constant")
	}
	return stream{plainText, func(w io.Writer) error {
		_, _ = io.WriteString(w, "0x")
		_, err := io.WriteString(w, digits)
		return err
	}}, nil
}

type lineJSON struct {
	Line  int            `json:"line"`
	Depth int            `json:"depth"`
	Text  string         `json:"text"`
	Op    snapshots.OpID `json:"op,omitempty"`
	Step  int            `json:"step"`
}

// apiLines gives a snapshot's lines, or those with some text, each with its op and the step that wrote it.
func apiLines(c *call) (any, error) {
	offset, limit := c.paging()
	rows, total := c.trace.Search(c.step, c.query.Get("q"), offset+limit)
	lines := lists.Map(pageOf(rows, offset, limit), func(row snapshots.Row) lineJSON {
		return lineJSON{Line: row.New, Depth: row.Depth, Text: row.Text, Op: row.Op, Step: row.Birth}
	})
	return object{"lines": lines, "total": total}, nil
}

func apiGraph(c *call) (any, error) { return c.graph(c.from(), c.step, c.op()) }

func apiOfflinePage(c *call) (any, error) {
	c.saveAs(fmt.Sprintf("-step-%d.html", c.step))
	write := func(w io.Writer) error { return views.Export(c.ctx, w, c.trace, c.step) }
	return stream{"text/html; charset=utf-8", write}, nil
}

// from reads the snapshot that the step is compared with.
func (c *call) from() int { return c.number("from", max(c.step-1, 0), 0, c.trace.Len()) }

// op reads the op that is selected, if any.
func (c *call) op() snapshots.OpID { return snapshots.OpID(c.number("op", 0, 1, math.MaxInt32)) }
