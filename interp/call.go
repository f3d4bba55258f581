package interp

import (
	"cmp"
	"slices"

	"misfold/compiler/ir"
)

// call is one call in progress.
type call struct {
	site   *ir.Value // nil for the first function
	callee *function // nil for one that is known only by its address
	args   []Value   // copies; a frame keeps only the variadic ones
	traits traits
	scope  *scope

	same      Value  // the argument that is said to be returned
	born      uint64 // objects with a greater serial are made for or by the call
	firstCopy int    // where the byval copies start in machine.allocas
}

func (c *call) lists() (site, callee ir.AttrList) {
	if c.site != nil {
		site = c.site.Attrs()
	}
	if c.callee != nil {
		callee = c.callee.Attrs
	}
	return site, callee
}

// param finds an attribute of argument i.
func (c *call) param(i int, name ir.AttrName) *ir.Attr {
	site, callee := c.lists()
	if a := site.Param(i).Get(name); a != nil {
		return a
	}
	return callee.Param(i).Get(name)
}

func (c *call) resultType() *ir.Type {
	if c.site != nil {
		return c.site.Type
	}
	return c.callee.Result()
}

func (c *call) resultHas(name ir.AttrName) bool {
	site, callee := c.lists()
	return site.Ret.Has(name) || callee.Ret.Has(name)
}

func (m *machine) call(fr *frame, in *instr, operands []Value) {
	v := in.v
	c := &m.pending
	*c = call{site: v, args: operands[1 : 1+len(v.CallArgs())]}
	name := m.resolveCallee(c, operands[0])
	intrinsic := c.callee != nil && c.callee.library.intrinsic
	if len(v.Bundles()) > 0 && !intrinsic && !m.exact {
		inconclusive("no model of the operand bundle " + v.Bundles()[0].Tag)
	}
	if c.callee != nil && !c.callee.IsDeclaration() {
		if c.callee.library.known && !m.options.process {
			inconclusive("a definition of a library function")
		}
		m.enter(c)
		return
	}
	out := fr.result(in)
	m.begin(c, intrinsic)
	switch {
	case intrinsic:
		m.intrinsic(c, in, out, operands)
	case c.callee != nil && c.callee.library.known:
		m.callLibrary(c, out)
	case m.options.process:
		unsupported("a call of @" + name + ", which has no body")
	default:
		if throws := m.observe(c, name, out); throws {
			m.end(c, Value{}, true)
			m.unwind(false)
			return
		}
	}
	m.end(c, out, false)
	m.resume(fr, in)
}

// resolveCallee finds the function that a pointer stands for, and gives it a name.
func (m *machine) resolveCallee(c *call, pointer Value) (name string) {
	v := c.site
	if v.Args[0].Op == ir.OpAsm {
		return "asm " + v.Args[0].Text()
	}
	if f := v.Callee(); f != nil {
		return m.bind(c, f)
	}
	through, at := m.target(pointer, "a callee")
	o := through.root
	if allowed := v.Meta("callees"); allowed != nil && !slices.ContainsFunc(allowed.Ops, func(op *ir.Metadata) bool {
		return op != nil && op.Value != nil && op.Value.Global() != nil && o.Kind == CodeObject && o.origin.Op == ir.OpGlobal &&
			op.Value.Global().ID == o.origin.Global().ID
	}) {
		undefined("!callees does not hold")
	}
	switch {
	case o.Kind == BufferObject || o.Kind == ForeignObject && o.Shared && pointer.Words[0].Object != 0:
		return m.outcome.Format(Value{pointer.Type, []Word{{Bits: at, Object: o.id}}})
	case o.Kind != CodeObject || o.origin.Op != ir.OpGlobal || at != 0:
		inconclusive("a call of what is no function")
	}
	f := o.origin.Global().Func
	if f.ValueType != v.Elem && (!m.options.process || !passesTheSame(f, c)) {
		inconclusive("a call with another signature than the callee's")
	}
	return m.bind(c, f)
}

func (m *machine) bind(c *call, f *ir.Func) (name string) {
	if c.callee = m.program.function(f); f.CallConv != c.site.CallConv() && !c.callee.library.intrinsic {
		undefined("a call with another convention than the callee's")
	}
	return f.Name
}

// passesTheSame reports whether a call without a prototype hands over just what the callee takes.
func passesTheSame(f *ir.Func, c *call) bool {
	return f.Result() == c.site.Type && slices.EqualFunc(f.Params, c.args, func(p *ir.Value, arg Value) bool { return p.Type == arg.Type })
}

// begin enforces the attributes of the arguments. An intrinsic keeps its own promises.
func (m *machine) begin(c *call, intrinsic bool) {
	site, callee := c.lists()
	if c.traits = traitsOf(nil); c.callee != nil {
		c.traits = c.callee.traits
	}
	if c.traits = c.traits.with(site.Func); c.traits.unmodelled != "" && !m.exact {
		inconclusive("no model of the attribute " + c.traits.unmodelled)
	}
	c.firstCopy, c.born = len(m.allocas), m.serial
	for i := range c.args {
		given, declared := site.Param(i), callee.Param(i)
		if len(given)+len(declared) == 0 {
			continue
		}
		has := func(name ir.AttrName) bool { return given.Has(name) || declared.Has(name) }
		arg := &c.args[i]
		if *arg = m.temporary(*arg); has(ir.ByVal) {
			m.copyByVal(c, i)
		}
		m.applyAttrs(*arg, "an argument", given, declared)
		c.traits.allocates = c.traits.allocates || has("allocalign")
		if has(ir.Returned) && m.canBitcast(arg.Type, c.resultType()) {
			c.same = m.reinterpreted(*arg, c.resultType())
		}
	}
	if c.traits.allocates && (m.isObserver(c) || !m.exact && c.site != nil && !c.callee.library.known) {
		inconclusive("no model of an allocator that is known by its attributes")
	}
	if !intrinsic {
		m.openScope(c)
	}
	m.barCaller(c, true)
}

// barCaller keeps a tail call away from its caller's stack, or lifts the bar.
func (m *machine) barCaller(c *call, barred bool) {
	if c.site != nil && c.site.Flags.Has(ir.Tail|ir.MustTail) && !m.options.process {
		for _, o := range m.allocas[m.top.allocas:min(c.firstCopy, len(m.allocas))] {
			o.barred = barred
			o.setLimits()
		}
	}
}

func (m *machine) copyByVal(c *call, i int) {
	t, arg := c.param(i, ir.ByVal).Type, c.args[i]
	size, align := m.layout.Size(t), uint64(0)
	site, callee := c.lists()
	if c.site != nil && c.callee != nil && !c.callee.IsDeclaration() && i < len(c.callee.Params) &&
		site.Param(i).Has(ir.ByVal) != callee.Param(i).Has(ir.ByVal) && !m.exact {
		inconclusive("a call and its callee disagree about byval")
	}
	// The callee's alignment is the copy's, and the call's is what the caller knows of the original.
	for _, attrs := range []ir.Attrs{site.Param(i), callee.Param(i)} {
		if a := attrs.Get(ir.AlignAttr); a != nil {
			align = max(align, a.Int)
		}
	}
	if a := site.Param(i).Get(ir.AlignAttr); a != nil && !m.exact {
		m.applyPoisonAttr(arg, a)
	}
	duplicate := pointerTo(m.stackObject(size, cmp.Or(align, m.layout.Align(t)), nil), 0)
	m.copyMemory(duplicate, arg, size, false)
	arg.Words[0] = duplicate.Words[0]
}

// end enforces the attributes of the result, and whatever was promised for the time of the call.
// The callee's frame, if it has one, is still there, so that it gets the blame.
func (m *machine) end(c *call, result Value, unwinding bool) {
	switch {
	case unwinding && c.traits.noUnwind:
		undefined("a nounwind call unwinds")
	case !unwinding && c.traits.noReturn:
		undefined("a noreturn call returns")
	}
	m.closeScope(c.scope, result, unwinding)
	m.releaseAllocas(c.firstCopy)
	if !unwinding {
		m.checkResult(c, result)
	}
	if c.callee == nil || c.callee.IsDeclaration() {
		m.barCaller(c, false)
	}
}

func (m *machine) checkResult(c *call, result Value) {
	site, callee := c.lists()
	if c.same.Type != nil {
		m.checkReturned(c.same, result)
	}
	if c.site != nil && c.site.Flags.Has(ir.FastMath) && (c.callee == nil || !c.callee.library.intrinsic) {
		m.applyFastMath(c.site.Flags, result)
	}
	if len(site.Ret)+len(callee.Ret) > 0 {
		m.applyAttrs(result, "a result", site.Ret, callee.Ret)
		if w := result.Words; c.resultHas(ir.NoAlias) && len(w) == 1 && w[0].Object != 0 && m.object(w[0].Object).root.Shared {
			undefined("a noalias result is not fresh")
		}
	}
	if c.site != nil && len(c.site.Attached()) > 0 {
		m.applyLoadMetadata(c.site, result)
	}
}

// checkReturned holds a result to the argument that it is said to be.
func (m *machine) checkReturned(arg, result Value) {
	for i, w := range result.Words {
		want := arg.Words[i]
		if w == want {
			continue
		}
		if x, y := m.locate(w), m.locate(want); x.IsConcrete() && y.IsConcrete() {
			if x.Bits == y.Bits && m.outcome.Object(x) == m.outcome.Object(y) {
				continue
			} else if x.Object|y.Object == 0 || m.exact && m.resolve(x, 64) != m.resolve(y, 64) {
				undefined("a result is not the argument that is said to be returned")
			}
		}
		if !m.exact {
			inconclusive("a result may not be the argument that is said to be returned")
		}
	}
}

func (m *machine) releaseAllocas(keep int) {
	for _, o := range m.allocas[keep:] {
		m.release(o)
	}
	m.allocas = m.allocas[:keep]
}

// The bytes of a word, for the account of memory.
const wordBytes = 24

// enter starts a function that has a body.
func (m *machine) enter(c *call) {
	fn := c.callee
	if fn.unfit {
		unsupported("a value that is too large")
	}
	if len(m.frames) >= m.options.Depth {
		panic(&stop{ending: OutOfFuel, reason: "calls are nested too deeply"})
	}
	if m.spare < int64(len(fn.image))*wordBytes {
		inconclusive("out of memory")
	}
	m.spend(uint64(4 + len(fn.code)/len(fn.Blocks)))
	if c.site == nil {
		m.fn = fn
	}
	m.begin(c, false)
	if fn.noRecurse && fn.active > 0 {
		undefined("a norecurse function recurses")
	}
	fr := m.push(c)
	for i, p := range fn.Params {
		copy(fr.words[fn.slots[p.ID]:], c.args[i].Words)
	}
	fr.args = nil
	for _, arg := range c.args[len(fn.Params):] {
		fr.args = append(fr.args, arg.Clone())
	}
	if len(fn.late) > 0 && fr.run != m.program.runs {
		m.splitting = false
		for _, late := range fn.late {
			m.constant(late.c, fr.value(late.c.Type, late.slot))
		}
		fr.run = m.program.runs
	}
	fr.pc = 0
}

func (m *machine) push(c *call) *frame {
	fn := c.callee
	fr := frame{fn: fn, pc: -1, call: *c, allocas: c.firstCopy}
	if n := len(fn.pool); n > 0 {
		fr.registers, fn.pool = fn.pool[n-1], fn.pool[:n-1]
	} else {
		fr.words = slices.Clone(fn.image)
	}
	m.spare -= int64(len(fn.image)) * wordBytes
	fn.active++
	m.frames = append(m.frames, fr)
	m.top, m.fn = &m.frames[len(m.frames)-1], fn
	return m.top
}

// A function keeps this many sets of registers for later calls.
const pooledFrames = 64

func (m *machine) pop() {
	fn := m.top.fn
	if fn.active--; len(fn.pool) < pooledFrames {
		fn.pool = append(fn.pool, m.top.registers)
	}
	m.spare += int64(len(fn.image)) * wordBytes
	if m.frames, m.top = m.frames[:len(m.frames)-1], nil; len(m.frames) > 0 {
		m.top = &m.frames[len(m.frames)-1]
		m.fn = m.top.fn
	}
}

// finish ends the running function.
func (m *machine) finish(result Value, unwinding bool) {
	c := &m.top.call
	m.end(c, result, unwinding)
	if m.pop(); m.top != nil {
		m.barCaller(c, false)
	}
}

// leave returns from the running function.
func (m *machine) leave(result Value) {
	if m.finish(result, false); m.top == nil {
		m.outcome.Result = m.zero(result.Type)
		copy(m.outcome.Result.Words, result.Words)
		return
	}
	in := &m.top.fn.code[m.top.pc]
	copy(m.top.result(in).Words, result.Words)
	m.resume(m.top, in)
}

// resume goes on after a call that returned.
func (m *machine) resume(fr *frame, in *instr) {
	if m.report(fr, in); in.v.Op == ir.OpInvoke {
		m.follow(fr, in, 0)
	} else {
		fr.pc++
	}
}

// unwind sends an exception to the nearest landing pad: from the running call, or out of the running function.
func (m *machine) unwind(fromFunction bool) {
	if fromFunction {
		m.finish(Value{}, true)
	}
	for ; m.top != nil; m.finish(Value{}, true) {
		if in := &m.top.fn.code[m.top.pc]; in.v.Op == ir.OpInvoke && catchesForeign(in.v.Blocks[1].FirstNonPhi()) {
			m.follow(m.top, in, 1)
			return
		}
	}
	m.outcome.Ending = Unwound
}

// catchesForeign reports whether a pad takes an exception of a type that the module does not know.
func catchesForeign(pad *ir.Value) bool {
	if pad.Op != ir.OpLandingPad {
		unsupported(pad.Op.String())
	}
	if slices.ContainsFunc(pad.Args, func(clause *ir.Value) bool { return !clause.Type.IsPtr() || !clause.IsZero() }) {
		inconclusive("a landing pad that looks at the type of an exception")
	}
	return pad.Flags.Has(ir.Cleanup) || len(pad.Args) > 0
}

func (m *machine) mustReturn() bool {
	return slices.ContainsFunc(m.frames, func(fr frame) bool { return fr.traits.willReturn })
}

// exit ends the run from within a call that never comes back.
func (m *machine) exit(ending Ending, status int) {
	if m.mustReturn() {
		undefined("a willreturn call does not return")
	}
	m.outcome.Status = status
	panic(&stop{ending: ending})
}
