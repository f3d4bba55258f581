package gate

import (
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"misfold/compiler/opt"
	"misfold/fuzz/builtin"
	"misfold/targets"
)

const repository = "../.."

func names(parts []Part) string {
	var list []string
	for _, part := range parts {
		list = append(list, part.Name)
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(list))), " ")
}

func impactOf(t *testing.T, source tree, file string) impact {
	t.Helper()
	i, err := source.impact(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	return i
}

func TestTheSourceDeclaresEveryStage(t *testing.T) {
	p, err := readProgram(repository, compilerFolder, targetsFolder)
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, stage := range builtin.Stages() {
		want = append(want, stage.Name)
	}
	if slices.Sort(want); !slices.Equal(slices.Sorted(maps.Keys(p.stages)), want) {
		t.Errorf("the source declares %v, and the compiler has %v", p.stages, want)
	}
}

func TestEveryFileSelectsSomethingAndEveryPartHasFiles(t *testing.T) {
	source := newOwnTree(&Change{Root: repository})
	var owners, all []Part
	for _, folder := range []string{compilerFolder, targetsFolder} {
		err := fs.WalkDir(os.DirFS(repository), folder, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !strings.Contains(file, "/testdata/") && !isGoTest(file) {
				i := impactOf(t, source, file)
				if owners = append(owners, i.owners...); len(i.owners)+len(i.users) == 0 {
					t.Errorf("%s selects nothing", file)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, p := range opt.Passes() {
		all = append(all, Part{Pass, p.Name})
	}
	for _, target := range targets.All() {
		all = append(all, Part{Target, target.Name})
	}
	if names(owners) != names(all) {
		t.Errorf("the parts with code of their own are\n%s\nand the compiler has\n%s", names(owners), names(all))
	}
}

func TestOwnFiles(t *testing.T) {
	const everyTarget = "aarch64 mips32r6 ppc64 ppc64le riscv64 x86_64"
	source := newOwnTree(&Change{Root: repository})
	for _, c := range []struct{ file, owners, someUsers, never string }{
		{file: "compiler/opt/scalar/sccp.go", owners: "sccp", never: "dce"},
		{file: "compiler/opt/memory/mem2reg.go", owners: "mem2reg sroa", someUsers: "licm", never: "dse"},
		{file: "compiler/analysis/lazy/lazy.go", someUsers: "correlated-propagation jump-threading", never: "instcombine"},
		{file: "compiler/analysis/alias/alias.go", someUsers: "dse gvn licm", never: "x86_64"},
		{file: "compiler/opt/run.go", someUsers: "dce inline", never: "x86_64"},
		{file: "compiler/ir/value.go", someUsers: "dce x86_64"},
		{file: "compiler/codegen/regalloc/split.go", owners: everyTarget, never: "gvn"},
		{file: "compiler/codegen/rtlib/integer.ll", someUsers: everyTarget, never: "gvn"},
		{file: "targets/ppc64/select.go", owners: "ppc64 ppc64le", never: "x86_64"},
		{file: "targets/riscv64/deleted.go", owners: "riscv64", never: "x86_64"},
		{file: "compiler/opt/scalar/testdata/gvn.ll", never: "gvn"},
		{file: "compiler/opt/opt_test.go", never: "gvn"},
		{file: "docs/optimiser.md", never: "gvn"},
	} {
		i := impactOf(t, source, c.file)
		users := strings.Fields(names(i.users))
		isMissing := func(name string) bool { return !slices.Contains(users, name) }
		if names(i.owners) != c.owners || slices.ContainsFunc(strings.Fields(c.someUsers), isMissing) || !isMissing(c.never) {
			t.Errorf("%s is the code of %q, and is used by %v", c.file, names(i.owners), users)
		}
	}
}
