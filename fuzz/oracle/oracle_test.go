package oracle_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/emu"
	"misfold/emu/emutest"
	"misfold/fuzz/builtin"
	"misfold/fuzz/oracle"
	"misfold/targets"
)

func TestMain(m *testing.M) { emutest.Main(m) }

func parse(t *testing.T, text string) *ir.Module {
	m, err := asm.Parse("test", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestLayoutsAgreeOnlyOnWhatAProgramCannotTell(t *testing.T) {
	x86 := targets.Named("x86_64").Layout
	for body, agree := range map[string]bool{
		"%r = getelementptr {i32, i32}, ptr %p, i64 1":                           true,
		"%r = load i64, ptr %p, align 4":                                         true,
		"%r = getelementptr {i32, i64}, ptr %p, i64 0, i32 1":                    false,
		"%r = load {i8, i64}, ptr %p, align 8":                                   false,
		"%r = load i64, ptr %p":                                                  false,
		"call void @g(ptr byval({i8, i64}) %p)":                                  false,
		"store ptr getelementptr ({i32, i64}, ptr null, i64 1), ptr %p, align 8": false,
	} {
		m := parse(t, "declare void @g(ptr)\ndefine void @f(ptr %p) {\n"+body+"\nret void\n}")
		if oracle.LayoutsAgree(m, ir.DefaultLayout, x86) != agree {
			t.Errorf("%s: want %v", body, agree)
		}
	}
}

// touchy panics on one function, as a bug in the interpreter or the harness would.
type touchy struct{ builtin.Optimizer }

func (touchy) Adapt(_ context.Context, m *ir.Module, _ oracle.Passes) error {
	if m.Func("bad") != nil {
		panic("oops")
	}
	return nil
}

func TestOurOwnPanicCostsOneVerdict(t *testing.T) {
	m := parse(t, "define i8 @good() { ret i8 1 }\ndefine i8 @bad() { ret i8 2 }")
	optimizer, _ := builtin.NewOptimizer("", time.Minute, builtin.Unprotected)
	plan := oracle.Plan{Optimizer: touchy{optimizer}, Passes: oracle.Passes{Pipeline: "dce"}, Budget: 4}
	results, err := new(oracle.Oracle).Check(t.Context(), plan, []oracle.Program{oracle.ProgramOf(m.Funcs[0]), oracle.ProgramOf(m.Funcs[1])})
	if err != nil || results[0].Verdict != oracle.OK || results[1].Verdict != oracle.Inconclusive || !strings.Contains(results[1].Reason, "touchy.Adapt") {
		t.Errorf("%v: %+v", err, results)
	}
}

// The plant makes the callee return undef. Once that is inlined, instsimplify happens to choose the right value.
func TestCheckingEachPassSeesWhatALaterPassHides(t *testing.T) {
	m := parse(t, `define i1 @f(float %x, i1 %y) {
		%c = call i1 @callee(float %x)
		%r = and i1 %c, %y
		ret i1 %r
	}
	define internal i1 @callee(float %x) {
		%c = fcmp ogt float %x, undef
		ret i1 %c
	}`)
	optimizer, _ := builtin.NewOptimizer("fcmp-undef", time.Minute, builtin.Unprotected)
	plan := oracle.Plan{Optimizer: optimizer, Passes: oracle.Passes{Pipeline: "instcombine,inline,instsimplify"}, Budget: 256}
	for _, plan.EachPass = range []bool{false, true} {
		results, err := new(oracle.Oracle).Check(t.Context(), plan, []oracle.Program{oracle.ProgramOf(m.Funcs[0])})
		if err != nil || (results[0].Verdict == oracle.Failed) != plan.EachPass {
			t.Errorf("each pass %v: %v, %+v", plan.EachPass, err, results[0])
		}
	}
}

// Each result differs between two of the hosts, so runs that were wrongly shared would accuse the optimiser.
func TestPlansShareRunsOnlyWhereTheSourceMeansTheSame(t *testing.T) {
	m := parse(t, `define i8 @by_layout() {
		%slot = alloca i16, align 2
		store i16 258, ptr %slot, align 2
		%r = load i8, ptr %slot, align 2
		ret i8 %r
	}
	define i32 @by_triple(...) {
		%unused = add i8 1, 1
		%list = alloca [32 x i8], align 8
		call void @llvm.va_start(ptr %list)
		%r = load i32, ptr %list, align 8
		ret i32 %r
	}`)
	optimizer, _ := builtin.NewOptimizer("", time.Minute, builtin.Unprotected)
	var plans []oracle.Plan
	for _, host := range targets.All() {
		plans = append(plans, oracle.Plan{Optimizer: optimizer, Passes: oracle.Passes{Pipeline: "gvn"}, Budget: 4,
			Host: &oracle.Target{Triple: host.Triple, Layout: host.Layout}})
	}
	programs := []oracle.Program{oracle.ProgramOf(m.Func("by_layout")), oracle.ProgramOf(m.Func("by_triple"))}
	results, _, err := new(oracle.Oracle).CheckUnder(t.Context(), plans, programs)
	if err != nil || results[0].Verdict != oracle.OK || results[1].Verdict != oracle.OK {
		t.Errorf("%v: %+v", err, results)
	}
}

func TestLayoutsAgreeOnDeeplySharedTypes(t *testing.T) {
	nested := ir.I8
	for range 40 {
		pair := ir.NewStruct("")
		pair.SetBody([]*ir.Type{nested, nested}, false)
		nested = pair
	}
	m := ir.NewModule()
	m.NewVariable("g", nested, nil).Align = 1
	if !oracle.LayoutsAgree(m, ir.DefaultLayout, targets.Named("x86_64").Layout) {
		t.Error("they do not agree")
	}
}

// counting counts the modules that it optimises.
type counting struct {
	builtin.Optimizer
	modules *int
}

func (c counting) Optimize(ctx context.Context, batch []*ir.Module, passes oracle.Passes, limit oracle.Limit) []oracle.Optimized {
	*c.modules += len(batch)
	return c.Optimizer.Optimize(ctx, batch, passes, limit)
}

// onTwoLayouts checks @f on x86-64 and on MIPS, which differ in byte order and in the size of a pointer.
func onTwoLayouts(t *testing.T, plant, text string) (result oracle.Result, optimized int, o *oracle.Oracle) {
	emutest.NeedExecutor(t, emu.Unicorn, emu.MachineNamed("mips32r6"))
	optimizer, _ := builtin.NewOptimizer("", time.Minute, builtin.Unprotected)
	backEnd, _ := builtin.NewCodeGenerator(plant, time.Minute, builtin.Unprotected)
	m, o := parse(t, text), new(oracle.Oracle)
	t.Cleanup(o.Close)
	groups, _ := backEnd.Survey(t.Context(), m, []string{"x86_64", "mips32r6"})
	plan := oracle.Plan{Optimizer: counting{optimizer, &optimized}, Passes: oracle.Passes{Pipeline: "default<O2>"},
		CodeGenerator: backEnd, Targets: groups[0], Budget: 64, OptimizeOnce: true}
	results, err := o.Check(t.Context(), plan, []oracle.Program{oracle.ProgramOf(m.Func("f"))})
	if err != nil {
		t.Fatal(err)
	}
	return results[0], optimized, o
}

func TestOnlyWhatIsBlindToLayoutIsOptimizedOnce(t *testing.T) {
	const part = "getelementptr (i8, ptr @g, i64 1)"
	for body, want := range map[string]int{
		"%r = mul i32 %x, 3":                                                          1,
		"store i32 %x, ptr @g\n%r = load i32, ptr @g":                                 1,
		"%a = alloca i32\nstore i32 %x, ptr %a\n%r = load i32, ptr %a":                1,
		"store i8 7, ptr " + part + "\n%r = add i32 %x, 1":                            1,
		"store i8 7, ptr " + part + "\n%r = load i32, ptr @g":                         2,
		"store i8 7, ptr @g\n%r = load i32, ptr @g":                                   2,
		"store i32 258, ptr @g\n%b = load i8, ptr @g\n%r = zext i8 %b to i32":         2,
		"%r = bitcast <2 x i16> <i16 1, i16 2> to i32":                                2,
		"%r = add i32 %x, ptrtoint (ptr getelementptr (ptr, ptr null, i32 1) to i32)": 2,
		"%p = getelementptr ptr, ptr null, i32 %x\n%r = ptrtoint ptr %p to i32":       2,
	} {
		result, optimized, _ := onTwoLayouts(t, "", "@g = global i32 0\ndefine i32 @f(i32 %x) {\n"+body+"\nret i32 %r\n}")
		if result.Verdict != oracle.OK || len(result.Targets) != 2 || optimized != want {
			t.Errorf("%s: optimised %d times: %+v", body, optimized, result)
		}
	}
}

func TestFailureOnBorrowedCodeRepeatsByItself(t *testing.T) {
	result, _, o := onTwoLayouts(t, "float-compare-one", `define i32 @f(float %x, float %y, i32 %n) {
		%c = fcmp olt float %x, %y
		%z = zext i1 %c to i32
		%r = add i32 %z, %n
		ret i32 %r
	}`)
	f := result.Failure
	if f == nil || f.Plan.Optimizer != nil || !f.Program.Module.Layout.BigEndian {
		t.Fatalf("%+v", result)
	}
	if again, err := o.Repeat(t.Context(), f.Kind, f.Plan, []oracle.Program{f.Program}); err != nil || again[0] == nil {
		t.Errorf("it does not happen again: %v", err)
	}
}

// On x86-64 the struct has 32 bytes and its store makes the first one dead. On MIPS it has 24.
func TestStoreOfASizeThatDiffersIsOptimizedForEachLayout(t *testing.T) {
	for stored, want := range map[string]int{"{i8, i128} {i8 1, i128 5}": 2, "{i8, i64} {i8 1, i64 5}": 1} {
		result, optimized, _ := onTwoLayouts(t, "", `@g = global [32 x i8] zeroinitializer, align 16
		define void @f() {
			store i8 9, ptr getelementptr (i8, ptr @g, i64 24)
			store `+stored+`, ptr @g
			ret void
		}`)
		if result.Verdict != oracle.OK || optimized != want {
			t.Errorf("%s: %v, optimised %d times", stored, result.Verdict, optimized)
		}
	}
}
