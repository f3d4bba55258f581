package libc

import (
	"math"
	"math/big"
	"strings"

	"misfold/compiler/ir"
)

// mathFuncs has each function for double, and with the suffix f for float.
// Computing in double and rounding again is exact for all that are marked so, fma aside.
func mathFuncs() map[string]*Func {
	all := map[string]*Func{}
	add := func(name, shape string, precision Precision, run func(*call) Word) {
		all[name] = &Func{shape: shape, run: run, Precision: precision, Pure: true}
		all[name+"f"] = &Func{shape: strings.ReplaceAll(shape, "d", "f"), run: run, Precision: precision, Pure: true}
	}
	unary := func(precision Precision, table map[string]func(float64) float64) {
		for name, f := range table {
			add(name, "dd", precision, func(c *call) Word { return c.floatResult(f(c.float(0))) })
		}
	}
	binary := func(precision Precision, table map[string]func(x, y float64) float64) {
		for name, f := range table {
			add(name, "ddd", precision, func(c *call) Word { return c.floatResult(f(c.float(0), c.float(1))) })
		}
	}
	unary(Exact, map[string]func(float64) float64{
		"sqrt": math.Sqrt, "floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "round": math.Round,
		"rint": math.RoundToEven, "nearbyint": math.RoundToEven, "roundeven": math.RoundToEven, "logb": math.Logb,
	})
	unary(Approximate, map[string]func(float64) float64{
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"exp": math.Exp, "exp2": math.Exp2, "expm1": math.Expm1, "exp10": func(x float64) float64 { return math.Pow(10, x) },
		"log": math.Log, "log2": math.Log2, "log10": math.Log10, "log1p": math.Log1p, "cbrt": math.Cbrt, "erf": math.Erf,
	})
	binary(Exact, map[string]func(x, y float64) float64{"fmod": math.Mod, "remainder": math.Remainder, "fdim": fdim})
	binary(Approximate, map[string]func(x, y float64) float64{"pow": math.Pow, "atan2": math.Atan2, "hypot": math.Hypot})
	binary(EitherZero, map[string]func(x, y float64) float64{
		"fmin": ignoringNaN(math.Min), "fminimum_num": ignoringNaN(math.Min),
		"fmax": ignoringNaN(math.Max), "fmaximum_num": ignoringNaN(math.Max),
	})
	binary(Exact, map[string]func(x, y float64) float64{
		"fminimum": func(x, y float64) float64 { return min(x, y) }, "fmaximum": func(x, y float64) float64 { return max(x, y) },
	})
	add("fabs", "dd", Exact, func(c *call) Word { return integer(c.unsigned(0) &^ c.signBit()) })
	add("copysign", "ddd", Exact, func(c *call) Word { return integer(c.unsigned(0)&^c.signBit() | c.unsigned(1)&c.signBit()) })
	add("fma", "dddd", Exact, fma)
	add("ldexp", "ddi", Exact, ldexp)
	add("scalbn", "ddi", Exact, ldexp)
	for name, round := range map[string]func(float64) float64{"round": math.Round, "rint": math.RoundToEven} {
		add("l"+name, "ld", Exact, func(c *call) Word { return toInteger(c, round) })
		add("ll"+name, "ld", Exact, func(c *call) Word { return toInteger(c, round) })
	}
	return all
}

func (c *call) single() bool { return c.args[0].Type == ir.Float }

func (c *call) signBit() uint64 { return 1 << (c.args[0].Type.Bits - 1) }

func (c *call) float(i int) float64 {
	if c.single() {
		return float64(math.Float32frombits(uint32(c.unsigned(i))))
	}
	return math.Float64frombits(c.unsigned(i))
}

func (c *call) floatResult(x float64) Word {
	if c.single() {
		return integer(uint64(math.Float32bits(float32(x))))
	}
	return integer(math.Float64bits(x))
}

func fdim(x, y float64) float64 {
	if x <= y {
		return 0
	}
	return x - y
}

func ignoringNaN(pick func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		switch {
		case math.IsNaN(x):
			return y
		case math.IsNaN(y):
			return x
		}
		return pick(x, y)
	}
}

func ldexp(c *call) Word { return c.floatResult(math.Ldexp(c.float(0), int(c.signed(1)))) }

func fma(c *call) Word {
	x, y, z := c.float(0), c.float(1), c.float(2)
	sum := math.FMA(x, y, z)
	if !c.single() || sum == 0 || math.IsNaN(sum) || math.IsInf(sum, 0) {
		return c.floatResult(sum)
	}
	// A product of floats is exact in double. The sum must be rounded only once.
	const wideEnough = 1024
	once, _ := new(big.Float).SetPrec(wideEnough).Add(big.NewFloat(x*y), big.NewFloat(z)).Float32()
	return c.floatResult(float64(once))
}

func toInteger(c *call, round func(float64) float64) Word {
	x := round(c.float(0))
	if !(math.Abs(x) < 1<<63) {
		return c.unmodelled("rounding to an integer that does not fit")
	}
	return integer(int64(x))
}
