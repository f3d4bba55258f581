package loop

import (
	"slices"

	"misfold/compiler/analysis/alias"
	"misfold/compiler/door"
	"misfold/compiler/ir"
	"misfold/compiler/opt/edit"
	"misfold/compiler/opt/memory"
	"misfold/compiler/opt/pass"
)

// LICM moves what a loop computes the same every time into its preheader, if that cannot be UB or was sure
// to run anyway. It also keeps in a register a place that the loop writes and that nothing else in it can
// touch: loaded before, and stored at the exits, provided that the loop had stored there on every way out.
var LICM = &pass.Pass{Stage: licm, OnFunc: runLICM}

var (
	licm          = door.NewStage("licm", "hoists loop-invariant code and promotes memory to registers")
	licmCanonical = licm.Rewrite("canonical-form")
	licmHoist     = licm.Rewrite("hoist")
	licmPromote   = licm.Rewrite("promote")
)

// maxAliasQuestions bounds the work on one loop.
const maxAliasQuestions = 1 << 14

type mover struct {
	*pass.Context
	aliases *alias.Analysis
	slots   []*ir.Value // allocas that stand for promoted places

	simpleLoop
	accesses, writes []*ir.Value
	sureLoads        []*ir.Value // that run whenever the loop is entered
	mayStop          bool        // some instruction may unwind, or not return
	questions        int
}

func runLICM(c *pass.Context) {
	m := mover{Context: c, aliases: alias.New(c.Func)}
	for _, l := range simpleLoops(c, licmCanonical) {
		m.survey(l)
		m.hoist()
		m.promoteAll()
	}
	memory.Promote(c, m.slots)
}

func (m *mover) survey(l simpleLoop) {
	m.simpleLoop, m.accesses, m.writes, m.sureLoads, m.mayStop, m.questions = l, m.accesses[:0], m.writes[:0], m.sureLoads[:0], false, 0
	for _, b := range l.Blocks {
		for v := range b.All() {
			m.mayStop = m.mayStop || !v.AlwaysContinues()
			access := alias.Touches(v)
			if access != ir.NoAccess {
				m.accesses = append(m.accesses, v)
			}
			if access&ir.Write != 0 {
				m.writes = append(m.writes, v)
			}
		}
	}
}

func (m *mover) hoist() {
	// A block is sure to run while no earlier one can leave, go back, or jump past it.
	straight, furthest := true, 0
	for i, b := range m.Blocks {
		own := m.Loops().Of(b) == m.Loop
		for v := range b.All() {
			if sure := straight && furthest <= i; own || sure {
				m.hoistOne(v, sure)
			}
			straight = straight && v.AlwaysContinues()
		}
		for _, succ := range b.Succs() {
			if straight = straight && m.Contains(succ) && m.Index(succ) > i; straight {
				furthest = max(furthest, m.Index(succ))
			}
		}
	}
}

func (m *mover) hoistOne(v *ir.Value, sure bool) {
	if v.Op == ir.OpPhi || slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !m.IsInvariant(arg) }) {
		return
	}
	switch {
	case !m.givesSame(v):
		if sure && v.Op == ir.OpLoad {
			m.sureLoads = append(m.sureLoads, v)
		}
	case sure && m.Allows(licmHoist):
		edit.Hoist(v, m.preheader.Last)
	case !sure && edit.CanSpeculate(v) && m.Allows(licmHoist):
		edit.Speculate(v, m.preheader.Last)
	}
}

// givesSame reports whether an instruction with invariant operands has no effect, and one result throughout.
func (m *mover) givesSame(v *ir.Value) bool {
	switch {
	case v.Op == ir.OpLoad && v.IsSimpleAccess():
		place := m.aliases.Of(v)
		return !slices.ContainsFunc(m.writes, func(write *ir.Value) bool { return m.effect(write, place)&ir.Write != 0 })
	case edit.IsFunctionOfMemory(v):
		return v.AlwaysContinues() && (len(m.writes) == 0 || alias.Touches(v) == ir.NoAccess)
	}
	return v.Op.IsPure()
}

func (m *mover) effect(v *ir.Value, place alias.Location) ir.Access {
	if m.questions++; m.questions > maxAliasQuestions {
		return ir.ReadWrite
	}
	return m.aliases.Effect(v, place)
}

func (m *mover) promoteAll() {
	if m.mayStop || len(m.writes) == 0 || !m.ownsExits() {
		return
	}
	exits := exitBlocks(m.Loop)
	for _, store := range m.writes {
		skippable := func(exit *ir.Block) bool { return !m.Dom().Dominates(store.Block, exit) }
		if store.Op == ir.OpStore && store.IsSimpleAccess() && m.IsInvariant(store.Address()) &&
			!slices.Contains(m.slots, store.Address()) && len(exits) > 0 && !slices.ContainsFunc(exits, skippable) {
			m.promote(store, exits)
		}
	}
}

// accessesLike lists the loads and stores of the place of a store, or nothing if the loop may touch it in another way.
func (m *mover) accessesLike(store *ir.Value) (group []*ir.Value) {
	place := m.aliases.Of(store)
	for _, v := range m.accesses {
		if !m.Contains(v.Block) || m.effect(v, place) == ir.NoAccess {
			continue
		}
		if !v.IsSimpleAccess() || v.AccessType() != store.AccessType() || v.Meta("tbaa") != store.Meta("tbaa") {
			return nil
		}
		if _, same := m.aliases.Of(v).Within(place); !same {
			return nil
		}
		group = append(group, v)
	}
	return group
}

// entryAlign is the alignment with which the preheader may load the place of a group, and zero if it may not.
func (m *mover) entryAlign(store *ir.Value, group []*ir.Value) uint64 {
	if i := slices.IndexFunc(m.sureLoads, func(load *ir.Value) bool { return slices.Contains(group, load) }); i >= 0 {
		return m.sureLoads[i].Align()
	}
	if alias.IsDereferenceable(m.Func, store.Address(), store.AccessType(), store.Align()) {
		return store.Align()
	}
	return 0
}

// promote moves the accesses to a new alloca, which becomes SSA values when all loops are done.
func (m *mover) promote(store *ir.Value, exits []*ir.Block) {
	group := m.accessesLike(store)
	reads := slices.ContainsFunc(group, func(v *ir.Value) bool { return v.Op == ir.OpLoad })
	align, t, ptr := m.entryAlign(store, group), store.AccessType(), store.Address()
	if group == nil || reads && align == 0 || !m.Allows(licmPromote) {
		return
	}
	slot := ir.Before(m.Func.Entry().First).Alloca(t, 1)
	m.slots = append(m.slots, slot)
	if build := ir.Before(m.preheader.Last); reads {
		build.Store(build.Load(t, ptr, align), slot, 1)
	}
	for _, exit := range exits {
		build := ir.Before(exit.InsertionPoint())
		build.Store(build.Load(t, slot, 1), ptr, store.Align())
	}
	for _, v := range group {
		v.SetArg(len(v.Args)-1, slot)
	}
}
