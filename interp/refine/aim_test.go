package refine_test

import (
	"fmt"
	"testing"

	"misfold/compiler/asm"
	"misfold/interp"
	"misfold/interp/refine"
)

func TestAimedInputsFollowTheChange(t *testing.T) {
	// Nothing but the given value of %key gets as far as the change.
	const function = `define i1 @f(i64 %%key, i32 %%x, i4 %%n) {
		%%open = icmp eq i64 %%key, 123456789
		br i1 %%open, label %%in, label %%out
	in:
		%s
		ret i1 %%r
	out:
		ret i1 false
	}`
	for _, c := range []struct {
		source, target string
		want           refine.Verdict
		tried          int // unless it is violated
	}{
		{"%r = icmp slt i32 %x, 70000", "%r = icmp sle i32 %x, 70000", refine.Violated, 0},
		{"%m = mul i4 %n, 7\n%r = icmp eq i4 %m, 3", "%r = icmp eq i4 %n, 6", refine.Violated, 0},
		{"%m = mul i4 %n, 7\n%r = icmp eq i4 %m, 3", "%r = icmp eq i4 %n, 5", refine.Holds, 1 + 16},
		{"%r = icmp slt i32 %x, 70000", "%r = icmp sle i32 %x, 69999", refine.Holds, 1 + 64},
		{"%dead = add i32 %x, 1\n%r = icmp eq i32 %x, 3", "%r = icmp eq i32 %x, 3", refine.Holds, 1},
	} {
		side := func(body string) refine.Side {
			m, err := asm.Parse("aim.ll", fmt.Appendf(nil, function, body))
			if err != nil {
				t.Fatal(err)
			}
			return refine.SideOf(m.Func("f"))
		}
		source := side(c.source)
		given, err := interp.ParseInput("i64 123456789, i32 0, i4 0", source.Func)
		if err != nil {
			t.Fatal(err)
		}
		got := refine.Check(source, side(c.target), refine.Options{Inputs: []interp.Input{given}, Aimed: 64})
		if got.Verdict != c.want || c.want == refine.Holds && got.Tried != c.tried {
			t.Errorf("%q against %q: %v after %d inputs", c.target, c.source, got.Verdict, got.Tried)
		}
	}
}
