package asm

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"misfold/compiler/ir"
)

func parse(t testing.TB, src string) *ir.Module {
	t.Helper()
	m, err := Parse("test.ll", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func testdata(t testing.TB, name string) string {
	t.Helper()
	src, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(src)
}

// llvm pipes the input through a tool of LLVM, and skips the test if that is not installed.
func llvm(t *testing.T, input []byte, tool string, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath(tool); err != nil {
		t.Skipf("%s is not installed", tool)
	}
	var complaint bytes.Buffer
	command := exec.Command(tool, args...)
	command.Stdin, command.Stderr = bytes.NewReader(input), &complaint
	output, err := command.Output()
	if err != nil || complaint.Len() > 0 {
		t.Fatalf("%s: %v\n%s\non:\n%s", tool, err, &complaint, input)
	}
	return output
}

// requireText looks for each wanted piece in the text; one that starts with a minus must be absent.
func requireText(t *testing.T, text []byte, wanted ...string) {
	t.Helper()
	for _, piece := range wanted {
		piece, absent := strings.CutPrefix(piece, "-")
		if bytes.Contains(text, []byte(piece)) == absent {
			t.Errorf("%q: present is %v in:\n%s", piece, absent, text)
		}
	}
}

func TestPrintsWhatItReads(t *testing.T) {
	src := testdata(t, "language.ll")
	_, want, _ := strings.Cut(src, "\n")
	m := parse(t, src)
	for _, m := range []*ir.Module{m, m.Clone()} {
		got, wanted := strings.Split(string(Print(m)), "\n"), strings.Split(want, "\n")
		for i := range min(len(got), len(wanted)) {
			if got[i] != wanted[i] {
				t.Fatalf("got  %s\nwant %s", got[i], wanted[i])
			}
		}
		if len(got) != len(wanted) {
			t.Fatalf("got %d lines, want %d", len(got), len(wanted))
		}
	}
}

func TestLLVMSeesTheSameModule(t *testing.T) {
	for name, src := range map[string]string{
		"recent":           testdata(t, "recent.ll"),
		"LLVM's spelling":  string(llvm(t, []byte(testdata(t, "language.ll")), "opt-22", "-S")),
		"layout by triple": "target triple = \"x86_64\"\ndefine i64 @f(ptr %p) {\n%x = load i64, ptr %p\nret i64 %x\n}",
		"undeclared": `define void @f(i8 %x, i16 %y) { call i8 @llvm.umax(i8 %x, i8 1) call i16 @llvm.smul.fix(i16 %y, i16 %y, i32 1)
			call i8 @llvm.smul.fix(i8 %x, i8 %x, i32 1) ret void }`,
		"sized lifetime": `declare void @llvm.lifetime.start.p0(i64, ptr)
			define void @f() { %a = alloca i32 call void @llvm.lifetime.start.p0(i64 4, ptr nonnull %a) ret void }`,
	} {
		want, got := llvm(t, []byte(src), "opt-22", "-S"), llvm(t, Print(parse(t, src)), "opt-22", "-S")
		if !bytes.Equal(got, want) {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, want)
		}
	}
}

const small = "define i8 @f(i8 %x) {\n  %y = add i8 %x, 1\n  ret i8 %y\n}\n"

func TestEditorsChangeNothing(t *testing.T) {
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + small)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, src := range map[string]string{
		"CRLF":            strings.ReplaceAll("; note\n"+small, "\n", "\r\n"),
		"CR":              strings.ReplaceAll("; note\n"+small, "\n", "\r"),
		"byte order mark": "\ufeff" + small,
		"UTF-16":          string(wide),
		"one line":        strings.ReplaceAll(small, "\n", "\t"),
		"comments":        "; réduit 中\n/* a\nb */" + small + "; no newline",
	} {
		if got := string(Print(parse(t, src))); got != small {
			t.Errorf("%s: got\n%s", name, got)
		}
	}
}

func TestErrorsSayWhereAndWhy(t *testing.T) {
	var chain, doubling strings.Builder
	doubling.WriteString("%t0 = type i8\n")
	for i := range 2 * MaxNesting {
		fmt.Fprintf(&chain, "%%t%d = type { %%t%d }\n", i, i+1)
		fmt.Fprintf(&doubling, "%%t%d = type [1 x { %%t%d, %%t%[2]d }]\n", i+1, i)
	}
	for src, want := range map[string]string{
		small[:30]:                             "2:8: expected an instruction",
		"\u00a0":                               `1:1: unexpected character "\u00a0"`,
		"\x7fELF\x00":                          "1:1: unexpected character",
		"int main(void) {}":                    "1:1: expected a function",
		"@g = global i99999999 0":              "1:13: an integer type must have",
		"@g = global float 0.1":                "1:19: 0.1 is not a value of the type float",
		"@g = global ptr @h":                   "1:17: use of undefined global @h",
		"@g = global [1 x i8] c\"a":            "1:23: this string is never closed",
		"\r\n\r\n@g = global i8 []":            "3:16: this aggregate cannot have the type i8",
		"@1 = global i8 0\n@0 = global i8 0":   "2:1: expected a number of at least 2",
		"%t = type { %t }":                     "1:13: type %t contains itself",
		"!0 = !{!1}":                           "1:9: use of undefined metadata !1",
		"!0 = !DILocation(line: 1)":            "1:6: !DILocation needs the field scope",
		"@g = external global <99999999 x i8>": "1:23: expected a number from 0 to 1048576",
		"@g = global i64 mul (i64 ptrtoint (ptr @g to i64), i64 2)": "1:17: mul is no longer a constant expression",
		"@g = global ptr blockaddress(@g, %b)":                      "1:34: @g has no block %b",
		"define i8 @f() {\nret i8 %x\n}":                            "2:8: use of undefined value %x",
		"define i8 @f(i16 %x) {\nret i8 %x\n}":                      "2:8: %x has the type i16, not i8",
		"define void @f(i8 %x, i8 %x) { ret void }":                 "1:26: %x is defined twice",
		"define void @f(i8 %x) { ret void, !a !{i8 %x} }":           "1:43: expected a constant",
		"define i8 @f() {\n%x = add i8 %x, 1\nret i8 %x\n}":         "2:1: %x does not dominate this use, in @f",
		"@g = external global " + strings.Repeat("[1 x ", 5000):     "nesting is over the limit",
		"!0 = " + strings.Repeat("!{", 5000):                        "nesting is over the limit",
		"@g = global i8 " + strings.Repeat("9", 2*MaxDigits):        "over the limit",
		doubling.String(): "expand to over the limit",
		chain.String():    "nests over the limit",
	} {
		_, err := Parse("bad.ll", []byte(src))
		if _, located := errors.AsType[*Error](err); !located || !strings.Contains(err.Error(), want) || len(err.Error()) > 2*maxCause {
			t.Errorf("%.60q: got %v, want %s", src, err, want)
		}
	}
}

func TestBitcode(t *testing.T) {
	path := filepath.Join(t.TempDir(), "small.bc")
	if err := os.WriteFile(path, llvm(t, []byte(small), "llvm-as-22"), 0o600); err != nil {
		t.Fatal(err)
	}
	m, err := ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	requireText(t, Print(m), small)
	t.Setenv("PATH", t.TempDir())
	if _, err := ReadFile(path); err == nil || !strings.Contains(err.Error(), "no llvm-dis is installed") {
		t.Errorf("without llvm-dis: %v", err)
	}
}

func TestLayoutImpliesAlignments(t *testing.T) {
	const src = "define void @f(ptr %p) {\nstore i64 0, ptr %p\nstore i64 1, ptr %p, align 4\nret void\n}"
	m, err := ParseFor("test.ll", []byte(src), ir.MustParseLayout("i64:64"))
	if err != nil {
		t.Fatal(err)
	}
	requireText(t, Print(m), "i64 0, ptr %p, align 8", "i64 1, ptr %p, align 4")
	m.SetLayout(ir.MustParseLayout("i64:16"))
	requireText(t, Print(m), "i64 0, ptr %p, align 2", "i64 1, ptr %p, align 4")
}

func TestClashingAndOddNames(t *testing.T) {
	m := parse(t, "define i8 @f(i8 %a) {\n%b = add i8 %a, 1\n%c = add i8 %b, 1\n%d = add i8 %c, 1\nret i8 %d\n}")
	b := m.Func("f").Entry().First
	b.Name, b.Next.Name, b.Next.Next.Name = "a", "a.1", "7"
	requireText(t, Print(parse(t, string(Print(m)))), "%a.1 = add i8 %a, 1", "%a.1.1 = add i8 %a.1, 1", `ret i8 %"7"`)
	if got := FormatInstr(b) + "; " + FormatValue(b.Next); got != "%a.1 = add i8 %a, 1; i8 %a.1.1" {
		t.Errorf("got %s", got)
	}
}

func TestMetadataOutlivesWhatItHolds(t *testing.T) {
	m := parse(t, testdata(t, "language.ll"))
	m = m.Extract(m.Lookup("far"), m.Lookup("debugged"))
	m.Func("debugged").Entry().First.Erase()
	requireText(t, Print(parse(t, string(Print(m)))), "!DIArgList(i32 %x, i32 poison)", `!{!"text", null, ptr null}`)
}

func TestParseConstant(t *testing.T) {
	m := parse(t, "@g = global i8 0")
	for text, want := range map[string]string{
		"i8 255": "i8 -1", "i16 u0xFFFE": "i16 -2", "ptr @g": "ptr @g", "half 0.5": "half 0xH3800",
		"<2 x i1> <i1 1, i1 true>": "<2 x i1> splat (i1 true)", "i8": "", "i8 1 2": "", "ptr @h": "",
	} {
		got := ""
		if c, err := ParseConstant(text, m); err == nil {
			got = FormatValue(c)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	src := []byte(testdata(b, "language.ll"))
	b.SetBytes(int64(len(src)))
	for b.Loop() {
		if _, err := Parse("language.ll", src); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkPrint(b *testing.B) {
	m := parse(b, testdata(b, "language.ll"))
	for b.Loop() {
		b.SetBytes(int64(len(Print(m))))
	}
}
