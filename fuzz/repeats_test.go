package fuzz

import (
	"testing"
	"time"

	"misfold/compiler/asm"
	"misfold/fuzz/oracle"
)

func TestAKnownFaultHidesNoOther(t *testing.T) {
	failure := func(pass, body string, fault *oracle.Fault) *oracle.Failure {
		m, err := asm.Parse("f.ll", []byte("define i8 @f(i8 %x) {\n%y = "+body+"\nret i8 %y\n}"))
		if err != nil {
			t.Fatal(err)
		}
		f := &oracle.Failure{Kind: oracle.Miscompile, Plan: oracle.Plan{Passes: oracle.Passes{Pipeline: pass}}, Program: oracle.Program{Module: m}}
		if fault != nil {
			f.Kind, f.Fault = fault.Kind, fault
		}
		return f
	}
	crash := func(signature string) *oracle.Failure {
		return failure("gvn", "add i8 %x, 1", &oracle.Fault{Kind: oracle.Crash, Stage: "gvn", Signature: signature})
	}
	lookalike := failure("gvn", "add nuw nsw i8 %x, 1", nil)
	r := repeats{worked: time.Hour, wasted: 6 * time.Minute}
	r.begin([]Likeness{
		{ID: "wrong", Symptom: symptom(lookalike), Pass: "gvn", Traits: []string{"add", "nsw"}},
		{ID: "dies", Symptom: symptom(crash("in f")), Pass: "gvn"},
	})
	examined := func(f *oracle.Failure) (n int) {
		for range 100 {
			if r.worthExamining(f) {
				n++
			}
		}
		return n
	}
	for name, c := range map[string]struct {
		*oracle.Failure
		want int
	}{
		"a lookalike":     {lookalike, 7},
		"other flags":     {failure("gvn", "add nuw i8 %x, 1", nil), 100},
		"another pass":    {failure("sccp", "add nsw i8 %x, 1", nil), 100},
		"the known crash": {crash("in f"), 0},
		"another crash":   {crash("in g"), 100},
	} {
		if got := examined(c.Failure); got != c.want {
			t.Errorf("%s: %d of 100 are examined, want %d", name, got, c.want)
		}
	}
}
