package gen

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// twin writes again, or nearly, something that the function already has, here or on another path.
func (g *generator) twin() {
	history := g.fn.history
	if len(history) == 0 {
		g.integerArithmetic()
		return
	}
	old := history[len(history)-1-g.Below(min(len(history), dice.Pick(g.Dice, 3, 8, 40)))]
	if isNumber(old) && slices.Contains(g.scope, old) && g.Percent(15) {
		g.opposite(old)
		return
	}
	v := g.echo(old, g.Percent(45))
	// The twin's users are what a wrong merger spoils, so it gets one like its sibling's.
	if v != nil && !v.Type.IsVoid() && len(old.Users) > 0 && g.Percent(30) {
		if user := dice.Pick(g.Dice, old.Users...); user.Op.IsPure() && user.Op != ir.OpPhi && user != v && user.Block != nil {
			g.copyOf(user, []replacement{{old, v}}, g.Flip())
		}
	}
}

// opposite emits -x or ~x.
func (g *generator) opposite(x *ir.Value) {
	switch {
	case isFloat(x):
		g.emit(g.b.New(ir.OpFNeg, x.Type, x))
	case g.Flip():
		g.not(x)
	default:
		g.binary(ir.OpSub, ir.Zero(x.Type), x)
	}
}

type replacement struct{ old, fresh *ir.Value }

func (g *generator) echo(old *ir.Value, vary bool) *ir.Value { return g.copyOf(old, nil, vary) }

// echoAll writes again what another path did.
func (g *generator) echoAll(others []*ir.Value) {
	var done []replacement
	for _, old := range others[:min(len(others), 6)] {
		if g.Percent(10) {
			g.statement()
		} else if g.sometimes(Memory, 12) {
			g.store()
		}
		if v := g.copyOf(old, done, g.Percent(12)); v != nil {
			done = append(done, replacement{old, v})
		}
	}
}

// copyOf emits a copy of an instruction, with flags of its own and copies of the operands that are out of scope.
// It gives nil for one that cannot be copied or is not defined here.
func (g *generator) copyOf(old *ir.Value, done []replacement, vary bool) *ir.Value {
	isAccess := old.Op == ir.OpLoad || old.Op == ir.OpStore
	isQuery := old.Op == ir.OpCall && old.FuncAttr(ir.Memory) != nil
	if !isAccess && !isQuery && (old.Op == ir.OpPhi || !old.Op.IsPure() && !old.Intrinsic().IsSpeculatable()) {
		return nil
	}
	args := slices.Clone(old.Args)
	for i, arg := range args {
		if at := slices.IndexFunc(done, func(r replacement) bool { return r.old == arg }); at >= 0 {
			args[i] = done[at].fresh
		} else if !g.isAtHand(arg) {
			if g.budget > -8 {
				args[i] = g.copyOf(arg, done, false)
			}
			if args[i] == nil || args[i] == arg {
				return nil
			}
		}
	}
	switch {
	case isAccess && !g.canAccess(args[len(args)-1], old.AccessType(), old.Op == ir.OpStore):
		return nil
	case old.Op == ir.OpLoad:
		return g.readFrom(args[0], old.Type)
	case old.Op == ir.OpStore && vary:
		return g.writeTo(args[1], g.value(args[0].Type))
	case old.Op == ir.OpStore:
		return g.writeTo(args[1], args[0])
	}
	v := g.fn.Copy(old)
	v.SetArgs(args...)
	if v.Op != ir.OpGEP {
		withdrawClaims(v)
	}
	if vary {
		g.vary(v)
	}
	if v.Op.IsCommutative() && !v.Args[1].IsConst() && g.Percent(25) {
		v.SwapArgs(0, 1)
	}
	g.b.Block.Append(v)
	g.fn.fact(v).pointee = g.fn.fact(old).pointee
	return g.emit(v)
}

// vary changes one thing about a pure instruction that is in no block yet.
func (g *generator) vary(v *ir.Value) {
	last := len(v.Args) - 1
	switch {
	case v.Op == ir.OpICmp || v.Op == ir.OpFCmp:
		if v.Args[0].Type.Scalar().IsPtr() || g.Flip() {
			v.Pred = g.NearPred(v.Pred)
			return
		}
	case v.Op == ir.OpSelect && g.Flip():
		v.SwapArgs(1, 2)
		return
	case v.Op.IsCast() || v.Op.IsBinary() && g.Flip():
		v.Op = g.NearOp(v.Op)
		return
	case v.Op == ir.OpShuffleVector:
		v.SetIndices(g.Mask(v.Type.Len, v.Args[0].Type.Len))
		return
	case !v.Op.IsBinary():
		return
	}
	switch arg := v.Args[last]; {
	case v.Op.IsShift():
		v.SetArg(last, g.ShiftAmount(v.Type))
	case arg.IsConst():
		v.SetArg(last, g.NearConstant(arg))
	case g.Flip():
		v.SwapArgs(0, 1)
	default:
		v.SetArg(last, g.operand(arg))
	}
}

// isAtHand reports whether v may be an operand here.
func (g *generator) isAtHand(v *ir.Value) bool {
	return !v.IsInstr() || slices.Contains(g.scope, v) || v.Op == ir.OpAlloca && !g.objectNamed(v).private
}
