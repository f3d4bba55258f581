package ir

import "sync"

// store hands out the instructions, parameters and globals of one module.
type store struct {
	values  slab[Value]
	globals slab[addressed]
}

// spareValues and spareGlobals hold the zeroed chunks of released modules. These are still in the
// processor's cache, which memory fresh from the collector is not.
var spareValues, spareGlobals sync.Pool

func (s *store) newValue() *Value      { return s.values.take(&spareValues) }
func (s *store) newGlobal() *addressed { return s.globals.take(&spareGlobals) }

// Release lets other modules have the memory of m. It is never needed, but saves time where modules
// come and go by the thousand. No global or instruction that m ever had may be used afterwards.
func (m *Module) Release() {
	m.store.values.release(&spareValues)
	m.store.globals.release(&spareGlobals)
	*m = Module{}
}

type slab[T any] struct {
	last *chunk[T]
	left int // in the last chunk
}

type chunk[T any] struct {
	items    [chunkSize]T
	previous *chunk[T]
}

const chunkSize = 16

func (s *slab[T]) take(spare *sync.Pool) *T {
	if s.left == 0 {
		next, ok := spare.Get().(*chunk[T])
		if !ok {
			next = new(chunk[T])
		}
		next.previous, s.last, s.left = s.last, next, chunkSize
	}
	s.left--
	return &s.last.items[chunkSize-1-s.left]
}

func (s *slab[T]) release(spare *sync.Pool) {
	for ; s.last != nil; s.left = 0 {
		used := s.last
		s.last, used.previous = used.previous, nil
		clear(used.items[:chunkSize-s.left])
		spare.Put(used)
	}
}
