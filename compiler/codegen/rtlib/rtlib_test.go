package rtlib_test

import (
	"bytes"
	"fmt"
	"math"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/x448/float16"

	"misfold/compiler/asm"
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/rtlib"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/interp"
	"misfold/interp/refine"
)

// models maps each helper to the instructions that it stands for: a signature, and the body that defines %r.
func models() map[string][2]string {
	models := map[string][2]string{}
	for mode, t := range map[string]string{"di": "i64", "ti": "i128"} {
		for name, op := range map[string]string{"udiv": "udiv", "div": "sdiv", "umod": "urem", "mod": "srem", "mul": "mul"} {
			models["__"+name+mode+"3"] = [2]string{t + " @model(T %x, T %y)", "%r = " + op + " T %x, %y"}
		}
		for name, op := range map[string]string{"ashl": "shl", "lshr": "lshr", "ashr": "ashr"} {
			models["__"+name+mode+"3"] = [2]string{t + " @model(T %x, i32 %y)", "%n = zext i32 %y to T\n%r = " + op + " T %x, %n"}
		}
		models["__mulo"+mode+"4"] = [2]string{t + " @model(T %x, T %y, ptr %p)", `%both = call {T, i1} @llvm.smul.with.overflow(T %x, T %y)
			%bit = extractvalue {T, i1} %both, 1  %flag = zext i1 %bit to i32  store i32 %flag, ptr %p  %r = extractvalue {T, i1} %both, 0`}
		for floatMode, f := range map[string]string{"sf": "float", "df": "double"} {
			models["__fix"+floatMode+mode] = [2]string{t + " @model(" + f + " %x)", "%r = fptosi " + f + " %x to T"}
			models["__fixuns"+floatMode+mode] = [2]string{t + " @model(" + f + " %x)", "%r = fptoui " + f + " %x to T"}
			models["__float"+mode+floatMode] = [2]string{f + " @model(" + t + " %x)", "%r = sitofp " + t + " %x to T"}
			models["__floatun"+mode+floatMode] = [2]string{f + " @model(" + t + " %x)", "%r = uitofp " + t + " %x to T"}
		}
	}
	for mode, short := range map[string]string{"hf": "half", "bf": "bfloat"} {
		bits := "\n%b = bitcast " + short + " %s to i16\n%r = zext i16 %b to i32"
		models["__truncsf"+mode+"2"] = [2]string{"i32 @model(float %x)", "%s = fptrunc float %x to " + short + bits}
		models["__truncdf"+mode+"2"] = [2]string{"i32 @model(double %x)", "%s = fptrunc double %x to " + short + bits}
		models["__floatti"+mode] = [2]string{"i32 @model(i128 %x)", "%s = sitofp i128 %x to " + short + bits}
		models["__extend"+mode+"sf2"] = [2]string{"float @model(i32 %x)",
			"%b = trunc i32 %x to i16\n%s = bitcast i16 %b to " + short + "\n%r = fpext " + short + " %s to float"}
	}
	for _, op := range strings.Fields("add sub and or xor nand min max umin umax") {
		models["__sync_fetch_and_"+op+"_2"] = [2]string{"i16 @model(ptr %p, T %x)", "%r = atomicrmw " + op + " ptr %p, T %x seq_cst"}
	}
	models["memmove"] = [2]string{"ptr @model(ptr %p, ptr %q, i64 %n)",
		"call void @llvm.memmove(ptr %p, ptr %q, i64 %n, i1 false)\n%r = getelementptr i8, ptr %p, i64 0"}
	return models
}

func TestHelpersDoWhatTheyStandFor(t *testing.T) {
	layout := ir.MustParseLayout("e-i64:64")
	library := rtlib.Module(rtlib.ABI{Layout: layout})
	for name, model := range models() {
		t.Run(name, func(t *testing.T) {
			result, _, _ := strings.Cut(model[0], " ")
			m, err := asm.Parse(name, []byte(strings.ReplaceAll("define "+model[0]+" {\n"+model[1]+"\nret T %r\n}", "T", result)))
			if err != nil {
				t.Fatal(err)
			}
			m.SetLayout(layout)
			source := m.Func("model")
			options := refine.Options{Inputs: refine.Inputs(refine.Choice{Count: 300, Seed: 1, Plain: true}, source)}
			if got := refine.Check(refine.SideOf(source), refine.SideOf(library.Func(name)), options); got.Verdict != refine.Holds || got.Defined == 0 {
				t.Errorf("%+v, with the witness %+v", got, got.Witness)
			}
		})
	}
}

// Every tie between two finite halves or bfloats, and the doubles next to it.
func TestNarrowingRoundsOnce(t *testing.T) {
	library := rtlib.Module(rtlib.ABI{Layout: ir.DefaultLayout})
	program := interp.Load(library)
	for name, value := range map[string]func(bits uint16) float64{
		"__truncdfhf2": func(bits uint16) float64 { return float64(float16.Frombits(bits).Float32()) },
		"__truncdfbf2": func(bits uint16) float64 { return float64(math.Float32frombits(uint32(bits) << 16)) },
	} {
		for bits := uint16(0); !math.IsInf(value(bits+1), 0); bits++ {
			tie := (value(bits) + value(bits+1)) / 2
			for x, want := range map[float64]uint16{math.Nextafter(tie, 0): bits, tie: bits + bits&1, math.Nextafter(tie, 2*tie): bits + 1} {
				input := interp.Input{Args: []interp.Value{interp.Bits(ir.Double, math.Float64bits(x))}}
				if got := program.Run(library.Func(name), input, interp.Options{}).Result.Uint64(); got != uint64(want) {
					t.Fatalf("%s(%g) is %#x, not %#x", name, x, got, want)
				}
			}
		}
	}
}

func TestSelfTestExpectsWhatTheInterpreterComputes(t *testing.T) {
	abi := rtlib.ABI{Layout: ir.DefaultLayout}
	m := rtlib.SelfTest(abi)
	outcome := interp.Load(m).Run(m.Func(rtlib.SelfTestEntry), interp.Input{}, interp.Options{})
	if outcome.Ending != interp.Returned {
		t.Fatal(outcome.Reason)
	}
	if failed := int(outcome.Result.Uint64()); failed != 0 {
		t.Error(rtlib.SelfTestCase(abi, failed))
	}
}

// checkNoCycle fails if some function can reach itself.
func checkNoCycle(t *testing.T, calls map[string][]string) {
	const deeperThanAnyChain = 12
	var descend func(path []string)
	descend = func(path []string) {
		if len(path) > deeperThanAnyChain {
			t.Fatalf("a helper calls itself: %v", path)
		}
		for _, callee := range calls[path[len(path)-1]] {
			descend(append(path, callee))
		}
	}
	for name := range calls {
		descend([]string{name})
	}
}

func TestLegalisedHelpersNeedNothingAndNeverRecur(t *testing.T) {
	for bits, layout := range map[int]string{32: "E-p:32:32", 64: "e"} {
		m := rtlib.Module(rtlib.ABI{Layout: ir.MustParseLayout(layout)})
		if _, err := legalize.Module(m, &legalize.Rules{WordBits: bits}, new(door.Door)); err != nil {
			t.Fatal(err)
		}
		calls := map[string][]string{}
		for _, f := range m.Funcs {
			if f.IsDeclaration() && f.Intrinsic == ir.NotIntrinsic {
				t.Errorf("@%s is needed but not defined", f.Name)
			}
			f.References(func(g *ir.Global) { calls[f.Name] = append(calls[f.Name], g.Name) })
		}
		checkNoCycle(t, calls)
	}
}

var labelOrCall = regexp.MustCompile(`(?m)^(\w+):|^\t(?:callq?|jmp|tail|bl?|jal|j|brasl|jg)[\t ](?:%r14, )?([a-z_]\w+)`)

func TestLLCsHelpersNeedNothingAndNeverRecur(t *testing.T) {
	for _, version := range []int{16, 22} {
		for _, target := range []string{"x86_64", "aarch64", "riscv64 -mattr=+m,+f,+d", "powerpc64le", "powerpc", "mips", "mips64", "s390x"} {
			t.Run(fmt.Sprint(version, "/", target), func(t *testing.T) {
				calls, current := map[string][]string{}, ""
				for _, match := range labelOrCall.FindAllStringSubmatch(compile(t, version, target), -1) {
					if match[1] != "" {
						current, calls[match[1]] = match[1], nil
					} else {
						calls[current] = append(calls[current], match[2])
					}
				}
				if len(calls["__divti3"]) == 0 {
					t.Error("the listing shows no calls")
				}
				for caller, callees := range calls {
					for _, callee := range callees {
						if _, defined := calls[callee]; !defined {
							t.Errorf("%s needs %s", caller, callee)
						}
					}
				}
				checkNoCycle(t, calls)
			})
		}
	}
}

// compile is llc's listing of the library.
func compile(t *testing.T, version int, target string) string {
	llc, err := exec.LookPath(fmt.Sprint("llc-", version))
	if err != nil {
		t.Skip(err)
	}
	args := strings.Fields(target)
	abi := rtlib.ABI{Triple: args[0] + "-linux-gnu", Layout: ir.DefaultLayout, LLVM: version}
	text, err := asm.PrintFor(rtlib.Module(abi), version)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command(llc, append(args[1:], "-O0")...)
	command.Stdin = bytes.NewReader(text)
	listing, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, listing)
	}
	return string(listing)
}
