package snapshots

import (
	"bytes"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/irexplorer/irexplorer/internal/parallel"
)

// A body is compressed in frames, side by side, which read as one stream. A long column starts a frame of its own, so
// the frames of the source and of the lines' text can be made while the run still goes on.
const (
	usualFrame = 1 << 19
	// Dumps repeat each other from far apart.
	frameOfDumps = 8 * window
)

// A packer compresses frames of one size. Any goroutine may use it.
type packer struct {
	frameSize int
	encoder   *zstd.Encoder
	buffers   sync.Pool
	// ahead has the whole frames that were begun early, by [endsOf].
	ahead sync.Map
}

func newPacker(frameSize int) *packer {
	newBuffers := func() any { return new([2][]byte) }
	p := &packer{frameSize: frameSize, encoder: usualEncoder(), buffers: sync.Pool{New: newBuffers}}
	if frameSize != usualFrame {
		p.encoder = newEncoder(frameSize)
	}
	return p
}

// usualEncoder is shared, since a Trace may keep its packer, and an encoder takes megabytes for each core.
var usualEncoder = sync.OnceValue(func() *zstd.Encoder { return newEncoder(usualFrame) })

func newEncoder(frameSize int) *zstd.Encoder {
	encoder, _ := zstd.NewWriter(nil, // It fails only for options that are not valid.
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(min(frameSize, window)),
		zstd.WithAllLitEntropyCompression(true)) // Weights never repeat, but a digit of hex needs only half a byte.
	return encoder
}

// cut divides parts into the contents of frames. A nil part ends a frame early.
func (p *packer) cut(parts [][]byte) [][][]byte {
	var frames [][][]byte
	var open [][]byte
	room := p.frameSize
	for _, part := range parts {
		if part == nil {
			frames, open, room = append(frames, open), nil, p.frameSize
		}
		for len(part) >= room {
			frames = append(frames, append(open, part[:room]))
			open, part, room = nil, part[room:], p.frameSize
		}
		if len(part) > 0 {
			open, room = append(open, part), room-len(part)
		}
	}
	return slices.DeleteFunc(append(frames, open), func(frame [][]byte) bool { return frame == nil })
}

func (p *packer) compress(content [][]byte) []byte {
	buffer := p.buffers.Get().(*[2][]byte)
	defer p.buffers.Put(buffer)
	length := totalLength(content)
	buffer[0], buffer[1] = slices.Grow(buffer[0][:0], length), slices.Grow(buffer[1][:0], length/2)
	for _, part := range content {
		buffer[0] = append(buffer[0], part...)
	}
	buffer[1] = p.encoder.EncodeAll(buffer[0], buffer[1])
	return bytes.Clone(buffer[1])
}

// begin compresses the whole frames among some parts on another core.
func (p *packer) begin(parts ...[]byte) {
	var jobs []func() []byte
	for _, content := range p.cut(parts) {
		if totalLength(content) == p.frameSize {
			jobs = append(jobs, sync.OnceValue(func() []byte { return p.compress(content) }))
			p.ahead.Store(endsOf(content), jobs[len(jobs)-1])
		}
	}
	go func() {
		for _, job := range jobs {
			job()
		}
	}()
}

// endsOf tells a frame by where it starts and ends, since a view of the trace may stop within one that is full now.
func endsOf(content [][]byte) [2]*byte {
	last := content[len(content)-1]
	return [2]*byte{&content[0][0], &last[len(last)-1]}
}

// pack returns the frames of a body.
func (p *packer) pack(parts [][]byte) [][]byte {
	contents := p.cut(parts)
	frames := make([][]byte, len(contents))
	_ = parallel.Each(len(frames), func(i int) error { // Compressing does not fail.
		if job, begun := p.ahead.LoadAndDelete(endsOf(contents[i])); begun {
			frames[i] = job.(func() []byte)()
		} else {
			frames[i] = p.compress(contents[i])
		}
		return nil
	})
	return frames
}

// PackAhead compresses what the Trace has so far, for a caller with a core to spare. [Trace.Write] then has less to do,
// and writes the same.
func (b *Builder) PackAhead() {
	const chunksInFrame = usualFrame / chunkLength
	if b.trace.packer == nil {
		p := newPacker(usualFrame)
		b.trace.update(func(t *Trace) { t.packer = p })
		p.begin(bytesView(b.trace.Header().Source))
	}
	full := b.journal.text.full
	if end := len(full) - len(full)%chunksInFrame; end > b.packedChunks {
		b.trace.packer.begin(full[b.packedChunks:end]...)
		b.packedChunks = end
	}
}
