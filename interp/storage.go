package interp

import (
	"slices"
	"sync"
)

// A hunt makes a few short runs of each of many small programs, and they would be half of its garbage.
// So programs and runs cut what they need from slabs, and hand those on when they are released.

// The bounds of a run's first slabs, and the sizes of its later ones. Those are small, since one live object keeps a whole slab.
const (
	firstObjects, laterObjects = 64, 4
	firstBytes, laterBytes     = 4096, 256
)

// slab hands out zeroed elements.
type slab[T any] struct {
	first, rest []T
	taken       int
}

// restart takes back all that was handed out, and makes room for more than n.
func (s *slab[T]) restart(n int) {
	if len(s.first) <= n {
		s.first = make([]T, n+1)
	} else {
		clear(s.first[:min(s.taken, len(s.first))])
	}
	s.rest, s.taken = s.first, 0
}

// take never gives nil. If there is no room, it makes some for later elements.
func (s *slab[T]) take(n, later int) []T {
	if len(s.rest) <= n {
		s.rest = make([]T, max(n, later)+1)
	}
	part := s.rest[:n:n]
	s.rest, s.taken = s.rest[n:], s.taken+n
	return part
}

// storage is the part of a Program that serves the next one.
type storage struct {
	globalSlab   slab[global]
	functionSlab slab[function]
	instrSlab    slab[instr]
	edgeSlab     slab[edge]
	slotSlab     slab[int32]
	wordSlab     slab[Word]

	idle     *machine // its stacks serve the next run
	released []*Outcome
}

var releasedPrograms = sync.Pool{New: func() any { return new(Program) }}

// Release lets a later [Load] use the program's storage. Neither it nor its outcomes may be used afterwards.
func (p *Program) Release() {
	p.globalSlab.recycle()
	p.functionSlab.recycle()
	p.instrSlab.recycle()
	p.edgeSlab.recycle()
	p.slotSlab.recycle()
	p.wordSlab.recycle()
	*p = Program{storage: p.storage, shared: p.shared[:0]}
	releasedPrograms.Put(p)
}

// recycle is restart for about as much as was taken.
func (s *slab[T]) recycle() {
	const most = 1 << 12
	s.restart(min(s.taken, most))
}

// Release lets a later run of the same program use the outcome's storage. Nothing that it holds may be used afterwards.
func (o *Outcome) Release() {
	p := o.memory.program
	p.released = append(p.released, o)
}

// newOutcome is a blank one, with a memory that has no objects yet.
func (p *Program) newOutcome() (out *Outcome) {
	if n := len(p.released); n > 0 {
		out, p.released = p.released[n-1], p.released[:n-1]
	} else {
		both := &struct {
			outcome Outcome
			memory  memory
		}{}
		out, both.outcome.memory = &both.outcome, &both.memory
	}
	m := out.memory
	const spareIndices = 4
	objects := slices.Grow(m.objects[:0], firstGlobal+len(p.globals)+spareIndices)[:firstGlobal+len(p.globals)]
	clear(objects)
	*m = memory{layout: p.module.Layout, program: p, objects: objects, changed: m.changed[:0], lastRegions: m.lastRegions[:0],
		objectSlab: m.objectSlab, byteSlab: m.byteSlab}
	m.objectSlab.restart(min(p.usualObjects, firstObjects))
	m.byteSlab.restart(min(p.usualBytes, firstBytes))
	*out = Outcome{memory: m}
	return out
}

// newObject is a blank one that is no view.
func (m *memory) newObject() *Object {
	o := &m.objectSlab.take(1, laterObjects)[0]
	o.root = o
	return o
}

// smallObject is the most bytes that come from a slab.
const smallObject = laterBytes / 4

func (m *memory) newContents(size uint64) contents {
	if size > smallObject {
		return newContents(size)
	}
	both := m.byteSlab.take(int(2*size), laterBytes)
	return contents{data: both[:size:size], state: both[size:]}
}
