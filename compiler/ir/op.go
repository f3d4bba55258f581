package ir

// Op says what a Value is. The comments give the meaning of its other fields.
type Op uint8

// The operations.
const (
	OpInvalid Op = iota // an erased instruction, or a reader's stand-in for a later definition

	OpInt          // Bits, or BigInt when wider than 64 bits
	OpFloat        // the same, holding the IEEE encoding
	OpZero         // null, none, and zeroinitializer of a vector or an aggregate
	OpUndef        //
	OpPoison       //
	OpAggregate    // Args are the lanes, elements or fields
	OpSplat        // Args[0] in every lane
	OpString       // c"...": the bytes are Text
	OpGlobal       // the address of Global
	OpExpr         // a constant expression: laid out as the instruction ExprOp would be
	OpBlockAddress // Args[0] is the function, Blocks[0] the block
	OpWrapped      // Text is dso_local_equivalent, no_cfi or ptrauth, applied to Args
	OpAsm          // a callee: Text is all that follows the keyword asm
	OpMetadata     // an argument of type metadata: Metadata

	OpParam // Bits is its position

	OpAdd
	OpSub
	OpMul
	OpUDiv
	OpSDiv
	OpURem
	OpSRem
	OpShl
	OpLShr
	OpAShr
	OpAnd
	OpOr
	OpXor
	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFRem
	OpFNeg

	OpTrunc
	OpZExt
	OpSExt
	OpFPTrunc
	OpFPExt
	OpFPToUI
	OpFPToSI
	OpUIToFP
	OpSIToFP
	OpPtrToInt
	OpPtrToAddr
	OpIntToPtr
	OpBitCast
	OpAddrSpaceCast

	OpICmp           // Pred
	OpFCmp           // Pred
	OpSelect         // condition, true arm, false arm
	OpFreeze         //
	OpPhi            // Args[i] arrives from Blocks[i]; one entry for each edge
	OpExtractElement // vector, index
	OpInsertElement  // vector, element, index
	OpShuffleVector  // two vectors; Indices is the mask, with -1 for poison
	OpExtractValue   // aggregate; Indices
	OpInsertValue    // aggregate, element; Indices
	OpGEP            // base, indices; Elem is the source element type

	OpAlloca    // count (always present); Elem, Align
	OpLoad      // pointer; Align, Atomic
	OpStore     // value, pointer; Align, Atomic
	OpFence     // Atomic
	OpCmpXchg   // pointer, expected, new; Align, Atomic
	OpAtomicRMW // pointer, operand; Align, Atomic
	OpVAArg     // list
	OpCall      // callee, arguments, operands of bundles; Elem is the signature; Attrs, CallConv, Bundles

	OpLandingPad // clauses: a filter is of array type; the flag Cleanup
	OpCatchPad   // catchswitch, arguments
	OpCleanupPad // parent, arguments

	OpRet         // the result, unless void
	OpBr          // Blocks[0]; or a condition and two Blocks, true first
	OpSwitch      // Args[0] is tested and Blocks[0] the default; case Args[i] goes to Blocks[i]
	OpIndirectBr  // address; Blocks
	OpUnreachable //
	OpInvoke      // as OpCall; Blocks are normal, unwind
	OpCallBr      // as OpCall; Blocks are fallthrough, others
	OpResume      // exception
	OpCatchSwitch // parent; Blocks are the handlers, then the unwind block unless the flag ToCaller is set
	OpCatchRet    // catchpad; Blocks[0]
	OpCleanupRet  // cleanuppad; Blocks[0] unless it unwinds to the caller

	NumOps
)

type opInfo struct {
	name        string
	flags       Flags // those that the operation may carry
	commutative bool
}

var opTable = [NumOps]opInfo{
	OpInvalid: {name: "<erased>"}, OpInt: {name: "<int>"}, OpFloat: {name: "<float>"},
	OpZero: {name: "zeroinitializer"}, OpUndef: {name: "undef"}, OpPoison: {name: "poison"},
	OpAggregate: {name: "<aggregate>"}, OpSplat: {name: "splat"}, OpString: {name: "<string>"},
	OpGlobal: {name: "<global>"}, OpExpr: {name: "<expression>"}, OpBlockAddress: {name: "blockaddress"},
	OpWrapped: {name: "<wrapped>"}, OpAsm: {name: "asm"}, OpMetadata: {name: "metadata"},
	OpParam: {name: "<parameter>"},

	OpAdd:  {"add", NUW | NSW, true},
	OpSub:  {"sub", NUW | NSW, false},
	OpMul:  {"mul", NUW | NSW, true},
	OpUDiv: {"udiv", Exact, false},
	OpSDiv: {"sdiv", Exact, false},
	OpURem: {name: "urem"},
	OpSRem: {name: "srem"},
	OpShl:  {"shl", NUW | NSW, false},
	OpLShr: {"lshr", Exact, false},
	OpAShr: {"ashr", Exact, false},
	OpAnd:  {"and", 0, true},
	OpOr:   {"or", Disjoint, true},
	OpXor:  {"xor", 0, true},
	OpFAdd: {"fadd", FastMath, true},
	OpFSub: {"fsub", FastMath, false},
	OpFMul: {"fmul", FastMath, true},
	OpFDiv: {"fdiv", FastMath, false},
	OpFRem: {"frem", FastMath, false},
	OpFNeg: {"fneg", FastMath, false},

	OpTrunc:         {name: "trunc", flags: NUW | NSW},
	OpZExt:          {name: "zext", flags: NNeg},
	OpSExt:          {name: "sext"},
	OpFPTrunc:       {name: "fptrunc", flags: FastMath},
	OpFPExt:         {name: "fpext", flags: FastMath},
	OpFPToUI:        {name: "fptoui"},
	OpFPToSI:        {name: "fptosi"},
	OpUIToFP:        {name: "uitofp", flags: NNeg},
	OpSIToFP:        {name: "sitofp"},
	OpPtrToInt:      {name: "ptrtoint"},
	OpPtrToAddr:     {name: "ptrtoaddr"},
	OpIntToPtr:      {name: "inttoptr"},
	OpBitCast:       {name: "bitcast"},
	OpAddrSpaceCast: {name: "addrspacecast"},

	OpICmp:           {name: "icmp", flags: SameSign},
	OpFCmp:           {name: "fcmp", flags: FastMath},
	OpSelect:         {name: "select", flags: FastMath},
	OpFreeze:         {name: "freeze"},
	OpPhi:            {name: "phi", flags: FastMath},
	OpExtractElement: {name: "extractelement"},
	OpInsertElement:  {name: "insertelement"},
	OpShuffleVector:  {name: "shufflevector"},
	OpExtractValue:   {name: "extractvalue"},
	OpInsertValue:    {name: "insertvalue"},
	OpGEP:            {name: "getelementptr", flags: InBounds | NUSW | NUW},

	OpAlloca:    {name: "alloca", flags: InAlloca | SwiftError},
	OpLoad:      {name: "load", flags: Volatile},
	OpStore:     {name: "store", flags: Volatile},
	OpFence:     {name: "fence"},
	OpCmpXchg:   {name: "cmpxchg", flags: Volatile | Weak},
	OpAtomicRMW: {name: "atomicrmw", flags: Volatile},
	OpVAArg:     {name: "va_arg"},
	OpCall:      {name: "call", flags: FastMath | Tail | MustTail | NoTail},

	OpLandingPad: {name: "landingpad", flags: Cleanup},
	OpCatchPad:   {name: "catchpad"},
	OpCleanupPad: {name: "cleanuppad"},

	OpRet:         {name: "ret"},
	OpBr:          {name: "br"},
	OpSwitch:      {name: "switch"},
	OpIndirectBr:  {name: "indirectbr"},
	OpUnreachable: {name: "unreachable"},
	OpInvoke:      {name: "invoke"},
	OpCallBr:      {name: "callbr"},
	OpResume:      {name: "resume"},
	OpCatchSwitch: {name: "catchswitch", flags: ToCaller},
	OpCatchRet:    {name: "catchret"},
	OpCleanupRet:  {name: "cleanupret"},
}

var opsByName = func() map[string]Op {
	ops := map[string]Op{}
	for op := OpAdd; op < NumOps; op++ {
		ops[op.String()] = op
	}
	return ops
}()

// OpNamed finds an instruction by its keyword, or gives OpInvalid.
func OpNamed(keyword string) Op { return opsByName[keyword] }

// String is the keyword of an instruction.
func (op Op) String() string { return opTable[op].name }

// AllowedFlags are the flags that the operation may carry. Fast-math flags also need a float type.
func (op Op) AllowedFlags() Flags { return opTable[op].flags }

// IsCommutative reports whether the two operands may be swapped.
func (op Op) IsCommutative() bool { return opTable[op].commutative }

// IsBinary reports whether op is two-operand arithmetic, integer or float.
func (op Op) IsBinary() bool { return OpAdd <= op && op <= OpFRem }

// IsIntBinary reports whether op is two-operand integer arithmetic.
func (op Op) IsIntBinary() bool { return OpAdd <= op && op <= OpXor }

// IsDivision reports whether op is an integer division or remainder, which can be UB.
func (op Op) IsDivision() bool { return OpUDiv <= op && op <= OpSRem }

// IsShift reports whether op is shl, lshr or ashr.
func (op Op) IsShift() bool { return OpShl <= op && op <= OpAShr }

// IsCast reports whether op converts its one operand.
func (op Op) IsCast() bool { return OpTrunc <= op && op <= OpAddrSpaceCast }

// IsPure reports whether op computes from its operands alone, with no memory or call.
func (op Op) IsPure() bool { return OpAdd <= op && op <= OpGEP }

// IsCall reports whether op is call, invoke or callbr.
func (op Op) IsCall() bool { return op == OpCall || op == OpInvoke || op == OpCallBr }

// IsPad reports whether op must be first, after the phis, in a block that exceptions reach.
func (op Op) IsPad() bool { return OpLandingPad <= op && op <= OpCleanupPad || op == OpCatchSwitch }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op >= OpRet }
