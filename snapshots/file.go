package snapshots

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// A file is the magic, a version, the unpacked size and one zstd stream. See docs/trace-format.md.
const (
	magic  = "\x89IRTRACE\r\n"
	window = 8 << 20 // of zstd: wide enough for one dump to refer to the one before

	// A trace is written in the oldest version that can hold it.
	versionWithTwin      = 2
	versionWithConstants = 3
	formatVersion        = versionWithConstants
)

// DefaultMaxSize is the memory that [Open] lets a trace unpack to.
const DefaultMaxSize = 4 << 30

// Errors that reading a trace may wrap.
var (
	ErrNotTrace = errors.New("not a trace file")
	ErrCorrupt  = errors.New("the trace is corrupt")
	ErrTooLarge = errors.New("the trace is too large")

	errTruncated = fmt.Errorf("%w: the file is truncated", ErrCorrupt)
)

// IsTrace reports whether data starts as a trace file does. Its first 16 bytes are enough.
func IsTrace(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Write stores the steps so far.
func (t *Trace) Write(w io.Writer) error {
	t.mu.Lock()
	h, j, failure, p := t.header, t.journal, t.failure, t.packer
	t.mu.Unlock()
	parts, version := encode(h, &j, failure), uint64(1)
	if twin := t.Generic(); twin != t {
		all := twin.view()
		generic := all.prefix(j.lastStep())
		parts, version = append(parts, encode(Header{}, &generic, nil)...), versionWithTwin
	}
	if constants := t.constants.All(); len(constants) > 0 {
		parts, version = append(encodeConstants(constants, h.Source), parts...), versionWithConstants
	}
	start := binary.AppendUvarint(binary.AppendUvarint([]byte(magic), version), uint64(totalLength(parts)))
	if _, err := w.Write(start); err != nil {
		return err
	}
	if len(j.dumps) > 0 && !h.ByIdentity {
		p = newPacker(frameOfDumps)
	} else if p == nil {
		p = newPacker(usualFrame)
	}
	for _, frame := range p.pack(parts) {
		if _, err := w.Write(frame); err != nil {
			return err
		}
	}
	return nil
}

// WriteFile stores the steps so far in a file.
func (t *Trace) WriteFile(path string) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(t.Write(f), f.Close())
}

// Open reads the trace in a file.
func Open(path string) (*Trace, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	t, err := Read(f, DefaultMaxSize)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// Read loads a stored Trace, which is done. It trusts nothing in the file, and refuses one that
// would take more than maxSize bytes of memory.
func Read(r io.Reader, maxSize int) (*Trace, error) {
	in := bufio.NewReader(r)
	start, err := in.Peek(len(magic))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case len(start) == 0 || !strings.HasPrefix(magic, string(start)):
		return nil, ErrNotTrace
	}
	if _, err := in.Discard(len(magic)); err != nil {
		return nil, damaged(err)
	}
	version, err := binary.ReadUvarint(in)
	if err != nil {
		return nil, damaged(err)
	}
	if version > formatVersion {
		return nil, fmt.Errorf(
			"the trace has format version %d, but this explorer reads only up to version %d: use a newer one", version,
			formatVersion)
	}
	if version == 0 {
		return nil, fmt.Errorf("%w: it has no format version", ErrCorrupt)
	}
	size, err := binary.ReadUvarint(in)
	if err != nil {
		return nil, damaged(err)
	}
	if size > uint64(max(maxSize, 0)) {
		return nil, tooLarge(maxSize)
	}
	body, err := unpack(in, int(size))
	if err != nil {
		return nil, damaged(err)
	}
	t, err := decode(body, version, maxSize)
	if err != nil {
		return nil, err
	}
	for _, note := range t.Step(0).Notes {
		if note.Kind == noteRules {
			t.header.Rules = note.Data
		}
	}
	return t, nil
}

// unpack returns the size bytes that r must hold. The size is only a claim, so memory is taken as
// the data turns up.
func unpack(r io.Reader, size int) ([]byte, error) {
	unpacker, err := zstd.NewReader(r, zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return nil, err
	}
	defer unpacker.Close()
	const growth = 8
	var body []byte
	for len(body) < size {
		next := size
		for next/growth > max(len(body), 1<<20) {
			next /= growth
		}
		grown := make([]byte, next)
		if _, err := io.ReadFull(unpacker, grown[copy(grown, body):]); err != nil {
			return nil, err
		}
		body = grown
	}
	// Reading on to the end also verifies the checksum.
	if extra, err := io.Copy(io.Discard, io.LimitReader(unpacker, 1)); err != nil {
		return nil, err
	} else if extra > 0 {
		return nil, errors.New("it is longer than it declares")
	}
	return body, nil
}

func damaged(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errTruncated
	}
	return fmt.Errorf("%w: %w", ErrCorrupt, err)
}

func tooLarge(maxSize int) error {
	return fmt.Errorf("%w: it unpacks to more than the limit of %d bytes", ErrTooLarge, maxSize)
}
