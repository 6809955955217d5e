package external

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/irexplorer/irexplorer/snapshots"
)

// What the recorder writes is described in docs/recorder.md.
const (
	protocolVersion = 2
	chunkMark       = "\x1eIRX"
	recordEnd       = "\x1e"
	fieldStart      = "\x1f"
	constantMark    = "\x02" // before the number of a large constant, in the place of its digits
)

// A record is a letter for its kind, and then its fields.
type record string

// The kinds of record.
const (
	greetingRecord = 'H'
	inputRecord    = 'I'
	constantRecord = 'C'
	pipelineRecord = 'B'
	passRecord     = 'P'
	opRecord       = 'O'
	labelRecord    = 'L'
	aliasRecord    = 'a'
	placeRecord    = 'M'
	eraseRecord    = 'E'
	replaceRecord  = 'R'
	stepRecord     = 'S'
	undoRecord     = 'U'
	noteRecord     = 'N'
	handleRecord   = 'h'
	saidRecord     = 'T'
	attemptRecord  = 'A'
	withoutRecord  = 'W'
	verifiedRecord = 'V'
	errorRecord    = 'D'
	exitRecord     = 'X'
)

// kind is 0 for no record.
func (r record) kind() byte {
	if r == "" {
		return 0
	}
	return r[0]
}

// fields are read in order. One that is missing is empty.
type fields struct{ rest string }

func (r record) fields() fields { return fields{strings.TrimPrefix(string(r[1:]), fieldStart)} }

func (f *fields) text() (field string) {
	field, f.rest, _ = strings.Cut(f.rest, fieldStart)
	return field
}

func (f *fields) number() int {
	n, _ := strconv.Atoi(f.text())
	return n
}

// A report is what the recorder wrote in one run.
type report struct {
	records []record
	// said is what the compiler itself wrote to stderr, in parts. Each saidRecord is where the next part belongs.
	said []string

	greetings, inputs, version int
	input                      string   // as the compiler prints it
	constants                  []string // the digits of the large ones, by their numbers

	// While it is being read.
	text, line []byte // of the compiler's own: since the last saidRecord, and since the last newline
	chunk      strings.Builder
	missing    int // bytes of the chunk
}

// Write takes the compiler's stderr as it comes.
func (r *report) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if r.missing > 0 {
			n := min(r.missing, len(rest))
			r.chunk.Write(rest[:n])
			if rest, r.missing = rest[n:], r.missing-n; r.missing == 0 {
				r.endChunk()
			}
			continue
		}
		line, after, ended := bytes.Cut(rest, []byte("\n"))
		r.line, rest = append(r.line, line...), after
		if ended {
			r.endLine()
		}
	}
	return len(data), nil
}

// endLine starts a chunk, if the line ends with the mark of one.
func (r *report) endLine() {
	const largestRoom = DefaultMaxOutput // the size is only a claim
	before, length, found := bytes.Cut(r.line, []byte(chunkMark))
	size, err := strconv.ParseUint(string(length), 10, 31)
	if found && err == nil {
		r.text, r.missing = append(r.text, before...), int(size)
		r.chunk.Grow(min(r.missing, largestRoom))
	} else {
		r.text = append(append(r.text, r.line...), '\n')
	}
	r.line = r.line[:0]
}

func (r *report) endChunk() {
	chunk := r.chunk.String()
	r.chunk.Reset()
	if count := strings.Count(chunk, recordEnd); len(r.records)+count > cap(r.records) {
		r.records = slices.Grow(r.records, len(r.records)+count) // append alone would copy them far more often
	}
	for text := range strings.SplitAfterSeq(chunk, recordEnd) {
		if text, whole := strings.CutSuffix(text, recordEnd); whole && text != "" {
			r.add(record(text))
		}
	}
}

// end takes what a compiler that was stopped has left unfinished.
func (r *report) end() {
	r.endChunk()
	r.said = append(r.said, string(r.text)+string(r.line))
}

func (r *report) add(rec record) {
	switch rec.kind() {
	case greetingRecord:
		f := rec.fields()
		r.greetings, r.version = r.greetings+1, f.number()
	case inputRecord:
		f := rec.fields()
		r.inputs, r.input = r.inputs+1, strings.TrimRight(f.text(), "\n")+"\n"
	case constantRecord:
		f := rec.fields()
		r.constants = append(r.constants, f.text())
	case saidRecord:
		r.said, r.text = append(r.said, string(r.text)), nil
	}
	r.records = append(r.records, rec)
}

// A reportedStep is the fields of a stepRecord. The recorder numbers steps itself, those that it takes back included.
type reportedStep struct {
	number, parent, pass int
	kind                 snapshots.Kind
	name                 string
	subject              int
	value                string
}

func (r record) step() reportedStep {
	f := r.fields()
	return reportedStep{f.number(), f.number(), f.number(), snapshots.Kind(f.text()), f.text(), f.number(), f.text()}
}

// undone returns the numbers of the steps that were rolled back.
func (r *report) undone() map[int]bool {
	undone := map[int]bool{}
	for _, rec := range r.records {
		if rec.kind() == undoRecord {
			f := rec.fields()
			first, last := f.number(), f.number()
			for n := first; n <= min(last, len(r.records)); n++ {
				undone[n] = true
			}
		}
	}
	return undone
}
