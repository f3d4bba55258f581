package corpus_test

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/renameio/v2"

	"misfold/corpus"
)

func TestBeginSweepsOnlyOldLeftovers(t *testing.T) {
	s, yesterday := corpus.Store{Dir: t.TempDir()}, time.Now().AddDate(0, 0, -1)
	stays := map[string]bool{}
	leave := func(path string, when time.Time, wanted bool) {
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, nil, 0o666), os.Chtimes(path, when, when)); err != nil {
			t.Fatal(err)
		}
		stays[path] = wanted
	}
	leave(filepath.Join(s.Dir, ".notes1"), yesterday, true)
	leave(filepath.Join(s.Dir, "findings/.unfinished-1"), yesterday, false)
	leave(filepath.Join(s.Dir, "findings/.unfinished-2"), time.Now(), true)
	leave(filepath.Join(s.Dir, "findings/gvn", corpus.StatusFile), yesterday, true)
	for _, name := range []string{"campaign.json", "0123456789abcdef0123.ll", "findings/gvn/" + corpus.StatusFile} {
		path := filepath.Join(s.Dir, name)
		pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)))
		if err != nil {
			t.Fatal(err)
		}
		leave(pending.Name(), yesterday, false)
	}
	campaign, err := s.Begin()
	if err = cmp.Or(err, campaign.Close()); err != nil {
		t.Fatal(err)
	}
	for path, wanted := range stays {
		if _, err := os.Stat(path); (err == nil) != wanted {
			t.Errorf("%s should stay: %v; but %v", path, wanted, err)
		}
	}
}
