// Package rtlib holds the runtime helpers that compiled code calls, under the names and
// with the signatures of compiler-rt, libgcc and libatomic. They are written once, in IR,
// as templates over widths and float formats, and serve llc's objects as well as ours.
//
// No helper uses the operation that it stands for, so none compiles into a call of itself.
// The atomic ones are right for one thread only.
package rtlib

import (
	"bytes"
	"embed"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"misfold/compiler/asm"
	"misfold/compiler/ir"
)

//go:embed *.ll
var sources embed.FS

// templates are read on first use, which most runs never come to.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"plus":   func(a, b int) int { return a + b },
		"minus":  func(a, b int) int { return a - b },
		"times":  func(a, b int) int { return a * b },
		"result": resultOf,
	}).ParseFS(sources, "*.ll"))
})

// ABI says whose calls the helpers answer.
type ABI struct {
	Triple string
	Layout *ir.Layout
	LLVM   int // the major version of the llc that calls them; 0 for misfold's back end
}

// Module is a fresh module that defines every helper.
func Module(abi ABI) *ir.Module { return abi.build("integer.ll", "float.ll", "memory.ll", "atomic.ll") }

// SelfTestEntry is the function of [SelfTest]. It takes nothing and returns an i32.
const SelfTestEntry = "rtlib_self_test"

// SelfTest is a fresh module that does the operations for which code generators call helpers.
// Compiled, linked with [Module] and run, its entry returns zero, or the number, from 1, of a
// case that went wrong. So it also shows whether a caller and its helper agree on the ABI.
func SelfTest(abi ABI) *ir.Module { return abi.build("selftest.ll") }

// SelfTestCase describes the case whose number the self-test returned.
func SelfTestCase(abi ABI, number int) string {
	cases := abi.cases()
	if number < 1 || number > len(cases) {
		return fmt.Sprintf("no case has the number %d", number)
	}
	c := cases[number-1]
	return fmt.Sprintf("%s, on %s, should give %s", c.Operation, strings.TrimSpace(c.X+" "+c.Y), c.Want)
}

// build panics on an error, since the text is the package's own.
func (abi ABI) build(files ...string) *ir.Module {
	var text bytes.Buffer
	for _, file := range files {
		if err := templates().ExecuteTemplate(&text, file, parametersFor(abi)); err != nil {
			panic(err)
		}
	}
	m, err := asm.Parse("rtlib", text.Bytes())
	if err != nil {
		panic(err)
	}
	m.Triple = abi.Triple
	m.SetLayout(abi.Layout)
	return m
}

// shortFloatPlace says where the helpers take and return half and bfloat: in an "integer",
// or in the "low" or the "high" bits of a float. The __gnu_ helpers always use an integer.
func (abi ABI) shortFloatPlace() string {
	is := func(arch string, since int) bool {
		return strings.HasPrefix(abi.Triple, arch) && (abi.LLVM == 0 || abi.LLVM >= since)
	}
	switch {
	case is("x86_64", 15), is("riscv", 17), is("aarch64", 0):
		return "low"
	case is("s390x", 0), is("systemz", 0):
		return "high"
	}
	return "integer"
}
