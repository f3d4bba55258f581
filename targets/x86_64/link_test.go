package x86_64

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/codegen"
	"misfold/compiler/object"
)

func TestLinksAsPositionIndependent(t *testing.T) {
	expectOutput(t, "testdata/linked.ll", "two 7 2.5 1\n")
}

func TestThreadsLoseNoUpdate(t *testing.T) {
	const n = 4 * 250_000
	expectOutput(t, "testdata/threads.ll", fmt.Sprintln(n, n, n, n, n, n%(1<<16), n%(1<<8), 0, n%251, n), "-pthread", "-latomic")
}

func expectOutput(t *testing.T, path, want string, flags ...string) {
	t.Helper()
	m, err := asm.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	file, err := codegen.Compile(m, Target, codegen.Options{Optimize: true})
	if err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), link(t, file, flags...)).Output(); err != nil || string(out) != want {
		t.Errorf("the program prints %q, not %q: %v", out, want, err)
	}
}

func link(t testing.TB, file *object.File, flags ...string) (program string) {
	t.Helper()
	if _, err := exec.LookPath("gcc"); err != nil || runtime.GOARCH != "amd64" || runtime.GOOS != "linux" {
		t.Skip("needs gcc on x86-64 Linux")
	}
	program = filepath.Join(t.TempDir(), "program")
	if err := os.WriteFile(program+".o", file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	args := append([]string{"-pie", program + ".o", "-o", program}, flags...)
	if out, err := exec.CommandContext(t.Context(), "gcc", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program
}
