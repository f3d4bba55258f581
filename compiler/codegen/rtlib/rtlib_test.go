package rtlib

import (
	"testing"

	"misfold/compiler/ir"
)

func TestBuild(t *testing.T) {
	for _, tr := range []string{"x86_64", "mips", "s390x"} {
		Module(ABI{Triple: tr, Layout: ir.DefaultLayout})
		SelfTest(ABI{Triple: tr, Layout: ir.DefaultLayout})
	}
}
