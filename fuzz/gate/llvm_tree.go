package gate

import (
	"context"
	"debug/elf"
	"maps"
	"os"
	"path"
	"regexp"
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

	includes, includers map[string][]string // by file; nil until index has run
	classes             map[string][]string // whose run method a file defines
	registered          map[string]string   // the name in pipelines of each class in the registry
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
		if err = t.index(ctx); err == nil {
			i = t.middleEnd(file)
		}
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
		if folder == "" || folder == folders[m.Arch.Machine] {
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

// passesOf names the passes that a file implements, by its classes or else by its name or folder:
// those that misfold knows, and those that only the registry does.
func (t *llvmTree) passesOf(file string) (known, others []string) {
	for _, class := range slices.Concat(t.classes[file], []string{stem(file) + "Pass", path.Base(path.Dir(file)) + "Pass"}) {
		if name := llvm.PassOfClass(class); name != "" {
			known = append(known, name)
		} else if name := t.registered[class]; name != "" && !slices.Contains(others, name) {
			others = append(others, name)
		}
	}
	return known, others
}

// dependents are the files that include a header, or the headers through which a source is used: the one of its name,
// or else all of its own library that it includes.
func (t *llvmTree) dependents(file string) []string {
	if isHeader(file) {
		return slices.Clone(t.includers[file])
	}
	public := "include/llvm/" + libraryOf(file) + "/" + stem(file) + ".h"
	headers := append(slices.Clone(t.includes[file]), public)
	if i := slices.IndexFunc(headers, func(h string) bool { return stem(h) == stem(file) && t.includers[h] != nil }); i >= 0 {
		return headers[i : i+1]
	}
	return slices.DeleteFunc(headers, func(h string) bool { return h == public || libraryOf(h) != libraryOf(file) })
}

func isHeader(file string) bool { return path.Ext(file) != ".cpp" && path.Ext(file) != ".c" }

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// index reads the registry, and the includes and pass classes of the libraries that can use an analysis.
func (t *llvmTree) index(ctx context.Context) error {
	if t.includes != nil {
		return nil
	}
	const wanted = `^# *include "([^"]+)"|([A-Za-z0-9_]+)::run\(`
	var folders []string
	for _, library := range []string{"Analysis", "Transforms", "CodeGen", "Target"} {
		folders = append(folders, t.root+"lib/"+library, t.root+"include/llvm/"+library)
	}
	lines, err := t.change.grep(ctx, `^# *include "|::run\(`, folders)
	t.includes, t.includers, t.classes = map[string][]string{}, map[string][]string{}, map[string][]string{}
	pattern := regexp.MustCompile(wanted)
	for _, name := range slices.Sorted(maps.Keys(lines)) {
		for _, line := range lines[name] {
			if match := pattern.FindStringSubmatch(line); match != nil {
				t.note(strings.TrimPrefix(name, t.root), match[1], match[2])
			}
		}
	}
	registry, _ := os.ReadFile(t.change.Path(t.root + passRegistry)) // a sparse checkout may lack it
	t.registered = map[string]string{}
	for _, entry := range regexp.MustCompile(`_PASS\w*\(\s*"([^"]+)",\s*"?(?:\w+::)*(\w+)`).FindAllSubmatch(registry, -1) {
		if t.registered[string(entry[2])] == "" {
			t.registered[string(entry[2])] = string(entry[1])
		}
	}
	return err
}

// note takes in a line of a file, which names either a header or a class.
func (t *llvmTree) note(file, header, class string) {
	if header == "" {
		t.classes[file] = append(t.classes[file], class)
		return
	}
	if strings.HasPrefix(header, "llvm/") {
		header = "include/" + header
	} else {
		header = path.Join(path.Dir(file), header)
	}
	t.includes[file], t.includers[header] = append(t.includes[file], header), append(t.includers[header], file)
}
