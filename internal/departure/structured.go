package departure

// The departures in linalg, bufferization and complex.
var (
	DiagonalCopy = &Departure{
		Name: "diagonal-copy", Given: "linalg.generic",
		Rules:  []string{"EraseIdentityLinalgOp"},
		When:   "the maps are equal but reach only some elements, as `(i) -> (i, i)` does",
		Theirs: "Replaces the result by the whole input",
		Ours:   "Does not apply",
	}
	EarlyCast = &Departure{
		Name: "early-cast", Given: "tensor.cast",
		Rules:  []string{"FoldTensorCastConsumerOp"},
		When:   "{an op} between the linalg op and the cast stops the program before a cast that would fail",
		Theirs: "Casts the output before the linalg op",
		Ours:   "Does not apply",
	}
	StridedPadding = &Departure{
		Name: "strided-padding", Given: "tensor.pad",
		Rules:  []string{"FoldInsertPadIntoFill"},
		When:   "a tensor that is padded at its start is inserted with a stride other than 1",
		Theirs: "Adds the padding to the offset without the stride",
		Ours:   "Does not apply",
	}
	WrittenBuffer = &Departure{
		Name: "written-buffer", Given: "to_buffer",
		Rules:  []string{"LoadOfToBuffer", "ToBufferToTensorFolding"},
		When:   "{an op} writes the buffer first",
		Theirs: "Loads from the tensor, or copies the buffer later than it was read",
		Ours:   "Does not apply",
	}
	ComplexIdentity = &Departure{
		Name: "complex-identity", Given: "complex.",
		Rules:  []string{"FoldComplexIdentity"},
		When:   "a part of {the operand} is -0 or infinite",
		Theirs: "Takes `z + 0`, `z * 1` and `z / 1` to be `z`",
		Ours:   "Folds if the fastmath flags allow it, or the operands are constants for which it holds",
	}
	ComplexInverse = &Departure{
		Name: "complex-inverse", Given: "complex.",
		Rules:  []string{"FoldComplexInverse"},
		When:   "the first op rounds or overflows, or `log` takes another branch",
		Theirs: "Takes `z - w + w`, `z + w - w`, `log(exp(z))` and `exp(log(z))` to be `z`",
		Ours:   "Folds if the fastmath flags allow it, or the operands are constants for which it holds",
	}
)

var structured = Area{"linalg, bufferization and complex", []*Departure{
	DiagonalCopy, EarlyCast, StridedPadding, WrittenBuffer, ComplexIdentity, ComplexInverse,
}}
