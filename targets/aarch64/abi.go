package aarch64

import (
	"slices"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var convention = codegen.Convention{
	Arguments: assignArguments,
	Results:   assignResults,
	Callee:    x9,
	VarArgs:   codegen.VarArgs{ListWords: 4, SaveArea: saveAreaSize, Spare: codegen.SpareInRow(intArgs, floatArgs), Start: vaStart, Next: vaNext},
}

func sizeOf(t *ir.Type) int64 { return int64(layout.Size(t)) }

// bank is the registers that carry a legal type, and the count of those that are used up.
func bank(a *codegen.Assignment, t *ir.Type) (regs []mir.Reg, used *int) {
	if codegen.ClassOf(t) == mir.Int {
		return intArgs, &a.Ints
	}
	return floatArgs, &a.Floats
}

// assignOne puts a part in the next register of its kind, or else on the stack.
func assignOne(a *codegen.Assignment, t *ir.Type, align int64) {
	if regs, used := bank(a, t); *used < len(regs) {
		a.Add(codegen.Location{Reg: regs[*used]})
		*used++
	} else {
		size := max(sizeOf(t), 8)
		a.Add(codegen.Location{Offset: a.Reserve(size, max(size, align))})
	}
}

func assignArguments(a *codegen.Assignment, parts []legalize.Part) {
	for len(parts) > 0 {
		p, block := &parts[0], blockAt(parts)
		switch size, align := codegen.ByVal(p, layout); {
		case block != nil:
			assignBlock(a, block)
		case align != 0:
			a.Add(a.InStackWords(size, align))
		case p.Attrs.Has(ir.SRet) && (!p.Attrs.Has("inreg") || a.Ints >= 2):
			a.Add(codegen.Location{Reg: x8})
		case isWord(p.Type) && p.Piece == 0 && p.Pieces > 1: // a wide integer starts at an even register
			a.Ints += a.Ints & 1
			assignOne(a, p.Type, 16)
		default:
			assignOne(a, p.Type, 8)
		}
		parts = parts[max(len(block), 1):]
	}
}

func isWord(t *ir.Type) bool { return t == ir.I64 || t.IsPtr() }

// blockAt is the parts of an array whose members are all alike, if one starts here.
// That is how a front end spells a small composite or a homogeneous aggregate.
func blockAt(parts []legalize.Part) []legalize.Part {
	p := &parts[0]
	if !p.First || p.Whole.Kind != ir.ArrayKind || p.Type == ir.I32 {
		return nil
	}
	block := parts[:1+slices.IndexFunc(parts, func(q legalize.Part) bool { return q.Last })]
	if slices.ContainsFunc(block, func(q legalize.Part) bool { return q.Leaf != p.Leaf && (!isWord(q.Leaf) || !isWord(p.Leaf)) }) {
		return nil
	}
	return block
}

// assignBlock puts parts all in registers, or all on the stack with no gaps.
func assignBlock(a *codegen.Assignment, block []legalize.Part) {
	p := &block[0]
	regs, used := bank(a, p.Type)
	if *used+len(block) <= len(regs) {
		assignResults(a, block)
		return
	}
	*used = len(regs)
	size, align := sizeOf(p.Type), int64(layout.Align(p.Leaf))
	if stated := p.Attrs.Get("alignstack"); stated != nil {
		align = int64(stated.Int)
	}
	start := a.Reserve(size*int64(len(block)), min(max(align, 8), 16))
	for i := range block {
		a.Add(codegen.Location{Offset: start + size*int64(i)})
	}
}

func assignResults(a *codegen.Assignment, parts []legalize.Part) {
	for i := range parts {
		assignOne(a, parts[i].Type, 8)
	}
}

func fitsResult(parts []legalize.Part) bool {
	if len(parts) <= len(intArgs) {
		return true
	}
	var a codegen.Assignment
	assignResults(&a, parts)
	return a.Stack == 0
}

// The save area holds the integer argument registers, and then the float ones.
const (
	savedFloats  = 8 * 8
	saveAreaSize = savedFloats + 8*16
)

// The fields of a va_list. An offset counts from the end of the saved registers, and is negative while any are left.
const (
	nextOnStack = 0
	intsEnd     = 8
	floatsEnd   = 16
	intOffset   = 24
	floatOffset = 28
)

func vaStart(b ir.Builder, list, saveArea, stack *ir.Value, named *codegen.Assignment) {
	b.Store(b.Offset(stack, (named.Stack+7)&^7), b.Offset(list, nextOnStack), 8)
	b.Store(b.Offset(saveArea, savedFloats), b.Offset(list, intsEnd), 8)
	b.Store(b.Offset(saveArea, saveAreaSize), b.Offset(list, floatsEnd), 8)
	b.Store(ir.ConstInt(ir.I32, 8*int64(named.Ints-len(intArgs))), b.Offset(list, intOffset), 4)
	b.Store(ir.ConstInt(ir.I32, 16*int64(named.Floats-len(floatArgs))), b.Offset(list, floatOffset), 4)
}

func vaNext(b ir.Builder, arg *ir.Value) *ir.Value {
	list := arg.Args[0]
	end, field, step := int64(intsEnd), int64(intOffset), int64(8)
	if codegen.ClassOf(arg.Type) != mir.Int {
		end, field, step = floatsEnd, floatOffset, 16
	}
	plus := func(offset *ir.Value, n int64) *ir.Value { return b.Binary(ir.OpAdd, offset, ir.ConstInt(ir.I32, n)) }
	offset, stack := b.Load(ir.I32, b.Offset(list, field), 4), b.Load(ir.Ptr, list, 8)
	onStack := stack
	if max(arg.Align(), layout.Align(arg.Type)) > 8 {
		offset, onStack = b.Binary(ir.OpAnd, plus(offset, 15), ir.ConstInt(ir.I32, -16)), codegen.AlignedUp(b, stack, 16)
	}
	isSaved := b.Cmp(ir.SLT, offset, ir.Zero(ir.I32))
	saved := b.GEP(ir.I8, b.Load(ir.Ptr, b.Offset(list, end), 8), b.Cast(ir.OpSExt, offset, ir.I64))
	b.Store(b.Select(isSaved, plus(offset, step), offset), b.Offset(list, field), 4)
	b.Store(b.Select(isSaved, stack, b.Offset(onStack, max(sizeOf(arg.Type), 8))), list, 8)
	return b.Select(isSaved, saved, onStack)
}
