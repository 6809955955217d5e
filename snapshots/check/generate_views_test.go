package check

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
)

// A viewer writes a chain of views of one tensor or memref. It knows the sizes, and hides some from the types.
type viewer struct {
	*generator
	dialect, name string
	sizes         []int
	hidden        []bool
	// strides and offset are those of a memref, as its type spells them.
	strides []int
	offset  int
}

const unknown = math.MinInt

func times(a, b int) int {
	if a == unknown || b == unknown {
		return unknown
	}
	return a * b
}

func spell(n int) string {
	if n == unknown {
		return "?"
	}
	return strconv.Itoa(n)
}

func (v viewer) static(dim int) int {
	if v.hidden[dim] {
		return unknown
	}
	return v.sizes[dim]
}

func (v viewer) t() string {
	shape, strides := "", make([]string, len(v.sizes))
	for dim := range v.sizes {
		shape, strides[dim] = shape+spell(v.static(dim))+"x", spell(v.strides[dim])
	}
	if v.dialect == "tensor" {
		return "tensor<" + shape + "i32>"
	}
	return fmt.Sprintf("memref<%si32, strided<[%s], offset: %s>>", shape, strings.Join(strides, ", "), spell(v.offset))
}

// number spells n, as a value if it is to be hidden, and returns what a type can know of it.
func (v viewer) number(n int, hide bool) (string, int) {
	if hide {
		return v.index(n), unknown
	}
	return strconv.Itoa(n), n
}

func (v viewer) add(size int, hidden bool, stride int) viewer {
	v.sizes, v.hidden, v.strides = append(v.sizes, size), append(v.hidden, hidden), append(v.strides, stride)
	return v
}

func (v viewer) blank() viewer {
	return viewer{generator: v.generator, dialect: v.dialect, offset: v.offset}
}

// slice returns a random part of v, and how an op spells it.
func (v viewer) slice() (viewer, string) {
	part, mayDrop := v.blank(), v.IntN(2) == 0
	var lists [3][]string
	for dim, whole := range v.sizes {
		first, step := v.IntN(whole)*v.IntN(2), 1+v.IntN(2)
		size, hide := (whole-1-first)/step+1, v.IntN(3) == 0
		size -= v.IntN(size) * v.IntN(2)
		var known [3]int
		for i, n := range [...]int{first, size, step} {
			var text string
			text, known[i] = v.number(n, i == 1 && hide || i != 1 && v.IntN(3) == 0)
			lists[i] = append(lists[i], text)
		}
		if moved := times(known[0], v.strides[dim]); known[0] != 0 && (moved == unknown || part.offset == unknown) {
			part.offset = unknown
		} else if known[0] != 0 {
			part.offset += moved
		}
		if known[1] != 1 || !mayDrop || len(part.sizes) == 0 && dim == len(v.sizes)-1 {
			part = part.add(size, hide, times(known[2], v.strides[dim]))
		}
	}
	return part, fmt.Sprintf("[%s] [%s] [%s]", strings.Join(lists[0], ", "), strings.Join(lists[1], ", "),
		strings.Join(lists[2], ", "))
}

// groups spells the reassociation that joins dimension dim and the next, of so many.
func groups(dim, rank int) string {
	var list []string
	for i := 0; i < rank; i++ {
		if list = append(list, fmt.Sprint([]int{i})); i == dim {
			list[len(list)-1] = fmt.Sprintf("[%d, %d]", i, i+1)
			i++
		}
	}
	return "[" + strings.Join(list, ", ") + "]"
}

func (v viewer) next() viewer {
	out, at := v.blank(), v.IntN(len(v.sizes))
	var texts, highs []string
	switch choice := v.IntN(7); {
	case choice == 0:
		for dim, size := range v.sizes {
			out = out.add(size, v.IntN(2) == 0, v.strides[dim])
		}
		out.name = v.define("", "%s.cast %s : %s to %s", v.dialect, v.name, v.t(), out.t())
	case choice == 1 || v.dialect == "memref":
		out, where := v.slice()
		op := map[string]string{"tensor": "tensor.extract_slice", "memref": "memref.subview"}[v.dialect]
		out.name = v.define("", "%s %s%s : %s to %s", op, v.name, where, v.t(), out.t())
		return out
	case choice == 2:
		part, where := v.slice()
		part.name = v.define("", "tensor.extract_slice %s%s : %s to %s", v.name, where, v.t(), part.t())
		part.name = v.define("", "arith.muli %s, %s : %s", part.name, part.name, part.t())
		for range 1 + v.IntN(2) {
			v.name = v.define("", "tensor.insert_slice %s into %s%s : %s into %s", part.name, v.name, where, part.t(),
				v.t())
		}
		return v
	case choice == 3:
		for dim, size := range v.sizes {
			low, high, hide := v.IntN(3)/2, v.IntN(3)/2, v.IntN(3) == 0
			text, _ := v.number(low, hide)
			texts, highs, out = append(texts, text), append(highs, strconv.Itoa(high)),
				out.add(low+size+high, hide || v.hidden[dim], 0)
		}
		args := make([]string, len(v.sizes))
		for i := range args {
			args[i] = v.fresh() + ": index"
		}
		out.name = v.define("", "tensor.pad %s low[%s] high[%s] {\n^at(%s):\ntensor.yield %%b : i32\n} : %s to %s",
			v.name, strings.Join(texts, ", "), strings.Join(highs, ", "), strings.Join(args, ", "), v.t(), out.t())
	case choice < 6 && at+1 < len(v.sizes):
		for dim, size := range v.sizes {
			if dim == at+1 {
				out.sizes[at], out.hidden[at] = out.sizes[at]*size, out.hidden[at] || v.hidden[dim]
			} else {
				out = out.add(size, v.hidden[dim], 0)
			}
		}
		out.name = v.define("", "tensor.collapse_shape %s %s : %s into %s", v.name, groups(at, len(v.sizes)), v.t(),
			out.t())
	default:
		for dim, size := range v.sizes {
			if factor := 1 + v.IntN(3); dim == at {
				if size%factor != 0 {
					factor = size
				}
				hideFirst := v.hidden[dim] && v.IntN(2) == 0
				out = out.add(factor, hideFirst, 0).add(size/factor, v.hidden[dim] && (!hideFirst || v.IntN(2) == 0), 0)
			} else {
				out = out.add(size, v.hidden[dim], 0)
			}
		}
		for dim, size := range out.sizes {
			text, _ := v.number(size, out.hidden[dim])
			texts = append(texts, text)
		}
		out.name = v.define("", "tensor.expand_shape %s %s output_shape [%s] : %s into %s",
			v.name, groups(at, len(out.sizes)), strings.Join(texts, ", "), v.t(), out.t())
	}
	return out
}

// randomViews returns a function that gives the last of a chain of views, one of its sizes and one of its elements.
func randomViews(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 3))}
	first := viewer{generator: g, dialect: g.oneOf("tensor|tensor|memref"), name: "%a"}
	first = first.add(1+g.IntN(4), false, 24).add(1+g.IntN(4), false, 6).add(1+g.IntN(6), false, 1)
	v := first
	for range 2 + g.IntN(4) {
		v = v.next()
	}
	at := make([]string, len(v.sizes))
	for dim, size := range v.sizes {
		at[dim] = g.index(g.IntN(size))
	}
	size := g.define("", "%s.dim %s, %s : %s", v.dialect, v.name, g.index(g.IntN(len(at))), v.t())
	op := map[string]string{"tensor": "tensor.extract", "memref": "memref.load"}[v.dialect]
	element := g.define("", "%s %s[%s] : %s", op, v.name, strings.Join(at, ", "), v.t())
	return fmt.Sprintf(
		"func.func @views(%%a: %s, %%b: i32) -> (%s, index, i32) {\n%sreturn %s, %s, %s : %[2]s, index, i32\n}",
		first.t(), v.t(), g.text.String(), v.name, size, element)
}

// randomAffineLoops returns a nest of affine loops and a condition, whose maps the counters' ranges can simplify.
func randomAffineLoops(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 4))}
	g.line("func.func @nest(%%a: i32, %%m: memref<8xindex>) {\n%%wide = arith.index_cast %%a : i32 to index")
	g.line("%%n = affine.apply affine_map<()[s0] -> (s0 mod 9 - 2)>()[%%wide]")
	for _, counter := range [...]string{"%i", "%j"} {
		g.line("affine.for %s = %s to %s step %s {", counter, g.oneOf("0|0|2|-3|4|%n"), g.oneOf("1|3|4|5|8|%n"),
			g.oneOf("1|1|2|4"))
	}
	inputs := func() string { return fmt.Sprintf("(%s)[%s]", g.oneOf("%i|%j"), g.oneOf("%n|%wide")) }
	first := g.define("", "affine.apply affine_map<(d0)[s0] -> (%s)>%s", g.affine(2), inputs())
	two := func() string { return strings.ReplaceAll(g.affine(2), "s0", "d1") }
	second := g.define("", "affine.%s affine_map<(d0, d1) -> (%s, %s)>(%s, %%j)", g.oneOf("min|max"), two(), two(),
		g.oneOf("%i|"+first))
	loaded := g.define("", "affine.load %%m[%s] : memref<8xindex>", g.oneOf("1|%i mod 8|symbol(%n)"))
	g.line("affine.if affine_set<(d0)[s0] : (%s %s 0)>%s {", g.affine(2), g.oneOf(">=|>=|=="), inputs())
	g.line("%s",
		g.oneOf(`"test.reached"() : () -> ()|affine.store %n, %m[1] : memref<8xindex>|`+
			`affine.store %j, %m[%j mod 8] : memref<8xindex>`))
	g.line("}\n\"test.use\"(%s, %s, %s) : (index, index, index) -> ()\n}\n}\nreturn\n}", first, second, loaded)
	return g.text.String()
}
