package llvm

import (
	"regexp"
	"sync"
)

// pattern compiles a regular expression on first use, so that commands without LLVM start sooner.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
