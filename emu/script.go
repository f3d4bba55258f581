package emu

import "encoding/binary"

// A script is a list of steps in the shared memory, after a cursor. It lets an emulator do many runs,
// and even answer calls that the host foresaw, without waking the host.
type step struct {
	kind           stepKind
	to, from, size uint32
}

type stepKind uint32

const (
	endScript   stepKind = iota
	copyBytes            // size bytes
	awaitReturn          // resume the guest
	awaitCall            // resume the guest, which should call the host with the tag at from
)

const (
	stepSize     = 16
	firstStep    = scriptBase + stepSize
	scriptLength = (transferBase - firstStep) / stepSize
	tagSize      = 4
)

// Cursor is the number of the script's next step.
func (m Memory) Cursor() int { return int(binary.NativeEndian.Uint32(m.from(scriptBase))) }

func (m Memory) setCursor(n int) { binary.NativeEndian.PutUint32(m.from(scriptBase), uint32(n)) }

func (m Memory) step(n int) step {
	b, order := m.from(firstStep+stepSize*uint64(n)), binary.NativeEndian
	return step{stepKind(order.Uint32(b)), order.Uint32(b[4:]), order.Uint32(b[8:]), order.Uint32(b[12:])}
}

func (m Memory) setStep(n int, s step) {
	b := m.from(firstStep + stepSize*uint64(n))
	for i, field := range [...]uint32{uint32(s.kind), s.to, s.from, s.size} {
		binary.NativeEndian.PutUint32(b[4*i:], field)
	}
}

func (m Memory) inHostCall() bool { return binary.NativeEndian.Uint32(m.from(stateAddress)) != 0 }

// Play follows the script from its cursor, until it ends or the guest does something else than it awaits.
// Resume runs the guest from ResumeAddress to PauseAddress.
func (m Memory) Play(resume func() Stop) Stop {
	for n := m.Cursor(); ; n++ {
		m.setCursor(n)
		s := m.step(n)
		switch s.kind {
		case copyBytes:
			copy(m.from(uint64(s.to))[:s.size], m.from(uint64(s.from)))
		case awaitReturn, awaitCall:
			if stop := resume(); stop.End != Paused || !m.shows(s) {
				return stop
			}
		default:
			return Stop{}
		}
	}
}

func (m Memory) shows(awaited step) bool {
	if awaited.kind == awaitReturn {
		return !m.inHostCall()
	}
	return m.inHostCall() && [tagSize]byte(m.from(MailboxAddress)) == [tagSize]byte(m.from(uint64(awaited.from)))
}

// script writes steps, and the bytes that they copy.
type script struct {
	memory   Memory
	steps    int
	transfer arena
}

func newScript(m Memory) script { return script{memory: m, transfer: arena{transferBase, memoryEnd}} }

func (s *script) hasRoom(steps int, bytes uint64) bool {
	const padding = 16
	return s.steps+steps < scriptLength && s.transfer.next+bytes+padding*uint64(steps) < s.transfer.end
}

func (s *script) add(next step) {
	s.memory.setStep(s.steps, next)
	s.steps++
}

func (s *script) copy(to, from, size uint64) {
	s.add(step{copyBytes, uint32(to), uint32(from), uint32(size)})
}

func (s *script) reserve(size uint64) Span {
	address, _ := s.transfer.take(size, 1)
	return Span{address, size}
}

func (s *script) keep(data []byte) Span {
	kept := s.reserve(uint64(len(data)))
	copy(s.memory.At(kept), data)
	return kept
}

// scatter adds steps that fill the spans from data.
func (s *script) scatter(spans []Span, data []byte) {
	from := s.keep(data).Address
	for _, span := range spans {
		s.copy(span.Address, from, span.Size)
		from += span.Size
	}
}

// gather adds steps that copy the spans, end to end, to the place that it returns.
func (s *script) gather(spans ...Span) Span {
	all := s.reserve(totalSize(spans))
	to := all.Address
	for _, span := range spans {
		s.copy(to, span.Address, span.Size)
		to += span.Size
	}
	return all
}

func totalSize(spans []Span) (size uint64) {
	for _, span := range spans {
		size += span.Size
	}
	return size
}
