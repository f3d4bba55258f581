package process

import (
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func shell(t *testing.T, script string, limits Limits) *Result {
	result, err := Command{Args: []string{"sh", "-c", script}, Stdin: []byte("in"), Limits: limits}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestEndings(t *testing.T) {
	if r := shell(t, "cat; echo err >&2; exit 3", Limits{}); r.End != Exited || r.Status != 3 || string(r.Stdout)+string(r.Stderr) != "inerr\n" {
		t.Errorf("%+v", r)
	}
	if r := shell(t, "kill -SEGV $$", Limits{}); r.End != Signalled || r.Signal != syscall.SIGSEGV {
		t.Errorf("%+v", r)
	}
	for _, script := range []string{"while :; do :; done", "sleep 600"} {
		if r := shell(t, script, Limits{Time: 50 * time.Millisecond}); r.End != OutOfTime {
			t.Errorf("%s: %+v", script, r)
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	if _, memory := usage(os.Getpid()); memory == 0 {
		t.Skip("this system does not tell")
	}
	if r := shell(t, "x=x; while :; do x=$x$x; sleep 0.01; done", Limits{Memory: 16 << 20}); r.End != OutOfMemory {
		t.Errorf("%+v", r)
	}
}

func TestNoChildIsLeft(t *testing.T) {
	pid, err := strconv.Atoi(strings.TrimSpace(string(shell(t, "sleep 600 >/dev/null 2>&1 & echo $!", Limits{}).Stdout)))
	if err != nil {
		t.Fatal(err)
	}
	// A killed process lingers until init has reaped it, but without its memory.
	for range 500 {
		if _, memory := usage(pid); memory == 0 {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Error("the child lives on")
}

func TestPatienceIsNotUsedUpByWaiting(t *testing.T) {
	idle, stop := WithPatience(t.Context(), 50*time.Millisecond)
	defer stop()
	if <-idle.Done(); !errors.Is(idle.Err(), context.DeadlineExceeded) {
		t.Errorf("an idle process ran out of patience: %v", idle.Err())
	}
}
