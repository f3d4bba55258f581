package aarch64

import (
	"misfold/compiler/codegen"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var (
	permuteRewrite = stage.Rewrite("permute")
	splatRewrite   = stage.Rewrite("splat-scalar")
)

// permutation is a shuffle that one instruction does.
type permutation struct {
	mask  codegen.Mask
	in    mir.Inst
	unary bool
}

// permutations lists all of them but the insertions.
var permutations = func() (list []permutation) {
	add := func(in mir.Inst, unary bool, from func(i int) int) {
		lanes := make(codegen.Mask, 16/in.Size)
		for i := range lanes {
			lanes[i] = from(i)
		}
		list = append(list, permutation{lanes.Bytes(), in, unary})
	}
	for size := uint8(8); size > 0; size /= 2 {
		n := int(16 / size)
		for k := range n {
			add(mir.Inst{Op: dupLane, Size: size, Cond: uint8(k)}, true, func(int) int { return k })
		}
		for group := 2 * size; group <= 8; group *= 2 {
			add(mir.Inst{Op: rev16 + mir.Op(log2(group)-1), Size: size}, true, func(i int) int { return i ^ int(group/size-1) })
		}
		for k := range 2 {
			add(mir.Inst{Op: zip1 + mir.Op(k), Size: size}, false, func(i int) int { return i/2 + i%2*n + k*n/2 })
			add(mir.Inst{Op: uzp1 + mir.Op(k), Size: size}, false, func(i int) int { return 2*i + k })
			add(mir.Inst{Op: trn1 + mir.Op(k), Size: size}, false, func(i int) int { return i&^1 + i%2*n + k })
		}
	}
	for first := 1; first < 16; first++ {
		add(mir.Inst{Op: ext, Size: 1, Imm: int64(first)}, false, func(i int) int { return first + i })
	}
	return list
}()

// permute finds one instruction for a mask of bytes, and says whether that takes the operands in the other order.
func permute(m codegen.Mask) (p permutation, swapped, ok bool) {
	for _, swapped := range [...]bool{false, true} {
		for i := range permutations {
			if pattern := permutations[i].mask; m.Matches(func(i int) int { return pattern[i] }) {
				return permutations[i], swapped, true
			}
		}
		if in, ok := insertion(m); ok {
			return permutation{in: in}, swapped, true
		}
		m = m.Swapped()
	}
	return p, false, false
}

// insertion finds an instruction that replaces one lane of the first operand with one of the second.
func insertion(m codegen.Mask) (in mir.Inst, ok bool) {
	for ; m != nil; m = m.Widened() {
		n, moved := len(m), 0
		for i, from := range m {
			if from >= 0 && from != i {
				moved++
				in, ok = mir.Inst{Op: insLane, Size: uint8(16 / n), Cond: uint8(i), Imm: int64(from % n)}, from >= n || m.IsUnary()
			}
		}
		if moved == 1 && ok {
			return in, true
		}
	}
	return in, false
}

func needsTable(mask []int) bool {
	_, _, ok := permute(codegen.Mask(mask).Bytes())
	return !ok
}

// movesHighHalf reports whether the low half of a shuffle's result is the high half of its first operand.
func movesHighHalf(m codegen.Mask) bool {
	return [8]int(m.Bytes()) == [...]int{8, 9, 10, 11, 12, 13, 14, 15}
}

func (s selector) shuffle(v *ir.Value) mir.Reg {
	x, y, m := s.MergeShuffles(v)
	if m.Matches(func(i int) int { return i }) {
		return s.Use(x)
	}
	p, swapped, ok := permute(m)
	if !ok || !s.Allows(permuteRewrite) {
		return s.lookUp(x, y, m)
	}
	if swapped {
		x, y = y, x
	}
	in := p.in
	if in.Op == dupLane && x.Op == ir.OpInsertElement && in.Size == laneSize(x.Type) && x.Args[2].Bits == uint64(in.Cond) &&
		s.Allows(splatRewrite) {
		if x, in.Cond = x.Args[1], 0; x.Type.IsInt() {
			in.Op = dupInt
		}
	}
	if in.Src[0] = s.Use(x); !p.unary {
		in.Src[1] = s.Use(y)
	}
	return s.Def(mir.Vector, in)
}

// lookUp does any shuffle. An index out of range makes tbl give zero, and tbx keep what it has.
func (s selector) lookUp(x, y *ir.Value, m codegen.Mask) mir.Reg {
	r := s.lanewise(tbl, 1, s.Use(x), s.Use(m.Table()))
	if m.IsUnary() || y.IsZero() {
		return r
	}
	return s.lanewise(tbx, 1, r, s.Use(y), s.Use(m.Swapped().Table()))
}
