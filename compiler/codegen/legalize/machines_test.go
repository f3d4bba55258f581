package legalize_test

import (
	"slices"

	"misfold/compiler/codegen/legalize"
	"misfold/compiler/ir"
)

// machine is a made-up target. Between them they take every path through the rules.
type machine struct {
	name   string
	layout *ir.Layout
	rules  legalize.Rules
}

var (
	little64 = ir.MustParseLayout("e-i64:64-i128:128-n32:64-S128")
	big64    = ir.MustParseLayout("E-i64:64-i128:128-n32:64-S128")
	big32    = ir.MustParseLayout("E-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64")
)

func atMost(n int) func([]legalize.Part) bool {
	return func(parts []legalize.Part) bool { return len(parts) <= n }
}

var machines = []*machine{
	{"bare64", little64, legalize.Rules{WordBits: 64, WordParts: true, HalfInFloat: true, FitsResult: atMost(2)}},
	{"bare32", big32, legalize.Rules{WordBits: 32, WordParts: true, VectorParts: legalize.AsWords, FitsResult: atMost(4)}},
	{"big64", big64, legalize.Rules{
		WordBits: 64, WordParts: true, VectorParts: legalize.Widened,
		Selects: func(op legalize.Operation) bool {
			return op.Intrinsic == ir.Ctlz || op.Intrinsic == ir.FShl && op.Rotate
		},
	}},
	{"sparse", little64, legalize.Rules{
		WordBits: 64, Vectors: true, HalfInFloat: true, VectorParts: legalize.Widened, FitsResult: atMost(3),
		Selects: func(op legalize.Operation) bool {
			switch {
			case op.Op == ir.OpICmp || op.Op == ir.OpFCmp:
				return slices.Contains([]ir.Pred{ir.EQ, ir.SGT, ir.FOEQ, ir.FOLT, ir.FOLE, ir.FUNO}, op.Pred)
			case op.Op.IsShift():
				return op.Uniform
			}
			return op.Op.IsBinary() && op.Op != ir.OpFRem || op.Intrinsic == ir.SMulHigh || op.Intrinsic == ir.UMulHigh
		},
		Shuffles: func(t *ir.Type, mask []int) bool {
			return t.Len <= 4 || slices.Max(mask) < t.Len || slices.Equal(mask, []int{0, 8, 1, 9, 2, 10, 3, 11})
		},
	}},
	{"rich", little64, legalize.Rules{
		WordBits: 64, Vectors: true, Half: true, HalfInFloat: true, VectorParts: legalize.Promoted,
		Selects:  func(op legalize.Operation) bool { return op.Op != ir.OpFRem },
		Shuffles: func(*ir.Type, []int) bool { return true },
	}},
}

func machineNamed(name string) *machine {
	return machines[slices.IndexFunc(machines, func(m *machine) bool { return m.name == name })]
}
