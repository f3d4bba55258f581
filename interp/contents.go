package interp

import (
	"slices"

	"misfold/compiler/ir"
)

// contents are the bytes of an object, and all that is known of them.
type contents struct {
	data    []byte
	state   []byte  // zero for a plain byte
	unknown []byte  // valid where state has maskedByte; allocated on demand
	pieces  []piece // valid where state has pieceByte; allocated on demand
}

// A byte's state holds a word's flags up to twoValued, and these.
const (
	byteFlags  = byte(Poison | MaybePoison | Undef | twoValued)
	maskedByte = 1 << 4 // some bits are unknown. Undef without this means all of them
	pieceByte  = 1 << 5
)

// A piece is one byte of a word that its bytes alone cannot describe: an offset from an object,
// or with no object some NaN. From the top: object (32 bits), offset (24), size (4), index (4).
type piece uint64

const pieceOffsetBits = 24

func fitsPiece(offset uint64) bool {
	return signExtend(offset, pieceOffsetBits) == int64(offset)
}

func firstPiece(object uint32, offset, size uint64) piece {
	return piece(uint64(object)<<32 | offset&mask(pieceOffsetBits)<<8 | size<<4)
}

func (p piece) object() uint32 { return uint32(p >> 32) }
func (p piece) offset() uint64 { return uint64(signExtend(uint64(p>>8), pieceOffsetBits)) }
func (p piece) size() uint64   { return uint64(p >> 4 & 15) }
func (p piece) index() uint64  { return uint64(p & 15) }

func newContents(size uint64) contents {
	both := make([]byte, 2*size)
	return contents{data: both[:size:size], state: both[size:]}
}

func (m *memory) clone(c *contents) contents {
	fresh := m.newContents(uint64(len(c.data)))
	copy(fresh.data, c.data)
	copy(fresh.state, c.state)
	fresh.unknown, fresh.pieces = slices.Clone(c.unknown), slices.Clone(c.pieces)
	return fresh
}

// repeat fills a slice with a pattern that is not empty.
func repeat(into []byte, pattern ...byte) {
	for n := copy(into, pattern); n < len(into); n *= 2 {
		copy(into[n:], into[:n])
	}
}

// mark makes n bytes wholly undef or poison.
func (c *contents) mark(at, n uint64, flags Flags) {
	clear(c.data[at : at+n])
	repeat(c.state[at:at+n], byte(flags))
}

func (c *contents) setBytes(at uint64, data []byte) {
	clear(c.state[at:][:copy(c.data[at:], data)])
}

// setNumber stores up to 8 plain bytes, the lowest first.
func (c *contents) setNumber(at, size, n uint64) {
	putLittleEndian(c.state[at:at+size], 0)
	putLittleEndian(c.data[at:at+size], n)
}

// setByte stores the low byte of a word that has no object.
func (c *contents) setByte(at uint64, w Word) {
	state := byte(w.Flags) & byteFlags
	if unknown := byte(w.Unknown); unknown == 0 {
		state &= byte(anyPoison)
	} else if unknown != 0xff || w.Flags&Undef == 0 {
		if c.unknown == nil {
			c.unknown = make([]byte, len(c.data))
		}
		c.unknown[at] = unknown
		state |= maskedByte
	}
	c.data[at], c.state[at] = byte(w.Bits), state
}

func (c *contents) setPieces(at uint64, first piece) {
	if c.pieces == nil {
		c.pieces = make([]piece, len(c.data))
	}
	for i := range first.size() {
		c.pieces[at+i] = first + piece(i)
		c.state[at+i] |= pieceByte
	}
}

// whole gives the first piece of a word that starts at a byte and is intact, and otherwise zero.
func (c *contents) whole(at uint64) piece {
	state := c.state[at]
	if state&pieceByte == 0 {
		return 0
	}
	first := c.pieces[at]
	if first.index() != 0 || at+first.size() > uint64(len(c.data)) {
		return 0
	}
	for i := uint64(1); i < first.size(); i++ {
		if c.state[at+i]&pieceByte == 0 || c.pieces[at+i] != first+piece(i) {
			return 0
		}
	}
	return first
}

// copyFrom is memmove.
func (c *contents) copyFrom(at uint64, from *contents, start, n uint64) {
	copy(c.data[at:at+n], from.data[start:])
	copy(c.state[at:at+n], from.state[start:])
	if from.unknown != nil {
		if c.unknown == nil {
			c.unknown = make([]byte, len(c.data))
		}
		copy(c.unknown[at:at+n], from.unknown[start:])
	}
	if from.pieces != nil {
		if c.pieces == nil {
			c.pieces = make([]piece, len(c.data))
		}
		copy(c.pieces[at:at+n], from.pieces[start:])
	}
}

// significance is the place in a number, from the lowest byte, of byte i of size in memory; and the reverse.
func (m *memory) significance(i, size uint64) uint64 {
	if m.layout.BigEndian {
		return size - 1 - i
	}
	return i
}

// byteAt gives one byte as a word with no object.
func (m *memory) byteAt(c *contents, at uint64) Word {
	state := c.state[at]
	w := Word{Bits: uint64(c.data[at]), Flags: Flags(state & byteFlags)}
	switch {
	case state&pieceByte != 0 && c.pieces[at].object() != 0:
		p := c.pieces[at]
		address := m.resolve(Word{Bits: p.offset(), Object: p.object()}, 64)
		shift := 8 * m.significance(p.index(), p.size())
		w.Bits, w.Unknown = address.Bits>>shift&0xff, address.Unknown>>shift&0xff
	case state&maskedByte != 0:
		w.Unknown = uint64(c.unknown[at])
	case w.Flags&Undef != 0:
		w.Unknown = 0xff
	}
	return w
}

// encode stores a value.
func (m *memory) encode(v Value, c *contents, at uint64) {
	t := v.Type
	switch {
	case t.IsAggregate():
		c.mark(at, m.layout.StoreSize(t), Undef)
		for i := 0; len(v.Words) > 0 && i < t.NumElements(); i++ {
			m.encode(v.Element(i), c, at+m.layout.Offset(t, i))
		}
	case !t.IsVector():
		m.encodeLane(v.Words, m.width(t), c, at)
	case m.width(t.Elem)%8 == 0:
		for lane := range v.Lanes {
			m.encodeLane(lane.Words, m.width(t.Elem), c, at)
			at += uint64(m.width(t.Elem) / 8)
		}
	default:
		m.encodePacked(v, c, at)
	}
}

func (m *memory) encodeLane(lane []Word, width int, c *contents, at uint64) {
	size := uint64(width+7) / 8
	var first piece
	switch w := lane[0]; {
	case w.isPlain() && width%8 == 0 && width <= 64:
		c.setNumber(at, size, m.inOrder(w.Bits, size))
		return
	case w.Object != 0:
		if offset := uint64(signExtend(w.Bits, width)); w.Unknown == 0 && fitsPiece(offset) && width%8 == 0 {
			first = firstPiece(w.Object, offset, size)
			lane = []Word{{Flags: w.Flags}}
		} else if m.exact {
			lane = []Word{m.resolve(w, width)}
		} else { // a bare address would let the source reach objects that this pointer cannot
			lane = []Word{{Unknown: mask(width), Flags: w.Flags}}
		}
	case w.Flags&SomeNaN != 0 && len(lane) == 1:
		first = firstPiece(0, 0, size)
	}
	for i := range size {
		w, shift := lane[i/8], i%8*8
		b := Word{Bits: w.Bits >> shift, Unknown: w.Unknown >> shift, Flags: w.Flags}
		if spare := 0xff &^ mask(width-int(8*i)); spare != 0 && !m.exact && b.Flags&Poison == 0 {
			b.Unknown, b.Flags = b.Unknown|spare, b.Flags|Undef
		}
		c.setByte(at+m.significance(i, size), b)
	}
	if first != 0 {
		c.setPieces(at, first)
	}
}

// encodePacked stores a vector whose lanes are not whole bytes. A byte is poison as a whole or not at all,
// so where its lanes differ the source takes the worse and the target the better.
func (m *memory) encodePacked(v Value, c *contents, at uint64) {
	width, total := v.Type.Elem.Bits, m.layout.BitSize(v.Type)
	packed := make([]Word, (total+63)/64)
	size := uint64(total+7) / 8
	poisoned, sound := make([]bool, size), make([]bool, size)
	var flags Flags
	for i := range v.Type.Len {
		lane := v.Element(i).Words
		place := int(m.significance(uint64(i), uint64(v.Type.Len))) * width
		copyBits(packed, place, lane, 0, width)
		flags |= lane[0].Flags & (Undef | twoValued)
		for b := place / 8; b <= (place+width-1)/8; b++ {
			poisoned[b] = poisoned[b] || lane[0].Flags&anyPoison != 0
			sound[b] = sound[b] || lane[0].Flags&Poison == 0
		}
	}
	for i := range packed {
		packed[i].Flags = flags
	}
	m.encodeLane(packed, total, c, at)
	for i := range size {
		switch place := at + m.significance(i, size); {
		case !sound[i]:
			c.mark(place, 1, Poison)
		case poisoned[i] && !m.exact:
			c.state[place] |= byte(MaybePoison)
		}
	}
}

// copyBits ors n bits, known and unknown, from one string of words into another.
func copyBits(to []Word, at int, from []Word, start, n int) {
	for n > 0 {
		step := min(n, 64-at%64, 64-start%64)
		w := from[start/64]
		to[at/64].Bits |= w.Bits >> (start % 64) & mask(step) << (at % 64)
		to[at/64].Unknown |= w.Unknown >> (start % 64) & mask(step) << (at % 64)
		at, start, n = at+step, start+step, n-step
	}
}

// decode loads a value.
func (m *memory) decode(v Value, c *contents, at uint64) {
	t := v.Type
	switch {
	case t.IsAggregate():
		for i := 0; len(v.Words) > 0 && i < t.NumElements(); i++ {
			m.decode(v.Element(i), c, at+m.layout.Offset(t, i))
		}
	case !t.IsVector():
		m.decodeLane(v, c, at)
	case m.width(t.Elem)%8 == 0:
		for lane := range v.Lanes {
			m.decodeLane(lane, c, at)
			at += uint64(m.width(t.Elem) / 8)
		}
	default:
		size := m.layout.StoreSize(t)
		for i := range t.Len {
			place := int(m.significance(uint64(i), uint64(t.Len))) * t.Elem.Bits
			m.gather(v.Element(i).Words, c, at, size, place, t.Elem.Bits)
		}
		if m.hasStrayBits(c, at, m.layout.BitSize(t)) {
			inconclusive("a vector is loaded with stray bits above it") // compiled code lets them into other vectors' lanes
		}
	}
}

func (m *memory) decodeLane(lane Value, c *contents, at uint64) {
	width := m.width(lane.Type)
	size := uint64(width+7) / 8
	p := c.whole(at)
	if p.object() != 0 && p.size()*8 == uint64(width) && !lane.Type.IsFloat() {
		lane.Words[0] = Word{Bits: p.offset() & mask(width), Object: p.object(), Flags: Flags(c.state[at] & byteFlags)}
		return
	}
	m.gather(lane.Words, c, at, size, 0, width)
	if p != 0 && p.object() == 0 && p.size() == size && lane.Type.IsFloat() {
		lane.Words[0] = formatOf(lane.Type).asNaN(lane.Words[0])
	}
	if m.hasStrayBits(c, at, width) && lane.Words[0].Flags&Poison == 0 {
		setUnknown(lane.Words, width, Undef|MaybePoison)
	}
}

// hasStrayBits concerns a source's load that is not of whole bytes. Such a load is defined only after
// a store of the same type, which leaves no ones above it.
func (m *memory) hasStrayBits(c *contents, at uint64, width int) bool {
	size := uint64(width+7) / 8
	return width%8 != 0 && !m.exact && m.byteAt(c, at+m.significance(size-1, size)).Bits>>(width%8) != 0
}

// gather reads width bits, from bit start upwards, of the number that takes size bytes.
func (m *memory) gather(lane []Word, c *contents, at, size uint64, start, width int) {
	clear(lane)
	var flags Flags
	for done := 0; done < width; {
		bit := start + done
		b := m.byteAt(c, at+m.significance(uint64(bit/8), size))
		step := min(8-bit%8, width-done)
		copyBits(lane, done, []Word{b}, bit%8, step)
		flags, done = flags|b.Flags, done+step
	}
	setFlags(lane, flags)
}

// setFlags gives a lane those of the flags that its bits leave meaningful.
func setFlags(lane []Word, flags Flags) {
	if flags&Poison != 0 {
		fill(lane, Word{Flags: Poison})
		return
	}
	if !slices.ContainsFunc(lane, func(w Word) bool { return w.Unknown != 0 }) {
		flags &= MaybePoison
	}
	for i := range lane {
		lane[i].Flags = flags
	}
}

// width is the size in bits of a scalar.
func (m *memory) width(t *ir.Type) int {
	if t.Kind == ir.PtrKind {
		return m.layout.PointerBits(t.AddrSpace)
	}
	return nominalWidth(t)
}
