package departure

// The departures that a rule gives as its reason for declining.
var (
	WarpReadPastWrite = &Departure{
		Name: "read-past-write", Given: "transfer_read",
		Rules:  []string{"WarpOpTransferRead"},
		When:   "{a later op of the region} writes what is read",
		Theirs: "Reads after it",
		Ours:   "It stays",
	}
	WarpLaneValue = &Departure{
		Name: "lane-value", Given: "warp_execute",
		Rules: []string{
			"WarpOpForwardOperand", "WarpOpTransferRead", "WarpOpTransferWrite", "WarpOpCreateMask",
		},
		When:   "{a value from outside} differs from lane to lane",
		Theirs: "Gives each lane its own, not lane 0's",
		Ours:   "It stays",
	}
	WarpHoistedTrap = &Departure{
		Name: "trap-on-other-lane", Given: "warp_execute",
		Rules:  []string{"HoistUniform"},
		When:   "{an operand} makes the op trap on another lane than 0",
		Theirs: "Runs it on all lanes",
		Ours:   "It stays",
	}
	OddButterfly = &Departure{
		Name: "odd-butterfly", Given: "vector.reduction",
		Rules:  []string{"WarpOpReduction"},
		When:   "a lane has no partner",
		Theirs: "Shuffles with lanes that do not exist, if their number is no power of two",
		Ours:   "It stays",
	}
	WarpScalable = &Departure{
		Name: "lowered-scalable", Given: "<[",
		Rules:  []string{"WarpOpToScfIfPattern"},
		When:   "vscale is more than 1",
		Theirs: "Passes a scalable vector through a buffer of its least size",
		Ours:   "Does not apply",
	}
)

var warps = Area{"Warp distribution", []*Departure{
	{
		Name:   "owner-of-element",
		Rules:  []string{"WarpOpExtractScalar", "WarpOpInsertScalar"},
		When:   "the element is not the first of its lane",
		Theirs: "Rounds up to the next lane",
		Ours:   "Picks the lane that holds it",
	},
	WarpReadPastWrite,
	{
		Name:   "three-dimensions",
		Rules:  []string{"WarpOpTransferRead", "WarpOpCreateMask"},
		When:   "lanes share out three dimensions",
		Theirs: "Divides the lane's number too often for the outermost",
		Ours:   "Splits the number in row-major order",
	},
	{
		Name:   "dealt-and-whole",
		Rules:  []string{"WarpOpElementwise", "WarpOpCopyElementwise"},
		When:   "a value is needed both dealt out and whole",
		Theirs: "Reuses the result of the other type, which is invalid",
		Ours:   "Yields it twice",
	},
	WarpLaneValue,
	WarpHoistedTrap,
	{
		Name: "missing-barrier", Given: "transfer_write",
		Rules:  []string{"WarpOpTransferRead", "WarpOpTransferWrite", "WarpOpToScfIfPattern"},
		When:   "one lane writes what another reads or writes, and they are not in step",
		Theirs: "Puts no barrier between them",
		Ours:   "Puts one there, unless the write needs a reduction of all that was read",
	},
	{
		Name:   "whole-step",
		Rules:  []string{"WarpOpStep"},
		When:   "every lane gets the whole vector",
		Theirs: "Gives each its own number throughout",
		Ours:   "Gives each 0, 1, 2 and so on",
	},
	{
		Name:   "cast-adds-dimension",
		Rules:  []string{"WarpOpShapeCast"},
		When:   "the cast adds a dimension",
		Theirs: "Makes a warp op that is invalid",
		Ours:   "Deals the source out to match",
	},
	OddButterfly,
	{
		Name:   "lowered-two-dimensions",
		Rules:  []string{"WarpOpToScfIfPattern"},
		When:   "lanes share out two dimensions",
		Theirs: "Uses the lane's number as the coordinate in both, out of bounds",
		Ours:   "Splits the number",
	},
	{
		Name:   "lowered-one-buffer",
		Rules:  []string{"WarpOpToScfIfPattern"},
		When:   "two values have one type",
		Theirs: "Passes both through one buffer",
		Ours:   "Gives each a buffer",
	},
	WarpScalable,
}}
