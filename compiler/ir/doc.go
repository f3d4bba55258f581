// Package ir is LLVM IR in memory.
//
// One struct, [Value], stands for instructions, parameters and constants.
// Instructions and parameters belong to one function, have dense IDs for side
// tables, and know their users. Constants are immutable, have no ID and no
// users, and may be shared by any number of functions, modules and goroutines;
// compare them with [Same]. Types are interned, so == compares them.
// Attributes and metadata are immutable too, which keeps cloning cheap.
//
// Exported fields that describe links (Args, Users, Blocks, Preds, Prev, Next)
// are for reading. Change them through the methods, which keep both ends in step.
package ir
