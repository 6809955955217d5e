package linalg

import (
	"slices"
	"strings"
	"unicode"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/affine"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
)

// A named op is a linalg.generic whose maps and body follow from its name.
type named struct {
	name string
	// loops has a letter for each loop, outermost first. Those that the output lacks are reductions.
	loops string
	// subscripts has the letters that index each operand. D, H and W slide a window: W is w * stride + x * dilation,
	// and likewise H has h and y, and D has d and z.
	subscripts string
	body       formula
}

var products = []named{
	{"dot", "k", "k,k,", multiplyAdd},
	{"matvec", "mk", "mk,k,m", multiplyAdd},
	{"vecmat", "nk", "k,kn,n", multiplyAdd},
	{"batch_matvec", "bmk", "bmk,bk,bm", multiplyAdd},
	{"batch_vecmat", "bnk", "bk,bkn,bn", multiplyAdd},
	{"mmt4d", "mnkpqr", "mkpr,nkqr,mnpq", multiplyAdd},
	{"batch_mmt4d", "bmnkpqr", "bmkpr,bnkqr,bmnpq", multiplyAdd},
	{"quantized_matmul", "mnk", "mk,kn,,,mn", quantized},
	{"quantized_batch_matmul", "bmnk", "bmk,bkn,,,bmn", quantized},
}

var plainConvolutions = []named{
	{"conv_1d", "wx", "W,x,w", multiplyAdd},
	{"conv_2d", "hwyx", "HW,yx,hw", multiplyAdd},
	{"conv_3d", "dhwzyx", "DHW,zyx,dhw", multiplyAdd},
}

var convolutions = []named{
	{"conv_1d_nwc_wcf", "nwfxc", "nWc,xcf,nwf", multiplyAdd},
	{"conv_1d_ncw_fcw", "nfwcx", "ncW,fcx,nfw", multiplyAdd},
	{"conv_2d_nhwc_hwcf", "nhwfyxc", "nHWc,yxcf,nhwf", multiplyAdd},
	{"conv_2d_nhwc_hwcf_q", "nhwfyxc", "nHWc,yxcf,,,nhwf", quantized},
	{"conv_2d_nhwc_fhwc", "nhwfyxc", "nHWc,fyxc,nhwf", multiplyAdd},
	{"conv_2d_nhwc_fhwc_q", "nhwfyxc", "nHWc,fyxc,,,nhwf", quantized},
	{"conv_2d_nchw_fchw", "nfhwcyx", "ncHW,fcyx,nfhw", multiplyAdd},
	{"conv_2d_nchw_fchw_q", "nfhwcyx", "ncHW,fcyx,,,nfhw", quantized},
	{"conv_2d_ngchw_fgchw", "ngfhwcyx", "ngcHW,fgcyx,ngfhw", multiplyAdd},
	{"conv_2d_ngchw_gfchw", "ngfhwcyx", "ngcHW,gfcyx,ngfhw", multiplyAdd},
	{"conv_2d_ngchw_gfchw_q", "ngfhwcyx", "ngcHW,gfcyx,,,ngfhw", quantized},
	{"conv_2d_nhwgc_gfhwc", "nhwgfyxc", "nHWgc,gfyxc,nhwgf", multiplyAdd},
	{"conv_2d_nhwgc_gfhwc_q", "nhwgfyxc", "nHWgc,gfyxc,,,nhwgf", quantized},
	{"conv_3d_ndhwc_dhwcf", "ndhwfzyxc", "nDHWc,zyxcf,ndhwf", multiplyAdd},
	{"conv_3d_ndhwc_dhwcf_q", "ndhwfzyxc", "nDHWc,zyxcf,,,ndhwf", quantized},
	{"conv_3d_ncdhw_fcdhw", "nfdhwczyx", "ncDHW,fczyx,nfdhw", multiplyAdd},
	{"depthwise_conv_1d_nwc_wc", "nwcx", "nWc,xc,nwc", multiplyAdd},
	{"depthwise_conv_1d_ncw_cw", "nwcx", "ncW,cx,ncw", multiplyAdd},
	{"depthwise_conv_1d_nwc_wcm", "nwcmx", "nWc,xcm,nwcm", multiplyAdd},
	{"depthwise_conv_2d_nhwc_hwc", "nhwcyx", "nHWc,yxc,nhwc", multiplyAdd},
	{"depthwise_conv_2d_nhwc_hwc_q", "nhwcyx", "nHWc,yxc,,,nhwc", quantized},
	{"depthwise_conv_2d_nchw_chw", "nhwcyx", "ncHW,cyx,nchw", multiplyAdd},
	{"depthwise_conv_2d_nhwc_hwcm", "nhwcmyx", "nHWc,yxcm,nhwcm", multiplyAdd},
	{"depthwise_conv_2d_nhwc_hwcm_q", "nhwcmyx", "nHWc,yxcm,,,nhwcm", quantized},
	{"depthwise_conv_3d_ndhwc_dhwc", "ndhwzyxc", "nDHWc,zyxc,ndhwc", multiplyAdd},
	{"depthwise_conv_3d_ncdhw_cdhw", "ndhwzyxc", "ncDHW,czyx,ncdhw", multiplyAdd},
	{"depthwise_conv_3d_ndhwc_dhwcm", "ndhwmzyxc", "nDHWc,zyxcm,ndhwcm", multiplyAdd},
}

var poolings = []named{
	{"pooling_nwc_sum", "nwcx", "nWc,x,nwc", pooling("add")},
	{"pooling_nwc_max", "nwcx", "nWc,x,nwc", pooling("max_signed")},
	{"pooling_nwc_max_unsigned", "nwcx", "nWc,x,nwc", pooling("max_unsigned")},
	{"pooling_nwc_min", "nwcx", "nWc,x,nwc", pooling("min_signed")},
	{"pooling_nwc_min_unsigned", "nwcx", "nWc,x,nwc", pooling("min_unsigned")},
	{"pooling_ncw_sum", "ncwx", "ncW,x,ncw", pooling("add")},
	{"pooling_ncw_max", "ncwx", "ncW,x,ncw", pooling("max_signed")},
	{"pooling_nhwc_sum", "nhwcyx", "nHWc,yx,nhwc", pooling("add")},
	{"pooling_nhwc_max", "nhwcyx", "nHWc,yx,nhwc", pooling("max_signed")},
	{"pooling_nhwc_max_unsigned", "nhwcyx", "nHWc,yx,nhwc", pooling("max_unsigned")},
	{"pooling_nhwc_min", "nhwcyx", "nHWc,yx,nhwc", pooling("min_signed")},
	{"pooling_nhwc_min_unsigned", "nhwcyx", "nHWc,yx,nhwc", pooling("min_unsigned")},
	{"pooling_nchw_sum", "nchwyx", "ncHW,yx,nchw", pooling("add")},
	{"pooling_nchw_max", "nchwyx", "ncHW,yx,nchw", pooling("max_signed")},
	{"pooling_ndhwc_sum", "ndhwczyx", "nDHWc,zyx,ndhwc", pooling("add")},
	{"pooling_ndhwc_max", "ndhwczyx", "nDHWc,zyx,ndhwc", pooling("max_signed")},
	{"pooling_ndhwc_min", "ndhwczyx", "nDHWc,zyx,ndhwc", pooling("min_signed")},
}

var (
	fill = &ir.OpDef{
		Name:    "linalg.fill",
		Summary: "Sets every element of its output to one value.",
		Verify: func(op *ir.Op) error {
			if err := verifyCounts(op, 1); err != nil {
				return err
			}
			value, want := op.Operand(0).Type(), elementOf(op.Operand(1).Type())
			return require.That(value == want, "needs a value of type %v, not %v", want, value)
		},
	}
	copyOp = &ir.OpDef{
		Name: "linalg.copy", Summary: "Copies each element, and converts it to the output's type.", Attrs: castAttr,
	}
)

func registerNamed(d *ir.Dialect) {
	addElementwise(d, fill, 1, converted)
	addElementwise(d, copyOp, 1, converted)
	for _, function := range slices.Concat(unaryFunctions, binaryFunctions, []string{"select"}) {
		if function != "max_unsigned" && function != "min_unsigned" {
			name := strings.TrimSuffix(function, "_signed")
			def := &ir.OpDef{Name: "linalg." + name, Summary: "Computes `" + name + "` for each element."}
			addElementwise(d, def, arity(function), applying(function))
		}
	}
	named{"fill_rng_2d", "mn", ",,,mn", random}.add(d, "Fills a matrix with pseudo-random numbers in a range.", false)
	for _, n := range products {
		n.add(d, "Adds a product of vectors or matrices to its output.", false)
	}
	for _, n := range plainConvolutions {
		n.add(d, "Adds a convolution with no channels to its output.", false)
	}
	for _, n := range convolutions {
		n.add(d, "Adds a convolution to its output. The name gives the layouts of the image and the filter.", true)
	}
	for _, n := range poolings {
		n.add(d, "Combines each window of an image into an element of its output.", true)
	}
}

func verifyCounts(op *ir.Op, inputs int) error {
	return require.That(len(op.Group("inputs")) == inputs && op.NumOperands() == inputs+1,
		"needs %d inputs and one output", inputs)
}

// addElementwise adds an op of any rank, whose operands have the shape of its output or are scalars.
func addElementwise(d *ir.Dialect, def *ir.OpDef, inputs int, body formula) {
	if def.Verify == nil {
		def.Verify = func(op *ir.Op) error { return verifyCounts(op, inputs) }
	}
	parse := func(p *asm.OpParser) { parseNamed(p, inputs, body) }
	addStructured(d, def, elementwiseMaps, asm.Custom(parse, printNamed))
}

func elementwiseMaps(op *ir.Op) indexing {
	loops := len(shapeOf(op.Named("outputs")))
	maps := slices.Repeat(indexing{affine.Identity(loops)}, op.NumOperands())
	for i, operand := range op.Operands() {
		if len(shapeOf(operand)) == 0 {
			maps[i] = affine.NewMap(loops, 0)
		}
	}
	return maps
}

// rememberedMaps is where MLIR keeps a named op's maps. They show in generic form, and nothing here reads them.
const rememberedMaps = "linalg.memoized_indexing_maps"

func (n named) inputs() int { return strings.Count(n.subscripts, ",") }

func (n named) add(d *ir.Dialect, summary string, strided bool) {
	def := &ir.OpDef{
		Name: "linalg." + n.name, Summary: summary,
		Verify: func(op *ir.Op) error { return verifyCounts(op, n.inputs()) },
	}
	if strided {
		steps := ir.AttrKind{Name: "a dense tensor with an i64 for each axis of the window", Accepts: n.acceptsSteps}
		def.Attrs = []ir.AttrSpec{
			{Name: "strides", Kind: steps, Optional: true}, {Name: "dilations", Kind: steps, Optional: true},
		}
	}
	maps := func(attr func(name string) ir.Attr) indexing {
		if !strided {
			return n.maps(nil, nil)
		}
		return n.maps(attr("strides"), attr("dilations"))
	}
	parse := func(p *asm.OpParser) {
		parseNamed(p, n.inputs(), n.body)
		if p.AttrNamed(rememberedMaps) == nil {
			p.SetAttr(rememberedMaps, maps(p.AttrNamed).attr())
		}
	}
	addStructured(d, def, func(op *ir.Op) indexing { return maps(op.Attr) }, asm.Custom(parse, printNamed))
}

func (n named) windows() (count int64) {
	for _, letter := range n.subscripts {
		if unicode.IsUpper(letter) {
			count++
		}
	}
	return count
}

func (n named) acceptsSteps(a ir.Attr) bool {
	steps, ok := a.(*ir.DenseElements)
	return ok && ir.ElemOf(steps.Type) == ir.I64 && slices.Equal(ir.DimsOf(steps.Type).Shape, []int64{n.windows()})
}

// maps reads the subscripts. Strides and dilations that are missing are 1.
func (n named) maps(strides, dilations ir.Attr) (maps indexing) {
	loop := func(letter rune) affine.Expr { return affine.Dim(strings.IndexRune(n.loops, letter)) }
	window := 0
	scaled := func(letter rune, steps ir.Attr) affine.Expr {
		if !n.acceptsSteps(steps) {
			return loop(letter)
		}
		return loop(letter).Mul(affine.Const(steps.(*ir.DenseElements).At(window).(ir.IntAttr).Int64()))
	}
	for letters := range strings.SplitSeq(n.subscripts, ",") {
		var subscripts []affine.Expr
		for _, letter := range letters {
			axis := strings.IndexRune("DHW", letter)
			if axis < 0 {
				subscripts = append(subscripts, loop(letter))
				continue
			}
			place, offset := scaled(rune("dhw"[axis]), strides), scaled(rune("zyx"[axis]), dilations)
			subscripts = append(subscripts, place.Add(offset))
			window++
		}
		maps = append(maps, affine.NewMap(len(n.loops), 0, subscripts...))
	}
	return maps
}

// parseNamed reads the attributes, operands and results of an op whose body is not written, and builds that.
func parseNamed(p *asm.OpParser, inputs int, body formula) {
	operands := parseOperands(p)
	p.AttrDict()
	p.AddTypes("results", p.ArrowTypes()...)
	if len(operands) != inputs+1 {
		p.Fail("'%s' needs %d inputs and one output, but has %d operands", p.Def(), inputs, len(operands))
	}
	unsigned := p.Def().AttrSpec("cast") != nil && casts.Value(p.AttrNamed("cast")) != 0
	if err := buildBody(p.EmptyRegion(), operands, unsigned, body); err != nil {
		p.FailAt(p.Start(), "'%s' op %v", p.Def(), err)
	}
}

func printNamed(p *asm.Printer, op *ir.Op) { printNamedWithout(p, op) }

func printNamedWithout(p *asm.Printer, op *ir.Op, shown ...string) {
	p.AttrDict(op, append(shown, rememberedMaps)...)
	printOperands(p, op)
	p.ArrowTypes(op.ResultTypes())
}
