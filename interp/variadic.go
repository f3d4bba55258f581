package interp

import (
	"cmp"
	"slices"
	"strings"

	"misfold/compiler/ir"
)

// variadicABI describes a va_list. Front ends expand va_arg themselves, so the list has its target's
// real shape, in the state where the registers are used up and all arguments lie in memory.
type variadicABI struct {
	listSize uint64
	cursor   uint64   // where the list keeps its pointer to the next argument
	spent    []uint64 // the i32 fields before the cursor
}

// DependsOnTriple reports whether the target triple of a module can change a run that is defined.
func DependsOnTriple(m *ir.Module) bool {
	return slices.ContainsFunc(m.Funcs, func(f *ir.Func) bool { return f.Intrinsic == ir.VAStart || f.Intrinsic == ir.VACopy })
}

func (m *machine) variadicABI() variadicABI {
	triple := m.program.module.Triple
	switch system := !strings.Contains(triple, "windows") && !strings.Contains(triple, "win32"); {
	case system && strings.HasPrefix(triple, "x86_64"):
		return variadicABI{listSize: 24, cursor: 8, spent: []uint64{48, 176}}
	case system && strings.HasPrefix(triple, "aarch64") && !strings.Contains(triple, "apple"):
		return variadicABI{listSize: 32}
	}
	return variadicABI{listSize: m.layout.Size(ir.Ptr)}
}

// unnamed is a variadic argument. Real conventions keep the types apart, so it can be read as its own only.
type unnamed struct {
	at uint64
	t  *ir.Type
}

func unnamedAt(at uint64, t *ir.Type, layout *ir.Layout) unnamed {
	if t.IsPtr() {
		t = layout.IndexType(t)
	}
	return unnamed{at, t}
}

// variadicSlot places an argument at or after an offset.
func (m *machine) variadicSlot(t *ir.Type, from uint64) (at, next uint64) {
	slot, size := m.layout.Size(ir.Ptr), m.layout.Size(t)
	at = ir.AlignUp(from, min(max(m.layout.Align(t), slot), 2*slot))
	if next = at + ir.AlignUp(size, slot); m.layout.BigEndian && size < slot {
		at = next - size
	}
	return at, next
}

func (m *machine) startVariadic(c *call) {
	list := c.args[0]
	fr, abi := m.top, m.variadicABI()
	byValue := func(i int) *ir.Type {
		if a := fr.param(len(fr.fn.Params)+i, ir.ByVal); a != nil {
			return a.Type
		}
		return nil
	}
	places, size := make([]uint64, len(fr.args)), uint64(0)
	for i, arg := range fr.args {
		places[i], size = m.variadicSlot(cmp.Or(byValue(i), arg.Type), size)
	}
	area := m.stackObject(size, 16, nil)
	c.firstCopy = len(m.allocas) // the area outlives this call
	for i, arg := range fr.args {
		area.unnamed = append(area.unnamed, unnamedAt(places[i], cmp.Or(byValue(i), arg.Type), m.layout))
		if t := byValue(i); t != nil {
			m.copyMemory(pointerTo(area, places[i]), arg, m.layout.Size(t), false)
		} else {
			m.storeValue(arg, pointerTo(area, places[i]), 1)
		}
	}
	m.setMemory(list, Word{}, abi.listSize)
	m.noteVAList(list)
	m.noteVAList(pointerTo(area, 0))
	for i, offset := range abi.spent {
		m.storeValue(Bits(ir.I32, offset), m.plus(list, uint64(4*i)), 1)
	}
	m.storeValue(pointerTo(area, 0), m.plus(list, abi.cursor), 1)
}

func (m *machine) nextVariadic(out, list Value) {
	field, cursor := m.plus(list, m.variadicABI().cursor), Zero(ir.Ptr)
	m.loadValue(cursor, field, 1)
	area, from := m.target(cursor, "a va_list")
	if area.root.Kind != StackObject {
		inconclusive("a va_list that no va_start made")
	}
	at, next := m.variadicSlot(out.Type, from)
	m.loadValue(out, pointerTo(area, at), 1)
	if !slices.Contains(area.root.unnamed, unnamedAt(at, out.Type, m.layout)) {
		inconclusive("a va_arg of another type than was passed")
	}
	m.storeValue(pointerTo(area, next), field, 1)
}

func (m *machine) noteVAList(list Value) {
	if o := m.outcome.Object(list.Words[0]); o != nil && !slices.Contains(m.outcome.vaLists, o.root) {
		m.outcome.vaLists = append(m.outcome.vaLists, o.root)
	}
}

// ShowsVAList reports whether a va_list, or the place of the arguments that it leads to, can be seen from outside.
// Their bytes and addresses are not those that compiled code gives them.
func (o *Outcome) ShowsVAList() bool {
	isResolvedArea := func(object *Object) bool { return object.resolved && object.origin == nil }
	return o.vaLists != nil && (slices.ContainsFunc(o.vaLists, isResolvedArea) || o.pointsAtVAList(o.Result) || o.holdsVAList(o.Memory) || slices.ContainsFunc(o.Calls, func(c Call) bool {
		return slices.ContainsFunc(c.Args, o.pointsAtVAList) || o.holdsVAList(c.Memory)
	}))
}

func (o *Outcome) isVAList(id uint32) bool {
	return id != 0 && slices.Contains(o.vaLists, o.memory.object(id).root)
}

func (o *Outcome) pointsAtVAList(v Value) bool {
	return slices.ContainsFunc(v.Words, func(w Word) bool { return o.isVAList(w.Object) })
}

func (o *Outcome) holdsVAList(s Snapshot) bool {
	for _, r := range s {
		if slices.Contains(o.vaLists, r.Object.root) {
			return true
		}
		for at := range r.pieces {
			if o.isVAList(r.whole(uint64(at)).object()) {
				return true
			}
		}
	}
	return false
}
