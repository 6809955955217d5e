package linalg

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
)

// indexing is the interface of a structured op: for each operand, the map from the loops' counters to its subscripts.
type indexing []affine.Map

func mapsOf(op *ir.Op) indexing {
	maps, _ := ir.As[indexing](op)
	return maps
}

func (maps indexing) loops() int {
	if len(maps) == 0 {
		return 0
	}
	return maps[0].NumDims()
}

func (maps indexing) attr() ir.Attr {
	attrs := make([]ir.Attr, len(maps))
	for i, m := range maps {
		attrs[i] = ir.MapAttr{Map: m}
	}
	return ir.Array(attrs...)
}

const mapsAttr = "indexing_maps"

var mapsKind = ir.ArrayKind(ir.MapKind)

// statedMaps returns the maps of an op that spells them out.
func statedMaps(op *ir.Op) (maps indexing) {
	if array, ok := op.Attr(mapsAttr).(*ir.ArrayAttr); ok {
		for _, a := range array.Elems {
			maps = append(maps, a.(ir.MapAttr).Map)
		}
	}
	return maps
}

// projection returns the map that picks some of a number of loops.
func projection(loops int, picked []int64) affine.Map {
	results := make([]affine.Expr, len(picked))
	for i, loop := range picked {
		results[i] = affine.Dim(int(loop))
	}
	return affine.NewMap(loops, 0, results...)
}

var (
	shaped       = ir.AnyOf(ir.RankedTensor, ir.RankedMemRef)
	anyOperands  = []ir.ValueSpec{ir.Variadic("inputs", ir.AnyType), ir.Variadic("outputs", shaped)}
	tensorResult = []ir.ValueSpec{ir.Variadic("results", ir.RankedTensor)}
	oneRegion    = []ir.RegionSpec{{Name: "body", MinBlocks: 1, MaxBlocks: 1}}
	updates      = ir.Updates("outputs")
	hasLoops     = ir.Implements(func(op *ir.Op) ir.Structured { return ir.Structured{Loops: mapsOf(op).loops()} })
)

// addStructured adds an op that is a loop nest. Unless it declares "inputs" and "outputs", it takes any number of each.
// Maps may trust the op's own Verify.
func addStructured(d *ir.Dialect, def *ir.OpDef, maps func(*ir.Op) indexing, attachments ...ir.Attachment) {
	if def.Operands == nil {
		def.Operands, def.Traits = anyOperands, ir.SegmentedOperands
	}
	def.Results, def.Regions, def.Terminator = tensorResult, oneRegion, yield.Name
	def.Traits |= ir.SingleBlock | ir.RecursiveEffects | ir.RecursivelySpeculatable | ir.Tileable
	def.Effects, def.Trap, def.VerifyRegions = structuredEffects, structuredTrap, verifyStructured
	d.Add(def, ir.Implements(maps), updates, hasLoops)
	def.Attach(attachments...)
}

func structuredEffects(op *ir.Op) (effects []ir.Effect, known bool) {
	inputs := len(op.Group("inputs"))
	for i, operand := range op.Operands() {
		if isMemRef(operand) && !op.Body().Arg(i).Unused() {
			effects = append(effects, ir.Effect{Kind: ir.Reads, On: operand})
		}
		if isMemRef(operand) && i >= inputs {
			effects = append(effects, ir.Effect{Kind: ir.Writes, On: operand})
		}
	}
	return effects, true
}

func structuredTrap(op *ir.Op) string {
	if trap := operandsTrap(op); trap != "" {
		return trap
	}
	// The verifier tries only the first and the last point of the loops.
	for _, m := range mapsOf(op) {
		for _, subscript := range m.Results() {
			if !onlyGrows(subscript) {
				return fmt.Sprintf("the subscript %v may be out of bounds", subscript)
			}
		}
	}
	return ""
}

func onlyGrows(subscript affine.Expr) bool {
	for part := range subscript.All() {
		n, _ := part.Constant()
		if n < 0 || part.IsBinary() && part.Kind() != affine.KindAdd && part.Kind() != affine.KindMul {
			return false
		}
	}
	return true
}

// operandsTrap is the Trap of an op that is defined whenever the verifier could compare its operands' sizes.
func operandsTrap(op *ir.Op) string {
	for _, operand := range op.Operands() {
		if isMemRef(operand) {
			return fmt.Sprintf("it touches the memory of %v", operand)
		}
		if slices.Contains(shapeOf(operand), ir.Dynamic) && !isOnlyShaped(op, operand) {
			return fmt.Sprintf("it is undefined if the sizes of %v do not fit its other operands", operand)
		}
	}
	return ""
}

// isOnlyShaped reports whether v alone gives the loops their bounds, as the output of a fill does.
func isOnlyShaped(op *ir.Op, v *ir.Value) bool {
	maps := mapsOf(op)
	for i, operand := range op.Operands() {
		if len(shapeOf(operand)) > 0 && (operand != v || maps == nil || !maps[i].IsIdentity()) {
			return false
		}
	}
	return true
}

// verifyOutputs checks that an op gives a result for each output that is a tensor.
func verifyOutputs(op *ir.Op) error {
	tensors := slices.DeleteFunc(op.Group("outputs"), isMemRef)
	if want := ir.TypesOf(tensors); !slices.Equal(op.ResultTypes(), want) {
		return fmt.Errorf("needs results of the types of its tensor outputs, %v, not %v", want, op.ResultTypes())
	}
	return nil
}

func verifyStructured(op *ir.Op) error {
	if err := verifyOutputs(op); err != nil {
		return err
	}
	operands, maps := op.Operands(), mapsOf(op)
	if len(operands) > 0 && slices.ContainsFunc(operands, isTensor) == slices.ContainsFunc(operands, isMemRef) {
		return errors.New("must work on either tensors or memrefs")
	}
	if len(maps) != len(operands) {
		return fmt.Errorf("has %d operands, but %d indexing maps", len(operands), len(maps))
	}
	for i, m := range maps {
		switch t := operands[i].Type(); {
		case m.NumSymbols() > 0 || m.NumDims() != maps.loops():
			return fmt.Errorf("needs each map to take %d dimensions and no symbol, unlike %v", maps.loops(), m)
		case m.NumResults() != len(shapeOf(operands[i])) || elementOf(t) != t && !shaped.Allows(t):
			return fmt.Errorf("cannot index %v by %v, which gives %d subscripts", t, m, m.NumResults())
		}
	}
	if err := verifyBounds(op, maps); err != nil {
		return err
	}
	return verifyArguments(op, operands)
}

func verifyArguments(op *ir.Op, operands []*ir.Value) error {
	if op.Body().NumArgs() != len(operands) {
		return fmt.Errorf("needs %d block arguments, but has %d", len(operands), op.Body().NumArgs())
	}
	for i, operand := range operands {
		if got, want := op.Body().Arg(i).Type(), elementOf(operand.Type()); got != want {
			return fmt.Errorf("needs block argument %d to be of type %v, not %v", i, want, got)
		}
	}
	return nil
}

// loopBounds gives each loop the size of the first dimension that it indexes directly, or -1 if there is none.
func loopBounds(op *ir.Op, maps indexing) []int64 {
	bounds := slices.Repeat([]int64{-1}, maps.loops())
	for i, m := range maps {
		for dim, size := range shapeOf(op.Operand(i)) {
			if e := m.Result(dim); e.Kind() == affine.KindDim && bounds[e.Position()] == -1 {
				bounds[e.Position()] = size
			}
		}
	}
	return bounds
}

func verifyBounds(op *ir.Op, maps indexing) error {
	bounds := loopBounds(op, maps)
	if loop := slices.Index(bounds, -1); loop >= 0 {
		return fmt.Errorf("has no operand whose size gives the bound of loop %d", loop)
	}
	if slices.Contains(bounds, ir.Dynamic) {
		return nil
	}
	first, last := make([]int64, len(bounds)), slices.Clone(bounds)
	for i := range last {
		last[i]--
	}
	for i, m := range maps {
		for dim, size := range shapeOf(op.Operand(i)) {
			if size == ir.Dynamic || size == 0 {
				continue
			}
			e := m.Result(dim)
			start, _ := e.Eval(first, nil)
			end, _ := e.Eval(last, nil)
			low, high := min(start, end), max(start, end)
			if low < 0 || high >= size || e.Kind() == affine.KindDim && high != size-1 {
				return fmt.Errorf("indexes dimension %d of operand %d from %d to %d, but its size is %d",
					dim, i, low, high, size)
			}
		}
	}
	return nil
}
