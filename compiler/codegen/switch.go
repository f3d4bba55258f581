package codegen

import (
	"cmp"
	"slices"

	"misfold/compiler/codegen/mir"
	"misfold/compiler/ir"
)

var jumpTableRewrite = stage.Rewrite("jump-table")

const (
	minTableRanges = 4
	maxTableWaste  = 8 // entries for each range
	maxChain       = 3 // tests in a row, before halving
)

// caseRange sends the values from low to high, signed, to one block.
type caseRange struct {
	low, high int64
	to        *ir.Block
}

// switchLowering builds a tree of compares, whose leaves are ranges or jump tables.
type switchLowering struct {
	*Selector
	tested    *ir.Value
	otherwise *ir.Block
}

// lowerSwitch replaces a switch, or an indirectbr, which is a switch on the numbers of blocks.
func (s *Selector) lowerSwitch(v *ir.Value) {
	from, tested, b := v.Block, v.Args[0], ir.Before(v)
	if len(v.Blocks) == 0 {
		from.KeepOnlyEdge(nil)
		return
	}
	if tested.Type.IsPtr() {
		tested = b.Cast(ir.OpPtrToInt, tested, s.word)
	}
	entrances := map[*ir.Block]*ir.Block{}
	entrance := func(to *ir.Block) *ir.Block {
		return memoized(&entrances, to, func() *ir.Block { return entranceFor(from, to) })
	}
	l := switchLowering{s, tested, entrance(v.Blocks[0])}
	var ranges []caseRange
	for i := 1; i < len(v.Blocks); i++ {
		var n int64
		if v.Op == ir.OpSwitch {
			n = v.Args[i].Int64()
		} else {
			n = s.blockNumber(v.Blocks[i])
		}
		if to := entrance(v.Blocks[i]); to != l.otherwise {
			ranges = append(ranges, caseRange{n, n, to})
		}
	}
	v.Erase()
	l.build(from, l.cluster(joinRanges(ranges)))
}

// entranceFor is a block that any number of branches may go to in place of the edges between two blocks.
func entranceFor(from, to *ir.Block) *ir.Block {
	if to.First.Op != ir.OpPhi {
		return to
	}
	entrance := from.Func.NewBlock("")
	ir.AtEnd(entrance).Br(to)
	for phi := range to.Phis() {
		phi.AddIncoming(phi.Incoming(from), entrance)
		for i := len(phi.Blocks) - 1; i >= 0; i-- {
			if phi.Blocks[i] == from {
				phi.RemoveEntry(i)
			}
		}
	}
	return entrance
}

func joinRanges(ranges []caseRange) []caseRange {
	slices.SortFunc(ranges, func(x, y caseRange) int { return cmp.Compare(x.low, y.low) })
	joined := ranges[:0]
	for _, r := range ranges {
		if last := len(joined) - 1; last >= 0 && joined[last].to == r.to && uint64(r.low-joined[last].high) <= 1 {
			joined[last].high = r.high
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// cluster groups ranges that lie close enough for a table. The others stand alone.
func (l switchLowering) cluster(ranges []caseRange) (clusters [][]caseRange) {
	for len(ranges) > 0 {
		n := 1
		for i := 1; i < len(ranges); i++ {
			// Look some way past the last dense prefix, since a sparse start may be made up for.
			span := uint64(ranges[i].high - ranges[0].low)
			if span < uint64(i+1)*maxTableWaste {
				n = i + 1
			} else if i > n+maxTableWaste {
				break
			}
		}
		if n < minTableRanges || !l.Allows(jumpTableRewrite) {
			n = 1
		}
		clusters, ranges = append(clusters, ranges[:n]), ranges[n:]
	}
	return clusters
}

func (l switchLowering) constant(n int64) *ir.Value { return ir.ConstInt(l.tested.Type, n) }

func (l switchLowering) build(at *ir.Block, clusters [][]caseRange) {
	f, b := at.Func, ir.AtEnd(at)
	switch half := len(clusters) / 2; {
	case len(clusters) == 0:
		b.Br(l.otherwise)
	case len(clusters) == 1:
		l.test(b, clusters[0], l.otherwise)
	case len(clusters) <= maxChain:
		rest := f.NewBlock("")
		l.test(b, clusters[0], rest)
		l.build(rest, clusters[1:])
	default:
		below, above := f.NewBlock(""), f.NewBlock("")
		b.CondBr(b.Cmp(ir.SLT, l.tested, l.constant(clusters[half][0].low)), below, above)
		l.build(below, clusters[:half])
		l.build(above, clusters[half:])
	}
}

func (l switchLowering) test(b ir.Builder, cluster []caseRange, miss *ir.Block) {
	low, high, hit := cluster[0].low, cluster[len(cluster)-1].high, cluster[0].to
	if low == high {
		b.CondBr(b.Cmp(ir.EQ, l.tested, l.constant(low)), hit, miss)
		return
	}
	index := l.tested
	if low != 0 {
		index = b.Binary(ir.OpAdd, index, l.constant(-low))
	}
	if len(cluster) > 1 {
		hit = l.table(index, cluster)
	}
	b.CondBr(b.Cmp(ir.ULE, index, l.constant(high-low)), hit, miss)
}

// table makes a block that ends in an indirectbr, whose operand is an index into its tableCases.
func (l switchLowering) table(index *ir.Value, cluster []caseRange) *ir.Block {
	b := ir.AtEnd(l.source.NewBlock(""))
	jump := b.New(ir.OpIndirectBr, ir.Void, b.Resize(ir.OpZExt, index, l.word))
	var cases []int
	succs := map[*ir.Block]int{}
	fill := func(end int64, to *ir.Block) {
		for int64(len(cases)) < end {
			cases = append(cases, memoized(&succs, to, func() int {
				jump.AddBlock(to)
				return len(jump.Blocks) - 1
			}))
		}
	}
	for _, r := range cluster {
		fill(r.low-cluster[0].low, l.otherwise)
		fill(r.high-cluster[0].low+1, r.to)
	}
	memoized(&l.tableCases, jump, func() []int { return cases })
	return b.Block
}

// jumpTable is a table in the pool, whose entries are filled in once the code is laid out.
type jumpTable struct {
	offset uint64
	block  *mir.Block
	cases  []int // each is one of the block's successors
}

func (s *Selector) jumpThroughTable(v *ir.Value) {
	symbol, section := s.pool()
	table := jumpTable{block: s.blocks[v.Block.ID], cases: s.tableCases[v]}
	table.offset = s.extend(section, 4*uint64(len(table.cases)), 4)
	s.tables = append(s.tables, table)
	base := s.addressIn(mir.Address{Origin: mir.AtSymbol, ID: symbol, Offset: int64(table.offset)})
	s.Emit(mir.Inst{Op: mir.JumpTable, Tmp: s.New(mir.Int), Src: mir.Srcs(s.Use(v.Args[0]), base)})
}
