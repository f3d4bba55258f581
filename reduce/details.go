package reduce

import (
	"slices"
	"strconv"

	"misfold/compiler/ir"
)

// dropDetails removes flags, attributes, metadata and the like, each by itself.
func dropDetails(v *view) (edits []edit) {
	for _, named := range v.Module.Metadata {
		edits = append(edits, func(d *draft) {
			d.Module.Metadata = slices.DeleteFunc(d.Module.Metadata, func(n ir.NamedMetadata) bool { return n.Name == named.Name })
		})
	}
	if len(v.Module.Asm) > 0 {
		edits = append(edits, func(d *draft) { d.Module.Asm = nil })
	}
	for g := range v.Module.All() {
		edits = append(edits, globalDetails(g)...)
	}
	for instr := range v.instructions {
		edits = append(edits, instructionDetails(instr)...)
	}
	return edits
}

func globalDetails(g *ir.Global) (edits []edit) {
	add := func(change func(*ir.Global)) {
		edits = append(edits, onGlobal(g, func(_ *draft, g *ir.Global) { change(g) }))
	}
	if decorations(g) > 0 {
		add(makePlain)
	}
	if len(g.Attached) > 0 {
		add(func(g *ir.Global) { g.Attached = nil })
	}
	for i, operand := range g.Operands() {
		if *operand != nil && g.Func != nil {
			add(func(g *ir.Global) { *g.Operands()[i] = nil })
		}
	}
	for _, drop := range attrDrops(g.Attrs) {
		add(func(g *ir.Global) { g.Attrs = drop(g.Attrs) })
	}
	return edits
}

func instructionDetails(instr *ir.Value) (edits []edit) {
	add := func(change func(*ir.Value)) {
		edits = append(edits, onInstr(instr, func(_ *draft, v *ir.Value) { change(v) }))
	}
	for flags := instr.Flags &^ (ir.Cleanup | ir.ToCaller); flags != 0; flags &= flags - 1 {
		lowest := flags & -flags
		add(func(v *ir.Value) { v.Flags &^= lowest })
	}
	for _, attached := range instr.Attached() {
		add(func(v *ir.Value) { v.SetMeta(attached.Kind, nil) })
	}
	if len(instr.Records()) > 0 {
		add(func(v *ir.Value) { v.SetRecords(nil) })
	}
	if instr.Atomic() != nil && (instr.Op == ir.OpLoad || instr.Op == ir.OpStore) {
		add(func(v *ir.Value) { v.SetAtomic(nil) })
	}
	if len(instr.Bundles()) > 0 {
		add(func(v *ir.Value) {
			v.SetArgs(v.Args[:1+len(v.CallArgs())]...)
			v.SetBundles(nil)
		})
	}
	for _, drop := range attrDrops(instr.Attrs()) {
		add(func(v *ir.Value) { v.SetAttrs(drop(v.Attrs())) })
	}
	return edits
}

// attrDrops has a function for each attribute, which takes it out of a list.
func attrDrops(list ir.AttrList) (drops []func(ir.AttrList) ir.AttrList) {
	for _, a := range list.Func {
		drops = append(drops, func(l ir.AttrList) ir.AttrList { l.Func = l.Func.Without(a.Name); return l })
	}
	// Without one of these on one side only, a call would no longer match its callee.
	keptInPairs := []ir.AttrName{ir.ByVal, ir.SRet, ir.InReg, ir.SignExt, ir.ZeroExt, ir.ImmArg}
	for _, a := range list.Ret {
		if !slices.Contains(keptInPairs, a.Name) {
			drops = append(drops, func(l ir.AttrList) ir.AttrList { l.Ret = l.Ret.Without(a.Name); return l })
		}
	}
	for i, param := range list.Params {
		for _, a := range param {
			if !slices.Contains(keptInPairs, a.Name) && (a.Name != ir.AlignAttr || !param.Has(ir.ByVal)) {
				drops = append(drops, func(l ir.AttrList) ir.AttrList { return l.WithParam(i, l.Param(i).Without(a.Name)) })
			}
		}
	}
	return drops
}

// rename gives short, regular names to all that the module defines, as a regression test wants them.
func rename(c *Case) {
	entry, numbers := c.entry(), map[string]int{}
	next := func(stem string) string {
		if numbers[stem]++; numbers[stem] == 1 {
			return stem
		}
		return stem + strconv.Itoa(numbers[stem])
	}
	var defined []*ir.Global
	for g := range c.Module.All() {
		if !g.IsDeclaration() && g.Comdat == nil && g.Linkage != ir.Appending {
			defined = append(defined, g)
			c.Module.Rename(g, "")
		}
	}
	for _, g := range defined {
		switch {
		case g.Func == nil:
			c.Module.Rename(g, next("g"))
		case g.Func == entry || entry == nil:
			c.Module.Rename(g, next("f"))
		default:
			c.Module.Rename(g, next("callee"))
		}
	}
	if entry != nil {
		c.Entry = entry.Name
	}
	for f := range c.Module.Definitions() {
		renameLocals(f)
	}
}

func renameLocals(f *ir.Func) {
	const letters = "xyzabcde"
	for i, p := range f.Params {
		if p.Name = "x" + strconv.Itoa(i); len(f.Params) <= len(letters) {
			p.Name = letters[i : i+1]
		}
	}
	if order := f.ReversePostorder(); len(order) == len(f.Blocks) {
		f.Blocks = order
	}
	n := 0
	for i, b := range f.Blocks {
		if b.Name = "bb" + strconv.Itoa(i); i == 0 {
			b.Name = "entry"
		}
		for v := range b.All() {
			if !v.Type.IsVoid() {
				n++
				v.Name = "v" + strconv.Itoa(n)
			}
		}
	}
	if len(f.Blocks) == 1 && len(f.Params) > 0 {
		f.Entry().Name = ""
	}
}
