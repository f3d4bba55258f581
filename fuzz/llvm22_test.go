package fuzz_test

import (
	"os"
	"path/filepath"
	"testing"

	"misfold/corpus"
	"misfold/emu/emutest"
	"misfold/fuzz"
	"misfold/fuzz/oracle"
	"misfold/fuzz/subject"
)

// TestMiscompilesOfLLVM22 replays each on the release that showed it. Another release may have the fix.
func TestMiscompilesOfLLVM22(t *testing.T) {
	needEmulator(t)
	for _, tool := range []string{"opt-22", "llc-22", "qemu-ppc"} {
		emutest.NeedTool(t, tool)
	}
	s := options(t, subject.Choice{Opt: "opt-22", LLC: "llc-22"}, 1).Subject
	var o oracle.Oracle
	defer o.Close()
	for _, path := range files(t, "../corpus/llvm22/*.ll") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			file, err := fuzz.ReadFile(t.Context(), s, path)
			if err != nil {
				t.Fatal(err)
			}
			results, err := file.Check(t.Context(), &o, file.Programs)
			if err != nil {
				t.Fatal(err)
			}
			switch result, installed := results[0], file.Plans[0].FirstTool().Name(); {
			case result.Failure != nil && result.Failure.Kind == oracle.Miscompile:
			case result.Verdict == oracle.OK && installed != foundIn(t, path):
				t.Log("not seen in", installed)
			default:
				t.Errorf("%s gives %+v", installed, result)
			}
		})
	}
}

func foundIn(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	header, err := corpus.ParseHeader(path, text)
	if err != nil {
		t.Fatal(err)
	}
	return header.Optimizer + header.Codegen
}
