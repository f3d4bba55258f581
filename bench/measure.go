package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"
)

// usage is what commands cost, with their children.
type usage struct {
	cpu, clock time.Duration
	peak       int64 // the resident bytes of the largest process
}

func (u *usage) add(more usage) {
	u.cpu, u.clock, u.peak = u.cpu+more.cpu, u.clock+more.clock, max(u.peak, more.peak)
}

func (u usage) time() string {
	if u.cpu < time.Second {
		return figure(u.cpu.Seconds()*1000) + " ms"
	}
	return figure(u.cpu.Seconds()) + " s"
}

func (u usage) memory() string { return fmt.Sprintf("%d MB", u.peak>>20) }

// figure has two digits at least, and no more than it needs for that.
func figure(x float64) string {
	switch {
	case x < 1:
		return fmt.Sprintf("%.2f", x)
	case x < 10:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.0f", x)
}

func ratio[N time.Duration | int64 | float64](a, b N) string {
	return figure(float64(a)/float64(b)) + "x"
}

// missingError names a tool or a package that is not installed.
type missingError string

func (e missingError) Error() string { return string(e) + " is not installed" }

// measure runs command lines that are joined by " && ", and repeats short ones for their median.
func measure(lines string) (usage, error) {
	const mostRuns, enough = 21, 300 * time.Millisecond
	var runs []usage
	for spent := time.Duration(0); spent < enough && len(runs) < mostRuns; {
		if err := startAfresh(); err != nil {
			return usage{}, err
		}
		_, run, err := execute(lines, patience)
		if err != nil {
			return usage{}, err
		}
		runs, spent = append(runs, run), spent+run.cpu
	}
	slices.SortFunc(runs, func(a, b usage) int { return cmp.Compare(a.cpu, b.cpu) })
	return runs[(len(runs)-1)/2], nil
}

// startAfresh removes what the last command stored. It also shrinks this process, whose peak memory Linux counts as that of a child.
func startAfresh() error {
	debug.FreeOSMemory()
	const resetPeak = "5"
	return errors.Join(os.RemoveAll("misfold-out"), os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0))
}

const patience = 10 * time.Minute

// execute runs command lines that are joined by " && ", and gives what they print.
func execute(lines string, limit time.Duration) (output []byte, total usage, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	for line := range strings.SplitSeq(lines, " && ") {
		words, err := shellquote.Split(line)
		if err != nil {
			return nil, total, err
		}
		command := exec.CommandContext(ctx, words[0], words[1:]...)
		command.Stdout, command.Stderr = &stdout, &stderr
		started := time.Now()
		switch err := command.Run(); {
		case errors.Is(err, exec.ErrNotFound):
			return nil, total, missingError(words[0])
		case ctx.Err() != nil:
			return nil, total, fmt.Errorf("%s: %w", line, ctx.Err())
		case err != nil && !isVerdict(words, command.ProcessState.ExitCode()):
			return nil, total, fmt.Errorf("%s: %w\n%.2000s", line, err, stderr.Bytes())
		}
		state := command.ProcessState
		total.add(usage{state.UserTime() + state.SystemTime(), time.Since(started), state.SysUsage().(*syscall.Rusage).Maxrss << 10})
	}
	return stdout.Bytes(), total, nil
}

// isVerdict reports whether an exit status only says that something was found.
func isVerdict(words []string, status int) bool {
	return slices.Contains(words, "misfold") && status == 1
}

// do runs command lines for the files that they write.
func do(format string, args ...any) error {
	_, _, err := execute(fmt.Sprintf(format, args...), patience)
	return err
}
