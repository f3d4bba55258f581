//go:build !linux

package child

import (
	"errors"
	"os"
	"os/exec"
	"time"
)

var errNeedsLinux = errors.New("emulation needs Linux; with --targets none, misfold works without it")

// AnonymousFile makes a file in memory.
func AnonymousFile() (*os.File, error) { return nil, errNeedsLinux }

func startTied(*exec.Cmd) error         { return errNeedsLinux }
func rawRead(int, []byte) (int, error)  { return 0, errNeedsLinux }
func rawWrite(int, []byte) (int, error) { return 0, errNeedsLinux }
func readable(int, time.Duration) bool  { return true }
func cpuTime(int) time.Duration         { return 0 }
