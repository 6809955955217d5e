package departure

// The departures that a rule gives as its reason for declining.
var (
	TrapInSkippedLoop = &Departure{
		Name:   "trap-in-skipped-loop",
		Rules:  []string{"--loop-invariant-code-motion", "--affine-loop-invariant-code-motion"},
		When:   "the op would trap, and the loop does not run",
		Theirs: "Hoists a remainder, an affine division, a `tensor.extract` or the like",
		Ours:   "It stays",
	}
	EndlessLoop = &Departure{
		Name:   "endless-loop",
		Rules:  []string{"--affine-loop-invariant-code-motion"},
		When:   "the inner loop would never end, and the outer one does not run",
		Theirs: "Hoists the inner loop",
		Ours:   "It stays",
	}
	TrapPastGuard = &Departure{
		Name: "trap-past-guard",
		Rules: []string{
			"--loop-invariant-code-motion", "--affine-loop-invariant-code-motion",
			"--loop-invariant-subset-hoisting", "HoistUniform",
		},
		When:   "the run does not get past {an assertion or a call}",
		Theirs: "Moves an op that may trap above it",
		Ours:   "It stays",
	}
	BranchOnPoison = &Departure{
		Name:   "branch-on-poison",
		Rules:  []string{"--loop-invariant-code-motion", "--affine-loop-invariant-code-motion"},
		When:   "a condition or bound is poison, and the loop around it does not run",
		Theirs: "Hoists the branch",
		Ours:   "It stays",
	}
	StoreInSkippedLoop = &Departure{
		Name: "store-in-skipped-loop", Given: "store",
		Rules:  []string{"--affine-loop-invariant-code-motion"},
		When:   "the loop around the store does not run",
		Theirs: "Stores all the same",
		Ours:   "It stays",
	}
	LoadInSkippedLoop = &Departure{
		Name: "load-in-skipped-loop", Given: "load",
		Rules:  []string{"--affine-loop-invariant-code-motion"},
		When:   "the element is not there, and the loop does not run",
		Theirs: "Loads it all the same",
		Ours:   "It stays",
	}
	Overlap = &Departure{
		Name: "overlap", Given: "memref",
		Rules:  []string{"--affine-loop-invariant-code-motion"},
		When:   "{one argument, global or view} and {another} overlap",
		Theirs: "Hoists an access to one, though the loop writes the other",
		Ours:   "It stays",
	}
	HiddenWrite = &Departure{
		Name: "hidden-write", Given: "memref",
		Rules:  []string{"--affine-loop-invariant-code-motion"},
		When:   "{a call} reaches {a buffer} through a global or an address that escaped",
		Theirs: "Hoists an access to the buffer",
		Ours:   "It stays",
	}
	PaddedRead = &Departure{
		Name: "padded-read", Given: "transfer_read",
		Rules:  []string{"--loop-invariant-subset-hoisting"},
		When:   "{the tensor} is smaller than the box that is read",
		Theirs: "Carries the elements that each read would have padded",
		Ours:   "It stays",
	}
	SubsetInSkippedLoop = &Departure{
		Name:   "subset-in-skipped-loop",
		Rules:  []string{"--loop-invariant-subset-hoisting"},
		When:   "the part lies outside the tensor, and the loop does not run",
		Theirs: "Takes the part and puts it back all the same",
		Ours:   "It stays",
	}
)

var hoisting = Area{"Hoisting", []*Departure{
	TrapInSkippedLoop,
	EndlessLoop,
	TrapPastGuard,
	BranchOnPoison,
	{
		Name: "captured-value", Given: "scf.if",
		Rules:  []string{"--affine-loop-invariant-code-motion"},
		When:   "a region of the op uses a value of the iteration",
		Theirs: "Hoists the op, which is invalid",
		Ours:   "It stays",
	},
	StoreInSkippedLoop,
	LoadInSkippedLoop,
	Overlap,
	HiddenWrite,
	PaddedRead,
	SubsetInSkippedLoop,
}}
