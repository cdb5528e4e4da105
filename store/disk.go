package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/gofrs/flock"
)

// formatVersion numbers the layout of state/. Every older one must still open.
const formatVersion = 1

// A disk is the file system under a Store. Tests use one that fails and crashes.
type disk interface {
	vfs.FS
	Truncate(name string, size int64) error
}

type osDisk struct{ vfs.FS }

func systemDisk() disk { return osDisk{vfs.Default} }

func (osDisk) Truncate(name string, size int64) error { return os.Truncate(name, size) }

// Lock uses flock because Pebble's fcntl lock belongs to the process, and so
// lets one process open a folder twice under two names.
func (osDisk) Lock(name string) (io.Closer, error) {
	lock := flock.New(name)
	held, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !held {
		return nil, ErrInUse
	}
	return lock, nil
}

// claimState creates the state folder if need be, locks it and checks its format.
func claimState(d disk, state string) (io.Closer, error) {
	if err := makeDir(d, state, 0o700); err != nil {
		return nil, err
	}
	lock, err := d.Lock(filepath.Join(state, "lock"))
	if err != nil {
		return nil, err
	}
	if err := checkFormat(d, filepath.Join(state, "format")); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// Owns reports whether path is, or could become, a file that a Store keeps.
func Owns(path string) bool {
	if _, err := os.Stat(filepath.Join(filepath.Dir(path), "state", "format")); err != nil {
		return false
	}
	return strings.EqualFold(filepath.Ext(path), ".jsonl") || strings.EqualFold(filepath.Base(path), "report.json")
}

func checkFormat(d disk, path string) error {
	f, err := d.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return replaceFile(d, path, fmt.Appendln(nil, formatVersion))
	}
	if err != nil {
		return err
	}
	text, err := io.ReadAll(io.LimitReader(f, 64))
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	version, err := strconv.Atoi(string(bytes.TrimSpace(text)))
	if err != nil {
		return damaged(fmt.Errorf("its format is %q", text))
	}
	if version > formatVersion {
		return fmt.Errorf("state/ has format %d, from a newer Gatecrawl; this one reads up to format %d, so upgrade it", version, formatVersion)
	}
	return nil
}

func damaged(cause error) error {
	return fmt.Errorf("state/ is damaged (%w); delete it, and the next run rebuilds it from the datasets", cause)
}

// WriteFile writes a file of the folder, such as "runs/1.json", whole or not
// at all. It may be tried after the Store has failed.
func (s *Store) WriteFile(name string, data []byte) error {
	path := filepath.Join(s.dir, name)
	if err := makeDir(s.disk, filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return replaceFile(s.disk, path, data)
}

// RemoveFile removes a file of the folder, if it is there.
func (s *Store) RemoveFile(name string) error {
	path := filepath.Join(s.dir, name)
	if err := s.disk.Remove(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return syncDir(s.disk, filepath.Dir(path))
}

// replaceFile needs no unique temporary name, as the folder is locked.
func replaceFile(d disk, path string, data []byte) error {
	temporary := filepath.Join(filepath.Dir(path), ".partial")
	f, err := d.Create(temporary, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	if _, err = f.Write(bytes.Clone(data)); err == nil { // a vfs.File may scribble on its argument
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = d.Rename(temporary, path)
	}
	if err != nil {
		_ = d.Remove(temporary) // frees space if it can
		return fmt.Errorf("write %s: %w", path, err)
	}
	return syncDir(d, filepath.Dir(path))
}

// makeDir creates dir with perm, and its parents with the usual rights, durably.
func makeDir(d disk, dir string, perm fs.FileMode) error {
	parent := filepath.Dir(dir)
	if _, err := d.Stat(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := makeDir(d, parent, 0o777); err != nil {
		return err
	}
	if err := d.MkdirAll(dir, perm); err != nil {
		return err
	}
	return syncDir(d, parent)
}

func syncDir(d vfs.FS, dir string) error {
	f, err := d.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
