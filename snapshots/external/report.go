package external

import (
	"bytes"
	"strconv"
	"strings"
	"unsafe"

	"github.com/irexplorer/irexplorer/snapshots"
)

// What the recorder writes is described in docs/recorder.md.
const (
	protocolVersion = 1
	chunkMark       = "\x1eIRX"
	recordEnd       = "\x1e"
	fieldStart      = "\x1f"
)

// A record is a letter for its kind, and then its fields.
type record string

// The kinds of record.
const (
	greetingRecord = 'H'
	inputRecord    = 'I'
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
	input                      string // as the compiler prints it
}

// readReport takes stderr over, which must not change afterwards.
func readReport(stderr []byte) *report {
	r := &report{records: make([]record, 0, bytes.Count(stderr, []byte(recordEnd)))}
	var said string // since the last saidRecord
	for rest := unsafe.String(unsafe.SliceData(stderr), len(stderr)); rest != ""; {
		before, after, found := strings.Cut(rest, chunkMark)
		length, chunk, _ := strings.Cut(after, "\n")
		size, err := strconv.ParseUint(length, 10, 31)
		if said += before; !found || err != nil {
			rest = after
			continue
		}
		chunk, rest = chunk[:min(int(size), len(chunk))], chunk[min(int(size), len(chunk)):]
		for text := range strings.SplitAfterSeq(chunk, recordEnd) {
			if text, whole := strings.CutSuffix(text, recordEnd); whole && text != "" {
				r.add(record(text), &said)
			}
		}
	}
	r.said = append(r.said, said)
	return r
}

func (r *report) add(rec record, said *string) {
	switch f := rec.fields(); rec.kind() {
	case greetingRecord:
		r.greetings, r.version = r.greetings+1, f.number()
	case inputRecord:
		r.inputs, r.input = r.inputs+1, strings.TrimRight(f.text(), "\n")+"\n"
	case saidRecord:
		r.said, *said = append(r.said, *said), ""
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
		if f := rec.fields(); rec.kind() == undoRecord {
			first, last := f.number(), f.number()
			for n := first; n <= min(last, len(r.records)); n++ {
				undone[n] = true
			}
		}
	}
	return undone
}
