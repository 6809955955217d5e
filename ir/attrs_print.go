package ir

func (a IntAttr) printValue(w *Text) {
	switch {
	case a.Type != I1:
		w.Buf = a.Value.AppendDecimal(w.Buf, !isUnsigned(a.Type))
	case a.Value.IsZero():
		w.Str("false")
	default:
		w.Str("true")
	}
}

func (a FloatAttr) printValue(w *Text)  { w.Buf = a.Value.Append(w.Buf) }
func (a StringAttr) printValue(w *Text) { w.Quoted(a.Value) }
func (a OpaqueAttr) printValue(w *Text) { w.Str("#" + a.Text) }

func (a IntAttr) Print(w *Text) {
	a.printValue(w)
	if a.Type != I1 {
		w.typeSuffix(a.Type)
	}
}

func (a FloatAttr) Print(w *Text)  { a.printValue(w); w.typeSuffix(Float(a.Value.Format())) }
func (a StringAttr) Print(w *Text) { a.printValue(w); w.typeSuffix(a.Type) }
func (a OpaqueAttr) Print(w *Text) { a.printValue(w); w.typeSuffix(a.Type) }
func (a UnitAttr) Print(w *Text)   { w.Str("unit") }
func (a TypeAttr) Print(w *Text)   { w.Type(a.Type) }
func (a *DictAttr) Print(w *Text)  { w.Dict(a.Entries) }

func (a SymbolRef) Print(w *Text) {
	w.Symbol(a.Name)
	if a.Nested != nil {
		w.Str("::")
		a.Nested.Print(w)
	}
}

func (a MapAttr) Print(w *Text) {
	w.Str("affine_map<")
	w.Buf = append(a.Map.Append(w.Buf), '>')
}

func (a SetAttr) Print(w *Text) {
	w.Str("affine_set<")
	w.Buf = append(a.Set.Append(w.Buf), '>')
}

func (a *ArrayAttr) Print(w *Text) {
	w.Str("[")
	w.List(len(a.Elems), func(i int) { w.attrElidingDefaultType(a.Elems[i]) })
	w.Str("]")
}

func (a *StridedLayout) Print(w *Text) {
	w.Str("strided<[")
	w.List(len(a.Strides), func(i int) { w.dim(a.Strides[i]) })
	w.Str("]")
	if a.Offset != 0 {
		w.Str(", offset: ")
		w.dim(a.Offset)
	}
	w.Str(">")
}

func (a *DistinctAttr) Print(w *Text) {
	w.Printf("distinct[%v]<", w.distinctID(a))
	if a.Referenced != Unit {
		w.Attr(a.Referenced)
	}
	w.Str(">")
}

// AliasName makes maps print as #map.
func (a MapAttr) AliasName() string { return "map" }

// AliasName makes sets print as #set.
func (a SetAttr) AliasName() string { return "set" }

// AliasName abbreviates a distinct attribute that refers to something.
func (a *DistinctAttr) AliasName() string {
	if a.Referenced == Unit {
		return ""
	}
	return "distinct"
}

func (a UnitAttr) String() string       { return Sprint(a) }
func (a IntAttr) String() string        { return Sprint(a) }
func (a FloatAttr) String() string      { return Sprint(a) }
func (a StringAttr) String() string     { return Sprint(a) }
func (a TypeAttr) String() string       { return Sprint(a) }
func (a SymbolRef) String() string      { return Sprint(a) }
func (a MapAttr) String() string        { return Sprint(a) }
func (a SetAttr) String() string        { return Sprint(a) }
func (a OpaqueAttr) String() string     { return Sprint(a) }
func (a *ArrayAttr) String() string     { return Sprint(a) }
func (a *DictAttr) String() string      { return Sprint(a) }
func (a *StridedLayout) String() string { return Sprint(a) }
func (a *DistinctAttr) String() string  { return Sprint(a) }
