package codegen

import (
	"slices"

	"misfold/compiler/codegen/mir"
)

const maxFrame = 1<<31 - 1<<16

// Stack says how a target's frames are made.
type Stack struct {
	Pointer mir.Reg
	Base    mir.Reg // a preserved register; it marks the frame of a function that moves the stack pointer
	Link    mir.Reg // holds the return address, and is saved with the preserved registers; or None
	Pushed  int64   // how many bytes a call itself puts on the stack
	Align   int64

	// Enter moves the stack pointer down by the frame's Size and saves its registers. Leave undoes that.
	// Nil stands for [Frame.Enter] and [Frame.Leave].
	Enter, Leave func(*Frame, *Emitter)
}

// Frame is one function's part of the stack. From the top down it holds room for arguments that came in
// registers, the saved registers, allocas, spilled values, and the arguments of calls.
type Frame struct {
	*Stack
	Size    int64     // without what the call pushed
	Saved   []mir.Reg // from the top down
	Calls   bool
	Dynamic bool // the stack pointer moves on, and Base stays where it was after Enter

	UsesSymbols bool // the code has the address of one, or of something in the pool

	machine   *mir.Machine
	borrowed  int64 // how far below the incoming arguments the function stores
	outgoing  int64
	callAlign int64
}

// base is the register that the allocator must leave alone.
func (f *Frame) base() mir.Reg {
	if f.Dynamic {
		return f.Base
	}
	return mir.None
}

// layOut places the saved registers and the slots.
func (f *Frame) layOut(code *mir.Func, used mir.RegSet) {
	f.machine = code.Machine
	if f.Calls && f.Link != mir.None {
		f.Saved = append(f.Saved, f.Link)
	}
	// Float registers lie above integer ones, so that each is aligned.
	preserved := slices.Collect(((used | mir.SetOf(f.base())) & f.machine.Preserved).All())
	f.Saved = append(f.Saved, preserved...)
	slices.SortStableFunc(f.Saved, func(x, y mir.Reg) int { return int(f.sizeOf(y)) - int(f.sizeOf(x)) })

	f.outgoing, f.borrowed = alignUp(f.outgoing, f.callAlign), alignUp(f.borrowed, f.Align)
	f.Size = f.outgoing
	for i := len(code.Slots) - 1; i >= 0; i-- {
		slot := &code.Slots[i]
		slot.Offset = alignUp(f.Size, slot.Align)
		f.Size = slot.Offset + slot.Size
	}
	for _, r := range f.Saved {
		f.Size += int64(f.sizeOf(r))
	}
	if f.Size += f.borrowed; f.Calls || f.Dynamic || len(code.Slots) > 0 || f.Pushed == 0 {
		f.Size = alignUp(f.Size+f.Pushed, f.Align) - f.Pushed
	}
}

func (f *Frame) sizeOf(r mir.Reg) uint8 {
	if r.IsFloat() {
		return f.machine.SizeOf(mir.Float)
	}
	return f.machine.WordSize
}

// Move emits a change of the stack pointer.
func (f *Frame) Move(e *Emitter, bytes int64) {
	if bytes != 0 {
		e.Inst(mir.Inst{Op: mir.AddressOf, Size: f.machine.WordSize, Dst: f.Pointer, Addr: mir.At(f.Pointer, bytes)})
	}
}

// Enter is the usual prologue.
func (f *Frame) Enter(e *Emitter) {
	f.Move(e, -f.Size)
	f.Transfer(e, mir.Store)
}

// Leave is the usual epilogue.
func (f *Frame) Leave(e *Emitter) {
	f.Transfer(e, mir.Load)
	f.Move(e, f.Size)
}

// Transfer emits a mir.Store or a mir.Load of each saved register, while the frame stands.
func (f *Frame) Transfer(e *Emitter, op mir.Op) {
	offset := f.Size - f.borrowed
	for _, r := range f.Saved {
		offset -= int64(f.sizeOf(r))
		in := mir.Inst{Op: op, Size: f.sizeOf(r), Addr: mir.At(f.Pointer, offset)}
		if op == mir.Load {
			in.Dst = r
		} else {
			in.Src[0] = r
		}
		e.Inst(in)
	}
}

func (f *Frame) prologue(e *Emitter) {
	if f.Stack.Enter != nil {
		f.Stack.Enter(f, e)
	} else {
		f.Enter(e)
	}
	if f.Dynamic {
		e.Inst(mir.Inst{Op: mir.AddressOf, Size: f.machine.WordSize, Dst: f.Base, Addr: mir.At(f.Pointer, 0)})
	}
}

func (f *Frame) epilogue(e *Emitter) {
	if f.Dynamic {
		e.Inst(mir.Inst{Op: mir.AddressOf, Size: f.machine.WordSize, Dst: f.Pointer, Addr: mir.At(f.Base, 0)})
	}
	if f.Stack.Leave != nil {
		f.Stack.Leave(f, e)
	} else {
		f.Leave(e)
	}
}

// resolve turns an address on the stack into a register and an offset.
func (f *Frame) resolve(a *mir.Address, slots []mir.Slot) {
	fixed := f.Pointer
	if f.Dynamic {
		fixed = f.Base
	}
	switch a.Origin {
	case mir.AtSlot:
		a.Base, a.Offset = fixed, a.Offset+slots[a.ID].Offset
	case mir.Incoming:
		a.Base, a.Offset = fixed, a.Offset+f.Size+f.Pushed
	case mir.Outgoing:
		a.Base = f.Pointer
	case mir.StackTop:
		a.Base, a.Offset = f.Pointer, f.outgoing
	case mir.Below:
		a.Offset = -f.outgoing
	default:
		return
	}
	a.Origin = mir.AtBase
}
