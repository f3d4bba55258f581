package interp

import (
	"slices"

	"misfold/compiler/ir"
)

// Guest is the memory of compiled code.
type Guest interface {
	// Read gives bytes that are valid until the guest goes on.
	Read(address, size uint64) ([]byte, error)
	Write(address uint64, data []byte) error
	// Address finds a buffer by Object.Buffer, or a global by Object.Global. It need not know them all.
	Address(*Object) (address uint64, known bool)
}

// Recorder builds the outcome of compiled code that runs on the same plain input as a source run did.
// It plays the observers by repeating what they did there.
type Recorder struct {
	source  *Outcome
	guest   Guest
	outcome Outcome
	memory  memory             // the outcome's
	bases   map[*Object]uint64 // where the source's objects lie in the guest, as far as calls have shown
	next    int                // the source's call after the last ordered one that was played
}

// NewRecorder starts the record of one run.
func NewRecorder(source *Outcome, guest Guest) *Recorder {
	r := &Recorder{source: source, guest: guest, memory: memory{layout: source.Layout(), exact: true}}
	r.outcome.Recorded, r.outcome.memory = true, &r.memory
	return r
}

// shared visits the objects that can be seen after the source's run.
func (r *Recorder) shared(yield func(*Object) bool) {
	m := r.source.memory
	for i := range m.input.Buffers {
		if !yield(m.object(uint32(i + 1))) {
			return
		}
	}
	for _, g := range m.program.shared {
		if o := m.object(globalID(g)); (o.written || o.Size <= largestUnread) && !yield(o) {
			return
		}
	}
}

// add gives an object of the guest its ID.
func (r *Recorder) add(o *Object) *Object {
	if r.memory.objects == nil {
		r.memory.objects = make([]*Object, firstGlobal)
	}
	return r.memory.add(o)
}

func (r *Recorder) base(o *Object) (uint64, bool) {
	if address, known := r.bases[o]; known {
		return address, true
	}
	if o == nil || o.Buffer == 0 && o.Global == "" {
		return 0, false
	}
	return r.guest.Address(o)
}

// twin is the guest's counterpart of a named object, or nil if the guest cannot find it.
func (r *Recorder) twin(o *Object) *Object {
	m := r.outcome.memory
	if twin := m.named(o.Name); twin != nil {
		return twin
	}
	address, known := r.base(o)
	if !known || o.Name == "" {
		return nil
	}
	twin := r.add(&Object{Kind: o.Kind, Name: o.Name, Unique: o.Unique, Shared: o.Shared, Size: o.Size, address: address})
	m.foreign = append(m.foreign, twin)
	return twin
}

// read adds an object of the guest to a snapshot.
func (r *Recorder) read(s Snapshot, o *Object) Snapshot {
	if _, found := s.Find(o); o == nil || found {
		return s
	}
	data, err := r.guest.Read(o.address, o.Size)
	if err != nil {
		return s
	}
	region := Region{Object: o, contents: newContents(o.Size)}
	copy(region.data, data)
	return append(s, region)
}

// introduce finds the twins of the named objects that the source points at, so that addresses can be checked.
func (r *Recorder) introduce(words []Word, s Snapshot) {
	meet := func(id uint32) {
		if id != 0 {
			r.twin(r.source.memory.object(id).root)
		}
	}
	for _, w := range words {
		meet(w.Object)
	}
	for _, region := range s {
		for at, p := range region.pieces {
			if p.index() == 0 && region.state[at]&pieceByte != 0 {
				meet(p.object())
			}
		}
	}
}

// Call plays an observer. If it does not report that the guest may go on, the run is over and Finish should follow.
func (r *Recorder) Call(callee string, args []Value) (answer Value, goOn bool) {
	model := r.match(callee, args)
	if r.outcome.Ending != Returned {
		return Value{}, false
	}
	if model == nil { // Compare will object to this call
		r.outcome.Calls, r.outcome.Ending = append(r.outcome.Calls, Call{Callee: callee, Args: args, Ordered: true, Ends: true}), Exited
		return Value{}, false
	}
	played := Call{Callee: callee, Ordered: model.Ordered, Sees: model.Sees, Conduct: model.Conduct, Ends: model.Ends}
	for i, arg := range args {
		if played.Args = append(played.Args, arg.Clone()); i < len(model.Args) {
			r.introduce(model.Args[i].Words, nil)
			r.follow(&played, model, i)
		}
	}
	r.introduce(nil, model.Memory)
	for _, region := range model.Memory {
		if region.Object.Shared && !region.Hidden {
			played.Memory = r.read(played.Memory, r.twin(region.Object))
		}
	}
	if r.outcome.Calls = append(r.outcome.Calls, played); model.Ends {
		r.outcome.Ending = Exited
		return Value{}, false
	}
	return r.act(model)
}

// match finds the source's call that this one corresponds to, or gives nil.
func (r *Recorder) match(callee string, args []Value) *Call {
	calls := r.source.Calls
	ordered := slices.IndexFunc(calls[r.next:], func(c Call) bool { return c.Ordered })
	if !slices.ContainsFunc(calls, func(c Call) bool { return c.Callee == callee && !c.Ordered }) {
		if ordered < 0 || calls[r.next+ordered].Callee != callee {
			if g := r.source.memory.program.module.Func(callee); g != nil && g.Attrs.Func.MemoryEffects().At(ir.InaccessibleMem) != ir.ReadWrite {
				r.giveUp("compiled code makes an unordered call that the source run did not")
			}
			return nil
		}
		r.next += ordered + 1
		return &calls[r.next-1]
	}
	var found *Call
	for i := range calls {
		if c := &calls[i]; c.Callee == callee && slices.EqualFunc(c.Args, args, r.mayBeSame) {
			if c.Ordered || found != nil && (!found.Answer.Equal(c.Answer) || len(c.writes) > 0) {
				found = nil
				break
			}
			found = c
		}
	}
	if found == nil {
		r.giveUp("an unordered call of compiled code matches no single call of the source run")
	}
	return found
}

func (r *Recorder) mayBeSame(source, guest Value) bool {
	return slices.EqualFunc(source.Words, guest.Words, func(s, g Word) bool { return !s.isPlain() || s.Bits == g.Bits })
}

func (r *Recorder) giveUp(reason string) { r.outcome.Ending, r.outcome.Reason = Inconclusive, reason }

// follow learns where the source's local objects lie from the pointers of argument i, and reads what the callee can.
func (r *Recorder) follow(played, model *Call, i int) {
	words := played.Args[i].Words
	for j, w := range model.Args[i].Words {
		o := r.source.Object(w)
		if o == nil || o.Shared || !w.IsConcrete() || j >= len(words) || w.Bits > o.Size {
			continue
		}
		if r.bases == nil {
			r.bases = map[*Object]uint64{}
		}
		r.bases[o] = words[j].Bits - w.Bits
		if region, readable := model.Memory.Find(o); readable && !region.Hidden {
			part := r.add(&Object{Kind: o.Kind, Size: o.Size - w.Bits, address: words[j].Bits})
			played.Memory, words[j] = r.read(played.Memory, part), Word{Object: part.id}
		}
	}
}

// act repeats the writes and the answer of a call.
func (r *Recorder) act(model *Call) (answer Value, goOn bool) {
	for _, w := range model.writes {
		if base, known := r.base(w.object); known {
			if r.guest.Write(base+w.offset, w.data) != nil {
				r.outcome.Ending, r.outcome.Reason = Undefined, "a callee cannot write through a pointer that it was given"
			}
		} else if w.object == nil || w.object.Global == "" {
			r.giveUp("a callee writes to an object whose address is not known")
		}
	}
	answer = model.Answer.Clone()
	for i, w := range answer.Words {
		base, known := r.base(r.source.Object(w))
		if w.Object != 0 && !known {
			r.giveUp("a callee answers with memory of its own")
		}
		answer.Words[i] = Word{Bits: base + w.Bits}
	}
	return answer, r.outcome.Ending == Returned
}

// Finish completes the outcome, unless Call has already settled how the run ends. For a fault the ending is Undefined.
// Its Memory leaves out the objects in which a comparison would plainly find no fault. The caller adds Status and Reason where they apply.
func (r *Recorder) Finish(ending Ending, result Value, output []byte) *Outcome {
	out := &r.outcome
	if out.Output = output; out.Ending != Returned {
		return out
	}
	if out.Ending = ending; ending == Returned {
		out.Result = result
		r.introduce(r.source.Result.Words, r.source.Memory)
		for o := range r.shared {
			if !r.isAsInSource(o) {
				r.introduce(nil, Snapshot{{Object: o, contents: o.contents}})
				out.Memory = r.read(out.Memory, r.twin(o))
			}
		}
	}
	return out
}

// isAsInSource reports whether the source's final content of an object plainly allows the guest's.
func (r *Recorder) isAsInSource(o *Object) bool {
	var plain [256]byte // the state of the guest's bytes
	address, known := r.base(o)
	if !known || o.dead || o.Size > uint64(len(plain)) {
		return false
	}
	data, err := r.guest.Read(address, o.Size)
	source, guest := Region{contents: o.contents}, Region{contents: contents{data: data, state: plain[:]}}
	return err == nil && source.CoversWhole(&guest)
}
