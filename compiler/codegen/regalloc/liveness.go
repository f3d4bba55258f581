package regalloc

import (
	"slices"

	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir/slab"
)

// value is what is known of a virtual register.
type value struct {
	segments []segment
	def      int32 // where it is written
	lastUse  int32 // where it is last read, in the order of the code
	lastRead int32 // index in Allocator.uses, plus one
	written  bool
	isParam  bool
	carried  bool // it is, or overwrites, a value that goes round a loop

	leader mir.Reg // None for the value that stands for its group
	group
}

// use is a read or a write of a value.
type use struct {
	pos      int32
	reg      mir.Reg
	hint     mir.Reg // sharing a register with this one saves a copy
	freq     float32
	prevRead int32 // like value.lastRead
	kind     useKind
	writes   bool
	late     bool // the value must outlast the instruction's write
}

type useKind uint8

const (
	needsRegister useKind = iota
	foldable              // the instruction can read it from memory
	moved                 // one end of a move
)

// collect lists the uses, and marks the physical registers that instructions name.
func (a *Allocator) collect() {
	var c collector
	c.Allocator = a
	for _, b := range a.f.Blocks {
		c.collectBlock(b)
	}
}

type collector struct {
	*Allocator
	written [mir.FirstVirtual]int32 // where each physical register was last written
}

func (c *collector) collectBlock(b *mir.Block) {
	pos := c.starts[b.Index]
	for i, param := range b.Params {
		c.values[param].isParam = true
		for _, p := range b.Preds {
			c.write(use{pos: pos, reg: param, hint: p.Edge().Args[i], freq: p.Edge().Freq, kind: moved})
		}
	}
	for i := range b.Insts {
		c.collectInst(&b.Insts[i], pos, b.Freq)
		pos += 2
	}
	for _, e := range b.Succs {
		for i, arg := range e.Args {
			c.read(use{pos: pos - 1, reg: arg, hint: e.To.Params[i], freq: e.Freq, kind: moved})
		}
	}
}

func (c *collector) collectInst(in *mir.Inst, pos int32, freq float32) {
	if c.isMove(in) {
		c.read(use{pos: pos, reg: in.Src[0], hint: in.Dst, freq: freq, kind: moved})
		c.write(use{pos: pos + 1, reg: in.Dst, hint: in.Src[0], freq: freq, kind: moved})
		return
	}
	traits := c.f.Machine.Info(in.Op).Traits
	result := use{pos: pos + 1, reg: in.Dst, freq: freq}
	for i, r := range in.Uses() {
		if *r == mir.None {
			continue
		}
		u := use{pos: pos, reg: *r, freq: freq, late: traits.Has(mir.Tied) && *r != in.Src[0]}
		switch {
		case i == 0 && traits.Has(mir.Tied|mir.Reuses):
			u.hint, result.hint = in.Dst, *r
			if traits.Has(mir.Tied) {
				u.kind = moved
			}
		case i == 1 && traits.Has(mir.FoldsLoad) && c.canFold(in):
			u.kind = foldable
		}
		c.read(u)
	}
	for r := range in.Reads.All() {
		c.read(use{pos: pos, reg: r})
	}
	c.write(use{pos: pos, reg: in.Tmp, freq: freq})
	if traits.Has(mir.EarlyDst) {
		result.pos = pos
	}
	c.write(result)
	for r := range (c.f.Machine.Clobbers(in.Op) & c.tracked).All() {
		c.write(use{pos: pos + 1, reg: r})
	}
	if in.Op == mir.Call {
		c.calls = append(c.calls, pos)
	}
}

func (c *collector) canFold(in *mir.Inst) bool {
	recipe := c.f.Recipe(in.Src[1])
	return in.Addr.Origin == mir.NoAddress && (recipe == nil || recipe.Op == mir.Load && recipe.Size >= in.Size)
}

func (u use) end() int32 {
	if u.late {
		return u.pos + 2
	}
	return u.pos + 1
}

func (c *collector) read(u use) {
	switch {
	case c.tracked.Has(u.reg):
		c.occupancy.fix(u.reg, segment{c.written[u.reg], u.end()})
	case u.reg.IsVirtual() && (u.kind != moved || !c.isConstant(u.reg)):
		v := &c.values[u.reg]
		u.prevRead = v.lastRead
		c.uses = append(c.uses, u)
		v.lastRead = int32(len(c.uses))
	}
}

func (c *collector) write(u use) {
	switch {
	case c.tracked.Has(u.reg):
		c.written[u.reg] = u.pos
		c.occupancy.fix(u.reg, segment{u.pos, instruction(u.pos).end})
	case u.reg.IsVirtual():
		c.values[u.reg].def, c.values[u.reg].written, u.writes = u.pos, true, true
		c.uses = append(c.uses, u)
	}
}

func (a *Allocator) findSegments() {
	a.marks = slab.Zeroed(a.marks, len(a.f.Blocks))
	a.reaches = a.reaches[:0]
	a.renewAllowance()
	exact := len(a.f.Blocks) > 1 && a.Door.Allows(exactRewrite)
	for r := mir.FirstVirtual; int(r) < len(a.values); r++ {
		switch v := &a.values[r]; {
		case a.isConstant(r):
			v.segments = a.keep(a.constantSegments(v))
		case !v.written:
		case a.markUses(r) || exact && a.walk(r):
			v.segments = a.keep(a.walkedSegments(r))
		default:
			v.segments = a.keep(a.roughSegments(v))
		}
	}
}

// constantSegments are where a constant is worth a register: all round each loop that uses it,
// and elsewhere between uses in one block with no call between them.
func (a *Allocator) constantSegments(v *value) []segment {
	a.touched = a.touched[:0]
	for i := v.lastRead; i != 0; i = a.uses[i-1].prevRead {
		a.touched = append(a.touched, i-1)
	}
	list := a.draft()
	previous := int32(-1)
	for _, i := range slices.Backward(a.touched) {
		u := &a.uses[i]
		s := segment{u.pos, u.end()}
		if b := a.block(u.pos); b.Loop != nil {
			s = a.loopExtent(b.Loop)
		} else if previous >= a.starts[b.Index] && len(a.callsWithin(segment{previous, u.pos})) == 0 {
			s.start = previous
		}
		list, previous = including(list, s), u.pos
	}
	return list
}

func (a *Allocator) callsWithin(s segment) []int32 {
	from, _ := slices.BinarySearch(a.calls, s.start)
	to, _ := slices.BinarySearch(a.calls, s.end)
	return a.calls[from:to]
}
