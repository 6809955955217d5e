// Package glossary defines the terms that the pages use, and finds them in sentences.
package glossary

import (
	"regexp"
	"strings"
	"sync"
)

// A Term is a word of the trade.
type Term struct {
	Name string
	// Forms is a regular expression for the ways in which a sentence spells it. A word too common to mark has none.
	Forms      string
	Definition string
}

// Terms returns the glossary in alphabetical order.
func Terms() []Term {
	return []Term{
		{"blame", "blame", "For each line, the step that last wrote it."},
		{
			"block", "blocks?",
			"A list of ops that run from first to last. Its name starts with ^, and branches can enter it only at " +
				"the top.",
		},
		{
			"block argument", "block arguments?",
			"A value that a block receives from whichever branch leads to it, as a function receives its parameters.",
		},
		{"breakpoint", "breakpoints?", "A pattern, kind of op or input line at whose steps running on or back stops."},
		{
			"canonicalize", "canonical(?:i[sz]ation|i[sz]er| form)?",
			"To bring code into one agreed, simple form, so that other passes need to know only that form.",
		},
		{
			"common subexpression", "common subexpressions?|CSE",
			"A computation that an earlier op has already done on the same operands.",
		},
		{
			"consume", "consum(?:es?|ed|ing)",
			"A transform op consumes a handle if it may destroy the ops behind it. No handle to those ops may be " +
				"used again.",
		},
		{"dead", "dead", "Of an op: nothing uses its results and it has no effect, so it can go."},
		{
			"debug value", "debug values?",
			"An op that computes nothing, and tells a debugger which value a source variable has from there on.",
		},
		{
			"dialect", "dialects?",
			"A family of ops that share a prefix, such as arith for arithmetic or scf for loops and ifs.",
		},
		{
			"dominance frontier", "(?:dominance )?frontiers?",
			"Of a block: the first blocks after it that can also be reached without passing through it. There its " +
				"values meet those of other paths.",
		},
		{
			"dominate", "dominat(?:es?|ed|ors?)|idom",
			"A dominates B if every path from the start to B passes through A. The nearest such A is B's immediate " +
				"dominator, or idom.",
		},
		{"effect", "(?:side )?effects?", "What an op does besides giving results, such as reading or writing memory."},
		{
			"escape", "escap(?:es?|ed|ing)",
			"An address escapes when it is passed or stored where the pass cannot see what is done with it.",
		},
		{
			"fold", "fold(?:s|ed|ing)?",
			"To replace an op by a constant or by a value that already exists, or to tidy it in place. A fold " +
				"builds no new computation.",
		},
		{"fork", "forks?", "A new run that starts from a snapshot of another, and leaves that one as it is."},
		{
			"handle", "handles?",
			"A value of a transform script. It stands for a list of ops in the program being transformed.",
		},
		{"hoist", "hoist(?:s|ed|ing)?", "To move an op to an earlier place, usually out of a loop."},
		{"invariant", "(?:loop-)?invariants?", "The same in every iteration of a loop."},
		{"IR", "IR", "Intermediate representation: the form in which a compiler holds a program while it works on it."},
		{"lane", "lanes?", "One thread of a warp."},
		{
			"listener", "listeners?",
			"What the rewriter tells of each change that it makes. The steps are recorded by one.",
		},
		{
			"live", "live(?:[- ]in| on entry)?",
			"Of a variable at some place: what it holds there may still be read. Of a handle: it may still be used.",
		},
		{
			"miscompile", "miscompil(?:es?|ed|ations?)",
			"A compiler bug in which the output is valid code that does something else than the input.",
		},
		{"module", "", "The outermost op, which holds a file's functions."},
		{
			"op", "",
			"An operation, the one building block of MLIR. It takes operands, gives results and may hold regions.",
		},
		{"operand", "operands?", "A value that an op takes as input."},
		{"pass", "", "One job of a compiler, done over the whole program, such as folding constants."},
		{"pattern", "patterns?", "A rule that looks for one shape of ops, and replaces it by a better one."},
		{"payload", "payload", "The program that a transform script works on."},
		{"pipeline", "pipelines?", "A list of passes, run one after the other."},
		{
			"poison", "poison",
			"The result of an op whose promise was broken, as by a forbidden overflow. It spreads to what is " +
				"computed from it.",
		},
		{
			"promote", "promot(?:es?|ed|ing|ion)",
			"To replace a slot in memory, with its loads and stores, by plain SSA values.",
		},
		{
			"reaching definition", "reaching definitions?|definition that reaches",
			"The value that was last stored in a slot, on the way to some place.",
		},
		{"reduction", "reductions?", "Combining all elements of a vector into one number, such as their sum."},
		{"region", "regions?", "The blocks between an op's braces, such as a function's body or a loop's."},
		{
			"shuffle", "shuffles?",
			"An exchange in which every lane of a warp offers a value and receives another lane's.",
		},
		{"slot", "slots?", "A piece of stack memory that holds one variable, made by an alloca op."},
		{"snapshot", "snapshots?", "The whole module as it stands after a step. Snapshot 0 is the input."},
		{
			"SSA", "SSA",
			"Static single assignment: each value is defined in one place in the text, and never assigned again.",
		},
		{"step", "", "One named change to the module, such as one pattern applied to one op."},
		{
			"terminator", "terminators?",
			"The last op of a block, which says where to go next: a return, a yield or a branch.",
		},
		{"trap", "trap(?:s|ping)?", "To stop the program, as a division by zero may."},
		{
			"undefined behaviour", "undefined behaviou?r",
			"Something that a correct program never does, such as dividing by zero. The compiler may assume that it " +
				"does not happen.",
		},
		{"uniform", "uniform", "The same on every lane of a warp."},
		{"value", "", "The result of an op, or an argument of a block. Its name starts with %."},
		{"warp", "warps?", "A group of GPU threads, often 32, that run the same instruction at the same time."},
		{
			"worklist", "worklists?",
			"The ops that a pass has yet to look at. Each change puts the ops around it back on the list.",
		},
	}
}

// marked returns the terms that have forms, and a pattern with one group for each.
var marked = sync.OnceValues(func() ([]Term, *regexp.Regexp) {
	var terms []Term
	var groups []string
	for _, term := range Terms() {
		if term.Forms != "" {
			terms, groups = append(terms, term), append(groups, "("+term.Forms+")")
		}
	}
	pattern := regexp.MustCompile(`(?i)\b(?:` + strings.Join(groups, "|") + `)\b`)
	pattern.Longest()
	return terms, pattern
})

// A Mention is a term at text[Start:End].
type Mention struct {
	Term
	Start, End int
}

// A Finder finds the first mention of each term, over all the texts that it is given.
type Finder map[string]bool

// Find returns the mentions of terms that it has not found before.
func (seen Finder) Find(text string) []Mention {
	var mentions []Mention
	terms, pattern := marked()
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		for i, term := range terms {
			if match[2*i+2] >= 0 && !seen[term.Name] {
				seen[term.Name] = true
				mentions = append(mentions, Mention{term, match[0], match[1]})
			}
		}
	}
	return mentions
}
