//go:build linux

package process

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// startUnhurried starts a command whose timers, and its children's, may be some milliseconds late.
// After each wait Go's scheduler would otherwise wake every 20 µs for a while, at a cost of 3% of a hunt.
func startUnhurried(cmd *exec.Cmd) error {
	const slack, usual = 5 * time.Millisecond, 0
	runtime.LockOSThread() // the child inherits the slack of the thread that starts it
	defer runtime.UnlockOSThread()
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(slack), 0, 0, 0) // only speed is at stake
	err := cmd.Start()
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, usual, 0, 0, 0)
	return err
}

// Self is the path of this very build, even after a new one has taken its place on disk.
func Self() string { return "/proc/self/exe" }

// takeOwnName has ps and top show the executable's name, and not "exe".
func takeOwnName() {
	if path, err := os.Executable(); err == nil {
		_ = os.WriteFile("/proc/self/comm", []byte(filepath.Base(path)), 0)
	}
}

// usage is the CPU time and the resident bytes of a live process.
func usage(pid int) (time.Duration, uint64) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	const firstField, utime, stime, rss, tick = 3, 14, 15, 24, 10 * time.Millisecond // as proc(5) numbers them
	if len(fields) <= rss-firstField {
		return 0, 0
	}
	field := func(i int) uint64 {
		n, _ := strconv.ParseUint(string(fields[i-firstField]), 10, 64)
		return n
	}
	return time.Duration(field(utime)+field(stime)) * tick, field(rss) * uint64(os.Getpagesize())
}
