package export

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// A format writes a file. An error of w's also shows when it is flushed.
type format func(ctx context.Context, w *bufio.Writer, sheets []*sheet) error

func buffered(ctx context.Context, w io.Writer, sheets []*sheet, write format) error {
	buffer := bufio.NewWriterSize(w, 256<<10)
	if err := write(ctx, buffer, sheets); err != nil {
		return err
	}
	return buffer.Flush()
}

func fileTarget(path string, several bool, write format) Target {
	return Target{name: path, several: several, write: func(ctx context.Context, sheets []*sheet) error {
		return replace(path, func(f *os.File) error { return buffered(ctx, f, sheets, write) })
	}}
}

// replace has fill write a hidden file, which then takes the place of path.
func replace(path string, fill func(*os.File) error) error {
	dir := filepath.Dir(path)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no folder %s; create it first", dir)
	}
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(dir), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // it only removes what a failure left
	if err := fill(pending.File); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}
