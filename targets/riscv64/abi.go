package riscv64

import (
	"misfold/compiler/codegen"
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/ir"
)

var convention = codegen.Convention{
	Arguments: assign,
	Results:   assign,
	Callee:    t1,
	VarArgs:   codegen.VarArgs{ListWords: 1, Spare: spare, Start: vaStart, Next: codegen.NextOnStack},
}

func assign(a *codegen.Assignment, parts []legalize.Part) {
	for len(parts) > 0 {
		p, n := &parts[0], wordsOfValue(parts)
		switch {
		case p.Attrs.Has(ir.ByVal) || n > 2:
			byAddress(a, n)
		case p.Type.IsFloat() && !p.Variadic && a.Floats < len(floatArgs):
			a.Add(codegen.Location{Reg: a.NextFloat(floatArgs)})
		default:
			inWords(a, p, n)
		}
		parts = parts[n:]
	}
}

// wordsOfValue counts the integer parts that llc keeps together with the first: those of a wide integer or of a vector.
func wordsOfValue(parts []legalize.Part) int {
	if parts[0].Type.IsFloat() {
		return 1
	}
	return parts[0].Pieces
}

func byAddress(a *codegen.Assignment, n int) {
	l := a.RegisterOrStack(a.NextInt(intArgs), 8, 8)
	l.How = codegen.ByAddress
	for i := range n {
		l.Within = 8 * int64(i)
		a.Add(l)
	}
}

// inWords passes one or two words. A pair that is aligned as one starts at an even register if it is unnamed.
func inWords(a *codegen.Assignment, p *legalize.Part, n int) {
	align := int64(8)
	if n == 2 && layout.Align(p.Leaf) == 16 {
		if align = 16; p.Variadic {
			a.Ints += a.Ints & 1
		}
	}
	for range n {
		a.Add(a.RegisterOrStack(a.NextInt(intArgs), 8, align))
		align = 8
	}
}

// spare saves the unused argument registers just below the arguments on the stack, so that all lie in a row.
func spare(named *codegen.Assignment) (spare []codegen.Location) {
	for i := named.Ints; i < len(intArgs); i++ {
		spare = append(spare, codegen.Location{Reg: intArgs[i], Offset: 8 * int64(i-len(intArgs))})
	}
	return spare
}

func vaStart(b ir.Builder, list, _, stack *ir.Value, named *codegen.Assignment) {
	b.Store(b.Offset(stack, named.Stack+8*int64(named.Ints-len(intArgs))), list, 8)
}
