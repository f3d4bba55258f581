// Package memssa puts memory into SSA form, as one variable that every writing instruction redefines,
// and finds for a place the nearest state that may have changed it.
package memssa

import (
	"misfold/compiler/analysis/alias"
	"misfold/compiler/analysis/frontier"
	"misfold/compiler/ir"
)

// State is one version of memory: on entry, after a write, or at the start of a block where versions meet.
type State struct {
	Block *ir.Block
	Write *ir.Value   // nil on entry and at a meeting
	Prev  *State      // the state before the write, or at the end of the meeting block's immediate dominator
	Loads []*ir.Value // the simple loads that read this state, in reverse postorder

	walk int // the latest walk that came by
}

// IsMeeting reports whether s merges the states of its block's predecessors.
func (s *State) IsMeeting() bool { return s.Write == nil && s.Prev != nil }

// Form is the memory SSA form of the reachable part of a function. A write that has been erased since
// counts as changing everything; new reads and writes are not known.
type Form struct {
	*alias.Analysis
	Dom *ir.DomTree

	before []*State // by value ID, for instructions that touch memory
	atEnd  []*State // by block ID
	walks  int
	work   []*State
}

// New builds the form.
func New(f *ir.Func, dom *ir.DomTree) *Form {
	m := &Form{Analysis: alias.New(f), Dom: dom, before: make([]*State, f.NumValues()), atEnd: make([]*State, f.NumBlocks())}
	access := make([]ir.Access, f.NumValues())
	var writing []*ir.Block // once for each write
	for _, b := range dom.Order {
		for v := range b.All() {
			if access[v.ID] = alias.Touches(v); access[v.ID]&ir.Write != 0 {
				writing = append(writing, b)
			}
		}
	}
	meetings := append(frontier.New(f, dom).Joins(writing), f.Entry())
	states := make([]State, len(meetings)+len(writing))
	for i, b := range meetings {
		states[i].Block, m.atEnd[b.ID] = b, &states[i]
	}
	states = states[len(meetings):]
	for _, b := range dom.Order {
		current := m.startState(b)
		for v := range b.All() {
			if access[v.ID] != ir.NoAccess {
				m.before[v.ID] = current
			}
			if access[v.ID]&ir.Write != 0 {
				states[0] = State{Block: b, Write: v, Prev: current}
				current, states = &states[0], states[1:]
			} else if v.Op == ir.OpLoad {
				current.Loads = append(current.Loads, v)
			}
		}
		m.atEnd[b.ID] = current
	}
	return m
}

// startState is the state at the start of a block that New is about to go through.
func (m *Form) startState(b *ir.Block) *State {
	meeting, parent := m.atEnd[b.ID], m.Dom.Parent(b)
	switch {
	case meeting == nil:
		return m.atEnd[parent.ID]
	case parent != nil:
		meeting.Prev = m.atEnd[parent.ID]
	}
	return meeting
}

// Before is the state that an instruction finds, or nil if it is new or touches no memory.
func (m *Form) Before(v *ir.Value) *State {
	if v.ID < len(m.before) {
		return m.before[v.ID]
	}
	return nil
}

// AtEnd is the state in which a block is left, or nil if it is unreachable.
func (m *Form) AtEnd(b *ir.Block) *State { return m.atEnd[b.ID] }

// Budget is how many more states a search may look at. It keeps passes linear.
type Budget int

// DefaultBudget serves one question.
const DefaultBudget Budget = 128

// Preserves reports whether a place holds in s what it held in s.Prev.
func (m *Form) Preserves(s *State, l alias.Location, budget *Budget) bool {
	if s.Prev == nil {
		return false
	}
	if !s.IsMeeting() {
		return m.spares(s, l, budget)
	}
	if l.DependsOn(func(v *ir.Value) bool { return v.Block != nil && m.Dom.Dominates(s.Block, v.Block) }) {
		l = l.Whole() // the way back may go round a loop, and the address was another then
	}
	m.walks++
	s.Prev.walk, m.work = m.walks, append(m.work[:0], s)
	for len(m.work) > 0 {
		s, m.work = m.work[len(m.work)-1], m.work[:len(m.work)-1]
		for ; s != nil && s.walk != m.walks; s = s.Prev {
			if s.walk = m.walks; s.Write == nil {
				if *budget -= Budget(len(s.Block.Preds)); *budget < 0 {
					return false
				}
				for _, pred := range s.Block.Preds {
					m.work = append(m.work, m.AtEnd(pred))
				}
				break
			}
			if !m.spares(s, l, budget) {
				return false
			}
		}
	}
	return true
}

func (m *Form) spares(s *State, l alias.Location, budget *Budget) bool {
	*budget--
	return *budget >= 0 && s.Write.Op != ir.OpInvalid && m.Effect(s.Write, l)&ir.Write == 0
}

// Clobber is the earliest state, going back from s, in which a place is known to hold what it holds in s.
func (m *Form) Clobber(s *State, l alias.Location) *State {
	for budget := DefaultBudget; m.Preserves(s, l, &budget); {
		s = s.Prev
	}
	return s
}

// Precedes reports whether a state has come about whenever control is just before an instruction.
func (m *Form) Precedes(s *State, at *ir.Value) bool {
	if s.Block != at.Block {
		return m.Dom.Dominates(s.Block, at.Block)
	}
	return s.Write == nil || s.Write.Block == at.Block && s.Write.Precedes(at)
}
