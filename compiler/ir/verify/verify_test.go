package verify_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
)

func inFunc(body string) string {
	return "declare i32 @personality(...)\n" +
		"define void @f(i1 %c, i8 %x, ptr %p, float %y, <2 x i8> %v) personality ptr @personality {\nentry:\n" + body + "\nret void\n}\n"
}

// Each case gives its cause, or nothing if it is valid. LLVM 22 must agree.
var cases = []struct{ src, cause string }{
	{inFunc("%a = add float %y, %y"), "add cannot work on float"},
	{inFunc("%a = zext i8 %x to i8"), "zext cannot turn i8 into i8"},
	{inFunc("%a = bitcast ptr %p to i64"), "bitcast cannot turn"},
	{inFunc("%a = bitcast ptr %p to <1 x ptr>"), ""},
	{inFunc("%a = fcmp oeq i8 %x, %x"), "fcmp cannot compare i8"},
	{inFunc("%a = select <2 x i1> poison, i8 %x, i8 %x"), "cannot select among"},
	{inFunc("%a = select nnan i1 %c, i8 %x, i8 %x"), "fast-math flags do not apply"},
	{inFunc("%a = insertelement <2 x i8> %v, i1 %c, i8 0"), "i1 cannot go into"},
	{inFunc("%a = shufflevector <2 x i8> %v, <2 x i8> %v, <1 x i32> <i32 4>"), "names a lane"},
	{inFunc("%a = getelementptr { i8 }, ptr %p, i8 0, i8 %x"), "must be an i32 constant"},
	{inFunc("%a = getelementptr ptr, ptr %p, i8 0, i8 0"), "cannot index into ptr"},
	{inFunc("%a = load i8, i8 %x"), "load needs a pointer"},
	{"%t = type opaque\n" + inFunc("%a = alloca %t"), "%t has no size"},
	{inFunc("%a = load atomic i8, ptr %p release, align 1"), "cannot have this ordering"},
	{inFunc("%a = atomicrmw add ptr %p, i1 %c monotonic"), "a power of two of bytes"},
	{inFunc("ret i8 %x\nb:"), "ret gives i8"},
	{inFunc("br label %entry\nb:"), "entry block cannot be branched to"},
	{inFunc("switch i8 %x, label %b [i8 1, label %b i8 1, label %b]\nb:"), "the case 1 twice"},
	{inFunc("br i1 %c, label %a, label %b\na: %n = add i8 %x, 1 br label %b\nb: %m = add i8 %n, 1"), "%n does not dominate"},
	{inFunc("ret void\ndead: %a = add i8 %a, %b %b = add i8 %a, 1"), ""},
	{inFunc("br i1 %c, label %b, label %b\nb: %a = phi i8 [0, %entry]"), "one entry for each edge"},
	{inFunc("br i1 %c, label %b, label %b\nb: %a = phi i8 [0, %entry], [1, %entry]"), "different values"},
	{inFunc("br label %b\nb: %n = add i8 %x, 1 %a = phi i8 [0, %entry]"), "phi must be at the top"},
	{inFunc("%r = invoke i8 %p() to label %b unwind label %u\nu: landingpad i8 cleanup %a = add i8 %r, 1 ret void\nb:"), "%r does not dominate"},
	{inFunc("%r = invoke i8 %p() to label %b unwind label %u\nu: landingpad i8 cleanup br label %b\nb: phi i8 [%r, %entry], [0, %u]"), ""},
	{inFunc("br label %u\nu: landingpad i8 cleanup"), "only an exception can lead"},
	{inFunc("call void (i8) %p(i1 %c)"), "an argument of i1"},
	{inFunc("call void %p(i8 nonnull %x)"), "nonnull does not apply to i8"},
	{inFunc("call void %p(i8 range(i16 0, 1) %x)"), "range does not apply to i8"},
	{inFunc("call void %p(i8 zeroext signext %x)"), "exclude each other"},
	{inFunc("musttail call void %p()"), "the signature of its caller"},
	{inFunc(`call void asm "", "r,r"(i8 %x)`), "constraints of inline assembly"},
	{inFunc("call i8 @llvm.smax.i8(i8 %x)"), "cannot have the signature"},
	{inFunc("call i8 @llvm.bswap.i8(i8 %x)"), "cannot have the signature"},
	{inFunc("call i8 @llvm.abs.i8(i8 %x, i1 %c)"), "argument 1 of @llvm.abs.i8 must be a number"},
	{inFunc("call void @llvm.lifetime.start(ptr %p)"), "needs an alloca"},
	{inFunc("call <2 x i8> @llvm.vector.extract(<2 x i8> %v, i64 2)"), "reaches past the end"},
	{"declare void @llvm.smax.i8()", ""},
	{inFunc("load float, ptr %p, !range !{i8 0, i8 1}"), "must be numbers of float"},
	{inFunc("load i8, ptr %p, !nonnull !{}"), "!nonnull is empty, and for the load of a pointer"},
	{inFunc("load ptr, ptr %p, !align !{i64 3}"), "a power of two"},
	{inFunc("#dbg_value(i8 %x, !{})"), "no #dbg_value with 2 operands"},
	{"declare void @g() nonnull", "nonnull does not apply to a function"},
	{"declare internal void @g()", "a declaration must be external"},
	{"declare void @g(token)", "only an intrinsic"},
	{"@a = alias i8, ptr @b\n@b = alias i8, ptr @a", "lead back to itself"},
	{"@g = global <vscale x 1 x i8> zeroinitializer", "a global cannot have the type"},
	{"!llvm.module.flags = !{!0}\n!0 = !{}", "a module flag is"},
	{"!kept = !{!0}\n!0 = !DISubrange(count: 1, upperBound: 2)", "a count or an upperBound"},
}

func TestText(t *testing.T) {
	_, missing := exec.LookPath("opt-22")
	for _, c := range cases {
		_, err := asm.Parse("test.ll", []byte(c.src))
		if (err == nil) != (c.cause == "") || !strings.Contains(fmt.Sprint(err), c.cause) {
			t.Errorf("got %v, want %q, on:\n%s", err, c.cause, c.src)
		}
		if missing != nil {
			continue
		}
		opt := exec.Command("opt-22", "-disable-output")
		opt.Stdin = strings.NewReader(c.src)
		if output, err := opt.CombinedOutput(); (err == nil) != (c.cause == "") {
			t.Errorf("LLVM disagrees (%s) on:\n%s", output, c.src)
		}
	}
}

const linked = `
	@g = global i8 0
	define i8 @other(i8 %z) { ret i8 %z }
	define i8 @f(i8 %x) {
		%a = add i8 %x, 1
		%b = mul i8 %a, %a
		store i8 %b, ptr @g
		br label %done
	done:
		ret i8 %b
	}`

func parse(t testing.TB, src string) *ir.Module {
	t.Helper()
	m, err := asm.Parse("test.ll", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestLinksInMemory(t *testing.T) {
	for cause, damage := range map[string]func(m *ir.Module, a, b *ir.Value){
		"list of users":           func(_ *ir.Module, a, _ *ir.Value) { a.Users = a.Users[:1] },
		"a user of this":          func(_ *ir.Module, a, _ *ir.Value) { a.Block.Func.NewValue(ir.OpFreeze, a.Type, a) },
		"is erased or missing":    func(_ *ir.Module, a, _ *ir.Value) { a.Users = nil; a.Erase() },
		"is in no block":          func(_ *ir.Module, a, _ *ir.Value) { a.Unlink() },
		"of another function":     func(m *ir.Module, a, _ *ir.Value) { a.SetArg(0, m.Func("other").Params[0]) },
		"of another module":       func(m *ir.Module, _, b *ir.Value) { b.Next.SetArg(1, m.Clone().Lookup("g").Ref) },
		"list of predecessors":    func(_ *ir.Module, a, _ *ir.Value) { a.Block.Succs()[0].Preds = nil },
		"follows the terminator":  func(_ *ir.Module, a, _ *ir.Value) { ir.Before(a).Unreachable() },
		"not end in a terminator": func(_ *ir.Module, a, _ *ir.Value) { a.Block.Last.Erase() },
		"does not dominate":       func(_ *ir.Module, a, b *ir.Value) { b.MoveBefore(a) },
		"has an operand of i16":   func(_ *ir.Module, a, _ *ir.Value) { a.SetArg(1, ir.Zero(ir.I16)) },
		"mul cannot be exact":     func(_ *ir.Module, _, b *ir.Value) { b.Flags = ir.Exact },
		"an argument of i1":       func(m *ir.Module, a, _ *ir.Value) { ir.Before(a).Call(m.Func("other"), ir.Bool(true)) },
	} {
		m := parse(t, linked)
		a := m.Func("f").Entry().First
		damage(m, a, a.Next)
		if err := verify.Func(m.Func("f")); !strings.Contains(fmt.Sprint(err), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestEveryIntrinsicHasASignature(t *testing.T) {
	absurd := ir.Signature(ir.Void, []*ir.Type{ir.Struct()}, false)
	for id := ir.NotIntrinsic + 1; id < ir.NumIntrinsics; id++ {
		if verify.IsSignatureOf(id, absurd) {
			t.Errorf("%s is missing from the table of forms", id)
		}
	}
}

func BenchmarkModule(b *testing.B) {
	m := parse(b, linked)
	for b.Loop() {
		if err := verify.Module(m); err != nil {
			b.Fatal(err)
		}
	}
}
