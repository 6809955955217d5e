// Package library gives their meaning to the functions that programs call without defining them: the common part of the
// C library, and the libraries that mlir-runner is given. Start with [Call].
package library

import (
	"maps"
	"strings"
	"sync"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/interp"
)

// A function is one of a library's. A declaration of its name is taken for it only if the types fit.
type function struct {
	// signature has a letter for each parameter, a colon, and one for the result if there is one: i for an integer, f
	// for f32, d for f64, p for a pointer, and h for any 16 bits.
	signature string
	run       func(c call) interp.Value
}

// A call is the running of a function.
type call struct {
	*interp.Machine
	args            []interp.Value
	inputs, results []ir.Type
}

var functions = sync.OnceValue(func() map[string]function {
	all := memoryFunctions()
	for _, more := range [...]map[string]function{
		stringFunctions(), processFunctions(), mathFunctions(), printFunctions(), apfloatFunctions(),
	} {
		maps.Copy(all, more)
	}
	return all
})

// Call is the meaning of a call of a symbol, which may be a library's function.
func Call(m *interp.Machine, name ir.SymbolRef, args []interp.Value) interp.Value {
	callee := m.Lookup(name)
	if callee == nil {
		return m.CallSymbol(name, args)
	}
	return m.Bridge(callee, args, func(args []interp.Value) interp.Value {
		if interp.HasBody(callee) {
			return interp.Results(m.Call(callee, args)...)
		}
		signature := m.Signature(callee)
		c := call{m, args, signature.Inputs, signature.Results}
		if f, known := functions()[name.Name]; known && c.fits(f.signature) {
			return f.run(c)
		}
		if result, known := c.onMemRefs(name.Name); known {
			return result
		}
		return m.CallSymbol(name, args)
	})
}

func (c call) fits(signature string) bool {
	params, result, _ := strings.Cut(signature, ":")
	// Programs often leave out a result that they do not use.
	return typesFit(params, c.inputs) && (len(c.results) == 0 || typesFit(result, c.results))
}

func typesFit(letters string, types []ir.Type) bool {
	if len(letters) != len(types) {
		return false
	}
	for i, t := range types {
		if !typeFits(letters[i], t) {
			return false
		}
	}
	return true
}

func typeFits(letter byte, t ir.Type) bool {
	_, isPointer := t.(interp.AddressType)
	switch letter {
	case 'i':
		return ir.Is[*ir.IntType](t) || t == ir.Index
	case 'f':
		return t == ir.F32
	case 'd':
		return t == ir.F64
	case 'h':
		return ir.IsScalar(t) && ir.BitWidth(t) == 16
	}
	return isPointer
}

func (c call) number(i int) int64 { return c.Number(c.args[i]) }

func (c call) pointer(i int) interp.Pointer {
	p, ok := c.args[i].(interp.Pointer)
	if !ok {
		c.Undefined("its argument %d is %s", i, interp.Format(c.args[i]))
	}
	return p
}

// returns gives a number as the function's result.
func (c call) returns(n int64) interp.Value {
	if len(c.results) == 0 {
		return nil
	}
	return ir.IntOf(c.results[0], n)
}

// IndirectCall names the event of a call through a pointer that comes from outside.
const IndirectCall = "an indirect call"
