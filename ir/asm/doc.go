// Package asm turns MLIR text into IR and back, as mlir-opt does. Start with [Parse] and [Print].
//
// # Formats
//
// An op's custom syntax is its [ir.OpDef] Format, in the language of MLIR's declarative assembly formats:
//
//	`keyword` `,` `->`       literals; `` removes a space, ` ` adds one, `\n` starts a line
//	$name                    an operand group, attribute, region or successor
//	type($name)              the types of an operand or result group
//	operands results regions successors   all of them; also type(operands), type(results)
//	functional-type($a, $b)  (types of a) -> types of b
//	attr-dict                the attributes not shown elsewhere; attr-dict-with-keyword puts `attributes` first
//	qualified($attr)         a dialect attribute with its #dialect.mnemonic
//	(`a` $x^)?  (...):(...)? an optional group, shown if its anchor ^ is present; with an alternative
//	oilist(`a` $x | `b` $y)  clauses in any order, each shown if its first variable is present
//	custom<Name>($x, ...)    a hand-written part; see [Directive]
//
// Types that the format does not spell come from the op's type rules and traits, from a kind that allows one type,
// or from its Infer function. An op that no format can describe attaches [Custom].
//
// # Errors
//
// The methods of [Parser] do not return errors. They stop the parse, and [Parse] returns the diagnostic.
package asm
