package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	// flushAt bounds the lines that wait in memory for a commit.
	flushAt = 256 << 10

	windowAhead = 16 << 10

	// alwaysVerify is the size up to which Open checks a file's content even
	// though its length and time are as recorded.
	alwaysVerify = 16 << 20
)

// A fileRecord is what the state knows of a file at a commit.
type fileRecord struct {
	Length   int64  `json:"length"`
	CRC      uint32 `json:"crc"`      // CRC-32 (IEEE) of the first Length bytes
	Modified int64  `json:"modified"` // Unix nanoseconds; 0 makes Open check the content

	Scheme     string `json:"scheme,omitempty"`     // what decided a dataset's keys
	Rebuilding bool   `json:"rebuilding,omitempty"` // what lies past Length is not a crash's doing
}

// A lineFile is a JSONL file that the Store appends to. It is created with its first line.
type lineFile struct {
	disk       disk
	name, path string
	file       vfs.File
	fileRecord        // of all that was written to file
	pending    []byte // lines not yet written
	unsynced   bool   // the file, or the record, has changed since the last commit

	window   []byte // what read last read, which spares a call for each of the lines that follow
	windowAt int64
}

// openLineFile reports whether the file still begins with all that the last
// commit recorded. If not, it returns with the record of an empty file.
func (s *Store) openLineFile(name string) (f *lineFile, intact bool, err error) {
	f = &lineFile{disk: s.disk, name: name, path: filepath.Join(s.dir, name)}
	s.files = append(s.files, f)
	record, err := s.db.get(spaceKeyOf(spaceFile, name))
	if err != nil {
		return nil, false, err
	}
	if record == nil {
		f.rewind()
	} else if err := json.Unmarshal(record, &f.fileRecord); err != nil {
		return nil, false, damaged(err)
	}
	if intact, err = f.reopen(f.Length <= alwaysVerify); err == nil && !intact {
		f.rewind()
	}
	return f, intact, err
}

// rewind makes the whole file count as not yet read.
func (f *lineFile) rewind() {
	f.fileRecord = fileRecord{Scheme: f.Scheme, Rebuilding: true}
	f.unsynced = true
}

// reopen opens whatever is now at the file's path, and reports whether it
// begins with the recorded bytes.
func (f *lineFile) reopen(verify bool) (intact bool, err error) {
	if err := f.close(); err != nil {
		return false, err
	}
	info, err := f.disk.Stat(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return f.Length == 0, nil
	}
	if err != nil {
		return false, err
	}
	if f.file, err = f.disk.OpenReadWrite(f.path, vfs.WriteCategoryUnspecified); err != nil {
		f.file = nil
		return false, err
	}
	if f.matches(info) && !verify {
		return true, nil
	}
	if info.Size() < f.Length {
		return false, nil
	}
	sum := crc32.NewIEEE()
	if _, err := io.Copy(sum, io.NewSectionReader(f.file, 0, f.Length)); err != nil {
		return false, err
	}
	f.unsynced = f.unsynced || !f.matches(info)
	f.Modified = info.ModTime().UnixNano()
	return sum.Sum32() == f.CRC, nil
}

func (f *lineFile) matches(info fs.FileInfo) bool {
	return info.Size() == f.Length && info.ModTime().UnixNano() == f.Modified
}

// size is the file's size on disk.
func (f *lineFile) size() (int64, error) {
	if f.file == nil {
		return 0, nil
	}
	info, err := f.file.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

// end is where the next line will start.
func (f *lineFile) end() int64 { return f.Length + int64(len(f.pending)) }

// account adds bytes that are on disk to the record.
func (f *lineFile) account(data []byte) {
	f.Length += int64(len(data))
	f.CRC = crc32.Update(f.CRC, crc32.IEEETable, data)
	f.unsynced = true
}

// spill writes the pending lines out if they are many.
func (f *lineFile) spill() error {
	if len(f.pending) < flushAt {
		return nil
	}
	return f.flush()
}

func (f *lineFile) flush() error {
	if len(f.pending) == 0 {
		return nil
	}
	if err := f.checkUntouched(); err != nil {
		return err
	}
	if f.file == nil {
		file, err := f.disk.OpenReadWrite(f.path, vfs.WriteCategoryUnspecified)
		if err != nil {
			return err
		}
		f.file = file
		if err := syncDir(f.disk, filepath.Dir(f.path)); err != nil {
			return err
		}
	}
	if _, err := f.file.WriteAt(f.pending, f.Length); err != nil {
		return err
	}
	f.account(f.pending)
	f.pending = f.pending[:0]
	return f.noteTime()
}

func (f *lineFile) noteTime() error {
	info, err := f.file.Stat()
	if err == nil {
		f.Modified = info.ModTime().UnixNano()
	}
	return err
}

// checkUntouched keeps a write from landing in a file that was moved away, or
// on top of what someone else wrote.
func (f *lineFile) checkUntouched() error {
	if info, err := f.disk.Stat(f.path); err == nil && f.matches(info) {
		return nil
	}
	intact, err := f.reopen(true)
	if err != nil {
		return err
	}
	size, err := f.size()
	if err == nil && (!intact || size != f.Length) {
		return f.errChanged()
	}
	return err
}

func (f *lineFile) errChanged() error {
	return fmt.Errorf("%s was moved or changed while in use; run again, and it is indexed as it now is", f.name)
}

// sync makes the lines durable, and puts the record that says so in the batch.
func (f *lineFile) sync(db *database) error {
	if err := f.flush(); err != nil || !f.unsynced {
		return err
	}
	if f.file != nil {
		if err := f.file.SyncData(); err != nil {
			return err
		}
	}
	record, err := json.Marshal(f.fileRecord)
	if err != nil {
		return err
	}
	db.set(spaceKeyOf(spaceFile, f.name), record)
	f.unsynced = false
	return nil
}

// read returns bytes of one line, which are valid until the file is next used.
func (f *lineFile) read(offset int64, length int) ([]byte, error) {
	if offset >= f.Length {
		return f.pending[offset-f.Length:][:length], nil
	}
	start, size := offset-f.windowAt, length
	if start >= 0 && start+int64(length) <= int64(len(f.window)) {
		return f.window[start:][:length], nil
	}
	if start >= 0 && start <= int64(len(f.window)) { // rows are coming in the order they were written
		size += windowAhead
	}
	f.window, f.windowAt = slices.Grow(f.window[:0], size)[:size], offset
	n, err := f.file.ReadAt(f.window, offset)
	if f.window = f.window[:n]; n < length {
		if errors.Is(err, io.EOF) {
			return nil, f.errChanged()
		}
		return nil, err
	}
	return f.window[:length], nil
}

func (f *lineFile) close() error {
	if f.file == nil {
		return nil
	}
	file := f.file
	f.file, f.window = nil, nil
	return file.Close()
}
