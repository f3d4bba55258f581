package gate

import (
	"context"
	"fmt"
	"os"
	"os/exec"
)

// Build compiles the checkout's misfold into its bin folder, and gives its path. The built-in compiler is part of that
// program, so no other misfold can test the change.
func (s *Selection) Build(ctx context.Context) (string, error) {
	build := exec.CommandContext(ctx, "go", "build", "-o", "bin/", "./cmd/misfold", "./cmd/misfold-emu")
	build.Dir = s.Root
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%scannot build the checkout, which the gate is to test: %w", out, err)
	}
	return s.Path("bin/misfold"), nil
}

// NoteIfStale adds a gap if a program is older than a changed file that selects parts of a kind.
// It is no error, since a copy or a fresh checkout gives files any times.
func (s *Selection) NoteIfStale(program string, kind Kind) {
	built, err := os.Stat(program)
	for _, part := range s.Parts {
		if err != nil || part.Kind != kind {
			continue
		}
		for _, file := range part.Files {
			if source, err := os.Stat(s.Path(file)); err == nil && source.ModTime().After(built.ModTime()) {
				s.addGap(Gap{file, "it is newer than " + program + ", which may have been built without the change"})
				return
			}
		}
	}
}
