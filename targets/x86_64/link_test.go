package x86_64

import (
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
	m, err := asm.ReadFile("testdata/linked.ll")
	if err != nil {
		t.Fatal(err)
	}
	file, err := codegen.Compile(m, Target, codegen.Options{Optimize: true})
	if err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), link(t, file)).Output(); err != nil || string(out) != "two 7 2.5 1\n" {
		t.Errorf("the program prints %q: %v", out, err)
	}
}

func link(t testing.TB, file *object.File) (program string) {
	t.Helper()
	if _, err := exec.LookPath("gcc"); err != nil || runtime.GOARCH != "amd64" || runtime.GOOS != "linux" {
		t.Skip("needs gcc on x86-64 Linux")
	}
	program = filepath.Join(t.TempDir(), "program")
	if err := os.WriteFile(program+".o", file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), "gcc", "-pie", program+".o", "-o", program).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program
}
