package slab_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"misfold/compiler/ir/slab"
)

func TestPartsAreZeroedAndApart(t *testing.T) {
	pool := slab.Pool[int]{Chunk: 4}
	rapid.Check(t, func(t *rapid.T) {
		var slabs [2]slab.Slab[int]
		var parts [2][][]int
		for range rapid.IntRange(0, 600).Draw(t, "steps") {
			which := rapid.IntRange(0, 1).Draw(t, "slab")
			if rapid.IntRange(0, 200).Draw(t, "release") == 100 {
				slabs[which].Release()
				parts[which] = nil
			}
			n := rapid.IntRange(0, 5).Draw(t, "size")
			part := slabs[which].Take(&pool, n)
			if part == nil || cap(part) != n || !slices.Equal(part, make([]int, n)) {
				t.Fatalf("asked for %d zeros, got %v with room for %d", n, part, cap(part))
			}
			for i := range part {
				part[i] = 1 + which + 2*len(parts[which])
			}
			parts[which] = append(parts[which], part)
		}
		for which := range slabs {
			for i, part := range parts[which] {
				if !slices.Equal(part, slices.Repeat([]int{1 + which + 2*i}, len(part))) {
					t.Fatalf("part %d of slab %d was overwritten: %v", i, which, part)
				}
			}
			slabs[which].Release()
		}
	})
}
