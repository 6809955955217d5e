package departure

// The departures that a rule gives as its reason for declining.
var (
	MaskedElement = &Departure{
		Name: "masked-element", Given: "vector.mask",
		Rules:  []string{"ElideSingleElementReduction"},
		When:   "the mask of the one element is clear",
		Theirs: "Gives the element",
		Ours:   "Does not apply",
	}
	RearrangedBroadcast = &Departure{
		Name: "rearranged-broadcast", Given: "vector.shape_cast",
		Rules:  []string{"ShapeCastBroadcastFolder"},
		When:   "the elements of {the source} differ, and the cast moves them",
		Theirs: "Makes one broadcast",
		Ours:   "Does not apply",
	}
	ScalableInBounds = &Departure{
		Name: "scalable-in-bounds", Given: "<[",
		Rules:  []string{"TransferInBounds"},
		When:   "vscale is more than 1, and the vector no longer fits",
		Theirs: "Marks the transfer as in bounds",
		Ours:   "Leaves it",
	}
	ScalableUnit = &Departure{
		Name: "scalable-unit", Given: "[1]x",
		Rules: []string{
			"StepCompareFolder", "ElideSingleElementReduction", "ElideUnitDimsInMultiDimReduction",
		},
		When:   "vscale is more than 1",
		Theirs: "Counts the elements of a scalable vector as if it were 1",
		Ours:   "Does not apply",
	}
)

var vectors = Area{"The vector dialect", []*Departure{
	{
		Name: "masked-unit-reduction", Given: "vector.mask",
		Rules:  []string{"ElideUnitDimsInMultiDimReduction"},
		When:   "the reduction is masked",
		Theirs: "Gives the source's element where the mask is clear",
		Ours:   "Gives the accumulator",
	},
	{
		Name: "reduction-of-nothing", Given: "[]",
		Rules:  []string{"ElideUnitDimsInMultiDimReduction"},
		When:   "a `vector.multi_reduction` reduces no dimension of a row",
		Theirs: "Gives the source, without the accumulator",
		Ours:   "Combines the two",
	},
	MaskedElement,
	RearrangedBroadcast,
	{
		Name:   "wrapped-mask-bound",
		Rules:  []string{"StridedSliceCreateMaskFolder"},
		When:   "the mask's bound is next to the most negative index",
		Theirs: "Subtracts the offset, which wraps around and sets the mask",
		Ours:   "Raises the bound to 0 first",
	},
	ScalableInBounds,
	{
		Name: "negative-in-bounds", Given: "constant -",
		Rules:  []string{"TransferInBounds"},
		When:   "a transfer starts at a negative index",
		Theirs: "Marks it as in bounds",
		Ours:   "Leaves it",
	},
	ScalableUnit,
	{
		Name: "permuted-boxes", Given: "permutation_map",
		Rules:  []string{"ReadAfterWrite", "FoldWaw"},
		When:   "two boxes overlap along a dimension that the permutation map picks",
		Theirs: "Ignores the map, and counts them as apart",
		Ours:   "Follows the map",
	},
	{
		Name: "masked-twin", Given: "vector.mask",
		Rules:  []string{"--cse"},
		When:   "a masked op follows the same one without a mask",
		Theirs: "Merges them",
		Ours:   "Keeps both",
	},
}}
