package abi

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/fuzz/oracle"
)

// passed is an argument, a parameter or a result.
type passed struct {
	t      *ir.Type
	attrs  ir.Attrs
	param  *ir.Value  // if it is a parameter of a function with a body
	layout *ir.Layout // likewise
}

// A dispute is something to pass for which llc has no one answer that the back end could match.
type dispute struct {
	targets []string
	flag    string // if not empty, only with this flag of llc
	reason  string
	covers  func(passed) bool
}

var disputes = []dispute{
	{[]string{"aarch64"}, "-O0", "llc passes an array of wide integers in one way at -O0 and in another at -O2", func(p passed) bool {
		return p.t.Kind == ir.ArrayKind && holds(p.t, isWide)
	}},
	{[]string{"aarch64"}, "-O0", "llc passes a vector of odd shape in one way at -O0 and in another at -O2", func(p passed) bool {
		return holds(p.t, isOddVector)
	}},
	{[]string{"mips32r6"}, "", "llc shows the address of a byval parameter that is aligned beyond the ABI's 8 bytes", func(p passed) bool {
		return p.showsCopyAlignedBeyond(8)
	}},
	{[]string{"ppc64le", "ppc64"}, "", "llc shows the address of a byval parameter that is aligned beyond the ABI's 16 bytes", func(p passed) bool {
		return p.showsCopyAlignedBeyond(16)
	}},
	{[]string{"ppc64le", "ppc64"}, "", "llc shows the address of a byval array, which it aligns to 8 bytes only", func(p passed) bool {
		return p.showsCopyAlignedBeyond(8) && p.attrs.Get(ir.ByVal).Type.Kind == ir.ArrayKind
	}},
	{[]string{"ppc64"}, "", "llc shows the address of a short byval parameter, which lies at the end of its word", func(p passed) bool {
		if !p.showsCopyAlignedBeyond(1) {
			return false
		}
		size := p.layout.Size(p.attrs.Get(ir.ByVal).Type)
		return size < 8 && (8-size)%p.attrs.Get(ir.AlignAttr).Int != 0
	}},
}

// disputed gives a refusal if llc, to compile a module, must pass or receive something that is in dispute.
func disputed(m *ir.Module, target *oracle.Target) error {
	var all []passed
	for _, d := range disputes {
		if !slices.Contains(d.targets, target.Name) || d.flag != "" && !slices.Contains(target.Flags, d.flag) {
			continue
		}
		if all == nil {
			all = allPassed(m)
		}
		if slices.ContainsFunc(all, d.covers) {
			return &oracle.Refusal{Reason: target.Name + ": " + d.reason}
		}
	}
	return nil
}

func allPassed(m *ir.Module) (all []passed) {
	for f := range m.Definitions() {
		all = append(all, passed{t: f.Result(), attrs: f.Attrs.Ret})
		for i, param := range f.Params {
			all = append(all, passed{param.Type, f.Attrs.Param(i), param, m.Layout})
		}
		for call := range f.All() {
			if !call.Op.IsCall() || call.Intrinsic() != ir.NotIntrinsic {
				continue
			}
			all = append(all, passed{t: call.Type, attrs: call.Attrs().Ret})
			for i, arg := range call.CallArgs() {
				all = append(all, passed{t: arg.Type, attrs: call.Attrs().Param(i)})
			}
		}
	}
	return all
}

func (p passed) showsCopyAlignedBeyond(limit uint64) bool {
	align := p.attrs.Get(ir.AlignAttr)
	return p.param != nil && p.attrs.Has(ir.ByVal) && align != nil && align.Int > limit && isShown(p.param)
}

// isShown reports whether an address may serve for more than to load and store there.
func isShown(address *ir.Value) bool {
	return slices.ContainsFunc(address.Users, func(user *ir.Value) bool {
		switch user.Op {
		case ir.OpLoad:
			return false
		case ir.OpStore:
			return user.Args[0] == address
		case ir.OpGEP:
			return isShown(user)
		}
		return true
	})
}

func holds(t *ir.Type, leaf func(*ir.Type) bool) bool {
	if t.Kind == ir.ArrayKind {
		return holds(t.Elem, leaf)
	}
	return leaf(t) || slices.ContainsFunc(t.Fields, func(field *ir.Type) bool { return holds(field, leaf) })
}

func isWide(t *ir.Type) bool { return t.IsInt() && t.Bits > 64 }

// isOddVector reports whether C has no such vector.
func isOddVector(t *ir.Type) bool {
	return t.IsVector() && (t.Len&(t.Len-1) != 0 || t.Elem.IsInt() && !slices.Contains([]int{8, 16, 32, 64}, t.Elem.Bits))
}
