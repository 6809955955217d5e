package cli

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/internal/blob"
	"github.com/irexplorer/irexplorer/internal/lit"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes/pass"
	"github.com/irexplorer/irexplorer/snapshots/engine"
)

// optRun is one `explorer opt`. It records nothing, so it runs the pass manager itself.
type optRun struct {
	runFlags
	cmd                                        *cobra.Command
	pipeline                                   *pass.Pipeline
	output                                     string
	print                                      asm.PrintOptions
	marker, outputMarker                       string
	verifyDiagnostics                          string // "", "all" or "only-expected"
	verifyEach, verifyRoundTrip, runReproducer bool
	watch                                      optObserver
}

func (a app) optCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "opt [PASSES] [FILE] [-o OUT]", Short: "Run passes and print the result, as mlir-opt does",
	}
	o, f := &optRun{runFlags: runFlags{app: a}, cmd: cmd}, cmd.Flags()
	o.defineBuiltIn(f)
	f.StringVarP(&o.output, "output", "o", "-", "write the result to this `file`")
	f.BoolVar(&o.verifyEach, "verify-each", true, "verify the module after each pass")
	f.BoolVar(&o.print.Generic, "mlir-print-op-generic", false, "print every op in generic form")
	f.BoolVar(&o.print.Locations, "mlir-print-debuginfo", false, "print locations")
	f.BoolVar(&o.print.LocalScope, "mlir-print-local-scope", false, "print no aliases")
	f.BoolVar(&o.verifyRoundTrip, "verify-roundtrip", false, "check that the input prints and parses to itself")
	f.BoolVar(&o.runReproducer, "run-reproducer", false, "run the pipeline that a crash reproducer holds")
	f.StringVar(&o.marker, "split-input-file", "", "treat the parts between `marker`s as separate inputs")
	f.Lookup("split-input-file").NoOptDefVal = lit.Marker
	f.StringVar(&o.outputMarker, "output-split-marker", lit.Marker, "print this `marker` between their results")
	f.StringVar(&o.verifyDiagnostics, "verify-diagnostics", "",
		"check `all` or only-expected against expected-* comments")
	f.Lookup("verify-diagnostics").NoOptDefVal = "all"
	f.Func("mlir-elide-elementsattrs-if-larger", "leave out constants of more `elements`",
		limitFlag(&o.print.ElideElements))
	f.Func("mlir-elide-resource-strings-if-larger", "leave out resources of more `characters`",
		limitFlag(&o.print.ElideResources))
	o.watch.define(f)
	return a.takingPasses(cmd, o.run)
}

func limitFlag(limit **int) func(string) error {
	return func(text string) error {
		n, err := strconv.ParseUint(text, 10, 31)
		*limit = new(int(n))
		return err
	}
}

// checkFlags completes the flags that take one of a few words.
func (o *optRun) checkFlags() error {
	switch o.verifyDiagnostics {
	case "false", "0":
		o.verifyDiagnostics = ""
	case "", "all", "only-expected", "true", "1":
	default:
		return usagef("--verify-diagnostics takes all or only-expected, not '%s'", o.verifyDiagnostics)
	}
	if on, err := strconv.ParseBool(o.marker); err == nil {
		o.marker = map[bool]string{true: lit.Marker}[on]
	}
	for _, name := range slices.Concat(o.watch.before, o.watch.after) {
		if o.passes.Lookup(name) == nil {
			return o.unknownFlag(o.cmd, name)
		}
	}
	return nil
}

func (o *optRun) run(args passArguments) (err error) {
	if err := o.checkFlags(); err != nil {
		return err
	}
	var own engine.Input
	if err := readRules(o.cmd, o.app, o.rules, &own); err != nil {
		return err
	}
	if o.passes, err = engine.New(engine.Config{Passes: o.passes}).PassesWith(o.cmd.Context(), own.Rules); err != nil {
		return err
	}
	if o.pipeline, err = o.app.pipeline(o.cmd, args.others); err != nil {
		return err
	}
	src, err := readSoleInput(o.cmd, args.file, o.config.MaxInput)
	if err != nil {
		return err
	}
	o.watch.start(src.stderr, o.print)
	defer o.watch.reportTimes()
	text, err := asm.Decode(src.text, o.config.MaxInput)
	if err != nil {
		return src.fail(err)
	}
	parts := []lit.Part{{Text: text, FirstLine: 1}}
	if o.runReproducer {
		own, _ := lit.Reproducer(text)
		if o.pipeline, err = o.app.pipeline(o.cmd, append(args.others, own.Flags...)); err != nil {
			return err
		}
	}
	if own.Rules != "" && !o.pipeline.TakesRules() {
		return engine.ErrIdleRules
	}
	if o.marker != "" {
		parts = lit.Split(text, o.marker)
	}
	var constants blob.Table // They go from the input to the output with no copy between.
	o.print.Shorten = constants.Shorten
	outputs := make([][]byte, len(parts))
	var failure error
	for i, part := range parts {
		if outputs[i], err = o.part(src, part); err != nil {
			failure = err
		}
	}
	// As mlir-opt does, show the parts that worked, but leave no output file after a failure.
	if failure != nil && o.output != "-" {
		return failure
	}
	return errors.Join(failure, writeOutput(o.cmd, o.output, func(w io.Writer) error {
		for i, output := range outputs {
			if i > 0 {
				output = append([]byte(o.outputMarker+"\n"), output...)
			}
			if err := constants.Write(w, string(output)); err != nil {
				return err
			}
		}
		return nil
	}, cmp.Or(args.file, "-")))
}

func (o *optRun) part(src *source, part lit.Part) ([]byte, error) {
	if o.verifyDiagnostics == "" {
		text, err := o.transform(src.name, part, src.report)
		return text, src.fail(err)
	}
	var seen []*ir.Diagnostic
	text, err := o.transform(src.name, part, func(d *ir.Diagnostic) { seen = append(seen, d) })
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok {
		seen, err = append(seen, d), nil
	}
	for _, mismatch := range lit.Verify(part, seen, o.verifyDiagnostics == "only-expected") {
		err = src.fail(mismatch)
	}
	return text, err
}

func (o *optRun) transform(name string, part lit.Part, report func(*ir.Diagnostic)) ([]byte, error) {
	file, err := asm.ParseText(name, part.Text, asm.Config{
		Registry: o.passes.Dialects(), AllowUnregistered: o.allowUnregistered,
		MaxInput: o.config.MaxInput, MaxNesting: o.config.MaxNesting, FirstLine: part.FirstLine,
	})
	o.watch.lap("Parser")
	if err == nil && o.verifyRoundTrip {
		err = roundTrip(file)
	}
	if err != nil {
		return nil, err
	}
	var printed bytes.Buffer
	config := pass.Config{
		Serial: o.config.Serial || o.watch.dumps(), Disabled: o.without,
		Report: report, Stdout: &printed, Shared: &pass.Shared{AllowFiles: true},
	}
	o.watch.file = file
	if o.watch.dumps() || o.watch.timing {
		config.Observer = &o.watch
	}
	if o.verifyEach {
		config.Verify = file.Registry
	}
	if err := o.pipeline.Run(o.cmd.Context(), file.Module, config); err != nil {
		if _, located := errors.AsType[*ir.Diagnostic](err); !located {
			err = &ir.Diagnostic{Message: err.Error()}
		}
		return printed.Bytes(), err
	}
	defer o.watch.lap("Output")
	if printed.Len() == 0 {
		return asm.Print(file, o.print), nil
	}
	return append(printed.Bytes(), asm.Print(file, o.print)...), nil
}

// roundTrip checks that a module is the same once it has been printed, in either form, and read again.
func roundTrip(file *asm.File) error {
	exact := asm.PrintOptions{Generic: true, Locations: true}
	for _, generic := range []bool{false, true} {
		text := asm.Print(file, asm.PrintOptions{Generic: generic, Locations: true})
		again, err := asm.Parse(file.Name, text, asm.Config{Registry: file.Registry, AllowUnregistered: true})
		if err != nil {
			return file.Module.Errorf("does not parse once it is printed: %v", err)
		}
		if !bytes.Equal(asm.Print(file, exact), asm.Print(again, exact)) {
			return file.Module.Errorf("is not the same once it is printed and read again")
		}
	}
	return nil
}
