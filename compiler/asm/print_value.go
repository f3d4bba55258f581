package asm

import (
	"strconv"

	"misfold/compiler/ir"
)

func (p *printer) typeName(t *ir.Type) {
	switch t.Kind {
	case ir.IntKind:
		p.write("i")
		p.number(t.Bits)
	case ir.VectorKind:
		if p.write("<"); t.Scalable {
			p.write("vscale x ")
		}
		p.sequenceType(t, ">")
	case ir.ArrayKind:
		p.write("[")
		p.sequenceType(t, "]")
	case ir.StructKind:
		if t.Named {
			p.structName(t)
		} else {
			p.structBody(t)
		}
	case ir.FuncKind:
		p.typeName(t.Elem)
		p.write(" (")
		p.typeList(t.Fields)
		p.closeParameters(len(t.Fields), t.Variadic)
	case ir.TargetKind:
		p.targetType(t)
	default:
		p.write(t.String())
	}
}

func (p *printer) sequenceType(t *ir.Type, closer string) {
	p.number(t.Len)
	p.write(" x ")
	p.typeName(t.Elem)
	p.write(closer)
}

func (p *printer) typeList(types []*ir.Type) {
	for i, t := range types {
		p.comma(i)
		p.typeName(t)
	}
}

func (p *printer) targetType(t *ir.Type) {
	if t == ir.X86AMX {
		p.write(t.Name)
		return
	}
	p.write("target(")
	p.quoted(t.Name)
	p.comma(len(t.Fields))
	p.typeList(t.Fields)
	for _, n := range t.Numbers {
		p.write(", ", strconv.Itoa(n))
	}
	p.write(")")
}

func brackets(t *ir.Type) (opener, closer string) {
	switch {
	case t.IsVector():
		return "<", ">"
	case t.Kind == ir.ArrayKind:
		return "[", "]"
	case t.Packed && len(t.Fields) == 0:
		return "<{", "}>"
	case t.Packed:
		return "<{ ", " }>"
	case len(t.Fields) == 0:
		return "{", "}"
	}
	return "{ ", " }"
}

func (p *printer) structBody(t *ir.Type) {
	opener, closer := brackets(t)
	p.write(opener)
	p.typeList(t.Fields)
	p.write(closer)
}

func (p *printer) structDefinition(t *ir.Type) {
	p.structName(t)
	if p.write(" = type "); t.Opaque {
		p.write("opaque")
	} else {
		p.structBody(t)
	}
	p.write("\n")
}

func (p *printer) typed(v *ir.Value) {
	p.typeName(v.Type)
	p.write(" ")
	p.operand(v)
}

func (p *printer) typedList(values []*ir.Value) {
	for i, v := range values {
		p.comma(i)
		p.typed(v)
	}
}

func (p *printer) enclosed(opener string, values []*ir.Value, closer string) {
	p.write(opener)
	p.typedList(values)
	p.write(closer)
}

func (p *printer) operand(v *ir.Value) {
	switch v.Op {
	case ir.OpInt:
		p.integer(v)
	case ir.OpFloat:
		p.out = appendFloat(p.out, v)
	case ir.OpZero:
		p.write(zeroOf(v.Type))
	case ir.OpUndef, ir.OpPoison:
		p.write(v.Op.String())
	case ir.OpAggregate:
		opener, closer := brackets(v.Type)
		p.enclosed(opener, v.Args, closer)
	case ir.OpSplat:
		p.splat(v)
	case ir.OpString:
		p.write("c")
		p.quoted(v.Text())
	case ir.OpGlobal:
		p.globalName(v.Global())
	case ir.OpExpr:
		p.expression(v)
	case ir.OpBlockAddress:
		p.blockAddress(v)
	case ir.OpWrapped:
		if p.keyword(v.Text()); len(v.Args) > 1 {
			p.enclosed("(", v.Args, ")")
		} else {
			p.operand(v.Args[0])
		}
	case ir.OpAsm:
		p.write("asm ", v.Text())
	case ir.OpMetadata:
		p.metadata(v.Metadata())
	default:
		p.reference("%", p.valueName(v))
	}
}

func (p *printer) integer(v *ir.Value) {
	switch {
	case v.Type == ir.I1:
		p.out = strconv.AppendBool(p.out, v.Bits != 0)
	case v.Type.Bits <= 64:
		p.out = strconv.AppendInt(p.out, v.Int64(), 10)
	default:
		p.out = v.SignedBig().Append(p.out, 10)
	}
}

func zeroOf(t *ir.Type) string {
	switch t.Kind {
	case ir.PtrKind:
		return "null"
	case ir.TokenKind:
		return "none"
	}
	return "zeroinitializer"
}

func (p *printer) globalName(g *ir.Global) {
	switch {
	case g.ID < len(p.globals) && p.globals[g.ID].global != nil:
		p.reference("@", p.globals[g.ID].name)
	case g.Name == "":
		p.reference("@", name{number: g.ID})
	default:
		p.write("@", identifier(g.Name))
	}
}

func (p *printer) splat(v *ir.Value) {
	if p.major >= splatSince {
		p.enclosed("splat (", v.Args, ")")
		return
	}
	if t := v.Type; t.Scalable {
		shuffle := ir.Expr(ir.OpShuffleVector, t, ir.Expr(ir.OpInsertElement, t, ir.Poison(t), v.Args[0], ir.Zero(ir.I64)), ir.Poison(t))
		shuffle.SetIndices(make([]int, t.Len))
		p.expression(shuffle)
		return
	}
	p.write("<")
	for i := range v.Type.Len {
		p.comma(i)
		p.typed(v.Args[0])
	}
	p.write(">")
}

func (p *printer) blockAddress(v *ir.Value) {
	if v.Blocks[0].Func == nil { // what LLVM makes of the address of an erased block
		p.operand(ir.Expr(ir.OpIntToPtr, v.Type, ir.ConstInt(ir.I32, 1)))
		return
	}
	p.write("blockaddress(")
	p.operand(v.Args[0])
	p.reference(", %", p.blockName(v.Blocks[0]))
	p.write(")")
}

func (p *printer) expression(v *ir.Value) {
	p.opcode(v)
	p.keyword(v.Text())
	p.write("(")
	p.operands(v)
	p.write(")")
}
