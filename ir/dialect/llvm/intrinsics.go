package llvm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/funclike"
)

// An intrinsics value declares a family of ops named llvm.intr.*, which differ only in name.
type intrinsics ir.OpDef

func (family *intrinsics) named(name string) *ir.OpDef {
	return &ir.OpDef{
		Name: "llvm.intr." + name, Summary: family.Summary, Operands: family.Operands, Results: family.Results,
		Attrs: family.Attrs, Traits: family.Traits, Format: family.Format, TypeRules: family.TypeRules,
		Verify: family.Verify,
	}
}

func addIntrinsics(d *ir.Dialect, names string, family *intrinsics, attachments ...ir.Attachment) {
	for name := range strings.FieldsSeq(names) {
		d.Add(family.named(name), attachments...)
	}
}

const (
	signatureSyntax = " attr-dict `:` functional-type(operands, results)"
	callSyntax      = "`(` operands `)`" + signatureSyntax
	pointerSyntax   = "$ptr attr-dict `:` type($ptr)"
	uniform         = ir.Pure | ir.SameOperandAndResultTypes
)

var anyResult = values(anyType, "res")

func debugIntrinsic(name, summary string, kind ir.TypeKind) *ir.OpDef {
	return &ir.OpDef{
		Name: "llvm.intr.dbg." + name, Summary: summary, Operands: values(kind, "value"),
		Attrs: append(required(recordKind("di_local_variable"), "varInfo"),
			ir.AttrSpec{Name: "locationExpr", Kind: expressionKind, Default: expression{}}),
		Format: "qualified($varInfo) (qualified($locationExpr)^)? `=` $value `:` type($value) attr-dict",
	}
}

var (
	dbgDeclareOp = debugIntrinsic("declare", "Tells a debugger at which address a variable lives.", anyPointer)
	dbgValueOp   = debugIntrinsic("value", "Tells a debugger which value a variable has from here on.", anyType)
)

// bulk declares an op that writes a run of bytes. An inline one has its length as an attribute.
func bulk(name, summary string, source ir.ValueSpec) *ir.OpDef {
	def := &ir.OpDef{
		Name: "llvm.intr." + name, Summary: summary,
		Operands: []ir.ValueSpec{ir.One("dst", anyPointer).With(ir.Writes), source},
		Attrs:    slices.Concat(required(ir.BoolKind, "isVolatile"), withAliasInfo, funclike.SignatureAttrs()),
	}
	if strings.HasSuffix(name, ".inline") {
		def.Attrs = append(def.Attrs, required(ir.AttrOfKind[ir.IntAttr]("an integer"), "len")...)
	} else {
		def.Operands = append(def.Operands, ir.One("len", ir.SignlessInt))
	}
	return def
}

var (
	copySource = ir.One("src", anyPointer).With(ir.Reads)
	fillByte   = ir.One("val", ir.Exactly(ir.I8))

	memcpyOp       = bulk("memcpy", "Copies bytes between places that do not overlap.", copySource)
	memcpyInlineOp = bulk("memcpy.inline", "Copies a fixed number of bytes, without a call.", copySource)
	memmoveOp      = bulk("memmove", "Copies bytes between places that may overlap.", copySource)
	memsetOp       = bulk("memset", "Fills memory with a byte.", fillByte)
	memsetInlineOp = bulk("memset.inline", "Fills a fixed number of bytes, without a call.", fillByte)
)

func registerIntrinsics(d *ir.Dialect) {
	for _, def := range []*ir.OpDef{
		dbgDeclareOp, dbgValueOp, memcpyOp, memcpyInlineOp, memmoveOp, memsetOp, memsetInlineOp,
	} {
		d.Add(def)
	}
	registerNumericIntrinsics(d)
	registerVectorIntrinsics(d)
	registerMemoryMarkers(d)
	registerHints(d)
	registerCoroutines(d)
}

func registerNumericIntrinsics(d *ir.Dialect) {
	add := func(names, summary string, operands []ir.ValueSpec, attrs []ir.AttrSpec, traits ir.Trait, format string) {
		family := intrinsics{
			Summary: summary, Operands: operands, Results: anyResult, Attrs: attrs, Traits: traits, Format: format,
		}
		addIntrinsics(d, names, &family)
	}
	add(`fabs sqrt ceil floor trunc round roundeven rint nearbyint exp exp2 exp10 log log2 log10
		sin cos tan asin acos atan sinh cosh tanh`, "A function of one float, as in C.", values(floats, "in"),
		withFastmath, uniform, callSyntax)
	add("pow atan2 copysign minnum maxnum minimum maximum", "A function of two floats.", values(floats, "a b"),
		withFastmath, uniform, callSyntax)
	add("fma fmuladd", "Multiplies two floats and adds a third.", values(floats, "a b c"), withFastmath, uniform,
		callSyntax)
	add("frexp sincos", "A function of a float, with two results.", values(floats, "val"), withFastmath, ir.Pure,
		callSyntax)
	add("powi ldexp", "A function of a float and an integer exponent.",
		slices.Concat(values(floats, "val"), values(ir.SignlessInt, "power")), withFastmath, ir.Pure, callSyntax)
	add("lrint llrint lround llround", "Rounds a float to an integer.", values(floats, "val"), nil, ir.Pure, callSyntax)
	add("is.fpclass", "Tests what sort of number a float is.", values(floats, "in"), required(int32Kind, "bit"),
		ir.Pure, "")

	add("bitreverse bswap", "Reverses the bits or the bytes of an integer.", values(integers, "in"), nil, uniform,
		callSyntax)
	add("ctpop", "Counts the bits that are set.", values(integers, "in"), nil, uniform, callSyntax)
	add("ctlz cttz", "Counts leading or trailing zeros.", values(integers, "in"),
		required(ir.BoolKind, "is_zero_poison"), uniform, "")
	add("abs", "The magnitude of an integer.", values(integers, "in"), required(ir.BoolKind, "is_int_min_poison"),
		ir.Pure, "")
	add("smin smax umin umax", "The lesser or greater of two integers.", values(integers, "a b"), nil, uniform,
		callSyntax)
	add("scmp ucmp", "Compares integers, giving -1, 0 or 1.", values(integers, "a b"), nil, ir.Pure|ir.SameOperandTypes,
		callSyntax)
	add("fshl fshr", "Shifts two integers as one.", values(integers, "a b c"), nil, uniform, callSyntax)
	add("sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat", "Arithmetic that stops at the ends of the range.",
		values(integers, "a b"), nil, uniform, callSyntax)
	add("sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow "+
		"umul.with.overflow",
		"Arithmetic that also tells whether it overflowed.", values(integers, "a b"), nil, ir.Pure|ir.SameOperandTypes,
		"")

	const constrained = "Converts a number, with a given treatment of rounding and exceptions."
	const conversion = " $fpExceptionBehavior attr-dict `:` type($arg) `to` type(results)"
	exceptions := required(fpExceptions.Kind(), "fpExceptionBehavior")
	add("experimental.constrained.fpext", constrained, values(anyType, "arg"), exceptions, ir.Pure, "$arg"+conversion)
	add("experimental.constrained.fptrunc experimental.constrained.sitofp experimental.constrained.uitofp", constrained,
		values(anyType, "arg"), slices.Concat(exceptions, required(roundingMode.Kind(), "roundingmode")), ir.Pure,
		"$arg $roundingmode"+conversion)
}

func registerVectorIntrinsics(d *ir.Dialect) {
	const reduction = "Combines the elements of a vector."
	alignment, position := required(int32Kind, "alignment"), required(int64Kind, "pos")
	addIntrinsics(d, `vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor
		vector.reduce.smin vector.reduce.smax vector.reduce.umin vector.reduce.umax`,
		&intrinsics{Summary: reduction, Operands: values(anyVector, "in"), Results: anyResult, Traits: ir.Pure})
	addIntrinsics(d, "vector.reduce.fmin vector.reduce.fmax vector.reduce.fminimum vector.reduce.fmaximum", &intrinsics{
		Summary: reduction, Operands: values(anyVector, "in"), Results: anyResult, Attrs: withFastmath, Traits: ir.Pure,
		Format: callSyntax,
	})
	addIntrinsics(d, "vector.reduce.fadd vector.reduce.fmul", &intrinsics{
		Summary: reduction, Operands: values(floats, "start_value input"), Results: anyResult, Attrs: withFastmath,
		Traits: ir.Pure,
	})
	addIntrinsics(d, "vector.extract", &intrinsics{
		Summary: "A run of elements of a vector.", Operands: values(anyVector, "srcvec"),
		Results: values(anyVector, "res"),
		Attrs:   position, Traits: ir.Pure,
		Format: "$srcvec `[` $pos `]` attr-dict `:` type($res) `from` type($srcvec)",
		Verify: verifySubvector("res", "srcvec"),
	})
	addIntrinsics(d, "vector.insert", &intrinsics{
		Summary: "A vector with a run of elements replaced.", Operands: values(anyVector, "dstvec srcvec"),
		Results: values(anyVector, "res"),
		Attrs:   position, Traits: ir.Pure, TypeRules: ir.SameType("res", "dstvec"),
		Format: "$srcvec `,` $dstvec `[` $pos `]` attr-dict `:` type($srcvec) `into` type($res)",
		Verify: verifySubvector("srcvec", "dstvec"),
	})
	addIntrinsics(d, "vector.interleave2", &intrinsics{
		Summary: "The elements of two vectors in turn.", Operands: values(anyVector, "vec1 vec2"),
		Results: values(anyVector, "res"), Traits: ir.Pure | ir.SameOperandTypes, Verify: verifyInterleave,
	})
	addIntrinsics(d, "vector.deinterleave2", &intrinsics{
		Summary: "The even and the odd elements of a vector.", Operands: values(anyVector, "vec"),
		Results: anyResult, Traits: ir.Pure,
	})
	addIntrinsics(d, "stepvector", &intrinsics{
		Summary: "The vector 0, 1, 2 and so on.", Results: values(anyVector.Of(ir.SignlessInt), "res"), Traits: ir.Pure,
		Format: "attr-dict `:` type($res)",
	})
	addIntrinsics(d, "get.active.lane.mask", &intrinsics{
		Summary: "A mask of the lanes that are below a bound.", Operands: values(ir.SignlessInt, "base n"),
		Results: anyResult,
		Traits:  ir.Pure, Format: "$base `,` $n attr-dict `:` type($base) `,` type($n) `to` type($res)",
	})
	load := func(attrs []ir.AttrSpec) *intrinsics {
		return &intrinsics{
			Summary: "Loads the elements that a mask picks.",
			Operands: []ir.ValueSpec{ir.One("data", pointers), ir.One("mask", booleans), ir.Optional("pass_thru",
				anyVector)},
			Results: values(anyVector, "res"), Attrs: attrs, Format: "operands" + signatureSyntax,
		}
	}
	addIntrinsics(d, "masked.load", load(slices.Concat(alignment, flags("nontemporal"))))
	addIntrinsics(d, "masked.gather", load(alignment))
	addIntrinsics(d, "masked.store masked.scatter", &intrinsics{
		Summary:  "Stores the elements that a mask picks.",
		Operands: []ir.ValueSpec{ir.One("value", anyVector), ir.One("data", pointers), ir.One("mask", booleans)},
		Attrs:    alignment,
		Format:   "$value `,` $data `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($data)",
	})
	addIntrinsics(d, "masked.expandload", &intrinsics{
		Summary:  "Loads consecutive elements into the lanes that a mask picks.",
		Operands: []ir.ValueSpec{ir.One("ptr", anyPointer), ir.One("mask", booleans), ir.One("passthru", anyVector)},
		Results:  values(anyVector, "res"), Attrs: funclike.SignatureAttrs(),
	})
	addIntrinsics(d, "masked.compressstore", &intrinsics{
		Summary:  "Stores the elements that a mask picks, one after the other.",
		Operands: []ir.ValueSpec{ir.One("value", anyVector), ir.One("ptr", anyPointer), ir.One("mask", booleans)},
		Attrs:    funclike.SignatureAttrs(),
	})
	addIntrinsics(d, "vscale",
		&intrinsics{Summary: "The factor of every scalable vector's length.", Results: anyResult})
	columns := slices.Concat(required(ir.BoolKind, "isVolatile"), required(int32Kind, "rows columns"))
	addIntrinsics(d, "matrix.column.major.load", &intrinsics{
		Summary:  "Loads a matrix, column by column, into a vector.",
		Operands: []ir.ValueSpec{ir.One("data", anyPointer), ir.One("stride", ir.SignlessInt)},
		Results:  values(anyVector, "res"), Attrs: columns,
		Format: "$data `,` `<` `stride` `=` $stride `>` attr-dict `:` type($res) `from` type($data) `stride` " +
			"type($stride)",
	})
	addIntrinsics(d, "matrix.column.major.store", &intrinsics{
		Summary: "Stores a matrix, column by column, from a vector.",
		Operands: []ir.ValueSpec{ir.One("matrix", anyVector), ir.One("data", anyPointer), ir.One("stride",
			ir.SignlessInt)},
		Attrs: columns,
		Format: "$matrix `,` $data `,` `<` `stride` `=` $stride `>` attr-dict `:` " +
			"type($matrix) `to` type($data) `stride` type($stride)",
	})
	addIntrinsics(d, "matrix.multiply", &intrinsics{
		Summary: "Multiplies matrices that are held in vectors.", Operands: values(anyVector, "lhs rhs"),
		Results: anyResult,
		Attrs:   required(int32Kind, "lhs_rows lhs_columns rhs_columns"), Format: "$lhs `,` $rhs" + signatureSyntax,
	})
	addIntrinsics(d, "matrix.transpose", &intrinsics{
		Summary: "Transposes a matrix that is held in a vector.", Operands: values(anyVector, "matrix"),
		Results: anyResult,
		Attrs:   required(int32Kind, "rows columns"), Format: "$matrix attr-dict `:` type($matrix) `into` type($res)",
	})
}

func verifyInterleave(op *ir.Op) error {
	half := op.Named("vec1").Type().(*ir.VectorType)
	if want := half.With([]int64{2 * half.NumElements()}, half.Elem); op.Type() != want {
		return fmt.Errorf("needs a result of type %v, with twice the elements of an operand, not %v", want, op.Type())
	}
	return nil
}

// mostVectorBits is the size of the largest vector that LLVM takes a run of elements from.
const mostVectorBits = 1 << 17

func verifySubvector(part, whole string) func(*ir.Op) error {
	return func(op *ir.Op) error {
		inner, outer := op.Named(part).Type().(*ir.VectorType), op.Named(whole).Type().(*ir.VectorType)
		if inner.Scalable != nil && outer.Scalable == nil {
			return fmt.Errorf("cannot have the scalable %v as a part of %v, whose length is fixed", inner, outer)
		}
		for _, t := range [...]*ir.VectorType{inner, outer} {
			if ir.IsScalar(t.Elem) && t.NumElements()*int64(ir.BitWidth(t.Elem)) > mostVectorBits {
				return fmt.Errorf("cannot have %v, which has more than %d bits", t, mostVectorBits)
			}
		}
		return nil
	}
}

func registerMemoryMarkers(d *ir.Dialect) {
	address, size := values(anyPointer, "ptr"), required(int64Kind, "size")
	addIntrinsics(d, "lifetime.start lifetime.end", &intrinsics{
		Summary: "Marks where a stack slot starts or stops being in use.", Operands: address, Format: pointerSyntax,
	}, removable)
	addIntrinsics(d, "invariant.start", &intrinsics{
		Summary: "Promises that memory does not change from here on.", Operands: address,
		Results: values(ir.Exactly(pointer), "res"),
		Attrs:   size, Format: "$size `,` " + pointerSyntax,
	}, removable)
	addIntrinsics(d, "invariant.end", &intrinsics{
		Summary:  "Ends the promise that memory does not change.",
		Operands: slices.Concat(values(ir.Exactly(pointer), "start"), address),
		Attrs:    size, Format: "$start `,` $size `,` " + pointerSyntax,
	}, removable)
	addIntrinsics(d, "launder.invariant.group strip.invariant.group", &intrinsics{
		Summary: "The same address, free of earlier promises about what it holds.", Operands: address,
		Results: values(anyPointer, "res"),
		Traits:  ir.SameOperandAndResultTypes, Format: pointerSyntax,
	}, removable)
	addIntrinsics(d, "stacksave",
		&intrinsics{Summary: "The present top of the stack.", Results: anyResult, Format: "attr-dict `:` type($res)"})
	addIntrinsics(d, "stackrestore",
		&intrinsics{Summary: "Frees the stack down to a saved top.", Operands: address, Format: pointerSyntax})
	addIntrinsics(d, "vastart vaend", &intrinsics{
		Summary: "Starts or ends a walk over variable arguments.", Operands: address, Format: pointerSyntax,
	})
	addIntrinsics(d, "vacopy", &intrinsics{
		Summary: "Copies a walk over variable arguments.", Operands: values(anyPointer, "dest_list src_list"),
		Format: "$src_list `to` $dest_list attr-dict `:` type(operands)",
	})
	addIntrinsics(d, "threadlocal.address",
		&intrinsics{Summary: "This thread's copy of a global.", Operands: address, Results: anyResult, Traits: ir.Pure})
	addIntrinsics(d, "ptrmask", &intrinsics{
		Summary:  "An address with some bits cleared.",
		Operands: []ir.ValueSpec{ir.One("ptr", pointers), ir.One("mask", integers)},
		Results:  anyResult, Traits: ir.Pure, Format: "operands" + signatureSyntax,
	})
}

func registerHints(d *ir.Dialect) {
	const likely = "An integer, with the value that it is likely to have."
	addIntrinsics(d, "assume", &intrinsics{
		Summary:  "Promises that a condition holds.",
		Operands: []ir.ValueSpec{ir.One("cond", ir.BoolOnly), bundleOperands},
		Attrs:    withBundles, Verify: verifyBundles,
		Format: "$cond `` custom<Bundles>($op_bundle_tags) `:` type($cond) attr-dict",
	}, asm.Directive("Bundles", parseBundles, printBundles))
	addIntrinsics(d, "expect", &intrinsics{
		Summary: likely, Operands: values(ir.SignlessInt, "val expected"), Results: anyResult, Traits: uniform,
		Format: "$val `,` $expected attr-dict `:` type($val)",
	})
	probability := ir.AttrOfKind[ir.FloatAttr]("a float")
	probability.Type = ir.F64
	addIntrinsics(d, "expect.with.probability", &intrinsics{
		Summary: likely, Operands: values(ir.SignlessInt, "val expected"), Results: anyResult, Traits: uniform,
		Attrs: required(probability, "prob"), Format: "$val `,` $expected `,` $prob attr-dict `:` type($val)",
	})
	addIntrinsics(d, "is.constant", &intrinsics{
		Summary: "Whether the compiler knows a value.", Operands: values(anyType, "val"),
		Results: values(ir.BoolOnly, "res"), Traits: ir.Pure,
	})
	addIntrinsics(d, "ssa.copy", &intrinsics{
		Summary: "A value under another name.", Operands: values(ir.AnyType, "operand"), Results: anyResult,
		Traits: uniform,
		Format: "$operand attr-dict `:` type($operand)",
	})
	addIntrinsics(d, "trap debugtrap", &intrinsics{Summary: "Stops the program.", Format: "attr-dict"})
	addIntrinsics(d, "ubsantrap", &intrinsics{
		Summary: "Stops the program on undefined behaviour.",
		Attrs:   required(ir.AttrKind{Name: "an i8", Accepts: ir.IntKind(ir.I8).Accepts}, "failureKind"),
		Format:  "` ` `<` `{` `failureKind` `=` $failureKind `}` `>` attr-dict",
	})
	addIntrinsics(d, "dbg.label", &intrinsics{
		Summary: "Tells a debugger where a label is.", Attrs: required(recordKind("di_label"), "label"),
		Format: "$label attr-dict",
	})
	addIntrinsics(d, "experimental.noalias.scope.decl", &intrinsics{
		Summary: "Marks where a scope without aliasing starts.", Attrs: required(recordKind("alias_scope"), "scope"),
		Format: "$scope attr-dict",
	})
	addIntrinsics(d, "eh.typeid.for", &intrinsics{
		Summary: "The number of an exception's type.", Operands: values(anyPointer, "type_info"), Results: anyResult,
		Format: "operands" + signatureSyntax,
	})
}

func registerCoroutines(d *ir.Dialect) {
	add := func(names, operands string, results []ir.ValueSpec, format string) {
		family := intrinsics{Summary: "A part of a coroutine's protocol.", Operands: values(anyType,
			operands), Results: results, Format: format}
		addIntrinsics(d, names, &family)
	}
	add("coro.size coro.align", "", anyResult, "attr-dict `:` type($res)")
	add("coro.save", "handle", anyResult, "operands"+signatureSyntax)
	add("coro.begin coro.free", "id memory", anyResult, "operands"+signatureSyntax)
	add("coro.end", "handle unwind results", anyResult, "operands"+signatureSyntax)
	add("coro.promise", "handle align from", anyResult, "operands"+signatureSyntax)
	add("coro.id", "align promise address parts", anyResult, "operands"+signatureSyntax)
	add("coro.resume", "ptr", nil, pointerSyntax)
	suspend := intrinsics{
		Summary:  "Suspends a coroutine.",
		Operands: []ir.ValueSpec{ir.One("save", ir.Exactly(tokenType)), ir.One("final", ir.BoolOnly)},
		Results:  anyResult, Format: "$save `,` $final attr-dict `:` type($res)",
	}
	addIntrinsics(d, "coro.suspend", &suspend)
}
