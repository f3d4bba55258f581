package refine

import (
	"math/rand/v2"
	"slices"

	"misfold/compiler/ir"
	"misfold/interp"
)

// Choice says which inputs to choose.
type Choice struct {
	Count   int
	Seed    uint64
	Plain   bool // only inputs that compiled code can be given; see [interp.Input.IsPlain]
	NoUndef bool

	// Every LLVM turns a small memcpy into a load and a store, which spreads a poison byte, and drops copies of undef.
	// That would drown all else, so functions that copy or fill blocks get no poison in memory unless this is set.
	CopyPoison bool
}

// Inputs chooses up to Count inputs for a function, with an eye to the constants in it and in other versions of it.
// If it has few enough, they are all there. The same arguments give the same inputs.
func Inputs(choice Choice, f *ir.Func, others ...*ir.Func) []interp.Input {
	m := newMaker(choice, append([]*ir.Func{f}, others...))
	inputs, exhaustive := m.all()
	for i := 0; !exhaustive && i < choice.Count; i++ {
		inputs = append(inputs, m.input(i))
	}
	return inputs
}

// maker makes up inputs.
type maker struct {
	*survey
	*rand.Rand
	choice Choice
	f      *ir.Func

	in       interp.Input
	tame     bool           // this input keeps to small numbers and roomy buffers, so that loops end and accesses succeed
	lanes    []interp.Value // of this input so far
	pointers []interp.Word  // those of them that point at a fresh buffer
}

func newMaker(choice Choice, funcs []*ir.Func) *maker {
	return &maker{survey: surveyOf(funcs), Rand: rand.New(rand.NewPCG(choice.Seed, 0)), choice: choice, f: funcs[0]}
}

func (m *maker) oneIn(n int) bool { return m.IntN(n) == 0 }

func pick[T any](m *maker, options ...T) T { return options[m.IntN(len(options))] }

// all gives every input, and some with poison and undef, if there are few enough.
func (m *maker) all() (inputs []interp.Input, exhaustive bool) {
	if slices.ContainsFunc(m.f.Params, func(p *ir.Value) bool { return !interp.Fits(p.Type) }) {
		return nil, true
	}
	count := m.choice.Count
	if bits, few := m.inputBits(); few && 1<<bits <= count {
		for n := range uint64(1) << bits {
			inputs = append(inputs, m.numbered(n))
		}
		for extra := 0; !m.choice.Plain && len(inputs) < count && extra < 16*bits; extra++ {
			in := inputs[m.IntN(1<<bits)].Clone()
			m.spoil(in, extra%2 == 1)
			inputs = append(inputs, in)
		}
		return inputs, true
	}
	return nil, false
}

// inputBits counts the bits of the arguments, if they are few and nothing else comes from outside.
func (m *maker) inputBits() (bits int, few bool) {
	for _, p := range m.f.Params {
		bits += bitsIn(p.Type)
	}
	return bits, bits < 31 && !m.observes && len(m.variadic) == 0 && (m.choice.Plain || len(m.variables) == 0)
}

func bitsIn(t *ir.Type) (bits int) {
	for lane := range interp.Zero(t).Lanes {
		bits += lane.Width()
	}
	return bits
}

func (m *maker) numbered(n uint64) (in interp.Input) {
	for _, p := range m.f.Params {
		in.Args = append(in.Args, interp.Zero(p.Type))
	}
	deal(n, in.Args)
	return in
}

// deal gives the bits of n out to some arguments, in place.
func deal(n uint64, args []interp.Value) {
	for _, arg := range args {
		for lane := range arg.Lanes {
			lane.Words[0], n = interp.Word{Bits: n & (1<<lane.Width() - 1)}, n>>lane.Width()
		}
	}
}

// input makes number i of a series. Any few in a row differ in kind.
func (m *maker) input(i int) interp.Input {
	m.in, m.lanes, m.pointers, m.tame = interp.Input{}, m.lanes[:0], m.pointers[:0], i%3 == 0
	for j, p := range m.f.Params {
		m.in.Args = append(m.in.Args, m.value(p.Type, m.f.Attrs.Param(j)))
	}
	for j := 0; m.f.ValueType.Variadic && len(m.variadic) > 0 && j < 4; j++ {
		m.in.Args = append(m.in.Args, m.value(variadicType(m.variadic[min(j, len(m.variadic)-1)]), nil))
	}
	if m.observes {
		m.in.Seed, m.in.Conduct = m.Uint64N(1<<16), m.conduct(i)
	}
	if m.choice.Plain {
		return m.in
	}
	for _, g := range m.variables {
		if i%4 != 0 && m.hasRoom() && m.IntN(len(m.variables)) < interp.MaxBuffers/4 {
			m.addBuffer(interp.Buffer{Global: g.Name, Overrides: true}, 0)
		}
	}
	if i%8 == 5 {
		m.spoil(m.in, i%16 == 13)
	}
	return m.in
}

// variadicType keeps to the types that the text of an input can name.
func variadicType(t *ir.Type) *ir.Type {
	if t == ir.I32 || t == ir.Double || t == ir.Ptr {
		return t
	}
	return ir.I64
}

func (m *maker) conduct(i int) interp.Conduct {
	conduct := interp.Writes * interp.Conduct(i%2)
	switch {
	case m.choice.Plain || i < 3:
	case m.oneIn(8):
		conduct |= interp.Exits
	case m.unwinds && m.oneIn(3):
		conduct |= interp.Unwinds
	case m.oneIn(6):
		conduct |= interp.Poisons
	}
	return conduct
}

// spoil makes an argument, one of its lanes, or some memory poison or undef, in place.
func (m *maker) spoil(in interp.Input, undef bool) {
	undef = undef && !m.choice.NoUndef
	n := len(in.Args) + len(in.Buffers)
	if n == 0 {
		return
	}
	i := m.IntN(n)
	if i >= len(in.Args) {
		b, bytes := &in.Buffers[i-len(in.Args)], pick(m, ^uint64(0), 0x00ff00ff00ff00ff, 0xf0f0f0f0f0f0f0f0, 0x0f0f0f0f0f0f0f0f, 0x1010101010101012)
		if undef {
			b.Undef = bytes
		} else if m.choice.CopyPoison || !m.movesBlocks {
			b.Poison = bytes
		}
		return
	}
	victim := in.Args[i]
	if victim.Type.NumElements() > 0 && !m.oneIn(4) {
		victim = victim.Element(m.IntN(victim.Type.NumElements()))
	}
	if kind := victim.Type.Kind; kind == ir.TokenKind || kind == ir.TargetKind {
		return
	}
	if copy(victim.Words, interp.PoisonOf(victim.Type).Words); undef {
		copy(victim.Words, interp.UndefOf(victim.Type).Words)
	}
	if m.oneIn(4) {
		m.spoil(in, undef)
	}
}

func (m *maker) value(t *ir.Type, attrs ir.Attrs) interp.Value {
	v, splat := interp.Zero(t), t.IsVector() && m.oneIn(4)
	first := true
	for lane := range v.Lanes {
		if splat && !first {
			copy(lane.Words, v.Words)
		} else {
			m.scalar(lane, attrs)
		}
		first, m.lanes = false, append(m.lanes, lane)
	}
	return v
}

// scalar fills a lane.
func (m *maker) scalar(lane interp.Value, attrs ir.Attrs) {
	switch t := lane.Type; {
	case t.IsPtr():
		lane.Words[0] = m.pointer(t, attrs)
	case t.IsFloat():
		m.float(lane)
	case t.IsInt():
		m.integer(lane)
		if r := attrs.Get(ir.Range); r != nil && t.Bits <= 64 && !m.oneIn(8) {
			low, size := r.Bounds[0].Bits, interp.Bits(t, r.Bounds[1].Bits-r.Bounds[0].Bits).Uint64()
			if distance := interp.Bits(t, lane.Uint64()-low).Uint64(); size > 0 && distance >= size {
				lane.Words[0] = interp.Bits(t, low+pick(m, 0, size-1, distance%size)).Words[0]
			}
		}
	}
}

// Buffers with addresses lie this far apart, from here on, so that 32 bits reach them all.
const (
	firstBuffer = 0x1000_0000
	bufferGap   = 1 << 25
	vastBuffer  = 1 << 24
)

func (m *maker) hasRoom() bool { return len(m.in.Buffers) < interp.MaxBuffers-4 }

func (m *maker) pointer(t *ir.Type, attrs ir.Attrs) interp.Word {
	align, needed := uint64(1), uint64(0)
	for _, a := range attrs {
		switch {
		case a.Name == ir.AlignAttr && (m.choice.Plain || !m.oneIn(12)):
			align = min(a.Int, 1<<12)
		case a.Name == ir.Dereferenceable || a.Name == ir.DereferenceableOrNull:
			needed = max(needed, min(a.Int, vastBuffer))
		case a.Name == ir.ByVal || a.Name == ir.SRet:
			needed = max(needed, min(m.layout.Size(a.Type), vastBuffer))
		}
	}
	switch wild := !m.tame; {
	case len(m.pointers) > 0 && (!m.hasRoom() || m.oneIn(4) && (wild || m.oneIn(2))):
		w := pick(m, m.pointers...)
		w.Bits += ir.AlignUp(uint64(pick(m, 0, 0, 0, 0, 1, 2, 4, 4, 8, 8, 16, -1, -4, -8, m.small())), align)
		return w
	case wild && m.oneIn(8) || !m.hasRoom():
		return interp.Word{}
	case wild && !m.choice.Plain && len(m.named) > 0 && m.oneIn(4):
		return interp.Word{Object: m.addBuffer(interp.Buffer{Global: pick(m, m.named...).Name}, 0)}
	case wild && !m.choice.Plain && !m.touchesMemory && m.oneIn(12):
		address := interp.Zero(ir.Int(min(m.layout.PointerBits(t.AddrSpace), 64)))
		m.integer(address)
		return address.Words[0]
	}
	before, after := m.room(needed)
	before = ir.AlignUp(before, align)
	w := interp.Word{Bits: before, Object: m.addBuffer(interp.Buffer{Size: before + after}, 0)}
	m.pointers = append(m.pointers, w)
	return w
}

// room is how many bytes a fresh buffer has before and after the pointer into it.
func (m *maker) room(needed uint64) (before, after uint64) {
	roomy := ir.AlignUp(max(2*m.extent, needed, 128), interp.BufferAlign)
	switch {
	case m.narrowPointers:
		return 0, max(needed, pick(m, 64, 127, roomy))
	case !m.touchesMemory && !m.choice.Plain && m.oneIn(2):
		return vastBuffer / 2, vastBuffer / 2
	case m.tame:
		return pick(m, 0, roomy/2&^(interp.BufferAlign-1)), roomy
	case m.oneIn(4):
		return pick[uint64](m, 0, 0, 4, 8), max(needed, pick(m, 0, 1, 2, 4, 8, 16, m.extent))
	case m.oneIn(3):
		return pick[uint64](m, 1, 2, 4, 8, 16, 32), roomy
	case m.oneIn(6):
		return 1024, roomy + 2048
	}
	return pick[uint64](m, 0, interp.BufferAlign), roomy
}

// addBuffer gives a buffer its content and its number.
func (m *maker) addBuffer(b interp.Buffer, depth int) uint32 {
	m.in.Buffers = append(m.in.Buffers, b)
	number := len(m.in.Buffers)
	if b.Global == "" && !m.choice.Plain && !m.narrowPointers {
		b.Address, b.ReadOnly = firstBuffer+uint64(number)*bufferGap, !m.tame && m.oneIn(10)
	}
	if m.touchesMemory && (b.Global == "" || b.Overrides) {
		b.Data = m.data()
		if m.loadsPointers && depth < 3 && (m.tame && depth == 0 || !m.oneIn(4)) {
			b.Slots, b.Link = pick(m, ^uint64(0), ^uint64(0), m.Uint64()), m.link(depth)
		}
	}
	m.in.Buffers[number-1] = b
	return uint32(number)
}

// link chooses what the pointers in a buffer point at.
func (m *maker) link(depth int) int {
	switch {
	case !m.hasRoom() || m.oneIn(4):
		return 1 + m.IntN(len(m.in.Buffers))
	case !m.choice.Plain && len(m.named) > 0 && m.oneIn(3):
		return int(m.addBuffer(interp.Buffer{Global: pick(m, m.named...).Name}, 0))
	}
	_, size := m.room(0)
	return int(m.addBuffer(interp.Buffer{Size: size}, depth+1))
}

// data is a short pattern of values of a type that the function loads.
func (m *maker) data() (data []byte) {
	t := ir.I8
	if len(m.loaded) > 0 && !m.oneIn(8) {
		t = pick(m, m.loaded...)
	} else if m.oneIn(4) {
		return nil
	}
	for range pick(m, 1, 3, 4, 7, 8) {
		lane := interp.Zero(t)
		m.scalar(lane, nil)
		m.lanes = append(m.lanes, lane)
		data = append(data, lane.Bytes(m.layout)...)
		data = append(data, make([]byte, m.layout.Size(t)-m.layout.StoreSize(t))...)
	}
	if t == ir.I8 && m.oneIn(2) {
		data = append(data, 0) // so that strings end
	}
	return data
}
