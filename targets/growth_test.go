package targets_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/codegen"
	"misfold/compiler/ir"
	"misfold/targets"
)

// shape is a function that is hard on some part of the back end. Each of its parts is repeated in turn,
// with # standing for the number of the copy, ^ for the next, and $ for how many there are.
type shape struct {
	name  string
	parts []string
}

const (
	loads    = "%v# = load volatile i64, ptr %p\n"
	stores   = "store volatile i64 %v#, ptr %p\n"
	enter    = "br label %b0\n"
	leave    = "b$:\n"
	test     = "b#:\n%c# = load volatile i1, ptr %p\n"
	diamonds = test + "br i1 %c#, label %s#, label %b^\ns#:\nstore volatile i64 #, ptr %p\nbr label %b^\n"
)

var shapes = []shape{
	{"values across branches", []string{loads, enter, diamonds, leave, stores}},
	{"values across loops", []string{loads, enter, test + "br i1 %c#, label %b#, label %b^\n", leave, stores}},
	{"values across calls", []string{loads, enter, test + "br i1 %c#, label %s#, label %b^\ns#:\ncall void @g()\nbr label %b^\n", leave, stores}},
	{"values across exits", []string{loads, enter, test + "br i1 %c#, label %s#, label %b^\ns#:\nret void\n", leave, stores}},
	{"values within a loop", []string{"br label %top\ntop:\n", loads, enter, diamonds, leave, stores,
		"%again = load volatile i1, ptr %p\nbr i1 %again, label %top, label %out\nout:\n"}},
	{"values used on the way", []string{loads, enter, test + "br i1 %c#, label %s#, label %b^\ns#:\n" + stores + "br label %b^\n", leave}},
	{"nested loops", []string{enter, "b#:\n" + loads + "br label %b^\n", "b$:\nbr label %e$\n",
		"e^:\n" + stores + "%c# = load volatile i1, ptr %p\nbr i1 %c#, label %b#, label %e#\n", "e0:\n"}},
	{"switch", []string{"%x = load i32, ptr %p\nswitch i32 %x, label %b$ [\n", "i32 #7, label %b#\n", "]\n",
		"b#:\n" + loads + "br label %b$\n", "b$:\n%r = phi i64 [0, %entry]", ", [%v#, %b#]", "\nstore i64 %r, ptr %p\n"}},
	{"phis", []string{"br label %top\ntop:\n", "%v# = phi i64 [#, %entry], [%w#, %top]\n", "%v$ = load volatile i64, ptr %p\n",
		"%w# = add i64 %v#, %v^\n", "%c = icmp eq i64 %w0, 0\nbr i1 %c, label %top, label %out\nout:\n", stores}},
	{"allocas", []string{"%a# = alloca i64\n", "store volatile i64 #, ptr %a#\ncall void @h(ptr %a#)\n"}},
}

func (s shape) module(tb testing.TB, copies int) *ir.Module {
	text := []byte("declare void @g()\ndeclare void @h(ptr)\ndefine void @f(ptr %p) {\nentry:\n")
	for _, part := range s.parts {
		part = strings.ReplaceAll(part, "$", strconv.Itoa(copies))
		for i := 0; i == 0 || i < copies && strings.Contains(part, "#"); i++ {
			text = append(text, strings.ReplaceAll(strings.ReplaceAll(part, "#", strconv.Itoa(i)), "^", strconv.Itoa(i+1))...)
		}
	}
	m, err := asm.Parse(s.name, append(text, "ret void\n}"...))
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

// BenchmarkGrowth should show about the same time for an instruction at both sizes.
func BenchmarkGrowth(b *testing.B) {
	for _, s := range shapes {
		for _, size := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", s.name, size), func(b *testing.B) {
				m := s.module(b, size/(s.module(b, 2).Size()-s.module(b, 1).Size()))
				for b.Loop() {
					if _, err := codegen.Compile(m.Clone(), targets.Default()[0], codegen.Options{Optimize: true}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*m.Size()), "ns/instr")
			})
		}
	}
}

func TestLargeFunctionsAreAllocatedRightly(t *testing.T) {
	for _, s := range shapes {
		if _, err := codegen.Compile(s.module(t, 400), targets.Default()[0], codegen.Options{Optimize: true, CheckAllocation: true}); err != nil {
			t.Errorf("%s: %v", s.name, err)
		}
	}
}
