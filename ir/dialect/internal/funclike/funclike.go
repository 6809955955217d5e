// Package funclike has the syntax and the checks that all kinds of function share.
package funclike

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lists"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// The attributes of a function.
const (
	TypeAttr    = "function_type"
	ArgAttrs    = "arg_attrs"
	ResultAttrs = "res_attrs"
)

// Attrs declares the attributes of a function, and those given.
func Attrs(functionType ir.AttrKind, more ...ir.AttrSpec) []ir.AttrSpec {
	return slices.Concat([]ir.AttrSpec{
		{Name: ir.SymbolNameAttr, Kind: ir.SymbolNameKind},
		{Name: TypeAttr, Kind: functionType},
		{Name: ir.VisibilityAttr, Kind: ir.StringKind, Optional: true},
	}, SignatureAttrs(), more)
}

// SignatureAttrs declares the attributes of arguments and results, which calls have too.
func SignatureAttrs() []ir.AttrSpec {
	return []ir.AttrSpec{
		{Name: ArgAttrs, Kind: ir.ArrayKind(ir.DictKind), Optional: true},
		{Name: ResultAttrs, Kind: ir.ArrayKind(ir.DictKind), Optional: true},
	}
}

// BuiltinType accepts an attribute that holds a builtin function type.
var BuiltinType = ir.TypeAttrKind.Where("of a function", func(a ir.Attr) bool {
	return ir.Is[*ir.FunctionType](a.(ir.TypeAttr).Type)
})

// A Signature is (%a: i32 {attrs}, ...) -> (i32 {attrs}).
type Signature struct {
	Args            []asm.Argument
	Inputs, Results []ir.Type
	Variadic        bool
}

// ParseSignature reads a signature, and sets the attributes of its arguments and results.
func ParseSignature(p *asm.OpParser, allowVariadic bool) Signature {
	var s Signature
	var argAttrs, resultAttrs [][]ir.NamedAttr
	p.List("(", ")", func() {
		if s.Variadic {
			p.Fail("'...' must be the last argument")
		}
		s.Variadic = allowVariadic && p.Accept("...")
		if s.Variadic {
			return
		}
		if len(s.Args) > 0 && s.Args[0].IsNamed() != p.AtOperand() {
			p.Fail("either all arguments have names, or none")
		}
		arg := p.TypedArgument(true)
		s.Args, s.Inputs, argAttrs = append(s.Args, arg), append(s.Inputs, arg.Type), append(argAttrs, arg.Attrs)
	})
	if p.Accept("->") {
		if p.At("(") {
			p.List("(", ")", func() {
				s.Results = append(s.Results, p.Type())
				resultAttrs = append(resultAttrs, p.OptionalDict())
			})
		} else {
			s.Results = []ir.Type{p.Type()}
		}
	}
	p.SetAttr(ArgAttrs, Dictionaries(argAttrs))
	p.SetAttr(ResultAttrs, Dictionaries(resultAttrs))
	return s
}

// Dictionaries returns the attributes of some arguments or results as an array, or nil if none has any.
func Dictionaries(attrs [][]ir.NamedAttr) ir.Attr {
	if !slices.ContainsFunc(attrs, func(own []ir.NamedAttr) bool { return len(own) > 0 }) {
		return nil
	}
	return ir.Array(lists.Map(attrs, func(own []ir.NamedAttr) ir.Attr { return ir.Dict(own...) })...)
}

// AttrsAt returns the dictionary of one argument or result, from [ArgAttrs] or [ResultAttrs], or nil.
func AttrsAt(op *ir.Op, name string, i int) *ir.DictAttr {
	array, _ := op.Attr(name).(*ir.ArrayAttr)
	if array == nil || i >= len(array.Elems) {
		return nil
	}
	dict, _ := array.Elems[i].(*ir.DictAttr)
	return dict
}

// PrintSignature writes a signature, with the names of the arguments if op has a body.
func PrintSignature(p *asm.Printer, op *ir.Op, s Signature) {
	hasAttrs := func(name string, i int) bool {
		return AttrsAt(op, name, i) != nil && len(AttrsAt(op, name, i).Entries) > 0
	}
	typeWithAttrs := func(t ir.Type, name string, i int) {
		p.Type(t)
		if hasAttrs(name, i) {
			p.Str(" ")
			p.Dict(AttrsAt(op, name, i).Entries)
		}
	}
	p.Str("(")
	p.List(len(s.Inputs), func(i int) {
		if len(op.Regions()) > 0 && op.Body() != nil {
			p.Argument(op.Body().Arg(i), AttrsAt(op, ArgAttrs, i))
		} else {
			typeWithAttrs(s.Inputs[i], ArgAttrs, i)
		}
	})
	if s.Variadic && len(s.Inputs) > 0 {
		p.Str(", ")
	}
	if s.Variadic {
		p.Str("...")
	}
	p.Str(")")
	if len(s.Results) == 0 || len(s.Results) == 1 && !hasAttrs(ResultAttrs, 0) {
		p.ArrowTypes(s.Results)
		return
	}
	p.Str(" -> (")
	p.List(len(s.Results), func(i int) { typeWithAttrs(s.Results[i], ResultAttrs, i) })
	p.Str(")")
}

// ParseBody reads the attribute dictionary and the body of a function, if they come next.
func ParseBody(p *asm.OpParser, s Signature) {
	visibility := p.AttrNamed(ir.VisibilityAttr)
	p.AttrDictWithKeyword()
	if p.AttrNamed(ir.VisibilityAttr) != visibility && p.Def().DefaultDialect == "func" {
		p.FailAt(p.Start(), "a function's visibility is a keyword before its name, not an attribute")
	}
	if p.At("{") {
		if pos := p.Pos(); p.Region(s.Args...).Empty() {
			p.FailAt(pos, "a function's body cannot be empty; a declaration has no braces")
		}
	}
}

// PrintBody writes the attributes that are not part of the signature or among those shown, and the body if any.
func PrintBody(p *asm.Printer, op *ir.Op, shown ...string) {
	p.AttrDictWithKeyword(op, append(shown, ir.SymbolNameAttr, TypeAttr, ArgAttrs, ResultAttrs)...)
	if op.Body() != nil {
		p.Str(" ")
		p.Region(op.Region(0), asm.RegionStyle{HideArguments: true})
	}
}

// Syntax is the whole syntax of a function with a builtin function type.
var Syntax = asm.Custom(
	func(p *asm.OpParser) {
		if p.At("public") || p.At("private") || p.At("nested") {
			p.SetAttr(ir.VisibilityAttr, ir.String(p.Keyword()))
		}
		p.DeclaredAttr(ir.SymbolNameAttr)
		s := ParseSignature(p, false)
		p.SetAttr(TypeAttr, ir.TypeAttr{Type: ir.Function(s.Inputs, s.Results)})
		ParseBody(p, s)
	},
	func(p *asm.Printer, op *ir.Op) {
		p.Str(" ")
		if op.Attr(ir.VisibilityAttr) != nil {
			p.Str(op.StringAttr(ir.VisibilityAttr) + " ")
		}
		p.Symbol(op.SymbolName())
		t := op.TypeAttr(TypeAttr).(*ir.FunctionType)
		PrintSignature(p, op, Signature{Inputs: t.Inputs, Results: t.Results})
		PrintBody(p, op, ir.VisibilityAttr)
	})

// Verify checks a function's body and the attributes of its arguments and results against its type.
func Verify(op *ir.Op, inputs, results []ir.Type) error {
	if err := verifyAttrs(op, ArgAttrs, len(inputs)); err != nil {
		return err
	}
	if err := verifyAttrs(op, ResultAttrs, len(results)); err != nil || op.Body() == nil {
		return err
	}
	if got := ir.TypesOf(op.Body().Args()); !slices.Equal(got, inputs) {
		return fmt.Errorf("has an entry block with arguments of types %v, but its signature has %v", got, inputs)
	}
	return nil
}

// VerifyReturn checks the operands of an op that leaves a function against its results.
func VerifyReturn(op, function *ir.Op, results []ir.Type) error {
	if got := op.OperandTypes(); !slices.Equal(got, results) {
		return op.Errorf("returns %v, but @%s is declared to return %v", got, function.SymbolName(), results)
	}
	return nil
}

func verifyAttrs(op *ir.Op, name string, want int) error {
	array, _ := op.Attr(name).(*ir.ArrayAttr)
	if array == nil {
		return nil
	}
	if len(array.Elems) != want {
		return fmt.Errorf("needs %d dictionaries in '%s', but has %d", want, name, len(array.Elems))
	}
	for _, dict := range array.Elems {
		for _, a := range dict.(*ir.DictAttr).Entries {
			if !strings.Contains(a.Name, ".") {
				return fmt.Errorf("can only give arguments and results attributes with a dialect's prefix, not '%s'",
					a.Name)
			}
			if name == ArgAttrs && !fitsBufferization(op, a) {
				return fmt.Errorf("cannot give an argument '%s = %v'", a.Name, a.Value)
			}
		}
	}
	return nil
}

// fitsBufferization reports false for an attribute of an argument that the bufferization dialect would refuse.
func fitsBufferization(function *ir.Op, a ir.NamedAttr) bool {
	name, inDialect := strings.CutPrefix(a.Name, "bufferization.")
	switch {
	case !inDialect:
		return true
	case name == "writable":
		return ir.BoolKind.Allows(a.Value) && function.Body() != nil
	case name == "access":
		access, _ := a.Value.(ir.StringAttr)
		return slices.Contains([]string{"none", "read", "write", "read-write"}, access.Value)
	}
	return name == "buffer_layout" && (ir.Is[ir.MapAttr](a.Value) || ir.Is[*ir.StridedLayout](a.Value))
}
