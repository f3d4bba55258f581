package interp

import (
	"fmt"
	"slices"

	"misfold/compiler/ir"
)

// A function without a body is an observer. What it does follows from the input's seed and, if the call
// is ordered, its place among the ordered calls, or otherwise from its arguments. It must act alike on a
// program and on any correct optimisation of it, so it never lets the size or identity of a local object matter.

// IsObserver reports whether a function is played by an observer: it has no body, and is neither
// an intrinsic nor a library function that LLVM knows.
func IsObserver(f *ir.Func) bool {
	l := libraryOf(f)
	return f.IsDeclaration() && !l.known && !l.intrinsic
}

func (m *machine) isObserver(c *call) bool {
	return c.callee == nil || c.callee.IsDeclaration() && !c.callee.library.known
}

const (
	observerFuel = 40
	mostCalls    = 1 << 13
	endingCalls  = 3 // the call that exits or unwinds is among this many
)

// observation is an observer at work.
type observation struct {
	*machine
	*Call
	c       *call
	hash    uint64
	conduct uint64
	unknown bool // the source run cannot tell what the hash should be
	handed  []handedPointer
}

type handedPointer struct {
	promises
	index   int
	pointer Value
	through *Object // nil unless it is concrete and points into an object
	at      uint64
	access  ir.Access
}

// observe plays a function without a body, and reports whether it throws.
func (m *machine) observe(c *call, name string, out Value) (throws bool) {
	if m.spend(observerFuel); len(m.outcome.Calls) >= mostCalls {
		panic(&stop{ending: OutOfFuel, reason: "too many calls"})
	}
	m.outcome.Calls = append(m.outcome.Calls, Call{Callee: name, Unseen: c.callee == nil})
	o := observation{machine: m, Call: &m.outcome.Calls[len(m.outcome.Calls)-1], c: c, hash: mixText(m.input.Seed, name)}
	for _, arg := range c.args {
		arg = arg.Clone()
		if o.Args = append(o.Args, arg); m.exact {
			m.pickBits(arg)
		}
	}
	state := o.restrain(c.traits.effects.At(ir.InaccessibleMem), m.permittedAt(ir.InaccessibleMem))
	others := o.restrain(c.traits.effects.At(ir.OtherMem), m.permittedAt(ir.OtherMem))
	o.Ordered = state == ir.ReadWrite || c.traits.noReturn
	o.note(uint64(state)<<3 | uint64(others)<<1 | bit(c.traits.noReturn))
	o.findPointers()
	if o.Ordered || state&ir.Read != 0 {
		o.hash = mix(o.hash, uint64(m.events))
	}
	if o.Ordered {
		o.Sees = others&ir.Read != 0
		o.look()
		if throws = o.end(); !throws {
			o.writeElsewhere(others)
		}
	} else {
		o.hashArguments()
	}
	if !throws {
		o.writeThroughArguments()
		o.answer(out)
		o.Answer = out.Clone()
	}
	o.Conduct = o.conduct
	return throws
}

// note adds to the digest of what shaped the call.
func (o *observation) note(fact uint64) { o.conduct = mix(o.conduct, fact) }

// holdBack is called where a callee would break what its callers have promised.
func (o *observation) holdBack() {
	if o.options.Unrestrained {
		panic(&stop{Undefined, "an attribute promises what a function without a body need not keep", "@" + o.Callee})
	}
	o.outcome.Restrained = true
}

// restrain cuts an access down to what is permitted.
func (o *observation) restrain(wanted, permitted ir.Access) ir.Access {
	if wanted&^permitted != 0 {
		o.holdBack()
	}
	return wanted & permitted
}

func (o *observation) findPointers() {
	for i, arg := range o.Args {
		if !arg.Type.Scalar().IsPtr() && !arg.Type.IsAggregate() {
			continue
		}
		p := o.c.promises(i)
		wanted := o.c.traits.effects.At(ir.ArgMem) &^ p.denied
		if p.writeOnly || p.initializes != nil {
			wanted &^= ir.Read
		}
		if o.c.param(i, ir.ByVal) != nil {
			wanted, p.captures, p.initializes = wanted&ir.Read, 0, nil
		}
		o.note(uint64(p.captures)<<8 | uint64(wanted)<<2 | bit(p.initializes != nil)<<1 | bit(p.deadOnReturn))
		for lane := range arg.Lanes {
			if lane.Type.IsPtr() {
				o.handed = append(o.handed, o.take(handedPointer{promises: p, index: i, pointer: lane, access: wanted}))
			}
		}
	}
}

// take works out what the callee may do with a pointer.
func (o *observation) take(h handedPointer) handedPointer {
	w := o.locate(h.pointer.Words[0])
	if w.Object == 0 || !w.IsConcrete() {
		return h
	}
	h.through, h.at = o.object(w.Object), w.Bits
	wanted := h.access
	if root := h.through.root; root.constant || root.dead || root.dormant || root.Kind == CodeObject {
		wanted &= ir.Read
	}
	if h.access = o.restrain(wanted, o.permitted(h.through)); h.access != wanted {
		o.note(uint64(h.access))
	}
	if o.Ordered && h.captures&ir.CapturesProvenance != 0 &&
		h.through.goesThrough(func(v *view) bool { return v.scope != nil && v.captures&ir.CapturesProvenance == 0 }) {
		o.holdBack()
		h.captures = 0
		o.note(uint64(h.index))
	}
	return h
}

// isUsable reports whether the pointer points at a byte that exists.
func (h *handedPointer) isUsable() bool {
	if h.through == nil {
		return false
	}
	o := h.through.root
	return h.at < o.Size && !o.dead && !o.dormant && o.Kind != CodeObject
}

// look records the memory that an ordered call can read.
func (o *observation) look() {
	var readable []Word
	hide := func(object *Object) {
		if _, found := o.Memory.Find(object); !found {
			o.Memory = append(o.Memory, Region{Object: object, Hidden: true})
		}
	}
	for _, h := range o.handed {
		if h.through != nil && h.initializes != nil {
			hide(h.through.root)
		} else if h.through != nil && h.access&ir.Read != 0 {
			readable = append(readable, Word{Object: h.through.id})
		}
	}
	for _, s := range o.scopes {
		for _, v := range s.views {
			if v.view.noAlias && !slices.Contains(readable, Word{Object: v.id}) {
				hide(v.root)
			}
		}
	}
	if o.Sees {
		for _, object := range o.changed {
			readable = append(readable, Word{Object: object.id})
		}
	}
	o.Memory = o.snapshot(o.Memory, readable, o.Sees)
	o.spend(uint64(len(o.Memory)) * 8)
}

// end lets an ordered call exit, or reports that it throws.
func (o *observation) end() (throws bool) {
	chosen := uint64(o.events) == o.input.Seed%endingCalls
	o.events++
	t := o.c.traits
	if chosen && o.input.Conduct&Unwinds != 0 && !t.noUnwind {
		if o.Ends = o.mayUnwind(); o.Ends {
			o.note(uint64(Unwound))
			return true
		}
		o.holdBack()
	}
	if chosen && o.input.Conduct&Exits != 0 && !t.willReturn {
		if o.Ends = !o.mustReturn(); !o.Ends {
			o.holdBack()
		}
	}
	if t.noReturn && t.willReturn {
		inconclusive("a call that can only unwind")
	}
	if o.Ends = o.Ends || t.noReturn; o.Ends {
		o.Conduct = mix(o.conduct, uint64(Exited))
		o.exit(Exited, 0)
	}
	return false
}

// mayUnwind reports whether an exception would reach an invoke, or leave the first function, without breaking nounwind.
func (m *machine) mayUnwind() bool {
	for _, fr := range slices.Backward(m.frames) {
		if fr.fn.code[fr.pc].v.Op == ir.OpInvoke {
			return true
		} else if fr.traits.noUnwind {
			return false
		}
	}
	return true
}

// hashArguments makes an unordered call a function of its arguments, and of the first byte that each points at.
func (o *observation) hashArguments() {
	add := func(w Word) {
		o.hash, o.unknown = mix(o.hash, w.Bits), o.unknown || !w.IsConcrete()
	}
	for _, arg := range o.Args {
		for lane := range arg.Lanes {
			for _, w := range lane.Words {
				if !lane.Type.IsPtr() {
					add(o.resolve(w, lane.Type.Bits))
				} else if w = o.locate(w); w.Object == 0 || !w.IsConcrete() {
					add(w)
				}
			}
		}
	}
	for _, h := range o.handed {
		if h.through == nil {
			continue
		}
		root := h.through.root
		if root.Shared && h.captures != 0 && o.c.traits.effects.Anywhere()&ir.Write == 0 {
			o.hash = mix(mixText(o.hash, root.Name), h.at)
		}
		if h.access&ir.Read != 0 && h.isUsable() {
			o.open(root, ir.Read)
			add(o.byteAt(&root.contents, h.at))
		} else if h.access&ir.Read != 0 && !root.Shared {
			o.unknown = true
		}
	}
	o.unknown = o.unknown && !o.exact
}

// store is a write by the callee.
func (o *observation) store(p Value, size, hash uint64) {
	c, at := o.reach(p, size, 1, ir.Write)
	if o.spend(size / 64); o.unknown {
		c.mark(at, size, Undef|MaybePoison)
		o.writes = append(o.writes, write{})
		return
	}
	data := make([]byte, size)
	repeat(data, byte(hash)|1, 0, 0, 0)
	c.setBytes(at, data)
	o.writes = append(o.writes, write{o.outcome.Object(o.locate(p.Words[0])), at, data})
}

// writeThroughArguments fills what the attributes say is initialised, and otherwise at most the first byte.
func (o *observation) writeThroughArguments() {
	for i, h := range o.handed {
		hash := mix(o.hash, uint64(i))
		result := o.c.param(h.index, ir.SRet)
		optional := !h.deadOnReturn && (o.input.Conduct&Writes != 0 || !o.Ordered)
		switch {
		case h.access&ir.Write == 0 || !optional && h.initializes == nil && result == nil:
		case !h.pointer.IsConcrete() && !o.exact:
			inconclusive("a function without a body gets a pointer that is not concrete")
		case h.initializes != nil:
			for pair := range slices.Chunk(h.initializes.Bounds, 2) {
				o.note(pair[0].Bits<<32 ^ pair[1].Bits)
				o.store(o.plus(h.pointer, pair[0].Bits), pair[1].Bits-pair[0].Bits, hash)
			}
		case !h.isUsable():
		case result != nil:
			o.store(h.pointer, o.layout.Size(result.Type), hash)
		default:
			o.store(h.pointer, 1, hash)
			if o.Ordered && h.captures&ir.CapturesProvenance == ir.CapturesProvenance && len(o.held) < mostHeld {
				o.held = append(o.held, Word{Bits: h.at, Object: h.through.id})
			}
		}
	}
}

const mostHeld = 4

// writeElsewhere changes some of the shared variables, and what earlier calls were handed.
func (o *observation) writeElsewhere(others ir.Access) {
	if others&ir.Write == 0 || o.input.Conduct&Writes == 0 {
		return
	}
	for i, w := range o.held {
		h := o.take(handedPointer{pointer: Value{ir.Ptr, []Word{w}}, access: ir.Write})
		if o.note(1); h.access != 0 && h.isUsable() && !h.through.goesThrough(func(v *view) bool { return v.scope == nil }) {
			o.store(h.pointer, 1, mix(o.hash, ^uint64(i)))
		}
	}
	o.spend(uint64(len(o.program.shared)))
	for _, g := range o.program.shared {
		if hash := mixText(o.hash, g.Name); hash>>63 != 0 && !g.ValueType.IsPtr() {
			if object := o.object(globalID(g)); 0 < object.Size && object.Size <= largestUnread {
				o.store(pointerTo(object, 0), 1, hash)
			}
		}
	}
}

func (o *observation) answer(out Value) {
	fresh := o.c.resultHas(ir.NoAlias)
	o.note(bit(fresh)<<1 | bit(o.c.same.Type != nil))
	switch {
	case o.c.same.Type != nil:
		copy(out.Words, o.c.same.Words)
	case o.unknown:
		o.anything(out, Undef|MaybePoison)
	case o.input.Conduct&Poisons != 0 && o.hash>>62 == 0:
		fill(out.Words, Word{Flags: Poison})
	default:
		hash := o.hash
		for lane := range out.Lanes {
			for i := range lane.Words {
				hash = mix(hash, 0)
				lane.Words[i] = Word{Bits: arbitrary(hash, lane.Type) & mask(nominalWidth(lane.Type)-64*i)}
			}
			if lane.Type.IsPtr() {
				lane.Words[0] = o.pointerAnswer(hash, lane.Type, fresh)
			} else if lane.Type.Bits == 0 {
				lane.Words[0] = Word{}
			}
		}
	}
}

const foreignSize = 1 << 10

// pointerAnswer is null, an argument, or memory that belongs to the callee.
func (o *observation) pointerAnswer(hash uint64, t *ir.Type, fresh bool) Word {
	choice := hash % 8
	if choice == 0 {
		return Word{}
	}
	for _, h := range o.handed {
		if choice <= 2 && !fresh && h.pointer.Type == t && h.captures == capturesAll && h.denied == 0 {
			return h.pointer.Words[0]
		}
	}
	name := fmt.Sprintf("&answer.%x", hash>>40)
	object := o.named(name)
	if object == nil || fresh {
		object = o.allocate(ForeignObject, foreignSize, BufferAlign, o.c.site)
		object.made = &Buffer{Data: []byte{byte(hash >> 8 & 7), 0, 0, 0, byte(hash >> 16), 0, 0, 0}, Link: int(object.id)}
		if !fresh {
			object.made.Slots = -(hash >> 24 & 1)
			o.share(object, name)
		}
	}
	return Word{Bits: bit(choice == 3), Object: object.id}
}
