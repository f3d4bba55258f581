package interp

import (
	"math/bits"
	"slices"

	"misfold/compiler/ir"
)

// Attributes such as readonly, noalias and captures speak of the pointers that are based on an argument.
// For the time of the call such an argument points at a view: a second identity of its object, which all
// pointers based on it inherit, and through which accesses are policed.

// scope is a call that has made promises about memory.
type scope struct {
	effects ir.MemoryEffects
	noFree  bool
	watches bool   // it must see every access
	born    uint64 // objects with a greater serial are its own
	views   []*Object
	handed  []*Object // the objects that its arguments point into
	written byteSet
}

// promises are what is said of one pointer argument.
type promises struct {
	denied                     ir.Access
	writeOnly, noAlias, noFree bool
	deadOnReturn, deadOnUnwind bool
	captures                   ir.Captures
	initializes                *ir.Attr
}

const capturesAll = ^ir.Captures(0)

type view struct {
	promises
	parent *Object
	scope  *scope // nil once the call is over
	start  uint64 // the argument's offset

	read, wrote           byteSet // through this view
	otherRead, otherWrote byteSet // past it
}

// byteSet has a bit for each byte, in chunks of 64.
type byteSet map[chunk]uint64

type chunk struct {
	object *Object
	index  uint64
}

func chunks(o *Object, at, size uint64) func(func(chunk, uint64) bool) {
	return func(yield func(chunk, uint64) bool) {
		for end := at + size; at < end; at = at/64*64 + 64 {
			if !yield(chunk{o, at / 64}, mask(int(min(end-at, 64)))<<(at%64)) {
				return
			}
		}
	}
}

func (s *byteSet) add(o *Object, at, size uint64) {
	if *s == nil {
		*s = byteSet{}
	}
	for c, bits := range chunks(o, at, size) {
		(*s)[c] |= bits
	}
}

// meets reports whether the set has some of the bytes, and whether it has all.
func (s byteSet) meets(o *Object, at, size uint64) (some, all bool) {
	all = true
	for c, bits := range chunks(o, at, size) {
		some, all = some || s[c]&bits != 0, all && s[c]&bits == bits
	}
	return some, all
}

func (c *call) promises(i int) promises {
	p := promises{captures: capturesAll}
	site, callee := c.lists()
	for _, attrs := range [...]ir.Attrs{site.Param(i), callee.Param(i)} {
		for j := range attrs {
			switch a := &attrs[j]; a.Name {
			case ir.ReadNone:
				p.denied = ir.ReadWrite
			case ir.ReadOnly:
				p.denied |= ir.Write
			case ir.WriteOnly:
				p.writeOnly = true
			case ir.NoAlias:
				p.noAlias = true
			case ir.NoFree:
				p.noFree = true
			case ir.DeadOnReturn:
				p.deadOnReturn, p.deadOnUnwind = true, true
			case ir.DeadOnUnwind:
				p.deadOnUnwind = true
			case ir.CapturesAttr:
				p.captures &= ir.Captures(a.Int) | ir.Captures(a.Int)<<ir.CapturesRetShift
			case ir.Initializes:
				p.initializes = a
			}
		}
	}
	return p
}

// Deep recursion and long runs would drown in scopes and views. Beyond these a target run stops checking new promises.
const (
	mostScopes = 32
	mostViews  = 1 << 16
)

func (m *machine) openScope(c *call) {
	site, callee := c.lists()
	effects := c.traits.effects
	limited := effects.At(ir.ArgMem)&effects.At(ir.OtherMem)&effects.At(ir.InaccessibleMem) != ir.ReadWrite
	if !limited && !c.traits.noFree && len(site.Params)+len(callee.Params) == 0 || m.isObserver(c) {
		return
	}
	if len(m.scopes) >= mostScopes || len(m.objects) > mostViews {
		if !m.exact {
			inconclusive("calls with promises are nested too deeply")
		}
		return
	}
	s := scope{effects: effects, noFree: c.traits.noFree, born: c.born}
	s.watches = effects.At(ir.ArgMem)&effects.At(ir.OtherMem) != ir.ReadWrite
	for i := range c.args {
		if arg := &c.args[i]; arg.Type.Scalar().IsPtr() || arg.Type.IsAggregate() {
			*arg = m.temporary(*arg)
			m.handOver(&s, c, i)
		}
	}
	if limited || s.noFree || len(s.views) > 0 {
		c.scope = new(s)
		for _, o := range s.views {
			o.view.scope = c.scope
		}
		m.scopes, m.watching = append(m.scopes, c.scope), m.watching+int(bit(s.watches))
	}
}

// handOver points an argument at a view, if it needs one.
func (m *machine) handOver(s *scope, c *call, i int) {
	p := c.promises(i)
	for lane := range c.args[i].Lanes {
		w := m.locate(lane.Words[0])
		if !lane.Type.IsPtr() || w.Object == 0 {
			if !m.exact && p.captures == 0 && c.callee != nil && i < len(c.callee.Params) && isPlainlyCaptured(c.callee.Params[i]) {
				inconclusive("a pointer without an object is captured against a promise")
			}
			continue
		}
		parent := m.object(w.Object)
		if c.param(i, ir.Writable) != nil && parent.root.constant {
			undefined("a writable argument points at read-only memory")
		}
		if s.effects.At(ir.ArgMem) != s.effects.At(ir.OtherMem) {
			s.handed = append(s.handed, parent.root)
		}
		if p == (promises{captures: capturesAll}) && (m.exact || len(s.handed) == 0) {
			continue
		}
		for parent.view != nil && parent.view.scope == nil && parent.view.captures == capturesAll {
			parent = parent.view.parent
		}
		o := m.add(&Object{root: parent.root, Size: parent.Size, view: &view{promises: p, parent: parent, start: w.Bits}})
		s.views, s.watches = append(s.views, o), s.watches || p.noAlias
		w.Object = o.id
		lane.Words[0] = w
	}
}

// isPlainlyCaptured stands in for the policing of a pointer that can have no view, such as null.
func isPlainlyCaptured(p *ir.Value) bool {
	return slices.ContainsFunc(p.Users, func(user *ir.Value) bool {
		return user.Op == ir.OpPtrToInt || user.Op == ir.OpRet || user.Op == ir.OpStore && user.Args[0] == p ||
			user.Op == ir.OpGEP && p.Op == ir.OpParam && isPlainlyCaptured(user)
	})
}

// views visits the views that a pointer goes through, the latest first.
func (o *Object) views(yield func(*view) bool) {
	for ; o.view != nil && yield(o.view); o = o.view.parent {
	}
}

func (o *Object) goesThrough(wanted func(*view) bool) bool {
	for v := range o.views {
		if wanted(v) {
			return true
		}
	}
	return false
}

// allows is the access that a scope's memory attribute grants to a pointer.
// A target run gives the benefit of the doubt as to which pointers are based on arguments.
func (m *machine) allows(s *scope, through *Object) ir.Access {
	o := through.root
	switch {
	case o.serial > s.born || o.constant && o.Kind == GlobalObject:
		return ir.ReadWrite
	case m.exact && slices.Contains(s.handed, o):
		return s.effects.At(ir.ArgMem) | s.effects.At(ir.OtherMem)
	case through.goesThrough(func(v *view) bool { return v.scope == s }) && len(s.handed) > 0:
		return s.effects.At(ir.ArgMem)
	}
	return s.effects.At(ir.OtherMem)
}

// allows is the access that a view grants.
func (v *view) allows() ir.Access {
	switch kept := v.captures & ir.CapturesProvenance; {
	case v.scope != nil:
		return ir.ReadWrite &^ v.denied
	case kept == 0:
		return ir.NoAccess
	case kept == ir.CapturesReadProvenance:
		return ir.Read
	}
	return ir.ReadWrite
}

// police holds an access to the promises in force. It reports false for a read that yields poison.
func (m *machine) police(through *Object, at, size uint64, how ir.Access, bare bool) (visible bool) {
	if bare && !m.exact {
		inconclusive("an access through a bare address, under promises about memory")
	} else if bare {
		return true
	}
	o, visible := through.root, true
	m.spend(1 + size/64)
	hideUnless := func(written byteSet, promise string) {
		if some, all := written.meets(o, at, size); !all && !m.exact {
			undefined("a read breaks " + promise)
		} else if !some && !m.isReadingInvariant() {
			visible = false
		}
	}
	for v := range through.views {
		switch {
		case v.allows()&how == 0 && v.scope == nil:
			undefined("an access through a pointer that was not to be captured")
		case v.allows()&how == 0:
			undefined("a " + verb(how) + " through an argument that is " + either(v.denied == ir.Write, "readonly", "readnone"))
		case v.scope == nil:
		case how == ir.Write && (v.noAlias || v.writeOnly || v.deadOnUnwind || v.initializes != nil):
			v.wrote.add(o, at, size)
		case how == ir.Read && (v.writeOnly || v.initializes != nil && v.isToInitialise(at, size, m.exact)):
			hideUnless(v.wrote, "writeonly or initializes")
		}
	}
	for _, s := range m.scopes {
		switch allowed := m.allows(s, through); {
		case how == ir.Write && allowed&ir.Write == 0:
			undefined("a write breaks a memory attribute")
		case how == ir.Write && allowed == ir.Write:
			s.written.add(o, at, size)
		case how == ir.Read && allowed&ir.Read == 0:
			hideUnless(s.written, "a memory attribute")
		}
		for _, guarded := range s.views {
			if v := guarded.view; v.noAlias && guarded.root == o {
				v.checkAliasing(through.goesThrough(func(other *view) bool { return other == v }), o, at, size, how)
			}
		}
	}
	return visible
}

// isReadingInvariant reports whether metadata may make the running load count as one of a constant.
func (m *machine) isReadingInvariant() bool {
	return m.top != nil && m.top.pc >= 0 && isTagged(m.top.fn.code[m.top.pc].v)
}

// isToInitialise reports whether some of the bytes, or if wholly is set all of them, lie in a range of initializes.
func (v *view) isToInitialise(at, size uint64, wholly bool) bool {
	from, to := int64(at-v.start), int64(at-v.start+size)
	for pair := range slices.Chunk(v.initializes.Bounds, 2) {
		if low, high := pair[0].Int64(), pair[1].Int64(); low <= from && to <= high || !wholly && from < high && low < to {
			return true
		}
	}
	return false
}

// checkAliasing enforces noalias: bytes that change during the call are reached only through the argument, or only past it.
func (v *view) checkAliasing(based bool, o *Object, at, size uint64, how ir.Access) {
	mine, theirRead, theirWrote := [...]*byteSet{&v.read, &v.wrote}, v.otherRead, v.otherWrote
	if !based {
		mine, theirRead, theirWrote = [...]*byteSet{&v.otherRead, &v.otherWrote}, v.read, v.wrote
	}
	mine[bit(how == ir.Write)].add(o, at, size)
	wrote, _ := theirWrote.meets(o, at, size)
	if read, _ := theirRead.meets(o, at, size); wrote || read && how == ir.Write {
		undefined("noalias does not hold")
	}
}

func (m *machine) closeScope(s *scope, result Value, unwinding bool) {
	if s == nil {
		return
	}
	m.scopes, m.watching = m.scopes[:len(m.scopes)-1], m.watching-int(bit(s.watches))
	for i, w := range result.Words {
		if w.Object == 0 {
			continue
		}
		if v := m.object(w.Object).view; v != nil && v.scope == s {
			if returned := v.captures >> ir.CapturesRetShift; returned == 0 {
				undefined("a pointer is returned that was not to be captured")
			} else if returned&ir.CapturesProvenance != 0 {
				result.Words[i].Object = v.parent.id
			}
		}
	}
	for _, o := range s.views {
		v := o.view
		if !o.root.dead && !o.root.constant {
			m.discard(o.root, v, unwinding)
		}
		*v = view{promises: promises{captures: v.captures}, parent: v.parent}
		if v.captures == 0 {
			m.retired = append(m.retired, o.id)
		}
	}
}

// discard takes away what a caller may not rely on after a call.
func (m *machine) discard(o *Object, v *view, unwinding bool) {
	wipe := func(at uint64, flags Flags) {
		m.open(o, ir.Write)
		o.mark(at, 1, flags)
	}
	if v.initializes != nil && !unwinding {
		for pair := range slices.Chunk(v.initializes.Bounds, 2) {
			from, size := v.start+pair[0].Bits, pair[1].Bits-pair[0].Bits
			if !o.holds(from, size) {
				continue
			}
			for c, bits := range chunks(o, from, size) {
				eachBit(bits&^v.wrote[c], func(i uint64) { wipe(c.index*64+i, Undef) })
			}
		}
	}
	if v.deadOnReturn || v.deadOnUnwind && unwinding {
		for c, bits := range v.wrote {
			eachBit(bits, func(i uint64) { wipe(c.index*64+i, Poison) })
		}
	}
}

func eachBit(set uint64, visit func(uint64)) {
	for ; set != 0; set &= set - 1 {
		visit(uint64(bits.TrailingZeros64(set)))
	}
}

// checkNothingCaptured looks for pointers that were left in shared memory against a promise.
func (m *machine) checkNothingCaptured(s Snapshot) {
	for _, r := range s {
		for at, p := range r.pieces {
			if p.object() != 0 && r.state[at]&pieceByte != 0 && r.Object.Shared &&
				m.object(p.object()).goesThrough(func(v *view) bool { return v.captures&(1<<ir.CapturesRetShift-1) == 0 }) {
				undefined("a pointer is stored that was not to be captured")
			}
		}
	}
}

// checkFree holds the release of an object to the promises in force.
func (m *machine) checkFree(through *Object) {
	o := through.root
	broken := through.goesThrough(func(v *view) bool { return v.noFree || v.allows()&ir.Write == 0 })
	for _, s := range m.scopes {
		broken = broken || s.noFree && o.serial <= s.born || m.allows(s, through)&ir.Write == 0
	}
	if broken {
		undefined("memory is freed against an attribute")
	}
	if !m.exact && (o.pinned || o.Shared && slices.ContainsFunc(m.scopes, func(s *scope) bool {
		return slices.ContainsFunc(s.views, func(v *Object) bool { return v.view.noAlias && v.root == o && v != through })
	})) {
		inconclusive("memory is freed that an attribute may be relying on")
	}
}

// permitted is the access that all promises in force leave to a pointer.
func (m *machine) permitted(through *Object) ir.Access {
	if through.root.barred {
		return ir.NoAccess
	}
	access := ir.ReadWrite
	for v := range through.views {
		if access &= v.allows(); v.writeOnly {
			access &^= ir.Read
		}
	}
	for _, s := range m.scopes {
		access &= m.allows(s, through)
	}
	return access
}

// permittedAt is the access that all memory attributes in force leave to a location.
func (m *machine) permittedAt(l ir.Location) ir.Access {
	access := ir.ReadWrite
	for _, s := range m.scopes {
		access &= s.effects.At(l)
	}
	return access
}
