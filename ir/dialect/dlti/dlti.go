// Package dlti is the dialect of attributes that describe a target. From them, package datalayout in ../internal
// answers how types lie in memory.
package dlti

import (
	"fmt"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/datalayout"
)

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
	return datalayout.Entry{Key: key, Value: value}
}

func parseTable(p *asm.Parser, mnemonic string) ir.Attr {
	t, seen := &datalayout.Table{Mnemonic: mnemonic}, map[ir.Attr]bool{}
	p.List("<", ">", func() {
		var e datalayout.Entry
		pos := p.Pos()
		if p.AtString() || p.AtType() {
			e.Key = parseKey(p)
			p.Expect("=")
			e.Value = p.Attr()
		} else {
			e = asm.AttrOf[datalayout.Entry](p, "an entry like i64 = ...")
		}
		if seen[e.Key] {
			p.FailAt(pos, "there are two entries for %v", e.Key)
		}
		seen[e.Key], t.Entries = true, append(t.Entries, e)
	})
	return ir.Unique(t)
}

func verifyAttr(_ *ir.Op, attr ir.NamedAttr) error {
	if attr.Name != datalayout.SpecName {
		return nil
	}
	spec, ok := attr.Value.(*datalayout.Table)
	if !ok || spec.Mnemonic != "dl_spec" {
		return fmt.Errorf("needs a #dlti.dl_spec in '%s', not %v", datalayout.SpecName, attr.Value)
	}
	for _, e := range spec.Entries {
		if e.Key == ir.String(datalayout.Endianness) && e.Value != ir.String("big") && e.Value != ir.String("little") {
			return fmt.Errorf(`needs "big" or "little" for '%s', not %v`, datalayout.Endianness, e.Value)
		}
	}
	return nil
}
