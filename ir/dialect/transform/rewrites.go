package transform

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/internal/require"
)

// onTarget declares an op that works on each op of one handle. Its format starts with head.
func onTarget(name, summary, head string, effects func(*ir.Op) ([]ir.Effect, bool), attrs ...ir.AttrSpec) *ir.OpDef {
	return &ir.OpDef{
		Name: "transform." + name, Summary: summary, Operands: []ir.ValueSpec{ir.One("target", opHandle)}, Attrs: attrs,
		Format: head + " attr-dict `:` type($target)", Effects: effects,
	}
}

// addRewrites adds the ops that change the payload.
func addRewrites(e *extender) {
	e.op(onTarget("apply_cse", "Eliminates common subexpressions within each op.", "`to` $target", rewrites),
		script.Applies)
	e.op(onTarget("apply_dce", "Erases the dead ops within each op.", "`to` $target", rewrites), script.Applies)
	e.op(onTarget("apply_licm", "Moves the invariant ops out of each loop.", "`to` $target", rewrites), script.Applies)
	e.op(onTarget("verify", "Runs the verifier on each op.", "$target", handlesOnly), script.Applies)
	e.op(onTarget("loop.hoist_loop_invariant_subsets", "Makes each loop carry the parts of tensors that it works on.",
		"$target", rewrites), script.Applies)
	e.op(onTarget("loop.unroll", "Repeats the body of each loop, so that it needs fewer iterations.", "$target",
		replaces,
		ir.AttrSpec{Name: "factor", Kind: positiveKind}), script.Applies)

	unbounded := ir.IntOf(ir.I64, -1)
	patterns := onTarget("apply_patterns", "Applies the listed patterns within each op until nothing changes.",
		"`to` $target $patterns", rewrites,
		flag("apply_cse"),
		ir.AttrSpec{Name: "max_iterations", Kind: i64Kind, Default: unbounded},
		ir.AttrSpec{Name: "max_num_rewrites", Kind: i64Kind, Default: unbounded})
	patterns.Regions = []ir.RegionSpec{{Name: "patterns", MaxBlocks: 1}}
	patterns.Traits = ir.NoTerminator | ir.SingleBlock | ir.GraphRegions
	patterns.Verify = func(op *ir.Op) error {
		return verifyHolds(op, op.Region(0).PreOrder(), script.DescribesPatterns, "ops that name patterns")
	}
	e.op(patterns, script.Applies)
	e.op(&ir.OpDef{
		Name: "transform.apply_patterns.canonicalization", Summary: "Stands for all canonicalization patterns.",
		Format: "attr-dict",
	}, script.DescribesPatterns)

	e.op(&ir.OpDef{
		Name: "transform.annotate", Summary: "Sets an attribute on each op.",
		Operands: []ir.ValueSpec{ir.One("target", opHandle), ir.Optional("param", parameter)},
		Attrs:    []ir.AttrSpec{{Name: "name", Kind: ir.StringKind}},
		Format:   "$target $name attr-dict (`=` $param^)? `:` type($target) (`,` type($param)^)?", Effects: rewrites,
	}, script.Applies)
	e.op(&ir.OpDef{
		Name: "transform.apply_registered_pass", Summary: "Runs a built-in pass on each op.",
		Operands: []ir.ValueSpec{ir.One("target", opHandle), ir.Variadic("dynamic_options", parameter)},
		Results:  []ir.ValueSpec{ir.One("result", opHandle)},
		Attrs: []ir.AttrSpec{
			{Name: "pass_name", Kind: ir.StringKind}, {Name: "options", Kind: ir.DictKind, Default: ir.Dict()},
		},
		Format:  "$pass_name `` custom<Options>($options, $dynamic_options) `to` $target " + functionalType,
		Effects: replaces, Verify: verifyOptions,
	}, script.Applies, asm.Directive("Options", parseOptions, printOptions))
	asm.AttrSyntax.AttachTo(e.dialect,
		map[string]func(*asm.Parser) ir.Attr{"param_operand": func(p *asm.Parser) ir.Attr {
			p.Expect("<", "index", "=")
			a := script.ParamOperand{Index: asm.AttrOf[ir.IntAttr](p, "an integer").Int64()}
			p.Expect(">")
			return a
		}})
}

func parseOptions(p *asm.OpParser, _ []string) {
	if !p.Accept("with") {
		return
	}
	p.Expect("options", "=")
	var options []ir.NamedAttr
	seen := map[string]bool{}
	p.List("{", "}", func() {
		pos, name := p.Pos(), p.KeywordOrString()
		if name == "" || seen[name] {
			p.FailAt(pos, "each option needs a name of its own, which '%s' is not", name)
		}
		seen[name] = true
		p.Expect("=")
		options = append(options, ir.Named(name, parseOptionValue(p)))
	})
	p.SetAttr("options", ir.Dict(options...))
}

func parseOptionValue(p *asm.OpParser) ir.Attr {
	switch {
	case p.At("["):
		var values []ir.Attr
		p.Nested(func() { p.List("[", "]", func() { values = append(values, parseOptionValue(p)) }) })
		return ir.Array(values...)
	case p.AtOperand():
		p.AddOperands("dynamic_options", p.Operand())
		return script.ParamOperand{Index: int64(len(p.OperandsOf("dynamic_options")) - 1)}
	}
	pos, value := p.Pos(), p.Attr()
	if ir.Is[script.ParamOperand](value) {
		p.FailAt(pos, "%v is for the generic form; write the parameter itself", value)
	}
	return value
}

func printOptions(p *asm.Printer, op *ir.Op, _ []string) {
	options := op.Attr("options").(*ir.DictAttr).Entries
	if len(options) == 0 {
		return
	}
	p.Str(" with options = {")
	p.List(len(options), func(i int) {
		p.Quoted(options[i].Name)
		p.Str(" = ")
		printOptionValue(p, op, options[i].Value)
	})
	p.Str("}")
}

func printOptionValue(p *asm.Printer, op *ir.Op, value ir.Attr) {
	switch value := value.(type) {
	case script.ParamOperand:
		p.Value(op.Operand(1 + int(value.Index)))
	case *ir.ArrayAttr:
		p.Str("[")
		p.List(len(value.Elems), func(i int) { printOptionValue(p, op, value.Elems[i]) })
		p.Str("]")
	default:
		p.Attr(value)
	}
}

// verifyOptions checks that the options use each parameter exactly once.
func verifyOptions(op *ir.Op) error {
	pending := lists.Map(op.Attr("options").(*ir.DictAttr).Entries, func(a ir.NamedAttr) ir.Attr { return a.Value })
	used := make([]bool, op.NumOperands()-1)
	for i := 0; i < len(pending); i++ {
		switch value := pending[i].(type) {
		case *ir.ArrayAttr:
			pending = append(pending, value.Elems...)
		case script.ParamOperand:
			if value.Index < 0 || value.Index >= int64(len(used)) {
				return fmt.Errorf("has an option that is parameter #%d, but only %d parameters", value.Index, len(used))
			}
			if used[value.Index] {
				return fmt.Errorf("uses parameter #%d for two options", value.Index)
			}
			used[value.Index] = true
		}
	}
	i := slices.Index(used, false)
	return require.That(i < 0, "uses parameter #%d for no option", i)
}
