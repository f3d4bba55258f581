//go:build !linux

package process

import (
	"os"
	"syscall"
	"time"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func self() string { return os.Args[0] }
func takeOwnName() {}

// usage is unknown here, which leaves the limit on the clock.
func usage(int) (time.Duration, uint64) { return 0, 0 }
