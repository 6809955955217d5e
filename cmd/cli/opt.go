package cli

import (
	"bytes"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/internal/lit"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// optRun is one `explorer opt`. It records nothing, so it runs the pass manager itself.
type optRun struct {
	runFlags
	cmd                                  *cobra.Command
	pipeline                             *pass.Pipeline
	output                               string
	print                                asm.PrintOptions
	split, verifyDiagnostics, verifyEach bool
	watch                                optObserver
}

func (a app) optCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "opt [PASSES] [FILE] [-o OUT]", Short: "Run passes and print the result, as mlir-opt does"}
	o, f := &optRun{runFlags: runFlags{app: a}, cmd: cmd}, cmd.Flags()
	o.defineBuiltIn(f)
	f.StringVarP(&o.output, "output", "o", "-", "write the result to this `file`")
	f.BoolVar(&o.split, "split-input-file", false, "treat the parts between lines of // ----- as separate inputs")
	f.BoolVar(&o.verifyDiagnostics, "verify-diagnostics", false, "check diagnostics against expected-* comments")
	f.BoolVar(&o.verifyEach, "verify-each", true, "verify the module after each pass")
	f.BoolVar(&o.print.Generic, "mlir-print-op-generic", false, "print every op in generic form")
	f.BoolVar(&o.print.Locations, "mlir-print-debuginfo", false, "print locations")
	f.BoolVar(&o.print.LocalScope, "mlir-print-local-scope", false, "print no aliases")
	f.BoolVar(&o.watch.before, "mlir-print-ir-before-all", false, "print the IR to stderr before each pass")
	f.BoolVar(&o.watch.after, "mlir-print-ir-after-all", false, "print the IR to stderr after each pass")
	f.BoolVar(&o.watch.timing, "mlir-timing", false, "report the time that each pass took")
	return a.takingPasses(cmd, o.run)
}

func (o *optRun) run(args passArguments) (err error) {
	if o.pipeline, err = o.app.pipeline(o.cmd, args.others); err != nil {
		return err
	}
	src, err := readSource(o.cmd, args.file, o.config.MaxInput)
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
	if o.split {
		parts = lit.Split(text)
	}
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
				output = append([]byte(lit.Marker+"\n"), output...)
			}
			if _, err := w.Write(output); err != nil {
				return err
			}
		}
		return nil
	}))
}

func (o *optRun) part(src *source, part lit.Part) ([]byte, error) {
	if !o.verifyDiagnostics {
		text, err := o.transform(src.name, part, src.report)
		return text, src.fail(err)
	}
	var seen []*ir.Diagnostic
	text, err := o.transform(src.name, part, func(d *ir.Diagnostic) { seen = append(seen, d) })
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok {
		seen, err = append(seen, d), nil
	}
	for _, mismatch := range lit.Verify(part, seen) {
		err = src.fail(mismatch)
	}
	return text, err
}

func (o *optRun) transform(name string, part lit.Part, report func(*ir.Diagnostic)) ([]byte, error) {
	file, err := asm.ParseText(name, part.Text, asm.Config{
		Registry: o.passes.Dialects(), AllowUnregistered: o.allowUnregistered,
		MaxInput: o.config.MaxInput, MaxNesting: o.config.MaxNesting, FirstLine: part.FirstLine,
	})
	if o.watch.lap("Parser"); err != nil {
		return nil, err
	}
	var printed bytes.Buffer
	config := pass.Config{
		Serial: o.config.Serial, Disabled: o.without,
		Report: report, Stdout: &printed, Shared: &pass.Shared{AllowFiles: true},
	}
	if o.watch.file = file; o.watch.before || o.watch.after || o.watch.timing {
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
