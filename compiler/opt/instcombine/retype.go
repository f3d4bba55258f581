package instcombine

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

var (
	loadRetyped  = stage.Rewrite("load-retype")
	storeRetyped = stage.Rewrite("store-retype")

	keptMetadata = stage.Plant("retype-keeps-metadata", "a retyped load keeps a !range or !nonnull that its new type forbids")
)

// retypeLoad loads in the type that the value is at once cast to.
func (c *combiner) retypeLoad(load *ir.Value) bool {
	if !load.HasOneUse() || !c.isFreeCast(load.Users[0]) || isSwiftError(c.Func, load.Address()) || !c.Allows(loadRetyped) {
		return false
	}
	cast := load.Users[0]
	retyped := ir.Before(load).Load(cast.Type, load.Address(), load.Align())
	if c.Planted(keptMetadata) {
		retyped.SetAttached(load.Attached())
	} else {
		c.carryMetadata(load, retyped)
	}
	c.push(retyped)
	return c.replace(cast, retyped)
}

// isFreeCast reports whether a cast of a loaded value does what loading its type would.
func (c *combiner) isFreeCast(cast *ir.Value) bool {
	if !cast.Op.IsCast() {
		return false
	}
	switch from := cast.Args[0].Type; cast.Op {
	case ir.OpBitCast:
		return c.canPun(from, cast.Type)
	case ir.OpPtrToInt:
		return from.IsPtr() && c.holdsAddress(cast.Type, from)
	case ir.OpIntToPtr:
		// A loaded pointer may lack the provenance that inttoptr would find, so it must only be compared.
		return from.IsInt() && c.holdsAddress(from, cast.Type) &&
			!slices.ContainsFunc(cast.Users, func(user *ir.Value) bool { return user.Op != ir.OpICmp })
	}
	return false
}

func isSwiftError(f *ir.Func, ptr *ir.Value) bool {
	return ptr.Flags.Has(ir.SwiftError) || ptr.Op == ir.OpParam && f.Attrs.Param(int(ptr.Bits)).Has("swifterror")
}

// carryMetadata keeps what does not depend on the type, and restates "not zero" for the new one.
func (c *combiner) carryMetadata(old, retyped *ir.Value) {
	for _, a := range old.Attached() {
		switch a.Kind {
		case "tbaa", "alias.scope", "noalias", "nontemporal", "invariant.load", "noundef":
			retyped.SetMeta(a.Kind, a.Node)
		case "nonnull":
			if t := retyped.Type; t.IsInt() {
				retyped.SetMeta("range", ir.TupleOf(ir.ConstInt(t, 1), ir.Zero(t)))
			}
		case "range":
			if retyped.Type.IsPtr() && !analysis.DeclaredRange(old).Contains(apint.Zero(old.Type.Bits)) {
				retyped.SetMeta("nonnull", ir.TupleOf())
			}
		}
	}
}

// retypeStore stores a value as it was before a bitcast.
func (c *combiner) retypeStore(store *ir.Value) bool {
	cast := store.Args[0]
	return cast.Op == ir.OpBitCast && c.canPun(cast.Args[0].Type, cast.Type) && c.Allows(storeRetyped) && c.setArg(store, 0, cast.Args[0])
}
