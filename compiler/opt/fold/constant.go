// Package fold finds, for an instruction, a constant or an existing value that can stand for it.
// It never changes the function. The stand-in refines the instruction: where that is undef or
// poison, or is UB, the stand-in may be anything.
package fold

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// Constant is the value that an instruction of f would have with args in place of its Args, or nil.
// It knows the pure instructions but phi, the pure intrinsics, and loads from constant variables.
func Constant(f *ir.Func, v *ir.Value, args []*ir.Value) *ir.Value {
	if slices.ContainsFunc(args, func(arg *ir.Value) bool { return !arg.IsConst() }) {
		return nil
	}
	c := folder{f, f.Module.Layout, v}
	switch v.Op {
	case ir.OpLoad:
		if v.IsSimpleAccess() {
			return Load(c.layout, args[0], v.Type)
		}
	case ir.OpCall:
		if len(v.Bundles()) == 0 && !v.Flags.Has(ir.MustTail) {
			return c.intrinsic(args[1:])
		}
	case ir.OpFreeze:
		return frozen(args[0])
	case ir.OpBitCast:
		return bitCast(c.layout, args[0], v.Type)
	case ir.OpGEP:
		return c.address(args)
	case ir.OpExtractElement, ir.OpInsertElement, ir.OpShuffleVector:
		return c.moveLanes(args)
	case ir.OpExtractValue:
		return member(args[0], v.Indices())
	case ir.OpInsertValue:
		return withMember(args[0], v.Indices(), args[1])
	case ir.OpPhi:
	default:
		if v.Op.IsPure() {
			return eachLane(v.Type, args, c.lane)
		}
	}
	return nil
}

type folder struct {
	f      *ir.Func
	layout *ir.Layout
	v      *ir.Value
}

// maxElements bounds the vectors and aggregates that are spelled out.
const maxElements = 1024

// eachLane builds a constant of type t from a function of the operands' lanes, which gives nil to refuse.
func eachLane(t *ir.Type, args []*ir.Value, lane func(*ir.Type, []*ir.Value) *ir.Value) *ir.Value {
	if !t.IsVector() {
		return lane(t, args)
	}
	scalars := make([]*ir.Value, len(args))
	at := func(i int) *ir.Value {
		for j, arg := range args {
			if scalars[j] = arg; arg.Type.IsVector() {
				if scalars[j] = arg.Element(i); scalars[j] == nil {
					return nil
				}
			}
		}
		return lane(t.Elem, scalars)
	}
	if slices.ContainsFunc(args, func(arg *ir.Value) bool { return arg.Op == ir.OpAggregate }) {
		return assemble(t, at)
	}
	if first := at(0); first != nil {
		return ir.Splat(t, first)
	}
	return nil
}

// assemble builds a vector or an aggregate from its elements, unless one is nil.
func assemble(t *ir.Type, element func(int) *ir.Value) *ir.Value {
	if t.Scalable || t.NumElements() > maxElements {
		return nil
	}
	elements := make([]*ir.Value, t.NumElements())
	for i := range elements {
		if elements[i] = element(i); elements[i] == nil {
			return nil
		}
	}
	return ir.Aggregate(t, elements)
}

func hasPoison(args []*ir.Value) bool {
	return slices.ContainsFunc(args, func(arg *ir.Value) bool { return arg.Op == ir.OpPoison })
}

func (c folder) lane(t *ir.Type, args []*ir.Value) *ir.Value {
	switch op := c.v.Op; {
	case op == ir.OpSelect:
		return selected(args)
	case hasPoison(args):
		return ir.Poison(t)
	case t.IsFloat() || args[0].Type.IsFloat():
		return c.floatLane(t, args)
	case op == ir.OpPtrToInt || op == ir.OpIntToPtr || op == ir.OpPtrToAddr:
		if args[0].IsZero() {
			return ir.Zero(t)
		}
		return nil
	}
	var n [2]apint.Int
	if !integers(n[:], args) {
		return nil
	}
	switch op := c.v.Op; {
	case op == ir.OpICmp:
		return ir.Bool(apint.Compare(c.v.Pred, n[0], n[1]))
	case op.IsCast():
		result, ok := apint.Cast(op, c.v.Flags, n[0], t.Bits)
		return orPoison(t, result, ok)
	default:
		result, ok := apint.Binary(op, c.v.Flags, n[0], n[1])
		return orPoison(t, result, ok)
	}
}

// integers reads scalar constants, and chooses zero for undef.
func integers(into []apint.Int, args []*ir.Value) bool {
	for i, arg := range args {
		switch {
		case arg.Op == ir.OpInt:
			into[i] = apint.Encoding(arg)
		case arg.Op == ir.OpUndef && arg.Type.IsInt():
			into[i] = apint.Zero(arg.Type.Bits)
		default:
			return false
		}
	}
	return true
}

func orPoison(t *ir.Type, n apint.Int, ok bool) *ir.Value {
	if !ok {
		return ir.Poison(t)
	}
	return n.Const(t)
}

func selected(args []*ir.Value) *ir.Value {
	switch cond := args[0]; {
	case cond.Op == ir.OpPoison:
		return ir.Poison(args[1].Type)
	case cond.Op == ir.OpUndef || cond.IsZero():
		return args[2]
	case cond.Op == ir.OpInt:
		return args[1]
	}
	return nil
}

// frozen chooses zero for each part that is undef or poison.
func frozen(c *ir.Value) *ir.Value {
	switch c.Op {
	case ir.OpUndef, ir.OpPoison:
		if c.Type.Kind != ir.TargetKind {
			return ir.Zero(c.Type)
		}
	case ir.OpAggregate:
		return assemble(c.Type, func(i int) *ir.Value { return frozen(c.Args[i]) })
	case ir.OpSplat:
		if frozen(c.Args[0]) != nil {
			return c
		}
	case ir.OpInt, ir.OpFloat, ir.OpZero, ir.OpString, ir.OpGlobal:
		return c
	}
	return nil
}

// address makes a constant expression of a getelementptr into a global, counted in bytes where it can.
func (c folder) address(args []*ir.Value) *ir.Value {
	if hasPoison(args) {
		return ir.Poison(c.v.Type)
	}
	expr := ir.Expr(ir.OpGEP, c.v.Type, args...)
	expr.Elem = c.v.Elem
	if _, ok := analysis.GEPOffset(c.layout, expr); !ok {
		return nil
	}
	base, offset := analysis.SplitAddress(c.layout, expr)
	switch {
	case base.Op != ir.OpGlobal:
		return nil
	case offset == 0:
		return base
	}
	expr = ir.Expr(ir.OpGEP, base.Type, base, ir.ConstInt(c.layout.IndexType(base.Type), offset))
	expr.Elem = ir.I8
	if size, ok := analysis.ObjectSize(c.layout, base); ok && uint64(offset) <= size {
		expr.Flags = ir.InBounds
	}
	return expr
}

func (c folder) moveLanes(args []*ir.Value) *ir.Value {
	t, lanes := c.v.Type, args[0].Type.Len
	if c.v.Op == ir.OpShuffleVector {
		return assemble(t, func(i int) *ir.Value {
			if from := c.v.Indices()[i]; from >= 0 {
				return args[from/lanes].Element(from % lanes)
			}
			return ir.Poison(t.Elem)
		})
	}
	index, ok := apint.Of(args[len(args)-1])
	switch lane := index.Clamp(lanes); {
	case !ok || lane == lanes:
		return nil
	case c.v.Op == ir.OpExtractElement:
		return args[0].Element(lane)
	default:
		return withMember(args[0], []int{lane}, args[1])
	}
}

func member(c *ir.Value, path []int) *ir.Value {
	for _, i := range path {
		if c = c.Element(i); c == nil {
			return nil
		}
	}
	return c
}

func withMember(c *ir.Value, path []int, replacement *ir.Value) *ir.Value {
	switch {
	case c == nil:
		return nil
	case len(path) == 0:
		return replacement
	}
	return assemble(c.Type, func(i int) *ir.Value {
		if i == path[0] {
			return withMember(c.Element(i), path[1:], replacement)
		}
		return c.Element(i)
	})
}
