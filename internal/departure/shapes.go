package departure

// The departures that a rule gives as its reason for declining.
var (
	EarlyShapeLoad = &Departure{
		Name: "early-shape-load", Given: "memref.reshape",
		Rules:  []string{"DimOfMemRefReshape"},
		When:   "{the index} is out of range where the `memref.dim` does not run",
		Theirs: "Loads the size right after the reshape",
		Ours:   "Does not apply",
	}
	EarlyAlloca = &Departure{
		Name: "early-alloca", Given: "alloca_scope",
		Rules:  []string{"AllocaScopeHoister"},
		When:   "the size is negative where the allocation does not run",
		Theirs: "Allocates before the branch",
		Ours:   "It stays",
	}
	RepeatedFreeze = &Departure{
		Name: "repeated-freeze", Given: "llvm.freeze",
		Rules:  []string{"ExtractFromTensorGenerate"},
		When:   "the body freezes poison, and one element is read twice",
		Theirs: "Freezes anew for each read, so that the two may differ",
		Ours:   "Does not apply",
	}
)

var shapes = Area{"memref, tensor and affine", []*Departure{
	{
		Name: "dropped-dimension", Given: "_slice",
		Rules:  []string{"OpWithOffsetSizesAndStridesConstantArgumentFolder"},
		When:   "a slice drops a dimension, and an earlier size becomes 1",
		Theirs: "Drops the earlier dimension instead",
		Ours:   "Drops the same dimension as before",
	},
	{
		Name:   "tighter-bound",
		Rules:  []string{"CancelLinearizeOfDelinearizePortion"},
		When:   "the `linearize_index` has a tighter outer bound than a split that has other users",
		Theirs: "Gives the split that bound",
		Ours:   "Keeps the bound of the split",
	},
	EarlyShapeLoad,
	RepeatedFreeze,
	{
		Name: "effect-in-pad", Given: "tensor.pad",
		Rules:  []string{"--cse", "--loop-invariant-code-motion"},
		When:   "the region of a `tensor.pad` touches memory",
		Theirs: "Counts the op as touching none",
		Ours:   "Counts what the region does",
	},
	EarlyAlloca,
}}
