package vector

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/access"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/library"
	"github.com/irexplorer/irexplorer/ir/interp"
)

func defineMeanings(d *ir.Dialect) {
	interp.Define(d, map[string]interp.Meaning{
		"extract": runExtract, "insert": runInsert, "broadcast": runBroadcast, "transpose": runTranspose,
		"shuffle": runShuffle, "interleave": runInterleave, "deinterleave": runDeinterleave,
		"extract_strided_slice": func(m *interp.Machine, op *ir.Op) interp.Value {
			return readBox(m, op, op.IntsAttr("offsets"))
		},
		"scalable.extract": func(m *interp.Machine, op *ir.Op) interp.Value {
			return readBox(m, op, scalablePosition(op, op.Type()))
		},
		"insert_strided_slice": func(m *interp.Machine, op *ir.Op) interp.Value {
			return withBox(m, op, op.IntsAttr("offsets"))
		},
		"scalable.insert": func(m *interp.Machine, op *ir.Op) interp.Value {
			return withBox(m, op, scalablePosition(op, op.Operand(0).Type()))
		},
		"from_elements": func(m *interp.Machine, op *ir.Op) interp.Value { return valueOf(op.Type(), m.Operands(op)) },
		"to_elements": func(m *interp.Machine, op *ir.Op) interp.Value {
			return interp.Results(m.Array(op.Operand(0)).Elems...)
		},
		"shape_cast": func(m *interp.Machine, op *ir.Op) interp.Value {
			return valueOf(op.Type(), m.Array(op.Operand(0)).Elems)
		},
		"bitcast": func(m *interp.Machine, op *ir.Op) interp.Value {
			return valueOf(op.Type(), interp.Repack(m.Array(op.Operand(0)).Elems, ir.ElemOf(op.Operand(0).Type()),
				ir.ElemOf(op.Type())))
		},
		"step": func(m *interp.Machine, op *ir.Op) interp.Value {
			return m.Build(interp.ShapeOf(op.Type()), func(at []int64) interp.Value {
				return ir.IntOf(ir.ElemOf(op.Type()), at[0])
			})
		},
		"vscale": func(*interp.Machine, *ir.Op) interp.Value { return interp.Index(interp.VScale) },
		"print":  runPrint, "type_cast": runTypeCast,
		"constant_mask": func(m *interp.Machine, op *ir.Op) interp.Value {
			sizes := slices.Clone(op.IntsAttr("mask_dim_sizes"))
			for i := range ir.DimsOf(op.Type()).Shape {
				if op.Type().(*ir.VectorType).IsScalable(i) {
					sizes[i] *= interp.VScale
				}
			}
			return cornerMask(m, op, sizes)
		},
		"create_mask": func(m *interp.Machine, op *ir.Op) interp.Value {
			return cornerMask(m, op, m.Ints(op.Operands()))
		},
		"mask": runMask,

		"reduction": runReduction, "multi_reduction": runMultiReduction, "scan": runScan, "fma": runFMA,
		"contract": runContract, "outerproduct": runOuterProduct,

		"transfer_read": runTransferRead, "transfer_write": runTransferWrite,
		"load": access.Address(alignedStart).LoadVector, "store": access.Address(alignedStart).StoreVector,
		"maskedload": maskedRead(inPlace), "expandload": maskedRead(packed), "gather": maskedRead(byOffsets),
		"maskedstore": maskedWrite(inPlace), "compressstore": maskedWrite(packed), "scatter": maskedWrite(byOffsets),
	})
}

// valueOf returns the vector of type t that has these elements, or the only one if t is no vector.
func valueOf(t ir.Type, elements []interp.Value) interp.Value {
	if !ir.Is[*ir.VectorType](t) {
		return elements[0]
	}
	return &interp.Array{Shape: interp.ShapeOf(t), Elems: elements}
}

// asArray returns a vector, or a scalar as one of rank 0.
func asArray(v interp.Value) *interp.Array {
	if a, ok := v.(*interp.Array); ok {
		return a
	}
	return &interp.Array{Elems: []interp.Value{v}}
}

// spanAt returns which elements of a vector lie at op's position, or false if that is poison or out of bounds.
func spanAt(m *interp.Machine, op *ir.Op, a *interp.Array) (start, end int64, ok bool) {
	if slices.ContainsFunc(m.All(op.Group("dynamic_position")), interp.IsIndefinite) {
		return 0, 0, false
	}
	at := PositionOf(op).In(m)
	start = a.Offset(at)
	return start, start + interp.Count(a.Shape[len(at):]), interp.Within(at, a.Shape)
}

func runExtract(m *interp.Machine, op *ir.Op) interp.Value {
	a := m.Array(op.Operand(0))
	start, end, ok := spanAt(m, op, a)
	if !ok {
		return m.PoisonResults(op)
	}
	return valueOf(op.Type(), a.Elems[start:end])
}

func runInsert(m *interp.Machine, op *ir.Op) interp.Value {
	a := m.Copy(m.Array(op.Named("dest")))
	start, end, ok := spanAt(m, op, a)
	if !ok {
		return m.PoisonResults(op)
	}
	copy(a.Elems[start:end], asArray(m.Get(op.Operand(0))).Elems)
	return a
}

// movedBy returns a position moved by offsets. The position is of the last dimensions, if it has fewer.
func movedBy(at, offsets []int64, rank int) []int64 {
	place := make([]int64, rank)
	copy(place[rank-len(at):], at)
	for i, offset := range offsets {
		place[i] += offset
	}
	return place
}

func scalablePosition(op *ir.Op, part ir.Type) []int64 {
	if part.(*ir.VectorType).IsScalable(0) {
		return []int64{op.IntAttr("pos") * interp.VScale}
	}
	return []int64{op.IntAttr("pos")}
}

func readBox(m *interp.Machine, op *ir.Op, offsets []int64) interp.Value {
	whole := m.Array(op.Operand(0))
	return m.Build(interp.ShapeOf(op.Type()), func(at []int64) interp.Value {
		return m.Element(whole, movedBy(at, offsets, len(at)))
	})
}

func withBox(m *interp.Machine, op *ir.Op, offsets []int64) interp.Value {
	part, whole := m.Array(op.Operand(0)), m.Copy(m.Array(op.Operand(1)))
	for at := range interp.Positions(part.Shape) {
		m.SetElement(whole, movedBy(at, offsets, len(whole.Shape)), part.At(at))
	}
	return whole
}

func runBroadcast(m *interp.Machine, op *ir.Op) interp.Value {
	source := asArray(m.Get(op.Operand(0)))
	place := make([]int64, len(source.Shape))
	return m.Build(interp.ShapeOf(op.Type()), func(at []int64) interp.Value {
		for i, n := range at[len(at)-len(place):] {
			place[i] = n % source.Shape[i]
		}
		return source.At(place)
	})
}

func runTranspose(m *interp.Machine, op *ir.Op) interp.Value {
	source, order := m.Array(op.Operand(0)), op.IntsAttr("permutation")
	place := make([]int64, len(order))
	return m.Build(interp.ShapeOf(op.Type()), func(at []int64) interp.Value {
		for i, dim := range order {
			place[dim] = at[i]
		}
		return source.At(place)
	})
}

func runShuffle(m *interp.Machine, op *ir.Op) interp.Value {
	both := slices.Concat(m.Array(op.Operand(0)).Elems, m.Array(op.Operand(1)).Elems)
	out := m.NewArray(interp.ShapeOf(op.Type()))
	picks, row := op.IntsAttr("mask"), interp.Count(out.Shape[1:])
	for i := range int64(len(out.Elems)) {
		if out.Elems[i] = interp.Poison; picks[i/row] >= 0 {
			out.Elems[i] = both[picks[i/row]*row+i%row]
		}
	}
	return out
}

func runInterleave(m *interp.Machine, op *ir.Op) interp.Value {
	out := m.NewArray(interp.ShapeOf(op.Type()))
	for i := range out.Elems {
		out.Elems[i] = m.Array(op.Operand(i % 2)).Elems[i/2]
	}
	return out
}

func runDeinterleave(m *interp.Machine, op *ir.Op) interp.Value {
	halves := [2]*interp.Array{m.NewArray(interp.ShapeOf(op.Type())), m.NewArray(interp.ShapeOf(op.Type()))}
	for i, element := range m.Array(op.Operand(0)).Elems {
		halves[i%2].Elems[i/2] = element
	}
	return interp.Results(halves[0], halves[1])
}

func cornerMask(m *interp.Machine, op *ir.Op, sizes []int64) interp.Value {
	return m.Build(interp.ShapeOf(op.Type()), func(at []int64) interp.Value {
		return ir.Bool(sizes[0] > 0 && interp.Within(at, sizes))
	})
}

// isOn reports whether a position is enabled by each of the masks that is not nil.
func isOn(m *interp.Machine, at []int64, masks ...*ir.Value) bool {
	for _, mask := range masks {
		if mask != nil && m.Number(m.Array(mask).At(at)) == 0 {
			return false
		}
	}
	return true
}

// runMask leaves the masking to the op within, which finds the mask by [maskAround].
func runMask(m *interp.Machine, op *ir.Op) interp.Value {
	results := m.Enter(op.Region(0))
	if other := op.Named("passthru"); other != nil {
		computed := results[0].(*interp.Array)
		inner := op.Body().First()
		maskAt := func(at []int64) []int64 { return at }
		if inner.Is(TransferRead) {
			maskAt = Transfer{inner}.maskPosition
		} else if !slices.Equal(m.Array(op.Operand(0)).Shape, computed.Shape) {
			m.Unsupported("its mask and its result differ in shape")
		}
		return m.Build(computed.Shape, func(at []int64) interp.Value {
			if isOn(m, maskAt(at), op.Operand(0)) {
				return computed.At(at)
			}
			return m.Array(other).At(at)
		})
	}
	return interp.Results(results...)
}

func runPrint(m *interp.Machine, op *ir.Op) interp.Value {
	if op.Attr("stringLiteral") != nil {
		m.Print(op.StringAttr("stringLiteral"))
		return nil
	}
	if op.NumOperands() > 0 {
		source, t := asArray(m.Get(op.Operand(0))), op.Operand(0).Type()
		elem, _ := ir.ElemOf(t).(*ir.IntType)
		unsigned := elem == nil || elem.Sign == ir.Unsigned || elem.Width == 1
		shape := source.Shape
		if ir.Is[*ir.VectorType](t) && len(shape) == 0 {
			shape = []int64{1}
		}
		printElements(m, shape, source.Elems, unsigned)
	}
	m.Print(library.Punctuation[punctuation.Cases[op.IntAttr("punctuation")].Keyword])
	return nil
}

func printElements(m *interp.Machine, shape []int64, elements []interp.Value, unsigned bool) {
	if len(shape) == 0 {
		m.Print(library.Number(m, elements[0], unsigned))
		return
	}
	mark := library.Punctuation["open"]
	for row := range slices.Chunk(elements, len(elements)/int(shape[0])) {
		m.Print(mark)
		printElements(m, shape[1:], row, unsigned)
		mark = library.Punctuation["comma"]
	}
	m.Print(library.Punctuation["close"])
}
