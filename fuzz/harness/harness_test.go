package harness

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
	"misfold/compiler/object"
	"misfold/emu"
	"misfold/emu/emutest"
	"misfold/emu/platform"
	"misfold/interp"
	"misfold/interp/refine"
)

func TestMain(m *testing.M) { emutest.Main(m) }

// bench is llc-22 in one configuration, and a runner for its code.
type bench struct {
	testing.TB
	flags  []string
	layout *ir.Layout
	target *Target
	runner Runner
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newBench(t testing.TB, config platform.Config, flags ...string) *bench {
	emutest.NeedTool(t, "llc-22")
	b := &bench{TB: t, flags: append(config.Flags(), flags...)}
	listing := must(exec.Command("llc-22", append(config.Flags(), "-stop-before=atomic-expand")...).Output())
	b.layout = ir.MustParseLayout(string(regexp.MustCompile(`datalayout = "(.*)"`).FindSubmatch(listing)[1]))
	b.target = must(NewTarget(Compiler{config, b.layout, 22, func(m *ir.Module) (*object.File, error) {
		return b.compile(m, "-O0", "-fast-isel=false", "-global-isel=false")
	}}))
	t.Cleanup(func() {
		if err := b.runner.Close(); err != nil {
			t.Error(err)
		}
	})
	return b
}

func newX86Bench(t testing.TB) *bench {
	b := newBench(t, platform.Config{Triple: "x86_64-linux-gnu"})
	emutest.NeedExecutor(t, emu.Unicorn, b.target.Machine())
	return b
}

func (b *bench) compile(m *ir.Module, level ...string) (*object.File, error) {
	if err := verify.Module(m); err != nil {
		return nil, err
	}
	return emutest.Object("llc-22", asm.Print(m), append(level, b.flags...)...)
}

func (b *bench) parse(source string) *ir.Module {
	return must(asm.ParseFor("test", []byte(source), b.layout))
}

func (b *bench) wrap(f *ir.Func) (*ir.Module, *Program) {
	b.Helper()
	m, p, err := Wrap(f, nil)
	if err != nil {
		b.Fatal(err)
	}
	return m, p
}

func (b *bench) load(modules ...*ir.Module) *Code {
	var files []*object.File
	for _, m := range modules {
		files = append(files, must(b.compile(m, "-O2")))
	}
	return b.runner.Load(b.target, files...)
}

func interpret(f *ir.Func, count int) (inputs []interp.Input, sources []*interp.Outcome) {
	reference := interp.Load(f.Module)
	inputs = refine.Inputs(refine.Choice{Count: count, Seed: 1, Plain: true}, f)
	for _, input := range inputs {
		sources = append(sources, reference.Run(f, input, interp.Options{Mode: interp.Source}))
	}
	return inputs, sources
}

func (b *bench) expectAgreement(code *Code, p *Program, prefix string, f *ir.Func) {
	b.Helper()
	inputs, sources := interpret(f, 16)
	defined := len(slices.DeleteFunc(slices.Clone(sources), func(o *interp.Outcome) bool { return !o.Ending.IsDefined() }))
	switch report := b.runner.Check(Task{code, p, prefix, inputs, sources, nil})[0]; {
	case report.Err != nil:
		b.Errorf("@%s: %v", f.Name, report.Err)
	case report.Failure != nil:
		b.Errorf("@%s on %v: %+v: %s", f.Name, inputs[report.Failure.Input], report.Failure.Mismatch, report.Failure.Outcome.Detail)
	case report.Decided < max(defined, 1):
		b.Errorf("@%s: %d of %d inputs decided: %s", f.Name, report.Decided, defined, report.Reason)
	}
}

func samplePrograms() string { return string(must(os.ReadFile("testdata/programs.ll"))) }

// expectAgreementOnSamples runs one batch on each executor that is trusted with it.
func (b *bench) expectAgreementOnSamples() {
	emutest.NeedExecutor(b, emu.Qemu, b.target.Machine())
	m, batch := b.parse(samplePrograms()), b.parse("")
	programs := map[*ir.Func]*Program{}
	for f := range m.Definitions() {
		if !f.Linkage.IsLocal() {
			wrapped, p := b.wrap(f)
			Import(batch, wrapped, f.Name)
			programs[f] = p
		}
	}
	code := b.load(batch)
	for _, b.runner.Only = range []string{emu.Qemu, emu.Unicorn} {
		emutest.NeedExecutor(b, b.runner.Only, b.target.Machine())
		for f, p := range programs {
			if _, err := b.runner.executors(b.target, p); err == nil {
				b.expectAgreement(code, p, f.Name, f)
			}
		}
	}
}

func TestEveryPresetAgreesWithTheInterpreter(t *testing.T) {
	for _, preset := range platform.Presets() {
		t.Run(strings.Join(preset.Flags(), " "), func(t *testing.T) {
			t.Parallel()
			newBench(t, preset.Config).expectAgreementOnSamples()
		})
	}
}

func TestOtherRelocations(t *testing.T) {
	const pic, large = "-relocation-model=pic", "-code-model=large"
	for _, c := range [][]string{
		{"x86_64-linux-gnu", pic}, {"x86_64-linux-gnu", pic, large}, {"aarch64-linux-gnu", pic}, {"aarch64-linux-gnu", large},
		{"riscv64-linux-gnu", pic}, {"riscv64-linux-gnu", "-mattr=+m,+c,+relax"}, {"powerpc64le-linux-gnu", "-code-model=small"}, {"riscv32-linux-gnu"},
		{"powerpc-linux-gnu", pic}, {"mips-linux-gnu", pic}, {"mips64el-linux-gnuabi64", pic}, {"s390x-linux-gnu", pic},
	} {
		t.Run(strings.Join(c, " "), func(t *testing.T) {
			t.Parallel()
			newBench(t, platform.Config{Triple: c[0]}, c[1:]...).expectAgreementOnSamples()
		})
	}
}

func TestEveryKindOfMiscompileShows(t *testing.T) {
	const frame = `
@g = global i32 0
@text = constant [2 x i8] c"a\00"
declare void @observe(i32)
declare void @look(ptr)
declare i32 @puts(ptr)
define i32 @f(ptr noundef align 4 dereferenceable(4) %%p) {
  %%local = alloca i32
  %s
  ret i32 %%r
}`
	b := newX86Bench(t)
	const zero = "\n %r = add i32 0, 0"
	for name, c := range map[string]struct{ right, wrong string }{
		"result":        {zero, "%r = add i32 0, 1"},
		"variable":      {zero, "store i32 1, ptr @g" + zero},
		"buffer":        {"store i32 1, ptr %p" + zero, "store i32 2, ptr %p" + zero},
		"beside buffer": {zero, "%q = getelementptr i8, ptr %p, i32 -40\n store i8 2, ptr %q" + zero},
		"argument":      {"call void @observe(i32 1)" + zero, "call void @observe(i32 2)" + zero},
		"lost call":     {"call void @observe(i32 1)" + zero, zero},
		"stored bit":    {"store i1 true, ptr @g" + zero, "store i1 false, ptr @g" + zero},
		"added call":    {zero, "call void @observe(i32 1)" + zero},
		"late store":    {"store i32 1, ptr @g\n call void @observe(i32 1)" + zero, "call void @observe(i32 1)\n store i32 1, ptr @g" + zero},
		"local":         {"store i32 1, ptr %local\n call void @look(ptr %local)" + zero, "store i32 2, ptr %local\n call void @look(ptr %local)" + zero},
		"output":        {zero, "call i32 @puts(ptr @text)" + zero},
		"crash":         {zero, "%r = load volatile i32, ptr null"},
		"hang":          {zero, "br label %l\nl: br label %l\nx:" + zero},
		"endless calls": {zero, "br label %l\nl: call i32 @puts(ptr @text)\n br label %l\nx:" + zero},
	} {
		inputs, sources := interpret(b.parse(fmt.Sprintf(frame, c.right)).Func("f"), 4)
		m, p := b.wrap(b.parse(fmt.Sprintf(frame, c.wrong)).Func("f"))
		right, q := b.wrap(b.parse(fmt.Sprintf(frame, c.right)).Func("f"))
		precedents := new(Precedents) // a right run must not vouch for a wrong one
		innocent := Task{b.load(right), q, "", inputs, sources, precedents}
		reports := b.runner.Check(innocent, Task{b.load(m), p, "", inputs, sources, precedents}, innocent)
		if reports[1].Failure == nil {
			t.Errorf("%s: got %+v", name, reports[1])
		}
		for _, report := range []Report{reports[0], reports[2]} {
			if report.Failure != nil || report.Decided == 0 {
				t.Errorf("%s: a program that runs beside it gives %+v", name, report)
			}
		}
	}
}

func TestAGapHarmsOnlyItsOwnProgram(t *testing.T) {
	b := newX86Bench(t)
	m, batch := b.parse(`
define i32 @good(i32 %x) { ret i32 %x }
define fp128 @bad(fp128 %x) { %r = fadd fp128 %x, %x  ret fp128 %r }`), b.parse("")
	good, goodProgram := b.wrap(m.Func("good"))
	bad, badProgram := b.wrap(m.Func("bad"))
	Import(batch, good, "1")
	Import(batch, bad, "11")
	code := b.load(batch)
	b.expectAgreement(code, goodProgram, "1", m.Func("good"))
	if _, err := (Task{code, badProgram, "11", nil, nil, nil}).Run(); err == nil || err.Error() != "missing symbol __addtf3" {
		t.Errorf("got %v", err)
	}
}

func TestACallThroughAnArgumentDecidesNothing(t *testing.T) {
	b := newX86Bench(t)
	f := b.parse("define void @f(ptr %callee) { call void %callee()  ret void }").Func("f")
	m, p := b.wrap(f)
	inputs, sources := interpret(f, 8)
	if report := b.runner.Check(Task{b.load(m), p, "", inputs, sources, nil})[0]; report.Err != nil || report.Decided > 0 {
		t.Errorf("got %+v", report)
	}
}

func TestHelpersKeepThePayloadOfAQuietNaN(t *testing.T) {
	b := newX86Bench(t)
	f := b.parse(`
@nan = global bfloat 0xRFFFF
define internal bfloat @same(bfloat %x) noinline optnone { ret bfloat %x }
define bfloat @f() { %x = load bfloat, ptr @nan  %r = call bfloat @same(bfloat %x)  ret bfloat %r }`).Func("f")
	m, p := b.wrap(f)
	b.expectAgreement(b.load(m), p, "", f)
}

func TestAThunkFollowsItsCallAndModuleFlagsAreDropped(t *testing.T) {
	b := newX86Bench(t)
	f := b.parse(`
declare void @take(ptr)
define void @f(ptr %p) { call void @take(ptr byval([4 x i64]) align 8 %p)  ret void }
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"cfguard", i32 2}`).Func("f")
	m, p := b.wrap(f)
	b.expectAgreement(b.load(m), p, "", f)
}

func TestPowerPCPrefetchesInstructions(t *testing.T) {
	b := newBench(t, platform.Config{Triple: "powerpc64le-linux-gnu", CPU: "pwr8"})
	emutest.NeedExecutor(t, emu.Unicorn, b.target.Machine())
	f := b.parse(`
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
define void @f(ptr %p) { call void @llvm.prefetch.p0(ptr %p, i32 0, i32 0, i32 0)  ret void }`).Func("f")
	m, p := b.wrap(f)
	b.expectAgreement(b.load(m), p, "", f)
}

func TestSplitHalvesLinkTogether(t *testing.T) {
	b := newX86Bench(t)
	f := b.parse(samplePrograms()).Func("tables")
	m, p := b.wrap(f)
	others, picked := Split(m, func(f *ir.Func) bool { return f.Name == ownPrefix+"tables" || f.Name == ownPrefix+"negate" })
	if !others.Func(ownPrefix+"tables").IsDeclaration() || !picked.Func(wrapperName).IsDeclaration() {
		t.Error("a function is in both halves")
	}
	b.expectAgreement(b.load(others, picked), p, "", f)
}

func TestMainStreamsAndExits(t *testing.T) {
	b := newX86Bench(t)
	m, p, err := WrapMain(b.parse(`
@status = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @first, ptr null }]
declare i32 @puts(ptr)
declare ptr @malloc(i64)
declare ptr @strcpy(ptr, ptr)
declare void @free(ptr)
define internal void @first() { store i32 40, ptr @status  ret void }
define i32 @main(i32 %argc, ptr %argv) {
  %second = getelementptr ptr, ptr %argv, i32 1
  %arg = load ptr, ptr %second
  %block = call ptr @malloc(i64 10)
  %copy = call ptr @strcpy(ptr %block, ptr %arg)
  %n = call i32 @puts(ptr %copy)
  call void @free(ptr %block)
  %base = load i32, ptr @status
  %r = add i32 %base, %argc
  ret i32 %r
}`).Func("main"), nil)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	code := b.load(m)
	if status, err := code.Main(p, []string{"test", "hello"}, &out, &out); status != 42 || err != nil || out.String() != "hello\n" {
		t.Errorf("got status %d, %v, output %q", status, err, &out)
	}
	var fault *FaultError
	if _, err := code.Main(p, []string{"test"}, &out, &out); !errors.As(err, &fault) {
		t.Errorf("got %v, want a fault on the null argument", err)
	}
}

func TestWhatNoEmulatorCanJudgeIsRefused(t *testing.T) {
	target := must(NewTarget(Compiler{Config: platform.Config{Triple: "x86_64-linux-gnu"}, LLVM: 22}))
	for want, source := range map[string]string{
		"inline assembly": `define void @f() { call void asm "syscall", ""()  ret void }`,
		"thread-local":    `@t = thread_local global i8 0  define void @f() { store i8 1, ptr @t  ret void }`,
		"address space":   `define void @f() { store i8 1, ptr addrspace(256) null  ret void }`,
		"scalable":        `define void @f(<vscale x 2 x i64> %v) { ret void }`,
		"differently":     `define void @g(i8 %x) { ret void }  define void @f() { call void @g(i8 inreg 1)  ret void }`,
		"ghccc":           `define ghccc void @f() { ret void }`,
		"huge alloca":     `define void @f() { %a = alloca i64, i32 100000000  ret void }`,
		"avx512f":         `define void @f() "target-features"="+avx512f" { ret void }`,
	} {
		_, p, err := Wrap(must(asm.Parse("test", []byte(source))).Func("f"), nil)
		if err == nil {
			err = target.Accepts(p)
		}
		var unsupported *emu.UnsupportedError
		if !errors.As(err, &unsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// BenchmarkLinkAndRun is what a hunt pays for each program and target. Unicorn's share shows only in the wall time.
func BenchmarkLinkAndRun(t *testing.B) {
	for _, name := range []string{"many", "observers"} {
		t.Run(name, func(t *testing.B) {
			b := newX86Bench(t)
			f := b.parse(samplePrograms()).Func(name)
			inputs, sources := interpret(f, 8)
			m, p := b.wrap(f)
			file := must(b.compile(m, "-O2"))
			t.ReportAllocs()
			for t.Loop() {
				must(Task{b.runner.Load(b.target, file), p, "", inputs, sources, nil}.Run())
			}
		})
	}
}
