// Bench times each of misfold's commands beside its peer, on inputs that it makes afresh, and prints
// the Markdown tables of docs/benchmarks.md. `make bench` runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
)

// bench is one run. It works in a scratch folder, with the misfold under test first on PATH.
type bench struct {
	only   *regexp.Regexp
	source string // the checkout of misfold that it starts in
	keep   bool
	seed   int
	llvm   string // the suffix of its tools' names
	csmith csmithPool
}

func main() {
	bin := flag.String("bin", "bin", "the `folder` that holds misfold")
	only := flag.String("only", "", "run the rows whose task matches this `expression`")
	seed := flag.Int("seed", 0, "make the inputs from this seed; by default a fresh one")
	llvm := flag.String("llvm", "22", "the `version` of the peers")
	keep := flag.Bool("keep", false, "keep the inputs, for profiling")
	flag.Parse()
	b := &bench{keep: *keep, seed: *seed, llvm: "-" + *llvm}
	if b.seed == 0 {
		b.seed = 1 + rand.IntN(1_000_000)
	}
	if err := b.run(*bin, *only); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(bin, only string) (err error) {
	if b.only, err = regexp.Compile(only); err != nil {
		return err
	}
	if bin, err = filepath.Abs(bin); err != nil {
		return err
	}
	if b.source, err = os.Getwd(); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "misfold-bench-")
	if err != nil {
		return err
	}
	if b.keep {
		fmt.Fprintln(os.Stderr, "The inputs stay in", scratch)
	} else {
		defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
		removeOnInterrupt(scratch)
	}
	path := bin + string(filepath.ListSeparator) + os.Getenv("PATH")
	if err := errors.Join(os.Chdir(scratch), os.CopyFS(".", sources), os.Setenv("PATH", path)); err != nil {
		return err
	}
	fmt.Printf("Seed %d, LLVM %s, %d cores of %s.\n", b.seed, b.llvm[1:], runtime.NumCPU(), processor())
	return errors.Join(b.timeCommands(), b.timeHunts())
}

func removeOnInterrupt(dir string) {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-interrupts
		_ = os.RemoveAll(dir)
		os.Exit(1)
	}()
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	if name := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); name != nil {
		return string(name[1])
	}
	return runtime.GOARCH
}

// A table prints its rows as they come, and its header before the first.
type table struct {
	header  []string
	started bool
}

func (t *table) add(cells ...string) {
	if !t.started {
		t.started = true
		fmt.Printf("\n| %s |\n|%s\n", strings.Join(t.header, " | "), strings.Repeat(" --- |", len(t.header)))
	}
	cells = append(cells, make([]string, len(t.header)-len(cells))...)
	fmt.Printf("| %s |\n", strings.Join(cells, " | "))
}

// skip gives a task that could not be measured its row. Only a missing tool is no error.
func (t *table) skip(task string, cause error) error {
	if missing, ok := errors.AsType[missingError](cause); ok {
		t.add(task, "skipped: "+missing.Error())
		return nil
	}
	t.add(task, "failed")
	return fmt.Errorf("%s: %w", task, cause)
}
