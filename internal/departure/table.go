package departure

const (
	licm       = "--loop-invariant-code-motion"
	affineLICM = "--affine-loop-invariant-code-motion"
	subsets    = "--loop-invariant-subset-hoisting"
)

// The departures of hoisting.
var (
	TrapInSkippedLoop = &Departure{
		Name: "trap-in-skipped-loop", Rules: []string{licm, affineLICM},
		When:   "the op would trap, and the loop does not run",
		Theirs: "Hoists a remainder, an affine division, a `tensor.extract` or the like", Ours: stays,
	}
	EndlessLoop = &Departure{
		Name: "endless-loop", Rules: []string{affineLICM},
		When:   "the inner loop would never end, and the outer one does not run",
		Theirs: "Hoists the inner loop", Ours: stays,
	}
	TrapPastGuard = &Departure{
		Name: "trap-past-guard", Rules: []string{licm, affineLICM, subsets},
		When:   "the run does not get past {an assertion or a call} to the op",
		Theirs: "Hoists the op above it", Ours: stays,
	}
	BranchOnPoison = &Departure{
		Name: "branch-on-poison", Rules: []string{licm, affineLICM},
		When:   "a condition or bound is poison, and the loop around it does not run",
		Theirs: "Hoists the branch", Ours: stays,
	}
	StoreInSkippedLoop = &Departure{
		Name: "store-in-skipped-loop", Rules: []string{affineLICM}, Given: "store",
		When:   "the loop around the store does not run",
		Theirs: "Stores all the same", Ours: stays,
	}
	LoadInSkippedLoop = &Departure{
		Name: "load-in-skipped-loop", Rules: []string{affineLICM}, Given: "load",
		When:   "the element is not there, and the loop does not run",
		Theirs: "Loads it all the same", Ours: stays,
	}
	Overlap = &Departure{
		Name: "overlap", Rules: []string{affineLICM}, Given: "memref",
		When:   "{one argument, global or view} and {another} overlap",
		Theirs: "Hoists an access to one, though the loop writes the other", Ours: stays,
	}
	HiddenWrite = &Departure{
		Name: "hidden-write", Rules: []string{affineLICM}, Given: "memref",
		When:   "{a call} reaches {a buffer} through a global or an address that escaped",
		Theirs: "Hoists an access to the buffer", Ours: stays,
	}
	PaddedRead = &Departure{
		Name: "padded-read", Rules: []string{subsets}, Given: "transfer_read",
		When:   "{the tensor} is smaller than the box that is read",
		Theirs: "Carries the elements that each read would have padded", Ours: stays,
	}
	SubsetInSkippedLoop = &Departure{
		Name: "subset-in-skipped-loop", Rules: []string{subsets},
		When:   "the part lies outside the tensor, and the loop does not run",
		Theirs: "Takes the part and puts it back all the same", Ours: stays,
	}
)

const stays = "It stays"
