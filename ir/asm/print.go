package asm

import (
	"slices"

	"github.com/irexplorer/irexplorer/internal/parallel"
	"github.com/irexplorer/irexplorer/ir"
)

// PrintOptions are mlir-opt's printing flags.
type PrintOptions struct {
	// Generic prints every op in generic form, which suits IR that does not verify.
	Generic bool
	// Locations prints the location of each op and argument.
	Locations bool
	// LocalScope uses no aliases.
	LocalScope bool
	// ElideElements and ElideResources, if set, leave out constants of more elements and resources of more characters.
	ElideElements, ElideResources *int
	// Shorten is as in [ir.Text].
	Shorten func(digits string) string
}

// Print returns a file's text as mlir-opt prints it, with values numbered afresh.
func Print(file *File, options PrintOptions) []byte { return printOp(file, file.Module, options) }

// PrintOp returns the text of one op, without aliases. Values from outside it keep the names that they have.
func PrintOp(op *ir.Op, options PrintOptions) []byte {
	options.LocalScope = true
	return printOp(&File{}, op, options)
}

// PrintOps returns the text of each op, with its values numbered as in the whole of its function.
func PrintOps(ops []*ir.Op) [][]byte {
	texts, numberings := make([][]byte, len(ops)), map[*ir.Op]*numbering{}
	for i, op := range ops {
		scope := op
		for !scope.Has(ir.IsolatedFromAbove) && scope.Parent() != nil {
			scope = scope.Parent()
		}
		if numberings[scope] == nil {
			numberings[scope] = &numbering{}
			numberings[scope].number(scope)
		}
		p := &Printer{
			options: PrintOptions{LocalScope: true}, aliases: newAliasTable(true), numbering: numberings[scope],
		}
		p.Names = p.aliases
		p.op(op)
		texts[i] = p.Buf
	}
	return texts
}

func printOp(file *File, op *ir.Op, options PrintOptions) []byte {
	aliases := newAliasTable(options.LocalScope)
	p := &Printer{options: options, aliases: aliases, numbering: &numbering{generic: options.Generic}}
	p.Names, p.ElideAbove, p.Shorten = aliases, options.ElideElements, options.Shorten
	p.batches = batchesOf(op, options)
	if p.batches == nil {
		p.numbering.number(op)
	}
	// Aliases get their names once all are known, so the first printing is final only if it met none.
	p.printBatches(func(b *batch) *aliasTable {
		b.met = newAliasTable(false)
		b.met.listing = true
		return b.met
	})
	if p.op(op); aliases.name() {
		p.Buf = p.Buf[:0]
		clear(aliases.distinct)
		aliases.print(&p.Text, false)
		p.printBatchesAgain(op)
		p.op(op)
	}
	p.Str("\n")
	aliases.print(&p.Text, true)
	if !options.LocalScope {
		p.Str("\n")
		before := len(p.Buf)
		file.printMetadata(&p.Text, aliases.resources, options.ElideResources)
		if len(p.Buf) > before {
			p.Str("\n")
		}
	}
	return p.Buf
}

// A batch is a run of a module's ops that is printed beside the others.
type batch struct {
	ops  []*ir.Op
	text []byte
	// met lists what may need an alias, from the first printing.
	met *aliasTable
}

// batchesOf splits a module whose ops can be numbered apart, and returns nil for any other op.
func batchesOf(module *ir.Op, options PrintOptions) (batches []batch) {
	if options.Generic || options.LocalScope || module.Name() != "builtin.module" {
		return nil
	}
	ops := slices.Collect(module.Body().Ops())
	if len(ops) < 2 || slices.ContainsFunc(ops, func(op *ir.Op) bool { return op.NumResults() > 0 }) {
		return nil
	}
	const wanted = 64
	for run := range slices.Chunk(ops, len(ops)/wanted+1) {
		batches = append(batches, batch{ops: run})
	}
	return batches
}

// printBatches prints each batch with the aliases that tableFor gives it, unless that is nil.
func (p *Printer) printBatches(tableFor func(*batch) *aliasTable) {
	spare := make(chan *Printer, len(p.batches))
	_ = parallel.Each(len(p.batches), func(i int) error { // Printing does not fail.
		b := &p.batches[i]
		table := tableFor(b)
		if table == nil {
			return nil
		}
		worker := &Printer{options: p.options, numbering: &numbering{}, indent: 1}
		select {
		case worker = <-spare:
		default:
		}
		worker.Buf, worker.Names, worker.aliases = worker.Buf[:0], table, table
		worker.ElideAbove, worker.Shorten = p.ElideAbove, p.Shorten
		for _, op := range b.ops {
			worker.numbering.number(op)
			worker.Newline()
			worker.op(op)
		}
		b.text = slices.Clone(worker.Buf)
		spare <- worker
		return nil
	})
}

// printBatchesAgain puts in the aliases. Distinct attributes are numbered as they are printed, which takes one printer.
func (p *Printer) printBatchesAgain(module *ir.Op) {
	if p.batches != nil && p.aliases.hasDistinct {
		p.batches = nil
		p.numbering.number(module)
	}
	p.printBatches(func(b *batch) *aliasTable {
		if !b.met.missed {
			return nil
		}
		return p.aliases
	})
}

// joinBatches writes the module's body.
func (p *Printer) joinBatches() {
	size := 0
	for _, b := range p.batches {
		size += len(b.text)
		for _, v := range b.met.listed {
			p.aliases.visit(v.value, v.deferred)
		}
		p.aliases.missed = p.aliases.missed || b.met.missed
		p.aliases.hasDistinct = p.aliases.hasDistinct || b.met.hasDistinct
	}
	if p.aliases.named || !p.aliases.missed {
		const closing = 1 << 10
		p.Buf = slices.Grow(p.Buf, size+closing)
		for _, b := range p.batches {
			p.Buf = append(p.Buf, b.text...)
		}
	}
	p.Str("\n}")
}
