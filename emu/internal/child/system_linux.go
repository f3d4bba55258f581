package child

import (
	"os"
	"os/exec"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// AnonymousFile makes a file in memory.
func AnonymousFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("misfold", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), "misfold"), nil
}

// startTied starts a command that dies with its parent, and not before: an interrupt
// from the terminal is for the parent alone to handle. It leaves no core file.
func startTied(command *exec.Cmd) error {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	if err := command.Start(); err != nil {
		return err
	}
	_ = unix.Prlimit(command.Process.Pid, unix.RLIMIT_CORE, &unix.Rlimit{}, nil) // only tidiness is at stake
	return nil
}

func rawRead(fd int, buffer []byte) (int, error) { return transfer(unix.SYS_READ, fd, buffer) }
func rawWrite(fd int, data []byte) (int, error)  { return transfer(unix.SYS_WRITE, fd, data) }

func transfer(call uintptr, fd int, data []byte) (int, error) {
	n, _, errno := unix.RawSyscall(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)))
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

// readable waits until there is something to read, the time is up or a signal comes.
func readable(fd int, timeout time.Duration) bool {
	poll := unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
	left := unix.NsecToTimespec(timeout.Nanoseconds())
	n, _, errno := unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&poll)), 1, uintptr(unsafe.Pointer(&left)), 0, 0, 0)
	return errno == 0 && n > 0
}

// cpuTime is what a process has used so far, and zero once it is gone.
func cpuTime(pid int) time.Duration {
	const schedulerClock = 2 // with the process, this is what clock_getcpuclockid gives
	var used unix.Timespec
	if unix.ClockGettime(int32(^pid<<3|schedulerClock), &used) != nil {
		return 0
	}
	return time.Duration(used.Nano())
}
