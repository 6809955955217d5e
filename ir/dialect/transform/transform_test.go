package transform

import (
	"slices"
	"strings"
	"testing"

	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
	"github.com/irexplorer/irexplorer/ir/dialect/builtin"
)

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

func TestWhatLacksAnInterfaceIsNotRegistered(t *testing.T) {
	e := newExtender()
	e.op(&ir.OpDef{Name: "transform.idle", Effects: handlesOnly}, script.Matches)
	wantError(t, e.err, "transform.idle must apply")
	e.op(&ir.OpDef{Name: "transform.secretive"}, script.Applies)
	wantError(t, e.err, "transform.secretive must declare its effects")
	if len(e.dialect.Ops()) > 0 {
		t.Error("the dialect took what it refused")
	}
}

// parseWith parses one use of an op that takes two handles and gives a result, in a dialect that has only that op.
func parseWith(role script.Role, declared func(*ir.Op) ([]ir.Effect, bool), resultType string) (*ir.Op, error) {
	e := newExtender()
	asm.TypeSyntax.AttachTo(e.dialect, typeSyntax())
	e.op(&ir.OpDef{
		Name: "transform.probe", Effects: declared,
		Operands: []ir.ValueSpec{ir.Variadic("in", anyHandle)}, Results: []ir.ValueSpec{ir.One("out", anyHandle)},
	}, role)
	file, err := asm.Parse("in.mlir", []byte(`
		%a, %b = "test.source"() : () -> (!transform.any_op, !transform.any_op)
		"transform.probe"(%a, %b) : (!transform.any_op, !transform.any_op) -> `+resultType),
		asm.Config{Registry: ir.NewRegistry(builtin.Dialect(), e.dialect), AllowUnregistered: true})
	if err != nil {
		return nil, err
	}
	return file.Module.Body().Last(), nil
}

func TestAnOpMustSayWhatItDoesToEachHandle(t *testing.T) {
	onOperands := func(kinds ir.EffectKind) func(*ir.Op, int) ir.EffectKind {
		return func(*ir.Op, int) ir.EffectKind { return kinds }
	}
	forgetsResult := func(op *ir.Op) ([]ir.Effect, bool) {
		return []ir.Effect{{Kind: ir.Reads, On: op.Operand(0)}, {Kind: ir.Reads, On: op.Operand(1)}}, true
	}
	for fault, declared := range map[string]func(*ir.Op) ([]ir.Effect, bool){
		"whether it reads or consumes operand #0": effects(always(reads), onOperands(0)),
		"cannot produce its operand #0":           effects(always(reads), onOperands(produces)),
		"must say that it modifies the payload":   effects(always(reads), consumesFirst),
		"does not say that it produces result #0": forgetsResult,
	} {
		_, err := parseWith(script.Applies, declared, "!transform.any_op")
		wantError(t, err, fault)
	}
}

func TestConsumedOperands(t *testing.T) {
	op, err := parseWith(script.Applies, replaces, "!transform.any_op")
	if err != nil {
		t.Fatal(err)
	}
	if got := script.ConsumedOperands(op); !slices.Equal(got, []int{0}) {
		t.Errorf("got %v, want the first operand alone", got)
	}
}

func TestAParameterProducerOnlyReadsAndGivesOnlyParameters(t *testing.T) {
	if _, err := parseWith(script.Applies|script.ProducesParams, navigates, "!transform.any_param"); err != nil {
		t.Error(err)
	}
	_, err := parseWith(script.Applies|script.ProducesParams, navigates, "!transform.any_op")
	wantError(t, err, "result #0 is of type !transform.any_op")
	_, err = parseWith(script.Applies|script.ProducesParams, rewrites, "!transform.any_param")
	wantError(t, err, "may only read")
}
