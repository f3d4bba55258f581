package legalize

import (
	"math/bits"

	"misfold/compiler/ir"
)

// laneBytes is the distance between the lanes of a vector in memory, or zero if they are not whole bytes.
func (e *expander) laneBytes(t *ir.Type) uint64 {
	if width := e.layout.BitSize(t.Scalar()); width%8 == 0 {
		return uint64(width / 8)
	}
	return 0
}

func (e *expander) loadGroup(t *ir.Type, p place) *group {
	if e.isPackable(t) {
		return e.ofRegisters(t, e.loadRegisters(t, p))
	}
	scalars := e.list(countScalars(t))[:0]
	e.eachLeaf(t, 0, func(leaf *ir.Type, offset uint64) {
		stride := e.laneBytes(leaf)
		if stride == 0 {
			packed := e.load(ir.Int(e.layout.BitSize(leaf)), p.plus(offset))
			scalars = append(scalars, e.fromInteger(packed, leaf).scalars...)
			return
		}
		for i := range uint64(leaf.Lanes()) {
			scalars = append(scalars, e.load(leaf.Scalar(), p.plus(offset+i*stride)))
		}
	})
	return e.ofScalars(t, scalars...)
}

func (e *expander) storeGroup(g *group, p place) {
	if g.registers != nil && e.isPackable(g.t) {
		e.storeRegisters(g, p)
		return
	}
	rest := e.lanes(g)
	e.eachLeaf(g.t, 0, func(leaf *ir.Type, offset uint64) {
		lanes, stride := rest[:leaf.Lanes()], e.laneBytes(leaf)
		rest = rest[len(lanes):]
		if stride == 0 {
			lanes = e.listOf(e.toInteger(e.ofScalars(leaf, lanes...)))
		}
		for i, lane := range lanes {
			e.store(lane, p.plus(offset+uint64(i)*stride))
		}
	})
}

// storeInOrder does a store instruction. Its pieces stand where it stood, among the other accesses.
func (e *expander) storeInOrder(g *group, p place) {
	if e.door.Planted(plantStoreOrder) && g.t.IsVector() && g.registers == nil {
		for next := e.at.Next; !next.Op.IsTerminator(); next = next.Next {
			if next.Op == ir.OpLoad || next.Op == ir.OpStore {
				defer e.moveTo(e.moveTo(next.Next))
				break
			}
		}
	}
	e.storeGroup(g, p)
}

// eachChunk covers size bytes with powers of two, none over the limit, the largest first.
func eachChunk(size, limit int, visit func(offset, bytes int)) {
	for offset := 0; offset < size; {
		bytes := min(limit, 1<<(bits.Len(uint(size-offset))-1))
		visit(offset, bytes)
		offset += bytes
	}
}

const registerBytes = registerBits / 8

// loadRegisters reads exactly the bytes of a packable vector, however little of the last register they fill.
func (e *expander) loadRegisters(t *ir.Type, p place) []*ir.Value {
	register := registerOf(t.Elem)
	registers := e.generate(countRegisters(t), func(int) *ir.Value { return ir.Zero(register) })
	eachChunk(int(e.layout.StoreSize(t)), registerBytes, func(offset, bytes int) {
		r, at := &registers[offset/registerBytes], p.plus(uint64(offset))
		if bytes == registerBytes {
			*r = e.load(register, at)
			return
		}
		chunk := e.load(ir.Int(8*bytes), at)
		*r = e.reinterpret(e.insert(e.reinterpret(*r, registerOf(chunk.Type)), chunk, offset%registerBytes/bytes), register)
	})
	return registers
}

func (e *expander) storeRegisters(g *group, p place) {
	eachChunk(int(e.layout.StoreSize(g.t)), registerBytes, func(offset, bytes int) {
		chunk := g.registers[offset/registerBytes]
		if bytes < registerBytes {
			chunk = e.extract(e.reinterpret(chunk, registerOf(ir.Int(8*bytes))), offset%registerBytes/bytes)
		}
		e.store(chunk, p.plus(uint64(offset)))
	})
}

// argumentPlace is the memory behind pointer argument i of a call.
func (e *expander) argumentPlace(call *ir.Value, i int, address *ir.Value) place {
	p := place{base: address, align: 1}
	if align := call.ParamAttr(i, ir.AlignAttr); align != nil {
		p.align = max(align.Int, 1)
	}
	return p
}

const (
	maxInlineAccesses = 8    // loads or stores of a register's size that may stand for a call of memcpy or memset
	maxDemandedInline = 4096 // bytes; beyond it even the .inline intrinsics make a call
)

// memoryIntrinsic does memcpy, memmove and memset.
func (e *expander) memoryIntrinsic(call *ir.Value) {
	id, args := call.Intrinsic(), e.each(call.CallArgs(), e.scalar)
	to, size := e.argumentPlace(call, 0, args[0]), args[2]
	if !args[3].IsZero() {
		to.flags = ir.Volatile
	}
	sets, widest := id == ir.MemSet || id == ir.MemSetInline, e.word.Bits/8
	if e.rules.Vectors && (!sets || args[1].IsConst()) {
		widest = registerBytes
	}
	demanded := (id == ir.MemCpyInline || id == ir.MemSetInline) && size.Bits <= maxDemandedInline
	inline := size.Op == ir.OpInt && (demanded || size.Bits <= uint64(maxInlineAccesses*widest) && e.door.Allows(inlineMemory))
	switch {
	case inline && sets:
		e.fillInline(to, args[1], int(size.Bits), widest)
	case inline:
		from := e.argumentPlace(call, 1, args[1])
		from.flags = to.flags
		e.copyInline(to, from, int(size.Bits), widest)
	case sets:
		e.libcall("memset", ir.Ptr, args[0], e.zext(args[1], ir.I32), e.zext(size, e.word))
	case id == ir.MemMove:
		e.libcall("memmove", ir.Ptr, args[0], args[1], e.zext(size, e.word))
	default:
		e.libcall("memcpy", ir.Ptr, args[0], args[1], e.zext(size, e.word))
	}
}

func chunkType(bytes int) *ir.Type {
	if bytes == registerBytes {
		return registerOf(ir.I8)
	}
	return ir.Int(8 * bytes)
}

// copyInline loads everything before it stores anything, so the two places may overlap.
func (e *expander) copyInline(to, from place, size, widest int) {
	var chunks []*ir.Value
	eachChunk(size, widest, func(offset, bytes int) {
		chunks = append(chunks, e.load(chunkType(bytes), from.plus(uint64(offset))))
	})
	for _, chunk := range chunks {
		e.store(chunk, to)
		to = to.plus(e.layout.StoreSize(chunk.Type))
	}
}

func (e *expander) fillInline(to place, fill *ir.Value, size, widest int) {
	word := e.mul(e.zext(fill, e.word), repeatedByte(e.word, 1))
	eachChunk(size, widest, func(offset, bytes int) {
		if t := chunkType(bytes); t.IsVector() {
			e.store(ir.Splat(t, fill), to.plus(uint64(offset)))
		} else {
			e.store(e.trunc(word, t), to.plus(uint64(offset)))
		}
	})
}

// maskedAccess does the masked intrinsics with no branch: a lane that is off goes to a spare slot instead.
func (e *expander) maskedAccess(call *ir.Value) *group {
	id, args := call.Intrinsic(), call.CallArgs()
	stores := call.Type.IsVoid()
	pointerArg, data := 0, args[len(args)-1]
	if stores {
		pointerArg, data = 1, args[0]
	}
	pointers, mask, lanes := e.scalarsOf(args[pointerArg]), e.scalarsOf(args[pointerArg+1]), e.scalarsOf(data)
	stride, spare := e.laneBytes(data.Type), e.stackSlot(data.Type.Elem).base
	if stride == 0 && id != ir.MaskedGather && id != ir.MaskedScatter {
		e.refuse(id.String() + " of " + data.Type.String())
	}
	address := pointers[0]
	return e.ofScalars(call.Type, e.generate(len(lanes), func(i int) *ir.Value {
		switch {
		case i == 0:
		case id == ir.MaskedGather || id == ir.MaskedScatter:
			address = pointers[i]
		case id == ir.MaskedLoad || id == ir.MaskedStore:
			address = e.offsetBy(address, number(e.word, int64(stride)))
		default:
			address = e.offsetBy(address, e.scale(e.zext(mask[i-1], e.word), stride))
		}
		p := place{base: e.choose(mask[i], address, e.reinterpret(spare, address.Type)), align: 1}
		if stores {
			e.store(lanes[i], p)
			return nothing
		}
		return e.choose(mask[i], e.load(lanes[i].Type, p), lanes[i])
	})...)
}
