package check

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// A generator writes one random function. Its choices favour what patterns look for: constants on the right, the
// latest values, and chains of one kind of op.
type generator struct {
	*rand.Rand
	text         strings.Builder
	scope        []typed
	names        int
	depth        int
	inAffineLoop bool
	callee       string // the function that calls go to, if there is one
}

type typed struct{ name, t string }

var intTypes = []string{"i8", "i8", "i32", "i32", "i1", "i16", "i64", "index"}

func (g *generator) oneOf(choices string) string {
	list := strings.Split(choices, "|")
	return list[g.IntN(len(list))]
}

func (g *generator) intType() string { return intTypes[g.IntN(len(intTypes))] }

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.text, format+"\n", args...) }

func (g *generator) fresh() string {
	g.names++
	return "%v" + strconv.Itoa(g.names)
}

func (g *generator) define(t, format string, args ...any) string {
	name := g.fresh()
	g.line("%s = %s", name, fmt.Sprintf(format, args...))
	g.scope = append(g.scope, typed{name, t})
	return name
}

func (g *generator) index(n int) string { return g.define("", "arith.constant %d : index", n) }

func (g *generator) constant(t string) string {
	switch {
	case t == "i1":
		return g.define(t, "arith.constant %s", g.oneOf("true|false"))
	case t == "f32":
		return g.define(t, "arith.constant %s : f32", g.oneOf("0.0|-0.0|1.0|-1.0|2.5|0x7F800000|0x7FC00000"))
	case strings.HasPrefix(t, "vector") || strings.HasPrefix(t, "tensor"):
		return g.define(t, "arith.constant dense<%d> : %s", g.IntN(3), t)
	}
	return g.define(t, "arith.constant %s : %s", g.oneOf("0|0|1|1|-1|2|3|4|7|60|100|127|-128|-100"), t)
}

func (g *generator) value(t string) string {
	for _, v := range slices.Backward(g.scope) {
		if v.t == t && g.IntN(2) == 0 {
			return v.name
		}
	}
	if i := slices.IndexFunc(g.scope, func(v typed) bool { return v.t == t }); i >= 0 && g.IntN(4) > 0 {
		return g.scope[i].name
	}
	return g.constant(t)
}

func (g *generator) operand(t string) string {
	if g.IntN(2) == 0 {
		return g.constant(t)
	}
	return g.value(t)
}

// below returns an index from 0 to n-1, for a power of two n.
func (g *generator) below(n int) string {
	if g.IntN(3) > 0 {
		return g.index(g.IntN(n))
	}
	return g.define("index", "arith.andi %s, %s : index", g.value("index"), g.index(n-1))
}

// region writes some statements, and then what end writes.
func (g *generator) region(end func(), args ...typed) {
	outer := len(g.scope)
	g.scope, g.depth = append(g.scope, args...), g.depth+1
	for range g.IntN(4) {
		g.statement()
	}
	end()
	g.scope, g.depth = g.scope[:outer], g.depth-1
}

func (g *generator) statement() {
	switch n := g.IntN(25); {
	case n < 9:
		g.arithmetic(g.intType())
	case n < 11:
		g.cast()
	case n < 12:
		g.floats()
	case n < 14:
		g.memory()
	case n < 16:
		g.shaped()
	case n < 17:
		g.record()
	case n < 18:
		g.assertion()
	case n < 20 && g.callee != "":
		const signature = "(memref<4xi32>, memref<4xi32>, i32) -> i32"
		g.define("i32", "func.call @%s(%s, %s, %s) : %s", g.callee, g.row(), g.row(), g.value("i32"), signature)
	case n < 21 && g.depth == 0:
		g.affineLoop()
	case g.depth < 2:
		g.control(g.intType())
	}
}

func (g *generator) arithmetic(t string) {
	switch g.IntN(8) {
	case 0, 1, 2:
		for range 1 + g.IntN(2) {
			flags := g.oneOf("|||overflow<nsw>|overflow<nuw>|overflow<nsw, nuw>")
			left, right := g.value(t), g.operand(t)
			if g.IntN(5) == 0 {
				left, right = right, left
			}
			g.define(t, "arith.%s %s, %s %s : %s", g.oneOf("addi|addi|subi|subi|muli"), left, right, flags, t)
		}
	case 3:
		g.define(t, "arith.%s %s, %s : %s", g.oneOf("andi|ori|xori|maxsi|maxui|minsi|minui"), g.value(t), g.operand(t),
			t)
	case 4:
		g.define(t, "arith.%s %s, %s : %s", g.oneOf(
			"shli|shrsi|shrui|divsi|divui|remsi|remui|ceildivsi|ceildivui|floordivsi"), g.value(t), g.operand(t), t)
	case 5, 6:
		g.define("i1", "arith.cmpi %s, %s, %s : %s", g.oneOf("eq|ne|slt|sle|sgt|sge|ult|ule|ugt|uge"), g.value(t),
			g.operand(t), t)
	default:
		g.define(t, "arith.select %s, %s, %s : %s", g.value("i1"), g.operand(t), g.operand(t), t)
	}
}

func (g *generator) cast() {
	narrow, wide, _ := strings.Cut(g.oneOf("i1 i8|i1 i32|i8 i16|i8 i32|i16 i32|i32 i64|i8 i64"), " ")
	switch g.IntN(5) {
	case 0, 1:
		g.define(wide, "arith.%s %s : %s to %s", g.oneOf("extsi|extui"), g.value(narrow), narrow, wide)
	case 2:
		g.define(narrow, "arith.trunci %s %s : %s to %s", g.value(wide), g.oneOf("||overflow<nsw>|overflow<nuw>"), wide,
			narrow)
	case 3:
		g.define("index", "arith.%s %s : %s to index", g.oneOf("index_cast|index_castui"), g.value(wide), wide)
	default:
		g.define(wide, "arith.%s %s : index to %s", g.oneOf("index_cast|index_castui"), g.value("index"), wide)
	}
}

func (g *generator) floats() {
	g.define("f32", "arith.%s %s : i32 to f32", g.oneOf("sitofp|uitofp"), g.value("i32"))
	x := g.define("f32", "arith.%s %s, %s : f32", g.oneOf("addf|subf|mulf|divf|maximumf|minimumf"), g.value("f32"),
		g.operand("f32"))
	if g.IntN(2) == 0 {
		g.define("i32", "arith.fptosi %s : f32 to i32", x)
	} else {
		g.define("i1", "arith.cmpf %s, %s, %s : f32", g.oneOf("oeq|olt|oge|one|ult|une|ord|uno"), x, g.operand("f32"))
	}
}

func (g *generator) memory() {
	buffer, t, at := "%slot", "memref<i32>", ""
	if n := g.IntN(6); n == 0 {
		t, at = "memref<2xi32, strided<[2], offset: ?>>", g.below(2)
		buffer = g.define("", "memref.subview %%row[%s] [2] [2] : memref<4xi32> to %s", g.below(2), t)
	} else if n < 4 {
		buffer, t, at = g.row(), "memref<4xi32>", g.below(4)
	}
	if g.IntN(2) == 0 {
		g.define("i32", "memref.load %s[%s] : %s", buffer, at, t)
	} else {
		g.line("memref.store %s, %s[%s] : %s", g.value("i32"), buffer, at, t)
	}
}

func (g *generator) shaped() {
	const row, pair, grid, long, short = "vector<4xi32>", "vector<2xi32>", "vector<2x2xi32>", "tensor<4xi32>",
		"tensor<2xi32>"
	family := g.IntN(3) * 6
	for range 1 + g.IntN(4) {
		switch family + g.IntN(6) {
		case 0:
			g.define(row, "vector.insert %s, %s[%s] : i32 into %s", g.value("i32"), g.value(row), g.below(4), row)
		case 1:
			g.define(grid, "vector.shape_cast %s : %s to %s", g.value(row), row, grid)
			g.define(grid, "vector.transpose %s, [1, 0] : %s to %s", g.value(grid), grid, grid)
		case 2:
			g.define(pair, "vector.extract %s[%d] : %s from %s", g.value(grid), g.IntN(2), pair, grid)
			g.define(grid, "vector.broadcast %s : %s to %s", g.value(pair), pair, grid)
		case 3:
			g.define(row, "vector.shuffle %s, %s [%d, %d, 1, 2] : %s, %s", g.value(pair), g.value(pair), g.IntN(4),
				g.IntN(4), pair, pair)
		case 4:
			g.define(pair, "vector.extract_strided_slice %s {offsets = [%d], sizes = [2], strides = [1]} : %s to %s",
				g.value(row), g.IntN(3), row, pair)
		case 5:
			g.define("i32", "vector.extract %s[%s] : i32 from %s", g.value(row), g.below(4), row)
		case 6:
			g.define(long, "tensor.insert %s into %s[%s] : %s", g.value("i32"), g.value(long), g.below(4), long)
		case 7:
			g.define(short, "tensor.extract_slice %s[%s] [2] [%d] : %s to %s", g.value(long), g.below(2), 1+g.IntN(2),
				long, short)
		case 8:
			g.define(long, "tensor.insert_slice %s into %s[%s] [2] [%d] : %s into %s", g.value(short), g.value(long),
				g.below(2), 1+g.IntN(2), short, long)
		case 9:
			g.define(long, "vector.transfer_write %s, %s[%s] : %s, %s", g.value(pair), g.value(long), g.below(4), pair,
				long)
		case 10:
			g.define(pair, "vector.transfer_read %s[%s], %s : %s, %s", g.value(long), g.below(4), g.value("i32"), long,
				pair)
		case 11:
			g.define("i32", "tensor.extract %s[%s] : %s", g.value(long), g.below(4), long)
		case 12, 13, 14:
			g.define("index", "affine.apply affine_map<(d0)[s0] -> (%s)>(%s)[%s]", g.affine(3), g.operand("index"),
				g.symbol())
		case 15:
			g.define("index", "affine.%s affine_map<(d0)[s0] -> (%s, %s)>(%s)[%s]", g.oneOf("min|max"), g.affine(2),
				g.affine(2), g.value("index"), g.symbol())
		case 16:
			g.define("index", "affine.linearize_index %s [%s, %s] by (4, %s) : index", g.oneOf("|disjoint"),
				g.operand("index"), g.operand("index"), g.oneOf("1|2|4"))
		default:
			high, low := g.fresh(), g.fresh()
			g.line("%s, %s = affine.delinearize_index %s into (%s) : index, index", high, low, g.value("index"),
				g.oneOf("4, 2|4, 1|1, 4|4, 4|4|2"))
			g.scope = append(g.scope, typed{high, "index"}, typed{low, "index"})
		}
	}
}

// symbol returns an index that no affine loop's counter goes into.
func (g *generator) symbol() string {
	if g.inAffineLoop {
		return g.constant("index")
	}
	return g.operand("index")
}

func (g *generator) affine(depth int) string {
	switch n := g.IntN(4); {
	case depth == 0:
		return g.oneOf("d0|d0|s0|1|4|-3")
	case n < 2:
		return fmt.Sprintf("(%s %s %s)", g.affine(depth-1), g.oneOf("+|+|-"), g.affine(g.IntN(depth)))
	}
	return fmt.Sprintf("(%s %s %s)", g.affine(depth-1), g.oneOf("*|*|mod|floordiv|ceildiv"), g.oneOf("1|2|3|4|8"))
}

func (g *generator) control(t string) {
	yield := func() { g.line("scf.yield %s : %s", g.value(t), t) }
	result, counter, carried := g.fresh(), g.fresh(), g.fresh()
	switch g.IntN(6) {
	case 0, 1:
		g.line("%s = scf.if %s -> %s {", result, g.value("i1"), t)
		g.region(yield)
		g.line("} else {")
		g.region(yield)
	case 2:
		outer, inner := g.value("i1"), g.value("i1")
		g.line("scf.if %s { scf.if %s {", outer, inner)
		g.region(g.memory)
		g.line("} }")
		return
	case 3:
		g.line("%s, %s_n = scf.while (%s = %s, %s = %s) : (%s, index) -> (%[7]s, index) {", result, result, carried,
			g.value(t), counter, g.index(0), t)
		g.region(func() {
			more := g.define("i1", "arith.cmpi slt, %s, %s : index", counter, g.below(4))
			g.line("scf.condition(%s) %s, %s : %s, index", more, g.value(t), counter, t)
		}, typed{carried, t})
		g.line("} do {\n^body(%s: %s, %s: index):", carried, t, counter)
		g.region(func() {
			g.line("scf.yield %s, %s : %s, index", g.value(t),
				g.define("", "arith.addi %s, %s : index", counter, g.index(1)), t)
		}, typed{carried, t})
	default:
		g.line("%s = scf.for %s = %s to %s step %s iter_args(%s = %s) -> %s {", result, counter, g.below(2), g.below(4),
			g.index(1+g.IntN(2)), carried, g.value(t), t)
		g.region(yield, typed{counter, "index"}, typed{carried, t})
	}
	g.line("}")
	g.scope = append(g.scope, typed{result, t})
}

// row picks one of two buffers, which may be the same, and either of which may be a global.
func (g *generator) row() string { return g.oneOf("%row|%row|%other") }

// assertion mostly holds, and may guard a division.
func (g *generator) assertion() {
	divisor := g.value("i32")
	holds := g.define("i1", "arith.cmpi ne, %s, %s : i32", divisor,
		g.define("", "arith.constant %s : i32", g.oneOf("0|0|5")))
	g.line(`cf.assert %s, "no"`, holds)
	g.define("i32", "arith.%s %s, %s : i32", g.oneOf("divui|remui"), g.value("i32"), divisor)
}

func (g *generator) affineLoop() {
	result, counter, carried := g.fresh(), g.fresh(), g.fresh()
	g.line("%s = affine.for %s = 0 to %s iter_args(%s = %s) -> i32 {", result, counter, g.oneOf("0|1|3|4"), carried,
		g.value("i32"))
	subscript := strings.ReplaceAll(g.oneOf("0|1|%i|3 - %i|%i floordiv 2"), "%i", counter)
	loaded := g.define("", "affine.load %s[%s] : memref<4xi32>", g.row(), subscript)
	g.inAffineLoop = true
	defer func() { g.inAffineLoop = false }()
	g.region(func() {
		sum := g.define("", "arith.addi %s, %s : i32", loaded, g.value("i32"))
		g.line("affine.store %s, %s[%s] : memref<4xi32>", sum, g.row(), g.oneOf("0|1|"+counter))
		g.line("affine.yield %s : i32", g.value("i32"))
	}, typed{counter, "index"}, typed{carried, "i32"}, typed{loaded, "i32"})
	g.line("}")
	g.scope = append(g.scope, typed{result, "i32"})
}

// record writes fields of an LLVM struct on the stack, perhaps copies it, and reads from it.
func (g *generator) record() {
	const record = "!llvm.struct<(i8, i32, array<2 x i16>)>"
	fields := [...]typed{{"0", "i8"}, {"1", "i32"}, {"2, 0", "i16"}, {"2, 1", "i16"}}
	one := g.define("", "llvm.mlir.constant(1 : i32) : i32")
	allocate := func() string { return g.define("", "llvm.alloca %s x %s : (i32) -> !llvm.ptr", one, record) }
	address := func(slot string, field typed) string {
		return g.define("", "llvm.getelementptr %s[0, %s] : (!llvm.ptr) -> !llvm.ptr, %s", slot, field.name, record)
	}
	slot := allocate()
	for _, field := range fields {
		g.line("llvm.store %s, %s : %s, !llvm.ptr", g.value(field.t), address(slot, field), field.t)
	}
	field := fields[g.IntN(len(fields))]
	switch g.IntN(4) {
	case 0:
		duplicate, size := allocate(), g.define("", "llvm.mlir.constant(12 : i64) : i64")
		g.line(`"llvm.intr.memcpy"(%s, %s, %s) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()`, duplicate,
			slot, size)
		slot = duplicate
	case 1:
		all := g.define("", "llvm.load %s : !llvm.ptr -> %s", slot, record)
		all = g.define("", "llvm.insertvalue %s, %s[1] : %s", g.value("i32"), all, record)
		g.define(field.t, "llvm.extractvalue %s[%s] : %s", all, field.name, record)
		return
	case 2:
		g.line("llvm.store %s, %s : i8, !llvm.ptr", g.value("i8"), address(slot, fields[1]))
	}
	g.define(field.t, "llvm.load %s : !llvm.ptr -> %s", address(slot, field), field.t)
}

// randomFunction returns a function (i8, i32, i1, index) -> (i8, i32, i1, index, i32, i64), with a global and a
// function that it may call.
func randomFunction(name string, seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	g.line(`memref.global "private" @%s_data : memref<4xi32> = dense<[3, -1, 0, 70]>`, name)
	g.line("func.func %s @%s_part(%%row: memref<4xi32>, %%other: memref<4xi32>, %%b: i32) -> i32 {",
		g.oneOf("|private"), name)
	g.line("%%slot = memref.alloca() : memref<i32>\nmemref.store %%b, %%slot[] : memref<i32>")
	g.scope = []typed{{"%b", "i32"}}
	if g.IntN(2) == 0 {
		g.affineLoop()
	}
	for range g.IntN(3) {
		g.memory()
		g.statement()
	}
	g.line("return %s : i32\n}", g.value("i32"))

	g.scope, g.callee = []typed{{"%a", "i8"}, {"%b", "i32"}, {"%c", "i1"}, {"%n", "index"}}, name+"_part"
	g.line("func.func @%s(%%a: i8, %%b: i32, %%c: i1, %%n: index) -> (i8, i32, i1, index, i32, i64) {", name)
	g.line("%%slot = memref.alloca() : memref<i32>\nmemref.store %%b, %%slot[] : memref<i32>")
	g.line("%%row = memref.alloca() : memref<4xi32>\n%%other = memref.get_global @%s_data : memref<4xi32>", name)
	for i := range 4 {
		g.line("memref.store %%b, %%row[%s] : memref<4xi32>", g.index(i))
	}
	for range 3 + g.IntN(6) {
		g.statement()
	}
	results := []string{g.value("i8"), g.value("i32"), g.value("i1"), g.value("index")}
	results = append(results, g.define("", "memref.load %s[%s] : memref<4xi32>", g.row(), g.below(4)), g.value("i64"))
	g.line("return %s : i8, i32, i1, index, i32, i64\n}", strings.Join(results, ", "))
	return g.text.String()
}

// randomKernel returns a function with a warp region for four lanes.
func randomKernel(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	share := 1 + g.IntN(3)
	whole, zero := fmt.Sprintf("vector<%dxi32>", 4*share), "%zero"
	g.line("func.func @kernel(%%lane: index, %%in: memref<16xi32>, %%out: memref<16xi32>, %%b: i32, %%c: i1) -> "+
		"(vector<%dxi32>, i32) {", share)
	g.line("%%zero = arith.constant 0 : index\n%%one = arith.constant 1 : index\n%%two = arith.constant 2 : index")
	g.line("%%w:2 = gpu.warp_execute_on_lane_0(%%lane)[4] -> (vector<%dxi32>, i32) {", share)
	g.scope = []typed{{"%b", "i32"}}
	read := func() {
		g.define(whole, "vector.transfer_read %s[%s], %%b {in_bounds = [true]} : memref<16xi32>, %s",
			g.oneOf("%in|%in|%out"), g.oneOf("%zero|%one"), whole)
	}
	combine := func() string {
		return g.define(whole, "arith.%s %s, %s : %s", g.oneOf("addi|muli|subi|maxsi"), g.value(whole), g.value(whole),
			whole)
	}
	nested := func(header string, args ...typed) {
		outer := g.scope
		g.line("%s {", header)
		g.scope = append(slices.Clone(outer), args...)
		g.line("scf.yield %s : %s\n}", combine(), whole)
		g.scope = outer
	}
	read()
	for range 1 + g.IntN(5) {
		switch result := g.fresh(); g.IntN(9) {
		case 0:
			read()
		case 1:
			g.define(whole, "vector.broadcast %s : i32 to %s", g.value("i32"), whole)
		case 2:
			g.define("i32", "vector.reduction <%s>, %s : %s into i32", g.oneOf("add|maxsi|xor"), g.value(whole), whole)
		case 3:
			g.define("i32", "vector.extract %s[%d] : i32 from %s", g.value(whole), g.IntN(4*share), whole)
		case 4:
			g.define(whole, "vector.insert %s, %s[%d] : i32 into %s", g.value("i32"), g.value(whole), g.IntN(4*share),
				whole)
		case 5:
			g.line("vector.transfer_write %s, %%out[%s] {in_bounds = [true]} : %s, memref<16xi32>", g.value(whole),
				g.oneOf("%zero|%one"), whole)
		case 6:
			nested(fmt.Sprintf("%s = scf.for %%i = %s to %%two step %%one iter_args(%%x = %s) -> %s", result, zero,
				g.value(whole), whole), typed{"%x", whole})
			g.scope = append(g.scope, typed{result, whole})
		case 7:
			nested(fmt.Sprintf("%s = scf.if %%c -> %s", result, whole))
			nested("else")
			g.scope = append(g.scope, typed{result, whole})
		default:
			combine()
		}
	}
	g.line("gpu.yield %s, %s : %s, i32\n}", g.value(whole), g.value("i32"), whole)
	g.line("return %%w#0, %%w#1 : vector<%dxi32>, i32\n}", share)
	return g.text.String()
}
