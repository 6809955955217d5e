package snapshots

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func randomHex(seed uint64, bytes int) string {
	data := make([]byte, bytes)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(data)
	return fmt.Sprintf("%X", data)
}

var (
	givenLine = `%w = arith.constant dense<"0x` + randomHex(1, 2048) + `"> : tensor<2048xi8>`
	madeLine  = `%v = arith.constant dense<"0x` + randomHex(2, 2048) + `"> : tensor<2048xi8>`
)

// withConstants is a trace that moves a constant of its input many times, and then makes another.
func withConstants() *Trace {
	b := NewBuilder(Header{Source: "  " + givenLine + "\n"})
	id := b.Insert(0, Line{Text: givenLine, Op: 1, Flags: Head | Tail})
	b.EndDumpedInput(1, givenLine)
	for range 50 {
		b.Erase(id)
		id = b.Insert(id, Line{Text: givenLine, Op: 1, Flags: Head | Tail | Moved})
		b.EndStep(Step{Kind: KindHoist, Ops: 1})
	}
	b.Insert(id, Line{Text: madeLine, Op: 2, Flags: Head | Tail})
	b.EndStep(Step{Kind: KindFold, Ops: 2})
	b.Finish(nil)
	return b.Trace()
}

// The fixture of version 3 is never written again: every release must open it.
func TestLargeConstantsAreHeldOnceAndStayExact(t *testing.T) {
	fixture, err := Open("testdata/v3.trace")
	if err != nil {
		t.Fatal(err)
	}
	for _, tr := range []*Trace{withConstants(), roundTrip(t, withConstants()), fixture} {
		whole := givenLine + "\n" + madeLine + "\n"
		equal(t, "text", tr.Text(51), whole)
		var written strings.Builder
		_ = tr.WriteText(&written, 51, false)
		equal(t, "written", written.String(), whole)
		equal(t, "size", tr.TextSize(51), len(givenLine)+len(madeLine))
		equal(t, "dump", tr.Dump(0), givenLine)
		equal(t, "source", tr.Header().Source, "  "+givenLine+"\n")
		equal(t, "folded source", strings.TrimSpace(tr.FoldedSource()), strings.TrimSpace(tr.FoldedText(0)))
		equal(t, "code", tr.CodeSize(), len(tr.Header().Source)-4096)
		if diff := tr.Unified(50, 51, 0); len(diff) > 200 || !strings.Contains(diff, "… 2 KiB #") {
			t.Errorf("the diff is not folded: %.300s", diff)
		}
	}
	// Two constants of 2 KiB, which do not compress.
	if size := len(stored(t, withConstants())); size >= 3*2048 {
		t.Errorf("the file takes %d bytes", size)
	}
	if size := len(unpacked(withConstants())); size > 15_000 {
		t.Errorf("the body takes %d bytes", size)
	}
}

// The fixture is by the first release, whose lines hold their constants.
func TestAnOlderTraceFoldsItsConstantsToo(t *testing.T) {
	tr, err := Open("testdata/v1-constant.trace")
	if err != nil {
		t.Fatal(err)
	}
	for _, tr := range []*Trace{tr, roundTrip(t, tr)} {
		if text := tr.Text(tr.Len()); !strings.Contains(text, givenLine) || tr.Len() == 0 {
			t.Errorf("the constant is not whole after %d steps in\n%s", tr.Len(), text)
		}
		if diff := tr.Unified(0, tr.Len(), 3); strings.Contains(diff, givenLine) || !strings.Contains(diff, "2 KiB") {
			t.Errorf("the diff is not folded: %.300s", diff)
		}
	}
}

func TestOnlyWholeLiteralsAreFolded(t *testing.T) {
	digits := randomHex(3, 600)
	for _, line := range []string{
		`"0x` + digits[:1022] + `"`, `"0x` + digits + `\22"`, `"0x` + digits, `"0x3F800000… 2 KiB #0123456789abcdef"`,
	} {
		b := NewBuilder(Header{Source: givenLine})
		b.Insert(0, Line{Text: line})
		b.EndInput(0)
		equal(t, "folded", b.Trace().FoldedText(0), line+"\n")
		equal(t, "whole", b.Trace().Text(0), line+"\n")
	}
}
