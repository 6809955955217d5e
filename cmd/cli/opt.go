package cli

import (
	"bytes"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/irexplorer/irexplorer/internal/lit"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/passes/pass"
)

type optRun struct {
	*passFlags
	cmd                                  *cobra.Command
	output                               string
	print                                asm.PrintOptions
	split, verifyDiagnostics, verifyEach bool
	serial                               bool
	watch                                optObserver
}

func (a app) optCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "opt [PASSES] [FILE] [-o OUT]", Short: "Run passes and print the result, as mlir-opt does"}
	return passCommand(cmd, func(f *passFlags) func() error {
		o := &optRun{passFlags: f, cmd: cmd}
		f.StringVar(&o.output, "o", "-", "write the result to this `file`")
		f.BoolVar(&o.split, "split-input-file", false, "treat the parts between lines of // ----- as separate inputs")
		f.BoolVar(&o.verifyDiagnostics, "verify-diagnostics", false, "check diagnostics against the input's expected-* comments")
		f.BoolVar(&o.verifyEach, "verify-each", true, "verify the module after each pass")
		f.BoolVar(&o.print.Generic, "mlir-print-op-generic", false, "print every op in generic form")
		f.BoolVar(&o.print.Locations, "mlir-print-debuginfo", false, "print locations")
		f.BoolVar(&o.print.LocalScope, "mlir-print-local-scope", false, "print no aliases")
		f.BoolVar(&o.watch.before, "mlir-print-ir-before-all", false, "print the IR to stderr before each pass")
		f.BoolVar(&o.watch.after, "mlir-print-ir-after-all", false, "print the IR to stderr after each pass")
		f.BoolVar(&o.watch.timing, "mlir-timing", false, "report the time that each pass took")
		f.BoolVar(&o.serial, "mlir-disable-threading", false, "run passes on one function at a time")
		return o.run
	})
}

func (o *optRun) run() error {
	src, err := readSource(o.cmd, o.file, o.parse.MaxInput)
	if err != nil {
		return err
	}
	o.watch.start(src.stderr, o.print)
	defer o.watch.reportTimes()
	parts := []lit.Part{{FirstLine: 1}}
	if (o.split || o.verifyDiagnostics) && len(src.data) <= o.parse.MaxInput {
		if parts[0].Text, err = asm.Decode(src.data); err != nil {
			return err
		}
		if o.split {
			parts = lit.Split(parts[0].Text)
		}
	}
	outputs := make([][]byte, len(parts))
	var failure error
	for i, part := range parts {
		if outputs[i], err = o.part(src, part); err != nil {
			failure = err
		}
	}
	// As mlir-opt does, show the parts that worked, but leave no output file after a failure.
	text := outputs[0]
	if len(outputs) > 1 {
		text = bytes.Join(outputs, []byte(lit.Marker+"\n"))
	}
	if o.output == "-" {
		_, err = o.cmd.OutOrStdout().Write(text)
		return errors.Join(failure, err)
	}
	if failure != nil {
		return failure
	}
	return os.WriteFile(o.output, text, 0o666)
}

func (o *optRun) part(src *source, part lit.Part) ([]byte, error) {
	data := src.data
	if part.Text != "" || o.split && len(data) <= o.parse.MaxInput {
		data = []byte(part.Text)
	}
	if !o.verifyDiagnostics {
		text, err := o.transform(src.name, data, part.FirstLine, src.report)
		return text, src.fail(err)
	}
	var seen []*ir.Diagnostic
	text, err := o.transform(src.name, data, part.FirstLine, func(d *ir.Diagnostic) { seen = append(seen, d) })
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok {
		seen, err = append(seen, d), nil
	}
	for _, mismatch := range lit.Verify(part, seen) {
		err = src.fail(mismatch)
	}
	return text, err
}

func (o *optRun) transform(name string, data []byte, firstLine int, report func(*ir.Diagnostic)) ([]byte, error) {
	o.parse.FirstLine = firstLine
	file, err := asm.Parse(name, data, o.parse)
	if o.watch.lap("Parser"); err != nil {
		return nil, err
	}
	var printed bytes.Buffer
	config := pass.Config{Serial: o.serial, Report: report, Stdout: &printed, Shared: &pass.Shared{AllowFiles: true}}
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
