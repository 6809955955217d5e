package canonicalize

import (
	"slices"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

// Fold is --fold, and SingleFold the same pass under mlir-opt's name.
var (
	Fold       = foldPass("fold", false)
	SingleFold = foldPass("test-single-fold", true)
)

func foldPass(name string, hidden bool) *pass.Pass {
	return &pass.Pass{
		Name:    name,
		Hidden:  hidden,
		Summary: "Folds each op once, last first, with no patterns, and then erases unused constants.",
		Options: []pass.Option{
			{Name: "max-iterations", Default: "1", Summary: "The most times to fold an op that changes in place."},
		},
		Patterns: allFolds,
		New: func(s pass.Settings) (*pass.Instance, error) {
			iterations := s.Int("max-iterations")
			return &pass.Instance{
				Local: true,
				Rules: func(op *ir.Op) []*rewrite.Pattern { return rewrite.FoldsOf(op.Def()) },
				Run: func(env *pass.Env, op *ir.Op) error {
					foldOnce(env.Rewriter, op, iterations)
					return nil
				},
			}, nil
		},
	}
}

func foldOnce(rw *rewrite.Rewriter, root *ir.Op, iterations int) {
	folder := rewrite.NewFolder(rw)
	ops := slices.Collect(root.PreOrder())[1:]
	if slices.ContainsFunc(ops, rewrite.MayBeInCycle) {
		ops = slices.DeleteFunc(ops, new(rewrite.Cycles).Behind)
	}
	for _, op := range slices.Backward(ops) {
		if !op.Erased() {
			folder.TryToFold(op, iterations)
		}
	}
	for op := range root.PostOrder() {
		if op.Def().Constant != nil && op.Unused() {
			rw.Try(rewrite.EraseDead, op)
		}
	}
}
