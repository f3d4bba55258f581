package legalize_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"misfold/compiler/asm"
	"misfold/compiler/codegen/legalize"
	"misfold/compiler/codegen/rtlib"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
	"misfold/interp"
	"misfold/interp/refine"
)

func (m *machine) parse(t testing.TB, text string) *ir.Module {
	t.Helper()
	module, err := asm.Parse("test.ll", []byte(text))
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	module.SetLayout(m.layout)
	return module
}

// legalize also checks that the result is valid and legal.
func (m *machine) legalize(module *ir.Module, d *door.Door) error {
	funcs, err := legalize.Module(module, &m.rules, d)
	if err != nil {
		return err
	}
	for _, f := range funcs {
		if err := m.checkLegal(f); err != nil {
			return err
		}
	}
	return verify.Module(module)
}

// judge legalises a copy of f's module and runs both on the inputs. It counts those on which both return.
func (m *machine) judge(f *ir.Func, inputs []interp.Input, d *door.Door) (defined int, err error) {
	source := f.Module.Extract(f.Global)
	for g := range source.Definitions() {
		for v := range g.All() {
			v.Flags &^= ir.Volatile // the interpreter counts such accesses, and a wide one becomes several
		}
	}
	wrapper := wrap(source.Func(f.Name))
	target := source.Clone()
	if err := m.legalize(target, d); err != nil {
		return 0, fmt.Errorf("%w\n%s", err, asm.Print(target))
	}
	m.supplyHelpers(target)
	narrowInts(target)
	banishPoison(target)
	before, after := interp.Load(source), interp.Load(target)
	for _, input := range inputs {
		if !input.IsPlain() || len(input.Args) > len(f.Params) {
			continue
		}
		wrapped := m.wrapInput(f, input)
		want := before.Run(wrapper, wrapped, interp.Options{Mode: interp.Source})
		if want.Ending != interp.Returned {
			continue
		}
		got := after.Run(target.Func(wrapper.Name), wrapped, interp.Options{Mode: interp.Target, Fuel: 1 << 24})
		if mismatch := refine.Compare(want, got); mismatch != nil {
			return defined, fmt.Errorf("on %v: %+v %s\n%s\n%s", input, *mismatch, got.Reason, asm.Print(source), asm.Print(target))
		}
		if got.Ending == interp.Returned {
			defined++
		}
	}
	return defined, nil
}

// wrap adds a function whose signature legalisation leaves alone. It takes a pointer as it is, any other
// argument from a buffer, and last a buffer for the result.
func wrap(f *ir.Func) *ir.Func {
	wrapper := f.Module.NewFunc("wrapper", ir.Signature(ir.Void, slices.Repeat([]*ir.Type{ir.Ptr}, len(f.Params)+1), false))
	b := ir.AtEnd(wrapper.NewBlock(""))
	args := slices.Clone(wrapper.Params[:len(f.Params)])
	for i, p := range f.Params {
		if p.Type != ir.Ptr {
			args[i] = b.Load(p.Type, args[i], 1)
		}
	}
	call := b.Call(f, args...)
	if call.SetAttrs(ir.AttrList{Params: f.Attrs.Params}); !call.Type.IsVoid() {
		b.Store(call, wrapper.Params[len(args)], 1)
	}
	b.Ret(nil)
	return wrapper
}

func (m *machine) wrapInput(f *ir.Func, input interp.Input) interp.Input {
	input = input.Clone()
	buffer := func(t *ir.Type, data []byte) interp.Value {
		input.Buffers = append(input.Buffers, interp.Buffer{Size: m.layout.StoreSize(t), Data: data})
		return interp.Pointer(ir.Ptr, len(input.Buffers), 0)
	}
	for i, arg := range input.Args {
		if arg.Type != ir.Ptr {
			input.Args[i] = buffer(arg.Type, arg.Bytes(m.layout))
		}
	}
	input.Args = append(input.Args, buffer(f.Result(), nil))
	return input
}

// narrowInts gives the interpreter's C library an int again where the machine passes it as a word.
func narrowInts(module *ir.Module) {
	for f := range module.Definitions() {
		for v := range f.All() {
			if v.Op != ir.OpCall || v.Args[0].Op != ir.OpGlobal || !slices.Contains([]string{"memset", "ldexp", "ldexpf"}, v.Args[0].Global().Name) {
				continue
			}
			v.Elem = v.Args[0].Global().ValueType
			v.SetArg(2, ir.Before(v).Resize(ir.OpSExt, v.Args[2], ir.I32))
		}
	}
}

// banishPoison makes a module behave as hardware does, where a result is always some value.
func banishPoison(module *ir.Module) {
	for f := range module.Definitions() {
		for v := range f.All() {
			v.Flags &^= ir.PoisonFlags
			if v.Op.IsShift() || v.Op == ir.OpFPToSI || v.Op == ir.OpFPToUI || v.Op == ir.OpShuffleVector || v.Op == ir.OpLoad ||
				v.Intrinsic().IsLanewise() {
				frozen := ir.Before(v.Next).Freeze(ir.Poison(v.Type))
				v.ReplaceUses(frozen)
				frozen.SetArg(0, v)
			}
		}
	}
}

// runtimes are the helpers, legalised, by machine.
var runtimes sync.Map

// supplyHelpers defines what legal IR calls and the interpreter does not know.
func (m *machine) supplyHelpers(module *ir.Module) {
	for i := 0; i < len(module.Funcs); i++ {
		switch f := module.Funcs[i]; {
		case f.Intrinsic == ir.SMulHigh || f.Intrinsic == ir.UMulHigh:
			defineMulHigh(f)
		case f.IsDeclaration() && strings.HasPrefix(f.Name, "__"):
			helper := m.runtime().Func(f.Name)
			if helper == nil {
				continue
			}
			helper = helper.Module.Extract(helper.Global).Func(f.Name)
			imported := module.Import(helper.Module, func(g *ir.Global) string { return g.Name })[helper.ID]
			module.ReplaceGlobals(func(g *ir.Global) *ir.Value {
				if g == f.Global {
					return imported.Ref
				}
				return nil
			})
		}
	}
}

func (m *machine) runtime() *ir.Module {
	if module, ok := runtimes.Load(m); ok {
		return module.(*ir.Module)
	}
	module := rtlib.Module(rtlib.ABI{Layout: m.layout})
	if err := m.legalize(module, new(door.Door)); err != nil {
		panic(err)
	}
	runtimes.Store(m, module)
	return module
}

func defineMulHigh(f *ir.Func) {
	extend, t := ir.OpZExt, f.Result()
	if f.Intrinsic == ir.SMulHigh {
		extend = ir.OpSExt
	}
	f.Module.Rename(f.Global, "mulhigh")
	b, wide := ir.AtEnd(f.NewBlock("")), t.WithScalar(ir.Int(2*t.Scalar().Bits))
	product := b.Binary(ir.OpMul, b.Cast(extend, f.Params[0], wide), b.Cast(extend, f.Params[1], wide))
	b.Ret(b.Cast(ir.OpTrunc, b.Binary(ir.OpLShr, product, ir.ConstInt(wide, int64(t.Scalar().Bits))), t))
}

func judgeAll(t *testing.T, text string, count int) {
	t.Helper()
	for _, m := range machines {
		m.judgeFile(t, text, count)
	}
}

// judgeFile judges each function on inputs that refine chooses.
func (m *machine) judgeFile(t *testing.T, text string, count int) {
	t.Helper()
	for f := range m.parse(t, text).Definitions() {
		switch defined, err := m.judge(f, refine.Inputs(refine.Choice{Count: count, Seed: 1, Plain: true}, f), new(door.Door)); {
		case err != nil:
			t.Fatalf("%s, @%s: %v", m.name, f.Name, err)
		case defined == 0:
			t.Errorf("%s: no input is decided for @%s of\n%s", m.name, f.Name, text)
		}
	}
}
