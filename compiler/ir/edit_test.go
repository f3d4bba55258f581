package ir_test

import (
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
)

const sample = `@table = global [2 x ptr] [ptr @counter, ptr blockaddress(@f, %loop)]
@counter = global i8 0
@unused = global i8 1

define i8 @f(i8 %n) {
entry:
  store ptr @table, ptr @table, align 8
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %done

done:
  %last = phi i8 [ %next, %loop ]
  ret i8 %last
}
`

func verified(t *testing.T, m *ir.Module) string {
	t.Helper()
	text := string(asm.Print(m))
	if err := verify.Module(m); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return text
}

func TestCloneIsEqualAndIndependent(t *testing.T) {
	m := parse(t, sample)
	clone := m.Clone()
	if got := verified(t, clone); got != sample {
		t.Fatalf("the clone is\n%s", got)
	}
	clone.Rename(clone.Lookup("counter"), "renamed")
	clone.Func("f").Entry().KeepOnlyEdge(nil)
	clone.Func("f").RemoveUnreachable()
	if got := verified(t, clone); !strings.Contains(got, "[ptr @renamed, ptr inttoptr (i32 1 to ptr)]") {
		t.Errorf("the edited clone is\n%s", got)
	}
	if got := verified(t, m); got != sample {
		t.Errorf("the original became\n%s", got)
	}
}

func TestExtractKeepsWhatIsMentioned(t *testing.T) {
	m := parse(t, sample)
	if got := verified(t, m.Extract(m.Lookup("f"))); got != strings.Replace(sample, "@unused = global i8 1\n", "", 1) {
		t.Errorf("got\n%s", got)
	}
}

func TestImportRenames(t *testing.T) {
	m := parse(t, sample)
	m.Import(parse(t, sample), func(g *ir.Global) string { return "twin." + g.Name })
	if got := verified(t, m); !strings.Contains(got, "[ptr @twin.counter, ptr blockaddress(@twin.f, %loop)]") {
		t.Errorf("got\n%s", got)
	}
}

func TestSplitsKeepPhisRight(t *testing.T) {
	m := parse(t, sample)
	loop := m.Func("f").Blocks[1]
	tail := loop.SplitBefore(loop.FirstNonPhi().Next)
	tail.Name, tail.SplitEdge(0).Name = "tail", "latch"
	got := verified(t, m)
	if !strings.Contains(got, "[ %next, %latch ]") || !strings.Contains(got, "%last = phi i8 [ %next, %tail ]") {
		t.Errorf("got\n%s", got)
	}
}

func TestOrderSurvivesCrowdedInsertion(t *testing.T) {
	f := parse(t, sample).Func("f")
	entry := f.Entry()
	for i := range 200 {
		ir.Before([]*ir.Value{entry.Last, entry.First.Next}[i%2]).Freeze(f.Params[0])
		for v := entry.First; v.Next != nil; v = v.Next {
			if !v.Precedes(v.Next) || v.Next.Precedes(v) {
				t.Fatalf("out of order after %d insertions", i+1)
			}
		}
	}
}
