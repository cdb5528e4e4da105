package store

import (
	"errors"
	"path/filepath"
)

// InUse reports whether a Store has the folder open now.
func InUse(dir string) bool {
	lock, err := osDisk{}.Lock(filepath.Join(dir, "state", "lock"))
	if err == nil {
		_ = lock.Close() // it ends with the process anyway
	}
	return errors.Is(err, ErrInUse)
}
