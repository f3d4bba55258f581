package fold

import (
	"slices"

	"misfold/compiler/analysis/apint"
	"misfold/compiler/ir"
)

// maxChain bounds a walk through inserts and shuffles.
const maxChain = 64

func insertedMember(extract *ir.Value) *ir.Value {
	from, path := extract.Args[0], extract.Indices()
	for n := 0; from.Op == ir.OpInsertValue && n < maxChain; n++ {
		switch shared := min(len(path), len(from.Indices())); {
		case !slices.Equal(path[:shared], from.Indices()[:shared]):
			from = from.Args[0]
		case shared < len(from.Indices()):
			return nil
		case shared == len(path):
			return from.Args[1]
		default:
			from, path = from.Args[1], path[shared:]
		}
	}
	return member(from, path)
}

// unchangedByInsert sees that what is inserted is poison, or is there already.
func unchangedByInsert(insert *ir.Value) *ir.Value {
	into, part := insert.Args[0], insert.Args[1]
	switch {
	case insert.Op == ir.OpInsertElement && isOutOfRange(insert.Args[2], insert.Type):
		return ir.Poison(insert.Type)
	case part.Op == ir.OpPoison,
		insert.Op == ir.OpInsertValue && part.Op == ir.OpExtractValue && part.Args[0] == into && slices.Equal(part.Indices(), insert.Indices()),
		insert.Op == ir.OpInsertElement && part.Op == ir.OpExtractElement && part.Args[0] == into && ir.Same(part.Args[1], insert.Args[2]):
		return into
	}
	return nil
}

func isOutOfRange(index *ir.Value, vector *ir.Type) bool {
	n, ok := apint.Of(index)
	return index.Op == ir.OpPoison || ok && !vector.Scalable && n.Clamp(vector.Len) == vector.Len
}

// LaneIndex is the constant index of an extractelement or an insertelement, if it is sure to be in range.
func LaneIndex(v *ir.Value) (lane int, ok bool) {
	n, ok := apint.Of(v.Args[len(v.Args)-1])
	lanes := v.Args[0].Type.Len
	return n.Clamp(lanes), ok && n.Clamp(lanes) < lanes
}

// TraceLane follows a lane back through inserts and shuffles. It ends at a scalar, with lane -1, or at a lane of a vector.
func TraceLane(vector *ir.Value, lane int) (*ir.Value, int) {
	for range maxChain {
		switch {
		case vector.Op == ir.OpInsertElement:
			at, ok := LaneIndex(vector)
			if !ok {
				return vector, lane
			}
			if at == lane {
				return vector.Args[1], -1
			}
			vector = vector.Args[0]
		case vector.Op == ir.OpShuffleVector:
			from, lanes := vector.Indices()[lane], vector.Args[0].Type.Len
			if from < 0 {
				return ir.Poison(vector.Type.Elem), -1
			}
			vector, lane = vector.Args[from/lanes], from%lanes
		case vector.Element(lane) != nil:
			return vector.Element(lane), -1
		default:
			return vector, lane
		}
	}
	return vector, lane
}

func extractedLane(extract *ir.Value) *ir.Value {
	if isOutOfRange(extract.Args[1], extract.Args[0].Type) {
		return ir.Poison(extract.Type)
	}
	if lane, ok := LaneIndex(extract); ok {
		if scalar, lane := TraceLane(extract.Args[0], lane); lane < 0 {
			return scalar
		}
	}
	return extract.Args[0].Uniform()
}

// unshuffled is the vector whose lanes a shuffle, with what feeds it, leaves in their places.
func unshuffled(shuffle *ir.Value) *ir.Value {
	if shuffle.Type.Scalable {
		return nil
	}
	var source *ir.Value
	for i := range shuffle.Type.Len {
		switch from, lane := TraceLane(shuffle, i); {
		case from.Op == ir.OpPoison:
		case lane != i || from.Type != shuffle.Type || source != nil && from != source:
			return nil
		default:
			source = from
		}
	}
	if source == nil {
		return ir.Poison(shuffle.Type)
	}
	return source
}
