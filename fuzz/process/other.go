//go:build !linux

package process

import (
	"os"
	"os/exec"
	"syscall"
	"time"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func startUnhurried(cmd *exec.Cmd) error { return cmd.Start() }

// Self is the path of this executable.
func Self() string {
	path, _ := os.Executable() // without one, starting it fails
	return path
}

func takeOwnName() {}

// usage is unknown here, which leaves the limit on the clock.
func usage(int) (time.Duration, uint64) { return 0, 0 }
