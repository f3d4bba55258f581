package fuzz_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"misfold/corpus"
	"misfold/emu/emutest"
	"misfold/fuzz"
	"misfold/fuzz/oracle"
	"misfold/fuzz/report"
	"misfold/fuzz/subject"
)

func check(t *testing.T, choice subject.Choice, paths ...string) report.Summary {
	summary, err := fuzz.Check{
		Options: options(t, choice, 1), Paths: paths,
		OnVerdict: func(string, oracle.Program, oracle.Result) {}, OnBadFile: func(_ string, err error) { t.Error(err) },
	}.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

func files(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	return paths
}

func TestRegressions(t *testing.T) {
	needEmulator(t)
	for _, path := range files(t, "../corpus/regressions/*.ll") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			// The back end must get it right also when the optimiser has not tidied it.
			for _, passes := range []string{"", "verify"} {
				if s := check(t, subject.Choice{Passes: passes}, path); s.Failed > 0 || s.OK == 0 {
					t.Errorf("with passes %q: %+v", passes, s)
				}
			}
		})
	}
}

var headerField = regexp.MustCompile(`(?m)^; (\w+): ?(.*)$`)

func TestReportedLLVMBugs(t *testing.T) {
	for _, path := range files(t, "testdata/llvm-bugs/*.ll") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			bug := map[string]string{}
			for _, match := range headerField.FindAllStringSubmatch(string(text), -1) {
				bug[match[1]] = match[2]
			}
			if bug["tool"] == "llc" {
				needEmulator(t)
				emutest.NeedTool(t, "qemu-ppc")
			}
			on := func(t *testing.T, versions string) report.Summary {
				for _, version := range slices.Backward(strings.Fields(versions)) {
					if _, err := exec.LookPath(bug["tool"] + "-" + version); err == nil {
						choice, command := subject.Choice{Timeout: time.Second}, fmt.Sprintf("%s-%s %s", bug["tool"], version, bug["args"])
						if choice.Opt = command; bug["tool"] == "llc" {
							choice.Opt, choice.LLC = "", command
						}
						return check(t, choice, path)
					}
				}
				t.Skip("none of these versions is installed:", versions)
				return report.Summary{}
			}
			t.Run("bad", func(t *testing.T) {
				if s := on(t, bug["bad"]); !slices.ContainsFunc(s.Findings, func(f corpus.Finding) bool { return f.Kind == bug["kind"] }) {
					t.Errorf("no %s: %+v", bug["kind"], s)
				}
			})
			t.Run("good", func(t *testing.T) {
				if s := on(t, bug["good"]); s.Failed > 0 || s.OK == 0 {
					t.Errorf("%+v", s)
				}
			})
		})
	}
}
