package targets_test

import (
	"bytes"
	"errors"
	"os/exec"
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/codegen"
	"misfold/compiler/ir"
	"misfold/compiler/object"
	"misfold/targets"
)

func parse(t *testing.T, text string) *ir.Module {
	t.Helper()
	m, err := asm.Parse(t.Name(), []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func objectOf(t *testing.T, m *ir.Module, target *codegen.Target) []byte {
	t.Helper()
	file, err := codegen.Compile(m, target, codegen.Options{Optimize: true})
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestTriples(t *testing.T) {
	for _, target := range targets.All() {
		if targets.ForTriple(target.Triple) != target || targets.Named(target.Name) != target {
			t.Errorf("%s is not found by its name and its triple", target.Name)
		}
	}
	for _, triple := range []string{"", "sparc-linux-gnu", "x86_64-pc-windows-msvc", "x86_64-apple-darwin", "x86_64-linux-gnux32"} {
		if target := targets.ForTriple(triple); target != nil {
			t.Errorf("%q is taken for %s", triple, target.Name)
		}
	}
}

func TestLayoutsAreLLVMs(t *testing.T) {
	if _, err := exec.LookPath("opt-22"); err != nil {
		t.Skip("opt-22 is not installed")
	}
	for _, target := range targets.All() {
		out, err := exec.CommandContext(t.Context(), "opt-22", "-S", "-mtriple", target.Triple).Output()
		if err != nil || !bytes.Contains(out, []byte(`"`+target.Layout.Text+`"`)) {
			t.Errorf("%s has the layout %s, but opt says %s (%v)", target.Name, target.Layout.Text, out, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ construct, text string }{
		{"inline assembly", `define void @f() { call void asm "nop", ""() ret void }`},
		{"module-level assembly", `module asm "nop"`},
		{"thread-local variable", `@x = thread_local global i32 0 @p = global ptr @x`},
		{"calling convention ghccc", `define ghccc void @f() { ret void }`},
		{"calling convention fastcc", `declare fastcc void @g() define void @f() { call fastcc void @g() ret void }`},
		{"attribute nest", `define void @f(ptr nest %p) { ret void }`},
		{"stack frame", `define void @f(ptr %p) { %a = alloca [3000000000 x i8] store ptr %a, ptr %p ret void }`},
		{"x86.sse2.psrl.d", `declare <4 x i32> @llvm.x86.sse2.psrl.d(<4 x i32>, ptr) define void @f(<4 x i32> %a, ptr %b) { call <4 x i32> @llvm.x86.sse2.psrl.d(<4 x i32> %a, ptr %b) ret void }`},
		{"x86.avx.vperm2f128", `declare <1 x i128> @llvm.x86.avx.vperm2f128(<1 x i128>, <1 x i128>, i8) define void @f(<1 x i128> %a, <1 x i128> %b, i8 %c) { call <1 x i128> @llvm.x86.avx.vperm2f128(<1 x i128> %a, <1 x i128> %b, i8 %c) ret void }`},
		{"ppc.altivec.lvx", `declare void @llvm.ppc.altivec.lvx(ptr) define void @f(ptr %a) { call void @llvm.ppc.altivec.lvx(ptr %a) ret void }`},
		{"vector.interleave2.v4i8", `declare <4 x i8> @llvm.vector.interleave2.v4i8(<2 x i8>, i8) define void @f(<2 x i8> %a, i8 %b) { call <4 x i8> @llvm.vector.interleave2.v4i8(<2 x i8> %a, i8 %b) ret void }`},
		{"data layout", `target datalayout = "p:16:16"`},
		{"initialiser", `@a = global i8 0 @b = global i8 ptrtoint (ptr @a to i8)`},
	} {
		for _, target := range targets.All() {
			_, err := codegen.Compile(parse(t, c.text), target, codegen.Options{})
			if refusal, ok := errors.AsType[*codegen.UnsupportedError](err); !ok || !strings.Contains(refusal.Construct, c.construct) {
				t.Errorf("%s: want a refusal of the %s, got %v", target.Name, c.construct, err)
			}
		}
	}
}

func TestListingAnAliasIntoAnInstruction(t *testing.T) {
	const text = `@a = alias i8, getelementptr (i8, ptr @f, i64 2) define void @f() { ret void } define void @g() { ret void }`
	for _, target := range targets.All() {
		file, err := codegen.Compile(parse(t, text), target, codegen.Options{})
		if err != nil || !bytes.Contains(codegen.Listing(file, target), []byte("\ng:\n")) {
			t.Errorf("%s does not list what follows the alias (%v)", target.Name, err)
		}
	}
}

func TestCodeNeverGoesAmongZeros(t *testing.T) {
	for _, target := range targets.All() {
		file, err := object.Read(objectOf(t, parse(t, `@z = global i32 0 define void @f() section ".bss" { ret void }`), target))
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range file.Symbols {
			if s.Name == "f" && len(file.Sections[s.Section].Data) == 0 {
				t.Errorf("%s: the object has lost the code of @f", target.Name)
			}
		}
	}
}

func TestHugeParametersAreRefused(t *testing.T) {
	for _, text := range []string{
		`define ptr @f(ptr byval([3000000000 x i8]) %a, ptr byval(i64) %b) { ret ptr %b }`,
		`define ptr @f(ptr byval([2000000000 x i8]) %a, ptr byval([2000000000 x i8]) %b, ptr byval(i64) %c) { ret ptr %c }`,
	} {
		for _, target := range targets.All() {
			_, err := codegen.Compile(parse(t, text), target, codegen.Options{})
			if _, refused := errors.AsType[*codegen.UnsupportedError](err); !refused && target.Name != "riscv64" { // which passes an address
				t.Errorf("%s: want a refusal of %s, got %v", target.Name, text, err)
			}
		}
	}
}

func TestCompilingIsRepeatable(t *testing.T) {
	for _, target := range targets.All() {
		first := objectOf(t, longFunc(500, 10), target)
		objectOf(t, longFunc(900, 7), target)
		if !bytes.Equal(first, objectOf(t, longFunc(500, 10), target)) {
			t.Errorf("%s compiles one module in two ways", target.Name)
		}
	}
}

func TestDebugMetadataChangesNoCode(t *testing.T) {
	const plain = `
define i32 @f(ptr %p, i32 %x) {
  %a = load i32, ptr %p
  %c = icmp slt i32 %a, %x
  %r = select i1 %c, i32 %x, i32 7
  ret i32 %r
}`
	const described = `
define i32 @f(ptr %p, i32 %x) !dbg !4 {
  %a = load i32, ptr %p, !dbg !6
    #dbg_value(i32 %a, !7, !DIExpression(), !6)
  %c = icmp slt i32 %a, %x, !dbg !8
    #dbg_value(i1 %c, !7, !DIExpression(), !6)
  %r = select i1 %c, i32 %x, i32 7, !dbg !6
  ret i32 %r, !dbg !6
}
!llvm.dbg.cu = !{!0, !1}
!llvm.module.flags = !{!3}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2)
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2)
!2 = !DIFile(filename: "f.c", directory: "")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "f", unit: !0, spFlags: DISPFlagDefinition)
!5 = distinct !DISubprogram(name: "f", unit: !1, spFlags: DISPFlagDefinition)
!6 = !DILocation(line: 1, scope: !4)
!7 = !DILocalVariable(name: "a", scope: !4)
!8 = !DILocation(line: 2, scope: !5, inlinedAt: !6)`
	for _, target := range targets.All() {
		if !bytes.Equal(objectOf(t, parse(t, plain), target), objectOf(t, parse(t, described), target)) {
			t.Errorf("debug metadata changes the code on %s", target.Name)
		}
	}
}
