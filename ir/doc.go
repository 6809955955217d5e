// Package ir is MLIR's data model: ops that hold regions of blocks of ops, the values that connect them, and their
// types, attributes and locations. It also holds what generic passes ask of an op: traits, effects, control flow,
// symbols, dominance and validity.
//
// Start with [Op] and [OpDef]. An OpDef declares a kind of op once; the subpackages asm, rewrite, interp and slot
// attach behaviour to it through a [Hook]. Passes know an op by its interfaces ([As]), and ask [Aliases], [MayBePoison]
// and [FirstTrapping] before they move it.
//
// Types and attributes are immutable and compare with ==. Those that are pointers come from their constructors,
// which intern them; never build or change one by hand.
//
// The methods here that change IR tell nobody. A pass changes IR through a rewrite.Rewriter, so that it is observed.
package ir
