package aarch64

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/codegen"
	"misfold/emu/emutest"
)

// start points the thread at some of the stack, and exits with the result of main.
const start = ".globl _start; _start: sub sp, sp, #64; mov x0, sp; msr tpidr_el0, x0; bl main; mov x8, #93; svc #0"

func TestLinksAsPositionIndependent(t *testing.T) {
	for _, tool := range []string{"llvm-mc-22", "ld.lld-22", "qemu-aarch64"} {
		emutest.NeedTool(t, tool)
	}
	m, err := asm.ReadFile("testdata/linked.ll")
	if err != nil {
		t.Fatal(err)
	}
	file, err := codegen.Compile(m, Target, codegen.Options{Optimize: true})
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	for name, content := range map[string][]byte{"main.o": file.Bytes(), "start.s": []byte(start)} {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	run := func(status int, tool string, args ...string) {
		command := exec.CommandContext(t.Context(), tool, args...)
		command.Dir = folder
		if out, err := command.CombinedOutput(); command.ProcessState.ExitCode() != status {
			t.Fatalf("%s should exit with %d: %v\n%s", command, status, err, out)
		}
	}
	run(0, "llvm-mc-22", "-triple=aarch64", "-filetype=obj", "start.s", "-o", "start.o")
	run(0, "ld.lld-22", "-shared", "main.o", "-o", "library")
	run(0, "ld.lld-22", "start.o", "main.o", "-o", "program")
	run(42, "qemu-aarch64", "program")
}
