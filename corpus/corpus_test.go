package corpus

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestHeaderHoldsAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var h Header
		for _, f := range h.fields() {
			*f.value = rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("\n\r;: \"\\a")))).Draw(t, f.key)
		}
		text := h.Format()
		for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
			if line[0] != ';' {
				t.Fatalf("%q has left the comment", line)
			}
		}
		asOnWindows := "\ufeff" + strings.ReplaceAll(string(text), "\n", "\r\n")
		for _, saved := range []string{string(text), asOnWindows, strings.ReplaceAll(string(text), "\n", "\r")} {
			if read, err := ParseHeader("f.ll", []byte(saved+"; kind: other\n")); err != nil || *read != h {
				t.Fatalf("%v: read %+v", err, read)
			}
		}
	})
}

// testdata/format1 is what the first release stored. It must open, whole, in every later one.
func TestFormat1Opens(t *testing.T) {
	store := Store{Dir: "testdata/format1"}
	progress, err := store.Progress()
	counts := Counts{
		Programs: 36, OK: 32, Failed: 1, Inconclusive: 2, Unsupported: 1, Instructions: 2000,
		Targets: Tally{"x86_64": 32}, Reasons: Tally{"out of fuel": 3},
	}
	want := Progress{Format: 1, Seconds: 2.5, Seed: 7, Counts: counts,
		Streams: map[string]*Stream{"seed 7, shard 1/1": {Next: 3, Counts: counts, Seconds: 2.5}}}
	if err != nil || !reflect.DeepEqual(progress, want) {
		t.Errorf("%v: %+v", err, progress)
	}
	findings, err := store.Findings()
	if err != nil || len(findings) != 1 {
		t.Fatalf("%v: %+v", err, findings)
	}
	if f := findings[0]; f.Stage != "instcombine" || f.Plant != "fcmp-undef" || f.Input != "double 0x7FF8000000000000" ||
		!f.NeedsUndef() || f.Status.State() != New {
		t.Errorf("%s: %+v", f.ID(), f)
	}
	// Lists of known faults hold IDs, so those must not change. Folders of that release had the version in their names.
	if found, ok := store.Lookup(findings[0].Header); !ok || found.Name() != "instcombine-miscompile-f0e36d64" || found.ID() != "instcombine-miscompile-9b0f9dc3" {
		t.Errorf("%s is found as %+v", findings[0].ID(), found)
	}
}

// testdata/format2 has campaign format 2, and format 1 of a status, a kept input and a list of known faults.
func TestFormat2Opens(t *testing.T) {
	store := Store{Dir: "testdata/format2", Known: must(ReadKnown("testdata/format2/known.txt"))}
	progress, findings, err := store.Contents()
	if err != nil || len(findings) != 1 {
		t.Fatalf("%v: %+v", err, findings)
	}
	if s := progress.Streams["seed 8, shard 1/1"]; progress.Counts.Programs != 38 || s.Next != 1 || s.Counts.Programs != 2 || s.Seconds == 0 ||
		len(s.Counts.Coverage) == 0 || progress.Timeline[0] != (Sample{progress.Seconds, 38, 1}) {
		t.Errorf("%+v", progress)
	}
	if f := findings[0]; f.Status.State() != Fixed || f.Status.Time.IsZero() || f.Status.Compiler == "" || f.Known != store.Known.Path+":2" {
		t.Errorf("%+v", f)
	}
	input := must(store.Input(must(store.InputNames())[0]))
	if input.Function == "" || input.Inputs == "" || input.Stream != "seed 8, shard 1/1" || input.Recipe == 0 || !strings.Contains(input.IR, "define ") {
		t.Errorf("%+v", input)
	}
}

func TestNewerFormatsAreRefused(t *testing.T) {
	if _, err := ParseHeader("f.ll", []byte(findingComments.magic()+"2\n")); err == nil {
		t.Error("a newer finding is read")
	}
	store := Store{Dir: t.TempDir()}
	if err := os.WriteFile(store.progressFile(), []byte(`{"format": 3, "counts": []}`), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Progress(); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Errorf("a newer campaign gives %v", err)
	}
}

func TestTheFirstFindingOfAFaultStays(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	for _, input := range []string{"first", "second"} {
		h := Header{Kind: "crash", Stage: "../../etc", Optimizer: "LLVM " + input + ".1.0", Input: input}
		stored, err := store.Add(h, map[string][]byte{ReducedFile: h.Format()})
		if err != nil || stored.Input != "first" || filepath.Dir(stored.Dir) != store.findingsDir() {
			t.Errorf("%v: %+v", err, stored)
		}
	}
	if entries, _ := os.ReadDir(store.findingsDir()); len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestOneHuntAtATime(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	first, err := store.Begin()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := store.Begin(); err == nil {
		t.Error("a second hunt is let in")
	}
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Begin(); err != nil {
		t.Error(err)
	}
}
