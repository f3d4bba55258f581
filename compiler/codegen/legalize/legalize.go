package legalize

import (
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

// Stage is what a fault in legalisation is blamed on.
var Stage = door.NewStage("legalize", "rewrites types and operations into those that a target has")

var (
	divideByConstant = Stage.Rewrite("divide-by-constant")
	inlineMemory     = Stage.Rewrite("inline-memory")
	shuffleOfShuffle = Stage.Rewrite("shuffle-of-shuffle")
	shuffleOfSplat   = Stage.Rewrite("shuffle-of-splat")
	sinkCompare      = Stage.Rewrite("sink-compare")
	sinkAddress      = Stage.Rewrite("sink-address")

	plantStoreOrder = Stage.Plant("vector-memory-order", "a scalarised vector store slips past the next access to memory")
	plantUndefSplat = Stage.Plant("splat-undef-lane", "a shuffle of a splat takes an undef lane as the splat")
)

// UnsupportedError names a construct that cannot be compiled.
type UnsupportedError struct {
	Func      string
	Pos       ir.Pos
	Construct string
}

func (e *UnsupportedError) Error() string { return "@" + e.Func + ": cannot compile " + e.Construct }

// Func is a definition in legal IR.
type Func struct {
	*ir.Func
	Signature *Signature
	calls     map[*ir.Value]*Signature
}

// CallSignature describes a call in f that is not an intrinsic.
func (f *Func) CallSignature(call *ir.Value) *Signature { return f.calls[call] }

// Module rewrites every definition of m in place, and returns them in order. It may add declarations
// of runtime helpers, and internal functions. An error is an *UnsupportedError, and leaves m unusable.
func Module(m *ir.Module, rules *Rules, d *door.Door) (funcs []*Func, err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case *UnsupportedError:
			funcs, err = nil, caught
		default:
			panic(caught)
		}
	}()
	b := &builder{module: m, layout: m.Layout, rules: rules, door: d, word: ir.Int(rules.WordBits), spare: spares.Get().(*spare)}
	b.declared = slab.Zeroed(b.declared, m.NumGlobals())
	for _, f := range m.Funcs {
		b.declared[f.ID] = declaration{f.ValueType, f.Attrs}
	}
	for i := 0; i < len(m.Funcs); i++ { // helpers join the list as they are needed
		if f := m.Funcs[i]; len(f.Blocks) > 0 {
			funcs = append(funcs, b.legalize(f))
		}
	}
	spares.Put(b.spare)
	return funcs, nil
}

func (b *builder) legalize(f *ir.Func) *Func {
	b.f, b.at, b.slot = &Func{Func: f}, nil, nil
	if b.order = f.ReversePostorder(); len(b.order) < len(f.Blocks) {
		f.RemoveUnreachable()
	}
	for phi := range f.Entry().Phis() {
		phi.Erase() // with no entries, it is poison
	}
	b.lowerAtomics()
	expandOperations(b)
	b.sweep()
	if cutIntegers(b) {
		b.sweep()
	}
	if b.sink() {
		b.sweep()
	}
	return b.f
}
