package gen

import (
	"slices"

	"misfold/compiler/ir"
)

// observeUnused stores each value that nothing uses to a place of its own, so that poison in one hides
// no other. A few stay dead. No load reads these places, so the machine need not know.
func (g *generator) observeUnused() {
	for f := range g.module.Definitions() {
		for _, p := range f.Params {
			if len(p.Users) == 0 && f != g.module.Funcs[0] && (p.Bits >= 4 || g.Flip()) {
				g.observe(ir.Before(f.Entry().First), p)
			}
		}
		for _, b := range f.Blocks {
			end := b.Last
			if end.Prev != nil && end.Prev.Flags.Has(ir.Tail|ir.MustTail) && end.Op == ir.OpRet && (len(end.Args) > 0 && end.Args[0] == end.Prev || end.Prev.Type.IsVoid()) {
				end = end.Prev
			}
			for v := range b.All() {
				if v == end {
					break
				}
				if len(v.Users) == 0 && g.Percent(97) {
					g.observe(ir.Before(end), v)
				}
			}
		}
	}
}

func (g *generator) observe(b ir.Builder, v *ir.Value) {
	t := v.Type
	switch {
	case t.IsVoid() || t.Scalar().IsPtr() || v.Op.IsPad():
		return
	case t.Kind == ir.StructKind && slices.ContainsFunc(t.Fields, func(field *ir.Type) bool { return !isByteSized(field) }):
		for i := range t.Fields {
			g.observe(b, b.ExtractValue(v, i))
		}
		return
	case t.IsVector() && t.Elem.IsInt() && !isByteSized(t.Elem) && t.Elem.Bits < 64:
		// Packed lanes share bytes, and so would share their poison.
		v = b.Cast(ir.OpSExt, v, t.WithScalar(ir.Int(int(8*layout.Size(t.Elem)))))
	}
	align := naturalAlign(v.Type)
	b.Store(v, g.placeFor(v.Type, align), align)
}

// placeFor is the address of some bytes that nothing else uses. For the built-in compiler several share a variable,
// since each variable costs every stage of a hunt about as much as two instructions.
func (g *generator) placeFor(t *ir.Type, align uint64) *ir.Value {
	const shared = 64 // bytes
	size := layout.StoreSize(t)
	if g.config.LLVM != 0 || size > shared/2 || t.IsAggregate() {
		own := g.addVariable("out", ir.Zero(t))
		own.Align = align
		return own.Ref
	}
	offset := ir.AlignUp(g.resultsEnd, align)
	if g.results == nil || offset+size > shared {
		g.results, offset = g.addVariable("out", ir.Zero(ir.Array(shared, ir.I8))), 0
	}
	g.results.Align, g.resultsEnd = max(g.results.Align, align), offset+size
	return ir.ConstOffset(g.results, offset)
}
