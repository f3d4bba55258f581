package feedback

import (
	"slices"
	"strings"

	"misfold/compiler/ir"
)

// kind is an instruction without its operands and exact type.
type kind struct {
	op        ir.Op
	intrinsic ir.Intrinsic
	class     uint8
}

func kindOf(v *ir.Value) kind {
	t := v.Type
	if (t.IsVoid() || v.Op == ir.OpICmp || v.Op == ir.OpFCmp) && len(v.Args) > 0 {
		t = v.Args[0].Type
	}
	class := uint8(t.Scalar().Kind) << 3
	if t.IsVector() {
		class |= 1
	}
	if t.Scalar() == ir.Int(1) {
		class |= 2
	}
	if v.Flags != 0 {
		class |= 4
	}
	return kind{v.Op, v.Intrinsic(), class}
}

func (k kind) operation() uint64 { return uint64(k.op)<<8 | uint64(k.intrinsic) }
func (k kind) number() uint64    { return k.operation()<<8 | uint64(k.class) }

// census counts the instructions of a module by kind. A negative weight takes them off.
type census map[kind]int

func (c census) count(m *ir.Module, weight int) census {
	for f := range m.Definitions() {
		for v := range f.All() {
			c[kindOf(v)] += weight
		}
	}
	return c
}

// contents adds the events of a code generator that tells nothing: what it was given.
func contents(events []Event, target string, m *ir.Module) []Event {
	for k := range (census{}).count(m, 1) {
		events = append(events, hash(0).withText(target).with(k.number()).event())
	}
	return events
}

// effects adds the events of a pass that made one module of another.
func effects(events []Event, pass string, before, after *ir.Module) []Event {
	// Pairs say something only if the change is small enough for the one to have become the other.
	const mostPairs = 6
	var gone, come []kind
	start := hash(0).withText(pass)
	for k, change := range (census{}).count(before, -1).count(after, 1) {
		if change < 0 {
			gone, events = append(gone, k), append(events, start.with(0).with(k.number()).event())
		} else if change > 0 {
			come, events = append(come, k), append(events, start.with(1).with(k.number()).event())
		}
	}
	if len(gone)*len(come) <= mostPairs {
		for _, from := range gone {
			for _, to := range come {
				events = append(events, start.with(from.operation()).with(to.operation()).event())
			}
		}
	}
	return events
}

// outline is the same for a module that a pass has left alone, and all but never for one that it has changed.
func outline(m *ir.Module) (sum hash) {
	attributes := func(h hash, a ir.AttrList) hash {
		return h.with(uint64(len(a.Func) + len(a.Ret) + len(slices.Concat(a.Params...))))
	}
	for f := range m.Definitions() {
		h := attributes(hash(0), f.Attrs)
		for v := range f.All() {
			flags := v.Flags
			if flags.Has(ir.InBounds) {
				flags |= ir.NUSW // which LLVM then does not print
			}
			h = attributes(h.with(kindOf(v).number()).with(uint64(v.Pred)).with(uint64(flags)), v.Attrs()).with(uint64(len(v.Users)))
			for _, arg := range v.Args {
				// LLVM spells a constant with members in its own way, whatever the pass.
				if !arg.IsConst() || !arg.Type.IsAggregate() && !arg.Type.IsVector() {
					h = h.with(uint64(arg.Op)).with(arg.Bits)
				}
			}
		}
		sum += h
	}
	return sum
}

// severalPasses stands for a pipeline in which the work of one pass cannot be told from another's.
const severalPasses = "several passes"

// passOf is the name of the one pass in a pipeline, or of a standard level.
func passOf(pipeline string) string {
	if strings.Contains(pipeline, ",") {
		return severalPasses
	}
	name := strings.TrimRight(pipeline[strings.LastIndex(pipeline, "(")+1:], ")")
	if !strings.HasPrefix(name, "default<") {
		name, _, _ = strings.Cut(name, "<")
	}
	return name
}
