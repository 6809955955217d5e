package check

import (
	"fmt"
	"slices"

	"github.com/irexplorer/irexplorer/ir/interp"
)

// arguments returns those of each lane, and the world if the call names one.
func (r *Runner) arguments(model entry, call Call) ([][]interp.Value, *interp.World, error) {
	w, types := warpFor(model, r.bench.warps), interp.SignatureOf(model.Op).Inputs
	if w.guessed && len(call.Args) == len(types) {
		w.LaneArgs = nil
	}
	if want := len(types) - len(w.LaneArgs); len(call.Args) != want {
		return nil, nil, fmt.Errorf("%s takes %d arguments, not %d", model.path, want, len(call.Args))
	}
	p, witness, err := r.witness(model, call.World)
	if err != nil {
		return nil, nil, err
	}
	args, texts := make([]interp.Value, len(types)), call.Args
	for i, t := range types {
		if slices.Contains(w.LaneArgs, i) {
			continue
		}
		if p != nil && texts[0] == interp.Format(witness.args[i]) {
			args[i] = witness.args[i]
		} else if args[i], err = interp.Parse(texts[0], t, nameOf(model.Body().Arg(i))); err != nil {
			return nil, nil, fmt.Errorf("argument %s: %w", nameOf(model.Body().Arg(i)), err)
		}
		texts = texts[1:]
	}
	if p == nil {
		return w.lanesFor(args, func(arg, _ int) interp.Value { return args[arg] }), nil, nil
	}
	witness.args = args
	return p.spread(witness), &witness.world, nil
}

// witness returns the check's input that a world names, with its plan, which is nil if the name is empty.
func (r *Runner) witness(model entry, world string) (*plan, input, error) {
	if world == "" {
		return nil, input{}, nil
	}
	var seed uint64
	var number int
	if _, err := fmt.Sscanf(world, "%d.%d", &seed, &number); err != nil || number < ampleInput {
		return nil, input{}, fmt.Errorf("%q names no input of the check", world)
	}
	p := r.bench.newPlan(model, exhaustiveBits)
	p.seed = seed
	if p.input(number).tooLarge {
		return nil, input{}, fmt.Errorf("the arguments of the input %q are too large", world)
	}
	return p, p.input(number), nil
}
