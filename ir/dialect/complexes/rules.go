package complexes

import (
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/dialect/arith"
)

func attachRules() {}

func hasFlags(op *ir.Op) bool { return arith.FastMath.Value(op.Attr("fastmath")) != 0 }
