package main

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/corpus"
	"misfold/fuzz/gen"
)

//go:embed programs
var sources embed.FS

// An input is what stands for $IN, mostly a file, with words for its kind and size.
type input struct{ path, label string }

// A maker makes an input at scale 1 or 10.
type maker func(scale int) (input, error)

func written(path, kind string, m *ir.Module) (input, error) {
	return input{path, label(kind, m)}, os.WriteFile(path, asm.Print(m), 0o666)
}

func label(kind string, m *ir.Module) string {
	return fmt.Sprintf("%s, %d instructions", kind, m.Size())
}

// link adds a program to a module, under names of its own.
func link(m, program *ir.Module) {
	prefix := fmt.Sprintf("p%d.", m.NumGlobals())
	m.Import(program, func(g *ir.Global) string {
		if strings.HasPrefix(g.Name, "llvm.") {
			return g.Name
		}
		return prefix + g.Name
	})
}

func empty(int) (input, error) { return input{os.DevNull, "nothing"}, nil }

// generated links programs such as a hunt checks.
func (b *bench) generated(instructions int) maker {
	return func(scale int) (input, error) {
		m := ir.NewModule()
		for seed := uint64(b.seed) << 32; m.Size() < instructions*scale; seed++ {
			link(m, gen.Generate(gen.Seeded(seed), gen.Config{Compilable: true}).Module)
		}
		return written("generated.ll", "generated", m)
	}
}

// after runs command lines on each input that source makes. In them, $IN is its path.
func after(source maker, lines string) maker {
	return func(scale int) (input, error) {
		in, err := source(scale)
		if err != nil {
			return in, err
		}
		return in, do("%s", in.within(lines))
	}
}

func (in input) within(lines string) string { return strings.ReplaceAll(lines, "$IN", in.path) }

// lower gives a C file as clang hands it to the optimiser.
func (b *bench) lower(source, flags string) (input, error) {
	path := strings.TrimSuffix(source, ".c") + ".ll"
	err := do("clang%s -w -ffp-contract=off -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s %s -o %s", b.llvm, flags, source, path)
	if err != nil && strings.Contains(err.Error(), "file not found") {
		return input{}, missingError("one of libstb-dev, libxxhash-dev and libcsmith-dev")
	} else if err != nil {
		return input{}, err
	}
	m, err := asm.ReadFile(path)
	if err != nil {
		return input{}, err
	}
	return input{path, label(filepath.Base(source), m)}, nil
}

// program is one of the C programs.
func (b *bench) program(name, flags string) maker {
	return func(int) (input, error) { return b.lower("programs/"+name+".c", "-fPIC "+flags) }
}

func (b *bench) workload(scale int) (input, error) {
	rounds := 2 * scale
	in, err := b.lower("programs/interpreted.c", fmt.Sprintf("-O0 -DROUNDS=%d -DSEED=%d", rounds, b.seed))
	return input{in.path, fmt.Sprintf("interpreted.c, %d rounds", rounds)}, err
}

// csmithPool is the files of the Csmith programs that were made so far, as IR for no target in particular.
type csmithPool []string

func csmithHeaders() string {
	path, _ := exec.LookPath("csmith")
	return "-I" + filepath.Join(path, "../../include/csmith")
}

func (b *bench) csmithProgram(n int) (*ir.Module, error) {
	if n == len(b.csmith) {
		source := fmt.Sprintf("csmith%d.c", n)
		if err := do("csmith --seed %d --max-funcs 4 -o %s", b.seed*1000+n, source); err != nil {
			return nil, err
		}
		in, err := b.lower(source, csmithHeaders())
		if err != nil {
			return nil, err
		}
		b.csmith = append(b.csmith, in.path)
	}
	text, err := os.ReadFile(b.csmith[n])
	if err != nil {
		return nil, err
	}
	namesHost := regexp.MustCompile(`(?m)^target .*| "(target-cpu|target-features|tune-cpu)"="[^"]*"`)
	return asm.Parse(b.csmith[n], namesHost.ReplaceAll(text, nil))
}

// csmithModule links Csmith programs until it has that many instructions, or up to a twentieth more.
func (b *bench) csmithModule(instructions int) (*ir.Module, error) {
	m := ir.NewModule()
	for n := 0; m.Size() < instructions*19/20; n++ {
		program, err := b.csmithProgram(n)
		if err != nil {
			return nil, err
		}
		if m.Size()+program.Size() <= instructions*21/20 {
			link(m, program)
		}
	}
	return m, nil
}

func (b *bench) linkedCsmith(instructions int) maker {
	return func(scale int) (input, error) {
		m, err := b.csmithModule(instructions * scale)
		if err != nil {
			return input{}, err
		}
		return written("linked.ll", "Csmith", m)
	}
}

// plant is the bug that the rows of reduce and report need.
const plant = "select-merge"

func (b *bench) plantedFinding() (corpus.Finding, error) {
	store := corpus.Store{Dir: "planted"}
	if _, err := os.Stat(store.Dir); err != nil {
		if err := do("misfold hunt --first --targets none --plant %s --seed %d --out %s", plant, b.seed, store.Dir); err != nil {
			return corpus.Finding{}, err
		}
	}
	findings, err := store.Findings()
	if err != nil {
		return corpus.Finding{}, err
	}
	return findings[0], nil
}

// buried hides the plant's trigger among Csmith programs.
func (b *bench) buried(scale int) (input, error) {
	finding, err := b.plantedFinding()
	if err != nil {
		return input{}, err
	}
	trigger, readErr := asm.ReadFile(finding.File())
	m, err := b.csmithModule(csmithSize * scale)
	if err := errors.Join(readErr, err); err != nil {
		return input{}, err
	}
	link(m, trigger)
	return written("buried.ll", "Csmith and a trigger", m)
}

// change makes a checkout of misfold in which one pass differs from HEAD. Its input is the number of programs to hunt for.
func (b *bench) change(scale int) (input, error) {
	programs := fmt.Sprint(400 * scale)
	return input{programs, "a change to gvn, " + programs + " programs"}, errors.Join(os.RemoveAll("checkout"),
		do("git clone -q --shared %s checkout && sed -i '$a var _ = 0' checkout/compiler/opt/scalar/gvn.go", shellquote.Join(b.source)))
}

// campaign is a folder with copies of one finding.
func (b *bench) campaign(scale int) (input, error) {
	finding, err := b.plantedFinding()
	if err != nil {
		return input{}, err
	}
	findings := 100 * scale
	dir := fmt.Sprint("campaign", findings)
	err = errors.Join(os.RemoveAll(dir), os.CopyFS(dir, os.DirFS("planted")))
	for i := 1; i < findings && err == nil; i++ {
		err = os.CopyFS(filepath.Join(dir, "findings", fmt.Sprint(i)), os.DirFS(finding.Dir))
	}
	return input{dir, fmt.Sprintf("%d findings", findings)}, err
}
