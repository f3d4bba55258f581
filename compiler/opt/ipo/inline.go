package ipo

import (
	"slices"
	"strings"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/alias"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/pass"
)

// Inline replaces a call by a copy of the callee, if that is small once the constant arguments are folded,
// or is called nowhere else. Callees come first, and calls that a copy brings along are not looked at again,
// so it ends. The attributes of the call and the parameters only promised more, except byval, which gets its copy.
var Inline = &pass.Pass{Stage: inline, OnModule: runInline}

var (
	inline     = door.NewStage("inline", "inlines small functions and those with one caller")
	inlineCall = inline.Rewrite("call")
)

type inliner struct {
	*pass.Module
	mentions []int    // by ID
	callees  []callee // by ID, for the functions that are done
	cloner   edit.Cloner
	estimator
}

type callee struct {
	blocks []*ir.Block // in reverse postorder; nil if it cannot be inlined
	size   int
}

func runInline(m *pass.Module) {
	order := bottomUp(m.Module)
	if len(order) < 2 {
		return
	}
	in := inliner{Module: m, mentions: countMentions(m.Module), callees: make([]callee, m.NumGlobals())}
	for _, f := range order {
		if pass.MayOptimize(f) {
			in.inlineInto(f)
		}
		if canInline(f) {
			in.callees[f.ID] = callee{f.ReversePostorder(), f.Size()}
		}
	}
}

func (in *inliner) inlineInto(f *ir.Func) {
	var calls []*ir.Value
	for v := range f.All() {
		if target := v.Callee(); v.Op == ir.OpCall && target != nil && target.ID < len(in.callees) && in.callees[target.ID].blocks != nil {
			calls = append(calls, v)
		}
	}
	size := f.Size()
	for _, call := range slices.Backward(calls) { // so that no block is split far from its end
		target := call.Callee()
		if !canInlineAt(call) || !in.isWorthwhile(call, size) || !in.Allows(inlineCall) {
			continue
		}
		size += in.callees[target.ID].size
		if !in.isLastCall(target) {
			target.References(in.mention)
		}
		in.mentions[target.ID]--
		in.expand(call)
	}
}

func (in *inliner) mention(g *ir.Global) {
	if g.ID < len(in.mentions) {
		in.mentions[g.ID]++
	}
}

func (in *inliner) isLastCall(f *ir.Func) bool { return f.Linkage.IsLocal() && in.mentions[f.ID] == 1 }

// expand puts the body of its callee in place of a call.
func (in *inliner) expand(call *ir.Value) {
	target, head := call.Callee(), call.Block
	caller, tail := head.Func, head.SplitBefore(call.Next)
	adoptAttrs(caller, target)
	in.cloner.Start(target)
	for i, param := range target.Params {
		in.cloner.Bind(param, passed(call, i))
	}
	blocks := in.callees[target.ID].blocks
	in.cloner.Region(caller, blocks)
	edit.Redirect(head, tail, in.cloner.Block(blocks[0]))
	var results []*ir.Value
	for _, original := range blocks {
		b := in.cloner.Block(original)
		for v := range b.All() {
			settle(v, call, tail)
		}
		if ret := b.Last; ret.Op == ir.OpRet {
			results = append(results, ret.Args...)
			ir.Before(ret).Br(tail)
			ret.Erase()
		}
	}
	if len(results) > 0 {
		call.ReplaceUses(edit.Join(tail, results))
	}
	call.Erase()
}

func adoptAttrs(caller, target *ir.Func) {
	if caller.Personality == nil {
		caller.Personality = target.Personality
	}
	if caller.Attrs.Func.Has(ir.MustProgress) && !target.Attrs.Func.Has(ir.MustProgress) && !target.Attrs.Func.Has(ir.WillReturn) {
		caller.Attrs.Func = caller.Attrs.Func.Without(ir.MustProgress)
	}
}

// passed is what the callee sees as argument i.
func passed(call *ir.Value, i int) *ir.Value {
	arg, byVal := call.CallArgs()[i], call.ParamAttr(i, ir.ByVal)
	if byVal == nil {
		return arg
	}
	build := ir.Before(call)
	layout, align := build.Layout(), edit.ArgAlign(call, i, 0)
	if stated := call.Callee().Attrs.Param(i).Get(ir.AlignAttr); stated != nil {
		align = max(align, stated.Int)
	}
	slot := ir.Before(call.Block.Func.Entry().FirstNonPhi()).Alloca(byVal.Type, max(align, layout.PreferredAlign(byVal.Type)))
	build.Intrinsic(ir.MemCpy, ir.Void, slot, arg, ir.ConstBits(layout.IndexType(slot.Type), layout.Size(byVal.Type)), ir.Bool(false))
	return slot
}

// settle fits a copied instruction into the caller.
func settle(v, call *ir.Value, tail *ir.Block) {
	v.Flags &^= ir.Tail // it may now be handed the caller's allocas
	if location := call.Meta("dbg"); location != v.Meta("dbg") {
		v.SetMeta("dbg", location)
	}
	edit.DropMeta(v, "llvm.loop", "DIAssignID")
	if v.Op != ir.OpAlloca {
		return
	}
	v.MoveBefore(tail.Func.Entry().FirstNonPhi())
	edit.DropMeta(v, "dbg")
	if len(v.Users) > 0 && !slices.ContainsFunc(v.Users, alias.IsLifetimeMarker) { // each call found it undefined
		ir.Before(call).Intrinsic(ir.LifetimeStart, ir.Void, v)
		ir.Before(tail.First).Intrinsic(ir.LifetimeEnd, ir.Void, v)
	}
}

// canInline reports whether the body of f means the same inside another function.
func canInline(f *ir.Func) bool {
	forbidding := []ir.AttrName{ir.NoInline, ir.OptNone, ir.ReturnsTwice, "naked", "presplitcoroutine"}
	if f.Linkage.IsInterposable() || f.Prologue != nil || f.Entry().First.Op == ir.OpPhi || slices.ContainsFunc(forbidding, f.Attrs.Func.Has) ||
		slices.ContainsFunc(f.Blocks, func(b *ir.Block) bool { return b.AddressTaken }) {
		return false
	}
	for v := range f.All() {
		if v.Op == ir.OpAlloca && (v.Block != f.Entry() || v.Args[0].Op != ir.OpInt || v.Flags != 0) || v.Op.IsCall() && needsOwnFrame(v) {
			return false
		}
	}
	return true
}

func needsOwnFrame(call *ir.Value) bool {
	target := call.Callee()
	return call.Flags.Has(ir.MustTail) || call.FuncAttr(ir.ReturnsTwice) != nil || call.FuncAttr(ir.NoDuplicate) != nil ||
		len(call.Bundles()) > 0 && call.Intrinsic() != ir.Assume || target == call.Block.Func ||
		target != nil && slices.ContainsFunc(frameIntrinsics, func(prefix string) bool { return strings.HasPrefix(target.Name, prefix) })
}

var frameIntrinsics = []string{"llvm.va_start", "llvm.localescape", "llvm.frameaddress", "llvm.returnaddress", "llvm.addressofreturnaddress",
	"llvm.sponentry", "llvm.stackprotector", "llvm.gcroot", "llvm.coro.", "llvm.eh.", "llvm.icall.", "llvm.experimental.convergence."}

// canInlineAt reports whether a call is plain, and caller and callee agree on what their code means.
func canInlineAt(call *ir.Value) bool {
	caller, target := call.Block.Func, call.Callee()
	if len(call.Bundles()) > 0 || call.Flags.Has(ir.MustTail) || call.Attrs().Func.Has(ir.NoInline) || call.CallConv() != target.CallConv ||
		caller.GC != target.GC || caller.Personality != nil && target.Personality != nil && !ir.Same(caller.Personality, target.Personality) {
		return false
	}
	for i, arg := range call.CallArgs() {
		byVal := call.ParamAttr(i, ir.ByVal)
		if byVal != nil && (arg.Type.AddrSpace != caller.Module.Layout.AllocaSpace || analysis.IsScalable(byVal.Type)) ||
			call.ParamAttr(i, "inalloca") != nil || call.ParamAttr(i, "swifterror") != nil {
			return false
		}
	}
	return agree(caller.Attrs.Func, target.Attrs.Func) && agree(target.Attrs.Func, caller.Attrs.Func)
}

// agree reports whether b has each attribute of a that changes the meaning of code, or which instructions exist.
func agree(a, b ir.Attrs) bool {
	binding := []ir.AttrName{ir.NullPointerIsValid, ir.StrictFP, "target-cpu", "target-features", "denormal-fp-math", "denormal-fp-math-f32",
		"denormal_fpenv", "vscale_range", "no-builtins"}
	return !slices.ContainsFunc(a, func(x ir.Attr) bool {
		return slices.Contains(binding, x.Name) && !slices.ContainsFunc(b, func(y ir.Attr) bool { return x.Name == y.Name && x.Text == y.Text })
	})
}
