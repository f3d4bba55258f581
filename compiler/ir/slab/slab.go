// Package slab reuses the memory of things that are made together and die together.
//
// A hunt makes hundreds of modules, runs and side tables for each small program. Memory that has just been
// released is still in the processor's cache, which memory fresh from the collector is not.
package slab

import "sync"

// Pool holds released chunks. It serves any number of goroutines.
type Pool[T any] struct {
	Chunk int // elements in each

	free sync.Pool
}

// Slab hands out zeroed elements. Its zero value is ready, and it need never be released.
type Slab[T any] struct {
	pool   *Pool[T]
	last   *chunk[T]
	rest   []T // of the latest chunk
	chunks int
}

type chunk[T any] struct {
	items    []T
	previous *chunk[T]
}

// mostChunks bounds what a slab holds on to. Later chunks are the collector's.
const mostChunks = 64

// New is one element.
func (s *Slab[T]) New(pool *Pool[T]) *T { return &s.Take(pool, 1)[0] }

// Take is n elements, with no room to append. It is never nil. A slab keeps to one pool.
func (s *Slab[T]) Take(pool *Pool[T], n int) []T {
	if len(s.rest) < n || n == 0 {
		return s.takeFromNext(pool, n)
	}
	part := s.rest[:n:n]
	s.rest = s.rest[n:]
	return part
}

func (s *Slab[T]) takeFromNext(pool *Pool[T], n int) []T {
	switch {
	case n == 0 || n > pool.Chunk:
		return make([]T, n)
	case s.chunks == mostChunks:
		s.rest = make([]T, pool.Chunk)
	default:
		next, ok := pool.free.Get().(*chunk[T])
		if !ok {
			next = &chunk[T]{items: make([]T, pool.Chunk)}
		}
		next.previous = s.last
		*s = Slab[T]{pool, next, next.items, s.chunks + 1}
	}
	return s.Take(pool, n)
}

// Release takes back all that was handed out. None of it may be used afterwards.
func (s *Slab[T]) Release() {
	unused := len(s.rest)
	if s.chunks == mostChunks {
		unused = 0
	}
	for c := s.last; c != nil; unused = 0 {
		previous := c.previous
		clear(c.items[:len(c.items)-unused])
		c.previous = nil
		s.pool.free.Put(c)
		c = previous
	}
	*s = Slab[T]{}
}

// Zeroed is a side table of n zeros, in the memory of an earlier one if that is large enough.
func Zeroed[T any](earlier []T, n int) []T { return append(WithRoom(earlier, n), make([]T, n)...) }

// WithRoom is an empty slice that takes n elements without growing, which append does slowly.
func WithRoom[T any](earlier []T, n int) []T {
	if cap(earlier) < n {
		return make([]T, 0, max(n, 2*cap(earlier)))
	}
	return earlier[:0]
}

// Grown is a side table with zeros added, if need be, up to a length of n.
func Grown[T any](table []T, n int) []T {
	if n > len(table) {
		return append(table, make([]T, n-len(table))...)
	}
	return table
}
