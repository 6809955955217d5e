package affine

import (
	"slices"
	"unique"

	"github.com/irexplorer/irexplorer/internal/lists"
)

// Map is a list of expressions over a number of dimensions and symbols.
// The zero Map is "() -> ()".
type Map struct {
	dims, symbols, count int32
	results              list
}

// list is an interned linked list, which unlike a slice is comparable.
type list struct{ handle unique.Handle[cell] }

type cell struct {
	head Expr
	tail list
}

// NewMap returns the map with the given inputs and results.
func NewMap(dims, symbols int, results ...Expr) Map {
	m := Map{dims: int32(dims), symbols: int32(symbols), count: int32(len(results))}
	for _, result := range slices.Backward(results) {
		m.results = list{unique.Make(cell{result, m.results})}
	}
	return m
}

// Identity returns the map of n dimensions to themselves.
func Identity(n int) Map { return MinorIdentity(n, n) }

// MinorIdentity returns the map of dims dimensions to the last results of them.
func MinorIdentity(dims, results int) Map {
	return NewMap(dims, 0, Sequence(Dim, dims-results, results)...)
}

// Sequence returns count dimensions or symbols, from a position on.
func Sequence(leaf func(int) Expr, first, count int) []Expr {
	leaves := make([]Expr, count)
	for i := range leaves {
		leaves[i] = leaf(first + i)
	}
	return leaves
}

// NumDims returns the number of dimensions.
func (m Map) NumDims() int { return int(m.dims) }

// NumSymbols returns the number of symbols.
func (m Map) NumSymbols() int { return int(m.symbols) }

// NumInputs returns the number of dimensions and symbols together.
func (m Map) NumInputs() int { return int(m.dims + m.symbols) }

// NumResults returns the number of results.
func (m Map) NumResults() int { return int(m.count) }

// Results returns the results in a new slice.
func (m Map) Results() []Expr {
	results := make([]Expr, m.count)
	rest := m.results
	for i := range results {
		c := rest.handle.Value()
		results[i], rest = c.head, c.tail
	}
	return results
}

// Result returns result i.
func (m Map) Result(i int) Expr {
	c := m.results.handle.Value()
	for range i {
		c = c.tail.handle.Value()
	}
	return c.head
}

// IsIdentity reports whether the results are the dimensions, in order.
func (m Map) IsIdentity() bool { return m.dims == m.count && m.endsWithDims() }

// IsMinorIdentity reports whether the results are the last dimensions, in order.
func (m Map) IsMinorIdentity() bool { return m.symbols == 0 && m.endsWithDims() }

func (m Map) endsWithDims() bool {
	for i, result := range m.Results() {
		if result.Kind() != KindDim || result.Position() != m.NumDims()-m.NumResults()+i {
			return false
		}
	}
	return true
}

// IsPermutation reports whether the results are the dimensions, in any order.
func (m Map) IsPermutation() bool { return m.dims == m.count && m.IsProjectedPermutation(false) }

// IsProjectedPermutation reports whether the results are distinct dimensions
// or, if allowZeros, the constant 0.
func (m Map) IsProjectedPermutation(allowZeros bool) bool {
	if m.symbols > 0 || m.count > m.dims {
		return false
	}
	seen := make([]bool, m.dims)
	for _, result := range m.Results() {
		if result.Kind() == KindDim && !seen[result.Position()] {
			seen[result.Position()] = true
		} else if !allowZeros || !result.IsConstant(0) {
			return false
		}
	}
	return true
}

// Contains reports whether sub, such as a dimension, occurs in a result.
func (m Map) Contains(sub Expr) bool {
	return slices.ContainsFunc(m.Results(), func(result Expr) bool { return result.Contains(sub) })
}

// Replace applies [Expr.Replace] to each result, giving a map with new numbers of inputs.
func (m Map) Replace(dims, symbols []Expr, numDims, numSymbols int) Map {
	replace := func(result Expr) Expr { return result.Replace(dims, symbols) }
	return NewMap(numDims, numSymbols, lists.Map(m.Results(), replace)...)
}

// Compose returns the map that applies inner and then m. The symbols of m come first.
func (m Map) Compose(inner Map) Map {
	symbols := m.NumSymbols() + inner.NumSymbols()
	inner = inner.Replace(nil, Sequence(Symbol, m.NumSymbols(), inner.NumSymbols()), inner.NumDims(), symbols)
	return m.Replace(inner.Results(), nil, inner.NumDims(), symbols)
}

// Eval returns the results for the inputs, dimensions first. It fails where [Expr.Eval] does.
func (m Map) Eval(inputs []int64) ([]int64, bool) {
	values := make([]int64, m.count)
	for i, result := range m.Results() {
		var ok bool
		values[i], ok = result.Eval(inputs[:m.dims], inputs[m.dims:])
		if !ok {
			return nil, false
		}
	}
	return values, true
}
