package llvm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/funclike"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
)

// intrinsics adds ops named llvm.intr.* to the dialect.
type intrinsics struct{ *ir.Dialect }

// kinds names the kinds of type in the signatures of intrinsics. A plural allows a vector too.
var kinds = map[string]ir.TypeKind{
	"any": anyType, "anything": ir.AnyType, "vector": anyVector, "intvector": anyVector.Of(ir.SignlessInt),
	"int": ir.SignlessInt, "ints": integers, "bool": ir.BoolOnly, "bools": booleans, "floats": floats,
	"ptr": anyPointer, "ptrs": pointers, "ptr0": ir.Exactly(pointer), "token": ir.Exactly(tokenType),
}

// add declares a family of ops that differ only in name. A signature like "a,b:floats n:int? -> any" has the names
// and [kinds] of the operands, with ? if optional, and the kind of the result if there is one.
func (d intrinsics) add(
	names, summary, signature string, traits ir.Trait, format string, attrs ...[]ir.AttrSpec,
) family {
	var operands, results []ir.ValueSpec
	signature, result, hasResult := strings.Cut(signature, "-> ")
	if hasResult {
		results = values(kinds[result], "res")
	}
	for declaration := range strings.FieldsSeq(signature) {
		names, kind, _ := strings.Cut(declaration, ":")
		kind, isOptional := strings.CutSuffix(kind, "?")
		operands = append(operands, values(kinds[kind], strings.ReplaceAll(names, ",", " "))...)
		if isOptional {
			operands[len(operands)-1].Arity = ir.ZeroOrOne
		}
	}
	var defs family
	for name := range strings.FieldsSeq(names) {
		def := &ir.OpDef{
			Name: "llvm.intr." + name, Summary: summary, Operands: operands, Results: results,
			Attrs: slices.Concat(attrs...), Traits: traits, Format: format,
		}
		d.Add(def)
		defs = append(defs, def)
	}
	return defs
}

const (
	signatureSyntax = " attr-dict `:` functional-type(operands, results)"
	callSyntax      = "`(` operands `)`" + signatureSyntax
	listSyntax      = "operands" + signatureSyntax
	resultSyntax    = "attr-dict `:` type($res)"
	pointerSyntax   = "$ptr attr-dict `:` type($ptr)"
	uniform         = ir.Pure | ir.SameOperandAndResultTypes
)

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
	intrinsics{d}.addNumeric()
	intrinsics{d}.addVectors()
	intrinsics{d}.addMemoryMarkers()
	intrinsics{d}.addHints()
	intrinsics{d}.addCoroutines()
}

func (d intrinsics) addNumeric() {
	d.add(`fabs sqrt ceil floor trunc round roundeven rint nearbyint exp exp2 exp10 log log2 log10
		sin cos tan asin acos atan sinh cosh tanh`,
		"A function of one float, as in C.", "in:floats -> any", uniform, callSyntax, withFastmath)
	d.add("pow atan2 copysign minnum maxnum minimum maximum", "A function of two floats.",
		"a,b:floats -> any", uniform, callSyntax, withFastmath)
	d.add("fma fmuladd", "Multiplies two floats and adds a third.",
		"a,b,c:floats -> any", uniform, callSyntax, withFastmath)
	d.add("frexp sincos", "A function of a float, with two results.",
		"val:floats -> any", ir.Pure, callSyntax, withFastmath)
	d.add("powi ldexp", "A function of a float and an integer exponent.",
		"val:floats power:int -> any", ir.Pure, callSyntax, withFastmath)
	d.add("lrint llrint lround llround", "Rounds a float to an integer.", "val:floats -> any", ir.Pure, callSyntax)
	d.add("is.fpclass", "Tests what sort of number a float is.",
		"in:floats -> any", ir.Pure, "", required(int32Kind, "bit"))

	d.add("bitreverse bswap", "Reverses the bits or the bytes of an integer.", "in:ints -> any", uniform, callSyntax)
	d.add("ctpop", "Counts the bits that are set.", "in:ints -> any", uniform, callSyntax)
	d.add("ctlz cttz", "Counts leading or trailing zeros.",
		"in:ints -> any", uniform, "", required(ir.BoolKind, "is_zero_poison"))
	d.add("abs", "The magnitude of an integer.",
		"in:ints -> any", ir.Pure, "", required(ir.BoolKind, "is_int_min_poison"))
	d.add("smin smax umin umax", "The lesser or greater of two integers.", "a,b:ints -> any", uniform, callSyntax)
	d.add("scmp ucmp", "Compares integers, giving -1, 0 or 1.",
		"a,b:ints -> any", ir.Pure|ir.SameOperandTypes, callSyntax)
	d.add("fshl fshr", "Shifts two integers as one.", "a,b,c:ints -> any", uniform, callSyntax)
	d.add("sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat", "Arithmetic that stops at the ends of the range.",
		"a,b:ints -> any", uniform, callSyntax)
	d.add(`sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow
		umul.with.overflow`,
		"Arithmetic that also tells whether it overflowed.", "a,b:ints -> any", ir.Pure|ir.SameOperandTypes, "")

	const constrained = "Converts a number, with a given treatment of rounding and exceptions."
	const conversion = " $fpExceptionBehavior attr-dict `:` type($arg) `to` type(results)"
	exceptions := required(fpExceptions.Kind(), "fpExceptionBehavior")
	rounding := required(roundingMode.Kind(), "roundingmode")
	d.add("experimental.constrained.fpext", constrained, "arg:any -> any", ir.Pure, "$arg"+conversion, exceptions)
	d.add("experimental.constrained.fptrunc experimental.constrained.sitofp experimental.constrained.uitofp",
		constrained, "arg:any -> any", ir.Pure, "$arg $roundingmode"+conversion, exceptions, rounding)
}

func (d intrinsics) addVectors() {
	const reduction = "Combines the elements of a vector."
	d.add(`vector.reduce.add vector.reduce.mul vector.reduce.and vector.reduce.or vector.reduce.xor
		vector.reduce.smin vector.reduce.smax vector.reduce.umin vector.reduce.umax`,
		reduction, "in:vector -> any", ir.Pure, "")
	d.add("vector.reduce.fmin vector.reduce.fmax vector.reduce.fminimum vector.reduce.fmaximum", reduction,
		"in:vector -> any", ir.Pure, callSyntax, withFastmath)
	d.add("vector.reduce.fadd vector.reduce.fmul", reduction,
		"start_value,input:floats -> any", ir.Pure, "", withFastmath)

	position := required(int64Kind, "pos")
	extract := d.add("vector.extract", "A run of elements of a vector.", "srcvec:vector -> vector", ir.Pure,
		"$srcvec `[` $pos `]` attr-dict `:` type($res) `from` type($srcvec)", position)[0]
	extract.Verify = verifySubvector("res", "srcvec")
	insert := d.add("vector.insert", "A vector with a run of elements replaced.", "dstvec,srcvec:vector -> vector",
		ir.Pure, "$srcvec `,` $dstvec `[` $pos `]` attr-dict `:` type($srcvec) `into` type($res)", position)[0]
	insert.Verify, insert.TypeRules = verifySubvector("srcvec", "dstvec"), ir.SameType("res", "dstvec")
	interleave := d.add("vector.interleave2", "The elements of two vectors in turn.",
		"vec1,vec2:vector -> vector", ir.Pure|ir.SameOperandTypes, "")[0]
	interleave.Verify = verifyInterleave
	d.add("vector.deinterleave2", "The even and the odd elements of a vector.", "vec:vector -> any", ir.Pure, "")
	d.add("stepvector", "The vector 0, 1, 2 and so on.", "-> intvector", ir.Pure, resultSyntax)
	d.add("get.active.lane.mask", "A mask of the lanes that are below a bound.", "base,n:int -> any", ir.Pure,
		"$base `,` $n attr-dict `:` type($base) `,` type($n) `to` type($res)")
	d.add("vscale", "The factor of every scalable vector's length.", "-> any", 0, "")

	const loads, load = "Loads the elements that a mask picks.", "data:ptrs mask:bools pass_thru:vector? -> vector"
	alignment := required(int32Kind, "alignment")
	d.add("masked.load", loads, load, 0, listSyntax, alignment, flags("nontemporal"))
	d.add("masked.gather", loads, load, 0, listSyntax, alignment)
	d.add("masked.store masked.scatter", "Stores the elements that a mask picks.", "value:vector data:ptrs mask:bools",
		0, "$value `,` $data `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($data)", alignment)
	d.add("masked.expandload", "Loads consecutive elements into the lanes that a mask picks.",
		"ptr:ptr mask:bools passthru:vector -> vector", 0, "", funclike.SignatureAttrs())
	d.add("masked.compressstore", "Stores the elements that a mask picks, one after the other.",
		"value:vector ptr:ptr mask:bools", 0, "", funclike.SignatureAttrs())

	const strided = "$data `,` `<` `stride` `=` $stride `>` attr-dict `:` "
	volatile, size := required(ir.BoolKind, "isVolatile"), required(int32Kind, "rows columns")
	d.add("matrix.column.major.load", "Loads a matrix, column by column, into a vector.",
		"data:ptr stride:int -> vector", 0,
		strided+"type($res) `from` type($data) `stride` type($stride)", volatile, size)
	d.add("matrix.column.major.store", "Stores a matrix, column by column, from a vector.",
		"matrix:vector data:ptr stride:int", 0,
		"$matrix `,` "+strided+"type($matrix) `to` type($data) `stride` type($stride)", volatile, size)
	d.add("matrix.multiply", "Multiplies matrices that are held in vectors.", "lhs,rhs:vector -> any", 0,
		"$lhs `,` $rhs"+signatureSyntax, required(int32Kind, "lhs_rows lhs_columns rhs_columns"))
	d.add("matrix.transpose", "Transposes a matrix that is held in a vector.", "matrix:vector -> any", 0,
		"$matrix attr-dict `:` type($matrix) `into` type($res)", size)
}

func verifyInterleave(op *ir.Op) error {
	half := op.Named("vec1").Type().(*ir.VectorType)
	want := half.With([]int64{2 * half.NumElements()}, half.Elem)
	return require.That(op.Type() == want, "needs a result of type %v, with twice the elements of an operand", want)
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

func (d intrinsics) addMemoryMarkers() {
	size := required(int64Kind, "size")
	d.add("lifetime.start lifetime.end", "Marks where a stack slot starts or stops being in use.",
		"ptr:ptr", 0, pointerSyntax).attach(removable)
	d.add("invariant.start", "Promises that memory does not change from here on.",
		"ptr:ptr -> ptr0", 0, "$size `,` "+pointerSyntax, size).attach(removable)
	d.add("invariant.end", "Ends the promise that memory does not change.",
		"start:ptr0 ptr:ptr", 0, "$start `,` $size `,` "+pointerSyntax, size).attach(removable)
	d.add("launder.invariant.group strip.invariant.group",
		"The same address, free of earlier promises about what it holds.",
		"ptr:ptr -> ptr", ir.SameOperandAndResultTypes, pointerSyntax).attach(removable)
	d.add("stacksave", "The present top of the stack.", "-> any", 0, resultSyntax)
	d.add("stackrestore", "Frees the stack down to a saved top.", "ptr:ptr", 0, pointerSyntax)
	d.add("vastart vaend", "Starts or ends a walk over variable arguments.", "ptr:ptr", 0, pointerSyntax)
	d.add("vacopy", "Copies a walk over variable arguments.", "dest_list,src_list:ptr", 0,
		"$src_list `to` $dest_list attr-dict `:` type(operands)")
	d.add("threadlocal.address", "This thread's copy of a global.", "ptr:ptr -> any", ir.Pure, "")
	d.add("ptrmask", "An address with some bits cleared.", "ptr:ptrs mask:ints -> any", ir.Pure, listSyntax)
}

func (d intrinsics) addHints() {
	d.Add(&ir.OpDef{
		Name: "llvm.intr.assume", Summary: "Promises that a condition holds.",
		Operands: []ir.ValueSpec{ir.One("cond", ir.BoolOnly), bundleOperands},
		Attrs:    withBundles, Verify: verifyBundles,
		Format: "$cond `` custom<Bundles>($op_bundle_tags) `:` type($cond) attr-dict",
	}, bundles)
	const likely = "An integer, with the value that it is likely to have."
	probability := ir.AttrOfKind[ir.FloatAttr]("a float")
	probability.Type = ir.F64
	d.add("expect", likely, "val,expected:int -> any", uniform, "$val `,` $expected attr-dict `:` type($val)")
	d.add("expect.with.probability", likely, "val,expected:int -> any", uniform,
		"$val `,` $expected `,` $prob attr-dict `:` type($val)", required(probability, "prob"))
	d.add("is.constant", "Whether the compiler knows a value.", "val:any -> bool", ir.Pure, "")
	d.add("ssa.copy", "A value under another name.", "operand:anything -> any", uniform,
		"$operand attr-dict `:` type($operand)")
	d.add("trap debugtrap", "Stops the program.", "", 0, "attr-dict")
	d.add("ubsantrap", "Stops the program on undefined behaviour.", "", 0,
		"` ` `<` `{` `failureKind` `=` $failureKind `}` `>` attr-dict",
		required(ir.AttrKind{Name: "an i8", Accepts: ir.IntKind(ir.I8).Accepts}, "failureKind"))
	d.add("dbg.label", "Tells a debugger where a label is.", "", 0,
		"$label attr-dict", required(recordKind("di_label"), "label"))
	d.add("experimental.noalias.scope.decl", "Marks where a scope without aliasing starts.", "", 0,
		"$scope attr-dict", required(recordKind("alias_scope"), "scope"))
	d.add("eh.typeid.for", "The number of an exception's type.", "type_info:ptr -> any", 0, listSyntax)
}

func (d intrinsics) addCoroutines() {
	const part = "A part of a coroutine's protocol."
	d.add("coro.size coro.align", part, "-> any", 0, resultSyntax)
	d.add("coro.save", part, "handle:any -> any", 0, listSyntax)
	d.add("coro.begin coro.free", part, "id,memory:any -> any", 0, listSyntax)
	d.add("coro.end", part, "handle,unwind,results:any -> any", 0, listSyntax)
	d.add("coro.promise", part, "handle,align,from:any -> any", 0, listSyntax)
	d.add("coro.id", part, "align,promise,address,parts:any -> any", 0, listSyntax)
	d.add("coro.resume", part, "ptr:any", 0, pointerSyntax)
	d.add("coro.suspend", "Suspends a coroutine.", "save:token final:bool -> any", 0, "$save `,` $final "+resultSyntax)
}
