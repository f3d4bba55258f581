package rules

import (
	"strings"
	"testing"
)

func TestMalformedRulesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"x + y => z":                        `"z" is not an operand`,
		"x + y + 1 => x":                    `expected "=>"`,
		"frob(x) => x":                      "unknown operation",
		"add(x) => x":                       "needs 2",
		"x => x":                            "not an instruction",
		"fneg(x) + 1 => x":                  "no type suits",
		"x + y => trunc(zext(x))":           "nothing on the left side decides",
		"x + (C - 1) => x":                  "first inside a computed constant",
		"x + y => x if y":                   "a function or a constant condition",
		"x == y => icmp(p, x, y)":           "not a predicate",
		"x + C => x if powerOfTwo(C, C, C)": "needs 1",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func BenchmarkReadNames(b *testing.B) {
	for b.Loop() {
		load("compares.rules")
	}
}

func BenchmarkParseAll(b *testing.B) {
	for b.Loop() {
		for _, r := range All() {
			if _, err := parse(r.Text); err != nil {
				b.Fatal(err)
			}
		}
	}
}
