// Package emu links object files into the memory of an emulated machine and runs them.
//
// The emulator is always another process, an [Executor], which shares that memory. A [Guest]
// links straight into it, and asks for many a [Job] of runs at once by leaving a script there.
// Inside the guest, a small monitor calls the code and catches its return, so an executor needs
// to know nothing of registers or calling conventions.
package emu
