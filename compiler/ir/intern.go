package ir

import (
	"encoding/binary"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"
)

// Types are interned for the whole process, as package unique does it, so that
// types of different modules compare equal. The table holds them weakly: a hunt
// invents signatures all night, and must not keep them.
var (
	interned    = map[typeKey]weak.Pointer[Type]{}
	internedMu  sync.RWMutex
	typeSerials atomic.Uint64

	narrowInts = func() (types [257]*Type) {
		for bits := range types {
			types[bits] = newType(&Type{Kind: IntKind, Bits: bits})
		}
		return types
	}()
)

type typeKey struct {
	kind TypeKind
	flag bool
	n    int
	elem uint64
	rest string
}

func newType(t *Type) *Type {
	t.serial = typeSerials.Add(1)
	return t
}

func intern(key typeKey, build func() *Type) *Type {
	internedMu.RLock()
	t := interned[key].Value()
	internedMu.RUnlock()
	if t != nil {
		return t
	}
	internedMu.Lock()
	defer internedMu.Unlock()
	if t = interned[key].Value(); t == nil {
		t = newType(build())
		interned[key] = weak.Make(t)
		runtime.AddCleanup(t, forget, key)
	}
	return t
}

func forget(key typeKey) {
	internedMu.Lock()
	defer internedMu.Unlock()
	if interned[key].Value() == nil {
		delete(interned, key)
	}
}

func serials(types []*Type) string {
	key := make([]byte, 0, 64)
	for _, t := range types {
		key = binary.AppendUvarint(key, t.serial)
	}
	return string(key)
}

// Int is the integer type of the given width.
func Int(bits int) *Type {
	if bits < len(narrowInts) {
		return narrowInts[bits]
	}
	return intern(typeKey{kind: IntKind, n: bits}, func() *Type { return &Type{Kind: IntKind, Bits: bits} })
}

// PtrIn is the pointer type of an address space.
func PtrIn(space int) *Type {
	if space == 0 {
		return Ptr
	}
	return intern(typeKey{kind: PtrKind, n: space}, func() *Type { return &Type{Kind: PtrKind, AddrSpace: space} })
}

// Vector is <lanes x elem>.
func Vector(lanes int, elem *Type) *Type { return vector(lanes, elem, false) }

// ScalableVector is <vscale x lanes x elem>.
func ScalableVector(lanes int, elem *Type) *Type { return vector(lanes, elem, true) }

func vector(lanes int, elem *Type, scalable bool) *Type {
	return intern(typeKey{kind: VectorKind, flag: scalable, n: lanes, elem: elem.serial}, func() *Type {
		return &Type{Kind: VectorKind, Len: lanes, Elem: elem, Scalable: scalable}
	})
}

// Array is [n x elem].
func Array(n int, elem *Type) *Type {
	return intern(typeKey{kind: ArrayKind, n: n, elem: elem.serial}, func() *Type {
		return &Type{Kind: ArrayKind, Len: n, Elem: elem}
	})
}

// Struct is the literal struct { fields }.
func Struct(fields ...*Type) *Type { return literalStruct(fields, false) }

// PackedStruct is the literal struct <{ fields }>.
func PackedStruct(fields ...*Type) *Type { return literalStruct(fields, true) }

func literalStruct(fields []*Type, packed bool) *Type {
	return intern(typeKey{kind: StructKind, flag: packed, rest: serials(fields)}, func() *Type {
		return &Type{Kind: StructKind, Fields: slices.Clone(fields), Packed: packed}
	})
}

// NewStruct makes an opaque named struct that equals no other type. An empty name is printed as a number.
func NewStruct(name string) *Type {
	return newType(&Type{Kind: StructKind, Name: name, Named: true, Opaque: true})
}

// SetBody completes a named struct. Call it once, before the type is measured or shared.
func (t *Type) SetBody(fields []*Type, packed bool) {
	t.Fields, t.Packed, t.Opaque = fields, packed, false
}

// Signature is the type of a function.
func Signature(result *Type, params []*Type, variadic bool) *Type {
	return intern(typeKey{kind: FuncKind, flag: variadic, elem: result.serial, rest: serials(params)}, func() *Type {
		return &Type{Kind: FuncKind, Elem: result, Fields: slices.Clone(params), Variadic: variadic}
	})
}

// TargetType is target("name", params..., numbers...).
func TargetType(name string, params []*Type, numbers []int) *Type {
	rest := []byte(serials(params))
	for _, n := range numbers {
		rest = binary.AppendVarint(rest, int64(n))
	}
	key := typeKey{kind: TargetKind, n: len(params), elem: uint64(len(numbers)), rest: string(rest) + name}
	return intern(key, func() *Type {
		return &Type{Kind: TargetKind, Name: name, Fields: slices.Clone(params), Numbers: slices.Clone(numbers)}
	})
}
