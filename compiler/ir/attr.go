package ir

import "slices"

// AttrName is an attribute's keyword. Those without a constant here are kept all the same.
type AttrName string

// The attributes that have a meaning to some part of misfold, with the field of Attr that holds their argument.
const (
	AlignAttr             AttrName = "align" // Int
	AlwaysInline          AttrName = "alwaysinline"
	ByVal                 AttrName = "byval"    // Type
	CapturesAttr          AttrName = "captures" // Int, a Captures
	Convergent            AttrName = "convergent"
	DeadOnReturn          AttrName = "dead_on_return"
	DeadOnUnwind          AttrName = "dead_on_unwind"
	Dereferenceable       AttrName = "dereferenceable"         // Int
	DereferenceableOrNull AttrName = "dereferenceable_or_null" // Int
	ElementType           AttrName = "elementtype"             // Type
	ImmArg                AttrName = "immarg"
	Initializes           AttrName = "initializes" // Bounds, as i64 pairs
	InlineHint            AttrName = "inlinehint"
	InReg                 AttrName = "inreg"
	Memory                AttrName = "memory" // Int, a MemoryEffects
	MustProgress          AttrName = "mustprogress"
	NoAlias               AttrName = "noalias"
	NoBuiltin             AttrName = "nobuiltin"
	NoDuplicate           AttrName = "noduplicate"
	NoFPClass             AttrName = "nofpclass" // Int, an FPClass
	NoFree                AttrName = "nofree"
	NoInline              AttrName = "noinline"
	NonNull               AttrName = "nonnull"
	NoRecurse             AttrName = "norecurse"
	NoReturn              AttrName = "noreturn"
	NoUndef               AttrName = "noundef"
	NoUnwind              AttrName = "nounwind"
	NullPointerIsValid    AttrName = "null_pointer_is_valid"
	OptNone               AttrName = "optnone"
	Range                 AttrName = "range" // Bounds: low, and high exclusive
	ReadNone              AttrName = "readnone"
	ReadOnly              AttrName = "readonly"
	Returned              AttrName = "returned"
	ReturnsTwice          AttrName = "returns_twice"
	SignExt               AttrName = "signext"
	Speculatable          AttrName = "speculatable"
	SRet                  AttrName = "sret" // Type
	StrictFP              AttrName = "strictfp"
	WillReturn            AttrName = "willreturn"
	Writable              AttrName = "writable"
	WriteOnly             AttrName = "writeonly"
	ZeroExt               AttrName = "zeroext"
)

// Attr is one attribute.
type Attr struct {
	Name   AttrName
	Quoted bool // "Name"="Text"
	Int    uint64
	Type   *Type
	Bounds []*Value
	Text   string // the value of a quoted attribute, or the uninterpreted argument of another, as in allocsize(0,1)
}

// Attrs is an immutable set of attributes.
type Attrs []Attr

// Get finds a keyword attribute, or gives nil.
func (as Attrs) Get(name AttrName) *Attr {
	for i := range as {
		if as[i].Name == name && !as[i].Quoted {
			return &as[i]
		}
	}
	return nil
}

// Has reports whether a keyword attribute is in the set.
func (as Attrs) Has(name AttrName) bool { return as.Get(name) != nil }

// With is the set with a in place of any attribute of its name.
func (as Attrs) With(a Attr) Attrs { return append(as.Without(a.Name), a) }

// Without is the set less the named attributes.
func (as Attrs) Without(names ...AttrName) Attrs {
	return slices.DeleteFunc(slices.Clone(as), func(a Attr) bool { return slices.Contains(names, a.Name) })
}

// AttrList holds the attributes of a function, a call or (in Func) a variable. Its slices are immutable.
type AttrList struct {
	Func, Ret Attrs
	Params    []Attrs // may be shorter than the parameters
}

// Param is the attributes of parameter i.
func (l AttrList) Param(i int) Attrs {
	if i < len(l.Params) {
		return l.Params[i]
	}
	return nil
}

// WithParam is the list with other attributes for parameter i.
func (l AttrList) WithParam(i int, attrs Attrs) AttrList {
	params := make([]Attrs, max(len(l.Params), i+1))
	copy(params, l.Params)
	params[i] = attrs
	l.Params = params
	return l
}

// Access is a way of touching memory.
type Access uint8

// The ways of touching memory.
const (
	NoAccess Access = iota
	Read
	Write
	ReadWrite
)

// Location is a class of memory that the memory attribute can name.
type Location uint8

// The locations. OtherMem is all that the attribute does not name.
const (
	ArgMem Location = iota
	InaccessibleMem
	ErrnoMem
	OtherMem
	TargetMem0
	TargetMem1
	NumLocations
)

// MemoryEffects is an Access for each Location. Combine them with & and |.
type MemoryEffects uint64

// AnyEffects allows everything.
const AnyEffects MemoryEffects = 1<<(2*NumLocations) - 1

// Everywhere allows one kind of access to every location.
func Everywhere(a Access) MemoryEffects { return AnyEffects / 3 * MemoryEffects(a) }

// At is the access allowed to one location.
func (e MemoryEffects) At(l Location) Access { return Access(e>>(2*l)) & ReadWrite }

// With is e with another access for one location.
func (e MemoryEffects) With(l Location, a Access) MemoryEffects {
	return e&^(3<<(2*l)) | MemoryEffects(a)<<(2*l)
}

// Anywhere is the access allowed to some location.
func (e MemoryEffects) Anywhere() (a Access) {
	for l := range NumLocations {
		a |= e.At(l)
	}
	return a
}

// MemoryEffects is what a function's attributes allow it to do.
func (as Attrs) MemoryEffects() MemoryEffects {
	if a := as.Get(Memory); a != nil {
		return MemoryEffects(a.Int)
	}
	return AnyEffects
}

// Captures is what a callee may keep of a pointer. The low four bits are for ways other than
// its result; the next four, shifted by CapturesRetShift, are for its result. captures(none) is zero.
type Captures uint8

// The components of a pointer. The larger of each pair includes the smaller.
const (
	CapturesIsNull         Captures = 1
	CapturesAddress        Captures = 3
	CapturesReadProvenance Captures = 4
	CapturesProvenance     Captures = 12
	CapturesRetShift                = 4
)

// FPClass is a set of float classes, as nofpclass and llvm.is.fpclass encode it.
type FPClass uint16

// The float classes.
const (
	SignalingNaN FPClass = 1 << iota
	QuietNaN
	NegInf
	NegNormal
	NegSubnormal
	NegZero
	PosZero
	PosSubnormal
	PosNormal
	PosInf

	AnyNaN     = SignalingNaN | QuietNaN
	AnyInf     = NegInf | PosInf
	AnyZero    = NegZero | PosZero
	AnyFPClass = PosInf<<1 - 1
)
