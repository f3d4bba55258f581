package codegen

import (
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var recipeRewrite = stage.Rewrite("compute-constant")

// constantKey is all that can differ between two recipes.
type constantKey struct {
	imm, offset int64
	id          int32
	op          mir.Op
	origin      mir.Origin
	size, cond  uint8
	class       mir.Class
}

// Constant is a register for the result of an instruction that reads no virtual register and no memory
// that changes. Nothing is emitted: the allocator computes it where it is wanted, as often as suits it.
func (s *Selector) Constant(class mir.Class, in mir.Inst) mir.Reg {
	key := constantKey{in.Imm, in.Addr.Offset, in.Addr.ID, in.Op, in.Addr.Origin, in.Size, in.Cond, class}
	return memoized(&s.constants, key, func() mir.Reg { return s.code.NewConstant(class, in) })
}

// Int is a register for an integer of size bytes, of which n is the signed value.
func (s *Selector) Int(n int64, size uint8) mir.Reg {
	if n == 0 && s.target.Zero != mir.None {
		return s.target.Zero
	}
	if n >= 0 {
		size = s.target.Machine.WordSize
	}
	return s.Constant(mir.Int, mir.Inst{Op: mir.Const, Size: size, Imm: n})
}

// Immediate is the signed value of an integer constant or of null. True is 1.
func Immediate(v *ir.Value) (n int64, ok bool) {
	switch {
	case v.Op != ir.OpInt:
		return 0, v.Op == ir.OpZero && v.Type.IsPtr()
	case v.Type == ir.I1:
		return int64(v.Bits), true
	}
	return v.Int64(), true
}

// FitsSigned reports whether n is a signed number of so many bits.
func FitsSigned(n int64, bits int) bool { return n<<(64-bits)>>(64-bits) == n }

// Split cuts n into a signed low part of so many bits, and the rest.
func Split(n int64, bits int) (high, low int64) {
	low = n << (64 - bits) >> (64 - bits)
	return (n - low) >> bits, low
}

// inPool is the address of a float or vector constant in read-only memory, aligned to its size.
func (s *Selector) inPool(c *ir.Value) mir.Address {
	symbol, section := s.pool()
	size, before := uint64(s.SizeOf(c.Type)), len(s.file.Sections[section].Data)
	offset := s.extend(section, size, size)
	s.write(section, offset, c)
	data := &s.file.Sections[section].Data
	first := memoized(&s.pooled, string((*data)[offset:]), func() int64 { return int64(offset) })
	if first != int64(offset) {
		*data = (*data)[:before]
	}
	return mir.Address{Origin: mir.AtSymbol, ID: symbol, Offset: first}
}

func (s *Selector) constantValue(c *ir.Value) mir.Reg {
	class, size := ClassOf(c.Type), s.SizeOf(c.Type)
	if n, ok := Immediate(c); ok {
		return s.Int(n, size)
	}
	switch {
	case c.IsZero() || c.IsUndefOrPoison():
		return s.Constant(class, mir.Inst{Op: mir.Const, Size: size})
	case c.Op == ir.OpBlockAddress:
		return s.Int(s.blockNumber(c.Blocks[0]), size)
	case c.Op != ir.OpGlobal:
		return s.Constant(class, s.recipe(c))
	}
	if a := s.origin(c); a.Origin == mir.AtSymbol {
		return s.addressIn(a)
	}
	in := mir.Inst{Op: mir.Load, Size: size, Addr: mir.Address{Origin: mir.AtGOT, ID: s.symbol(c.Global())}}
	if c.Global().ThreadLocal != "" {
		in.Op = s.target.ThreadLocal
	}
	return s.Constant(mir.Int, in)
}

func (s *Selector) recipe(c *ir.Value) mir.Inst {
	if s.target.Recipe != nil {
		if in, ok := s.target.Recipe(c); ok && s.Allows(recipeRewrite) {
			return in
		}
	}
	return mir.Inst{Op: mir.Load, Size: s.SizeOf(c.Type), Addr: s.inPool(c)}
}
