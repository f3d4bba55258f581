package asm

import (
	"cmp"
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
	calls, first := intrinsicCalls(p.m), len(p.m.Funcs)
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		entry := missing[name]
		p.declareFor(name, calls[entry.value])
		entry.defined = len(calls[entry.value]) > 0
	}
	// Only LLVM can complete the name of an intrinsic outside ir's table, so it is left to declare all of these.
	if added := p.m.Funcs[first:]; slices.ContainsFunc(added, func(f *ir.Func) bool { return f.CalledAs != "" }) {
		for _, f := range added {
			f.CalledAs = cmp.Or(f.CalledAs, f.Name)
		}
	}
}

// declareFor makes a declaration for each signature, since these calls may leave the types out of the name.
func (p *parser) declareFor(name string, calls []*ir.Value) {
	var signatures numbering[*ir.Type]
	bySignature := map[*ir.Type][]*ir.Value{}
	for _, call := range slices.Backward(calls) {
		signatures.of(call.Elem)
		bySignature[call.Elem] = append(bySignature[call.Elem], call)
	}
	for _, signature := range signatures.all {
		f := p.m.NewFunc(name, signature)
		for _, call := range bySignature[signature] {
			call.SetArg(0, f.Ref)
		}
		if currentIntrinsic(name) == ir.NotIntrinsic && !isDebugIntrinsic(f.Global) {
			f.CalledAs = name
		}
		p.upgradeIntrinsic(f, bySignature[signature])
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

func (p *parser) upgradeIntrinsics() {
	var calls map[*ir.Global][]*ir.Value
	for _, f := range slices.Clone(p.m.Funcs) {
		if !p.retired[f.Global] && isOutdated(f) {
			if calls == nil {
				calls = intrinsicCalls(p.m)
			}
			p.upgradeIntrinsic(f, calls[f.Global])
		}
	}
	if len(p.retired) > 0 {
		p.settleLifetimes()
		p.makeRecords()
		p.removeRetired()
	}
}

// isOutdated is false for an intrinsic outside ir's table: that stays as it was read, and LLVM upgrades it in turn.
func isOutdated(f *ir.Func) bool {
	id := currentIntrinsic(f.Name)
	if id == ir.NotIntrinsic || !f.IsDeclaration() {
		return f.IsDeclaration() && isDebugIntrinsic(f.Global)
	}
	signature := changeFor(id, f.ValueType).signature(f.ValueType)
	return verify.IsSignatureOf(id, signature) && (signature != f.ValueType || f.Name != id.FullName(signature))
}

// upgradeIntrinsic moves the calls of an outdated declaration to a new one, which LLVM too puts last.
func (p *parser) upgradeIntrinsic(f *ir.Func, calls []*ir.Value) {
	if !isOutdated(f) {
		return
	}
	for _, call := range calls {
		if call.Elem != f.ValueType || call.Op != ir.OpCall || !slices.EqualFunc(call.CallArgs(), f.Params, sameType) {
			p.failAt(call.Pos, "this call does not match the declaration of @%s", f.Name)
		}
	}
	p.retire(f)
	id := currentIntrinsic(f.Name)
	if id == ir.NotIntrinsic {
		return
	}
	change := changeFor(id, f.ValueType)
	p.m.Rename(f.Global, "")
	if change.dropsSize() {
		// LLVM 22 leaves this unused declaration behind. With it, LLVM sees one module in our output and in the file.
		p.m.Declare(id, ir.Signature(ir.Void, f.ValueType.Fields[:1], false))
	}
	current := p.declareCurrent(id, change.signature(f.ValueType))
	if change.dropsSize() && current.Pos == (ir.Pos{}) {
		p.retire(current) // unless one of its markers is kept
	}
	for _, call := range calls {
		p.upgradeCall(call, change, current)
	}
}

func sameType(a, b *ir.Value) bool { return a.Type == b.Type }

// declareCurrent is Module.Declare for a module in which an outdated declaration may still hold the name.
func (p *parser) declareCurrent(id ir.Intrinsic, signature *ir.Type) *ir.Func {
	if g := p.m.Lookup(id.FullName(signature)); g != nil && (g.Func == nil || g.ValueType != signature) {
		p.m.Rename(g, g.Name+".0")
	}
	return p.m.Declare(id, signature)
}

func (p *parser) retire(f *ir.Func) {
	if p.retired == nil {
		p.retired = map[*ir.Global]bool{}
	}
	p.retired[f.Global] = true
}

// removeRetired keeps a declaration that something still mentions.
func (p *parser) removeRetired() {
	for g := range p.m.All() {
		g.References(func(used *ir.Global) { delete(p.retired, used) })
	}
	p.m.Remove(func(g *ir.Global) bool { return p.retired[g] })
}

// change is how the operands of an intrinsic have changed.
type change struct {
	dropped int         // one more than the position of an operand that is gone
	aligns  []int       // the pointers that have its value as their alignment now
	added   []*ir.Value // at the end
	since   int         // the version that dropped it
}

func (c change) dropsSize() bool { return c.dropped != 0 && c.aligns == nil }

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

// without is a copy of a list less the entry for the dropped operand, which a list of attributes may lack.
func without[T any](list []T, c change) []T {
	if c.dropped == 0 || c.dropped > len(list) {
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
	switch id := callee.Intrinsic; { // what LLVM keeps of each kind of call
	case c.dropped == 0 && c.added == nil:
	case id == ir.MemCpy || id == ir.MemMove || id == ir.MemSet:
		attrs.Params, call.Flags = without(attrs.Params, c), 0
	case c.aligns != nil:
		attrs = ir.AttrList{}
	default:
		attrs, call.Flags = ir.AttrList{}, 0
	}
	if c.aligns != nil {
		if align := p.oldAlignment(call, args[c.dropped-1], callee); align != 0 {
			for _, i := range c.aligns {
				attrs = attrs.WithParam(i, attrs.Param(i).With(ir.Attr{Name: ir.AlignAttr, Int: align}))
			}
		}
	} else if c.dropsSize() {
		p.lifetimes = append(p.lifetimes, oldLifetime{call, args[0]})
	}
	if c.dropped != 0 {
		call.SetArg(c.dropped, callee.Ref)
	}
	// Only constants come and go now, so no list of users changes. SetArgs would search each of them.
	call.Args = slices.Concat([]*ir.Value{callee.Ref}, without(args, c), c.added, call.Args[1+len(args):])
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
