package reduce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// Every dialect's functions keep their signature in these.
const (
	typeAttr      = "function_type"
	argumentAttrs = "arg_attrs"
	resultAttrs   = "res_attrs"
)

// inherent returns an attribute, which an op of an unknown dialect keeps among its properties.
func inherent(op *ir.Op, name string) ir.Attr {
	if properties, ok := op.Properties().(*ir.DictAttr); ok && properties.Get(name) != nil {
		return properties.Get(name)
	}
	return op.Attr(name)
}

// setInherent sets such an attribute, or with nil removes it.
func setInherent(op *ir.Op, name string, value ir.Attr) {
	properties, ok := op.Properties().(*ir.DictAttr)
	if !ok {
		op.SetAttr(name, value)
		return
	}
	entries := slices.DeleteFunc(slices.Clone(properties.Entries), func(a ir.NamedAttr) bool { return a.Name == name })
	if value != nil {
		entries = append(entries, ir.Named(name, value))
	}
	op.SetProperties(ir.Dict(entries...))
}

func isFunction(op *ir.Op) bool {
	return op != nil && len(op.Regions()) > 0 && !op.Region(0).Empty() && ir.Is[ir.TypeAttr](inherent(op, typeAttr))
}

func hasBuiltinType(function *ir.Op) bool {
	return ir.Is[*ir.FunctionType](inherent(function, typeAttr).(ir.TypeAttr).Type)
}

func functionAround(op *ir.Op) *ir.Op {
	for op = op.Parent(); op != nil && !isFunction(op); {
		op = op.Parent()
	}
	return op
}

// exits returns the ops by which a function returns.
func exits(function *ir.Op) (found []*ir.Op) {
	for block := range function.Region(0).Blocks() {
		last := block.Last()
		if last != nil && last.NumSuccessors() == 0 && (last.Has(ir.ReturnLike) || last.Has(ir.Unregistered)) {
			found = append(found, last)
		}
	}
	return found
}

func onlyExit(function *ir.Op) *ir.Op {
	if found := exits(function); len(found) == 1 {
		return found[0]
	}
	return nil
}

// retype gives a function the type of its arguments and of what it returns. It reports false if there is no such type.
func retype(function *ir.Op, dialects *ir.Registry) bool {
	inputs := ir.TypesOf(function.Body().Args())
	var results []ir.Type
	if found := exits(function); len(found) > 0 {
		results = found[0].OperandTypes()
	}
	signature := ir.Type(ir.Function(inputs, results))
	if !hasBuiltinType(function) {
		signature = llvmSignature(inputs, results, dialects)
	}
	if signature == nil {
		return false
	}
	setInherent(function, typeAttr, ir.TypeAttr{Type: signature})
	setInherent(function, argumentAttrs, nil)
	setInherent(function, resultAttrs, nil)
	return true
}

// llvmSignature returns a function type of the llvm dialect, or nil.
func llvmSignature(inputs, results []ir.Type, dialects *ir.Registry) ir.Type {
	spell := func(types []ir.Type) string {
		texts := make([]string, len(types))
		for i, t := range types {
			texts[i] = ir.Sprint(t)
		}
		return strings.Join(texts, ", ")
	}
	result := "void"
	if len(results) > 0 {
		result = spell(results)
	}
	text := fmt.Sprintf("module attributes {holds.type = !llvm.func<%s (%s)>} {}", result, spell(inputs))
	file, err := asm.ParseText("", text, asm.Config{Registry: dialects, AllowUnregistered: true})
	if err != nil {
		return nil
	}
	return file.Module.TypeAttr("holds.type")
}
