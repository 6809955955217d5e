package check

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/gpu"
	"github.com/irexplorer/irexplorer/ir/interp"
	"github.com/irexplorer/irexplorer/snapshots"
)

// A warp says how a function is run on several lanes. Its JSON is in the notes of forks, which users store.
type warp struct {
	Function string `json:"function"`
	Lanes    int    `json:"lanes"`
	// LaneArgs are the arguments that are the lane's number, and SharedOut those of which each lane has its own.
	LaneArgs  []int `json:"laneArguments,omitempty"`
	SharedOut []int `json:"distributedArguments,omitempty"`
	// guessed is set if no op says that the argument is the lane's number.
	guessed bool
}

// warpOf finds the warp that a function is written for. A launch within it has threads of its own.
func warpOf(function *ir.Op) warp {
	w := warp{Lanes: 1}
	mark := func(list *[]int, v *ir.Value) {
		if v.Op() == nil && v.Block() == function.Body() && !slices.Contains(*list, v.Index()) {
			*list = append(*list, v.Index())
		}
	}
	widen := func(lanes int64) { w.Lanes = max(w.Lanes, int(min(lanes, interp.MaxBlockSize))) }
	var waits, knowsLane bool
	function.Walk(func(op *ir.Op) bool {
		switch {
		case op.Is(gpu.Warp):
			widen(op.IntAttr("warp_size"))
			mark(&w.LaneArgs, op.Operand(0))
			for i, all := range op.Body().Args() {
				if share := op.Operand(i + 1); share.Type() != all.Type() {
					mark(&w.SharedOut, share)
				}
			}
		case op.Is(gpu.Rotate):
			widen(op.IntAttr("width"))
		case op.Is(gpu.Shuffle):
			width, known := ir.ConstantInt(op.Named("width"))
			if !known {
				width = gpu.WarpSize
			}
			widen(width)
		}
		waits = waits || op.Is(gpu.Barrier)
		knowsLane = knowsLane || op.Is(gpu.Warp) || gpu.TellsLane(op)
		return op == function || !op.Is(gpu.Launch) && !op.Has(ir.IsolatedFromAbove)
	})
	if known := function.IntsAttr("known_block_size"); len(known) == 3 && known[1] == 1 && known[2] == 1 {
		widen(known[0])
	}
	if waits && w.Lanes == 1 {
		w.Lanes = gpu.WarpSize
	}
	// A function that was distributed has nothing left but its first index to tell the lanes apart by.
	first := slices.Index(interp.SignatureOf(function).Inputs, ir.Index)
	if w.Lanes > 1 && !knowsLane && function.DialectName() != "gpu" && first >= 0 {
		w.LaneArgs, w.guessed = []int{first}, true
	}
	return w
}

// warpFor is warpOf, unless the input has a note on the function.
func warpFor(e entry, noted map[string]warp) warp {
	w, known := noted[e.path]
	types := ir.TypesOf(e.Body().Args())
	isNoIndex := func(i int) bool { return i < 0 || i >= len(types) || types[i] != ir.Index }
	if known && w.Lanes >= 1 && w.Lanes <= interp.MaxBlockSize && !slices.ContainsFunc(w.LaneArgs, isNoIndex) {
		return w
	}
	return warpOf(e.Op)
}

const notePrefix = "// warp: "

// notedWarps reads the notes that [WarpNote] writes. A comment that only looks like one is none.
func notedWarps(source string) map[string]warp {
	noted := map[string]warp{}
	for _, rest := range strings.Split(source, "\n"+notePrefix)[1:] {
		line, _, _ := strings.Cut(rest, "\n")
		var w warp
		if err := json.Unmarshal([]byte(line), &w); err == nil {
			noted[w.Function] = w
		}
	}
	return noted
}

// inputWarps returns the warps of the functions in a trace's input that have several lanes.
func inputWarps(trace *snapshots.Trace, dialects *ir.Registry) (warps []warp) {
	noted := notedWarps(trace.Header().Source)
	if _, mentions := trace.Search(0, "gpu.", 0); mentions == 0 && len(noted) == 0 {
		return nil
	}
	config := asm.Config{Registry: dialects, AllowUnregistered: true, Constant: trace.Constant}
	file, err := asm.ParseText("snapshot", trace.Generic().FoldedText(0), config)
	if err != nil {
		return nil
	}
	for _, e := range newModule(file.Module).functions() {
		if w := warpFor(e, noted); w.Lanes > 1 {
			w.Function = e.path
			warps = append(warps, w)
		}
	}
	return warps
}

// WarpNote returns comments to put after a snapshot that starts a new trace. They say how its functions run on lanes,
// which the IR no longer shows once they are distributed.
func WarpNote(trace *snapshots.Trace, dialects *ir.Registry) string {
	var note strings.Builder
	for _, w := range inputWarps(trace, dialects) {
		data, _ := json.Marshal(w) // It is plain data.
		note.WriteString("\n" + notePrefix + string(data))
	}
	if note.Len() > 0 {
		note.WriteString("\n")
	}
	return note.String()
}

// WarpOf returns on how many lanes a function of any of a trace's snapshots runs, and the argument that is the lane's
// number, if it has one.
func WarpOf(trace *snapshots.Trace, dialects *ir.Registry, function *ir.Op) (lanes int, lane *ir.Value) {
	noted, path := map[string]warp{}, partNamed(function.SymbolName())
	for _, w := range inputWarps(trace, dialects) {
		noted[w.Function] = w
	}
	for table := function.Parent(); table != nil && table.Parent() != nil; table = table.Parent() {
		path = labelOf(table) + "::" + path
	}
	w := warpFor(entry{Op: function, path: path}, noted)
	if len(w.LaneArgs) > 0 {
		lane = function.Body().Arg(w.LaneArgs[0])
	}
	return w.Lanes, lane
}

// lanesFor returns each lane's arguments; own gives those that are shared out.
func (w warp) lanesFor(args []interp.Value, own func(arg, lane int) interp.Value) [][]interp.Value {
	lanes := make([][]interp.Value, w.Lanes)
	for lane := range lanes {
		lanes[lane] = slices.Clone(args)
		for i := range args {
			if slices.Contains(w.LaneArgs, i) {
				lanes[lane][i] = interp.Index(int64(lane))
			} else if slices.Contains(w.SharedOut, i) && lane > 0 {
				lanes[lane][i] = own(i, lane)
			}
		}
	}
	return lanes
}
