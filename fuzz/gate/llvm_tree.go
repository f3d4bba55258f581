package gate

import (
	"context"
	"debug/elf"
	"path"
	"slices"
	"strings"

	"misfold/emu"
	"misfold/fuzz/llvm"
)

const passRegistry = "lib/Passes/PassRegistry.def"

// llvmTree is the source of LLVM. Its paths are from the folder that holds lib, include and test.
type llvmTree struct {
	change *Change
	root   string // that folder in the checkout, with a final slash unless it is the top

	*llvmIndex // nil until a file needs it
}

func findLLVM(ctx context.Context, change *Change) (root string, found bool) {
	const usual = "llvm/"
	if exists(change.Path(usual + "lib")) {
		return usual, true
	}
	list, _ := change.git(ctx, "ls-files", "-z", "--", "*"+passRegistry)
	if names := splitNames(list); len(names) > 0 {
		return strings.TrimSuffix(names[0], passRegistry), true
	}
	return usual, false
}

func (t *llvmTree) whole() (string, []Part, error) {
	return t.root + "lib", slices.Concat(partsOf(Pass, llvm.CommonPasses()...), machinesOf("")), nil
}

func (t *llvmTree) impact(ctx context.Context, file string) (i impact, err error) {
	file, isLLVM := strings.CutPrefix(file, t.root)
	library := libraryOf(file)
	switch ext := path.Ext(file); {
	case !isLLVM:
	case ext == ".ll":
		i.isTest = within(file, "test/Transforms", "test/Analysis", "test/CodeGen")
	case !slices.Contains([]string{".cpp", ".c", ".h", ".td", ".def", ".inc"}, ext):
	case within(library, "Analysis", "Transforms"):
		if t.llvmIndex == nil {
			if t.llvmIndex, err = readLLVMIndex(ctx, t.change, t.root); err != nil {
				return i, err
			}
		}
		i = t.middleEnd(file)
	case within(library, "Target", "CodeGen", "MC", "TargetParser") || within(file, "utils/TableGen"):
		i = backEnd(file)
	case within(library, "Passes"):
		i.users = partsOf(Pass, llvm.CommonPasses()...)
	case within(library, "IR", "Support", "ADT"):
		_, i.users, err = t.whole()
	}
	return i, err
}

// libraryOf is the folder of a source or a header without lib or include/llvm, as in Transforms/Scalar.
func libraryOf(file string) string {
	for _, top := range []string{"lib/", "include/llvm/"} {
		if rest, ok := strings.CutPrefix(file, top); ok {
			return path.Dir(rest)
		}
	}
	return ""
}

// backEnd is the impact of a file in one target's folder, or of one that all targets share.
func backEnd(file string) impact {
	rest, isTarget := strings.CutPrefix(libraryOf(file), "Target/")
	folder, _, _ := strings.Cut(rest, "/")
	if !isTarget || !strings.HasPrefix(file, "lib/") {
		return impact{users: machinesOf("")}
	} else if machines := machinesOf(folder); machines != nil {
		return impact{owners: machines}
	}
	return impact{untested: "misfold cannot run code for the target " + folder}
}

// machinesOf lists the machines that can be emulated for a folder of lib/Target, or with none for any.
func machinesOf(folder string) (parts []Part) {
	folders := map[elf.Machine]string{
		elf.EM_X86_64: "X86", elf.EM_AARCH64: "AArch64", elf.EM_RISCV: "RISCV", elf.EM_PPC: "PowerPC", elf.EM_PPC64: "PowerPC",
		elf.EM_MIPS: "Mips", elf.EM_S390: "SystemZ",
	}
	for _, m := range emu.Machines() {
		if folder == "" || folder == folders[m.Machine] {
			parts = append(parts, Part{Target, m.Name})
		}
	}
	return parts
}

// middleEnd follows includes from a file to the passes and targets that use it, through any analyses and utilities between.
func (t *llvmTree) middleEnd(changed string) (i impact) {
	own, unknown := t.passesOf(changed)
	i.owners = partsOf(Pass, own...)
	common, seen := llvm.CommonPasses(), map[string]bool{changed: true}
	for work := t.dependents(changed); len(work) > 0; work = work[1:] {
		file := work[0]
		if seen[file] {
			continue
		}
		seen[file] = true
		known, others := t.passesOf(file)
		i.users = append(i.users, partsOf(Pass, slices.DeleteFunc(known, func(name string) bool { return !slices.Contains(common, name) })...)...)
		if !within(libraryOf(file), "Analysis", "Transforms") {
			used := backEnd(file)
			i.users = slices.Concat(i.users, used.owners, used.users)
		} else if isHeader(file) || len(known)+len(others) == 0 || within(libraryOf(file), "Analysis", "Transforms/Utils") {
			work = append(work, t.dependents(file)...)
		}
	}
	switch {
	case len(own) > 0:
	case len(unknown) > 0 && !within(libraryOf(changed), "Analysis"):
		i.untested = "misfold does not know that " + strings.Join(unknown, ", ") + " keeps the meaning of programs; if it does, map the file in " + ConfigFile
	case len(i.users) == 0:
		i.untested = "no pass that misfold knows uses it; if one does, map the file in " + ConfigFile
	}
	return i
}
