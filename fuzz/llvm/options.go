package llvm

import (
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// Options gives the command's options that a file may select too, and of the others only the names.
func (t *tool) Options() (plain, others []string) {
	for _, word := range t.words[1:] {
		if name, _ := splitFlag(word); strings.HasPrefix(word, "-") {
			others = append(others, "-"+name)
		}
	}
	return slices.Clone(t.fixed), others
}

// WithOptions adds to a command those of some options from elsewhere that it leaves unsaid, if a file may select them.
func WithOptions(command string, options []string) (string, error) {
	words, err := shellquote.Split(command)
	if err != nil || len(words) == 0 {
		return command, nil // to be refused when it is opened
	}
	_, own := splitCommand(words[1:])
	return shellquote.Join(append(words, fillIn(own, options)[len(own):]...)...), vetFlags(options)
}
