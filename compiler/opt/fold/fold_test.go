package fold_test

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"misfold/compiler/analysis/apfloat"
	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/compiler/opt/fold"
	"misfold/interp"
	"misfold/interp/refine"
)

type dice struct{ *rand.Rand }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) integer() *ir.Type { return ir.Int(pick(d, 1, 3, 8, 16, 33, 64, 65, 128)) }

func (d dice) float() *ir.Type { return pick(d, ir.Half, ir.BFloat, ir.Float, ir.Double) }

func (d dice) constant(t *ir.Type) *ir.Value {
	switch n := d.IntN(20); {
	case n == 0:
		return pick(d, ir.Undef(t), ir.Poison(t))
	case t.NumElements() > 0:
		elements := make([]*ir.Value, t.NumElements())
		for i := range elements {
			elements[i] = d.constant(t.Element(i))
		}
		return ir.Aggregate(t, elements)
	case n < 8 && t.IsFloat():
		return apfloat.Const(t, float64(d.IntN(41)-20)/pick(d, 0.0, 1, -2, 2, 3))
	case n < 8:
		return ir.ConstInt(t, int64(d.IntN(9)-2))
	}
	return ir.ConstBig(t, new(big.Int).Lsh(big.NewInt(int64(d.Uint64())>>d.IntN(64)), uint(d.IntN(t.Bits))))
}

// operation builds a random pure instruction on constants.
func (d dice) operation(b ir.Builder) *ir.Value {
	shape := pick(d, ir.I8, ir.I8, ir.Vector(3, ir.I8))
	integer, float := shape.WithScalar(d.integer()), shape.WithScalar(d.float())
	n, x := func() *ir.Value { return d.constant(integer) }, func() *ir.Value { return d.constant(float) }
	vector := ir.Vector(2, d.integer())
	return pick(d,
		func() *ir.Value { return b.Binary(ir.OpAdd+ir.Op(d.IntN(int(ir.OpXor-ir.OpAdd)+1)), n(), n()) },
		func() *ir.Value {
			return b.Binary(pick(d, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFRem), x(), x())
		},
		func() *ir.Value { return b.New(pick(d, ir.OpFNeg, ir.OpFreeze), float, x()) },
		func() *ir.Value { return b.Cmp(ir.EQ+ir.Pred(d.IntN(10)), n(), n()) },
		func() *ir.Value { return b.Cmp(ir.Pred(d.IntN(16)), x(), x()) },
		func() *ir.Value { return b.Select(d.constant(shape.WithScalar(ir.I1)), n(), n()) },
		func() *ir.Value { return b.Resize(pick(d, ir.OpZExt, ir.OpSExt), n(), shape.WithScalar(ir.Int(20))) },
		func() *ir.Value { return b.Cast(pick(d, ir.OpSIToFP, ir.OpUIToFP), n(), float) },
		func() *ir.Value { return b.Cast(pick(d, ir.OpFPToSI, ir.OpFPToUI), x(), integer) },
		func() *ir.Value {
			return b.Cast(ir.OpFPTrunc, d.constant(ir.Double), pick(d, ir.Half, ir.BFloat, ir.Float))
		},
		func() *ir.Value { return b.Cast(ir.OpBitCast, n(), ir.Vector(b.Layout().BitSize(integer), ir.I1)) },
		func() *ir.Value {
			return b.Shuffle(d.constant(vector), d.constant(vector), []int{d.IntN(5) - 1, d.IntN(4)})
		},
		func() *ir.Value {
			return b.Intrinsic(pick(d, ir.Abs, ir.Ctlz, ir.Cttz), integer, n(), ir.Bool(d.IntN(2) == 0))
		},
		func() *ir.Value { return b.Intrinsic(pick(d, ir.CtPop, ir.BitReverse), integer, n()) },
		func() *ir.Value { return b.Intrinsic(pick(d, ir.FShl, ir.FShr), integer, n(), n(), n()) },
		func() *ir.Value { return b.Intrinsic(ir.SSubSat+ir.Intrinsic(d.IntN(10)), integer, n(), n()) },
		func() *ir.Value { return b.Intrinsic(pick(d, ir.SCmp, ir.UCmp), shape, n(), n()) },
		func() *ir.Value {
			return b.Intrinsic(ir.ReduceAdd+ir.Intrinsic(d.IntN(9)), vector.Elem, d.constant(vector))
		},
		func() *ir.Value {
			return b.Intrinsic(ir.SAddOverflow+ir.Intrinsic(d.IntN(6)), ir.Struct(integer, shape.WithScalar(ir.I1)), n(), n())
		},
		func() *ir.Value {
			return b.Intrinsic(pick(d, ir.FAbs, ir.Sqrt, ir.Floor, ir.Ceil, ir.FTrunc, ir.Rint, ir.Round), float, x())
		},
		func() *ir.Value {
			return b.Intrinsic(pick(d, ir.CopySign, ir.MinNum+ir.Intrinsic(d.IntN(6))), float, x(), x())
		},
		func() *ir.Value { return b.Intrinsic(pick(d, ir.FMA, ir.FMulAdd), float, x(), x(), x()) },
		func() *ir.Value { return b.Intrinsic(pick(d, ir.FPToSISat, ir.FPToUISat), integer, x()) },
		func() *ir.Value {
			return b.Intrinsic(ir.IsFPClass, shape.WithScalar(ir.I1), x(), ir.ConstInt(ir.I32, int64(d.IntN(1024))))
		},
		func() *ir.Value {
			contents := d.constant(ir.Struct(ir.I8, ir.Array(2, ir.I32), float, ir.Array(2, ir.I64)))
			g := b.Block.Func.Module.NewVariable("g", contents.Type, contents)
			g.Constant = true
			address := ir.Expr(ir.OpGEP, ir.Ptr, g.Ref, ir.ConstInt(ir.I64, int64(d.IntN(20))))
			address.Elem = ir.I8
			return b.Load(pick(d, integer, float, ir.Array(2, ir.I16)), address, 1)
		},
	)()
}

func TestConstantsAgreeWithTheInterpreter(t *testing.T) {
	const rounds = 30000
	d, folded, bigEndian := dice{rand.New(rand.NewPCG(1, 2))}, 0, ir.MustParseLayout("E")
	for range rounds {
		m := ir.NewModule()
		m.Layout = pick(d, ir.DefaultLayout, bigEndian)
		f := m.NewFunc("f", ir.Signature(ir.Void, nil, false))
		b := ir.AtEnd(f.NewBlock(""))
		v := d.operation(b)
		v.Flags = ir.Flags(d.Uint32()&d.Uint32()) & v.Op.AllowedFlags() & (ir.NUW | ir.NSW | ir.Exact | ir.Disjoint | ir.NNeg)
		f.ValueType = ir.Signature(v.Type, nil, false)
		b.Ret(v)
		source, c := refine.SideOf(m.Clone().Func("f")), fold.Constant(f, v, v.Args)
		if c == nil {
			continue
		}
		folded++
		v.Replace(c)
		target := refine.SideOf(f)
		if result := refine.Check(source, target, refine.Options{Inputs: []interp.Input{{}}}); result.Verdict == refine.Violated {
			t.Fatal(refine.Explain(source, target, result.Witness, asm.FormatInstr))
		}
	}
	if folded < rounds*9/10 {
		t.Errorf("only %d of %d operations were folded", folded, rounds)
	}
}

func TestWhatMayChangeIsNotRead(t *testing.T) {
	for _, definition := range []string{"global i8 1", "weak constant i8 1", "externally_initialized constant i8 1", "external constant i8"} {
		m, err := asm.Parse("test", []byte("@g = "+definition))
		if err != nil {
			t.Fatal(err)
		}
		if c := fold.Load(m.Layout, m.Lookup("g").Ref, ir.I8); c != nil {
			t.Errorf("%s is read as %s", definition, asm.FormatValue(c))
		}
	}
}
