// Package blob keeps each large constant once, and gives it a short form that takes its place in text:
//
//	dense<"0x3F800000… 512 KiB #9f3a21c07be1d4a2">
//
// A blob is what follows the 0x of a long string literal, as MLIR writes weights. Its short form depends only on its
// contents, so two texts can be compared while they are folded. Start with [Table].
package blob

import (
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// Least is the length of the shortest blob, in digits.
const Least = 1024

const (
	opening  = `"0x`
	ellipsis = "… "
	kept     = 8 // digits before the ellipsis
	longest  = 64
)

// Short returns the short form of a blob.
func Short(digits string) string {
	size, unit := float64(len(digits)/2)/1024, "KiB"
	if size >= 1000 {
		size, unit = size/1024, "MiB"
	}
	return fmt.Sprintf("%s%s%.3g %s #%016x", digits[:kept], ellipsis, size, unit, xxhash.Sum64String(digits))
}

// IsShort reports whether a text looks like the short form of a blob.
func IsShort(text string) bool {
	return len(text) > kept && len(text) <= longest && strings.HasPrefix(text[kept:], ellipsis)
}

// ShortForms yields what looks like a short form in a line.
func ShortForms(line string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, end := range literals(line) {
			if IsShort(line[start:end]) && !yield(line[start:end]) {
				return
			}
		}
	}
}

// literals yields where the digits of each string literal that starts with 0x begin and end.
func literals(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for from := 0; ; {
			found := strings.Index(text[from:], opening)
			if found < 0 {
				return
			}
			start := from + found + len(opening)
			length := strings.IndexByte(text[start:], '"')
			if length < 0 || !yield(start, start+length) {
				return
			}
			from = start + length
		}
	}
}

// Plain reports whether a string literal can hold text as it is, with no escape and on one line.
func Plain(text string) bool {
	for _, c := range []byte("\\\n\v\f") {
		if strings.IndexByte(text, c) >= 0 { // Many times as fast as ContainsAny.
			return false
		}
	}
	return true
}

func isBlob(digits string) bool { return len(digits) >= Least && Plain(digits) }

// In reports whether a text holds a blob in full.
func In(text string) bool {
	for start, end := range literals(text) {
		if isBlob(text[start:end]) {
			return true
		}
	}
	return false
}

// A Blob is an entry of a [Table].
type Blob struct {
	Short, Digits string
	// Offset is where the digits lie in the text that the table shares, or -1 if they are its own.
	Offset int
}

// A Table holds blobs by their short forms. It is safe for many goroutines, and its zero value is empty.
type Table struct {
	mu      sync.Mutex
	byShort map[string]Blob
	// byAddress spares reading a blob again each time that its op is printed.
	byAddress map[*byte]Blob
	// owned and shared count the bytes of the blobs that lie in no shared text, and of the others.
	owned, shared int
}

// Add enters a blob, unless its short form is taken. It reports whether that form stands for these digits.
func (t *Table) Add(b Blob) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known, taken := t.byShort[b.Short]; taken {
		return known.Digits == b.Digits
	}
	if t.byShort == nil {
		t.byShort, t.byAddress = map[string]Blob{}, map[*byte]Blob{}
	}
	t.byShort[b.Short], t.byAddress[unsafe.StringData(b.Digits)] = b, b
	if b.Offset < 0 {
		t.owned += len(b.Digits)
	} else {
		t.shared += len(b.Digits)
	}
	return true
}

// Share enters the blobs of a text that is kept anyway, so that they take no memory of their own.
func (t *Table) Share(text string) {
	for start, end := range literals(text) {
		if digits := text[start:end]; isBlob(digits) {
			t.Add(Blob{Short(digits), digits, start})
		}
	}
}

// Shorten returns the short form of a blob, whose memory it keeps.
func (t *Table) Shorten(digits string) string {
	return t.shorten(digits, func(s string) string { return s })
}

func (t *Table) shorten(digits string, keep func(string) string) string {
	t.mu.Lock()
	known := t.byAddress[unsafe.StringData(digits)]
	t.mu.Unlock()
	if len(known.Digits) == len(digits) {
		return known.Short
	}
	short := Short(digits)
	if same, _ := t.Digits(short); same == digits || t.Add(Blob{short, keep(digits), -1}) {
		return short
	}
	return digits // Another blob has the same checksum.
}

// Fold returns a text with its blobs in short form, and copies those that are new.
func (t *Table) Fold(text string) string {
	if len(text) < Least {
		return text
	}
	var folded strings.Builder
	from := 0
	for start, end := range literals(text) {
		if digits := text[start:end]; isBlob(digits) {
			folded.WriteString(text[from:start])
			folded.WriteString(t.shorten(digits, strings.Clone))
			from = end
		}
	}
	if from == 0 {
		return text
	}
	return folded.String() + text[from:]
}

// Digits returns the blob that has a short form.
func (t *Table) Digits(short string) (string, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	b, ok := t.byShort[short]
	return b.Digits, ok
}

// Pieces yields the parts of a folded text that, end to end, are the whole of it.
func (t *Table) Pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		from := 0
		for start, end := range literals(text) {
			if digits, ok := t.Digits(text[start:end]); ok {
				if !yield(text[from:start]) || !yield(digits) {
					return
				}
				from = end
			}
		}
		yield(text[from:])
	}
}

// Write writes the whole of a folded text.
func (t *Table) Write(w io.Writer, text string) error {
	for piece := range t.Pieces(text) {
		// Most writers would copy a string.
		if _, err := w.Write(unsafe.Slice(unsafe.StringData(piece), len(piece))); err != nil {
			return err
		}
	}
	return nil
}

// Unfold returns the whole of a folded text.
func (t *Table) Unfold(text string) string { return strings.Join(slices.Collect(t.Pieces(text)), "") }

// All returns the blobs, in the order of their short forms.
func (t *Table) All() []Blob {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.SortedFunc(maps.Values(t.byShort), func(a, b Blob) int { return strings.Compare(a.Short, b.Short) })
}

// Bytes returns the size of the blobs that have memory of their own, and of those that lie in a shared text.
func (t *Table) Bytes() (owned, shared int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.owned, t.shared
}
