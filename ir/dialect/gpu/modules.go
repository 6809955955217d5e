package gpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/control"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/funclike"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
)

const (
	kernelAttr    = "gpu.kernel"
	containerAttr = "gpu.container_module"
	// workgroupCount is how many of the buffers that a kernel declares the threads of a block share.
	workgroupCount = "workgroup_attributions"
)

func registerModules(d *ir.Dialect) {
	d.Add(Module)
	d.Add(Func, asm.Custom(parseFunc, printFunc))
	verifyReturn := func(op *ir.Op) error {
		return funclike.VerifyReturn(op, op.Parent(), signatureOf(op.Parent()).Results)
	}
	d.Add(control.Yield("gpu.return", "Ends a gpu.func, and gives its results.", verifyReturn, Func.Name))
	d.Add(&ir.OpDef{
		Name:    "gpu.binary",
		Summary: "Holds a module that was compiled for some devices.",
		Attrs: []ir.AttrSpec{
			symbolName, {Name: "objects", Kind: someAttrs},
			{Name: offloadingHandler.Name, Default: ir.OpaqueAttr{Text: "gpu.select_object"}},
		},
		Traits: ir.Symbol,
		Format: "$sym_name (`<` $offloadingHandler^ `>`)? attr-dict $objects",
	})
}

var (
	symbolName        = ir.AttrSpec{Name: ir.SymbolNameAttr, Kind: ir.SymbolNameKind}
	offloadingHandler = ir.AttrSpec{Name: "offloadingHandler", Kind: ir.AnyAttr, Optional: true}
	someAttrs         = ir.ArrayKind(ir.AnyAttr).Where("and that is not empty", func(a ir.Attr) bool {
		return len(a.(*ir.ArrayAttr).Elems) > 0
	})
	threeSizes = ir.DenseArrayKind(ir.I32).Where("of three sizes", func(a ir.Attr) bool {
		return len(ir.IntsOf(a)) == 3
	})
)

// Module is gpu.module.
var Module = &ir.OpDef{
	Name:    "gpu.module",
	Summary: "Holds the functions and globals that are compiled for a device.",
	Attrs:   []ir.AttrSpec{symbolName, {Name: "targets", Kind: someAttrs, Optional: true}, offloadingHandler},
	Regions: []ir.RegionSpec{{Name: "body", MinBlocks: 1, MaxBlocks: 1}},
	Traits: ir.IsolatedFromAbove | ir.SymbolTable | ir.Symbol | ir.SingleBlock | ir.NoTerminator |
		ir.GraphRegions,
	Format: "$sym_name (`<` $offloadingHandler^ `>`)? ($targets^)? attr-dict-with-keyword $body",
	Verify: require.NoArguments,
}

// Func is gpu.func. Its block has the function's arguments, and then its [Attributions].
var Func = &ir.OpDef{
	Name:    "gpu.func",
	Summary: "A function that runs on the device. A kernel is one that the host can launch.",
	Attrs: append(funclike.SignatureAttrs(),
		ir.AttrSpec{Name: funclike.TypeAttr, Kind: funclike.BuiltinType},
		ir.AttrSpec{Name: "workgroup_attrib_attrs", Kind: ir.ArrayKind(ir.DictKind), Optional: true},
		ir.AttrSpec{Name: "private_attrib_attrs", Kind: ir.ArrayKind(ir.DictKind), Optional: true},
		ir.AttrSpec{Name: "known_block_size", Kind: threeSizes, Optional: true},
		ir.AttrSpec{Name: "known_grid_size", Kind: threeSizes, Optional: true},
		ir.AttrSpec{Name: "known_cluster_size", Kind: threeSizes, Optional: true}),
	Regions: []ir.RegionSpec{{Name: "body", MinBlocks: 1}},
	Traits:  ir.Symbol | ir.FunctionLike | ir.IsolatedFromAbove | ir.AllocationScope | ir.AffineScope,
	Parents: []string{"gpu.module"},
	Verify: func(op *ir.Op) error {
		t, args := signatureOf(op), ir.TypesOf(op.Body().Args())
		if op.Attr(kernelAttr) != nil && len(t.Results) > 0 {
			return errors.New("is a kernel, so it can have no results")
		}
		if len(args) < len(t.Inputs) || !slices.Equal(args[:len(t.Inputs)], t.Inputs) {
			return fmt.Errorf("has an entry block with arguments of types %v, but its signature has %v", args, t.Inputs)
		}
		return verifyAttributions(op)
	},
}

// IsDeviceFunction reports whether op is a gpu.func that threads call, and not a kernel.
func IsDeviceFunction(op *ir.Op) bool { return op.Is(Func) && op.Attr(kernelAttr) == nil }

// IsSameInBlock reports whether an argument of a gpu.func or gpu.launch is the same for all threads of a block.
func IsSameInBlock(arg *ir.Value) bool {
	op := arg.Block().Parent()
	workgroup, private := Attributions(op)
	switch {
	case slices.Contains(private, arg):
		return false
	case op.Is(Launch):
		return arg.Index() < threads.ids || arg.Index() >= threads.ids+len(axes)
	}
	return !IsDeviceFunction(op) || slices.Contains(workgroup, arg)
}

func signatureOf(function *ir.Op) *ir.FunctionType {
	t, _ := function.TypeAttr(funclike.TypeAttr).(*ir.FunctionType)
	return t
}

// Attributions returns the buffers that a gpu.func or gpu.launch declares: those that the threads of a block share,
// and those of which each thread has its own.
func Attributions(op *ir.Op) (workgroup, private []*ir.Value) {
	buffers, shared := op.Body().Args()[firstAttribution(op):], op.IntAttr(workgroupCount)
	return buffers[:shared], buffers[shared:]
}

func firstAttribution(op *ir.Op) int {
	switch {
	case op.Has(ir.FunctionLike):
		return len(signatureOf(op).Inputs)
	case op.Named("clusterSizeX") != nil:
		return launchArguments + 6
	}
	return launchArguments
}

func verifyAttributions(op *ir.Op) error {
	shared := op.IntAttr(workgroupCount)
	if want := int64(firstAttribution(op)) + shared; shared < 0 || int64(op.Body().NumArgs()) < want {
		return fmt.Errorf("needs at least %d block arguments, but has %d", want, op.Body().NumArgs())
	}
	for i, buffer := range op.Body().Args()[firstAttribution(op):] {
		want := privateSpace
		if int64(i) < shared {
			want = workgroupSpace
		}
		if !ir.RankedMemRef.Allows(buffer.Type()) {
			return fmt.Errorf("can declare only memrefs as its buffers, not %v", buffer.Type())
		}
		space := buffer.Type().(*ir.MemRefType).Space
		if kind := addressSpaces.Kind(); kind.Allows(space) && space != want {
			return fmt.Errorf("needs its buffer %v in %v", buffer, want)
		}
	}
	return nil
}

// parseAttributions reads workgroup(...) and private(...), either of which may be missing.
func parseAttributions(p *asm.OpParser) (buffers []asm.Argument) {
	isFunction := p.Def().Traits&ir.FunctionLike != 0
	for _, keyword := range []string{"workgroup", "private"} {
		var attrs [][]ir.NamedAttr
		if p.Accept(keyword) {
			p.List("(", ")", func() {
				if !p.AtOperand() {
					p.Missing("an argument like %x")
				}
				buffer := p.TypedArgument(isFunction)
				buffers, attrs = append(buffers, buffer), append(attrs, buffer.Attrs)
			})
		}
		if keyword == "workgroup" {
			p.SetAttr(workgroupCount, ir.IntOf(ir.I64, int64(len(buffers))))
		}
		p.SetAttr(keyword+"_attrib_attrs", funclike.Dictionaries(attrs))
	}
	return buffers
}

func printAttributions(p *asm.Printer, op *ir.Op) {
	list := func(keyword string, buffers []*ir.Value) {
		if len(buffers) == 0 {
			return
		}
		p.Str(" " + keyword + "(")
		p.List(len(buffers), func(i int) {
			p.Value(buffers[i])
			p.Str(" : ")
			p.Type(buffers[i].Type())
			if attrs := funclike.AttrsAt(op, keyword+"_attrib_attrs", i); attrs != nil && len(attrs.Entries) > 0 {
				p.Str(" ")
				p.Dict(attrs.Entries)
			}
		})
		p.Str(")")
	}
	workgroup, private := Attributions(op)
	list("workgroup", workgroup)
	list("private", private)
}

func parseFunc(p *asm.OpParser) {
	p.SetAttr(ir.SymbolNameAttr, ir.String(p.SymbolName()))
	start := p.Pos()
	s := funclike.ParseSignature(p, false)
	if len(s.Args) > 0 && !s.Args[0].IsNamed() {
		p.FailAt(start, "the arguments of a gpu.func need names")
	}
	p.SetAttr(funclike.TypeAttr, ir.TypeAttr{Type: ir.Function(s.Inputs, s.Results)})
	buffers := parseAttributions(p)
	if p.Accept("kernel") {
		p.SetAttr(kernelAttr, ir.Unit)
	}
	p.AttrDictWithKeyword()
	p.Region(append(s.Args, buffers...)...)
}

func printFunc(p *asm.Printer, op *ir.Op) {
	p.Str(" ")
	p.Symbol(op.SymbolName())
	t := signatureOf(op)
	funclike.PrintSignature(p, op, funclike.Signature{Inputs: t.Inputs, Results: t.Results})
	printAttributions(p, op)
	if op.Attr(kernelAttr) != nil {
		p.Str(" kernel")
	}
	funclike.PrintBody(p, op, kernelAttr, workgroupCount, "workgroup_attrib_attrs", "private_attrib_attrs")
}

func verifyAttr(op *ir.Op, a ir.NamedAttr) error {
	switch a.Name {
	case "gpu.known_block_size", "gpu.known_grid_size", "gpu.known_cluster_size":
		if !threeSizes.Allows(a.Value) {
			return fmt.Errorf("needs '%s' to be %s", a.Name, threeSizes.Name)
		}
	case containerAttr:
		if op.Name() != "builtin.module" {
			return fmt.Errorf("is no builtin.module, so it cannot have '%s'", a.Name)
		}
	}
	return nil
}
