package ir_test

import (
	"bytes"
	"testing"

	"misfold/compiler/asm"
)

func TestReleaseHarmsNoOtherModule(t *testing.T) {
	m, err := asm.Parse("test", []byte(`@g = global ptr @f
		define i32 @f(i32 %x) { %y = add nsw i32 %x, 1  store volatile i32 %y, ptr @g  ret i32 %y }`))
	if err != nil {
		t.Fatal(err)
	}
	want := asm.Print(m)
	for range 20 {
		next := m.Clone()
		m.Release()
		if m = next; !bytes.Equal(asm.Print(m), want) {
			t.Fatalf("got %s", asm.Print(m))
		}
	}
}
