package targets_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/codegen"
	"misfold/compiler/ir"
	"misfold/compiler/object"
	"misfold/emu/emutest"
	"misfold/fuzz/builtin"
	"misfold/fuzz/harness"
	"misfold/targets"
)

// signatures are lists of parameters that run out of registers at awkward points. The last is also the result.
var signatures = []string{
	"i32; i128; i8 signext; i64; i64; i128; i16 zeroext; i1; i200; i128",
	"i64; [2 x i64]; [2 x i32]; [1 x i64]; [3 x i64]; i32; [3 x i16]; {i8, i64, float}",
	"double; [4 x float]; half; [3 x float]; float; [3 x half]; [2 x double]; half",
	"<4 x i32>; <2 x float>; <4 x i8>; <8 x i32>; <3 x i16>; [2 x <2 x double>]; <8 x i8>; <8 x i16>",
	"i32; ptr byval([3 x i8]) align 1; ptr byval([5 x i32]) align 32; i64; ptr byval([20 x i64]) align 8; [9 x i64]",
	"i8 inreg; i16 inreg; i24 inreg; i32 inreg; i64; i8 inreg; i32",
	"float; double; ptr byval({i8, i8, i8}) align 2; ptr byval({[11 x i8]}) align 16; [13 x float]; [3 x float]; double; i64",
	"i32; ptr byval(i32) align 32; i32; i64; ptr byval({i64, i64}) align 64; <1 x i128>; <3 x float>; [1 x i128]; <2 x float>",
	"<2 x i129>; i8; <1 x i192>; <2 x i192>",
	"half; {half, half, half, half}",
	"{float, float, half, half}",
}

// On PowerPC llc sets aside four bytes for each member of such an array, and then writes eight, over its own frame.
var narrowArray = regexp.MustCompile(`; \[\d+ x (i16|half)\]`)

var extension = regexp.MustCompile(` (signext|zeroext|inreg)$`)

// recorder is a function that stores each of its arguments in a variable, and returns the last.
func recorder(signature string) string {
	var params []string
	var text, body strings.Builder
	var stored string
	for i, param := range strings.Split(signature, "; ") {
		stored = fmt.Sprintf("%%p%d", i)
		params = append(params, param+" "+stored)
		t := extension.ReplaceAllString(param, "")
		if pointee, isByVal := strings.CutPrefix(param, "ptr byval("); isByVal {
			t, _, _ = strings.Cut(pointee, ")")
			fmt.Fprintf(&body, "%s.copy = load %s, ptr %[1]s, align 1\n", stored, t)
			stored += ".copy"
		}
		stored = t + " " + stored
		fmt.Fprintf(&text, "@seen%d = global %s zeroinitializer\n", i, t)
		fmt.Fprintf(&body, "store %s, ptr @seen%d\n", stored, i)
	}
	result, _, _ := strings.Cut(stored, " %")
	return fmt.Sprintf("%sdefine %s @f(%s) {\n%sret %s\n}", &text, result, strings.Join(params, ", "), &body, stored)
}

func TestCallsToAndFromLLC(t *testing.T) {
	emutest.NeedTool(t, "llc-22")
	for _, target := range targets.All() {
		t.Run(target.Name, func(t *testing.T) {
			b := newBench(t, target)
			for _, signature := range signatures {
				m, err := asm.ParseFor(signature, []byte(recorder(signature)), target.Layout)
				if err != nil {
					t.Fatal(err)
				}
				for _, side := range []string{"caller", "callee"} {
					if side == "caller" && target.Stage.Name == "ppc64" && narrowArray.MatchString(signature) {
						continue
					}
					b.judge(t, m.Func("f"), 8, "("+signature+") with llc's "+side, func(wrapped *ir.Module) []*object.File {
						return b.mix(t, wrapped, side == "caller")
					})
				}
			}
		})
	}
}

// mix has llc compile either the wrapper or the function that it calls, and compiles the other itself.
func (b *bench) mix(t *testing.T, wrapped *ir.Module, llcCalls bool) []*object.File {
	t.Helper()
	ours, theirs := harness.Split(wrapped, func(f *ir.Func) bool { return strings.HasSuffix(f.Name, ".f") })
	if llcCalls {
		ours, theirs = theirs, ours
	}
	file, err := emutest.Object("llc-22", asm.Print(theirs), append(builtin.ConfigOf(b.target).Flags(), "-O1")...)
	if err != nil {
		t.Fatal(err)
	}
	return []*object.File{file, b.compile(t, ours, codegen.Options{Optimize: true})}
}
