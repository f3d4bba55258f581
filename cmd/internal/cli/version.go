package cli

import (
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/alecthomas/kong"

	"misfold/emu"
	"misfold/emu/qemu"
	"misfold/emu/sidecar"
	"misfold/fuzz/builtin"
	"misfold/fuzz/llvm"
)

type versionFlags struct {
	Version versionFlag `help:"Name this build, and the emulators and LLVM tools that it finds."`
}

type versionFlag bool

// BeforeReset is called for a flag that is given, before any other is checked.
func (versionFlag) BeforeReset(parser *kong.Kong) error {
	err := printVersion(parser.Stdout)
	if err == nil {
		parser.Exit(0)
	}
	return err
}

func printVersion(w io.Writer) error {
	fmt.Fprintf(w, "misfold %s (%s, %s/%s)\n", builtin.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(columns, "  emulator:\t%s\n", sidecar.Describe())
	fmt.Fprintf(columns, "  qemu-user:\t%s\n", listOrNone(qemuPrograms()))
	for _, role := range []string{"opt", "llc"} {
		fmt.Fprintf(columns, "  %s:\t%s\n", role, listOrNone(llvmPrograms(role)))
	}
	return columns.Flush()
}

func qemuPrograms() (names []string) {
	for _, machine := range emu.Machines() {
		if path, err := qemu.Find(machine); err == nil {
			names = append(names, filepath.Base(path))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// llvmPrograms starts none of them, which would take 16 ms each. For a name with no version in it, it gives the file.
func llvmPrograms(role string) (names []string) {
	found := llvm.Installed(role)
	for _, major := range slices.Sorted(maps.Keys(found)) {
		name := found[major]
		if major == 0 {
			path, _ := exec.LookPath(name)
			path, _ = filepath.EvalSymlinks(path)
			name += " (" + path + ")"
		}
		names = append(names, name)
	}
	return names
}

func listOrNone(names []string) string {
	if len(names) == 0 {
		return "none found"
	}
	return strings.Join(names, ", ")
}
