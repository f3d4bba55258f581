package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"github.com/google/renameio/v2"
)

// writeOutput writes to standard output for "-", and replaces a regular file in one step.
func writeOutput(path string, data []byte) (err error) {
	if path == "-" {
		_, err = os.Stdout.Write(data)
		return err
	}
	if info, statErr := os.Lstat(path); statErr == nil && !info.Mode().IsRegular() {
		err = os.WriteFile(path, data, 0o666) // /dev/null, a pipe or a link must stay what it is
	} else {
		err = renameio.WriteFile(path, data, 0o666)
	}
	if cause, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, cause) // without the name of the temporary file
	}
	return err
}

// withAdvice turns a refusal to write deep inside the --out folder into a line that says what to do.
func withAdvice(err error, flags []*kong.Flag) error {
	refusal, ok := errors.AsType[*fs.PathError](err)
	if !ok || !errors.Is(err, fs.ErrPermission) && !errors.Is(err, syscall.EROFS) {
		return err
	}
	for _, flag := range flags {
		if dir := flag.Target.String(); flag.Name == "out" && dir != "" && (within(refusal.Path, dir) || within(dir, refusal.Path)) {
			return fmt.Errorf("cannot write to %s: %w; name another folder with --out", dir, refusal.Err)
		}
	}
	return err
}

func within(path, dir string) bool {
	return strings.HasPrefix(filepath.Clean(path)+"/", filepath.Clean(dir)+"/")
}
