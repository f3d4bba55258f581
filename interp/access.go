package interp

import (
	"fmt"

	"misfold/compiler/ir"
)

// setLimits opens the shortcuts as far as the object's state allows.
func (o *Object) setLimits() {
	o.readLimit, o.writeLimit = 0, 0
	if o.data != nil && !o.dormant && !o.barred {
		if o.readLimit = o.Size; o.written && !o.frozen && !o.constant && !o.invariant {
			o.writeLimit = o.Size
		}
	}
}

// target finds what a pointer points into: a view, or the object itself.
func (m *machine) target(p Value, what string) (through *Object, at uint64) {
	w := m.locate(p.Words[0])
	switch {
	case !w.IsConcrete():
		mayBeUndefined(w, what)
	case w.Object != 0:
		return m.object(w.Object), w.Bits
	case w.Bits < foreignSize && m.nullIsValid(p.Type):
		return m.zeroPage(), w.Bits
	case w.Bits == 0:
		undefined(what + " is null")
	case m.exact && !m.nullIsValid(p.Type):
		undefined(what + " points at no object")
	}
	inconclusive(what + " points at no known object")
	return nil, 0
}

// zeroPage is the memory at null, where that is an address like any other.
func (m *memory) zeroPage() *Object {
	const name = "&null"
	if o := m.named(name); o != nil {
		return o
	}
	o := m.allocate(ForeignObject, foreignSize, 1<<32, nil)
	o.made = &Buffer{Data: []byte{1, 2, 3, 4, 5}}
	m.share(o, name)
	return o
}

// share makes a foreign object one that the world outside had before the run.
func (m *memory) share(o *Object, name string) {
	o.Name, o.Unique, o.Shared, o.serial = name, true, true, 0
	m.foreign = append(m.foreign, o)
}

func (o *Object) holds(at, size uint64) bool { return at <= o.Size && size <= o.Size-at }

// misaligned reports whether an address is, or may be, no multiple of align.
func (m *memory) misaligned(w Word, align uint64) bool {
	w = m.addressBits(w, 64)
	return (w.Bits|w.Unknown)&(align-1) != 0
}

func verb(how ir.Access) string { return [...]string{"", "read", "write", "access"}[how] }

// reach checks an access, and gives the contents to use. They are nil for a read that yields poison.
func (m *machine) reach(p Value, size, align uint64, how ir.Access) (c *contents, at uint64) {
	through, at := m.target(p, "an address")
	o := through.root
	fail := func(reason string) {
		panic(&stop{Undefined, reason, fmt.Sprintf("%s of %d bytes, aligned to %d, at offset %d of %s, which has %d bytes and is aligned to %d",
			verb(how), size, align, signExtend(at, m.width(p.Type)), o, o.Size, o.align)})
	}
	switch {
	case o.Kind == CodeObject:
		inconclusive("an access to code")
	case o.dead:
		undefined("access to an object that is " + either(o.Kind == StackObject, "out of scope", "freed"))
	case !o.holds(at, size):
		fail("access out of bounds")
	case (at|o.align)&(align-1) != 0 && (align <= o.align || m.misaligned(o.At(at), align)):
		fail("misaligned access")
	case how == ir.Write && o.constant:
		undefined("write to read-only memory")
	case o.barred:
		undefined("a tail call uses its caller's stack")
	case o.dormant && how == ir.Read && m.exact:
		return nil, 0
	case o.dormant:
		undefined("access outside an object's lifetime")
	case o.Kind == GlobalObject && !o.constant && m.program.hasConstructors && !m.exact:
		inconclusive("a global that constructors may have changed")
	case how == ir.Write && o.invariant:
		inconclusive("a write to memory that is said to be invariant")
	}
	if (through.view != nil || m.watching > 0) && !m.police(through, at, size, how, p.Words[0].Object == 0) {
		return nil, 0
	}
	m.open(o, how)
	return &o.contents, at
}

// open makes an object's contents ready for an access.
func (m *machine) open(o *Object, how ir.Access) {
	// Fuel is spent first, so that it also bounds the memory of a run.
	const freshBytesPerFuel, sharedBytesPerFuel = 32, 256
	if o.data == nil {
		if m.needRoom(o); o.Kind == GlobalObject {
			m.spend(o.Size / sharedBytesPerFuel)
		} else {
			m.spend(o.Size / freshBytesPerFuel)
		}
		m.load(o)
	}
	if how == ir.Write {
		if m.noteWrite(o); o.frozen {
			m.spend(o.Size / freshBytesPerFuel)
			o.contents, o.frozen = m.clone(&o.contents), false
		}
	}
	o.setLimits()
}

func (m *machine) loadValue(out, p Value, align uint64) {
	size := m.layout.StoreSize(out.Type)
	if size == 0 {
		return
	}
	if c, at := m.reach(p, size, align, ir.Read); c != nil {
		m.decode(out, c, at)
	} else {
		fill(out.Words, Word{Flags: Poison})
	}
}

func (m *machine) storeValue(v, p Value, align uint64) {
	if size := m.layout.StoreSize(v.Type); size > 0 {
		c, at := m.reach(p, size, align, ir.Write)
		m.encode(v, c, at)
	}
}

// copyMemory is memmove. Unless the ranges may overlap, they must be disjoint or the same.
func (m *machine) copyMemory(to, from Value, size uint64, mayOverlap bool) {
	if size == 0 {
		return
	}
	source, start := m.reach(from, size, 1, ir.Read)
	c, at := m.reach(to, size, 1, ir.Write)
	m.spend(size / 64)
	switch {
	case source == nil:
		c.mark(at, size, Poison)
	case c == source && !mayOverlap && at != start && max(at, start)-min(at, start) < size:
		undefined("memcpy of ranges that overlap")
	default:
		c.copyFrom(at, source, start, size)
	}
}

func (m *machine) setMemory(to Value, b Word, size uint64) {
	if size == 0 {
		return
	}
	c, at := m.reach(to, size, 1, ir.Write)
	m.spend(size / 64)
	c.setByte(at, b)
	for done := uint64(1); done < size; done *= 2 {
		c.copyFrom(at+done, c, at, min(done, size-done))
	}
}

// plus is a pointer some bytes further on.
func (m *machine) plus(p Value, offset uint64) Value {
	return Value{p.Type, []Word{m.advance(p.Words[0], Word{Bits: offset}, 0, p.Type)}}
}

// requireDereferenceable stops the run unless size bytes can be read.
func (m *machine) requireDereferenceable(p Value, size uint64) {
	const what = "a dereferenceable pointer"
	if m.exact && p.Words[0].isPlain() && m.nullIsValid(p.Type) {
		return
	}
	through, at := m.target(p, what)
	if o := through.root; o.dead || !o.holds(at, size) && o.Kind != CodeObject {
		panic(&stop{Undefined, "dereferenceable does not hold", fmt.Sprintf("%d bytes at offset %d of %s, which has %d", size, int64(at), o, o.Size)})
	}
	through.root.pinned = through.root.pinned || len(m.frames) <= 1
}
