package gate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// checkout is a repository for a test.
type checkout struct {
	*testing.T
	dir string
}

// newCheckout commits the files of an archive to the branch main.
func newCheckout(t *testing.T, archive string) checkout {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	c := checkout{t, t.TempDir()}
	c.git("init", "-q", "-b", "main")
	for _, file := range txtar.Parse([]byte(archive)).Files {
		c.write(file.Name, string(file.Data))
	}
	c.commit()
	return c
}

func (c checkout) git(args ...string) {
	c.Helper()
	if _, err := git(c.Context(), c.dir, args...); err != nil {
		c.Fatal(args, err)
	}
}

func (c checkout) commit() {
	c.git("add", "-A")
	c.git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-q", "-m", "test")
}

func (c checkout) write(name, text string) {
	path := filepath.Join(c.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		c.Fatal(err)
	} else if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		c.Fatal(err)
	}
}

func (c checkout) change(folder, rev string) *Change {
	c.Helper()
	change, err := ReadChange(c.Context(), filepath.Join(c.dir, folder), rev)
	if err != nil {
		c.Fatal(err)
	}
	return change
}

func TestAChangeIsAllSinceTheMergeBase(t *testing.T) {
	c := newCheckout(t, "-- .gitignore --\nignored\n-- sub/same --\n-- edited --\na\nb\n-- deleted --\n-- old name --\ntext\n")
	c.write("only on main", "")
	c.commit()
	c.git("checkout", "-q", "-b", "topic", "HEAD~1")
	c.git("mv", "old name", "new \"näme\"")
	c.git("rm", "-q", "deleted")
	c.commit()
	c.write("staged", "")
	c.git("add", "staged")
	c.write("edited", "a\nc\n")
	c.write("other/untracked", "")
	c.write("ignored", "")

	change := c.change("sub", "main")
	if want := []string{"deleted", "edited", "new \"näme\"", "old name", "other/untracked", "staged"}; !slices.Equal(change.Files, want) {
		t.Errorf("changed: %q", change.Files)
	}
	if line := change.firstLine(t.Context(), "edited"); line != 2 {
		t.Errorf("the edit is said to be on line %d", line)
	}
}

func TestBadBases(t *testing.T) {
	c := newCheckout(t, "-- a --\n")
	c.write("b", "")
	c.commit()
	shallow := filepath.Join(t.TempDir(), "shallow")
	c.git("clone", "-q", "--depth=1", "file://"+c.dir, shallow)
	c.git("checkout", "-q", "--orphan", "apart")
	c.write("c", "")
	c.commit()
	for _, bad := range []struct{ dir, rev, want string }{
		{c.dir, "--output=x", "not the name of a commit"},
		{c.dir, "nowhere", `no commit "nowhere"`},
		{c.dir, "main", "no commit in common"},
		{shallow, "HEAD~1", "this clone is shallow"},
		{t.TempDir(), "main", "runs in a git checkout"},
	} {
		if _, err := ReadChange(t.Context(), bad.dir, bad.rev); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("%s: %v", bad.rev, err)
		}
	}
}

func TestChangedRules(t *testing.T) {
	const file, rules = "compiler/opt/rules/some.rules", "same: x + 0 => x\nfor op in add, sub\n  $op-zero: $op(x, 0) => x\nedited: x * 1 => x\n"
	c := newCheckout(t, "-- "+file+" --\n"+rules)
	c.write(file, "# a comment\n"+strings.NewReplacer("sub", "sub, xor", "x * 1", "x * 2").Replace(rules))
	if got := newOwnTree(c.change("", "main")).changedRules(t.Context(), file); !slices.Equal(got, []string{"xor-zero", "edited"}) {
		t.Errorf("changed: %q", got)
	}
}
