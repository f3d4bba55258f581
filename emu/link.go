package emu

import (
	"debug/elf"
	"fmt"
	"slices"

	"misfold/compiler/object"
)

// UnsupportedError says that code cannot be run here, which is no fault of the code.
type UnsupportedError struct{ Reason string }

func (e *UnsupportedError) Error() string { return e.Reason }

// Unsupported makes an UnsupportedError.
func Unsupported(format string, args ...any) error {
	return &UnsupportedError{fmt.Sprintf(format, args...)}
}

// Image is some objects, linked into a guest's memory.
type Image struct {
	// Gaps are the fields that could not be filled in. The rest of the image is sound.
	Gaps []Gap

	symbols map[string]definition
	kept    []string
}

// Gap is an unknown relocation, a missing symbol, a value that does not fit, or an instruction that no executor gets right.
type Gap struct {
	Missing bool   // it is a symbol that is missing
	Within  string // the function or variable that has the gap; empty if that has no symbol
	Err     error  // an UnsupportedError
}

// Lookup gives the address of a symbol that is not local.
func (im *Image) Lookup(name string) (uint64, bool) {
	d, ok := im.symbols[name]
	return d.address, ok
}

type definition struct {
	address uint64
	symbol  *object.Symbol // nil if no object defines it
}

type linker struct {
	machine *Machine
	memory  Memory
	free    *arenas
	library *Image // may be nil
	image   *Image
	got     map[uint64]uint64 // the slot that holds each value
}

// TryLink links an object into scratch memory that no guest runs. It has room for little data, so that it is always quick.
func TryLink(m *Machine, scratch Memory, file *object.File) error {
	free := emptyArenas()
	free.data.end = dataBase + megabyte
	_, err := (&linker{machine: m, memory: scratch, free: &free}).link([]*object.File{file})
	return err
}

// unit is an object whose sections have their addresses.
type unit struct {
	*object.File
	sections []uint64
	symbols  []definition
}

func (l *linker) link(files []*object.File) (*Image, error) {
	l.image = &Image{symbols: map[string]definition{}, kept: l.machine.saved}
	units := make([]unit, len(files))
	for i, f := range files {
		if m := l.machine; f.Machine != m.Machine || f.Class != m.Class || f.Order != m.Order {
			return nil, Unsupported("an object for %v (%v, %v) does not run on %s", f.Machine, f.Class, f.Order, m.Name)
		}
		if kept := l.machine.keptBy(f); len(kept) < len(l.image.kept) {
			l.image.kept = kept
		}
		units[i].File = f
		if err := l.place(&units[i]); err != nil {
			return nil, err
		}
		if err := l.define(&units[i]); err != nil {
			return nil, err
		}
	}
	for i := range units {
		l.resolve(&units[i])
	}
	// Data comes first, since a call through a function descriptor reads it.
	for _, code := range []bool{false, true} {
		for i := range units {
			l.relocate(&units[i], code)
		}
	}
	return l.image, nil
}

func (l *linker) allocate(from *arena, name string, data []byte, size, align uint64) (uint64, error) {
	address, ok := from.take(size, align)
	if !ok {
		return 0, Unsupported("no room for %s (%d bytes, aligned to %d)", name, size, align)
	}
	place := l.memory.At(Span{address, size})
	clear(place[copy(place, data):])
	return address, nil
}

func (l *linker) place(u *unit) (err error) {
	u.sections = make([]uint64, len(u.Sections))
	for i := range u.Sections {
		s := &u.Sections[i]
		if u.sections[i], err = l.allocate(l.free.holding(s), s.Name, s.Data, s.Size(), s.Align); err != nil {
			return err
		}
	}
	return nil
}

func (l *linker) define(u *unit) (err error) {
	u.symbols = make([]definition, len(u.Symbols))
	for i := range u.Symbols {
		s := &u.Symbols[i]
		d := definition{s.Value, s}
		switch s.Section {
		case object.Undefined:
			continue
		case object.Absolute:
		case object.Common:
			if d.address, err = l.allocate(&l.free.data, s.Name, nil, s.Size, s.Value); err != nil {
				return err
			}
		default:
			d.address += u.sections[s.Section]
		}
		u.symbols[i] = d
		if s.Bind == elf.STB_LOCAL {
			continue
		}
		switch earlier := l.image.symbols[s.Name].symbol; {
		case earlier == nil || !isStrong(earlier) && isStrong(s):
			l.image.symbols[s.Name] = d
		case isStrong(earlier) && isStrong(s):
			return Unsupported("symbol %s is defined twice", s.Name)
		}
	}
	return nil
}

func isStrong(s *object.Symbol) bool { return s.Bind != elf.STB_WEAK && s.Section != object.Common }

// resolve leaves a missing symbol's definition empty.
func (l *linker) resolve(u *unit) {
	for i := range u.Symbols {
		s := &u.Symbols[i]
		if s.Section != object.Undefined && (s.Bind == elf.STB_LOCAL || isStrong(s)) {
			continue
		}
		d, found := l.image.symbols[s.Name]
		if !found && l.library != nil {
			d, found = l.library.symbols[s.Name]
		}
		if address := providedAddress(s.Name); !found && (address != 0 || s.Bind == elf.STB_WEAK) {
			d = definition{address, s}
		}
		u.symbols[i] = d
	}
}

// NeedLibrary reports whether the files use a symbol that they do not define.
func NeedLibrary(files ...*object.File) bool {
	var names []string
	defined := map[string]bool{}
	for _, f := range files {
		for i := range f.Symbols {
			if s := &f.Symbols[i]; s.Section == object.Undefined && providedAddress(s.Name) == 0 {
				names = append(names, s.Name)
			} else if len(files) > 1 && s.Bind != elf.STB_LOCAL {
				defined[s.Name] = true
			}
		}
	}
	return slices.ContainsFunc(names, func(name string) bool { return !defined[name] })
}

func providedAddress(name string) uint64 {
	switch name {
	case HostSymbol:
		return hostAddress
	case MailboxSymbol:
		return MailboxAddress
	case ".TOC.", "_GLOBAL_OFFSET_TABLE_", "_gp", "__gnu_local_gp", mipsDisplacement:
		return globalPointer
	}
	return 0
}

func (l *linker) relocate(u *unit, code bool) {
	s := site{linker: l, unit: u}
	for i := range u.Sections {
		section := &u.Sections[i]
		if code != (section.Flags&elf.SHF_EXECINSTR != 0) {
			continue
		}
		if code {
			l.correctErrata(u, i)
		}
		s.section, s.highParts = i, nil
		for _, r := range section.Relocs {
			if s.apply(r); s.err != nil {
				l.addGap(u, i, r.Offset, s.symbol == nil, s.err)
			}
		}
	}
}

func (l *linker) addGap(u *unit, section int, offset uint64, missing bool, err error) {
	l.image.Gaps = append(l.image.Gaps, Gap{missing, u.symbolAround(section, offset), err})
}

func (u *unit) symbolAround(section int, offset uint64) string {
	for i := range u.Symbols {
		if s := &u.Symbols[i]; s.Section == section && s.Value <= offset && offset-s.Value < s.Size {
			return s.Name
		}
	}
	return ""
}
