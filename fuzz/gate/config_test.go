package gate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func configOf(t *testing.T, text string) (Config, error) {
	path := filepath.Join(t.TempDir(), "c.json")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return ReadConfig(path)
}

func TestAConfigExtendsTheMap(t *testing.T) {
	config, err := configOf(t, "\ufeff"+strings.ReplaceAll(`{"format": 1, "ignore": ["llvm/lib/Target/*/Disassembler"], "map": [
		{"paths": ["acme/passes/"], "passes": ["acme-fold"]},
		{"paths": ["acme/*.h"], "passes": ["gvn"], "targets": ["riscv64"], "shared": true}]}`, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	change := &Change{Root: t.TempDir(), Base: "base", Files: []string{"acme/Cost.h", "acme/passes/deep/Fold.cpp", "llvm/lib/Target/X86/Disassembler/A.cpp"}}
	selection, err := Select(t.Context(), change, config)
	if err != nil {
		t.Fatal(err)
	}
	var plan strings.Builder
	const want = `pass acme-fold  changed in acme/passes/deep/Fold.cpp
pass gvn        uses acme/Cost.h
target riscv64  uses acme/Cost.h
`
	if err := selection.Plan(&plan); err != nil || plan.String() != want {
		t.Errorf("%v\n%s", err, &plan)
	}
}

func TestBadConfigs(t *testing.T) {
	mapping := func(pass string) string {
		return "{\"format\": 1, \"map\": [{\"paths\": [\"a\"],\n\"passes\": [\"" + pass + "\"]}]}"
	}
	for text, want := range map[string]string{
		"":                                   "c.json:1:1: unexpected end",
		"{\n  \"format\": 1,\n}":             "c.json:3:1: invalid character",
		`{}`:                                 `c.json:1:1: the config needs "format": 1`,
		`{"format": 2, "map": 3}`:            "for a newer misfold",
		`{"format": 1, "map": 3}`:            "c.json:1:22: this number does not belong here",
		`{"format": 1, "opt": "./run"}`:      `c.json:1:15: unknown field "opt"`,
		`{"format": 1, "corpus": ["../up"]}`: "not a folder in the checkout",
		`{"format": 1, "ignore": ["a["]}`:    "not a pattern",
		`{"format": 1, "map": [{}]}`:         "without paths",
		mapping("view-cfg"):                  `c.json:2:12: "view-cfg" is not the plain name`,
		mapping("gvn,dot-cfg"):               "not the plain name",
		mapping("a<file=b>"):                 "not the plain name",
		mapping("-load"):                     "not the plain name",
		strings.Repeat(" ", 2<<20):           "at most",
	} {
		if _, err := configOf(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: %v", text, err)
		}
	}
}
