package views

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"github.com/irexplorer/irexplorer/snapshots/check"
	"github.com/irexplorer/irexplorer/snapshots/lanes"
)

const (
	cellSize    = 22
	cellsPerRow = 32
	mostCells   = 1024
	mostLanes   = 128 // drawn in a butterfly
	// A matrix with more rows than this is cut into panels that stand side by side, as far as it is narrow enough.
	rowsPerPanel = 4
	labelWidth   = 2 * cellSize
)

// Lanes is the view of which lane of a warp holds which element.
type Lanes struct {
	*Frame
	Lanes  lanes.Lanes
	Values []check.Value // that a run of the function computed
	Error  string
}

// View lays the lanes out below the diff.
func (l Lanes) View() View {
	sh := diffSheet(l.Frame)
	return View{templ.Join(sh.render(), l.dock()), sh.options(), sh}
}

// valuesByLane returns what each lane computed for a value, or nil.
func (l Lanes) valuesByLane(name string) []string {
	for _, value := range l.Values {
		if value.Name == name && len(value.Lanes) > 1 {
			return value.Lanes
		}
	}
	return nil
}

// A cell is an element of a value, or a lane's copy of it.
type cell struct {
	x, y  int
	lane  int
	about string
}

const everyLane, noLane = -1, -2

func (c cell) label() string {
	return cmp.Or(map[int]string{everyLane: "=", noLane: "×"}[c.lane], strconv.Itoa(c.lane))
}

// fill steps round the hues by the golden angle, so that neighbouring lanes differ clearly.
func (c cell) fill() string {
	if c.lane < 0 {
		return "#8891a0"
	}
	return fmt.Sprintf("hsl(%d 75%% 52%%)", (c.lane*137+222)%360)
}

type grid struct {
	cells         []cell
	rows          []cell // where each row starts, with its indices, if there are several
	width, height int
	omitted       int64
}

// gridOf lays a value out by rows of its last dimension. A value that is not one vector for the whole warp gets a cell
// for each lane.
func gridOf(h lanes.Holding, size int) grid {
	shape := h.Whole
	if len(shape) == 0 && h.Spread == lanes.LaneZero {
		shape = []int64{1}
	} else if len(shape) == 0 || h.Spread == lanes.PerLane {
		shape = []int64{int64(size)}
	}
	count := int64(1)
	for _, length := range shape {
		count = min(count*length, math.MaxInt32)
	}
	g := grid{omitted: max(count-mostCells, 0)}
	count = min(count, mostCells)

	columns, margin := shape[len(shape)-1], labelWidth+(len(shape)-2)*cellSize
	if len(shape) == 1 {
		columns, margin = min(columns, cellsPerRow), 0
	}
	rows := (count + columns - 1) / columns
	panels := max(min(cellsPerRow/(columns+2), rows/rowsPerPanel), 1)
	for rows%panels != 0 && panels > 1 && rows > 2*panels {
		panels-- // panels of one height read better
	}
	height := (rows + panels - 1) / panels
	for i := range count {
		row := i / columns
		c := cellOf(h, i, shape)
		c.x = int(row/height)*(int(columns)*cellSize+margin) + margin + int(i%columns)*cellSize
		c.y = int(row%height) * cellSize
		if margin > 0 && i%columns == 0 {
			g.rows = append(g.rows, cell{x: c.x, y: c.y, about: indexText(row, shape[:len(shape)-1])})
		}
		g.cells = append(g.cells, c)
		g.width, g.height = max(g.width, c.x+cellSize), max(g.height, c.y+cellSize)
	}
	return g
}

func cellOf(h lanes.Holding, i int64, shape []int64) cell {
	element := h.Value + indexText(i, shape)
	switch {
	case h.Spread == lanes.Uniform && len(h.Whole) == 0:
		return cell{lane: everyLane, about: fmt.Sprintf("lane %d has the same %s as every other", i, h.Value)}
	case h.Spread == lanes.Uniform:
		return cell{lane: everyLane, about: element + " is on every lane"}
	case h.Spread == lanes.PerLane || len(h.Whole) == 0:
		return cell{lane: int(i), about: fmt.Sprintf("lane %d has its own %s", i, h.Value)}
	case h.Spread == lanes.LaneZero:
		return cell{about: element + " is on lane 0"}
	}
	owners, slot := h.Owners(i)
	if len(owners) == 0 {
		return cell{lane: noLane, about: element + " is on no lane"}
	}
	about := fmt.Sprintf("%s is on lane %d, in slot %d", element, owners[0], slot)
	if len(owners) > 1 {
		about += ", and on " + plural(len(owners)-1, "other lane")
	}
	return cell{lane: owners[0], about: about}
}

func indexText(element int64, shape []int64) string {
	indices := make([]string, len(shape))
	for d := len(shape) - 1; d >= 0; d-- {
		indices[d], element = strconv.FormatInt(element%shape[d], 10), element/shape[d]
	}
	return "[" + strings.Join(indices, ", ") + "]"
}

func shapeText(shape []int64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", "×")
}

func describeHolding(h lanes.Holding) string {
	switch {
	case h.Spread == lanes.Distributed:
		return fmt.Sprintf("each lane holds %s of the %s", shapeText(h.Part), shapeText(h.Whole))
	case h.Spread == lanes.LaneZero && len(h.Whole) > 0:
		return "lane 0 holds all " + shapeText(h.Whole)
	case h.Spread == lanes.LaneZero:
		return "the other lanes wait"
	case h.Spread == lanes.Uniform:
		return "the same on every lane"
	}
	return "each lane has its own"
}

const stageHeight = 30

// exchange is the path by which a lane's value reaches its partner in one stage of a butterfly.
func exchange(stage, lane int, offset int64) string {
	return fmt.Sprintf("M%d %dL%d %d", lane*cellSize+cellSize/2, cellSize+stage*stageHeight,
		(lane^int(offset))*cellSize+cellSize/2, cellSize+(stage+1)*stageHeight)
}

// hasWarp reports whether the run is about a warp, as far as that can be told without a scan of a large module.
func hasWarp(f *Frame) bool {
	header := f.Trace.Header()
	start := header.Source[:min(len(header.Source), 64<<10)]
	return f.State.View() == ViewLanes || strings.Contains(header.Pipeline, "warp") || strings.Contains(start, "warp")
}

func viewBox(width, height int) string { return fmt.Sprintf("0 0 %d %d", width, height) }
