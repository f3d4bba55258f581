package interp

import (
	"encoding/binary"
	"strings"

	"misfold/compiler/ir"
)

// Ending is how a run ended.
type Ending uint8

// The endings. Those before Undefined are behaviour of the program.
const (
	Returned     Ending = iota
	Unwound             // an exception left the function
	Exited              // by exit, or in a function without a body that never came back
	Aborted             // by abort or a trap
	Undefined           // undefined behaviour; for compiled code, a fault
	OutOfFuel           // too many instructions, or too deep a recursion
	Inconclusive        // an unknown would decide what happens, or something has no model
	Unsupported         // a type or an instruction that the interpreter cannot run
)

func (e Ending) String() string {
	return [...]string{"returned", "unwound", "exited", "aborted", "undefined behaviour",
		"out of fuel", "inconclusive", "unsupported"}[e]
}

// IsDefined reports whether the run came to an end that the program means.
func (e Ending) IsDefined() bool { return e < Undefined }

// Outcome is what can be seen of a run.
type Outcome struct {
	Ending Ending
	Result Value    // if Returned
	Status int      // if Exited
	Memory Snapshot // at the end, if Returned or Unwound
	Calls  []Call   // to functions without a body, in order
	Output []byte   // standard output, unless Options.Stdout took it

	Volatile       [2]int // volatile loads and stores of shared objects
	VolatileBlocks bool   // some memcpy or memset was volatile, which an optimiser may turn into loads and stores

	// Where and why a run stopped early. Reason has no values in it, so that reasons can be counted.
	Reason   string
	Detail   string      // the numbers behind Reason; may be empty
	Stack    []*ir.Value // the instruction, then the calls that led to it; may be empty
	Operands []Value     // of that instruction, if Undefined

	Steps      int64 // instructions executed
	ChoiceBits int   // read from the tape; with none, every tape gives this outcome
	Restrained bool  // a caller's attributes held back a function without a body; see Options.Unrestrained
	Recorded   bool  // comes from compiled code, through a Recorder

	DynamicStack uint64 // the bytes of all allocas that are large, or whose count is not a constant

	memory  *memory
	vaLists []*Object
}

// Call is one call of a function without a body.
type Call struct {
	Callee string
	Unseen bool    // the callee is no declaration: it is assembly, or code that a pointer from outside leads to
	Args   []Value // a byval one points at the callee's copy
	Answer Value

	// Ordered calls are events: an optimiser must keep them, in order. The others have no state of their
	// own, so they may be merged, moved or dropped, and show only through their answers and writes.
	Ordered bool
	Memory  Snapshot // what an ordered call may read
	Sees    bool     // it may read shared objects that it is not handed
	Conduct uint64   // a digest of the attributes that shaped what it did; zero if the run stopped in it
	Ends    bool     // it did not return

	writes []write
}

// write is one store that a function without a body made.
type write struct {
	object *Object
	offset uint64
	data   []byte
}

// Snapshot holds, as of one moment, the shared objects that have changed since the start, and the
// other objects that can be reached from outside.
type Snapshot []Region

// Find looks an object up.
func (s Snapshot) Find(o *Object) (Region, bool) {
	for i := range s {
		if s[i].Object == o {
			return s[i], true
		}
	}
	return Region{}, false
}

// Region is the content of an object at one moment.
type Region struct {
	Object *Object
	Freed  bool // it then has no content
	Hidden bool // shared, but out of a callee's reach at this moment; it has no content either
	contents
}

// Covers counts the bytes, from an offset in each region on and up to a limit, for which a source
// region plainly allows what a target region holds. The byte after them needs a closer look.
func (r *Region) Covers(at uint64, target *Region, targetAt, limit uint64) (n uint64) {
	for ; n < limit; n++ {
		i, j := at+n, targetAt+n
		if limit-n >= 8 && eight(r.state, i)|eight(target.state, j) == 0 && eight(r.data, i) == eight(target.data, j) {
			n += 7
			continue
		}
		switch mine, theirs := r.state[i], target.state[j]; {
		case mine|theirs == 0 && r.data[i] == target.data[j]:
		case mine&byte(anyPoison) != 0, mine == byte(Undef) && theirs&byte(Poison) == 0:
		case mine == pieceByte && theirs == pieceByte && r.pieces[i] == target.pieces[j] && r.pieces[i].object() < firstGlobal:
		case mine&(maskedByte|pieceByte) == maskedByte && theirs == 0 && (r.data[i]^target.data[j])&^r.unknown[i] == 0:
		default:
			return n
		}
	}
	return n
}

func eight(bytes []byte, at uint64) uint64 { return binary.NativeEndian.Uint64(bytes[at:]) }

// CoversWhole reports whether two regions have contents of one size, none of which needs a closer look.
func (r *Region) CoversWhole(target *Region) bool {
	size := uint64(len(r.data))
	return size > 0 && len(target.data) == len(r.data) && r.Covers(0, target, 0, size) == size
}

// Layout is that of the program that ran.
func (o *Outcome) Layout() *ir.Layout { return o.memory.layout }

// Object is what a word of this outcome is an offset from, or nil.
func (o *Outcome) Object(w Word) *Object {
	if w.Object == 0 {
		return nil
	}
	return o.memory.object(w.Object).root
}

// Counterpart is this outcome's object for a named object of another, or nil.
func (o *Outcome) Counterpart(other *Object) *Object {
	// A module's copies number their globals alike, which saves looking the name up.
	if p, i := o.memory.program, int(other.id)-firstGlobal; p != nil && other.Global != "" && i < len(p.globals) && p.globals[i].objectName == other.Name {
		return o.memory.object(other.id)
	}
	return o.memory.named(other.Name)
}

// Resolve gives what is known of the bits of a word that may be an offset from an object.
func (o *Outcome) Resolve(w Word, width int) Word {
	if w.Object != 0 && catch(func() { w = o.memory.resolve(w, width) }) != nil {
		return Word{Unknown: mask(width)}
	}
	return w
}

// At is the pointer to an offset in the object.
func (o *Object) At(offset uint64) Word { return Word{Bits: offset, Object: o.id} }

// Initial is the content of a shared object before the run, if that is known.
func (o *Outcome) Initial(object *Object) (r Region, known bool) {
	if o.Recorded {
		return Region{}, false
	}
	stopped := catch(func() { r = Region{Object: object, contents: o.memory.initial(object)} })
	return r, stopped == nil
}

// Unit is the type of the smallest thing that makes sense at an offset: a pointer, as an integer, or a byte.
func (r *Region) Unit(offset uint64) *ir.Type {
	if p := r.whole(offset); p.object() != 0 {
		return ir.Int(8 * int(p.size()))
	}
	return ir.I8
}

// Load reads a scalar of up to 64 bits from a region of this outcome.
func (o *Outcome) Load(r Region, t *ir.Type, offset uint64) Word {
	var lane [1]Word
	if catch(func() { o.memory.decodeLane(Value{t, lane[:]}, &r.contents, offset) }) != nil {
		return Word{Unknown: mask(t.Bits)}
	}
	return lane[0]
}

// Format prints a value of this outcome, with the names of the objects that it points into.
func (o *Outcome) Format(v Value) string {
	return v.format(func(id uint32) string { return o.memory.object(id).root.String() })
}

// FormatCall prints a call of this outcome with its arguments.
func (o *Outcome) FormatCall(call *Call) string {
	args := make([]string, len(call.Args))
	for i, arg := range call.Args {
		args[i] = o.Format(arg)
	}
	return "@" + call.Callee + "(" + strings.Join(args, ", ") + ")"
}

// stop ends a run early, as a panic that catch recovers.
type stop struct {
	ending         Ending
	reason, detail string
}

func catch(body func()) (stopped *stop) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *stop:
			stopped = r
		default:
			panic(r)
		}
	}()
	body()
	return nil
}

func undefined(reason string)    { panic(&stop{ending: Undefined, reason: reason}) }
func inconclusive(reason string) { panic(&stop{ending: Inconclusive, reason: reason}) }
func unsupported(reason string)  { panic(&stop{ending: Unsupported, reason: reason}) }
