package linalg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
)

func registerPrimitives(d *ir.Dialect) {
	syntax := asm.Custom(parsePrimitive, printPrimitive)
	addStructured(d, mapOp, func(op *ir.Op) indexing {
		return identities(op.NumOperands(), len(shapeOf(op.Named("outputs"))))
	}, syntax, asm.NamedResults("mapped"))
	addStructured(d, reduce, func(op *ir.Op) indexing {
		n, loops := op.NumOperands()/2, len(shapeOf(op.Operand(0)))
		kept := projection(loops, others(loops, op.IntsAttr("dimensions")))
		return append(identities(n, loops), slices.Repeat(indexing{kept}, n)...)
	}, syntax, asm.NamedResults("reduced"))
	addStructured(d, transpose, func(op *ir.Op) indexing {
		permutation := op.IntsAttr("permutation")
		return indexing{projection(len(permutation), inverse(permutation)), affine.Identity(len(permutation))}
	}, syntax, asm.NamedResults("transposed"))
	addStructured(d, broadcast, func(op *ir.Op) indexing {
		loops := len(shapeOf(op.Named("outputs")))
		return indexing{projection(loops, others(loops, op.IntsAttr("dimensions"))), affine.Identity(loops)}
	}, syntax, asm.NamedResults("broadcasted"))
}

var (
	oneToOne = []ir.ValueSpec{ir.One("inputs", shaped), ir.One("outputs", shaped)}
	listKind = ir.DenseArrayKind(ir.I64)
)

var mapOp = &ir.OpDef{
	Name:     "linalg.map",
	Summary:  "Computes each element of its output from the elements at the same place in its inputs.",
	Operands: []ir.ValueSpec{ir.Variadic("inputs", shaped), ir.One("outputs", shaped)},
	Verify: func(op *ir.Op) error {
		for _, input := range op.Group("inputs") {
			if err := verifyShape(input, shapeOf(op.Named("outputs"))); err != nil {
				return err
			}
		}
		return verifyArguments(op, op.Operands())
	},
}

var reduce = &ir.OpDef{
	Name:     "linalg.reduce",
	Summary:  "Combines the elements of its inputs along some dimensions into its outputs.",
	Operands: []ir.ValueSpec{ir.Variadic("inputs", shaped), ir.Variadic("outputs", shaped)},
	Attrs:    []ir.AttrSpec{{Name: "dimensions", Kind: listKind}},
	Verify: func(op *ir.Op) error {
		if op.NumOperands() == 0 || op.NumOperands()%2 != 0 {
			return errors.New("needs an output for each input, and at least one")
		}
		whole, dimensions := shapeOf(op.Operand(0)), op.IntsAttr("dimensions")
		if !areDimensions(dimensions, len(whole)) || !slices.IsSorted(dimensions) {
			return fmt.Errorf("needs rising dimensions below %d, not %v", len(whole), dimensions)
		}
		kept := pick(whole, others(len(whole), dimensions))
		for i, output := range op.Group("outputs") {
			if err := cmp.Or(verifyShape(op.Operand(i), whole), verifyShape(output, kept)); err != nil {
				return err
			}
		}
		return verifyArguments(op, op.Operands())
	},
}

var transpose = &ir.OpDef{
	Name:     "linalg.transpose",
	Summary:  "Copies its input with the dimensions in another order.",
	Operands: oneToOne,
	Attrs:    []ir.AttrSpec{{Name: "permutation", Kind: listKind}},
	Verify: func(op *ir.Op) error {
		input, permutation := shapeOf(op.Named("inputs")), op.IntsAttr("permutation")
		if len(permutation) != len(input) || !areDimensions(permutation, len(input)) {
			return fmt.Errorf("needs a permutation of %d dimensions, not %v", len(input), permutation)
		}
		return verifyShape(op.Named("outputs"), pick(input, permutation))
	},
}

var broadcast = &ir.OpDef{
	Name:     "linalg.broadcast",
	Summary:  "Repeats its input along new dimensions.",
	Operands: oneToOne,
	Attrs:    []ir.AttrSpec{{Name: "dimensions", Kind: listKind}},
	Verify: func(op *ir.Op) error {
		output, added := shapeOf(op.Named("outputs")), op.IntsAttr("dimensions")
		if !areDimensions(added, len(output)) {
			return fmt.Errorf("needs different dimensions below %d, not %v", len(output), added)
		}
		return verifyShape(op.Named("inputs"), pick(output, others(len(output), added)))
	},
}

func verifyShape(v *ir.Value, want []int64) error {
	if !slices.Equal(shapeOf(v), want) {
		return fmt.Errorf("needs %v to be a %v, not a %v", v, withShape(v, want), v.Type())
	}
	return nil
}

func withShape(v *ir.Value, shape []int64) ir.Type {
	if isMemRef(v) {
		return ir.MemRef(shape, ir.ElemOf(v.Type()), nil, nil)
	}
	return v.Type().(ir.ShapedType).With(shape, ir.ElemOf(v.Type()))
}

// areDimensions reports whether some numbers are different dimensions of a rank.
func areDimensions(dims []int64, rank int) bool { return len(others(rank, dims))+len(dims) == rank }

// others returns the dimensions of a rank that are not among some.
func others(rank int, dims []int64) (rest []int64) {
	for dim := range int64(rank) {
		if !slices.Contains(dims, dim) {
			rest = append(rest, dim)
		}
	}
	return rest
}

func pick[S ~[]T, T any](from S, positions []int64) S {
	picked := make(S, len(positions))
	for i, position := range positions {
		picked[i] = from[position]
	}
	return picked
}

func inverse(permutation []int64) []int64 {
	undone := make([]int64, len(permutation))
	for i, position := range permutation {
		undone[position] = int64(i)
	}
	return undone
}

func hasWrittenBody(def *ir.OpDef) bool { return def == mapOp || def == reduce }

func firstInput(_ *builder, x []*ir.Value) *ir.Value { return x[0] }

// shortOperands returns the operands of the one op in a body that is written as { arith.addf }.
func shortOperands(def *ir.OpDef, args []*ir.Value) []*ir.Value {
	last := len(args) - 1
	if def == mapOp {
		return args[:last]
	}
	return slices.Concat(args[last:], args[:last])
}

func parsePrimitive(p *asm.OpParser) {
	def, body := p.Def(), formula(firstInput)
	written := hasWrittenBody(def)
	if written && p.Accept("{") {
		only, attrs := p.OpName(), p.OptionalDict()
		p.Expect("}")
		written, body = false, func(b *builder, x []*ir.Value) *ir.Value {
			return b.add(only, b.result, shortOperands(def, x), attrs...)
		}
	}
	operands := parseOperands(p)
	p.AddTypes("results", slices.DeleteFunc(slices.Clone(p.TypesOf("outputs")), func(t ir.Type) bool {
		return !ir.Is[*ir.TensorType](t)
	})...)
	for _, list := range def.Attrs {
		p.Expect(list.Name, "=")
		p.DeclaredAttr(list.Name)
	}
	p.AttrDict()
	switch {
	case written:
		var args []asm.Argument
		p.List("(", ")", func() { args = append(args, p.TypedArgument(false)) })
		p.Region(args...)
	case len(operands) == 0:
		p.FailAt(p.Start(), "'%s' needs ins(...) and outs(...)", def)
	default:
		if err := buildBody(p.EmptyRegion(), operands, false, body); err != nil {
			p.FailAt(p.Start(), "'%s' op %v", def, err)
		}
	}
}

// onlyOp returns the op of a body that can be written in short, or nil.
func onlyOp(op *ir.Op) *ir.Op {
	only, end := op.Body().First(), op.Body().Last()
	if only.Next() != end || only.Has(ir.Unregistered) || only.NumOperands() == 0 || len(only.Regions()) > 0 {
		return nil
	}
	isYielded := only.NumResults() == 1 && slices.Equal(end.Operands(), only.Results())
	if !isYielded || !slices.Equal(only.Operands(), shortOperands(op.Def(), op.Body().Args())) {
		return nil
	}
	return only
}

func printPrimitive(p *asm.Printer, op *ir.Op) {
	written := hasWrittenBody(op.Def())
	if only := onlyOp(op); written && only != nil && !p.ShowsEachOp() {
		written = false
		p.Str(" { " + only.Name())
		attrs := slices.DeleteFunc(slices.Clone(only.Attrs()), func(a ir.NamedAttr) bool {
			return a.Value == arith.FastMath.Attr(0)
		})
		if len(attrs) > 0 {
			p.Str(" ")
			p.Dict(attrs)
		}
		p.Str(" }")
	}
	printOperands(p, op)
	var shown []string
	for _, list := range op.Def().Attrs {
		p.Str(" " + list.Name + " = [")
		p.Ints(op.IntsAttr(list.Name))
		p.Str("]")
		shown = append(shown, list.Name)
	}
	p.AttrDict(op, shown...)
	if written {
		if !p.ShowsEachOp() {
			p.Newline()
		}
		p.Str(" (")
		p.List(op.Body().NumArgs(), func(i int) { p.Argument(op.Body().Arg(i), nil) })
		p.Str(") ")
		p.Region(op.Region(0), asm.RegionStyle{HideArguments: true})
	}
}
