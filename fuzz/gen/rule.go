package gen

import (
	"slices"
	"sync"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/compiler/opt/rules"
	"misfold/fuzz/gen/dice"
)

var allRules = sync.OnceValue(rules.All)

// rulesByCondition has each rule once for each way of just missing it.
var rulesByCondition = sync.OnceValue(func() (urn []*rules.Rule) {
	for _, r := range allRules() {
		urn = append(urn, slices.Repeat([]*rules.Rule{r}, r.Conditions())...)
	}
	return urn
})

// rule writes the left side of one of the built-in peepholes, or a near miss.
func (g *generator) rule() {
	like := g.integer().Type
	recipe := rules.Recipe{Pick: g.Below, NearMiss: g.Percent(55)}
	recipe.Scalars = []*ir.Type{like.Scalar(), g.intType(), g.anyInt(), ir.Int(dice.Pick(g.Dice, 3, 6, 12, 32)), g.floatType(), dice.Pick(g.Dice, g.shortFloat(), ir.Float, ir.Double), g.anyFloat(), ir.Ptr}
	if like.IsVector() {
		recipe.Lanes, recipe.Scalars = like.Len, recipe.Scalars[:len(recipe.Scalars)-1]
	}
	var operands []*ir.Value
	recipe.Operand = func(t *ir.Type) *ir.Value {
		var v *ir.Value
		if t.IsPtr() {
			v, _ = g.place(false)
		} else if g.Percent(40) {
			v = g.newParam(t)
		}
		if v == nil {
			v = g.leaf(t, operands...)
		}
		operands = append(operands, v)
		return v
	}
	// The instance is built to one side, and comes in through emit.
	draft, start := &ir.Block{Func: g.fn.Func}, len(g.fn.history)
	g.pickRule(recipe.NearMiss).Instance(ir.AtEnd(draft), recipe)
	if !g.canAdopt(draft) {
		for v := range draft.Backward() {
			v.Erase()
		}
		return
	}
	g.limitShifts(draft, operands)
	trigger := slices.AppendSeq(slices.Clone(g.fn.history[start:]), draft.All())
	g.tune(trigger)
	divides := slices.ContainsFunc(trigger, func(v *ir.Value) bool { return v.Op.IsDivision() })
	if divides && !g.repeats() && (g.Percent(20) || slices.ContainsFunc(trigger, dividesByNothing)) {
		g.unreached(func() { g.adopt(draft) }) // there it is not mended
	} else {
		g.adopt(draft)
	}
}

func dividesByNothing(v *ir.Value) bool {
	return v.Op.IsDivision() && (v.Args[1].IsZero() || v.Args[1].IsUndefOrPoison())
}

func (g *generator) pickRule(nearMiss bool) *rules.Rule {
	all := allRules()
	if len(g.config.Rules) > 0 && g.Percent(75) {
		name := dice.Pick(g.Dice, g.config.Rules...)
		if i := slices.IndexFunc(all, func(r *rules.Rule) bool { return r.Name == name }); i >= 0 {
			return all[i]
		}
	}
	if nearMiss {
		all = rulesByCondition()
	}
	return dice.Pick(g.Dice, all...)
}

func (g *generator) adopt(draft *ir.Block) {
	for v := range draft.All() {
		if g.Percent(4) && v.Next == nil && !v.Op.IsCast() {
			v.Flags = 0
			g.vary(v)
		}
		for i, arg := range v.Args {
			if arg.IsConst() && v.Op != ir.OpCall {
				v.SetArg(i, g.perforate(arg))
			}
		}
		v.Flags &= asm.KnownFlags(v.Op, g.version())
		g.b.Block.Append(v)
		g.emit(v)
	}
}

func (g *generator) canAdopt(draft *ir.Block) bool {
	for v := range draft.All() {
		wide := v.Op >= ir.OpFPToUI && v.Op <= ir.OpSIToFP && max(width(v), width(v.Args[0])) > 128
		if wide || v.Op == ir.OpCall && !asm.KnowsIntrinsic(v.Intrinsic(), v.Type, g.version()) {
			return false
		}
	}
	return true
}

// limitShifts masks the operands that a draft uses as shift amounts.
func (g *generator) limitShifts(draft *ir.Block, operands []*ir.Value) {
	for shift := range draft.All() {
		if !shift.Op.IsShift() || shift.Args[1].IsConst() || !slices.Contains(operands, shift.Args[1]) {
			continue
		}
		amount := shift.Args[1]
		if amount.Op == ir.OpParam && g.canTune() && g.Percent(60) {
			continue // tuning will mostly bring it into range
		}
		limited := g.limit(amount, uint64(width(amount)))
		for v := range draft.All() {
			for i, arg := range v.Args {
				if arg == amount {
					v.SetArg(i, limited)
				}
			}
		}
	}
}
