package regalloc

import (
	"fmt"
	"slices"

	"misfold/compiler/codegen/mir"
)

// CheckError says that an operand would not find its value.
type CheckError struct {
	Block, Step int
	Op, Problem string
}

func (e *CheckError) Error() string {
	return fmt.Sprintf("register allocation is wrong at block %d, step %d (%s): %s", e.Block, e.Step, e.Op, e.Problem)
}

// step pairs an allocated instruction with the one that it stands for. A move that the allocator
// added has no original. A copy is its moves, and then a step that has only the original.
type step struct {
	inst, original *mir.Inst
	constant       mir.Reg // which the instruction computes
}

// place is a physical register, or below zero the complement of a slot's number.
type place int32

// fact says that a place holds the value that a register has in the original code.
type fact struct {
	place place
	name  mir.Reg
}

// facts is all that is known at one point.
type facts []fact

// check runs the allocated code on the names of values, until what is known at the start of each block is stable.
func check(f *mir.Func, steps [][]step, tracked mir.RegSet) error {
	known := make([]facts, len(f.Blocks))
	reached, stale := make([]bool, len(f.Blocks)), make([]bool, len(f.Blocks))
	for r := mir.FirstInt; r < mir.FirstVirtual; r++ {
		known[0] = append(known[0], fact{place(r), r})
	}
	for stale[0] = true; slices.Contains(stale, true); {
		for _, b := range f.Blocks {
			if !stale[b.Index] {
				continue
			}
			stale[b.Index] = false
			c := checker{f, tracked, slices.Clone(known[b.Index])}
			for i, s := range steps[b.Index] {
				if problem := c.run(s); problem != "" {
					return &CheckError{b.Index, i, f.Machine.Info(s.original.Op).Name, problem}
				}
			}
			for _, e := range b.Succs {
				arriving, to := slices.Clone(c.facts).renamed(e.To.Params, e.Args), e.To.Index
				if reached[to] {
					arriving = known[to].commonWith(arriving)
				}
				if !reached[to] || len(arriving) < len(known[to]) {
					known[to], reached[to], stale[to] = arriving, true, true
				}
			}
		}
	}
	return nil
}

func (fs facts) commonWith(others facts) facts {
	also := make(map[fact]bool, len(others))
	for _, f := range others {
		also[f] = true
	}
	return slices.DeleteFunc(slices.Clone(fs), func(f fact) bool { return !also[f] })
}

// renamed gives each of names, all at once, the value that the matching one of sources has.
func (fs facts) renamed(names, sources []mir.Reg) facts {
	var added facts
	for i, name := range names {
		for _, f := range fs {
			if f.name == sources[i] {
				added = append(added, fact{f.place, name})
			}
		}
	}
	return append(slices.DeleteFunc(fs, func(f fact) bool { return slices.Contains(names, f.name) }), added...)
}

type checker struct {
	f       *mir.Func
	tracked mir.RegSet
	facts   facts
}

func (c *checker) holds(p place, name mir.Reg) bool { return slices.Contains(c.facts, fact{p, name}) }

func (c *checker) forget(stale func(fact) bool) { c.facts = slices.DeleteFunc(c.facts, stale) }

func (c *checker) define(r, name mir.Reg) {
	if r != mir.None {
		c.forget(func(f fact) bool { return f.place == place(r) || f.name == name })
		c.facts = append(c.facts, fact{place(r), name})
	}
}

func (c *checker) move(from, to place) {
	c.forget(func(f fact) bool { return f.place == to })
	for _, f := range c.facts {
		if f.place == from {
			c.facts = append(c.facts, fact{to, f.name})
		}
	}
}

// run applies one step, and says what is wrong with it, if anything.
func (c *checker) run(s step) (problem string) {
	switch in := s.inst; {
	case in == nil:
		c.facts = c.facts.renamed([]mir.Reg{s.original.Dst}, s.original.Src[:1])
	case s.constant != mir.None:
		c.forget(func(f fact) bool { return f.place == place(in.Dst) })
		c.facts = append(c.facts, fact{place(in.Dst), s.constant})
	case s.original != nil:
		if problem = c.read(in, s.original); problem == "" {
			c.write(in, s.original)
		}
	case in.Op == mir.Load:
		c.move(place(^in.Addr.ID), place(in.Dst))
	case in.Op == mir.Store:
		c.move(place(in.Src[0]), place(^in.Addr.ID))
	default:
		c.move(place(in.Src[0]), place(in.Dst))
	}
	return problem
}

func (c *checker) read(in, original *mir.Inst) (problem string) {
	traits := c.f.Machine.Info(in.Op).Traits
	for i, name := range original.Uses() {
		r := *in.Uses()[i]
		switch {
		case *name == mir.None:
		case r == mir.None && (i != 1 || !traits.Has(mir.FoldsLoad) || !c.isInMemory(*name, in.Addr)):
			return fmt.Sprintf("operand %d is not at its address", i)
		case r == mir.None:
		case !c.holds(place(r), *name):
			return fmt.Sprintf("operand %d is not in its register", i)
		case r == in.Tmp || r == in.Dst && traits.Has(mir.EarlyDst):
			return fmt.Sprintf("operand %d is overwritten too early", i)
		}
	}
	for r := range original.Reads.All() {
		if !c.holds(place(r), r) {
			return "a fixed register has been overwritten"
		}
	}
	if traits.Has(mir.Tied) && in.Dst != in.Src[0] || in.Tmp != mir.None && in.Tmp == in.Dst {
		return "the result is in the wrong register"
	}
	return ""
}

func (c *checker) isInMemory(name mir.Reg, addr mir.Address) bool {
	if recipe := c.f.Recipe(name); recipe != nil {
		return recipe.Op == mir.Load && recipe.Addr == addr
	}
	return addr.Origin == mir.AtSlot && c.holds(place(^addr.ID), name)
}

func (c *checker) write(in, original *mir.Inst) {
	if clobbers := c.f.Machine.Clobbers(in.Op) & c.tracked; clobbers != 0 {
		c.forget(func(f fact) bool { return f.place > 0 && clobbers.Has(mir.Reg(f.place)) || clobbers.Has(f.name) })
		for r := range clobbers.All() {
			c.facts = append(c.facts, fact{place(r), r})
		}
	}
	c.define(in.Tmp, original.Tmp)
	c.define(in.Dst, original.Dst)
}
