package vector

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/shapes"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

var (
	transferBase  = ir.One("base", ir.AnyOf(ir.RankedMemRef, ir.RankedTensor))
	indices       = ir.Variadic("indices", ir.IndexOnly)
	transferAttrs = []ir.AttrSpec{
		{Name: "permutation_map", Kind: ir.MapKind}, {Name: "in_bounds", Kind: ir.ArrayKind(ir.BoolKind)},
	}
)

// TransferRead is vector.transfer_read.
var TransferRead = &ir.OpDef{
	Name:      "vector.transfer_read",
	Summary:   "Reads a box of a memref or tensor into a vector, with padding where it lies outside.",
	Operands:  []ir.ValueSpec{transferBase, indices, ir.One("padding", ir.AnyType), ir.Optional("mask", maskVector)},
	Results:   []ir.ValueSpec{ir.One("vector", ir.AnyVector)},
	Attrs:     transferAttrs,
	Traits:    ir.SegmentedOperands | ir.Speculatable,
	Effects:   effectOnMemRef(ir.Reads),
	Trap:      transferTrap,
	TypeRules: []ir.TypeRule{shapes.ElementRule("base", "padding")},
	Format:    "$base `[` $indices `]` `,` $padding (`,` $mask^)? `` custom<Rest>(attr-dict)",
	Verify:    func(op *ir.Op) error { return Transfer{op}.verify() },
}

// TransferWrite is vector.transfer_write.
var TransferWrite = &ir.OpDef{
	Name:     "vector.transfer_write",
	Summary:  "Writes a vector to a box of a memref or tensor, leaving out what lies outside.",
	Operands: []ir.ValueSpec{ir.One("vector", ir.AnyVector), transferBase, indices, ir.Optional("mask", maskVector)},
	Results:  []ir.ValueSpec{ir.Optional("result", ir.RankedTensor)},
	Attrs:    transferAttrs,
	Traits:   ir.SegmentedOperands | ir.Speculatable,
	Effects:  effectOnMemRef(ir.Writes),
	Trap:     transferTrap,
	Format:   "$vector `,` $base `[` $indices `]` (`,` $mask^)? `` custom<Rest>(attr-dict)",
	Verify: func(op *ir.Op) error {
		t := Transfer{op}
		if err := t.verify(); err != nil {
			return err
		}
		if slices.Contains(t.BaseDims(), Broadcasted) {
			return errors.New("cannot write a dimension that is broadcast")
		}
		return verifyUpdatedTensor(op)
	},
}

func registerTransfers(d *ir.Dialect) {
	masked := maskedBy(func(op *ir.Op) ir.Type {
		return transferMaskType(Transfer{op}.VectorType(), Transfer{op}.Map())
	})
	rest := asm.Directive("Rest", parseRest, printRest)
	d.Add(TransferRead, rest, masked, ir.ImplementsIf(transferSubset),
		rewrite.Folds(readAfterWrite, provenInBounds, fullMask, baseOfCast), rewrite.Patterns(readToBroadcast))
	d.Add(TransferWrite, rest, masked,
		ir.ImplementsIf(transferSubset), ir.Updates("base"),
		rewrite.Folds(writeAfterRead, provenInBounds, fullMask, baseOfCast),
		rewrite.Patterns(writeAfterWrite, writeIntoCast, writeIntoSlice))
}

// A Transfer is a vector.transfer_read or a vector.transfer_write.
type Transfer struct{ *ir.Op }

// Broadcasted stands in [Transfer.BaseDims] for a dimension along which one element is repeated.
const Broadcasted = -1

// Base returns the memref or tensor.
func (t Transfer) Base() *ir.Value { return t.Named("base") }

// Indices returns where in the base the box starts.
func (t Transfer) Indices() []*ir.Value { return t.Group("indices") }

// Vector returns the value read or written.
func (t Transfer) Vector() *ir.Value { return t.Named("vector") }

// VectorType returns the type of [Transfer.Vector].
func (t Transfer) VectorType() *ir.VectorType { return typeOf(t.Vector()) }

// Mask returns the op's own mask, or nil. Its dimensions are in the order of the base's; see [transferMaskType].
func (t Transfer) Mask() *ir.Value { return t.Named("mask") }

// Map returns the permutation map, from the dimensions of the base to those of the vector.
func (t Transfer) Map() affine.Map { return t.Attr("permutation_map").(ir.MapAttr).Map }

// BaseDims returns, for each dimension of the vector, the dimension of the base that it runs along, or [Broadcasted].
// If the base's elements are vectors, their dimensions come after these.
func (t Transfer) BaseDims() []int { return baseDims(t.Map()) }

// InBounds reports, for each of [Transfer.BaseDims], whether the box is promised to lie within the base.
func (t Transfer) InBounds() []bool {
	return lists.Map(t.Attr("in_bounds").(*ir.ArrayAttr).Elems, func(a ir.Attr) bool { return a == ir.True })
}

func baseDims(m affine.Map) []int {
	return lists.Map(m.Results(), func(e affine.Expr) int {
		if e.Kind() != affine.KindDim {
			return Broadcasted
		}
		return e.Position()
	})
}

// InBoundsAttr returns the attribute "in_bounds" of a transfer.
func InBoundsAttr(flags []bool) ir.NamedAttr {
	return ir.Named("in_bounds", ir.Array(lists.Map(flags, ir.Bool)...))
}

// transferMaskType returns the type of the mask for a transfer of t by a permutation map: the dimensions of t that are
// not broadcast, in the order of the base's.
func transferMaskType(t *ir.VectorType, m affine.Map) *ir.VectorType {
	var mask []dim
	dims, along := dimsOf(t), baseDims(m)
	for d := range m.NumDims() {
		if i := slices.Index(along, d); i >= 0 && i < len(dims) {
			mask = append(mask, dims[i])
		}
	}
	if len(mask) == 0 {
		mask = []dim{unitDim}
	}
	return vectorOf(mask, ir.I1)
}

func effectOnMemRef(kind ir.EffectKind) func(*ir.Op) ([]ir.Effect, bool) {
	return func(op *ir.Op) ([]ir.Effect, bool) {
		if base := op.Named("base"); ir.Is[*ir.MemRefType](base.Type()) {
			return []ir.Effect{{Kind: kind, On: base}}, true
		}
		return nil, true
	}
}

func transferTrap(op *ir.Op) string {
	t := Transfer{op}
	if ir.Is[*ir.MemRefType](t.Base().Type()) {
		return "it touches memory that may not be there"
	}
	for d, index := range t.Indices() {
		if !t.staysWithin(d) && !t.isClipped(d) {
			return fmt.Sprintf("its box at %v is not known to lie within %v", index, t.Base())
		}
	}
	return ""
}

// staysWithin reports whether constants show that the box lies within a dimension of the base.
func (t Transfer) staysWithin(baseDim int) bool {
	return !t.extent(baseDim).scalable && t.fitsAtLeastSize(baseDim)
}

// fitsAtLeastSize is [Transfer.staysWithin] for a vscale of 1.
func (t Transfer) fitsAtLeastSize(baseDim int) bool {
	return shapes.IsWithin(t.Indices()[baseDim], t.extent(baseDim).size, shapes.Of(t.Base()).Shape[baseDim])
}

// isClipped reports whether the op leaves out what lies past the end of a dimension of the base.
func (t Transfer) isClipped(baseDim int) bool {
	i := slices.Index(t.BaseDims(), baseDim)
	return i >= 0 && !t.InBounds()[i]
}

func transferSubset(op *ir.Op) (ir.Subset, bool) {
	t := Transfer{op}
	if !t.unmasked() || t.VectorType().Scalable != nil || !ir.Is[*ir.TensorType](t.Base().Type()) {
		return ir.Subset{}, false
	}
	s := ir.Subset{Tensor: op.NamedUse("base"), Layout: op.Attr("permutation_map")}
	if op.NumResults() > 0 && op.Result(0) != t.Vector() {
		s.Inserted = op.NamedUse("vector")
	}
	for d, index := range t.Indices() {
		s.Offsets = append(s.Offsets, ir.SumOf(index))
		s.Sizes = append(s.Sizes, ir.Sum{Plus: t.extent(d).size})
		s.Strides = append(s.Strides, ir.Sum{Plus: 1})
		s.MayPad = s.MayPad || s.Inserted == nil && t.isClipped(d) && !t.staysWithin(d)
	}
	return s, true
}

func verifyUpdatedTensor(op *ir.Op) error {
	var want []ir.Type
	if base := op.Named("base").Type(); ir.Is[*ir.TensorType](base) {
		want = append(want, base)
	}
	if !slices.Equal(op.ResultTypes(), want) {
		return errors.New("must give a tensor of the type that it updates, and nothing for a memref")
	}
	return nil
}

func (t Transfer) verify() error {
	base, vector, m := ir.DimsOf(t.Base().Type()), t.VectorType(), t.Map()
	rank := vector.Rank() - rankOf(base.Elem)
	elemBits := rowBits(base.Elem)
	switch {
	case len(t.Indices()) != base.Rank():
		return fmt.Errorf("needs %d indices, not %d", base.Rank(), len(t.Indices()))
	case t.Attr("masked") != nil:
		return errors.New("has the attribute 'masked', whose place 'in_bounds' has taken")
	case elemBits != 0 && rowBits(vector)%elemBits != 0:
		return fmt.Errorf("needs the rows of %v to hold a whole number of %v", vector, base.Elem)
	case rank < 0:
		return fmt.Errorf("cannot hold elements of type %v in %v, which has fewer dimensions", base.Elem, vector)
	case m.NumResults() != rank || m.NumSymbols() != 0 || m.NumDims() != base.Rank():
		return fmt.Errorf("needs a permutation_map from %d dimensions to %d, without symbols, not %v", base.Rank(),
			rank, m)
	case len(t.InBounds()) != rank:
		return fmt.Errorf("needs %d entries in 'in_bounds', not %d", rank, len(t.InBounds()))
	case !picksDims(m):
		return fmt.Errorf("needs a permutation_map whose results are distinct dimensions or 0, not %v", m)
	case t.Mask() == nil:
		return nil
	case isVector(base.Elem):
		return errors.New("cannot mask elements that are vectors")
	}
	got, want := t.Mask().Type(), transferMaskType(vector, m)
	return require.That(got == want, "needs a mask of type %v, not %v", want, got)
}

// picksDims reports whether each result of m is 0 or a dimension that no other is.
func picksDims(m affine.Map) bool {
	results := m.Results()
	for i, e := range results {
		if !e.IsConstant(0) && (e.Kind() != affine.KindDim || slices.Contains(results[:i], e)) {
			return false
		}
	}
	return true
}

// defaultTransferMap returns the permutation map that a transfer's syntax may leave out, or false if the base has too
// few dimensions.
func defaultTransferMap(base *ir.Shaped, t *ir.VectorType) (affine.Map, bool) {
	if base.Rank() == 0 && slices.Equal(t.Shape, []int64{1}) && !isVector(base.Elem) {
		return affine.NewMap(0, 0, affine.Const(0)), true
	}
	rank := t.Rank() - rankOf(base.Elem)
	if rank < 0 || rank > base.Rank() {
		return affine.Map{}, false
	}
	return affine.MinorIdentity(base.Rank(), rank), true
}

// parseRest reads the attributes and the two types, and fills in what follows from them.
func parseRest(p *asm.OpParser, _ []string) {
	basePosition := p.Def().OperandIndex("base")
	p.AttrDict()
	pos := p.Pos()
	p.Expect(":")
	types := p.Types()
	if len(types) != 2 || !transferBase.Type.Allows(types[basePosition]) || !isVector(types[1-basePosition]) {
		p.FailAt(pos, "expected two types: a vector, and a memref or tensor of known rank")
	}
	base, vector := types[basePosition], types[1-basePosition].(*ir.VectorType)
	given, ok := p.AttrNamed("permutation_map").(ir.MapAttr)
	if p.AttrNamed("permutation_map") == nil {
		given.Map, ok = defaultTransferMap(ir.DimsOf(base), vector)
		if !ok {
			p.FailAt(pos, "a transfer between %v and %v needs a permutation_map", base, vector)
		}
		p.SetAttr("permutation_map", given)
	}
	if p.AttrNamed("in_bounds") == nil {
		p.SetAttr("in_bounds", InBoundsAttr(make([]bool, given.Map.NumResults())).Value)
	}
	if len(p.OperandsOf("mask")) > 0 {
		if !ok || given.Map.NumResults() != vector.Rank() {
			p.FailAt(pos, "a mask needs a permutation_map with a result for each dimension of %v", vector)
		}
		p.AddTypes("mask", transferMaskType(vector, given.Map))
	}
	p.AddTypes("base", base)
	p.AddTypes("vector", vector)
	if p.Def().ResultIndex("result") >= 0 && ir.Is[*ir.TensorType](base) {
		p.AddTypes("result", base)
	}
}

func printRest(p *asm.Printer, op *ir.Op, _ []string) {
	t := Transfer{op}
	types := []ir.Type{t.Base().Type(), t.Vector().Type()}
	var implied []string
	if t.Map().IsMinorIdentity() {
		implied = append(implied, "permutation_map")
	}
	if !slices.Contains(t.InBounds(), true) {
		implied = append(implied, "in_bounds")
	}
	p.AttrDict(op, implied...)
	if op.Is(TransferWrite) {
		slices.Reverse(types)
	}
	p.Str(" : ")
	p.Types(types)
}
