//go:build linux

package process

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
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
