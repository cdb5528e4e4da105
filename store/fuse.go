package store

import (
	"io/fs"
	"strings"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// A fuse is the file system that Pebble sees. Pebble answers a failed write
// with a panic, an exit or endless retries, so it is never told of one. The
// first failure blows the fuse instead: from then on every change is reported
// as done and none is made. The disk stays as a crash at that moment would
// have left it, Pebble can be closed, and the Store reports the failure.
type fuse struct {
	vfs.FS
	cause atomic.Pointer[error]
}

func (f *fuse) blow(err error) { f.cause.CompareAndSwap(nil, &err) }

func (f *fuse) err() error {
	if cause := f.cause.Load(); cause != nil {
		return *cause
	}
	return nil
}

// change makes a change unless the fuse has blown. Its result is always nil.
func (f *fuse) change(do func() error) error {
	if f.err() == nil {
		if err := do(); err != nil {
			f.blow(err)
		}
	}
	return nil
}

func (f *fuse) file(open func() (vfs.File, error)) (vfs.File, error) {
	file := &fusedFile{File: vfs.NewMemFile(nil), fuse: f}
	return file, f.change(func() error {
		opened, err := open()
		if err == nil {
			file.File = opened
		}
		return err
	})
}

func (f *fuse) Create(name string, c vfs.DiskWriteCategory) (vfs.File, error) {
	return f.file(func() (vfs.File, error) {
		// Pebble's marker names a manifest whose directory entry it has not yet synced.
		if strings.HasPrefix(f.PathBase(name), "marker.") {
			if err := syncDir(f.FS, f.PathDir(name)); err != nil {
				return nil, err
			}
		}
		return f.FS.Create(name, c)
	})
}

func (f *fuse) ReuseForWrite(from, to string, c vfs.DiskWriteCategory) (vfs.File, error) {
	return f.file(func() (vfs.File, error) { return f.FS.ReuseForWrite(from, to, c) })
}

func (f *fuse) OpenDir(name string) (vfs.File, error) {
	return f.file(func() (vfs.File, error) { return f.FS.OpenDir(name) })
}

func (f *fuse) Rename(from, to string) error {
	return f.change(func() error { return f.FS.Rename(from, to) })
}

func (f *fuse) MkdirAll(dir string, perm fs.FileMode) error {
	return f.change(func() error { return f.FS.MkdirAll(dir, perm) })
}

// Remove may fail in the open: Pebble copes with that.
func (f *fuse) Remove(name string) error {
	if f.err() != nil {
		return nil
	}
	return f.FS.Remove(name)
}

type fusedFile struct {
	vfs.File
	fuse *fuse
}

func (f *fusedFile) Write(p []byte) (int, error) {
	return len(p), f.fuse.change(func() error {
		_, err := f.File.Write(p)
		return err
	})
}

func (f *fusedFile) Sync() error     { return f.fuse.change(f.File.Sync) }
func (f *fusedFile) SyncData() error { return f.fuse.change(f.File.SyncData) }

// SyncTo is only a hint to start writing back.
func (f *fusedFile) SyncTo(int64) (fullSync bool, err error) { return false, nil }

// Preallocate does nothing, so that a nearly full disk is not filled with blanks.
func (f *fusedFile) Preallocate(_, _ int64) error { return nil }

func (f *fusedFile) Close() error {
	if err := f.File.Close(); err != nil {
		f.fuse.blow(err)
	}
	return nil
}
