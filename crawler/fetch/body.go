package fetch

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	acceptEncoding = "gzip, deflate, br, zstd"
	maxEncodings   = 3
	maxZstdWindow  = 32 << 20

	// Buffers hold a power of two of bytes, and are named by the exponent.
	smallestClass = 12
	largestClass  = 23 // of those that are kept: larger ones are rare
)

var (
	errTooLarge = errors.New("body too large")
	gzipMagic   = []byte{0x1f, 0x8b, 8}
)

// bodies reads replies into reused buffers. A body is read whole before it is
// decompressed, so that a request that waits for the network holds no decompressor.
type bodies struct {
	buffers            [largestClass + 1]sync.Pool
	gzip, brotli, zstd sync.Pool
}

type buffer struct {
	data []byte
	home *sync.Pool // nil for one that is not kept
}

func (b *buffer) release() {
	if b.home != nil {
		b.data = b.data[:0]
		b.home.Put(b)
	}
}

// buffer returns an empty buffer with room for size bytes.
func (p *bodies) buffer(size int) *buffer {
	class := max(bits.Len(uint(max(size, 1)-1)), smallestClass)
	if class > largestClass {
		return &buffer{data: make([]byte, 0, size)}
	}
	if b, ok := p.buffers[class].Get().(*buffer); ok {
		return b
	}
	return &buffer{data: make([]byte, 0, 1<<class), home: &p.buffers[class]}
}

// read returns all of r, which is expected to have about hint bytes.
func (p *bodies) read(r io.Reader, hint, limit int) (*buffer, error) {
	// The hint is the server's word, so it claims no more than a pooled buffer.
	b := p.buffer(min(hint+1, limit+1, 1<<largestClass))
	for {
		if len(b.data) == cap(b.data) {
			size := 2 * len(b.data)
			if size >= limit {
				size = limit + 1
			}
			larger := p.buffer(size)
			larger.data = append(larger.data, b.data...)
			b.release()
			b = larger
		}
		n, err := r.Read(b.data[len(b.data):cap(b.data)])
		b.data = b.data[:len(b.data)+n]
		if len(b.data) > limit {
			err = errTooLarge
		}
		if err == io.EOF {
			return b, nil
		}
		if err != nil {
			b.release()
			return nil, err
		}
	}
}

// decode undoes a body's Content-Encoding, and then unpacks it if it is a gzip
// file, as sitemaps often are. It takes b over.
func (p *bodies) decode(b *buffer, contentEncoding []string, limit int) (*buffer, error) {
	var names []string
	for _, value := range contentEncoding {
		names = slices.AppendSeq(names, strings.SplitSeq(value, ","))
	}
	if len(names) > maxEncodings {
		return nil, fmt.Errorf("it has %d encodings", len(names))
	}
	var err error
	for _, name := range slices.Backward(names) {
		if b, err = p.unpack(b, strings.ToLower(strings.TrimSpace(name)), limit); err != nil {
			return nil, err
		}
	}
	if bytes.HasPrefix(b.data, gzipMagic) {
		return p.unpack(b, "gzip", limit)
	}
	return b, nil
}

func (p *bodies) unpack(packed *buffer, encoding string, limit int) (*buffer, error) {
	// Servers put "none" and "utf-8" here by mistake, and browsers let them.
	if len(packed.data) == 0 || encoding == "" || encoding == "identity" || encoding == "none" || encoding == "utf-8" {
		return packed, nil
	}
	defer packed.release()
	switch encoding {
	case "gzip", "x-gzip":
		return p.gunzip(packed.data, limit)
	case "deflate":
		return p.inflate(packed.data, limit)
	case "br":
		return p.unbrotli(packed.data, limit)
	case "zstd":
		return p.unzstd(packed.data, limit)
	}
	return nil, fmt.Errorf("its Content-Encoding %.40q is unknown", encoding)
}

// gzipMembers reads each member of a gzip file and, as browsers do, ignores
// stray bytes after the last.
type gzipMembers struct {
	packed []byte
	source bytes.Reader
	member gzip.Reader
}

func (g *gzipMembers) next() error {
	err := g.member.Reset(&g.source)
	g.member.Multistream(false)
	return err
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	n, err := g.member.Read(p)
	if errors.Is(err, io.EOF) && bytes.HasPrefix(g.packed[len(g.packed)-g.source.Len():], gzipMagic) {
		err = g.next()
	}
	return n, err
}

func (p *bodies) gunzip(packed []byte, limit int) (*buffer, error) {
	g, ok := p.gzip.Get().(*gzipMembers)
	if !ok {
		g = new(gzipMembers)
	}
	defer p.gzip.Put(g)
	g.packed = packed
	g.source.Reset(packed)
	if err := g.next(); err != nil {
		return nil, err
	}
	statedSize := binary.LittleEndian.Uint32(packed[len(packed)-4:])
	return p.read(g, int(min(int64(statedSize), 32*int64(len(packed)), int64(limit))), limit)
}

// inflate takes both things that servers mean by deflate: zlib, and the bare stream.
func (p *bodies) inflate(packed []byte, limit int) (*buffer, error) {
	r, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		r = flate.NewReader(bytes.NewReader(packed))
	}
	return p.read(r, 4*len(packed), limit)
}

func (p *bodies) unbrotli(packed []byte, limit int) (*buffer, error) {
	r, ok := p.brotli.Get().(*brotli.Reader)
	if !ok {
		r = new(brotli.Reader)
	}
	if err := r.Reset(bytes.NewReader(packed)); err != nil {
		return nil, err
	}
	b, err := p.read(r, 6*len(packed), limit)
	if err == nil { // Reset does not clear the unread input of a reader that was stopped
		p.brotli.Put(r)
	}
	return b, err
}

func (p *bodies) unzstd(packed []byte, limit int) (*buffer, error) {
	r, ok := p.zstd.Get().(*zstd.Decoder)
	if !ok {
		var err error
		// With a concurrency of one it starts no goroutine, and so needs no Close.
		if r, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow)); err != nil {
			return nil, err
		}
	}
	defer p.zstd.Put(r)
	if err := r.Reset(bytes.NewReader(packed)); err != nil {
		return nil, err
	}
	return p.read(r, 6*len(packed), limit)
}
