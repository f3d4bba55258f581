package asm

import (
	"cmp"
	"slices"

	"misfold/compiler/ir"
)

func (p *printer) statement(v *ir.Value) {
	for _, record := range v.Records() {
		p.write("    #dbg_", record.Kind, "(")
		p.metadataList(record.Ops)
		p.write(")\n")
	}
	p.write("  ")
	p.instruction(v)
	p.attachments(", ", v.Attached())
	p.write("\n")
}

func (p *printer) instruction(v *ir.Value) {
	if !v.IsInstr() {
		p.typed(v)
		return
	}
	if !v.Type.IsVoid() {
		p.operand(v)
		p.write(" = ")
	}
	p.opcode(v)
	switch op := v.Op; {
	case op == ir.OpPhi:
		p.phi(v)
	case op.IsPure():
		p.operands(v)
	case op.IsCall():
		p.call(v)
	case op.IsPad():
		p.pad(v)
	case op.IsTerminator():
		p.terminator(v)
	case op == ir.OpAlloca:
		p.alloca(v)
	case op == ir.OpVAArg:
		p.enclosed("", v.Args, ", ")
		p.typeName(v.Type)
	default:
		p.access(v)
	}
}

// opcode writes the keyword of an instruction or an expression with its flags and predicate, and a space.
func (p *printer) opcode(v *ir.Value) {
	const tails = ir.Tail | ir.MustTail | ir.NoTail
	op, flags := v.ExprOp(), v.Flags&^(tails|ir.Cleanup|ir.ToCaller)
	if v.Flags.Has(tails) {
		p.keyword((v.Flags & tails).String())
	}
	p.keyword(op.String())
	if (op == ir.OpLoad || op == ir.OpStore) && v.Atomic() != nil {
		p.keyword("atomic")
	}
	if flags.Has(ir.InBounds) {
		flags &^= ir.NUSW
	}
	if flags&ir.FastMath == ir.FastMath {
		p.keyword("fast")
		flags &^= ir.FastMath
	}
	if flags != 0 {
		p.keyword(flags.String())
	}
	if op == ir.OpICmp || op == ir.OpFCmp {
		p.keyword(v.Pred.String())
	}
}

// operands writes those of a pure instruction or an expression.
func (p *printer) operands(v *ir.Value) {
	op := v.ExprOp()
	if op == ir.OpGEP {
		p.typeName(v.Elem)
		p.write(", ")
	}
	if (v.Op.IsBinary() || v.Op == ir.OpICmp || v.Op == ir.OpFCmp) && len(v.Args) == 2 {
		p.enclosed("", v.Args[:1], ", ")
		p.operand(v.Args[1])
		return
	}
	p.typedList(v.Args)
	switch {
	case op.IsCast():
		p.write(" to ")
		p.typeName(v.Type)
	case op == ir.OpShuffleVector:
		p.shuffleMask(v)
	default:
		for _, i := range v.Indices() {
			p.write(", ")
			p.number(i)
		}
	}
}

func (p *printer) shuffleMask(v *ir.Value) {
	mask := v.Indices()
	p.write(", ")
	p.typeName(v.Type.WithScalar(ir.I32))
	switch {
	case !slices.ContainsFunc(mask, func(lane int) bool { return lane != 0 }):
		p.write(" zeroinitializer")
	case slices.Max(mask) < 0:
		p.write(" poison")
	default:
		p.write(" <")
		for i, lane := range mask {
			p.comma(i)
			if p.write("i32 "); lane < 0 {
				p.write("poison")
			} else {
				p.number(lane)
			}
		}
		p.write(">")
	}
}

func (p *printer) phi(v *ir.Value) {
	p.typeName(v.Type)
	p.write(" ")
	for i, arg := range v.Args {
		p.comma(i)
		p.write("[ ")
		p.operand(arg)
		p.reference(", %", p.blockName(v.Blocks[i]))
		p.write(" ]")
	}
}

func (p *printer) alloca(v *ir.Value) {
	p.typeName(v.Elem)
	if count := v.Args[0]; count.Type != ir.I32 || !isOne(count) {
		p.enclosed(", ", v.Args, "")
	}
	p.alignment(v)
	if space := v.Type.AddrSpace; space != 0 {
		p.write(", ", addressSpace(space))
	}
}

func (p *printer) alignment(v *ir.Value) {
	t := cmp.Or(v.Elem, v.AccessType())
	guessed := v.AlignIsImplied() && (p.omitImplied || t.Kind == ir.TargetKind) // only LLVM knows how those are laid out
	if v.Align() != 0 && !guessed {
		p.write(", align ")
		p.unsigned(v.Align())
	}
}

func (p *printer) access(v *ir.Value) {
	atomic := v.Atomic()
	if v.Op == ir.OpLoad {
		p.typeName(v.Type)
		p.write(", ")
	}
	if atomic == nil {
		p.typedList(v.Args)
		p.alignment(v)
		return
	}
	p.keyword(atomic.Operation)
	if len(v.Args) > 0 {
		p.enclosed("", v.Args, " ")
	}
	if atomic.Scope != "" {
		p.write("syncscope(")
		p.quoted(atomic.Scope)
		p.write(") ")
	}
	if p.write(atomic.Ordering); atomic.OnFailure != "" {
		p.write(" ", atomic.OnFailure)
	}
	p.alignment(v)
}

func (p *printer) label(before string, b *ir.Block) {
	p.write(before)
	p.reference("label %", p.blockName(b))
}

func (p *printer) labels(opener string, blocks []*ir.Block, closer string) {
	p.write(opener)
	for i, b := range blocks {
		p.comma(i)
		p.label("", b)
	}
	p.write(closer)
}

func (p *printer) terminator(v *ir.Value) {
	switch v.Op {
	case ir.OpUnreachable:
		p.out = p.out[:len(p.out)-len(" ")]
	case ir.OpRet, ir.OpResume:
		if p.typedList(v.Args); len(v.Args) == 0 {
			p.write("void")
		}
	case ir.OpBr:
		p.typedList(v.Args)
		p.comma(len(v.Args))
		p.labels("", v.Blocks, "")
	case ir.OpSwitch:
		p.typed(v.Args[0])
		p.labels(", ", v.Blocks[:1], " [")
		for i := 1; i < len(v.Args); i++ {
			p.enclosed("\n    ", v.Args[i:i+1], "")
			p.label(", ", v.Blocks[i])
		}
		p.write("\n  ]")
	case ir.OpIndirectBr:
		p.typed(v.Args[0])
		p.labels(", [", v.Blocks, "]")
	case ir.OpCatchRet, ir.OpCleanupRet:
		p.write("from ")
		if p.operand(v.Args[0]); v.Op == ir.OpCatchRet {
			p.label(" to ", v.Blocks[0])
		} else {
			p.unwindDestination(v.Blocks)
		}
	}
}

func (p *printer) unwindDestination(blocks []*ir.Block) {
	if p.labels(" unwind ", blocks, ""); len(blocks) == 0 {
		p.write("to caller")
	}
}

func (p *printer) pad(v *ir.Value) {
	if v.Op == ir.OpLandingPad {
		p.landingPad(v)
		return
	}
	p.write("within ")
	if p.operand(v.Args[0]); v.Op != ir.OpCatchSwitch {
		p.enclosed(" [", v.Args[1:], "]")
		return
	}
	handlers := len(v.Blocks)
	if !v.Flags.Has(ir.ToCaller) {
		handlers--
	}
	p.labels(" [", v.Blocks[:handlers], "]")
	p.unwindDestination(v.Blocks[handlers:])
}

func (p *printer) landingPad(v *ir.Value) {
	if p.typeName(v.Type); v.Flags.Has(ir.Cleanup) {
		p.write(" cleanup")
	}
	for _, clause := range v.Args {
		if clause.Type.Kind == ir.ArrayKind {
			p.write(" filter ")
		} else {
			p.write(" catch ")
		}
		p.typed(clause)
	}
}

func (p *printer) call(v *ir.Value) {
	attrs, args := v.Attrs(), v.CallArgs()
	p.keyword(v.CallConv())
	p.resultAttrs(attrs.Ret)
	if v.Op != ir.OpCallBr {
		p.codeSpace(v.Args[0].Type, "", " ")
	}
	if v.Elem.Variadic {
		p.typeName(v.Elem)
	} else {
		p.typeName(v.Elem.Elem)
	}
	p.write(" ")
	p.operand(v.Args[0])
	p.write("(")
	for i, arg := range args {
		p.comma(i)
		p.typeName(arg.Type)
		p.attrs(attrs.Param(i))
		p.write(" ")
		p.operand(arg)
	}
	p.closeParameters(len(args), v.Flags.Has(ir.MustTail) && p.f != nil && p.f.ValueType.Variadic)
	p.funcAttrs(attrs.Func)
	p.bundles(v.Bundles(), v.Args[1+len(args):])
	switch v.Op {
	case ir.OpInvoke:
		p.label(" to ", v.Blocks[0])
		p.label(" unwind ", v.Blocks[1])
	case ir.OpCallBr:
		p.label(" to ", v.Blocks[0])
		p.labels(" [", v.Blocks[1:], "]")
	}
}

func (p *printer) bundles(bundles []ir.Bundle, args []*ir.Value) {
	if len(bundles) == 0 {
		return
	}
	p.write(" [ ")
	for i, bundle := range bundles {
		p.comma(i)
		p.quoted(bundle.Tag)
		p.enclosed("(", args[:bundle.Count], ")")
		args = args[bundle.Count:]
	}
	p.write(" ]")
}
