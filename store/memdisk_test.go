package store

import (
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"sync/atomic"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// A memDisk is a disk in memory that can crash, and fill up.
type memDisk struct {
	*vfs.MemFS
	changes atomic.Int64
	failAt  int64 // the change that fails, counting from 1; 0 is none
	forGood bool  // so do all later ones
}

func newMemDisk() *memDisk { return &memDisk{MemFS: vfs.NewCrashableMem()} }

// crash returns the disk as a power cut leaves it, with some percent of what was not synced.
func (d *memDisk) crash(percent int, seed uint64) *memDisk {
	return &memDisk{MemFS: d.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: percent, RNG: rand.New(rand.NewPCG(seed, 1))})}
}

func (d *memDisk) change() error {
	if n := d.changes.Add(1); d.failAt > 0 && (n == d.failAt || d.forGood && n > d.failAt) {
		return syscall.ENOSPC
	}
	return nil
}

func (d *memDisk) wrap(f vfs.File, err error) (vfs.File, error) {
	if err != nil {
		return nil, err
	}
	return memFile{f, d}, nil
}

func (d *memDisk) Create(name string, c vfs.DiskWriteCategory) (vfs.File, error) {
	if err := d.change(); err != nil {
		return nil, err
	}
	return d.wrap(d.MemFS.Create(name, c))
}

func (d *memDisk) OpenReadWrite(name string, c vfs.DiskWriteCategory, _ ...vfs.OpenOption) (vfs.File, error) {
	if err := d.change(); err != nil {
		return nil, err
	}
	return d.wrap(d.MemFS.OpenReadWrite(name, c))
}

func (d *memDisk) ReuseForWrite(from, to string, c vfs.DiskWriteCategory) (vfs.File, error) {
	if err := d.change(); err != nil {
		return nil, err
	}
	return d.wrap(d.MemFS.ReuseForWrite(from, to, c))
}

func (d *memDisk) OpenDir(name string) (vfs.File, error) { return d.wrap(d.MemFS.OpenDir(name)) }

func (d *memDisk) Rename(from, to string) error {
	if err := d.change(); err != nil {
		return err
	}
	return d.MemFS.Rename(from, to)
}

// Truncate replaces the file, as a MemFS cannot shorten one.
func (d *memDisk) Truncate(name string, size int64) error {
	if err := d.change(); err != nil {
		return err
	}
	data, err := d.read(name)
	if err != nil {
		return err
	}
	return replaceFile(&memDisk{MemFS: d.MemFS}, name, []byte(data[:size]))
}

func (d *memDisk) read(name string) (string, error) {
	f, err := d.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(f)
	return string(data), errors.Join(err, f.Close())
}

type memFile struct {
	vfs.File
	disk *memDisk
}

// Write writes a part before it fails, as a disk that fills up does.
func (f memFile) Write(p []byte) (int, error) {
	if err := f.disk.change(); err != nil {
		n, _ := f.File.Write(p[:len(p)*3/4])
		return n, err
	}
	return f.File.Write(p)
}

func (f memFile) WriteAt(p []byte, offset int64) (int, error) {
	if err := f.disk.change(); err != nil {
		n, _ := f.File.WriteAt(p[:len(p)*3/4], offset)
		return n, err
	}
	return f.File.WriteAt(p, offset)
}

func (f memFile) Sync() error {
	if err := f.disk.change(); err != nil {
		return err
	}
	return f.File.Sync()
}

func (f memFile) SyncData() error { return f.Sync() }

// failingLog is a disk on which no line can be appended.
type failingLog struct{ *memDisk }

func (failingLog) OpenReadWrite(string, vfs.DiskWriteCategory, ...vfs.OpenOption) (vfs.File, error) {
	return nil, syscall.EFBIG
}
