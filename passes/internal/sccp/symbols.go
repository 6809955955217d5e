package sccp

import (
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/lazy"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/pass"
)

var eraseSymbols = &rewrite.Pattern{
	Kind: rewrite.KindDead, Name: "EraseDeadSymbol",
	Summary: "The symbol is private and nothing live refers to it, so it goes, with any that only it keeps in a cycle.",
}

// SymbolDCE is --symbol-dce.
var SymbolDCE = &pass.Pass{
	Name:     "symbol-dce",
	Summary:  "Erases private functions and other symbols that nothing public needs.",
	Patterns: func(*ir.Registry) []*rewrite.Pattern { return []*rewrite.Pattern{eraseSymbols} },
	New:      pass.Always(pass.Instance{Run: eraseDeadSymbols}),
}

// A symbolGraph tells which ops of symbol tables need which.
type symbolGraph struct {
	members []*ir.Op
	needs   map[*ir.Op][]*ir.Op // nil stands for the world outside
}

func eraseDeadSymbols(env *pass.Env, root *ir.Op) error {
	if !root.Has(ir.SymbolTable) {
		return root.Errorf("is not a symbol table, so symbol-dce cannot run on it")
	}
	g := symbolGraph{needs: map[*ir.Op][]*ir.Op{}}
	g.addTable(root, nil, false)
	live, users := map[*ir.Op]bool{}, map[*ir.Op][]*ir.Op{}
	reach(nil, g.needs, live, func(*ir.Op) {})
	for _, op := range g.members {
		for _, needed := range g.needs[op] {
			users[needed] = append(users[needed], op)
		}
	}
	// Users go first, so that no snapshot refers to a symbol that is gone. Those of a cycle go together.
	var order []*ir.Op
	for _, op := range g.members {
		reach(op, g.needs, live, func(dead *ir.Op) { order = append(order, dead) })
	}
	erased := map[*ir.Op]bool{}
	for _, op := range slices.Backward(order) {
		if op.Erased() {
			continue
		}
		env.Rewriter.Do(eraseSymbols.On(op), func() {
			reach(op, users, erased, func(dead *ir.Op) {
				if !dead.Erased() {
					env.Rewriter.Erase(dead)
				}
			})
		})
	}
	return nil
}

// reach visits op and all that its edges lead to, in post-order, unless they were seen before.
func reach(op *ir.Op, edges map[*ir.Op][]*ir.Op, seen map[*ir.Op]bool, visit func(*ir.Op)) {
	if seen[op] {
		return
	}
	seen[op] = true
	for _, next := range edges[op] {
		reach(next, edges, seen, visit)
	}
	visit(op)
}

// addTable adds the members of a table that lives as long as holder does. If it is hidden, not even its public
// symbols can be reached from outside.
func (g *symbolGraph) addTable(table, holder *ir.Op, hidden bool) {
	for _, r := range table.Regions() {
		for b := range r.Blocks() {
			for op := range b.Ops() {
				g.addMember(op, table, holder, hidden)
			}
		}
	}
}

func (g *symbolGraph) addMember(op, table, holder *ir.Op, hidden bool) {
	isSymbol := op.Has(ir.Symbol) && op.SymbolName() != "" && op.Unused()
	g.members = append(g.members, op)
	if !isSymbol || !hidden && !isPrivate(op) {
		g.needs[holder] = append(g.needs[holder], op)
	}
	op.Walk(func(inner *ir.Op) bool {
		for _, attr := range inner.Attrs() {
			g.addReferences(op, table, attr.Value)
		}
		g.addReferences(op, table, inner.Properties())
		if inner.Has(ir.SymbolTable) {
			g.addTable(inner, op, hidden || isPrivate(inner))
		}
		return !inner.Has(ir.SymbolTable)
	})
}

// symbolUse matches a reference like @a::@"b" in an attribute's text, which is all there is of an unknown attribute.
var symbolUse = lazy.Regexp(`(::)?@([\w$.]+|"[^"]*")`)

func (g *symbolGraph) addReferences(user, table *ir.Op, a ir.Attr) {
	need := func(scope *ir.Op, name string) *ir.Op {
		if scope == nil || scope.Symbol(name) == nil {
			return nil
		}
		g.needs[user] = append(g.needs[user], scope.Symbol(name))
		return scope.Symbol(name)
	}
	switch a := a.(type) {
	case nil, ir.IntAttr, ir.FloatAttr, ir.StringAttr, ir.TypeAttr, ir.EnumAttr, *ir.DenseElements, *ir.DenseArray:
	case ir.SymbolRef:
		g.addReferences(user, need(table, a.Name), a.Nested)
	default:
		scope := table
		for _, match := range symbolUse().FindAllStringSubmatch(a.String(), -1) {
			if match[1] == "" {
				scope = table
			}
			scope = need(scope, strings.Trim(match[2], `"`))
		}
	}
}

func isPrivate(symbol *ir.Op) bool { return symbol.StringAttr(ir.VisibilityAttr) == "private" }
