package interp

import (
	"encoding/binary"
	"math/bits"

	"misfold/compiler/ir"
)

// A shortcut is a quick way through the common case of an instruction: scalars of up to 64 bits
// that are plain, and accesses that need no more than a bounds check. Whatever a shortcut declines
// goes to execute, which alone defines the meaning.
type shortcut uint8

const (
	none   shortcut = iota
	narrow          // any integer operation
	add             // these few are common enough to be spelled out, where they have no flags
	subtract
	multiply
	and
	xor
	choose
	copyPlain
	offset
	load
	store
	jump
	branch
)

// A tier selects the shortcuts that a run may take.
type tier uint8

const (
	carefulTier tier = iota // none
	sourceTier
	targetTier
	numTiers
)

func tierFor(options Options) tier {
	switch {
	case options.Hook != nil:
		return carefulTier
	case options.Mode == Target:
		return targetTier
	}
	return sourceTier
}

// frame is a running function.
type frame struct {
	fn *function
	registers
	pc int32 // -1 until the function has started

	call
	allocas int // where its own start in machine.allocas
}

func (fr *frame) value(t *ir.Type, slot int32) Value {
	return Value{t, fr.words[slot:][:wordCount(t)]}
}

func (fr *frame) operand(in *instr, i int) Value {
	return fr.value(in.v.Args[i].Type, fr.fn.operands[int(in.args)+i])
}

func (fr *frame) result(in *instr) Value { return fr.value(in.v.Type, in.out) }

// run executes until the first function has ended.
func (m *machine) run() {
	for m.top != nil {
		m.sprint(m.top)
		m.execute(m.top, &m.top.fn.code[m.top.pc])
	}
}

// sprint takes shortcuts for as long as it can.
func (m *machine) sprint(fr *frame) {
	code, r, pc, tier := fr.fn.code, fr.words, fr.pc, m.tier
loop:
	for ; ; pc++ {
		in := &code[pc]
		x, y := &r[in.x], &r[in.y]
		switch in.shortcut[tier] {
		case add:
			if !bothPlain(x, y) {
				break loop
			}
			r[in.out] = Word{Bits: (x.Bits + y.Bits) & in.imm}
		case subtract:
			if !bothPlain(x, y) {
				break loop
			}
			r[in.out] = Word{Bits: (x.Bits - y.Bits) & in.imm}
		case multiply:
			if !bothPlain(x, y) {
				break loop
			}
			r[in.out] = Word{Bits: x.Bits * y.Bits & in.imm}
		case and:
			if !bothPlain(x, y) {
				break loop
			}
			r[in.out] = Word{Bits: x.Bits & y.Bits}
		case xor:
			if !bothPlain(x, y) {
				break loop
			}
			r[in.out] = Word{Bits: x.Bits ^ y.Bits}
		case narrow:
			z := &r[in.z]
			if !bothPlain(x, y) || !z.isPlain() {
				break loop
			}
			result, sound := computeNarrow(&in.operation, x.Bits, y.Bits, z.Bits)
			if !sound {
				break loop
			}
			r[in.out] = Word{Bits: result}
		case choose:
			if !x.isPlain() {
				break loop
			} else if x.Bits == 0 {
				y = &r[in.z]
			}
			r[in.out] = *y
		case copyPlain:
			if !x.isPlain() {
				break loop
			}
			r[in.out] = *x
		case offset:
			if !m.quickOffset(fr, in, x) {
				break loop
			}
		case load:
			if !m.quickLoad(in, x, &r[in.out]) {
				break loop
			}
		case store:
			if !m.quickStore(in, y, x) {
				break loop
			}
		case jump, branch:
			e := &fr.fn.edges[in.first]
			if in.shortcut[tier] == branch {
				if !x.isPlain() {
					break loop
				}
				e = &fr.fn.edges[in.first+1-int32(x.Bits)]
			}
			if !e.ready || m.fuel < e.cost {
				break loop
			}
			m.fuel -= e.cost
			m.movePhis(e, r)
			pc = e.next - 1
		default:
			break loop
		}
	}
	fr.pc = pc
}

func bothPlain(x, y *Word) bool {
	return x.Unknown|y.Unknown|uint64(x.Object|y.Object|uint32(x.Flags|y.Flags)) == 0
}

func (m *machine) movePhis(e *edge, r []Word) {
	if !e.overlap {
		for _, move := range e.moves {
			r[move.to] = r[move.from]
		}
		return
	}
	m.moved = m.moved[:0]
	for _, move := range e.moves {
		m.moved = append(m.moved, r[move.from])
	}
	for i, move := range e.moves {
		r[move.to] = m.moved[i]
	}
}

// quickObject is the object of a concrete pointer, or nil.
func (m *machine) quickObject(p *Word) *Object {
	if o := m.objects[p.Object&indexMask]; o != nil && o.id == p.Object && p.IsConcrete() {
		return o
	}
	return nil
}

func (m *machine) quickOffset(fr *frame, in *instr, base *Word) bool {
	o, sum := m.quickObject(base), in.imm
	if o == nil || base.Bits > o.Size {
		return false
	}
	for _, index := range fr.fn.indices[in.first : in.first+in.count] {
		w := &fr.words[index.slot]
		if !w.isPlain() || w.Bits >= index.limit {
			return false
		}
		sum += w.Bits * index.scale
	}
	if sum > o.Size-base.Bits || base.Bits+sum >= 1<<31 {
		return false
	}
	fr.words[in.out] = Word{Bits: base.Bits + sum, Object: base.Object}
	return true
}

func (m *machine) quickAccess(in *instr, o *Object, at, limit uint64) bool {
	return at < limit && uint64(in.size) <= limit-at && (at|o.align)&in.imm == 0 && m.watching == 0
}

func (m *machine) quickLoad(in *instr, p, out *Word) bool {
	o, at, size := m.quickObject(p), p.Bits, uint64(in.size)
	if o == nil || !m.quickAccess(in, o, at, o.readLimit) {
		return false
	}
	if littleEndian(o.state[at:at+size]) == 0 {
		*out = Word{Bits: m.inOrder(littleEndian(o.data[at:at+size]), size)}
		return true
	}
	first := o.whole(at)
	if first.object() == 0 || first.size() != size || o.state[at] != pieceByte || in.to.IsFloat() {
		return false
	}
	*out = Word{Bits: first.offset() & mask(8*int(size)), Object: first.object()}
	return true
}

func (m *machine) quickStore(in *instr, p, w *Word) bool {
	o, at, size := m.quickObject(p), p.Bits, uint64(in.size)
	if o == nil || !m.quickAccess(in, o, at, o.writeLimit) || !w.IsConcrete() || w.Object != 0 && !fitsPiece(w.Bits) {
		return false
	}
	if w.Object != 0 {
		putLittleEndian(o.state[at:at+size], 0)
		o.setPieces(at, firstPiece(w.Object, w.Bits, size))
	} else {
		o.setNumber(at, size, m.inOrder(w.Bits, size))
	}
	return true
}

// inOrder converts between a number and what littleEndian makes of its bytes.
func (m *memory) inOrder(n, size uint64) uint64 {
	if m.layout.BigEndian {
		return bits.ReverseBytes64(n) >> (64 - 8*size)
	}
	return n
}

func littleEndian(b []byte) (n uint64) {
	switch len(b) {
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	case 8:
		return binary.LittleEndian.Uint64(b)
	}
	for i, x := range b {
		n |= uint64(x) << (8 * i)
	}
	return n
}

func putLittleEndian(b []byte, n uint64) {
	switch len(b) {
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(n))
	case 8:
		binary.LittleEndian.PutUint64(b, n)
	default:
		for i := range b {
			b[i] = byte(n >> (8 * i))
		}
	}
}
