package targets_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/codegen"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/object"
	"misfold/emu"
	"misfold/emu/emutest"
	"misfold/emu/qemu"
	"misfold/fuzz/builtin"
	"misfold/fuzz/harness"
	"misfold/interp"
	"misfold/interp/refine"
	"misfold/targets"
)

func TestMain(m *testing.M) { emutest.Main(m) }

var (
	targetsLine = regexp.MustCompile(`^; targets: (.*)`)
	expectation = regexp.MustCompile(`^; (fires|holds|has|not)( \w+)?: (.*)`)
)

// TestFiles runs testdata/*.ll, whose comments docs/targets.md explains.
func TestFiles(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.ll")
	if err != nil || len(paths) == 0 {
		t.Fatal("no test files: ", err)
	}
	for _, target := range targets.All() {
		b := newBench(t, target)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if named := targetsLine.FindSubmatch(text); named == nil || slices.Contains(strings.Fields(string(named[1])), target.Name) {
				t.Run(target.Name+"/"+filepath.Base(path), func(t *testing.T) { b.testFile(t, string(text)) })
			}
		}
	}
}

// A loop around more than a megabyte of code needs the longest form of each jump.
func TestFarJumps(t *testing.T) {
	for _, stores := range []int{2_000, 70_000} {
		m := parse(t, `
define i32 @f(i1 %again) {
entry:
  %p = alloca i64
  br label %top
top:
  %round = phi i32 [ 0, %entry ], [ 1, %body ]
  %go = phi i1 [ %again, %entry ], [ false, %body ]
  br i1 %go, label %body, label %done
body:
  br label %top
done:
  ret i32 %round
}`)
		f := m.Func("f")
		b := ir.Before(f.Blocks[2].Last)
		for i := range stores {
			b.Store(ir.ConstBits(ir.I64, uint64(i)*0x9e3779b97f4a7c15), f.Entry().First, 8).With(ir.Volatile)
		}
		for _, target := range targets.Default() {
			m.SetLayout(target.Layout)
			newBench(t, target).run(t, f, 2, codegen.Options{})
		}
	}
}

// bench runs code for one target.
type bench struct {
	target   *codegen.Target
	emulated *harness.Target
	runner   harness.Runner
}

func newBench(t *testing.T, target *codegen.Target) *bench {
	t.Helper()
	described := builtin.NewTarget(target, builtin.Unprotected)
	if described.CannotRun != nil {
		t.Fatal(described.CannotRun)
	}
	b := &bench{target: target, emulated: described.Run}
	t.Cleanup(func() {
		if err := b.runner.Close(); err != nil {
			t.Error(err)
		}
	})
	return b
}

func (b *bench) testFile(t *testing.T, text string) {
	m, err := asm.ParseFor(t.Name(), []byte(text), b.target.Layout)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(text, "\n")
	for f := range m.Definitions() {
		for i := int(f.Pos.Line) - 2; i >= 0 && strings.HasPrefix(lines[i], ";"); i-- {
			if e := expectation.FindStringSubmatch(lines[i]); e != nil && (e[2] == "" || e[2][1:] == b.target.Name) {
				b.expect(t, f, e[1], e[3])
			}
		}
	}
	for f := range m.Definitions() {
		if !f.Linkage.IsLocal() {
			b.run(t, f, 24, codegen.Options{}, codegen.Options{Optimize: true}, codegen.Options{Optimize: true, StarveRegisters: true})
		}
	}
}

func (b *bench) expect(t *testing.T, f *ir.Func, verb, subject string) {
	t.Helper()
	found := false
	d := &door.Door{OnFire: func(r *door.Rewrite) { found = found || r.String() == subject }}
	file, err := codegen.Compile(f.Module.Extract(f.Global), b.target, codegen.Options{Optimize: true, Door: d})
	if err != nil {
		t.Fatal(err)
	}
	listing := string(codegen.Listing(file, b.target))
	if verb == "has" || verb == "not" {
		found = strings.Contains(listing, subject)
	}
	if found != (verb == "has" || verb == "fires") {
		t.Errorf("@%s: %q is not met by\n%s", f.Name, verb+": "+subject, listing)
	}
}

// run compares a function, compiled in each of some ways, with the interpreter.
func (b *bench) run(t *testing.T, f *ir.Func, numInputs int, ways ...codegen.Options) {
	t.Helper()
	for _, options := range ways {
		b.judge(t, f, numInputs, fmt.Sprintf("with %+v", options), func(wrapped *ir.Module) []*object.File {
			return []*object.File{b.compile(t, wrapped, options)}
		})
	}
}

func (b *bench) compile(t *testing.T, m *ir.Module, options codegen.Options) *object.File {
	t.Helper()
	options.CheckAllocation = true
	file, err := codegen.Compile(m, b.target, options)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// judge compares a function with the objects that build makes of it and its wrapper.
func (b *bench) judge(t *testing.T, f *ir.Func, numInputs int, how string, build func(wrapped *ir.Module) []*object.File) {
	t.Helper()
	emutest.NeedExecutor(t, emu.Unicorn, b.emulated.Machine())
	reference, inputs := interp.Load(f.Module), refine.Inputs(refine.Choice{Count: numInputs, Seed: 1, Plain: true}, f)
	var sources []*interp.Outcome
	for _, input := range inputs {
		sources = append(sources, reference.Run(f, input, interp.Options{Mode: interp.Source}))
	}
	m, program, err := harness.Wrap(f, nil)
	if err != nil {
		t.Fatal(err)
	}
	task := harness.Task{Code: b.runner.Load(b.emulated, build(m)...), Program: program, Inputs: inputs, Sources: sources}
	switch report := b.runner.Check(task)[0]; {
	case report.Err != nil:
		if _, missing := qemu.Find(b.emulated.Machine()); missing != nil && strings.Contains(report.Err.Error(), missing.Error()) {
			t.Skip(missing)
		}
		t.Errorf("@%s: %v", f.Name, report.Err)
	case report.Failure != nil:
		t.Errorf("@%s %s on %v: %+v", f.Name, how, inputs[report.Failure.Input], report.Failure.Mismatch)
	case report.Decided == 0:
		t.Errorf("@%s is not decided: %s", f.Name, report.Reason)
	}
}
