package asm

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"misfold/compiler/ir"
)

func printFor(t *testing.T, m *ir.Module, major int) []byte {
	t.Helper()
	text, err := PrintFor(m, major)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestDialects(t *testing.T) {
	m := parse(t, testdata(t, "recent.ll"))
	before := Print(m)
	for major, want := range map[int][]string{
		14: {
			"-disjoint", "-splat", "-range(", "-memory(", "-threadlocal", "-inrange", "(ptr nocapture, ptr) uwtable readonly\n",
			"%f) argmemonly {", "!noundef", "{i32 7,", "-pu1", "@llvm.va_start(", "@llvm.stacksave()",
		},
		16: {"-nneg", "-nofpclass", "memory(read, inaccessiblemem: none)", "-!noundef", "@llvm.experimental.vector.reverse.v2i8("},
		19: {
			"disjoint", "trunc nuw", "-samesign", "-nnan", "initializes", "-captures", "start.p0(i64 24, ptr %list)",
			"(ptr %q, i32 2, <2 x i1> %less,", "ptr %q, i32 1, <2 x i1> %less)",
		},
		21: {"captures(address)", "errnomem: read", "start.p0(i64 24,"},
		22: {"start.p0(ptr %list)", "(ptr align 2 %q,"},
	} {
		requireText(t, printFor(t, m, major), want...)
	}
	if !bytes.Equal(Print(m), before) {
		t.Error("PrintFor changed the module")
	}
}

// The oracle interprets the downgraded module, so that must be just what its text means.
func TestDialectsReadBackAsDowngraded(t *testing.T) {
	incidental := regexp.MustCompile(`(?m)\n^declare .*@llvm.*\n|align 1 |^  ret <vscale.*`)
	for major := Oldest; major <= Newest; major++ {
		m := parse(t, testdata(t, "recent.ll"))
		back := parse(t, string(printFor(t, m, major)))
		if err := Downgrade(m, major); err != nil {
			t.Fatal(err)
		}
		if got, want := incidental.ReplaceAll(Print(back), nil), incidental.ReplaceAll(Print(m), nil); !bytes.Equal(got, want) {
			t.Errorf("LLVM %d: got\n%s\nwant\n%s", major, got, want)
		}
	}
}

func TestEachVersionReadsItsDialect(t *testing.T) {
	for major := Oldest; major <= Newest; major++ {
		t.Run(fmt.Sprint(major), func(t *testing.T) {
			args := []string{"-S"}
			if major == 14 {
				args = append(args, "-opaque-pointers")
			}
			text := printFor(t, parse(t, testdata(t, "recent.ll")), major)
			back := parse(t, string(llvm(t, text, fmt.Sprint("opt-", major), args...)))
			requireText(t, Print(back), "start.p0(ptr %list)", "(ptr align 2 %q,", "@llvm.vector.reverse.v2i8(", "@llvm.va_start.p0(")
		})
	}
}

func TestWhatAVersionLacksIsAnError(t *testing.T) {
	for body, want := range map[string]string{
		"call i2 @llvm.scmp(i8 1, i8 2)":            "LLVM 16 has no llvm.scmp.i2.i8",
		"ptrtoaddr ptr %p to i64":                   "LLVM 16 has no ptrtoaddr",
		"atomicrmw usub_sat ptr %p, i8 1 monotonic": "LLVM 16 has no usub_sat",
	} {
		_, err := PrintFor(parse(t, "define void @f(ptr %p) { "+body+" ret void }"), 16)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", body, err)
		}
	}
}
