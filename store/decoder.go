package store

import (
	"encoding/binary"
	"errors"
)

// A decoder reads a stored value. Past its end it gives zeros, and err says so.
type decoder struct {
	rest  []byte
	short bool
}

func (d *decoder) bytes(n int) []byte {
	if n < 0 || n > len(d.rest) {
		d.rest, d.short = nil, true
		return make([]byte, len(digest{}))
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

func (d *decoder) varint() int64 {
	n, size := binary.Varint(d.rest)
	if size <= 0 {
		size = -1
	}
	d.bytes(size)
	return n
}

func (d *decoder) sighting() sighting {
	return sighting{d.varint(), runID(d.varint()), runID(d.varint()), claim(d.varint())}
}

func (d *decoder) err() error {
	if d.short {
		return damaged(errors.New("a value is cut short"))
	}
	return nil
}

// sized reads what appendSized wrote.
func (d *decoder) sized() []byte { return d.bytes(int(d.varint())) }

func appendSized[T string | []byte](dst []byte, data T) []byte {
	return append(binary.AppendVarint(dst, int64(len(data))), data...)
}
