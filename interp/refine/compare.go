// Package refine decides whether one function may stand in for another: whether all that the target
// does on an input is among the things that the source may do.
package refine

import (
	"bytes"
	"fmt"
	"slices"

	"misfold/compiler/ir"
	"misfold/interp"
)

// Kind is a way in which a target fails to refine its source.
type Kind uint8

// The kinds of mismatch, the gravest first.
const (
	MoreUndefined Kind = iota
	Termination
	MorePoisonous
	MoreUndef
	WrongValue
	WrongMemory
	WrongCalls
	WrongOutput
)

func (k Kind) String() string {
	return [...]string{"target has undefined behaviour", "target does not end as the source does", "target is more poisonous than source",
		"target is more undefined than source", "value mismatch", "memory mismatch", "call mismatch", "output mismatch"}[k]
}

// Mismatch is something that the target did and that the source does not allow.
type Mismatch struct {
	Kind             Kind
	Where            string // such as "result" or "@g+4"
	Expected, Actual string
}

func (m *Mismatch) String() string {
	return fmt.Sprintf("%s: %s: expected %s, got %s", m.Kind, m.Where, m.Expected, m.Actual)
}

// Compare gives what a source outcome does not allow of a target outcome on the same input.
// It gives nil if the source covers the target, and also if either leaves the matter open.
// A target that is out of fuel counts as one that never ends, so give it plenty.
func Compare(source, target *interp.Outcome) *Mismatch {
	if !source.Ending.IsDefined() || target.Ending > interp.OutOfFuel {
		return nil
	}
	c := comparison{source: source, target: target}
	if c.covers() || !observersAgree(source, target) {
		return nil
	}
	return c.mismatch
}

const otherAttributes = "a function without a body is called with other attributes"

// observersAgree reports whether the functions without a body were played alike on both sides.
// If not, a difference may be their doing.
func observersAgree(source, target *interp.Outcome) bool {
	conducts := func(o *interp.Outcome, callee string) (list []uint64) {
		for _, call := range o.Calls {
			if call.Callee == callee && call.Conduct != 0 {
				list = append(list, call.Conduct)
			}
		}
		return list
	}
	var seen []string
	for _, call := range target.Calls {
		if slices.Contains(seen, call.Callee) {
			continue
		}
		seen = append(seen, call.Callee)
		theirs, mine := conducts(source, call.Callee), conducts(target, call.Callee)
		cutShort := !target.Ending.IsDefined() && len(mine) < len(theirs)
		if cutShort {
			theirs = theirs[:len(mine)]
		}
		if len(theirs) > 0 && !slices.Equal(theirs, mine) && len(slices.Compact(append(theirs, mine...))) > 1 {
			return false
		}
	}
	return true
}

type comparison struct {
	source, target *interp.Outcome
	quiet          bool // the mismatch need not be described
	oneCase        bool // the source is one case of several, so the target's undef counts as just the bits that it chose

	memories [2]interp.Snapshot // the source's and the target's, at the moment being compared
	inMemory bool               // the words being compared may be pointers that were loaded as integers
	followed []*interp.Object
	mismatch *Mismatch
}

// fail records a mismatch, and is false.
func (c *comparison) fail(kind Kind, describe func() (where, expected, actual string)) bool {
	if !c.quiet {
		c.mismatch = &Mismatch{Kind: kind}
		c.mismatch.Where, c.mismatch.Expected, c.mismatch.Actual = describe()
	}
	return false
}

func (c *comparison) covers() bool {
	s, t := c.source, c.target
	endings := func() (string, string, string) { return "ending", describeEnding(s), describeEnding(t) }
	switch {
	case t.Ending == interp.Undefined && t.Recorded && s.Ending == interp.Aborted:
	case t.Ending == interp.Undefined:
		return c.fail(MoreUndefined, endings)
	case t.Ending == interp.OutOfFuel:
		return c.fail(Termination, endings)
	case s.Ending == t.Ending && s.Ending == interp.Returned:
		if c.at(s.Memory, t.Memory); !c.value(s.Result, t.Result, func() string { return "result" }) {
			return false
		}
	}
	if !c.calls() {
		return false
	}
	if s.Ending != t.Ending && t.Ending != interp.Undefined || s.Ending == interp.Exited && s.Status != t.Status {
		return c.fail(Termination, endings)
	}
	if c.at(s.Memory, t.Memory); s.Ending <= interp.Unwound && !c.sharedMemory(true, func() string { return "" }) {
		return false
	}
	if !bytes.Equal(s.Output, t.Output) {
		return c.fail(WrongOutput, func() (string, string, string) {
			return "output", excerpt(s.Output, t.Output), excerpt(t.Output, s.Output)
		})
	}
	return s.Volatile == t.Volatile || t.Recorded || s.VolatileBlocks || t.VolatileBlocks || c.fail(WrongMemory, func() (string, string, string) {
		count := func(n [2]int) string { return fmt.Sprintf("%d loads and %d stores", n[0], n[1]) }
		return "volatile accesses", count(s.Volatile), count(t.Volatile)
	})
}

func describeEnding(o *interp.Outcome) string {
	switch o.Ending {
	case interp.Returned:
		return o.Format(o.Result)
	case interp.Exited:
		return fmt.Sprintf("exit with status %d", o.Status)
	case interp.Undefined:
		return "UB (" + o.Reason + ")"
	case interp.OutOfFuel:
		return "no end"
	}
	return o.Ending.String()
}

// excerpt quotes the part of a text around its first difference from another.
func excerpt(text, other []byte) string {
	const context = 40
	same := 0
	for same < min(len(text), len(other)) && text[same] == other[same] {
		same++
	}
	return fmt.Sprintf("%q", text[max(same-context, 0):min(same+context, len(text))])
}

func (c *comparison) at(source, target interp.Snapshot) {
	c.memories, c.followed = [2]interp.Snapshot{source, target}, c.followed[:0]
}

// nextOrdered splits off the first ordered call, or nil.
func nextOrdered(calls []interp.Call) (*interp.Call, []interp.Call) {
	for i := range calls {
		if calls[i].Ordered {
			return &calls[i], calls[i+1:]
		}
	}
	return nil, nil
}

func (c *comparison) calls() bool {
	if len(c.source.Calls)+len(c.target.Calls) == 0 {
		return true
	}
	mine, theirs := c.source.Calls, c.target.Calls
	for n := 1; ; n++ {
		var s, t *interp.Call
		s, mine = nextOrdered(mine)
		if t, theirs = nextOrdered(theirs); s == nil && t == nil {
			return true
		}
		if s == nil || t == nil || s.Callee != t.Callee || len(s.Args) != len(t.Args) {
			return c.fail(WrongCalls, func() (string, string, string) {
				return fmt.Sprintf("call %d", n), describeCall(c.source, s), describeCall(c.target, t)
			})
		}
		c.at(s.Memory, t.Memory)
		for i := range s.Args {
			if !c.value(s.Args[i], t.Args[i], func() string { return fmt.Sprintf("argument %d of call %d (@%s)", i+1, n, s.Callee) }) {
				return false
			}
		}
		if len(s.Memory)+len(t.Memory) > 0 && !c.sharedMemory(s.Sees && t.Sees, func() string { return fmt.Sprintf(" at call %d (@%s)", n, s.Callee) }) {
			return false
		}
	}
}

func describeCall(o *interp.Outcome, call *interp.Call) string {
	if call == nil {
		return "no call"
	}
	return o.FormatCall(call)
}

func (c *comparison) value(s, t interp.Value, where func() string) bool {
	describe := func() (string, string, string) {
		expected, actual := c.source.Format(s), c.target.Format(t)
		if expected == actual && s.Type.IsPtr() { // two local objects differ only in their addresses
			want, got := c.source.Resolve(s.Words[0], 64), c.target.Resolve(t.Words[0], 64)
			align := want.Unknown & -want.Unknown
			expected += fmt.Sprintf(" at %d modulo %d", want.Bits, align)
			actual += fmt.Sprintf(" at %d modulo %d", got.Bits&(align-1), align)
		}
		return where(), expected, actual
	}
	if len(s.Words) != len(t.Words) {
		return c.fail(WrongValue, describe)
	}
	worst, rest := refines, t.Words
	for lane := range s.Lanes {
		worst, rest = min(worst, c.lane(lane, rest[:len(lane.Words)])), rest[len(lane.Words):]
	}
	if worst != refines {
		return c.fail(worst, describe)
	}
	for i, w := range s.Words {
		if w.Object != 0 && !c.pointee(w, t.Words[i], where) {
			return false
		}
	}
	return true
}

// refines stands in for a Kind where there is no mismatch.
const refines = WrongOutput + 1

func (c *comparison) lane(s interp.Value, target []interp.Word) Kind {
	flags, width := s.Words[0].Flags, s.Width()
	if s.Type.IsPtr() {
		width = c.source.Layout().PointerBits(s.Type.AddrSpace)
	}
	switch {
	case s.MayBePoison():
		return refines
	case target[0].Flags&interp.Poison != 0:
		return MorePoisonous
	case target[0].Flags&interp.Undef != 0 && flags&interp.Undef == 0 && !c.oneCase:
		return MoreUndef
	case s.Words[0].Object != 0:
		return c.pointer(s.Words[0], target[0], width, c.target.Recorded || s.Type.IsInt() && !c.inMemory)
	}
	for i, w := range s.Words {
		t := c.target.Resolve(target[i], width)
		if t.Flags&interp.Undef == 0 {
			w.Unknown |= t.Unknown
		} else if !c.oneCase && t.Unknown&^w.Unknown != 0 {
			return MoreUndef
		}
		if (w.Bits^t.Bits)&^w.Unknown != 0 || flags&interp.NonZero != 0 && t.Bits == 0 {
			return WrongValue
		}
	}
	if flags&interp.SomeNaN != 0 && !(interp.Value{Type: s.Type, Words: target}).IsNaN() {
		return WrongValue
	}
	return refines
}

// pointer compares an offset from an object with the target's word. For a local object the target may use any other,
// though where the address itself is observed it must be as well aligned.
func (c *comparison) pointer(s, t interp.Word, width int, observed bool) Kind {
	object := c.source.Object(s)
	if s.Unknown != 0 {
		return refines
	}
	twin := c.target.Counterpart(object)
	if twin == nil || !object.Unique {
		want, got := c.source.Resolve(s, width), c.target.Resolve(t, width)
		if t == (interp.Word{}) && s.Bits < object.Size || observed && (want.Bits^got.Bits)&^(want.Unknown|got.Unknown) != 0 {
			return WrongValue
		}
		return refines
	}
	if c.target.Object(t) == twin && t.Bits == s.Bits {
		return refines
	}
	want, got := c.target.Resolve(twin.At(s.Bits), width), c.target.Resolve(t, width)
	if want.Bits == got.Bits || want.Unknown|got.Unknown != 0 {
		return refines
	}
	return WrongValue
}

// pointee compares what two pointers point at, if it is an object that nothing else leads to.
func (c *comparison) pointee(s, t interp.Word, where func() string) bool {
	object := c.source.Object(s)
	if object == nil || object.Shared || !s.IsConcrete() || slices.Contains(c.followed, object) {
		return true
	}
	mine, found := c.memories[0].Find(object)
	theirs, alsoFound := c.memories[1].Find(c.target.Object(t))
	if !found || !alsoFound || s.Bits > object.Size || t.Bits > theirs.Object.Size {
		return true
	}
	c.followed = append(c.followed, object)
	return c.regions(mine, s.Bits, theirs, t.Bits, func(offset uint64) string {
		return fmt.Sprintf("byte %d of what %s points at", offset, where())
	})
}

// sharedMemory compares the shared objects. If the snapshots are complete, one that they lack has not changed.
func (c *comparison) sharedMemory(complete bool, when func() string) bool {
	outcomes := [2]*interp.Outcome{c.source, c.target}
	// Mostly the two runs have written the same, in the same order.
	s, t, settled := c.memories[0], c.memories[1], 0
	for settled < min(len(s), len(t)) && s[settled].Object.Name == t[settled].Object.Name && s[settled].CoversWhole(&t[settled]) {
		settled++
	}
	for side, snapshot := range c.memories {
		for _, region := range snapshot[settled:] {
			twin := outcomes[1-side].Counterpart(region.Object)
			if !region.Object.Shared || twin == nil || !twin.Shared {
				continue
			}
			other, found := c.memories[1-side].Find(twin)
			if found && side == 1 {
				continue
			}
			if !found && complete && !region.Hidden {
				other, found = outcomes[1-side].Initial(twin)
			}
			var pair [2]interp.Region
			pair[side], pair[1-side] = region, other
			if !found || pair[0].CoversWhole(&pair[1]) {
				continue
			}
			if !c.regions(pair[0], 0, pair[1], 0, func(offset uint64) string { return fmt.Sprintf("%s+%d%s", twin, offset, when()) }) {
				return false
			}
		}
	}
	return true
}

func (c *comparison) regions(s interp.Region, at uint64, t interp.Region, targetAt uint64, where func(offset uint64) string) bool {
	switch {
	case s.Freed || s.Hidden || t.Hidden:
		return true
	case t.Freed:
		return c.fail(WrongMemory, func() (string, string, string) { return where(0), "live memory", "freed memory" })
	}
	defer func(was bool) { c.inMemory = was }(c.inMemory)
	c.inMemory = true
	size := min(s.Object.Size-at, t.Object.Size-targetAt)
	for n := uint64(0); ; {
		if n += s.Covers(at+n, &t, targetAt+n, size-n); n == size {
			return true
		}
		unit := s.Unit(at + n)
		if uint64(unit.Bits/8) > size-n {
			unit = ir.I8
		}
		mine := interp.Value{Type: unit, Words: []interp.Word{c.source.Load(s, unit, at+n)}}
		theirs := interp.Value{Type: unit, Words: []interp.Word{c.target.Load(t, unit, targetAt+n)}}
		if !c.value(mine, theirs, func() string { return where(n) }) {
			if c.mismatch != nil && c.mismatch.Kind == WrongValue {
				c.mismatch.Kind = WrongMemory
			}
			return false
		}
		n += uint64(unit.Bits / 8)
	}
}
