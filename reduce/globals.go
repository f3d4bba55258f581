package reduce

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
)

// dropBodies turns definitions into declarations.
func dropBodies(v *view) (edits []edit) {
	for f := range v.Module.Definitions() {
		if f != v.entry() {
			edits = append(edits, onGlobal(f.Global, func(_ *draft, g *ir.Global) { dropBody(g) }))
		}
	}
	return edits
}

func dropBody(g *ir.Global) {
	g.Func.RemoveBlocks(func(*ir.Block) bool { return true })
	g.Attached = nil
	makePlain(g)
	for _, operand := range g.Operands() {
		*operand = nil
	}
}

func makePlain(g *ir.Global) {
	g.Linkage, g.DSOLocal, g.ExternallyInitialized, g.Comdat, g.Sanitizers = ir.External, false, false, nil, nil
	g.Visibility, g.DLLStorage, g.ThreadLocal, g.UnnamedAddr, g.Section, g.Partition, g.CodeModel, g.GC = "", "", "", "", "", "", "", ""
}

func dropUnusedGlobals(v *view) (edits []edit) {
	for g := range v.Module.All() {
		if !v.used()[g.ID] && (g.Func == nil || g.IsDeclaration()) {
			edits = append(edits, onGlobal(g, func(d *draft, g *ir.Global) { d.doomed[g.ID] = true }))
		}
	}
	return edits
}

func stripDebugInfo(*view) []edit {
	return []edit{func(d *draft) {
		d.Module.Metadata, d.Module.SourceName = nil, ""
		for g := range d.Module.All() {
			g.Attached = nil
		}
		for f := range d.Module.Definitions() {
			for instr := range f.All() {
				instr.SetRecords(nil)
				for _, kind := range []string{"dbg", "DIAssignID", "llvm.loop"} {
					instr.SetMeta(kind, nil)
				}
			}
		}
	}}
}

// enterCallee makes a function that the entry calls the entry, with the arguments that it first got.
func enterCallee(v *view) (edits []edit) {
	seen := map[*ir.Func]bool{v.entry(): true}
	for call := range v.instructions {
		callee := call.Callee()
		if _, ran := v.run()[call]; !ran || callee == nil || callee.IsDeclaration() || callee.Name == "" || seen[callee] {
			continue
		}
		seen[callee] = true
		args := make([]Arg, len(callee.Params))
		for i := range args {
			args[i].Const = v.observed(call.CallArgs()[i])
		}
		edits = append(edits, onGlobal(callee.Global, func(d *draft, g *ir.Global) {
			d.open(d.entry())
			d.Entry, d.Args, g.Linkage = g.Name, slices.Clone(args), ir.External
		}))
	}
	return edits
}

// directCalls lists the calls of f, and reports whether nothing else mentions it.
func directCalls(f *ir.Func) (calls []*ir.Value, isAll bool) {
	mentions := 0
	for g := range f.Module.All() {
		g.References(func(other *ir.Global) { mentions += count(other == f.Global) })
		if g.Func != nil {
			for v := range g.Func.All() {
				if v.Callee() == f {
					calls = append(calls, v)
				}
			}
		}
	}
	return calls, mentions == len(calls)
}

// resign changes the signature of f, and has each call follow. It does nothing if f is used in other ways.
func (d *draft) resign(f *ir.Func, change func(), mendCall func(*ir.Value)) {
	calls, isAll := directCalls(f)
	if !isAll {
		return
	}
	change()
	for _, call := range calls {
		d.open(call.Block.Func)
		mendCall(call)
		call.Elem = f.ValueType
	}
}

func withoutParam(attrs ir.AttrList, i int) ir.AttrList {
	if i < len(attrs.Params) {
		attrs.Params = slices.Concat(attrs.Params[:i], attrs.Params[i+1:])
	}
	return attrs
}

func (d *draft) dropParam(f *ir.Func, p *ir.Value) {
	i := int(p.Bits)
	d.resign(f, func() {
		f.SetParams(slices.Concat(f.Params[:i], f.Params[i+1:]))
		if f.Attrs = withoutParam(f.Attrs, i); f == d.entry() {
			d.Args = slices.Delete(d.Args, i, i+1)
		}
	}, func(call *ir.Value) {
		call.SetArgs(slices.Concat(call.Args[:1+i], call.Args[2+i:])...)
		call.SetAttrs(withoutParam(call.Attrs(), i))
	})
}

func dropUnusedParams(v *view) (edits []edit) {
	for _, f := range v.Module.Funcs {
		for _, p := range f.Params {
			if len(p.Users) == 0 && !isIntrinsic(f) {
				edits = append(edits, onValue(f, p, func(d *draft, p *ir.Value) { d.dropParam(d.globals[f.ID].Func, p) }))
			}
		}
	}
	return edits
}

// fixParams puts the entry's arguments into its code.
func fixParams(v *view) (edits []edit) {
	for i, arg := range v.Args {
		if f := v.entry(); arg.Const != nil && !arg.Const.IsUndefOrPoison() && len(f.Params) > 2 {
			edits = append(edits, onValue(f, f.Params[i], func(d *draft, p *ir.Value) {
				p.ReplaceUses(arg.Const)
				d.dropParam(d.entry(), p)
			}))
		}
	}
	return edits
}

// setResult changes what a function returns. Its returns give zero until they are told otherwise, and so do its calls.
func (d *draft) setResult(f *ir.Func, t *ir.Type) {
	if t == f.Result() {
		return
	}
	d.resign(f, func() {
		f.ValueType, f.Attrs.Ret = ir.Signature(t, f.ValueType.Fields, f.ValueType.Variadic), nil
		for _, b := range f.Blocks {
			if b.Last.Op == ir.OpRet {
				b.Last.Erase()
				returnZero(b)
			}
		}
	}, func(call *ir.Value) {
		call.ReplaceUses(ir.Zero(call.Type))
		attrs := call.Attrs()
		attrs.Ret, call.Type, call.Name = nil, t, ""
		call.Flags &^= ir.FastMath
		call.SetAttrs(attrs)
	})
}

func returnZero(b *ir.Block) *ir.Value {
	if t := b.Func.Result(); !t.IsVoid() {
		return ir.AtEnd(b).Ret(ir.Zero(t))
	}
	return ir.AtEnd(b).Ret(nil)
}

func dropResults(v *view) (edits []edit) {
	for _, f := range v.Module.Funcs {
		if !f.Result().IsVoid() && !isIntrinsic(f) {
			edits = append(edits, onGlobal(f.Global, func(d *draft, g *ir.Global) { d.setResult(g.Func, ir.Void) }))
		}
	}
	return edits
}

func isIntrinsic(f *ir.Func) bool { return strings.HasPrefix(f.Name, "llvm.") }
