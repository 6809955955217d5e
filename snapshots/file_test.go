package snapshots

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
)

func stored(t testing.TB, tr *Trace) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := tr.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func loaded(t testing.TB, file []byte) *Trace {
	t.Helper()
	tr, err := Read(bytes.NewReader(file), DefaultMaxSize)
	if err != nil {
		t.Fatal(err)
	}
	return tr
}

func roundTrip(t testing.TB, tr *Trace) *Trace { return loaded(t, stored(t, tr)) }

func TestRoundTrip(t *testing.T) {
	checkSample(t, roundTrip(t, sample()))
	equal(t, "a trace with no input yet", roundTrip(t, NewBuilder(Header{}).Trace()).Text(0), "")
}

// The fixture is never written again: every release must open it.
func TestOpensVersion1(t *testing.T) {
	tr, err := Open("testdata/v1.trace")
	if err != nil {
		t.Fatal(err)
	}
	checkSample(t, tr)
}

// Nor is this one, which records mlir-opt folding x + 0.
func TestOpensVersion2(t *testing.T) {
	tr, err := Open("testdata/v2.trace")
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "step", tr.Step(1).Name, "arith.addi::fold")
	for form, text := range map[string]string{"return %": tr.Text(2), `"func.return"(%`: tr.Generic().Text(2)} {
		if !strings.Contains(text, form) || strings.Contains(text, "arith.") {
			t.Errorf("the last snapshot is\n%s", text)
		}
	}
}

func TestGenericTwin(t *testing.T) {
	b := NewBuilder(Header{Name: "in.mlir"})
	generic := b.KeepGeneric()
	shown := b.Insert(0, Line{Text: "return", Op: 1, Flags: Head | Tail})
	parsed := generic.Insert(0, Line{Text: `"func.return"() : () -> ()`, Op: 1, Flags: Head | Tail})
	b.EndDumpedInput(1, "return\n")
	b.BeginPass("dce", "dce")
	b.Erase(shown)
	generic.Erase(parsed)
	b.EndStep(Step{Kind: KindDead, OpID: 1})
	b.Finish(nil)
	for _, tr := range []*Trace{b.Trace(), roundTrip(t, b.Trace())} {
		twin := tr.Generic()
		equal(t, "as shown", tr.Text(0), "return\n")
		equal(t, "generic", twin.TextWithLocations(0)+twin.Text(1), `"func.return"() : () -> ()`+"\n")
		equal(t, "step", twin.Step(1), tr.Step(1))
	}
	if builtIn := sample(); builtIn.Generic() != builtIn {
		t.Error("a trace with no twin is not its own generic form")
	}
}

func TestDamagedFiles(t *testing.T) {
	file := stored(t, sample())
	read := func(file []byte, limit int) error {
		tr, err := Read(bytes.NewReader(file), limit)
		if err == nil {
			checkSample(t, tr) // some bits of a zstd frame mean nothing
		}
		return err
	}
	for n := 1; n < len(file); n++ {
		if err := read(file[:n], DefaultMaxSize); !errors.Is(err, ErrCorrupt) {
			t.Errorf("cut to %d bytes: %v", n, err)
		}
		flipped := slices.Clone(file)
		flipped[n] ^= 4
		_ = read(flipped, DefaultMaxSize)
	}
	if err := read([]byte("module {}\n"), DefaultMaxSize); !errors.Is(err, ErrNotTrace) {
		t.Errorf("MLIR: %v", err)
	}
	if err := read(file, 100); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
	file[len(magic)] = formatVersion + 1
	if err := read(file, DefaultMaxSize); err == nil || !strings.Contains(err.Error(), "format version 4") {
		t.Errorf("a newer version: %v", err)
	}
}

func unpacked(tr *Trace) []byte {
	constants := encodeConstants(tr.constants.All(), tr.header.Source)
	return slices.Concat(append(constants, encode(tr.header, &tr.journal, tr.failure)...)...)
}

// FuzzDecode works on the unpacked body, since the checksum would turn nearly every mutation of a
// file away. Whatever is accepted must be safe to view and store.
func FuzzDecode(f *testing.F) {
	f.Add(unpacked(sample()))
	f.Add(unpacked(withConstants()))
	f.Fuzz(func(t *testing.T, body []byte) {
		tr, err := decode(body, formatVersion, 1<<20)
		if err != nil {
			return
		}
		tr.Passes()
		tr.SearchSteps("a")
		for n := range tr.Len() + 1 {
			tr.TextWithLocations(n)
			tr.Unified(n-1, n, 1)
			tr.History(tr.Step(n).OpID)
		}
		if _, err := decode(unpacked(tr), formatVersion, 1<<21); err != nil {
			t.Fatalf("it does not open once stored: %v", err)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add(stored(f, sample()))
	f.Fuzz(func(t *testing.T, file []byte) {
		if tr, err := Read(bytes.NewReader(file), 1<<20); err == nil {
			equal(t, "text", roundTrip(t, tr).Text(tr.Len()), tr.Text(tr.Len()))
		}
	})
}

func TestFramesPackedAheadAreUsedOnlyForTheSameBytes(t *testing.T) {
	const frame = 1 << 10
	text := []byte(randomHex(4, 2*frame))
	for _, parts := range [][][]byte{{text}, {text[:frame+9], make([]byte, 2*frame)}, {{1}, nil, text[:frame-1]}} {
		early := newPacker(frame)
		early.begin(text)
		packed := slices.Concat(early.pack(parts)...)
		if !bytes.Equal(packed, slices.Concat(newPacker(frame).pack(parts)...)) {
			t.Error("the file depends on what was packed ahead")
		}
		body, err := unpack(bytes.NewReader(packed), totalLength(parts))
		if !bytes.Equal(body, slices.Concat(parts...)) {
			t.Errorf("it unpacks to other bytes, with %v", err)
		}
	}
}
