package reduce

import (
	"math/bits"

	"misfold/compiler/ir"
)

// Every accepted candidate is lighter than the last, so the reduction ends.
// An instruction outweighs all that may take its place.
const (
	instructionWeight = 4000
	globalWeight      = 1500
	blockWeight       = 1000
	paramWeight       = 150
	localUseWeight    = 120
	paramUseWeight    = 60
	detailWeight      = 10 // a flag, an attribute, a piece of metadata
)

func weigh(m *ir.Module) (w int) {
	w = detailWeight * (len(m.Metadata) + len(m.Asm) + count(m.SourceName != ""))
	for g := range m.All() {
		w += globalWeight + weighType(g.ValueType) + weighAttrs(g.Attrs) + detailWeight*(len(g.Attached)+decorations(g))
		for _, operand := range g.Operands() {
			if *operand != nil {
				w += detailWeight + weighOperand(*operand)
			}
		}
	}
	for f := range m.Definitions() {
		w += blockWeight*len(f.Blocks) + paramWeight*len(f.Params)
		for v := range f.All() {
			w += instructionWeight + weighType(v.Type) + weighAttrs(v.Attrs()) +
				detailWeight*(bits.OnesCount32(uint32(v.Flags))+len(v.Attached())+len(v.Records())+len(v.Blocks)+count(v.Atomic() != nil))
			for _, arg := range v.Args {
				w += weighOperand(arg)
			}
		}
	}
	return w
}

func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}

// decorations counts what makePlain takes off.
func decorations(g *ir.Global) int {
	return count(g.Linkage != ir.External, g.DSOLocal, g.Visibility != "", g.DLLStorage != "", g.ThreadLocal != "", g.UnnamedAddr != "",
		g.Section != "", g.Partition != "", g.CodeModel != "", g.GC != "", g.Comdat != nil, g.Sanitizers != nil, g.ExternallyInitialized)
}

func weighAttrs(attrs ir.AttrList) int {
	n := len(attrs.Func) + len(attrs.Ret)
	for _, param := range attrs.Params {
		n += len(param)
	}
	return detailWeight * n
}

func weighType(t *ir.Type) int {
	const most = 200
	switch {
	case t.IsInt():
		// i8 is the plainest, and an odd width is less plain than the next round one.
		return 2*bits.Len(uint(max(t.Bits-1, 7))) + 3*count(t.Bits != 1 && (t.Bits < 8 || bits.OnesCount(uint(t.Bits)) > 1))
	case t.IsVector() || t.Kind == ir.ArrayKind:
		return min(most, 2*bits.Len(uint(t.Len))+weighType(t.Elem))
	case t.Kind == ir.FuncKind:
		return weighType(t.Elem) + detailWeight*len(t.Fields)
	case t.IsVoid():
		return 0
	}
	return detailWeight + len(t.Fields)
}

func weighOperand(v *ir.Value) int {
	const undefined, symbol, most = 24, 30, 20
	switch {
	case v.IsInstr():
		return localUseWeight
	case v.Op == ir.OpParam:
		return paramUseWeight
	case v.IsZero():
		return 1
	case v.Op == ir.OpInt:
		return 1 + min(most, bits.Len64(uint64(max(v.Int64(), -2*v.Int64()))))
	case v.Op == ir.OpPoison:
		return undefined
	case v.Op == ir.OpUndef:
		return undefined + 1
	case v.Op == ir.OpFloat:
		return most
	case v.Op == ir.OpSplat:
		return weighOperand(v.Args[0])
	}
	w := symbol
	for _, arg := range v.Args {
		w += weighOperand(arg)
	}
	return w
}
