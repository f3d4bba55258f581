package ir

// IsSimpleAccess reports whether v is a load or a store that is neither volatile nor atomic.
func (v *Value) IsSimpleAccess() bool {
	return (v.Op == OpLoad || v.Op == OpStore) && !v.Flags.Has(Volatile) && v.Atomic() == nil
}

// MayRead reports whether an instruction may read memory, or order other accesses.
func (v *Value) MayRead() bool { return v.memoryAccess()&Read != 0 }

// MayWrite reports whether an instruction may write memory, or order other accesses.
func (v *Value) MayWrite() bool { return v.memoryAccess()&Write != 0 }

func (v *Value) memoryAccess() Access {
	switch v.Op {
	case OpLoad, OpStore:
		switch {
		case !v.IsSimpleAccess():
			return ReadWrite
		case v.Op == OpLoad:
			return Read
		}
		return Write
	case OpCall, OpInvoke, OpCallBr:
		return v.CallEffects().Anywhere()
	case OpFence, OpCmpXchg, OpAtomicRMW, OpVAArg, OpCatchPad, OpCatchRet:
		return ReadWrite
	}
	return NoAccess
}

// AlwaysContinues reports whether an instruction, UB aside, neither unwinds nor runs for ever.
func (v *Value) AlwaysContinues() bool {
	if !v.Op.IsCall() {
		return v.Op != OpStore || !v.Flags.Has(Volatile)
	}
	return v.Intrinsic().Returns() || v.FuncAttr(NoUnwind) != nil && v.FuncAttr(WillReturn) != nil
}

// HasSideEffects reports whether an instruction must stay even when nothing uses it.
func (v *Value) HasSideEffects() bool {
	return !v.Op.IsPure() && (v.Op.IsTerminator() || v.Op.IsPad() || v.MayWrite() || !v.AlwaysContinues() ||
		v.Flags.Has(MustTail) || v.Op == OpCall && v.Args[0].Op == OpAsm)
}

// IsDead reports whether v is an instruction that can be erased as it stands.
func (v *Value) IsDead() bool { return v.IsInstr() && len(v.Users) == 0 && !v.HasSideEffects() }
