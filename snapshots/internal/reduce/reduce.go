// Package reduce shrinks a module while a fault stays.
//
// It is delta debugging (Zeller and Hildebrandt, "Simplifying and Isolating Failure-Inducing Input") over edits that
// keep IR valid: each kind of edit is tried on all its sites, then on halves, and so on, until no single one can be
// made. The edits go by structure, so they work on any dialect. Where a Trace names the op at fault, the slice that
// feeds it is tried first, which usually leaves little to do.
//
// Start with [Shrink]; edits.go has the edits, and slice.go the first guesses.
package reduce

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/irexplorer/irexplorer/ir"
	"github.com/irexplorer/irexplorer/ir/asm"
)

// Options say what [Shrink] is to keep.
type Options struct {
	// Keeps reports whether a module, which is valid as far as the built-in dialects can tell, still has the fault.
	Keeps func(text string) bool
	// Improved hears of each smaller module that has it.
	Improved func(text string, ops int)
	// Suspect is the op at fault, or nil.
	Suspect *ir.Op
	Print   asm.PrintOptions
}

type reducer struct {
	Options
	ctx   context.Context
	file  asm.File // the smallest so far
	size  []int    // of that, or nil if nothing is yet known to have the fault
	tried map[[sha256.Size]byte]bool
}

// Shrink reports whether the file, or a part of it, has the fault. It stops early once ctx is done, and leaves the
// file as it is.
func Shrink(ctx context.Context, file *asm.File, options Options) bool {
	r := &reducer{Options: options, ctx: ctx, file: *file, tried: map[[sha256.Size]byte]bool{}}
	if !r.trySlices() && !r.try(r.copy()) {
		return false
	}
	for shrunk := true; shrunk; {
		shrunk = false
		for _, e := range edits {
			shrunk = r.bisect(e) || shrunk
		}
	}
	return true
}

// bisect makes an edit at as many of its sites as it can, and reports whether that was any. It works from the end, so
// that uses go before their definitions, and an edit does not renumber the sites that are still to try.
func (r *reducer) bisect(e edit) (shrunk bool) {
	for chunk := len(e(r.copy())); chunk > 0; chunk /= 2 {
		for end := len(e(r.copy())); end > 0 && r.ctx.Err() == nil; end -= chunk {
			d := r.copy()
			sites := e(d)
			end = min(end, len(sites))
			for _, apply := range slices.Backward(sites[max(0, end-chunk):end]) {
				apply()
			}
			shrunk = r.try(d) || shrunk
		}
	}
	return shrunk
}

func (r *reducer) copy() *draft { return newDraft(r.file.Module.Clone(nil), r.file.Registry) }

// try takes a draft as the best so far, if it is valid, is smaller and has the fault.
func (r *reducer) try(d *draft) bool {
	if r.ctx.Err() != nil || !d.finish() {
		return false
	}
	file := r.file
	file.Module = d.module
	text := strings.TrimRight(string(asm.Print(&file, r.Print)), "\n") + "\n"
	size := []int{len(slices.Collect(d.module.PreOrder())), len(text)}
	digest := sha256.Sum256([]byte(text))
	if r.tried[digest] || r.size != nil && slices.Compare(size, r.size) >= 0 {
		return false
	}
	r.tried[digest] = true
	if !r.Keeps(text) {
		return false
	}
	r.file, r.size = file, size
	r.Improved(text, size[0]-1)
	return true
}

// WithoutModule returns printed IR without the plain module around it, which a parser supplies again.
func WithoutModule(text string) string {
	before, rest, opened := strings.Cut("\n"+text, "\nmodule {\n")
	body, after, closed := strings.Cut("\n"+rest, "\n}\n")
	if !opened || !closed || body == "" {
		return text
	}
	body = strings.ReplaceAll(body, "\n  ", "\n")
	return strings.TrimLeft(before+body, "\n") + "\n" + after
}
