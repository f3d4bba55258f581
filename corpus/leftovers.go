package corpus

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// unfinishedPrefix starts the name of a finding's folder while it is being written.
const unfinishedPrefix = ".unfinished-"

// sweep removes what killed processes were writing, so that it does not pile up. What cannot be removed does no harm.
func (s Store) sweep() {
	// The folder may hold the user's files too, so the names are those of our own scratch files, exactly.
	leftover := regexp.MustCompile(`(^|/)(\.(campaign\.json|status\.json|[0-9a-f]{20}\.ll)|` + regexp.QuoteMeta(unfinishedPrefix) + `)\d+$`)
	const longestWrite = 10 * time.Minute // a check or a reduction takes no lock, and may be writing just now
	for _, pattern := range []string{".*", "findings/.*", "findings/*/.*"} {
		names, _ := fs.Glob(os.DirFS(s.Dir), pattern)
		for _, name := range names {
			path := filepath.Join(s.Dir, name)
			if info, err := os.Lstat(path); err == nil && leftover.MatchString(name) && time.Since(info.ModTime()) > longestWrite {
				_ = os.RemoveAll(path)
			}
		}
	}
}
