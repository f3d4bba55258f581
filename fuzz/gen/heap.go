package gen

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/interp"
)

// object is a variable, a stack slot, a buffer or a function. A pointer's word holds its number.
type object struct {
	number      uint32
	ref         *ir.Value // its address, if code can name it
	typ         *ir.Type
	size, align uint64
	readOnly    bool
	private     bool // it has one purpose, and random accesses leave it alone
	code        *function
}

// holdsPointer reports whether o's size depends on the layout. Such an object is only ever accessed whole.
func (o *object) holdsPointer() bool { return o.typ == ir.Ptr }

// write is one entry in a thread's log of memory.
type write struct {
	object     *object // nil for all that are not read-only
	start, end uint64
	lane       interp.Value // has no type where the bytes are not followed
	fresh      bool         // they are uninitialised
}

// heap is the memory of all threads. It knows a value only if it is read back just as it was written,
// and therefore knows nothing that depends on the byte order.
type heap struct {
	objects        []*object
	numbers        map[*ir.Global]uint32
	logs           [maxInputs][]write
	observersWrite bool
}

func (h *heap) addObject(o *object) uint32 {
	h.objects = append(h.objects, o)
	o.number = uint32(len(h.objects))
	return o.number
}

func (h *heap) objectNamed(ref *ir.Value) *object {
	return h.objects[slices.IndexFunc(h.objects, func(o *object) bool { return o.ref == ref })]
}

// objectAt is what a pointer surely points into, or nil.
func (h *heap) objectAt(pointer interp.Value) *object {
	if w := pointer.Words[0]; w.IsConcrete() && w.Object != 0 {
		return h.objects[w.Object-1]
	}
	return nil
}

// room counts the bytes from a pointer to the end of its object; it is negative for one out of bounds.
func (h *heap) room(pointer interp.Value) int64 {
	if o := h.objectAt(pointer); o != nil && pointer.Uint64() <= o.size {
		return int64(o.size - pointer.Uint64())
	}
	return -1
}

// within is the object that holds size bytes at a pointer, or nil.
func (h *heap) within(pointer interp.Value, size uint64) *object {
	if h.room(pointer) < int64(size) {
		return nil
	}
	return h.objectAt(pointer)
}

// accessible is within, for reading or writing a type; nil stands for raw bytes.
func (h *heap) accessible(pointer interp.Value, t *ir.Type, size uint64, writing bool) *object {
	o := h.within(pointer, size)
	if o == nil || writing && o.readOnly || o.holdsPointer() != (t == ir.Ptr) {
		return nil
	}
	return o
}

func (h *heap) alignment(pointer interp.Value) uint64 {
	if o := h.objectAt(pointer); o != nil && o.align != 0 {
		both := pointer.Uint64() | o.align
		return both & -both
	}
	return 1
}

func (h *heap) clobber(t int, o *object, start, size uint64) {
	h.logs[t] = append(h.logs[t], write{object: o, start: start, end: start + size})
}

// latest is the last write that touched some of the given bytes.
func (h *heap) latest(t int, o *object, start, size uint64) *write {
	for i := len(h.logs[t]) - 1; i >= 0; i-- {
		if w := &h.logs[t][i]; w.object == o && w.start < start+size && start < w.end || w.object == nil && !o.readOnly {
			return w
		}
	}
	return &write{}
}

// eachPart visits the parts of a value that have bytes of their own, with their offsets.
func eachPart(value interp.Value, offset uint64, visit func(part interp.Value, offset uint64)) {
	t := value.Type
	if !t.IsAggregate() && (!t.IsVector() || !isByteSized(t.Elem)) {
		visit(value, offset)
		return
	}
	for i := range t.NumElements() {
		eachPart(value.Element(i), offset+layout.Offset(t, i), visit)
	}
}

func (h *heap) put(t int, o *object, offset uint64, value interp.Value) {
	eachPart(value, offset, func(part interp.Value, at uint64) {
		h.logs[t] = append(h.logs[t], write{object: o, start: at, end: at + layout.StoreSize(part.Type), lane: part})
	})
}

// fetch is what an object is known to hold at an offset.
func (m *machine) fetch(t int, o *object, offset uint64, typ *ir.Type) interp.Value {
	value := m.vagueValue(typ)
	eachPart(value, offset, func(part interp.Value, at uint64) {
		if w := m.latest(t, o, at, layout.StoreSize(part.Type)); w.start == at && w.lane.Type == part.Type {
			copy(part.Words, w.lane.Words)
		}
	})
	return value
}

func (m *machine) allocate(alloca *ir.Value, t int) interp.Value {
	o := m.objectNamed(alloca)
	m.logs[t] = append(m.logs[t], write{object: o, end: o.size, fresh: true})
	return m.word(ir.Ptr, interp.Word{Object: o.number})
}

func (m *machine) executeLoad(fn *function, v *ir.Value, t int) (interp.Value, bool) {
	pointer, loaded := m.sample(fn, v.Args[0], t), v.AccessType()
	o := m.accessible(pointer, loaded, layout.StoreSize(loaded), false)
	if o == nil || m.alignment(pointer) < v.Align() {
		return interp.Value{}, false
	}
	value := m.fetch(t, o, pointer.Uint64(), loaded)
	if bounds := v.Meta("range"); bounds != nil {
		value = m.confine(value, bounds.Ops[0].Value, bounds.Ops[1].Value)
	}
	if v.Meta("nonnull") != nil && m.room(value) < 0 {
		value = interp.PoisonOf(v.Type)
	}
	return value, value.IsConcrete() || v.Meta("noundef") == nil
}

// executeUpdate runs an atomicrmw or a cmpxchg, and forgets what the memory holds.
func (m *machine) executeUpdate(fn *function, v *ir.Value, t int) (interp.Value, bool) {
	old, ok := m.executeLoad(fn, v, t)
	if !ok {
		return old, false
	}
	pointer := m.sample(fn, v.Address(), t)
	m.clobber(t, m.objectAt(pointer), pointer.Uint64(), layout.Size(old.Type))
	if v.Op == ir.OpAtomicRMW {
		return old, true
	}
	pair := m.newValue(v.Type)
	copy(pair.Words, old.Words)
	if expected := m.sample(fn, v.Args[1], t); old.Uint64() == expected.Uint64() {
		pair.Words[1].Bits = 1
	}
	return pair, old.IsConcrete()
}

func (m *machine) executeStore(fn *function, v *ir.Value, t int) bool {
	pointer, stored := m.sample(fn, v.Args[1], t), v.Args[0]
	o := m.accessible(pointer, stored.Type, layout.StoreSize(stored.Type), true)
	if o == nil || m.alignment(pointer) < v.Align() {
		return false
	}
	m.put(t, o, pointer.Uint64(), m.sample(fn, stored, t))
	return true
}

// executeTransfer runs a memset, a memcpy or a memmove.
func (m *machine) executeTransfer(fn *function, v *ir.Value, t int) bool {
	to, from, length := m.sample(fn, v.Args[1], t), m.sample(fn, v.Args[2], t), m.sample(fn, v.Args[3], t)
	size := length.Uint64()
	fits := func(i int, pointer interp.Value) bool {
		claimed := v.Attrs().Param(i).Get(ir.AlignAttr)
		return m.accessible(pointer, nil, size, i == 0) != nil && (claimed == nil || claimed.Int <= m.alignment(pointer))
	}
	if !length.IsConcrete() || size > 1<<20 || !fits(0, to) || from.Type.IsPtr() && !fits(1, from) {
		return false
	}
	if gap := max(to.Uint64(), from.Uint64()) - min(to.Uint64(), from.Uint64()); from.Type.IsPtr() && v.Intrinsic() != ir.MemMove &&
		m.objectAt(to) == m.objectAt(from) && gap != 0 && gap < size {
		return false
	}
	m.clobber(t, m.objectAt(to), to.Uint64(), size)
	return true
}

// executeOpaque runs a call of a function without a body.
func (m *machine) executeOpaque(fn *function, v *ir.Value, t int) bool {
	name := v.Callee().Name
	switch {
	case name == altivecLoad || name == altivecStore:
		pointer := m.sample(fn, v.Args[len(v.Args)-1], t)
		o := m.accessible(pointer, nil, 1, name == altivecStore)
		if o == nil || o.align < 16 || pointer.Uint64()|15 >= o.size {
			return false
		}
		m.clobber(t, o, pointer.Uint64()&^15, 16)
	case name == "memchr" || name == "strchr":
		return m.sample(fn, v.Args[2], t).IsConcrete()
	case m.observersWrite && v.CallEffects().Anywhere()&ir.Write != 0:
		m.clobber(t, nil, 0, 0)
	}
	return true
}

// offsetPointer evaluates a getelementptr. One that leaves its object is of no further use.
func (m *machine) offsetPointer(fn *function, gep *ir.Value, t int) interp.Value {
	base := m.sample(fn, gep.Args[0], t)
	o, offset, elem := m.objectAt(base), int64(base.Uint64()), gep.Elem
	if m.room(base) < 0 || o.holdsPointer() {
		return m.vagueValue(gep.Type)
	}
	for i, arg := range gep.Args[1:] {
		index := m.sample(fn, arg, t)
		n := index.Int64()
		if !index.IsConcrete() || n != int64(int32(n)) || arg.Type.Bits > 64 {
			return m.vagueValue(gep.Type)
		}
		if i == 0 {
			offset += n * int64(layout.Size(elem))
		} else {
			offset += int64(layout.Offset(elem, int(n)))
			elem = elem.Element(int(n))
		}
		if offset < 0 || uint64(offset) > o.size || n < 0 && gep.Flags.Has(ir.NUW) {
			if gep.Flags != 0 {
				return interp.PoisonOf(gep.Type)
			}
			return m.vagueValue(gep.Type)
		}
	}
	return m.word(gep.Type, interp.Word{Bits: uint64(offset), Object: o.number})
}

// evaluatePointers evaluates the other pure instructions that take or give a pointer.
func (m *machine) evaluatePointers(fn *function, v *ir.Value, t int) interp.Value {
	first := m.sample(fn, v.Args[0], t)
	switch {
	case v.Type.IsVector() || !first.IsConcrete():
	case v.Op == ir.OpFreeze:
		return first
	case v.Op == ir.OpSelect:
		return m.sample(fn, v.Args[2-first.Uint64()], t)
	case v.Op == ir.OpICmp && v.Flags == 0:
		second := m.sample(fn, v.Args[1], t)
		if m.objectAt(first) != nil && m.objectAt(first) == m.objectAt(second) && !v.Pred.IsSigned() {
			value, _ := m.evaluator.Eval(v, interp.Bits(ir.Ptr, first.Uint64()), interp.Bits(ir.Ptr, second.Uint64()))
			return value
		}
	}
	return m.vagueValue(v.Type)
}
