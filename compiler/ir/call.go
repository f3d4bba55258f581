package ir

import "strings"

// Callee is the function that v calls directly and with its own signature, and nil otherwise.
func (v *Value) Callee() *Func {
	if !v.Op.IsCall() {
		return nil
	}
	if g := v.Args[0].Global(); g != nil && g.ValueType == v.Elem {
		return g.Func
	}
	return nil
}

// Intrinsic is the known intrinsic that v calls, and NotIntrinsic for any other value.
func (v *Value) Intrinsic() Intrinsic {
	if f := v.Callee(); f != nil {
		return f.Intrinsic
	}
	return NotIntrinsic
}

// CallArgs are the arguments of a call: Args without the callee and the bundles.
func (v *Value) CallArgs() []*Value {
	end := len(v.Args)
	for _, bundle := range v.Bundles() {
		end -= bundle.Count
	}
	return v.Args[1:end]
}

// BundleArgs are the operands of bundle i.
func (v *Value) BundleArgs(i int) []*Value {
	start := 1 + len(v.CallArgs())
	for _, earlier := range v.Bundles()[:i] {
		start += earlier.Count
	}
	return v.Args[start : start+v.Bundles()[i].Count]
}

func (v *Value) calleeAttrs() AttrList {
	if f := v.Callee(); f != nil {
		return f.Attrs
	}
	return AttrList{}
}

// FuncAttr finds a function attribute on a call, or else on its callee.
func (v *Value) FuncAttr(name AttrName) *Attr {
	return either(v.Attrs().Func, v.calleeAttrs().Func, name)
}

// RetAttr finds an attribute of the result on a call, or else on its callee.
func (v *Value) RetAttr(name AttrName) *Attr {
	return either(v.Attrs().Ret, v.calleeAttrs().Ret, name)
}

// ParamAttr finds an attribute of argument i on a call, or else on its callee.
func (v *Value) ParamAttr(i int, name AttrName) *Attr {
	return either(v.Attrs().Param(i), v.calleeAttrs().Param(i), name)
}

func either(first, second Attrs, name AttrName) *Attr {
	if a := first.Get(name); a != nil {
		return a
	}
	return second.Get(name)
}

// CallEffects is what a call may do to memory, by its own attributes and its callee's.
func (v *Value) CallEffects() MemoryEffects {
	effects := v.Attrs().Func.MemoryEffects()
	if f := v.Callee(); f != nil && (len(v.Bundles()) == 0 || f.Intrinsic == Assume) {
		effects &= f.Attrs.Func.MemoryEffects() & f.Intrinsic.Effects()
	}
	return effects
}

// AsmOperands reads the constraints of an OpAsm: for each argument whether it is indirect, and how many labels follow.
func AsmOperands(asm *Value) (indirect []bool, labels int) {
	text := strings.TrimSuffix(asm.Text(), `"`)
	for constraint := range strings.SplitSeq(text[strings.LastIndexByte(text, '"')+1:], ",") {
		switch rest, isOutput := strings.CutPrefix(constraint, "="); {
		case strings.HasPrefix(rest, "*"):
			indirect = append(indirect, true)
		case strings.HasPrefix(rest, "!"):
			labels++
		case !isOutput && rest != "" && rest[0] != '~':
			indirect = append(indirect, false)
		}
	}
	return indirect, labels
}
