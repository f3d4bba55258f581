package gen

import (
	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
	"misfold/interp"
)

func (g *generator) integerOp() ir.Op {
	return dice.Pick(g.Dice, ir.OpAdd, ir.OpAdd, ir.OpAdd, ir.OpSub, ir.OpSub, ir.OpMul, ir.OpAnd, ir.OpAnd,
		ir.OpOr, ir.OpOr, ir.OpXor, ir.OpXor, ir.OpShl, ir.OpShl, ir.OpLShr, ir.OpAShr)
}

func (g *generator) floatOp() ir.Op {
	return dice.Pick(g.Dice, ir.OpFAdd, ir.OpFAdd, ir.OpFSub, ir.OpFSub, ir.OpFMul, ir.OpFMul, ir.OpFDiv)
}

// opFor is a binary operation that suits the type of x and is always defined.
func (g *generator) opFor(x *ir.Value) ir.Op {
	if isFloat(x) {
		return g.floatOp()
	}
	return g.integerOp()
}

func (g *generator) integerArithmetic() { g.apply(g.integerOp(), g.integer()) }

// apply emits a binary operation on x and an operand that suits it.
func (g *generator) apply(op ir.Op, x *ir.Value) *ir.Value {
	switch {
	case !op.IsShift():
		y := g.operand(x)
		if g.Percent(20) {
			x, y = y, x
		}
		return g.binary(op, x, y)
	case g.Percent(70):
		return g.binary(op, x, g.perforate(g.ShiftAmount(x.Type)))
	case g.Percent(20):
		return g.binary(op, g.constant(x.Type), g.limit(x, uint64(width(x))))
	case g.sometimes(Lies, 15):
		return g.binary(op, x, g.value(x.Type))
	}
	return g.binary(op, x, g.shiftAmount(x.Type))
}

func (g *generator) division() { g.apply(g.NearOp(ir.OpUDiv), g.integer()) }

func (g *generator) floatArithmetic() {
	switch x := g.float(); {
	case g.Percent(12):
		g.emit(g.b.New(ir.OpFNeg, x.Type, x))
	case g.sometimes(Division, 3):
		g.apply(ir.OpFRem, x)
	default:
		g.apply(g.floatOp(), x)
	}
}

// useUndef gives an operation an operand for which the compiler may choose any value, but must choose one.
func (g *generator) useUndef() {
	x := g.leaf(dice.Pick(g.Dice, g.intType(), g.number().Type, g.floatType()))
	y := ir.Undef(x.Type)
	if g.Percent(25) {
		x, y = y, x
	}
	switch g.Weighted(4, 3, 2) {
	case 0:
		g.cmp(g.Pred(x.Type), x, y)
	case 1:
		g.binary(g.opFor(x), x, y)
	default:
		g.choose(g.value(ir.I1), x, y)
	}
}

// compare emits a compare of x, often with a value that it takes. Nothing else is emitted.
func (g *generator) compare(x *ir.Value) *ir.Value {
	var y *ir.Value
	switch g.Weighted(35, 15, 50) {
	case 0:
		y = g.seenIn(x)
	case 1:
		y = ir.Zero(x.Type)
	default:
		y = g.operand(x)
	}
	return g.cmp(g.Pred(x.Type), x, y)
}

func (g *generator) comparison() { g.compare(g.number()) }

// holds is the active threads on which a condition is true.
func (g *generator) holds(cond *ir.Value) threads {
	return g.where(cond, func(v interp.Value) bool { return v.Uint64() == 1 })
}

// condition is an i1 on which a branch is defined. If it can be managed, the threads differ on it.
func (g *generator) condition() *ir.Value {
	parts := func(c *ir.Value) bool {
		holds := g.holds(c)
		return g.active.count() < 2 || holds != 0 && holds != g.active
	}
	known := g.pick(func(v *ir.Value) bool { return v.Type == ir.I1 && g.isSound(v) })
	if known != nil && (parts(known) && g.Percent(55) || g.Percent(10)) {
		return known
	}
	for try := 0; ; try++ {
		x := g.pick(func(v *ir.Value) bool { return isNumber(v) && !isVector(v) && g.isSound(v) })
		if x == nil || try > 5 {
			x = g.soundInteger()
			return g.firmly(func() *ir.Value { return g.cmp(g.Pred(x.Type), x, g.seenIn(x)) })
		}
		cond := g.compare(x)
		if g.isSound(cond) && (parts(cond) || g.Percent(10)) {
			return cond
		}
		g.retract(cond)
	}
}

func (g *generator) selection() {
	x := g.pickOr(isArithmetic, g.intType())
	y := g.operand(x)
	condType := x.Type.WithScalar(ir.I1)
	var cond *ir.Value
	switch g.Weighted(15, 20, 20, 45) {
	case 0:
		cond = g.cmp(g.Pred(x.Type), x, y)
	case 1:
		cond = g.compareOperandOf(x)
	case 2:
		cond = g.value(ir.I1)
	default:
		cond = g.value(condType)
	}
	if g.Percent(10) {
		x = g.constant(x.Type)
	}
	if g.Flip() {
		x, y = y, x
	}
	g.choose(cond, x, y)
}

// compareOperandOf compares one of the values from which x is computed, or x itself.
func (g *generator) compareOperandOf(x *ir.Value) *ir.Value {
	if x.IsInstr() && x.Op != ir.OpPhi && len(x.Args) > 0 {
		if arg := dice.Pick(g.Dice, x.Args...); !arg.IsConst() && isNumber(arg) && x.Type.WithScalar(arg.Type.Scalar()) == arg.Type {
			return g.compare(arg)
		}
	}
	return g.compare(x)
}

// logic combines conditions.
func (g *generator) logic() {
	p := g.pickOr(func(v *ir.Value) bool { return v.Type.Scalar() == ir.I1 }, ir.I1)
	q := g.valueBut(p.Type, p)
	switch g.Weighted(6, 1, 1, 1) {
	case 0:
		g.connect(dice.Pick(g.Dice, ir.OpAnd, ir.OpOr), p, q)
	case 1:
		g.binary(ir.OpXor, p, q)
	case 2:
		g.not(p)
	default:
		g.binary(g.integerOp(), p, q)
	}
}

// connect is the and or the or of two conditions, as such or as a select.
func (g *generator) connect(op ir.Op, p, q *ir.Value) *ir.Value {
	switch {
	case g.Flip():
		return g.binary(op, p, q)
	case op == ir.OpAnd:
		return g.choose(p, q, g.perforate(ir.Zero(p.Type)))
	}
	return g.choose(p, g.perforate(ir.ConstInt(p.Type, 1)), q)
}

func (g *generator) conversion() {
	x := g.pickOr(isArithmetic, g.intType())
	to := g.scalarType()
	if to == x.Type.Scalar() {
		if to = g.anyInt(); isFloat(x) && g.Percent(70) {
			to = g.anyFloat()
		}
	}
	g.convert(x, x.Type.WithScalar(to))
}

// changePrecision converts between floats, whatever the palette holds. It prefers a
// fresh input, which may lie near a tie; the result of arithmetic hardly ever does.
func (g *generator) changePrecision() {
	to := g.anyFloat()
	from := dice.Pick(g.Dice, ir.Double, ir.Double, ir.Float)
	if from == to {
		from, to = ir.Double, g.anyFloat()
	}
	x := g.newParam(from)
	if x == nil {
		x = g.leaf(from)
	}
	g.convert(x, to)
}

// convert brings a number, or a vector of them, to any other such type.
func (g *generator) convert(x *ir.Value, to *ir.Type) *ir.Value {
	if x.Type.WithScalar(to.Scalar()) != to {
		return g.reshape(x, to)
	}
	from, lane := x.Type.Scalar(), to.Scalar()
	var op ir.Op
	switch {
	case from == lane:
		return x
	case from.Bits == lane.Bits && g.Flip():
		op = ir.OpBitCast
	case from.IsInt() && lane.IsInt():
		if op = ir.OpTrunc; lane.Bits > from.Bits {
			op = g.NearOp(ir.OpZExt)
		}
	case from.IsFloat() && lane.IsFloat():
		if op = ir.OpFPTrunc; lane.Bits > from.Bits {
			op = ir.OpFPExt
		}
	case max(from.Bits, lane.Bits) > 128: // no library converts these
		return g.convert(g.convert(x, to.WithScalar(ir.I64)), to)
	case from.IsInt():
		op = g.NearOp(ir.OpUIToFP)
	case g.sometimes(Intrinsics, 35):
		return g.emit(g.b.Intrinsic(g.NearIntrinsic(ir.FPToSISat), to, x))
	default:
		op = dice.Pick(g.Dice, ir.OpFPToSI, ir.OpFPToSI, ir.OpFPToUI)
	}
	return g.cast(op, x, to)
}

func (g *generator) integerIntrinsic() {
	id := dice.Pick(g.Dice, ir.SMin, ir.SMin, ir.SMin, ir.SAddSat, ir.SAddSat, ir.Abs, ir.Abs, ir.CtPop, ir.BSwap,
		ir.FShl, ir.SShlSat, ir.SCmp, dice.Pick(g.Dice, ir.SCmp, ir.Expect))
	x := g.integer()
	if g.sometimes(OddIntegers, 5) {
		x = g.value(ir.I1)
	}
	g.intrinsic(g.NearIntrinsic(id), x)
}

// checkedArithmetic computes with an overflow bit. Each width of each operation has code of its own in a back end.
func (g *generator) checkedArithmetic() {
	x := g.integer()
	if g.Flip() {
		x = g.leaf(g.anyInt())
	}
	v := g.intrinsic(dice.Pick(g.Dice, g.NearIntrinsic(ir.SAddOverflow), g.NearIntrinsic(ir.SAddOverflow), ir.SMulOverflow, ir.UMulOverflow), x)
	for field := range 2 {
		if g.Percent(75) {
			g.emit(g.b.ExtractValue(v, field))
		}
	}
}

func (g *generator) floatIntrinsic() {
	id := dice.Pick(g.Dice, ir.FAbs, ir.FAbs, ir.CopySign, g.NearIntrinsic(ir.FAbs), g.NearIntrinsic(ir.MinNum),
		g.NearIntrinsic(ir.MinNum), ir.IsFPClass, dice.Pick(g.Dice, ir.FMA, ir.FMulAdd),
		dice.Pick(g.Dice, ir.LdExp, ir.LdExp, ir.MinimumNum, ir.MaximumNum, ir.LLRound, ir.LLRint))
	g.intrinsic(id, g.float())
}

// intrinsic emits a call of a pure intrinsic, and makes up the arguments that are not given.
// In place of one that does not exist for the type or in the version at hand it gives the first argument.
func (g *generator) intrinsic(id ir.Intrinsic, args ...*ir.Value) *ir.Value {
	x := args[0]
	if !asm.KnowsIntrinsic(id, x.Type, g.version()) || !suits(id, x) {
		return x
	}
	result, arity := x.Type, 2
	switch {
	case id == ir.Abs || id == ir.Ctlz || id == ir.Cttz:
		args = append(args[:1:1], ir.Bool(g.Percent(40)))
	case id == ir.IsFPClass:
		result, args = x.Type.WithScalar(ir.I1), append(args[:1:1], ir.ConstBits(ir.I32, g.Word(10)&uint64(ir.AnyFPClass)))
	case id == ir.FShl || id == ir.FShr || id == ir.FMA || id == ir.FMulAdd:
		arity = 3
	case (id == ir.SShlSat || id == ir.UShlSat) && len(args) == 1:
		args = append(args, g.ShiftAmount(x.Type))
	case id == ir.LdExp:
		args = append(args, dice.Pick(g.Dice, g.Constant, g.ShiftAmount, g.value)(x.Type.WithScalar(ir.I32)))
	case id == ir.LLRound || id == ir.LLRint:
		result, arity = ir.I64, 1
	case id == ir.Expect:
		args = append(args, g.seenIn(x))
	case id == ir.ReduceFAdd || id == ir.ReduceFMul:
		result, args = x.Type.Elem, []*ir.Value{dice.Pick(g.Dice, g.Constant, g.value)(x.Type.Elem), x}
	case id == ir.SCmp || id == ir.UCmp:
		result = x.Type.WithScalar(g.machineInt())
	case ir.SAddOverflow <= id && id <= ir.USubOverflow:
		result = ir.Struct(x.Type, x.Type.WithScalar(ir.I1))
	case ir.ReduceAdd <= id && id <= ir.ReduceFMaximum:
		result, arity = x.Type.Elem, 1
	case ir.BSwap <= id && id <= ir.CtPop || id == ir.FAbs || id == ir.Sqrt || ir.Floor <= id && id <= ir.RoundEven:
		arity = 1
	}
	for len(args) < arity {
		args = append(args, g.operand(x))
	}
	v := g.emit(g.b.Intrinsic(id, result, args...))
	g.claimResult(v)
	return v
}

// suits reports whether an intrinsic exists for the type of its first argument.
func suits(id ir.Intrinsic, x *ir.Value) bool {
	switch id {
	case ir.BSwap:
		return width(x)%16 == 0
	case ir.Expect:
		return !isVector(x)
	case ir.LLRound, ir.LLRint:
		return !isVector(x) && width(x) > 16
	}
	return true
}

func (g *generator) aggregateOperation() {
	whole := g.pickOr(func(v *ir.Value) bool { return v.Type.IsAggregate() }, g.aggregateType())
	var path []int
	member := whole.Type
	for ; member.IsAggregate(); member = member.Element(path[len(path)-1]) {
		path = append(path, g.Below(member.NumElements()))
	}
	if g.Percent(60) {
		g.emit(g.b.ExtractValue(whole, path...))
	} else {
		g.emit(g.b.InsertValue(whole, g.value(member), path...))
	}
}

func (g *generator) buildAggregate(t *ir.Type) *ir.Value {
	whole := g.Constant(t)
	for i := range min(t.NumElements(), 4) {
		if g.Percent(60) {
			whole = g.emit(g.b.InsertValue(whole, g.value(t.Element(i)), i))
		}
	}
	return whole
}
