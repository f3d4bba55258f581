package regalloc

import (
	"fmt"
	"slices"

	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir/slab"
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

// cell is a name, which is a register of the original code, or a place: a physical register or a slot.
type cell int32

// content gives a cell a number. Cells with one number are known to hold the same bits.
type content struct {
	cell        cell
	number, now int32
}

// checker runs the allocated code on such numbers. An operand is right if its place has the number of its name.
type checker struct {
	f       *mir.Func
	tracked mir.RegSet
	steps   []step
	starts  []int // the first step of each block, and then the end

	// The allocator says where each name and each of the original blocks lie, so that what is dead can be forgotten.
	// Were that wrong, the checker could only know too little, and object.
	lives       []segment
	blockStarts []int32

	numbers []int32 // by cell; those up to floor are left over from other blocks
	floor   int32
	last    int32
	touched []cell

	known               [][]content // on entry to each block, sorted by number
	reached, stale      []bool
	pool, saved, before []content
	classes             []class // by number, from floor
	named               []bool  // by number, from floor
}

func (a *Allocator) tellLifetimes() {
	c := &a.checker
	c.lives, c.blockStarts = slab.Zeroed(c.lives, len(a.values)), a.starts[:len(a.starts)-1]
	for r := range a.values {
		if segments := a.values[r].segments; len(segments) > 0 {
			c.lives[r] = hull(segments)
		}
	}
}

// check repeats each block until what is known on entry to it no longer shrinks.
func (c *checker) check(f *mir.Func, tracked mir.RegSet) error {
	c.f, c.tracked, c.floor, c.last, c.pool = f, tracked, 0, 0, c.pool[:0]
	c.numbers = slab.Zeroed(c.numbers, len(f.Regs)+int(mir.FirstVirtual)+len(f.Slots))
	c.known, c.reached, c.stale = slab.Zeroed(c.known, len(f.Blocks)), slab.Zeroed(c.reached, len(f.Blocks)), slab.Zeroed(c.stale, len(f.Blocks))
	for c.stale[0] = true; slices.Contains(c.stale, true); {
		for _, b := range f.Blocks {
			if c.stale[b.Index] {
				c.stale[b.Index] = false
				if err := c.checkBlock(b); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c *checker) checkBlock(b *mir.Block) error {
	c.floor, c.touched = c.last, c.touched[:0]
	for _, known := range c.known[b.Index] {
		c.set(known.cell, c.floor+known.number)
		c.last = c.floor + known.number
	}
	if b.Index == 0 {
		c.overwrite(c.tracked)
	}
	for i, s := range c.steps[c.starts[b.Index]:c.starts[b.Index+1]] {
		if problem := c.run(s); problem != "" {
			return &CheckError{b.Index, i, c.f.Machine.Info(s.original.Op).Name, problem}
		}
	}
	for i := range b.Succs {
		c.follow(&b.Succs[i])
	}
	return nil
}

func (c *checker) register(r mir.Reg) cell { return cell(len(c.f.Regs)) + cell(r) }

func (c *checker) slot(a mir.Address) cell { return c.register(mir.FirstVirtual) + cell(a.ID) }

// name is the cell for a register of the original code. One that is never allocated is simply itself.
func (c *checker) name(r mir.Reg) cell {
	if r.IsVirtual() || c.tracked.Has(r) {
		return cell(r)
	}
	return c.register(r)
}

func (c *checker) set(to cell, number int32) {
	if c.numbers[to] <= c.floor {
		c.touched = append(c.touched, to)
	}
	c.numbers[to] = number
}

func (c *checker) fresh() int32 {
	c.last++
	return c.last
}

func (c *checker) get(from cell) int32 {
	if c.numbers[from] <= c.floor {
		c.set(from, c.fresh())
	}
	return c.numbers[from]
}

func (c *checker) holds(place cell, name mir.Reg) bool { return c.get(place) == c.get(c.name(name)) }

func (c *checker) define(r, name mir.Reg) {
	if r != mir.None {
		c.set(c.register(r), c.fresh())
		c.set(c.name(name), c.last)
	}
}

func (c *checker) overwrite(regs mir.RegSet) {
	for r := range regs.All() {
		c.define(r, r)
	}
}

// run applies one step, and says what is wrong with it, if anything.
func (c *checker) run(s step) (problem string) {
	switch in := s.inst; {
	case in == nil:
		c.set(c.name(s.original.Dst), c.get(c.name(s.original.Src[0])))
	case s.constant != mir.None:
		c.set(c.register(in.Dst), c.get(c.name(s.constant)))
	case s.original != nil:
		problem = c.read(in, s.original)
		c.overwrite(c.f.Machine.Clobbers(in.Op) & c.tracked)
		c.define(in.Tmp, s.original.Tmp)
		c.define(in.Dst, s.original.Dst)
	case in.Op == mir.Load:
		c.set(c.register(in.Dst), c.get(c.slot(in.Addr)))
	case in.Op == mir.Store:
		c.set(c.slot(in.Addr), c.get(c.register(in.Src[0])))
	default:
		c.set(c.register(in.Dst), c.get(c.register(in.Src[0])))
	}
	return problem
}

func (c *checker) read(in, original *mir.Inst) (problem string) {
	traits, places := c.f.Machine.Info(in.Op).Traits, in.Uses()
	for i, name := range original.Uses() {
		switch r := *places[i]; {
		case *name == mir.None:
		case r == mir.None && (i != 1 || !traits.Has(mir.FoldsLoad) || !c.isInMemory(*name, in.Addr)):
			return fmt.Sprintf("operand %d is not at its address", i)
		case r == mir.None:
		case r.IsVirtual() || !c.holds(c.register(r), *name):
			return fmt.Sprintf("operand %d is not in its register", i)
		case r == in.Tmp || r == in.Dst && traits.Has(mir.EarlyDst):
			return fmt.Sprintf("operand %d is overwritten too early", i)
		}
	}
	for r := range original.Reads.All() {
		if !c.holds(c.register(r), r) {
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
	return addr.Origin == mir.AtSlot && c.holds(c.slot(addr), name)
}

// follow carries what is known along an edge, on which the parameters take the arguments all at once.
func (c *checker) follow(e *mir.Edge) {
	c.saved = c.saved[:0]
	for i, arg := range e.Args {
		param := c.name(e.To.Params[i])
		c.saved = append(c.saved, content{param, c.get(param), c.get(c.name(arg))})
	}
	for _, param := range c.saved {
		c.set(param.cell, param.now)
	}
	to := e.To.Index
	if !c.reached[to] {
		c.known[to] = c.worthKnowing(to)
	}
	if c.disagrees(c.known[to]) || !c.reached[to] {
		c.known[to], c.reached[to], c.stale[to] = c.refine(c.known[to]), true, true
	}
	for _, param := range c.saved {
		c.set(param.cell, param.number)
	}
}

// worthKnowing lists the names that may be live in a block, and the places that hold one of them.
func (c *checker) worthKnowing(block int) []content {
	start := len(c.pool)
	c.named = slab.Zeroed(c.named, int(c.last-c.floor)+1)
	for _, name := range c.touched {
		if name >= cell(mir.FirstVirtual) && name < c.register(mir.None) && c.mayLive(name, block) {
			c.pool, c.named[c.numbers[name]-c.floor] = append(c.pool, content{cell: name}), true
		}
	}
	for _, place := range c.touched {
		if place >= c.register(mir.None) && c.named[c.numbers[place]-c.floor] {
			c.pool = append(c.pool, content{cell: place})
		}
	}
	return c.pool[start:]
}

func (c *checker) mayLive(name cell, block int) bool {
	if block >= len(c.blockStarts) || int(name) >= len(c.lives) {
		return true
	}
	life, pos := c.lives[name], c.blockStarts[block]
	return life.start <= pos && pos < life.end
}

// disagrees notes the numbers that some cells have now, and reports whether that parts any that were equal.
func (c *checker) disagrees(known []content) (parted bool) {
	for i := range known {
		known[i].now = c.get(known[i].cell)
		parted = parted || i > 0 && known[i].number == known[i-1].number && known[i].now != known[i-1].now
	}
	return parted
}

// class is the cells that had one number and have one now.
type class struct{ names, places, next int32 }

// refine keeps cells equal only if they were before and are now, and only where a place equals a name.
func (c *checker) refine(known []content) []content {
	c.before = append(c.before[:0], known...)
	c.classes = slab.Zeroed(c.classes, int(c.last-c.floor)+1)
	kept := known[:0]
	for rest := c.before; len(rest) > 0; {
		n := 0
		for ; n < len(rest) && rest[n].number == rest[0].number; n++ {
			if class := &c.classes[rest[n].now-c.floor]; rest[n].cell < c.register(mir.None) {
				class.names++
			} else {
				class.places++
			}
		}
		kept = c.appendClasses(kept, rest[:n])
		rest = rest[n:]
	}
	return kept
}

// appendClasses adds cells that were equal, once their classes have been counted, and leaves those blank.
func (c *checker) appendClasses(kept, cells []content) []content {
	for _, known := range cells {
		class := &c.classes[known.now-c.floor]
		if class.names == 0 || class.places == 0 {
			continue
		}
		if class.next == 0 {
			class.next = int32(len(kept)) + 1
			for number, n := class.next, class.names+class.places; n > 0; n-- {
				kept = append(kept, content{number: number})
			}
		}
		kept[class.next-1].cell = known.cell
		class.next++
	}
	for _, known := range cells {
		c.classes[known.now-c.floor] = class{}
	}
	return kept
}
