package interp_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/interp"
	"misfold/interp/refine"
)

// In these, T stands for each type in turn.
var foldedOperations = []struct{ types, results, operations string }{
	{"i1 i7 i32 i64 i65 i128", "T", `add nsw|sub nuw|mul nsw|mul nuw|udiv exact|sdiv|urem|srem|shl nsw|lshr exact|ashr|or disjoint|
		@sadd.sat|@usub.sat|@ssub.sat|@smin|@umax|@fshl(T %x, T %y, T %x)|@fshr(T %x, T %y, T %y)|@abs(T %x, i1 true)|
		@ctlz(T %x, i1 false)|@cttz(T %x, i1 true)|@ctpop(T %x)|@bitreverse(T %x)`},
	{"i7 i64 i128", "{ T, i1 }", "@smul.with.overflow|@umul.with.overflow|@ssub.with.overflow|@uadd.with.overflow"},
	{"i16 i64 i128", "T", "@bswap(T %x)"},
	{"i7 i64 i128", "i1", "icmp slt|icmp uge|trunc T %x to i1"},
	{"i7 i64 i128", "half", "uitofp T %x to half|sitofp T %x to half"},
	{"i64 i128", "float", "uitofp T %x to float|sitofp T %x to float"},
	{"half bfloat float double", "T", `fadd|fsub|fmul|fdiv|frem|fneg T %x|@fma(T %x, T %y, T %x)|@copysign|@minnum|@maximum|@minimumnum|
		@floor(T %x)|@round(T %x)|@roundeven(T %x)|@sqrt(T %x)|@ldexp(T %x, i32 -13)`},
	{"half bfloat float double", "i1", "fcmp olt|fcmp ueq|@is.fpclass(T %x, i32 357)"},
	{"half float double", "i17", "fptosi T %x to i17|fptoui T %x to i17|@fptosi.sat(T %x)|@fptoui.sat(T %x)"},
	{"float double", "half", "fptrunc T %x to half"},
	{"float double", "bfloat", "fptrunc T %x to bfloat"},
	{"<3xi8>", "i8", "@vector.reduce.mul(T %x)|@vector.reduce.smax(T %x)"},
	{"<4xi6>", "<2 x i12>", "bitcast T %x to <2 x i12>"},
}

// expand writes out an entry of foldedOperations.
func expand(operation, result string) string {
	if !strings.Contains(operation, "%") && operation[0] == '@' {
		operation += "(T %x, T %y)"
	} else if !strings.Contains(operation, "%") {
		operation += " T %x, %y"
	}
	return strings.Replace(operation, "@", "call "+result+" @llvm.", 1)
}

// What opt folds an operation on constants to must be what a source run allows, and for most the one thing it allows.
func TestAgreesWithOptsFolder(t *testing.T) {
	opt, err := exec.LookPath("opt-22")
	if err != nil {
		t.Skip("opt-22 is not installed")
	}
	var text strings.Builder
	count := 0
	for _, group := range foldedOperations {
		for operand := range strings.FieldsSeq(group.types) {
			typed := strings.NewReplacer("T", strings.Replace(operand, "x", " x ", 1))
			signature := parse(t, typed.Replace("define void @f(T %x, T %y) { ret void }")).Func("f")
			for operation := range strings.SplitSeq(group.operations, "|") {
				body := typed.Replace(expand(strings.TrimSpace(operation), group.results))
				for _, in := range refine.Inputs(refine.Choice{Count: 24, Seed: uint64(count), Plain: true}, signature) {
					operands := strings.NewReplacer("%x", asm.FormatOperand(in.Args[0].Constant()), "%y", asm.FormatOperand(in.Args[1].Constant()))
					fmt.Fprintf(&text, "define %s @f%d() {\n %%r = %s\n ret %[1]s %%r\n}\n", typed.Replace(group.results), count, operands.Replace(body))
					count++
				}
			}
		}
	}
	source := parse(t, text.String())
	command := exec.Command(opt, "-S", "-passes=instsimplify")
	command.Stdin = strings.NewReader(string(asm.Print(source)))
	folded, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	target, same := parse(t, string(folded)), 0
	before, after := interp.Load(source), interp.Load(target)
	for f := range source.Definitions() {
		twin := target.Func(f.Name)
		want, got := before.Run(f, interp.Input{}, interp.Options{}), after.Run(twin, interp.Input{}, interp.Options{Mode: interp.Target})
		if mismatch := refine.Compare(want, got); mismatch != nil || want.Ending > interp.Undefined {
			t.Errorf("%s: %v %s", asm.FormatInstr(f.Entry().First), mismatch, want.Reason)
		}
		if twin.Size() == 1 && want.Result.Equal(got.Result) {
			same++
		}
	}
	if same < count*3/4 {
		t.Errorf("only %d of %d operations were folded to the very same value", same, count)
	}
}
