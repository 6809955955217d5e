package departure

// The departures that a rule gives as its reason for declining.
var (
	LossyCast = &Departure{
		Name: "lossy-index-cast", Given: "index_cast",
		Rules:  []string{"IndexCastOfIndexCast", "IndexCastUIOfIndexCastUI"},
		When:   "{the value} does not fit the type in between",
		Theirs: "Gives the original value",
		Ours:   "Does not apply",
	}
	DoubleRounding = &Departure{
		Name: "double-rounding", Given: "itofp",
		Rules:  []string{"TruncFSIToFPToSIToFP", "TruncFUIToFPToUIToFP"},
		When:   "the first rounding makes a tie for the second",
		Theirs: "Rounds once",
		Ours:   "Does not apply",
	}
	WrappedDifference = &Departure{
		Name: "wrapped-difference", Given: "index.sub",
		Rules:  []string{"IndexCmpOfSub"},
		When:   "{the difference} wraps around",
		Theirs: "Compares the operands instead",
		Ours:   "Applies only to `eq` and `ne`",
	}
	NestedIfOnPoison = &Departure{
		Name: "nested-if-on-poison", Given: "scf.if",
		Rules:  []string{"CombineNestedIfs"},
		When:   "{the inner condition} is poison while {the outer one} is false",
		Theirs: "Joins them with `arith.andi`, and branches on poison",
		Ours:   "Does not apply",
	}
)

var folding = Area{"Folding", []*Departure{
	{
		Name: "merged-constant-overflows", Given: "overflow<",
		Rules: []string{
			"AddIAddConstant", "AddISubConstantRHS", "AddISubConstantLHS", "SubIRHSAddConstant",
			"SubILHSAddConstant", "SubIRHSSubConstantRHS", "SubIRHSSubConstantLHS", "SubILHSSubConstantRHS",
			"SubILHSSubConstantLHS", "MulIMulIConstant",
		},
		When:   "the merged constant overflows",
		Theirs: "Keeps `nsw` or `nuw`, and gives poison",
		Ours:   "Drops each flag under which it overflows",
	},
	{
		Name: "truncated-twice", Given: "overflow<",
		Rules:  []string{"FoldCastOfCast"},
		When:   "only the second of two truncations has a flag",
		Theirs: "Keeps the flag, and gives poison",
		Ours:   "Keeps the flags that both have",
	},
	LossyCast,
	DoubleRounding,
	WrappedDifference,
	{
		Name: "unsigned-trips", Given: "scf.for unsigned",
		Rules:  []string{"SimplifyTrivialLoops"},
		When:   "the step of an unsigned loop has its top bit set",
		Theirs: "Erases the loop",
		Ours:   "Counts the trips as unsigned",
	},
	{
		Name: "wide-trips", Given: "scf.for",
		Rules:  []string{"SimplifyTrivialLoops"},
		When:   "the distance between the bounds does not fit their type",
		Theirs: "Erases the loop",
		Ours:   "Counts the trips exactly",
	},
	{
		Name:   "forwarded-twice",
		Rules:  []string{"WhileMoveIfDown"},
		When:   "`scf.condition` forwards a result of the `scf.if` twice",
		Theirs: "Gives the second the else value",
		Ours:   "Gives both the then value",
	},
	{
		Name: "atan2-of-zeros", Given: "math.atan2",
		Rules:  []string{"FoldConstants"},
		When:   "both operands of `math.atan2` are zero",
		Theirs: "Gives NaN",
		Ours:   "Gives 0.0, as the compiled program does",
	},
	{
		Name: "weak-callee", Given: "weak",
		Rules:  []string{"--sccp"},
		When:   "the linker picks another body for a `weak` or `linkonce` function",
		Theirs: "Puts the constant that this body returns in the callers",
		Ours:   "Does not follow the call",
	},
	NestedIfOnPoison,
}}
