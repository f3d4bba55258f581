package mutate

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
	"misfold/fuzz/gen"
)

// awkward has the operands that may not be changed at will.
const awkward = `
@g = global { i32, [2 x i8] } zeroinitializer
declare i32 @personality(...)
declare i32 @throws(i32)
declare i8 @llvm.ctlz.i8(i8, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define i32 @tail(i32 %x, ptr swifterror %e, ptr %p) {
  store ptr %p, ptr %e
  %y = add i32 %x, 1
  %r = musttail call i32 @tail(i32 %y, ptr swifterror %e, ptr %p)
  ret i32 %r
}

define signext i8 @f(i8 zeroext %x, i32 range(i32 0, 9) %y, <2 x half> %v) memory(none) personality ptr @personality {
entry:
  %field = getelementptr { i32, [2 x i8] }, ptr @g, i32 0, i32 1, i32 1
  call void @llvm.memset.p0.i64(ptr %field, i8 %x, i64 1, i1 false)
  %n = call range(i8 0, 9) i8 @llvm.ctlz.i8(i8 %x, i1 false)
  %s = shufflevector <2 x half> %v, <2 x half> <half 1.0, half poison>, <2 x i32> <i32 2, i32 poison>
  %r = invoke i32 @throws(i32 %y) to label %test unwind label %pad
test:
  %got = phi i32 [ %r, %entry ]
  switch i32 %got, label %done [ i32 1, label %done
                                 i32 2, label %done ]
pad:
  %l = landingpad i32 cleanup
  br label %done
dead:
  %self = add i8 %self, 1
  br label %done
done:
  %out = phi i8 [ 3, %test ], [ 3, %test ], [ 3, %test ], [ %n, %pad ], [ %self, %dead ]
  ret i8 %out
}
`

func parse(t *testing.T, text string) *ir.Module {
	t.Helper()
	m, err := asm.Parse("test.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestMutantsAreValid(t *testing.T) {
	fixed := parse(t, awkward)
	donors := slices.Collect(fixed.Definitions())
	for seed := range uint64(3000) {
		source, m := gen.Seeded(seed), fixed.Clone()
		if seed%2 == 0 {
			p := gen.Generate(source, gen.Config{Size: 15})
			m, donors = p.Module, append(donors, p.Module.Clone().Func("f"))
		}
		for _, f := range slices.Collect(m.Definitions()) {
			for range 3 {
				Function(source, f, donors)
				if err := verify.Module(m); err != nil {
					t.Fatalf("seed %d: %v\n%s", seed, err, asm.Print(m))
				}
			}
		}
	}
}

func TestEachKindOfChangeOccurs(t *testing.T) {
	original := parse(t, "define i1 @f(i8 %x) {\n %y = add i8 %x, 127\n %c = icmp ult i8 %y, 5\n ret i1 %c\n}")
	donor := parse(t, "define i8 @d(i8 %x) {\n %y = srem i8 %x, 77\n ret i8 %y\n}").Func("d")
	var all strings.Builder
	for seed := range uint64(2000) {
		mutant := func() []byte {
			m := original.Clone()
			Function(gen.Seeded(seed), m.Func("f"), []*ir.Func{donor})
			return asm.Print(m)
		}
		text := mutant()
		if !bytes.Equal(text, mutant()) {
			t.Fatalf("seed %d gives two mutants", seed)
		}
		all.Write(text)
	}
	for _, want := range []string{"add nsw i8", "icmp slt", "sub i8 %x, 127", "add i8 %x, 126", "add i16 %x, 32767",
		"add <2 x i8> %x, splat (i8 127)", "add i8 127, %x", "store i8 %y", "freeze", ", 77", "noundef"} {
		if !strings.Contains(all.String(), want) {
			t.Errorf("no mutant has %q", want)
		}
	}
}
