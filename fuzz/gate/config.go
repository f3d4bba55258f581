package gate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// ConfigFile is the name of the config at the root of a checkout.
const ConfigFile = ".misfold-gate.json"

const (
	configFormat  = 1
	largestConfig = 1 << 20
)

// Config extends the map from files to passes and targets. It is data: it has no place for a program or an option.
type Config struct {
	Format int       `json:"format"`
	Map    []Mapping `json:"map"`
	Ignore []string  `json:"ignore"` // patterns of files that select nothing
	Corpus []string  `json:"corpus"` // folders of regression files
}

// Mapping selects passes and targets for the files that match a pattern, besides what they select anyway.
type Mapping struct {
	Paths   []string `json:"paths"`
	Passes  []string `json:"passes"`
	Targets []string `json:"targets"`
	Shared  bool     `json:"shared"` // the passes and targets only use these files, so they need not fire
}

// ReadConfig reads and checks a config.
func ReadConfig(file string) (config Config, err error) {
	f, err := os.Open(file)
	if err != nil {
		return config, err
	}
	text, err := io.ReadAll(io.LimitReader(f, largestConfig+1))
	if err := errors.Join(err, f.Close()); err != nil {
		return config, err
	} else if len(text) > largestConfig {
		return config, fmt.Errorf("%s:1:1: a config may have at most %d bytes", file, largestConfig)
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if offset, err := config.parse(text); err != nil {
		before := text[:min(max(offset, 0), len(text))]
		return config, fmt.Errorf("%s:%d:%d: %w", file, 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n'), err)
	}
	return config, nil
}

// parse gives the place of its error too.
func (c *Config) parse(text []byte) (offset int, err error) {
	err = json.Unmarshal(text, c)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return int(syntax.Offset) - 1, err
	} else if c.Format > configFormat {
		return 0, fmt.Errorf("this misfold reads configs up to format %d; this one is for a newer misfold", configFormat)
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return int(mismatch.Offset) - 1, fmt.Errorf("this %s does not belong here", mismatch.Value)
	} else if c.Format < 1 {
		return 0, fmt.Errorf(`the config needs "format": %d`, configFormat)
	}
	strict := json.NewDecoder(bytes.NewReader(text))
	strict.DisallowUnknownFields()
	if err := strict.Decode(c); err != nil {
		field := strings.TrimPrefix(err.Error(), "json: unknown field ")
		return bytes.Index(text, []byte(field)), fmt.Errorf("unknown field %s", field)
	}
	if value, problem := c.vet(); problem != "" {
		return bytes.Index(text, []byte(`"`+value+`"`)), fmt.Errorf("%q %s", value, problem)
	}
	return 0, nil
}

// vet finds a value that a config may not have.
func (c *Config) vet() (value, problem string) {
	// A pass with parameters can be given a path. Those that print, draw or profile write files or start a viewer.
	plain, hasEffects := regexp.MustCompile(`^\w[\w-]*$`), regexp.MustCompile(`^(print|dot|view)\b|gcov|instrorderfile`)
	patterns := slices.Clone(c.Ignore)
	for _, m := range c.Map {
		if len(m.Paths) == 0 || len(m.Passes)+len(m.Targets) == 0 {
			return "map", "has an entry without paths, or without passes and targets"
		}
		for _, name := range slices.Concat(m.Passes, m.Targets) {
			if !plain.MatchString(name) || hasEffects.MatchString(name) {
				return name, "is not the plain name of a transform or a target"
			}
		}
		patterns = append(patterns, m.Paths...)
	}
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil || !filepath.IsLocal(pattern) {
			return pattern, "is not a pattern of paths in the checkout"
		}
	}
	for _, folder := range c.Corpus {
		if !filepath.IsLocal(folder) {
			return folder, "is not a folder in the checkout"
		}
	}
	return "", ""
}

// extend adds to the impact of a file what the config says of it.
func (c *Config) extend(file string, i *impact) {
	for _, m := range c.Map {
		if !matches(m.Paths, file) {
			continue
		}
		parts := slices.Concat(partsOf(Pass, m.Passes...), partsOf(Target, m.Targets...))
		if i.untested = ""; m.Shared {
			i.users = append(i.users, parts...)
		} else {
			i.owners = append(i.owners, parts...)
		}
	}
}

// matches reports whether one of the patterns fits a file, or a folder above it.
func matches(patterns []string, file string) bool {
	for ; file != "."; file = path.Dir(file) {
		for _, pattern := range patterns {
			if fits, _ := path.Match(path.Clean(pattern), file); fits {
				return true
			}
		}
	}
	return false
}
