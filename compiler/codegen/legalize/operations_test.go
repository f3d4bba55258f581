package legalize_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var inputsPerOperation = flag.Int("inputs", 12, "how many inputs each single operation is judged on")

const (
	integers     = "i1,i5,i8,i16,i32,i33,i64,i100,i128,i200"
	floats       = "half,bfloat,float,double"
	intVectors   = "<4 x i1>,<3 x i5>,<16 x i8>,<3 x i16>,<8 x i32>,<2 x i64>,<1 x i32>"
	floatVectors = "<2 x half>,<3 x float>,<4 x double>"
)

var laneType = regexp.MustCompile(`\w+(>?)$`)

// judgeOperation judges `%r = text`, in which T is the type of %x, %y and %z, R that of
// the result, and B is i1 in the shape of T. A line before the last may prepare operands.
func judgeOperation(t *testing.T, text, operand, result string) {
	t.Helper()
	lines := strings.Split(text, "\n")
	lines[len(lines)-1] = "%r = " + lines[len(lines)-1]
	function := "define R @f(T %x, T %y, T %z) {\n" + strings.Join(lines, "\n") + "\nret R %r\n}\n"
	function = strings.ReplaceAll(function, "R", result)
	function = strings.NewReplacer("T", operand, "B", laneType.ReplaceAllString(operand, "i1$1")).Replace(function)
	judgeAll(t, function, *inputsPerOperation)
}

// each runs a subtest for every operation and every type.
func each(t *testing.T, operations, types string, test func(t *testing.T, op, typ string)) {
	for op := range strings.FieldsSeq(operations) {
		for typ := range strings.SplitSeq(types, ",") {
			t.Run(op+"/"+typ, func(t *testing.T) { test(t, op, typ) })
		}
	}
}

// shaped judges operations whose name takes the place of OP.
func shaped(t *testing.T, text, result, operations, types string) {
	each(t, operations, types, func(t *testing.T, op, typ string) {
		judgeOperation(t, strings.ReplaceAll(text, "OP", op), typ, result)
	})
}

// splat is a constant for a scalar or a vector.
func splat(typ string, n int) string {
	if strings.HasPrefix(typ, "<") {
		return fmt.Sprintf("splat (%s %d)", strings.TrimSuffix(laneType.FindString(typ), ">"), n)
	}
	return fmt.Sprint(n)
}

func TestIntegerOperations(t *testing.T) {
	all := integers + "," + intVectors
	shaped(t, "OP T %x, %y", "T", "add sub mul xor shl lshr ashr", all)
	shaped(t, "OP T %x, %y", "T", "udiv sdiv urem srem", integers[3:]+",<2 x i64>")
	shaped(t, "icmp OP T %x, %y", "B", "eq ugt ule slt sge", all)
	shaped(t, "%c = icmp OP T %x, %y\nselect B %c, T %y, T %z", "T", "ne ult", all)
	shaped(t, "mul T %x, %y", "T", "mul", "i2100")
}

func TestDivisionByConstants(t *testing.T) {
	each(t, "udiv sdiv urem srem", "i8,i31,i32,i64,i128,<8 x i16>,<4 x i32>", func(t *testing.T, op, typ string) {
		for _, divisor := range []int{1, 3, 7, 16, -2, -7, -128} {
			judgeOperation(t, op+" T %x, "+splat(typ, divisor), typ, "T")
		}
	})
}

// A reciprocal that is too coarse first fails just below a large multiple of the divisor.
func TestReciprocals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	each(t, "udiv sdiv", "i31,i32,i64", func(t *testing.T, op, typ string) {
		width, _ := strconv.Atoi(typ[1:])
		for shift := 64 - width; shift < 63; shift += 2 {
			text := "%q = OP T %x, D\n%multiple = mul T %q, D\n%below = sub T %multiple, 1\n%p = OP T %below, D\nadd T %p, %q"
			judgeOperation(t, strings.NewReplacer("OP", op, "D", fmt.Sprint(int64(random.Uint64())>>shift|2)).Replace(text), typ, "T")
		}
	})
}

func TestIntegerIntrinsics(t *testing.T) {
	all := integers + ",<8 x i16>"
	shaped(t, "call T @llvm.OP(T %x)", "T", "ctpop bitreverse", all)
	shaped(t, "call T @llvm.OP(T %x)", "T", "bswap", "i16,i32,i48,i64,i80,i128,<4 x i32>")
	shaped(t, "call T @llvm.OP(T %x, i1 false)", "T", "abs ctlz cttz", all)
	shaped(t, "call T @llvm.OP(T %x, T %y)", "T", "smin umax sadd.sat ssub.sat uadd.sat usub.sat sshl.sat ushl.sat", all)
	shaped(t, "call T @llvm.OP(T %x, T %y, T %z)", "T", "fshl fshr", all)
	shaped(t, "call T @llvm.OP(T %x, T %x, T %z)", "T", "fshl fshr", "i8,i32,i64")
	shaped(t, "call T @llvm.OP(T %x, T %y, T 13)", "T", "fshl fshr", "i5,i32,i128")
	shaped(t, "call i8 @llvm.OP(T %x, T %y)", "i8", "scmp ucmp", integers)
	shaped(t, "call R @llvm.OP.with.overflow(T %x, T %y)", "{T, B}", "sadd uadd ssub usub smul umul", all)
	shaped(t, "call i16 @llvm.vector.reduce.OP(T %x)", "i16", "add mul and smin umax", "<3 x i16>,<8 x i16>")
}

func TestFloatOperations(t *testing.T) {
	all := floats + "," + floatVectors
	shaped(t, "OP T %x, %y", "T", "fadd fsub fmul fdiv frem", all)
	shaped(t, "OP T %x", "T", "fneg freeze", all)
	shaped(t, "fcmp OP T %x, %y", "B", "oeq ogt one ord ueq uge une true", all)
	shaped(t, "call T @llvm.OP(T %x)", "T", "fabs sqrt floor ceil trunc rint round roundeven canonicalize", floats+",<3 x float>")
	shaped(t, "call T @llvm.OP(T %x, T %y)", "T", "copysign minnum maxnum minimum maximum minimumnum maximumnum", floats+",<3 x float>")
	shaped(t, "call T @llvm.OP(T %x, T %y, T %z)", "T", "fma fmuladd", all)
	shaped(t, "call T @llvm.ldexp(T %x, i64 OP)", "T", "-20 9 4294967297", floats)
	shaped(t, "call i1 @llvm.is.fpclass(T %x, i32 OP)", "i1", "1 2 516 264 144 96 555", floats)
	shaped(t, "call i64 @llvm.OP(T %x)", "i64", "llround llrint", "float,double")
	shaped(t, "call float @llvm.vector.reduce.OP(float 1.0, T %x)", "float", "fadd fmul", "<3 x float>")
}

func TestConversions(t *testing.T) {
	cast := func(ops, from, to string) {
		for result := range strings.SplitSeq(to, ",") {
			shaped(t, "OP T %x to R", result, ops, from)
		}
	}
	cast("zext sext", "i1,i8,i13,i32", "i33,i64,i130")
	cast("zext sext", "i64,i70", "i128")
	cast("trunc", "i64,i130", "i1,i8,i32,i33")
	cast("zext sext", "<8 x i1>,<8 x i8>,<8 x i16>", "<8 x i32>,<8 x i64>")
	cast("trunc", "<4 x i32>,<4 x i64>", "<4 x i1>,<4 x i8>,<4 x i16>")
	cast("fptosi fptoui", floats, "i8,i32,i50,i64,i128")
	cast("sitofp uitofp", "i1,i16,i32,i50,i64,i128,i1100", floats)
	cast("sitofp uitofp", "<4 x i32>,<4 x i8>", "<4 x float>")
	cast("fpext", "half,bfloat", "float,double")
	cast("fptrunc", "float,double", "half,bfloat")
	sixteenBits, sixtyFourBits := "i16,half,bfloat,<16 x i1>,<2 x i8>", "i64,double,<2 x float>,<4 x half>,<16 x i4>,<8 x i8>"
	cast("bitcast", sixteenBits, sixteenBits)
	cast("bitcast", sixtyFourBits, sixtyFourBits)
	cast("bitcast", "<3 x i5>,<5 x i3>,i15", "<3 x i5>,i15")
	for _, result := range []string{"i1", "i13", "i32", "i64", "i140"} {
		shaped(t, "call R @llvm.OP.sat(T %x)", result, "fptosi fptoui", floats)
	}
}

func TestX86Intrinsics(t *testing.T) {
	bytes, words, doubles := "<16 x i8>", "<8 x i16>", "<4 x i32>"
	for _, c := range []struct{ names, operand, rest, result string }{
		{"sse2.psll.w sse2.psra.w sse2.pavg.w sse2.pmulh.w sse2.pmulhu.w ssse3.pmul.hr.sw.128", words, "T", words},
		{"ssse3.psign.w.128 ssse3.phadd.w.128 ssse3.phsub.sw.128", words, "T", words},
		{"sse2.psrli.d sse2.psrai.d", doubles, "i32 3", doubles},
		{"sse2.pslli.d sse2.psrai.d", doubles, "i32 32", doubles},
		{"avx2.psllv.d avx2.psrav.d", doubles, "T", doubles},
		{"sse2.pmadd.wd", words, "T", doubles},
		{"ssse3.pmadd.ub.sw.128", bytes, "T", words},
		{"sse2.packsswb.128 sse2.packuswb.128", words, "T", bytes},
		{"avx2.packssdw", "<8 x i32>", "T", "<16 x i16>"},
		{"sse2.psad.bw", bytes, "T", "<2 x i64>"},
		{"ssse3.pshuf.b.128", bytes, "T", bytes},
		{"avx2.vperm2i128", "<4 x i64>", "T, i8 131", "<4 x i64>"},
	} {
		each(t, c.names, c.operand, func(t *testing.T, name, typ string) {
			declared := regexp.MustCompile(` \d+`).ReplaceAllString(c.rest, "")
			text := fmt.Sprintf("declare R @llvm.x86.%s(T, %s)\ndefine R @f(T %%x, T %%y) {\n%%r = call R @llvm.x86.%[1]s(T %%x, %[3]s)\nret R %%r\n}",
				name, declared, strings.Replace(c.rest, "T", "T %y", 1))
			for _, m := range []*machine{machineNamed("bare64"), machineNamed("sparse")} {
				m.judgeFile(t, strings.NewReplacer("T", typ, "R", c.result).Replace(text), *inputsPerOperation)
			}
		})
	}
}

func TestPassing(t *testing.T) {
	for lane := range strings.FieldsSeq("i1 i5 i8 i16 i24 i64 i128 half float double") {
		for _, n := range []int{1, 2, 3, 5, 8, 32} {
			judgeOperation(t, "freeze T %y", fmt.Sprintf("<%d x %s>", n, lane), "T")
		}
	}
}
