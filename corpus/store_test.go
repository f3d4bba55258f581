package corpus

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// add stores a crash with a cause. Its input tells one program from another.
func add(s Store, cause, input string) Finding {
	h := Header{Kind: "crash", Stage: "gvn", Cause: cause, Optimizer: "LLVM 22.1.0", Input: input}
	return must(s.Add(h, map[string][]byte{ReducedFile: h.Format()}))
}

func set(t *testing.T, f *Finding, status Status) {
	t.Helper()
	if err := f.SetStatus(status); err != nil {
		t.Fatal(err)
	}
}

func TestAFaultThatIsSeenAgain(t *testing.T) {
	for name, c := range map[string]struct {
		before Status
		input  string // of the program that is stored afterwards
		state  State
	}{
		"open":            {Status{}.Failed("x"), "old", StillFailing},
		"fixed":           {Status{}.Passed("x"), "new", FailingAgain},
		"skipped":         {Status{Verdict: New}.Unreplayed("why", false), "old", StillFailing},
		"fixed, skipped":  {Status{}.Passed("x").Unreplayed("why", false), "new", FailingAgain},
		"no longer tells": {Status{Verdict: New}.Unreplayed("why", true), "new", StillFailing},
	} {
		store := Store{Dir: t.TempDir()}
		old := add(store, "a", "old")
		set(t, &old, c.before)
		if _, upToDate := store.Lookup(old.Header); upToDate != (name == "open") {
			t.Errorf("%s: Lookup gives %v", name, upToDate)
		}
		if f := add(store, "a", "new"); f.Input != c.input || f.Status.State() != c.state || f.Dir != old.Dir {
			t.Errorf("%s: %+v", name, f)
		}
		if _, err := os.Stat(filepath.Join(store.Dir, "replaced", old.Name()+".1", ReducedFile)); (err == nil) != (c.input == "new") {
			t.Errorf("%s: the old program: %v", name, err)
		}
	}
}

func TestACrashIsFoundByItsAlias(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	old := add(store, "in ?123", "old")
	moved := old.Header
	moved.Cause = "in ?456"
	set(t, &old, Status{Verdict: StillFailing, Alias: moved.ID()})
	if f := add(store, moved.Cause, "new"); f.Dir != old.Dir || f.Input != "old" {
		t.Errorf("%+v", f)
	}
}

func TestDamageIsNamedAndKept(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{ReducedFile, "", "reduced.ll:1:1: the finding has lost its header"},
		{ReducedFile, findingComments.magic() + "99\n", "a newer one wrote this file"},
		{StatusFile, "{", "status.json: not the status of a finding"},
		{StatusFile, `{"format": 1, "verdict": "<b>"}`, "status.json: not the status of a finding"},
		{StatusFile, `{"format": 99}`, "a newer one wrote this file"},
	} {
		store := Store{Dir: t.TempDir()}
		write(t, filepath.Join(add(store, "a", "old").Dir, c.file), c.text)
		f := must(store.Findings())[0]
		if f.IsOpen() || f.Status.State() != NotReplayed || !strings.Contains(f.Status.Skipped, c.want) {
			t.Errorf("%q: %+v", c.text, f)
		}
		if f := add(store, "a", "new"); !f.IsOpen() || f.Input != "new" {
			t.Errorf("%q: found again as %+v", c.text, f)
		}
		if kept := must(os.ReadFile(filepath.Join(store.Dir, "replaced", f.Name()+".1", c.file))); string(kept) != c.text {
			t.Errorf("%q is kept as %q", c.text, kept)
		}
	}
}
