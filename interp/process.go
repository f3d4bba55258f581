package interp

import (
	"cmp"
	"slices"

	"misfold/compiler/ir"
)

const (
	constructors = "llvm.global_ctors"
	destructors  = "llvm.global_dtors"
)

// RunMain runs a whole program, as one legal execution: its constructors, main and its destructors.
// A return from main ends it as Exited. A call of a function with neither body nor model is unsupported.
func (p *Program) RunMain(main *ir.Func, argv []string, options Options) *Outcome {
	options.Mode, options.process = Target, true
	m := p.newMachine(Input{}, options)
	return m.conclude(catch(func() {
		for _, f := range Constructors(p.module) {
			m.start(f, nil)
		}
		m.start(main, m.mainArguments(main, argv))
		if result := m.outcome.Result; len(result.Words) > 0 {
			requireWellDefined(result, "the exit status")
			m.outcome.Status = int(uint8(result.Uint64()))
		}
		for _, f := range Destructors(p.module) {
			m.start(f, nil)
		}
		m.outcome.Ending = Exited
	}))
}

// Constructors lists the functions that run before main, in order.
func Constructors(m *ir.Module) []*ir.Func { return listed(m, constructors) }

// Destructors lists the functions that run after main, in order.
func Destructors(m *ir.Module) []*ir.Func {
	funcs := listed(m, destructors)
	slices.Reverse(funcs)
	return funcs
}

// listed gives the functions of a list of constructors or destructors, by rising priority.
func listed(m *ir.Module, name string) (funcs []*ir.Func) {
	list := m.Lookup(name)
	if list == nil || list.Init == nil || list.Init.Op != ir.OpAggregate {
		return nil
	}
	entries := slices.DeleteFunc(slices.Clone(list.Init.Args), func(e *ir.Value) bool { return len(e.Args) < 2 })
	slices.SortStableFunc(entries, func(a, b *ir.Value) int { return cmp.Compare(a.Args[0].Bits, b.Args[0].Bits) })
	for _, entry := range entries {
		if g := entry.Args[1].Global(); g != nil && g.Func != nil && len(g.Func.Params) == 0 {
			funcs = append(funcs, g.Func)
		}
	}
	return funcs
}

// mainArguments are as many of argc, argv and an empty environment as main takes.
func (m *machine) mainArguments(main *ir.Func, argv []string) []Value {
	step := m.layout.Size(ir.Ptr)
	block := func(size uint64) *Object {
		o := m.allocate(ForeignObject, size, step, nil)
		o.contents = newContents(size)
		return o
	}
	vector := block(step * uint64(len(argv)+1))
	for i, text := range argv {
		o := block(uint64(len(text) + 1))
		copy(o.data, text)
		m.encode(pointerTo(o, 0), &vector.contents, uint64(i)*step)
	}
	args := []Value{Bits(ir.I32, uint64(len(argv))), pointerTo(vector, 0), pointerTo(vector, step*uint64(len(argv)))}
	for i, param := range main.Params {
		if i >= len(args) || param.Type != args[i].Type {
			unsupported("the signature of @" + main.Name + " is not that of a main function")
		}
	}
	return args[:len(main.Params)]
}

func pointerTo(o *Object, offset uint64) Value {
	return Value{ir.Ptr, []Word{{Bits: offset, Object: o.id}}}
}
