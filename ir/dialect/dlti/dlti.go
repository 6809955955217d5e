// Package dlti has the attributes that describe a target, and answers from them how types lie in memory.
// Start with [LayoutAt].
package dlti

import (
	"fmt"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// specName is the attribute under which an op gives the layout of all that it holds.
const specName = "dlti.dl_spec"

// Dialect returns the dlti dialect.
var Dialect = sync.OnceValue(func() *ir.Dialect {
	d := &ir.Dialect{Name: "dlti", Partial: true, VerifyAttr: verifyAttr}
	syntax := map[string]func(*asm.Parser) ir.Attr{"dl_entry": parseEntry}
	for _, mnemonic := range []string{"dl_spec", "map", "target_system_spec", "target_device_spec"} {
		syntax[mnemonic] = func(p *asm.Parser) ir.Attr { return parseTable(p, mnemonic) }
	}
	asm.AttrSyntax.AttachTo(d, syntax)
	return d
})

// An entry says something of a type, or of a property named by a string.
type entry struct {
	ir.AttrBase
	key, value ir.Attr
}

// A table is a list of entries with different keys.
type table struct {
	ir.AttrBase
	mnemonic string
	entries  []entry
}

func (e entry) Print(w *ir.Text) { w.Printf("#dlti.dl_entry<%v, %v>", e.key, e.value) }
func (e entry) String() string   { return ir.Sprint(e) }
func (t *table) String() string  { return ir.Sprint(t) }

func (t *table) Print(w *ir.Text) {
	w.Str("#dlti." + t.mnemonic + "<")
	w.List(len(t.entries), func(i int) { w.Printf("%v = %v", t.entries[i].key, t.entries[i].value) })
	w.Str(">")
}

func parseKey(p *asm.Parser) ir.Attr {
	if p.AtString() {
		return ir.String(p.StringLiteral())
	}
	if !p.AtType() {
		p.Missing("a type or a string")
	}
	return ir.TypeAttr{Type: p.Type()}
}

func parseEntry(p *asm.Parser) ir.Attr {
	p.Expect("<")
	key := parseKey(p)
	p.Expect(",")
	value := p.Attr()
	p.Expect(">")
	return entry{key: key, value: value}
}

func parseTable(p *asm.Parser, mnemonic string) ir.Attr {
	t, seen := &table{mnemonic: mnemonic}, map[ir.Attr]bool{}
	p.List("<", ">", func() {
		var e entry
		pos := p.Pos()
		if p.AtString() || p.AtType() {
			e.key = parseKey(p)
			p.Expect("=")
			e.value = p.Attr()
		} else {
			e = asm.AttrOf[entry](p, "an entry like i64 = ...")
		}
		if seen[e.key] {
			p.FailAt(pos, "there are two entries for %v", e.key)
		}
		seen[e.key], t.entries = true, append(t.entries, e)
	})
	return ir.Unique(t)
}

func verifyAttr(_ *ir.Op, attr ir.NamedAttr) error {
	if attr.Name != specName {
		return nil
	}
	spec, ok := attr.Value.(*table)
	if !ok || spec.mnemonic != "dl_spec" {
		return fmt.Errorf("needs a #dlti.dl_spec in '%s', not %v", specName, attr.Value)
	}
	for _, e := range spec.entries {
		if e.key == ir.String(endianness) && e.value != ir.String("big") && e.value != ir.String("little") {
			return fmt.Errorf(`needs "big" or "little" for '%s', not %v`, endianness, e.value)
		}
	}
	return nil
}
