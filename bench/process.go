package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// A usage is what one process took.
type usage struct {
	CPU, Wall time.Duration
	PeakMB    int64

	log string // all that it printed
}

const launchArgument = "launch"

// measure runs a program in the bench's folder. It goes through a fresh copy
// of this program, because Linux starts a child's peak memory at its parent's.
func (b *bench) measure(argv ...string) (u usage, err error) {
	self, err := os.Executable()
	if err != nil {
		return u, err
	}
	cmd := exec.Command(self, append([]string{launchArgument}, argv...)...)
	var log bytes.Buffer
	cmd.Dir, cmd.Stderr = b.dir, &log
	out, err := cmd.Output()
	if err != nil {
		return u, fmt.Errorf("%s: %w\n%s", argv[0], err, log.Bytes()[max(0, log.Len()-3000):])
	}
	err = json.Unmarshal(out, &u)
	u.log = log.String()
	return u, err
}

// launch runs a program, and prints its usage.
func launch(argv []string) error {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return err
	}
	state := cmd.ProcessState
	return json.NewEncoder(os.Stdout).Encode(usage{
		CPU: state.UserTime() + state.SystemTime(), Wall: time.Since(start), PeakMB: state.SysUsage().(*syscall.Rusage).Maxrss >> 10,
	})
}
