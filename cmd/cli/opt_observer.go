package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// optObserver prints IR dumps and times, in mlir-opt's layout.
type optObserver struct {
	before, after, timing bool

	out     io.Writer
	print   asm.PrintOptions
	file    *asm.File
	laps    []lap
	lastLap time.Time
}

type lap struct {
	name string
	took time.Duration
}

func (w *optObserver) start(out io.Writer, print asm.PrintOptions) {
	w.out, w.print, w.lastLap = out, print, time.Now()
}

func (w *optObserver) lap(name string) {
	w.laps, w.lastLap = append(w.laps, lap{name, time.Since(w.lastLap)}), time.Now()
}

func (w *optObserver) StageBegan(stage *pass.Stage, _ []*ir.Op, _ bool) {
	if w.before {
		w.dump("Before", stage, nil)
	}
}

func (w *optObserver) UnitBegan(int) (rewrite.Listener, func() error) {
	return nil, func() error { return nil }
}

func (w *optObserver) StageEnded(stage *pass.Stage, err error) {
	if w.lap(stage.Pass.Name); w.after {
		w.dump("After", stage, err)
	}
}

func (w *optObserver) dump(when string, stage *pass.Stage, failure error) {
	options, name := w.print, stage.Pass.Name
	if failure != nil {
		options.Generic, name = true, name+" Failed"
	}
	for _, op := range stage.Targets(w.file.Module) {
		fmt.Fprintf(w.out, "// -----// IR Dump %s %s (%s) //----- //\n", when, name, stage.Pass.Name)
		if op == w.file.Module {
			fmt.Fprintf(w.out, "%s\n", asm.Print(w.file, options))
		} else {
			fmt.Fprintf(w.out, "%s\n", asm.PrintOp(op, options))
		}
	}
}

func (w *optObserver) reportTimes() {
	if !w.timing {
		return
	}
	var total time.Duration
	for _, l := range w.laps {
		total += l.took
	}
	const rule = "===-------------------------------------------------------------------------==="
	fmt.Fprintf(w.out, "%s\n%54s\n%s\n", rule, "... Execution time report ...", rule)
	fmt.Fprintf(w.out, "  Total Execution Time: %.4f seconds\n\n  ----Wall Time----  ----Name----\n", total.Seconds())
	for _, l := range append(w.laps, lap{"Total", total}) {
		fmt.Fprintf(w.out, "  %8.4f (%5.1f%%)  %s\n", l.took.Seconds(), 100*l.took.Seconds()/total.Seconds(), l.name)
	}
}
