package codegen

import (
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

// VarArgs says how a variadic function finds its unnamed arguments.
type VarArgs struct {
	ListWords int // the size of a va_list

	// SaveArea is the size of the memory in which the function saves argument registers.
	// If it is zero they are saved among, or just below, the arguments on the stack.
	SaveArea int

	// Spare lists the registers that the named parameters leave over, with where each is saved.
	// All 16 bytes of a float register are.
	Spare func(named *Assignment) []Location

	// Start builds va_start in legal IR, given the addresses of the save area and of the arguments on the stack.
	Start func(b ir.Builder, list, saveArea, stack *ir.Value, named *Assignment)

	// Next builds the code that steps a list past one argument, and returns the argument's address.
	Next func(b ir.Builder, arg *ir.Value) *ir.Value
}

// SpareInRow is [VarArgs.Spare] for a save area with 8 bytes for each integer argument register, and then 16 for each float one.
func SpareInRow(ints, floats []mir.Reg) func(*Assignment) []Location {
	return func(named *Assignment) (spare []Location) {
		for i := named.Ints; i < len(ints); i++ {
			spare = append(spare, Location{Reg: ints[i], Offset: int64(8 * i)})
		}
		for i := named.Floats; i < len(floats); i++ {
			spare = append(spare, Location{Reg: floats[i], Offset: int64(8*len(ints) + vectorSize*i)})
		}
		return spare
	}
}

// SpareInPlace is [VarArgs.Spare] where regs carry the words of the stack from an offset on.
func SpareInPlace(regs []mir.Reg, word, start int64) func(*Assignment) []Location {
	return func(named *Assignment) (spare []Location) {
		for i, r := range regs {
			if offset := start + int64(i)*word; offset >= named.Stack {
				spare = append(spare, Location{Reg: r, Offset: offset})
			}
		}
		return spare
	}
}

// StartOnStack is the [VarArgs.Start] that goes with it.
func StartOnStack(b ir.Builder, list, _, stack *ir.Value, named *Assignment) {
	b.Store(b.Offset(stack, named.Stack), list, b.Layout().Size(ir.Ptr))
}

// NextOnStack is [VarArgs.Next] where a va_list is a pointer to words. An argument lies at the low end of its word.
func NextOnStack(b ir.Builder, arg *ir.Value) *ir.Value {
	layout, list := b.Layout(), arg.Args[0]
	word, size := layout.Size(ir.Ptr), layout.Size(arg.Type)
	address := b.Load(ir.Ptr, list, word)
	if align := max(arg.Align(), layout.Align(arg.Type)); align > word {
		address = AlignedUp(b, address, align)
	}
	b.Store(b.Offset(address, int64(max(size, word))), list, word)
	if layout.BigEndian && size < word {
		return b.Offset(address, int64(word-size))
	}
	return address
}

// AlignedUp builds the first address from ptr on that is a multiple of align.
func AlignedUp(b ir.Builder, ptr *ir.Value, align uint64) *ir.Value {
	return alignedDown(b, b.Offset(ptr, int64(align-1)), align)
}

func alignedDown(b ir.Builder, ptr *ir.Value, align uint64) *ir.Value {
	word := b.Layout().IndexType(ir.Ptr)
	bits := b.Binary(ir.OpAnd, b.Cast(ir.OpPtrToInt, ptr, word), ir.ConstInt(word, -int64(align)))
	return b.Cast(ir.OpIntToPtr, bits, ir.Ptr)
}
