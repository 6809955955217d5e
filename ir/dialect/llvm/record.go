package llvm

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/suggest"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// A record is an attribute made of fields, as all of LLVM's metadata is. Its shape drives parser and printer.
type record struct {
	ir.AttrBase
	shape *shape
	// values has one for each field: nil where it is absent or has its default.
	values []ir.Attr
}

// A shape declares a kind of record.
type shape struct {
	mnemonic string
	// aliased records print once, at the top of the file.
	aliased bool
	// separator, if set, stands between the values, which then have no names.
	separator string
	// bare records leave out their angle brackets when they have no value.
	bare   bool
	fields []field
}

// A field is a named part of a record.
type field struct {
	name     string
	required bool
	spelling
}

// A spelling reads and writes the value of a field.
type spelling struct {
	parse func(*asm.Parser) ir.Attr
	print func(*ir.Text, ir.Attr)
	// zero is what an optional field has if it is left out.
	zero ir.Attr
	// list is set if the value is an array, whose elements parse and print handle, with only commas between.
	list bool
}

// get returns the value of a field, or nil.
func (r *record) get(name string) ir.Attr {
	if i := r.shape.index(name); i >= 0 {
		return r.values[i]
	}
	return nil
}

func (s *shape) index(name string) int {
	return slices.IndexFunc(s.fields, func(f field) bool { return f.name == name })
}

func (r *record) String() string { return ir.Sprint(r) }

// AliasName implements [ir.Aliased].
func (r *record) AliasName() string {
	if r.shape.aliased {
		return r.shape.mnemonic
	}
	return ""
}

// SourceName implements [ir.SourceNamed].
func (r *record) SourceName() string {
	if r.shape.mnemonic != "di_local_variable" {
		return ""
	}
	name, _ := r.get("name").(ir.StringAttr)
	return name.Value
}

func (r *record) Print(w *ir.Text) {
	w.Str("#llvm.")
	w.Str(r.shape.mnemonic)
	r.PrintBody(w)
}

// PrintBody implements [ir.DialectAttr].
func (r *record) PrintBody(w *ir.Text) {
	if r.shape.bare && !slices.ContainsFunc(r.values, func(a ir.Attr) bool { return a != nil }) {
		return
	}
	w.Str("<")
	before := ""
	for i, value := range r.values {
		if value == nil {
			continue
		}
		f := &r.shape.fields[i]
		w.Str(before)
		before = r.shape.separator
		if before == "" {
			before = ", "
			w.Str(f.name)
			w.Str(" = ")
		}
		if f.list {
			elems := value.(*ir.ArrayAttr).Elems
			w.List(len(elems), func(i int) { f.print(w, elems[i]) })
		} else {
			f.print(w, value)
		}
	}
	w.Str(">")
}

func (s *shape) parse(p *asm.Parser) ir.Attr {
	r := &record{shape: s, values: make([]ir.Attr, len(s.fields))}
	start := p.Pos()
	if !s.bare || p.At("<") {
		p.Expect("<")
		if s.separator != "" {
			s.parseInOrder(p, r.values)
		} else if !p.At(">") {
			s.parseByName(p, r.values)
		}
		p.Expect(">")
	}
	for i, f := range s.fields {
		if f.required && r.values[i] == nil {
			p.FailAt(start, "#llvm.%s needs a value for '%s'", s.mnemonic, f.name)
		}
		if !f.required && r.values[i] == f.zero {
			r.values[i] = nil
		}
	}
	return ir.Unique(r)
}

func (s *shape) parseInOrder(p *asm.Parser, values []ir.Attr) {
	for i := range s.fields {
		if i > 0 {
			p.Expect(strings.TrimSpace(s.separator))
		}
		if s.fields[i].required || !p.At(">") {
			values[i], _ = s.fields[i].parseValue(p, false)
		}
	}
}

func (s *shape) parseByName(p *asm.Parser, values []ir.Attr) {
	for more := true; more; {
		pos, name := p.Pos(), p.Keyword()
		i := s.index(name)
		if i < 0 {
			names := lists.Map(s.fields, func(f field) string { return f.name })
			p.FailAt(pos, "#llvm.%s has no field '%s'%s", s.mnemonic, name, suggest.Hint(name, names))
		}
		if values[i] != nil {
			p.FailAt(pos, "'%s' is given twice", name)
		}
		p.Expect("=")
		values[i], more = s.fields[i].parseValue(p, true)
	}
}

// parseValue reads a field's value. Among named fields it reads the comma that follows too, and reports if there was
// one.
func (f *field) parseValue(p *asm.Parser, named bool) (value ir.Attr, more bool) {
	value = f.parse(p)
	if !f.list {
		return value, named && p.Accept(",")
	}
	elems := []ir.Attr{value}
	for more = p.Accept(","); more && p.PeekKeyword() == ""; more = p.Accept(",") {
		elems = append(elems, f.parse(p))
	}
	return ir.Array(elems...), more
}

// recordKind accepts the records of one shape.
func recordKind(mnemonic string) ir.AttrKind {
	return ir.AttrKind{Name: "a #llvm." + mnemonic, Mnemonic: "llvm." + mnemonic, Accepts: func(a ir.Attr) bool {
		r, ok := a.(*record)
		return ok && r.shape.mnemonic == mnemonic
	}}
}

// ofKind spells an attribute in full.
func ofKind(kind ir.AttrKind) spelling {
	return spelling{print: (*ir.Text).Attr, parse: func(p *asm.Parser) ir.Attr {
		pos, a := p.Pos(), p.Attr()
		if !kind.Allows(a) {
			p.FailAt(pos, "expected %s, found %v", kind.Name, a)
		}
		return a
	}}
}

// stripped spells an attribute of this dialect by its alias, or else by its body alone.
func stripped(kind ir.AttrKind) spelling {
	return spelling{
		parse: func(p *asm.Parser) (a ir.Attr) {
			pos := p.Pos()
			p.Nested(func() { a = p.AttrOfKind(&kind) })
			if !kind.Allows(a) {
				p.FailAt(pos, "expected %s, found %v", kind.Name, a)
			}
			return a
		},
		print: func(w *ir.Text, a ir.Attr) {
			if w.Names == nil || !w.Names.PrintAlias(w, a) {
				a.(ir.DialectAttr).PrintBody(w)
			}
		},
	}
}

func recordOf(mnemonic string) spelling { return stripped(recordKind(mnemonic)) }

func (s spelling) repeated() spelling {
	s.list = true
	return s
}

func (s spelling) withZero(zero ir.Attr) spelling {
	s.zero = zero
	return s
}

// within spells an array between brackets.
func (s spelling) within(opening, closing string) spelling {
	return spelling{
		parse: func(p *asm.Parser) ir.Attr {
			var elems []ir.Attr
			p.List(opening, closing, func() { elems = append(elems, s.parse(p)) })
			return ir.Array(elems...)
		},
		print: func(w *ir.Text, a ir.Attr) {
			elems := a.(*ir.ArrayAttr).Elems
			w.Str(opening)
			w.List(len(elems), func(i int) { s.print(w, elems[i]) })
			w.Str(closing)
		},
	}
}

func integerOf(t ir.Type) spelling {
	return spelling{parse: func(p *asm.Parser) ir.Attr {
		return ir.IntOf(t, p.Int())
	}, print: (*ir.Text).AttrWithoutType}
}

func printWord(w *ir.Text, a ir.Attr) { w.Str(a.(ir.StringAttr).Value) }

// dwarfName spells a constant of the DWARF standard, which is kept by its name since nothing here needs its number.
func dwarfName(prefix string) spelling {
	return spelling{print: printWord, parse: func(p *asm.Parser) ir.Attr {
		if !strings.HasPrefix(p.PeekKeyword(), prefix) {
			p.Missing("a name that starts with " + prefix)
		}
		return ir.String(p.Keyword())
	}}
}

// oneOf spells a keyword.
func oneOf(keywords string) spelling {
	e := &ir.Enum{Cases: numbered(0, keywords)}
	return spelling{print: printWord, parse: func(p *asm.Parser) ir.Attr {
		return ir.String(e.Cases[p.Enum(e)].Keyword)
	}}
}

// flagSet spells flags as One or "One|Two".
func flagSet(cases []ir.EnumCase) spelling {
	e := &ir.Enum{Cases: cases, Separator: "|"}
	return spelling{
		zero: ir.IntOf(ir.I64, 0),
		parse: func(p *asm.Parser) ir.Attr {
			pos, set := p.Pos(), uint64(0)
			for name := range strings.SplitSeq(p.KeywordOrString(), "|") {
				bits, ok := e.Lookup(strings.TrimSpace(name))
				if !ok {
					p.FailAt(pos, "there is no flag '%s'", name)
				}
				set |= bits
			}
			return ir.IntOf(ir.I64, int64(set))
		},
		print: func(w *ir.Text, a ir.Attr) {
			names, _ := e.Keywords(e.Value(a))
			w.Keyword(names)
		},
	}
}
