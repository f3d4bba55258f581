package asm

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
)

// The versions of LLVM whose dialect can be printed. A newer one is treated as Newest.
const (
	Oldest = 14
	Newest = 22
)

// The versions that brought a change of spelling or of meaning.
const (
	minBehaviourSince   = 15 // of module flags
	memoryAttrSince     = 16
	poisonMetadataSince = 16 // before it, a broken !range, !nonnull or !align was UB
	poisonMaskSince     = 17 // before it, an undefined lane in the mask of a shuffle gave undef
	vectorRangeSince    = 17
	splatSince          = 18
	inRangeSince        = 19
	structFastMathSince = 20
	capturesSince       = 21 // and errnomem

)

// KnownFlags are the flags that a version of LLVM allows on an operation.
func KnownFlags(op ir.Op, major int) ir.Flags {
	flags := op.AllowedFlags()
	switch {
	case major < 18 && (op == ir.OpOr || op == ir.OpZExt),
		major < 19 && (op == ir.OpTrunc || op == ir.OpUIToFP),
		major < 20 && (op == ir.OpICmp || op == ir.OpFPTrunc || op == ir.OpFPExt):
		return 0
	case major < 19 && op == ir.OpGEP:
		return ir.InBounds
	}
	return flags
}

// knowsOp reports whether a version of LLVM has an instruction.
func knowsOp(op ir.Op, major int) bool {
	return (op != ir.OpPtrToAddr || major >= 22) && (op != ir.OpCallBr || major >= 15)
}

// KnowsAttr reports whether a version of LLVM has an attribute in full.
// Older versions can still say captures(none), and the plainer forms of memory.
func KnowsAttr(name ir.AttrName, major int) bool { return major >= keywordSince[string(name)] }

// keywordSince has the attributes, calling conventions and atomic operations that are newer than Oldest.
var keywordSince = func() map[string]int {
	table := map[string]int{}
	for major, words := range map[int]string{
		15: "allocalign allockind allocptr fn_ret_thunk_extern nosanitize_bounds presplitcoroutine fmax fmin",
		16: "memory skipprofile uinc_wrap udec_wrap",
		17: "nofpclass",
		18: "coro_only_destroy_when_complete dead_on_unwind optdebug writable graalcc m68k_rtdcc",
		19: "hybrid_patchable initializes range sanitize_numerical_stability preserve_nonecc riscv_vector_cc ptrauth",
		20: `coro_elide_safe nodivergencesource noext sanitize_realtime sanitize_realtime_blocking sanitize_type
			usub_cond usub_sat`,
		21: "captures dead_on_return fmaximum fminimum",
		22: "nocreateundeforpoison sanitize_alloc_token",
	} {
		for word := range strings.FieldsSeq(words) {
			table[word] = major
		}
	}
	return table
}()

// KnowsIntrinsic reports whether a version of LLVM has an intrinsic, under any name, with the given type of result.
func KnowsIntrinsic(id ir.Intrinsic, result *ir.Type, major int) bool {
	since := Oldest
	switch id {
	case ir.IsFPClass, ir.MemSetInline:
		since = 15
	case ir.ThreadLocalAddress:
		since = 16
	case ir.LdExp, ir.ReduceFMinimum, ir.ReduceFMaximum:
		since = 17
	case ir.Exp10:
		since = 18
	case ir.SCmp, ir.UCmp, ir.Tan:
		since = 19
	case ir.MinimumNum, ir.MaximumNum:
		since = 20
	case ir.LRint, ir.LLRint, ir.PtrMask:
		return major >= 18 || !result.IsVector()
	case ir.LRound, ir.LLRound:
		return major >= 20 || !result.IsVector()
	case ir.SMulHigh, ir.UMulHigh:
		return false
	}
	return major >= since
}

// PrintFor is Print in the dialect of one version of LLVM, with every alignment stated and every intrinsic
// declared. It prints m as [Downgrade] would leave it, or gives its error, but does not change m.
// LLVM 14 must be run with -opaque-pointers.
func PrintFor(m *ir.Module, major int) ([]byte, error) {
	if major < Newest {
		m = m.Clone()
		if err := Downgrade(m, major); err != nil {
			return nil, err
		}
		respell(m, major)
	}
	return newPrinter(m, major).module(), nil
}

// respell gives intrinsics their old names and operands. After it, m is only fit to be printed.
func respell(m *ir.Module, major int) {
	calls := intrinsicCalls(m)
	m.Remove(func(g *ir.Global) bool {
		return g.Func != nil && g.Func.Intrinsic != ir.NotIntrinsic && calls[g] == nil
	})
	for _, f := range m.Funcs {
		if c, _ := lostOperand(f.Intrinsic); c.dropped > 0 && major < c.since {
			restoreOperand(f, c, calls[f.Global])
		}
		if name := oldName(f, major); name != f.Name && m.Lookup(name) == nil {
			m.Rename(f.Global, name)
		}
	}
}

func oldName(f *ir.Func, major int) string {
	switch id := f.Intrinsic; {
	case major < 18 && (id == ir.StackSave || id == ir.StackRestore),
		major < 19 && (id == ir.VAStart || id == ir.VAEnd || id == ir.VACopy):
		return id.String()
	}
	for _, renamed := range oldNames {
		if rest, ok := strings.CutPrefix(f.Name, renamed.current); ok && major < renamed.since {
			return renamed.old + rest
		}
	}
	return f.Name
}

func restoreOperand(f *ir.Func, c change, calls []*ir.Value) {
	at, t := c.dropped-1, ir.I32
	if c.dropsSize() {
		t = ir.I64
	}
	f.Attrs = ir.AttrList{} // LLVM knows them
	f.SetParams(slices.Insert(f.Params, at, f.NewValue(ir.OpParam, t)))
	for _, call := range calls {
		attrs, operand := call.Attrs(), int64(1)
		if c.dropsSize() {
			operand = allocatedBytes(f.Module.Layout, call.Args[1])
		} else if pointer := attrs.Param(c.aligns[0]); pointer.Has(ir.AlignAttr) {
			operand = int64(min(pointer.Get(ir.AlignAttr).Int, 1<<30))
			attrs = attrs.WithParam(c.aligns[0], pointer.Without(ir.AlignAttr))
		}
		if at < len(attrs.Params) {
			attrs.Params = slices.Insert(slices.Clone(attrs.Params), at, nil)
		}
		call.SetAttrs(attrs)
		call.SetArgs(slices.Insert(slices.Clone(call.Args), 1+at, ir.ConstInt(t, operand))...)
		call.Elem = f.ValueType
	}
}

// allocatedBytes is the size that an old lifetime marker states: that of the alloca, or -1 for all of it.
func allocatedBytes(l *ir.Layout, object *ir.Value) int64 {
	if object.Op != ir.OpAlloca || !isOne(object.Args[0]) || isScalable(object.Elem) {
		return -1
	}
	return int64(l.Size(object.Elem))
}

// isScalable looks at first members alone, since a struct with a size is scalable in all of them or in none.
func isScalable(t *ir.Type) bool {
	for t.IsAggregate() && t.NumElements() > 0 {
		t = t.Element(0)
	}
	return t.Scalable || t.Kind == ir.TargetKind
}

func isOne(v *ir.Value) bool { return v.Op == ir.OpInt && v.Bits == 1 && v.FitsUint64() }

// oldSpelling is an attribute that has been downgraded, in the words of a version that lacks it.
func oldSpelling(a ir.Attr) string {
	if a.Name == ir.CapturesAttr {
		return "nocapture"
	}
	effects := ir.MemoryEffects(a.Int)
	var words []string
	said := ir.AnyEffects
	for _, old := range oldMemoryAttrs {
		if effects&^old.effects == 0 && said&old.effects != said {
			words, said = append(words, string(old.name)), said&old.effects
		}
	}
	return strings.Join(words, " ")
}
