package snapshots

import "github.com/irexplorer/irexplorer/internal/blob"

// A Trace holds each large constant once. Its lines, rows, diffs and histories have a short form in the constant's
// place, which package blob describes. [Trace.Text], [Trace.WriteText] and [Trace.Dump] put the constants back.

// Shorten keeps the hex digits of a large constant without copying them, and returns what stands for them in a line.
// Any goroutine may call it. A line that is inserted with its constants in full comes to the same, at more cost.
func (b *Builder) Shorten(digits string) string { return b.trace.constants.Shorten(digits) }

// Constant returns the hex digits that a short form stands for.
func (t *Trace) Constant(short string) (digits string, ok bool) { return t.constants.Digits(short) }

// Unfold returns some of the Trace's text with its large constants in full.
func (t *Trace) Unfold(text string) string { return t.constants.Unfold(text) }

// FoldedSource returns the input's text with its large constants in short form.
func (t *Trace) FoldedSource() string { return t.constants.Fold(t.Header().Source) }

// CodeSize returns the length of the input without its large constants, which cost nothing more to parse.
func (t *Trace) CodeSize() int {
	_, shared := t.constants.Bytes()
	return max(len(t.Header().Source)-shared, 0)
}

// TextSize returns about how long the text of snapshot n is. Its ops may repeat a constant any number of times, so ask
// before [Trace.Text] where memory is bounded.
func (t *Trace) TextSize(n int) (size int) {
	for _, line := range t.Lines(n) {
		for piece := range t.constants.Pieces(line.Text) {
			size += len(piece)
		}
	}
	return size
}

// encodeConstants returns the parts of a file's two columns of constants: their index, and the digits of those that the
// source does not hold.
func encodeConstants(constants []blob.Blob, source string) [][]byte {
	var index column
	var digits [][]byte
	for _, c := range constants {
		// The source may have been replaced since.
		if end := c.Offset + len(c.Digits); c.Offset < 0 || end > len(source) || source[c.Offset:end] != c.Digits {
			c.Offset, digits = -1, append(digits, bytesView(c.Digits))
		}
		index.strings(c.Short)
		index.int(c.Offset)
		index.int(len(c.Digits))
	}
	return append(withLength(index), withLength(digits...)...)
}

// constants is the inverse of encodeConstants.
func (d *decoder) constants(t *Trace, index, digits []byte) {
	d.columns[colMeta], d.columns[colText] = index, digits
	for len(d.columns[colMeta]) > 0 && d.err == nil {
		const entryBytes = 256
		d.spend(entryBytes)
		source := t.header.Source
		c := blob.Blob{Short: d.string(), Offset: d.within(d.int(colMeta), -1, len(source), "place of a constant")}
		if c.Offset < 0 {
			c.Digits = stringView(d.take(colMeta, colText))
		} else {
			c.Digits = source[c.Offset:d.end(colMeta, c.Offset, len(source), "length of a constant")]
		}
		if !blob.IsShort(c.Short) || len(c.Digits) < blob.Least || !t.constants.Add(c) {
			d.fail("constant")
		}
	}
}

// foldLines puts the constants of a file from before version 3 in short form.
func (t *Trace) foldLines() {
	j := &t.journal
	if !j.hasWholeConstant() {
		return
	}
	t.constants.Share(t.header.Source)
	var folded arena
	start := 0
	for _, line := range j.lines.all() {
		text := j.text.text(start, line.textEnd)
		start, line.textEnd = line.textEnd, folded.store(t.constants.Fold(text))
	}
	j.text = folded
}

func (j *journal) hasWholeConstant() bool {
	start := 0
	for _, line := range j.lines.all() {
		if line.textEnd-start >= blob.Least && blob.In(j.text.text(start, line.textEnd)) {
			return true
		}
		start = line.textEnd
	}
	return false
}
