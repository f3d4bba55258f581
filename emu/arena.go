package emu

import (
	"debug/elf"
	"math/bits"
	"strings"

	"misfold/compiler/object"
)

// arena hands out one part of the address space from its start.
type arena struct{ next, end uint64 }

func (a *arena) take(size, align uint64) (uint64, bool) {
	const largestAlign = megabyte
	align = max(align, 16)
	start := (a.next + align - 1) &^ (align - 1)
	if align > largestAlign || bits.OnesCount64(align) != 1 || start > a.end || size > a.end-start {
		return 0, false
	}
	a.next = start + size
	return start, true
}

type arenas struct{ code, offsets, readOnly, data arena }

func emptyArenas() arenas {
	return arenas{
		code:     arena{codeBase, junkBase - megabyte},
		offsets:  arena{offsetsBase, readOnlyBase},
		readOnly: arena{readOnlyBase, controlBase - megabyte},
		data:     arena{dataBase, HeapBase},
	}
}

func (a *arenas) holding(s *object.Section) *arena {
	switch {
	case s.Flags&elf.SHF_EXECINSTR != 0:
		return &a.code
	case s.Name == ".toc":
		return &a.offsets
	case s.Flags&elf.SHF_WRITE == 0 || s.Name == ".opd" || strings.HasPrefix(s.Name, ".data.rel.ro"):
		return &a.readOnly
	}
	return &a.data
}
