// Package libc models the common part of the C library. The interpreter and emulated code
// both call it, each through its own [Host], so the two cannot disagree about what printf does.
package libc

import (
	"errors"
	"fmt"
	"maps"

	"misfold/compiler/ir"
)

// Word is an argument or a result: an integer (zero-extended), a float's encoding, or an address.
type Word struct {
	Bits   uint64
	Origin uint64 // for the host to keep a pointer's provenance in; address arithmetic here preserves it
}

func (w Word) plus(offset uint64) Word { return Word{w.Bits + offset, w.Origin} }

// Stream is a FILE pointer's value.
type Stream uint64

// The streams that exist.
const (
	Stdout Stream = 1
	Stderr Stream = 2
)

// StreamNamed gives the value that an external variable such as @stdout holds.
func StreamNamed(variable string) (Stream, bool) {
	stream, ok := map[string]Stream{"stdout": Stdout, "stderr": Stderr}[variable]
	return stream, ok
}

// Host is the program's memory and output. An error from it ends the call, which returns that error.
type Host interface {
	// Read gives n bytes, valid until the next call. Strings are read one byte at a time.
	Read(from Word, n uint64) ([]byte, error)
	Write(to Word, data []byte) error
	// Copy moves bytes with all that the host knows of them. The ranges may overlap.
	Copy(to, from Word, n uint64) error
	Alloc(size, align uint64, zeroed bool) (Word, error)
	// AllocSize is the size that Alloc was given for a block that is still live.
	AllocSize(block Word) (uint64, error)
	Free(block Word) error
	Output(to Stream, data []byte)
}

// ExitError is the end of the program, by exit or abort.
type ExitError struct {
	Status  int
	Aborted bool
}

func (e *ExitError) Error() string { return fmt.Sprintf("exit with status %d", e.Status) }

// The errors of a call wrap one of these, unless they are the Host's or an *ExitError.
var (
	ErrUndefined  = errors.New("undefined behaviour")
	ErrUnmodelled = errors.New("not modelled")
)

// Precision says how much of a result C guarantees. A compiler may fold the rest differently.
type Precision uint8

// The precisions. Even an Exact float result leaves the bits of a NaN open.
const (
	Exact       Precision = iota
	SignOnly              // only whether it is negative, zero or positive
	ZeroOnly              // only whether it is zero
	NonNegative           // only that it is not negative
	EitherZero            // exact but for the sign of a zero, and for a signalling NaN operand
	Approximate           // nothing to the last bit
)

// Func is a modelled function.
type Func struct {
	Precision Precision
	Pure      bool // touches neither memory nor output
	Restricts bool // what it writes through its first argument must not overlap what it reads through the others

	shape string // result, then parameters: v void, i int, l any integer, p pointer, f float, d double, . more
	run   func(*call) Word
}

var funcs = func() map[string]*Func {
	all := mathFuncs()
	maps.Copy(all, softFloatFuncs())
	maps.Copy(all, stdioFuncs)
	maps.Copy(all, stdlibFuncs)
	maps.Copy(all, stringFuncs)
	return all
}()

// Lookup finds the model of a function that is called with the given signature, or gives nil.
func Lookup(name string, signature *ir.Type) *Func {
	f := funcs[name]
	if f == nil {
		return nil
	}
	shape := f.shape
	if variadic := shape[len(shape)-1] == '.'; variadic != signature.Variadic {
		return nil
	} else if variadic {
		shape = shape[:len(shape)-1]
	}
	if len(shape) != 1+len(signature.Fields) || !fits(signature.Elem, shape[0]) {
		return nil
	}
	for i, t := range signature.Fields {
		if !fits(t, shape[1+i]) {
			return nil
		}
	}
	return f
}

func fits(t *ir.Type, letter byte) bool {
	switch t {
	case ir.Void:
		return letter == 'v'
	case ir.I32:
		return letter == 'i' || letter == 'l'
	case ir.I64:
		return letter == 'l'
	case ir.Ptr:
		return letter == 'p'
	case ir.Float:
		return letter == 'f'
	}
	return t == ir.Double && letter == 'd'
}

// Arg is one argument. Its type must be a scalar of at most 64 bits.
type Arg struct {
	Word
	Type *ir.Type
}

// Call runs the function. An integer result may have bits beyond its type's width: truncate it.
func (f *Func) Call(host Host, args []Arg) (Word, error) {
	c := call{host: host, args: args}
	result := f.run(&c)
	return result, c.err
}

// call keeps the first error and does nothing after it, so that the models read like plain C.
type call struct {
	host Host
	args []Arg
	err  error
}

func (c *call) fail(err error) Word {
	if c.err == nil {
		c.err = err
	}
	return Word{}
}

func (c *call) undefined(why string) Word { return c.fail(fmt.Errorf("%w: %s", ErrUndefined, why)) }

func (c *call) unmodelled(what string) Word {
	return c.fail(fmt.Errorf("%s is %w", what, ErrUnmodelled))
}

func (c *call) word(i int) Word { return c.args[i].Word }

func (c *call) unsigned(i int) uint64 { return c.args[i].Bits }

func (c *call) signed(i int) int64 { return signExtend(c.args[i].Bits, c.args[i].Type.Bits) }

func signExtend(bits uint64, width int) int64 { return int64(bits) << (64 - width) >> (64 - width) }

func integer[T int | int64 | uint64](n T) Word { return Word{Bits: uint64(n)} }

// read gives nil after an error.
func (c *call) read(from Word, n uint64) []byte {
	if c.err != nil || n == 0 {
		return nil
	}
	data, err := c.host.Read(from, n)
	if c.err = err; err != nil {
		return nil
	}
	return data
}

// byteAt gives zero after an error, which ends any scan of a string.
func (c *call) byteAt(p Word, offset uint64) byte {
	if data := c.read(p.plus(offset), 1); data != nil {
		return data[0]
	}
	return 0
}

const unbounded = ^uint64(0)

// text reads a string up to its terminator, or limit bytes of it.
func (c *call) text(p Word, limit uint64) (text []byte) {
	for i := range limit {
		b := c.byteAt(p, i)
		if b == 0 {
			break
		}
		text = append(text, b)
	}
	return text
}

func (c *call) textArg(i int) []byte { return c.text(c.word(i), unbounded) }

func (c *call) write(to Word, data []byte) {
	if c.err == nil && len(data) > 0 {
		c.err = c.host.Write(to, data)
	}
}

// fill writes in pieces, so that an absurd length runs into the host's bounds and not out of memory.
func (c *call) fill(to Word, b byte, n uint64) {
	piece := make([]byte, min(n, 1<<16))
	for i := range piece {
		piece[i] = b
	}
	for done := uint64(0); done < n && c.err == nil; done += uint64(len(piece)) {
		piece = piece[:min(n-done, uint64(len(piece)))]
		c.write(to.plus(done), piece)
	}
}

func (c *call) copy(to, from Word, n uint64) {
	if c.err == nil && n > 0 {
		c.err = c.host.Copy(to, from, n)
	}
}
