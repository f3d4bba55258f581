package interp

import (
	"misfold/compiler/ir"
	"misfold/compiler/ir/slab"
)

// Evaluator computes single instructions as a source run would. It has no memory, so its pointers are bare addresses.
type Evaluator struct {
	machine machine
	results slab.Slab[Word]
}

// NewEvaluator makes an Evaluator. It serves one goroutine at a time.
func NewEvaluator(layout *ir.Layout) *Evaluator {
	return &Evaluator{machine: machine{alu: alu{memory: &memory{layout: layout}}}}
}

// Release lets other evaluators have the memory of the values that this one gave.
func (e *Evaluator) Release() {
	e.results.Release()
	m := &e.machine
	m.alu = alu{memory: m.memory, scratch: m.scratch, wide: m.wide}
}

// Eval computes a pure instruction, or a call of a pure intrinsic with its attributes, which need not be in a block.
// The values stand for v.Args, or for v.CallArgs(). The ending is Returned, Undefined, Inconclusive or Unsupported.
func (e *Evaluator) Eval(v *ir.Value, args ...Value) (Value, Ending) {
	if !Fits(v.Type) {
		return Value{}, Unsupported
	}
	m, out := &e.machine, Value{v.Type, e.results.Take(&wordPool, wordCount(v.Type))}
	m.scratch = m.scratch[:0]
	if stopped := catch(func() { m.evaluateInstr(v, out, args) }); stopped != nil {
		return Value{}, stopped.ending
	}
	return out, Returned
}

func (m *machine) evaluateInstr(v *ir.Value, out Value, args []Value) {
	k := m.operationOf(v)
	if v.Op.IsPure() && v.Op != ir.OpPhi {
		m.pure(&k, v, out, args)
		return
	}
	callee := v.Callee()
	if callee == nil {
		unsupported(v.Op.String())
	}
	m.args = m.args[:0]
	for i, arg := range args {
		m.args = append(m.args, m.temporary(arg))
		m.applyAttrs(m.args[i], "an argument", v.Attrs().Param(i), callee.Attrs.Param(i))
	}
	if !m.pureIntrinsic(&k, v, out, m.args) {
		unsupported("a call that is not pure")
	}
	m.applyAttrs(out, "a result", v.Attrs().Ret, callee.Attrs.Ret)
	m.applyLoadMetadata(v, out)
}
