package ir

// The attributes of a symbol.
const (
	SymbolNameAttr = "sym_name"
	VisibilityAttr = "sym_visibility"
)

// SymbolName returns the name that op defines, or "".
func (op *Op) SymbolName() string {
	name, _ := op.Attr(SymbolNameAttr).(StringAttr)
	return name.Value
}

// IsPublic reports whether a symbol is visible outside its table.
func (op *Op) IsPublic() bool {
	visibility := op.StringAttr(VisibilityAttr)
	return visibility == "" || visibility == "public"
}

// LookupSymbol resolves a reference from the nearest symbol table at or around from. It returns nil if that fails.
func LookupSymbol(from *Op, ref SymbolRef) *Op {
	if !from.Has(SymbolTable) {
		from = from.Enclosing(SymbolTable)
	}
	for from != nil && from.Has(SymbolTable) {
		from = from.Symbol(ref.Name)
		nested, ok := ref.Nested.(SymbolRef)
		if !ok {
			return from
		}
		ref = nested
	}
	return nil
}

// Symbol returns the op of that name directly within a symbol table, or nil. Functions that are rewritten side by
// side may all call it.
func (op *Op) Symbol(name string) *Op {
	if len(op.Regions()) == 0 || op.Body() == nil {
		return nil
	}
	b := op.Body()
	table := b.symbols.Load()
	if table == nil {
		table = &map[string]*Op{}
		for symbol := b.last; symbol != nil; symbol = symbol.prev {
			if name := symbol.SymbolName(); name != "" {
				(*table)[name] = symbol
			}
		}
		b.symbols.Store(table)
	}
	return (*table)[name]
}

// updateSymbols keeps the block's table of symbols right after op joined or left it.
func (b *Block) updateSymbols(op *Op) {
	table := b.symbols.Load()
	if table == nil {
		return
	}
	switch name := op.SymbolName(); {
	case name == "":
	case op.block == b && (*table)[name] == nil:
		(*table)[name] = op
	case op.block != b && (*table)[name] == op:
		delete(*table, name)
	default:
		b.symbols.Store(nil)
	}
}
