package reduce

import (
	"slices"

	"misfold/compiler/ir"
)

// observed is a constant for the value that an operand had in the run, or nil.
func (v *view) observed(operand *ir.Value) *ir.Value {
	switch {
	case operand.IsSymbolic():
		return nil
	case operand.IsConst():
		return operand
	case operand.Op == ir.OpParam && v.Entry != "" && v.entry().Holds(operand):
		return v.Args[operand.Bits].Const
	}
	return v.run()[operand].First
}

// standIn is what takes the place of a value. It is never undef, which would invite other bugs.
func (v *view) standIn(operand *ir.Value) *ir.Value {
	if c := v.observed(operand); c != nil && !hasUndef(c) {
		return c
	}
	return ir.Zero(operand.Type)
}

func hasUndef(c *ir.Value) bool { return c.Op == ir.OpUndef || slices.ContainsFunc(c.Args, hasUndef) }

func replaceBy(v *view, picks func(*ir.Value) bool) (edits []edit) {
	for instr := range v.instructions {
		if !instr.Op.IsTerminator() && !instr.Op.IsPad() && picks(instr) {
			standIn := v.standIn(instr)
			edits = append(edits, onInstr(instr, func(_ *draft, instr *ir.Value) { instr.Replace(standIn) }))
		}
	}
	return edits
}

// pinValues puts constants in place of the values that never varied. That leaves the run as it was,
// and frees the fault from all the code that only computed its operands.
func pinValues(v *view) (edits []edit) {
	const small = 100 // instructions; below that, the other steps are quick and keep more of the program's shape
	if v.Module.Size() < small {
		return nil
	}
	for instr := range v.instructions {
		if seen := v.run()[instr]; seen.First != nil && !seen.Varies && !hasUndef(seen.First) && len(instr.Users) > 0 {
			edits = append(edits, onInstr(instr, func(_ *draft, instr *ir.Value) { instr.ReplaceUses(seen.First) }))
		}
	}
	return edits
}

// dropEffects removes stores, calls and unused instructions, and so all that only they need.
func dropEffects(v *view) []edit {
	return replaceBy(v, func(instr *ir.Value) bool { return len(instr.Users) == 0 || instr.HasSideEffects() })
}

func replaceByConstants(v *view) []edit {
	return replaceBy(v, func(instr *ir.Value) bool { return len(instr.Users) > 0 })
}

// liftValues turns instructions into parameters, of which a compiler knows nothing, as it knew little of them.
func liftValues(v *view) (edits []edit) {
	const mostPerFunction = 400 // a longer list of parameters is no progress
	for f := range v.Module.Definitions() {
		if v.Entry != "" && f != v.entry() || f.Size() > mostPerFunction {
			continue
		}
		for instr := range f.All() {
			arg := Arg{Const: v.observed(instr)}
			if len(instr.Users) == 0 || !canBePassed(instr.Type) || instr.Op.IsTerminator() || instr.Op.IsPad() {
				continue
			}
			edits = append(edits, onInstr(instr, func(d *draft, instr *ir.Value) {
				if p := d.addParam(instr.Block.Func, instr.Type, arg); p != nil {
					instr.Replace(p)
				}
			}))
		}
	}
	return edits
}

// addParam gives nil if the signature cannot change.
func (d *draft) addParam(f *ir.Func, t *ir.Type, arg Arg) (p *ir.Value) {
	at := 1 + len(f.Params)
	d.resign(f, func() {
		p = f.NewValue(ir.OpParam, t)
		if f.SetParams(append(f.Params, p)); f == d.entry() {
			d.Args = append(d.Args, arg)
		}
	}, func(call *ir.Value) { call.SetArgs(slices.Insert(slices.Clone(call.Args), at, ir.Zero(t))...) })
	return p
}

// forwardOperand puts the n-th operand that has an instruction's type in its place.
func forwardOperand(n int) func(*view) []edit {
	return func(v *view) (edits []edit) {
		for instr := range v.instructions {
			var fitting []int
			for i, arg := range instr.Args {
				if arg.Type == instr.Type && !arg.IsConst() {
					fitting = append(fitting, i)
				}
			}
			if n < len(fitting) && !instr.Op.IsTerminator() {
				edits = append(edits, onInstr(instr, func(_ *draft, instr *ir.Value) {
					if arg := instr.Args[fitting[n]]; arg != instr {
						instr.Replace(arg)
					}
				}))
			}
		}
		return edits
	}
}

// operands visits those that could be any other value of their type.
func (v *view) operands(visit func(user *ir.Value, i int, operand *ir.Value)) {
	for user := range v.instructions {
		for i, operand := range user.Args {
			if canBePassed(operand.Type) && (!user.Op.IsCall() || i > 0) && (user.Op != ir.OpSwitch || i == 0) {
				visit(user, i, operand)
			}
		}
	}
}

func setOperand(user *ir.Value, i int, c *ir.Value) edit {
	return onInstr(user, func(_ *draft, user *ir.Value) { user.SetArg(i, c) })
}

// cutOperands replaces single uses of values that have others.
func cutOperands(v *view) (edits []edit) {
	v.operands(func(user *ir.Value, i int, operand *ir.Value) {
		if operand.IsInstr() && !operand.HasOneUse() {
			edits = append(edits, setOperand(user, i, v.standIn(operand)))
		}
	})
	return edits
}

// simplifyConstants tries 0 or 1 in place of each constant: in code and in initialisers.
func simplifyConstants(n int64) func(*view) []edit {
	simpler := func(c *ir.Value) *ir.Value {
		var plain *ir.Value
		switch {
		case c == nil || !c.IsConst() || !canBePassed(c.Type):
			return nil
		case n == 0:
			plain = ir.Zero(c.Type)
		case c.Type.Scalar().IsInt():
			plain = ir.ConstInt(c.Type, n)
		default:
			return nil
		}
		if weighOperand(plain) >= weighOperand(c) {
			return nil
		}
		return plain
	}
	return func(v *view) (edits []edit) {
		v.operands(func(user *ir.Value, i int, operand *ir.Value) {
			if c := simpler(operand); c != nil {
				edits = append(edits, setOperand(user, i, c))
			}
		})
		for _, g := range v.Module.Globals {
			if c := simpler(g.Init); c != nil {
				edits = append(edits, onGlobal(g, func(_ *draft, g *ir.Global) { g.Init = c }))
			}
		}
		return edits
	}
}
