package reduce

import (
	"math/big"
	"slices"

	"misfold/compiler/ir"
)

// narrowTypes replaces one integer width by a plainer one, or one vector length by a shorter, throughout the module.
func narrowTypes(v *view) (edits []edit) {
	const smallEnough = 200 // instructions; in more, some use of the type nearly always forbids it
	if v.Module.Size() > smallEnough {
		return nil
	}
	var widths, lengths []int
	for instr := range v.instructions {
		for _, value := range append(slices.Clip(instr.Args), instr) {
			if t := value.Type.Scalar(); t.IsInt() && t.Bits > 1 && !value.IsConst() {
				widths = append(widths, t.Bits)
			}
			if value.Type.IsVector() && !value.Type.Scalable {
				lengths = append(lengths, value.Type.Len)
			}
		}
	}
	add := func(r retyping) { edits = append(edits, r.apply) }
	slices.Sort(lengths)
	for _, n := range slices.Compact(lengths) {
		add(retyping{fromLanes: n})
		for _, shorter := range []int{2, 4, 8} {
			for first := 0; shorter < n && first+shorter <= n && first < 4*shorter; first += shorter {
				add(retyping{fromLanes: n, toLanes: shorter, firstLane: first})
			}
		}
	}
	slices.Sort(widths)
	for _, width := range slices.Backward(slices.Compact(widths)) {
		for _, plainer := range []int{8, 16, 32, 64} {
			if weighType(ir.Int(plainer)) < weighType(ir.Int(width)) {
				add(retyping{fromBits: width, toBits: plainer})
			}
		}
	}
	return edits
}

// retyping maps one width or one length to another. Vectors become scalars if toLanes is zero.
type retyping struct {
	fromBits, toBits              int
	fromLanes, toLanes, firstLane int
}

func (r retyping) of(t *ir.Type) *ir.Type {
	switch {
	case t == nil:
	case t.IsInt() && t.Bits == r.fromBits:
		return ir.Int(r.toBits)
	case t.IsVector() && t.Len == r.fromLanes && r.toLanes == 0:
		return t.Elem
	case t.IsVector() && t.Len == r.fromLanes:
		return ir.Vector(r.toLanes, t.Elem)
	case t.IsVector():
		return t.WithScalar(r.of(t.Elem))
	case t.Kind == ir.FuncKind:
		return ir.Signature(r.of(t.Elem), r.ofEach(t.Fields), t.Variadic)
	case t.Kind == ir.StructKind && !t.Named && !t.Packed:
		return ir.Struct(r.ofEach(t.Fields)...)
	}
	return t
}

func (r retyping) ofEach(types []*ir.Type) []*ir.Type {
	mapped := make([]*ir.Type, len(types))
	for i, t := range types {
		mapped[i] = r.of(t)
	}
	return mapped
}

func (r retyping) constant(c *ir.Value) *ir.Value {
	if c == nil || !c.IsConst() || r.of(c.Type) == c.Type {
		return c
	}
	t := r.of(c.Type)
	switch {
	case c.Op == ir.OpInt:
		return r.integer(c, t)
	case c.Op == ir.OpUndef:
		return ir.Undef(t)
	case c.Op == ir.OpPoison:
		return ir.Poison(t)
	case c.Op != ir.OpAggregate && c.Op != ir.OpSplat:
		return ir.Zero(t)
	case c.Type.IsVector() && !t.IsVector():
		return c.Element(0)
	}
	first := 0
	if c.Type.IsVector() && c.Type.Len == r.fromLanes {
		first = r.firstLane
	}
	elements := make([]*ir.Value, t.NumElements())
	for i := range elements {
		elements[i] = r.constant(c.Element(first + i))
	}
	return ir.Aggregate(t, elements)
}

// integer keeps a constant's part in the program: what is near the sign bit, or near the width, stays near it.
func (r retyping) integer(c *ir.Value, t *ir.Type) *ir.Value {
	signBit := func(width int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(width-1)) }
	if fromEdge := new(big.Int).Sub(c.BigInt(), signBit(r.fromBits)); fromEdge.BitLen() <= 2 && r.fromBits >= 8 {
		return ir.ConstBig(t, fromEdge.Add(fromEdge, signBit(r.toBits)))
	}
	if below := int64(r.fromBits) - c.Int64(); c.FitsUint64() && 0 <= below && below <= 1 && r.fromBits > r.toBits {
		return ir.ConstInt(t, int64(r.toBits)-below)
	}
	return ir.ConstBig(t, c.SignedBig())
}

// apply leaves it to the verifier to find what no longer fits.
func (r retyping) apply(d *draft) {
	for i := range d.Args {
		d.Args[i].Const = r.constant(d.Args[i].Const)
	}
	for _, g := range d.Module.Globals {
		g.ValueType, g.Init = r.of(g.ValueType), r.constant(g.Init)
	}
	for _, f := range d.Module.Funcs {
		// An intrinsic takes only the types that its name spells, and the verifier does not know them all.
		if t := r.of(f.ValueType); !isIntrinsic(f) || f.Intrinsic.FullName(t) != f.Intrinsic.FullName(f.ValueType) {
			f.ValueType = t
		}
		for _, p := range f.Params {
			p.Type = r.of(p.Type)
		}
		for v := range f.All() {
			r.instruction(v)
		}
	}
	for _, f := range d.Module.Funcs {
		for v := range f.All() {
			mend(v)
		}
	}
	redeclare(d)
}

func (r retyping) instruction(v *ir.Value) {
	if v.Op == ir.OpShuffleVector {
		mask := slices.Clone(v.Indices())
		if len(mask) == r.fromLanes && r.toLanes > 0 {
			mask = mask[r.firstLane:][:r.toLanes]
		}
		for i, lane := range mask {
			if lane >= 2*r.toLanes && r.toLanes > 0 {
				mask[i] = lane/r.fromLanes%2*r.toLanes + lane%r.toLanes
			}
		}
		v.SetIndices(mask)
	}
	v.Type, v.Elem = r.of(v.Type), r.of(v.Elem)
	for i, arg := range v.Args {
		switch isLane := (v.Op == ir.OpExtractElement || v.Op == ir.OpInsertElement) && i == len(v.Args)-1; {
		case isLane && arg.Op == ir.OpInt && r.toLanes > 0:
			v.SetArg(i, ir.ConstBits(arg.Type, arg.Bits%uint64(r.toLanes)))
		case arg.IsConst() && !isLane && (v.Op != ir.OpGEP || i == 0) && v.Op != ir.OpAlloca:
			v.SetArg(i, r.constant(arg))
		}
	}
}

// mend removes the instructions that the new types have made pointless.
func mend(v *ir.Value) {
	switch {
	case v.Op.IsCast() && v.Type == v.Args[0].Type,
		(v.Op == ir.OpExtractElement || v.Op == ir.OpShuffleVector) && v.Type == v.Args[0].Type && !v.Type.IsVector():
		v.Replace(v.Args[0])
	case v.Op == ir.OpInsertElement && !v.Type.IsVector():
		v.Replace(v.Args[1])
	}
}

// redeclare has the calls of each intrinsic go to the declaration that is named for their new types.
func redeclare(d *draft) {
	for _, f := range slices.Clone(d.Module.Funcs) {
		if f.Intrinsic == ir.NotIntrinsic || f.Name == f.Intrinsic.FullName(f.ValueType) {
			continue
		}
		if twin := d.Module.Func(f.Intrinsic.FullName(f.ValueType)); twin == nil {
			d.Module.Rename(f.Global, f.Intrinsic.FullName(f.ValueType))
		} else {
			calls, _ := directCalls(f)
			for _, call := range calls {
				call.SetArg(0, twin.Ref)
			}
		}
	}
}
