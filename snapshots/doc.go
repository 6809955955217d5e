// Package snapshots holds a Trace: a module as it stood after every step of a pipeline.
//
// A Trace is a weave, as in SCCS: each version of each line is kept once, with the steps of its
// birth and death. Snapshot N is the lines alive after step N, and snapshot 0 is the input.
//
// A [Builder] only ever appends: new lines with the line that they follow, and the ids of erased
// ones. So recording costs what changed, and a reader shares the writer's memory without holding
// it up. Readers replay that journal into document order when they first need it (weave.go).
//
// Start with step.go for the vocabulary, builder.go to write and trace.go to read. The file format
// is in docs/trace-format.md.
package snapshots
