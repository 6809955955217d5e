package departure

var scripts = Area{"Transform scripts", []*Departure{
	{
		Name: "unrolled-empty-loop", Given: "loop.unroll",
		Rules:  []string{"--transform-interpreter"},
		When:   "an unrolled `scf.for` has unknown bounds, and the lower is the larger",
		Theirs: "Runs the second loop",
		Ours:   "Counts from the larger bound, so neither runs",
	},
	{
		Name: "unrolled-step-wraps", Given: "loop.unroll",
		Rules:  []string{"--transform-interpreter"},
		When:   "an unknown step times the factor wraps around",
		Theirs: "Uses the wrapped step",
		Ours:   "Leaves all the work to the second loop",
	},
	{
		Name: "unrolled-bound-wraps", Given: "loop.unroll",
		Rules:  []string{"--transform-interpreter"},
		When:   "an unknown upper bound is near the end of its type",
		Theirs: "Lets the first loop's bound wrap around",
		Ours:   "Takes only strides that end within the bound",
	},
	{
		Name: "unrolled-empty-affine-loop", Given: "loop.unroll",
		Rules:  []string{"--transform-interpreter"},
		When:   "an unrolled `affine.for` has unknown bounds, and the lower is the larger",
		Theirs: "Runs the second loop",
		Ours:   "Starts the second loop no lower than the first",
	},
	{
		Name: "consumed-in-callee", Given: "transform.include",
		Rules:  []string{"--transform-interpreter"},
		When:   "an included sequence unrolls the loop around its read-only argument",
		Theirs: "Leaves the caller's handle in use, though its op may be gone",
		Ours:   "Using it is an error",
	},
	{
		Name: "stale-handle-yielded", Given: "transform.yield",
		Rules:  []string{"--transform-interpreter"},
		When:   "a handle that is yielded points into a loop that was unrolled",
		Theirs: "Hands it on",
		Ours:   "An error",
	},
}}
