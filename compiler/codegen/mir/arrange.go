package mir

import "slices"

// Loop is a cycle of blocks. They lie together, the header first.
type Loop struct {
	Parent       *Loop
	Header, Last *Block
	Innermost    bool

	members []*Block // its own blocks and the headers of its children, in reverse postorder
	exits   float32  // how many edges leave it for good
}

// Contains reports whether b lies in the loop. Every block lies in the nil loop.
func (l *Loop) Contains(b *Block) bool {
	return l == nil || l.Header.Index <= b.Index && b.Index <= l.Last.Index
}

const (
	tripsPerLoop = 8
	leastFreq    = 1.0 / 1024
	mostFreq     = 1 << 24
	coldOdds     = 1.0 / 1024
)

// Arrange orders the blocks, all of which must be reachable, so that likely edges fall through
// and each loop is in one piece. It also estimates how often each block and edge runs.
// The loops are only a guide to speed: those of an irreducible graph are approximate.
func (f *Func) Arrange() {
	if len(f.Blocks) == 1 {
		f.Blocks[0].Freq = 1
		return
	}
	order := f.reversePostorder()
	for i, b := range order {
		b.Index = i
	}
	findLoops(order)
	var outside, traps []*Block
	for _, b := range order {
		loop := b.Loop
		if loop != nil && loop.Header == b {
			loop = loop.Parent
		}
		switch {
		case loop != nil:
			loop.members = append(loop.members, b)
		case b.Index > 0 && b.traps():
			traps = append(traps, b)
		default:
			outside = append(outside, b)
		}
	}
	f.Blocks = f.Blocks[:0]
	f.place(outside, nil)
	f.place(traps, nil)
	f.estimate()
}

func (b *Block) traps() bool { return b.Last().Op == Trap }

func (e *Edge) odds() float32 {
	if e.To.traps() {
		return e.Odds * coldOdds
	}
	return e.Odds
}

// reversePostorder visits the likelier of two successors last, which places it first.
func (f *Func) reversePostorder() []*Block {
	type visit struct {
		block *Block
		left  int
	}
	order := make([]*Block, 0, len(f.Blocks))
	seen := make([]bool, len(f.Blocks))
	seen[0] = true
	stack := append(make([]visit, 0, 32), visit{f.Blocks[0], len(f.Blocks[0].Succs)})
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if top.left == 0 {
			order, stack = append(order, top.block), stack[:len(stack)-1]
			continue
		}
		top.left--
		succs, i := top.block.Succs, top.left
		if len(succs) == 2 && succs[1].odds() > succs[0].odds() {
			i = 1 - i
		}
		if to := succs[i].To; !seen[to.Index] {
			seen[to.Index] = true
			stack = append(stack, visit{to, len(to.Succs)})
		}
	}
	slices.Reverse(order)
	return order
}

// findLoops walks back from each retreating edge, inner loops first.
func findLoops(order []*Block) {
	var work []*Block
	for _, header := range slices.Backward(order) {
		for _, p := range header.Preds {
			if p.From.Index >= header.Index {
				work = append(work, p.From)
			}
		}
		if len(work) == 0 {
			continue
		}
		loop := &Loop{Header: header, Innermost: true}
		header.Loop = loop
		for len(work) > 0 {
			b := work[len(work)-1]
			if work = work[:len(work)-1]; b.Index < header.Index {
				continue
			}
			switch inner := b.Loop.outermost(); inner {
			case loop:
				continue
			case nil:
				b.Loop = loop
			default:
				inner.Parent, loop.Innermost, b = loop, false, inner.Header
			}
			for _, p := range b.Preds {
				work = append(work, p.From)
			}
		}
	}
}

func (l *Loop) outermost() *Loop {
	for l != nil && l.Parent != nil {
		l = l.Parent
	}
	return l
}

func (f *Func) place(blocks []*Block, within *Loop) {
	for _, b := range blocks {
		b.Index = len(f.Blocks)
		f.Blocks = append(f.Blocks, b)
		if b.Loop != within {
			f.place(b.Loop.members, b.Loop)
			b.Loop.Last = f.Blocks[len(f.Blocks)-1]
		}
	}
}

// loopLeft is the outermost loop that an edge leaves, or nil.
func loopLeft(from, to *Block) (left *Loop) {
	for l := from.Loop; !l.Contains(to); l = l.Parent {
		left = l
	}
	return left
}

// estimate lets what enters a block flow on along its edges. What enters a loop leaves it in equal shares.
func (f *Func) estimate() {
	for _, b := range f.Blocks {
		for _, e := range b.Succs {
			if left := loopLeft(b, e.To); left != nil && !e.To.traps() {
				left.exits++
			}
		}
	}
	f.Blocks[0].Freq = 1
	for _, b := range f.Blocks {
		if b.Loop != nil && b.Loop.Header == b {
			b.Freq *= tripsPerLoop
		}
		b.Freq = min(max(b.Freq, leastFreq), mostFreq)
		var staying float32
		for i := range b.Succs {
			if e := &b.Succs[i]; b.Loop.Contains(e.To) {
				staying += e.odds()
			}
		}
		for i := range b.Succs {
			e := &b.Succs[i]
			if left := loopLeft(b, e.To); left == nil {
				e.Freq = b.Freq * e.odds() / staying
			} else if !e.To.traps() {
				e.Freq = min(left.Header.Freq/tripsPerLoop/left.exits, b.Freq)
			}
			if e.To.Index > b.Index {
				e.To.Freq += e.Freq
			}
		}
	}
}
