package loops_test

import (
	"fmt"
	"slices"
	"testing"

	"misfold/compiler/analysis/loops"
	"misfold/compiler/asm"
	"misfold/compiler/ir"
)

func TestNestBesideAnIrreducibleCycle(t *testing.T) {
	m, err := asm.Parse("f.ll", []byte(`define void @f(i1 %c) {
entry: br label %outer
outer: br i1 %c, label %inner, label %side
inner: br i1 %c, label %body, label %latch
side:  br label %latch
body:  br label %inner
latch: br i1 %c, label %outer, label %fork
fork:  br i1 %c, label %one, label %two
one:   br label %two
two:   br label %one
dead:  br label %body
}`))
	if err != nil {
		t.Fatal(err)
	}
	f := m.Func("f")
	var got []string
	for _, l := range loops.Find(f, ir.NewDomTree(f)).All {
		var names []string
		for i, b := range l.Blocks {
			if names = append(names, b.Name); l.Index(b) != i {
				t.Errorf("%s stands at %d, not %d", b.Name, i, l.Index(b))
			}
		}
		for _, b := range f.Blocks {
			if l.Contains(b) != slices.Contains(l.Blocks, b) {
				t.Errorf("the loop at %s is of two minds about %s", l.Header.Name, b.Name)
			}
		}
		got = append(got, fmt.Sprintf("%v: height %d, preheader %t, latch %s, %d exit",
			names, l.Height, l.Preheader() != nil, l.Latch().Name, len(l.Exits())))
	}
	if want := []string{"[inner body]: height 1, preheader false, latch body, 1 exit",
		"[outer inner body side latch]: height 2, preheader true, latch latch, 1 exit"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
