package gate

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Change is how a git working tree differs from the commit at which it left a base.
type Change struct {
	Root  string   // of the working tree
	Base  string   // the merge base
	Files []string // from the root, sorted; a renamed file is there under both names
}

// ReadChange lists what is committed, staged, edited or untracked in the working tree around dir, and not in rev.
// With no rev it has no base and no files.
func ReadChange(ctx context.Context, dir, rev string) (*Change, error) {
	if strings.HasPrefix(rev, "-") {
		return nil, fmt.Errorf("--base: %q is not the name of a commit", rev)
	}
	root, err := git(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("the gate runs in a git checkout: %w", err)
	}
	c := &Change{Root: strings.TrimSuffix(root, "\n")}
	if rev == "" {
		return c, nil
	} else if c.Base, err = c.mergeBase(ctx, rev); err != nil {
		return nil, err
	}
	tracked, err := c.git(ctx, "diff", "--name-only", "--no-renames", "-z", c.Base, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := c.git(ctx, "ls-files", "--others", "--exclude-standard", "-z")
	c.Files = slices.Compact(slices.Sorted(slices.Values(splitNames(tracked + untracked))))
	return c, err
}

func (c *Change) mergeBase(ctx context.Context, rev string) (string, error) {
	problem := fmt.Sprintf("no commit %q", rev)
	commit, err := c.git(ctx, "rev-parse", "--verify", "--quiet", rev+"^{commit}")
	if err == nil {
		problem = fmt.Sprintf("HEAD and %q have no commit in common", rev)
		commit, err = c.git(ctx, "merge-base", strings.TrimSpace(commit), "HEAD")
	}
	if err == nil {
		return strings.TrimSpace(commit), nil
	}
	if shallow, _ := c.git(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true\n" {
		problem += "; this clone is shallow, so run `git fetch --unshallow`, or check out with fetch-depth: 0"
	}
	return "", errors.New("--base: " + problem)
}

// Path is a file of the checkout as it opens from the current folder.
func (c *Change) Path(file string) string { return filepath.Join(c.Root, filepath.FromSlash(file)) }

// before is the text of a file at the base, or "" if it is new.
func (c *Change) before(ctx context.Context, file string) string {
	text, _ := c.git(ctx, "cat-file", "blob", c.Base+":"+file)
	return text
}

// firstLine is the first line that changed in a file, or 0 if git has no diff of it.
func (c *Change) firstLine(ctx context.Context, file string) (line int) {
	diff, _ := c.git(ctx, "--literal-pathspecs", "diff", "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv", c.Base, "--", file)
	if hunk := regexp.MustCompile(`(?m)^@@ \S+ \+(\d+)`).FindStringSubmatch(diff); hunk != nil {
		line, _ = strconv.Atoi(hunk[1])
	}
	return line
}

// grep gives the lines that match an extended regular expression, by file, in those of some folders that exist.
func (c *Change) grep(ctx context.Context, pattern string, folders []string) (map[string][]string, error) {
	options := []string{"grep", "--untracked", "-I", "-z", "--no-line-number", "--no-column", "--no-color", "-E", pattern, "--"}
	out, err := c.git(ctx, append(options, folders...)...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 { // no match
		err = nil
	}
	lines := map[string][]string{}
	for line := range strings.Lines(out) {
		file, text, _ := strings.Cut(line, "\x00")
		lines[file] = append(lines[file], text)
	}
	return lines, err
}

func (c *Change) git(ctx context.Context, args ...string) (string, error) {
	return git(ctx, c.Root, args...)
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = dir
	out, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		complaint, _, _ := strings.Cut(string(exit.Stderr), "\n")
		err = fmt.Errorf("git: %s", strings.TrimPrefix(complaint, "fatal: "))
	}
	return string(out), err
}

func splitNames(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}
