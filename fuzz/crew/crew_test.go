package crew_test

import (
	"errors"
	"os"
	"reflect"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"misfold/compiler/asm"
	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
	"misfold/compiler/opt/pass"
	"misfold/compiler/opt/scalar"
	"misfold/corpus"
	"misfold/emu"
	"misfold/emu/emutest"
	"misfold/fuzz"
	"misfold/fuzz/builtin"
	"misfold/fuzz/crew"
	"misfold/fuzz/oracle"
	"misfold/fuzz/report"
	"misfold/fuzz/subject"
	"misfold/targets/mips32r6"
)

// sabotage names the way in which the pass dce goes wrong, or else the back end.
// Children are this same executable, and inherit it.
const sabotage = "MISFOLD_TEST_SABOTAGE"

func TestMain(m *testing.M) {
	sound := scalar.DCE.OnFunc
	scalar.DCE.OnFunc = func(c *pass.Context) {
		goWrong(os.Getenv(sabotage))
		sound(c)
	}
	selectSoundly := mips32r6.Target.Select
	mips32r6.Target.Select = func(s *codegen.Selector, v *ir.Value) mir.Reg {
		if v.Op == ir.OpXor && os.Getenv(sabotage) == "back-end" { // the runtime library has one too
			goWrong("overflow")
		}
		return selectSoundly(s, v)
	}
	crew.ServeIfChild()
	emutest.Main(m)
}

var sleepers atomic.Int32 // in this process

func goWrong(how string) {
	switch how, marker, _ := strings.Cut(how, " "); how {
	case "overflow":
		recurse([64]int{})
	case "spin":
		for {
			os.Getpid()
		}
	case "sleep":
		sleepers.Add(1)
		time.Sleep(time.Hour)
	case "eat":
		for held := ""; ; {
			held += held + "."
		}
	case "kill": // once only, if there is a marker file to remove
		if os.Args[1] == "--misfold-worker" && (marker == "" || os.Remove(marker) == nil) {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
	}
}

func recurse(frame [64]int) int {
	if frame[0] > 0 {
		return 0
	}
	return recurse(frame) + 1
}

func options(t *testing.T, choice subject.Choice) fuzz.Options {
	s, err := subject.Open(t.Context(), choice)
	if err != nil {
		t.Fatal(err)
	}
	return fuzz.Options{Subject: s, Store: corpus.Store{Dir: t.TempDir()}, Workers: 1, OnFinding: func(report.Notice, string) {}}
}

var threePasses = subject.Choice{Passes: "sroa,dce,gvn", Targets: subject.NoTargets, Timeout: 300 * time.Millisecond}

func hunt(t *testing.T, h fuzz.Hunt) report.Summary { return huntIn(t, threePasses, h) }

func huntIn(t *testing.T, choice subject.Choice, h fuzz.Hunt) report.Summary {
	h.Options, h.Seed, h.Shards, h.OnProgress = options(t, choice), new(uint64(1)), 1, func(report.Summary) {}
	summary, err := h.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func TestFatalFaultsBecomeFindings(t *testing.T) {
	for _, test := range []struct{ how, kind, problem string }{
		{"overflow", "crash", "stack overflow in crew_test.recurse"},
		{"spin", "hang", "the compiler does not finish in 300ms"},
		{"eat", "hang", "the compiler does not finish in "},
	} {
		t.Run(test.how, func(t *testing.T) {
			t.Setenv(sabotage, test.how)
			s := hunt(t, fuzz.Hunt{Count: 1, First: true, Crew: crew.New(threePasses, 1)})
			if len(s.Findings) != 1 {
				t.Fatalf("%+v", s)
			}
			f := s.Findings[0]
			if f.Kind != test.kind || f.Stage != "dce" || f.Passes != "dce" || !strings.HasPrefix(f.Problem, test.problem) {
				t.Errorf("%+v", f.Header)
			}
			if m, err := asm.ReadFile(f.File()); err != nil || m.Size() > 2 {
				t.Errorf("not reduced: %v\n%s", err, asm.Print(m))
			}
			// The replay is in this very process, which it must leave alive.
			replay := fuzz.Check{Options: options(t, subject.Choice{Timeout: threePasses.Timeout}), Paths: []string{f.File()},
				OnVerdict: func(string, oracle.Program, oracle.Result) {}, OnBadFile: func(_ string, err error) { t.Error(err) }}
			if again, err := replay.Run(t.Context()); err != nil || len(again.Findings) != 1 || again.Findings[0].ID() != f.ID() {
				t.Errorf("the finding does not replay: %v, %+v", err, again)
			}
		})
	}
}

func TestAnOverflowInTheBackEndIsAFinding(t *testing.T) {
	emutest.NeedExecutor(t, emu.Unicorn, emu.MachineNamed("mips32r6"))
	t.Setenv(sabotage, "back-end")
	choice := subject.Choice{LLC: "builtin", Targets: "mips32r6", Timeout: time.Minute}
	s := huntIn(t, choice, fuzz.Hunt{Count: 24, First: true, Crew: crew.New(choice, 1)})
	if len(s.Findings) != 1 || s.Findings[0].Stage != "mips32r6" || s.Findings[0].Cause != "stack overflow in crew_test.recurse" {
		t.Errorf("%+v", s)
	}
}

func TestWithNoCrewOnlyTheFirstHangStaysBehind(t *testing.T) {
	t.Setenv(sabotage, "sleep")
	m, _ := asm.Parse("", []byte("define void @f() { ret void }"))
	optimizer, _ := builtin.NewOptimizer("", threePasses.Timeout, builtin.Unprotected)
	for range 2 {
		err := optimizer.Optimize(t.Context(), []*ir.Module{m}, oracle.Passes{Pipeline: "dce"}, oracle.Limit{})[0].Err
		if fault, ok := errors.AsType[*oracle.Fault](err); !ok || fault.Kind != oracle.Hang {
			t.Error(err)
		}
	}
	if n := sleepers.Load(); n != 1 {
		t.Errorf("%d compilations stay behind", n)
	}
}

func TestAKilledWorkerChangesNoCount(t *testing.T) {
	want := hunt(t, fuzz.Hunt{Count: 60})
	marker := t.TempDir()
	t.Setenv(sabotage, "kill "+marker)
	got := hunt(t, fuzz.Hunt{Count: 60, Crew: crew.New(threePasses, 2)})
	if _, err := os.Stat(marker); err == nil {
		t.Error("no worker was killed")
	}
	if !reflect.DeepEqual(got.Counts, want.Counts) {
		t.Errorf("in processes: %+v\nin goroutines: %+v", got.Counts, want.Counts)
	}
}

func TestADeadlyRoundIsInconclusive(t *testing.T) {
	t.Setenv(sabotage, "kill")
	s := hunt(t, fuzz.Hunt{Count: 24, Crew: crew.New(threePasses, 1)})
	if reason := oracle.OwnBug + ": a round kills its worker: signal: killed"; s.Programs != 24 || s.Reasons[reason] != 24 {
		t.Errorf("%+v", s.Counts)
	}
}

func TestAHuntEndsOnTimeAndLeavesNoChild(t *testing.T) {
	if s := hunt(t, fuzz.Hunt{Time: 300 * time.Millisecond, Crew: crew.New(threePasses, 2)}); s.Inconclusive > s.OK {
		t.Errorf("%+v", s.Counts)
	}
	if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); err == nil {
		t.Errorf("child %d is left", pid)
	}
}
