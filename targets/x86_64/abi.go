package x86_64

import (
	"misfold/compiler/codegen"
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var (
	intArgs       = []mir.Reg{rdi, rsi, rdx, rcx, r8, r9}
	floatArgs     = xmm[:8]
	intResults    = []mir.Reg{rax, rdx, rcx}
	vectorResults = xmm[:4]
	floatResults  = xmm[:3] // the last only for 16 bits

	// A float or a double that misses xmm0 and xmm1 is returned on the x87 stack, which quiets a signalling NaN.
	// We return it in one of these as well, for callers that know us.
	x87Results = xmm[14:]
)

var convention = codegen.Convention{
	Arguments:      assignArguments,
	Results:        assignResults,
	Callee:         r11,
	ReturnsPointer: rax,
	Call:           call,
	Return:         ret,
	VarArgs:        codegen.VarArgs{ListWords: 3, SaveArea: saveAreaSize, Spare: codegen.SpareInRow(intArgs, floatArgs), Start: vaStart, Next: vaNext},
}

func assignArguments(a *codegen.Assignment, parts []legalize.Part) {
	for i := range parts {
		p := &parts[i]
		switch size, align := codegen.ByVal(p, layout); {
		case align != 0:
			a.Add(a.InStackWords(size, align))
		case travelsAsVector(p):
			a.Add(a.RegisterOrStack(a.NextFloat(floatArgs), 16, 16))
		case p.Type.IsFloat():
			a.Add(a.RegisterOrStack(a.NextFloat(floatArgs), 8, 8))
		case p.Whole == ir.I128 && p.Piece == 0 && a.Ints+2 > len(intArgs):
			a.Add(codegen.Location{Offset: a.Reserve(8, 16)})
		case p.Whole == ir.I128 && p.Piece == 1 && a.Locations[i-1].Reg == mir.None:
			a.Add(codegen.Location{Offset: a.Reserve(8, 8)})
		default:
			a.Add(a.RegisterOrStack(a.NextInt(intArgs), 8, 8))
		}
	}
}

// travelsAsVector holds also for a vector of one 16-bit float, which llc widens where it scalarises other single lanes.
func travelsAsVector(p *legalize.Part) bool {
	return p.Type.IsVector() || p.Leaf.IsVector() && p.Leaf.Len == 1 && p.Leaf.Elem.IsFloat() && p.Leaf.Elem.Bits == 16
}

func assignResults(a *codegen.Assignment, parts []legalize.Part) {
	x87 := x87Results
	for i := range parts {
		switch p := &parts[i]; {
		case p.Type.IsFloat() && p.Leaf.Scalar().Bits > 16 && a.Floats >= 2:
			r := mir.None
			if len(x87) > 0 {
				r, x87 = x87[0], x87[1:]
			}
			a.Add(a.RegisterOrStack(r, 8, 8))
		case travelsAsVector(p):
			a.Add(a.RegisterOrStack(a.NextFloat(vectorResults), 8, 8))
		case p.Type.IsFloat():
			a.Add(a.RegisterOrStack(a.NextFloat(floatResults), 8, 8))
		default:
			a.Add(a.RegisterOrStack(a.NextInt(intResults), 8, 8))
		}
	}
}

func fitsResult(parts []legalize.Part) bool {
	var a codegen.Assignment
	assignResults(&a, parts)
	return a.Stack == 0
}

func x87Moves(site *codegen.CallSite) (moves []mir.Inst) {
	for i, l := range site.Results.Locations {
		if l.Reg >= x87Results[0] {
			moves = append(moves, mir.Inst{Size: uint8(site.Signature.Results[i].Type.Bits / 8), Dst: l.Reg})
		}
	}
	return moves
}

func call(s *codegen.Selector, in mir.Inst, site *codegen.CallSite) {
	if site.Arguments.Variadic {
		in.Reads |= mir.SetOf(s.CopyTo(rax, s.Int(int64(site.Arguments.Floats), 4), 4))
	}
	if s.Emit(in); in.Op == mir.TailCall {
		return
	}
	isOurs := site.Callee != nil && !site.Callee.IsDeclaration() && !site.Callee.Linkage.IsInterposable()
	for _, move := range x87Moves(site) {
		if move.Op = fromX87; isOurs {
			move.Dst = mir.None
		}
		s.Emit(move)
	}
}

func ret(s *codegen.Selector, in mir.Inst, site *codegen.CallSite) {
	moves := x87Moves(site)
	for i := len(moves) - 1; i >= 0; i-- {
		s.Emit(mir.Inst{Op: toX87, Size: moves[i].Size, Src: mir.Srcs(moves[i].Dst)})
	}
	s.Emit(in)
}

// The save area holds the integer argument registers, and then the float ones.
const (
	savedFloats  = 6 * 8
	saveAreaSize = savedFloats + 8*16
)

// The fields of a va_list.
const (
	nextInt     = 0
	nextFloat   = 4
	nextOnStack = 8
	saveAreaAt  = 16
)

func vaStart(b ir.Builder, list, saveArea, stack *ir.Value, named *codegen.Assignment) {
	b.Store(ir.ConstInt(ir.I32, 8*int64(named.Ints)), b.Offset(list, nextInt), 4)
	b.Store(ir.ConstInt(ir.I32, savedFloats+16*int64(named.Floats)), b.Offset(list, nextFloat), 4)
	b.Store(b.Offset(stack, named.Stack), b.Offset(list, nextOnStack), 8)
	b.Store(saveArea, b.Offset(list, saveAreaAt), 8)
}

func vaNext(b ir.Builder, arg *ir.Value) *ir.Value {
	list := arg.Args[0]
	field, step, limit := b.Offset(list, nextInt), int64(8), int64(savedFloats)
	align := max(arg.Align(), layout.Align(arg.Type))
	if arg.Type.IsFloat() || arg.Type.IsVector() {
		field, step, limit = b.Offset(list, nextFloat), 16, saveAreaSize
	}
	offset, stack := b.Load(ir.I32, field, 4), b.Load(ir.Ptr, b.Offset(list, nextOnStack), 8)
	saved := b.GEP(ir.I8, b.Load(ir.Ptr, b.Offset(list, saveAreaAt), 8), b.Cast(ir.OpZExt, offset, ir.I64))
	isSaved, onStack := b.Cmp(ir.ULT, offset, ir.ConstInt(ir.I32, limit)), stack
	if align > 8 {
		onStack = codegen.AlignedUp(b, stack, align)
	}
	b.Store(b.Select(isSaved, b.Binary(ir.OpAdd, offset, ir.ConstInt(ir.I32, step)), offset), field, 4)
	after := b.Offset(onStack, int64(max(layout.Size(arg.Type), 8)))
	b.Store(b.Select(isSaved, stack, after), b.Offset(list, nextOnStack), 8)
	return b.Select(isSaved, saved, onStack)
}
