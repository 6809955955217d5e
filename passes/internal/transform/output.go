package transform

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

func (s *state) print(op *ir.Op) ([]payload, error) {
	title, targets := "[[[ IR printer: ", ofOps(s.root)
	if op.Attr("name") != nil {
		title += op.StringAttr("name") + " "
	}
	if op.NumOperands() == 0 {
		title += "top-level "
	} else {
		targets = s.payloadOf(op.Operand(0))
	}
	var text bytes.Buffer
	text.WriteString(title + "]]]\n")
	ops := targets.ops()
	for i, printed := range asm.PrintOps(ops) {
		if ops[i].Parent() == nil && op.Attr("use_local_scope") == nil {
			printed = bytes.TrimRight(asm.Print(&asm.File{Module: ops[i]}, asm.PrintOptions{}), "\n")
		}
		if op.Attr("skip_regions") != nil {
			printed = withoutRegions(printed)
		}
		text.Write(append(printed, '\n'))
	}
	s.noteOutput(text.String())
	_, err := text.WriteTo(s.env.Stdout)
	return nil, err
}

// withoutRegions shows each region of an op's text as {...}.
func withoutRegions(text []byte) []byte {
	lines := bytes.Split(text, []byte("\n"))
	var kept []byte
	for i, line := range lines {
		switch {
		case bytes.HasPrefix(line, []byte("}")):
			kept = append(append(kept, "..."...), line...)
		case i == 0:
			kept = append(kept, line...)
		case !bytes.HasPrefix(line, []byte(" ")) && !bytes.HasPrefix(line, []byte("^")):
			kept = append(append(kept, '\n'), line...)
		}
	}
	return kept
}

// maxNotedOutput bounds, in bytes, what one op's output adds to a trace.
const maxNotedOutput = 16 << 10

// noteOutput shows beside the running step what a terminal would have shown.
func (s *state) noteOutput(text string) {
	if len(text) > maxNotedOutput {
		text = strings.ToValidUTF8(text[:maxNotedOutput], "") + "…"
	}
	if text != "" {
		s.rw.Note("output", func(rewrite.NoteContext) string { return text })
	}
}

// remark puts a message at each op or value.
func (s *state) remark(at payload, message string) {
	var shown strings.Builder
	for _, e := range at {
		var d *ir.Diagnostic
		if e.Op != nil {
			d = e.Op.Diagnose(ir.Remark, "%s", message)
		} else {
			d = withEntity(diagnoseValue(e.Value, ir.Remark, "%s", message), e, "the handle points to %v", e)
		}
		s.env.Report(d)
		if shown.Len() <= maxNotedOutput {
			fmt.Fprintln(&shown, d)
		}
	}
	s.noteOutput(shown.String())
}

func (s *state) remarkAt(op *ir.Op) ([]payload, error) {
	s.remark(s.payloadOf(op.Operand(0)), op.StringAttr("message"))
	return nil, nil
}

func (s *state) remarkParam(op *ir.Op) ([]payload, error) {
	params := lists.Map(s.payloadOf(op.Named("param")), entity.String)
	message, at := strings.Join(params, ", "), ofOps(op)
	if op.Attr("message") != nil {
		message = op.StringAttr("message") + " " + message
	}
	if anchor := op.Named("anchor"); anchor != nil {
		at = s.payloadOf(anchor)
	}
	s.remark(at, message)
	return nil, nil
}
