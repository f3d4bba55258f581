package llvm

import (
	"fmt"
	"slices"
	"strings"
)

// plainOptions are the options of opt and llc that only steer compilation. A file may select these and no others.
// The value says whether the option's argument may come as the next word.
var plainOptions = map[string]bool{
	"mtriple": true, "march": true, "mcpu": true, "mattr": true, "target-abi": true, "float-abi": true,
	"relocation-model": true, "code-model": true, "frame-pointer": true, "regalloc": true,
	"slp-threshold": true, "force-vector-width": true, "force-vector-interleave": true, "unroll-count": true,
	"unroll-force-peel-count": true, "prefer-predicate-over-epilogue": true, "epilogue-vectorization-force-VF": true,
	"global-isel-abort": true, "global-isel": false, "fast-isel": false, "verify-machineinstrs": false,
	"unroll-runtime": false, "enable-misched": false, "enable-ipra": false, "O": false,
}

// splitFlag takes -name=value apart. -O2 is the option O with the value 2.
func splitFlag(flag string) (name, value string) {
	if len(flag) == len("-O2") && strings.HasPrefix(flag, "-O") {
		return "O", flag[2:]
	}
	name, value, _ = strings.Cut(strings.TrimLeft(flag, "-"), "=")
	return name, value
}

func flagValue(flags []string, name string) (value string, found bool) {
	for _, flag := range flags {
		if n, v := splitFlag(flag); n == name {
			value, found = v, true
		}
	}
	return value, found
}

func hasFlag(flags []string, name string) bool {
	_, found := flagValue(flags, name)
	return found
}

func withoutFlags(flags []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool {
		name, _ := splitFlag(flag)
		return slices.Contains(names, name)
	})
}

// LevelIn gives those of a target's flags that set its level of optimisation.
func LevelIn(flags []string) []string {
	if level, ok := flagValue(flags, "O"); ok {
		return []string{"-O" + level}
	}
	return nil
}

// fillIn adds to fixed those of the open flags whose options it leaves unsaid.
func fillIn(fixed, open []string) []string {
	flags := slices.Clone(fixed)
	for _, flag := range open {
		if name, _ := splitFlag(flag); !hasFlag(fixed, name) {
			flags = append(flags, flag)
		}
	}
	return flags
}

var plainValue = pattern(`^[\w.,+-]*$`)

// vetFlags accepts flags that came from a file.
func vetFlags(flags []string) error {
	for _, flag := range flags {
		name, value := splitFlag(flag)
		if _, plain := plainOptions[name]; !plain || flag[0] != '-' || !plainValue().MatchString(value) ||
			plainOptions[name] && value == "" {
			return fmt.Errorf("a file may not select the option %q; if you want it, put it in the command", flag)
		}
	}
	return nil
}

// splitCommand sorts the user's words. The flags are plain options and -passes, each as one word.
// The rest are passed on as they are, less those that say where output goes and in which form.
func splitCommand(words []string) (rest, flags []string) {
	for i := 0; i < len(words); i++ {
		word := words[i]
		if !strings.HasPrefix(word, "-") {
			rest = append(rest, word)
			continue
		}
		name, value := splitFlag(word)
		takesWord, plain := plainOptions[name]
		ours := slices.Contains([]string{"passes", "p", "o", "filetype"}, name)
		if (takesWord || ours) && !strings.Contains(word, "=") && i+1 < len(words) {
			i++
			value = words[i]
		}
		switch {
		case name == "passes" || name == "p":
			flags = append(flags, "-passes="+value)
		case ours || name == "S" || name == "disable-output":
		case name == "O":
			flags = append(flags, "-O"+value)
		case plain && value != "":
			flags = append(flags, "-"+name+"="+value)
		case plain:
			flags = append(flags, "-"+name)
		default:
			rest = append(rest, word)
		}
	}
	return rest, flags
}
