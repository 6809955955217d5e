package linalg

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/apfloat"
	"github.com/irexplorer/irexplorer/ir/dialect/maths"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func defineMeanings(d *ir.Dialect) {
	table := map[string]interp.Meaning{
		"index":   func(m *interp.Machine, op *ir.Op) interp.Value { return m.NestIndex(int(op.IntAttr("dim"))) },
		"pack":    runPack,
		"unpack":  runUnpack,
		"softmax": runSoftmax,
	}
	for _, def := range d.Ops() {
		if def.Terminator == yield.Name {
			table[strings.TrimPrefix(def.Name, "linalg.")] = runStructured
		}
	}
	interp.Define(d, table)
}

func runStructured(m *interp.Machine, op *ir.Op) interp.Value {
	maps := interp.Prepared(m, func() indexing { return mapsOf(op) })
	return interp.Results(m.Nest(op.Region(0), maps, m.All(op.Operands()), op.Body().Last().NumOperands())...)
}

// tileSizes returns the sizes of the tiles, and stops the run unless the two tensors fit them.
func (t tiling) tileSizes(m *interp.Machine) []int64 {
	tiles, plain, packed := t.tiles.In(m), m.Array(t.plain).Shape, m.Array(t.packed).Shape
	if slices.ContainsFunc(tiles, func(size int64) bool { return size <= 0 }) {
		m.Undefined("its tiles have the sizes %v", tiles)
	}
	if !slices.Equal(t.packedShape(plain, tiles), packed) {
		m.Undefined("tiles of %v do not cut %v into %v", tiles, plain, packed)
	}
	return tiles
}

func runPack(m *interp.Machine, op *ir.Op) interp.Value {
	t := tilingOf(op)
	tiles, plain := t.tileSizes(m), m.Array(t.plain)
	place := make([]int64, len(plain.Shape))
	return m.Build(m.Array(t.packed).Shape, func(at []int64) interp.Value {
		for i, dim := range t.outer {
			place[dim] = at[i]
		}
		for i, dim := range t.tiled {
			place[dim] = place[dim]*tiles[i] + at[len(place)+i]
		}
		if t.padding != nil && !interp.Within(place, plain.Shape) {
			return m.Get(t.padding)
		}
		return m.Element(plain, place)
	})
}

func runUnpack(m *interp.Machine, op *ir.Op) interp.Value {
	t := tilingOf(op)
	tiles, packed, counters := t.tileSizes(m), m.Array(t.packed), inverse(t.outer)
	place := make([]int64, len(packed.Shape))
	return m.Build(m.Array(t.plain).Shape, func(at []int64) interp.Value {
		for i, dim := range t.outer {
			place[i] = at[dim]
		}
		for i, dim := range t.tiled {
			place[counters[dim]], place[len(at)+i] = at[dim]/tiles[i], at[dim]%tiles[i]
		}
		return packed.At(place)
	})
}

func runSoftmax(m *interp.Machine, op *ir.Op) interp.Value {
	contents := func(v *ir.Value) *interp.Array {
		if isMemRef(v) {
			return m.Contents(m.MemRef(v))
		}
		return m.Array(v)
	}
	input, output := op.Named("inputs"), op.Named("outputs")
	elem, result := ir.ElemOf(input.Type()), m.Copy(contents(input))
	if !ir.AnyFloat.Allows(elem) {
		m.Unsupported("a softmax of %v has no meaning", elem)
	}
	if shape := contents(output).Shape; !slices.Equal(shape, result.Shape) {
		m.Undefined("its operands have the shapes %v and %v", result.Shape, shape)
	}
	m.Spend(int64(len(result.Elems)) * maths.Effort(elem))
	dim := op.IntAttr("dimension")
	length, stride := result.Shape[dim], interp.RowMajor(result.Shape)[dim]
	for start := range int64(len(result.Elems)) {
		if start/stride%length != 0 {
			continue
		}
		row := make([]interp.Value, length)
		for i := range length {
			row[i] = result.Elems[start+i*stride]
		}
		normalize(m, row)
		for i := range length {
			result.Elems[start+i*stride] = row[i]
		}
	}
	if isMemRef(output) {
		m.StoreAll(m.MemRef(output), result)
		return nil
	}
	return result
}

// normalize replaces a row by its softmax. The greatest element is subtracted first, so that nothing overflows.
func normalize(m *interp.Machine, row []interp.Value) {
	if slices.ContainsFunc(row, interp.IsIndefinite) {
		copy(row, slices.Repeat([]interp.Value{interp.Poison}, len(row)))
		return
	}
	greatest := row[0].(ir.FloatAttr).Value
	for _, x := range row {
		greatest = greatest.Maximum(x.(ir.FloatAttr).Value)
	}
	powers, sum := make([]apfloat.Float, len(row)), apfloat.FromFloat64(greatest.Format(), 0)
	for i, x := range row {
		powers[i] = apfloat.Exp.Of(x.(ir.FloatAttr).Value.Sub(greatest))
		sum = sum.Add(powers[i])
	}
	for i, power := range powers {
		share := power.Div(sum)
		row[i] = m.Reordered(ir.FloatAttr{Value: share}, int64(len(row))+16, share.Float64())
	}
}
