package asm

import (
	"math/bits"
	"strconv"

	"github.com/irexplorer/irexplorer/ir"
)

// A resourceGroup is one section of a file's metadata, with values as they are written.
type resourceGroup struct {
	name    string
	entries []resourceEntry
}

// A resourceEntry has a literal, or the digits of a blob.
type resourceEntry struct{ key, literal, digits string }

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
		const alignmentDigits = 8
		digits := p.hexDigits(value)
		alignment, _ := strconv.ParseUint(digits[:min(len(digits), alignmentDigits)], 16, 32)
		if len(digits) < alignmentDigits || bits.OnesCount64(alignment) > 1 {
			fail(value.pos, "a blob starts with its alignment: a power of two, in four bytes")
		}
		p.resource(key).Digits = digits
	}
	return resourceEntry{key: key, literal: value.text}
}

// printMetadata writes the blobs that the module uses, and the file's external resources.
func (f *File) printMetadata(w *ir.Text, used []*ir.Resource, elideAbove *int) {
	builtin := resourceGroup{name: "builtin"}
	for _, r := range used {
		if r.Digits != "" && (elideAbove == nil || len(r.Digits)+len(`"0x"`) <= *elideAbove) {
			builtin.entries = append(builtin.entries, resourceEntry{key: r.Name, digits: r.Digits})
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
				if e.digits != "" {
					w.Hex(e.digits)
				}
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
