package interp

import (
	"math/bits"
	"runtime"
	"strings"

	"misfold/compiler/ir"
)

// pureIntrinsic evaluates an intrinsic that only computes. It reports whether it knows this one.
func (a *alu) pureIntrinsic(k *operation, v *ir.Value, out Value, args []Value) bool {
	switch id := k.id; {
	case id == ir.PtrMask:
		for i := range out.Type.Lanes() {
			a.maskPointer(out.lane(i), args[0].lane(i), args[1].lane(i))
		}
	case id.IsLanewise() || id == ir.PowI:
		a.pure(k, v, out, args)
	case isOverflow(id):
		op, _ := underlying(id)
		x, y, flag := a.picked(args[0]), a.picked(args[1]), *k
		flag.to = ir.I1
		a.lanewise(uniform(op, 0, 0, k.from), out.Element(0), x, y)
		a.lanewise(&flag, out.Element(1), x, y)
	case ir.ReduceAdd <= id && id <= ir.ReduceFMul:
		a.reduce(reducer(id, k.flags, out.Type), out, args)
	case id == ir.Expect || id == ir.ExpectWithProbability || id == ir.ThreadLocalAddress:
		copy(out.Words, args[0].Words)
	case id == ir.VectorReverse:
		copy(out.Words, gathered(out.Type.Len, args[0], args[0], func(i int) int { return out.Type.Len - 1 - i }).Words)
	case id == ir.VectorExtract || id == ir.VectorInsert:
		moveSubvector(out, args)
	case id == ir.ActiveLaneMask:
		for i := range out.Type.Len {
			index := a.intrinsicOf(ir.UAddSat, args[0], Bits(args[0].Type, min(uint64(i), mask(k.width))))
			copy(out.lane(i).Words, a.compare(ir.ULT, index, args[1]).Words)
		}
	case (id == ir.ObjectSize || id == ir.IsConstant) && !a.exact:
		a.anything(out, 0) // the answer depends on how much the compiler can see
	case id == ir.ObjectSize:
		copy(out.Words, signedBits(out.Type, int64(args[1].Uint64())-1).Words)
	case id == ir.IsConstant:
		out.Words[0] = Word{}
	case id == ir.NotIntrinsic:
		name := stem(v.Callee().Name)
		if plain, ok := strings.CutPrefix(name, "experimental.constrained."); ok {
			return a.constrained(*k, plain, v, out, args)
		}
		return a.namedIntrinsic(name, out, args)
	default:
		return false
	}
	return true
}

// constrained is the plain operation, in the default rounding mode. Nothing here can see the exception flags.
func (a *alu) constrained(k operation, name string, v *ir.Value, out Value, args []Value) bool {
	if op := ir.OpNamed(strings.Replace(name, "fcmps", "fcmp", 1)); op.IsPure() && name != "trunc" {
		k.op = op
	} else if k.id = ir.IntrinsicNamed("llvm." + name); !k.id.IsLanewise() {
		return false
	}
	for _, arg := range v.CallArgs() {
		if arg.Op != ir.OpMetadata {
			continue
		}
		args = args[:len(args)-1]
		text := arg.Metadata().Text
		if pred, ok := ir.PredNamed(ir.OpFCmp, text); ok {
			k.pred = pred
		} else if strings.HasPrefix(text, "round.") && text != "round.tonearest" && text != "round.dynamic" {
			inconclusive("no model of other rounding modes")
		}
	}
	a.pure(&k, v, out, args)
	return true
}

func moveSubvector(out Value, args []Value) {
	whole, part := args[0], out
	if len(args) == 3 {
		copy(out.Words, whole.Words)
		whole, part = out, args[1]
	}
	at := args[len(args)-1].Uint64() * uint64(wordCount(whole.Type.Elem))
	switch {
	case at+uint64(len(part.Words)) > uint64(len(whole.Words)):
		inconclusive("a subvector beyond vscale 1")
	case len(args) == 3:
		copy(whole.Words[at:], part.Words)
	default:
		copy(part.Words, whole.Words[at:])
	}
}

// stem is an intrinsic's name without "llvm." and without the suffixes that spell types.
func stem(name string) string {
	name = strings.TrimPrefix(name, "llvm.")
	for {
		dot := strings.LastIndexByte(name, '.')
		if dot < 0 || !isTypeSuffix(name[dot+1:]) {
			return name
		}
		name = name[:dot]
	}
}

func isTypeSuffix(word string) bool {
	digit := strings.IndexAny(word, "0123456789")
	return digit >= 0 && strings.Contains("||i|f|p|v|a|bf|nxv|ppcf|", "|"+word[:digit]+"|")
}

// namedIntrinsic is pureIntrinsic for those that package ir has no number for.
func (a *alu) namedIntrinsic(name string, out Value, args []Value) bool {
	var result Value
	switch lanes := out.Type.Lanes(); name {
	case "vscale":
		result = Bits(out.Type, 1)
	case "stepvector", "experimental.stepvector":
		result = out
		for i := range lanes {
			copy(out.lane(i).Words, Bits(out.Type.Elem, uint64(i)).Words)
		}
	case "ssa.copy", "arithmetic.fence", "annotation", "ptr.annotation", "launder.invariant.group", "strip.invariant.group":
		result = args[0]
	case "experimental.cttz.elts":
		x := args[0]
		if result = Bits(out.Type, uint64(x.Type.Len)); args[1].Uint64() != 0 {
			result = PoisonOf(out.Type)
		}
		for i := x.Type.Len - 1; i >= 0; i-- {
			result = a.selected(a.compare(ir.NE, x.lane(i), Zero(x.Type.Elem)), Bits(out.Type, uint64(i)), result)
		}
		if !a.exact && x.MayBePoison() {
			taint(result, MaybePoison)
		}
	case "vector.interleave2":
		result = gathered(lanes, args[0], args[1], func(i int) int { return i/2 + i%2*lanes/2 })
	case "vector.deinterleave2":
		half := func(odd int) Value {
			return gathered(args[0].Type.Len/2, args[0], args[0], func(i int) int { return 2*i + odd })
		}
		result = Compose(out.Type, []Value{half(0), half(1)})
	default:
		family, known := strings.CutPrefix(name, "x86.")
		if known {
			result, known = a.x86(family, out.Type, args)
		}
		if !known {
			return false
		}
	}
	copy(out.Words, result.Words)
	return true
}

func isMemoryIntrinsic(id ir.Intrinsic) bool { return ir.MemCpy <= id && id <= ir.MemSetInline }

func (m *machine) intrinsic(c *call, in *instr, out Value, operands []Value) {
	v, args := c.site, c.args
	if in.id == ir.NotIntrinsic {
		defer refuseMisdeclared(c.callee.Name)
	}
	if m.pureIntrinsic(&in.operation, v, out, args) {
		return
	}
	switch id := in.id; {
	case isMemoryIntrinsic(id):
		m.memoryIntrinsic(id, v, args)
	case ir.MaskedLoad <= id && id <= ir.MaskedCompressStore:
		m.masked(id, c, out)
	case id == ir.LifetimeStart || id == ir.LifetimeEnd:
		m.lifetime(args[len(args)-1], id == ir.LifetimeEnd)
	case id == ir.Assume:
		m.assume(v, args[0], operands[1+len(args):])
	case id == ir.VAStart:
		m.startVariadic(c)
	case id == ir.VACopy:
		m.copyMemory(args[0], args[1], m.variadicABI().listSize, true)
		m.noteVAList(args[0])
	case id == ir.StackSave:
		out.Words[0] = Word{Object: m.stackObject(0, 1, v).id}
		c.firstCopy = len(m.allocas) // the mark outlives this call
	case id == ir.StackRestore:
		m.restoreStack(c, args[0])
	case id == ir.Trap || id == ir.UBSanTrap:
		m.exit(Aborted, trapStatus)
	case id == ir.GCRelocate:
		copy(out.Words, m.relocated(v, args[2].Uint64()).Words)
	case id == ir.DoNothing, id == ir.SideEffect, id == ir.NoAliasScopeDecl, id == ir.AArch64Hint, id == ir.VAEnd, id == ir.Prefetch:
	default:
		m.namedEffect(c, stem(c.callee.Name), out)
	}
}

// refuseMisdeclared turns a fault into a refusal. The verifier does not know the signatures of the intrinsics
// that are found by name, so a file may declare them with too few operands or with the wrong types.
func refuseMisdeclared(name string) {
	switch r := recover().(type) {
	case nil:
	case runtime.Error:
		unsupported("the signature of " + name)
	default:
		panic(r)
	}
}

// As a shell reports SIGILL.
const trapStatus = 128 + 4

// namedEffect runs an intrinsic that is not pure and that package ir has no number for.
func (m *machine) namedEffect(c *call, name string, out Value) {
	quadword := func(p Value) Value {
		aligned := Zero(p.Type)
		m.maskPointer(aligned, p, signedBits(m.layout.IndexType(p.Type), -16))
		return aligned
	}
	switch args := c.args; name {
	case "dbg.value", "dbg.declare", "dbg.label", "dbg.assign", "pseudoprobe", "var.annotation", "fake.use", "codeview.annotation":
	case "ppc.altivec.lvx", "ppc.altivec.lvxl":
		m.loadValue(out, quadword(args[0]), 1)
	case "ppc.altivec.stvx", "ppc.altivec.stvxl":
		m.storeValue(args[0], quadword(args[1]), 1)
	case "experimental.gc.statepoint":
		m.statepoint(c, out)
	default:
		inconclusive("no model of llvm." + name)
	}
}

func (m *machine) memoryIntrinsic(id ir.Intrinsic, v *ir.Value, args []Value) {
	size := m.number(args[2], "a length")
	if v.Attrs().Func.MemoryEffects().At(ir.ArgMem) != ir.ReadWrite && !m.exact {
		inconclusive("a memory attribute on a memory intrinsic")
	}
	m.outcome.VolatileBlocks = m.outcome.VolatileBlocks || args[len(args)-1].Uint64() != 0
	if m.noteRange(v, args[0], size, ir.Write); id >= ir.MemSet {
		m.setMemory(args[0], args[1].Words[0], size)
	} else {
		m.noteRange(v, args[1], size, ir.Read)
		m.copyMemory(args[0], args[1], size, id == ir.MemMove)
	}
}

// masked is a masked load or store, a gather or a scatter, or an expanding load or a compressing store.
func (m *machine) masked(id ir.Intrinsic, c *call, out Value) {
	args, data, pointerAt := c.args, out, 0
	loads := len(out.Words) > 0
	if loads {
		copy(out.Words, args[len(args)-1].Words)
	} else {
		data, pointerAt = args[0], 1
	}
	enabled, align, t := args[len(args)-1-int(bit(loads))], uint64(1), data.Type.Elem
	if a := c.param(pointerAt, ir.AlignAttr); a != nil {
		align = a.Int
	} else if len(args) == 4 {
		align = max(args[pointerAt+1].Uint64(), 1)
	}
	if m.width(t)%8 != 0 {
		unsupported("a masked access to lanes that are not whole bytes")
	}
	size, packed := uint64(m.width(t)/8), uint64(0)
	for i := range data.Type.Len {
		on := enabled.lane(i)
		if !on.IsConcrete() && !m.exact {
			inconclusive("a mask is not concrete")
		} else if on.Uint64() == 0 {
			continue
		}
		p, laneAlign := args[pointerAt].lane(i), align
		if id != ir.MaskedGather && id != ir.MaskedScatter {
			distance := uint64(i) * size
			if id >= ir.MaskedExpandLoad {
				distance, packed = packed, packed+size
			}
			p, laneAlign = m.plus(p, distance), uint64(1)<<bits.TrailingZeros64(align|distance)
		}
		if loads {
			m.loadValue(data.lane(i), p, laneAlign)
		} else {
			m.storeValue(data.lane(i), p, laneAlign)
		}
	}
}

// lifetime starts or ends that of an alloca. What older versions meant by it for other memory has no model.
func (m *machine) lifetime(p Value, ends bool) {
	w := p.Words[0]
	if w.Flags&Poison != 0 {
		return
	}
	o := m.outcome.Object(w)
	if o == nil || o.Kind != StackObject || o.dead || w.Bits != 0 || !w.IsConcrete() {
		if !m.exact {
			inconclusive("a lifetime marker on what is not the start of an alloca")
		}
		return
	}
	if o.dormant = ends; !ends && o.data != nil {
		m.open(o, ir.Write)
		m.spend(o.Size / 64)
		o.mark(0, o.Size, Undef)
	}
	o.setLimits()
}

func (m *machine) restoreStack(c *call, saved Value) {
	mark, _ := m.target(saved, "a saved stack")
	for i := len(m.allocas) - 1; i >= m.top.allocas; i-- {
		if m.allocas[i] == mark.root && mark.root.Size == 0 {
			c.firstCopy = i + 1 // the end of the call releases the rest
			return
		}
	}
	inconclusive("stackrestore of what stacksave did not give")
}

func (m *machine) assume(v *ir.Value, condition Value, operands []Value) {
	m.require(condition, "an assumption")
	for _, bundle := range v.Bundles() {
		args := operands[:bundle.Count]
		operands = operands[bundle.Count:]
		switch tag := bundle.Tag; {
		case tag == "ignore" || tag == "cold":
		case tag == "noundef" && len(args) == 1:
			requireWellDefined(args[0], "what is assumed to be noundef")
		case tag == "nonnull" && len(args) == 1:
			m.require(m.compare(ir.NE, args[0], Zero(args[0].Type)), "an assumption of nonnull")
		case tag == "dereferenceable" && len(args) == 2:
			if size := m.number(args[1], "an assumed size"); size > 0 {
				m.requireDereferenceable(args[0], size)
			}
		case tag == "align" && len(args) >= 2 && args[0].Type.IsPtr():
			m.assumeAligned(args)
		case tag == "separate_storage" && len(args) == 2 && !m.exact:
			first, _ := m.target(args[0], "an assumed pointer")
			if second, _ := m.target(args[1], "an assumed pointer"); first.root == second.root {
				undefined("an assumption of separate storage is false")
			}
		case !m.exact:
			inconclusive("no model of the assumption " + tag)
		}
	}
}

func (m *machine) require(condition Value, what string) {
	if !condition.IsConcrete() {
		mayBeUndefined(condition.Words[0], what)
	} else if condition.Uint64() == 0 {
		undefined(what + " is false")
	}
}

func (m *machine) assumeAligned(args []Value) {
	p, align := args[0].Words[0], m.number(args[1], "an assumed alignment")
	if !p.IsConcrete() {
		mayBeUndefined(p, "a pointer that is assumed to be aligned")
	}
	if len(args) > 2 {
		p.Bits -= m.number(args[2], "an assumed offset")
	}
	if bits.OnesCount64(align) != 1 {
		align = 0 // only null meets it
	}
	if m.misaligned(p, align) && (align != 0 || !m.exact) {
		undefined("an assumption of alignment is false")
	}
}

// statepoint calls its target. This collector never moves anything.
func (m *machine) statepoint(c *call, token Value) {
	const targetAt, countAt, firstArg = 2, 3, 5
	target := c.site.CallArgs()[targetAt].Global()
	if target == nil || target.Func == nil || !IsObserver(target.Func) || c.site.Op != ir.OpCall {
		inconclusive("no model of a statepoint that does not call an observer")
	}
	inner := &call{args: c.args[firstArg:][:c.args[countAt].Uint64()], traits: traitsOf(nil)}
	inner.traits.noUnwind = true
	m.observe(inner, target.Name, Value{Type: ir.Void})
	token.Words[0] = Word{}
}

// relocated is live pointer i of the statepoint that a gc.relocate refers to.
func (m *machine) relocated(v *ir.Value, i uint64) Value {
	fr, point := m.top, v.CallArgs()[0]
	for pc := range fr.fn.code {
		if in := &fr.fn.code[pc]; in.v == point && point.Op == ir.OpCall {
			first, live := 1, len(point.CallArgs())
			for j, at := 0, 1+live; j < len(point.Bundles()); j++ {
				if point.Bundles()[j].Tag == "gc-live" {
					first, live = at, point.Bundles()[j].Count
				}
				at += point.Bundles()[j].Count
			}
			if i < uint64(live) {
				return fr.operand(in, first+int(i))
			}
		}
	}
	inconclusive("no model of this gc.relocate")
	return Value{}
}
