// Package interp is the reference interpreter for LLVM IR.
//
// A run has one of two modes. [Source] over-approximates: it carries unknown bits and may-be-poison
// flags, so its outcome covers everything that the function may do, and it stops as inconclusive
// when it cannot. [Target] under-approximates: it is one legal execution, with every choice taken
// from a [Tape]. A target outcome that the source outcome does not cover is therefore a true
// witness; package refine does the comparing.
//
// Whatever lies outside the function is fixed by the [Input], and is the same on both sides:
// arguments, buffers, and the conduct of functions that have no body.
//
// The package shares no arithmetic with the optimiser, since a shared mistake would cancel out.
package interp
