package interp

import (
	"sync"

	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

// A hunt makes a few short runs of each of many small programs, and they would be half of its garbage.
// So programs and runs cut what they need from slabs, and hand those on when they are released.
var (
	globalPool   = slab.Pool[global]{Chunk: 32}
	functionPool = slab.Pool[function]{Chunk: 4}
	instrPool    = slab.Pool[instr]{Chunk: 128}
	edgePool     = slab.Pool[edge]{Chunk: 32}
	slotPool     = slab.Pool[int32]{Chunk: 1024}
	wordPool     = slab.Pool[Word]{Chunk: 512}

	// These chunks are small, since one live object keeps a whole one.
	objectPool = slab.Pool[Object]{Chunk: 8}
	resultPool = slab.Pool[Word]{Chunk: 32}
	bytePool   = slab.Pool[byte]{Chunk: 1024}

	programs = sync.Pool{New: func() any { return new(Program) }}
	outcomes = sync.Pool{New: func() any { return &Outcome{memory: new(memory)} }}
)

// storage holds a Program's decoded functions.
type storage struct {
	globalSlab   slab.Slab[global]
	functionSlab slab.Slab[function]
	instrSlab    slab.Slab[instr]
	edgeSlab     slab.Slab[edge]
	slotSlab     slab.Slab[int32]
	wordSlab     slab.Slab[Word]
}

// Release lets a later [Load] use the program's storage. Neither it nor its outcomes may be used afterwards.
func (p *Program) Release() {
	p.globalSlab.Release()
	p.functionSlab.Release()
	p.instrSlab.Release()
	p.edgeSlab.Release()
	p.slotSlab.Release()
	p.wordSlab.Release()
	*p = Program{shared: p.shared[:0], idle: p.idle}
	programs.Put(p)
}

// Release lets a later run use the outcome's storage. Nothing that it holds may be used afterwards.
func (o *Outcome) Release() {
	m := o.memory
	m.objectSlab.Release()
	m.byteSlab.Release()
	m.wordSlab.Release()
	*m = memory{objects: m.objects[:0], changed: m.changed[:0], lastRegions: m.lastRegions[:0]}
	*o = Outcome{memory: m}
	outcomes.Put(o)
}

// newOutcome is a blank one, with a memory that has no objects yet.
func (p *Program) newOutcome() *Outcome {
	out := outcomes.Get().(*Outcome)
	m := out.memory
	m.layout, m.program, m.objects = p.module.Layout, p, slab.Zeroed(m.objects, firstGlobal+len(p.globals))
	return out
}

// newObject is a blank one that is no view.
func (m *memory) newObject() *Object {
	o := m.objectSlab.New(&objectPool)
	o.root = o
	return o
}

// zero is a value that lasts as long as the outcome.
func (m *memory) zero(t *ir.Type) Value { return Value{t, m.wordSlab.Take(&resultPool, wordCount(t))} }

// smallObject is the most bytes that come from a slab.
const smallObject = 128

func (m *memory) newContents(size uint64) contents {
	if size > smallObject {
		return newContents(size)
	}
	both := m.byteSlab.Take(&bytePool, int(2*size))
	return contents{data: both[:size:size], state: both[size:]}
}
