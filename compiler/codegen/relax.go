package codegen

import "misfold/compiler/codegen/mir"

// gap is a place in the code for a jump or, if it goes nowhere, for the padding before a loop.
type gap struct {
	at    int
	jump  Jump
	to    *mir.Block
	form  int
	size  int
	shift int // the sum of the sizes up to and including this one
}

// label is where a block starts: at an offset in the code without its gaps, and after so many of those.
type label struct{ at, gaps int }

func (e *Emitter) offsetOf(b *mir.Block) int {
	l := e.labels[b.Index]
	if l.gaps == 0 {
		return l.at
	}
	return l.at + e.gaps[l.gaps-1].shift
}

func (e *Emitter) distance(g *gap) int64 { return int64(e.offsetOf(g.to) - (g.at + g.shift - g.size)) }

func (e *Emitter) forms(g *gap) []JumpForm {
	if g.jump.Always {
		return e.target.Encoding.Unconditional
	}
	return e.target.Encoding.Conditional
}

// parting is how much padding must follow the jump in gap i.
func (e *Emitter) parting(i int) int {
	g, isTransfer := &e.gaps[i], e.target.Encoding.IsTransfer
	if isTransfer != nil && !g.jump.Always && (i+1 < len(e.gaps) && e.gaps[i+1].at == g.at || isTransfer(e.Code[g.at:])) {
		return 4
	}
	return 0
}

// relax starts each jump in its shortest form, and lengthens those that fall short until none does.
func (e *Emitter) relax() {
	for grew := true; grew; {
		shift := 0
		for i := range e.gaps {
			g := &e.gaps[i]
			if g.to == nil {
				g.size = -(g.at + shift) & (e.target.Encoding.LoopAlign - 1)
			} else {
				g.size = e.forms(g)[g.form].Size + e.parting(i)
			}
			shift += g.size
			g.shift = shift
		}
		grew = false
		for i := range e.gaps {
			if g := &e.gaps[i]; g.to != nil && e.lengthen(g) {
				grew = true
			}
		}
	}
}

func (e *Emitter) lengthen(g *gap) bool {
	forms, distance := e.forms(g), e.distance(g)
	if reach := forms[g.form].Reach; -reach <= distance && distance < reach {
		return false
	}
	if g.form++; g.form == len(forms) {
		e.unit.refuse("a function too large for its jumps")
	}
	return true
}

// fillGaps writes the code again, with its jumps and padding.
func (e *Emitter) fillGaps() {
	bare, relocs, done := e.Code, e.Relocs, 0
	e.Code, e.spare = e.spare[:0], bare
	copyUpTo := func(end int) {
		for ; len(relocs) > 0 && int(relocs[0].Offset) < end; relocs = relocs[1:] {
			relocs[0].Offset += uint64(len(e.Code) - done)
		}
		e.Code, done = append(e.Code, bare[done:end]...), end
	}
	for i := range e.gaps {
		g := &e.gaps[i]
		if copyUpTo(g.at); g.to == nil {
			e.target.Encoding.Pad(e, g.size)
		} else {
			e.target.Encoding.Jump(e, g.jump, g.form, e.distance(g))
			if rest := g.size - e.forms(g)[g.form].Size; rest > 0 {
				e.target.Encoding.Pad(e, rest)
			}
		}
		if len(e.Code) != g.at+g.shift {
			e.Fail("a jump or padding of another size than it promised")
		}
	}
	copyUpTo(len(bare))
}
