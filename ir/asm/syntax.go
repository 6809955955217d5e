package asm

import (
	"maps"

	"github.com/irexplorer/irexplorer/ir"
)

type handWritten struct {
	parse func(*OpParser)
	print func(*Printer, *ir.Op)
}

var customSyntax = ir.NewHook[*handWritten]()

// Custom attaches hand-written syntax: all that follows the op's name, so printing usually starts with a space.
// Print may trust that the op is verified.
func Custom(parse func(p *OpParser), print func(p *Printer, op *ir.Op)) ir.Attachment {
	return customSyntax.Attach(&handWritten{parse, print})
}

type directive struct {
	parse func(*OpParser, []string)
	print func(*Printer, *ir.Op, []string)
}

var directives = ir.NewHook[map[string]directive]()

// Directive attaches the hand-written part custom<name>(...) of a format. Its functions get the declared names in its
// arguments: custom<List>($a, type($b)) gives ["a", "b"]. Attributes among them are left out of attr-dict. To start an
// optional group, a directive must read nothing when it is absent.
func Directive(
	name string, parse func(p *OpParser, args []string), print func(p *Printer, op *ir.Op, args []string),
) ir.Attachment {
	return func(def *ir.OpDef) {
		all := map[string]directive{name: {parse, print}}
		maps.Copy(all, directives.Of(def))
		def.Attach(directives.Attach(all))
	}
}

var resultNames = ir.NewHook[func(*ir.Op) []string]()

// ResultNames attaches the names that mlir-opt gives an op's results, like c0_i32. A result with none, or "", is
// numbered, or joins the group of the result before it.
func ResultNames(names func(op *ir.Op) []string) ir.Attachment { return resultNames.Attach(names) }

// NamedResults is [ResultNames] for names that are always the same.
func NamedResults(names ...string) ir.Attachment {
	return ResultNames(func(*ir.Op) []string { return names })
}

// SuggestedName returns the name that an op gives its result i, or "".
func SuggestedName(op *ir.Op, i int) string {
	if suggest := resultNames.Of(op.Def()); suggest != nil {
		if names := suggest(op); i < len(names) {
			return names[i]
		}
	}
	return ""
}

func hasSyntax(def *ir.OpDef) bool { return def.Format != "" || customSyntax.Of(def) != nil }
