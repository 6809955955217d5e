package arith

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/term"
)

// The words in which the rules are written.
var (
	x, y, z, cond = term.Variable("x"), term.Variable("y"), term.Variable("z"), term.Variable("cond")
	a             = term.OfKind[ir.IntAttr]("a scalar constant").Named("a")
	b             = term.OfKind[ir.IntAttr]("a scalar constant").Named("b")

	zero, one, ones = term.Zero, term.One, term.AllOnes
	yes, no         = term.Exactly(ir.True), term.Exactly(ir.False)

	fold, pattern, apply = term.Fold, term.Pattern, term.Operator
	identity, absorbing  = term.Identity, term.Absorbing

	addi, subi, muli, andi, xori = apply(AddI), apply(SubI), apply(MulI), apply(AndI), apply(XOrI)
	extui, extsi, trunci         = apply(extUI), apply(extSI), apply(truncI)
	cmpi, cmpf, choose           = apply(CmpI), apply(cmpF), apply(Select)

	sameTypes, givesTypeOfX, sharedFlags = term.SameTypes(x, y), term.GivesTypeOf(x), term.Shared(overflowAttr)
)

func not(t *term.Term) *term.Term { return xori(t, ones) }

func asks(predicates ...Predicate) term.Condition { return term.OneOf(predicateAttr, predicates...) }
