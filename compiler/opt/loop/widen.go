package loop

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/ir"
	"misfold/compiler/opt/pass"
)

// A widener moves a counter, and arithmetic on it, to a wider type. Where narrow arithmetic does not wrap,
// its extension is the same arithmetic on extended operands; where it does, it was poison.
type widener struct {
	simpleLoop
	extend ir.Op    // OpSExt or OpZExt
	noWrap ir.Flags // the flag that lets that extension through
	to     *ir.Type
}

const maxWidenDepth = 3

func widen(c *pass.Context, l simpleLoop, counter counter) {
	for _, extend := range []ir.Op{ir.OpSExt, ir.OpZExt} {
		w := widener{l, extend, analysis.NoWrapFlag(extend == ir.OpSExt), ir.Int(c.Layout.IndexBits(0))}
		if counter.next.Flags.Has(w.noWrap) && w.leadsToExtension(counter.phi, maxWidenDepth) && c.Allows(indvarsWiden) {
			w.widenCounter(counter)
			return
		}
	}
}

func (w widener) isExtension(v *ir.Value) bool {
	return v.Type == w.to && (v.Op == w.extend || v.Op == ir.OpZExt && v.Flags.Has(ir.NNeg))
}

// passesThrough reports whether user is arithmetic on v and an invariant that can be done in the wide type.
func (w widener) passesThrough(v, user *ir.Value) bool {
	switch user.Op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpOr:
	case ir.OpShl:
		if user.Args[1].Op != ir.OpInt {
			return false
		}
	default:
		return false
	}
	return user.Flags.Has(w.noWrap|ir.Disjoint) && w.hasInvariantOther(v, user)
}

func (w widener) hasInvariantOther(v, user *ir.Value) bool {
	return w.Contains(user.Block) && w.IsInvariant(user.Args[1-slices.Index(user.Args, v)])
}

func (w widener) leadsToExtension(v *ir.Value, depth int) bool {
	return slices.ContainsFunc(v.Users, func(user *ir.Value) bool {
		return w.isExtension(user) || depth > 0 && w.passesThrough(v, user) && w.leadsToExtension(user, depth-1)
	})
}

func (w widener) extended(invariant *ir.Value) *ir.Value {
	switch {
	case invariant.Op == ir.OpInt && w.extend == ir.OpSExt:
		return ir.ConstBig(w.to, invariant.SignedBig())
	case invariant.Op == ir.OpInt:
		return ir.ConstBig(w.to, invariant.BigInt())
	}
	return ir.Before(w.preheader.Last).Cast(w.extend, invariant, w.to)
}

func (w widener) widenCounter(c counter) {
	phi := w.Header.NewPhi(w.to)
	next := w.twin(c.next, c.phi, phi)
	phi.Name, next.Name = c.phi.Name, c.next.Name
	phi.AddIncoming(w.extended(c.start), w.preheader)
	phi.AddIncoming(next, w.latch)
	c.phi.SetArgs()
	w.replace(c.next, next, maxWidenDepth-1)
	w.replace(c.phi, phi, maxWidenDepth)
}

// twin is user in the wide type, with wide in place of its operand narrow.
func (w widener) twin(user, narrow, wide *ir.Value) *ir.Value {
	x, y := wide, w.extended(user.Args[1-slices.Index(user.Args, narrow)])
	if user.Args[0] != narrow {
		x, y = y, x
	}
	if user.Op == ir.OpICmp {
		return ir.Before(user).Cmp(user.Pred, x, y)
	}
	return ir.Before(user).Binary(user.Op, x, y).With(user.Flags & (w.noWrap | ir.Disjoint))
}

// replace widens what it can of the users of a narrow value, and gives the others a truncation.
func (w widener) replace(narrow, wide *ir.Value, depth int) {
	for _, user := range slices.Clone(narrow.Users) {
		switch {
		case w.isExtension(user):
			user.Replace(wide)
		case user.Op == ir.OpICmp && w.hasInvariantOther(narrow, user) && (w.extend == ir.OpSExt || !user.Pred.IsSigned()):
			user.Replace(w.twin(user, narrow, wide))
		case depth > 0 && w.passesThrough(narrow, user) && w.leadsToExtension(user, depth-1):
			w.replace(user, w.twin(user, narrow, wide), depth-1)
		}
	}
	at := narrow
	if narrow.Op == ir.OpPhi {
		at = narrow.Block.InsertionPoint()
	}
	truncated := ir.Before(at).Cast(ir.OpTrunc, wide, narrow.Type)
	narrow.Replace(truncated)
	if truncated.IsDead() {
		truncated.Erase()
	}
}
