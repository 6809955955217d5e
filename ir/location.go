package ir

import "slices"

// A Loc says where an op or block argument came from. It is also an attribute, printed as loc(...).
type Loc interface {
	Attr
	printInner(w *Text)
}

type locBase struct{ AttrBase }

// AliasName makes locations print as #loc.
func (locBase) AliasName() string { return "loc" }

// unknownLoc is the type of [Unknown].
type unknownLoc struct{ locBase }

// Unknown is no location.
var Unknown Loc = unknownLoc{}

// FileLoc is a position in a file, or a range if EndLine is not 0.
type FileLoc struct {
	locBase
	File                             string
	Line, Column, EndLine, EndColumn uint32
}

// NameLoc is "name"(child).
type NameLoc struct {
	locBase
	Name  string
	Child Loc
}

// CallSiteLoc is callsite(callee at caller).
type CallSiteLoc struct {
	locBase
	Callee, Caller Loc
}

// FusedLoc is fused<metadata>[locs...].
type FusedLoc struct {
	locBase
	Locs     []Loc
	Metadata Attr
}

// NamedLoc returns "name"(child).
func NamedLoc(name string, child Loc) Loc { return Unique(&NameLoc{Name: name, Child: child}) }

// CallSite returns callsite(callee at caller).
func CallSite(callee, caller Loc) Loc { return Unique(&CallSiteLoc{Callee: callee, Caller: caller}) }

// Fuse joins locations as MLIR does: unknown and repeated ones go, and fusions with the same metadata (which may be
// nil) are flattened.
func Fuse(metadata Attr, locs ...Loc) Loc {
	const few = 16 // Searching so many is cheaper than hashing them.
	parts := make([]Loc, 0, few)
	var later map[Loc]bool
	add := func(loc Loc) {
		if loc == Unknown || slices.Contains(parts[:min(len(parts), few)], loc) || len(parts) > few && later[loc] {
			return
		}
		parts = append(parts, loc)
		if len(parts) > few {
			if later == nil {
				later = map[Loc]bool{}
			}
			later[loc] = true
		}
	}
	for _, loc := range locs {
		if fused, ok := loc.(*FusedLoc); ok && fused.Metadata == metadata {
			for _, part := range fused.Locs {
				add(part)
			}
		} else {
			add(loc)
		}
	}
	if len(parts) == 0 {
		parts = []Loc{Unknown}
	}
	if len(parts) == 1 && metadata == nil {
		return parts[0]
	}
	return Unique(&FusedLoc{Locs: frozen(parts), Metadata: metadata})
}

// FileLocOf returns the first file position within a location.
func FileLocOf(loc Loc) (FileLoc, bool) {
	seen := map[Loc]bool{}
	for stack := []Loc{loc}; len(stack) > 0; {
		loc, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if seen[loc] {
			continue
		}
		seen[loc] = true
		switch loc := loc.(type) {
		case FileLoc:
			return loc, true
		case *NameLoc:
			stack = append(stack, loc.Child)
		case *CallSiteLoc:
			stack = append(stack, loc.Caller, loc.Callee)
		case *FusedLoc:
			for i := range loc.Locs {
				stack = append(stack, loc.Locs[len(loc.Locs)-1-i])
			}
		}
	}
	return FileLoc{}, false
}

// InnerLoc writes a location without its loc(...), as an alias if it has one.
func (w *Text) InnerLoc(loc Loc) {
	if w.Names == nil || !w.Names.PrintAlias(w, loc) {
		loc.printInner(w)
	}
}

func (unknownLoc) printInner(w *Text) { w.Str("unknown") }

func (l FileLoc) printInner(w *Text) {
	w.Quoted(l.File)
	w.Str(":")
	w.Int(int64(l.Line))
	w.Str(":")
	w.Int(int64(l.Column))
	if l.EndLine == 0 {
		return
	}
	w.Str(" to ")
	if l.EndLine != l.Line {
		w.Int(int64(l.EndLine))
	}
	w.Str(":")
	w.Int(int64(l.EndColumn))
}

func (l *NameLoc) printInner(w *Text) {
	w.Quoted(l.Name)
	if l.Child != Unknown {
		w.Str("(")
		w.InnerLoc(l.Child)
		w.Str(")")
	}
}

func (l *CallSiteLoc) printInner(w *Text) {
	w.Str("callsite(")
	w.InnerLoc(l.Callee)
	w.Str(" at ")
	w.InnerLoc(l.Caller)
	w.Str(")")
}

func (l *FusedLoc) printInner(w *Text) {
	w.Str("fused")
	if l.Metadata != nil {
		w.Printf("<%v>", l.Metadata)
	}
	w.Str("[")
	w.List(len(l.Locs), func(i int) { w.InnerLoc(l.Locs[i]) })
	w.Str("]")
}

func printLoc(w *Text, loc Loc) {
	w.Str("loc(")
	loc.printInner(w)
	w.Str(")")
}

func (l unknownLoc) Print(w *Text)   { printLoc(w, l) }
func (l FileLoc) Print(w *Text)      { printLoc(w, l) }
func (l *NameLoc) Print(w *Text)     { printLoc(w, l) }
func (l *CallSiteLoc) Print(w *Text) { printLoc(w, l) }
func (l *FusedLoc) Print(w *Text)    { printLoc(w, l) }

func (l unknownLoc) String() string   { return Sprint(l) }
func (l FileLoc) String() string      { return Sprint(l) }
func (l *NameLoc) String() string     { return Sprint(l) }
func (l *CallSiteLoc) String() string { return Sprint(l) }
func (l *FusedLoc) String() string    { return Sprint(l) }
