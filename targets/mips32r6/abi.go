package mips32r6

import (
	"slices"

	"misfold/compiler/codegen"
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

const (
	stackAlign = 8

	// Every argument has a place on the stack. The first four words travel in registers, and are always set aside.
	registersEnd = 16
)

var convention = codegen.Convention{
	Arguments:      assignArguments,
	Results:        assignResults,
	Callee:         t9,
	ReturnsPointer: v0,
	VarArgs:        codegen.VarArgs{ListWords: 1, Spare: codegen.SpareInPlace(intArgs, 4, 0), Start: codegen.StartOnStack, Next: codegen.NextOnStack},
}

var floatResults = []mir.Reg{f0, f0 + 2}

func assignResults(a *codegen.Assignment, parts []legalize.Part) {
	for i := range parts {
		if parts[i].Type.IsFloat() {
			a.Add(codegen.Location{Reg: a.NextFloat(floatResults)})
		} else {
			a.Add(codegen.Location{Reg: a.NextInt(intResults)})
		}
	}
}

// fitsResult follows llc, which returns no vector of floats in integer registers.
func fitsResult(parts []legalize.Part) bool {
	floats := 0
	for i := range parts {
		if parts[i].Type.IsFloat() {
			floats++
		}
	}
	return floats <= len(floatResults) && len(parts)-floats <= len(intResults) &&
		!slices.ContainsFunc(parts, func(p legalize.Part) bool { return p.Type.IsInt() && p.Leaf.IsVector() && p.Leaf.Elem.IsFloat() })
}

func assignArguments(a *codegen.Assignment, parts []legalize.Part) {
	var hole int64 // lies between the registers and the next place beyond them
	for i := range parts {
		p := &parts[i]
		size, align := shape(a, p)
		l := codegen.Location{Misaligned: align > stackAlign}
		if p.Variadic && a.Stack < registersEnd { // va_arg walks on from the registers, and knows of no hole
			hole = 0
		}
		if a.Reserve(0, min(align, stackAlign)) >= registersEnd {
			a.Stack, hole = a.Stack+hole, 0
		} else if align > stackAlign {
			// Here llc aligns not the argument, but whatever is first on the stack proper.
			if a.StackAlign = max(a.StackAlign, align); !p.Variadic {
				hole = max(hole, align-registersEnd)
			}
			align = stackAlign
		}
		l.Offset = a.Reserve(size, align)
		switch words := codegen.Carriers(intArgs, 4, l.Offset, size); {
		case p.Type.IsFloat() && !a.Variadic && a.Floats == i && i < len(floatArgs): // only floats come before it
			l.Reg = a.NextFloat(floatArgs)
		case size == 4 && len(words) > 0 && !p.Attrs.Has(ir.ByVal):
			l.Reg = words[0]
		default:
			l.Words = words
		}
		a.Add(l)
	}
	if !a.Callee {
		a.Stack = max(a.Stack, registersEnd)
	} else if a.Variadic && a.Stack >= registersEnd {
		a.Stack += hole
	}
}

// shape is the size and alignment of a part's place.
func shape(a *codegen.Assignment, p *legalize.Part) (size, align int64) {
	if size, align = codegen.ByVal(p, layout); align != 0 {
		return (size + 3) &^ 3, max(align, 4)
	}
	size = int64(layout.Size(p.Type))
	// A float in a register is not aligned as the vector that it opens is.
	if p.Piece == 0 && (p.Type != ir.Float || a.Stack >= registersEnd) {
		return size, min(max(int64(layout.Align(p.Leaf)), size), stackAlign)
	}
	return size, size
}
