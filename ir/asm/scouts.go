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

// A scout reads a later stretch of a module's functions on another core. Where the stretch starts is only a guess from
// the look of a line, and the scout stops before anything that fails or that other functions could depend on. The
// parser takes its ops if it arrives at the very same token with nothing in scope, so neither the result nor an error
// depends on scouts.
type scout struct {
	start   int32
	into    *ir.Block
	aliases int // how many were defined when it set out
	done    chan struct{}

	ops      []*ir.Op
	end      lexer
	lateLocs []lateLoc
	expanded int // bytes
}

// scouting is a parser's share in that.
type scouting struct {
	scouts []*scout // in the order of the text
	// tried is set for each depth of op, at the top or in a module, at which scouts have had their chance.
	tried [2]bool
	*party
}

// A party is what a parser and its scouts share.
type party struct {
	// recalled is set once the parse is over, as it may be early.
	recalled     atomic.Bool
	unregistered sync.Map // from an op's name to its one *ir.OpDef
}

// shortestStretch is the number of bytes that is worth a scout.
const shortestStretch = 64 << 10

// operations reads the next op of a block, or all those that a scout has read from here.
func (p *Parser) operations(into *ir.Block) {
	if p.opDepth < len(p.tried) && !p.tried[p.opDepth] && strings.Contains(p.tok.text, "func") {
		p.tried[p.opDepth] = true
		p.sendScouts(into)
	}
	for len(p.scouts) > 0 && p.scouts[0].start <= p.tok.pos.offset {
		s := p.scouts[0]
		if p.scouts = p.scouts[1:]; p.adopt(s, into) {
			return
		}
	}
	p.operation(into)
}

// sendScouts divides the rest of the text at lines that begin as the current one does.
func (p *Parser) sendScouts(into *ir.Block) {
	if len(p.scouts) > 0 || !p.nothingInScope() {
		return
	}
	pos := p.tok.pos
	here, indent := int(pos.offset), int(pos.offset-pos.lineStart)
	opening := "\n" + p.src[pos.lineStart:here+len(p.tok.text)]
	stretches := min(parallel.Cores(), (len(p.src)-here)/shortestStretch)
	var starts []Pos
	for i := 1; i < stretches; i++ {
		from := max(here+i*((len(p.src)-here)/stretches), int(pos.offset))
		found := strings.Index(p.src[from:], opening)
		if found < 0 {
			break
		}
		lineStart := from + found + 1
		line := pos.line + int32(strings.Count(p.src[pos.offset:lineStart], "\n"))
		pos = Pos{int32(lineStart + indent), line, int32(lineStart)}
		starts = append(starts, pos)
	}
	for i, start := range starts {
		limit := int32(len(p.src))
		if i+1 < len(starts) {
			limit = starts[i+1].offset
		}
		s := &scout{start: start.offset, into: into, aliases: len(p.aliases), done: make(chan struct{})}
		p.scouts = append(p.scouts, s)
		go s.read(p.fork(), start, limit)
	}
}

func (p *Parser) nothingInScope() bool { return len(p.values)+len(p.forward) == 0 }

func (p *Parser) fork() *Parser {
	other := newParser(p.file, p.src, p.config)
	other.depth, other.aliases, other.dialectStack = p.depth, maps.Clone(p.aliases), slices.Clone(p.dialectStack)
	other.scouting = scouting{tried: [...]bool{true, true}, party: p.party}
	return other
}

func (s *scout) read(p *Parser, start Pos, limit int32) {
	defer close(s.done)
	defer func() { _ = recover() }() // The parser meets the same fault when it gets there.
	read := ir.NewBlock()
	for p.resumeAt(start); p.tok.pos.offset < limit && (p.tok.kind == tokWord || p.tok.kind == tokString) &&
		!p.recalled.Load(); {
		if p.operation(read); !p.nothingInScope() || len(p.labels)+len(p.distinct)+len(p.resources)+len(p.state) > 0 {
			return
		}
		s.ops, s.end, s.lateLocs, s.expanded = append(s.ops, read.Last()), p.lexer, p.lateLocs, p.expansion.bytes
	}
}

// adopt takes a scout's ops, if they are what the parser would read next.
func (p *Parser) adopt(s *scout, into *ir.Block) bool {
	if s.start != p.tok.pos.offset || s.into != into || s.aliases != len(p.aliases) || !p.nothingInScope() {
		return false
	}
	if <-s.done; len(s.ops) == 0 || p.expansion.bytes+s.expanded > p.config.MaxInput {
		return false
	}
	for _, op := range s.ops {
		into.Append(op)
	}
	p.lexer, p.lateLocs = s.end, append(p.lateLocs, s.lateLocs...)
	p.expansion.bytes += s.expanded
	return true
}
