// Package legalize is the front half of every back end. It rewrites IR into
// legal IR: the few types and operations that a target selects, as its [Rules]
// describe them. Legal IR is still valid IR, but means what hardware makes of it:
// no operation gives poison, only some value. Given that, the interpreter can judge it.
//
// # Legal IR
//
// A word is the integer of Rules.WordBits. The legal types are i1, i32, the word,
// pointers, float, double, and what Rules.Half and Rules.Vectors add.
// Every block is reachable. Poison flags mean nothing. No instruction is dead.
//
// Constants are integers, floats, null, a global, a blockaddress, and vectors of
// integers or floats. There is no undef, poison or constant expression.
//
// Every target selects these:
//
//	add sub mul udiv sdiv shl lshr ashr    i32, word
//	and or xor                             i1, i32, word
//	ir.UMulHigh ir.SMulHigh                word
//	icmp                                   i32, word, pointers; a lone constant is on the right
//	fadd fsub fmul fdiv fneg               float, double
//	fcmp                                   but for true, false, and the optional one and ueq
//	select phi freeze load store           any legal type, but i1 is never in memory; freeze is a copy
//	zext sext                              i1 to i32 or word, i32 to word
//	trunc                                  word to i32
//	sitofp fptosi fpext fptrunc            among i32, word, float and double
//	bitcast                                i32 and float; i64 and double if i64 is the word
//	ptrtoint inttoptr                      word
//	getelementptr i8, ptr, word            a constant offset is outermost; a scaled index is a shl
//	cmpxchg                                i32, word, pointers
//	alloca                                 the count is a constant or a word
//	br switch indirectbr unreachable ret call va_arg fence
//	va_start va_copy stacksave stackrestore trap
//
// An i1 in a register must be 0 or 1. A load or a store may be less aligned than its type, unless it is
// atomic: an atomic access is to an aligned integer or pointer, and has the fences that
// Rules.MemoryOrder calls for. A va_arg reads an i32, a word, a pointer or a float, first
// rounding the list up to its Align if it has one. Everything else is there only
// if Rules.Selects says yes.
//
// The types i8 and i16 only link two neighbours, the first having no other user:
//
//	load, then zext or sext to i32 or word   an extending load
//	trunc, then store                        a truncating store
//	trunc, then sext                         sign extension in a register (zero extension is an and)
//	extractelement, then zext                a narrow lane
//	trunc, then insertelement
//	bitcast from half, then zext             with Rules.Half
//	trunc, then bitcast to half
//
// With Rules.Vectors a target also selects, on each of the six vector types: and, or,
// xor (integers only), bitcast among them, extractelement and insertelement at a constant
// lane, and select on one i1. A vector of i1, too, only links two neighbours:
//
//	icmp or fcmp, then sext to lanes as wide as the operands'   a compare that makes a mask
//	icmp slt mask, zero, then select                            a blend; each lane of mask is 0 or -1
//
// A shufflevector has operands and result of one type, and a mask that Rules.Shuffles
// accepted. Its mask may hold -1; if it reads one vector only, both operands are that one.
//
// # Calls
//
// Parameters, arguments and results are cut into legal parts, one IR value each, in
// the order in which llc hands them to a calling convention. A [Signature] says where each came from.
// Several results travel as a literal struct, the only aggregate left: a chain of insertvalue
// just before the ret (see [Returned]), and an extractvalue for each used part just after the call.
// A cmpxchg is read in the same way. Declarations keep their types, so the callee of a direct
// call is Args[0].Global(). A call has no bundles.
//
// # How it is done
//
// Two walks go through a function in reverse postorder, and leave alone what is legal already.
// The first (expander) takes vectors and aggregates apart, cuts calls into parts, and expands each
// operation that the target lacks into plainer ones, on integers of whatever width suits the expansion.
// The second (cutter) puts those integers into registers. It extends a narrow one only for a user
// that looks at the high bits, once, and only if it cannot see that they are right.
// Both build through a folding builder, and a sweep after each drops what nothing uses.
// No expansion adds a branch. Atomics need loops, so they are lowered before the walks.
//
// The only calls added are of memcpy, memmove, memset, libm, and libgcc's double-word division and powi,
// so an object links with any C toolchain; and of libatomic, for an atomic access that is misaligned
// or wider than a word. Wider division, and a very wide product, is a loop that the module itself carries.
package legalize
