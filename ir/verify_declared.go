package ir

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// verifyDeclared checks a registered op against what its definition declares.
func verifyDeclared(op *Op) error {
	for _, check := range [...]func(*Op) error{
		verifyCounts, verifyNesting, verifyAttrs, verifyValues, verifyTraits, verifyBranch,
	} {
		if err := check(op); err != nil {
			return err
		}
	}
	for i := range op.def.TypeRules {
		if err := op.def.TypeRules[i].verify(op); err != nil {
			return err
		}
	}
	return nil
}

func verifyCounts(op *Op) error {
	def := op.def
	if def.Traits&SegmentedOperands != 0 {
		if err := verifySegments(op, OperandSegmentsAttr, len(op.operands)); err != nil {
			return err
		}
		if got := len(op.IntsAttr(OperandSegmentsAttr)); got != len(def.Operands) {
			return fmt.Errorf("needs %d sizes in '%s', not %d", len(def.Operands), OperandSegmentsAttr, got)
		}
	} else if err := verifyValueCount("operand", def.Operands, len(op.operands)); err != nil {
		return err
	}
	if err := verifyValueCount("result", def.Results, len(op.results)); err != nil {
		return err
	}
	regions, successors := len(def.Regions), len(def.Successors)
	if err := verifyCount("region", len(op.Regions()), regions, regions > 0 &&
		def.Regions[regions-1].Variadic); err != nil {
		return err
	}
	return verifyCount("successor", op.NumSuccessors(), successors, successors > 0 &&
		def.Successors[successors-1].Variadic)
}

func verifyValueCount(noun string, specs []ValueSpec, got int) error {
	open := 0
	for i := range specs {
		if specs[i].Arity != Single {
			open++
		}
	}
	singles := len(specs) - open
	if open == 0 {
		return verifyCount(noun, got, singles, false)
	}
	if got >= singles && (got-singles)%open != 0 {
		return fmt.Errorf("needs equally many values in each variadic %s", noun)
	}
	return verifyCount(noun, got, singles+1, true)
}

// verifyCount checks a count against a number of declarations, of which the last may stand for any number.
func verifyCount(noun string, got, declared int, lastVariadic bool) error {
	switch {
	case lastVariadic && got < declared-1:
		return fmt.Errorf("needs at least %s, but has %d", countOf(declared-1, noun), got)
	case !lastVariadic && got != declared:
		return fmt.Errorf("needs %s, but has %d", countOf(declared, noun), got)
	}
	return nil
}

func countOf(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func verifySegments(op *Op, attr string, total int) error {
	sizes, ok := op.Attr(attr).(*DenseArray)
	if !ok || sizes.Elem != I32 {
		return fmt.Errorf("needs the attribute '%s', an array<i32>", attr)
	}
	sum := int64(0)
	for _, size := range sizes.Ints {
		sum += size
		if size < 0 {
			return fmt.Errorf("has a negative size in '%s'", attr)
		}
	}
	if sum != int64(total) {
		return fmt.Errorf("has %s, but the sizes in '%s' add up to %d", countOf(total, "operand"), attr, sum)
	}
	return nil
}

func verifyNesting(op *Op) error {
	def := op.def
	if def.Traits&Terminator != 0 && op.next != nil {
		return errors.New("is a terminator, so it must end its block")
	}
	if parent := op.Parent(); len(def.Parents) > 0 && (parent == nil || !slices.Contains(def.Parents, parent.Name())) {
		return fmt.Errorf("must be directly within '%s'", strings.Join(def.Parents, "' or '"))
	}
	for i, r := range op.Regions() {
		spec := def.Regions[min(i, len(def.Regions)-1)]
		if def.Traits&(SingleBlock|GraphRegions) != 0 || def.Terminator != "" {
			spec.MaxBlocks = 1
		}
		blocks := 0
		for b := r.first; b != nil && blocks <= max(spec.MinBlocks, spec.MaxBlocks); b = b.next {
			blocks++
		}
		switch {
		case blocks < spec.MinBlocks:
			return fmt.Errorf("needs at least %s in region %d", countOf(spec.MinBlocks, "block"), i)
		case spec.MaxBlocks > 0 && blocks > spec.MaxBlocks:
			return fmt.Errorf("may have at most %s in region %d", countOf(spec.MaxBlocks, "block"), i)
		case blocks > 0 && r.first.first == nil && def.Traits&NoTerminator == 0:
			return fmt.Errorf("has an empty block in region %d, which needs at least a terminator", i)
		}
	}
	return nil
}

func verifyAttrs(op *Op) error {
	for i := range op.def.Attrs {
		spec := &op.def.Attrs[i]
		switch a := op.Attr(spec.Name); {
		case a == nil && !spec.Optional && spec.Kind.Spelling != AsFlag:
			return fmt.Errorf("needs the attribute '%s'", spec.Name)
		case a != nil && !spec.Kind.Allows(a):
			return fmt.Errorf("attribute '%s' must be %s, not %v", spec.Name, spec.Kind.Name, a)
		}
	}
	return nil
}

func verifyValues(op *Op) error {
	for group := range op.def.Operands {
		spec := &op.def.Operands[group]
		start, n := op.OperandRange(group)
		if err := spec.verifySize(op, "operand", n); err != nil {
			return err
		}
		for i := start; i < start+n; i++ {
			if t := op.operands[i].value.typ; !spec.Type.Allows(t) {
				return fmt.Errorf("operand %d (%s) must be %s, not %v", i, spec.Name, spec.Type.Name, t)
			}
		}
	}
	for group := range op.def.Results {
		spec := &op.def.Results[group]
		start, n := op.ResultRange(group)
		if err := spec.verifySize(op, "result", n); err != nil {
			return err
		}
		for i := start; i < start+n; i++ {
			if t := op.results[i].typ; !spec.Type.Allows(t) {
				return fmt.Errorf("result %d must be %s, not %v", i, spec.Type.Name, t)
			}
		}
	}
	return nil
}

func (s *ValueSpec) verifySize(op *Op, noun string, n int) error {
	switch {
	case s.Arity == Single && n != 1, s.Arity == ZeroOrOne && n > 1:
		return fmt.Errorf("has %d values for the %s '%s'", n, noun, s.Name)
	case s.Parts != "":
		return verifySegments(op, s.Parts, n)
	}
	return nil
}

// typeAt returns the type of the operands and then the results, counted together.
func (op *Op) typeAt(i int) Type {
	if i < len(op.operands) {
		return op.operands[i].value.typ
	}
	return op.results[i-len(op.operands)].typ
}

func verifyTraits(op *Op) error {
	traits := op.def.Traits
	for i := 1; i < len(op.operands)+len(op.results); i++ {
		first, t := op.typeAt(0), op.typeAt(i)
		switch {
		case t == first:
		case traits&SameOperandTypes != 0 && i < len(op.operands):
			return fmt.Errorf("needs operands of one type, but has %v and %v", first, t)
		case traits&SameOperandAndResultTypes != 0 && !interchangeable(first, t):
			return fmt.Errorf("needs operands and results of one type, but has %v and %v", first, t)
		case traits&SameOperandAndResultShapes != 0 && !CompatibleShapes(first, t):
			return fmt.Errorf("needs operands and results of one shape, but has %v and %v", first, t)
		}
	}
	if traits&Elementwise != 0 {
		if err := verifyElementwise(op); err != nil {
			return err
		}
	}
	if traits&Symbol != 0 {
		return verifySymbol(op)
	}
	return nil
}

// interchangeable reports whether two types differ at most in how much they know of a tensor's shape.
func interchangeable(a, b Type) bool {
	x, _ := a.(*TensorType)
	y, _ := b.(*TensorType)
	return x != nil && y != nil && x.Elem == y.Elem && CompatibleShapes(a, b) &&
		(x.Unranked || y.Unranked || x.Encoding == y.Encoding)
}

func verifyElementwise(op *Op) error {
	var shaped Type
	for i := range len(op.operands) + len(op.results) {
		t, isResult := op.typeAt(i), i >= len(op.operands)
		switch mappable := Is[*VectorType](t) || Is[*TensorType](t); {
		case isResult && mappable != (shaped != nil):
			return errors.New("needs vector or tensor results exactly if it has such an operand")
		case !mappable || t == shaped:
		case shaped == nil:
			shaped = t
		case Is[*VectorType](t) != Is[*VectorType](shaped) || !CompatibleShapes(t, shaped):
			return fmt.Errorf("works element by element, so %v and %v need the same shape and kind", shaped, t)
		}
	}
	return nil
}

func verifyBranch(op *Op) error {
	if op.nested == nil || !op.IsBranch() {
		return nil
	}
	if last := op.def.Successors[len(op.def.Successors)-1]; last.Variadic {
		parts := op.def.Operands[op.def.OperandIndex(last.Operands)].Parts
		if got, want := len(op.IntsAttr(parts)), op.NumSuccessors()-len(op.def.Successors)+1; got != want {
			return fmt.Errorf("needs %s in '%s', but has %d", countOf(want, "size"), parts, got)
		}
	}
	for i := range op.NumSuccessors() {
		start, n := op.SuccessorRange(i)
		target := op.Successor(i)
		if n != len(target.args) {
			return fmt.Errorf("passes %s to %v, which takes %d", countOf(n, "value"), target, len(target.args))
		}
		for j, arg := range target.args {
			if t := op.Operand(start + j).typ; t != arg.typ {
				return fmt.Errorf("passes a value of type %v to argument %d of %v, which is of type %v", t, j, target,
					arg.typ)
			}
		}
	}
	return nil
}
