package loop

import (
	"slices"

	"misfold/compiler/analysis"
	"misfold/compiler/analysis/alias"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/forward"
	"misfold/compiler/opt/pass"
)

// Idiom turns a counted loop that fills or copies an array, one element after the other, into memset or memcpy.
// The loop touches no other memory and cannot stop early, so the order of the bytes does not show.
// What is left of it only counts, and indvars removes that.
var Idiom = &pass.Pass{Stage: idiom, OnFunc: runIdiom}

var (
	idiom          = door.NewStage("loop-idiom", "turns loops into memset and memcpy")
	idiomCanonical = idiom.Rewrite("canonical-form")
	idiomFill      = idiom.Rewrite("memset")
	idiomCopy      = idiom.Rewrite("memcpy")
)

func runIdiom(c *pass.Context) {
	for _, name := range [...]string{"memset", "memcpy"} {
		if c.Func.Name == name || !analysis.KnowsBuiltin(c.Func, name) {
			return
		}
	}
	aliases := alias.New(c.Func)
	for _, l := range simpleLoops(c, idiomCanonical) {
		if count, ok := l.countdown(); ok && len(l.Blocks) == 1 && count.step.Bits == 1 {
			sweep{c, l, count}.replace(aliases)
		}
	}
}

// A sweep is a loop of one block whose counter goes up by one.
type sweep struct {
	*pass.Context
	simpleLoop
	count countdown
}

func (s sweep) replace(aliases *alias.Analysis) {
	var accesses []*ir.Value
	for v := range s.Header.All() {
		if !v.Op.IsPure() && v != s.Header.Last {
			accesses = append(accesses, v)
		}
	}
	if len(accesses) == 0 || slices.ContainsFunc(accesses, func(v *ir.Value) bool { return !s.walksArray(v) }) {
		return
	}
	switch store := accesses[len(accesses)-1]; {
	case store.Op != ir.OpStore:
	case len(accesses) == 1:
		if b := s.repeatedByte(store.Args[0]); b != nil && s.Allows(idiomFill) {
			s.call(ir.MemSet, store, b)
		}
	case len(accesses) == 2 && store.Args[0] == accesses[0]:
		load := accesses[0]
		if !aliases.MayOverlap(aliases.Around(load.Address()), aliases.Around(store.Address())) && s.Allows(idiomCopy) {
			s.call(ir.MemCpy, store, s.firstAddress(load))
		}
	}
}

// walksArray reports whether v loads or stores all of element i of an array, where i is the counter.
func (s sweep) walksArray(v *ir.Value) bool {
	if !v.IsSimpleAccess() {
		return false
	}
	gep, t := v.Address(), v.AccessType()
	return gep.Op == ir.OpGEP && len(gep.Args) == 2 && gep.Args[1] == s.count.phi && s.IsInvariant(gep.Args[0]) &&
		s.count.phi.Type == s.Layout.IndexType(gep.Type) && (forward.IsBits(t) || t.IsPtr()) &&
		!analysis.IsScalable(gep.Elem) && s.Layout.Size(gep.Elem) == s.Layout.StoreSize(t)
}

// repeatedByte is the byte of which a stored value consists, or nil.
func (s sweep) repeatedByte(v *ir.Value) *ir.Value {
	switch b := ir.ConstBits(ir.I8, v.Bits); {
	case v.Type == ir.I8 && s.IsInvariant(v):
		return v
	case v.IsZero() && v.Type.AddrSpace == 0, v.Op == ir.OpInt && ir.Same(v, forward.Repeat(ir.Builder{}, b, v.Type)):
		return b
	}
	return nil
}

func (s sweep) firstAddress(access *ir.Value) *ir.Value {
	gep := access.Address()
	return ir.Before(s.preheader.Last).GEP(gep.Elem, gep.Args[0], s.count.start)
}

func (s sweep) call(id ir.Intrinsic, store, source *ir.Value) {
	build, t := ir.Before(s.preheader.Last), s.count.phi.Type
	elements := build.Binary(ir.OpAdd, s.count.backEdges(build), ir.ConstInt(t, 1))
	bytes := build.Binary(ir.OpMul, elements, ir.ConstBits(t, s.Layout.StoreSize(store.AccessType())))
	build.Intrinsic(id, ir.Void, s.firstAddress(store), source, bytes, ir.Bool(false))
	operands := slices.Clone(store.Args)
	store.Erase()
	for _, operand := range operands {
		edit.EraseIfDead(operand)
	}
}
