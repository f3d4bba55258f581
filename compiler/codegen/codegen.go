// Package codegen is the part of the back end that all targets share. It takes a module through
// legalisation, instruction selection, register allocation, frame layout and encoding, to an object.
// A [Target] fills in what is particular to one instruction set; docs/targets.md shows how.
package codegen

import (
	"fmt"
	"sync"

	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/mir"
	"misfold/compiler/codegen/regalloc"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/object"
)

// Options say how to compile.
type Options struct {
	Optimize        bool       // without it, no optional rewrite fires
	Door            *door.Door // nil allows everything
	CheckAllocation bool       // prove each register allocation right; a failure is a *regalloc.CheckError
	StarveRegisters bool       // allocate few registers, so that small programs spill
}

// UnsupportedError names a construct that cannot be compiled.
type UnsupportedError = legalize.UnsupportedError

var stage = door.NewStage("codegen", "lowers switches, calls and addresses for every target")

// Stages are the parts of the back end that all targets share.
func Stages() []*door.Stage { return []*door.Stage{legalize.Stage, stage, regalloc.Stage} }

// compiler holds the memory that one function after another is compiled in.
type compiler struct {
	selector  Selector
	allocator regalloc.Allocator
	emitter   Emitter
	code      mir.Func
}

var compilers = sync.Pool{New: func() any { return new(compiler) }}

// failure is the panic with which any depth of the back end gives up.
type failure struct{ error }

// Compile turns a module into an object, and may destroy the module. One with no data layout gets the target's.
func Compile(m *ir.Module, t *Target, options Options) (file *object.File, err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case failure:
			file, err = nil, p.error
		default:
			panic(p)
		}
	}()
	options.Door = options.door()
	u := newUnit(m, t)
	u.vet()
	if t.Prepare != nil {
		for f := range m.Definitions() {
			t.Prepare(f, options.Door)
		}
	}
	funcs, err := legalize.Module(m, &t.Rules, options.Door)
	if err != nil {
		return nil, err
	}
	c := compilers.Get().(*compiler)
	for _, f := range funcs {
		if err := c.compile(u, f, options); err != nil {
			return nil, fmt.Errorf("@%s: %w", f.Name, err)
		}
	}
	compilers.Put(c)
	u.defineData()
	return u.file, nil
}

func (o Options) door() *door.Door {
	if o.Optimize && o.Door != nil {
		return o.Door
	}
	d := new(door.Door)
	if o.Door != nil {
		d.Plant = o.Door.Plant
	}
	if !o.Optimize {
		d.StopAfter(0)
	}
	return d
}

func (c *compiler) compile(u *unit, f *legalize.Func, options Options) error {
	u.current, u.asked = f.Global, false
	s, code := &c.selector, &c.code
	code.Reset(&u.target.Machine)
	s.reset(u, f, code, options.Door)
	s.prepare()
	s.selectAll()
	s.frame.UsesSymbols = u.asked
	code.Arrange()
	reserved := mir.SetOf(s.frame.base())
	if u.target.Avoids != nil {
		reserved |= u.target.Avoids(f.Func)
	}
	used, err := c.allocator.Run(code, regalloc.Options{
		Door: options.Door, Check: options.CheckAllocation, Starve: options.StarveRegisters, Reserved: reserved,
	})
	if err != nil {
		return err
	}
	if s.frame.layOut(code, used); s.frame.Size+s.params.Stack >= maxFrame { // one offset reaches across both
		u.refuse("a stack frame of 2 GiB or more")
	}
	c.emitter.emitFunc(u, code, &s.frame, s.tables, options.Door)
	return nil
}
