package targets_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"misfold/compiler/codegen"
	"misfold/emu/emutest"
	"misfold/targets"
)

const ppcStart = `.abiversion 2; lis 12, main@ha; addi 12, 12, main@l; stdu 1, -32(1); mtctr 12; bctrl; li 0, 1; sc`

// Each start exits with the result of main. On AArch64 it first points the thread at some of the stack.
var linkings = []struct{ target, qemu, start string }{
	{"aarch64", "qemu-aarch64", "sub sp, sp, #64; mov x0, sp; msr tpidr_el0, x0; bl main; mov x8, #93; svc #0"},
	{"riscv64", "qemu-riscv64", "call main; li a7, 93; ecall"},
	{"ppc64le", "qemu-ppc64le", ppcStart},
	{"ppc64", "qemu-ppc64", ppcStart},
	{"mips32r6", "qemu-mips", "addiu $sp, $sp, -16; jal main; move $4, $2; li $2, 4001; syscall"},
}

func TestLinksWithLLD(t *testing.T) {
	text, err := os.ReadFile("testdata/link/linked.ll")
	if err != nil {
		t.Fatal(err)
	}
	for _, l := range linkings {
		t.Run(l.target, func(t *testing.T) {
			for _, tool := range []string{"llvm-mc-22", "ld.lld-22", l.qemu} {
				emutest.NeedTool(t, tool)
			}
			target, program := targets.Named(l.target), string(text)
			if target.ThreadLocal == 0 {
				program = strings.ReplaceAll(program, "thread_local ", "")
			}
			run := folderWith(t, objectOf(t, parse(t, program), target), ".globl _start; _start: "+l.start)
			run(0, "llvm-mc-22", append(assemblerFlags(target), "start.s", "-o", "start.o")...)
			if target.UsesGOT {
				run(0, "ld.lld-22", "-shared", "main.o", "-o", "library")
			}
			run(0, "ld.lld-22", "--fatal-warnings", "--entry=_start", "start.o", "main.o", "-o", "program")
			run(42, l.qemu, "program")
		})
	}
}

func assemblerFlags(target *codegen.Target) []string {
	flags := []string{"-filetype=obj", "-triple=" + target.Triple}
	switch target.Name {
	case "riscv64":
		return append(flags, "-mattr=+d", "-target-abi=lp64d")
	case "mips32r6":
		return append(flags, "-mattr=+noabicalls")
	}
	return flags
}

// folderWith writes main.o and start.s, and returns a function that runs a tool beside them.
func folderWith(t *testing.T, object []byte, start string) func(status int, tool string, args ...string) {
	t.Helper()
	folder := t.TempDir()
	for name, content := range map[string][]byte{"main.o": object, "start.s": []byte(start)} {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return func(status int, tool string, args ...string) {
		command := exec.CommandContext(t.Context(), tool, args...)
		command.Dir = folder
		if out, err := command.CombinedOutput(); command.ProcessState.ExitCode() != status {
			t.Fatalf("%s should exit with %d: %v\n%s", command, status, err, out)
		}
	}
}
