package datalayout

import "github.com/irexplorer/irexplorer/ir"

// SpecName is the attribute under which an op gives the layout of all that it holds.
const SpecName = "dlti.dl_spec"

// Endianness is the key of the entry that says "big" or "little".
const Endianness = "dlti.endianness"

// An Entry says something of a type, or of a property named by a string.
type Entry struct {
	ir.AttrBase
	Key, Value ir.Attr
}

// A Table is a list of entries with different keys.
type Table struct {
	ir.AttrBase
	Mnemonic string
	Entries  []Entry
}

func (e Entry) Print(w *ir.Text) { w.Printf("#dlti.dl_entry<%v, %v>", e.Key, e.Value) }
func (e Entry) String() string   { return ir.Sprint(e) }
func (t *Table) String() string  { return ir.Sprint(t) }

func (t *Table) Print(w *ir.Text) {
	w.Str("#dlti." + t.Mnemonic + "<")
	w.List(len(t.Entries), func(i int) { w.Printf("%v = %v", t.Entries[i].Key, t.Entries[i].Value) })
	w.Str(">")
}
