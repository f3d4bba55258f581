package corpus

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAListGrowsAsItWasSaved(t *testing.T) {
	store, path := Store{Dir: t.TempDir()}, filepath.Join(t.TempDir(), "known.txt")
	listed, other := add(store, "a", ""), add(store, "b\ngvn-crash-00000000\r\xff", "")
	for _, newline := range []string{"\n", "\r\n"} {
		saved := "\ufeff" + knownMagic + "1" + newline + newline + " " + listed.ID() + "\t# why"
		write(t, path, saved)
		known := must(ReadKnown(path))
		if known.place(listed) != path+":3" || known.place(other) != "" {
			t.Errorf("%q lists %v", saved, known.lines)
		}
		text, added := known.With([]Finding{listed, other, other})
		write(t, path, string(text))
		known = must(ReadKnown(path))
		if !strings.HasPrefix(string(text), saved+newline) || strings.Count(string(text), newline) != 4 ||
			added != 2 || len(known.lines) != 2 || known.place(other) != path+":4" {
			t.Errorf("%d added: %q", added, text)
		}
	}
}

func TestABadListGivesItsPlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "known.txt")
	for text, want := range map[string]string{
		"# fine\r\n  gvn-crash-0123\n":            ":2:3: expected the name of one fault",
		"gvn-crash-0123abcd gvn-crash-0123abce\n": ":1:1: expected the name of one fault",
		knownMagic + "2\nwhatever\n":              ":1:32: this misfold reads lists up to format 1",
		knownMagic + "\n":                         ":1:32: expected the number of a format",
		strings.Repeat("#", 17<<20):               ": a list of known faults may have at most 16 MB",
	} {
		write(t, path, text)
		if _, err := ReadKnown(path); err == nil || !strings.HasPrefix(err.Error(), path+want) {
			t.Errorf("%.40q: %v", text, err)
		}
	}
}
