package analysis

import (
	"slices"

	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

// Values answers questions about the values of one function. An answer holds for every lane and for every
// choice of undef, unless the value is poison. The parameter `at` is the instruction before which the answer
// must hold, so that dominating branches and assumes can be used; with nil it holds wherever the value does.
type Values struct {
	Func *ir.Func
	Dom  *ir.DomTree // may be nil; then only assumes in the block of `at` are used

	// TrustEveryAssume makes the answers wrong, for a planted bug.
	TrustEveryAssume bool

	memo  []memo // by value ID
	epoch uint32
	room  slab.Slab[memo]
}

var memoPool = slab.Pool[memo]{Chunk: 256}

type memo struct {
	bits
	epoch uint32
	depth int32 // how far the answer looked
}

// bits is all that is known of the bits of a value.
type bits struct {
	Known
	signs int // how many at the top are equal
}

func bitsOf(k Known) bits { return bits{k, k.signBits()} }

func (b bits) isBlank() bool { return b.signs == 1 && b.IsUnknown() }

func (b bits) either(c bits) bits { return bits{b.Either(c.Known), min(b.signs, c.signs)} }

// maxDepth bounds how many instructions deep a question looks.
const maxDepth = 6

// NewValues makes a Values that remembers answers; call Forget after each change to the function.
// One that is written as a literal remembers nothing.
func NewValues(f *ir.Func, dom *ir.DomTree) *Values {
	return &Values{Func: f, Dom: dom, epoch: 1}
}

// Reuse makes q what NewValues would give, and keeps its storage.
func (q *Values) Reuse(f *ir.Func, dom *ir.DomTree) {
	*q = Values{Func: f, Dom: dom, memo: q.memo, epoch: q.epoch + 1, room: q.room}
}

// Release lets other analyses have the storage of q, which ends here.
func (q *Values) Release() {
	q.room.Release()
	*q = Values{}
}

// Forget drops the remembered answers, in constant time.
func (q *Values) Forget() {
	if q.epoch != 0 {
		q.epoch++
	}
}

// ForgetUsers drops the answers that rest on v. That is enough before its uses get a value that refines it.
func (q *Values) ForgetUsers(v *ir.Value) {
	for work := append(make([]*ir.Value, 0, 16), v); len(work) > 0 && q.epoch != 0; {
		v, work = work[len(work)-1], work[:len(work)-1]
		for _, user := range v.Users {
			if user.ID < len(q.memo) && q.memo[user.ID].epoch == q.epoch {
				q.memo[user.ID].epoch, work = 0, append(work, user)
			}
		}
	}
}

// Layout is that of the function's module.
func (q *Values) Layout() *ir.Layout { return q.Func.Module.Layout }

func (q *Values) width(v *ir.Value) int { return q.Layout().BitSize(v.Type.Scalar()) }

// Known is the known bits of an integer or a pointer.
func (q *Values) Known(v, at *ir.Value) Known { return q.bitsAt(v, at, maxDepth).Known }

// SignBits counts the top bits of an integer that are sure to be equal. It is at least 1.
func (q *Values) SignBits(v, at *ir.Value) int { return q.bitsAt(v, at, maxDepth).signs }

// NonNegative reports whether the sign bit of an integer is clear.
func (q *Values) NonNegative(v, at *ir.Value) bool { return q.Known(v, at).IsNonNegative() }

func (q *Values) bitsAt(v, at *ir.Value, depth int) bits {
	if v.IsConst() {
		return q.constantBits(v)
	}
	b := q.remembered(v, depth)
	for fact := range q.facts(v, at) {
		b.Known = b.Both(fact.known(v, b.Width()))
		b.signs = max(b.signs, b.signBits())
	}
	return b
}

func (q *Values) remembered(v *ir.Value, depth int) bits {
	if q.epoch == 0 {
		return q.computeBits(v, depth)
	}
	if v.ID >= len(q.memo) {
		// Passes add values, so leave room for some.
		grown := q.room.Take(&memoPool, q.Func.NumValues()*5/4+16)
		copy(grown, q.memo)
		q.memo = grown
	}
	if m := &q.memo[v.ID]; m.epoch == q.epoch && int(m.depth) >= depth {
		return m.bits
	}
	b := q.computeBits(v, depth)
	q.memo[v.ID] = memo{b, q.epoch, int32(depth)}
	return b
}

// Range holds every value of an integer.
func (q *Values) Range(v, at *ir.Value) Range {
	if n, ok := apint.Of(v); ok {
		return Exactly(n)
	}
	const depth = 2
	return q.rangeAt(v, at, depth).Intersect(q.bitsAt(v, at, maxDepth).hull())
}

func (b bits) hull() Range {
	if b.Mask().IsNegative() || b.signs == 1 {
		return b.Range()
	}
	least := apint.HighBits(b.Width(), b.signs)
	return Between(least, least.Not())
}

func (q *Values) rangeAt(v, at *ir.Value, depth int) Range {
	var r Range
	switch {
	case v.IsConst():
		return q.constantBits(v).hull()
	case v.Op == ir.OpParam:
		r = attrRange(q.paramAttrs(v).Get(ir.Range), q.width(v))
	case depth == 0:
		r = q.remembered(v, maxDepth-2).hull()
	default:
		r = RangeOf(v, func(arg *ir.Value) Range { return q.rangeAt(arg, at, depth-1) })
	}
	for fact := range q.facts(v, at) {
		r = r.Intersect(rangeIf(v, fact.cond, fact.truth))
	}
	return r
}

func (q *Values) paramAttrs(param *ir.Value) ir.Attrs { return q.Func.Attrs.Param(int(param.Bits)) }

// NoWrap is the flags, of nuw and nsw, that an add, sub, mul or shl of x and y deserves.
func (q *Values) NoWrap(op ir.Op, x, y, at *ir.Value) ir.Flags {
	a := q.bitsAt(x, at, maxDepth)
	if a.isBlank() {
		return 0
	}
	return a.hull().NoWrap(op, q.bitsAt(y, at, maxDepth).hull())
}

// NonZero reports whether an integer is not zero, or a pointer not null. It may still be poison.
func (q *Values) NonZero(v, at *ir.Value) bool {
	const depth = 3
	return q.nonZero(v, at, depth)
}

func (q *Values) nonZero(v, at *ir.Value, depth int) bool {
	if v.Type.Scalar().IsPtr() {
		if q.isObject(v) {
			return true
		}
	} else if r := q.Range(v, at); !r.Contains(apint.Zero(r.Width())) {
		return true
	}
	for fact := range q.facts(v, at) {
		if pred, other, ok := Comparison(fact.cond, fact.truth, v); ok && (pred == ir.UGT || pred == ir.NE && other.IsZero()) {
			return true
		}
	}
	if depth == 0 {
		return false
	}
	operand := func(i int) bool { return q.nonZero(v.Args[i], at, depth-1) }
	switch noWrap := v.Flags.Has(ir.NUW | ir.NSW); v.ExprOp() {
	case ir.OpZExt, ir.OpSExt:
		return operand(0)
	case ir.OpShl, ir.OpTrunc, ir.OpLShr, ir.OpAShr, ir.OpUDiv, ir.OpSDiv:
		return (noWrap || v.Flags.Has(ir.Exact)) && operand(0)
	case ir.OpMul:
		return noWrap && operand(0) && operand(1)
	case ir.OpOr, ir.OpAdd:
		return (v.Op == ir.OpOr || v.Flags.Has(ir.NUW)) && (operand(0) || operand(1))
	case ir.OpSelect:
		return operand(1) && operand(2)
	case ir.OpGEP:
		return v.Flags.Has(ir.InBounds) && !q.NullIsValid(v.Type) && operand(0)
	}
	return false
}

// NullIsValid reports whether an object may lie at the null of a pointer type.
func (q *Values) NullIsValid(ptr *ir.Type) bool {
	return ptr.Scalar().AddrSpace != 0 || q.Func.Attrs.Func.Has(ir.NullPointerIsValid)
}

// isObject reports whether a pointer's own definition says that it is not null.
func (q *Values) isObject(v *ir.Value) bool {
	nullIsValid := q.NullIsValid(v.Type)
	switch v.Op {
	case ir.OpAlloca:
		return !nullIsValid
	case ir.OpGlobal:
		g := v.Global()
		absolute := slices.ContainsFunc(g.Attached, func(a ir.Attachment) bool { return a.Kind == "absolute_symbol" })
		return !nullIsValid && g.Linkage != ir.ExternWeak && (g.Kind == ir.Variable || g.Kind == ir.Function) && !absolute
	case ir.OpLoad:
		return v.Meta("nonnull") != nil
	}
	return q.Attr(v, ir.NonNull) != nil ||
		!nullIsValid && (q.Attr(v, ir.Dereferenceable) != nil || q.Attr(v, ir.ByVal) != nil)
}

// Attr finds an attribute of a parameter or of the result of a call.
func (q *Values) Attr(v *ir.Value, name ir.AttrName) *ir.Attr {
	switch {
	case v.Op == ir.OpParam:
		return q.paramAttrs(v).Get(name)
	case v.Op.IsCall():
		return v.RetAttr(name)
	}
	return nil
}

// Compare gives the outcome of `x pred y` on integers or pointers, if it is known.
func (q *Values) Compare(pred ir.Pred, x, y, at *ir.Value) (outcome, known bool) {
	if x.Type.Scalar().IsInt() {
		// Against a value that may be anything, the range of the other hardly ever decides.
		if bound := q.Range(y, at); !bound.IsFull() {
			if outcome, known = q.Range(x, at).Compare(pred, bound); known {
				return outcome, true
			}
		}
	}
	if pred.IsEquality() {
		a, b := q.Known(x, at), q.Known(y, at)
		if a.Zero.Intersects(b.One) || a.One.Intersects(b.Zero) || y.IsZero() && q.NonZero(x, at) {
			return pred == ir.NE, true
		}
	}
	for fact := range q.facts(x, at) {
		if outcome, known = impliesCompare(fact.cond, fact.truth, pred, x, y); known {
			return outcome, true
		}
	}
	return false, false
}
