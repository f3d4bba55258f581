package opt_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
	"misfold/compiler/opt"
	"misfold/compiler/opt/pass"
	"misfold/interp/refine"
)

// TestFiles runs each .ll file in the testdata of a package below. Its first line is `; passes: a,b`.
// Each externally visible function is optimised with only what it needs, and the comments before
// or inside it say what to expect:
//
//	; has: TEXT         the function then holds TEXT
//	; then: TEXT        and holds this after that
//	; not: TEXT         it does not hold TEXT
//	; module-has: TEXT  as has and not, of all that is printed
//	; module-not: TEXT
//	; fires: REWRITE    that rewrite fires
//	; unchanged         the function stays as it is
//	; plant: NAME       with that bug planted, the result is wrong
//
// Wherever the door shuts, the result must also be valid, and refine the original.
func TestFiles(t *testing.T) {
	paths, _ := filepath.Glob("*/testdata/*.ll")
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			for _, c := range readCases(t, path) {
				t.Run(c.name, c.run)
			}
		})
	}
}

// TestEveryRewriteHasAFile leaves out the peepholes, whose tests are derived from their rules.
func TestEveryRewriteHasAFile(t *testing.T) {
	fired := map[string]bool{}
	paths, _ := filepath.Glob("*/testdata/*.ll")
	for _, path := range paths {
		for _, c := range readCases(t, path) {
			c.optimise(t, &door.Door{OnFire: func(r *door.Rewrite) { fired[r.Name] = true }})
		}
	}
	for _, p := range opt.Passes() {
		for _, r := range p.Rewrites {
			if !fired[r.Name] && !strings.HasPrefix(p.Name, "inst") {
				t.Errorf("no file makes %s fire", r)
			}
		}
	}
}

type fileCase struct {
	name     string
	module   *ir.Module
	pipeline opt.Pipeline
	expect   []expectation
}

type expectation struct{ kind, text string }

var (
	expectationLine = regexp.MustCompile(`^\s*; (passes|has|then|not|module-has|module-not|fires|plant|unchanged)(?:: (.*))?$`)
	definitionLine  = regexp.MustCompile(`^define .*?@([-\w.]+)\(`)
)

func readCases(t *testing.T, path string) (cases []fileCase) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	m, err := asm.Parse(path, text)
	if err != nil {
		t.Fatal(err)
	}
	var c fileCase
	for line := range strings.SplitSeq(string(text), "\n") {
		switch said := expectationLine.FindStringSubmatch(line); {
		case said != nil && said[1] == "passes":
			if c.pipeline, err = opt.ParsePipeline(said[2]); err != nil {
				t.Fatal(err)
			}
		case said != nil:
			c.expect = append(c.expect, expectation{said[1], said[2]})
		case definitionLine.MatchString(line):
			c.name = definitionLine.FindStringSubmatch(line)[1]
		case line == "}" && !m.Func(c.name).Linkage.IsLocal():
			c.module = m.Extract(m.Lookup(c.name))
			cases, c.expect = append(cases, c), nil
		}
	}
	if c.pipeline == nil {
		t.Fatal("the file names no passes")
	}
	return cases
}

// optimise returns an optimised copy, and fails the test if a pass changes something without saying so.
func (c fileCase) optimise(t *testing.T, d *door.Door) *ir.Module {
	m := c.module.Clone()
	before := asm.Print(m)
	err := c.pipeline.Run(m, opt.Options{Door: d, AfterPass: func(p *pass.Pass, changed bool) error {
		after := asm.Print(m)
		if !changed && !bytes.Equal(before, after) {
			t.Errorf("%s changed the module without asking:\n%s", p.Name, after)
		}
		before = after
		return nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// fault says what is wrong with an optimised module, and is empty if nothing is.
func (c fileCase) fault(m *ir.Module, budget int) string {
	if err := verify.Module(m); err != nil {
		return err.Error()
	}
	source, target := refine.SideOf(c.module.Func(c.name)), refine.SideOf(m.Func(c.name))
	if result := refine.Check(source, target, refine.Options{Budget: budget}); result.Verdict == refine.Violated {
		return refine.Explain(source, target, result.Witness, asm.FormatInstr)
	}
	return ""
}

func (c fileCase) run(t *testing.T) {
	const fuel, quick = 10000, 32
	var fired []string
	m := c.optimise(t, &door.Door{Fuel: fuel, OnFire: func(r *door.Rewrite) { fired = append(fired, r.Name) }})
	if fault := c.fault(m, refine.Thorough/4); fault != "" {
		t.Fatalf("%s\n%s", fault, asm.Print(m))
	}
	c.meetExpectations(t, m, fired)
	for n := range fired {
		var d door.Door
		d.StopAfter(n)
		partly := c.optimise(t, &d)
		if fault := c.fault(partly, quick); fault != "" {
			t.Fatalf("after %d rewrites: %s\n%s", n, fault, asm.Print(partly))
		}
	}
}

func (c fileCase) meetExpectations(t *testing.T, m *ir.Module, fired []string) {
	whole := string(asm.Print(m))
	body, rest := c.definitionIn(whole), ""
	for _, e := range c.expect {
		var met bool
		switch e.kind {
		case "has":
			_, rest, met = strings.Cut(body, e.text)
		case "then":
			_, rest, met = strings.Cut(rest, e.text)
		case "not":
			met = !strings.Contains(body, e.text)
		case "module-has", "module-not":
			met = strings.Contains(whole, e.text) == (e.kind == "module-has")
		case "fires":
			met = slices.Contains(fired, e.text)
		case "unchanged":
			met = body == c.definitionIn(string(asm.Print(c.module)))
		case "plant":
			met = c.fault(c.optimise(t, &door.Door{Plant: e.text}), refine.Thorough) != ""
		}
		if !met {
			t.Errorf("expected %s: %s\nfired: %v\n%s", e.kind, e.text, fired, body)
		}
	}
}

// definitionIn finds the function in a printed module, and leaves out its name.
func (c fileCase) definitionIn(text string) string {
	definition := regexp.MustCompile(`(?ms)^define [^\n]*@` + regexp.QuoteMeta(c.name) + `\(.*?^}$`).FindString(text)
	return strings.Replace(definition, "@"+c.name, "@", 1)
}
