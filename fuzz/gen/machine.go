package gen

import (
	"math/bits"
	"slices"
	"sync"

	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
	"misfold/interp"
)

const (
	minInputs   = 4
	usualInputs = 6
	maxInputs   = 8

	threadFuel = 3000 // instructions that one thread may replay
)

// threads is a set of inputs, by number.
type threads uint8

func (s threads) all(yield func(int) bool) {
	for ; s != 0 && yield(bits.TrailingZeros8(uint8(s))); s &= s - 1 {
	}
}

func (s threads) count() int { return bits.OnesCount8(uint8(s)) }

// fact is what is known of an instruction or a parameter.
type fact struct {
	samples  [maxInputs][]interp.Word // its latest value on each thread
	vague    threads                  // where that is not one value for certain
	poisoned threads                  // where some lane of it is poison
	shaky    bool                     // it rests on something vague, so it may be so itself the next time round
	lie      bool                     // its flags or its range are meant to fail
	dull     bool                     // it is the same on all threads, and so probably folds away
	pointee  *ir.Type                 // what a pointer is best taken to point at
	below    uint64                   // if not zero, a loop counter stays under it
}

// function is a function with the state of its innermost activation.
type function struct {
	*ir.Func
	facts     []*fact // by ID
	room      *slab.Slab[fact]
	results   [maxInputs]interp.Value
	history   []*ir.Value // the instructions that a twin may copy, oldest first
	copies    []*object   // by parameter, for those passed byval
	unnamed   []*ir.Type  // of the further arguments that every call passes, if it is variadic
	reentered bool        // it may be called more than once
	recursive bool
	escaped   bool // a callee may know the address of one of its locals
}

func (f *function) fact(v *ir.Value) *fact {
	for len(f.facts) <= v.ID {
		f.facts = append(f.facts, f.room.New(&factPool))
	}
	return f.facts[v.ID]
}

func (f *function) set(v *ir.Value, t int, value interp.Value) {
	known := f.fact(v)
	known.samples[t] = value.Words
	known.vague &^= 1 << t
	known.poisoned &^= 1 << t
	if !value.IsConcrete() {
		known.vague |= 1 << t
		known.shaky = true
		if value.Has(interp.Poison) {
			known.poisoned |= 1 << t
		}
	}
}

// machine executes unfinished programs. Arithmetic is the interpreter's; memory and control are its own,
// because it must stop and resume anywhere, and must not know what depends on the layout.
type machine struct {
	heap
	alive     threads
	fuel      [maxInputs]int
	evaluator *interp.Evaluator
	functions map[*ir.Global]*function
	literals  map[*ir.Value]interp.Value
	words     slab.Slab[interp.Word]
	facts     slab.Slab[fact]
	operands  []interp.Value
}

var (
	factPool = slab.Pool[fact]{Chunk: 16}
	wordPool = slab.Pool[interp.Word]{Chunk: 256}
	machines = sync.Pool{New: func() any {
		return &machine{
			heap:      heap{numbers: map[*ir.Global]uint32{}},
			evaluator: interp.NewEvaluator(layout),
			functions: map[*ir.Global]*function{},
			literals:  map[*ir.Value]interp.Value{},
		}
	}}
)

func newMachine(inputs int) *machine {
	m := machines.Get().(*machine)
	m.alive = threads(lowBits(inputs))
	return m
}

// release lets the next program have the machine. No sample may be used afterwards.
func (m *machine) release() {
	m.words.Release()
	m.facts.Release()
	m.evaluator.Release()
	clear(m.numbers)
	clear(m.functions)
	clear(m.literals)
	for t, log := range m.logs {
		m.logs[t] = log[:0]
	}
	m.objects, m.fuel = m.objects[:0], [maxInputs]int{}
	machines.Put(m)
}

func (m *machine) define(f *ir.Func) *function {
	fn := &function{Func: f, room: &m.facts, facts: make([]*fact, 0, 64)}
	m.functions[f.Global] = fn
	return fn
}

// newValue is a zero that may be changed.
func (m *machine) newValue(t *ir.Type) interp.Value {
	if lane := t.Scalar(); !t.IsAggregate() && !t.IsVoid() && lane.Bits <= 64 {
		return interp.Value{Type: t, Words: m.words.Take(&wordPool, t.Lanes())}
	}
	return interp.Zero(t)
}

func (m *machine) word(t *ir.Type, w interp.Word) interp.Value {
	v := m.newValue(t)
	for i := range v.Words {
		v.Words[i] = w
	}
	return v
}

// vagueValue stands for anything at all.
func (m *machine) vagueValue(t *ir.Type) interp.Value {
	v := m.newValue(t)
	for lane := range v.Lanes {
		blur(lane)
	}
	return v
}

func blur(lane interp.Value) {
	for i := range lane.Words {
		lane.Words[i] = interp.Word{Unknown: lowBits(min(layout.BitSize(lane.Type)-64*i, 64)), Flags: interp.MaybePoison}
	}
}

// sample is the latest value of v on a thread. It must not be changed.
func (m *machine) sample(fn *function, v *ir.Value, t int) interp.Value {
	switch {
	case !v.IsConst():
		return interp.Value{Type: v.Type, Words: fn.facts[v.ID].samples[t]}
	case v.Op == ir.OpGlobal:
		return m.word(v.Type, interp.Word{Object: m.numbers[v.Global()]})
	case (v.Op == ir.OpInt || v.Op == ir.OpFloat) && v.Type.Bits <= 64:
		return m.word(v.Type, interp.Word{Bits: v.Bits})
	case v.Op == ir.OpBlockAddress:
		return m.word(v.Type, interp.Word{Bits: uint64(v.Blocks[0].ID)})
	case v.Op == ir.OpExpr:
		return m.offsetPointer(fn, v, t)
	}
	value, ok := m.literals[v]
	if !ok {
		value, _ = interp.FromConstant(v)
		m.literals[v] = value
	}
	return value
}

// step executes anything but a phi or a terminator on one thread, and reports whether that is surely defined.
func (m *machine) step(fn *function, v *ir.Value, t int) bool {
	var value interp.Value
	ok := true
	switch {
	case v.Op == ir.OpAlloca:
		value = m.allocate(v, t)
	case v.Op == ir.OpLoad:
		value, ok = m.executeLoad(fn, v, t)
	case v.Op == ir.OpAtomicRMW || v.Op == ir.OpCmpXchg:
		value, ok = m.executeUpdate(fn, v, t)
	case v.Op == ir.OpStore:
		return m.executeStore(fn, v, t)
	case v.Op == ir.OpCall && !v.Intrinsic().IsSpeculatable():
		value, ok = m.executeCall(fn, v, t)
	case v.Op == ir.OpGEP && v.Type.IsVector():
		value = m.offsetPointers(fn, v, t)
	case v.Op == ir.OpGEP:
		value = m.offsetPointer(fn, v, t)
	case v.Op == ir.OpShuffleVector || v.Op == ir.OpExtractElement: // these move pointers as they move numbers
		value, ok = m.evaluate(fn, v, t)
	case v.Type.Scalar().IsPtr() || v.Op != ir.OpCall && v.Args[0].Type.Scalar().IsPtr():
		value = m.evaluatePointers(fn, v, t)
	case v.Op == ir.OpBitCast && v.Type.Lanes() != v.Args[0].Type.Lanes():
		value = m.vagueValue(v.Type) // it depends on the byte order
	default:
		value, ok = m.evaluate(fn, v, t)
	}
	if ok {
		fn.set(v, t, value)
	}
	return ok
}

func (m *machine) evaluate(fn *function, v *ir.Value, t int) (interp.Value, bool) {
	args := v.Args
	if v.Op == ir.OpCall {
		args = args[1:]
	}
	m.operands = m.operands[:0]
	for _, arg := range args {
		m.operands = append(m.operands, m.sample(fn, arg, t))
	}
	value, ending := m.evaluator.Eval(v, m.operands...)
	if ending != interp.Returned {
		return m.vagueValue(v.Type), v.Op == ir.OpCall && ending != interp.Undefined && !v.Attrs().Ret.Has(ir.NoUndef)
	}
	return value, true
}

func (m *machine) executeCall(fn *function, v *ir.Value, t int) (interp.Value, bool) {
	switch v.Intrinsic() {
	case ir.Assume:
		holds := m.sample(fn, v.Args[1], t)
		return interp.Value{}, holds.IsConcrete() && holds.Uint64() == 1
	case ir.LifetimeStart:
		m.allocate(v.Args[1], t)
		return interp.Value{}, true
	case ir.LifetimeEnd, ir.StackRestore:
		return interp.Value{}, true
	case ir.MemSet, ir.MemSetInline, ir.MemCpy, ir.MemCpyInline, ir.MemMove:
		return interp.Value{}, m.executeTransfer(fn, v, t)
	case ir.MaskedLoad, ir.MaskedStore, ir.MaskedGather, ir.MaskedScatter, ir.MaskedExpandLoad, ir.MaskedCompressStore:
		return m.executeMasked(fn, v, t)
	}
	if callee := v.Callee(); callee != nil && m.functions[callee.Global] == nil {
		return m.vagueValue(v.Type), m.executeOpaque(fn, v, t)
	}
	callee := m.objectAt(m.sample(fn, v.Args[0], t))
	if callee != nil && callee.code == fn {
		defer fn.suspend()()
	}
	if callee == nil || callee.code == nil || !m.pass(fn, v, callee.code, t) {
		return interp.Value{}, false
	}
	if len(callee.code.Blocks) == 0 {
		return m.vagueValue(v.Type), true // it is about to be written
	}
	if stop, _ := m.replay(callee.code, t, nil, callee.code.Entry()); stop == nil {
		return interp.Value{}, false
	}
	return m.admit(callee.code.results[t], callee.code.Attrs.Ret)
}

// pass binds the parameters of callee to the arguments of a call.
func (m *machine) pass(fn *function, call *ir.Value, callee *function, t int) bool {
	m.operands = m.operands[:0]
	for _, arg := range call.CallArgs() {
		m.operands = append(m.operands, m.sample(fn, arg, t))
	}
	for i, p := range callee.Params {
		arg, ok := m.admit(m.operands[i], callee.Attrs.Param(i))
		if own := callee.copies[i]; own != nil {
			ok = m.within(arg, own.size) != nil && m.alignment(arg) >= own.align
			arg = m.word(ir.Ptr, interp.Word{Object: own.number})
			m.clobber(t, own, 0, own.size)
		}
		if !ok {
			return false
		}
		callee.set(p, t, arg)
	}
	return true
}

// admit applies the attributes of a parameter or a result to its value.
func (m *machine) admit(value interp.Value, attrs ir.Attrs) (interp.Value, bool) {
	if a := attrs.Get(ir.Range); a != nil {
		value = m.confine(value, a.Bounds[0], a.Bounds[1])
	}
	return value, value.IsConcrete() || !attrs.Has(ir.NoUndef)
}

// confine turns a scalar of at most 64 bits into poison unless it is in a range.
func (m *machine) confine(value interp.Value, low, high *ir.Value) interp.Value {
	mask := lowBits(value.Type.Bits)
	switch {
	case !value.IsConcrete():
		return m.vagueValue(value.Type)
	case (value.Uint64()-low.Bits)&mask >= (high.Bits-low.Bits)&mask:
		return interp.PoisonOf(value.Type)
	}
	return value
}

// replay takes a thread through finished code, until it returns or comes to an edge that leads nowhere yet.
// It gives that terminator and the edge's index, or nil if the thread is lost.
func (m *machine) replay(fn *function, t int, from, b *ir.Block) (*ir.Value, int) {
	for m.fuel[t] < threadFuel {
		m.takeEdge(fn, t, from, b)
		for v := b.FirstNonPhi(); v != b.Last; v = v.Next {
			m.fuel[t]++
			if !m.stepAgain(fn, v, t) {
				return nil, 0
			}
		}
		m.fuel[t]++
		if b.Last.Op == ir.OpRet {
			m.leave(fn, b.Last, t)
			return b.Last, 0
		}
		index, ok := m.successor(fn, b.Last, t)
		if !ok {
			break
		}
		if b.Last.Blocks[index].Func == nil {
			return b.Last, index
		}
		from, b = b, b.Last.Blocks[index]
	}
	return nil, 0
}

// stepAgain is step for code that was written for other values. Claims that were meant to hold and
// no longer do are withdrawn, which changes nothing that has happened so far.
func (m *machine) stepAgain(fn *function, v *ir.Value, t int) bool {
	ok := m.step(fn, v, t)
	if known := fn.fact(v); ok && (known.poisoned>>t&1 == 0 || known.lie) {
		return true
	}
	switch {
	case v.Op == ir.OpLoad || v.Op == ir.OpStore:
		v.SetAttached(nil)
		v.SetAlign(min(v.Align(), m.alignment(m.sample(fn, v.Address(), t))))
	case v.Intrinsic() == ir.Assume:
		v.SetArg(1, ir.Bool(true))
	case v.Op == ir.OpCall && !v.Intrinsic().IsSpeculatable():
		return ok
	case !ok || !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return m.sample(fn, arg, t).Has(interp.Poison) }):
		withdrawClaims(v)
	}
	return m.step(fn, v, t)
}

func withdrawClaims(v *ir.Value) {
	v.Flags &^= ir.PoisonFlags | ir.FastMath
	if len(v.Attrs().Ret) > 0 {
		v.SetAttrs(ir.AttrList{})
	}
}

// takeEdge sets all the phis of b at once.
func (m *machine) takeEdge(fn *function, t int, from, b *ir.Block) {
	arriving := make([]interp.Value, 0, 8)
	for phi := range b.Phis() {
		arriving = append(arriving, m.sample(fn, phi.Incoming(from), t))
	}
	for phi := range b.Phis() {
		fn.set(phi, t, arriving[0])
		arriving = arriving[1:]
	}
}

func (m *machine) leave(fn *function, ret *ir.Value, t int) {
	if len(ret.Args) > 0 {
		fn.results[t] = m.sample(fn, ret.Args[0], t)
	}
}

// successor is the index of the edge that a thread takes, if that is certain.
func (m *machine) successor(fn *function, branch *ir.Value, t int) (int, bool) {
	if len(branch.Args) == 0 || branch.Op == ir.OpInvoke {
		return 0, branch.Op != ir.OpUnreachable
	}
	tested := m.sample(fn, branch.Args[0], t)
	switch branch.Op {
	case ir.OpBr:
		return 1 - int(tested.Uint64()), tested.IsConcrete()
	case ir.OpIndirectBr:
		return slices.IndexFunc(branch.Blocks, func(b *ir.Block) bool { return uint64(b.ID) == tested.Uint64() }), tested.IsConcrete()
	}
	matches := func(c *ir.Value) bool { return m.sample(fn, c, t).Equal(tested) }
	return 1 + slices.IndexFunc(branch.Args[1:], matches), tested.IsConcrete()
}
