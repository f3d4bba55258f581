package interp

import (
	"errors"
	"slices"
	"strings"

	"misfold/compiler/ir"
	"misfold/interp/libc"
)

// library says what LLVM, or misfold, knows of a function from its name.
type library struct {
	intrinsic bool
	known     bool       // an optimiser may fold or rewrite calls, so an observer cannot play it
	model     *libc.Func // may be nil even so
}

func libraryOf(f *ir.Func) library {
	switch {
	case strings.HasPrefix(f.Name, "llvm."):
		return library{intrinsic: true}
	case f.Linkage.IsLocal():
		return library{}
	}
	model := libc.Lookup(f.Name, f.ValueType)
	return library{known: model != nil || libc.IsKnownToLLVM(f.Name), model: model}
}

func (m *machine) callLibrary(c *call, out Value) {
	model := c.callee.library.model
	if model == nil && m.options.process {
		unsupported("a call of @" + c.callee.Name + ", which has no body")
	} else if model == nil {
		inconclusive("no model of the library function " + c.callee.Name)
	}
	m.spend(8)
	args, concrete := m.libraryArguments(c, model)
	if !concrete {
		m.anything(out, Undef|MaybePoison)
		return
	}
	if !m.exact && model.Restricts && m.mayOverlap(args) {
		inconclusive("the arguments of a library function may overlap")
	}
	result, err := model.Call(host{m, c.site}, args)
	var exit *libc.ExitError
	switch {
	case errors.As(err, &exit) && exit.Aborted:
		m.exit(Aborted, exit.Status)
	case exit != nil:
		m.exit(Exited, exit.Status)
	case errors.Is(err, libc.ErrUndefined) && (!model.Pure || !m.exact || m.options.process):
		panic(&stop{Undefined, "undefined behaviour in " + c.callee.Name, err.Error()})
	case err != nil:
		panic(&stop{Inconclusive, "no model of this use of " + c.callee.Name, err.Error()})
	case len(out.Words) > 0:
		out.Words[0] = m.fromLibrary(result, out.Type)
		if !m.exact {
			m.loosen(out, model.Precision, c)
		}
	}
}

// mayOverlap reports whether the first argument points into the same object as another.
func (m *machine) mayOverlap(args []libc.Arg) bool {
	base := func(arg libc.Arg) uint64 {
		return m.libraryBase(m.locate(m.fromLibrary(arg.Word, arg.Type)).Object)
	}
	return slices.ContainsFunc(args[1:], func(arg libc.Arg) bool { return arg.Type.IsPtr() && base(arg) == base(args[0]) })
}

// libraryBase stands in for an object's address, which a source run does not know. It lets libc tell objects apart, and from null.
func (m *machine) libraryBase(id uint32) uint64 {
	if id == 0 {
		return 0
	}
	return uint64(m.object(id).root.id&indexMask) << 40
}

func (m *machine) toLibrary(w Word) libc.Word {
	return libc.Word{Bits: m.libraryBase(w.Object) + w.Bits, Origin: uint64(w.Object)}
}

func (m *machine) fromLibrary(w libc.Word, t *ir.Type) Word {
	return Word{Bits: (w.Bits - m.libraryBase(uint32(w.Origin))) & mask(m.width(t)), Object: uint32(w.Origin)}
}

// libraryArguments are not concrete if a source run calls a pure function with unknown bits.
func (m *machine) libraryArguments(c *call, model *libc.Func) (args []libc.Arg, concrete bool) {
	for _, arg := range c.args {
		if len(arg.Words) != 1 || arg.Type.IsVector() || arg.Type.IsAggregate() {
			inconclusive("a library call with an argument of type " + arg.Type.String())
		}
		w := arg.Words[0]
		if !arg.Type.IsPtr() {
			w = m.resolve(w, arg.Type.Bits)
		}
		switch {
		case w.IsConcrete():
		case m.exact && arg.Type.IsPtr():
			w = Word{} // which is as bad, if it is used at all
		case !model.Pure:
			mayBeUndefined(w, "an argument of a library function")
		case !m.exact:
			return nil, false
		}
		args = append(args, libc.Arg{Word: m.toLibrary(w), Type: arg.Type})
	}
	return args, true
}

// loosen widens a result to all that C allows.
func (m *machine) loosen(out Value, precision libc.Precision, c *call) {
	w, t := &out.Words[0], out.Type
	all, sign := mask(m.width(t)), uint64(1)<<(m.width(t)-1)
	if t.IsFloat() {
		m.loosenFloat(out, precision, c)
		return
	}
	switch {
	case precision == libc.Exact:
	case precision == libc.NonNegative || precision == libc.Approximate:
		*w = Word{Unknown: all &^ (sign * bit(precision == libc.NonNegative))}
	case w.Bits == 0:
	case precision == libc.ZeroOnly:
		*w = Word{Unknown: all, Flags: NonZero}
	case w.Bits&sign != 0:
		*w = Word{Bits: sign, Unknown: all &^ sign}
	default:
		*w = Word{Unknown: all &^ sign, Flags: NonZero}
	}
}

func (m *machine) loosenFloat(out Value, precision libc.Precision, c *call) {
	f, w := formatOf(out.Type), &out.Words[0]
	var operands ir.FPClass
	for _, arg := range c.args {
		if arg.Type.IsFloat() {
			operands |= formatOf(arg.Type).class(arg.Uint64())
		}
	}
	flags := m.fastMath(c.site.Flags)
	switch {
	case operands&forbidden(flags) != 0:
		*w = Word{Flags: Poison}
	case precision == libc.Approximate || flags.Has(ir.Reassoc|ir.ARcp|ir.Contract|ir.AFn) ||
		precision == libc.EitherZero && operands&ir.SignalingNaN != 0 || flags.Has(ir.NSZ) && operands&ir.AnyZero != 0 ||
		m.fn.flushesDenormals:
		*w = Word{Unknown: mask(f.width)}
	case f.isNaN(w.Bits):
		*w = f.someNaN()
	case precision == libc.EitherZero:
		m.eitherZero(out)
	}
}

// host lends the machine's memory to libc. It reports faults by stopping the run.
type host struct {
	*machine
	site *ir.Value
}

func (h host) pointer(w libc.Word) Value {
	return Value{ir.Ptr, []Word{h.fromLibrary(w, ir.Ptr)}}
}

// Read lets a target run through bytes that are not concrete: the optimiser may have widened a compare.
func (h host) Read(from libc.Word, n uint64) ([]byte, error) {
	c, at := h.reach(h.pointer(from), n, 1, ir.Read)
	if h.spend(1 + n/64); c == nil {
		return make([]byte, n), nil
	}
	data := c.data[at : at+n]
	for i, state := range c.state[at : at+n] {
		if state == 0 {
			continue
		}
		if &data[0] == &c.data[at] {
			data = append([]byte(nil), data...)
		}
		b := h.byteAt(c, at+uint64(i))
		if data[i] = byte(b.Bits); !b.IsConcrete() && !h.exact {
			inconclusive("a library function reads a byte that is not concrete")
		}
	}
	return data, nil
}

func (h host) Write(to libc.Word, data []byte) error {
	if len(data) > 0 {
		c, at := h.reach(h.pointer(to), uint64(len(data)), 1, ir.Write)
		h.spend(uint64(len(data)) / 64)
		c.setBytes(at, data)
	}
	return nil
}

func (h host) Copy(to, from libc.Word, n uint64) error {
	h.copyMemory(h.pointer(to), h.pointer(from), n, true)
	return nil
}

func (h host) Alloc(size, align uint64, zeroed bool) (libc.Word, error) {
	if size > uint64(max(h.spare, 0)) && h.options.process {
		return libc.Word{}, nil
	} else if size > mask(h.width(ir.Ptr)-2) {
		inconclusive("out of memory")
	}
	h.requireHiddenState()
	o := h.allocate(HeapObject, size, align, h.site)
	if zeroed {
		o.made = &Buffer{}
	}
	return h.toLibrary(o.At(0)), nil
}

// requireHiddenState gives up on a source run that changes the library's state against a memory attribute.
func (h host) requireHiddenState() {
	if !h.exact && h.permittedAt(ir.InaccessibleMem) != ir.ReadWrite {
		inconclusive("a library call under a memory attribute that forbids it")
	}
}

// block finds what malloc gave. A buffer of the input may well have come from it.
func (h host) block(p libc.Word) *Object {
	through, at := h.target(h.pointer(p), "a pointer to free")
	switch o := through.root; {
	case o.dead:
		undefined("double free")
	case at != 0 || o.constant || o.Kind != HeapObject && o.Kind != BufferObject && o.Kind != ForeignObject:
		undefined("free of what malloc did not give")
	}
	return through
}

func (h host) AllocSize(block libc.Word) (uint64, error) { return h.block(block).Size, nil }

func (h host) Free(block libc.Word) error {
	through := h.block(block)
	h.checkFree(through)
	h.release(through.root)
	return nil
}

func (h host) Output(to libc.Stream, data []byte) {
	h.requireHiddenState()
	h.spend(uint64(len(data)) / 16)
	if w := either(to == libc.Stderr, h.options.Stderr, h.options.Stdout); w != nil {
		_, _ = w.Write(data) // as in C, a program that ignores a closed pipe goes on
	} else if to == libc.Stdout {
		h.outcome.Output = append(h.outcome.Output, data...)
	}
}
