package asm

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/irexplorer/irexplorer/internal/parallel"
	"github.com/irexplorer/irexplorer/ir"
)

// A stretch is a later part of a module's functions, or of one long block, that another core reads ahead. Where it
// starts is only a guess from the look of a line, and the values from before it count as defined further down. The
// parser takes its ops if it arrives at the very same token and the names fit its own. So neither the result nor an
// error depends on reading ahead.
type stretch struct {
	start   int32
	into    *ir.Block
	aliases int // how many were defined when it was begun
	done    chan struct{}

	// What was read, up to the last op that can be taken.
	ops      []*ir.Op
	end      lexer
	lateLocs []lateLoc
	expanded int // bytes
	names    scopes
}

// readAhead is a parser's part in that.
type readAhead struct {
	stretches []*stretch // in the order of the text
	// triedFunctions is set for each depth of op, at the top or in a module, at which functions were looked for.
	triedFunctions [2]bool
	isAhead        bool
	*sharedState
}

// sharedState is what a parser shares with those that read ahead of it.
type sharedState struct {
	// ended is set once the parse is over, as it may be early.
	ended        atomic.Bool
	unregistered sync.Map // from an op's name to its one *ir.OpDef
}

const (
	shortestStretch = 64 << 10 // bytes
	longBlock       = 1000     // ops
)

// operations reads the next op of a block, which has had so many, or all those that were read ahead from here.
func (p *Parser) operations(into *ir.Block, before int) {
	switch {
	case p.isAhead:
	case p.opDepth < len(p.triedFunctions) && !p.triedFunctions[p.opDepth] && strings.Contains(p.tok.text, "func"):
		p.triedFunctions[p.opDepth] = true
		p.divideRest(into, p.tok.text)
	case before == longBlock && into.IsEntry() && !p.nothingInScope():
		p.divideRest(into, "%")
	}
	for len(p.stretches) > 0 && p.stretches[0].start <= p.tok.pos.offset {
		s := p.stretches[0]
		if p.stretches = p.stretches[1:]; p.adopt(s, into) {
			return
		}
	}
	p.operation(into)
}

// divideRest begins stretches at lines that are indented as the current one, and open with a prefix.
func (p *Parser) divideRest(into *ir.Block, prefix string) {
	pos := p.tok.pos
	here, indent := int(pos.offset), p.src[pos.lineStart:pos.offset]
	count := min(parallel.Cores(), (len(p.src)-here)/shortestStretch)
	if len(p.stretches) > 0 || count < 2 {
		return
	}
	var starts []Pos
	length := (len(p.src) - here) / count
	for i := 1; i < count; i++ {
		from := here + i*length
		if found := strings.Index(p.src[from:from+length/2], "\n"+indent+prefix); found >= 0 {
			lineStart := from + found + 1
			line := pos.line + int32(strings.Count(p.src[pos.offset:lineStart], "\n"))
			pos = Pos{int32(lineStart + len(indent)), line, int32(lineStart)}
			starts = append(starts, pos)
		}
	}
	// Growing a large table of names would take a fifth of the time.
	names := 0
	if len(starts) > 0 && !p.nothingInScope() {
		names = int(starts[0].line-p.tok.pos.line) * 9 / 8
		larger := make(map[string]definition, len(p.values)+names)
		maps.Copy(larger, p.values)
		p.values, p.defined = larger, slices.Grow(p.defined, names)
	}
	for i, start := range starts {
		limit := int32(len(p.src))
		if i+1 < len(starts) {
			limit = starts[i+1].offset
		}
		s := &stretch{start: start.offset, into: into, aliases: len(p.aliases), done: make(chan struct{})}
		p.stretches = append(p.stretches, s)
		go s.read(p.fork(names), start, limit)
	}
}

func (p *Parser) nothingInScope() bool { return len(p.values)+len(p.forward) == 0 }

func (p *Parser) fork(names int) *Parser {
	other := newParser(p.file, p.src, p.config)
	other.values, other.defined = make(map[string]definition, names), make([]string, 0, names)
	other.depth, other.aliases, other.dialectStack = p.depth, maps.Clone(p.aliases), slices.Clone(p.dialectStack)
	other.readAhead = readAhead{isAhead: true, sharedState: p.sharedState}
	other.keepsEnded = !p.nothingInScope()
	return other
}

func (s *stretch) read(p *Parser, start Pos, limit int32) {
	defer close(s.done)
	defer func() { _ = recover() }() // The parser meets the same fault when it gets there.
	var ops []*ir.Op
	keep := func() { s.ops, s.end, s.lateLocs, s.expanded = ops, p.lexer, p.lateLocs, p.expansion.bytes }
	block := ir.NewBlock()
	p.resumeAt(start)
	for p.tok.pos.offset < limit && (p.tok.kind == tokWord || p.AtString() || p.AtOperand()) {
		p.operation(block)
		// These are numbered, or must agree, across the whole file.
		if len(p.labels)+len(p.distinct)+len(p.resources)+len(p.state) > 0 || p.ended.Load() {
			return
		}
		// Ops that share values can only be taken all together.
		if ops = append(ops, block.Last()); p.nothingInScope() && !p.keepsEnded {
			keep()
		}
	}
	keep()
	s.names = p.scopes
}

// adopt takes the ops of a stretch, if they are what the parser would read next.
func (p *Parser) adopt(s *stretch, into *ir.Block) bool {
	if s.start != p.tok.pos.offset || s.into != into || s.aliases != len(p.aliases) {
		return false
	}
	<-s.done
	if len(s.ops) == 0 || p.expansion.bytes+s.expanded > p.config.MaxInput || !p.link(&s.names) {
		return false
	}
	for _, op := range s.ops {
		into.Append(op)
	}
	p.lexer, p.lateLocs = s.end, append(p.lateLocs, s.lateLocs...)
	p.expansion.bytes += s.expanded
	if !p.At("}") { // Else the names end here.
		maps.Copy(p.values, s.names.values)
		p.defined = append(p.defined, s.names.defined...)
	}
	return true
}

// link gives a later stretch the values that it uses. It changes nothing, and reports false, unless each is defined
// with the right type and none is defined again.
func (s *scopes) link(later *scopes) bool {
	isTaken := func(name string) bool { return s.values[name].first != nil }
	if len(s.forward) > 0 || len(s.values) > 0 && !later.keepsEnded ||
		slices.ContainsFunc(later.defined, isTaken) || slices.ContainsFunc(later.endedNames, isTaken) {
		return false
	}
	for name, uses := range later.forward {
		for _, use := range uses {
			if d := s.values[name]; use.number >= d.count || d.value(use.number).Type() != use.placeholder.Type() {
				return false
			}
		}
	}
	for name, uses := range later.forward {
		for _, use := range uses {
			// Oldest first, which keeps the order in which rewrites visit users.
			for _, each := range slices.Backward(slices.Collect(use.placeholder.Uses())) {
				each.Set(s.values[name].value(use.number))
			}
		}
	}
	return true
}
