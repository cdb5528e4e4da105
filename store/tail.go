package store

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"path/filepath"
)

// eachLine visits the lines of the file between two offsets, each with its
// ending if it has one. A line is valid only during the call.
func (f *lineFile) eachLine(from, to int64, visit func(line []byte, offset int64) error) error {
	if from >= to {
		return nil
	}
	lines := bufio.NewScanner(io.NewSectionReader(f.file, from, to-from))
	lines.Buffer(make([]byte, min(flushAt, to-from+1)), math.MaxInt)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if i := bytes.IndexByte(data, '\n'); i >= 0 {
			return i + 1, data[:i+1], nil
		}
		if atEOF && len(data) > 0 {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	for lines.Scan() {
		if lines.Err() != nil { // the line was cut short by the error
			break
		}
		if err := visit(lines.Bytes(), from); err != nil {
			return err
		}
		from += int64(len(lines.Bytes()))
	}
	return lines.Err()
}

// bare returns a line without what editors put around it.
func bare(line []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
}

var errTorn = errors.New("torn line")

// readTail visits the whole lines past the recorded length and adds them to
// the record, so visit may commit. It leaves the file ending in a newline.
func (s *Store) readTail(f *lineFile, visit func(line []byte, offset int64) error) error {
	size, err := f.size()
	if err != nil || size == f.Length {
		return err
	}
	// A crash may have come before the file's name was durable.
	if err := syncDir(f.disk, filepath.Dir(f.path)); err != nil {
		return err
	}
	unended := false
	err = f.eachLine(f.Length, size, func(line []byte, offset int64) error {
		unended = line[len(line)-1] != '\n'
		// A power cut can leave blocks of zeros among lines that were never synced.
		hole := !f.Rebuilding && (bytes.Contains(line, []byte{0, 0}) || unended && line[len(line)-1] == 0)
		if hole || unended && cutShort(bare(line)) {
			return errTorn
		}
		f.account(line)
		return visit(line, offset)
	})
	if errors.Is(err, errTorn) {
		s.notice("%s: cut off an unfinished last line of %d bytes", f.name, size-f.Length)
		unended, f.unsynced = false, true
		err = f.disk.Truncate(f.path, f.Length)
	}
	if err != nil {
		return err
	}
	if unended {
		s.notice("%s: added the newline that its last line lacked", f.name)
		f.pending = append(f.pending, '\n')
	}
	return f.noteTime()
}

// cutShort reports whether line is the beginning of a JSON object, and no more.
func cutShort(line []byte) bool {
	if !bytes.HasPrefix(line, []byte("{")) {
		return false
	}
	return errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}
