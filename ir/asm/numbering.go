package asm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
)

// numbering names values as mlir-opt does. A region is named before the regions within it, and siblings start from
// the same numbers, except in generic form. A value's Scratch indexes names, and a block's is its number.
type numbering struct {
	names   []valueName
	generic bool
	counters
	taken map[string]bool
}

type counters struct{ value, argument, conflict int32 }

type valueName struct {
	value *ir.Value
	// text is followed by number, unless that is negative.
	text   string
	number int32
	// member is the position in a group of several results, or -1.
	member int32
}

// number forgets all names, and gives new ones to root's results and all within it.
func (n *numbering) number(root *ir.Op) {
	n.names, n.counters, n.taken = n.names[:0], counters{}, map[string]bool{}
	n.results(root, nil)
	n.regionsOf([]*ir.Op{root})
}

func (n *numbering) regionsOf(ops []*ir.Op) {
	start := n.counters
	for _, op := range slices.Backward(ops) {
		for _, r := range slices.Backward(op.Regions()) {
			if !n.generic {
				n.counters = start
			}
			n.region(r)
		}
	}
}

func (n *numbering) region(r *ir.Region) {
	var holders []*ir.Op
	var claimed []string
	blocks := int32(0)
	for b := r.Entry(); b != nil; b = b.Next() {
		b.Scratch, blocks = blocks, blocks+1
		for i := range b.NumArgs() {
			if b.IsEntry() {
				n.add(b.Arg(i), "arg", next(&n.argument), -1)
			} else {
				n.add(b.Arg(i), "", next(&n.value), -1)
			}
		}
		for op := b.First(); op != nil; op = op.Next() {
			if claimed = n.results(op, claimed); len(op.Regions()) > 0 {
				holders = append(holders, op)
			}
		}
	}
	n.regionsOf(holders)
	for _, name := range claimed {
		delete(n.taken, name)
	}
}

func next(counter *int32) int32 {
	*counter++
	return *counter - 1
}

func (n *numbering) add(v *ir.Value, text string, number, member int32) {
	v.Scratch = int32(len(n.names))
	if len(n.names) == cap(n.names) {
		n.names = slices.Grow(n.names, len(n.names)) // Doubling copies less than append would.
	}
	n.names = append(n.names, valueName{v, text, number, member})
}

// results names op's results, and appends the names that it takes to claimed.
func (n *numbering) results(op *ir.Op, claimed []string) []string {
	var wanted []string
	if suggest := resultNames.Of(op.Def()); suggest != nil && !n.generic && op.NumResults() > 0 {
		wanted = suggest(op)
	}
	for start := 0; start < op.NumResults(); {
		end := start + 1
		for end < op.NumResults() && (end >= len(wanted) || wanted[end] == "") {
			end++
		}
		text, number := "", int32(-1)
		if start >= len(wanted) || wanted[start] == "" {
			number = next(&n.value)
		} else if text = Identifier(wanted[start]); n.taken[text] {
			for n.taken[text+"_"+strconv.Itoa(int(n.conflict))] {
				n.conflict++
			}
			text += "_" + strconv.Itoa(int(next(&n.conflict)))
		}
		if text != "" {
			n.taken[text], claimed = true, append(claimed, text)
		}
		for i := start; i < end; i++ {
			if end-start == 1 {
				n.add(op.Result(i), text, number, -1)
			} else {
				n.add(op.Result(i), text, number, int32(i-start))
			}
		}
		start = end
	}
	return claimed
}

// Identifier makes any text a name that may follow a %, as mlir-opt does.
func Identifier(text string) string {
	if charClass[text[0]]&isDigit != 0 {
		text = "_" + text
	}
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= 128 || charClass[r]&inSuffix == 0 }) {
		return text
	}
	var name []byte
	for _, c := range []byte(text) {
		switch {
		case charClass[c]&inSuffix != 0:
			name = append(name, c)
		case c == ' ':
			name = append(name, '_')
		default:
			name = append(name, strings.ToUpper(strconv.FormatUint(uint64(c), 16))...)
		}
	}
	if charClass[name[0]]&isDigit != 0 {
		return "_" + string(name)
	}
	return string(name)
}

func (name *valueName) print(w *ir.Text) {
	if w.Str(name.text); name.number >= 0 {
		w.Int(int64(name.number))
	}
}

// printUse reports false for a value from outside the op being printed.
func (n *numbering) printUse(w *ir.Text, v *ir.Value) bool {
	if uint(v.Scratch) >= uint(len(n.names)) || n.names[v.Scratch].value != v {
		return false
	}
	name := &n.names[v.Scratch]
	if name.print(w); name.member >= 0 {
		w.Str("#")
		w.Int(int64(name.member))
	}
	return true
}

func (n *numbering) printResults(w *ir.Text, op *ir.Op) {
	names := n.names[op.Result(0).Scratch:][:op.NumResults()]
	for i := range names {
		if names[i].member <= 0 {
			if i > 0 {
				w.Str(", ")
			}
			w.Str("%")
			names[i].print(w)
		} else if i+1 == len(names) || names[i+1].member <= 0 {
			w.Str(":")
			w.Int(int64(names[i].member) + 1)
		}
	}
}
