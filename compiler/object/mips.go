package object

import (
	"debug/elf"
	"fmt"
)

// Relocations of MIPS release 6, which debug/elf lacks.
const (
	RelocMIPSPC21S2 elf.R_MIPS = 60 + iota
	RelocMIPSPC26S2
	RelocMIPSPC18S3
	RelocMIPSPC19S2
	RelocMIPSPCHi16
	RelocMIPSPCLo16
)

// hasInlineAddends reports whether the machine's files use REL, which keeps addends in the fields.
func (a Arch) hasInlineAddends() bool { return a.Machine == elf.EM_MIPS && a.Class == elf.ELFCLASS32 }

// MIPSField tells how a relocation's value lies in a 32-bit word: shifted right by shift, in the
// lowest bits.
func MIPSField(t elf.R_MIPS) (bits, shift uint) {
	switch t {
	case elf.R_MIPS_NONE, elf.R_MIPS_JALR:
		return 0, 0
	case elf.R_MIPS_32, elf.R_MIPS_GPREL32, elf.R_MIPS_PC32:
		return 32, 0
	case elf.R_MIPS_26, RelocMIPSPC26S2:
		return 26, 2
	case elf.R_MIPS_PC16:
		return 16, 2
	case RelocMIPSPC21S2:
		return 21, 2
	case RelocMIPSPC19S2:
		return 19, 2
	case RelocMIPSPC18S3:
		return 18, 3
	}
	return 16, 0
}

// lowHalfType returns the type of the relocation that holds the low half of r's addend, if r holds
// only the high half.
func (f *File) lowHalfType(r Reloc) (uint32, bool) {
	switch elf.R_MIPS(r.Type) {
	case elf.R_MIPS_HI16:
		return uint32(elf.R_MIPS_LO16), true
	case elf.R_MIPS_GOT16:
		return uint32(elf.R_MIPS_LO16), f.Symbols[r.Symbol].Bind == elf.STB_LOCAL
	case RelocMIPSPCHi16:
		return uint32(RelocMIPSPCLo16), true
	}
	return 0, false
}

// inlineAddends returns the section's data with the addends in their fields, and its relocations
// with each high half just before a low half that completes it.
func (f *File) inlineAddends(s *Section) ([]byte, []Reloc) {
	type half struct {
		kind   uint32
		symbol int
		addend int16
	}
	order := f.ByteOrder()
	data := append([]byte(nil), s.Data...)
	present := map[half]bool{}
	for _, r := range s.Relocs {
		present[half{r.Type, r.Symbol, int16(r.Addend)}] = true
	}
	waiting := map[half][]Reloc{}
	var others, relocs []Reloc
	for _, r := range s.Relocs {
		bits, shift := MIPSField(elf.R_MIPS(r.Type))
		field := uint32(r.Addend >> shift)
		kind, isHigh := f.lowHalfType(r)
		if isHigh {
			field = uint32((r.Addend + 0x8000) >> 16)
		}
		if low := (half{kind, r.Symbol, int16(r.Addend)}); isHigh && present[low] {
			waiting[low] = append(waiting[low], r)
		} else {
			others = append(others, r)
		}
		mask := uint32(uint64(1)<<bits - 1)
		order.PutUint32(data[r.Offset:], order.Uint32(data[r.Offset:])&^mask|field&mask)
	}
	for _, r := range others {
		low := half{r.Type, r.Symbol, int16(r.Addend)}
		relocs = append(append(relocs, waiting[low]...), r)
		delete(waiting, low)
	}
	return data, relocs
}

// extractAddends moves the addends of a section that was read from their fields to the relocations.
func (f *File) extractAddends(s *Section) error {
	type half struct {
		kind   uint32
		symbol int
	}
	order := f.ByteOrder()
	following := map[half]int64{}
	for i := len(s.Relocs) - 1; i >= 0; i-- {
		r := &s.Relocs[i]
		if r.Offset+4 > uint64(len(s.Data)) {
			return fmt.Errorf("relocation at %#x lies outside %s", r.Offset, s.Name)
		}
		bits, shift := MIPSField(elf.R_MIPS(r.Type))
		word := order.Uint32(s.Data[r.Offset:])
		r.Addend = int64(word) << (64 - bits) >> (64 - bits) << shift
		order.PutUint32(s.Data[r.Offset:], word>>bits<<bits)
		if kind, isHigh := f.lowHalfType(*r); isHigh {
			r.Addend = r.Addend<<16 + following[half{kind, r.Symbol}]
		} else {
			following[half{r.Type, r.Symbol}] = r.Addend
		}
	}
	return nil
}
