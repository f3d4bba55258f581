package asm

import (
	"maps"
	"math/bits"
	"slices"
	"strings"

	"misfold/compiler/ir"
	"misfold/compiler/ir/verify"
)

// intrinsicCalls lists the calls of each global whose name is that of an intrinsic.
func intrinsicCalls(m *ir.Module) map[*ir.Global][]*ir.Value {
	calls := map[*ir.Global][]*ir.Value{}
	for f := range m.Definitions() {
		for v := range f.All() {
			if v.Op.IsCall() {
				if g := v.Args[0].Global(); g != nil && strings.HasPrefix(g.Name, "llvm.") {
					calls[g] = append(calls[g], v)
				}
			}
		}
	}
	return calls
}

// declareIntrinsics declares, in the order that LLVM does, those that are called without a declaration.
// Such a call may leave out the types in the name, so one name can stand for several declarations.
func (p *parser) declareIntrinsics() {
	missing := map[string]*symbol[*ir.Global]{}
	for entry := range p.globals.undefined() {
		if strings.HasPrefix(entry.value.Name, "llvm.") {
			missing[entry.value.Name] = entry
		}
	}
	if len(missing) == 0 {
		return
	}
	calls := intrinsicCalls(p.m)
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		entry, id := missing[name], ir.IntrinsicNamed(name)
		declared := map[*ir.Type]*ir.Func{}
		for _, call := range slices.Backward(calls[entry.value]) {
			switch {
			case declared[call.Elem] != nil:
			case id != ir.NotIntrinsic && verify.IsSignatureOf(id, call.Elem):
				declared[call.Elem] = p.m.Declare(id, call.Elem)
			default:
				declared[call.Elem] = p.m.NewFunc(name, call.Elem) // LLVM mends a name with a number added
			}
			call.SetArg(0, declared[call.Elem].Ref)
			entry.defined = true
		}
	}
}

// oldNames pairs the start of an intrinsic's former name with the start of its name since some version.
var oldNames = []struct {
	old, current string
	since        int
}{
	{"llvm.experimental.vector.reduce.v2.", "llvm.vector.reduce.", 12},
	{"llvm.experimental.vector.reduce.", "llvm.vector.reduce.", 12},
	{"llvm.experimental.vector.extract", "llvm.vector.extract", 15},
	{"llvm.experimental.vector.insert", "llvm.vector.insert", 15},
	{"llvm.experimental.vector.reverse", "llvm.vector.reverse", 19},
}

func currentIntrinsic(name string) ir.Intrinsic {
	for _, renamed := range oldNames {
		if rest, ok := strings.CutPrefix(name, renamed.old); ok {
			return ir.IntrinsicNamed(renamed.current + rest)
		}
	}
	return ir.IntrinsicNamed(name)
}

// upgradeIntrinsics moves the calls of each outdated declaration to a new one, which LLVM too puts last.
// An intrinsic outside ir's table stays as it was read; LLVM upgrades it when it reads our output.
func (p *parser) upgradeIntrinsics() {
	var calls map[*ir.Global][]*ir.Value
	retired := map[*ir.Global]bool{}
	for _, f := range slices.Clone(p.m.Funcs) {
		id := currentIntrinsic(f.Name)
		if !f.IsDeclaration() || !isDebugIntrinsic(f.Global) && id == ir.NotIntrinsic {
			continue
		}
		change := changeFor(id, f.ValueType)
		signature := change.signature(f.ValueType)
		if id != ir.NotIntrinsic && (!verify.IsSignatureOf(id, signature) || signature == f.ValueType && f.Name == id.FullName(signature)) {
			continue
		}
		if calls == nil {
			calls = intrinsicCalls(p.m)
		}
		for _, call := range calls[f.Global] {
			if call.Elem != f.ValueType || len(call.CallArgs()) != len(f.Params) || call.Op != ir.OpCall {
				p.failAt(call.Pos, "this call does not match the declaration of @%s", f.Name)
			}
		}
		retired[f.Global] = true
		if id == ir.NotIntrinsic {
			continue
		}
		p.m.Rename(f.Global, "")
		current := p.m.Declare(id, signature)
		for _, call := range calls[f.Global] {
			p.upgradeCall(call, change, current)
		}
	}
	if len(retired) > 0 {
		p.settleLifetimes()
		p.makeRecords()
		p.m.Remove(func(g *ir.Global) bool { return retired[g] })
	}
}

// change is how the operands of an intrinsic have changed.
type change struct {
	dropped int         // one more than the position of an operand that is gone
	aligns  []int       // the pointers that have its value as their alignment now
	added   []*ir.Value // at the end
	since   int         // the version that dropped it
}

func changeFor(id ir.Intrinsic, old *ir.Type) change {
	n, no := len(old.Fields), ir.Bool(false)
	switch id {
	case ir.Ctlz, ir.Cttz:
		if n == 1 {
			return change{added: []*ir.Value{no}}
		}
	case ir.ObjectSize:
		if n == 2 || n == 3 {
			return change{added: []*ir.Value{no, no}[n-2:]}
		}
	case ir.Prefetch:
		if n == 3 {
			return change{added: []*ir.Value{ir.ConstInt(ir.I32, 1)}}
		}
	}
	if c, count := lostOperand(id); n == count && c.dropped > 0 && old.Fields[c.dropped-1].IsInt() {
		return c
	}
	return change{}
}

// lostOperand describes the intrinsics that once had one more operand, and says how many they had.
func lostOperand(id ir.Intrinsic) (c change, count int) {
	switch id {
	case ir.MemCpy, ir.MemMove:
		return change{dropped: 4, aligns: []int{0, 1}, since: 7}, 5
	case ir.MemSet:
		return change{dropped: 4, aligns: []int{0}, since: 7}, 5
	case ir.MaskedLoad, ir.MaskedGather:
		return change{dropped: 2, aligns: []int{0}, since: 22}, 4
	case ir.MaskedStore, ir.MaskedScatter:
		return change{dropped: 3, aligns: []int{1}, since: 22}, 4
	case ir.LifetimeStart, ir.LifetimeEnd:
		return change{dropped: 1, since: 22}, 2
	}
	return change{}, 0
}

// without is a copy of a list less the entry for the dropped operand.
func without[T any](list []T, c change) []T {
	if c.dropped == 0 {
		return slices.Clone(list)
	}
	return slices.Concat(list[:c.dropped-1], list[c.dropped:])
}

func (c change) signature(old *ir.Type) *ir.Type {
	if c.dropped == 0 && c.added == nil {
		return old
	}
	params := without(old.Fields, c)
	for _, arg := range c.added {
		params = append(params, arg.Type)
	}
	return ir.Signature(old.Elem, params, old.Variadic)
}

func (p *parser) upgradeCall(call *ir.Value, c change, callee *ir.Func) {
	args, attrs := call.CallArgs(), call.Attrs()
	if c.dropped != 0 || c.added != nil { // as in LLVM, the new call starts afresh
		attrs, call.Flags = ir.AttrList{}, 0
	}
	if c.aligns != nil {
		if align := p.oldAlignment(call, args[c.dropped-1], callee); align != 0 {
			for _, i := range c.aligns {
				attrs = attrs.WithParam(i, attrs.Param(i).With(ir.Attr{Name: ir.AlignAttr, Int: align}))
			}
		}
	} else if c.dropped != 0 {
		p.lifetimes = append(p.lifetimes, oldLifetime{call, args[0]})
	}
	call.SetArgs(slices.Concat([]*ir.Value{callee.Ref}, without(args, c), c.added, call.Args[1+len(args):])...)
	call.Elem = callee.ValueType
	call.SetAttrs(attrs)
}

func (p *parser) oldAlignment(call, operand *ir.Value, callee *ir.Func) uint64 {
	if operand.Op != ir.OpInt || bits.OnesCount64(operand.Bits) > 1 || operand.Bits > 1<<32 {
		p.failAt(call.Pos, "the alignment of @%s must be a power of two", callee.Name)
	}
	switch {
	case operand.Bits != 0:
	case callee.Intrinsic == ir.MaskedGather:
		return p.m.Layout.Align(call.Type.Elem)
	case callee.Intrinsic == ir.MaskedScatter:
		return p.m.Layout.Align(callee.Params[0].Type.Elem)
	}
	return operand.Bits
}

// oldLifetime is a lifetime marker that had a size, and could take any pointer.
type oldLifetime struct{ call, size *ir.Value }

// settleLifetimes keeps the markers that cover a whole alloca. Dropping the others only makes
// the program more defined, provided that an alloca which loses a start loses all its markers.
func (p *parser) settleLifetimes() {
	unmarked := map[*ir.Value]bool{}
	for _, marker := range p.lifetimes {
		call := marker.call
		if object := stripCasts(call.Args[1]); p.covers(marker.size, object) && object.Type == call.Args[1].Type {
			call.SetArg(1, object)
			continue
		}
		if call.Intrinsic() == ir.LifetimeStart {
			markSources(call.Args[1], unmarked)
		}
		call.Erase()
	}
	for _, marker := range p.lifetimes {
		if marker.call.IsInstr() && unmarked[marker.call.Args[1]] {
			marker.call.Erase()
		}
	}
}

func (p *parser) covers(size, object *ir.Value) bool {
	if object.Op != ir.OpAlloca || size.Op != ir.OpInt {
		return false
	}
	count := object.Args[0]
	over, bytes := bits.Mul64(count.Bits, p.m.Layout.StoreSize(object.Elem))
	return size.Int64() == -1 || !isScalable(object.Elem) && count.Op == ir.OpInt && over == 0 && size.Bits >= bytes
}

func stripCasts(ptr *ir.Value) *ir.Value {
	for range MaxNesting { // unreachable code may hold a cycle
		isCast := ptr.Op == ir.OpBitCast || ptr.Op == ir.OpAddrSpaceCast ||
			ptr.Op == ir.OpGEP && !slices.ContainsFunc(ptr.Args[1:], func(index *ir.Value) bool { return !index.IsZero() })
		if !isCast {
			break
		}
		ptr = ptr.Args[0]
	}
	return ptr
}

// markSources marks all that a pointer may be computed from.
func markSources(ptr *ir.Value, marked map[*ir.Value]bool) {
	for work := []*ir.Value{ptr}; len(work) > 0; {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; !marked[v] && v.Op.IsPure() {
			work = append(work, v.Args...)
		}
		marked[v] = true
	}
}

// makeRecords turns each call of llvm.dbg.value and its kin into a debug record on the next instruction.
func (p *parser) makeRecords() {
	for f := range p.m.Definitions() {
		var records []ir.DebugRecord
		for v := range f.All() {
			records = append(records, v.Records()...)
			if v.Op != ir.OpCall || !isDebugIntrinsic(v.Args[0].Global()) {
				v.SetRecords(slices.Clip(records))
				records = nil
				continue
			}
			if record, ok := p.recordOf(v); ok {
				records = append(records, record)
			}
			v.SetRecords(nil)
			v.Erase()
		}
	}
}

func (p *parser) recordOf(call *ir.Value) (record ir.DebugRecord, ok bool) {
	record = ir.DebugRecord{Kind: strings.TrimPrefix(call.Args[0].Global().Name, "llvm.dbg."), Pos: call.Pos}
	args := call.CallArgs()
	if record.Kind == "value" && len(args) == 4 { // it had an offset before LLVM 6
		if !args[1].IsZero() {
			return record, false
		}
		args = slices.Concat(args[:1], args[2:])
	}
	for _, arg := range args {
		if arg.Op != ir.OpMetadata {
			p.failAt(call.Pos, "the operands of a debug intrinsic must be metadata")
		}
		record.Ops = append(record.Ops, arg.Metadata())
	}
	if len(record.Ops) > 1 && record.Ops[0].Form == ir.MDTuple && len(record.Ops[0].Ops) == 1 {
		record.Ops[0] = record.Ops[0].Ops[0] // before LLVM 3.6, a tuple wrapped the value
	}
	if record.Kind == "addr" && len(args) == 3 {
		expression := *record.Ops[2]
		expression.Ops = append(slices.Clone(expression.Ops), &ir.Metadata{Form: ir.MDLiteral, Text: "DW_OP_deref"})
		record.Kind, record.Ops[2] = "value", &expression
	}
	location := call.Meta("dbg")
	record.Ops = append(record.Ops, location)
	return record, location != nil // a record cannot be written without one
}
