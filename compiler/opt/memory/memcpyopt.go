package memory

import (
	"misfold/compiler/analysis/alias"
	"misfold/compiler/analysis/memssa"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/pass"
)

// MemCpyOpt makes a copy skip the buffer in the middle: bytes that a memcpy brought there are taken from where
// they still are, and bytes that a memset put there are set again. That often leaves the buffer to dse.
// It also makes a memcpy of a memmove whose ends cannot overlap.
var MemCpyOpt = &pass.Pass{Stage: memcpyopt, OnFunc: runMemCpyOpt}

var (
	memcpyopt   = door.NewStage("memcpyopt", "shortens chains of memory copies")
	copyNothing = memcpyopt.Rewrite("no-op")
	copyOfCopy  = memcpyopt.Rewrite("copy-of-copy")
	copyOfFill  = memcpyopt.Rewrite("copy-of-memset")
	moveToCopy  = memcpyopt.Rewrite("memmove-to-memcpy")
)

type copyShortener struct {
	*pass.Context
	*memssa.Form
}

func runMemCpyOpt(c *pass.Context) {
	s := copyShortener{Context: c}
	for _, b := range c.Dom().Order {
		for v := range b.All() {
			if !alias.IsPlainMemIntrinsic(v) || !alias.IsCopy(v) || v.Intrinsic() == ir.MemCpyInline {
				continue
			}
			if s.Form == nil {
				s.Form = memssa.New(c.Func, c.Dom())
			}
			s.shorten(v)
		}
	}
}

func (s copyShortener) shorten(v *ir.Value) {
	from := s.Source(v)
	to, _ := s.Written(v)
	if distance, ok := from.Distance(to.Address); ok && distance == 0 || from.Size == 0 {
		if s.Allows(copyNothing) {
			v.Erase()
		}
		return
	}
	if earlier := s.Clobber(s.Before(v), from).Write; earlier != nil && alias.IsPlainMemIntrinsic(earlier) {
		written, _ := s.Written(earlier)
		if offset, ok := from.Within(written); ok {
			s.skipBuffer(v, earlier, offset)
		}
	}
	if v.Intrinsic() == ir.MemMove && !s.MayOverlap(s.Source(v), to) && s.Allows(moveToCopy) {
		retarget(v, ir.MemCpy, v.Args[2], edit.ArgAlign(v, 1, 0))
	}
}

// skipBuffer changes a copy that reads what an earlier intrinsic wrote, from an offset on.
func (s copyShortener) skipBuffer(v, earlier *ir.Value, offset int64) {
	if alias.IsFill(earlier) {
		if s.Allows(copyOfFill) {
			retarget(v, ir.MemSet, earlier.Args[2], 0)
		}
		return
	}
	origin := s.Source(earlier)
	if clobber := s.Clobber(s.Before(v), origin); clobber.Write == earlier || !s.Precedes(clobber, earlier) || !s.Allows(copyOfCopy) {
		return
	}
	retarget(v, ir.MemMove, ir.Before(v).Offset(earlier.Args[2], offset), edit.ArgAlign(earlier, 1, offset))
}

// retarget makes a memory intrinsic another, with another source. It is changed in place, so that memory SSA still knows it.
func retarget(v *ir.Value, id ir.Intrinsic, source *ir.Value, align uint64) {
	attrs := ir.AttrList{}.WithParam(0, alignedTo(edit.ArgAlign(v, 0, 0)))
	if align != 0 {
		attrs = attrs.WithParam(1, alignedTo(align))
	}
	v.Elem = ir.Signature(ir.Void, []*ir.Type{v.Args[1].Type, source.Type, v.Args[3].Type, ir.I1}, false)
	v.SetArg(0, v.Block.Func.Module.Declare(id, v.Elem).Ref)
	v.SetArg(2, source)
	v.SetAttrs(attrs)
	v.Flags &^= ir.Tail
	edit.DropMeta(v, "tbaa", "tbaa.struct", "alias.scope", "noalias")
}
