package opt_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/compiler/opt"
	"misfold/fuzz/gen"
)

func BenchmarkO2OnGenerated(b *testing.B) {
	var programs []*ir.Module
	size := 0
	for seed := range uint64(200) {
		programs = append(programs, gen.Generate(gen.Seeded(seed), gen.Config{}).Module)
		size += programs[seed].Size()
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		_ = opt.O2().Run(programs[i%len(programs)].Clone(), opt.Options{})
	}
	b.ReportMetric(float64(size)/float64(len(programs)), "instrs/op")
}

// shapes are pieces of one long function. In each, $ is its number and # that of the next.
var shapes = map[string]string{
	"straight": `%p$ = getelementptr i32, ptr %p, i64 $
		%x$ = load i32, ptr %p$
		%y$ = load i32, ptr %sum
		%z$ = mul i32 %x$, %y$
		store i32 %z$, ptr %sum
		store i32 %z$, ptr %p$
		br label %b#`,
	"diamonds": `%x$ = load i32, ptr %sum
		%c$ = icmp ult i32 %x$, $
		br i1 %c$, label %t$, label %e$
	t$:	%r$ = call i32 @opaque(i32 %x$)
		store i32 %r$, ptr %sum
		br label %b#
	e$:	store i32 %x$, ptr %p
		br label %b#`,
	"early-exits": `%r$ = call i32 @opaque(i32 $)
		store i32 %r$, ptr %sum
		%c$ = icmp eq i32 %r$, %n
		br i1 %c$, label %out, label %b#`,
	"one-value-tested": `%c$ = icmp eq i32 %n, $
		br i1 %c$, label %t$, label %b#
	t$:	%r$ = call i32 @opaque(i32 %n)
		br label %b#`,
	"loops": `br label %h$
	h$:	%i$ = phi i32 [ 0, %b$ ], [ %j$, %l$ ]
		%c$ = icmp slt i32 %i$, %n
		br i1 %c$, label %l$, label %b#
	l$:	%w$ = sext i32 %i$ to i64
		%p$ = getelementptr i32, ptr %p, i64 %w$
		%x$ = load i32, ptr %p$
		%y$ = load i32, ptr %sum
		%z$ = add i32 %x$, %y$
		store i32 %z$, ptr %sum
		%j$ = add nsw i32 %i$, 1
		br label %h$`,
	"slots-and-calls": `%a$ = alloca [2 x i32]
		%y$ = load i32, ptr %sum
		%r$ = call i32 @small(ptr %a$, i32 %y$)
		store i32 %r$, ptr %sum
		br label %b#`,
}

func longFunction(shape string, instructions int) string {
	var text strings.Builder
	text.WriteString(`declare i32 @opaque(i32)
		define i32 @small(ptr %p, i32 %x) {
			store i32 %x, ptr %p
			%y = load i32, ptr %p
			%r = call i32 @opaque(i32 %y)
			ret i32 %r
		}
		define i32 @long(ptr %p, i32 %n) {
			%sum = alloca i32
			store i32 %n, ptr %sum
			br label %b0
		`)
	pieces := instructions / (strings.Count(shape, "\n") + 1)
	for i := range pieces {
		fmt.Fprintf(&text, "b%d: %s\n", i, strings.NewReplacer("$", strconv.Itoa(i), "#", strconv.Itoa(i+1)).Replace(shape))
	}
	fmt.Fprintf(&text, "b%d: br label %%out\nout: %%result = load i32, ptr %%sum\nret i32 %%result\n}", pieces)
	return text.String()
}

// BenchmarkO2OnLongFunctions shows whether the time stays in proportion to the size.
func BenchmarkO2OnLongFunctions(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		for _, size := range []int{10_000, 100_000} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				m, err := asm.Parse(name, []byte(longFunction(shapes[name], size)))
				if err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					_ = opt.O2().Run(m.Clone(), opt.Options{})
				}
			})
		}
	}
}
