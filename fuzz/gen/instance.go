package gen

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"misfold/compiler/ir"
	"misfold/fuzz/gen/dice"
)

// instance is one writing of an idiom, at some types and with some mutations.
type instance struct {
	*generator
	whole, narrow, real *ir.Type    // of x, n and f; all have one shape
	values              []*ir.Value // by term
	bound               []*ir.Value // to variables
	mutability          int         // the odds of a mutation at each chance, in a thousand
}

func (g *generator) idiom() {
	if all := idioms(); g.sometimes(Floats, 55) {
		g.instantiate(dice.Pick(g.Dice, all.float...))
	} else {
		g.instantiate(dice.Pick(g.Dice, all.integer...))
	}
}

func (g *generator) instantiate(i *idiom) {
	in := instance{generator: g, values: make([]*ir.Value, i.terms), whole: g.integer().Type}
	in.real = in.whole.WithScalar(g.floatType())
	if i.floats {
		in.real = g.float().Type
		in.whole = in.real.WithScalar(g.intType())
	}
	if bits := in.whole.Scalar().Bits; bits < 4 || i.floats && bits > 128 || bits == 8 && strings.Contains(i.text, "(n") {
		in.whole = in.whole.WithScalar(dice.Pick(g.Dice, ir.I16, ir.I32))
	}
	in.narrow = in.whole.WithScalar(ir.Int(max(in.whole.Scalar().Bits/dice.Pick(g.Dice, 2, 2, 2, 4), 2)))
	if g.Percent(55) {
		in.mutability = 1000 / i.terms
	}
	start := len(g.fn.history)
	in.build(i.root, in.whole)
	g.tune(g.fn.history[start:])
}

func (in *instance) mutates() bool { return in.mutability != 0 && in.Below(1000) < in.mutability }

// build gives the value of a term. A constant takes the type that its place asks for.
func (in *instance) build(t *term, asked *ir.Type) *ir.Value {
	if t.constant {
		c := in.constantTerm(t, asked)
		if in.mutates() {
			c = in.NearConstant(c)
		}
		return in.perforate(c)
	}
	switch known := in.values[t.index]; {
	case known != nil && len(t.args) == 0 && in.mutates() && in.Flip():
		return in.valueBut(known.Type, known)
	case known != nil && (len(t.args) == 0 || !in.mutates()):
		return known
	case len(t.args) == 0:
		in.values[t.index] = in.variable(t)
	default:
		in.values[t.index] = in.operation(t, 0)
		if in.mutates() && in.Percent(40) && in.values[t.index].IsInstr() {
			in.observe(in.b, in.values[t.index]) // one use more
		}
	}
	return in.values[t.index]
}

func (in *instance) variable(t *term) *ir.Value {
	typ := in.whole
	switch t.name {
	case "n", "m":
		typ = in.narrow
	case "p", "q", "r":
		typ = in.whole.WithScalar(ir.I1)
	case "f", "g", "h":
		typ = in.real
	}
	var v *ir.Value
	switch {
	case len(in.bound) > 0 && in.mutates() && in.Flip():
		v = in.constant(typ)
	case t.amount:
		v = in.shiftAmount(typ, in.bound...)
	default:
		v = in.leaf(typ, in.bound...)
	}
	in.bound = append(in.bound, v)
	return v
}

// alike builds terms that must have one type.
func (in *instance) alike(terms []*term) []*ir.Value {
	values := make([]*ir.Value, len(terms))
	var typ *ir.Type
	for i, t := range terms {
		if !t.constant {
			if values[i] = in.build(t, nil); typ == nil {
				typ = values[i].Type
			}
			values[i] = in.convert(values[i], typ)
		}
	}
	for i, t := range terms {
		if typ == nil {
			if typ = in.whole; t.isFloatConstant() {
				typ = in.real
			}
		}
		if t.constant {
			values[i] = in.build(t, typ)
		}
	}
	return values
}

func (t *term) isFloatConstant() bool {
	if len(t.args) > 0 {
		return t.args[0].isFloatConstant()
	}
	return t.name == "F" || t.name == "G" || t.name == "INF" || strings.Contains(t.name, ".")
}

func (in *instance) operation(t *term, flags ir.Flags) *ir.Value {
	if flag := ir.FlagNamed(t.name); flag != 0 {
		return in.operation(t.args[0], flag)
	}
	if t.name == "choose" {
		cond, arms := in.build(t.args[0], nil), in.alike(t.args[1:])
		if in.mutates() {
			slices.Reverse(arms)
		}
		return in.choose(in.convert(cond, arms[0].Type.WithScalar(ir.I1)), arms[0], arms[1])
	}
	args := in.alike(t.args)
	if id := intrinsicOf(t.name); id != ir.NotIntrinsic {
		return in.call(id, args)
	}
	if len(args) == 1 {
		return in.unary(t, args[0])
	}
	x, y := args[0], args[1]
	if pred, ok := predicateOf(t.name, x); ok {
		return in.comparing(pred, x, y)
	}
	switch {
	case t.name == "blend":
		return in.blend(x, y)
	case t.name == "&&":
		return in.connect(ir.OpAnd, x, y)
	case t.name == "||":
		return in.connect(ir.OpOr, x, y)
	case isFloat(x):
		return in.arithmetic(floatOperators[t.name], x, y, flags)
	}
	return in.arithmetic(t.op(), x, y, flags)
}

func (in *instance) arithmetic(op ir.Op, x, y *ir.Value, flags ir.Flags) *ir.Value {
	if in.mutates() {
		op = in.NearOp(op)
	}
	if !y.IsConst() && (op.IsCommutative() && in.Percent(30) || in.mutates() && in.Flip()) {
		x, y = y, x
	}
	if in.mutates() {
		flags = 0
	}
	return in.emit(in.b.Binary(op, x, y).With(flags & op.AllowedFlags()))
}

func intrinsicOf(name string) ir.Intrinsic {
	switch {
	case name == "trunc" || len(name) < 3:
		return ir.NotIntrinsic
	case strings.HasPrefix(name, "reduce"):
		return ir.IntrinsicNamed("llvm.vector." + name)
	}
	return ir.IntrinsicNamed("llvm." + name)
}

func predicateOf(name string, x *ir.Value) (ir.Pred, bool) {
	switch {
	case name == "==":
		return ir.EQ, true
	case name == "!=":
		return ir.NE, true
	case isFloat(x):
		return ir.PredNamed(ir.OpFCmp, name)
	}
	return ir.PredNamed(ir.OpICmp, name)
}

func (in *instance) comparing(pred ir.Pred, x, y *ir.Value) *ir.Value {
	if in.mutates() {
		pred = in.NearPred(pred)
	}
	switch {
	case !y.IsConst() && in.Percent(25):
		return in.cmp(pred.Swapped(), y, x)
	case pred.IsFloat() && in.Percent(25):
		pred ^= dice.Pick(in.Dice, ir.FUNO, ir.FOEQ)
	}
	return in.cmp(pred, x, y)
}

func (in *instance) call(id ir.Intrinsic, args []*ir.Value) *ir.Value {
	if in.mutates() {
		id = in.NearIntrinsic(id)
	}
	if ir.ReduceAdd <= id && id <= ir.ReduceUMax && !isVector(args[0]) {
		return args[0]
	}
	return in.intrinsic(id, args...)
}

func (in *instance) unary(t *term, x *ir.Value) *ir.Value {
	switch t.name {
	case "unary-":
		if isFloat(x) {
			return in.emit(in.b.New(ir.OpFNeg, x.Type, x))
		}
		return in.binary(ir.OpSub, in.perforate(ir.Zero(x.Type)), x)
	case "unary^", "unary!":
		return in.binary(ir.OpXor, x, in.perforate(ir.ConstInt(x.Type, -1)))
	case "freeze":
		return in.emit(in.b.Freeze(x))
	case "even":
		return in.everyOther(x, 0)
	case "odd":
		return in.everyOther(x, 1)
	case "value":
		return in.emit(in.b.ExtractValue(x, 0))
	case "overflow":
		return in.emit(in.b.ExtractValue(x, 1))
	case "bit":
		return in.convert(x, x.Type.WithScalar(ir.I1))
	case "bits":
		return in.cast(ir.OpBitCast, x, x.Type.WithScalar(ir.Int(width(x))))
	case "float":
		return in.cast(ir.OpBitCast, x, in.real)
	}
	op := t.op()
	if in.mutates() {
		op = in.NearOp(op)
	}
	if to := in.castType(op, x.Type); to != x.Type {
		return in.cast(op, x, to)
	}
	return x
}

// castType is the type to which a cast leads; if there is none, it is the type from which it starts.
func (in *instance) castType(op ir.Op, from *ir.Type) *ir.Type {
	bits, whole := from.Scalar().Bits, in.whole.Scalar().Bits
	switch op {
	case ir.OpZExt, ir.OpSExt:
		if bits >= whole {
			return from.WithScalar(ir.Int(min(2*bits, max(bits, 256))))
		}
	case ir.OpTrunc:
		if bits <= whole {
			return from.WithScalar(ir.Int(min(bits, in.narrow.Scalar().Bits)))
		}
	case ir.OpFPExt:
		if bits == 16 && in.Flip() {
			return from.WithScalar(ir.Float)
		}
		return from.WithScalar(ir.Double)
	case ir.OpFPTrunc:
		switch {
		case bits > in.real.Scalar().Bits:
			return in.real
		case bits == 64:
			return from.WithScalar(ir.Float)
		case in.has(Halves):
			return from.WithScalar(in.shortFloat())
		}
		return from
	case ir.OpSIToFP, ir.OpUIToFP:
		return in.real
	}
	return in.whole
}

func (in *instance) constantTerm(t *term, typ *ir.Type) *ir.Value {
	switch {
	case typ.Scalar().IsFloat():
		return in.floatConstant(t, typ)
	case len(t.args) == 0 && t.name[0] >= 'A' && in.values[t.index] == nil && typ.IsVector() && in.Percent(25):
		return dice.Spell(typ, func(int) *ir.Value { return in.draw(t.name, typ.Elem) })
	}
	return ir.ConstBig(typ, in.fold(t, typ.Scalar()))
}

func (in *instance) floatConstant(t *term, typ *ir.Type) *ir.Value {
	lane := typ.Scalar()
	switch {
	case t.name == "unary-":
		return ir.ConstBits(typ, in.floatConstant(t.args[0], lane).Bits^1<<(lane.Bits-1))
	case len(t.args) > 0:
		return in.floatConstant(t.args[0], typ)
	case t.name == "F" || t.name == "G":
		if known := in.values[t.index]; known == nil || known.Type != lane {
			in.values[t.index] = in.Constant(lane)
		}
		return ir.Splat(typ, in.values[t.index])
	}
	x, _ := strconv.ParseFloat(t.name, 64)
	if x == 0 && in.Percent(25) {
		x = math.Copysign(0, -1)
	}
	return ir.ConstBits(typ, dice.EncodeFloat(lane, x))
}

// fold computes an integer constant; its caller cuts it down to the type.
func (in *instance) fold(t *term, typ *ir.Type) *big.Int {
	n := new(big.Int)
	if len(t.args) == 0 {
		if _, ok := n.SetString(t.name, 0); ok {
			return n
		}
		if known := in.values[t.index]; known == nil || known.Type != typ {
			in.values[t.index] = in.draw(t.name, typ)
		}
		return in.values[t.index].BigInt()
	}
	x, y := in.fold(t.args[0], typ), in.fold(t.args[len(t.args)-1], typ)
	switch t.name {
	case "unary-":
		return n.Neg(x)
	case "unary^":
		return n.Not(x)
	case "+":
		return n.Add(x, y)
	case "-":
		return n.Sub(x, y)
	case "&":
		return n.And(x, y)
	case "^":
		return n.Xor(x, y)
	case "<<":
		return n.Lsh(x, uint(y.Uint64()%512))
	case ">>":
		return n.Rsh(x, uint(y.Uint64()%512))
	}
	return x // a cast
}

// draw chooses the value of a named integer constant.
func (in *instance) draw(name string, typ *ir.Type) *ir.Value {
	bit := func(i int) *big.Int { return new(big.Int).SetBit(new(big.Int), i, 1) }
	switch name {
	case "W":
		return ir.ConstInt(typ, int64(in.whole.Scalar().Bits))
	case "NW":
		return ir.ConstInt(typ, int64(in.narrow.Scalar().Bits))
	case "MIN":
		return ir.ConstBig(typ, bit(typ.Bits-1))
	case "MAX":
		return ir.ConstBig(typ, new(big.Int).Not(bit(typ.Bits-1)))
	case "S", "R":
		return in.ShiftAmount(typ)
	case "P":
		return ir.ConstBig(typ, bit(int(in.ShiftAmount(typ).Bits)))
	}
	if len(in.bound) > 0 && in.bound[0].Type == typ && in.Percent(25) {
		return in.seenIn(in.bound[0])
	}
	return in.Constant(typ)
}
