package asm

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
)

// A resourceGroup is one section of a file's metadata, with values as they are written.
type resourceGroup struct {
	name    string
	entries []resourceEntry
}

type resourceEntry struct{ key, literal string }

// metadata reads {-# ... #-}.
func (p *Parser) metadata() {
	p.List("{-#", "#-}", func() {
		pos, section := p.Pos(), p.Keyword()
		if section != "dialect_resources" && section != "external_resources" {
			fail(pos, "expected 'dialect_resources' or 'external_resources', found '%s'", section)
		}
		p.Expect(":")
		p.List("{", "}", func() {
			pos, group := p.Pos(), resourceGroup{name: p.Keyword()}
			builtin := section == "dialect_resources"
			if builtin && group.name != "builtin" {
				fail(pos, "only the dialect 'builtin' has resources here, not '%s'", group.name)
			}
			p.Expect(":")
			p.List("{", "}", func() { group.entries = append(group.entries, p.resourceEntry(builtin)) })
			if !builtin {
				p.file.external = append(p.file.external, group)
			}
		})
	})
}

func (p *Parser) resourceEntry(isBlob bool) resourceEntry {
	key := p.KeywordOrString()
	p.Expect(":")
	value := p.tok
	if !p.AtString() && (isBlob || !p.At("true") && !p.At("false")) {
		p.Fail("expected the resource's value, found %s", p.found())
	}
	if p.advance(); isBlob {
		const alignmentBytes = 4
		data := decodeHex(value)
		if len(data) < alignmentBytes || bits.OnesCount32(binary.LittleEndian.Uint32(data)) > 1 {
			fail(value.pos, "a blob starts with its alignment: a power of two, in four bytes")
		}
		p.resource(key).Hex = "0x" + strings.ToUpper(unquote(value.text)[2:])
	}
	return resourceEntry{key, value.text}
}

// printMetadata writes the blobs that the module uses, and the file's external resources.
func (f *File) printMetadata(w *ir.Text, used []*ir.Resource, elideAbove *int) {
	builtin := resourceGroup{name: "builtin"}
	for _, r := range used {
		if r.Hex != "" && (elideAbove == nil || len(r.Hex)+len(`""`) <= *elideAbove) {
			builtin.entries = append(builtin.entries, resourceEntry{r.Name, `"` + r.Hex + `"`})
		}
	}
	opening := "{-#\n"
	section := func(name string, groups []resourceGroup) {
		w.Str(opening + "  " + name + ": {")
		for i, g := range groups {
			w.Str(lineSeparator(i) + "    " + g.name + ": {")
			for j, e := range g.entries {
				w.Str(lineSeparator(j) + "      ")
				w.Keyword(e.key)
				w.Str(": " + e.literal)
			}
			w.Str("\n    }")
		}
		w.Str("\n  }")
		opening = ",\n"
	}
	if len(builtin.entries) > 0 {
		section("dialect_resources", []resourceGroup{builtin})
	}
	if len(f.external) > 0 {
		section("external_resources", f.external)
	}
	if opening == ",\n" {
		w.Str("\n#-}\n")
	}
}

func lineSeparator(i int) string {
	if i == 0 {
		return "\n"
	}
	return ",\n"
}
