package ir

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// reaches reports whether a path leads from the entry to target without passing avoided.
func reaches(entry, target, avoided *Block) bool {
	seen := map[*Block]bool{avoided: true}
	for stack := []*Block{entry}; len(stack) > 0; {
		b := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !seen[b] {
			seen[b], stack = true, append(stack, b.Successors()...)
		}
	}
	return seen[target] && target != avoided
}

func TestDominanceFollowsItsDefinition(t *testing.T) {
	jump := UnregisteredOp("my.jump")
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		var r Region
		blocks := make([]*Block, 2+random.IntN(12))
		for i := range blocks {
			blocks[i] = NewBlock()
			r.Append(blocks[i])
		}
		for _, b := range blocks {
			targets := make([]*Block, random.IntN(4))
			for i := range targets {
				targets[i] = blocks[1+random.IntN(len(blocks)-1)]
			}
			b.Append(NewOp(&State{Def: jump, Successors: targets}))
		}
		tree := NewDomTree(&r)
		for i, a := range blocks {
			for j, b := range blocks {
				if want := !reaches(blocks[0], b, a); tree.Dominates(a, b) != want {
					t.Fatalf("seed %d: whether block %d dominates %d should be %v", seed, i, j, want)
				}
			}
		}
	}
}

func TestSplicingOperandsKeepsUsesRight(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := NewBlock(I1, I1, I1).Args()
	op := NewOp(&State{Def: UnregisteredOp("my.op")})
	var want []*Value
	for range 2000 {
		start := random.IntN(len(want) + 1)
		n, with := random.IntN(len(want)-start+1), values[random.IntN(4):]
		op.spliceOperands(start, n, with)
		want = slices.Replace(want, start, start+n, with...)
		if !slices.Equal(op.Operands(), want) {
			t.Fatalf("operands are %v, want %v", op.Operands(), want)
		}
		uses := 0
		for _, v := range values {
			for use := range v.Uses() {
				uses++
				if use.Owner() != op || want[use.Index()] != v {
					t.Fatalf("use %d is on the wrong list", use.Index())
				}
			}
		}
		if uses != len(want) {
			t.Fatalf("%d uses for %d operands", uses, len(want))
		}
	}
}

func TestOrderSurvivesInsertionsAtOnePlace(t *testing.T) {
	def, b := UnregisteredOp("my.op"), NewBlock()
	b.Append(NewOp(&State{Def: def}))
	b.Append(NewOp(&State{Def: def}))
	for range 200 {
		op := NewOp(&State{Def: def})
		b.InsertBefore(b.Last(), op)
		if !op.Prev().IsBefore(op) || !op.IsBefore(b.Last()) {
			t.Fatal("an inserted op is out of order")
		}
	}
}
