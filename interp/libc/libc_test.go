package libc

import (
	"errors"
	"math"
	"testing"

	"misfold/compiler/ir"
)

var errOutside = errors.New("outside memory")

// flat is a host with one growing range of memory.
type flat struct {
	memory, out []byte
	sizes       map[uint64]uint64
}

func newFlat() *flat { return &flat{memory: make([]byte, 16), sizes: map[uint64]uint64{}} }

func (h *flat) Read(from Word, n uint64) ([]byte, error) {
	if from.Bits == 0 || from.Bits+n > uint64(len(h.memory)) {
		return nil, errOutside
	}
	return h.memory[from.Bits:][:n], nil
}

func (h *flat) Write(to Word, data []byte) error {
	room, err := h.Read(to, uint64(len(data)))
	copy(room, data)
	return err
}

func (h *flat) Copy(to, from Word, n uint64) error {
	data, err := h.Read(from, n)
	return errors.Join(err, h.Write(to, data))
}

func (h *flat) Alloc(size, _ uint64, _ bool) (Word, error) {
	at := uint64(len(h.memory))
	h.memory, h.sizes[at] = append(h.memory, make([]byte, size)...), size
	return Word{Bits: at}, nil
}

func (h *flat) AllocSize(block Word) (uint64, error) { return h.sizes[block.Bits], nil }
func (h *flat) Free(block Word) error                { delete(h.sizes, block.Bits); return nil }
func (h *flat) Output(_ Stream, data []byte)         { h.out = append(h.out, data...) }

func (h *flat) text(s string) Arg {
	at := uint64(len(h.memory))
	h.memory = append(append(h.memory, s...), 0)
	return Arg{Word{Bits: at}, ir.Ptr}
}

func i32(n int32) Arg      { return Arg{integer(uint64(uint32(n))), ir.I32} }
func i64(n int64) Arg      { return Arg{integer(n), ir.I64} }
func double(x float64) Arg { return Arg{integer(math.Float64bits(x)), ir.Double} }
func single(x float32) Arg { return Arg{integer(uint64(math.Float32bits(x))), ir.Float} }

func TestPrintf(t *testing.T) {
	h := newFlat()
	for _, c := range []struct {
		format, want string
		args         []Arg
	}{
		{"%d|%5d|%-5d|%05d|%+d|%.0d|%%", "-1|   42|42   |-0042|+0||%", []Arg{i32(-1), i32(42), i32(42), i32(-42), i32(0), i32(0)}},
		{"%X %#x %#o %hhd %hu %u", "DEADBEEF 0xff 010 -1 65535 4294967295", []Arg{i32(-0x21524111), i32(255), i32(8), i32(255), i32(-1), i32(-1)}},
		{"%lld %lu %*d|%.*s|%c", "-9223372036854775808 18446744073709551615 7  |ab|x", []Arg{i64(math.MinInt64), i64(-1), i32(-3), i32(7), i32(2), h.text("abc"), i32('x')}},
		{"%f %.0f %#.0f %e %08.2f", "1.500000 2 2. 1.234500e+03 -0003.14", []Arg{double(1.5), double(2.5), double(2), double(1234.5), double(-math.Pi)}},
		{"%g %g %g %g %#g %G", "100000 1e+06 0.0001 0 1.00000 1E-05", []Arg{double(1e5), double(1e6), double(1e-4), double(0), double(1), double(1e-5)}},
		{"%a %a %5f %F", "0x1.8p+1 0x0p+0   inf -INF", []Arg{double(3), double(0), double(math.Inf(1)), double(math.Inf(-1))}},
	} {
		h.out = nil
		n, err := funcs["printf"].Call(h, append([]Arg{h.text(c.format)}, c.args...))
		if err != nil || string(h.out) != c.want || n.Bits != uint64(len(c.want)) {
			t.Errorf("%q gives %q, %d, %v; want %q", c.format, h.out, n.Bits, err, c.want)
		}
	}
}

func TestResults(t *testing.T) {
	h := newFlat()
	hello := h.text("hello")
	for _, c := range []struct {
		name string
		args []Arg
		want Word
	}{
		{"strlen", []Arg{hello}, integer(5)},
		{"strchr", []Arg{hello, i32(0)}, hello.plus(5)},
		{"strrchr", []Arg{hello, i32('l' + 256)}, hello.plus(3)},
		{"memchr", []Arg{hello, i32('o'), i64(4)}, Word{}},
		{"strstr", []Arg{hello, h.text("ll")}, hello.plus(2)},
		{"strncmp", []Arg{hello, h.text("help"), i64(3)}, Word{}},
		{"strcspn", []Arg{hello, h.text("ol")}, integer(2)},
		{"atoi", []Arg{h.text(" -12x")}, integer(-12)},
		{"snprintf", []Arg{h.text("..."), i64(3), h.text("%d"), i32(12345)}, integer(5)},
		{"fmin", []Arg{double(math.NaN()), double(2)}, double(2).Word},
		{"ldexpf", []Arg{single(3), i32(-1)}, single(1.5).Word},
		// In double the sum rounds to a tie, which a second rounding would take down to 2^48.
		{"fmaf", []Arg{single(4096 + 1.0/2048), single(4096 - 1.0/4096), single(1 << 48)}, single(1<<48 + 1<<25).Word},
	} {
		if got, err := funcs[c.name].Call(h, c.args); err != nil || got != c.want {
			t.Errorf("%s gives %x, %v; want %x", c.name, got, err, c.want)
		}
	}
}

func TestErrors(t *testing.T) {
	h := newFlat()
	buffer := h.text("abcdef")
	for _, c := range []struct {
		name string
		args []Arg
		want error
	}{
		{"printf", []Arg{h.text("%d")}, ErrUndefined},
		{"printf", []Arg{h.text("%p"), buffer}, ErrUnmodelled},
		{"printf", []Arg{h.text("%99999999999999999999d"), i32(1)}, ErrUnmodelled},
		{"memcpy", []Arg{buffer, {buffer.plus(1), ir.Ptr}, i64(3)}, ErrUndefined},
		{"memset", []Arg{buffer, i32(0), i64(-1)}, errOutside},
		{"strlen", []Arg{{Type: ir.Ptr}}, errOutside},
		{"abs", []Arg{i32(math.MinInt32)}, ErrUndefined},
	} {
		if _, err := funcs[c.name].Call(h, c.args); !errors.Is(err, c.want) || len(h.out) > 0 {
			t.Errorf("%s gives %v and prints %q; want %v", c.name, err, h.out, c.want)
		}
	}
}

func TestLookupChecksTheSignature(t *testing.T) {
	if Lookup("strlen", ir.Signature(ir.I32, []*ir.Type{ir.Ptr}, false)) == nil {
		t.Error("a 32-bit size_t is refused")
	}
	if Lookup("printf", ir.Signature(ir.I32, []*ir.Type{ir.Ptr}, false)) != nil ||
		Lookup("sqrt", ir.Signature(ir.Float, []*ir.Type{ir.Float}, false)) != nil {
		t.Error("a function with a foreign signature is taken for libc's")
	}
}
