package child

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"misfold/emu"
)

// Memories is one sparse file that holds the address space of every machine. Its zero value is ready.
type Memories struct {
	file   *os.File
	mapped map[*emu.Machine]emu.Memory
}

// Inherited is the child's view of its parent's Memories.
func Inherited() *Memories { return &Memories{file: os.NewFile(MemoryFD, "guest memory")} }

// Offset is where a machine's memory starts in the file.
func Offset(m *emu.Machine) int64 { return int64(m.Index()) * emu.MemorySize }

// Memory maps a machine's address space, once.
func (s *Memories) Memory(m *emu.Machine) (emu.Memory, error) {
	if memory := s.mapped[m]; memory != nil {
		return memory, nil
	}
	if s.file == nil {
		file, err := AnonymousFile()
		if err != nil {
			return nil, err
		}
		if err := file.Truncate(int64(len(emu.Machines())) * emu.MemorySize); err != nil {
			return nil, errors.Join(err, file.Close())
		}
		s.file = file
	}
	memory, err := unix.Mmap(int(s.file.Fd()), Offset(m), emu.MemorySize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, fmt.Errorf("mapping a guest's memory: %w", err)
	}
	if s.mapped == nil {
		s.mapped = map[*emu.Machine]emu.Memory{}
	}
	s.mapped[m] = memory
	return memory, nil
}

// Close unmaps everything.
func (s *Memories) Close() (err error) {
	for _, memory := range s.mapped {
		err = errors.Join(err, unix.Munmap(memory))
	}
	if s.file != nil {
		err = errors.Join(err, s.file.Close())
	}
	*s = Memories{}
	return err
}
