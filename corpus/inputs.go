package corpus

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// inputFormat is the version of a kept input that this build writes, and the newest that it reads.
const inputFormat = 1

var inputComments = comments{"input", inputFormat}

// Program is a function to mutate.
type Program struct {
	IR       string // a module that names no target
	Function string
	Inputs   string // on which the function is well defined, one to a line; may be empty
}

// Origin says where a kept program came from, and why it was kept.
type Origin struct {
	Stream   string   `json:"stream"`
	Round    int      `json:"round"`
	Recipe   uint64   `json:"recipe"`   // draws the passes and targets of its round
	Features uint64   `json:"features"` // of the generator
	Yield    int      `json:"yield"`    // how much that was new its whole round reached
	Reached  []uint16 `json:"reached"`  // the events that it was the first to reach
}

// Input is a program that a campaign keeps.
type Input struct {
	Program
	Origin
}

func (p *Program) fields(origin *string) []field {
	return []field{{"function", &p.Function}, {"input", &p.Inputs}, {"origin", origin}}
}

// InputsDir holds the kept inputs, each named after its content.
func (s Store) InputsDir() string { return filepath.Join(s.Dir, "inputs") }

// Keep stores an input, and gives its name.
func (s Store) Keep(input Input) (name string, err error) {
	origin, err := json.Marshal(input.Origin)
	if err != nil {
		return "", err
	}
	text := append(inputComments.write(input.fields(new(string(origin)))), input.IR...)
	sum := sha256.Sum256(text)
	name = fmt.Sprintf("%x.ll", sum[:10])
	return name, s.writeInput(name, text)
}

func (s Store) writeInput(name string, text []byte) error {
	if err := os.MkdirAll(s.InputsDir(), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(s.InputsDir(), name), text, 0o666, renameio.WithTempDir(s.Dir))
}

// InputNames lists the kept inputs, in order.
func (s Store) InputNames() (names []string, err error) {
	entries, err := os.ReadDir(s.InputsDir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".ll" {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Input reads a kept input.
func (s Store) Input(name string) (input Input, err error) {
	path := filepath.Join(s.InputsDir(), name)
	text, err := os.ReadFile(path)
	if err != nil {
		return input, err
	}
	var origin string
	if found, err := inputComments.read(path, text, input.fields(&origin)); err != nil {
		return input, err
	} else if !found || json.Unmarshal([]byte(origin), &input.Origin) != nil {
		return input, fmt.Errorf("%s:1:1: not an input that a hunt kept; move it away, or give it to --corpus", path)
	}
	input.IR = string(text)
	return input, nil
}
