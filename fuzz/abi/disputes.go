package abi

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/fuzz/oracle"
)

// A dispute is something to pass for which llc has no one answer that the back end could match.
type dispute struct {
	targets []string
	flag    string // if not empty, only with this flag of llc
	reason  string
	covers  func(passed) bool
}

var (
	onAArch64 = []string{"aarch64"}
	onMIPS    = []string{"mips32r6"}
	onPowerPC = []string{"ppc64le", "ppc64"}
)

var disputes = []dispute{
	{onAArch64, "-O0", "llc passes an array of wide integers in one way at -O0 and in another at -O2", func(p passed) bool {
		return p.t.Kind == ir.ArrayKind && holds(p.t, func(t *ir.Type) bool { return t.IsInt() && t.Bits > 64 })
	}},
	{onAArch64, "-O0", "llc passes a vector of odd shape in one way at -O0 and in another at -O2", func(p passed) bool {
		return holds(p.t, isOddVector)
	}},
	{onMIPS, "", "llc does not align a byval parameter beyond 8 bytes, and its address is shown", func(p passed) bool {
		return p.align > 8 && p.isShown()
	}},
	{onMIPS, "", "llc's caller and callee differ on an over-aligned byval argument that starts in registers", func(p passed) bool {
		return p.align > 16 && p.before <= 8 && p.size > 8
	}},
	{onPowerPC, "", "llc does not align a byval parameter beyond 16 bytes, or an array beyond 8, and its address is shown", func(p passed) bool {
		return (p.align > 16 || p.align > 8 && p.t.Kind == ir.ArrayKind) && p.isShown()
	}},
	{onPowerPC, "", "llc's caller sets aside too little room for an array of narrow integers or halves", func(p passed) bool {
		return p.isArgument && p.align == 0 && p.t.Kind == ir.ArrayKind &&
			holds(p.t, func(t *ir.Type) bool { return t.IsInt() && t.Bits < 64 || t == ir.Half })
	}},
	{[]string{"ppc64"}, "", "llc leaves a short byval parameter at the end of its word, and its address is shown", func(p passed) bool {
		return p.align > 0 && p.size < 8 && (8-p.size)%p.align != 0 && p.isShown()
	}},
}

// disputed gives a refusal if llc, to compile a module, must pass or receive something that is in dispute.
func disputed(m *ir.Module, target *oracle.Target) error {
	all := allPassed(m)
	for _, d := range disputes {
		if slices.Contains(d.targets, target.Name) && (d.flag == "" || slices.Contains(target.Flags, d.flag)) && slices.ContainsFunc(all, d.covers) {
			return &oracle.Refusal{Reason: target.Name + ": " + d.reason}
		}
	}
	return nil
}

// passed is a parameter, an argument or a result. One that is byval stands for what it points at.
type passed struct {
	t            *ir.Type
	size, before uint64 // its bytes, and those of the earlier ones with no padding
	align        uint64 // zero unless it is byval
	isArgument   bool
	param        *ir.Value // may be nil
}

func allPassed(m *ir.Module) (all []passed) {
	add := func(result *ir.Type, values []*ir.Value, attrs ir.AttrList, areArguments bool) {
		all = append(all, passed{t: result})
		var before uint64
		for i, v := range values {
			p := passed{t: v.Type, before: before, isArgument: areArguments}
			if byVal := attrs.Param(i).Get(ir.ByVal); byVal != nil {
				p.t, p.align = byVal.Type, m.Layout.Align(byVal.Type)
				if stated := attrs.Param(i).Get(ir.AlignAttr); stated != nil {
					p.align = stated.Int
				}
			}
			if p.size = m.Layout.StoreSize(p.t); !areArguments {
				p.param = v
			}
			all, before = append(all, p), before+p.size
		}
	}
	for f := range m.Definitions() {
		add(f.Result(), f.Params, f.Attrs, false)
		for v := range f.All() {
			if v.Op.IsCall() && v.Intrinsic() == ir.NotIntrinsic {
				add(v.Type, v.CallArgs(), v.Attrs(), true)
			}
		}
	}
	return all
}

func (p passed) isShown() bool { return p.param != nil && escapes(p.param) }

// escapes reports whether an address may serve for more than to load and store there.
func escapes(address *ir.Value) bool {
	return slices.ContainsFunc(address.Users, func(user *ir.Value) bool {
		switch user.Op {
		case ir.OpLoad:
			return false
		case ir.OpStore:
			return user.Args[0] == address
		case ir.OpGEP:
			return escapes(user)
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

// isOddVector reports whether C has no such vector.
func isOddVector(t *ir.Type) bool {
	return t.IsVector() && (t.Len&(t.Len-1) != 0 || t.Elem.IsInt() && !slices.Contains([]int{8, 16, 32, 64}, t.Elem.Bits))
}
