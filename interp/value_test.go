package interp_test

import (
	"bytes"
	"strings"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/interp"
)

func parse(t testing.TB, text string) *ir.Module {
	t.Helper()
	m, err := asm.Parse("test.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func constant(t *testing.T, text string) interp.Value {
	t.Helper()
	c, err := asm.ParseConstant(text, ir.NewModule())
	if err != nil {
		t.Fatal(err)
	}
	v, ok := interp.FromConstant(c)
	if !ok || !ir.Same(v.Constant(), c) {
		t.Fatalf("%s does not survive as a value", text)
	}
	return v
}

func TestValuesPrintAndParseAsConstants(t *testing.T) {
	for _, text := range []string{
		"i1 true", "i8 -128", "i65 -18446744073709551616", "i32 poison", "i128 undef", "ptr null", "ptr undef",
		"half 0xH7C01", "bfloat 0xR8000", "float 1.500000e+00", "float 0x7FF0000020000000", "double 0x3FB999999999999B",
		"x86_fp80 0xK3FFF8000000000000001", "fp128 0xL00000000000000013FFF000000000000",
		"<2 x i8> <i8 1, i8 poison>", "{ i8, [2 x i1] } { i8 undef, [2 x i1] [i1 true, i1 false] }",
	} {
		v := constant(t, text)
		f := ir.NewModule().NewFunc("f", ir.Signature(ir.Void, []*ir.Type{v.Type}, false))
		if in, err := interp.ParseInput(text, f); v.String() != text || err != nil || !in.Args[0].Equal(v) {
			t.Errorf("%s prints as %s and parses as %v, %v", text, v, in, err)
		}
	}
}

func TestInputText(t *testing.T) {
	f := parse(t, "declare void @f(i8, ptr, ...)").Func("f")
	const full = `i8 -1, ptr &2-4, double 2.000000e+00; &1 global="a; b" overrides data=00ff slots=0x5 link=2 poison=0x1; ` +
		`&2 size=16 address=0x1000 readonly undef=0xf0; callees seed=9 writes unwinds`
	for text, want := range map[string]string{full: full, "255,null": "i8 -1, ptr null"} {
		if in, err := interp.ParseInput(text, f); err != nil || in.String() != want {
			t.Errorf("%s reads as %s, %v", text, in, err)
		}
	}
	for text, want := range map[string]string{
		"1": "expected 2 arguments", "256, null": `"256" is no value of type i8`, "1, &1": "buffer &1 is not described",
		"1 null": "column 3: expected a comma", "1, null; &2": `expected "&1"`, "1, null; &1 colour": `no field "colour"`,
	} {
		if _, err := interp.ParseInput(text, f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestBytesFollowTheLayout(t *testing.T) {
	for _, c := range []struct {
		value, layout string
		want          []byte
	}{
		{"i24 66051", "e", []byte{3, 2, 1}},
		{"i24 66051", "E", []byte{1, 2, 3}},
		{"i12 258", "E", []byte{1, 2}},
		{"<2 x i16> <i16 1, i16 2>", "E", []byte{0, 1, 0, 2}},
		{"<4 x i4> <i4 1, i4 2, i4 3, i4 5>", "e", []byte{0x21, 0x53}},
		{"<4 x i4> <i4 1, i4 2, i4 3, i4 5>", "E", []byte{0x12, 0x35}},
		{"{ i8, i16, ptr } { i8 1, i16 2, ptr null }", "e-p:32:32", []byte{1, 0, 2, 0, 0, 0, 0, 0}},
		{"i72 18446744073709551618", "E", []byte{1, 0, 0, 0, 0, 0, 0, 0, 2}},
	} {
		v, layout := constant(t, c.value), ir.MustParseLayout(c.layout)
		if got := v.Bytes(layout); !bytes.Equal(got, c.want) || !interp.FromBytes(v.Type, layout, got).Equal(v) {
			t.Errorf("%s under %s: got % x, want % x", c.value, c.layout, got, c.want)
		}
	}
}

func TestTapeText(t *testing.T) {
	for _, tape := range []interp.Tape{{}, {Kind: interp.Ones}, {Kind: interp.Mixed, N: 7}, {Kind: interp.Counted}} {
		if back, err := interp.ParseTape(tape.String()); back != tape || err != nil {
			t.Errorf("%s reads as %s, %v", tape, back, err)
		}
	}
	if _, err := interp.ParseTape("mixed:x"); err == nil {
		t.Error("a tape with no number was accepted")
	}
}
