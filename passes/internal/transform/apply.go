package transform

import (
	"errors"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/internal/script"
	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/rewrite"
	"github.com/irexplorer/irexplorer/passes/internal/hoist"
)

// A behaviour runs a transform op, and returns a payload for each result. After a silenceable failure, results that it
// does not return are empty. Any other error is definite, and ends the script.
type behaviour func(s *state, op *ir.Op) ([]payload, error)

// behaviours returns the behaviour of each op, by its name without the dialect.
func behaviours() map[string]behaviour {
	return map[string]behaviour{
		"named_sequence": (*state).namedSequence,
		"sequence":       (*state).sequence,
		"include":        (*state).include,
		"foreach":        (*state).foreach,
		"alternatives":   (*state).alternatives,

		"foreach_match":         (*state).foreachMatch,
		"collect_matching":      (*state).collectMatching,
		"match.operation_empty": onOptionalOp(matchEmpty),
		"match.operation_name":  onOneOp(matchName),
		"match.param.cmpi":      (*state).compareParams,

		"structured.match":            onOneOp(matchWithin),
		"match.structured":            onOneOp((*state).matchStructured),
		"match.structured.rank":       measuring(loopsOf),
		"match.structured.num_inputs": measuring(func(op *ir.Op) int { return len(operandsOf(op).Inputs) }),
		"match.structured.num_inits":  measuring(func(op *ir.Op) int { return len(operandsOf(op).Inits) }),

		"get_consumers_of_result": onOptionalOp(consumers),
		"get_producer_of_operand": leading(producer),
		"get_defining_op":         leading(definingOp),
		"get_parent_op":           (*state).parents,
		"get_operand":             leading(atPositions("operand", (*ir.Op).Operands)),
		"get_result":              leading(atPositions("result", (*ir.Op).Results)),
		"get_type":                leading(typeOf),
		"select":                  leading(selected),

		"cast":                       onEach(anyOp, cast),
		"merge_handles":              (*state).merge,
		"split_handle":               (*state).split,
		"replicate":                  (*state).replicate,
		"num_associations":           (*state).count,
		"param.constant":             constant,
		"print":                      (*state).print,
		"debug.emit_remark_at":       (*state).remarkAt,
		"debug.emit_param_as_remark": (*state).remarkParam,

		"annotate":                          (*state).annotate,
		"verify":                            onEach(anyOp, (*state).verify),
		"apply_cse":                         rewriting(anyOp, (*state).applyCSE),
		"apply_dce":                         rewriting(anyOp, (*state).applyDCE),
		"apply_patterns":                    rewriting(anyOp, (*state).applyPatterns),
		"apply_licm":                        hoisting(hoist.FromLoop),
		"loop.hoist_loop_invariant_subsets": hoisting(hoist.SubsetsFromLoop),
		"loop.unroll":                       rewriting(countedLoop, (*state).unroll),
		"apply_registered_pass":             (*state).applyPass,
	}
}

// A failure is an error that a script may silence and go on from.
type failure struct{ *ir.Diagnostic }

func silenceable(d *ir.Diagnostic) error { return failure{d} }

// failf returns a silenceable failure of op.
func failf(op *ir.Op, format string, args ...any) error { return failure{op.Errorf(format, args...)} }

// atTarget returns an error at a transform op, with a note at the op that it works on.
func atTarget(op, target *ir.Op, format string, args ...any) *ir.Diagnostic {
	return op.Errorf(format, args...).WithNote(target, "this is the target")
}

func isDefinite(err error) bool { return err != nil && !errors.As(err, new(failure)) }

func diagnosticOf(err error) *ir.Diagnostic {
	f, _ := errors.AsType[failure](err)
	return f.Diagnostic
}

// run applies a top-level op, and reports even a silenceable failure.
func (s *state) run(op *ir.Op) error {
	defer s.rw.Listen(&s.tracker)()
	s.frames = append(s.frames, &frame{})
	err := s.apply(op)
	if d := diagnosticOf(err); d != nil {
		return d
	}
	return err
}

// apply runs one transform op as a step, and binds its results.
func (s *state) apply(op *ir.Op) error {
	outer := s.step
	s.step, s.frames[len(s.frames)-1].current = &step{op: op}, op
	s.rw.Begin(rewrite.Step{
		Kind: rewrite.KindTransform, Name: op.Name(), Summary: op.Def().Summary, Op: op, Nests: true,
	})
	s.noteHandles()
	err := s.perform(op)
	s.noteOutcome(err)
	s.rw.End()
	s.step = outer
	return err
}

func (s *state) perform(op *ir.Op) error {
	name, inDialect := strings.CutPrefix(op.Name(), "transform.")
	run := s.behaviours[name]
	switch {
	case op.Has(ir.Unregistered) && inDialect:
		return op.Errorf("is not among the built-in transform ops; run your own compiler (--compiler)")
	case run == nil || !inDialect:
		return op.Errorf("is no transform op, so a script cannot run it")
	}
	var results []payload
	err := s.takeOperands(op)
	if err == nil {
		results, err = run(s, op)
	}
	if err == nil && s.step.lost != nil {
		err = silenceable(s.step.lost)
	}
	if isDefinite(err) {
		return err
	}
	if results == nil {
		results = make([]payload, op.NumResults())
	}
	if mismatch := s.bind(op.Results(), results); mismatch != nil {
		return mismatch
	}
	return err
}

// A targetKind is the kind of op that a transform op works on.
type targetKind struct {
	name    string
	accepts func(*ir.Op) bool
}

var anyOp = targetKind{"any op", func(*ir.Op) bool { return true }}

// onEach returns the behaviour of an op that works on each op of its first operand, and gives for each one entity for
// each of its results. A target that fails silenceably does not stop the others.
func onEach(kind targetKind, applyTo func(s *state, op, target *ir.Op) (payload, error)) behaviour {
	return func(s *state, op *ir.Op) ([]payload, error) {
		targets := s.payloadOf(op.Operand(0))
		if slices.Contains(script.ConsumedOperands(op), 0) {
			if err := checkNesting(op, targets); err != nil {
				return nil, err
			}
		}
		results := make([]payload, op.NumResults())
		var failed error
		for i := range targets {
			// The work on an earlier target may have replaced or erased this one.
			for _, target := range s.tracker.current(targets[i : i+1]) {
				if !kind.accepts(target.Op) {
					wrong := atTarget(op, target.Op, "applies to %s, not to %v", kind.name, target)
					failed = joinFailures(failed, silenceable(wrong))
					continue
				}
				produced, err := applyTo(s, op, target.Op)
				if err == nil {
					err = gatherOne(op, target.Op, results, produced)
				}
				if isDefinite(err) {
					return nil, err
				}
				failed = joinFailures(failed, err)
			}
		}
		return results, failed
	}
}

// gatherOne checks what op produced for one target, and appends it to the results.
func gatherOne(op, target *ir.Op, results []payload, produced payload) error {
	fault := func(format string, args ...any) error {
		return op.Errorf(format, args...).WithNote(target, "it was applied to this op")
	}
	if len(produced) != len(results) {
		return fault("produced %d results instead of %d", len(produced), len(results))
	}
	for i, e := range produced {
		switch want := script.KindOf(op.Result(i).Type()); {
		case (e.Kind() == script.NoKind) != (produced[0].Kind() == script.NoKind):
			return fault("produced both null results and others")
		case e.Kind() == script.NoKind:
		case e.Kind() != want:
			return fault("produced %v for result #%d, which stands for %v", e, i, want)
		default:
			results[i] = append(results[i], e)
		}
	}
	return nil
}

// maxNotes bounds the further failures that one failure lists.
const maxNotes = 32

// joinFailures adds a silenceable failure to the notes of the first. Either may be nil.
func joinFailures(first, next error) error {
	if first == nil {
		return next
	}
	if d := diagnosticOf(first); next != nil && len(d.Notes) < maxNotes {
		return silenceable(withCause(d, nil, diagnosticOf(next)))
	}
	return first
}

type opMatcher func(s *state, op, target *ir.Op) ([]payload, error)

// onOneOp returns the behaviour of an op whose first operand must point to exactly one op.
func onOneOp(match opMatcher) behaviour { return onOp("exactly one op", 1, match) }

// onOptionalOp is onOneOp for an operand that may also be empty, for which the target is nil.
func onOptionalOp(match opMatcher) behaviour { return onOp("one op at most", 0, match) }

func onOp(wanted string, least int, match opMatcher) behaviour {
	return func(s *state, op *ir.Op) ([]payload, error) {
		switch targets := s.payloadOf(op.Operand(0)); {
		case len(targets) < least || len(targets) > 1:
			return nil, op.Errorf("needs %v to point to %s, but it points to %d", op.Operand(0), wanted, len(targets))
		case len(targets) == 0:
			return match(s, op, nil)
		default:
			return match(s, op, targets[0].Op)
		}
	}
}
