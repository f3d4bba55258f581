// Package regalloc gives each virtual register a place, at each point of its life.
//
// The blocks are laid end to end, and instruction i reads at position 2i and writes at 2i+1.
// A value is live over some segments of that line. Values that would be copied into each other,
// and are never live together, are coalesced into a group, which has one home: a stack slot, or
// for a constant its recipe.
//
// Each group starts as one interval. Intervals take registers longest first. One that finds no
// register free evicts intervals that are used less densely, counting each use by how often it runs.
// If it cannot, it is split: at loops, else around calls, else between its uses. Whatever is left
// with no use stays at home. Every piece is smaller than its parent and a piece of one instruction
// evicts anything, so this ends.
//
// Last, moves are added wherever a value changes place, within a block or along an edge.
// The checker then proves, knowing nothing of the above, that each operand finds its value.
package regalloc

import (
	"slices"

	"misfold/compiler/codegen/mir"
	"misfold/compiler/door"
	"misfold/compiler/ir/slab"
)

// Stage is what a fault in allocation is blamed on.
var Stage = door.NewStage("regalloc", "assigns registers and stack slots")

var (
	coalesceRewrite = Stage.Rewrite("coalesce")
	commuteRewrite  = Stage.Rewrite("commute")
	exactRewrite    = Stage.Rewrite("exact-lifetimes")
	foldRewrite     = Stage.Rewrite("fold-reload")
	hoistRewrite    = Stage.Rewrite("hoist-edge-moves")

	commuteSubPlant = Stage.Plant("commute-sub", "commutes a subtraction to remove a copy")
)

// Options say how to allocate.
type Options struct {
	Door     *door.Door
	Check    bool       // run the checker
	Starve   bool       // use only a few registers of each class
	Reserved mir.RegSet // to be left alone
}

// Allocator holds memory that serves one function after another. Its zero value is ready.
type Allocator struct {
	Options
	f          *mir.Func
	order      [mir.NumClasses][]mir.Reg
	tracked    mir.RegSet
	mayCommute bool // some instruction that overwrites an operand could swap them

	starts        []int32      // the first position of each block, and then the end
	sameLoopUntil []int32      // for each block, where the next one with another innermost loop starts
	blockAt       []*mir.Block // by instruction
	calls         []int32      // the position at which each call reads
	values        []value      // by register
	uses          []use        // in the order of their positions
	marks         []blockMark
	touched       []int32
	allowance     int       // of steps
	reaches       []segment // by block; empty until a lifetime is rough

	occupancy occupancy
	intervals []interval
	queue     []int32
	used      mir.RegSet

	placementSlab slab.Slab[placement]
	segmentPool   []segment
	grouped       []use
	runs          []segment
	keys          []uint64

	moves, edgeMoves, unsorted []move
	shuffler                   shuffler
	code                       []mir.Inst
	checker                    checker
}

// Run replaces every virtual register of an arranged function, and reports the physical ones that it
// handed out. The instructions are valid until the next Run. An error is a *CheckError.
func (a *Allocator) Run(f *mir.Func, options Options) (mir.RegSet, error) {
	a.reset(f, options)
	a.number()
	a.commute()
	a.collect()
	a.findSegments()
	a.coalesce()
	a.assignAll()
	a.settle()
	a.findMoves()
	blocks := a.rewrite()
	var err error
	if a.Check {
		a.beginBlock()
		a.tellLifetimes()
		err = a.checker.check(f, a.tracked)
	}
	f.Blocks = blocks
	for i, b := range blocks {
		b.Index = i
	}
	return a.used, err
}

// Finding exact lifetimes, and the best registers for them, takes quadratic time where very many values live
// very long. So each of the two has an allowance of steps, after which long lifetimes are rough, and are
// split between their uses at once.
const (
	stepsPerInstruction = 32
	stepsPerValue       = 32
)

func (a *Allocator) renewAllowance() { a.allowance = stepsPerInstruction * len(a.blockAt) }

// starvedRegisters is enough for the operands of any one instruction.
const starvedRegisters = 6

func (a *Allocator) reset(f *mir.Func, options Options) {
	a.f, a.Options, a.order = f, options, f.Machine.Allocatable
	a.tracked, a.used = 0, 0
	for class, regs := range a.order {
		a.tracked |= mir.SetOf(regs...)
		if a.Reserved != 0 {
			regs = slices.DeleteFunc(slices.Clone(regs), a.Reserved.Has)
			a.order[class] = regs
		}
		if a.Starve && len(regs) > starvedRegisters {
			a.order[class] = append(slices.Clone(regs[:starvedRegisters-1]), regs[len(regs)-1])
		}
	}
	a.shuffler.parking, a.shuffler.shelter = f.NewReg(a.widestClass()), f.NewReg(a.widestClass())
	a.values = slab.Zeroed(a.values, len(f.Regs))
	a.shuffler.reset(len(f.Regs))
	a.calls, a.segmentPool = a.calls[:0], a.segmentPool[:0]
	a.moves, a.edgeMoves = a.moves[:0], a.edgeMoves[:0]
	a.placementSlab.Release()
	a.checker.steps, a.checker.starts = a.checker.steps[:0], a.checker.starts[:0]
}

func (a *Allocator) number() {
	a.starts, a.blockAt, a.mayCommute = a.starts[:0], a.blockAt[:0], false
	for _, b := range a.f.Blocks {
		a.starts = append(a.starts, 2*int32(len(a.blockAt)))
		for i := range b.Insts {
			traits := a.f.Machine.Info(b.Insts[i].Op).Traits
			a.mayCommute = a.mayCommute || traits.Has(mir.Tied|mir.Reuses) && traits.Has(mir.Commutative|mir.Subtracts)
			a.blockAt = append(a.blockAt, b)
		}
	}
	a.starts = append(a.starts, 2*int32(len(a.blockAt)))
	a.sameLoopUntil = append(a.sameLoopUntil[:0], a.starts[1:]...)
	for i := len(a.f.Blocks) - 2; i >= 0; i-- {
		if a.f.Blocks[i].Loop == a.f.Blocks[i+1].Loop {
			a.sameLoopUntil[i] = a.sameLoopUntil[i+1]
		}
	}
	a.occupancy.reset(2 * len(a.blockAt))
	a.uses, a.intervals = slab.WithRoom(a.uses, 3*len(a.blockAt)), slab.WithRoom(a.intervals, 2*len(a.blockAt))
}

func (a *Allocator) block(pos int32) *mir.Block { return a.blockAt[pos/2] }

func (a *Allocator) extent(b *mir.Block) segment {
	return segment{a.starts[b.Index], a.starts[b.Index+1]}
}

func (a *Allocator) loopExtent(l *mir.Loop) segment {
	return segment{a.starts[l.Header.Index], a.starts[l.Last.Index+1]}
}

func (a *Allocator) isConstant(r mir.Reg) bool { return a.f.Recipe(r) != nil }

func (a *Allocator) class(r mir.Reg) mir.Class { return a.f.Regs[r].Class }

// isMove reports whether an instruction is a copy whose two ends may be anywhere, in registers or not.
func (a *Allocator) isMove(in *mir.Inst) bool {
	if in.Op != mir.Copy {
		return false
	}
	x, y := min(in.Dst, in.Src[0]), max(in.Dst, in.Src[0])
	if x.IsVirtual() {
		return a.class(x) == a.class(y)
	}
	return y.IsVirtual() && x.IsFloat() == (a.class(y) != mir.Int)
}
