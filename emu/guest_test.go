package emu_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"misfold/compiler/object"
	"misfold/emu"
	"misfold/emu/emutest"
	"misfold/emu/platform"
	"misfold/emu/qemu"
	"misfold/emu/sidecar"
)

func TestMain(m *testing.M) { emutest.Main(m) }

// eachGuest runs a test on every executor that is trusted with the configuration.
func eachGuest(t *testing.T, config platform.Config, test func(*testing.T, *emu.Guest)) {
	where, err := platform.For(config)
	if err != nil {
		t.Fatal(err)
	}
	executors := []emu.Executor{&qemu.Executor{}}
	if where.Unicorn {
		executors = append(executors, &sidecar.Executor{})
	}
	for _, executor := range executors {
		t.Run(where.Machine.Name+"/"+executor.Name(), func(t *testing.T) {
			emutest.NeedExecutor(t, executor.Name(), where.Machine)
			g, err := emu.NewGuest(executor, where.Machine)
			if err != nil {
				t.Error(err)
			} else {
				test(t, g)
			}
			if err := executor.Close(); err != nil {
				t.Error(err)
			}
		})
	}
}

// diary is a host that writes down what it hears, with the one byte of state that follows the tag.
type diary struct {
	memory  emu.Memory
	entries []string
	details []string
}

var cell = emu.Span{Address: emu.MailboxAddress + 4, Size: 1}

func (d *diary) Serve(run int) bool {
	value := &d.memory.At(cell)[0]
	d.entries = append(d.entries, fmt.Sprint(run, " served ", *value))
	*value += 100
	return *value < 200
}

func (d *diary) Answered(run int, state []byte) {
	d.entries = append(d.entries, fmt.Sprint(run, " answered ", state[0]))
}

func (d *diary) Ended(run int, stop emu.Stop, state []byte) bool {
	d.entries, d.details = append(d.entries, fmt.Sprint(run, " ", stop.End, " ", state[0])), append(d.details, stop.Detail)
	return stop.End == emu.Hung
}

func play(t *testing.T, g *emu.Guest, file *object.File, runs ...emu.Run) *diary {
	t.Helper()
	g.Unload()
	image, err := g.Load(nil, file)
	if err != nil || len(image.Gaps) > 0 {
		t.Fatal(err, image)
	}
	entry, _ := image.Lookup("f")
	d := &diary{memory: g.Memory}
	if err := g.Run(&emu.Job{Image: image, Entry: entry, State: []emu.Span{cell}, Runs: runs, Limit: 50 * time.Millisecond, Host: d}); err != nil {
		t.Fatal(err)
	}
	return d
}

func (d *diary) expect(t *testing.T, entries ...string) {
	t.Helper()
	if !slices.Equal(d.entries, entries) {
		t.Errorf("got  %q\nwant %q\n%q", d.entries, entries, d.details)
	}
}

func from(value byte, answers ...byte) emu.Run {
	run := emu.Run{State: []byte{value}}
	for _, answer := range answers {
		run.Answers = append(run.Answers, []byte{7, 7, 7, 7, answer})
	}
	return run
}

func build(t testing.TB, tool, source string, flags ...string) *object.File {
	t.Helper()
	emutest.NeedTool(t, tool)
	file, err := emutest.Object(tool, []byte(source), flags...)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// moody returns, calls the host once or twice, faults or loops, as its cell says.
const moody = `
@misfold.mailbox = external dso_local global [8 x i8], align 4
declare dso_local void @misfold.host()
define void @f() {
  %cell = getelementptr i8, ptr @misfold.mailbox, i32 4
  %what = load i8, ptr %cell
  store i32 u0x07070707, ptr @misfold.mailbox
  switch i8 %what, label %done [ i8 1, label %once  i8 2, label %twice  i8 3, label %fault  i8 4, label %loop ]
twice:
  call void @misfold.host()
  br label %once
once:
  call void @misfold.host()
  br label %done
fault:
  store volatile i8 0, ptr inttoptr (i32 64 to ptr)
  br label %done
loop:
  br label %loop
done:
  %old = load i8, ptr %cell
  %new = add i8 %old, 10
  store i8 %new, ptr %cell
  ret void
}`

func TestEveryMachineRecoversFromFaultsAndHangs(t *testing.T) {
	done := map[*emu.Machine]bool{}
	for _, preset := range platform.Presets() {
		where, _ := platform.For(preset.Config)
		if done[where.Machine] {
			continue
		}
		done[where.Machine] = true
		file := build(t, "llc-22", moody, preset.Flags()...)
		eachGuest(t, preset.Config, func(t *testing.T, g *emu.Guest) {
			play(t, g, file, from(0), from(3), from(1), from(4), from(0)).
				expect(t, "0 returned 10", "1 faulted 3", "2 served 1", "2 returned 111", "3 hung 4", "4 skipped 0")
			play(t, g, file, from(0)).expect(t, "0 returned 10")
		})
	}
	if len(done) != len(emu.Machines()) {
		t.Errorf("the presets cover %d of %d machines", len(done), len(emu.Machines()))
	}
}

var x86 = platform.Config{Triple: "x86_64-linux-gnu"}

func TestForeseenAnswers(t *testing.T) {
	file := build(t, "llc-22", moody, x86.Flags()...)
	eachGuest(t, x86, func(t *testing.T, g *emu.Guest) {
		otherTag := emu.Run{State: []byte{1}, Answers: [][]byte{{1, 2, 3, 4, 5}}}
		play(t, g, file, from(2, 20, 30), from(2, 20), from(1, 20, 30), otherTag, from(2), from(3, 20), from(1, 40)).expect(t,
			"0 answered 2", "0 answered 20", "0 returned 40",
			"1 answered 2", "1 served 20", "1 returned 130",
			"2 answered 1", "2 returned 30",
			"3 served 1", "3 returned 111",
			"4 served 2", "4 served 102", "4 stopped 202",
			"5 faulted 3",
			"6 answered 1", "6 returned 50")
	})
}

func TestCalleeSavedRegistersAreChecked(t *testing.T) {
	for _, c := range []struct{ triple, register, code string }{
		{"x86_64", "r14", "inc %r14; ret"},
		{"x86_64", "rsp", "ret $8"},
		{"aarch64", "d15", "fmov d15, xzr; ret"},
		{"riscv64", "s11", "li s11, 0; ret"},
		{"ppc64le", "cr", "crnot 12, 12; blr"},
		{"ppc64le", "v31", "vxor 31, 31, 31; blr"},
		{"mips", "f30", "mtc1 $0, $f30; jr $ra"},
		{"s390x", "f8", "lzdr %f8; br %r14"},
	} {
		file := build(t, "llvm-mc-22", ".globl f; f: "+c.code, "-triple="+c.triple)
		eachGuest(t, platform.Config{Triple: c.triple}, func(t *testing.T, g *emu.Guest) {
			d := play(t, g, file, from(0))
			if d.expect(t, "0 clobbered 0"); !strings.Contains(d.details[0], " "+c.register+" ") {
				t.Errorf("got %q, want %s", d.details[0], c.register)
			}
		})
	}
}

func TestRegistersAndStackHoldJunk(t *testing.T) {
	for _, source := range []string{"%r9b", "-300(%rsp)"} {
		file := build(t, "llvm-mc-22", ".globl f; f: mov "+source+", %al; shr $6, %al; mov %al, misfold.mailbox+4; movb $0, "+source+"; ret", "-triple=x86_64")
		eachGuest(t, x86, func(t *testing.T, g *emu.Guest) {
			play(t, g, file, from(0), from(0)).expect(t, "0 returned 2", "1 returned 2")
		})
	}
}

func TestCodeThatKillsUnicornIsOneResult(t *testing.T) {
	deadly := build(t, "llvm-mc-22", ".globl f; f: .inst 0x4e512d87; ret", "-triple=aarch64")
	harmless := build(t, "llvm-mc-22", ".globl f; f: ret", "-triple=aarch64")
	eachGuest(t, platform.Config{Triple: "aarch64"}, func(t *testing.T, g *emu.Guest) {
		if got := play(t, g, deadly, from(0)).entries[0]; got != "0 killed 0" && got != "0 faulted 0" {
			t.Errorf("got %q", got)
		}
		play(t, g, harmless, from(0)).expect(t, "0 returned 0")
	})
}

func TestNewCodeNeverRunsOldTranslations(t *testing.T) {
	file := build(t, "llvm-mc-22", ".globl f; f: movb $0, misfold.mailbox+4; ret; .zero 100000", "-triple=x86_64")
	const immediate = 7
	eachGuest(t, x86, func(t *testing.T, g *emu.Guest) {
		for n := range byte(10) {
			file.Sections[0].Data[immediate] = n
			play(t, g, file, from(99)).expect(t, fmt.Sprint("0 returned ", n))
		}
	})
}

func TestGapsAreNamed(t *testing.T) {
	file := build(t, "llvm-mc-22", "f: call nowhere; .size f, .-f; g: .reloc ., R_X86_64_SIZE32, f; .long 0; .size g, 4", "-triple=x86_64")
	eachGuest(t, x86, func(t *testing.T, g *emu.Guest) {
		image, err := g.Load(nil, file)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, gap := range image.Gaps {
			got = append(got, gap.Within+": "+gap.Err.Error())
		}
		slices.Sort(got)
		if want := []string{"f: missing symbol nowhere", "g: relocation R_X86_64_SIZE32 is not known"}; !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	})
}

func TestMissingSidecarSaysHowToGetIt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	executor := &sidecar.Executor{}
	if _, err := emu.NewGuest(executor, emu.MachineNamed("x86_64")); !errors.Is(err, sidecar.ErrMissing) {
		t.Errorf("got %v", err)
	}
	if err := executor.Close(); err != nil {
		t.Error(err)
	}
}
