package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts runs testdata/*.txtar, with the commands below added to testscript's own.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "refused": refused, "await": await, "hold": hold},
		Setup: func(env *testscript.Env) error {
			repository, err := filepath.Abs("../..")
			env.Setenv("BIN", os.Getenv("BIN"))
			env.Setenv("REPOSITORY", repository)
			return err
		},
	})
}

// `status N PROGRAM ARGS...` expects that exit status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	if got := ts.Exec(args[1], args[2:]...); want == 0 && got != nil || want != 0 && fmt.Sprint(got) != "exit status "+args[0] {
		ts.Fatalf("got %v, want exit status %d", got, want)
	}
}

// `refused PATTERN PROGRAM ARGS...` expects status 2, and one line that matches. Permissions bind the program even if it is root's.
func refused(ts *testscript.TestScript, _ bool, args []string) {
	command := []string{"2"}
	if os.Geteuid() == 0 {
		command = append(command, "setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override")
	}
	status(ts, false, append(command, args[1:]...))
	if said := ts.ReadFile("stderr"); strings.Count(said, "\n") != 1 || !regexp.MustCompile(args[0]).MatchString(said) {
		ts.Fatalf("want one line that matches %q", args[0])
	}
}

// `await FILE` waits until the file has something in it.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if info, err := os.Stat(ts.MkAbs(args[0])); err == nil && info.Size() > 0 {
			return
		}
	}
	ts.Fatalf("%s never came", args[0])
}

// `hold PIPE` waits until a program opens the named pipe, and then leaves it waiting for input.
func hold(ts *testscript.TestScript, _ bool, args []string) {
	pipe, err := os.OpenFile(ts.MkAbs(args[0]), os.O_WRONLY, 0)
	ts.Check(err)
	ts.Defer(func() { _ = pipe.Close() })
}
