package refine

import (
	"math"
	"math/big"

	"misfold/compiler/ir"
	"misfold/interp"
)

func (m *maker) small() int { return pick(m, 0, 1, 1, 2, 3, m.IntN(9), m.IntN(9), m.IntN(33)) }

func (m *maker) nudge() int64 { return pick[int64](m, 0, 0, 1, -1) }

// earlier is a lane of this input that has the same kind of type, if there is one.
func (m *maker) earlier(t *ir.Type) (interp.Value, bool) {
	if len(m.lanes) == 0 {
		return interp.Value{}, false
	}
	lane := pick(m, m.lanes...)
	return lane, lane.Type.Kind == t.Kind && (t.IsInt() || lane.Type == t)
}

func (m *maker) integer(lane interp.Value) {
	width := lane.Type.Bits
	switch other, twin := m.earlier(lane.Type); {
	case width == 1:
		lane.Words[0].Bits = m.Uint64() & 1
	case twin && len(other.Words) == len(lane.Words) && width > 64 && m.oneIn(4):
		copy(lane.Words, interp.FromBig(lane.Type, other.Big()).Words)
	case width <= 64:
		lane.Words[0].Bits = uint64(m.number(width)) & (1<<width - 1)
	default:
		copy(lane.Words, interp.FromBig(lane.Type, m.wideNumber(width)).Words)
	}
}

// number is right in its low bits.
func (m *maker) number(width int) int64 {
	lowest := int64(-1) << (width - 1)
	other, twin := m.earlier(ir.I64)
	switch roll := m.IntN(16); {
	case m.tame && roll < 12, roll < 2:
		return int64(m.small())
	case roll < 5:
		return pick(m, 0, -1, -2, lowest, lowest, ^lowest, ^lowest, lowest+1, ^lowest-1, int64(width), int64(width-1), -int64(m.small()))
	case roll < 7 && twin:
		x := other.Int64()
		return pick(m, x, x, x, -x, ^x, x^lowest) + m.nudge()
	case roll < 8:
		return pick[int64](m, 1, -1)<<m.IntN(width) + m.nudge()
	case roll < 13 && len(m.integers) > 0:
		return m.nearConstant(lowest, width) + m.nudge()
	case roll < 15:
		return int64(m.Uint64())
	}
	return int64(m.Uint64()) >> (63 - m.IntN(width))
}

// nearConstant is a constant of the program, or a number that it takes to the edge of overflow.
func (m *maker) nearConstant(lowest int64, width int) int64 {
	c, d := pick(m, m.integers...), pick(m, m.integers...)
	if m.oneIn(2) {
		return pick(m, c, c, c, -c, ^c)
	}
	edge, shift := pick(m, lowest, ^lowest, int64(uint64(1)<<width-1), d), uint64(c)%uint64(width)
	if c == 0 {
		return edge
	}
	return pick(m, edge-c, edge+c, edge/c, edge>>shift, edge<<shift, 1<<shift, d^c, d*c, c*int64(m.small()), c|int64(m.Uint64()), c&int64(m.Uint64()))
}

func (m *maker) wideNumber(width int) *big.Int {
	n := big.NewInt(m.number(64))
	switch roll := m.IntN(4); {
	case m.tame || roll == 0:
	case roll == 1:
		n.Lsh(big.NewInt(1), uint(pick(m, width-1, 64, 63, m.IntN(width)))).Add(n, big.NewInt(m.nudge()))
	default:
		for range min(width/64, 16) {
			n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(uint64(m.number(64))))
		}
	}
	return n
}

func (m *maker) float(lane interp.Value) {
	t := lane.Type
	if t.Bits > 64 {
		m.wideFloat(lane)
		return
	}
	sign := uint64(1) << (t.Bits - 1)
	fraction := uint64(1)<<t.MantissaBits() - 1
	infinity, either := (sign-1)&^fraction, sign&m.Uint64()
	of := func(x float64) uint64 { return interp.FromFloat(t, x).Uint64() }
	other, twin := m.earlier(t)
	var bits uint64
	switch roll := m.IntN(16); {
	case roll < 3:
		bits = either | of(float64(m.small())/pick(m, 1.0, 1, 2, 10))
	case roll < 8:
		bits = either | pick(m, 0, 0, 0, infinity, infinity, of(math.NaN())&^1, of(1))
	case roll < 10:
		bits = either | pick(m, 1, fraction, fraction+1, infinity-1, infinity-1, infinity+1, infinity|fraction, of(0.5)-1, of(1)+1)
	case roll < 12 && twin:
		bits = other.Uint64() ^ sign&m.Uint64()&m.Uint64()
	case roll < 14 && len(m.floats) > 0:
		bits = of(pick(m, m.floats...)*pick(m, 1.0, 1, 1, -1)) + uint64(m.nudge())
	case roll < 15:
		bits = of(float64(m.number(64)>>pick(m, 0, 32, 48, 56)) + pick(m, 0, 0, 0.5, -0.5))
	default:
		bits = m.Uint64()
	}
	lane.Words[0].Bits = bits & (sign<<1 - 1)
}

// wideFloat widens a double.
func (m *maker) wideFloat(lane interp.Value) {
	double := interp.Zero(ir.Double)
	m.float(double)
	copy(lane.Words, interp.FromFloat(lane.Type, double.Float()).Words)
}
