package gen

import (
	"slices"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
	"misfold/fuzz/gen/dice"
)

func TestEveryIdiomCanBeWritten(t *testing.T) {
	for _, i := range slices.Concat(idioms().integer, idioms().float) {
		longest := 0
		for seed := range uint64(20) {
			g := newGenerator(dice.Dice{Source: Seeded(seed)}, Config{With: Floats | Halves})
			g.start()
			g.instantiate(i)
			longest = max(longest, g.fn.Size())
			g.ret()
			if err := verify.Module(g.module); err != nil {
				t.Fatalf("%s: %v\n%s", i.text, err, asm.Print(g.module))
			}
		}
		if longest == 0 {
			t.Errorf("%s gives no instructions", i.text)
		}
	}
}

func TestIdiomSharesEqualSubexpressions(t *testing.T) {
	root := parseIdiom("(x + ashr(x, W-1)) ^ ashr(x, W - 1)").root
	sum, sign := root.args[0], root.args[1]
	if root.op() != ir.OpXor || sum.args[1] != sign || sign.constant || !sign.args[1].constant {
		t.Errorf("misread as %+v", root)
	}
}
