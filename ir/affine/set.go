package affine

// Set is the set of points at which each constraint is zero, for an equality,
// or at least zero.
type Set struct {
	constraints Map
	equalities  string // a byte for each constraint: 1 for an equality
}

// NewSet returns the set with the given inputs and constraints.
func NewSet(dims, symbols int, constraints []Expr, isEquality []bool) Set {
	equalities := make([]byte, len(constraints))
	for i, equality := range isEquality {
		if equality {
			equalities[i] = 1
		}
	}
	return Set{NewMap(dims, symbols, constraints...), string(equalities)}
}

// NumDims returns the number of dimensions.
func (s Set) NumDims() int { return s.constraints.NumDims() }

// NumSymbols returns the number of symbols.
func (s Set) NumSymbols() int { return s.constraints.NumSymbols() }

// NumInputs returns the number of dimensions and symbols together.
func (s Set) NumInputs() int { return s.constraints.NumInputs() }

// Constraints returns the left side of each constraint in a new slice.
func (s Set) Constraints() []Expr { return s.constraints.Results() }

// IsEquality reports whether constraint i is "== 0" rather than ">= 0".
func (s Set) IsEquality(i int) bool { return s.equalities[i] == 1 }

// Map returns the map whose results are the left sides of the constraints.
func (s Set) Map() Map { return s.constraints }

// WithMap returns s with other left sides, of which there must be as many.
func (s Set) WithMap(m Map) Set { return Set{m, s.equalities} }
