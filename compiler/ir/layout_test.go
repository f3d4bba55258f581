package ir_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
)

func parse(t *testing.T, src string) *ir.Module {
	t.Helper()
	m, err := asm.Parse("test.ll", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func optimized(t *testing.T, src, passes string) *ir.Module {
	t.Helper()
	opt := exec.Command("opt-22", "-S", "-passes="+passes)
	opt.Stdin = strings.NewReader(src)
	text, err := opt.Output()
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, string(text))
}

func TestLayoutsAgreeWithLLVM(t *testing.T) {
	if _, err := exec.LookPath("opt-22"); err != nil {
		t.Skip("opt-22 is not installed")
	}
	var body strings.Builder
	for i, typ := range []string{
		"i1", "i9", "i24", "i33", "i64", "i65", "i128", "i300", "half", "double", "x86_fp80", "fp128", "ptr", "ptr addrspace(1)",
		"<3 x i1>", "<9 x i1>", "<3 x i8>", "<2 x float>", "<5 x i32>", "<3 x ptr>", "[3 x i24]", "[0 x i64]",
		"{}", "{ i8 }", "{ i32, i64 }", "<{ i8, i64 }>", "{ i8, [2 x { i16, double }], <4 x i32>, i1 }",
	} {
		fmt.Fprintf(&body, "define i64 @f%d(ptr %%p) {\n%%slot = alloca %s\nstore volatile %[2]s poison, ptr %%slot\n"+
			"ret i64 ptrtoint (ptr getelementptr (%[2]s, ptr null, i32 1) to i64)\n}\n", i, typ)
	}
	for _, layout := range []string{
		"", "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128", "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64",
		"e-p:32:32-p1:16:16-i128:128-f64:32:64-f80:32-v128:64:128-a:0:32", "e-p:64:64:64:32-a:32:64-v64:16",
	} {
		src := fmt.Sprintf("target datalayout = %q\n%s", layout, &body)
		ours, aligned, sized := parse(t, src), optimized(t, src, "verify"), optimized(t, src, "instcombine<no-verify-fixpoint>")
		for i, f := range ours.Funcs {
			slot, theirs := f.Entry().First, aligned.Funcs[i].Entry().First
			got := [...]uint64{slot.Align(), slot.Next.Align(), ours.Layout.Size(slot.Elem)}
			want := [...]uint64{theirs.Align(), theirs.Next.Align(), sized.Funcs[i].Entry().Last.Args[0].Bits}
			if got != want {
				t.Errorf("%q, %s: preferred alignment, alignment and size are %v, not %v", layout, slot.Elem, got, want)
			}
		}
	}
}

func TestMalformedLayouts(t *testing.T) {
	for _, text := range []string{"x", "i8", "i8:7", "p:0:8", "p:32:32:32:64", "e--e", "i64:x"} {
		if _, err := ir.ParseLayout(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
