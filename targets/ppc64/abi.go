package ppc64

import (
	"math/bits"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var plantByValAlign = stage.Plant("byval-align", "the copy of a byval argument lands on the unaligned offset")

// The bottom of a frame that calls. Every argument has a place in the parameter save area, and
// the first eight words of that travel in registers. A call with nothing more may leave the area out.
const (
	linkSave     = 16
	tocSave      = 24
	saveArea     = 32
	registersEnd = saveArea + 8*8

	// ownArea moves a place in the save area to below it, into the callee's frame, and keeps its alignment.
	ownArea = -128
)

const (
	firstVectorArg = 2
	vectorArgs     = 12
)

func (v variant) convention() codegen.Convention {
	return codegen.Convention{
		Arguments: v.assignArguments,
		Results:   v.assignResults,
		Callee:    r12,
		VarArgs:   codegen.VarArgs{ListWords: 1, Spare: codegen.SpareInPlace(intArgs, 8, saveArea), Start: codegen.StartOnStack, Next: vaNext},
		Put: func(s *codegen.Selector, outside uint8, word mir.Reg) {
			s.Emit(mir.Inst{Op: toVector, Cond: outside, Src: mir.Srcs(word)})
		},
		Take: func(s *codegen.Selector, outside uint8) mir.Reg {
			return s.Def(mir.Int, mir.Inst{Op: fromVector, Cond: outside})
		},
		TailCalls: canJumpTo,
	}
}

// canJumpTo holds for a function that shares our TOC, and needs no save area that our caller may have left out.
func canJumpTo(callee *ir.Global) bool {
	return callee != nil && callee.Func != nil && !callee.ValueType.Variadic &&
		!callee.IsDeclaration() && !callee.Linkage.IsInterposable()
}

// inVector reports whether a part is half of a vector register.
func (v variant) inVector(p *legalize.Part) bool {
	return p.Leaf.IsVector() && (p.Pieces == 2 && v.layout.BitSize(p.Leaf) == 128 || p.Leaf.Elem.IsInt() && p.Leaf.Elem.Bits == 128)
}

// vectorWord names word n of the vector arguments: twice its register, plus one for the second word in memory.
func vectorWord(n int) uint8 { return uint8(2*firstVectorArg + n) }

func (v variant) assignResults(a *codegen.Assignment, parts []legalize.Part) {
	vectorWords := 0
	for i := range parts {
		switch p := &parts[i]; {
		case v.inVector(p):
			a.Add(codegen.Location{Outside: vectorWord(vectorWords)})
			vectorWords++
		case p.Type.IsFloat():
			a.Add(codegen.Location{Reg: a.NextFloat(floatArgs)})
		default:
			a.Add(codegen.Location{Reg: a.NextInt(intArgs)})
		}
	}
}

func (v variant) fitsResult(parts []legalize.Part) bool {
	var vectorWords, floats int
	for i := range parts {
		if v.inVector(&parts[i]) {
			vectorWords++
		} else if parts[i].Type.IsFloat() {
			floats++
		}
	}
	return vectorWords <= 2*8 && floats <= 8 && len(parts)-vectorWords-floats <= 4
}

func (v variant) assignArguments(a *codegen.Assignment, parts []legalize.Part) {
	a.Stack = saveArea
	vectorWords, needsArea := 0, a.Variadic
	for i := range parts {
		p := &parts[i]
		l, size := v.place(a, p)
		words := codegen.Carriers(intArgs, 8, l.Offset-saveArea, size)
		switch {
		case p.Attrs.Has(ir.ByVal):
		case p.Type.IsFloat():
			l.Reg = a.NextFloat(floatArgs)
		case v.inVector(p) && vectorWords < 2*vectorArgs:
			l.Outside = vectorWord(vectorWords)
			vectorWords++
		case len(words) > 0:
			l.Reg, words = words[0], nil
		}
		// A variadic callee may look for a float or a vector in either place.
		if inMemory := l.Reg == mir.None && l.Outside == 0; inMemory || a.Variadic {
			l.Words, needsArea = words, true
		}
		if a.Callee && l.Offset+size <= registersEnd {
			l.Offset += ownArea
		}
		a.Add(l)
	}
	switch {
	case a.Callee:
	case needsArea:
		a.Stack = max(a.Stack, registersEnd)
	default:
		a.Stack = saveArea
	}
}

// place gives a part its bytes in the save area.
func (v variant) place(a *codegen.Assignment, p *legalize.Part) (l codegen.Location, size int64) {
	if p.Attrs.Has(ir.ByVal) {
		return v.placeByVal(a, p)
	}
	size, align, inArray := int64(v.layout.Size(p.Type)), int64(8), p.Whole.Kind == ir.ArrayKind
	switch {
	case inArray && size == 4: // floats are packed
		l.Offset = a.Reserve(4, 4)
		if p.Last {
			a.Reserve(0, 8)
		}
		return l, size
	case v.inVector(p) && p.Piece%2 == 0:
		align = 16
	case inArray && p.Piece == 0 && p.Pieces > 1:
		align = max(align, 1<<(bits.Len64(v.layout.StoreSize(p.Leaf))-1))
	}
	l.Offset = a.Reserve(8, align) + v.padding(size)
	return l, size
}

// padding is what comes before a value in its word.
func (v variant) padding(size int64) int64 {
	if v.layout.BigEndian && 0 < size && size < 8 {
		return 8 - size
	}
	return 0
}

func (v variant) placeByVal(a *codegen.Assignment, p *legalize.Part) (l codegen.Location, size int64) {
	size, promised := codegen.ByVal(p, v.layout)
	align, unaligned := max(promised, 8), a.Stack
	switch t := p.Attrs.Get(ir.ByVal).Type; {
	case t.Kind == ir.ArrayKind: // llc places the pointer as a member of an array, and forgets what was asked for
		align = 8
	case !p.Attrs.Has(ir.AlignAttr):
		align = naturalAlign(t)
	}
	l.Offset = a.Reserve((size+7)&^7, align) + v.padding(size)
	// Our own calls align the stack further where an argument asks for it, but llc's do not.
	l.Misaligned = l.Offset%promised != 0 || promised > 16
	if a.Door.Planted(plantByValAlign) {
		l.Offset = unaligned + v.padding(size)
	}
	if v.layout.BigEndian && size > 8 && a.Stack <= registersEnd && !p.Variadic {
		l.Overlap = -size & 7 // llc keeps the odd bytes at the end in the low end of their register
	}
	return l, size
}

// naturalAlign is for a byval argument that states no alignment.
func naturalAlign(t *ir.Type) int64 {
	align := int64(8)
	switch t.Kind {
	case ir.VectorKind:
		if t.Len*max(t.Elem.Bits, 1) >= 128 || t.Elem.IsPtr() && t.Len > 1 {
			align = 16
		}
	case ir.ArrayKind:
		align = naturalAlign(t.Elem)
	case ir.StructKind:
		for _, field := range t.Fields {
			align = max(align, naturalAlign(field))
		}
	}
	return align
}

func vaNext(b ir.Builder, arg *ir.Value) *ir.Value {
	arg.SetAlign(8) // the caller does not align an i128
	return codegen.NextOnStack(b, arg)
}
