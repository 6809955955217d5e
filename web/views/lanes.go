package views

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/web/internal/distribution"
)

const (
	cellSize    = 22
	cellsPerRow = 32
	mostCells   = 1024
	mostLanes   = 128 // drawn in a butterfly
)

// A cell is an element of a value, or a lane's copy of it.
type cell struct {
	x, y  int
	lane  int // -1 if every lane has it
	about string
}

func (c cell) label() string {
	if c.lane < 0 {
		return "="
	}
	return strconv.Itoa(c.lane)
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
	width, height int
	omitted       int64
}

// gridOf lays a value out by rows of its last dimension, with a gap between the slices of more than
// two. A value that is not one vector for the whole warp gets a cell for each lane.
func gridOf(h distribution.Holding, lanes int) grid {
	shape := h.Whole
	byLane := len(shape) == 0 || h.Spread == distribution.PerLane
	if byLane && h.Spread == distribution.LaneZero {
		shape = []int64{1}
	} else if byLane {
		shape = []int64{int64(max(lanes, 1))}
	}
	count := int64(1)
	for _, size := range shape {
		count *= size
	}
	columns := shape[len(shape)-1]
	if len(shape) == 1 {
		columns = min(columns, cellsPerRow)
	}

	g := grid{omitted: max(count-mostCells, 0)}
	for i := range min(count, mostCells) {
		c := cell{x: int(i%columns) * cellSize, y: int(i/columns) * cellSize}
		if len(shape) > 2 {
			c.y += int(i/columns/shape[len(shape)-2]) * cellSize / 2
		}
		element := h.Value + indexText(i, shape)
		switch {
		case byLane && h.Spread == distribution.Uniform:
			c.lane, c.about = -1, fmt.Sprintf("lane %d has the same %s as every other", i, h.Value)
		case byLane:
			c.lane, c.about = int(i), fmt.Sprintf("lane %d has its own %s", i, h.Value)
		case h.Spread == distribution.Uniform:
			c.lane, c.about = -1, element+" is on every lane"
		default:
			lane, slot := h.Owner(i)
			c.lane, c.about = int(lane), fmt.Sprintf("%s is on lane %d, in slot %d", element, lane, slot)
		}
		g.cells, g.width, g.height = append(g.cells, c), max(g.width, c.x+cellSize), c.y+cellSize
	}
	return g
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

func describeHolding(h distribution.Holding) string {
	switch {
	case h.Spread == distribution.Distributed:
		return fmt.Sprintf("each lane holds %s of the %s", shapeText(h.Part), shapeText(h.Whole))
	case h.Spread == distribution.LaneZero && len(h.Whole) > 0:
		return "lane 0 holds all " + shapeText(h.Whole)
	case h.Spread == distribution.LaneZero:
		return "the other lanes wait"
	case h.Spread == distribution.Uniform:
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
func (w *Workspace) hasWarp() bool {
	source := w.Trace.Header().Source
	return strings.Contains(w.Info.Pipeline, "warp") || strings.Contains(source[:min(len(source), 64<<10)], "warp_execute_on_lane_0")
}

func viewBox(width, height int) string { return fmt.Sprintf("0 0 %d %d", width, height) }
