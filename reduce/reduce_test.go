package reduce_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
	"misfold/fuzz/gen"
	"misfold/reduce"
)

// grep likes a module whose text has all of some words.
type grep struct {
	*testing.T
	words []string
	width int
}

func (g grep) likes(m *ir.Module) bool {
	text := string(asm.Print(m))
	return !slices.ContainsFunc(g.words, func(word string) bool { return !strings.Contains(text, word) })
}

func (g grep) First(_ context.Context, candidates []*reduce.Case) (int, error) {
	return slices.IndexFunc(candidates, func(c *reduce.Case) bool {
		if _, err := asm.Parse("candidate", asm.Print(c.Module)); err != nil || verify.Module(c.Module) != nil {
			g.Errorf("%v in a candidate:\n%s", err, asm.Print(c.Module))
		}
		return g.likes(c.Module)
	}), nil
}

func (g grep) Width(*reduce.Case) int          { return g.width }
func (g grep) Observe(*reduce.Case) reduce.Run { return nil }

func (g grep) reduce(m *ir.Module) *ir.Module {
	result, err := reduce.Reduce(g.Context(), &reduce.Case{Module: m}, reduce.Options{Judge: g, Print: asm.Print})
	if err != nil || !g.likes(result.Module) {
		g.Fatalf("%v:\n%s", err, asm.Print(result.Module))
	}
	return result.Module
}

func TestResultIsSmallAndTheSameAtAnyWidth(t *testing.T) {
	reduced := 0
	for seed := range uint64(60) {
		m := gen.Generate(gen.Seeded(seed), gen.Config{}).Module
		judge := grep{t, [][]string{{" = phi ", " = load "}, {"switch "}, {" = select ", "store "}}[seed%3], 1}
		if !judge.likes(m) {
			continue
		}
		reduced++
		narrow := judge.reduce(m)
		judge.width = 7
		if wide := judge.reduce(m); string(asm.Print(wide)) != string(asm.Print(narrow)) || narrow.Size() > 8 {
			t.Errorf("seed %d, one at a time:\n%s\nseven:\n%s", seed, asm.Print(narrow), asm.Print(wide))
		}
	}
	if reduced < 10 {
		t.Errorf("only %d programs had what the judge wants", reduced)
	}
}

func TestFiles(t *testing.T) {
	for _, c := range []struct{ name, keep, source, want string }{
		{"an intrinsic of one signature", "call <", `
			declare <4 x i32> @llvm.ppc.altivec.lvx(ptr)
			define <4 x i32> @f(ptr %p) {
				%v = call <4 x i32> @llvm.ppc.altivec.lvx(ptr %p)
				ret <4 x i32> %v
			}`, "declare <4 x i32> @llvm.ppc.altivec.lvx(ptr)\n\ndefine void @f(ptr %x) {\n  %v1 = call <4 x i32> @llvm.ppc.altivec.lvx(ptr %x)\n  ret void\n}\n"},
		{"types, flags and constants", "shl nuw", `
			define <8 x i64> @long_name(<8 x i64> %a, <8 x i64> %b, i32 noundef %unused) nounwind {
				%sum = add <8 x i64> %a, %b
				%up = shl nuw nsw <8 x i64> %sum, splat (i64 37)
				ret <8 x i64> %up
			}`, "define i8 @f(i8 %x) {\n  %v1 = shl nuw i8 %x, 0\n  ret i8 %v1\n}\n"},
		{"a computed callee", "call void |(i8 7)|@h(i8)", `
			@table = global ptr @h
			declare void @h(i8)
			define void @f() {
				%callee = load ptr, ptr @table
				call void %callee(i8 7)
				ret void
			}`, "declare void @h(i8)\n\ndefine void @f() {\nentry:\n  call void @h(i8 7)\n  ret void\n}\n"},
		{"a global alone", "i32 77", `
			@other = global i8 1
			@wanted = internal global i32 77, section "data"
			define ptr @f() { ret ptr @wanted }`, "@g = global i32 77\n"},
	} {
		m, err := asm.Parse(c.name, []byte(c.source))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.TrimLeft(string(asm.Print(grep{t, strings.Split(c.keep, "|"), 1}.reduce(m))), "\n"); got != c.want {
			t.Errorf("%s:\n%s", c.name, got)
		}
	}
}
