package ir

import (
	"strconv"
	"strings"
	"sync/atomic"
)

// TypeKind tells the families of types apart.
type TypeKind uint8

// The kinds of type.
const (
	VoidKind TypeKind = iota
	IntKind
	FloatKind
	PtrKind
	VectorKind
	ArrayKind
	StructKind
	FuncKind
	LabelKind
	MetadataKind
	TokenKind
	TargetKind // target("name", ...) and x86_amx: carried along, never looked into
)

// MaxIntBits is the widest integer type that LLVM allows.
const MaxIntBits = 1 << 23

// Type is an LLVM type. Two types are equal exactly when their pointers are.
type Type struct {
	Kind      TypeKind
	Packed    bool    // struct
	Scalable  bool    // vector
	Variadic  bool    // function
	Named     bool    // struct that is identified by its declaration, not by its fields
	Opaque    bool    // named struct with no body
	Bits      int     // width of an integer or a float
	AddrSpace int     // pointer
	Len       int     // lanes of a vector, elements of an array
	Elem      *Type   // element of a vector or an array, result of a function
	Fields    []*Type // fields of a struct, parameters of a function or a target type
	Name      string  // keyword of a simple type, name of a named struct or a target type
	Numbers   []int   // integer parameters of a target type

	serial uint64                       // stands for this type in the keys of others
	layout atomic.Pointer[structLayout] // the latest layout asked for
	blanks [3]atomic.Pointer[Value]
}

// The types that need no parameters, and the commonest that do.
var (
	Void         = newType(&Type{Kind: VoidKind, Name: "void"})
	Label        = newType(&Type{Kind: LabelKind, Name: "label"})
	MetadataType = newType(&Type{Kind: MetadataKind, Name: "metadata"})
	Token        = newType(&Type{Kind: TokenKind, Name: "token"})
	X86AMX       = newType(&Type{Kind: TargetKind, Name: "x86_amx"})
	Half         = newType(&Type{Kind: FloatKind, Bits: 16, Name: "half"})
	BFloat       = newType(&Type{Kind: FloatKind, Bits: 16, Name: "bfloat"})
	Float        = newType(&Type{Kind: FloatKind, Bits: 32, Name: "float"})
	Double       = newType(&Type{Kind: FloatKind, Bits: 64, Name: "double"})
	X86FP80      = newType(&Type{Kind: FloatKind, Bits: 80, Name: "x86_fp80"})
	FP128        = newType(&Type{Kind: FloatKind, Bits: 128, Name: "fp128"})
	PPCFP128     = newType(&Type{Kind: FloatKind, Bits: 128, Name: "ppc_fp128"})
	Ptr          = newType(&Type{Kind: PtrKind})

	I1, I8, I16, I32, I64, I128 = Int(1), Int(8), Int(16), Int(32), Int(64), Int(128)
)

// IsVoid reports whether t is void.
func (t *Type) IsVoid() bool { return t.Kind == VoidKind }

// IsInt reports whether t is a scalar integer.
func (t *Type) IsInt() bool { return t.Kind == IntKind }

// IsFloat reports whether t is a scalar float.
func (t *Type) IsFloat() bool { return t.Kind == FloatKind }

// IsPtr reports whether t is a scalar pointer.
func (t *Type) IsPtr() bool { return t.Kind == PtrKind }

// IsVector reports whether t is a vector, fixed or scalable.
func (t *Type) IsVector() bool { return t.Kind == VectorKind }

// IsAggregate reports whether t is an array or a struct.
func (t *Type) IsAggregate() bool { return t.Kind == ArrayKind || t.Kind == StructKind }

// Scalar is the lane type of a vector, and any other type itself.
func (t *Type) Scalar() *Type {
	if t.IsVector() {
		return t.Elem
	}
	return t
}

// Lanes is the (minimum) length of a vector, and 1 for any other type.
func (t *Type) Lanes() int {
	if t.IsVector() {
		return t.Len
	}
	return 1
}

// WithScalar is scalar in the shape of t: a vector of it if t is a vector.
func (t *Type) WithScalar(scalar *Type) *Type {
	if t.IsVector() {
		return vector(t.Len, scalar, t.Scalable)
	}
	return scalar
}

// NumElements counts the lanes, elements or fields of t.
func (t *Type) NumElements() int {
	if t.Kind == StructKind {
		return len(t.Fields)
	}
	return t.Len
}

// Element is the type of lane, element or field i.
func (t *Type) Element(i int) *Type {
	if t.Kind == StructKind {
		return t.Fields[i]
	}
	return t.Elem
}

// MantissaBits counts the stored fraction bits of half, bfloat, float or double.
func (t *Type) MantissaBits() int {
	switch t {
	case Half:
		return 10
	case BFloat:
		return 7
	case Float:
		return 23
	}
	return 52
}

// String spells t for a message. Package asm prints the exact syntax, with quoting.
func (t *Type) String() string {
	switch t.Kind {
	case IntKind:
		return "i" + strconv.Itoa(t.Bits)
	case PtrKind:
		if t.AddrSpace == 0 {
			return "ptr"
		}
		return "ptr addrspace(" + strconv.Itoa(t.AddrSpace) + ")"
	case VectorKind:
		if t.Scalable {
			return "<vscale x " + strconv.Itoa(t.Len) + " x " + t.Elem.String() + ">"
		}
		return "<" + strconv.Itoa(t.Len) + " x " + t.Elem.String() + ">"
	case ArrayKind:
		return "[" + strconv.Itoa(t.Len) + " x " + t.Elem.String() + "]"
	case FuncKind:
		return t.Elem.String() + " (" + t.fieldList() + ")"
	case StructKind:
		switch {
		case t.Named:
			return "%" + t.Name
		case t.Packed:
			return "<{ " + t.fieldList() + " }>"
		}
		return "{ " + t.fieldList() + " }"
	}
	return t.Name
}

func (t *Type) fieldList() string {
	names := make([]string, len(t.Fields), len(t.Fields)+1)
	for i, field := range t.Fields {
		names[i] = field.String()
	}
	if t.Variadic {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}
