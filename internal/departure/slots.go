package departure

// The departures that a rule gives as its reason for declining.
var (
	LostPadding = &Departure{
		Name: "lost-padding", Given: "llvm.intr.mem",
		Rules:  []string{"--sroa", "--mem2reg"},
		When:   "a copy carries data in the padding, as that of a C union may",
		Theirs: "Copies only the fields",
		Ours:   "Leaves the slot whole",
	}
	EscapedField = &Departure{
		Name: "escaped-field", Given: "llvm.getelementptr",
		Rules:  []string{"--sroa"},
		When:   "another field is reached from the address that is stored",
		Theirs: "Splits the slot",
		Ours:   "Leaves it whole",
	}
)

var slots = Area{"mem2reg, sroa and the llvm dialect", []*Departure{
	{
		Name: "debug-value-before-cast", Given: "dbg.declare",
		Rules:  []string{"AddDebugValues"},
		When:   "a value of another type is stored to a declared slot",
		Theirs: "Puts the `dbg.value` before the cast that it uses, which is invalid",
		Ours:   "Puts it after",
	},
	{
		Name: "partial-store-at-merge", Given: "llvm.store",
		Rules:  []string{"PlaceBlockArguments"},
		When:   "part of a slot is stored where two paths meet",
		Theirs: "Adds no block argument, so the other bytes come from the wrong store",
		Ours:   "Counts a partial store as a read",
	},
	{
		Name: "poison-in-other-bytes", Given: "llvm.store",
		Rules:  []string{"ComputeStoredValues", "ForwardLoad"},
		When:   "some bytes of a slot are poison, and others are used",
		Theirs: "Joins them in one integer, which is all poison",
		Ours:   "Freezes the pieces first",
	},
	{
		Name: "slot-in-loop", Given: "memref.alloca",
		Rules:  []string{"PlaceBlockArguments"},
		When:   "a `memref.alloca` in a loop's block is loaded, then stored",
		Theirs: "Uses the initial value before it is defined, which is invalid",
		Ours:   "Gives each iteration a new slot",
	},
	{
		Name: "nested-layout", Given: "\"big\"",
		Rules:  []string{"--mem2reg"},
		When:   "a nested module has another byte order than the one around it",
		Theirs: "Uses the outer module's layout",
		Ours:   "Uses the nearest layout",
	},
	{
		Name: "unaligned-copy", Given: "llvm.intr.mem",
		Rules:  []string{"ComputeStoredValues", "ForwardLoad"},
		When:   "the other end of a copy is not aligned for the type of the slot",
		Theirs: "Makes a load or store that promises it is",
		Ours:   "Promises only the alignment that is known",
	},
	LostPadding,
	{
		Name: "lost-alignment", Given: "alignment",
		Rules:  []string{"SplitSlot"},
		When:   "an access relies on the alignment of the whole slot",
		Theirs: "Gives each part only that of its type",
		Ours:   "Keeps it on the part",
	},
	EscapedField,
	{
		Name: "assembly-clobber", Given: "llvm.inline_asm",
		Rules:  []string{"--canonicalize", "--cse"},
		When:   "assembly without `has_side_effects` clobbers memory or has an indirect operand",
		Theirs: "Erases it if its result is unused",
		Ours:   "Keeps it",
	},
}}
