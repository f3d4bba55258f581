package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"misfold/compiler/asm"
)

// yield is what a hunt checked, and what that cost.
type yield struct {
	Programs, Instructions int
	usage
}

func (y yield) instructionRate() float64 { return float64(y.Instructions) / y.cpu.Seconds() }

func (b *bench) timeHunts() (err error) {
	rows := &table{header: []string{"hunt", "programs", "CPU", "memory", "programs a second", "programs a CPU-second", "instructions a CPU-second", "over Csmith's"}}
	var csmith yield
	add := func(name string, run func() (yield, error)) (y yield) {
		if !b.only.MatchString("hunt " + name) {
			return y
		}
		y, cause := run()
		if cause != nil {
			err = errors.Join(err, rows.skip(name, cause))
			return yield{}
		}
		cells := []string{name, fmt.Sprint(y.Programs), y.time(), y.memory(),
			figure(float64(y.Programs) / y.clock.Seconds()), figure(float64(y.Programs) / y.cpu.Seconds()), figure(y.instructionRate())}
		if csmith.Programs > 0 {
			cells = append(cells, ratio(y.instructionRate(), csmith.instructionRate()))
		}
		rows.add(cells...)
		return y
	}
	csmith = add("Csmith, clang -O0 and -O2, one target", b.csmithLoop)
	for _, hunt := range []struct {
		flags string
		count int
	}{
		{"-j 1", 400}, {"-j 1", 4000}, {"-j 2", 4000},
		{"-j 1 --targets none", 3000}, {"-j 1 --targets none", 30_000},
	} {
		add("`"+hunt.flags+"`", func() (yield, error) { return b.hunt(hunt.flags, hunt.count) })
	}
	inLLVM := fmt.Sprintf("-j 1 --opt 'opt%s -O2' --llc llc%[1]s", b.llvm)
	add("`"+inLLVM+"`", func() (yield, error) {
		if err := do("opt%s --version && llc%[1]s --version", b.llvm); err != nil {
			return yield{}, err
		}
		return b.hunt(inLLVM, 500)
	})
	return err
}

func (b *bench) hunt(flags string, count int) (y yield, err error) {
	if err := startAfresh(); err != nil {
		return y, err
	}
	output, cost, err := execute(fmt.Sprintf("misfold hunt --json --seed %d --count %d %s", b.seed, count, flags), patience)
	if err != nil {
		return y, err
	}
	y.usage = cost
	return y, json.Unmarshal(output, &y)
}

// csmithLoop generates programs, compiles each twice and runs both. Those that do not end at once cost it nothing.
func (b *bench) csmithLoop() (y yield, err error) {
	const programs, runLimit = 20, 300 * time.Millisecond
	if err := do("ld.lld%s --version", b.llvm); err != nil {
		return y, err
	}
	clang := fmt.Sprintf("clang%s -w -fuse-ld=lld %s loop.c", b.llvm, csmithHeaders())
	for seed := b.seed * 1000; y.Programs < programs; seed++ {
		_, build, err := execute(fmt.Sprintf("csmith --seed %d -o loop.c && %s -O0 -o plain && %[2]s -O2 -o optimised", seed, clang), patience)
		if err != nil {
			return y, err
		}
		_, runs, err := execute("./plain && ./optimised", runLimit)
		if errors.Is(err, context.DeadlineExceeded) {
			continue
		} else if err != nil {
			return y, err
		}
		in, err := b.lower("loop.c", csmithHeaders())
		if err != nil {
			return y, err
		}
		m, err := asm.ReadFile(in.path)
		if err != nil {
			return y, err
		}
		y.Programs, y.Instructions = y.Programs+1, y.Instructions+m.Extract(m.Lookup("main")).Size()
		y.add(build)
		y.add(runs)
	}
	return y, nil
}
