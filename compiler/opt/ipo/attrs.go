package ipo

import (
	"slices"

	"misfold/compiler/analysis/alias"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/pass"
)

// FunctionAttrs states what a function's body shows: which memory it touches, that it returns and does
// not unwind, and what it does with each pointer. Callees come first, and one that is not done yet
// counts as unknown. A definition that the linker may replace, even by an equivalent one, is left alone.
var FunctionAttrs = &pass.Pass{Stage: functionAttrs, OnModule: runFunctionAttrs}

var (
	functionAttrs = door.NewStage("function-attrs", "infers attributes of functions and parameters")
	inferMemory   = functionAttrs.Rewrite("memory")
	inferControl  = functionAttrs.Rewrite("control")
	inferParam    = functionAttrs.Rewrite("parameter")
)

func runFunctionAttrs(m *pass.Module) {
	for _, f := range bottomUp(m.Module) {
		exact := f.Linkage == ir.External || f.Linkage.IsLocal()
		if !exact || !pass.MayOptimize(f) || f.Attrs.Func.Has("naked") || f.Attrs.Func.Has("presplitcoroutine") {
			continue
		}
		stated := f.Attrs.Func.MemoryEffects()
		if effects := stated & effectsOf(f); effects != stated && !hasWritable(f) && m.Allows(inferMemory) {
			f.Attrs.Func = f.Attrs.Func.With(ir.Attr{Name: ir.Memory, Int: uint64(effects)})
		}
		for _, name := range controlAttrs(m.Context(f)) {
			if !f.Attrs.Func.Has(name) && m.Allows(inferControl) {
				f.Attrs.Func = f.Attrs.Func.With(ir.Attr{Name: name})
			}
		}
		for i, param := range f.Params {
			if attrs := f.Attrs.Param(i); param.Type.IsPtr() {
				if more := paramAttrs(param, attrs); len(more) > 0 && m.Allows(inferParam) {
					f.Attrs = f.Attrs.WithParam(i, slices.Concat(attrs, more))
				}
			}
		}
	}
}

// hasWritable reports whether a parameter obliges the function to say that it may write argument memory.
func hasWritable(f *ir.Func) bool {
	return slices.ContainsFunc(f.Attrs.Params, func(attrs ir.Attrs) bool {
		return attrs.Has(ir.Writable) || attrs.Has("inalloca") || attrs.Has("preallocated")
	})
}

func effectsOf(f *ir.Func) (effects ir.MemoryEffects) {
	aliases := alias.New(f)
	through := func(ptr *ir.Value, access ir.Access) {
		for _, object := range aliases.Objects(ptr) {
			if object.Op != ir.OpAlloca && object.Op != ir.OpGlobal {
				effects |= ir.MemoryEffects(0).With(ir.ArgMem, access)
			}
			if object.Op != ir.OpAlloca && object.Op != ir.OpParam {
				effects |= ir.MemoryEffects(0).With(ir.OtherMem, access).With(ir.ErrnoMem, access)
			}
		}
	}
	for v := range f.All() {
		switch {
		case v.IsSimpleAccess():
			through(v.Address(), alias.Touches(v))
		case v.Op.IsCall() && v.Args[0].Op != ir.OpAsm && alias.IsMemIntrinsic(v) == alias.IsPlainMemIntrinsic(v):
			if effects |= v.CallEffects().With(ir.ArgMem, ir.NoAccess); v.CallEffects().At(ir.OtherMem) != ir.NoAccess {
				effects |= ir.MemoryEffects(0).With(ir.ArgMem, v.CallEffects().At(ir.OtherMem)) // an argument may have escaped
			}
			for i, arg := range v.CallArgs() {
				if arg.Type.Scalar().IsPtr() {
					through(arg, alias.ArgAccess(v, i))
				}
			}
		case alias.Touches(v) != ir.NoAccess:
			return ir.AnyEffects
		}
	}
	return effects
}

// controlAttrs are those of nounwind and willreturn that hold.
func controlAttrs(c *pass.Context) (names []ir.AttrName) {
	unwinds, stays := false, hasCycle(c.Dom())
	for v := range c.Func.All() {
		switch {
		case v.Op == ir.OpResume || v.Op.IsPad():
			unwinds = true
		case !v.Op.IsCall():
			stays = stays || !v.AlwaysContinues()
		case !v.Intrinsic().Returns():
			unwinds = unwinds || v.FuncAttr(ir.NoUnwind) == nil
			stays = stays || v.FuncAttr(ir.WillReturn) == nil
		}
	}
	if !unwinds {
		names = append(names, ir.NoUnwind)
	}
	if !stays {
		names = append(names, ir.WillReturn)
	}
	return names
}

func hasCycle(dom *ir.DomTree) bool {
	return slices.ContainsFunc(dom.Order, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Succs(), func(succ *ir.Block) bool { return dom.Rank(succ) <= dom.Rank(b) })
	})
}

// paramAttrs are the attributes that a pointer parameter deserves and lacks.
func paramAttrs(param *ir.Value, stated ir.Attrs) (more ir.Attrs) {
	usage := alias.UsageOf(param)
	if usage.Escapes {
		return nil
	}
	if !stated.Has(ir.CapturesAttr) {
		captures := ir.Attr{Name: ir.CapturesAttr}
		if usage.Compared {
			captures.Int = uint64(ir.CapturesAddress | ir.CapturesAddress<<ir.CapturesRetShift)
		}
		more = append(more, captures)
	}
	conflicts := []ir.AttrName{ir.ReadNone, ir.ReadOnly, ir.WriteOnly, ir.Writable, ir.Initializes, "inalloca", "preallocated"}
	if usage.Access&ir.Write == 0 && !usage.Compared && !slices.ContainsFunc(conflicts, stated.Has) {
		more = append(more, ir.Attr{Name: ir.ReadOnly})
	}
	return more
}
