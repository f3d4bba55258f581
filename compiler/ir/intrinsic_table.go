package ir

// Intrinsic names an intrinsic that misfold knows by more than its declaration.
// Most of those for one instruction set are not here: they are told apart by their names, by the code that cares.
type Intrinsic uint8

// The intrinsics.
const (
	NotIntrinsic Intrinsic = iota

	Abs
	BSwap
	BitReverse
	CtPop
	Ctlz
	Cttz
	FShl
	FShr
	SSubSat
	USubSat
	SShlSat
	UShlSat

	SMin
	SMax
	UMin
	UMax
	SAddSat
	UAddSat

	SCmp
	UCmp

	SAddOverflow
	UAddOverflow
	SMulOverflow
	UMulOverflow

	SSubOverflow
	USubOverflow

	FAbs
	CopySign
	Sqrt
	FMA
	FMulAdd
	Floor
	Ceil
	FTrunc
	Rint
	NearbyInt
	Round
	RoundEven
	Canonicalize
	Sin
	Cos
	Tan
	Exp
	Exp2
	Exp10
	Log
	Log2
	Log10
	Pow

	MinNum
	MaxNum
	Minimum
	Maximum
	MinimumNum
	MaximumNum

	FPToSISat
	FPToUISat
	LRound
	LLRound
	LRint
	LLRint

	LdExp
	PtrMask

	PowI

	IsFPClass

	ReduceAdd
	ReduceMul
	ReduceAnd
	ReduceOr
	ReduceXor
	ReduceSMin
	ReduceSMax
	ReduceUMin
	ReduceUMax
	ReduceFMin
	ReduceFMax
	ReduceFMinimum
	ReduceFMaximum

	ReduceFAdd
	ReduceFMul

	VectorReverse
	Expect
	ExpectWithProbability
	ThreadLocalAddress

	VectorExtract
	ObjectSize
	ActiveLaneMask

	VectorInsert

	IsConstant

	DoNothing

	MaskedLoad

	MaskedStore

	MaskedGather

	MaskedScatter

	MaskedExpandLoad

	MaskedCompressStore
	LifetimeStart
	LifetimeEnd

	MemCpy
	MemCpyInline
	MemMove

	MemSet
	MemSetInline

	Assume
	SideEffect
	NoAliasScopeDecl
	AArch64Hint

	VAStart
	VAEnd
	VACopy
	StackRestore
	Prefetch

	StackSave

	Trap
	DebugTrap
	UBSanTrap

	GCRelocate

	// The high half of a double-width product. These are not LLVM's: only the back end makes them.
	SMulHigh
	UMulHigh

	NumIntrinsics
)

var intrinsicTable = [NumIntrinsics]intrinsicInfo{
	NotIntrinsic: {traits: anyMemory | stops},

	Abs:        {"abs", "r", lanewise},
	BSwap:      {"bswap", "r", lanewise},
	BitReverse: {"bitreverse", "r", lanewise},
	CtPop:      {"ctpop", "r", lanewise},
	Ctlz:       {"ctlz", "r", lanewise},
	Cttz:       {"cttz", "r", lanewise},
	FShl:       {"fshl", "r", lanewise},
	FShr:       {"fshr", "r", lanewise},
	SSubSat:    {"ssub.sat", "r", lanewise},
	USubSat:    {"usub.sat", "r", lanewise},
	SShlSat:    {"sshl.sat", "r", lanewise},
	UShlSat:    {"ushl.sat", "r", lanewise},

	SMin:    {"smin", "r", lanewise | commutative},
	SMax:    {"smax", "r", lanewise | commutative},
	UMin:    {"umin", "r", lanewise | commutative},
	UMax:    {"umax", "r", lanewise | commutative},
	SAddSat: {"sadd.sat", "r", lanewise | commutative},
	UAddSat: {"uadd.sat", "r", lanewise | commutative},

	SCmp: {"scmp", "r0", lanewise},
	UCmp: {"ucmp", "r0", lanewise},

	SAddOverflow: {"sadd.with.overflow", "0", speculatable | commutative},
	UAddOverflow: {"uadd.with.overflow", "0", speculatable | commutative},
	SMulOverflow: {"smul.with.overflow", "0", speculatable | commutative},
	UMulOverflow: {"umul.with.overflow", "0", speculatable | commutative},

	SSubOverflow: {"ssub.with.overflow", "0", speculatable},
	USubOverflow: {"usub.with.overflow", "0", speculatable},

	FAbs:         {"fabs", "r", lanewise},
	CopySign:     {"copysign", "r", lanewise},
	Sqrt:         {"sqrt", "r", lanewise},
	FMA:          {"fma", "r", lanewise},
	FMulAdd:      {"fmuladd", "r", lanewise},
	Floor:        {"floor", "r", lanewise},
	Ceil:         {"ceil", "r", lanewise},
	FTrunc:       {"trunc", "r", lanewise},
	Rint:         {"rint", "r", lanewise},
	NearbyInt:    {"nearbyint", "r", lanewise},
	Round:        {"round", "r", lanewise},
	RoundEven:    {"roundeven", "r", lanewise},
	Canonicalize: {"canonicalize", "r", lanewise},
	Sin:          {"sin", "r", lanewise},
	Cos:          {"cos", "r", lanewise},
	Tan:          {"tan", "r", lanewise},
	Exp:          {"exp", "r", lanewise},
	Exp2:         {"exp2", "r", lanewise},
	Exp10:        {"exp10", "r", lanewise},
	Log:          {"log", "r", lanewise},
	Log2:         {"log2", "r", lanewise},
	Log10:        {"log10", "r", lanewise},
	Pow:          {"pow", "r", lanewise},

	MinNum:     {"minnum", "r", lanewise | commutative},
	MaxNum:     {"maxnum", "r", lanewise | commutative},
	Minimum:    {"minimum", "r", lanewise | commutative},
	Maximum:    {"maximum", "r", lanewise | commutative},
	MinimumNum: {"minimumnum", "r", lanewise | commutative},
	MaximumNum: {"maximumnum", "r", lanewise | commutative},

	FPToSISat: {"fptosi.sat", "r0", lanewise},
	FPToUISat: {"fptoui.sat", "r0", lanewise},
	LRound:    {"lround", "r0", lanewise},
	LLRound:   {"llround", "r0", lanewise},
	LRint:     {"lrint", "r0", lanewise},
	LLRint:    {"llrint", "r0", lanewise},

	LdExp:   {"ldexp", "r1", lanewise},
	PtrMask: {"ptrmask", "r1", lanewise},

	PowI: {"powi", "r1", speculatable},

	IsFPClass: {"is.fpclass", "0", lanewise},

	ReduceAdd:      {"vector.reduce.add", "0", speculatable},
	ReduceMul:      {"vector.reduce.mul", "0", speculatable},
	ReduceAnd:      {"vector.reduce.and", "0", speculatable},
	ReduceOr:       {"vector.reduce.or", "0", speculatable},
	ReduceXor:      {"vector.reduce.xor", "0", speculatable},
	ReduceSMin:     {"vector.reduce.smin", "0", speculatable},
	ReduceSMax:     {"vector.reduce.smax", "0", speculatable},
	ReduceUMin:     {"vector.reduce.umin", "0", speculatable},
	ReduceUMax:     {"vector.reduce.umax", "0", speculatable},
	ReduceFMin:     {"vector.reduce.fmin", "0", speculatable},
	ReduceFMax:     {"vector.reduce.fmax", "0", speculatable},
	ReduceFMinimum: {"vector.reduce.fminimum", "0", speculatable},
	ReduceFMaximum: {"vector.reduce.fmaximum", "0", speculatable},

	ReduceFAdd: {"vector.reduce.fadd", "1", speculatable},
	ReduceFMul: {"vector.reduce.fmul", "1", speculatable},

	VectorReverse:         {"vector.reverse", "r", speculatable},
	Expect:                {"expect", "r", speculatable},
	ExpectWithProbability: {"expect.with.probability", "r", speculatable},
	ThreadLocalAddress:    {"threadlocal.address", "r", speculatable},

	VectorExtract:  {"vector.extract", "r0", speculatable},
	ObjectSize:     {"objectsize", "r0", speculatable},
	ActiveLaneMask: {"get.active.lane.mask", "r0", speculatable},

	VectorInsert: {"vector.insert", "r1", speculatable},

	IsConstant: {"is.constant", "0", noMemory},

	DoNothing: {"donothing", "", noMemory},

	MaskedLoad: {"masked.load", "r0", argRead},

	MaskedStore: {"masked.store", "01", argReadWrite},

	MaskedGather: {"masked.gather", "r0", anyRead},

	MaskedScatter: {"masked.scatter", "01", anyMemory},

	MaskedExpandLoad: {"masked.expandload", "r", argRead},

	MaskedCompressStore: {"masked.compressstore", "0", argReadWrite},
	LifetimeStart:       {"lifetime.start", "0", argReadWrite},
	LifetimeEnd:         {"lifetime.end", "0", argReadWrite},

	MemCpy:       {"memcpy", "012", argReadWrite},
	MemCpyInline: {"memcpy.inline", "012", argReadWrite},
	MemMove:      {"memmove", "012", argReadWrite},

	MemSet:       {"memset", "02", argReadWrite},
	MemSetInline: {"memset.inline", "02", argReadWrite},

	Assume:           {"assume", "", hiddenState},
	SideEffect:       {"sideeffect", "", hiddenState},
	NoAliasScopeDecl: {"experimental.noalias.scope.decl", "", hiddenState},
	AArch64Hint:      {"aarch64.hint", "", hiddenState},

	VAStart:      {"va_start", "0", anyMemory},
	VAEnd:        {"va_end", "0", anyMemory},
	VACopy:       {"va_copy", "0", anyMemory},
	StackRestore: {"stackrestore", "0", anyMemory},
	Prefetch:     {"prefetch", "0", anyMemory},

	StackSave: {"stacksave", "r", anyMemory},

	Trap:      {"trap", "", anyMemory | stops},
	DebugTrap: {"debugtrap", "", anyMemory | stops},
	UBSanTrap: {"ubsantrap", "", anyMemory | stops},

	GCRelocate: {"experimental.gc.relocate", "r", noMemory},

	SMulHigh: {"misfold.smulh", "r", lanewise | commutative},
	UMulHigh: {"misfold.umulh", "r", lanewise | commutative},
}
