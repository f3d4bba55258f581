package interp_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"misfold/compiler/ir"
	"misfold/interp"
	"misfold/interp/refine"
)

// Each body returns an i32 from a source run; want is that result, or else the reason why the run stops.
func TestSourceRuns(t *testing.T) {
	const prelude = `@g = constant i32 7, align 4
		declare ptr @malloc(i64)
		declare void @free(ptr)
		declare i32 @strcmp(ptr, ptr)
		declare i32 @getchar()
		declare i32 @llvm.ppc.altivec.lvx()
		define ptr @local() { %p = alloca i32  ret ptr %p }
		define i32 @second(i32 %n, ...) {
			%list = alloca ptr  call void @llvm.va_start(ptr %list)
			%a = va_arg ptr %list, double  %b = va_arg ptr %list, i32  ret i32 %b }
		define void @reads(ptr readonly %p) { store i8 0, ptr %p  ret void }
		`
	for _, c := range []struct{ body, want string }{
		{"%r = phi i32", "i32 poison"},
		{"%r = and i32 undef, 240", "i32 0x000000?0 (undef bits)"},
		{"%f = freeze i32 poison  %r = shl i32 %f, 16", "i32 0x????0000"},
		{"%c = fcmp oeq float 0x7FF8000000000000, undef  %r = zext i1 %c to i32", "i32 0"},
		{"%n = fdiv float 0.0, 0.0  %c = fcmp uno float %n, 1.0  %r = zext i1 %c to i32", "i32 1"},
		{"%p = alloca float  %n = fdiv float 0.0, 0.0  store float %n, ptr %p  %m = load float, ptr %p " +
			"%c = fcmp ord float %m, 1.0  %r = zext i1 %c to i32", "i32 0"},
		{"%z = fadd nsz float 0.0, 0.0  %r = bitcast float %z to i32", "i32 0x?0000000"},
		{"%r = ptrtoint ptr getelementptr (i8, ptr @g, i64 1) to i32", "i32 0x????????"},
		{"%a = ptrtoint ptr getelementptr (i8, ptr @g, i64 1) to i32  %r = and i32 %a, 3", "i32 1"},
		{"%p = alloca i32  store i16 1, ptr %p  %r = load i32, ptr %p", "i32 0x????0001 (undef bits)"},
		{"%p = alloca i32  store <2 x i16> <i16 1, i16 poison>, ptr %p  %h = load i16, ptr %p  %r = zext i16 %h to i32", "i32 1"},
		{"%r = call i32 (i32, ...) @second(i32 0, double 1.0, i32 9)", "i32 9"},
		{"%p = alloca i32  store i32 5, ptr %p  %o = atomicrmw udec_wrap ptr %p, i32 3 seq_cst  %r = load i32, ptr %p", "i32 3"},
		{"%r = call i32 @strcmp(ptr @g, ptr @g)", "i32 0"},
		{"%r = sdiv i32 -2147483648, -1", "overflow in a signed division"},
		{"%r = udiv i32 1, undef", "division by zero"},
		{"%f = freeze i32 undef  %r = udiv i32 1, %f", "possible division by zero"},
		{"%r = load i32, ptr getelementptr (i8, ptr @g, i64 1), align 1", "access out of bounds"},
		{"%r = load i32, ptr @g, align 8", "misaligned access"},
		{"%r = atomicrmw add ptr @g, i32 0 seq_cst", "write to read-only memory"},
		{"%p = call ptr @local()  %r = load i32, ptr %p", "access to an object that is out of scope"},
		{"%p = call ptr @malloc(i64 4)  call void @free(ptr %p)  %r = load i32, ptr %p", "access to an object that is freed"},
		{"%r = load i32, ptr @g, !range !{i32 0, i32 7}, !noundef !{}", "a loaded value that is noundef is poison"},
		{"%p = alloca i32  call void @reads(ptr %p)  %r = load i32, ptr %p", "a write through an argument that is readonly"},
		{"%p = alloca [1099511627776 x i8]  %r = load i32, ptr %p, align 1", "out of memory"},
		{"%p = alloca [8388608 x i8]  %r = load i32, ptr %p, align 1", "out of fuel"},
		{"%r = call i32 @f()", "calls are nested too deeply"},
		{"%r = call i32 @llvm.ppc.altivec.lvx()", "the signature of llvm.ppc.altivec.lvx"},
		{"%r = call i32 @getchar()", "no model of the library function getchar"},
		{"%r = load i32, ptr @g, !novel !{}", "no model of !novel on load"},
		{"%r = fptosi fp128 0xL00000000000000000000000000000000 to i32", "arithmetic on fp128"},
	} {
		m := parse(t, prelude+"define i32 @f() { "+c.body+"  ret i32 %r }")
		o := interp.Load(m).Run(m.Func("f"), interp.Input{}, interp.Options{})
		got := o.Reason
		if o.Ending == interp.Returned {
			got = o.Format(o.Result)
		}
		if got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.body, got, c.want)
		}
	}
}

func TestEvaluator(t *testing.T) {
	m := parse(t, `define void @f(i8 %x) {
		%sum = add nsw i8 %x, %x
		%quotient = udiv i8 %x, %x
		%ones = call range(i8 1, 9) i8 @llvm.ctpop.i8(i8 %x)
		ret void }`)
	e, sum := interp.NewEvaluator(m.Layout), m.Func("f").Entry().First
	zero, large := interp.Zero(ir.I8), interp.Bits(ir.I8, 100)
	for _, c := range []struct {
		v    *ir.Value
		args []interp.Value
		want string
	}{
		{sum, []interp.Value{large, zero}, "i8 100 returned"},
		{sum, []interp.Value{large, large}, "i8 poison returned"},
		{sum.Next, []interp.Value{large, zero}, "void undefined behaviour"},
		{sum.Next.Next, []interp.Value{large}, "i8 3 returned"},
		{sum.Next.Next, []interp.Value{zero}, "i8 poison returned"},
	} {
		if v, ending := e.Eval(c.v, c.args...); fmt.Sprint(v, " ", ending) != c.want {
			t.Errorf("%%%s of %v: got %s, %s; want %s", c.v.Name, c.args, v, ending, c.want)
		}
	}
}

// flatGuest has buffer 1 at address 64, and its stack at 128.
type flatGuest [256]byte

func (g *flatGuest) Read(address, size uint64) ([]byte, error) { return g[address:][:size], nil }

func (g *flatGuest) Write(address uint64, data []byte) error { copy(g[address:], data); return nil }

func (g *flatGuest) Address(o *interp.Object) (uint64, bool) { return 64, o.Buffer == 1 }

func TestRecorderShowsWhatCompiledCodeGetsWrong(t *testing.T) {
	m := parse(t, `declare i8 @observe(ptr)
		define ptr @f(ptr %out) {
			%local = alloca i8, align 16
			store i8 5, ptr %local
			%answer = call i8 @observe(ptr %local)
			%written = load i8, ptr %local
			%sum = add i8 %answer, %written
			store i8 %sum, ptr %out
			ret ptr %out }`)
	in, err := interp.ParseInput("&1+1; &1 size=4; callees seed=1 writes", m.Func("f"))
	if err != nil {
		t.Fatal(err)
	}
	source := interp.Load(m).Run(m.Func("f"), in, interp.Options{})
	for _, c := range []struct {
		local, stored, out, result uint64
		where                      string
	}{
		{128, 5, 65, 65, ""},
		{136, 5, 65, 65, "argument 1 of call 1 (@observe)"},
		{128, 6, 65, 65, "byte 0 of what argument 1 of call 1 (@observe) points at"},
		{128, 5, 66, 65, "&1+1"},
		{128, 5, 65, 64, "result"},
	} {
		guest := new(flatGuest)
		recorder := interp.NewRecorder(source, guest)
		guest[c.local] = byte(c.stored)
		answer, _ := recorder.Call("observe", []interp.Value{interp.FromBytes(ir.Ptr, m.Layout, binary.LittleEndian.AppendUint64(nil, c.local))})
		guest[c.out] = byte(answer.Uint64()) + guest[c.local]
		mismatch := refine.Compare(source, recorder.Finish(interp.Returned, interp.Bits(ir.Ptr, c.result), nil))
		if mismatch == nil && c.where != "" || mismatch != nil && mismatch.Where != c.where {
			t.Errorf("%+v: got %v", c, mismatch)
		}
	}
}

const tableLoop = `@t = global [256 x i32] zeroinitializer
	define i32 @f(i32 %count) {
	entry:
		br label %loop
	loop:
		%i = phi i32 [0, %entry], [%next, %loop]
		%k = and i32 %i, 255
		%p = getelementptr inbounds [256 x i32], ptr @t, i32 0, i32 %k
		%v0 = load i32, ptr %p
		%v1 = mul i32 %v0, 31  %v2 = xor i32 %v1, %i  %v3 = add i32 %v2, 7  %v4 = sub i32 %v3, %i
		store i32 %v4, ptr %p
		%next = add nsw i32 %i, 1
		%more = icmp ult i32 %next, %count
		br i1 %more, label %loop, label %done
	done:
		ret i32 %v4 }`

func loopRunner(t testing.TB) func(count int) *interp.Outcome {
	m := parse(t, tableLoop)
	p := interp.Load(m)
	return func(count int) *interp.Outcome {
		return p.Run(m.Func("f"), interp.Input{Args: []interp.Value{interp.Bits(ir.I32, uint64(count))}}, interp.Options{Fuel: 1 << 40})
	}
}

func TestLongerRunsAllocateNoMore(t *testing.T) {
	run := loopRunner(t)
	if short, long := testing.AllocsPerRun(3, func() { run(2) }), testing.AllocsPerRun(3, func() { run(5000) }); long > short {
		t.Errorf("%v allocations against %v", long, short)
	}
}

func TestReleasedStorageComesBackBlank(t *testing.T) {
	for start := range 4 {
		m := parse(t, fmt.Sprintf(`@zero = global i8 0  @given = global i8 %d
			define i8 @f() {
				%%slot = alloca i8  %%a = load i8, ptr @zero  %%b = load i8, ptr @given  %%r = add i8 %%a, %%b
				store i8 7, ptr @zero  store i8 9, ptr @given  store i8 9, ptr %%slot  ret i8 %%r }`, start))
		program := interp.Load(m)
		for range 3 {
			outcome := program.Run(m.Func("f"), interp.Input{}, interp.Options{})
			if got, want := outcome.Format(outcome.Result), fmt.Sprint("i8 ", start); got != want || len(outcome.Memory) != 2 {
				t.Errorf("got %s and %d regions, want %s and 2", got, len(outcome.Memory), want)
			}
			outcome.Release()
		}
		program.Release()
	}
}

func BenchmarkLoop(b *testing.B) {
	run, steps := loopRunner(b), int64(0)
	for b.Loop() {
		steps += run(10_000).Steps
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(steps), "ns/instruction")
}

// BenchmarkHuntStep is the interpreter's share of one program in a hunt: 60 instructions, decoded twice and run on 8 inputs each time.
func BenchmarkHuntStep(b *testing.B) {
	var text strings.Builder
	text.WriteString("define i32 @f(i32 %v0, ptr %p) {\n %slot = alloca i32\n")
	for i := range 6 {
		fmt.Fprintf(&text, `%%a%d = mul i32 %%v%[1]d, 77  %%b%[1]d = lshr i32 %%a%[1]d, 3  %%c%[1]d = icmp slt i32 %%a%[1]d, 9
			store i32 %%b%[1]d, ptr %%slot  %%l%[1]d = load i32, ptr %%p, align 1  %%f%[1]d = sitofp i32 %%l%[1]d to float
			%%g%[1]d = bitcast float %%f%[1]d to i32  %%m%[1]d = call i32 @llvm.umin.i32(i32 %%g%[1]d, i32 %%b%[1]d)
			%%v%[2]d = select i1 %%c%[1]d, i32 %%m%[1]d, i32 %%a%[1]d  br label %%next%[1]d  next%[1]d:
			`, i, i+1)
	}
	m := parse(b, text.String()+"store i32 %v6, ptr %p, align 1  ret i32 %v6 }")
	f := m.Func("f")
	inputs := refine.Inputs(refine.Choice{Count: 8, Plain: true}, f)
	b.ReportAllocs()
	for b.Loop() {
		refine.Check(refine.SideOf(f), refine.SideOf(f), refine.Options{Inputs: inputs})
	}
}
