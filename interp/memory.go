package interp

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"

	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
	"misfold/interp/libc"
)

// ObjectKind says where an object comes from.
type ObjectKind uint8

// The kinds of object.
const (
	StackObject ObjectKind = iota
	HeapObject
	BufferObject  // of the Input
	ForeignObject // the answer of a function without a body
	GlobalObject
	CodeObject // a function or a block
)

// Object is one allocation.
type Object struct {
	Kind   ObjectKind
	Name   string // means the same object in another run: @g, &1; empty for most others
	Global string // the name of a variable or a function, without the @
	Buffer int    // its number in the Input
	Unique bool   // no optimiser may put another object in its place
	Shared bool   // the world outside can read and write it
	Size   uint64

	// Plain accesses that end at or below these limits need no further checks.
	readLimit, writeLimit uint64
	contents

	id      uint32
	root    *Object // itself, unless this is a view
	view    *view
	align   uint64
	address uint64 // zero until it is fixed
	serial  uint64 // counts allocations

	origin *ir.Value // the global, block address, alloca or call that made it
	made   *Buffer   // its first content

	unnamed  []unnamed // what lies there, if va_start made it
	resolved bool      // the program has computed with its address

	constant  bool
	dead      bool // freed, or out of scope
	dormant   bool // outside its lifetime markers
	barred    bool // belongs to a function that is in a tail call
	pinned    bool // was said to be dereferenceable
	frozen    bool // a snapshot or a cache shares the contents
	written   bool
	invariant bool // some load promised that it never changes

	tagged map[uint64][]taggedAccess
}

// String is the object's name, or else says what made it.
func (o *Object) String() string {
	switch {
	case o.Name != "":
		return o.Name
	case o.origin != nil && o.origin.Name != "":
		return "&%" + o.origin.Name
	}
	return [...]string{"&stack", "&heap", "&buffer", "&foreign", "&global", "&code"}[o.Kind]
}

// An object's ID is an index and a generation, so that long runs can use an index again.
// Buffers come first, then the module's globals, then the rest.
const (
	indexBits   = 22
	indexMask   = 1<<indexBits - 1
	firstGlobal = 1 + MaxBuffers
	quarantine  = 1 << 12 // dead objects that keep their index
)

// Objects get addresses only when one is needed, upwards from here and so clear of the buffers of refine.
const firstAddress = 0x6000_0000

// memory holds the objects of one run. It outlives the run in the Outcome.
type memory struct {
	layout  *ir.Layout
	exact   bool // a target run
	program *Program
	input   Input

	objects []*Object // by index; buffers and globals are nil until first used
	changed []*Object // the shared ones that were written or freed
	foreign []*Object
	labels  []*Object
	placed  []*Object // those with an address, in its order
	retired []uint32
	serial  uint64
	next    uint64 // address
	spare   int64  // bytes that may still be allocated

	objectSlab  slab.Slab[Object]
	byteSlab    slab.Slab[byte]
	wordSlab    slab.Slab[Word]
	lastRegions Snapshot // backs Outcome.Memory
}

func globalID(g *ir.Global) uint32 { return uint32(firstGlobal + g.ID) }

// object finds an object or a view by its ID.
func (m *memory) object(id uint32) *Object {
	index := int(id & indexMask)
	if index >= len(m.objects) {
		inconclusive("a pointer outside any run")
	}
	o := m.objects[index]
	switch {
	case o == nil && index < firstGlobal:
		o = m.newBuffer(index)
		m.objects[index] = o
	case o == nil:
		o = m.newGlobal(&m.program.globals[index-firstGlobal])
		m.objects[index] = o
	case o.id != id && index >= firstGlobal:
		o = &Object{dead: true, align: 1, id: id, address: firstAddress - 1}
		o.root = o
	}
	return o
}

func (m *memory) newBuffer(number int) *Object {
	b := &m.input.Buffers[number-1]
	if b.Global != "" {
		g := m.program.module.Lookup(b.Global)
		if g == nil || g.Kind > ir.Function {
			inconclusive("the input points at a global that is gone")
		}
		return m.object(globalID(g))
	}
	o := m.newObject()
	o.Kind, o.Name, o.Buffer, o.id, o.Unique, o.Shared = BufferObject, bufferName(number), number, uint32(number), true, true
	o.Size, o.align, o.address, o.made, o.constant = b.Size, 1<<bits.TrailingZeros64(b.Address|BufferAlign), b.Address, b, b.ReadOnly
	return o
}

// UnsizedGlobal is the size, in bytes, of the variable that a declaration of no size stands for.
const UnsizedGlobal = 256

func (m *memory) newGlobal(g *global) *Object {
	if g.align == 0 {
		m.measure(g)
	}
	o := m.newObject()
	o.Kind, o.Name, o.Global, o.id, o.origin = CodeObject, g.objectName, g.Name, globalID(g.Global), g.Ref
	o.Size, o.align, o.Unique = g.size, g.align, g.Name != "" && g.UnnamedAddr != "unnamed_addr"
	if g.Kind != ir.Function {
		o.Kind, o.constant, o.Shared = GlobalObject, g.Constant, isShared(g.Global)
	}
	for i := range m.input.Buffers {
		if b := &m.input.Buffers[i]; b.Overrides && b.Global == g.Name {
			o.made = b
		}
	}
	return o
}

// measure works out the name, size and alignment of a global's object.
func (m *memory) measure(g *global) {
	if g.Name != "" {
		g.objectName = "@" + g.Name
	}
	if g.size, g.align = 1, max(g.Align, 1); g.Kind == ir.Function {
		return
	}
	if g.size = m.layout.Size(g.ValueType); g.size == 0 && g.IsDeclaration() {
		g.size = UnsizedGlobal
	}
	if g.Align == 0 {
		g.align = m.defaultAlign(g.Global)
	}
}

func isShared(g *ir.Global) bool {
	return g.Kind == ir.Variable && !g.Constant && g.Name != "" && !g.Linkage.IsLocal() && g.Linkage != ir.Appending
}

// defaultAlign is what LLVM relies on for a variable that states no alignment.
func (m *memory) defaultAlign(g *ir.Global) uint64 {
	switch {
	case g.IsDeclaration():
		return m.layout.Align(g.ValueType)
	case m.layout.Size(g.ValueType) > 16:
		return max(m.layout.PreferredAlign(g.ValueType), 16)
	}
	return m.layout.PreferredAlign(g.ValueType)
}

// named finds the object with a Name, or gives nil.
func (m *memory) named(name string) *Object {
	if i := slices.IndexFunc(m.foreign, func(o *Object) bool { return o.Name == name }); i >= 0 {
		return m.foreign[i]
	}
	if name == "" || m.program == nil {
		return nil
	}
	if name[0] == '@' {
		if g := m.program.module.Lookup(name[1:]); g != nil && g.Kind <= ir.Function {
			return m.object(globalID(g))
		}
	} else if n, err := strconv.Atoi(name[1:]); err == nil && n <= len(m.input.Buffers) {
		return m.object(uint32(n))
	}
	return nil
}

// add gives a new object or view its ID.
func (m *memory) add(o *Object) *Object {
	if o.root == nil {
		o.root = o
	}
	m.serial++
	o.serial = m.serial
	switch {
	case len(m.retired) > quarantine:
		o.id, m.retired = m.retired[0]+1<<indexBits, m.retired[1:]
		m.objects[o.id&indexMask] = o
	case len(m.objects) > indexMask:
		inconclusive("too many objects")
	default:
		o.id = uint32(len(m.objects))
		m.objects = append(m.objects, o)
	}
	return o
}

func (m *memory) allocate(kind ObjectKind, size, align uint64, origin *ir.Value) *Object {
	o := m.newObject()
	o.Kind, o.Size, o.align, o.origin = kind, size, max(align, 1), origin
	return m.add(o)
}

func (m *memory) release(o *Object) {
	m.spare += int64(len(o.data))
	o.dead, o.contents, o.readLimit, o.writeLimit = true, contents{}, 0, 0
	if o.Shared {
		m.noteWrite(o)
	} else {
		m.retired = append(m.retired, o.id)
	}
}

func (m *memory) noteWrite(o *Object) {
	if o.Shared && !o.written {
		m.changed = append(m.changed, o)
	}
	o.written = true
}

// load gives an object its contents, which it lacks until they are first needed.
func (m *memory) load(o *Object) {
	if o.data == nil {
		o.contents = m.initial(o)
		o.frozen = o.Kind == GlobalObject && !o.startsBlank()
		m.spare -= int64(o.Size)
	}
}

// startsBlank reports whether a variable starts as a few zeros, which are cheaper to make than to share.
func (o *Object) startsBlank() bool {
	init := o.origin.Global().Init
	return o.Size <= smallObject && init != nil && init.IsZero()
}

func (m *memory) needRoom(o *Object) {
	if o.Size > uint64(max(m.spare, 0)) {
		panic(&stop{Inconclusive, "out of memory", fmt.Sprintf("%s has %d bytes", o, o.Size)})
	}
}

// initial is an object's first content. That of a global may be shared between runs.
func (m *memory) initial(o *Object) contents {
	m.needRoom(o)
	switch {
	case o.made != nil:
		link := Word{Object: uint32(o.made.Link)}
		return o.made.contents(m, o.Size, link)
	case o.Kind == GlobalObject && o.startsBlank():
		return m.newContents(o.Size)
	case o.Kind == GlobalObject:
		return m.initialGlobal(o.origin.Global(), o.Size)
	}
	c := m.newContents(o.Size)
	c.mark(0, o.Size, Undef)
	return c
}

func (m *memory) initialGlobal(g *ir.Global, size uint64) contents {
	cached := &m.program.globals[g.ID].initial[bit(m.exact)]
	if *cached != nil {
		return **cached
	}
	c := newContents(size)
	if stream, ok := libc.StreamNamed(g.Name); ok && g.IsDeclaration() && g.ValueType.IsPtr() {
		m.encode(Bits(g.ValueType, uint64(stream)), &c, 0)
	} else if g.Init != nil {
		(&alu{memory: m}).initialise(g.Init, &c, 0)
	}
	if g.Init == nil || !g.Init.IsSymbolic() {
		*cached = &c
	}
	return c
}

// addressOf fixes an object's address, if need be. It is no better aligned than it has to be,
// so that a claim of more shows up.
func (m *memory) addressOf(o *Object) uint64 {
	if o.address != 0 {
		return o.address
	}
	align := o.align
	if o.Kind == CodeObject {
		align = max(align, 16)
	}
	o.address = ir.AlignUp(max(m.next, firstAddress), 2*align) + align
	m.next = o.address + o.Size + 1
	if width := m.width(ir.Ptr); m.next < o.address || m.next > mask(max(width, 32)) {
		inconclusive("out of addresses")
	}
	if len(m.placed) == cap(m.placed) && len(m.placed) > quarantine {
		m.placed = slices.Grow(slices.DeleteFunc(m.placed, func(o *Object) bool { return o.dead }), len(m.placed)/2)
	}
	m.placed = append(m.placed, o)
	return o.address
}

// hasAddress reports whether the run may rely on the object's address.
func (m *memory) hasAddress(o *Object) bool { return m.exact || o.address != 0 }

// resolve turns an offset from an object into what is known of the address.
func (m *memory) resolve(w Word, width int) Word {
	if w.Object == 0 {
		return w
	}
	m.object(w.Object).root.resolved = true
	return m.addressBits(w, width)
}

// addressBits is resolve for the interpreter's own checks, whose result the program does not see.
func (m *memory) addressBits(w Word, width int) Word {
	if w.Object == 0 {
		return w
	}
	o := m.object(w.Object).root
	if w.Object = 0; m.exact {
		base := m.addressOf(o)
		other := (base + (w.Bits ^ w.Unknown)) & mask(width)
		if w.Bits = (base + w.Bits) & mask(width); w.Unknown != 0 {
			w.Unknown, w.Flags = w.Bits^other, Undef|twoValued
		}
		return w
	}
	base := Word{Bits: o.address}
	if o.address == 0 {
		base.Unknown = -o.align
	}
	sum := addKnown(base, w, 0, width)
	sum.Flags = w.Flags
	return sum
}

// locate turns a bare address into an offset from the object that lies there, if there is one.
func (m *memory) locate(w Word) Word {
	if w.Object != 0 || w.Bits == 0 || !w.IsConcrete() {
		return w
	}
	for i, b := range m.input.Buffers {
		if b.Address != 0 && w.Bits-b.Address <= b.Size {
			return Word{Bits: w.Bits - b.Address, Object: uint32(i + 1)}
		}
	}
	i, _ := slices.BinarySearchFunc(m.placed, w.Bits+1, func(o *Object, address uint64) int { return cmp.Compare(o.address, address) })
	if i > 0 && w.Bits-m.placed[i-1].address <= m.placed[i-1].Size {
		return Word{Bits: w.Bits - m.placed[i-1].address, Object: m.placed[i-1].id}
	}
	return w
}

// snapshot extends s with the objects that the words point into and, if deep, all that can be reached from those.
func (m *memory) snapshot(s Snapshot, words []Word, deep bool) Snapshot {
	include := func(id uint32, evenShared bool) {
		o := m.object(id).root
		if _, found := s.Find(o); !found && (evenShared || !o.Shared) && o.Kind != CodeObject && !o.dead && !o.dormant && !o.barred &&
			(o.data != nil || o.Size <= largestUnread) && len(s) < mostRegions+len(m.changed) {
			s = append(s, m.region(o))
		}
	}
	for _, w := range words {
		if w.Object != 0 {
			include(w.Object, true)
		}
	}
	for i := 0; deep && i < len(s); i++ {
		for at, p := range s[i].pieces {
			if p.object() != 0 && p.index() == 0 && s[i].state[at]&pieceByte != 0 {
				include(p.object(), false)
			}
		}
	}
	return s
}

// Snapshots leave out untouched objects above one size, and stop following pointers at some point.
const (
	largestUnread = 1 << 12
	mostRegions   = 64
)

func (m *memory) region(o *Object) Region {
	if o.dead {
		return Region{Object: o, Freed: true}
	}
	m.load(o)
	o.frozen, o.writeLimit = true, 0
	return Region{Object: o, contents: o.contents}
}

// changes is the snapshot, at the end of a run, of the shared objects that were written.
func (m *memory) changes() Snapshot {
	m.lastRegions = slices.Grow(m.lastRegions[:0], len(m.changed))
	for _, o := range m.changed {
		m.lastRegions = append(m.lastRegions, m.region(o))
	}
	return m.lastRegions
}
