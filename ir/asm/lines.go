package asm

import (
	"strings"

	"github.com/irexplorer/irexplorer/ir"
)

// A LinePrinter prints one op or label at a time, without the ops that it holds, for a recorder that prints again only
// what changed. Values and blocks go by their Name. Aliases are those of the module when the printer was made; what
// comes later is printed in full.
//
// What a method returns is good until the next call.
type LinePrinter struct {
	printer Printer
	file    *File
	holes   []Hole
}

// A Hole is the place in an op's text, between two braces, where a region goes.
type Hole struct {
	Offset int
	Region *ir.Region
	Style  RegionStyle
}

// An Alias is a line that defines a #name or !name.
type Alias struct {
	Text string
	// ForLocations is set if only locations use it.
	ForLocations bool
}

// NewLinePrinter returns a printer for a file's ops, and the definitions of the aliases that it uses. Shorten is as in
// [ir.Text].
func NewLinePrinter(file *File, shorten func(digits string) string) (*LinePrinter, []Alias) {
	table := newAliasTable(false)
	visitType := func(t ir.Type) {
		if !ir.IsScalar(t) {
			table.visit(t, false)
		}
	}
	for op := range file.Module.PreOrder() {
		for _, a := range op.Attrs() {
			// Most ops spell their maps otherwise.
			if _, isMap := a.Value.(ir.MapAttr); !isMap || op.Has(ir.Unregistered) {
				table.visit(a.Value, false)
			}
		}
		if op.Properties() != nil {
			table.visit(op.Properties(), false)
		}
		for i := range op.NumResults() {
			visitType(op.Result(i).Type())
		}
		if !ir.Is[ir.FileLoc](op.Loc()) && op.Loc() != ir.Unknown {
			table.visit(op.Loc(), true)
		}
	}
	for _, e := range table.order {
		if variable, ok := e.value.(ir.SourceNamed); ok && variable.SourceName() != "" {
			e.name = variableAlias(variable.SourceName())
		}
	}
	table.name()
	lp := newLinePrinter(file, table, shorten)
	aliases := make([]Alias, len(table.order))
	for i, e := range table.order {
		e.print(lp.begin())
		aliases[i] = Alias{string(lp.printer.Buf), e.deferred}
	}
	return lp, aliases
}

// variableAlias returns a stem that has no dot, and that ends in no digit, since the numbers of namesakes follow it.
func variableAlias(name string) string {
	stem := strings.ReplaceAll(Identifier("var_"+name), ".", "_")
	if charClass[stem[len(stem)-1]]&isDigit != 0 {
		return stem + "_"
	}
	return stem
}

// Fork returns a printer with the same aliases, for another goroutine.
func (lp *LinePrinter) Fork() *LinePrinter {
	return newLinePrinter(lp.file, lp.printer.aliases, lp.printer.Shorten)
}

func newLinePrinter(file *File, table *aliasTable, shorten func(string) string) *LinePrinter {
	lp := &LinePrinter{file: file}
	lp.printer = Printer{Text: ir.Text{Names: table, Shorten: shorten}, aliases: table, shallow: lp}
	return lp
}

func (lp *LinePrinter) begin() *ir.Text {
	lp.printer.Buf, lp.holes = lp.printer.Buf[:0], lp.holes[:0]
	return &lp.printer.Text
}

// Op returns an op's text, which may have several lines, and where its regions go. A region with no hole is empty.
func (lp *LinePrinter) Op(op *ir.Op) ([]byte, []Hole) {
	lp.begin()
	lp.printer.op(op)
	return lp.printer.Buf, lp.holes
}

// Label returns the line that starts a block.
func (lp *LinePrinter) Label(b *ir.Block) []byte {
	lp.begin()
	lp.printer.label(b)
	return lp.printer.Buf
}

// Loc returns what goes inside loc(...).
func (lp *LinePrinter) Loc(loc ir.Loc) []byte {
	lp.begin().InnerLoc(loc)
	return lp.printer.Buf
}

// Metadata returns the lines that follow the module, if any.
func (lp *LinePrinter) Metadata() []byte {
	lp.file.printMetadata(lp.begin(), lp.printer.aliases.resources, nil)
	return lp.printer.Buf
}
