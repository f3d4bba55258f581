package alias

import (
	"slices"

	"misfold/compiler/ir"
)

// Objects lists what a pointer may be based on, looking through arithmetic, phis and selects.
// Where there is too much to look through, the list holds the pointer itself.
func (q *Analysis) Objects(ptr *ir.Value) []*ir.Value {
	if ptr.IsConst() {
		return findObjects(ptr)
	}
	known := q.factsOf(ptr)
	if known.objects == 0 || slices.ContainsFunc(q.objects[known.objects-1], isErased) {
		q.objects = append(q.objects, findObjects(ptr))
		known.objects = int32(len(q.objects))
	}
	return q.objects[known.objects-1]
}

func findObjects(ptr *ir.Value) (objects []*ir.Value) {
	const maxSeen = 32
	seen := append(make([]*ir.Value, 0, maxSeen), ptr)
	for i := 0; i < len(seen); i++ {
		sources := derivedFrom(seen[i])
		if sources == nil {
			objects = append(objects, seen[i])
		}
		for _, source := range sources {
			if slices.Contains(seen, source) {
				continue
			}
			if len(seen) == maxSeen {
				return []*ir.Value{ptr}
			}
			seen = append(seen, source)
		}
	}
	return objects
}

// derivedFrom are the operands whose object a pointer shares.
func derivedFrom(ptr *ir.Value) []*ir.Value {
	switch ptr.ExprOp() {
	case ir.OpGEP:
		return ptr.Args[:1]
	case ir.OpSelect:
		return ptr.Args[1:]
	case ir.OpPhi:
		return ptr.Args
	}
	return nil
}

// everyObject reports whether something holds of all that ptr may be based on.
func (q *Analysis) everyObject(ptr *ir.Value, holds func(object *ir.Value) bool) bool {
	if derivedFrom(ptr) == nil {
		return holds(ptr)
	}
	for _, object := range q.Objects(ptr) {
		if !holds(object) {
			return false
		}
	}
	return true
}

func (q *Analysis) mayShareObject(a, b *ir.Value) bool {
	return !q.everyObject(a, func(x *ir.Value) bool {
		return q.everyObject(b, func(y *ir.Value) bool { return !ir.Same(x, y) && (q.isApart(x, y) || q.isApart(y, x)) })
	})
}

// isApart reports whether what is known of x keeps it apart from another value, y.
func (q *Analysis) isApart(x, y *ir.Value) bool {
	if !q.isLocal(x) {
		return isVariable(x) && isVariable(y)
	}
	switch y.Op {
	case ir.OpParam, ir.OpGlobal, ir.OpAlloca, ir.OpZero:
		return true
	case ir.OpLoad, ir.OpCall, ir.OpInvoke, ir.OpIntToPtr:
		return q.isLocal(y) || !q.escapes(x)
	}
	return false
}

func isVariable(v *ir.Value) bool { return v.Op == ir.OpGlobal && v.Global().Kind == ir.Variable }

// isLocal reports whether v names memory that, within this call, only pointers based on v reach.
func (q *Analysis) isLocal(v *ir.Value) bool {
	if v.Op == ir.OpParam {
		attrs := q.f.Attrs.Param(int(v.Bits))
		return attrs.Has(ir.NoAlias) || attrs.Has(ir.ByVal)
	}
	return v.Op == ir.OpAlloca || v.Op.IsCall() && v.RetAttr(ir.NoAlias) != nil
}

// IsPrivate reports whether a place lies in memory that no other function can reach unless it is passed there.
func (q *Analysis) IsPrivate(l Location) bool {
	return q.everyObject(l.Base, func(object *ir.Value) bool { return q.isLocal(object) && !q.escapes(object) })
}

// InFrame reports whether a place is gone when the function returns.
func (q *Analysis) InFrame(l Location) bool {
	return q.everyObject(l.Base, func(object *ir.Value) bool {
		return object.Op == ir.OpAlloca || object.Op == ir.OpParam && q.f.Attrs.Param(int(object.Bits)).Has(ir.ByVal)
	})
}

// IsConstant reports whether a place lies in a constant variable.
func (q *Analysis) IsConstant(l Location) bool {
	return q.everyObject(l.Base, func(object *ir.Value) bool { return isVariable(object) && object.Global().Constant })
}

type escape uint8

const (
	notAsked escape = iota
	contained
	escaped
)

func (q *Analysis) escapes(object *ir.Value) bool {
	known := q.factsOf(object)
	if known.escape == notAsked {
		if known.escape = contained; UsageOf(object).Escapes {
			known.escape = escaped
		}
	}
	return known.escape == escaped
}

// Usage is what a function does with a pointer and with those derived from it.
type Usage struct {
	Escapes  bool      // a pointer that does not visibly derive from it may reach its object; then the rest is unknown
	Compared bool      // something of its address may be learnt
	Access   ir.Access // through it
}

// UsageOf follows the uses of an instruction or a parameter.
func UsageOf(ptr *ir.Value) (usage Usage) {
	var merges map[*ir.Value]bool
	work := append(make([]*ir.Value, 0, 16), ptr)
	for len(work) > 0 && !usage.Escapes {
		ptr, work = work[len(work)-1], work[:len(work)-1]
		for _, user := range ptr.Users {
			switch {
			case user.Op == ir.OpGEP && user.Type.IsPtr():
				work = append(work, user)
			case user.Op != ir.OpPhi && user.Op != ir.OpSelect:
				usage.Add(ptr, user)
			case !merges[user]:
				if merges == nil {
					merges = map[*ir.Value]bool{}
				}
				merges[user], work = true, append(work, user)
			}
		}
	}
	return usage
}

// Add notes what one instruction does with a pointer that is among its operands.
func (u *Usage) Add(ptr, user *ir.Value) {
	u.Compared = u.Compared || user.Op == ir.OpICmp || user.Flags.Has(ir.Volatile)
	switch user.Op {
	case ir.OpICmp:
	case ir.OpLoad:
		u.Access |= ir.Read
	case ir.OpStore:
		u.Access |= ir.Write
		u.Escapes = u.Escapes || ir.Same(user.Args[0], ptr)
	case ir.OpCall, ir.OpInvoke:
		passed := user.CallArgs()
		for i, arg := range user.Args {
			switch {
			case !ir.Same(arg, ptr):
			case i == 0 || i > len(passed):
				u.Escapes = true
			default:
				u.addArgument(user, i-1)
			}
		}
	default:
		u.Escapes = true
	}
}

func (u *Usage) addArgument(call *ir.Value, i int) {
	const provenance = ir.CapturesProvenance | ir.CapturesProvenance<<ir.CapturesRetShift
	u.Access |= ArgAccess(call, i)
	switch captures := call.ParamAttr(i, ir.CapturesAttr); {
	case IsMemIntrinsic(call):
		u.Compared = u.Compared || !IsPlainMemIntrinsic(call)
	case IsLifetimeMarker(call), call.ParamAttr(i, ir.ByVal) != nil:
	case captures == nil || ir.Captures(captures.Int)&provenance != 0 || call.ParamAttr(i, ir.Returned) != nil:
		u.Escapes = true
	case captures.Int != 0:
		u.Compared = true
	}
}
