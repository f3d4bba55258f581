package instcombine

import (
	"slices"

	"misfold/compiler/ir"
	"misfold/compiler/opt/fold"
)

var (
	extractSource    = stage.Rewrite("extract-from-source")
	extractScalarize = stage.Rewrite("extract-scalarize")
	insertOverwrites = stage.Rewrite("insert-overwrites")
	lanesGathered    = stage.Rewrite("gather-lanes")
	shuffleOneSource = stage.Rewrite("shuffle-one-source")
	shuffleToScalar  = stage.Rewrite("shuffle-to-scalar")

	sliceEndianness = stage.Plant("shuffle-endianness", "a shuffle that is bitcast to a scalar is taken from the low bits' end, also on a big-endian target")
)

func laneNumber(lane int) *ir.Value { return ir.ConstInt(ir.I64, int64(lane)) }

// extractFromSource reads a lane from where inserts and shuffles took it.
func (c *combiner) extractFromSource(v *ir.Value) bool {
	lane, ok := fold.LaneIndex(v)
	if !ok {
		return false
	}
	source, lane := fold.TraceLane(v.Args[0], lane)
	return lane >= 0 && source != v.Args[0] && c.Allows(extractSource) &&
		c.replace(v, ir.Before(v).ExtractElement(source, laneNumber(lane)))
}

// scalarize computes only the lane that is read, if one operand has it at hand.
func (c *combiner) scalarize(v *ir.Value) bool {
	vector := v.Args[0]
	lane, ok := fold.LaneIndex(v)
	if !ok || !vector.HasOneUse() || !vector.Op.IsBinary() && vector.Op != ir.OpICmp && vector.Op != ir.OpFCmp {
		return false
	}
	atHand := func(arg *ir.Value) bool {
		_, from := fold.TraceLane(arg, lane)
		return from < 0
	}
	if !slices.ContainsFunc(vector.Args, atHand) || !c.Allows(extractScalarize) {
		return false
	}
	b := ir.Before(v)
	scalar := b.New(vector.Op, v.Type, b.ExtractElement(vector.Args[0], v.Args[1]), b.ExtractElement(vector.Args[1], v.Args[1]))
	scalar.Pred, scalar.Flags = vector.Pred, vector.Flags
	return c.replace(v, scalar)
}

func (c *combiner) skipOverwritten(v *ir.Value) bool {
	inner := v.Args[0]
	return inner.Op == ir.OpInsertElement && v.Args[2].Op == ir.OpInt && ir.Same(inner.Args[2], v.Args[2]) &&
		c.Allows(insertOverwrites) && c.setArg(v, 0, inner.Args[0])
}

// gatherLanes makes one shuffle of a chain of inserts, extracts and shuffles that draws on one or two vectors.
// Shuffles alone are merged only if they draw on one, since a target may do a mask of two badly.
func (c *combiner) gatherLanes(v *ir.Value) bool {
	const maxLanes = 64
	if v.Type.Scalable || v.Type.Len > maxLanes || !endsChain(v) {
		return false
	}
	var sources []*ir.Value
	mask := make([]int, v.Type.Len)
	for i := range mask {
		from, lane := origin(v, i)
		if mask[i] = -1; from.Op == ir.OpPoison {
			continue
		}
		if !slices.Contains(sources, from) {
			sources = append(sources, from)
		}
		if lane < 0 || from == v || len(sources) > 2 || from.Type != sources[0].Type || from.Type.Scalable {
			return false
		}
		mask[i] = slices.Index(sources, from)*from.Type.Len + lane
	}
	if len(sources) == 0 || v.Op == ir.OpShuffleVector && (len(sources) > 1 || slices.Contains(v.Args, sources[0])) || !c.Allows(lanesGathered) {
		return false
	}
	sources = append(sources, ir.Poison(sources[0].Type))
	return c.replace(v, ir.Before(v).Shuffle(sources[0], sources[1], mask))
}

func endsChain(v *ir.Value) bool {
	if v.Op == ir.OpShuffleVector {
		return v.Args[0].Op == ir.OpShuffleVector || v.Args[0].Op == ir.OpInsertElement
	}
	return v.Args[1].Op == ir.OpExtractElement && (!v.HasOneUse() || v.Users[0].Op != ir.OpInsertElement)
}

// origin is TraceLane, which also goes through one extractelement.
func origin(vector *ir.Value, lane int) (*ir.Value, int) {
	from, lane := fold.TraceLane(vector, lane)
	if lane < 0 && from.Op == ir.OpExtractElement {
		if lane, ok := fold.LaneIndex(from); ok {
			return from.Args[0], lane
		}
	}
	return from, lane
}

// dropUnreadOperand gives a shuffle that reads one vector that vector first, and poison second.
func (c *combiner) dropUnreadOperand(v *ir.Value) bool {
	x, y, lanes := v.Args[0], v.Args[1], v.Args[0].Type.Len
	readsX := slices.ContainsFunc(v.Indices(), func(from int) bool { return 0 <= from && from < lanes })
	readsY := slices.ContainsFunc(v.Indices(), func(from int) bool { return from >= lanes })
	if y.Op == ir.OpPoison || v.Type.Scalable || readsX && readsY && x != y || !c.Allows(shuffleOneSource) {
		return false
	}
	if !readsX {
		x = y
	}
	mask := slices.Clone(v.Indices())
	for i, from := range mask {
		if from >= lanes {
			mask[i] -= lanes
		}
	}
	return c.replace(v, ir.Before(v).Shuffle(x, ir.Poison(x.Type), mask))
}

// extractSlice turns the bitcast to a scalar of an aligned run of lanes into a lane of a bitcast.
// Vectors of both lane sizes number their lanes from the same end, whichever end the target starts at.
func (c *combiner) extractSlice(v *ir.Value) bool {
	shuffle := v.Args[0]
	if shuffle.Op != ir.OpShuffleVector || !shuffle.HasOneUse() || v.Type.IsVector() || !isPlain(v.Type) || !isPlain(shuffle.Type) {
		return false
	}
	mask, lanes := shuffle.Indices(), shuffle.Args[0].Type.Len
	if mask[0] < 0 || mask[0]%len(mask) != 0 || lanes%len(mask) != 0 {
		return false
	}
	for i, from := range mask {
		if from >= 0 && from != mask[0]+i {
			return false
		}
	}
	if !c.Allows(shuffleToScalar) {
		return false
	}
	count, lane := lanes/len(mask), mask[0]%lanes/len(mask)
	if c.Planted(sliceEndianness) && c.Layout.BigEndian {
		lane = count - 1 - lane
	}
	b := ir.Before(v)
	return c.replace(v, b.ExtractElement(b.Cast(ir.OpBitCast, shuffle.Args[mask[0]/lanes], ir.Vector(count, v.Type)), laneNumber(lane)))
}
