package asm

import (
	"fmt"
	"regexp"
	"slices"

	"misfold/compiler/ir"
)

// Downgrade makes the edits that change a module's meaning on its way to an older LLVM, so that
// the module means just what that version will read. It drops the flags, attributes and debug
// information that the version lacks. If the module needs more, Downgrade says what, and leaves it half done.
func Downgrade(m *ir.Module, major int) error {
	if major >= Newest {
		return nil
	}
	if major < Oldest {
		return fmt.Errorf("LLVM %d is too old: the oldest dialect is that of LLVM %d", major, Oldest)
	}
	d := downgrader{major: major}
	stripDebugInfo(m) // its fields change with every version
	d.layout(m)
	d.moduleFlags(m)
	for g := range m.All() {
		d.global(g)
	}
	for f := range m.Definitions() {
		for v := range f.All() {
			d.instruction(v)
		}
	}
	if d.lacks != "" {
		return fmt.Errorf("LLVM %d has no %s", major, d.lacks)
	}
	return nil
}

type downgrader struct {
	major int
	lacks string
}

func (d *downgrader) need(known bool, what string) {
	if !known && d.lacks == "" {
		d.lacks = what
	}
}

func (d *downgrader) needKeyword(word string) { d.need(d.major >= keywordSince[word], word) }

var pointerProperties = regexp.MustCompile(`(^|-)p[ue]*(\d*)(\(\w*\))?:`)

func (d *downgrader) layout(m *ir.Module) {
	if text := pointerProperties.ReplaceAllString(m.Layout.Text, "${1}p${2}:"); text != m.Layout.Text {
		m.Layout = ir.MustParseLayout(text)
	}
}

// moduleFlags makes a flag that links by the least value link by the greatest, as it did before.
func (d *downgrader) moduleFlags(m *ir.Module) {
	const greatest, least = 7, 8
	for i, named := range m.Metadata {
		if named.Name != "llvm.module.flags" || d.major >= minBehaviourSince {
			continue
		}
		m.Metadata[i].Nodes = slices.Clone(named.Nodes)
		for j, flag := range named.Nodes {
			if flag.Ops[0].Value.Bits == least {
				m.Metadata[i].Nodes[j] = &ir.Metadata{Ops: append(ir.TupleOf(ir.ConstInt(ir.I32, greatest)).Ops, flag.Ops[1:]...)}
			}
		}
	}
}

func (d *downgrader) global(g *ir.Global) {
	g.Attrs = d.attrList(g.Attrs)
	for _, operand := range g.Operands() {
		if *operand != nil {
			*operand = d.constant(*operand)
		}
	}
	if d.major < 15 {
		g.Sanitizers = nil
	}
	if d.major < 18 {
		g.CodeModel = ""
	}
	if g.Func != nil {
		d.needKeyword(g.Func.CallConv)
	}
}

func (d *downgrader) instruction(v *ir.Value) {
	d.operation(v)
	for i, arg := range v.Args {
		if arg.IsConst() {
			v.SetArg(i, d.constant(arg))
		}
	}
	if a := v.Atomic(); a != nil {
		d.needKeyword(a.Operation)
		d.need(d.major >= 15 || v.Op != ir.OpAtomicRMW || !v.Type.IsPtr(), "atomicrmw of a pointer")
	}
	if len(v.Attached()) > 0 {
		d.promises(v)
		if profile := v.Meta("prof"); profile != nil && slices.ContainsFunc(profile.Ops[1:], (*ir.Metadata).IsString) {
			v.SetMeta("prof", nil) // only recent versions say where weights come from
		}
	}
	if v.Op.IsCall() {
		d.call(v)
	}
}

func (d *downgrader) operation(v *ir.Value) {
	op := v.ExprOp()
	d.need(knowsOp(op, d.major), op.String())
	d.need(d.major >= 16 || v.Type.Kind != ir.TargetKind || v.Type == ir.X86AMX, "target types")
	v.Flags &= KnownFlags(op, d.major)
	if v.Type.Kind == ir.StructKind && d.major < structFastMathSince {
		v.Flags &^= ir.FastMath
	}
}

func (d *downgrader) call(v *ir.Value) {
	if attrs := v.Attrs(); len(attrs.Func)+len(attrs.Ret)+len(attrs.Params) > 0 {
		v.SetAttrs(d.attrList(attrs))
	}
	d.needKeyword(v.CallConv())
	switch id := v.Intrinsic(); {
	case id == ir.GCRelocate && d.major < 15:
		d.need(false, "statepoints with opaque pointers")
	case (id == ir.MemCpyInline || id == ir.MemSetInline) && d.major < 19 && v.Args[3].Op != ir.OpInt:
		d.need(false, id.String()+" of a variable length")
	case KnowsIntrinsic(id, v.Type, d.major):
	case id == ir.ThreadLocalAddress:
		v.Replace(v.Args[1])
	default:
		d.need(false, v.Callee().Name)
	}
}

// promises makes the metadata on a load or a call as strong as the version takes it to be.
func (d *downgrader) promises(v *ir.Value) {
	if v.Type.IsVector() && d.major < vectorRangeSince {
		v.SetMeta("range", nil)
	}
	if d.major >= poisonMetadataSince || v.Meta("range") == nil && v.Meta("nonnull") == nil && v.Meta("align") == nil {
		return
	}
	if v.Op == ir.OpLoad {
		v.SetMeta("noundef", ir.TupleOf())
		return
	}
	attrs := v.Attrs()
	attrs.Ret = attrs.Ret.With(ir.Attr{Name: ir.NoUndef})
	v.SetAttrs(attrs)
}

func (d *downgrader) constant(c *ir.Value) *ir.Value {
	if len(c.Args) == 0 || c.Op == ir.OpBlockAddress {
		return c
	}
	if c.Op == ir.OpWrapped {
		d.needKeyword(c.Text())
		return c
	}
	args := make([]*ir.Value, len(c.Args))
	for i, arg := range c.Args {
		args[i] = d.constant(arg)
	}
	switch {
	case c.Op == ir.OpExpr:
		return d.expression(c, args)
	case slices.Equal(args, c.Args):
		return c
	case c.Op == ir.OpSplat:
		return ir.Splat(c.Type, args[0])
	}
	return ir.Aggregate(c.Type, args)
}

func (d *downgrader) expression(c *ir.Value, args []*ir.Value) *ir.Value {
	rebuilt := ir.Expr(c.ExprOp(), c.Type, args...)
	copyOperation(rebuilt, c)
	if c.Text() != "" && d.major >= inRangeSince {
		rebuilt.SetInRange(c.Text())
	}
	d.operation(rebuilt)
	return rebuilt
}

func (d *downgrader) attrList(list ir.AttrList) ir.AttrList {
	list.Func, list.Ret, list.Params = d.attrs(list.Func), d.attrs(list.Ret), slices.Clone(list.Params)
	for i, attrs := range list.Params {
		list.Params[i] = d.attrs(attrs)
	}
	return list
}

func (d *downgrader) attrs(attrs ir.Attrs) (kept ir.Attrs) {
	for _, a := range attrs {
		keep := true
		switch {
		case a.Quoted:
			if a.Name == "frame-pointer" && (a.Text == "non-leaf-no-reserve" || a.Text == "reserved" && d.major < 19) {
				a.Text = "non-leaf"
			}
		case a.Name == ir.Memory:
			a.Int = uint64(d.effects(ir.MemoryEffects(a.Int)))
			keep = a.Int != uint64(ir.AnyEffects)
		case a.Name == ir.CapturesAttr:
			keep = a.Int == 0 || d.major >= capturesSince
		case a.Name == "uwtable" && d.major < 15:
			a.Text = ""
		default:
			keep = KnowsAttr(a.Name, d.major)
		}
		if keep {
			kept = append(kept, a)
		}
	}
	return kept
}

// effects widens memory effects to the nearest that the version can say.
// A location that it cannot name gets the access of OtherMem, as it does when its text is read.
func (d *downgrader) effects(e ir.MemoryEffects) ir.MemoryEffects {
	other := e.At(ir.OtherMem)
	if d.major < capturesSince {
		other |= e.At(ir.ErrnoMem)
		e = e.With(ir.OtherMem, other).With(ir.ErrnoMem, other)
	}
	hidden := e.At(ir.InaccessibleMem)
	for _, l := range []ir.Location{ir.TargetMem0, ir.TargetMem1} {
		if e.At(l) != other {
			hidden |= e.At(l)
		}
		e = e.With(l, other)
	}
	if e = e.With(ir.InaccessibleMem, hidden); d.major >= memoryAttrSince {
		return e
	}
	widened := ir.AnyEffects
	for _, old := range oldMemoryAttrs {
		if e&^old.effects == 0 {
			widened &= old.effects
		}
	}
	return widened
}
