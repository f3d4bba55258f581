package llvm

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"

	"misfold/emu/platform"
	"misfold/fuzz/oracle"
	"misfold/fuzz/process"
)

func TestAFileSelectsOnlyHarmlessOptions(t *testing.T) {
	for pipeline, harmless := range map[string]bool{
		"default<O2>": true, "verify,gvn,function(loop-mssa(licm<allowspeculation>))": true, "simplifycfg<bonus-inst-threshold=1;keep-loops>": true,
		"dot-cfg": false, "gvn,view-cfg": false, "gvn<file=/tmp/x>": false, "gvn -load=x": false, "print<loops>": false,
	} {
		if err := vetPipeline(pipeline); (err == nil) != harmless {
			t.Errorf("%s: %v", pipeline, err)
		}
	}
	for flag, harmless := range map[string]bool{
		"-O2": true, "-mattr=+avx2,-sse": true, "-global-isel": true,
		"-load=x.so": false, "-o=x": false, "@options": false, "-mtriple": false, "-mcpu=../x y": false, "mcpu=x": false, "--stats-json": false,
	} {
		if err := vetFlags([]string{flag}); (err == nil) != harmless {
			t.Errorf("%s: %v", flag, err)
		}
	}
}

func TestSplitCommand(t *testing.T) {
	rest, flags := splitCommand(strings.Fields("-S -p gvn -o out.ll --mtriple riscv64 -load-pass-plugin x.so -O3 -global-isel"))
	if !slices.Equal(rest, []string{"-load-pass-plugin", "x.so"}) ||
		!slices.Equal(flags, []string{"-passes=gvn", "-mtriple=riscv64", "-O3", "-global-isel"}) {
		t.Error(rest, flags)
	}
}

func TestWithoutFixpointCheck(t *testing.T) {
	got := withoutFixpointCheck("aggressive-instcombine,function(instcombine),instcombine<max-iterations=2>,instcombine<verify-fixpoint>")
	if want := "aggressive-instcombine,function(instcombine<no-verify-fixpoint>)," +
		"instcombine<no-verify-fixpoint;max-iterations=2>,instcombine<verify-fixpoint>"; got != want {
		t.Error(got)
	}
}

func TestOnlyTheToolsOwnFailuresAreFaults(t *testing.T) {
	killedBy := func(signal syscall.Signal, log string) *process.Result {
		return &process.Result{End: process.Signalled, Signal: signal, Stderr: []byte(log)}
	}
	for run, want := range map[*process.Result]oracle.Kind{
		killedBy(syscall.SIGSEGV, "Stack dump:\n"):                                           oracle.Crash,
		killedBy(syscall.SIGABRT, "LLVM ERROR: Cannot select: t5: v2i4 = add t1, t2\n"):      oracle.Crash,
		killedBy(syscall.SIGABRT, "bad phi\nLLVM ERROR: Broken module found, compilation\n"): oracle.InvalidIR,
		{End: process.OutOfTime}:      oracle.Hang,
		killedBy(syscall.SIGKILL, ""): "",
		killedBy(syscall.SIGABRT, "LLVM ERROR: Cannot select: intrinsic %llvm.x86.avx\n"): "",
		killedBy(syscall.SIGABRT, "LLVM ERROR: Unsupported calling convention.\n"):        "",
		{Status: 1, Stderr: []byte("opt: <stdin>:1:2: error: expected type\n")}:           "",
	} {
		err := (&tool{role: "opt"}).failure(run)
		fault, isFault := errors.AsType[*oracle.Fault](err)
		_, isRefusal := errors.AsType[*oracle.Refusal](err)
		if isRefusal != (want == "") || isFault && fault.Kind != want {
			t.Errorf("%s gives %#v", run.Stderr, err)
		}
	}
}

func TestACrashHasOneSignatureWhateverLiesOnTheStack(t *testing.T) {
	const handler = "0  libLLVM.so 0x00007f9af2fca4bb\n1  libc.so.6  0x00007f9af1e5b050\n"
	for frames, want := range map[string]string{
		"2  libLLVM.so 0x00007f9af369607f\n3  libLLVM.so 0x00007fffd59456e8\n": "in ?07f",
		strings.Repeat("2  libc.so.6  0x00007f9af1e5b2c8\n", 8) +
			"10 libLLVM.so 0x00007f9af3696123 llvm::f(int) + 4\n11 libLLVM.so 0x00007f9af3697456\n": "in llvm::f < ?456",
	} {
		if got := topFrames(handler + frames); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestBackEndsAreDrawnByWeightNotByTheirConfigurations(t *testing.T) {
	var configs []platform.Config
	for _, preset := range platform.Presets() {
		configs = append(configs, preset.Config)
	}
	rng, first := rand.New(rand.NewPCG(1, 2)), map[string]int{}
	for range 300 {
		first[shuffled(rng, configs)[0].Triple[:4]]++
	}
	if first["mips"] == 0 || first["x86_"] < 3*first["mips"] {
		t.Error(first)
	}
}

func TestOnlyOfferedParametersAreVaried(t *testing.T) {
	got := offeredParameters("  gvn<pre;memoryssa>\n  simplifycfg<no-switch-to-lookup;switch-to-lookup;bonus-inst-threshold=N>\n  sroa\n")
	if len(got) != 1 || !slices.Equal(got["simplifycfg"], []string{"switch-to-lookup"}) {
		t.Error(got)
	}
}
