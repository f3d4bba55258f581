package refine

import (
	"math"
	"slices"
	"strings"

	"misfold/compiler/ir"
	"misfold/interp"
	"misfold/interp/libc"
)

// survey is what some functions, and all that they reach, suggest about good inputs.
type survey struct {
	layout   *ir.Layout
	integers []int64
	floats   []float64
	loaded   []*ir.Type // scalars that come from memory
	variadic []*ir.Type // that va_arg asks for
	extent   uint64     // the most bytes that one access or one constant offset spans

	variables []*ir.Global // whose content the caller decides
	named     []*ir.Global // that a pointer from outside may point at
	callees   []string     // that metadata names

	touchesMemory, movesBlocks, loadsPointers, observes, unwinds bool
	narrowPointers                                               bool // some pointer is too narrow for the usual addresses and sizes
}

const (
	mostConstants = 256
	largestExtent = 1 << 16
)

func surveyOf(funcs []*ir.Func) *survey {
	s := &survey{layout: funcs[0].Module.Layout}
	var mentioned []string
	for _, f := range funcs {
		reached := f.Module.Reachable(f.Global)
		for g := range f.Module.All() {
			if reached[g.ID] && g.Func != nil {
				s.function(g.Func)
			}
			if reached[g.ID] && g != f.Global {
				mentioned = appendNew(mentioned, g.Name)
			}
		}
		s.unwinds = s.unwinds || f.Attrs.Func.Has(ir.NoUnwind) != funcs[0].Attrs.Func.Has(ir.NoUnwind)
	}
	for _, name := range append(mentioned, s.callees...) {
		if g := funcs[0].Module.Lookup(name); g != nil && isInAll(g, funcs[1:]) {
			s.global(g)
		}
	}
	return s
}

func isInAll(g *ir.Global, funcs []*ir.Func) bool {
	return !slices.ContainsFunc(funcs, func(f *ir.Func) bool {
		twin := f.Module.Lookup(g.Name)
		return twin == nil || twin.Linkage.IsLocal() || twin.Constant != g.Constant
	})
}

func (s *survey) global(g *ir.Global) {
	if _, isStream := libc.StreamNamed(g.Name); g.Name == "" || g.Linkage.IsLocal() || g.Linkage == ir.Appending || isStream {
		return
	}
	if g.Kind == ir.Variable && (!g.Constant || g.IsDeclaration() || g.Linkage.IsInterposable()) {
		s.variables = append(s.variables, g)
	}
	if g.Kind == ir.Variable || g.Func != nil && interp.IsObserver(g.Func) {
		s.named = append(s.named, g)
	}
}

func (s *survey) function(f *ir.Func) {
	s.attributes(f.Attrs)
	for v := range f.All() {
		for _, arg := range v.Args {
			s.constant(arg)
			s.pointerType(arg.Type)
		}
		s.pointerType(v.Type)
		if ranges := v.Meta("range"); ranges != nil {
			for _, op := range ranges.Ops {
				s.constant(op.Value)
			}
		}
		switch v.Op {
		case ir.OpLoad, ir.OpStore, ir.OpCmpXchg, ir.OpAtomicRMW:
			s.access(v.AccessType(), v.Op != ir.OpStore)
		case ir.OpVAArg:
			s.variadic = append(s.variadic, v.Type)
			s.access(ir.Ptr, true)
		case ir.OpGEP:
			s.offset(v)
		case ir.OpCall, ir.OpInvoke:
			s.call(v)
		}
	}
}

func (s *survey) pointerType(t *ir.Type) {
	s.narrowPointers = s.narrowPointers || t.Scalar().IsPtr() && s.layout.IndexBits(t.Scalar().AddrSpace) < 32
}

func (s *survey) call(v *ir.Value) {
	s.attributes(v.Attrs())
	if list := v.Meta("callees"); list != nil {
		for _, op := range list.Ops {
			if op != nil && op.Value != nil && op.Value.Global() != nil {
				s.callees = append(s.callees, op.Value.Global().Name)
			}
		}
	}
	callee := v.Callee()
	s.observes = s.observes || callee == nil || interp.IsObserver(callee)
	s.movesBlocks = s.movesBlocks || ir.MemCpy <= v.Intrinsic() && v.Intrinsic() <= ir.MemSetInline ||
		callee != nil && callee.Intrinsic == ir.NotIntrinsic && strings.HasPrefix(callee.Name, "mem")
	s.unwinds = s.unwinds || v.Op == ir.OpInvoke
	if slices.ContainsFunc(v.CallArgs(), func(arg *ir.Value) bool { return arg.Type.Scalar().IsPtr() }) {
		s.touchesMemory = true
	}
}

func (s *survey) attributes(list ir.AttrList) {
	for _, attrs := range append([]ir.Attrs{list.Ret}, list.Params...) {
		for _, a := range attrs {
			for _, bound := range a.Bounds {
				s.constant(bound)
			}
			if a.Name == ir.Dereferenceable || a.Name == ir.DereferenceableOrNull {
				s.span(a.Int)
			} else if a.Type != nil && a.Type.Kind != ir.FuncKind {
				s.span(s.layout.Size(a.Type))
			}
		}
	}
}

func (s *survey) span(bytes uint64) {
	if bytes <= largestExtent {
		s.extent = max(s.extent, bytes)
	}
}

func (s *survey) offset(gep *ir.Value) {
	if size := s.layout.Size(gep.Elem); len(gep.Args) > 1 {
		s.span(size)
		if index := gep.Args[1].Uniform(); index != nil {
			s.span(size * uint64(max(index.Int64(), -index.Int64())))
		}
	}
}

func (s *survey) access(t *ir.Type, reads bool) {
	s.touchesMemory = true
	if s.span(s.layout.StoreSize(t)); !reads {
		return
	}
	for t.IsAggregate() && t.NumElements() > 0 {
		t = t.Element(0)
	}
	if t = t.Scalar(); t.IsPtr() {
		s.loadsPointers = true
	} else if t.Bits > 0 && t.Bits <= 128 {
		s.loaded = appendNew(s.loaded, t)
	}
}

func appendNew[T comparable](list []T, x T) []T {
	if len(list) >= mostConstants || slices.Contains(list, x) {
		return list
	}
	return append(list, x)
}

func (s *survey) constant(c *ir.Value) {
	switch {
	case c == nil || !c.IsConst():
	case c.Op == ir.OpInt && c.Type != ir.I1:
		s.integers = appendNew(s.integers, c.Int64())
	case c.Op == ir.OpFloat && c.Type.Bits <= 64:
		if x := interp.Bits(c.Type, c.Bits).Float(); !math.IsNaN(x) {
			s.floats = appendNew(s.floats, x)
		}
	default:
		for _, arg := range c.Args {
			s.constant(arg)
		}
	}
}
