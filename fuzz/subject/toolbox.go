package subject

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"misfold/fuzz/abi"
	"misfold/fuzz/builtin"
	"misfold/fuzz/llvm"
)

// toolbox opens each tool once.
type toolbox struct {
	timeout    time.Duration
	isolation  builtin.Isolation
	optimizers cache[optimizer]
	generators cache[codeGenerator]
}

type cache[T any] struct {
	mu     sync.Mutex
	opened map[[2]string]T
}

func (c *cache[T]) get(command, plant string, open func() (T, error)) (T, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := [2]string{command, plant}
	if tool, ok := c.opened[key]; ok {
		return tool, nil
	}
	tool, err := open()
	if err == nil {
		if c.opened == nil {
			c.opened = map[[2]string]T{}
		}
		c.opened[key] = tool
	}
	return tool, err
}

func (t *toolbox) optimizer(ctx context.Context, command, plant string) (optimizer, error) {
	return t.optimizers.get(command, plant, func() (optimizer, error) {
		if command == builtin.Compiler {
			return builtin.NewOptimizer(plant, t.timeout, t.isolation)
		}
		return llvm.OpenOpt(ctx, command, t.timeout)
	})
}

func (t *toolbox) codeGenerator(ctx context.Context, command, plant string) (codeGenerator, error) {
	return t.generators.get(command, plant, func() (codeGenerator, error) {
		if command == builtin.Compiler {
			return builtin.NewCodeGenerator(plant, t.timeout, t.isolation)
		}
		return llvm.OpenLLC(ctx, command, t.timeout)
	})
}

// pair joins an llc and the built-in back end.
func (t *toolbox) pair(ctx context.Context, command, plant string) (codeGenerator, error) {
	theirs, err := t.codeGenerator(ctx, command, plant)
	if err != nil {
		return nil, err
	}
	ours, err := t.codeGenerator(ctx, builtin.Compiler, plant)
	if err != nil {
		return nil, err
	}
	return abi.NewPair(theirs.(*llvm.LLC), ours.(builtin.CodeGenerator))
}

// commandFor finds the installed tool that a finding's header names. The header gives only a version.
func (t *toolbox) commandFor(ctx context.Context, role, name string) (string, error) {
	compiler, version, _ := strings.Cut(name, " ")
	if compiler == builtin.Compiler {
		return compiler, nil
	}
	first, _, _ := strings.Cut(version, ".")
	if major, err := strconv.Atoi(first); err == nil && compiler == llvm.Compiler {
		if command := t.installed(ctx, role)[major]; command != "" {
			return command, nil
		}
	}
	return "", fmt.Errorf("the finding is for the %s of %q, which is not installed; name one with --%s", role, name, role)
}

// installed gives the commands for opt or llc by major version.
func (t *toolbox) installed(ctx context.Context, role string) map[int]string {
	commands := llvm.Installed(role)
	if plain, ok := commands[0]; ok {
		delete(commands, 0)
		if major, err := llvm.MajorOf(ctx, plain); err == nil && commands[major] == "" {
			commands[major] = plain
		}
	}
	return commands
}

// OnPath is the opt or llc of that plain name, and the newest one with a version in its name, as far as they exist.
func OnPath(role string) []string {
	commands := llvm.Installed(role)
	newest := slices.Max(append(slices.Collect(maps.Keys(commands)), 0))
	return slices.DeleteFunc(slices.Compact([]string{commands[0], commands[newest]}), func(c string) bool { return c == "" })
}
