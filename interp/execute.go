package interp

import (
	"math/bits"
	"slices"

	"misfold/compiler/ir"
)

// execute runs one instruction, with every check.
func (m *machine) execute(fr *frame, in *instr) {
	v, out := in.v, fr.result(in)
	m.scratch, m.args = m.scratch[:0], m.args[:0]
	if v.Op != ir.OpPhi && v.Op != ir.OpSwitch {
		for i := range v.Args {
			m.args = append(m.args, fr.operand(in, i))
		}
	}
	m.splitting = m.options.Mode == SourceCase && (v.Op == ir.OpFreeze || isElementwise(v) && m.isUsedOnce(v))
	if n := uint64(max(len(out.Words), in.width/64)); n > 4 {
		m.spend(n/2 + n*n/256*bit(in.width > 64))
	}
	if len(v.Attached()) > 0 && !m.exact {
		checkMetadataKinds(v)
	}
	switch args := m.args; {
	case v.Op == ir.OpPhi && len(v.Args) == 0: // in the entry block
		fill(out.Words, Word{Flags: Poison})
	case v.Op == ir.OpPhi:
		m.applyFastMath(v.Flags, out)
	case v.Op.IsPure():
		m.pure(&in.operation, v, out, args)
	case v.Op == ir.OpCall || v.Op == ir.OpInvoke:
		m.call(fr, in, args)
		return
	case v.Op.IsTerminator():
		m.report(fr, in)
		m.terminate(fr, in, args)
		return
	default:
		m.touchMemory(v, out, args)
	}
	m.report(fr, in)
	fr.pc++
}

func (m *machine) report(fr *frame, in *instr) {
	if m.options.Hook != nil {
		m.options.Hook(Step{in.v, fr.result(in), len(m.frames) - 1, fr, in, m.outcome})
	}
}

// isElementwise reports whether an instruction uses each lane of its operands at most once.
func isElementwise(v *ir.Value) bool {
	return ir.OpAdd <= v.Op && v.Op <= ir.OpSelect || v.Op == ir.OpExtractElement || v.Intrinsic().IsLanewise()
}

// isUsedOnce reports whether all that is computed from v is used just once, up to a freeze or the final result.
// Only then may undef be chosen here, once and for all: otherwise each use could see another choice.
func (m *machine) isUsedOnce(v *ir.Value) bool {
	const longestChain = 32
	depth := len(m.frames) - 1
	for range longestChain {
		if !v.HasOneUse() {
			return false
		}
		switch user := v.Users[0]; {
		case user.Op == ir.OpRet && depth == 0:
			return true
		case user.Op == ir.OpRet:
			v, depth = m.frames[depth].site, depth-1
		case user.Op == ir.OpPhi && user.Incoming(v.Block) == v, user.Block == v.Block && isElementwise(user):
			v = user
		default:
			return user.Op == ir.OpFreeze && user.Block == v.Block
		}
	}
	return false
}

func (m *machine) terminate(fr *frame, in *instr, args []Value) {
	switch v := in.v; v.Op {
	case ir.OpBr:
		taken := 0
		if len(args) > 0 && !m.matches(args[0], []Word{{Bits: 1}}, "a branch condition") {
			taken = 1
		}
		m.follow(fr, in, taken)
	case ir.OpSwitch:
		m.follow(fr, in, m.switchCase(fr, in))
	case ir.OpIndirectBr:
		m.follow(fr, in, m.indirectTarget(v, args[0].Words[0]))
	case ir.OpRet:
		result := Value{Type: ir.Void}
		if len(args) > 0 {
			result = m.temporary(args[0])
			m.applyFastMath(0, result) // the function's own attributes speak of its result too
		}
		m.leave(result)
	case ir.OpResume:
		m.unwind(true)
	case ir.OpUnreachable:
		undefined("unreachable is reached")
	default:
		unsupported(v.Op.String())
	}
}

// matches compares a value that decides control flow with a constant. If unknown bits leave that open, the tape decides.
func (m *machine) matches(x Value, constant []Word, what string) bool {
	requireWellDefined(x, what)
	open := false
	for i, w := range x.Words {
		if w = m.resolve(w, x.Type.Bits); (w.Bits^constant[i].Bits)&^w.Unknown != 0 {
			return false
		} else if w.Unknown != 0 {
			open = true
		}
	}
	if open && m.options.Mode == Source {
		inconclusive(UnknownBranch)
	}
	return !open || m.flip()
}

// UnknownBranch is the Reason of a Source run that [SourcePath] runs can take further.
const UnknownBranch = "a branch depends on unknown bits"

func (m *machine) switchCase(fr *frame, in *instr) int {
	x := fr.operand(in, 0)
	requireWellDefined(x, "a switch condition")
	cases := fr.fn.operands[in.args:][:len(in.v.Args)]
	m.spend(uint64(len(cases)) / 16)
	for i := 1; i < len(cases); i++ {
		constant := fr.words[cases[i]:][:len(x.Words)]
		if w := &x.Words[0]; (!w.isPlain() || w.Bits == constant[0].Bits) && m.matches(x, constant, "a switch condition") {
			return i
		}
	}
	return 0
}

func (m *machine) indirectTarget(v *ir.Value, address Word) int {
	if address = m.locate(address); !address.IsConcrete() {
		mayBeUndefined(address, "a branch address")
	}
	if address.Object != 0 && address.Bits == 0 {
		if origin := m.object(address.Object).root.origin; origin != nil && origin.Op == ir.OpBlockAddress {
			if i := slices.Index(v.Blocks, origin.Blocks[0]); i >= 0 {
				return i
			}
		}
	}
	undefined("indirectbr goes to none of its labels")
	return 0
}

// follow goes to successor i of a terminator.
func (m *machine) follow(fr *frame, in *instr, i int) {
	e := &fr.fn.edges[int(in.first)+i]
	if !e.ready {
		fr.fn.complete(e)
	}
	m.spend(uint64(e.cost))
	m.movePhis(e, fr.words)
	if fr.pc = e.next; m.tier == carefulTier {
		fr.pc = e.start
	}
}

func (m *machine) touchMemory(v *ir.Value, out Value, args []Value) {
	switch v.Op {
	case ir.OpAlloca:
		out.Words[0] = Word{Object: m.alloca(v, args[0]).id}
	case ir.OpLoad:
		m.noteAccess(v, args[0], ir.Read)
		m.loadValue(out, args[0], accessAlign(m.layout, v))
		m.applyLoadMetadata(v, out)
	case ir.OpStore:
		m.noteAccess(v, args[1], ir.Write)
		m.storeValue(args[0], args[1], accessAlign(m.layout, v))
	case ir.OpFence:
	case ir.OpCmpXchg:
		m.noteAccess(v, args[0], ir.ReadWrite)
		m.compareAndSwap(v, out, args)
	case ir.OpAtomicRMW:
		m.noteAccess(v, args[0], ir.ReadWrite)
		m.loadValue(out, args[0], accessAlign(m.layout, v))
		m.storeValue(m.updated(v.Atomic().Operation, out, args[1]), args[0], accessAlign(m.layout, v))
	case ir.OpVAArg:
		m.nextVariadic(out, args[0])
	case ir.OpLandingPad:
		// The exception is a foreign one, and nothing is known of it.
		if clear(out.Words); !m.exact {
			m.anything(out, 0)
		}
	default:
		unsupported(v.Op.String())
	}
}

// Allocas up to this size get their contents at once, so that the first access can take a shortcut.
const eagerAlloca = 256

// largeAlloca is a size at which recursion can overflow a real stack.
const largeAlloca = 16 << 10

func (m *machine) alloca(v *ir.Value, count Value) *Object {
	over, size := bits.Mul64(m.layout.Size(v.Elem), m.number(count, "the size of an alloca"))
	if over != 0 || size > mask(m.pointerWidth(v.Type)-1) {
		inconclusive("out of memory")
	}
	align := v.Align()
	if align == 0 {
		align = m.layout.PreferredAlign(v.Elem)
	}
	if !v.Args[0].IsConst() || size > largeAlloca {
		m.outcome.DynamicStack += min(size, 1<<40)
	}
	o := m.stackObject(size, align, v)
	if o.dormant = hasLifetimeStart(v); !o.dormant && size <= eagerAlloca {
		m.load(o)
		o.written = true
		o.setLimits()
	}
	return o
}

// stackObject lives until the running function returns.
func (m *machine) stackObject(size, align uint64, origin *ir.Value) *Object {
	m.spend(2)
	o := m.allocate(StackObject, size, align, origin)
	m.allocas = append(m.allocas, o)
	return o
}

func hasLifetimeStart(p *ir.Value) bool {
	return slices.ContainsFunc(p.Users, func(user *ir.Value) bool {
		return user.Op == ir.OpCall && user.Intrinsic() == ir.LifetimeStart || user.Op == ir.OpBitCast && hasLifetimeStart(user)
	})
}

func (m *machine) compareAndSwap(v *ir.Value, out Value, args []Value) {
	old, same := out.Element(0), out.Element(1)
	m.loadValue(old, args[0], accessAlign(m.layout, v))
	copy(same.Words, m.compare(ir.EQ, old, args[1]).Words)
	if !same.IsConcrete() {
		inconclusive("cmpxchg compares what is not concrete")
	}
	if v.Flags.Has(ir.Weak) && !m.exact && same.Uint64() != 0 {
		if m.options.Mode == Source {
			inconclusive(UnknownBranch)
		}
		same.Words[0].Bits = bit(!m.flip())
	}
	if same.Uint64() != 0 {
		old = args[2]
	}
	m.storeValue(old, args[0], accessAlign(m.layout, v))
}

// updated is what an atomicrmw stores.
func (m *machine) updated(name string, old, x Value) Value {
	old, x = m.picked(old), m.picked(x)
	one, zero := Bits(x.Type, 1), Zero(x.Type)
	if id, ok := atomicIntrinsics[name]; ok {
		return m.intrinsicOf(id, old, x)
	}
	switch name {
	case "xchg":
		return x
	case "nand":
		return m.apply(ir.OpXor, m.apply(ir.OpAnd, old, x), m.apply(ir.OpSub, zero, one))
	case "uinc_wrap":
		return m.selected(m.compare(ir.UGE, old, x), zero, m.apply(ir.OpAdd, old, one))
	case "udec_wrap":
		less := m.apply(ir.OpSub, old, one)
		return m.selected(m.compare(ir.UGE, less, x), x, less)
	case "usub_cond":
		return m.selected(m.compare(ir.UGE, old, x), m.apply(ir.OpSub, old, x), old)
	}
	op := ir.OpNamed(name)
	if !op.IsBinary() {
		inconclusive("no model of atomicrmw " + name)
	}
	return m.apply(op, old, x)
}

var atomicIntrinsics = map[string]ir.Intrinsic{
	"max": ir.SMax, "min": ir.SMin, "umax": ir.UMax, "umin": ir.UMin, "usub_sat": ir.USubSat,
	"fmax": ir.MaxNum, "fmin": ir.MinNum, "fmaximum": ir.Maximum, "fminimum": ir.Minimum,
}
