package codegen

import (
	"debug/elf"
	"fmt"
	"slices"

	"misfold/compiler/codegen/mir"
	"misfold/compiler/door"
	"misfold/compiler/ir/slab"
	"misfold/compiler/object"
)

// Emitter collects the bytes of one function. Jumps are left out at first, and put in once their sizes are known.
type Emitter struct {
	Code   []byte
	Relocs []object.Reloc // their offsets are in Code
	Frame  *Frame
	Door   *door.Door

	// InSlot is the offset that the current instruction had before its slot was placed, or zero.
	InSlot int64

	// Other is added to the st_other of the function's symbol.
	Other uint8

	target *Target
	unit   *unit
	nested []mir.Inst // holds the arguments of Inst, which would otherwise be allocated

	block, next *mir.Block
	gaps        []gap
	labels      []label // by the index of a block
	spare       []byte
}

// NewEmitter makes an emitter for single instructions, as tests of an encoder want.
func NewEmitter(t *Target) *Emitter {
	return &Emitter{target: t, Frame: &Frame{Stack: &t.Stack}, Door: new(door.Door)}
}

// Jump is a jump to a block, on a condition that only the target understands.
type Jump struct {
	Always bool
	Cond   uint8
	X, Y   mir.Reg
}

// Inst encodes an instruction whose registers are physical, and whose address is not on the stack by name.
func (e *Emitter) Inst(in mir.Inst) {
	depth := len(e.nested)
	e.nested = append(e.nested, in)
	e.target.Encoding.Inst(e, &e.nested[depth])
	e.nested = e.nested[:depth]
}

// Word appends 32 bits in the target's order of bytes.
func (e *Emitter) Word(w uint32) {
	if e.target.Arch.Order == elf.ELFDATA2MSB {
		e.Code = append(e.Code, byte(w>>24), byte(w>>16), byte(w>>8), byte(w))
	} else {
		e.Code = append(e.Code, byte(w), byte(w>>8), byte(w>>16), byte(w>>24))
	}
}

// Reloc asks the linker to fill in the bytes that come next, from the symbol and offset of an address.
func (e *Emitter) Reloc(kind uint32, a mir.Address) {
	e.Relocs = append(e.Relocs, object.Reloc{Offset: uint64(len(e.Code)), Type: kind, Symbol: int(a.ID), Addend: a.Offset})
}

// External is the address of a symbol that the linker or the C library defines.
func (e *Emitter) External(name string) mir.Address {
	return mir.Address{Origin: mir.AtSymbol, ID: e.unit.helper(name)}
}

// Fail gives up on something that cannot be encoded, which is a fault in the compiler.
func (e *Emitter) Fail(problem string) {
	panic(failure{fmt.Errorf("the %s encoder refuses %s", e.target.Name, problem)})
}

// Signed is n as a signed field of so many bits. It fails if n does not fit.
func (e *Emitter) Signed(n int64, bits int) uint32 {
	if !FitsSigned(n, bits) {
		e.Fail(fmt.Sprintf("%d as a signed field of %d bits", n, bits))
	}
	return uint32(n & (1<<bits - 1))
}

// Unsigned is n as an unsigned field of so many bits. It fails if n does not fit.
func (e *Emitter) Unsigned(n int64, bits int) uint32 {
	if uint64(n)>>bits != 0 {
		e.Fail(fmt.Sprintf("%d as an unsigned field of %d bits", n, bits))
	}
	return uint32(n)
}

// Movable is the end of the code that no jump enters and no relocation marks. An encoder may reorder it.
func (e *Emitter) Movable() []byte {
	start := 0
	if e.block != nil {
		start = e.labels[e.block.Index].at
	}
	if last := len(e.Relocs) - 1; last >= 0 {
		start = max(start, int(e.Relocs[last].Offset)+4)
	}
	return e.Code[min(start, len(e.Code)):]
}

// Branch ends a block that has two successors, given the jump to take for each.
func (e *Emitter) Branch(ifTrue, ifFalse Jump) {
	taken, other := 0, 1
	if succs := e.block.Succs; destination(succs[0].To) == e.next ||
		destination(succs[1].To) != e.next && succs[1].Freq > succs[0].Freq {
		ifTrue, taken, other = ifFalse, 1, 0
	}
	e.JumpTo(taken, ifTrue)
	e.JumpTo(other, Jump{Always: true})
}

// JumpTo emits a jump to one of the block's successors.
func (e *Emitter) JumpTo(succ int, j Jump) {
	if to := destination(e.block.Succs[succ].To); !j.Always || to != e.next {
		e.gaps = append(e.gaps, gap{at: len(e.Code), jump: j, to: to})
	}
}

// isSkipped reports whether a block only passes control on. Every cycle has a header, which is kept.
func isSkipped(b *mir.Block) bool {
	return len(b.Insts) == 1 && b.Insts[0].Op == mir.Jump && b.Index > 0 && (b.Loop == nil || b.Loop.Header != b)
}

func destination(b *mir.Block) *mir.Block {
	last := b
	for isSkipped(last) {
		last = last.Succs[0].To
	}
	for b != last { // so that a long chain is walked once
		b, b.Succs[0].To = b.Succs[0].To, last
	}
	return last
}

func (e *Emitter) emitFunc(u *unit, code *mir.Func, frame *Frame, tables []jumpTable, d *door.Door) {
	*e = Emitter{
		Code: e.Code[:0], Relocs: e.Relocs[:0], Frame: frame, Door: d, target: u.target, unit: u,
		gaps: e.gaps[:0], labels: slab.Zeroed(e.labels, len(code.Blocks)), spare: e.spare, nested: e.nested,
	}
	frame.prologue(e)
	for e.block = code.Blocks[0]; e.block != nil; e.block = e.next {
		e.next = nil
		for _, b := range code.Blocks[e.block.Index+1:] {
			if !isSkipped(b) {
				e.next = b
				break
			}
		}
		e.emitBlock(code)
	}
	e.relax()
	e.fillGaps()
	e.publish(tables)
}

func (e *Emitter) emitBlock(code *mir.Func) {
	b := e.block
	if b.Loop != nil && b.Loop.Header == b && b.Loop.Innermost && b.Freq > 1 && e.target.Encoding.LoopAlign > 0 {
		e.gaps = append(e.gaps, gap{at: len(e.Code)})
	}
	e.labels[b.Index] = label{len(e.Code), len(e.gaps)}
	for i := range b.Insts {
		in := &b.Insts[i]
		switch in.Op {
		case mir.Jump:
			e.JumpTo(0, Jump{Always: true})
			continue
		case mir.Ret, mir.TailCall:
			e.Frame.epilogue(e)
		}
		if in.Addr.Origin == mir.AtSlot {
			e.InSlot = in.Addr.Offset
		}
		e.Frame.resolve(&in.Addr, code.Slots)
		e.target.Encoding.Inst(e, in)
		e.InSlot = 0
	}
}

// publish adds the finished function to the object.
func (e *Emitter) publish(tables []jumpTable) {
	u, encoding := e.unit, &e.target.Encoding
	g := u.current
	if g.Align > maxData {
		u.refuse("a function aligned to more than 1 GiB")
	}
	section := u.section(sectionName(g, ".text"), object.Text)
	start := u.extend(section, 0, max(g.Align, uint64(max(encoding.FuncAlign, encoding.LoopAlign))))
	text := &u.file.Sections[section]
	text.Data = append(text.Data, e.Code...)
	text.Relocs = slices.Grow(text.Relocs, len(e.Relocs))
	for _, r := range e.Relocs {
		r.Offset += start
		text.Relocs = append(text.Relocs, r)
	}
	u.define(g, elf.STT_FUNC, section, start, uint64(len(e.Code)))
	u.file.Symbols[u.symbol(g)].Other |= e.Other
	if len(tables) > 0 {
		e.fillTables(tables, u.file.AddSymbol(object.Symbol{Name: ".L" + g.Name, Section: section, Value: start, Bind: elf.STB_LOCAL}))
	}
}

// fillTables makes each entry the distance from its table to its block.
func (e *Emitter) fillTables(tables []jumpTable, funcStart int) {
	_, section := e.unit.pool()
	pool := &e.unit.file.Sections[section]
	for _, table := range tables {
		for i, succ := range table.cases {
			pool.Relocs = append(pool.Relocs, object.Reloc{
				Offset: table.offset + 4*uint64(i), Type: e.target.Encoding.Relative32, Symbol: funcStart,
				Addend: int64(e.offsetOf(destination(table.block.Succs[succ].To)) + 4*i),
			})
		}
	}
}
