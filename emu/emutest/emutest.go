// Package emutest gives tests the tools that emulation needs, and skips them where one is missing.
package emutest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"misfold/compiler/object"
	"misfold/emu"
	"misfold/emu/qemu"
	"misfold/emu/sidecar"
)

// Main runs a package's tests with a fresh misfold-emu on PATH, if it can be built.
func Main(m *testing.M) {
	folder, err := os.MkdirTemp("", "misfold")
	if err == nil {
		if out, err := exec.Command("go", "build", "-o", folder, "misfold/cmd/"+sidecar.Program).CombinedOutput(); err != nil {
			fmt.Fprintf(os.Stderr, "building %s: %v\n%s", sidecar.Program, err, out)
		}
		err = os.Setenv("PATH", folder+string(os.PathListSeparator)+os.Getenv("PATH"))
	}
	if err != nil {
		panic(err)
	}
	status := m.Run()
	_ = os.RemoveAll(folder) // it is only a temporary folder
	os.Exit(status)
}

// NeedExecutor skips the test unless the named executor is installed for the machine.
func NeedExecutor(t testing.TB, name string, m *emu.Machine) {
	t.Helper()
	_, err := sidecar.Find()
	if name == emu.Qemu {
		_, err = qemu.Find(m)
	}
	if err != nil {
		t.Skip(err)
	}
}

// NeedTool skips the test unless a program is on PATH.
func NeedTool(t testing.TB, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		t.Skip(err)
	}
}

// Object has llc or llvm-mc make an object file of some text.
func Object(tool string, source []byte, flags ...string) (*object.File, error) {
	var complaint bytes.Buffer
	command := exec.Command(tool, append([]string{"-filetype=obj", "-o", "-"}, flags...)...)
	command.Stdin, command.Stderr = bytes.NewReader(source), &complaint
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w: %s", tool, err, &complaint)
	}
	return object.Read(out)
}
