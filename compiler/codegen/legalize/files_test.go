package legalize_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/interp/refine"
)

var (
	annotated = regexp.MustCompile(`(?m)((?:^;.*\n)+)define .*?@(\w+)`)
	listing   = regexp.MustCompile(`(?m)^; (bare64|bare32|big64|sparse|rich): (.*)`)
	planted   = regexp.MustCompile(`(?m)^; plant: (\S+) on (\w+)`)
)

// TestFiles judges every function in testdata, and checks what the comments before it say.
func TestFiles(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.ll")
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			judgeAll(t, string(data), 24)
			for _, function := range annotated.FindAllStringSubmatch(string(data), -1) {
				for _, want := range listing.FindAllStringSubmatch(function[1], -1) {
					m := machineNamed(want[1])
					checkOperations(t, m, m.parse(t, string(data)).Func(function[2]), want[2])
				}
				for _, plant := range planted.FindAllStringSubmatch(function[1], -1) {
					m := machineNamed(plant[2])
					f := m.parse(t, string(data)).Func(function[2])
					if _, err := m.judge(f, refine.Inputs(refine.Choice{Count: 24, Plain: true}, f), &door.Door{Plant: plant[1]}); err == nil {
						t.Errorf("@%s does not show the plant %s", f.Name, plant[1])
					}
				}
			}
		})
	}
}

func checkOperations(t *testing.T, m *machine, f *ir.Func, want string) {
	t.Helper()
	if err := m.legalize(f.Module, new(door.Door)); err != nil {
		t.Fatal(err)
	}
	var ops []string
	for v := range f.All() {
		ops = append(ops, v.Op.String())
	}
	if got := strings.Join(ops, " "); got != want {
		t.Errorf("@%s on %s is %q, not %q:\n%s", f.Name, m.name, got, want, asm.Print(f.Module.Extract(f.Global)))
	}
}

func TestRefusals(t *testing.T) {
	for body, want := range map[string]string{
		`call void asm "nop", ""()`:                           "inline assembly",
		`%x = load <vscale x 2 x i32>, ptr %p`:                "scalable vector",
		`%x = getelementptr <vscale x 2 x i8>, ptr %p, i32 1`: "vscale",
		`store fp128 0xL0, ptr %p`:                            "wide float type fp128",
		`%x = load [5000 x i8], ptr %p`:                       "as large as",
		`%x = call i64 @llvm.readcyclecounter()`:              "llvm.readcyclecounter",
		`call void %p() ["deopt"()]`:                          "bundle deopt",
		"invoke void %p() to label %ok unwind label %pad\npad:\nlandingpad i32 cleanup\nret void\nok:": "invoke",
	} {
		m := machines[0]
		module := m.parse(t, "declare i64 @llvm.readcyclecounter()\ndefine void @f(ptr %p) personality ptr @f {\n"+body+"\nret void\n}")
		var refusal *legalize.UnsupportedError
		if err := m.legalize(module, new(door.Door)); !errors.As(err, &refusal) || !strings.Contains(refusal.Construct, want) {
			t.Errorf("%s: got %v, want a refusal of %s", body, err, want)
		}
	}
}

func TestParts(t *testing.T) {
	for _, c := range []struct{ machine, signature, want string }{
		{"bare64", "i8 @f(i128, half, {i32, double})", "i64#0:0/2 i64#0:1/2 float#1 i64#2 double#2 -> i64#0"},
		{"bare64", "i200 @f(<2 x i8>)", "ptr#-1 i64#0:0/2 i64#0:1/2 ->"},
		{"bare32", "i64 @f(<4 x i16>, <3 x i8>)", "i32#0:0/2 i32#0:1/2 i32#1:0/3 i32#1:1/3 i32#1:2/3 -> i32#0:0/2 i32#0:1/2"},
		{"sparse", "<4 x i1> @f(<2 x float>, <1 x i64>, <8 x i32>)", "<4 x float>#0 i64#1 <4 x i32>#2:0/2 <4 x i32>#2:1/2 -> <4 x i32>#0"},
		{"rich", "half @f(<4 x i8>, <3 x i32>, bfloat)", "double#0 <4 x i32>#1 float#2 -> half#0"},
	} {
		m := machineNamed(c.machine)
		funcs, err := legalize.Module(m.parse(t, "define "+c.signature+" { unreachable }"), &m.rules, new(door.Door))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.TrimSpace(spell(funcs[0].Signature.Params) + "-> " + spell(funcs[0].Signature.Results)); got != c.want {
			t.Errorf("%s on %s:\n got %s\nwant %s", c.signature, c.machine, got, c.want)
		}
	}
}

func spell(parts []legalize.Part) (text string) {
	for _, p := range parts {
		if text += fmt.Sprintf("%v#%d", p.Type, p.Index); p.Pieces > 1 {
			text += fmt.Sprintf(":%d/%d", p.Piece, p.Pieces)
		}
		text += " "
	}
	return text
}
