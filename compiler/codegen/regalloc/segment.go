package regalloc

import (
	"slices"
	"sort"
)

// segment is the positions from start up to, but not including, end.
// A list of segments is sorted, and no two of them touch.
type segment struct{ start, end int32 }

// instruction is the two positions of the instruction at pos.
func instruction(pos int32) segment { return segment{pos &^ 1, pos&^1 + 2} }

func length(list []segment) (n int32) {
	for _, s := range list {
		n += s.end - s.start
	}
	return n
}

func hull(list []segment) segment { return segment{list[0].start, list[len(list)-1].end} }

// firstEndingAfter is the index of the segment that holds pos, or else of the next.
func firstEndingAfter(list []segment, pos int32) int {
	return sort.Search(len(list), func(i int) bool { return list[i].end > pos })
}

func overlap(x, y []segment) bool {
	if len(x) > len(y) {
		x, y = y, x
	}
	for _, s := range x {
		if y = y[firstEndingAfter(y, s.start):]; len(y) > 0 && y[0].start < s.end {
			return true
		}
	}
	return false
}

// including adds a segment to a list, in place.
func including(list []segment, s segment) []segment {
	if len(list) == 0 || list[len(list)-1].end < s.start {
		return append(list, s)
	}
	i := firstEndingAfter(list, s.start-1)
	j := i
	for ; j < len(list) && list[j].start <= s.end; j++ {
		s = segment{min(s.start, list[j].start), max(s.end, list[j].end)}
	}
	return slices.Replace(list, i, j, s)
}

// appendWithin appends the part of a list that lies in a window.
func appendWithin(to, list []segment, window segment) []segment {
	for _, s := range list[firstEndingAfter(list, window.start):] {
		if s.start >= window.end || window.start >= window.end {
			break
		}
		to = append(to, segment{max(s.start, window.start), min(s.end, window.end)})
	}
	return to
}

// draft is an empty list in the pool's spare room. Hand it to keep before asking for another.
func (a *Allocator) draft() []segment {
	if cap(a.segmentPool)-len(a.segmentPool) < 16 {
		a.segmentPool = make([]segment, 0, max(2*cap(a.segmentPool), 256))
	}
	return a.segmentPool[len(a.segmentPool):]
}

func (a *Allocator) keep(list []segment) []segment {
	if n := len(a.segmentPool) + len(list); n <= cap(a.segmentPool) {
		a.segmentPool = a.segmentPool[:n]
	}
	return slices.Clip(list)
}
