package ir

import "slices"

// OperandSegmentsAttr names the attribute that gives the size of each operand group; see [SegmentedOperands].
const OperandSegmentsAttr = "operandSegmentSizes"

// OperandRange returns which operands make up the declared group at that position.
func (op *Op) OperandRange(group int) (start, n int) {
	if op.def.Traits&SegmentedOperands == 0 {
		return evenRange(op.def.Operands, len(op.operands), group)
	}
	sizes := op.IntsAttr(OperandSegmentsAttr)
	for _, size := range sizes[:group] {
		start += int(size)
	}
	return start, int(sizes[group])
}

// ResultRange returns which results make up the declared group at that position.
func (op *Op) ResultRange(group int) (start, n int) {
	return evenRange(op.def.Results, len(op.results), group)
}

// evenRange shares what the single values leave of total equally among the other groups.
func evenRange(specs []ValueSpec, total, group int) (start, n int) {
	open, openBefore := 0, 0
	for i := range specs {
		if specs[i].Arity != Single {
			open++
			if i < group {
				openBefore++
			}
		}
	}
	if open == 0 {
		return group, 1
	}
	each := (total - (len(specs) - open)) / open
	start = group + openBefore*(each-1)
	if specs[group].Arity == Single {
		return start, 1
	}
	return start, each
}

// Group returns the operands or results that the op's definition declares under a name.
func (op *Op) Group(name string) []*Value {
	if group := op.def.OperandIndex(name); group >= 0 {
		return op.operandRange(op.OperandRange(group))
	}
	start, n := op.ResultRange(op.def.mustResultIndex(name))
	return op.Results()[start : start+n : start+n]
}

// Named returns the one operand or result declared under a name, or nil if it is optional and absent.
func (op *Op) Named(name string) *Value {
	if group := op.def.OperandIndex(name); group >= 0 {
		if start, n := op.OperandRange(group); n > 0 {
			return op.Operand(start)
		}
	} else if start, n := op.ResultRange(op.def.mustResultIndex(name)); n > 0 {
		return op.Result(start)
	}
	return nil
}

// SetGroup replaces the operands declared under a name, and keeps the segment sizes right.
func (op *Op) SetGroup(name string, values ...*Value) {
	group := op.def.OperandIndex(name)
	start, n := op.OperandRange(group)
	op.spliceOperands(start, n, values)
	op.resizeGroup(group, len(values)-n)
}

func (op *Op) resizeGroup(group, delta int) {
	if op.def.Traits&SegmentedOperands != 0 {
		op.resizeSegment(OperandSegmentsAttr, group, delta)
	}
}

func (op *Op) resizeSegment(attr string, i, delta int) {
	if delta != 0 {
		sizes := slices.Clone(op.IntsAttr(attr))
		sizes[i] += int64(delta)
		op.SetAttr(attr, DenseInts(I32, sizes))
	}
}

// NamedUse returns the first operand declared under a name, which must be present.
func (op *Op) NamedUse(name string) *Use {
	start, _ := op.OperandRange(op.def.OperandIndex(name))
	return op.Use(start)
}

// GroupUses returns the operands declared under a name.
func (op *Op) GroupUses(name string) []*Use {
	return op.UsesIn(op.OperandRange(op.def.OperandIndex(name)))
}

// NamedRegion returns the region that the op's definition declares under a name.
func (op *Op) NamedRegion(name string) *Region {
	return op.Region(slices.IndexFunc(op.def.Regions, func(spec RegionSpec) bool { return spec.Name == name }))
}
