package gpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
	"github.com/irexplorer/irexplorer/ir/rewrite"
)

func registerLaunches(d *ir.Dialect) {
	d.Add(Launch, asm.Custom(parseLaunch, printLaunch), rewrite.Patterns(onlyThread))
	d.Add(terminator)
	d.Add(launchFunc, asyncSyntax,
		asm.Directive("SizeType", parseSizeType, printSizeType),
		asm.Directive("Arguments", parseKernelArguments, printKernelArguments))
}

var axes = []string{"X", "Y", "Z"}

// A level is one of the nested groups of threads that a launch has.
type level struct {
	keyword string
	// operands starts the names of the three sizes.
	operands string
	// ids and sizes say where the launch's block has the three numbers of a thread's group, and the three sizes.
	ids, sizes int
}

var (
	blocks   = level{"blocks", "gridSize", 0, 6}
	threads  = level{"threads", "blockSize", 3, 9}
	clusters = level{"clusters", "clusterSize", 12, 15}
)

// launchArguments is how many block arguments a launch has with no clusters and no buffers.
const launchArguments = 12

func sizeOperands(kind ir.TypeKind) (specs []ir.ValueSpec) {
	for _, l := range []level{blocks, threads, clusters} {
		for _, axis := range axes {
			spec := ir.One(l.operands+axis, kind)
			if l == clusters {
				spec.Arity = ir.ZeroOrOne
			}
			specs = append(specs, spec)
		}
	}
	return append(specs, ir.Optional("dynamicSharedMemorySize", ir.Exactly(ir.I32)))
}

func verifyClusters(op *ir.Op) error {
	x, y, z := op.Named("clusterSizeX"), op.Named("clusterSizeY"), op.Named("clusterSizeZ")
	if (x == nil) != (y == nil) || (x == nil) != (z == nil) {
		return errors.New("needs all three sizes of its clusters, or none")
	}
	return require.That(x == nil || x.Type() == y.Type() && x.Type() == z.Type(),
		"needs one type for the sizes of its clusters")
}

// Launch is gpu.launch. Its block has the numbers of the block and of the thread, the sizes of the grid and of the
// block, the numbers and sizes of clusters if there are any, each along x, y and z, and then its [Attributions].
var Launch = &ir.OpDef{
	Name:     "gpu.launch",
	Summary:  "Runs its region once for each thread of each block of a grid.",
	Operands: slices.Insert(sizeOperands(ir.IndexOnly), 0, dependencies),
	Results:  []ir.ValueSpec{token},
	Attrs: []ir.AttrSpec{
		{Name: "module", Kind: ir.FlatSymbolKind, Optional: true},
		{Name: "function", Kind: ir.FlatSymbolKind, Optional: true},
	},
	Regions: []ir.RegionSpec{{Name: "body", MinBlocks: 1}},
	Traits:  ir.SegmentedOperands | ir.AffineScope | ir.AllocationScope | ir.RecursiveEffects,
	Verify: func(op *ir.Op) error {
		if err := verifyClusters(op); err != nil {
			return err
		}
		return verifyAttributions(op)
	},
	VerifyRegions: func(op *ir.Op) error {
		for b := range op.Region(0).Blocks() {
			if last := b.Last(); last.NumSuccessors() == 0 && !last.Is(terminator) {
				return last.Errorf("ends a launch, so it must be a %s or a branch", terminator.Name)
			}
		}
		return nil
	},
}

var terminator = &ir.OpDef{
	Name:    "gpu.terminator",
	Summary: "Ends one thread of a gpu.launch.",
	Traits:  ir.Pure | ir.Terminator,
	Parents: []string{"gpu.launch"},
	Format:  "attr-dict",
}

func parseLaunch(p *asm.OpParser) {
	parseAsync(p)
	args, levels := make([]asm.Argument, launchArguments), []level{blocks, threads}
	if p.At(clusters.keyword) {
		args, levels = make([]asm.Argument, launchArguments+6), []level{clusters, blocks, threads}
	}
	for _, l := range levels {
		p.Expect(l.keyword)
		start := p.Pos()
		var ids []asm.Argument
		p.List("(", ")", func() { ids = append(ids, p.Argument()) })
		p.Expect("in")
		sizes, operands := p.Assignments()
		if len(ids) != len(axes) || len(sizes) != len(axes) {
			p.FailAt(start, "'%s' needs three names and three sizes, for x, y and z", l.keyword)
		}
		copy(args[l.ids:], ids)
		copy(args[l.sizes:], sizes)
		for i, axis := range axes {
			p.AddOperands(l.operands+axis, operands[i])
		}
	}
	for i := range args {
		args[i].Type = ir.Index
	}
	if p.Accept("dynamic_shared_memory_size") {
		p.AddOperands("dynamicSharedMemorySize", p.Operand())
	}
	for _, name := range []string{"module", "function"} {
		if p.Accept(name) {
			p.Expect("(")
			p.DeclaredAttr(name)
			p.Expect(")")
		}
	}
	p.Region(slices.Concat(args, parseAttributions(p))...)
	p.AttrDict()
}

func printLaunch(p *asm.Printer, op *ir.Op) {
	printAsync(p, op)
	args := op.Body().Args()
	for _, l := range []level{clusters, blocks, threads} {
		if op.Named(l.operands+"X") == nil {
			continue
		}
		p.Str(" " + l.keyword + "(")
		p.Values(args[l.ids : l.ids+len(axes)])
		p.Str(") in (")
		p.List(len(axes), func(i int) {
			p.Value(args[l.sizes+i])
			p.Str(" = ")
			p.Value(op.Named(l.operands + axes[i]))
		})
		p.Str(")")
	}
	if size := op.Named("dynamicSharedMemorySize"); size != nil {
		p.Str(" dynamic_shared_memory_size ")
		p.Value(size)
	}
	for _, name := range []string{"module", "function"} {
		if symbol := op.Attr(name); symbol != nil {
			p.Printf(" %v(%v)", name, symbol)
		}
	}
	printAttributions(p, op)
	p.Str(" ")
	p.Region(op.Region(0), asm.RegionStyle{HideArguments: true})
	p.AttrDict(op, workgroupCount, "module", "function")
}

var onlyThread = rewrite.Pattern{
	Name:    "FoldLaunchArguments",
	Summary: "Along an axis of size 1, the number of the block or thread is 0.",
	Apply: func(rw *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		var zero *ir.Value
		for _, l := range []level{blocks, threads} {
			for i, axis := range axes {
				id := op.Body().Arg(l.ids + i)
				size, _ := ir.ConstantInt(op.Named(l.operands + axis))
				if size != 1 || id.Unused() {
					continue
				}
				if zero == nil {
					rw.AtStart(op.Body())
					zero = arith.ConstIndex(rw, 0)
				}
				rw.ReplaceUses(id, zero)
			}
		}
		if zero == nil {
			return rw.Decline("it uses no number of a block or thread along an axis whose size is the constant 1")
		}
		return rewrite.Applied
	},
}

var launchFunc = async(&ir.OpDef{
	Name:    "gpu.launch_func",
	Summary: "Runs a kernel once for each thread of each block of a grid.",
	Operands: append(sizeOperands(ir.AnyOf(ir.IndexOnly, ir.Exactly(ir.I32), ir.Exactly(ir.I64))),
		ir.Variadic("kernelOperands", ir.AnyType), ir.Optional("asyncObject", ir.AnyType)),
	Attrs:     []ir.AttrSpec{{Name: "kernel", Kind: ir.SymbolRefKind}},
	Traits:    ir.SegmentedOperands,
	TypeRules: ir.SameType("gridSizeX", "gridSizeY", "gridSizeZ", "blockSizeX", "blockSizeY", "blockSizeZ"),
	Format: "(` ` `<` $asyncObject^ `:` type($asyncObject) `>`)? ` ` `` $kernel " +
		"(`clusters` `in` ` ` `(` $clusterSizeX^ `,` $clusterSizeY `,` $clusterSizeZ `)`)? " +
		"`blocks` `in` ` ` `(` $gridSizeX `,` $gridSizeY `,` $gridSizeZ `)` " +
		"`threads` `in` ` ` `(` $blockSizeX `,` $blockSizeY `,` $blockSizeZ `)` `` custom<SizeType>() " +
		"(`dynamic_shared_memory_size` $dynamicSharedMemorySize^)? `` custom<Arguments>($kernelOperands) attr-dict",
	Verify:        verifyClusters,
	VerifySymbols: verifyKernel,
})

func verifyKernel(op *ir.Op) error {
	container := op.Parent()
	for container != nil && container.Name() != "builtin.module" {
		container = container.Parent()
	}
	if container == nil || container.Attr(containerAttr) == nil {
		return fmt.Errorf("needs the module around it to have the attribute '%s'", containerAttr)
	}
	name := op.Attr("kernel").(ir.SymbolRef)
	module := container.Symbol(name.Name)
	if module != nil && module.Name() == "gpu.binary" {
		return nil
	}
	if !module.Is(Module) || name.Nested == nil {
		return fmt.Errorf("launches %v, which is in no gpu.module or gpu.binary", name)
	}
	kernel := module.Symbol(name.Nested.(ir.SymbolRef).Name)
	switch {
	case kernel == nil || !kernel.Has(ir.FunctionLike):
		return fmt.Errorf("launches %v, which is no function", name)
	case kernel.Attr(kernelAttr) == nil:
		return fmt.Errorf("launches %v, which is not marked as a kernel", name)
	case !kernel.Is(Func) || signatureOf(kernel) == nil:
		return nil // A lowered kernel has other types than its launch.
	}
	got, want := ir.TypesOf(op.Group("kernelOperands")), signatureOf(kernel).Inputs
	if !slices.Equal(got, want) {
		return fmt.Errorf("passes %v, but %v takes %v", got, name, want)
	}
	return nil
}

func parseSizeType(p *asm.OpParser, _ []string) {
	t := ir.Index
	if p.Accept(":") {
		t = p.Type()
	}
	p.AddTypes("gridSizeX", t)
	for _, axis := range axes {
		if len(p.OperandsOf(clusters.operands+axis)) > 0 {
			p.AddTypes(clusters.operands+axis, t)
		}
	}
}

func printSizeType(p *asm.Printer, op *ir.Op, _ []string) {
	if t := op.Named("gridSizeX").Type(); t != ir.Index {
		p.Printf(" : %v", t)
	}
}

func parseKernelArguments(p *asm.OpParser, group []string) {
	if p.Accept("args") {
		p.List("(", ")", func() {
			p.AddOperands(group[0], p.Operand())
			p.Expect(":")
			p.AddTypes(group[0], p.Type())
		})
	}
}

func printKernelArguments(p *asm.Printer, op *ir.Op, group []string) {
	args := op.Group(group[0])
	if len(args) == 0 {
		return
	}
	p.Str(" args(")
	p.List(len(args), func(i int) {
		p.Value(args[i])
		p.Str(" : ")
		p.Type(args[i].Type())
	})
	p.Str(")")
}
