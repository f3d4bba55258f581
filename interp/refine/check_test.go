package refine_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/interp"
	"misfold/interp/refine"
)

var expectation = regexp.MustCompile(`(?m)^; (holds|violated|inconclusive)(?:: (.*))?\n`)

// Each file of testdata is a series of modules with @src and @tgt. Each starts with a comment that gives
// the verdict, and then a part of the mismatch or of the reason.
func TestPairs(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.ll")
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		text := string(data)
		heads := append(expectation.FindAllStringIndex(text, -1), []int{len(text)})
		for i, head := range heads[:len(heads)-1] {
			line := strings.Count(text[:head[0]], "\n")
			module := strings.Repeat("\n", line) + text[head[0]:heads[i+1][0]]
			want := expectation.FindStringSubmatch(module)
			if verdict, grounds := judge(t, file, module); verdict != want[1] || !strings.Contains(grounds, want[2]) {
				t.Errorf("%s:%d: got %s: %s", file, line+1, verdict, grounds)
			}
		}
	}
}

func judge(t *testing.T, file, text string) (verdict, grounds string) {
	m, err := asm.Parse(file, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	source, target := refine.SideOf(m.Func("src")), refine.SideOf(m.Func("tgt"))
	r := refine.Check(source, target, refine.Options{Budget: refine.Thorough})
	switch {
	case r.Verdict == refine.Inconclusive:
		return "inconclusive", r.Reason
	case r.Verdict == refine.Holds && r.Defined == 0:
		return "holds", "always undefined"
	case r.Verdict == refine.Holds:
		return "holds", ""
	}
	// A witness must survive as text.
	in, err := interp.ParseInput(r.Witness.Input.String(), source.Func)
	replay := refine.Options{Inputs: []interp.Input{in}, Tapes: []interp.Tape{r.Witness.Tape}}
	if err != nil || refine.Check(source, target, replay).Verdict != refine.Violated {
		return "not replayed", r.Witness.Input.String()
	}
	if grounds = r.Witness.Mismatch.String(); r.Witness.NeedsUndef {
		grounds = "needs undef: " + grounds
	}
	return "violated", grounds
}

func TestInputs(t *testing.T) {
	m, err := asm.Parse("test.ll", []byte(`@g = global i32 0
		declare void @observe(i32)
		define void @small(i2 %x, i1 %y) { ret void }
		define void @large(i64 %x, float %y, ptr %p, ptr %q) {
			%c = icmp eq i64 %x, 123456789
			%v = load i32, ptr @g
			store ptr %p, ptr %q
			call void @observe(i32 %v)
			ret void }`))
	if err != nil {
		t.Fatal(err)
	}
	texts := func(choice refine.Choice, name string) (texts []string) {
		for _, in := range refine.Inputs(choice, m.Func(name)) {
			if texts = append(texts, in.String()); choice.Plain && !in.IsPlain() {
				t.Errorf("%s is not plain", in)
			}
		}
		return texts
	}
	if all := texts(refine.Choice{Count: 100, Plain: true}, "small"); len(all) != 8 || len(slices.Compact(slices.Sorted(slices.Values(all)))) != 8 {
		t.Errorf("not each input once: %q", all)
	}
	texts(refine.Choice{Count: 200, Plain: true}, "large")
	many := texts(refine.Choice{Count: 500}, "large")
	if !slices.Equal(many, texts(refine.Choice{Count: 500}, "large")) {
		t.Error("the same seed gave other inputs")
	}
	for _, wanted := range []string{"i64 123456789,", "i64 123456790,", "i64 -9223372036854775808", "float -0.0", "0x7FF0000000000000", "0x7FF8",
		"poison,", "undef,", "ptr null", "ptr &1, ptr &1", "ptr &1+1,", `global="g" overrides`, "writes", "exits"} {
		if !strings.Contains(strings.Join(many, "\n"), wanted) {
			t.Errorf("no input has %s", wanted)
		}
	}
}
