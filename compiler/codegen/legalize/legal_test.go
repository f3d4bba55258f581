package legalize_test

import (
	"fmt"
	"slices"

	"misfold/compiler/asm"
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/ir"
)

// checkLegal holds a function to the package comment.
func (m *machine) checkLegal(f *legalize.Func) error {
	for v := range f.All() {
		if fault := m.faultOf(f, v); fault != "" {
			return fmt.Errorf("@%s: %s: %s", f.Name, asm.FormatInstr(v), fault)
		}
	}
	return nil
}

func (m *machine) isLegalInt(t *ir.Type) bool { return t == ir.I32 || t == ir.Int(m.rules.WordBits) }

func (m *machine) isLegal(t *ir.Type) bool {
	if t.IsVector() {
		return m.rules.Vectors && t.Len*t.Elem.Bits == 128 && t.Elem.Bits >= 8 && (t.Elem.IsInt() || t.Elem.Bits > 16)
	}
	return t.IsVoid() || t.IsPtr() || t == ir.I1 || m.isLegalInt(t) || t == ir.Float || t == ir.Double || t == ir.Half && m.rules.Half
}

// links are the pairs of neighbours between which a type that is not legal may pass.
var links = map[ir.Op][]ir.Op{
	ir.OpLoad:           {ir.OpZExt, ir.OpSExt},
	ir.OpTrunc:          {ir.OpStore, ir.OpSExt, ir.OpInsertElement, ir.OpBitCast},
	ir.OpExtractElement: {ir.OpZExt},
	ir.OpBitCast:        {ir.OpZExt},
	ir.OpICmp:           {ir.OpSExt, ir.OpSelect},
	ir.OpFCmp:           {ir.OpSExt},
	ir.OpShuffleVector:  {ir.OpZExt, ir.OpSExt},
}

func (m *machine) faultOf(f *legalize.Func, v *ir.Value) string {
	for _, arg := range v.Args {
		if arg.IsConst() && !arg.Type.IsAggregate() && !isLegalConstant(arg) {
			return "a constant that is not legal"
		}
		if arg.IsConst() && !m.isLegal(arg.Type) && v.Op != ir.OpInsertValue {
			return "a constant of a type that is not legal"
		}
	}
	switch {
	case v.Type.IsAggregate():
		if v.Op != ir.OpCall && v.Op != ir.OpInsertValue && v.Op != ir.OpCmpXchg {
			return "an aggregate"
		}
	case m.isLegal(v.Type), v.Op == ir.OpLoad && len(v.Users) == 0:
	case !v.HasOneUse() || v.Users[0] != v.Next || !slices.Contains(links[v.Op], v.Next.Op):
		return "a type that is not legal"
	}
	return m.operationFault(f, v)
}

func isLegalConstant(c *ir.Value) bool {
	if c.Op == ir.OpAggregate || c.Op == ir.OpSplat {
		return !slices.ContainsFunc(c.Args, func(lane *ir.Value) bool { return lane.Op != ir.OpInt && lane.Op != ir.OpFloat })
	}
	return slices.Contains([]ir.Op{ir.OpInt, ir.OpFloat, ir.OpZero, ir.OpGlobal, ir.OpBlockAddress}, c.Op)
}

func (m *machine) operationFault(f *legalize.Func, v *ir.Value) string {
	switch op := v.Op; {
	case op == ir.OpFRem, op.IsDivision() && v.Type.IsVector():
		return "an operation that no target has"
	case op.IsIntBinary() && op < ir.OpAnd && v.Type == ir.I1, op == ir.OpTrunc && v.Type == ir.I1,
		(op == ir.OpICmp || op == ir.OpSwitch) && v.Args[0].Type == ir.I1, (op == ir.OpLoad || op == ir.OpStore) && v.AccessType() == ir.I1:
		return "an i1 out of place"
	case op == ir.OpICmp && v.Args[0].IsConst() && !v.Args[1].IsConst() && !v.Type.IsVector():
		return "a constant on the left"
	case op == ir.OpGEP && (v.Elem != ir.I8 || len(v.Args) != 2 || v.Args[1].Type.Bits != m.rules.WordBits):
		return "an address that is not in bytes"
	case op == ir.OpCall && v.Intrinsic() == ir.NotIntrinsic && f.CallSignature(v) == nil:
		return "a call with no signature"
	case op == ir.OpShuffleVector && m.isLegal(v.Type) && !m.rules.Shuffles(v.Type, v.Indices()):
		return "a shuffle that the target declines"
	}
	return ""
}
