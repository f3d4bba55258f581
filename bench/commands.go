package main

import (
	"errors"
	"fmt"
	"strings"

	"misfold/targets"
)

// csmithSize is the number of instructions in the small Csmith input.
const csmithSize = 5000

// A task is the same work for misfold and for a peer, if it has one. In their command lines, $IN is the input.
type task struct {
	name         string
	input        maker
	scales       []int
	ours, theirs string
}

func (b *bench) tasks() []task {
	once, growing := []int{1}, []int{1, 10}
	opt, llc, lli := "opt"+b.llvm, "llc"+b.llvm, "lli"+b.llvm
	csmith, generated := b.linkedCsmith(csmithSize), b.generated(csmithSize)
	likeOpt := func(name string, source maker, scales []int, flags string) task {
		return task{name, source, scales, "misfold opt $IN " + flags, opt + " $IN " + flags}
	}
	const read, reprint = "-passes=verify -disable-output", "-passes=verify -S -o out.ll"
	const script = `--test=/bin/sh --test-arg=programs/interesting.sh -j 1 $IN -o out.ll`
	tasks := []task{
		likeOpt("start up", empty, once, read),
		{"start up: `--version`", empty, once, "misfold --version", opt + " --version"},
		likeOpt("read", csmith, growing, read),
		likeOpt("read", generated, growing, read),
		likeOpt("read, with `-g`", b.program("png", "-g"), once, read),
		likeOpt("read and print", csmith, growing, reprint),
		likeOpt("read and print, with `-g`", b.program("png", "-g"), once, reprint),
		likeOpt("`opt -O2`", csmith, growing, "-O2 -S -o out.ll"),
		likeOpt("`opt -O2`", generated, growing, "-O2 -S -o out.ll"),
	}
	for _, target := range targets.Default() {
		tasks = append(tasks, task{"back end at -O2: " + target.Name, after(csmith, "misfold opt -passes=sroa $IN -o ssa.ll"), growing,
			"misfold compile -O2 --passes verify ssa.ll -o out.o --target " + target.Name, llc + " -O2 -filetype=obj ssa.ll -o out.o -mtriple=" + target.Triple})
	}
	const compile = "misfold compile -O2 $IN -o $IN.ours.o"
	optAndLLC := opt + " -O2 $IN -o out.bc && " + llc + " -O2 -relocation-model=pic -filetype=obj out.bc -o $IN.theirs.o"
	for _, name := range strings.Fields("perlin xxhash dxt sprintf resize jpeg png") {
		program := b.program(name, "")
		linked := after(program, compile+" && "+optAndLLC+" && cc $IN.ours.o -o ours -lm && cc $IN.theirs.o -o theirs -lm")
		tasks = append(tasks, task{"`compile -O2`", program, once, compile, optAndLLC}, task{"the compiled code", linked, once, "./ours", "./theirs"})
	}
	return append(tasks, []task{
		{"`run`", b.workload, growing, "misfold run $IN", lli + " -force-interpreter $IN"},
		{"`run --target x86_64`", b.workload, growing, "misfold run --target x86_64 $IN", lli + " $IN"},
		{"`reduce --test`", csmith, growing, "misfold reduce " + script, "llvm-reduce" + b.llvm + " " + script},
		{"`reduce`, no script", b.buried, growing, "misfold reduce -j 1 --targets none $IN -o out.ll --plant " + plant, ""},
		{"`check`", b.generated(500), growing, "misfold check -j 1 $IN", ""},
		{"`compare`", after(b.generated(100), "misfold opt -O2 $IN -o optimised.ll"), growing, "misfold compare $IN optimised.ll", ""},
		{"`gate`", b.change, growing, "env -C checkout misfold gate --base HEAD --no-build --no-annotations --summary= -j 1 --out ../misfold-out --count $IN", ""},
		{"`report`", b.campaign, growing, "misfold report $IN", ""},
	}...)
}

func (b *bench) timeCommands() (err error) {
	rows := &table{header: []string{"task", "input", "CPU", "memory", "growth of both", "peer's CPU", "peer's memory", "peer's CPU over ours"}}
	for _, t := range b.tasks() {
		if !b.only.MatchString(t.name) {
			continue
		}
		if cause := t.time(rows); cause != nil {
			err = errors.Join(err, rows.skip(t.name, cause))
		}
	}
	return err
}

func (t task) time(rows *table) error {
	var smaller usage
	for _, scale := range t.scales {
		in, err := t.input(scale)
		if err != nil {
			return err
		}
		ours, err := measure(in.within(t.ours))
		if err != nil {
			return err
		}
		cells := []string{t.name, in.label, ours.time(), ours.memory(), ""}
		if smaller != (usage{}) {
			cells[0], cells[4] = "", fmt.Sprintf("%s, %s", ratio(ours.cpu, smaller.cpu), ratio(ours.peak, smaller.peak))
		}
		peer, err := t.peerCells(in, ours)
		if err != nil {
			return err
		}
		rows.add(append(cells, peer...)...)
		smaller = ours
	}
	return nil
}

func (t task) peerCells(in input, ours usage) ([]string, error) {
	if t.theirs == "" {
		return nil, nil
	}
	theirs, err := measure(in.within(t.theirs))
	if missing, ok := errors.AsType[missingError](err); ok {
		return []string{missing.Error()}, nil
	}
	return []string{theirs.time(), theirs.memory(), ratio(theirs.cpu, ours.cpu)}, err
}
