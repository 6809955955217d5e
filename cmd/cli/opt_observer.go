package cli

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// optObserver prints IR dumps and times, in mlir-opt's layout.
type optObserver struct {
	beforeAll, afterAll       bool
	before, after             []string // passes
	onlyChanges, onlyFailures bool
	moduleScope, timing       bool

	out     io.Writer
	print   asm.PrintOptions
	file    *asm.File
	laps    []lap
	lastLap time.Time

	stage *pass.Stage
	// units are the ops that the stage runs on one by one, if it runs on several.
	units []*ir.Op
	// running is the op that the stage is at work on, and earlier its text before that, if changes are looked for.
	running *ir.Op
	earlier []byte
}

type lap struct {
	name string
	took time.Duration
}

func (w *optObserver) define(f *pflag.FlagSet) {
	f.BoolVar(&w.beforeAll, "mlir-print-ir-before-all", false, "print the IR to stderr before each pass")
	f.BoolVar(&w.afterAll, "mlir-print-ir-after-all", false, "print the IR to stderr after each pass")
	f.StringSliceVar(&w.before, "mlir-print-ir-before", nil, "print it before these `passes`")
	f.StringSliceVar(&w.after, "mlir-print-ir-after", nil, "print it after these `passes`")
	f.BoolVar(&w.onlyChanges, "mlir-print-ir-after-change", false, "print it after a pass only if that changed it")
	f.BoolVar(&w.onlyFailures, "mlir-print-ir-after-failure", false, "print it after a pass only if that failed")
	f.BoolVar(&w.moduleScope, "mlir-print-ir-module-scope", false, "print the whole module in each of those dumps")
	f.BoolVar(&w.timing, "mlir-timing", false, "report the time that each pass took")
}

func (w *optObserver) dumps() bool {
	return w.beforeAll || w.afterAll || w.onlyFailures || len(w.before)+len(w.after) > 0
}

func (w *optObserver) start(out io.Writer, print asm.PrintOptions) {
	w.out, w.print, w.lastLap = out, print, time.Now()
}

func (w *optObserver) lap(name string) {
	w.laps, w.lastLap = append(w.laps, lap{name, time.Since(w.lastLap)}), time.Now()
}

func (w *optObserver) StageBegan(stage *pass.Stage, units []*ir.Op, _ bool) {
	w.stage, w.units = stage, units
	if w.dumps() && len(stage.Path) == 0 {
		w.moveTo(w.file.Module)
	}
}

func (w *optObserver) UnitBegan(i int) (rewrite.Listener, func() error) {
	if w.dumps() {
		w.moveTo(w.stage.TargetAround(w.units[i]))
	}
	return nil, func() error { return nil }
}

func (w *optObserver) StageEnded(stage *pass.Stage, err error) {
	w.lap(stage.Pass.Name)
	w.leave(err)
}

// moveTo makes the dumps that are due when the stage goes on to an op.
func (w *optObserver) moveTo(op *ir.Op) {
	if op == w.running {
		return
	}
	w.leave(nil)
	w.running = op
	if w.onlyChanges {
		w.earlier = asm.PrintOp(op, asm.PrintOptions{Locations: true})
	}
	if w.beforeAll || slices.Contains(w.before, w.stage.Pass.Name) {
		w.dump("Before", false)
	}
}

func (w *optObserver) leave(failure error) {
	defer func() { w.running = nil }()
	switch wanted := w.afterAll || slices.Contains(w.after, w.stage.Pass.Name); {
	case w.running == nil:
	case failure != nil && (wanted || w.onlyFailures):
		w.dump("After", true)
	case !wanted || w.onlyFailures:
	case !w.onlyChanges || !bytes.Equal(w.earlier, asm.PrintOp(w.running, asm.PrintOptions{Locations: true})):
		w.dump("After", false)
	}
}

func (w *optObserver) dump(when string, failed bool) {
	op, options, name := w.running, w.print, w.stage.Pass.Name
	title := fmt.Sprintf("%s %s (%s)", when, name, name)
	if failed {
		options.Generic, title = true, fmt.Sprintf("%s %s Failed (%s)", when, name, name)
	}
	if w.moduleScope {
		symbol := ""
		if op.SymbolName() != "" {
			symbol = ": @" + op.SymbolName()
		}
		op, title = w.file.Module, fmt.Sprintf("%s ('%s' operation%s)", title, op.Name(), symbol)
	}
	fmt.Fprintf(w.out, "// -----// IR Dump %s //----- //\n", title)
	if op == w.file.Module {
		fmt.Fprintf(w.out, "%s\n", asm.Print(w.file, options))
	} else {
		fmt.Fprintf(w.out, "%s\n", asm.PrintOp(op, options))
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
